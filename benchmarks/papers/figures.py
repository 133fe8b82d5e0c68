"""The papers' metrics, at a threshold of 0.5 (a logit of 0), and tables of them."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

CL_PMI_METRICS = ("SE", "SP", "PPV", "F", "g-mean", "AUROC", "AUPR")
LMKL_D_METRICS = ("SE", "SP", "g-mean", "accuracy")


def metrics(labels: np.ndarray, logits: np.ndarray) -> dict[str, float]:
    called = logits > 0
    found, rejected = (called & labels).sum(), (~called & ~labels).sum()
    errors = (called != labels).sum()
    sensitivity, specificity = found / labels.sum(), rejected / (~labels).sum()
    return {
        "SE": sensitivity,
        "SP": specificity,
        "PPV": found / max(called.sum(), 1),
        "F": 2 * found / (2 * found + errors),
        "mean F": found / (2 * found + errors) + rejected / (2 * rejected + errors),
        "g-mean": np.sqrt(sensitivity * specificity),
        "accuracy": 1 - errors / len(labels),
        "AUROC": roc_auc_score(labels, logits),
        "AUPR": average_precision_score(labels, logits),
    }


def means(runs: Sequence[dict[str, float]], names: Iterable[str]) -> list[float]:
    return [float(np.mean([run[name] for run in runs])) for name in names]


def spread(runs: Sequence[dict[str, float]], name: str, scale: float = 1) -> str:
    """The mean and the standard deviation over runs."""
    values = [scale * run[name] for run in runs]
    return f"{np.mean(values):.2f} ± {np.std(values, ddof=1):.2f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{x:.3f}" if isinstance(x, float) else str(x) for x in row), "|")
    print(flush=True)

"""The papers' metrics, at a threshold of 0.5 (a logit of 0), and their means over runs."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

Runs = Sequence[dict[str, float]]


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
        "others' F": 2 * rejected / (2 * rejected + errors),
        "mean F": found / (2 * found + errors) + rejected / (2 * rejected + errors),
        "g-mean": np.sqrt(sensitivity * specificity),
        "accuracy": 1 - errors / len(labels),
        "AUROC": roc_auc_score(labels, logits),
        "AUPR": average_precision_score(labels, logits),
    }


def mean(runs: Runs, name: str) -> float:
    return float(np.mean([run[name] for run in runs]))


def spread(runs: Runs, name: str, scale: float = 1) -> str:
    """The mean and the standard deviation over runs."""
    values = [scale * run[name] for run in runs]
    return f"{short(np.mean(values))} ± {short(np.std(values, ddof=1))}"


def short(value: float, places: int = 2) -> str:
    return f"{value:.{places}f}".removeprefix("0")

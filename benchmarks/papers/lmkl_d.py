"""LMKL-D by its paper's protocol, with LMKL, and two plain classifiers on the same features.

The base kernels are linear, polynomial and Gaussian, and the deep kernel has three layers of them.
Its C and rate are tuned within each training draw. The draws overlap, so one's training set holds
others' test hairpins.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.pages import header, publish, row
from benchmarks.papers.figures import Runs, metrics, spread
from benchmarks.papers.sets import Sets, benchmark
from benchmarks.papers.shuffles import refitted
from scanner.models.features.table import features_of
from scanner.models.lmkl_d import classifier, kernels
from scanner.train.cache import cached, source_of
from scanner.train.papers import svm
from scanner.train.papers.lmkl_d import machines
from scanner.train.tables import Table

DRAWS = 3
METRICS = ("SE", "SP", "g-mean", "accuracy")
PAPER = {"LMKL-D": (93.06, 99.27, 96.11, 98.03), "LMKL": (88.71, 99.60, "", 97.42)}
DEEP_COSTS, DEEP_RATES = (0.035, 0.3, 3.0), (0.1, 0.3)
TUNING_SHARE = 1 / 3  # of a training draw, to learn from while tuning; the rest judges


def localised(train: Table, test: np.ndarray, **options: float | None) -> np.ndarray:
    """The protocol has no validation set, so the last machine is the one tested."""
    *_, model = machines(train, **options)
    return model.logits_of(test)


def tuned(train: Table, test: np.ndarray) -> np.ndarray:
    """The deep kernel's C and rate are those that are most accurate within `train`."""
    rows = np.arange(len(train.labels))
    parts = train_test_split(rows, train_size=TUNING_SHARE, stratify=train.labels, random_state=0)
    learned, held = map(train.take, parts)

    def accuracy(options: dict[str, float]) -> float:
        return metrics(held.labels, localised(learned, held.features, **options))["accuracy"]

    grid = ({"deep_cost": c, "deep_rate": rate} for c, rate in product(DEEP_COSTS, DEEP_RATES))
    return localised(train, test, **max(grid, key=accuracy))


def control(estimator: object, train: Table, test: np.ndarray) -> np.ndarray:
    return make_pipeline(StandardScaler(), estimator).fit(*train).decision_function(test)


METHODS: dict[str, Callable[[Table, np.ndarray], np.ndarray]] = {
    "LMKL-D": tuned,
    "LMKL": partial(localised, deep_steps=None),
    "Gaussian SVM": partial(control, SVC(C=3, gamma=0.01)),
    "boosted trees": partial(control, HistGradientBoostingClassifier(random_state=0)),
}


def print_metrics(results: dict[str, Runs]) -> None:
    header("%", *METRICS)
    for name, runs in results.items():
        row(name, *(spread(runs, metric, 100) for metric in METRICS))
        if name in PAPER:
            row("the paper's", *PAPER[name])


@benchmark(__doc__)
def main(sets: Sets, page: Path | None) -> None:
    sequences, labels = sets.lmkl_d
    measures = sets.measures("lmkl-d-measures", sequences, turner_1999=True)
    table = Table(features_of(measures, refitted(sets, turner_1999=True)), labels)
    code = source_of(tuned, machines, svm, kernels, classifier, Table, features_of)

    def run(name: str, draw: int) -> dict[str, float]:
        train, test = map(table.take, sets.lmkl_d_draw(draw))
        method = partial(METHODS[name], train, test.features)
        logits = cached(sets.cache, "lmkl-d", (name, method.args, code), method)
        return metrics(test.labels, logits)

    results = {name: [run(name, draw) for draw in range(DRAWS)] for name in METHODS}
    publish("lmkl-d", partial(print_metrics, results), page)


if __name__ == "__main__":
    main()

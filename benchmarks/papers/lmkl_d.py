"""LMKL-D by its paper's protocol, with LMKL, and with controls that show what limits it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from figures import LMKL_D_METRICS, metrics, print_table, spread
from sets import Sets, measure_all
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import features_of
from scanner.train.papers.lmkl_d import COST, machines
from scanner.train.tables import Table

DRAWS = 3


def localised(train: Table, test: np.ndarray, **options: float | None) -> np.ndarray:
    """The protocol has no validation set, so the last machine is the one tested."""
    *_, model = machines(train, **options)
    return model.logits_of(test)


def with_threshold(train: Table, test: np.ndarray) -> np.ndarray:
    """The threshold is the best for accuracy plus g-mean, by cross-validation within `train`."""
    logits = np.empty(len(train.labels))
    for rest, held in StratifiedKFold(3).split(*train):
        logits[held] = localised(train.take(rest), train.features[held])

    def worth(threshold: float) -> float:
        figures = metrics(train.labels, logits - threshold)
        return figures["accuracy"] + figures["g-mean"]

    return localised(train, test) - max(np.linspace(-1, 1, 21), key=worth)


def control(estimator: object, train: Table, test: np.ndarray) -> np.ndarray:
    return make_pipeline(StandardScaler(), estimator).fit(*train).decision_function(test)


METHODS: dict[str, Callable[[Table, np.ndarray], np.ndarray]] = {
    "LMKL-D": localised,
    "LMKL": partial(localised, deep_steps=None),
    "LMKL-D, C balanced by class": partial(localised, positive_cost=4 * COST),
    "LMKL-D, threshold by cross-validation": with_threshold,
    "Gaussian SVM": partial(control, SVC(C=3, gamma=0.01)),
    "boosted trees": partial(control, HistGradientBoostingClassifier(random_state=0)),
}


def main(sets: Sets) -> None:
    measures = sets.cached("lmkl-d-measures", measure_all, sets.lmkl_d.hairpins)
    table = Table(features_of(measures, fitted_regression()), sets.lmkl_d.labels)
    rows = []
    for name, method in METHODS.items():
        runs = []
        for draw in range(DRAWS):
            train, test = (table.take(rows) for rows in sets.lmkl_d_draw(draw))
            logits = sets.cached(f"{name}-draw{draw}", method, train, test.features)
            runs.append(metrics(test.labels, logits))
        rows.append([name, *(spread(runs, metric, 100) for metric in LMKL_D_METRICS)])
    print_table(["", *LMKL_D_METRICS], rows)


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))

"""CL-PMI on its published splits, with focal loss and with class weights."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from figures import CL_PMI_METRICS, means, metrics, print_table
from sets import Sets
from sklearn.linear_model import LogisticRegression

from scanner.learn import cl_pmi_training
from scanner.learn.labelled import Labelled, split
from scanner.models.protocol import Classifier

TEST_EPOCHS, FOLD_EPOCHS = 60, 25  # at most
HELD = 0.1  # of each training set, to stop on: never the fold or test set that is reported
NAMES = {"human": "human", "whole": "cross-species"}

Fit = Callable[..., Classifier]
Scores = tuple[np.ndarray, np.ndarray]  # labels and logits


def scored(fit: Fit, data: Labelled, *tests: Labelled) -> list[Scores]:
    """Train, then score the validation set and each test set."""
    train, validation = split(data, seed=0, fraction=HELD)
    model = fit(train, validation, seed=0)
    return [(part.labels, model.logits(part.hairpins)) for part in (validation, *tests)]


def rows_for(title: str, method: str, runs: list[tuple[Scores, Scores]]) -> Iterator[list[object]]:
    """The mean metrics of the runs: as trained, and after Platt's scaling on the validation set."""
    raw, calibrated = [], []
    for (held_labels, held_logits), (labels, logits) in runs:
        scaling = LogisticRegression(C=100).fit(held_logits[:, None], held_labels)
        raw.append(metrics(labels, logits))
        calibrated.append(metrics(labels, scaling.decision_function(logits[:, None])))
    yield [title, method, *means(raw, CL_PMI_METRICS)]
    yield [title, f"{method}, calibrated", *means(calibrated, CL_PMI_METRICS)]


def on_test_sets(sets: Sets, method: str, fit: Fit) -> Iterator[list[object]]:
    for name, title in NAMES.items():
        tests = {f"{title} test": sets.cl_pmi(f"test/{name}/{name}_{{}}_test")}
        if name == "whole":
            tests["new"] = sets.cl_pmi("sequences/new_{}")
        train = sets.cl_pmi(f"cv/{name}/{name}_{{}}_all")
        held, *results = sets.cached(f"{method}-{name}-test", scored, fit, train, *tests.values())
        for test, result in zip(tests, results, strict=True):
            yield from rows_for(test, method, [(held, result)])


def on_folds(sets: Sets, method: str, fit: Fit) -> Iterator[list[object]]:
    for name, title in NAMES.items():
        runs = []
        for k in range(1, 6):
            parts = (sets.cl_pmi(f"cv/{name}/{x}/{name}_{{}}_{x}_f{k}") for x in ("train", "val"))
            runs.append(sets.cached(f"{method}-{name}-fold{k}", scored, fit, *parts))
        yield from rows_for(f"{title} five-fold", method, runs)


def main(sets: Sets) -> None:
    focal = partial(cl_pmi_training.fit, epochs=TEST_EPOCHS)
    weighted = partial(focal, loss=cl_pmi_training.class_weighted_loss)
    rows = [
        *on_test_sets(sets, "focal", focal),
        *on_folds(sets, "focal", partial(focal, epochs=FOLD_EPOCHS)),
        *on_test_sets(sets, "class weights", weighted),
    ]
    print_table(["set", "loss", *CL_PMI_METRICS], sorted(rows, key=lambda row: row[0]))


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))

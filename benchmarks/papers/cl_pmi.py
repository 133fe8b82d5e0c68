"""CL-PMI on its published splits, with focal loss and with class weights."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from figures import CL_PMI_METRICS, means, metrics, print_table
from sets import Sets

from scanner.models.protocol import Classifier
from scanner.train.labelled import Labelled
from scanner.train.papers import cl_pmi as cl_pmi_training

EPOCHS = 40  # in cross-validation, 100 do no better
NAMES = {"human": "human", "whole": "cross-species"}
LOSSES = {"focal": cl_pmi_training.focal_loss, "class weights": cl_pmi_training.class_weighted_loss}

Fit = Callable[[Labelled], Classifier]


def scored(fit: Fit, train: Labelled, *tests: Labelled) -> list[tuple[np.ndarray, np.ndarray]]:
    """Train, then give the labels and logits of each test set."""
    model = fit(train)
    return [(test.labels, model.logits(test.hairpins)) for test in tests]


def on_test_sets(sets: Sets, method: str, fit: Fit) -> Iterator[list[object]]:
    for name, title in NAMES.items():
        tests = {f"{title} test": sets.cl_pmi(f"test/{name}/{name}_{{}}_test")}
        if name == "whole":
            tests["new"] = sets.cl_pmi("sequences/new_{}")
        train = sets.cl_pmi(f"cv/{name}/{name}_{{}}_all")
        results = sets.cached(f"{method}-{name}-test", scored, fit, train, *tests.values())
        for test, result in zip(tests, results, strict=True):
            yield [test, method, *means([metrics(*result)], CL_PMI_METRICS)]


def on_folds(sets: Sets, method: str, fit: Fit) -> Iterator[list[object]]:
    for name, title in NAMES.items():
        runs = []
        for k in range(1, 6):
            parts = (sets.cl_pmi(f"cv/{name}/{x}/{name}_{{}}_{x}_f{k}") for x in ("train", "val"))
            (result,) = sets.cached(f"{method}-{name}-fold{k}", scored, fit, *parts)
            runs.append(metrics(*result))
        yield [f"{title} five-fold", method, *means(runs, CL_PMI_METRICS)]


def on_all(sets: Sets, method: str, fit: Fit) -> list[list[object]]:
    return [*on_folds(sets, method, fit), *on_test_sets(sets, method, fit)]


def main(sets: Sets) -> None:
    rows = []
    for method, loss in LOSSES.items():
        fit = partial(cl_pmi_training.fit, validation=None, seed=0, epochs=EPOCHS, loss=loss)
        rows += on_all(sets, method, fit)
    print_table(["set", "loss", *CL_PMI_METRICS], sorted(rows, key=lambda row: row[0]))


if __name__ == "__main__":
    main(Sets.from_command_line(__doc__))

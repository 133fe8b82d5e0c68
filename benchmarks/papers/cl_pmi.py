"""CL-PMI on its published splits, and its margins over DCNN beside those that the paper claims.

Each model learns from a whole training split, without the early stop of `mirscan train`. The
cross-species one scores `new`, which has 12 negatives to a miRNA where it learned from 5. The human
test set has 86 miRNAs, so one hairpin moves its F by 0.006. About 1% of the negatives hold a known
arm. Layer sizes were compared on three of the folds, which flatters cross-validation slightly.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.pages import header, publish, row
from benchmarks.papers.figures import Runs, mean, metrics, short
from benchmarks.papers.sets import Sets, benchmark
from scanner.models.cl_pmi import classifier, layout, network
from scanner.models.protocol import Classifier
from scanner.train.cache import cached, source_of
from scanner.train.labelled import Labelled
from scanner.train.papers import cl_pmi as training

EPOCHS = 20  # by which most of the paper's metrics have settled
METRICS = ("SE", "SP", "PPV", "F", "others' F", "g-mean", "AUROC", "AUPR")
NAMES = {"human": "human", "whole": "cross-species"}
OTHER_LOSSES = {
    "alpha on the others": partial(training.focal_loss, alpha=1 - training.ALPHA),
    "class weights": training.class_weighted_loss,
}
# F and AUPR in its authors' logs (Do et al. 2018), and CL-PMI's claimed lead in %.
DCNN = {
    "human five-fold": (0.849, 0.915, 16.45),
    "cross-species five-fold": (0.898, 0.936, 10.47),
    "human test": (0.899, 0.946, None),
    "cross-species test": (0.907, 0.951, None),
    "new": (0.792, 0.864, 20.07),
}


class Trial:
    """A way to train. `key` holds all that its models depend on, but the data."""

    def __init__(self, sets: Sets, key: object, fit: Callable[[Labelled], Classifier]) -> None:
        self.sets, self.key, self.fit = sets, key, fit

    def scored(self, train: Labelled, *tests: Labelled) -> Runs:
        def logits() -> list[np.ndarray]:
            model = self.fit(train)
            return [model.logits(test.hairpins) for test in tests]

        data = [(repr(x.hairpins), x.labels) for x in (train, *tests)]
        results = cached(self.sets.cache, "logits", (self.key, data), logits)
        return [metrics(test.labels, x) for test, x in zip(tests, results, strict=True)]

    def on_folds(self) -> dict[str, Runs]:
        def run(name: str, k: int) -> dict[str, float]:
            paths = (f"cv/{name}/{x}/{name}_{{}}_{x}_f{k}" for x in ("train", "val"))
            return self.scored(*map(self.sets.cl_pmi, paths))[0]

        return {f"{NAMES[name]} five-fold": [run(name, k) for k in range(1, 6)] for name in NAMES}

    def on_test_sets(self) -> dict[str, Runs]:
        results: dict[str, Runs] = {}
        for name, title in NAMES.items():
            tests = {f"{title} test": f"test/{name}/{name}_{{}}_test"}
            if name == "whole":
                tests["new"] = "sequences/new_{}"
            paths = f"cv/{name}/{name}_{{}}_all", *tests.values()
            runs = self.scored(*map(self.sets.cl_pmi, paths))
            results |= {test: [run] for test, run in zip(tests, runs, strict=True)}
        return results


def trial(sets: Sets, epochs: int, loss: str = "focal") -> Trial:
    key = epochs, loss, source_of(training, classifier, layout, network)
    function = (OTHER_LOSSES | {"focal": training.focal_loss})[loss]
    fit = partial(training.fit, validation=None, seed=0, epochs=epochs, loss=function)
    return Trial(sets, key, fit)


def print_metrics(results: dict[str, Runs]) -> None:
    header("set", *METRICS)
    for name, runs in results.items():
        row(name, *(short(mean(runs, metric), 3) for metric in METRICS))


def print_margins(results: dict[str, Runs]) -> None:
    header("set", "DCNN's F / AUPR", "claimed lead", "lead of F", "lead of others' F")
    for name, (f, aupr, claimed) in DCNN.items():
        leads = (f"{mean(results[name], metric) / f - 1:+.1%}" for metric in ("F", "others' F"))
        claim = f"{claimed:+}%" if claimed else ""
        row(name, f"{short(f, 3)} / {short(aupr, 3)}", claim, *leads)


def print_losses(results: dict[str, dict[str, Runs]]) -> None:
    header("SE / F", *results["focal"])
    for loss, tests in results.items():
        row(loss, *(" / ".join(short(mean(x, m), 3) for m in ("SE", "F")) for x in tests.values()))


@benchmark(__doc__)
@click.option("--epochs", default=EPOCHS, show_default=True, help="For the folds and the losses.")
@click.option("--test-epochs", default=300, show_default=True, help="As in the paper.")
def main(sets: Sets, page: Path | None, epochs: int, test_epochs: int) -> None:
    results = trial(sets, epochs).on_folds() | trial(sets, test_epochs).on_test_sets()
    publish("cl-pmi", partial(print_metrics, results), page)
    publish("cl-pmi-margins", partial(print_margins, results), page)
    losses = {x: trial(sets, epochs, x).on_test_sets() for x in ("focal", *OTHER_LOSSES)}
    publish("cl-pmi-losses", partial(print_losses, losses), page)


if __name__ == "__main__":
    main()

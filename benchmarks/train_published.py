"""Train CL-PMI, LMKL-D and H-DNN as the last stage of a scan, for both sets of weights.

    python benchmarks/train_published.py DATA WORK

Run train_models.py first, with the same WORK. Each learns from all the hairpins that were folded
for mirscan's benchmark classifier, and is weighed beside the gate's logit as that one is. The
shipped files hold the same classifiers, behind the shipped model's earlier stages.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import click
import numpy as np
from runs import WEIGHTS as BENCHMARK_WEIGHTS

from scanner.folding import Hairpin
from scanner.models.features.table import features
from scanner.models.files import WEIGHTS, load_model, model_bytes
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import CladeModel, reweighted
from scanner.models.protocol import Classifier
from scanner.train.cache import cached, source_of
from scanner.train.calibration import Sample, fit_weights
from scanner.train.labelled import Labelled, split
from scanner.train.papers import cl_pmi, h_dnn, lmkl_d
from scanner.train.recipe.fitting import MEGABASES
from scanner.train.recipe.steps import Recipe
from scanner.train.refitting import even_offset
from scanner.train.tables import Table, sample_rows
from scanner.train.training import TRAINERS

EPOCHS = 20  # of CL-PMI; the paper says that most figures have settled by then
SPLITS = 3  # of H-DNN; each adds 0.7 MB to a file
KERNEL_ROWS = 4000  # for LMKL-D: most become support vectors, and its time is cubic in those
BLOCK = 1000  # hairpins whose features are kept together
SPREADS = {"hairpin": {"bias": 5, "gate": 1, "classifier": 1}}


def table_of(work: Path, hairpins: Sequence[Hairpin]) -> np.ndarray:
    blocks = (hairpins[k : k + BLOCK] for k in range(0, len(hairpins), BLOCK))
    return np.concatenate(
        [
            cached(work, "features", " ".join(x.sequence for x in own), partial(features, own))
            for own in blocks
        ]
    )


def classifiers(recipe: Recipe, clade: str) -> list[Classifier]:
    """Half of the ordinary hairpins join the negatives, or `classify` would meet none like them."""
    true, false = recipe.networks[clade].folded
    bare = recipe.bare_hairpins(clade)
    data = Labelled.of(true.hairpins, [*false.hairpins, *bare.take(~bare.labels).hairpins[1::2]])
    table = Table(table_of(recipe.work, data.hairpins), data.labels)
    some = table.take(sample_rows(table.labels, KERNEL_ROWS, np.random.default_rng(0)))
    trainers = {
        cl_pmi.fit: lambda: cl_pmi.fit(*split(data, seed=0, fraction=0.1), seed=0, epochs=EPOCHS),
        lmkl_d.fit: lambda: list(lmkl_d.machines(some))[-1],
        h_dnn.fit: lambda: list(islice(h_dnn.trees(table, 0), SPLITS))[-1],
    }
    return [
        cached(
            recipe.work,
            f"{clade}-last-stage",
            (table, EPOCHS, SPLITS, KERNEL_ROWS, source_of(fit)),
            train,
        )
        for fit, train in trainers.items()
    ]


def as_last_stage(
    recipe: Recipe, clade: str, model: CladeModel, classifier: Classifier
) -> CladeModel:
    """It is weighed on the held-out families and blocks, which no classifier has seen."""

    def logits(hairpins: Sequence[Hairpin]) -> np.ndarray:
        if from_table := getattr(classifier, "logits_of", None):
            return from_table(table_of(recipe.work, hairpins))
        return classifier.logits(hairpins)

    sample = recipe.held_out(clade)
    sample = sample.take(
        replace(sample, candidates=sample.screened).odds(model.screen) >= model.limits.fold
    )
    candidates = sample.candidates.copy()
    candidates["logit"] = logits(sample.hairpins)
    screen = model.screen["hairpin"]
    guess = reweighted(
        model.weights, "hairpin", bias=screen["bias"], gate=screen["gate"], classifier=0
    )
    weights = fit_weights(
        [Sample(candidates, sample.true, sample.per_mb)], guess, SPREADS, MEGABASES
    )
    bare = recipe.bare_hairpins(clade)
    bare = bare.take(
        np.concatenate([np.flatnonzero(bare.labels)[::2], np.flatnonzero(~bare.labels)[::2]])
    )
    offset = even_offset(logits(bare.hairpins), bare.labels)
    return replace(
        model.with_classifier(classifier, weights),
        bare=replace(model.bare, offset=offset, either=0.0),
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def main(data: Path, work: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("scanner").setLevel(logging.INFO)
    recipe = Recipe(data, work)
    trained = [classifiers(recipe, clade) for clade in GEOMETRIES]
    for suffix, folder in ("-benchmark", BENCHMARK_WEIGHTS), ("", WEIGHTS):
        base = load_model(folder / "mirscan.safetensors")
        for pair in zip(*trained, strict=True):
            name = pair[0].architecture
            about = base.training_data + "; its classifier saw only the benchmark weights' data" * (
                not suffix
            )
            model = replace(base, name=name + suffix, source=TRAINERS[name][1], training_data=about)
            for clade, classifier in zip(GEOMETRIES, pair, strict=True):
                model = model.with_clade(
                    clade, as_last_stage(recipe, clade, base.of(clade), classifier)
                )
            (folder / f"{name}.safetensors").write_bytes(model_bytes(model))


if __name__ == "__main__":
    main()

"""Train CL-PMI, LMKL-D and H-DNN as the last stage of a scan, for both sets of weights.

    python benchmarks/train_published.py DATA WORK

Run train_models.py first, with the same WORK: each model takes its earlier stages from mirscan's
weights of the same set, learns from the hairpins that those folded, and is calibrated on their
held-out candidates. The features are kept in WORK.
"""

import logging
import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, islice
from pathlib import Path

import click
import numpy as np

from scanner.folding import Hairpin
from scanner.genome.readers import read_genome
from scanner.models.cl_pmi.classifier import ClPmi
from scanner.models.features.table import features
from scanner.models.files import WEIGHTS, load_model, model_bytes
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import CladeModel
from scanner.train.calibration import Sample, with_judge
from scanner.train.labelled import Labelled, split
from scanner.train.mining import ordinary_hairpins, thin
from scanner.train.papers import cl_pmi as cl_pmi_training
from scanner.train.papers import h_dnn as h_dnn_training
from scanner.train.papers import lmkl_d as lmkl_d_training
from scanner.train.recipe.steps import saved
from scanner.train.refitting import even_offset, fit_last_stage
from scanner.train.tables import Table, sample_rows
from scanner.train.training import TRAINERS

SETS = {"-benchmark": Path(__file__).with_name("weights"), "": WEIGHTS}
# Both sets may see these. They give the ordinary hairpins, without which `classify` would meet
# nothing like its negatives.
GENOMES = {"animal": "beetle_slice", "plant": "orange_scaffold"}
ROW_SHARE = {"animal": 1.0, "plant": 0.4}  # a plant's features cost four times as much
ORDINARY_SHARE = 0.25  # of the negatives
OWN_SHARE = 0.25  # of the shipped set's rows; the rest are the benchmark set's, features and all
CALIBRATION_SHARE = 0.15  # of the rows, for each class of held-out candidates
NETWORK_ROWS, EPOCHS = 3, 20  # CL-PMI needs no features, so it gets this many times the rows
FILE_BYTES, SPLIT_BYTES = 3_400_000, 335_000  # the most for a file, and a node of H-DNN

log = logging.getLogger("scanner.published")


class Features:
    """The partition function is paid for once for each sequence."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows = pickle.loads(path.read_bytes()) if path.exists() else {}

    def of(self, hairpins: Sequence[Hairpin]) -> np.ndarray:
        if new := {x.sequence: x for x in hairpins if x.sequence not in self.rows}:
            self.rows.update(zip(new, features(list(new.values())), strict=True))
            self.path.write_bytes(pickle.dumps(self.rows))
        return np.array([self.rows[x.sequence] for x in hairpins])


def joined(*parts: Labelled) -> Labelled:
    hairpins = [x for part in parts for x in part.hairpins]
    return Labelled(hairpins, np.concatenate([part.labels for part in parts]))


def some(data: Labelled, count: float) -> Labelled:
    return data.take(sample_rows(data.labels, int(count), np.random.default_rng(0)))


def ordinary(data: Path, clade: str, like: Sequence[Hairpin], count: int) -> list[Hairpin]:
    rng = np.random.default_rng(0)
    lengths = rng.choice([len(x.sequence) for x in like], count)
    with read_genome([data / "genomes" / f"{GENOMES[clade]}.fa.gz"]) as genome:
        return ordinary_hairpins(genome, GEOMETRIES[clade], lengths, rng)


def reaching(sample: Sample, model: CladeModel, count: int) -> Sample:
    """About `count` of each class of the candidates that a scan would fold."""
    rng = np.random.default_rng(0)
    folded = model.screen.terms(sample.candidates).sum(axis=1) >= model.limits.fold
    rows, weights = [], []
    for label in (False, True):
        own = np.flatnonzero(folded & (sample.true == label))
        drawn, chances = thin(sample.per_mb[own], count, rng)
        rows += own[drawn].tolist()
        weights += (sample.per_mb[own[drawn]] / chances).tolist()
    return replace(
        sample,
        candidates=sample.candidates[rows],
        true=sample.true[rows],
        per_mb=np.array(weights),
        hairpins=[sample.hairpins[k] for k in rows],
    )


def as_last_stage(
    model: CladeModel, classifier, sample: Sample, easy: list[Hairpin], cache: Features
) -> CladeModel:
    """The gate only picks the candidates: the hairpin's evidence is the classifier's alone."""

    def logits(hairpins: Sequence[Hairpin]) -> np.ndarray:
        if isinstance(classifier, ClPmi):
            return classifier.logits(hairpins)
        return classifier.logits_of(cache.of(hairpins))

    x = sample.candidates.copy()
    x["logit"] = logits(sample.hairpins)
    sample = replace(sample, candidates=x)
    judge = fit_last_stage(sample, replace(model.judge, gate=0.0, classifier=1.0))
    ready = Labelled.of(list(compress(sample.hairpins, sample.true)), easy)
    limits = replace(model.limits, ready=even_offset(logits(ready.hairpins), ready.labels))
    log.info("%s: bias %.2f, slope %.2f", classifier.architecture, judge.bias, judge.classifier)
    return with_judge(replace(model, classifier=classifier, limits=limits), judge, sample)


def classifiers(narrow: Labelled, wide: Labelled, cache: Features, splits: int) -> list:
    table = Table(cache.of(narrow.hairpins), narrow.labels)
    log.info("features of %d hairpins", len(narrow))
    *_, machine = lmkl_d_training.machines(table)
    *_, tree = islice(h_dnn_training.trees(table, 0), splits)
    network = cl_pmi_training.fit(*split(wide, seed=0, fraction=0.1), seed=0, epochs=EPOCHS)
    return [network, machine, tree]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.option("--rows", default=3500, show_default=True, help="Animal hairpins with features.")
@click.option("--benchmark-only", is_flag=True, help="Stop after the benchmark weights.")
def main(data: Path, work: Path, rows: int, benchmark_only: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    log.setLevel(logging.INFO)
    cache = Features(work / "features.pickle")
    earlier: dict[str, Labelled] = {}
    for suffix, folder in islice(SETS.items(), 1 if benchmark_only else None):
        base, steps = load_model(folder / "mirscan.safetensors"), work / f"mirscan{suffix}"
        parts = (base.of(x).classifier.to_tensors().values() for x in GEOMETRIES)
        room = FILE_BYTES - len(model_bytes(base)) + sum(x.nbytes for own in parts for x in own)
        models = {}
        for clade in GEOMETRIES:
            count = rows * ROW_SHARE[clade]
            true, false = pickle.loads((steps / f"{clade}-folded.pickle").read_bytes())
            sample = pickle.loads((steps / f"{clade}-sample.pickle").read_bytes())
            sample = reaching(sample, base.of(clade), held := int(CALIBRATION_SHARE * count))
            mixed = int(ORDINARY_SHARE * count / 2)
            easy = saved(
                work / f"{clade}-ordinary-{rows}.pickle",
                partial(ordinary, data, clade, true.hairpins, held + NETWORK_ROWS * mixed),
            )
            folded = Labelled.of(true.hairpins, false.hairpins)
            if clade in earlier:
                narrow = joined(earlier[clade], some(folded, OWN_SHARE * count))
            else:
                narrow = joined(some(folded, count - mixed), Labelled.of([], easy[held:][:mixed]))
                earlier[clade] = some(narrow, (1 - OWN_SHARE) * count)
            wide = joined(some(folded, NETWORK_ROWS * count), Labelled.of([], easy[held:]))
            splits = max(room // (2 * SPLIT_BYTES), 1)
            for classifier in classifiers(narrow, wide, cache, splits):
                part = as_last_stage(base.of(clade), classifier, sample, easy[:held], cache)
                name = classifier.architecture
                models[name] = models.get(name, base).with_clade(clade, part)
        for name, model in models.items():
            content = model_bytes(replace(model, name=name + suffix, source=TRAINERS[name][1]))
            (folder / f"{name}.safetensors").write_bytes(content)
            log.info("wrote %s%s: %.2f MB", name, suffix, len(content) / 1e6)


if __name__ == "__main__":
    main()

"""The recipe for mirscan's own models, from the data folder to a calibrated Model."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from scanner.classify import bare_measures
from scanner.folding import Hairpin, fold
from scanner.genome.readers import genome_from_records
from scanner.models.geometry import ANIMAL, GEOMETRIES, PLANT
from scanner.models.model import CladeModel, Limits, Model
from scanner.models.protocol import Tensors
from scanner.models.signatures import Signatures, signature
from scanner.models.stem.classifier import HairpinNet
from scanner.models.stem.columns import Columns, column_count, lay_out
from scanner.models.stem.network import StemNetwork
from scanner.models.stem.predictions import choose_arms, predict_stems, run_network
from scanner.scan.fold import excerpt
from scanner.scan.gate import hairpin_spans, reach_of
from scanner.sequences import decode, encode
from scanner.stems import Stems, stems_of
from scanner.train.calibration import FIRST_GUESS, FIRST_LIMIT, calibrate, draw_sample
from scanner.train.labelled import Labelled
from scanner.train.mining import ordinary_hairpins
from scanner.train.recipe.background import inverted_repeats, mine, pieces, shuffled
from scanner.train.recipe.corpus import Corpus
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.genes import Genes, antisense, find_genes
from scanner.train.recipe.sizes import SIZES
from scanner.train.stem.examples import Examples
from scanner.train.stem.network import Course, new_weights, train_network

T = TypeVar("T")
log = logging.getLogger(__name__)

SOURCE = "mirscan: dilated convolutions along the stem, with heads for the cuts"
SIEVE_PASSES = 0.15  # of the training genomes' stems
ANTISENSE = 0.02  # of the negatives
READY = 700  # hairpins of each class that fit the score of `classify`
SIGNATURE_BASES = 30_000  # of flank, for a species to have a signature
CONTINUED = 0.5  # of the steps, when training goes on from an earlier model


@dataclass(frozen=True)
class Folded:
    """Hairpins as the last stage meets them."""

    hairpins: list[Hairpin]
    rows: np.ndarray  # of the stems that they came from
    starts: np.ndarray  # in those stems' codes


@dataclass(frozen=True)
class Recipe:
    """One clade's steps. Each is saved in `work`, so that a stopped run goes on where it was."""

    corpus: Corpus
    clade: str
    work: Path
    init: CladeModel | None = None  # to go on from

    @cached_property
    def genes(self) -> Genes:
        shape, clades = (
            GEOMETRIES[self.clade],
            {"plant"} if self.clade == "plant" else {"animal", "virus"},
        )
        known = [x for x in self.corpus.precursors if x.clade in clades]
        # MirGeneDB's hairpins stop at the cuts, so without flanks they have no lower stem.
        precursors = [x for x in known if x.upstream or x.confidence != "curated"]
        own = np.concatenate([x.training for x in self.corpus.genomes if x.clade == self.clade])
        genes = find_genes(precursors, own, shape.window, shape.scoring, np.random.default_rng(0))
        found = set(genes.precursors)
        return replace(genes, others=[x for x in known if x not in found])

    @cached_property
    def positives(self) -> Examples:
        genes = self.genes
        return Examples.of(self._columns(genes.stems), genes.weight, genes.arms, genes.guide)

    @cached_property
    def sieve(self) -> tuple[Tensors, float]:
        """The sieve, and the least logit that passes it."""

        def train() -> tuple[Tensors, float]:
            stems = mine(pieces(self.corpus.background), GEOMETRIES[self.clade])
            negatives = Examples.of(self._columns(stems))
            weights = self._train(
                SIZES[self.clade].sieve, 1, self.init.sieve if self.init else None,
                self.positives[~self.genes.held_out], negatives,
            )  # fmt: skip
            logits = run_network(weights, negatives.tokens, 1)
            return weights, float(np.quantile(logits, 1 - SIEVE_PASSES))

        return self._saved("sieve", train)

    @cached_property
    def decoys(self) -> Stems:
        """The background's stems that pass the sieve, some that don't, and made-up ones."""

        def find() -> Stems:
            rng, real = np.random.default_rng(2), self.corpus.background
            sequences = (
                shuffled(piece, rng) if round_ else piece
                for round_ in range(SIZES[self.clade].shuffles + 1)
                for piece in pieces(real)
            )
            shape = GEOMETRIES[self.clade]
            inverted = inverted_repeats(real, SIZES[self.clade].inverted, shape.window, rng)
            return mine(chain(sequences, [inverted]), shape, *self.sieve)

        return self._saved("decoys", find)

    @cached_property
    def negatives(self) -> Examples:
        """The decoys, then the genes' other strands, which teach the right one."""
        genes, shape = self.genes, GEOMETRIES[self.clade]
        stems, owners = antisense(genes, shape.window, shape.scoring)
        weight = (genes.weight * ~genes.held_out)[owners]
        weight *= ANTISENSE * len(self.decoys) / weight.sum()
        return Examples.of(self._columns(self.decoys)) + Examples.of(self._columns(stems), weight)

    @cached_property
    def gate(self) -> Tensors:
        return self._saved(
            "gate",
            lambda: self._train(
                SIZES[self.clade].gate, 3, self.init.gate if self.init else None,
                self.positives[~self.genes.held_out], self.negatives,
            ),
        )  # fmt: skip

    @cached_property
    def folded(self) -> tuple[Folded, Folded]:
        """Positives drawn by their weight, and negatives by how far they fool the gate."""

        def both() -> tuple[Folded, Folded]:
            tokens = self.negatives.tokens[: len(self.decoys)]
            logits = run_network(self.gate, tokens, 1)[:, 0].astype(float)
            true, false = SIZES[self.clade].folded
            return (
                self._fold(self.genes.stems, self.genes.weight * ~self.genes.held_out, true),
                self._fold(self.decoys, np.exp(1.5 * np.minimum(logits, 0)), false),
            )

        return self._saved("folded", both)

    @cached_property
    def ready_hairpins(self) -> Labelled:
        """Held-out genes and ordinary stems without flanks, as `classify` meets them."""

        def draw() -> Labelled:
            genes, rng = self.genes, np.random.default_rng(5)
            weight = genes.weight * genes.held_out
            rows = rng.choice(len(weight), READY, p=weight / weight.sum())
            true = [fold(genes.precursors[k].hairpin[: PLANT.window]) for k in rows]
            lengths = np.array([len(x.sequence) for x in true])
            held_out = [x.codes[slice(*y)] for x in self.corpus.genomes for y in x.held_out[:8]]
            with genome_from_records([("sample", decode(np.concatenate(held_out)))]) as genome:
                return Labelled.of(true, ordinary_hairpins(genome, ANIMAL, lengths, rng))

        return self._saved("ready", draw)

    def member(self, number: int) -> Tensors:
        """It learns from both the sweep's stems and the folded ones: two views of each hairpin."""

        def train() -> Tensors:
            true, false = self.folded
            stems, spans = stems_of(true.hairpins)
            genes, swept = self.genes, self.positives[~self.genes.held_out]
            arms = genes.arms[true.rows] + spans[:, :1] - true.starts[:, None]
            weight = genes.weight[true.rows] * swept.weight.sum() / genes.weight[true.rows].sum()
            positives = Examples.of(self._columns(stems), weight, arms, genes.guide[true.rows])
            negatives = Examples.of(self._columns(stems_of(false.hairpins)[0]), 2.0)
            init = None
            if self.init and isinstance(self.init.classifier, HairpinNet):
                init = self.init.classifier.ensemble[number]
            return self._train(
                SIZES[self.clade].member, 10 + number, init, swept + positives,
                self.negatives + negatives,
            )  # fmt: skip

        return self._saved(f"member{number}", train)

    def uncalibrated(self) -> CladeModel:
        shape = GEOMETRIES[self.clade]
        ensemble = tuple(self.member(number) for number in range(SIZES[self.clade].members))
        classifier = HairpinNet(ensemble, column_count(shape.window), shape.flank, knows_arms=True)
        ready = self.ready_hairpins
        measures = bare_measures(classifier.logits(ready.hairpins), ready.hairpins)
        even = LogisticRegression(C=30, class_weight="balanced").fit(measures, ready.labels)
        return CladeModel(
            geometry=shape,
            sieve=self.sieve[0],
            gate=self.gate,
            classifier=classifier,
            families=fit_families(members_of(self.genes, self.clade), self.clade),
            screen=FIRST_GUESS,
            judge=FIRST_GUESS,
            limits=Limits(
                sieve=self.sieve[1],
                fold=FIRST_LIMIT,
                cutoff=float(logit(SIZES[self.clade].cutoff)),
                ready=float(even.intercept_[0]),
                ready_slopes=even.coef_[0].tolist(),
            ),
            false_calls=np.zeros((1, 2), np.float32),
        )

    def _columns(self, stems: Stems) -> Columns:
        shape = GEOMETRIES[self.clade]
        return lay_out(stems, column_count(shape.window), shape.flank)

    def _train(
        self,
        plan: tuple[StemNetwork, Course],
        seed: int,
        init: Tensors | None,
        positives: Examples,
        negatives: Examples,
    ) -> Tensors:
        network, course = plan
        if init:
            course = Course(int(CONTINUED * course.steps), CONTINUED * course.rate, minings=2)
        weights = init or new_weights(network, seed)
        return train_network(weights, positives, negatives, course, np.random.default_rng(seed))

    def _fold(self, stems: Stems, weight: np.ndarray, count: int) -> Folded:
        """Fold about where the gate would cut, but not exactly, or the ends would give it away."""
        shape, rng = GEOMETRIES[self.clade], np.random.default_rng(4)
        rows = rng.choice(
            len(stems), min(count, int(np.count_nonzero(weight))), False, weight / weight.sum()
        )
        columns = self._columns(stems[rows])
        cuts = predict_stems([self.gate], columns.tokens).cuts
        arms = choose_arms(cuts, columns.positions, reach_of(stems[rows], shape.window))
        rows, arms = rows[arms[:, 0] >= 0], arms[arms[:, 0] >= 0]
        spans = [
            hairpin_spans(
                stems.codes, x[None], shape.lower_stem + rng.integers(-4, 5), shape.window
            )[0]
            for x in arms
        ]
        hairpins = [fold(*excerpt(stems.codes, start, end)) for start, end in spans]
        return Folded(hairpins, rows, np.array(spans)[:, 0])

    def _saved(self, step: str, make: Callable[[], T]) -> T:
        return saved(self.work / f"{self.clade}-{step}.pickle", make)


def saved(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").rename(path)
        log.info("saved %s", path)
    return pickle.loads(path.read_bytes())


def train_model(corpus: Corpus, work: Path, name: str, data: str, init: Model | None) -> Model:
    recipes = {x: Recipe(corpus, x, work, init.of(x) if init else None) for x in GEOMETRIES}
    animal, plant = (recipe.uncalibrated() for recipe in recipes.values())
    model = Model(name, data, SOURCE, animal, plant, fit_signatures(corpus))
    for clade, recipe in recipes.items():
        sample = saved(
            work / f"{clade}-sample.pickle",
            partial(draw_sample, model, clade, corpus.genomes, recipe.genes),
        )
        part = calibrate(model.of(clade), clade, sample, SIZES[clade].folds_per_mb)
        model = model.with_clade(clade, part)
    return model


def fit_signatures(corpus: Corpus) -> Signatures:
    flanks: dict[str, set[str]] = defaultdict(set)
    for x in corpus.precursors:
        if x.clade == "animal":
            flanks[x.species] |= {x.upstream, x.downstream}
    joined = ["N".join(sorted(x)) for x in flanks.values()]
    rows = {
        clade: [signature(x.codes) for x in corpus.genomes if x.clade == clade]
        for clade in GEOMETRIES
    }
    rows["animal"] += [signature(encode(x)) for x in joined if len(x) >= SIGNATURE_BASES]
    return Signatures(**{clade: np.array(x) for clade, x in rows.items()})

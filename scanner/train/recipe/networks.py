"""Train one clade's sieve, gate and classifier, each on what fools the one before."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from scanner.folding import Hairpin, fold
from scanner.models.geometry import GEOMETRIES, Geometry
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import Columns, column_count, lay_out
from scanner.models.stem.inference import run_network
from scanner.models.stem.network import StemNetwork
from scanner.models.stem.predictions import choose_arms, predict_stems
from scanner.scan.fold import excerpt
from scanner.scan.pairing.gate import hairpin_spans, reach_of
from scanner.stems import Stems, stems_of
from scanner.train.cache import cached, source_of
from scanner.train.recipe.background import inverted_repeats, mine, pieces, shuffled
from scanner.train.recipe.corpus import Corpus
from scanner.train.recipe.genes import Genes, antisense, find_genes
from scanner.train.recipe.sizes import Sizes
from scanner.train.stem.examples import Examples, augment
from scanner.train.stem.network import Course, new_weights, train_network

T = TypeVar("T")

ANTISENSE = 0.02  # of the negatives
DECOY_SHARE = 0.15  # of the training genomes' stems: those that the sieve likes best
CONTINUED = 0.4  # of the steps and the rate, when training goes on from earlier networks


@dataclass(frozen=True)
class Folded:
    """Hairpins as the last stage meets them."""

    hairpins: list[Hairpin]
    rows: np.ndarray  # of the stems that they came from
    starts: np.ndarray  # in those stems' codes


@dataclass(frozen=True)
class Networks:
    """Each slow step is kept in `work`, so that a stopped run goes on where it was."""

    corpus: Corpus
    clade: str
    sizes: Sizes
    work: Path
    earlier: "Networks | None" = None  # to go on from; then no family is held out

    @property
    def geometry(self) -> Geometry:
        return GEOMETRIES[self.clade]

    @cached_property
    def genes(self) -> Genes:
        clades = {"plant"} if self.clade == "plant" else {"animal", "virus"}
        known = [x for x in self.corpus.precursors if x.clade in clades]
        # MirGeneDB's hairpins stop at the cuts, so without flanks they have no lower stem.
        precursors = [x for x in known if x.upstream or x.confidence != "curated"]
        own = np.concatenate([x.training for x in self.corpus.genomes if x.clade == self.clade])
        window, scoring = self.geometry.window, self.geometry.scoring
        genes = self._cached(
            "genes",
            (repr(precursors), own, source_of(find_genes)),
            lambda: find_genes(precursors, own, window, scoring, np.random.default_rng(0)),
        )
        found = set(genes.precursors)
        held_out = genes.held_out & (self.earlier is None)
        return replace(genes, held_out=held_out, others=[x for x in known if x not in found])

    @cached_property
    def positives(self) -> Examples:
        genes = self.genes
        examples = Examples.of(self._columns(genes.stems), genes.weight, genes.arms, genes.guide)
        return examples[~genes.held_out]

    @cached_property
    def ordinary(self) -> Examples:
        """Every stem of the background."""
        real = self.corpus.background
        return self._cached(
            "ordinary",
            (real, source_of(mine)),
            lambda: Examples.of(self._columns(mine(pieces(real), self.geometry))),
        )

    @cached_property
    def sieve(self) -> Tensors:
        start = self.earlier.sieve if self.earlier else None
        return self._train("sieve", self.sizes.sieve, 1, start, self.positives, self.ordinary)

    def sieve_logit(self, share: float) -> float:
        """The least logit of the sieve in the best `share` of the background's stems."""
        logits = run_network(self.sieve, self.ordinary.tokens[::5], logit_only=True)
        return float(np.quantile(logits, 1 - share))

    @cached_property
    def decoys(self) -> Stems:
        """The background's stems that pass the sieve, some that don't, and made-up ones."""
        real, shuffles, count = self.corpus.background, self.sizes.shuffles, self.sizes.inverted

        def find() -> Stems:
            rng = np.random.default_rng(2)
            sequences = (
                shuffled(piece, rng) if round_ else piece
                for round_ in range(shuffles + 1)
                for piece in pieces(real)
            )
            inverted = inverted_repeats(real, count, self.geometry.window, rng)
            floor = self.sieve_logit(DECOY_SHARE)
            return mine(chain(sequences, [inverted]), self.geometry, self.sieve, floor)

        key = real, shuffles, count, DECOY_SHARE, self.sieve, source_of(mine)
        return self._cached("decoys", key, find)

    @cached_property
    def negatives(self) -> Examples:
        """The decoys, then the genes' other strands, which teach the right one."""
        genes = self.genes
        stems, owners = antisense(genes, self.geometry.window, self.geometry.scoring)
        weight = (genes.weight * ~genes.held_out)[owners]
        weight *= ANTISENSE * len(self.decoys) / weight.sum()
        return Examples.of(self._columns(self.decoys)) + Examples.of(self._columns(stems), weight)

    @cached_property
    def gate(self) -> Tensors:
        start = self.earlier.gate if self.earlier else None
        return self._train("gate", self.sizes.gate, 3, start, self.positives, self.negatives)

    @cached_property
    def folded(self) -> tuple[Folded, Folded]:
        """Positives drawn by their weight, and negatives by how far they fool the gate."""
        genes, (true, false) = self.genes, self.sizes.folded
        weight = genes.weight * ~genes.held_out

        def both() -> tuple[Folded, Folded]:
            tokens = self.negatives.tokens[: len(self.decoys)]
            logits = run_network(self.gate, tokens, logit_only=True)[:, 0].astype(float)
            return (
                self._fold(genes.stems, weight, true),
                self._fold(self.decoys, np.exp(1.5 * np.minimum(logits, 0)), false),
            )

        key = genes.stems.codes, weight, self.decoys.codes, self.gate, true, false
        return self._cached("folded", (key, self.geometry.lower_stem), both)

    @cached_property
    def ensemble(self) -> tuple[Tensors, ...]:
        """It learns from both the sweep's stems and the folded ones: two views of each hairpin."""
        (true, false), genes = self.folded, self.genes
        stems, spans = stems_of(true.hairpins)
        arms = genes.arms[true.rows] + spans[:, :1] - true.starts[:, None]
        weight = genes.weight[true.rows]
        weight = weight * self.positives.weight.sum() / weight.sum()
        folded = Examples.of(self._columns(stems), weight, arms, genes.guide[true.rows])
        positives = self.positives + folded
        negatives = self.negatives + Examples.of(self._columns(stems_of(false.hairpins)[0]), 2.0)
        starts = self.earlier.ensemble if self.earlier else [None] * self.sizes.members
        return tuple(
            self._train(f"member{k}", self.sizes.member, 10 + k, start, positives, negatives)
            for k, start in enumerate(starts)
        )

    def _columns(self, stems: Stems) -> Columns:
        return lay_out(stems, column_count(self.geometry.window), self.geometry.flank)

    def _train(
        self,
        step: str,
        size: tuple[StemNetwork, Course],
        seed: int,
        start: Tensors | None,
        positives: Examples,
        negatives: Examples,
    ) -> Tensors:
        network, course = size
        if start:
            course = Course(int(CONTINUED * course.steps), CONTINUED * course.rate, minings=2)

        def train() -> Tensors:
            weights, rng = start or new_weights(network, seed), np.random.default_rng(seed)
            return train_network(weights, positives, negatives, course, rng)

        examples = [np.ascontiguousarray(x) for y in (positives, negatives) for x in astuple(y)]
        key = repr((network.width, network.layers, network.stride, course, seed)), start, examples
        return self._cached(step, (key, source_of(train_network, augment)), train)

    def _fold(self, stems: Stems, weight: np.ndarray, count: int) -> Folded:
        """Fold about where the gate would cut, but not exactly, or the ends would give it away."""
        window, lower_stem = self.geometry.window, self.geometry.lower_stem
        rng = np.random.default_rng(4)
        count = min(count, int(np.count_nonzero(weight)))
        rows = rng.choice(len(stems), count, False, weight / weight.sum())
        columns = self._columns(stems[rows])
        cuts = predict_stems([self.gate], columns.tokens).cuts
        arms = choose_arms(cuts, columns.positions, reach_of(stems[rows], window))
        rows, arms = rows[arms[:, 0] >= 0], arms[arms[:, 0] >= 0]
        spans = [
            hairpin_spans(stems.codes, x[None], lower_stem + int(rng.integers(-4, 5)), window)[0]
            for x in arms
        ]
        hairpins = [fold(*excerpt(stems.codes, start, end)) for start, end in spans]
        return Folded(hairpins, rows, np.array(spans)[:, 0])

    def _cached(self, step: str, key: object, make: Callable[[], T]) -> T:
        swept = repr((self.geometry.window, self.geometry.scoring, self.geometry.flank))
        return cached(self.work, f"{self.clade}-{step}", (swept, key), make)

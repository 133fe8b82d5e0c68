"""The recipe for mirscan's own models, from the data folder to calibrated weights.

The benchmark networks see nothing of the benchmark groups, so their scans of the benchmark genomes
can fit the evidence. The shipped networks go on from them with all the data, and take that fit.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from scipy.special import logit

import scanner
from scanner.evidence.reads.index import Reads
from scanner.evidence.term import Inputs
from scanner.genome.pieces import Part
from scanner.genome.readers import read_genome
from scanner.genome.spool import Genome
from scanner.models.files import model_bytes
from scanner.models.geometry import GEOMETRIES
from scanner.models.model import CladeModel, Model
from scanner.models.signatures import Signatures, signature
from scanner.models.stem.classifier import HairpinNet
from scanner.models.stem.columns import column_count
from scanner.sequences import encode
from scanner.train.cache import cached, source_of
from scanner.train.calibration import Sample
from scanner.train.labelled import Labelled
from scanner.train.recipe.bare import bare_hairpins, fit_bare_score, with_either_cost
from scanner.train.recipe.corpus import Corpus, read_corpus
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.fitting import Samples, fit_evidence
from scanner.train.recipe.networks import Networks
from scanner.train.recipe.samples import genome_sample, held_out_sample, placed
from scanner.train.recipe.settings import (
    COPY_RULES,
    FIRST_GUESS,
    FIRST_LIMITS,
    SELF_CALIBRATION,
    VIRUS_RULES,
)
from scanner.train.recipe.sizes import SIZES, Sizes
from scanner.train.training import TRAINERS

SIGNATURE_BASES = 30_000  # of flank, for a species to have a signature
# Each annotated genome's clade, and the libraries that fit the reads. The worm's test them.
ANNOTATED = {
    "worm": ("animal", ()),
    "fly": ("animal", ("fly_embryo", "fly_ovary", "fly_ago2", "fly_deep")),
    "human": ("animal", ("human_a", "human_b", "human_c")),
    "arabidopsis": ("plant", ("arabidopsis_leaf", "arabidopsis_118374", "arabidopsis_flower")),
}
SHIPPED_DATA = "MirGeneDB 2.1 and miRBase 22, against hairpins of 12 genome samples, Rfam and Dfam"
BENCHMARK_DATA = (
    "MirGeneDB 2.1 and miRBase 22 without nematodes, flies, primates, Arabidopsis and "
    "lymphocryptoviruses, against hairpins of 11 genome samples, Rfam and Dfam"
)


@dataclass(frozen=True)
class Recipe:
    """Each slow step is kept in `work`, under a key of its inputs."""

    data: Path
    work: Path
    sizes: Mapping[str, Sizes] = field(default_factory=lambda: SIZES)
    annotated: Mapping[str, tuple[str, tuple[str, ...]]] = field(default_factory=lambda: ANNOTATED)

    def benchmark_model(self, left_out: str) -> Model:
        """With evidence that was fitted without this genome."""
        model = self.first_guess
        for clade in GEOMETRIES:
            model = model.with_clade(clade, self._fitted(clade, set(self.annotated) - {left_out}))
        return with_either_cost(model, self.bare_hairpins("animal"))

    def shipped_model(self) -> Model:
        corpus, model = self._corpus(benchmark=False), self.benchmark_model(left_out="")
        for clade, earlier in self.networks.items():
            networks = Networks(corpus, clade, self.sizes[clade], self.work, earlier)
            model = model.with_clade(clade, _with_networks(model.of(clade), networks))
        return replace(
            model, name="mirscan", training_data=SHIPPED_DATA, signatures=fit_signatures(corpus)
        )

    @cached_property
    def networks(self) -> dict[str, Networks]:
        """The benchmark's."""
        corpus = self._corpus(benchmark=True)
        return {x: Networks(corpus, x, self.sizes[x], self.work) for x in GEOMETRIES}

    @cached_property
    def first_guess(self) -> Model:
        """The benchmark networks, with the weights under which the samples are drawn."""
        parts = []
        for clade, networks in self.networks.items():
            classifier = _classifier(networks)
            cutoff = float(logit(networks.sizes.cutoff))
            parts.append(
                CladeModel(
                    geometry=networks.geometry,
                    sieve=networks.sieve,
                    gate=networks.gate,
                    classifier=classifier,
                    families=fit_families(members_of(networks.genes, clade), clade),
                    screen=FIRST_GUESS[clade],
                    weights=FIRST_GUESS[clade],
                    limits=replace(
                        FIRST_LIMITS,
                        sieve=networks.sieve_logit(networks.sizes.sieve_passes),
                        cutoff=cutoff,
                        most_slack=networks.sizes.most_slack,
                    ),
                    copy_rules=COPY_RULES,
                    bare=fit_bare_score(classifier, self.bare_hairpins(clade)),
                    false_calls=np.zeros((1, 2), np.float32),
                )
            )
        signatures = fit_signatures(self.networks["animal"].corpus)
        return Model(
            "mirscan-benchmark",
            BENCHMARK_DATA,
            TRAINERS["mirscan"][1],
            parts[0],
            parts[1],
            VIRUS_RULES,
            signatures,
        )

    def bare_hairpins(self, clade: str) -> Labelled:
        networks = self.networks[clade]
        key = networks.genes.stems.codes, networks.genes.weight, source_of(bare_hairpins)
        return cached(self.work, f"{clade}-bare", key, partial(bare_hairpins, networks))

    def held_out(self, clade: str) -> Sample:
        networks = self.networks[clade]
        draw = partial(
            held_out_sample, self.first_guess, clade, networks.corpus.genomes, networks.genes
        )
        return cached(self.work, f"{clade}-held-out", self._scan_key, draw)

    def sample(self, name: str, library: str | None = None) -> Sample:
        clade, genome = self.annotated[name][0], self._genomes[name]
        truth, reads = (
            self.data / "benchmark" / f"{name}.truth.bed",
            self._reads.get((name, library)),
        )
        draw = partial(genome_sample, self.first_guess, clade, genome, truth, reads)
        key = self._scan_key, genome.bases, truth.read_bytes(), reads and reads.stacks
        inputs = Inputs(Part.whole(genome), self.first_guess.of(clade), genome.bases, reads)
        return replace(cached(self.work, library or name, key, draw), inputs=inputs)

    def _fitted(self, clade: str, names: Collection[str]) -> CladeModel:
        own = [x for x in sorted(names) if self.annotated[x][0] == clade]
        libraries = [self.sample(x, library) for x in own for library in self.annotated[x][1]]
        samples = Samples(self.held_out(clade), [self.sample(x) for x in own], libraries)
        fit = partial(fit_evidence, self.first_guess.of(clade), samples, self.sizes[clade])
        key = (
            self._scan_key,
            [x.true for x in (*samples.genomes, *libraries)],
            repr(self.sizes[clade]),
            source_of(fit_evidence, Sample),
        )
        fitted = cached(self.work, f"{clade}-fit", key, fit)
        limits = replace(fitted.limits, fold_gain=self.sizes[clade].fold_gain)
        return replace(fitted, weights={**fitted.weights, **SELF_CALIBRATION[clade]}, limits=limits)

    @cached_property
    def _genomes(self) -> dict[str, Genome]:
        return {x: read_genome([self.data / "benchmark" / f"{x}.fa.gz"]) for x in self.annotated}

    @cached_property
    def _reads(self) -> dict[tuple[str, str | None], Reads]:
        return {
            (name, x): placed(self.data / "reads" / f"{x}.fa.gz", self._genomes[name])
            for name, (_, libraries) in self.annotated.items()
            for x in libraries
        }

    @cached_property
    def _scan_key(self) -> object:
        package = Path(scanner.__file__).parent
        code = [
            x.read_bytes()
            for folder in ("scan", "evidence")
            for x in sorted((package / folder).rglob("*.py"))
        ]
        return model_bytes(self.first_guess), code, source_of(genome_sample)

    def _corpus(self, benchmark: bool) -> Corpus:
        return read_corpus(self.data, benchmark, np.random.default_rng(0))


def _classifier(networks: Networks) -> HairpinNet:
    geometry = networks.geometry
    return HairpinNet(
        networks.ensemble, column_count(geometry.window), geometry.flank, knows_arms=True
    )


def _with_networks(model: CladeModel, networks: Networks) -> CladeModel:
    return replace(
        model,
        sieve=networks.sieve,
        gate=networks.gate,
        classifier=_classifier(networks),
        families=fit_families(members_of(networks.genes, networks.clade), networks.clade),
        limits=replace(model.limits, sieve=networks.sieve_logit(networks.sizes.sieve_passes)),
    )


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

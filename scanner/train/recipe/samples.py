"""Candidates from sequence that the networks never saw, with what is true of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from scanner.evaluate.matching import covered_loci
from scanner.evidence.reads.index import Reads, place_reads
from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Candidates
from scanner.formats.annotations import Locus, read_annotation
from scanner.formats.libraries import read_libraries
from scanner.genome.pieces import Part
from scanner.genome.readers import genome_from_records
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.loci import overlapping, unbeaten
from scanner.models.model import Model
from scanner.parallel.executors import open_executor
from scanner.scan.fold import Calls
from scanner.scan.settings import Settings
from scanner.scan.stages import Stages
from scanner.sequences import Codes, N, decode
from scanner.train.calibration import Sample
from scanner.train.mining import in_spool, loci_of
from scanner.train.recipe.corpus import Background
from scanner.train.recipe.families import Member, fit_families, members_of
from scanner.train.recipe.genes import FLANK, Genes

GENES_PER_MB = 0.8  # genomes hold from 0.2 to 1.5
KINDREDS = 6  # groups of related species; a gene is matched to profiles fitted without its own
KINDRED_GENES = 250  # drawn from each
SPACER = "N" * 700  # between genes, so that they are no tandem repeat
STACK_REACH = 500  # nt around a stack that are scanned for a sample of reads


@dataclass(frozen=True)
class Scanned:
    """The best candidate of each locus: as the shortlist saw it, and after the fold."""

    screened: Candidates
    calls: Calls

    def __getitem__(self, rows: np.ndarray) -> "Scanned":
        return Scanned(self.screened[rows], self.calls[rows])

    def sample(self, true: NDArray[np.bool_], per_mb: np.ndarray | float) -> Sample:
        weights = per_mb * np.ones(len(true))
        return Sample(
            self.calls.candidates, true, weights, self.calls.hairpins, screened=self.screened
        )


@dataclass(frozen=True)
class _AroundStacks(Part):
    """Sequence far from any read says nothing of the reads' weights, and need not be scanned."""

    starts: NDArray[np.int64]

    def codes(self, start: int, end: int, allele: int = 0) -> Codes:
        codes = np.full(end - start, N, np.uint8)
        whole = super().codes(start, end, allele)
        for at in self.starts[slice(*self.starts.searchsorted([start, end]))] - start:
            near = slice(max(at - STACK_REACH, 0), at + STACK_REACH)
            codes[near] = whole[near]
        return codes


def scanned(
    model: Model,
    clade: str,
    genome: Genome,
    regions: list[Span] | None = None,
    reads: Reads | None = None,
) -> Scanned:
    part = Part.whole(genome)
    with open_executor(model, threads=1) as executor:
        stages = Stages(part, model, clade, Settings(), executor, regions, reads)
        if reads:
            listed = replace(
                stages, part=_AroundStacks(genome, part.chosen, reads.starts)
            ).propose()
            listed = stages.shortlist(listed[listed["stacked"]])
        else:
            listed = stages.shortlist(stages.propose())
        calls = stages.classify(listed)
        calls = Calls(calls.candidates, stages.completed(calls.hairpins))
    both = Scanned(listed[calls.rows_in(listed)], calls)
    odds = Scorer(model.of(clade).weights).odds(calls.candidates, stages.inputs)
    return both[unbeaten(np.argsort(np.argsort(-odds)), *overlapping(calls.candidates))]


def placed(library: Path, genome: Genome) -> Reads:
    return place_reads(read_libraries([library]), Part.whole(genome), 1)


def genome_sample(
    model: Model, clade: str, genome: Genome, truth: Path, reads: Reads | None = None
) -> Sample:
    """A genome's candidates, or those with reads. Its genes weigh as a typical genome's do."""
    found = scanned(model, clade, genome, reads=reads)
    known = in_spool(read_annotation(truth).loci, genome)
    true, counted = np.zeros(len(found.screened), bool), np.ones(len(found.screened), bool)
    for row, covered in covered_loci(loci_of(found.screened), known).items():
        true[row] = counted[row] = any(not known[k].neutral for k in covered)
    genes = sum(not x.neutral for x in known)
    return found.sample(true, counted * np.where(true, GENES_PER_MB / genes, 1e6 / genome.bases))


def held_out_sample(
    model: Model, clade: str, genomes: Sequence[Background], genes: Genes
) -> Sample:
    """False candidates from held-out blocks of genomes, and true ones of held-out families."""
    own = [x for x in genomes if x.clade == clade]
    megabases = sum(np.diff(x.held_out).sum() for x in own) / 1e6
    samples = []
    for x in own:
        with genome_from_records([(x.name, decode(x.codes))]) as genome:
            found = scanned(model, clade, genome, x.held_out)
        found = found[
            np.searchsorted(np.ravel(x.held_out), found.screened["start"], "right") % 2 == 1
        ]
        samples.append(found.sample(np.zeros(len(found.screened), bool), 1 / megabases))
    host = max(own, key=lambda x: len(x.codes)).codes
    true = list(_held_out_genes(model, clade, genes, decode(host)))
    share = GENES_PER_MB / sum(drawn for _, drawn in true)
    return Sample.joined(
        samples + [x.sample(np.ones(len(x.screened), bool), share) for x, _ in true]
    )


def _held_out_genes(
    model: Model, clade: str, genes: Genes, host: str
) -> Iterator[tuple[Scanned, int]]:
    """For each group of species, the candidates of a draw of genes, and the size of the draw."""
    members, rng = members_of(genes, clade), np.random.default_rng(6)
    usable = genes.held_out & (genes.trust >= genes.trust.max() / 3) & (genes.arms[:, 0] >= 0)
    for species in _kindreds(members):
        rows = np.flatnonzero(
            usable & np.isin([x.species for x in genes.precursors], list(species))
        )
        # Orthologues would count as copies, so a family has one member, and the best believed.
        rows = rows[np.argsort(-genes.trust[rows] * rng.uniform(0.2, 1, len(rows)))]
        drawn = list({genes.precursors[k].family: k for k in rows[::-1]}.values())[-KINDRED_GENES:]
        if not drawn:
            continue
        families = fit_families([x for x in members if x.species not in species], clade)
        stranger = model.with_clade(clade, replace(model.of(clade), families=families))
        contexts = [
            decode(genes.stems.codes[a - FLANK : b + FLANK]) for a, b in genes.arms[drawn, ::3]
        ]
        starts = np.cumsum([0, *(len(x) + len(SPACER) for x in contexts)])
        with genome_from_records(
            [("genes", SPACER.join(contexts) + SPACER * 10), ("host", host)]
        ) as genome:
            found = scanned(stranger, clade, genome, [(0, starts[-1])])
        loci = [
            Locus("", a + FLANK, a + len(x) - FLANK)
            for a, x in zip(starts.tolist(), contexts, strict=False)
        ]
        yield found[np.array(sorted(covered_loci(loci_of(found.screened), loci)), int)], len(drawn)


def _kindreds(members: Sequence[Member]) -> list[set[str]]:
    """Species, grouped by the families that they share."""
    species, rows = np.unique([x.species for x in members], return_inverse=True)
    _, columns = np.unique([x.family for x in members], return_inverse=True)
    has = np.zeros((len(species), columns.max() + 1))
    has[rows, columns] = 1
    groups = fcluster(
        linkage(has / np.linalg.norm(has, axis=1, keepdims=True), "ward"), KINDREDS, "maxclust"
    )
    return [set(species[groups == group]) for group in np.unique(groups)]

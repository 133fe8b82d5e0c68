"""Candidates from sequence that the networks never saw, with what is true of each.

Blocks of the training genomes give the false ones, and held-out families the true ones.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scanner.evidence.scorer import CANDIDATE, Scorer
from scanner.genome.readers import genome_from_records
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.loci import overlapping
from scanner.models.model import Model
from scanner.parallel.executors import open_executor
from scanner.scan.pipeline import Stages
from scanner.scan.settings import Settings
from scanner.sequences import Codes, decode
from scanner.train.calibration import Sample
from scanner.train.recipe.corpus import Background
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.genes import FLANK, Genes

GENES_PER_MB = 0.8  # genomes hold from 0.2 to 1.5
OWN_CLADE = 3.0  # a base of the clade's own genomes counts as this many of the other's
SPECIES_FOLDS = 4  # a gene is matched to profiles fitted without its fold of the genera
FEWEST_GENES = 5  # held out in a species, for it to be worth a scan
SPACER = "N" * 700  # between the genes of a species, so that they are no tandem repeat


def draw_sample(model: Model, clade: str, genomes: Sequence[Background], genes: Genes) -> Sample:
    false, weights, megabases = [], [], 0.0
    for x in genomes:
        weight = OWN_CLADE if x.clade == clade else 1.0
        with genome_from_records([(x.name, decode(x.codes))]) as genome:
            found, hairpins = _classified(model, clade, genome, x.held_out)
        inside = np.searchsorted(np.ravel(x.held_out), found["start"], "right") % 2 == 1
        false.append((found[inside], hairpins[inside]))
        weights += [weight] * inside.sum()
        megabases += weight * np.diff(x.held_out).sum() / 1e6
    host = max((x for x in genomes if x.clade == clade), key=lambda x: len(x.codes))
    true = list(_held_out_genes(model, clade, genes, host.codes))
    share = np.concatenate([x[2] for x in true])
    return Sample(
        np.concatenate([x[0] for x in (*false, *true)]),
        np.arange(len(weights) + len(share)) >= len(weights),
        np.concatenate([np.divide(weights, megabases), GENES_PER_MB * share / share.sum()]),
        [hairpin for x in (*false, *true) for hairpin in x[1]],
    )


def _held_out_genes(
    model: Model, clade: str, genes: Genes, host: Codes
) -> Iterator[tuple[np.ndarray, ...]]:
    """Each species' candidates and their weights. Its copies are in its paralogues and the host."""
    by_species = defaultdict(list)
    for k in np.flatnonzero(genes.held_out & (genes.trust >= genes.trust.max() / 3)):
        gene = genes.precursors[k]
        by_species[gene.species, gene.confidence == "curated"].append(k)  # the sources overlap
    members = members_of(genes, clade)
    models = []
    for fold in range(SPECIES_FOLDS):
        families = fit_families([x for x in members if _fold(x.species) != fold], clade)
        models.append(model.with_clade(clade, replace(model.of(clade), families=families)))
    sequence = decode(host)
    for (species, _), rows in by_species.items():
        if len(rows) < FEWEST_GENES:
            continue
        contexts = [
            decode(genes.stems.codes[a - FLANK : b + FLANK]) for a, b in genes.arms[rows, ::3]
        ]
        starts = np.cumsum([0, *(len(x) + len(SPACER) for x in contexts)])
        with genome_from_records(
            [("genes", SPACER.join(contexts) + SPACER * 10), ("host", sequence)]
        ) as genome:
            x, hairpins = _classified(models[_fold(species)], clade, genome, [(0, starts[-1])])
        middle = (x["start"] + x["end"]) // 2
        owner = np.searchsorted(starts, middle, "right") - 1
        own = (middle > starts[owner] + FLANK) & (middle < starts[owner + 1] - len(SPACER) - FLANK)
        # Halfway between one vote for each gene, as in a genome, and one for each family.
        yield x[own], hairpins[own], np.sqrt(genes.weight * genes.vote)[np.array(rows)[owner[own]]]


def _fold(species: str) -> int:
    return zlib.crc32(species.partition(" ")[0].encode()) % SPECIES_FOLDS


def _classified(
    model: Model, clade: str, genome: Genome, regions: list[Span]
) -> tuple[np.ndarray, np.ndarray]:
    """The best candidate of each locus that reaches the last stage, and its Hairpin."""
    with open_executor(model, threads=1) as executor:
        stages = Stages(genome, model, Settings(), executor, regions)
        batches = stages.classify(clade, stages.shortlist(clade, stages.gate(clade)))
    x = np.concatenate([np.zeros(0, CANDIDATE), *(batch.candidates for batch in batches)])
    order = np.argsort(x["start"], kind="stable")
    hairpins = np.array([call.hairpin for batch in batches for call in batch.calls], object)[order]
    x = x[order]
    odds = Scorer(model.of(clade).screen).odds(x)
    a, b = overlapping(x)
    beaten = b[odds[a] > odds[b]]
    return np.delete(x, beaten), np.delete(hairpins, beaten)

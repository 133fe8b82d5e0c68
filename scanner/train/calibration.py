"""Fit how much each kind of evidence counts, at the imbalance of a real genome.

The samples come from scans of sequence that the networks never saw: blocks of the training
genomes for the false candidates, and precursors of held-out families for the true ones.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from scanner.folding import Hairpin
from scanner.genome.readers import genome_from_records
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.models.judge import CANDIDATE, Judge
from scanner.models.model import CladeModel, Model
from scanner.parallel.executors import open_executor
from scanner.scan.loci import overlapping
from scanner.scan.pipeline import Stages
from scanner.scan.settings import Settings
from scanner.scan.shortlist import fold_cost
from scanner.sequences import Codes, decode
from scanner.train.recipe.corpus import Background
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.genes import FLANK, Genes

GENES_PER_MB = 0.8  # genomes hold from 0.2 to 1.5
OWN_CLADE = 3.0  # a base of the clade's own genomes counts as this many of the other's
SPECIES_FOLDS = 4  # a gene is matched to profiles fitted without its fold of the genera
FEWEST_GENES = 5  # held out in a species, for it to be worth a scan
SPACER = "N" * 700  # between the genes of a species, so that they are no tandem repeat
SHRINKAGE = 2e-3  # towards the first guess, for the weights on which the samples say little
BOUNDS = {
    "bias": (-20, 20),
    "family_bias": (-20, 20),
    "anchor": (0, 1),  # these two are log odds already
    "other": (0, 0.5),
    "excuse": (0, 0.3),
    "tandem": (0, 20),
    "stability": (4, 20),
    # The networks have learned the repeat families of the very genomes that the samples come from,
    # so the samples understate what these are worth in a new genome.
    "excess": (11, 20),
    "monotony": (8, 20),
}

# The weights under which the samples are drawn. The odds ratio of a neighbour is not fitted: a
# third of animal genes have one within reach, against one in 300 other places, and it is set well
# below that because false calls cluster too. Plant clusters are rarer.
FIRST_GUESS = Judge(
    bias=-6.0, gate=1.2, classifier=1.2, family_bias=-2.0, anchor=0.9, other=0.3, widespread=1.0,
    stability=0.0, excess=11.0, tandem=15.0, monotony=8.0, excuse=0.1, cluster=0.0,
)  # fmt: skip
FIRST_LIMIT = -9.5  # log odds by the first guess; looser than any scan will be
CLUSTER_ODDS = {"animal": 15.0, "plant": 10.0}


@dataclass(frozen=True)
class Sample:
    """Classified candidates, each weighted by how many like it a Mb of genome holds."""

    candidates: np.ndarray
    true: NDArray[np.bool_]
    per_mb: NDArray[np.float64]
    hairpins: Sequence[Hairpin] = ()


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
    odds = model.of(clade).screen.terms(x).sum(axis=1)
    a, b = overlapping(x)
    beaten = b[odds[a] > odds[b]]
    return np.delete(x, beaten), np.delete(hairpins, beaten)


def calibrate(model: CladeModel, clade: str, sample: Sample, folds_per_mb: float) -> CladeModel:
    guess = replace(FIRST_GUESS, cluster=CLUSTER_ODDS[clade])
    screen = fit_judge(
        sample, replace(guess, gate=2.0, classifier=0.0), ["classifier", "stability"]
    )
    odds = screen.terms(sample.candidates).sum(axis=1) - fold_cost(sample.candidates)
    order = np.argsort(-odds)
    affordable = odds[order][np.cumsum(sample.per_mb[order]) <= folds_per_mb]
    limits = replace(model.limits, fold=float(affordable[-1]))
    return with_judge(
        replace(model, screen=screen, limits=limits), fit_judge(sample, guess), sample
    )


def fit_judge(sample: Sample, guess: Judge, fixed: Sequence[str] = ()) -> Judge:
    """Maximise the likelihood of the sample. The `fixed` weights stay as they are in `guess`."""
    free = {k: value for k, value in asdict(guess).items() if k not in (*fixed, "cluster")}
    start = np.array(list(free.values()))
    scale = np.array([10 if name.endswith("bias") else max(x, 1) for name, x in free.items()])
    signs = np.where(sample.true, 1, -1)

    def judge(values: np.ndarray) -> Judge:
        return replace(guess, **dict(zip(free, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        odds = judge(values).terms(sample.candidates).sum(axis=1)
        strain = SHRINKAGE * np.sum(((values - start) / scale) ** 2)
        return float(sample.per_mb @ np.logaddexp(0, -signs * odds) + strain)

    bounds = [BOUNDS.get(name, (0, 10)) for name in free]
    return judge(minimize(loss, start, bounds=bounds, method="L-BFGS-B").x)


def with_judge(model: CladeModel, judge: Judge, sample: Sample) -> CladeModel:
    """The model with this judge, and the false calls that it expects.

    Each candidate adds its chance of being false, which is smoother at the top of the list than
    a count of the few false ones there.
    """
    odds = judge.terms(sample.candidates).sum(axis=1)
    grid = np.arange(-15, 15.1, 0.25)
    rates = (odds >= grid[:, None]) @ (sample.per_mb * expit(-odds))
    return replace(model, judge=judge, false_calls=np.stack([grid, rates], 1).astype(np.float32))

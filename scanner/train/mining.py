"""Training hairpins from a user's genome, as the last stage of a scan meets them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from scanner.classify import is_hairpin
from scanner.errors import DataError
from scanner.evaluate.known import LEAST_FOUND
from scanner.evaluate.matching import covered_loci
from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer
from scanner.folding import Hairpin, fold
from scanner.formats.annotations import Locus
from scanner.genome.spool import Genome
from scanner.models.geometry import GEOMETRIES, Geometry
from scanner.models.model import Model
from scanner.parallel.executors import PARALLEL_BASES, open_executor
from scanner.progress import Progress, silent
from scanner.scan.clades import assign_clades
from scanner.scan.fold import FLANK, excerpt
from scanner.scan.pairing.sweep import sweep
from scanner.scan.settings import WINDOW_LIMITS, Settings
from scanner.scan.stages import Stages, warm_up
from scanner.sequences import reverse_complement
from scanner.train.labelled import Labelled

NEGATIVES = 4000  # folded, about
# A smaller genome sends too few candidates to the last stage, so its screen is loosened.
AMPLE_BASES, LOOSENING = 200_000_000, 4.0  # log odds
LIKELY = 2.0  # log odds; a candidate above this is more often an unlisted gene than a negative
HARDNESS = 0.5  # a negative is drawn in proportion to its odds to this power
ORDINARY = 400  # easy negatives
PIECES, PIECE_LENGTH = 200, 5000  # of the genome that they come from, and their nt


@dataclass(frozen=True)
class Mined:
    clade: str
    data: Labelled  # all with their flanks. The first rows are those of `candidates`
    candidates: np.ndarray
    offsets: NDArray[np.float64]  # the log odds that each has from the rest of the genome
    per_mb: NDArray[np.float64]  # how many like each candidate a Mb of the genome holds
    ordinary: list[Hairpin]  # easy negatives, none of them in `data`


def mine_genome(
    genome: Genome,
    known: Sequence[Locus],
    model: Model,
    clade: str,
    rng: np.random.Generator,
    threads: int | None = None,
    progress: Progress = silent,
) -> Mined:
    """The known genes, and the other candidates but for those that seem to be genes too."""
    known = in_spool(known, genome)
    genes = [x for x in known if not x.neutral]
    if model.animal.limits.small_input <= genome.bases < AMPLE_BASES:
        model = _loosened(model)
    with open_executor(model, threads) as executor:
        if genome.bases > PARALLEL_BASES:
            executor.scale_up(warm_up)
        assigned = assign_clades(genome, model, clade, executor.threads)
        options = [
            Stages(x.part, model, x.clade, Settings(), executor, progress=progress)
            for x in assigned
        ]
        stages, listed = max(
            ((x, x.propose()) for x in options), key=lambda pair: recognised(pair[1]).sum()
        )
        clade, listed = stages.clade, stages.shortlist(listed)
        odds = Scorer(model.of(clade).screen).odds(listed, stages.inputs)
        afar = dict(
            zip(places_of(listed), odds - Scorer(model.of(clade).screen).odds(listed), strict=True)
        )
        finders = _finders(listed, odds, genes)
        if len(finders) < LEAST_FOUND * len(genes):
            raise DataError(
                f"only {len(finders):,} of {len(genes):,} known genes look like {clade} miRNA "
                "hairpins in this genome; is the annotation of another assembly or clade?"
            )
        likely = loci_of(listed[recognised(listed) | (odds > LIKELY)])
        false = np.flatnonzero(~_touch(listed["start"], listed["end"], known + likely))
        drawn, chances = thin(np.exp(HARDNESS * np.minimum(odds[false], 0)), NEGATIVES, rng)
        true_rows = np.array(list(finders.values()), int)
        calls = stages.classify(listed[np.union1d(true_rows, false[drawn])])
        found, hairpins = calls.candidates, stages.completed(calls.hairpins)
    chance_at = dict(zip(places_of(listed[false[drawn]]), chances, strict=True))
    true = np.array([place not in chance_at for place in places_of(found)], bool)
    per_mb = np.array([1e6 / genome.bases / chance_at.get(place, 1) for place in places_of(found)])
    keep = np.flatnonzero(true | ~recognised(found))
    hairpins, found, true, per_mb = (
        [hairpins[k] for k in keep],
        found[keep],
        true[keep],
        per_mb[keep],
    )

    geometry = model.of(clade).geometry
    met = _finders(found[true], found["gate"][true], genes)
    unmet = (_as_annotated(genome, x, geometry) for k, x in enumerate(genes) if k not in met)
    missed = [x for x in unmet if is_hairpin(x)]
    lengths = [len(x.sequence) for x in hairpins + missed] or [geometry.window]
    easy = ordinary_hairpins(genome, geometry, rng.choice(lengths, ORDINARY), rng, known + likely)
    extra = Labelled.of(missed, easy[::2])
    data = Labelled([*hairpins, *extra.hairpins], np.concatenate([true, extra.labels]))
    return Mined(
        clade, data, found, np.array([afar[x] for x in places_of(found)]), per_mb, easy[1::2]
    )


def thin(
    merit: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """About `count` rows drawn in proportion to their merit, and the chance that each had."""
    chances = np.ones(len(merit))
    if len(merit) > count:
        merit = np.maximum(merit / merit.max(), 1e-9)
        scale = brentq(lambda x: np.minimum(x * merit, 1).sum() - count, 0, 2e9)
        chances = np.minimum(scale * merit, 1)
    rows = np.flatnonzero(rng.random(len(merit)) < chances)
    return rows, chances[rows]


def ordinary_hairpins(
    genome: Genome,
    geometry: Geometry,
    lengths: np.ndarray,
    rng: np.random.Generator,
    known: Sequence[Locus] = (),
) -> list[Hairpin]:
    """Stems that no network chose, folded at these lengths. `known` are places in the spool."""
    firsts = np.linspace(0, genome.size, min(PIECES, genome.size // PIECE_LENGTH + 1), False)
    apexes = np.concatenate(
        [
            first
            + sweep(
                genome.codes(first, first + PIECE_LENGTH), geometry.window, geometry.scoring
            ).apex
            for first in firsts.astype(int)
        ]
    )
    apexes = rng.permutation(apexes)[: len(lengths)]
    starts = apexes - lengths[: len(apexes)] // 2
    ends = starts + lengths[: len(apexes)]
    spans = np.transpose([starts, ends])[~_touch(starts, ends, known)].tolist()
    hairpins = (_folded(genome, start, end, False) for start, end in spans)
    return [x for x in hairpins if "N" not in x.sequence]


def _loosened(model: Model) -> Model:
    for clade in GEOMETRIES:
        part = model.of(clade)
        limits = replace(part.limits, fold=part.limits.fold - LOOSENING)
        model = model.with_clade(clade, replace(part, limits=limits))
    return model


def places_of(candidates: np.ndarray) -> list[tuple[int, int, bool]]:
    return candidates[["start", "end", "reverse"]].tolist()


def loci_of(candidates: np.ndarray) -> list[Locus]:
    """At their places in the spool."""
    return [Locus("", a, b, "-" if reverse else "+") for a, b, reverse in places_of(candidates)]


def in_spool(loci: Sequence[Locus], genome: Genome) -> list[Locus]:
    offsets = dict(zip(genome.names, genome.offsets.tolist(), strict=False))
    return [
        replace(x, seqid="", start=x.start + offsets[x.seqid], end=x.end + offsets[x.seqid])
        for x in loci
    ]


def _finders(candidates: np.ndarray, merit: np.ndarray, genes: Sequence[Locus]) -> dict[int, int]:
    """For each gene that has one, the best candidate on its strand."""
    calls = loci_of(candidates)
    covered = covered_loci(calls, genes)
    return {
        gene: row
        for row in sorted(covered, key=merit.__getitem__)
        for gene in covered[row]
        if genes[gene].strand in (".", calls[row].strand)
    }


def _touch(starts: np.ndarray, ends: np.ndarray, loci: Sequence[Locus]) -> NDArray[np.bool_]:
    """Which spans share a base with a locus."""
    begun = np.searchsorted(np.sort([x.start for x in loci]), ends)
    return begun > np.searchsorted(np.sort([x.end for x in loci]), starts, "right")


def _as_annotated(genome: Genome, gene: Locus, geometry: Geometry) -> Hairpin:
    """A gene that the scan's stages lose. One that stops at its cuts gets a lower stem."""
    bare = gene.length < geometry.window // 2 + geometry.lower_stem // 2
    margin = min(geometry.lower_stem * bare, (WINDOW_LIMITS[1] - gene.length) // 2)
    strands = {"+": [False], "-": [True]}.get(gene.strand, [False, True])
    hairpins = (_folded(genome, gene.start - margin, gene.end + margin, x) for x in strands)
    return min(hairpins, key=lambda x: x.mfe)


def _folded(genome: Genome, start: int, end: int, reverse: bool) -> Hairpin:
    codes = genome.codes(start - FLANK, end + FLANK)
    return fold(
        *excerpt(reverse_complement(codes) if reverse else codes, FLANK, len(codes) - FLANK)
    )

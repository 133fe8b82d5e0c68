"""From classified hairpins to a ranked list with one hit for each locus."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import copysign, inf, log

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer, by_heading
from scanner.evidence.term import Candidates, Inputs, chance_of, total
from scanner.folding import Hairpin
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import SCORE_DECIMALS, Arm, Evidence, Hit, ReadSupport
from scanner.loci import overlapping, unbeaten
from scanner.models.model import CladeModel
from scanner.scan.fold import Calls
from scanner.scan.stages import Stages
from scanner.scan.support import read_arms
from scanner.sequences import to_dna


@dataclass(frozen=True, slots=True)
class Scored:
    start: int  # in the spool
    end: int
    reverse: bool
    copies: float
    family: str | None
    beyond_doubt: bool  # a recognised member of a widespread family
    odds: float
    terms: dict[str, float]
    hairpin: Hairpin
    arms: list[int]  # in its sequence
    guide: int
    support: ReadSupport | None


def score(
    calls: Calls, stages: Stages, kingdom: str, min_score: float, *others: Candidates
) -> list[Scored]:
    """The calls that reach `min_score`. The unfolded `others` are only there for their terms."""
    inputs = stages.inputs
    candidates, families = np.concatenate([calls.candidates, *others]), inputs.model.families
    rows = np.flatnonzero(_once_round(candidates, inputs))
    rows = rows[np.argsort(candidates["start"][rows], kind="stable")]
    candidates = candidates[rows]
    terms = Scorer(inputs.model.weights, inputs.model.screen).by_term(candidates, inputs)
    odds, headings = total(terms), by_heading(terms, inputs)
    sure = recognised(candidates) & ~candidates["mobile"]
    named = sure | (terms.get("family", 0) + terms.get("lineage", 0) >= families.rules.named)

    def scored(row: int, hairpin: Hairpin) -> Scored:
        candidate = candidates[row]
        arms, support = candidate["arms"].tolist(), None
        if inputs.reads:
            arms, support = read_arms(inputs.reads, inputs.part.genome, candidate, hairpin, kingdom)
        return Scored(
            start=int(candidate["start"]),
            end=int(candidate["end"]),
            reverse=bool(candidate["reverse"]),
            copies=float(candidate["copies"]),
            family=families.names[candidate["family"]] if named[row] else None,
            beyond_doubt=bool(sure[row] and candidate["widespread"]),
            odds=float(odds[row]),
            terms={heading: float(own[row]) for heading, own in headings.items()},
            hairpin=hairpin,
            arms=arms,
            guide=int(candidate["guide"]),
            support=support,
        )

    folded = np.flatnonzero(~candidates["unfolded"]).tolist()
    kept = [row for row in folded if probability(odds[row]) >= min_score]
    return list(map(scored, kept, stages.completed([calls.hairpins[rows[row]] for row in kept])))


def _once_round(candidates: Candidates, inputs: Inputs) -> NDArray[np.bool_]:
    """A circle's start is in the spool twice. Each hairpin counts where it has its context."""
    genome, middles = inputs.part.genome, (candidates["start"] + candidates["end"]) // 2
    records = inputs.part.records_of(middles)
    turned = middles - genome.offsets[records] - (genome.extents - genome.lengths)[records] // 2
    return (turned >= 0) & (turned < genome.lengths[records])


def rank(
    scored: list[Scored], genome: Genome, regions: Sequence[Span] | None, skip_masked: bool
) -> tuple[Hit, ...]:
    # Ties go by sequence first, so that a genome and its reverse complement choose alike.
    def merit(x: Scored) -> tuple[object, ...]:
        return -round(x.odds, 6), x.hairpin.sequence, x.hairpin.upstream, x.start, x.reverse

    best_first = sorted(scored, key=merit)
    kept = [x for x, stays in zip(best_first, _one_to_a_locus(best_first), strict=True) if stays]
    if regions is not None:
        starts, ends = np.array([*regions, (inf, inf)]).T

        def in_a_region(x: Scored) -> bool:
            length = genome.lengths[record := genome.locate(x.start)[0]]
            turns = [0, length] if x.end > genome.offsets[record] + length else [0]
            spans = (
                (
                    max(x.start - k, genome.offsets[record]),
                    min(x.end - k, genome.offsets[record] + length),
                )
                for k in turns
            )
            return any(a < b and starts[ends.searchsorted(a, "right")] < b for a, b in spans)

        kept = list(filter(in_a_region, kept))
    if skip_masked:
        kept = [x for x in kept if genome.masked(x.start, x.end).mean() <= 0.5]
    return tuple(_hit(x, number, genome) for number, x in enumerate(kept, 1))


def _first_turn(genome: Genome, position: int) -> int:
    """The same base outside a circle's overhang."""
    record, within = genome.locate(position)
    return int(genome.offsets[record] + within % genome.lengths[record])


def _one_to_a_locus(best_first: list[Scored]) -> NDArray[np.bool_]:
    """Two widespread families may hold the two strands of a locus."""
    spans = np.array([(x.start, x.end) for x in best_first], [("start", "i8"), ("end", "i8")])
    order = np.argsort(spans["start"], kind="stable")
    pairs = order[overlapping(spans[order])]

    def rivals(a: Scored, b: Scored) -> bool:
        return (
            a.reverse == b.reverse
            or a.family == b.family
            or not (a.beyond_doubt and b.beyond_doubt)
        )

    beats = np.array([rivals(best_first[a], best_first[b]) for a, b in pairs.T.tolist()], bool)
    return unbeaten(np.arange(len(spans)), *pairs[:, beats])


def _hit(x: Scored, number: int, genome: Genome) -> Hit:
    record, start = genome.locate(_first_turn(genome, x.start))
    end = start + x.end - x.start
    five, three = (
        (end - b, end - a) if x.reverse else (start + a, start + b)
        for a, b in (x.arms[:2], x.arms[2:])
    )
    return Hit(
        id=f"mirscan-{number}",
        rank=number,
        seqid=genome.names[record],
        start=start,
        end=end,
        strand="-" if x.reverse else "+",
        score=probability(x.odds),
        mfe=x.hairpin.mfe,
        sequence=to_dna(x.hairpin.sequence),
        structure=x.hairpin.structure,
        copies=round(x.copies, 1),
        family=x.family,
        arms=(Arm("5p", *five), Arm("3p", *three)),
        guide="3p" if x.guide else "5p",
        evidence=Evidence(**{name: round(odds, 2) + 0.0 for name, odds in x.terms.items()}),
        support=x.support,
    )


def probability(odds: float) -> float:
    return round(float(chance_of(odds)), SCORE_DECIMALS)


def log_odds(chance: float) -> float:
    return log(chance / (1 - chance)) if 0 < chance < 1 else copysign(inf, chance - 0.5)


def default_min_score(models: Sequence[CladeModel], bases: int) -> float:
    """The clade's cut-off, loosened on a small input to where one false call is expected."""
    cutoff = max(model.limits.cutoff for model in models)
    if bases < models[0].limits.small_input:
        grid = np.arange(-15, cutoff, 0.01)
        expected = bases / 1e6 * sum(np.interp(grid, *model.false_calls.T) for model in models)
        cutoff = grid[expected <= 1].min(initial=cutoff)
    return probability(cutoff)

"""From classified hairpins to a ranked list with one hit for each locus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import recognised
from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Inputs
from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import SCORE_DECIMALS, Arm, Evidence, Hit
from scanner.loci import overlapping
from scanner.models.model import CladeModel
from scanner.scan.fold import Call, Calls
from scanner.sequences import to_dna


@dataclass(frozen=True, slots=True)
class Scored:
    start: int  # in the spool
    end: int
    reverse: bool
    copies: float
    family: str | None
    widespread: bool
    terms: dict[str, float]
    call: Call


def score(batches: Sequence[Calls], inputs: Inputs) -> Iterator[Scored]:
    calls = [call for batch in batches for call in batch.calls]
    if not calls:
        return
    candidates = np.concatenate([batch.candidates for batch in batches])
    order = np.argsort(candidates["start"], kind="stable")
    candidates = candidates[order]
    headings = Scorer(inputs.model.weights).by_heading(candidates, inputs)
    families = np.where(recognised(candidates), candidates["family"], -1).tolist()
    places = candidates[["start", "end", "reverse", "copies", "widespread"]].tolist()
    for row, (start, end, reverse, copies, wide) in enumerate(places):
        name = inputs.model.families.names[families[row]] if families[row] >= 0 else None
        terms = {heading: float(odds[row]) for heading, odds in headings.items()}
        yield Scored(
            start, end, reverse, copies, name, wide and bool(name), terms, calls[order[row]]
        )


def rank(
    scored: list[Scored], genome: Genome, regions: Sequence[Span] | None, skip_masked: bool
) -> tuple[Hit, ...]:
    # Ties go by sequence first, so that a genome and its reverse complement choose alike.
    def merit(x: Scored) -> tuple[object, ...]:
        hairpin = x.call.hairpin
        return -sum(x.terms.values()), hairpin.sequence, hairpin.upstream, x.start, x.reverse

    best_first = sorted(scored, key=merit)
    kept = [x for x, beaten in zip(best_first, _beaten(best_first), strict=True) if not beaten]
    if regions is not None:
        starts, ends = np.array([*regions, (inf, inf)]).T
        kept = [x for x in kept if starts[ends.searchsorted(x.start, "right")] < x.end]
    if skip_masked:
        kept = [x for x in kept if genome.masked(x.start, x.end).mean() <= 0.5]
    return tuple(_hit(x, number, genome) for number, x in enumerate(kept, 1))


def _beaten(best_first: list[Scored]) -> NDArray[np.bool_]:
    """Which share a locus with a better one. Two widespread families may hold its two strands."""
    spans = np.array([(x.start, x.end) for x in best_first], [("start", "i8"), ("end", "i8")])
    order = np.argsort(spans["start"], kind="stable")
    beaten = np.zeros(len(spans), bool)
    for better, worse in order[overlapping(spans[order])].T.tolist():
        a, b = best_first[better], best_first[worse]
        antisense = (
            a.reverse != b.reverse and a.widespread and b.widespread and a.family != b.family
        )
        beaten[worse] |= better < worse and not antisense
    return beaten


def _hit(x: Scored, number: int, genome: Genome) -> Hit:
    record, start = genome.locate(x.start)
    end = start + x.end - x.start
    five, three = (
        (end - b, end - a) if x.reverse else (start + a, start + b)
        for a, b in (x.call.arms[:2], x.call.arms[2:])
    )
    return Hit(
        id=f"mirscan-{number}",
        rank=number,
        seqid=genome.names[record],
        start=start,
        end=end,
        strand="-" if x.reverse else "+",
        score=probability(sum(x.terms.values())),
        mfe=x.call.hairpin.mfe,
        sequence=to_dna(x.call.hairpin.sequence),
        structure=x.call.hairpin.structure,
        copies=round(x.copies, 1),
        family=x.family,
        arms=(Arm("5p", *five), Arm("3p", *three)),
        guide="3p" if x.call.guide_is_3p else "5p",
        evidence=Evidence(**{name: round(odds, 2) + 0.0 for name, odds in x.terms.items()}),
    )


def probability(log_odds: float) -> float:
    return round(float(np.exp(-np.logaddexp(0, -log_odds))), SCORE_DECIMALS)


def default_min_score(models: Sequence[CladeModel], bases: int) -> float:
    """The clade's cut-off, loosened on a small input to where one false call is expected."""
    cutoff = max(model.limits.cutoff for model in models)
    if bases < models[0].limits.small_input:
        grid = np.arange(-15, cutoff, 0.01)
        expected = bases / 1e6 * sum(np.interp(grid, *model.false_calls.T) for model in models)
        cutoff = grid[expected <= 1].min(initial=cutoff)
    return probability(cutoff)

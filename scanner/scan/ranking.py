"""From classified hairpins to a ranked list with one hit for each locus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.hits import SCORE_DECIMALS, Arm, Evidence, Hit
from scanner.models.judge import recognised
from scanner.models.model import CladeModel
from scanner.scan.fold import Call, Calls
from scanner.scan.loci import overlapping, weigh
from scanner.sequences import to_dna

SMALL_INPUT_MB = 3.0  # viruses and BACs are smaller; above this the clade's cut-off stands


@dataclass(frozen=True, slots=True)
class Scored:
    start: int  # in the spool
    end: int
    reverse: bool
    copies: float
    family: str | None
    widespread: bool
    terms: list[float]
    call: Call


def score(model: CladeModel, batches: Sequence[Calls], genome: Genome) -> Iterator[Scored]:
    calls = [call for batch in batches for call in batch.calls]
    if not calls:
        return
    x = np.concatenate([batch.candidates for batch in batches])
    order = np.argsort(x["start"], kind="stable")
    x = x[order]
    terms = weigh(model.judge, x, genome.offsets).tolist()
    names = [
        model.families.names[k] if k >= 0 else None
        for k in np.where(recognised(x), x["family"], -1)
    ]
    places = x[["start", "end", "reverse", "copies", "widespread"]].tolist()
    for (start, end, reverse, copies, wide), name, own, k in zip(
        places, names, terms, order, strict=True
    ):
        yield Scored(start, end, reverse, copies, name, wide and bool(name), own, calls[k])


def rank(
    scored: list[Scored], genome: Genome, regions: Sequence[Span] | None, skip_masked: bool
) -> tuple[Hit, ...]:
    # Ties go by sequence first, so that a genome and its reverse complement choose alike.
    def merit(x: Scored) -> tuple[object, ...]:
        hairpin = x.call.hairpin
        return -sum(x.terms), hairpin.sequence, hairpin.upstream, x.start, x.reverse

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
        score=probability(sum(x.terms)),
        mfe=x.call.hairpin.mfe,
        sequence=to_dna(x.call.hairpin.sequence),
        structure=x.call.hairpin.structure,
        copies=round(x.copies, 1),
        family=x.family,
        arms=(Arm("5p", *five), Arm("3p", *three)),
        guide="3p" if x.call.guide_is_3p else "5p",
        evidence=Evidence(
            **{
                k: round(v, 2) + 0.0
                for k, v in zip(("hairpin", "family", "repeat", "cluster"), x.terms, strict=True)
            }
        ),
    )


def probability(log_odds: float) -> float:
    return round(float(np.exp(-np.logaddexp(0, -log_odds))), SCORE_DECIMALS)


def default_min_score(models: Sequence[CladeModel], bases: int) -> float:
    """The clade's cut-off, loosened on a small input to where one false call is expected."""
    cutoff = max(model.limits.cutoff for model in models)
    if bases < SMALL_INPUT_MB * 1e6:
        grid = np.arange(-15, cutoff, 0.01)
        expected = bases / 1e6 * sum(np.interp(grid, *model.false_calls.T) for model in models)
        cutoff = grid[expected <= 1].min(initial=cutoff)
    return probability(cutoff)

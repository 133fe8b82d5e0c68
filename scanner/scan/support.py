"""What the reads say of a hit: where its arms end, and whether it meets the field's criteria."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import RNA

from scanner.evidence.reads.index import Reads
from scanner.evidence.reads.piles import piles_on, sized, usual_lengths
from scanner.folding import Hairpin
from scanner.genome.spool import Genome
from scanner.hits import ReadSupport

ARM_REACH = 5  # nt; a read that starts this near an arm's 5' end is that arm's
CLEAR = 2  # reads with one 5' end that set the arm's 3' end
SHOWN = 24  # distinct spans that a hit keeps for drawing
OVERHANGS = range(1, 4)  # nt; 2, give or take the one that tailing, trimming or a bulge shifts


@dataclass(frozen=True)
class ArmReads:
    start: int
    end: int
    counts: tuple[int, ...]  # by library
    exact: int  # those with the arm's own 5' end
    close: int  # those within a base of it

    @property
    def reads(self) -> int:
        return sum(self.counts)

    @property
    def precision(self) -> float:
        return self.exact / max(self.reads, 1)


def read_arms(
    reads: Reads, genome: Genome, candidate: np.void, hairpin: Hairpin, kingdom: str
) -> tuple[list[int], ReadSupport]:
    """The candidate's arms with the 3' ends that its reads have, and its support."""
    everything, (antisense,) = piles_on(reads, genome, np.array([candidate]))
    pile, arms, sides = sized(everything), candidate["arms"].tolist(), []
    for side, limit in enumerate((arms[2], len(hairpin.sequence))):
        start = arms[2 * side]
        distance = np.abs(pile["start"] - start)
        own = pile[distance <= ARM_REACH]
        exact, close = (int(pile["count"][distance <= k].sum()) for k in (0, 1))
        if exact >= CLEAR:
            arms[2 * side + 1] = min(start + int(usual_lengths(pile[distance == 0])[0]), limit)
        counts = np.bincount(own["library"], own["count"], len(reads.libraries)).astype(int)
        sides.append(ArmReads(start, arms[2 * side + 1], tuple(counts.tolist()), exact, close))
    five, three = sides
    guide = sides[candidate["guide"]]
    duplex = _duplex(hairpin.structure, five, three)
    if not (five.exact and three.exact and _has_overhangs(duplex, five, three)):
        supported = False
    elif kingdom == "plant":
        on_hairpin = int(everything["count"].sum()) + antisense
        supported = _is_plant_mirna(duplex, five, three, on_hairpin, len(hairpin.sequence))
    else:
        supported = _is_animal_mirna(duplex, five, three, guide)
    spans: Counter[tuple[int, int]] = Counter()
    for start, size, count in pile[["start", "matched", "count"]].tolist():
        spans[start, start + size] += count
    shown = sorted(spans, key=lambda span: (-spans[span], span))[:SHOWN]
    return arms, ReadSupport(
        reads_5p=five.reads,
        reads_3p=three.reads,
        precision_5p=round(five.precision, 2),
        precision_3p=round(three.precision, 2),
        supported=supported,
        counts_5p=five.counts,
        counts_3p=three.counts,
        loci=int(max(pile["places"][pile["start"] == guide.start].max(initial=0), guide.exact > 0)),
        stacks=tuple((*span, spans[span]) for span in sorted(shown)),
    )


def _is_animal_mirna(
    duplex: list[tuple[int, int]], five: ArmReads, three: ArmReads, guide: ArmReads
) -> bool:
    """MirGeneDB's criteria (Fromm et al. 2015), and enough reads to tell them from chance."""
    return (
        all(20 <= arm.end - arm.start <= 26 for arm in (five, three))
        and len(duplex) >= 16
        and three.start - five.end >= 8
        and min(five.precision, three.precision) >= 0.5
        and guide.close >= 0.9 * guide.reads
        and five.reads + three.reads >= 10
    )


def _is_plant_mirna(
    duplex: list[tuple[int, int]], five: ArmReads, three: ArmReads, on_hairpin: int, length: int
) -> bool:
    """The criteria of Axtell and Meyers 2018. A duplex of 23 or 24 nt needs four libraries."""
    sizes = [arm.end - arm.start for arm in (five, three)]
    skipped = np.abs(np.diff(duplex, axis=0)) - 1
    libraries = sum(a + b > 0 for a, b in zip(five.counts, three.counts, strict=True))
    needed = 4 if max(sizes) >= 23 else min(2, len(five.counts))
    return bool(
        length <= 300 + 34  # their limit is on the foldback, and a hit adds lower stem
        and all(20 <= size <= 24 for size in sizes)
        and skipped.max(axis=1, initial=0).sum() <= 5
        and np.abs(skipped[:, 0] - skipped[:, 1]).sum() <= 3
        and five.close + three.close >= 0.75 * on_hairpin
        and libraries >= needed
    )


def _duplex(structure: str, five: ArmReads, three: ArmReads) -> list[tuple[int, int]]:
    """The pairs between the two arms, from the outside inwards."""
    partners = RNA.ptable(structure)  # 1-based, with 0 for unpaired
    pairs = ((i, partners[i + 1] - 1) for i in range(five.start, five.end))
    return [(i, j) for i, j in pairs if three.start <= j < three.end]


def _has_overhangs(duplex: list[tuple[int, int]], five: ArmReads, three: ArmReads) -> bool:
    """Whether each arm's 3' end reaches about 2 nt past the other's 5' end.

    The outermost pair between the two arms measures one end, and the innermost the other.
    """
    if len(duplex) < 2:
        return False
    (outer_5p, outer_3p), (inner_5p, inner_3p) = duplex[0], duplex[-1]
    drosha = (three.end - 1 - outer_3p) - (outer_5p - five.start)
    dicer = (five.end - 1 - inner_5p) - (inner_3p - three.start)
    return drosha in OVERHANGS and dicer in OVERHANGS

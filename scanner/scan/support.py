"""Whether small-RNA reads show that Drosha and Dicer cut a hit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import RNA

from scanner.formats.reads import Pile, read_piles
from scanner.hits import Hit, ReadSupport, Scan

# A star strand is often a thousand times rarer than its guide, so little is asked of each arm.
FEWEST_ON_EACH_ARM = 2  # reads
FEWEST_IN_ALL = 20  # reads; fewer can line up by chance
LEAST_PRECISION = 0.5  # as in miRBase's test for high confidence
OVERHANGS = range(1, 4)  # nt; 2, give or take the one that tailing, trimming or a bulge shifts
LOOP_REACH = 5  # nt; a read that runs further than this each way from the loop's middle is no arm


@dataclass(frozen=True)
class _Stack:
    """The reads of one arm."""

    reads: int = 0
    precision: float = 0.0
    first: int = 0  # the commonest 5' base
    last: int = 0  # the commonest 3' base of the reads that start there


def add_support(scan: Scan, paths: Sequence[str | Path]) -> Scan:
    """Pool the libraries, and give each hit its reads. Scores and ranks stay as they are."""
    # Position order reads each file from front to back.
    ordered = sorted(scan.hits, key=lambda hit: (hit.seqid, hit.start))
    piles = {hit.id: Pile() for hit in ordered}
    for path in paths:
        for hit, pile in zip(ordered, read_piles(path, ordered, scan.lengths), strict=True):
            piles[hit.id].update(pile)
    hits = tuple(replace(hit, support=support_of(hit, piles[hit.id])) for hit in scan.hits)
    return replace(scan, hits=hits)


def support_of(hit: Hit, pile: Pile) -> ReadSupport:
    """The reads, not the predicted arms, say where the cuts are: the arms only place the loop."""
    middle = (hit.offsets(hit.arms[0])[1] + hit.offsets(hit.arms[1])[0]) / 2
    sides = Pile(), Pile()
    for (start, end), count in pile.items():
        centre = (start + end) / 2
        if 0 <= centre <= len(hit.sequence) and min(middle - start, end - middle) <= LOOP_REACH:
            sides[centre > middle][start, end] = count
    five, three = (_stack(side) for side in sides)
    supported = (
        min(five.reads, three.reads) >= FEWEST_ON_EACH_ARM
        and five.reads + three.reads >= FEWEST_IN_ALL
        and min(five.precision, three.precision) >= LEAST_PRECISION
        and _has_overhangs(hit.structure, five, three)
    )
    precisions = round(five.precision, 2), round(three.precision, 2)
    return ReadSupport(five.reads, three.reads, *precisions, supported)


def _commonest(counts: Counter[int]) -> int:
    return max(sorted(counts), key=counts.__getitem__)


def _stack(side: Pile) -> _Stack:
    """The reads whose middle lies in the commonest read. A long stem may hold other stacks too."""
    if not side:
        return _Stack()
    starts: Counter[int] = Counter()
    for (start, _), count in side.items():
        starts[start] += count
    first = _commonest(starts)
    stop = _commonest(Counter({end: n for (start, end), n in side.items() if start == first}))
    reads = sum(n for (start, end), n in side.items() if first <= (start + end) / 2 <= stop)
    return _Stack(reads, starts[first] / reads, first, stop - 1)


def _has_overhangs(structure: str, five: _Stack, three: _Stack) -> bool:
    """Whether each arm's 3' end reaches about 2 nt past the other's 5' end.

    The outermost pair between the two arms measures one end, and the innermost the other.
    """
    partners = RNA.ptable(structure)  # 1-based, with 0 for unpaired
    duplex = [
        (i, partners[i + 1] - 1)
        for i in range(max(five.first, 0), min(five.last + 1, len(structure)))
        if partners[i + 1] and three.first <= partners[i + 1] - 1 <= three.last
    ]
    if not duplex:
        return False
    (outer_5p, outer_3p), (inner_5p, inner_3p) = duplex[0], duplex[-1]
    drosha = (three.last - outer_3p) - (outer_5p - five.first)
    dicer = (five.last - inner_5p) - (inner_3p - three.first)
    return drosha in OVERHANGS and dicer in OVERHANGS

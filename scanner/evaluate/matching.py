"""Which calls find which known genes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.formats.annotations import Locus
from scanner.formats.hairpin_rows import SHORTEST_HAIRPIN as SHORTEST_HAIRPIN

SPARE_LENGTH = 100  # nt by which a call may exceed twice its gene, so that a vast call finds none


def covers(call: Locus, locus: Locus) -> bool:
    """Whether they share half of the shorter, on either strand, and the call is hairpin-sized."""
    if not SHORTEST_HAIRPIN <= call.length <= 2 * locus.length + SPARE_LENGTH:
        return False
    shared = min(call.end, locus.end) - max(call.start, locus.start)
    return shared > 0 and 2 * shared >= min(call.length, locus.length)


def covered_loci(calls: Sequence[Locus], loci: Sequence[Locus]) -> dict[int, list[int]]:
    """For each call that covers any loci, their numbers from left to right."""
    starts: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for number, call in enumerate(calls):
        starts[call.seqid].append((call.start, number))
    for row in starts.values():
        row.sort()
    longest = max((call.length for call in calls), default=0)
    covered = defaultdict(list)
    for index in sorted(range(len(loci)), key=lambda i: loci[i].start):
        locus = loci[index]
        row = starts.get(locus.seqid, [])
        reach = min(longest, 2 * locus.length + SPARE_LENGTH)
        first, last = (bisect_left(row, (x, 0)) for x in (locus.start - reach, locus.end))
        for _, number in row[first:last]:
            if covers(calls[number], locus):
                covered[number].append(index)
    return dict(covered)


class LocusIndex:
    """Loci that arrive one by one. Each lies in a bin about as wide as itself."""

    def __init__(self) -> None:
        self._bins: dict[tuple[str, int, int], list[Locus]] = defaultdict(list)
        self._widths: set[int] = set()

    def add(self, locus: Locus) -> None:
        width = 1 << max(locus.length, SHORTEST_HAIRPIN).bit_length()
        self._widths.add(width)
        self._bins[locus.seqid, width, locus.start // width].append(locus)

    def covered_by(self, call: Locus) -> Iterator[Locus]:
        for width in self._widths:
            if SHORTEST_HAIRPIN <= call.length <= 2 * width + SPARE_LENGTH:
                for number in range(call.start // width - 1, call.end // width + 1):
                    near = self._bins.get((call.seqid, width, number), ())
                    yield from (locus for locus in near if covers(call, locus))


def standing(call: Locus) -> tuple[float, int]:
    """Sorts the best call first. Calls that are equal by it are tied."""
    return -call.score if call.score is not None else np.inf, call.rank


def best_of_overlapping(calls: Sequence[Locus]) -> list[Locus]:
    """One call a locus, for tools that list every window."""
    index, kept = LocusIndex(), []
    for call in sorted(calls, key=standing):
        if not any(index.covered_by(call)):
            index.add(call)
            kept.append(call)
    return kept


@dataclass(frozen=True)
class Verdicts:
    """Calls, best first, each true, false or neither."""

    calls: list[Locus]
    genes: list[Locus]
    finder: NDArray[np.int64]  # for each gene, the number of the call that found it, or -1
    false: NDArray[np.bool_]  # for each call

    @property
    def true(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.calls)), self.finder)


def match_calls(calls: Sequence[Locus], known: Sequence[Locus]) -> Verdicts:
    """Give each gene to the best call that covers it.

    A further call there is false, but for one on the other strand of a gene that has no strand.
    A call that finds no gene and covers a neutral locus is neither true nor false.
    """
    ranked = sorted(calls, key=standing)
    genes = [locus for locus in known if not locus.neutral]
    finder = np.full(len(genes), -1, np.int64)
    false = np.ones(len(ranked), bool)
    false[list(covered_loci(ranked, [locus for locus in known if locus.neutral]))] = False
    has_second_strand = [gene.strand == "." for gene in genes]
    for number, indices in sorted(covered_loci(ranked, genes).items()):
        new = next((i for i in indices if finder[i] < 0), None)
        if new is not None:
            finder[new], false[number] = number, False
            continue
        for i in indices:
            if has_second_strand[i] and ranked[finder[i]].strand != ranked[number].strand:
                has_second_strand[i] = false[number] = False
                break
    return Verdicts(ranked, genes, finder, false)

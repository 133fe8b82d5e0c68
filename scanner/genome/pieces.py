"""Take a spool apart: some of its records, all of it in pieces, or a sample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scanner.genome.regions import Span
from scanner.genome.spool import Genome
from scanner.sequences import Codes, N

PIECE = 1 << 17  # bases that a pass over the input takes at a time; they stay in the CPU's cache


def cut(spans: Iterable[Span], size: int) -> Iterator[Span]:
    for start, end in spans:
        for first in range(start, end, size):
            yield first, min(first + size, end)


@dataclass(frozen=True)
class Part:
    """Some records of a genome, at their places in its spool. The others read as N."""

    genome: Genome
    chosen: NDArray[np.bool_]  # by record

    @classmethod
    def whole(cls, genome: Genome) -> "Part":
        return cls(genome, np.ones(len(genome.names), bool))

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.chosen.all())

    @cached_property
    def bases(self) -> int:
        """Without N."""
        return self.genome.bases if self.is_whole else self.bases_in([(0, self.genome.size)])

    def bases_in(self, spans: Iterable[Span]) -> int:
        return sum(int(np.count_nonzero(self.codes(*x) != N)) for x in self.pieces(spans, PIECE))

    def pieces(self, spans: Iterable[Span], size: int, margin: int = 0) -> Iterator[Span]:
        """The spans cut up, without the pieces that lie further than `margin` from its records."""
        for start, end in cut(spans, size):
            first, last = self.records_of(np.array([max(start - margin, 0), end + margin]))
            if self.chosen[first : last + 1].any():
                yield start, end

    def records_of(self, positions: np.ndarray) -> NDArray[np.intp]:
        return self.genome.offsets.searchsorted(positions, "right") - 1

    def codes(self, start: int, end: int, allele: int = 0) -> Codes:
        codes = self.genome.codes(start, end, allele)
        if self.is_whole:
            return codes
        first, last = self.records_of(np.array([max(start, 0), max(end, 0)]))
        if self.chosen[first : last + 1].all():
            return codes
        edges = np.concatenate([[start], self.genome.offsets[first + 1 : last + 1], [end]])
        return np.where(
            np.repeat(self.chosen[first : last + 1], np.diff(edges)), codes, np.uint8(N)
        )

    def outside_overhangs(self, positions: np.ndarray) -> NDArray[np.bool_]:
        """Which positions are not in the copy of a circle's start."""
        if not self.genome.circular.any():
            return np.ones(len(positions), bool)
        records = self.records_of(positions)
        return positions < self.genome.offsets[records] + self.genome.lengths[records]

    def samples(self, count: int, length: int) -> Codes:
        """Evenly spaced pieces, one to a row, each followed by an N.

        Each comes with its mirror image in its record, so that either strand gives the same sample.
        """
        genome, records = self.genome, np.flatnonzero(self.chosen)
        ends = np.cumsum(genome.lengths[records] + 1)
        total = int(ends[-1]) - 1 if len(ends) else 0
        count = min(count // 2, total // length + 1) if total else 0
        pieces = np.full((count, 2, length + 1), N, np.uint8)
        for pair, position in zip(
            pieces, np.linspace(0, total, count, False, dtype=int), strict=True
        ):
            row = ends.searchsorted(position, "right")
            offset, size = genome.offsets[records[row]], genome.lengths[records[row]]
            start = max(min(position - (ends[row] - size - 1), size - length), 0)
            end = min(start + length, size)
            pair[0, : end - start] = genome.codes(offset + start, offset + end)
            pair[1, : end - start] = genome.codes(offset + size - end, offset + size - start)
        return pieces.reshape(-1, length + 1)

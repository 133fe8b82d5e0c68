"""Cut the spool into units of work. A long sequence is split, and short ones share a chunk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.genome.regions import Span, merge
from scanner.genome.spool import Genome
from scanner.scan.tandem import REACH
from scanner.sequences import Codes, N


@dataclass(frozen=True)
class Chunk:
    """A span of the spool, and a margin on each side that gives its hairpins their context."""

    start: int
    end: int
    codes: Codes

    @property
    def margin(self) -> int:
        return (len(self.codes) - (self.end - self.start)) // 2

    @property
    def origin(self) -> int:
        """Where `codes` start in the spool."""
        return self.start - self.margin

    def owns(self, positions: np.ndarray) -> NDArray[np.bool_]:
        """Which positions, on either strand, are outside the margins."""
        return (positions >= self.margin) & (positions < len(self.codes) - self.margin)

    def to_spool(
        self, starts: np.ndarray, ends: np.ndarray, reverse: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        if reverse:
            return self.end + self.margin - ends, self.end + self.margin - starts
        return self.origin + starts, self.origin + ends


def cut(spans: Iterable[Span], size: int) -> Iterator[Span]:
    for start, end in spans:
        for first in range(start, end, size):
            yield first, min(first + size, end)


def chunks(genome: Genome, spans: Iterable[Span], size: int, window: int) -> Iterator[Chunk]:
    margin = 2 * window + REACH
    for start, end in cut(spans, size):
        yield Chunk(start, end, genome.codes(start - margin, end + margin))


def widened(spans: Iterable[Span], margin: int, size: int) -> list[Span]:
    """Sorted spans with a margin on each side, merged where they meet."""
    return merge((max(start - margin, 0), min(end + margin, size)) for start, end in spans)


def samples(genome: Genome, count: int, length: int) -> Codes:
    """Evenly spaced pieces of the input, one to a row, each followed by an N.

    Each comes with its mirror image in its record, so that either strand gives the same sample.
    """
    count = min(count // 2, genome.size // length + 1)
    pieces = []
    for position in np.linspace(0, genome.size, count, endpoint=False).astype(int):
        record, start = genome.locate(position)
        offset, size = genome.offsets[record], genome.lengths[record]
        start = max(min(start, size - length), 0)
        end = min(start + length, size)
        for a, b in ((start, end), (size - end, size - start)):
            piece = np.full(length + 1, N, np.uint8)
            piece[: b - a] = genome.codes(offset + a, offset + b)
            pieces.append(piece)
    return np.array(pieces, np.uint8).reshape(-1, length + 1)

"""Cut the spool into units of work. A long sequence is split, and short ones share a chunk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.tandem import REACH
from scanner.genome.pieces import cut
from scanner.genome.regions import Span, merge
from scanner.genome.spool import Genome
from scanner.sequences import Codes


@dataclass(frozen=True)
class Chunk:
    """A span of the spool, and a margin on each side that gives its hairpins their context."""

    start: int
    end: int
    codes: Codes
    centres: tuple[np.ndarray, ...] = ()  # of the windows to fold on each strand, if any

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


@dataclass(frozen=True)
class Search:
    """What the stages of one scan share."""

    clade: str
    window: int


@dataclass(frozen=True)
class Strand:
    """One strand of a chunk, from its 5' end. Sources count positions in these codes."""

    chunk: Chunk
    reverse: bool
    codes: Codes
    window: int


def chunks(genome: Genome, spans: Iterable[Span], size: int, window: int) -> Iterator[Chunk]:
    margin = 2 * window + REACH
    for start, end in cut(spans, size):
        yield Chunk(start, end, genome.codes(start - margin, end + margin))


def widened(spans: Iterable[Span], margin: int, size: int) -> list[Span]:
    """Sorted spans with a margin on each side, merged where they meet."""
    return merge((max(start - margin, 0), min(end + margin, size)) for start, end in spans)

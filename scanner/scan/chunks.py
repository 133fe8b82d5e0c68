"""Cut the spool into units of work. A long sequence is split, and short ones share a chunk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.reads.index import Reads
from scanner.evidence.tandem import REACH, Tandem
from scanner.genome.pieces import Part
from scanner.genome.regions import Span, merge
from scanner.models.model import CladeModel, Model
from scanner.models.stem.columns import LONGEST_STEM
from scanner.sequences import Codes, N

UNSURE_GAP = 20_000  # nt; unsure bases that are nearer than this share a second look


@dataclass(frozen=True)
class Search:
    """What the stages of one scan share."""

    clade: str
    bases: int  # in the input, which sets how much can be folded
    window: int  # nt: the longest hairpin that is swept
    longest: int  # nt: the longest that is sought

    def model_in(self, model: Model) -> CladeModel:
        return model.of(self.clade).for_size(self.bases)

    @property
    def read_whole(self) -> int:
        """A longer hairpin is read without the middle of its loop."""
        return min(self.window, LONGEST_STEM)

    @property
    def margin(self) -> int:
        return max(2 * self.window, self.longest + 100) + REACH


@dataclass(frozen=True)
class Chunk:
    """A span of the spool, and a margin on each side that gives its hairpins their context."""

    start: int
    end: int
    codes: Codes
    other_allele: Codes | None = None  # if a base is not sure
    stacks: np.ndarray | None = None  # of reads
    repeated: NDArray[np.bool_] | None = None  # the bases that copy a small circle's start
    centres: tuple[np.ndarray, ...] = ()  # of the windows to fold on each strand, if any

    @property
    def margin(self) -> int:
        return (len(self.codes) - (self.end - self.start)) // 2

    @property
    def origin(self) -> int:
        """Where `codes` start in the spool."""
        return self.start - self.margin

    @cached_property
    def tandem(self) -> Tandem:
        return Tandem(
            self.codes
            if self.repeated is None
            else np.where(self.repeated, np.uint8(N), self.codes)
        )

    def owns(self, positions: np.ndarray) -> NDArray[np.bool_]:
        """Which positions, on either strand, are outside the margins."""
        return (positions >= self.margin) & (positions < len(self.codes) - self.margin)

    def unsure(self) -> NDArray[np.intp]:
        """Where in the spool the alleles differ."""
        other = self.codes if self.other_allele is None else self.other_allele
        return self.origin + np.flatnonzero(self.codes != other)

    def around_unsure(self) -> Iterator["Chunk"]:
        """The other allele, wherever a hairpin could hold a base that is not sure."""
        if self.other_allele is None:
            return
        if self.centres:
            yield replace(self, codes=self.other_allele)
            return
        for low, high in merge(
            (x - UNSURE_GAP // 2, x + UNSURE_GAP // 2) for x in self.unsure().tolist()
        ):
            start = max(low + UNSURE_GAP // 2 - self.margin, self.start)
            end = min(high - UNSURE_GAP // 2 + self.margin, self.end)
            if start < end:
                codes = self.other_allele[start - self.start : end - self.start + 2 * self.margin]
                yield Chunk(start, end, codes, stacks=self.stacks)


@dataclass(frozen=True)
class Strand:
    """One strand of a chunk, from its 5' end. Sources count positions in these codes."""

    chunk: Chunk
    search: Search
    reverse: bool
    codes: Codes
    stacks: np.ndarray | None  # this strand's, in order, with their starts in `codes`
    depths: NDArray[np.float32] | None  # of the stack at each base

    @classmethod
    def of(cls, chunk: Chunk, search: Search, reverse: bool, codes: Codes) -> "Strand":
        if chunk.stacks is None:
            return cls(chunk, search, reverse, codes, None, None)
        stacks = chunk.stacks[chunk.stacks["reverse"] == reverse]
        stacks["start"] -= chunk.origin
        stacks = stacks[(stacks["start"] >= 0) & (stacks["start"] < len(codes))]
        if reverse:
            stacks = stacks[::-1]
            stacks["start"] = len(codes) - 1 - stacks["start"]
        depths = np.zeros(len(codes), np.float32)
        depths[stacks["start"]] = stacks["depth"]
        return cls(chunk, search, reverse, codes, stacks, depths)


def chunks(
    part: Part, spans: Iterable[Span], size: int, margin: int, reads: Reads | None = None
) -> Iterator[Chunk]:
    small_circles = (part.genome.circular & (part.genome.lengths <= REACH)).any()
    for start, end in part.pieces(spans, size, margin):
        low, high = start - margin, end + margin
        codes = part.codes(low, high)
        other = part.codes(low, high, 1) if part.genome.unsure else None
        other = None if other is None or np.array_equal(codes, other) else other
        repeated = ~part.outside_overhangs(np.arange(low, high)) if small_circles else None
        yield Chunk(
            start, end, codes, other, reads.stacks_in(low, high) if reads else None, repeated
        )


def widened(spans: Iterable[Span], margin: int, size: int) -> list[Span]:
    """Sorted spans with a margin on each side, merged where they meet."""
    return merge((max(start - margin, 0), min(end + margin, size)) for start, end in spans)

"""Libraries pooled by the 5' ends of their reads, and placed on a genome.

A read fits where its first PREFIX bases match exactly and so does the rest, but for a tail.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scanner.genome.pieces import PIECE, Part, cut
from scanner.genome.regions import Span
from scanner.hits import LibraryCounts
from scanner.kernels import allocating_kernel, subroutine
from scanner.kmers import WordSet, reverse_words
from scanner.parallel.executors import map_on_threads
from scanner.progress import Progress, silent
from scanner.sequences import Codes, N
from scanner.vectors import AHEAD, prefetch

if TYPE_CHECKING:
    from scanner.formats.libraries import Library

PREFIX = 18  # nt; the shortest read
BUCKET = 10  # nt that narrow the search for a prefix to a few
WORD = 32  # nt; the longest
LONGEST_MIRNA = 26  # nt; longer reads are piRNAs and pieces of other RNA
TAIL = 3  # nt at the 3' end that need not match
# A read with more places in one copy of the genome marks no stack.
MOST_PLACES = 40
SINGLE_COPY = 0.15  # the quantile of the reads' places that tells how many copies the input holds
NOTABLE = 10  # per Mb: so many of the deepest stacks of each kind are worth the search for a stem
COUNTED_PLACES = 1000  # places are counted no further
MOST_VISITS = 20_000  # of one prefix; so a microsatellite costs no more than any other sequence

READ = np.dtype([("word", "u8"), ("length", "u1"), ("library", "u2"), ("count", "i8")], align=True)
# The reads of a miRNA's length that share a 5' end. `kind` is their usual length and first base.
STACK = np.dtype(
    [
        ("start", "i8"),
        ("reverse", "?"),
        ("length", "u1"),
        ("depth", "i8"),
        ("prefix", "i4"),
        ("kind", "u1"),
        ("notable", "?"),
    ]
)


@dataclass(frozen=True)
class Reads:
    reads: np.ndarray  # READ records in order of word
    prefixes: NDArray[np.int64]  # distinct, in order
    bounds: NDArray[np.int64]  # the first read of each prefix
    places: NDArray[np.int32]  # by prefix: where its commonest read fits
    stacks: np.ndarray  # STACK records in order of their 5' base in the spool
    libraries: tuple[LibraryCounts, ...]
    bases: int  # of the input
    depth: int  # how many copies of a genome it holds, as in a polyploid or a file of strains

    @property
    def megabases(self) -> float:
        """For the density of stacks, which a very small input would overstate."""
        return max(self.bases / self.depth / 1e6, 10)

    def stacks_in(self, start: int, end: int) -> np.ndarray:
        return self.stacks[slice(*self.starts.searchsorted([start, end]))]

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return self.stacks["start"].copy()

    def rivals(self, kinds: np.ndarray, depths: np.ndarray) -> NDArray[np.float64]:
        """How many stacks of the same kind and at least this deep the genome has.

        This is what a depth is worth in any library: a deep one has background everywhere.
        """
        keys, running = self._ranking
        own = _key(kinds, depths)
        return (
            running[keys.searchsorted(_key(kinds + 1, 0 * depths))]
            - running[keys.searchsorted(own)]
        )

    @cached_property
    def _ranking(self) -> tuple[np.ndarray, np.ndarray]:
        keys, own = np.unique(_key(self.stacks["kind"], self.stacks["depth"]), return_inverse=True)
        return keys, np.append(0, np.bincount(own, 1 / self.places[self.stacks["prefix"]]).cumsum())

    @cached_property
    def buckets(self) -> NDArray[np.int32]:
        """The first prefix that starts with each word of BUCKET bases."""
        words = np.arange(4**BUCKET + 1) << 2 * (PREFIX - BUCKET)
        return self.prefixes.searchsorted(words).astype(np.int32)


def _key(kinds: np.ndarray, depths: np.ndarray) -> NDArray[np.int64]:
    return kinds.astype(np.int64) << 48 | np.minimum(depths, 2**47).astype(np.int64)


def kind_of(lengths: np.ndarray, first_bases: np.ndarray) -> np.ndarray:
    """siRNAs and piRNAs each have a length and a first base of their own."""
    return 4 * (np.clip(lengths, 19, 25) - 19) + first_bases


def place_reads(
    libraries: Sequence["Library"], part: Part, threads: int, progress: Progress = silent
) -> Reads:
    reads = _pooled(libraries)
    shifted = (reads["word"] >> np.uint64(2 * (WORD - PREFIX))).astype(np.int64)
    bounds = np.append(np.flatnonzero(np.diff(shifted, prepend=-1)), len(reads))
    prefixes, commonest = shifted[bounds[:-1]], _commonest(reads, bounds)
    reverse = reverse_words(prefixes, PREFIX)
    wanted = WordSet(np.minimum(prefixes, reverse), PREFIX)
    by_slot = np.full((len(wanted), 2), -1, np.int32)  # a prefix, and its reverse complement
    by_slot[wanted.slots, (prefixes > reverse).astype(int)] = np.arange(len(prefixes))
    del shifted, reverse

    def search(span: Span) -> tuple[int, Codes, np.ndarray, np.ndarray]:
        origin = span[0] - WORD
        codes = part.codes(origin, span[1] + PREFIX - 1 + WORD)
        positions, slots = wanted.find(codes[WORD:-WORD])
        kept = part.outside_overhangs(np.int64(span[0]) + positions)
        return origin, codes, positions[kept] + WORD, by_slot[slots[kept]]

    places, visits = np.zeros((2, len(prefixes)), np.int32)
    placed, size = np.zeros(len(reads), bool), part.genome.size

    def sweep(most: int) -> np.ndarray:
        """Count the places, and give the stacks of the prefixes that have at most so many."""
        places[:] = visits[:] = 0
        parts, room = [np.zeros(0, STACK)], len(prefixes)
        for origin, codes, *found in map_on_threads(search, cut([(0, size)], PIECE), threads):
            rows = _place(codes, *found, reads, bounds, commonest, places, visits, placed)
            parts.append(_stacks(rows[places[rows[:, 2]] <= most], origin, prefixes))
            room -= len(parts[-1])
            if room < 0 or origin + WORD + PIECE >= size:  # drop what has turned out to be repeats
                for k, stacks in enumerate(parts):
                    parts[k] = stacks[places[stacks["prefix"]] <= most]
                room = len(prefixes) + sum(map(len, parts)) // 2
            progress("Placing reads", min(origin + WORD + PIECE, size), size)
        return np.concatenate(parts)

    stacks = sweep(MOST_PLACES)
    depth = int(np.quantile(places[places > 0], SINGLE_COPY)) if places.any() else 1
    if depth > 1:
        stacks = sweep(min(MOST_PLACES * depth, COUNTED_PLACES - 1))
    placed &= reads["length"] <= LONGEST_MIRNA
    totals = np.bincount(reads["library"][placed], reads["count"][placed], len(libraries))
    counts = (
        LibraryCounts(x.name, x.reads, x.sized, int(n))
        for x, n in zip(libraries, totals, strict=True)
    )
    stacks = _with_overhangs(stacks, part)
    stacks = stacks[np.argsort(stacks["start"], kind="stable")]
    index = Reads(reads, prefixes, bounds, places, stacks, tuple(counts), max(part.bases, 1), depth)
    stacks["notable"] = index.rivals(stacks["kind"], stacks["depth"]) <= NOTABLE * index.megabases
    return index


def _stacks(rows: np.ndarray, origin: int, prefixes: np.ndarray) -> np.ndarray:
    stacks = np.zeros(len(rows), STACK)
    starts, stacks["reverse"], groups, stacks["depth"], stacks["length"] = rows.T
    stacks["start"], stacks["prefix"] = origin + starts, groups
    stacks["kind"] = kind_of(stacks["length"], prefixes[groups] >> 2 * (PREFIX - 1))
    return stacks


def _with_overhangs(stacks: np.ndarray, part: Part) -> np.ndarray:
    """A stack near a circle's start lies in the copy of that start too."""
    genome, records = part.genome, part.records_of(stacks["start"])
    twins = stacks.copy()
    twins["start"] += genome.lengths[records]
    return np.concatenate(
        [stacks, twins[twins["start"] < (genome.offsets + genome.extents)[records]]]
    )


def _pooled(libraries: Sequence["Library"]) -> np.ndarray:
    words, lengths = (
        np.concatenate([getattr(x, name) for x in libraries]) for name in ("words", "lengths")
    )
    order = np.lexsort((lengths, words)) if len(libraries) > 1 else slice(None)
    reads = np.zeros(len(words), READ)
    reads["word"], reads["length"] = words[order], lengths[order]
    reads["count"] = np.concatenate([x.counts for x in libraries])[order]
    reads["library"] = np.repeat(np.arange(len(libraries)), [len(x.words) for x in libraries])[
        order
    ]
    return reads


@allocating_kernel
def _commonest(reads: np.ndarray, bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each prefix, its commonest read over all libraries; one of a miRNA's length if any."""
    commonest = np.empty(len(bounds) - 1, np.int64)
    for group in range(len(commonest)):
        most = count = -1
        for k in range(bounds[group], bounds[group + 1]):
            read = reads[k]
            same = (
                k > bounds[group]
                and reads[k - 1].word == read.word
                and reads[k - 1].length == read.length
            )
            count = (count if same else 0) + read.count * (read.length <= LONGEST_MIRNA)
            if count > most:
                most, commonest[group] = count, k
    return commonest


@subroutine
def text_at(codes: Codes, start: int, reverse: bool) -> tuple[np.uint64, int]:
    """The WORD bases from a 5' end on either strand, and how many of them come before an N."""
    text, known = np.uint64(0), WORD
    for k in range(WORD):
        at = start - k if reverse else start + k
        base = codes[at] if 0 <= at < len(codes) else N
        known = min(known, k) if base == N else known
        text = text << np.uint64(2) | np.uint64((3 - base if reverse else base) & 3)
    return text, known


@subroutine
def matched(word: np.uint64, length: int, text: np.uint64, known: int) -> int:
    """How many bases of a read match the text from its start, or 0 if the read does not fit."""
    for size in range(min(length, known), max(length - TAIL, PREFIX) - 1, -1):
        if (word ^ text) >> np.uint64(2 * (WORD - size)) == 0:
            return size
    return 0


@allocating_kernel
def _place(
    codes: Codes,
    positions: np.ndarray,
    groups: np.ndarray,
    reads: np.ndarray,
    bounds: NDArray[np.int64],
    commonest: NDArray[np.int64],
    places: NDArray[np.int32],
    visits: NDArray[np.int32],
    placed: NDArray[np.bool_],
) -> NDArray[np.int64]:
    """Count the places, and mark the reads that fit.

    Gives a row for each stack: its 5' base, strand, prefix, depth and length.
    """
    stacks, count = np.empty((2 * len(positions), 5), np.int64), 0
    for row in range(len(positions)):
        far, near = min(row + 2 * AHEAD, len(groups) - 1), min(row + AHEAD, len(groups) - 1)
        group = max(groups[far, 0], groups[far, 1])
        prefetch(places, group)
        prefetch(visits, group)
        prefetch(commonest, group)
        prefetch(bounds, group)
        prefetch(reads, bounds[max(groups[near, 0], groups[near, 1])])
        for which in range(4):
            group, reverse = groups[row, which // 2], which % 2 == 1
            if group < 0 or places[group] >= COUNTED_PLACES or visits[group] >= MOST_VISITS:
                continue
            start = positions[row] + (PREFIX - 1) * reverse
            text, known = text_at(codes, start, reverse)
            usual, depth = reads[commonest[group]], 0
            if not matched(usual.word, PREFIX, text, known):
                continue
            visits[group] += 1
            for k in range(bounds[group], bounds[group + 1]):
                if matched(reads[k].word, reads[k].length, text, known):
                    placed[k] = True
                    depth += reads[k].count * (reads[k].length <= LONGEST_MIRNA)
            if matched(usual.word, usual.length, text, known):
                places[group] += 1
                if depth:
                    stacks[count, 0], stacks[count, 1], stacks[count, 2] = start, reverse, group
                    stacks[count, 3], stacks[count, 4] = depth, usual.length
                    count += 1
    return stacks[:count].copy()

"""The reads on a hairpin. They are looked up by its own sequence, however many copies it has."""

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.reads.index import (
    BUCKET,
    LONGEST_MIRNA,
    PREFIX,
    WORD,
    Reads,
    matched,
    text_at,
)
from scanner.genome.spool import Genome
from scanner.kernels import allocating_kernel
from scanner.kmers import words_of
from scanner.sequences import Codes, N, reverse_complement
from scanner.vectors import AHEAD, prefetch

MARGIN = 12  # nt beyond a hairpin in which a read may start; a clustered gene may lie further out

# A row for each distinct read of each library on each hairpin, from whose 5' end positions count.
PILE = np.dtype(
    [
        (x, "i8")
        for x in ("start", "matched", "length", "count", "library", "places", "read", "hairpin")
    ]
)


def hairpin_codes(genome: Genome, candidate: np.void, before: int, after: int) -> Codes:
    """A candidate on its own strand, with so many bases before and after it."""
    start, end, allele = int(candidate["start"]), int(candidate["end"]), int(candidate["allele"])
    if candidate["reverse"]:
        return reverse_complement(genome.codes(start - after, end + before, allele))
    return genome.codes(start - before, end + after, allele)


def piles_on(reads: Reads, genome: Genome, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The reads on the candidates' strands, and for each how many fit only the other strand."""
    pieces = [hairpin_codes(genome, x, MARGIN + 1, MARGIN) for x in candidates]
    origins, codes = np.cumsum([0, *map(len, pieces)]), np.concatenate(pieces)
    codes[origins[:-1]] = N  # between them
    tables = reads.buckets, reads.prefixes, reads.bounds, reads.reads, reads.places
    sense, antisense = (
        _pile(x, words_of(x, PREFIX, False), *tables).view(PILE)[:, 0]
        for x in (codes, reverse_complement(codes))
    )
    owners = origins.searchsorted(sense["start"], "right") - 1
    others = origins.searchsorted(len(codes) - antisense["start"]) - 1
    own = np.isin(  # a read of a perfect stem fits both strands
        antisense["read"] * len(pieces) + others, sense["read"] * len(pieces) + owners
    )
    sense["start"] -= origins[owners] + MARGIN + 1
    sense["hairpin"] = owners
    return sense, np.bincount(others, antisense["count"] * ~own, len(pieces)).astype(int)


def sized(pile: np.ndarray) -> np.ndarray:
    return pile[pile["length"] <= LONGEST_MIRNA]


def depths(pile: np.ndarray, length: int) -> NDArray[np.float64]:
    """The reads of a miRNA's length that start at each base of the hairpin."""
    pile = sized(pile)
    pile = pile[(pile["start"] >= 0) & (pile["start"] < length)]
    return np.bincount(pile["start"], pile["count"], length).astype(float)


def usual_lengths(pile: np.ndarray, hairpins: int = 1) -> NDArray[np.intp]:
    """How far most of these reads match on each hairpin, or 0 if it has none."""
    cells = pile["hairpin"] * (WORD + 1) + pile["matched"]
    return np.bincount(cells, pile["count"], hairpins * (WORD + 1)).reshape(hairpins, -1).argmax(1)


@allocating_kernel
def _pile(
    codes: Codes,
    words: NDArray[np.int64],
    buckets: NDArray[np.int32],
    prefixes: NDArray[np.int64],
    bounds: NDArray[np.int64],
    reads: np.ndarray,
    places: NDArray[np.int32],
) -> NDArray[np.int64]:
    """The columns of PILE, of which the last is left unset."""
    rows, count = np.empty((WORD, 8), np.int64), 0
    shift, last = 2 * (PREFIX - BUCKET), len(words) - 1
    for start, word in enumerate(words):
        prefetch(buckets, words[min(start + 2 * AHEAD, last)] >> shift)
        prefetch(prefixes, buckets[words[min(start + AHEAD, last)] >> shift])
        bucket = max(word, 0) >> shift
        group, end = buckets[bucket], buckets[bucket + 1]
        group += np.searchsorted(prefixes[group:end], word)
        if group == end or prefixes[group] != word:
            continue
        text, known = text_at(codes, start, False)
        for k in range(bounds[group], bounds[group + 1]):
            read = reads[k]
            size = matched(read.word, read.length, text, known)
            if size:
                if count == len(rows):
                    rows = np.concatenate((rows, rows))
                rows[count, 0], rows[count, 1], rows[count, 2] = start, size, read.length
                rows[count, 3], rows[count, 4] = read.count, read.library
                rows[count, 5], rows[count, 6] = places[group], k
                count += 1
    return rows[:count]

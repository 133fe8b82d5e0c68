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
from scanner.sequences import Codes, reverse_complement

MARGIN = 12  # nt beyond a hairpin in which a read may start; a clustered gene may lie further out

# A row for each distinct read of each library. Positions count from the hairpin's 5' end.
PILE = np.dtype(
    [(name, "i8") for name in ("start", "matched", "length", "count", "library", "places")]
)


def hairpin_codes(genome: Genome, candidate: np.void, before: int, after: int) -> Codes:
    """A candidate on its own strand, with so many bases before and after it."""
    start, end, allele = int(candidate["start"]), int(candidate["end"]), int(candidate["allele"])
    if candidate["reverse"]:
        return reverse_complement(genome.codes(start - after, end + before, allele))
    return genome.codes(start - before, end + after, allele)


def pile_on(reads: Reads, genome: Genome, candidate: np.void) -> tuple[np.ndarray, int]:
    """The reads on a candidate's strand, and the number that fit only the other strand."""
    codes = hairpin_codes(genome, candidate, MARGIN, MARGIN)
    tables = reads.buckets, reads.prefixes, reads.bounds, reads.reads, reads.places
    sense, antisense = (
        _pile(x, words_of(x, PREFIX, False), *tables) for x in (codes, reverse_complement(codes))
    )
    own = set(sense[:, -1].tolist())  # a read of a perfect stem fits both strands
    others = sum(count for count, read in antisense[:, 3::3].tolist() if read not in own)
    pile = sense[:, :-1].copy().view(PILE)[:, 0]
    pile["start"] -= MARGIN
    return pile, others


def sized(pile: np.ndarray) -> np.ndarray:
    return pile[pile["length"] <= LONGEST_MIRNA]


def depths(pile: np.ndarray, length: int) -> NDArray[np.float64]:
    """The reads of a miRNA's length that start at each base of the hairpin."""
    pile = sized(pile)
    pile = pile[(pile["start"] >= 0) & (pile["start"] < length)]
    return np.bincount(pile["start"], pile["count"], length).astype(float)


def usual_length(pile: np.ndarray, start: int) -> int:
    """How far most reads from this 5' end match, or 0 if there are none."""
    own = sized(pile[pile["start"] == start])
    return int(np.bincount(own["matched"], own["count"], 1).argmax())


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
    """The columns of PILE, and then the read's number."""
    rows, count = np.empty((WORD, 7), np.int64), 0
    for start, word in enumerate(words):
        bucket = max(word, 0) >> 2 * (PREFIX - BUCKET)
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

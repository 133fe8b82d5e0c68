"""Find the known sequence that a hit's arms are closest to.

A close match holds a window of FEWEST_MATCHES bases with at most MOST_MISMATCHES, and so one half
of that window has at most one. Each half of each window of an arm is looked up as it is and with
each single change, and the other half decides whether the whole arm is compared there.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.hits import Hit
from scanner.sequences import Codes, N, encode, positions_in

Ints = NDArray[np.integer]

# By chance, one hit in 500 comes this close to one of 49,000 random mature sequences.
MOST_MISMATCHES = 3
FEWEST_MATCHES = 18
HALF = FEWEST_MATCHES // 2
BATCH = 2**16  # pairs of windows compared at once; these stay in the cache

_CHANGES = (0, *(base << 2 * place for place in range(HALF) for base in (1, 2, 3)))
_LOW_BITS = (4**HALF - 1) // 3  # of each base


def nearest(hits: Sequence[Hit], known: Sequence[tuple[str, str]]) -> list[str | None]:
    """For each hit, the closest of the named sequences and its mismatches, if one is close.

    The ends may differ, since they are predicted; there are no gaps. A tie goes to the guide,
    then to the longer match, then to the earlier sequence.
    """
    # Each guide comes before its star.
    arms = _Text([x.mature(arm) for x in hits for arm in x.arms[:: 1 if x.guide == "5p" else -1]])
    text = _Text([sequence for _, sequence in known])
    longest = int(np.diff(arms.starts).max(initial=0))
    # What ranks a match: its mismatches, its arm, the bases that it is short of, and its sequence.
    shape = MOST_MISMATCHES + 1, 2, longest + 1, len(known) + 1
    none = np.prod(shape)
    best = np.full(len(hits), none)
    for at, places in _alike_windows(arms, text):
        wrong, right = _compare(arms, at, text, places)
        close = (wrong <= MOST_MISMATCHES) & (right >= FEWEST_MATCHES)
        hit, is_star = np.divmod(arms.owner(at[close]), 2)
        ranks = wrong[close], is_star, longest - right[close], text.owner(places[close])
        np.minimum.at(best, hit, np.ravel_multi_index(ranks, shape))
    found: list[str | None] = [None] * len(hits)
    for number in np.flatnonzero(best < none):
        mismatches, *_, owner = np.unravel_index(best[number], shape)
        plural = "" if mismatches == 1 else "es"
        found[number] = f"{known[owner][0]} ({mismatches} mismatch{plural})"
    return found


class _Text:
    """Sequences between Ns, and the two halves of each window that has no N."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self.codes: Codes = encode("N".join(["", *sequences, ""]))
        self.starts = np.cumsum([1] + [len(x) + 1 for x in sequences])
        self.breaks = np.flatnonzero(self.codes == N)
        counts = np.maximum(np.diff(self.breaks) - FEWEST_MATCHES, 0)
        self.windows = _ranges(self.breaks[:-1] + 1, counts)
        self.words = np.zeros(len(self.codes), np.int32)  # the HALF bases from each position
        for k in range(HALF):
            self.words <<= 2
            self.words[: len(self.codes[k:])] |= self.codes[k:] & 3

    def by_half(self, side: int) -> tuple[Ints, Ints, Ints]:
        """The windows in the order of one half: that half, the other, and their positions."""
        keys = self.words[self.windows + side * HALF].astype(np.int64) << 32 | self.windows
        keys.sort()
        windows = keys & (2**32 - 1)
        return (keys >> 32).astype(np.int32), self.words[windows + (1 - side) * HALF], windows

    def owner(self, positions: Ints) -> Ints:
        return np.searchsorted(self.starts, positions, "right") - 1

    def room(self, positions: Ints) -> tuple[Ints, Ints]:
        """The bases before each position, and from it on, up to an N."""
        after = np.searchsorted(self.breaks, positions)
        return positions - self.breaks[after - 1] - 1, self.breaks[after] - positions


def _ranges(starts: Ints, counts: Ints) -> Ints:
    return positions_in(starts, starts + counts)[1]


def _alike_windows(arms: _Text, text: _Text) -> Iterator[tuple[Ints, Ints]]:
    """In batches, the positions in each of the windows that have few enough mismatches."""
    for side in (0, 1):
        halves, others, places = text.by_half(side)
        sizes = np.bincount(halves, minlength=4**HALF)
        firsts = np.cumsum(sizes) - sizes
        own_halves, own_others, at = arms.by_half(side)
        for change in _CHANGES:
            words = own_halves ^ change
            ends = np.cumsum(sizes[words]) // BATCH
            for rows in np.split(np.arange(len(words)), np.flatnonzero(np.diff(ends)) + 1):
                counts = sizes[words[rows]]
                entries = _ranges(firsts[words[rows]], counts)
                unlike = others[entries] ^ np.repeat(own_others[rows], counts)
                wrong = np.bitwise_count((unlike | unlike >> 1) & _LOW_BITS)
                alike = np.flatnonzero(wrong <= MOST_MISMATCHES - bool(change))
                owners = rows[np.searchsorted(np.cumsum(counts), alike, "right")]
                yield at[owners], places[entries[alike]]


def _compare(arms: _Text, at: Ints, text: _Text, places: Ints) -> tuple[Ints, Ints]:
    """The mismatches and the matches, both ways from each pair of positions to the first end."""
    before, after = np.minimum(arms.room(at), text.room(places))
    lengths = before + after
    ours, theirs = _ranges(at - before, lengths), _ranges(places - before, lengths)
    unlike = arms.codes[ours] != text.codes[theirs]
    wrong = np.add.reduceat(unlike, np.cumsum(lengths) - lengths, dtype=np.int64)
    return wrong, lengths - wrong

"""Find and count given words in long sequences, on both strands at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N
from scanner.vectors import AHEAD, prefetch

FILTER_BITS = 16  # for each word: lets one in sixteen other words through to the search
_MIX = np.uint64(0x9E3779B97F4A7C15)


def words_of(codes: Codes, k: int, either_strand: bool = True) -> NDArray[np.int64]:
    """The word at each position as a number, first base highest; -1 if it has an N.

    With `either_strand`, it is the lesser of its two strands' numbers.
    """
    words = np.empty(max(len(codes) - k + 1, 0), np.int64)
    _read_words(codes, k, either_strand, words)
    return words


@kernel
def _read_words(codes: Codes, k: int, either_strand: bool, words: NDArray[np.int64]) -> None:
    forward = backward = run = 0
    mask = 4**k - 1
    for position, code in enumerate(codes):
        base: Any = np.int64(code) & 3
        forward = (forward << 2 | base) & mask
        backward = backward >> 2 | (3 - base) << 2 * (k - 1)
        run = 0 if code == N else run + 1
        if position >= k - 1:
            word = min(forward, backward) if either_strand else forward
            words[np.uint64(position - k + 1)] = word if run >= k else -1


def reverse_words(words: NDArray[np.int64], k: int) -> NDArray[np.int64]:
    """Each word as the other strand reads it."""
    reverse = np.zeros_like(words)
    for shift in range(0, 2 * k, 2):
        reverse = reverse << 2 | 3 - (words >> shift & 3)
    return reverse


class WordSet:
    """Distinct words. `slots` gives each word that was passed in its place among them."""

    def __init__(self, words: NDArray[np.int64], k: int) -> None:
        self.k = k
        # Sorted by hash, a bucket's words lie together, and one look-up finds them.
        self._hashes, self.slots = np.unique(words.astype(np.uint64) * _MIX, return_inverse=True)
        self._bits = max(len(self._hashes), 2).bit_length()
        buckets = (self._hashes >> np.uint64(64 - self._bits)).astype(np.int64)
        self._starts = np.searchsorted(buckets, np.arange(2**self._bits + 1)).astype(np.int32)
        places = self._hashes >> np.uint64(64 - self._bits - int(np.log2(FILTER_BITS)))
        self._filter = np.zeros(2**self._bits, np.uint16)
        np.bitwise_or.at(self._filter, buckets, (1 << places % FILTER_BITS).astype(np.uint16))

    def __len__(self) -> int:
        return len(self._hashes)

    def find(self, codes: Codes) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The position and the slot of every occurrence of a word of the set."""
        words = words_of(codes, self.k)
        positions, slots = found = np.empty((2, len(words) + 1), np.int32)
        count = _find(words, self._bits, self._filter, self._starts, self._hashes, *found)
        return positions[:count], slots[:count]


@kernel
def _find(
    words: NDArray[np.int64],
    bits: int,
    present: NDArray[np.uint16],
    starts: NDArray[np.int32],
    hashes: NDArray[np.uint64],
    positions: NDArray[np.int32],
    slots: NDArray[np.int32],
) -> int:
    shift, passed, count = np.uint64(64 - bits), 0, 0
    for position, word in enumerate(words):  # without a branch, which would often be mispredicted
        later = words[min(position + 8 * AHEAD, len(words) - 1)]  # these steps are short
        prefetch(present, np.uint64(later) * _MIX >> shift)
        mixed = np.uint64(word) * _MIX
        positions[np.uint64(passed)] = position
        place = np.int64(mixed >> (shift - np.uint64(4))) & (FILTER_BITS - 1)
        passed += (present[mixed >> shift] >> place) & (word >= 0)
    for k in range(passed):
        slots[k] = starts[np.uint64(words[positions[k]]) * _MIX >> shift]
    for k in range(passed):
        prefetch(hashes, slots[min(k + AHEAD, passed - 1)])
        position = positions[k]
        mixed = np.uint64(words[position]) * _MIX
        slot = slots[k]
        while slot < len(hashes) - 1 and hashes[slot] < mixed:
            slot += 1
        positions[count], slots[count] = position, slot
        count += hashes[slot] == mixed
    return count

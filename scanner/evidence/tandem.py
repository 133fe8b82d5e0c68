"""Simple repeats: tandem arrays of any period up to a few hundred bases, and monotony."""

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N, positions_in

WORD = 9  # nt
REACH = 600  # nt


class Tandem:
    """How much of a span recurs nearby: 0.5 in a duplication, and 1 inside an array."""

    def __init__(self, codes: Codes) -> None:
        self._total = np.zeros(len(codes) + 1, np.int32)
        _recurrences(codes, np.full(4**WORD, -2 * REACH, np.int32), self._total)

    def share(self, starts: np.ndarray, ends: np.ndarray, reverse: bool) -> NDArray[np.float32]:
        """For spans on one strand of the codes, counted from that strand's 5' end."""
        if reverse:
            length = len(self._total) - 1
            starts, ends = length - ends, length - starts
        ends = np.maximum(ends - WORD + 1, starts + 1)
        return ((self._total[ends] - self._total[starts]) / (2 * (ends - starts))).astype("f4")


@kernel
def _recurrences(codes: Codes, latest: NDArray[np.int32], total: NDArray[np.int32]) -> None:
    """A running count, by word, of those with a twin before them and those with one after."""
    word = run = 0
    for end, base in enumerate(codes):
        word = (word << 2 | base & 3) & (4**WORD - 1)
        run = 0 if base == N else run + 1
        if run >= WORD:
            start, twin = end - WORD + 1, latest[np.uint64(word)]
            if start - twin <= min(REACH, run - WORD):  # not across a gap, which may end a record
                total[start + 1] += 1
                total[twin + 1] += 1
            latest[np.uint64(word)] = start
    running = np.int32(0)
    for k, value in enumerate(total):
        running += value
        total[k] = running


def variety(codes: Codes, starts: np.ndarray, ends: np.ndarray) -> NDArray[np.float64]:
    """The distinct 4-mers in each span, over the number that random sequence would have."""
    seen, (spans, k) = np.zeros((len(starts), 256), bool), positions_in(starts, ends - 3)
    seen[spans, codes[k] << 6 | codes[k + 1] << 4 | codes[k + 2] << 2 | codes[k + 3]] = True
    return seen.sum(axis=1) / (256 * (1 - (255 / 256) ** (ends - starts - 3)))

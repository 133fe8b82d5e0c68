"""Many reads in one buffer, so that NumPy can search and cut them all at once."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Integers = NDArray[np.int64]

_PADDING = bytes(128)  # room to look past the last read's end


class Batch:
    """Reads of A, C, G, T and N, a line each. Few files need their names, so those come on call."""

    def __init__(self, lines: bytes, names: Callable[[], list[str]] = list) -> None:
        self.names = names
        self._text = lines + b"\n" + _PADDING
        self._letters = np.frombuffer(self._text, np.uint8)
        ends = np.flatnonzero(self._letters == ord("\n"))
        self._starts = np.append(0, ends[:-1] + 1)
        self.lengths: Integers = ends - self._starts

    @classmethod
    def of(cls, sequences: list[str]) -> "Batch":
        return cls("\n".join(sequences).encode())

    def __len__(self) -> int:
        return len(self.lengths)

    def sequences(self, chosen: Integers | slice = slice(None)) -> list[str]:
        spans = zip(self._starts[chosen].tolist(), self.lengths[chosen].tolist(), strict=True)
        return [self._text[start : start + length].decode() for start, length in spans]

    def letters(self, start: int, width: int) -> NDArray[np.uint8]:
        """A row for each read, from its `start`. A short read's row runs on into the next read."""
        return sliding_window_view(self._letters, width)[self._starts + start]

    def find(self, word: str) -> Integers:
        """Where each read first holds the word, or -1."""
        # Comparing the whole buffer pays for the first bases, which leave one place in a thousand.
        letters, dense, size = word.encode(), 5, len(self._text) - len(word)
        same = np.ones(size, bool)
        for offset, letter in enumerate(letters[:dense]):
            same &= self._letters[offset : offset + size] == letter
        hits = np.flatnonzero(same)
        for offset, letter in enumerate(letters[dense:], dense):
            hits = hits[self._letters[hits + offset] == letter]
        next_hits = np.append(hits, len(self._text))[np.searchsorted(hits, self._starts)]
        positions = next_hits - self._starts
        return np.where(positions < self.lengths, positions, -1)

"""Count distinct inserts as 64-bit words, in memory that follows their number, not the reads'."""

import numpy as np
from numpy.typing import NDArray

from scanner.formats.libraries.batches import Batch, Integers

WORD_BASES = 32
KEPT_LENGTHS = range(18, WORD_BASES + 1)  # nt; the longer ones show piRNAs and pieces of tRNA
MIRNA_LENGTHS = range(18, 27)  # nt; Dicer's products, and not most piRNAs
LONG = 1_000  # nt; the histogram's last bin
MIN_BACKLOG = 100_000  # words of one length that wait before they are merged

_IN_WORD = np.tri(WORD_BASES + 1, WORD_BASES, -1, np.uint8)  # by length, then position

Words = NDArray[np.uint64]


class Tally:
    def __init__(self) -> None:
        self.by_length = np.zeros(LONG + 1, np.int64)  # all reads, by their insert's length
        self.usable = 0  # reads of a miRNA's length without N
        self._counters = {length: _Counter() for length in KEPT_LENGTHS}

    @property
    def reads(self) -> int:
        return int(self.by_length.sum())

    @property
    def sized(self) -> int:
        return int(self.by_length[MIRNA_LENGTHS].sum())

    def add(self, batch: Batch, start: int, ends: Integers, counts: Integers) -> None:
        """Count `read[start:end]` of each read."""
        lengths = ends - start
        np.add.at(self.by_length, lengths.clip(max=LONG), counts)
        words, whole = _pack(batch.letters(start, WORD_BASES), lengths)
        lengths[~whole | (counts == 0)] = 0
        for length, counter in self._counters.items():
            chosen = np.flatnonzero(lengths == length)
            counter.add(words[chosen], counts[chosen])
            if length in MIRNA_LENGTHS:
                self.usable += int(counts[chosen].sum())

    def distinct(self) -> tuple[Words, NDArray[np.uint8], Integers]:
        """Words, lengths and counts, sorted by word and then length."""
        merged = [counter.merged() for counter in self._counters.values()]
        words, counts = map(np.concatenate, zip(*merged, strict=True))
        lengths = np.repeat(np.array(KEPT_LENGTHS, np.uint8), [len(part) for part, _ in merged])
        order = np.argsort(words, kind="stable")
        return words[order], lengths[order], counts[order]


def _pack(letters: NDArray[np.uint8], lengths: Integers) -> tuple[Words, NDArray[np.bool_]]:
    """The first of each row's 32 letters as a word, and whether they are free of N."""
    letters *= _IN_WORD.take(lengths, axis=0, mode="clip")
    whole = np.ones(len(letters), bool)
    whole[np.flatnonzero(letters == ord("N")) // WORD_BASES] = False
    fours = letters.view("<u4")
    codes = (fours >> 1 ^ fours >> 2) & 0x03030303  # in ASCII, this takes A C G T to 0 1 2 3
    # The product gathers the two low bits of four bytes in its top byte, the first one highest.
    packed = (codes * np.uint32(0x40100401) >> 24).astype(np.uint8)
    return packed.view(">u8")[:, 0].astype(np.uint64), whole


class _Counter:
    """Merges when the backlog is as long as what is merged, so that a word is sorted few times."""

    def __init__(self) -> None:
        self._parts: list[tuple[Words, Integers]] = []
        self._room = MIN_BACKLOG

    def add(self, words: Words, counts: Integers) -> None:
        self._parts.append((words, counts))
        self._room -= len(words)
        if self._room < 0:
            self.merged()

    def merged(self) -> tuple[Words, Integers]:
        words, counts = map(np.concatenate, zip(*self._parts, strict=True))
        if len(words):
            order = np.argsort(words)
            words = words[order]
            firsts = np.flatnonzero(np.append(True, words[1:] != words[:-1]))
            words, counts = words[firsts], np.add.reduceat(counts[order], firsts)
        self._parts = [(words, counts)]
        self._room = max(len(words), MIN_BACKLOG)
        return words, counts

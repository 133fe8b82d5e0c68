"""Find the insert in each raw read."""

from itertools import repeat

import numpy as np
from cutadapt.adapters import BackAdapter

from scanner.formats.libraries.tally import WORD_BASES, Integers

EXACT_BASES = 12  # of the adapter; one insert in a million holds them by chance
# Cutadapt gets no more of the adapter than this, so that it is cut alike however much of it is
# known. Its default error rate then allows one error.
ALIGNED_BASES = 19
MIN_OVERLAPS = (3, 8)  # nt of adapter at a read's end: cutadapt's default, and too many for chance


class Trimmer:
    """Cuts a 3' adapter with all that follows it, then `random_bases` from each end."""

    def __init__(self, adapter: str | None, random_bases: int, read_length: int) -> None:
        self.adapter = adapter
        self.random_bases = random_bases
        self.description = "N" * random_bases + (adapter or "") or None
        if adapter:
            # Ask for as much of the adapter as follows the longest insert that is kept.
            overlap = int(np.clip(read_length - WORD_BASES - 2 * random_bases, *MIN_OVERLAPS))
            self._aligner = BackAdapter(adapter[:ALIGNED_BASES], min_overlap=overlap)

    def inserts(self, sequences: list[str]) -> tuple[Integers, Integers]:
        """Where each read's insert starts and ends."""
        if self.adapter:
            ends = self._adapter_starts(sequences, self.adapter)
        else:
            ends = np.fromiter(map(len, sequences), np.int64, len(sequences))
        starts = np.full(len(sequences), self.random_bases)
        return starts, np.maximum(ends - self.random_bases, starts)

    def _adapter_starts(self, sequences: list[str], adapter: str) -> Integers:
        """Most reads hold the adapter's start exactly, and are spared the alignment."""
        starts = positions(sequences, adapter[:EXACT_BASES])
        inexact = np.flatnonzero(starts < 0)
        reads = [sequences[index] for index in inexact.tolist()]
        aligned = {
            read: match.rstart if (match := self._aligner.match_to(read)) else len(read)
            for read in set(reads)
        }
        starts[inexact] = [aligned[read] for read in reads]
        return starts


def positions(sequences: list[str], word: str) -> Integers:
    """Where each sequence first holds the word, or -1."""
    return np.fromiter(map(str.find, sequences, repeat(word)), np.int64, len(sequences))

"""Find the insert in each raw read."""

import numpy as np
from cutadapt.adapters import BackAdapter

from scanner.formats.libraries.batches import Batch, Integers
from scanner.formats.libraries.tally import WORD_BASES

EXACT_BASES = 12  # of the adapter; one insert in a million holds them by chance
ALIGNED_BASES = 20  # of the adapter, at most
ERROR_RATE = 0.11  # two errors in those, and in QIAseq's 19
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
            self._aligner = aligner(adapter, overlap)

    def insert_ends(self, batch: Batch) -> Integers:
        """Where each read's insert ends. It starts at `random_bases`."""
        ends = self._adapter_starts(batch, self.adapter) if self.adapter else batch.lengths
        return np.maximum(ends - self.random_bases, self.random_bases)

    def _adapter_starts(self, batch: Batch, adapter: str) -> Integers:
        """Most reads hold the adapter's start exactly, and are spared the alignment."""
        starts = batch.find(adapter[:EXACT_BASES])
        inexact = np.flatnonzero(starts < 0)
        reads = batch.sequences(inexact)
        aligned = {
            read: match.rstart if (match := self._aligner.match_to(read)) else len(read)
            for read in set(reads)
        }
        starts[inexact] = [aligned[read] for read in reads]
        return starts


def aligner(adapter: str, min_overlap: int) -> BackAdapter:
    return BackAdapter(adapter[:ALIGNED_BASES], ERROR_RATE, min_overlap)

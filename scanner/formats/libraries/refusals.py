"""Refuse a library with almost no small RNA, and name the likely cause."""

import numpy as np

from scanner.errors import DataError
from scanner.formats.libraries.tally import LONG, MIRNA_LENGTHS, Tally

MIN_SHARE = 0.01  # of reads with a miRNA's length; the poorest real library tried has 0.33
ENOUGH_READS = 10_000  # of that length, however many adapter dimers or pieces of tRNA are with them
MESSENGER_LENGTH = 50  # nt; mRNA-seq reads are this long or longer


def check_first_reads(tally: Tally, adapter: str | None, source: str) -> None:
    """Only long reads are refused this early: a sorted file may start with short ones."""
    if _median_length(tally) >= MESSENGER_LENGTH:
        check_library(tally, adapter, source)


def check_library(tally: Tally, adapter: str | None, source: str) -> None:
    if tally.usable >= min(max(MIN_SHARE * tally.reads, 1), ENOUGH_READS):
        return
    raise DataError(f"{source} holds almost no small RNA: {_cause(tally, adapter)}")


def _cause(tally: Tally, adapter: str | None) -> str:
    median = _median_length(tally)
    if not tally.reads:
        return "every count is 0"
    if tally.sized > 2 * tally.usable + MIN_SHARE * tally.reads:
        return "its reads are full of N; did a cycle of the sequencing fail?"
    if median >= LONG:
        return f"most sequences have {LONG:,} nt or more; is it a genome, or transcripts?"
    sizes = f"most reads are near {median} nt, not {MIRNA_LENGTHS[0]} to {MIRNA_LENGTHS[-1]}"
    if median < MIRNA_LENGTHS[0]:
        return f"once trimmed, {sizes}; are they adapter dimers, or trimmed twice?"
    if adapter:
        return f"without the adapter {adapter}, {sizes}; is it mRNA-seq?"
    return (
        f"{sizes}, and no adapter follows such an insert; is it mRNA-seq or genomic DNA? "
        "If it is small RNA, give its kit's adapter as --adapter"
    )


def _median_length(tally: Tally) -> int:
    return int(np.searchsorted(tally.by_length.cumsum(), (tally.reads + 1) // 2))

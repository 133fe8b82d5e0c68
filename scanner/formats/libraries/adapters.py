"""Tell from a library's first reads what its kit added to them, if that is still there.

Distinct inserts are counted, never reads. So a collapsed file is judged as the raw one is, and
neither one abundant miRNA nor an adapter dimer can outvote the rest.
"""

import re
from collections import Counter
from operator import ne

import numpy as np

from scanner.errors import DataError, UsageError
from scanner.formats.libraries.batches import Batch
from scanner.formats.libraries.tally import MIRNA_LENGTHS
from scanner.formats.libraries.trimming import ALIGNED_BASES, Trimmer, aligner
from scanner.sequences import to_dna

KNOWN_ADAPTERS = (
    "TGGAATTCTCGGGTGCCAAGG",  # TruSeq, NEXTflex, Lexogen, CleanTag, RealSeq
    "AGATCGGAAGAGCACACGTCT",  # NEBNext
    "AACTGTAGGCACCATCAAT",  # QIAseq
    "CTGTAGGCACCATCAAT",  # the universal miRNA cloning linker
    "ATCTCGTATGCCGTCTTCTGCTTG",  # Illumina 1.5
    "TCGTATGCCGTCTTCTGCTTG",  # Illumina 1
)
# What follows the insert in the second read of a pair: the 5' adapter, reverse-complemented.
SECOND_READ_ADAPTER = "GATCGTCGGACTGTAGAACTCTGAAC"
RANDOM_BASES = 4  # at each end of a NEXTflex insert

PROBE_BASES = 10  # of an adapter, that show it: reads of 33 nt have little more
ADAPTER_LENGTHS = range(6, 101)  # nt that a user may give
MAX_DISTINCT = 20_000  # sequences that are looked at
MAX_VARIED = 2_000  # of those, with unlike inserts, that the adapter is sought in
MIN_VARIED = 8  # below this, what sequences share may be a miRNA
MIN_SHARE = 0.01  # of varied reads, in which an adapter must follow a miRNA-sized insert
MIN_GAIN = 0.1  # such inserts for each sequence that has the size already; trimmers leave far fewer
CONSENSUS = 0.8  # of varied reads agree on an adapter's base, and far fewer on an insert's last one

_INSERT_LENGTHS = range(MIRNA_LENGTHS.start, MIRNA_LENGTHS.stop + 2 * RANDOM_BASES)
_WHOLE = {adapter: aligner(adapter, ALIGNED_BASES) for adapter in KNOWN_ADAPTERS}


def checked_adapter(adapter: str) -> str:
    """As upper-case DNA. Leading Ns stand for random bases at both ends of the insert."""
    bases = to_dna(adapter.strip().upper())
    if not re.fullmatch("N{0,12}[ACGT]*", bases) or len(bases.lstrip("N")) not in ADAPTER_LENGTHS:
        raise UsageError(
            f"the adapter must be {ADAPTER_LENGTHS[0]} to {ADAPTER_LENGTHS[-1]} of A, C, G and T, "
            f"such as {KNOWN_ADAPTERS[0]}, not {adapter[:120]!r}"
        )
    return bases


def choose_trimmer(sequences: list[str], given: str | None, source: str) -> Trimmer:
    """A library that is trimmed already is left alone, even if an adapter is given."""
    reads = _spread(list(dict.fromkeys(sequences)), MAX_DISTINCT)
    read_length = max(map(len, reads))
    # One read for each insert, told by bases that are neither random nor at its ragged end.
    varied = _spread(list({read[RANDOM_BASES:16]: read for read in reads}.values()), MAX_VARIED)
    # Behind a dimer of QIAseq's adapter and its UMI, NEBNext's stands where a miRNA would end.
    varied = [read for read in varied if not _dimer_of(read)]
    bases = given.lstrip("N") if given else ""
    if bases and (_gain(varied, bases) or _ends_most_reads(varied, bases)):
        adapter: str | None = bases
    else:
        adapter = _find_adapter(varied)
        if adapter and bases:
            raise DataError(
                f"the reads of {source} have the adapter {adapter}, not {bases}; "
                "leave out --adapter"
            )
    if not adapter and not any(len(read) in MIRNA_LENGTHS for read in reads):
        adapter = Counter(map(_dimer_of, _spread(sequences, MAX_VARIED))).most_common(1)[0][0]
    if adapter and SECOND_READ_ADAPTER[1 : 1 + PROBE_BASES] in adapter and not bases:
        raise DataError(
            f"{source} holds the second reads of pairs, which are of the other strand; "
            "give the first reads (R1) alone"
        )
    if adapter and given and given != bases:
        return Trimmer(adapter, len(given) - len(bases), read_length)
    ends = Trimmer(adapter, 0, read_length).insert_ends(Batch.of(reads))
    inserts = [read[:end] for read, end in zip(reads, ends.tolist(), strict=True)]
    return Trimmer(adapter, RANDOM_BASES if _have_random_ends(inserts) else 0, read_length)


def _spread(reads: list[str], most: int) -> list[str]:
    return reads[:: len(reads) // most + 1]


def _dimer_of(read: str) -> str | None:
    """The known adapter that the read starts with, after any random bases."""
    head = read[: 2 * RANDOM_BASES + ALIGNED_BASES]
    return next((adapter for adapter, whole in _WHOLE.items() if whole.match_to(head)), None)


def _gain(reads: list[str], adapter: str) -> int:
    """How many small RNAs a cut at the adapter would free, or 0 if too few for a raw library."""
    freed = int(np.isin(Batch.of(reads).find(adapter[:PROBE_BASES]), _INSERT_LENGTHS).sum())
    if freed < MIN_SHARE * len(reads):
        return 0
    return freed if freed > MIN_GAIN * sum(len(read) in MIRNA_LENGTHS for read in reads) else 0


def _ends_most_reads(reads: list[str], adapter: str) -> bool:
    """Whether these are raw reads so short that they hold only the adapter's first few bases."""
    lengths = set(map(len, reads))
    if len(lengths) != 1 or (length := lengths.pop()) < MIRNA_LENGTHS[-1]:
        return False
    ends = Trimmer(adapter, 0, length).insert_ends(Batch.of(reads))
    return bool(np.mean(ends < length) > 0.5)


def _find_adapter(reads: list[str]) -> str | None:
    """The first of the adapters in the reads: a kit's own is followed by the sequencer's."""
    gains = {adapter: _gain(reads, adapter) for adapter in KNOWN_ADAPTERS}
    if assembled := _assemble_adapter(reads):
        # A known adapter is trusted on its start, unless a barcode's worth of bases precedes it.
        known = (adapter[:PROBE_BASES] for adapter, gain in gains.items() if gain)
        if not any(probe in assembled[: PROBE_BASES + 3] for probe in known):
            gains[assembled] = _gain(reads, assembled)
    best = max(gains, key=gains.__getitem__)
    common = [adapter for adapter, gain in gains.items() if gain > gains[best] / 2]
    return max(common, key=lambda adapter: _lead(reads, adapter, best), default=None)


def _lead(reads: list[str], adapter: str, other: str) -> float:
    """By how many bases the adapter precedes the other, in the reads that hold both."""
    mine, others = (Batch.of(reads).find(each[:PROBE_BASES]) for each in (adapter, other))
    leads = (others - mine)[(mine >= 0) & (others >= 0)]
    return float(np.median(leads)) if len(leads) else -1


def _assemble_adapter(varied: list[str]) -> str | None:
    """Grow the commonest word that follows unlike inserts, for as long as the reads agree."""
    words = Counter(
        word
        for read in varied
        for word in dict.fromkeys(
            read[start : start + PROBE_BASES]
            for start in _INSERT_LENGTHS
            if start + PROBE_BASES <= len(read)
        )
    )
    word, count = max(words.items(), key=lambda item: item[1], default=("", 0))
    if count < max(MIN_VARIED, 0.1 * len(varied)):
        return None
    sides = [read.partition(word) for read in varied if word in read]
    before = _consensus([left[::-1] for left, _, _ in sides])[::-1]
    adapter = before + word + _consensus([right for _, _, right in sides])
    # Ragged pieces of one abundant RNA share a word too, but then differ in nothing before it.
    last_bases = Counter(left[: len(left) - len(before)][-4:] for left, _, _ in sides)
    if len(last_bases) < MIN_VARIED or "N" in adapter[:PROBE_BASES]:
        return None
    return adapter.partition("N")[0][:ALIGNED_BASES]


def _consensus(sequences: list[str]) -> str:
    """The start that nearly all share, as far as several reach."""
    shared = ""
    while len(shared) < ADAPTER_LENGTHS[-1]:
        column = Counter(filter(None, (each[len(shared) : len(shared) + 1] for each in sequences)))
        base, count = max(column.items(), key=lambda item: item[1], default=("", 0))
        if count < max(MIN_VARIED, CONSENSUS * column.total()):
            break
        shared += base
    return shared


def _have_random_ends(inserts: list[str]) -> bool:
    """Whether inserts with the same middle mostly differ in two bases or more at both ends.

    Without random bases they differ by a sequencing error, or by a tail at the 3' end.
    """
    size = RANDOM_BASES
    last_with: dict[str, str] = {}
    pairs = unlike = 0
    for insert in dict.fromkeys(inserts):
        if len(insert) - 2 * size not in MIRNA_LENGTHS:
            continue
        if other := last_with.get(insert[size:-size]):
            differs = list(map(ne, insert, other))
            pairs += 1
            unlike += min(sum(differs[:size]), sum(differs[-size:])) >= 2
        last_with[insert[size:-size]] = insert
    return unlike > max(pairs / 2, 2)

"""The reads of a SAM or BAM file as they were sequenced, each once however often it is listed."""

import io
import os
import re
import shutil
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from dnaio import SequenceRecord
from numpy.typing import NDArray

from scanner.errors import DataError

BATCH_SIZE = 20_000  # records

_UNALIGNED, _REVERSE, _SECONDARY = 0x4, 0x10, 0x100
_SKIPPED = 0x80 | 0x200 | 0x800  # second of a pair, failed quality control, supplementary
_COMPLEMENT = str.maketrans("ACGTUacgtu", "TGCAATGCAA")
_SHARE = re.compile(r"(?:^|\t)XW:i:(\d+)")


class _Alignment(NamedTuple):
    name: str
    flag: int
    place: object
    sequence: str  # on the genome's strand; empty if the record lacks some or all of it
    share: int | None  # ShortStack's XW: how many reads of this sequence it put at this place


def read_sam(blocks: Iterable[bytes], source: str) -> Iterator[list[SequenceRecord]]:
    return _each_read_once(_sam_alignments(blocks, source))


def read_bam(
    content: io.BufferedReader, source: str
) -> Generator[list[SequenceRecord], None, None]:
    with closing(_bam_alignments(content, source)) as alignments:
        yield from _each_read_once(alignments)


def _sam_alignments(blocks: Iterable[bytes], source: str) -> Iterator[_Alignment]:
    """Unlike htslib, this needs no header, which `samtools view` leaves out."""
    lines = (line.strip() for block in blocks for line in block.decode().split("\n"))
    for number, line in enumerate((line for line in lines if line and line[0] != "@"), 1):
        try:
            name, flag, seqid, start, _, cigar, _, _, _, sequence, rest = line.split("\t", 10)
            bits = int(flag)
            share = int(match[1]) if (match := _SHARE.search(rest)) else None
        except ValueError:
            raise DataError(
                f"{source}, record {number:,}: not valid SAM; "
                "if the file is truncated or damaged, copy or download it again"
            ) from None
        partial = sequence == "*" or (bits & _SECONDARY and "H" in cigar)
        yield _Alignment(name, bits, (seqid, start), "" if partial else sequence, share)


def _bam_alignments(content: io.BufferedReader, source: str) -> Generator[_Alignment, None, None]:
    """htslib needs a file descriptor, and the start of `content` is read already: so, a pipe."""
    import pysam

    def feed() -> None:
        with suppress(BrokenPipeError), open(inlet, "wb") as pipe:
            shutil.copyfileobj(content, pipe, 1 << 20)

    outlet, inlet = os.pipe()
    verbosity = pysam.set_verbosity(0)  # htslib would print each error a second time
    fault = None
    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        try:
            with pysam.AlignmentFile(f"/dev/fd/{outlet}", check_sq=False) as bam:
                for read in bam.fetch(until_eof=True):
                    flag = read.flag
                    partial = flag & _SECONDARY and "H" in (read.cigarstring or "")
                    share = read.get_tag("XW") if read.has_tag("XW") else None
                    yield _Alignment(
                        read.query_name or "*",
                        flag,
                        (read.reference_id, read.reference_start),
                        "" if partial else read.query_sequence or "",
                        share if isinstance(share, int) else None,
                    )
        except (OSError, ValueError, KeyError) as error:
            fault = error
        finally:
            os.close(outlet)
            pysam.set_verbosity(verbosity)
    feeding.result()  # the decompressor's error says more than htslib's
    if fault:
        raise DataError(f"{source} is a truncated or damaged BAM file; copy or download it again")


def _each_read_once(alignments: Iterator[_Alignment]) -> Iterator[list[SequenceRecord]]:
    """Flags don't tell a read's further places, for bowtie sets none. Its name and bases do."""
    first_places = _FirstPlaces()
    while batch := list(islice(alignments, BATCH_SIZE)):
        sure, aligned, reads, places = [], [], [], []
        for name, flag, place, sequence, share in batch:
            if flag & _SKIPPED or (flag & _SECONDARY and (not sequence or name == "*")):
                continue
            if flag & _REVERSE:
                sequence = sequence.translate(_COMPLEMENT)[::-1]
            name = name.encode("ascii", "replace").decode()
            if share is not None:
                sure.append(SequenceRecord(f";size={max(share, 0)}", sequence))
            elif flag & _UNALIGNED or name == "*":
                sure.append(SequenceRecord(name, sequence))
            else:
                aligned.append(SequenceRecord(name, sequence))
                reads.append(hash((name, sequence)))
                places.append(hash((place, flag & (_REVERSE | _SECONDARY))))
        first = first_places.holds(np.array(reads, np.int64), np.array(places, np.int64))
        yield [*compress(aligned, first.tolist()), *sure]


class _FirstPlaces:
    """Where each read was first listed, as hashes: 12 bytes a read.

    Two records with one name at one place are two reads, as in a merge of libraries.
    """

    def __init__(self) -> None:
        # Sorted runs, each over twice as long as the next, so that there are few to search.
        self._runs: list[tuple[NDArray[np.int64], NDArray[np.int32]]] = []

    def holds(self, reads: NDArray[np.int64], places: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether each record is at its read's first place."""
        distinct, index, inverse = np.unique(reads, return_index=True, return_inverse=True)
        short_places = places.astype(np.int32)
        first = short_places[index]
        new = np.ones(len(distinct), bool)
        for run_reads, run_places in self._runs:
            found = np.searchsorted(run_reads, distinct).clip(max=len(run_reads) - 1)
            known = run_reads[found] == distinct
            first[known] = run_places[found[known]]
            new &= ~known
        if new.any():
            self._add(distinct[new], first[new])
        return short_places == first[inverse]

    def _add(self, reads: NDArray[np.int64], places: NDArray[np.int32]) -> None:
        while self._runs and len(self._runs[-1][0]) <= 2 * len(reads):
            run_reads, run_places = self._runs.pop()
            slots = np.searchsorted(run_reads, reads)
            reads, places = np.insert(run_reads, slots, reads), np.insert(run_places, slots, places)
        self._runs.append((reads, places))

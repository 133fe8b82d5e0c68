"""Read each file once: judge its first reads, then trim and count them all."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scanner.errors import DataError, UsageError
from scanner.formats.libraries.adapters import checked_adapter, choose_trimmer
from scanner.formats.libraries.batches import Batch
from scanner.formats.libraries.counts import count_pattern, counts_of
from scanner.formats.libraries.records import read_batches
from scanner.formats.libraries.refusals import check_first_reads, check_library
from scanner.formats.libraries.tally import Tally
from scanner.formats.text import label
from scanner.progress import Progress, silent

# The first reads decide the adapter and the form of the counts. Long records fill a sample sooner.
SAMPLE_READS = 100_000
SAMPLE_BASES = 10_000_000

_SUFFIXES = re.compile(
    r"(?<=.)(\.(gz|bgz|bz2|xz|zst|fastq|fq|fastqsanger|fasta|fa|fas|fna|bam|ubam|sam|txt))+$", re.I
)


@dataclass(frozen=True)
class Library:
    """The three arrays have an entry for each distinct trimmed sequence of 18 to 32 nt without N,
    and are sorted by word, then length.
    """

    name: str  # the file's, without folder and suffixes; unique among the libraries
    reads: int  # all in the file, with collapsed counts expanded
    sized: int  # those of 18 to 26 nt after trimming
    words: NDArray[np.uint64]  # two bits a base (A C G T), the first highest, padded with zeros
    lengths: NDArray[np.uint8]
    counts: NDArray[np.int64]
    adapter: str | None  # what was cut; each leading N is a random base at both ends of the insert


def read_libraries(
    paths: Sequence[str | Path],
    adapter: str | None = None,
    progress: Progress = silent,
    threads: int = 1,
) -> list[Library]:
    """A library for each file. With several threads, one decompresses while another counts."""
    adapter = None if adapter is None else checked_adapter(adapter)
    _check_files(paths)
    return [
        _read_library(path, name, adapter, progress, threads)
        for path, name in zip(paths, _names(paths), strict=True)
    ]


def _read_library(
    path: str | Path, name: str, adapter: str | None, progress: Progress, threads: int
) -> Library:
    source = label(path)
    with closing(read_batches(path, threads)) as batches:
        sample = _first_reads(batches)
        pattern = count_pattern(sample)
        trimmer = choose_trimmer(
            [read for batch in sample for read in batch.sequences()], adapter, source
        )
        tally = Tally()
        for batch in chain(sample, batches):
            ends = trimmer.insert_ends(batch)
            tally.add(batch, trimmer.random_bases, ends, counts_of(batch, pattern))
            if batch is sample[-1]:
                check_first_reads(tally, trimmer.adapter, source)
            progress(f"Counting the reads of {name}", tally.reads, None)
    check_library(tally, trimmer.adapter, source)
    return Library(name, tally.reads, tally.sized, *tally.distinct(), trimmer.description)


def _first_reads(batches: Iterator[Batch]) -> list[Batch]:
    sample, reads, bases = [], 0, 0
    for batch in batches:
        sample.append(batch)
        reads += len(batch)
        bases += int(batch.lengths.sum())
        if reads >= SAMPLE_READS or bases >= SAMPLE_BASES:
            break
    return sample


def _check_files(paths: Sequence[str | Path]) -> None:
    """Find a missing or repeated file before any is read."""
    seen = set()
    for path in paths:
        try:
            status = os.stat(0 if str(path) == "-" else path)
        except OSError as error:
            raise DataError(f"cannot read {label(path)}: {error.strerror}") from error
        if (file := (status.st_dev, status.st_ino)) in seen:
            raise UsageError(f"{label(path)} is given twice, so its reads would count twice")
        seen.add(file)


def _names(paths: Sequence[str | Path]) -> list[str]:
    """
    >>> _names(["a/leaf.fq.gz", "b/leaf.bam", "leaf_2.fa", "-"])
    ['leaf', 'leaf_3', 'leaf_2', 'stdin']
    """
    stems = ["stdin" if str(path) == "-" else _SUFFIXES.sub("", Path(path).name) for path in paths]
    names: list[str] = []
    for stem in stems:
        name, number = stem, 1
        while name in names or (number > 1 and name in stems):
            number += 1
            name = f"{stem}_{number}"
        names.append(name)
    return names

"""A genome of any size with a real one's hairpins and repeats, and a deep library of its reads."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from xopen import xopen

from scanner.formats.annotations import read_annotation
from scanner.formats.fasta import read_records
from scanner.genome.readers import read_genome
from scanner.kmers import words_of
from scanner.models.geometry import ANIMAL
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import Codes, N, U, encode, positions_in, reverse_complement
from scanner.train.mining import in_spool

LETTERS = np.frombuffer(b"ACGTN", np.uint8)
CHANGED = 0.15  # of the bases; two copies then share 1% of their 17-mers
CONTEXT = 7  # nt around a base that decide whether it changes
KEPT = 0.25  # of the stems; chance makes up the rest anew
ADAPTER = encode("TGGAATTCTCGGGTGCCAAGGAACTCCAGTCACGATCAGATCTCGTATGC")  # TruSeq's
DISTINCT = 0.15  # of the reads: pieces of the genome, from anywhere
REAL = 0.5  # of the reads: drawn from real libraries
BLOCK = 500_000  # reads


def chromosomes(data: Path, bases: int) -> Iterator[Codes]:
    """The human benchmark, then copies of it that are unlike each other and lack its genes.

    A base turns into its complement by its context, so that a repeat's copies change alike within
    a chromosome. In some stems the two bases of a pair change together, so that they stay stems.
    """
    with read_genome([data / "benchmark" / "human.fa.gz"]) as genome:
        real = genome.codes(0, genome.size)
        genes = in_spool(read_annotation(data / "benchmark" / "human.truth.bed").loci, genome)
    yield real[:bases]
    rng, real = np.random.default_rng(0), real.copy()
    inside = positions_in(*np.array([(x.start, x.end) for x in genes]).T)[1]
    real[inside] = rng.permutation(real[inside])
    real = real[real != N]
    forward, reverse = (_some_pairs(x, rng) for x in (real, reverse_complement(real)))
    pairs = np.concatenate([forward, len(real) - 1 - reverse])
    wobbles = real[pairs].sum(axis=1) != U
    contexts = words_of(np.pad(real, CONTEXT // 2), CONTEXT).astype(np.int16)
    for done in range(genome.bases, bases, len(real)):
        changed = (rng.random(4**CONTEXT) < CHANGED)[contexts]
        changed[pairs[:, 1]] = changed[pairs[:, 0]]
        changed[pairs[wobbles]] = False
        yield (real ^ np.uint8(U) * changed)[: bases - done]


def _some_pairs(codes: Codes, rng: np.random.Generator) -> np.ndarray:
    stems = sweep(codes, ANIMAL.window, ANIMAL.scoring)
    return stems.pairs[np.repeat(rng.random(len(stems)) < KEPT, stems.sizes)]


def write_library(path: Path, genome: Path, real: list[Path], reads: int) -> None:
    """Raw gzipped FASTQ. The depths of the genome's pieces follow Zipf's law."""
    rng, width = np.random.default_rng(0), len(ADAPTER)
    records = [x for library in real for x in read_records(library)]
    known = np.array([np.append(encode(x), ADAPTER)[:width] for _, x in records])
    counts = np.array([int(name.rpartition("_x")[2]) for name, _ in records])
    with read_genome([genome]) as source:
        starts = rng.integers(source.size, size=int(DISTINCT * reads)).tolist()
        pieces = np.empty((len(starts), width), np.uint8)
        sizes = rng.integers(18, 31, len(starts)).tolist()
        for piece, start, size in zip(pieces, starts, sizes, strict=True):
            piece[:size], piece[size:] = source.codes(start, start + size), ADAPTER[:-size]
    zipf = 1 / np.arange(1, len(pieces) + 1)
    shares = np.append((1 - DISTINCT - REAL) * zipf / zipf.sum(), REAL * counts / counts.sum())
    drawn = rng.choice(len(shares), reads - len(pieces), p=shares / shares.sum())
    rows = rng.permutation(np.append(np.arange(len(pieces)), drawn))
    inserts = LETTERS[np.concatenate([pieces, known])]
    record = np.frombuffer(b"@read\n%s\n+\n%s\n" % (b"N" * width, b"I" * width), np.uint8)
    with xopen(path, "wb", compresslevel=1) as file:
        for block in np.array_split(rows, reads // BLOCK + 1):
            text = np.tile(record, (len(block), 1))
            text[:, 6 : 6 + width] = inserts[block]
            file.write(text.tobytes())

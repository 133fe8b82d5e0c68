"""Scan pieces of the example genomes in this process, and find their known genes among the hits."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from Bio import SeqIO
from Bio.Seq import reverse_complement

from scanner.api import Scanner

EXAMPLES = Path(__file__).parent.parent / "example_genomes"
CLUSTER = slice(240_000, 260_000)  # of the fly example: eight genes
CORE = slice(247_800, 249_700)  # the same genes, and little else
MIR395 = slice(9_000, 15_000)  # of the Arabidopsis example: three genes


@cache
def sequence(name):
    return str(SeqIO.read(EXAMPLES / f"{name}.fa", "fasta").seq).upper()


def scan(source, regions=(), chunk_size=None, reads=(), **options):
    scanner = Scanner(**{"clade": "animal", "min_score": 0, "threads": 1} | options)
    scanner.settings = replace(scanner.settings, chunk_size=chunk_size or 1_000_000)
    return scanner.scan(source, regions=regions, reads=reads)


@cache
def example(name):
    return scan(sequence(name), clade="auto")


def genes(name, within=slice(0, 10**9)):
    """The start, end and strand of each known gene, in a slice of the example."""
    rows = [line.split() for line in (EXAMPLES / f"{name}.bed").read_text().splitlines()]
    return {
        row[3]: (int(row[1]) - within.start, int(row[2]) - within.start, row[5])
        for row in rows
        if within.start <= int(row[1]) < within.stop
    }


def gene_with_flanks(name, gene, flank):
    """On the gene's own strand."""
    start, end, strand = genes(name)[gene]
    forward = sequence(name)[start - flank : end + flank]
    return forward if strand == "+" else reverse_complement(forward)


def finding(hits, start, end, strand):
    shared = (x for x in hits if min(x.end, end) - max(x.start, start) > 45)
    return next((x for x in shared if x.strand == strand), None)


def listed(result):
    """The hits that the default cut-off keeps."""
    return [x for x in result if x.score >= result.default_min_score]


def log_odds(hit):
    return sum(hit.evidence.values())


def guide_of(hit):
    return hit.mature(hit.guide_arm)


def noise(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def mutated(text, rate, seed):
    rng = np.random.default_rng(seed)
    changed = rng.random(len(text)) < rate
    return "".join(np.where(changed, rng.choice(list("ACGT"), len(text)), list(text)))


def calls(hits):
    return [(x.start, x.end, x.strand, x.score, x.arms) for x in hits]

"""Ready-made hairpins, cut from the example genomes."""

import numpy as np

from scanner.formats.annotations import read_annotation
from scanner.genome.readers import read_genome
from scanner.models.geometry import ANIMAL
from scanner.sequences import decode, reverse_complement
from scanner.train.mining import ordinary_hairpins


def known_hairpins(fasta, margin=0):
    with read_genome([fasta]) as genome:
        loci = read_annotation(fasta.with_suffix(".bed")).loci
        spans = [(genome.codes(x.start - margin, x.end + margin), x.strand) for x in loci]
    return [decode(x if strand == "+" else reverse_complement(x)) for x, strand in spans]


def other_hairpins(fasta, count):
    with read_genome([fasta]) as genome:
        rng = np.random.default_rng(0)
        return [x.sequence for x in ordinary_hairpins(genome, ANIMAL, np.full(count, 85), rng)]


def write_fasta(path, sequences):
    path.write_text("".join(f">{path.stem}{k}\n{x}\n" for k, x in enumerate(sequences)))
    return path

"""The data folder, as the recipe for the shipped models reads it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from scanner.formats.text import read_lines
from scanner.genome.readers import read_genome
from scanner.sequences import Codes, encode
from scanner.train.recipe.background import known_arms, without
from scanner.train.recipe.precursors import Precursor, read_precursors

GENOMES = {
    "animal": ("mouse_slices", "chicken_slices", "beetle_slice", "bee_scaffold"),
    "plant": (
        "cacao_chromosomes",
        "rapeseed_scaffolds",
        "orange_scaffold",
        "rice_chr2_slice",
        "rice_chr3_slice",
    ),
    "other": ("mycobacterium", "viruses"),
}
# Of the benchmark groups: only the shipped weights see these.
BENCHMARK_GENOMES = {"animal": ("human_chr1_slices",), "plant": (), "other": ()}
BLOCK = 100_000  # bases
HELD_OUT = 3  # one block in this many of each genome is kept for calibration


@dataclass(frozen=True)
class Background:
    """A genome whose known miRNAs are masked."""

    name: str
    clade: str
    codes: Codes

    @property
    def held_out(self) -> list[tuple[int, int]]:
        starts = range(BLOCK, len(self.codes), HELD_OUT * BLOCK)
        return [(start, min(start + BLOCK, len(self.codes))) for start in starts]

    @property
    def training(self) -> Codes:
        return np.concatenate(np.split(self.codes, np.ravel(self.held_out).astype(int))[::2])


@dataclass(frozen=True)
class Corpus:
    precursors: list[Precursor]
    genomes: list[Background]
    flanks: Codes  # of the precursors, in random order: a sample of many species' genomes
    decoys: Codes  # other non-coding RNA, and transposons

    @cached_property
    def background(self) -> Codes:
        """All that the networks may take negatives from."""
        return np.concatenate([*(x.training for x in self.genomes), self.flanks, self.decoys])


def read_corpus(folder: Path, benchmark: bool, rng: np.random.Generator) -> Corpus:
    """With `benchmark`, leave out all that the benchmark weights must not see."""
    precursors = read_precursors(folder / "precursors.tsv.gz")
    precursors = [x for x in precursors if not (benchmark and x.benchmark)]

    def clean(codes: Codes) -> Codes:
        return without(codes, known_arms(codes, precursors))

    genomes = []
    for clade, names in GENOMES.items():
        for name in names + (() if benchmark else BENCHMARK_GENOMES[clade]):
            with read_genome([folder / "genomes" / f"{name}.fa.gz"]) as genome:
                genomes.append(Background(name, clade, clean(genome.codes(0, genome.size))))
    flanks = sorted({y for x in precursors for y in (x.upstream, x.downstream) if len(y) > 100})
    # The tRNAs have symbols for modified bases, which the genome reader would refuse.
    lines = (x.strip() for path in sorted(folder.glob("negatives/*")) for _, x in read_lines(path))
    decoys = "".join(x for x in lines if not x.startswith(">"))
    # However many copies the flanks hold of an arm, they are a cluster seen in many species.
    flank_codes = encode("".join(flanks[k] for k in rng.permutation(len(flanks))))
    flank_codes = without(flank_codes, known_arms(flank_codes, precursors, len(flank_codes)))
    return Corpus(precursors, genomes, flank_codes, clean(encode(decoys)))

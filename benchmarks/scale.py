"""Time and memory on huge, fragmented and repetitive genomes.

    python benchmarks/scale.py DATA [--scale 0.01] [--scratch FOLDER] [--only repeats] [--page FILE]

Inputs are made from the benchmark genomes, one at a time, and take 5 GB of scratch space.
Memory is the peak of the resident sizes summed over mirscan's processes.
"""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path

import click
import numpy as np
import pysam
from large_inputs import LETTERS, chromosomes, write_library
from pages import header, page_option, publish, row
from runs import MIRSCAN, measure

from scanner.formats.gff import read_scan
from scanner.genome.readers import read_genome
from scanner.sequences import Codes, N, encode, reverse_complement

MB = 1_000_000
MUTATION_RATE = 0.15  # two copies of a stretch then share 0.3% of their 18-mers
SATELLITE_DIVERGENCE = 0.02  # between the units of an array, as in human centromeres
SCAFFOLD_LENGTH = 1_000
TABIX_LIMIT = 2**29  # bases; beyond it an index must be CSI

Records = Iterable[Iterable[Codes]]


def mutated(codes: Codes, rate: float, rng: np.random.Generator) -> Codes:
    changed = rng.random(len(codes), np.float32) < rate
    return (codes + changed * rng.integers(1, 4, len(codes), np.uint8)) % 4


def mutated_copies(real: Codes, start: int, length: int) -> Iterator[Codes]:
    """A stretch of an endless series of differently mutated copies of `real`."""
    for position in range(start, start + length, MB):
        span = np.arange(position, min(position + MB, start + length))
        yield mutated(real[span % len(real)], MUTATION_RATE, np.random.default_rng(position))


class Bench:
    def __init__(self, data: Path, folder: Path, threads: int) -> None:
        self.data, self.threads, self.bases = data, threads, 0
        self.genome = folder / "genome.fa"
        self.output = folder / "hits.gff.gz"

    @cached_property
    def worm(self) -> Codes:
        with read_genome([self.data / "benchmark" / "worm.fa.gz"]) as genome:
            real = genome.codes(0, genome.size)
        return real[real != N]

    def run(self, title: str, records: Records | None, *options: object) -> None:
        """Scan the records, or else the last ones again, and print a row."""
        if records is not None:
            self.bases = self._write(records)
        command = [MIRSCAN, self.genome, "-o", self.output, "--quiet", *options]
        cost = measure(*command, "--threads", self.threads)
        counts = self.bases / MB, cost.seconds, cost.cpu_seconds
        hits = len(read_scan(self.output).hits)
        row(title, *(f"{x:,.0f}" for x in counts), cost.memory / 1e9, f"{hits:,}")

    def _write(self, records: Records) -> int:
        bases = 0
        with open(self.genome, "wb") as file:
            for number, blocks in enumerate(records, 1):
                file.write(b">seq%d\n" % number)
                for block in blocks:
                    file.write(LETTERS[block].tobytes() + b"\n")
                    bases += len(block)
        return bases


def whole(bench: Bench, scale: float) -> None:
    size, reads = int(3000 * MB * scale), int(20e6 * scale)
    bench.run("a mammal's hairpins and repeats", ([x] for x in chromosomes(bench.data, size)))
    library, real = bench.genome.with_name("reads.fq.gz"), bench.data.glob("reads/human_*.fa.gz")
    write_library(library, bench.genome, sorted(real), reads)
    bench.run(f"the same with {reads / 1e6:g} million raw reads", None, "--reads", library)


def scaffolds(bench: Bench, scale: float) -> None:
    real = bench.worm
    length = max(int(100 * MB * scale), SCAFFOLD_LENGTH)
    animal = "--clade", "animal"  # so that every input gets the same work
    bench.run("one sequence", [mutated_copies(real, 0, length)], *animal)
    pieces = (
        [block[start : start + SCAFFOLD_LENGTH]]
        for block in mutated_copies(real, 0, length)
        for start in range(0, len(block), SCAFFOLD_LENGTH)
    )
    bench.run(f"the same in {length // SCAFFOLD_LENGTH:,} scaffolds", pieces, *animal)


def chromosome(bench: Bench, scale: float) -> None:
    """Its index must find the hits beyond the reach of a plain tabix index."""
    records = [mutated_copies(bench.worm, 0, int(600 * MB * scale))]
    bench.run("one sequence, `--min-score 0`", records, "--clade", "animal", "--min-score", "0")
    start = int(TABIX_LIMIT * scale)
    expected = sum(hit.end > start for hit in read_scan(bench.output).hits)
    (index,) = bench.output.parent.glob(f"{bench.output.name}.*")
    with pysam.TabixFile(str(bench.output), index=str(index)) as indexed:
        found = sum("\tpre_miRNA\t" in line for line in indexed.fetch("seq1", start))
    if not found == expected > 0:
        raise click.ClickException(f"{index.name} finds {found} of {expected} hits past {start:,}")


def repeats(bench: Bench, scale: float) -> None:
    real = bench.worm
    length = max(int(10 * MB * scale), SCAFFOLD_LENGTH)
    rng = np.random.default_rng(0)
    unit = real[MB : MB + 171]
    palindrome = np.concatenate([unit[:100], reverse_complement(unit[50:88]), unit[138:]])
    arrays = {
        "(AT)n": (encode("AT"), 0.0),
        "(AT)n, diverged": (encode("AT"), SATELLITE_DIVERGENCE),
        "telomere": (encode("TTAGGG"), 0.0),
        "171-nt satellite": (unit, SATELLITE_DIVERGENCE),
        "171-nt satellite with a hairpin": (palindrome, SATELLITE_DIVERGENCE),
    }
    bench.run("the worm", [[real[:length]]])
    for title, (motif, divergence) in arrays.items():
        bench.run(title, [[mutated(np.resize(motif, length), divergence, rng)]])


PARTS = {part.__name__: part for part in (whole, scaffolds, chromosome, repeats)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scale", default=1.0, help="Multiply the size of every input by this.")
@click.option("--threads", default=2, show_default=True)
@click.option("--scratch", type=click.Path(exists=True, file_okay=False), help="For the inputs.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Run only these parts.")
@page_option
def main(
    data: Path, scale: float, threads: int, scratch: str | None, only: list[str], page: Path | None
) -> None:
    def table(bench: Bench) -> None:
        header("input", "Mb", "wall s", "CPU s", "memory, GB", "hits")
        for name in only or PARTS:
            PARTS[name](bench, scale)

    measure(MIRSCAN, data / "benchmark" / "ebv.fa.gz", "--quiet")  # compile the kernels
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        publish("scale", partial(table, Bench(data, Path(folder), threads)), page)


if __name__ == "__main__":
    main()

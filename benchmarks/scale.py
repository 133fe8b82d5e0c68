"""Time and memory on huge, fragmented and repetitive genomes.

    python benchmarks/scale.py DATA [--scale 0.01] [--scratch FOLDER] [--only repeats]

Inputs are made from DATA/benchmark/worm.fa.gz, one at a time, and take 1 GB of scratch space.
Memory is the peak of the resident sizes summed over mirscan's processes.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pysam
from pages import header, row
from runs import MIRSCAN, Cost, measure

from scanner.formats.gff import read_scan
from scanner.genome.readers import read_genome
from scanner.sequences import Codes, N, encode, reverse_complement

MB = 1_000_000
MUTATION_RATE = 0.15  # two copies of a stretch then share 0.3% of their 18-mers
SATELLITE_DIVERGENCE = 0.02  # between the units of an array, as in human centromeres
SCAFFOLD_LENGTH = 1_000
TABIX_LIMIT = 2**29  # bases; beyond it an index must be CSI

Records = Iterable[Iterable[Codes]]


@dataclass(frozen=True)
class Run(Cost):
    bases: int
    hits: int


def mutated(codes: Codes, rate: float, rng: np.random.Generator) -> Codes:
    changed = rng.random(len(codes), np.float32) < rate
    return (codes + changed * rng.integers(1, 4, len(codes), np.uint8)) % 4


def mutated_copies(real: Codes, start: int, length: int) -> Iterator[Codes]:
    """A stretch of an endless series of differently mutated copies of `real`."""
    for position in range(start, start + length, MB):
        span = np.arange(position, min(position + MB, start + length))
        yield mutated(real[span % len(real)], MUTATION_RATE, np.random.default_rng(position))


class Bench:
    def __init__(self, folder: Path, threads: int) -> None:
        self.genome = folder / "genome.fa"
        self.output = folder / "hits.gff.gz"
        self.threads = threads

    def run(self, title: str, records: Records, *options: str) -> Run:
        """Write the records, scan them, and print a row."""
        bases = self._write(records)
        command = [MIRSCAN, self.genome, "-o", self.output, "--quiet", *options]
        cost = measure(*command, "--threads", self.threads)
        run = Run(**vars(cost), bases=bases, hits=len(read_scan(self.output).hits))
        row(title, f"{bases / MB:,.0f}", run.seconds, run.cpu_seconds, run.memory / 1e9, run.hits)
        return run

    def _write(self, records: Records) -> int:
        letters = b"ACGTN".ljust(256)
        bases = 0
        with open(self.genome, "wb") as file:
            for number, blocks in enumerate(records, 1):
                file.write(b">seq%d\n" % number)
                for block in blocks:
                    file.write(block.tobytes().translate(letters) + b"\n")
                    bases += len(block)
        return bases


def check(what: str, value: float, limit: float) -> str:
    return f"{what}: {value:.2f} (at most {limit:g}: {'met' if value <= limit else 'MISSED'})"


def sizes(bench: Bench, real: Codes, scale: float) -> Iterator[str]:
    length = max(int(100 * MB * scale), SCAFFOLD_LENGTH)
    animal = "--clade", "animal"  # so that every input gets the same work
    small = bench.run("one sequence", [mutated_copies(real, 0, length)], *animal)
    scaffolds = (
        [block[start : start + SCAFFOLD_LENGTH]]
        for block in mutated_copies(real, 0, length)
        for start in range(0, len(block), SCAFFOLD_LENGTH)
    )
    title = f"the same in {length // SCAFFOLD_LENGTH:,} scaffolds"
    fragmented = bench.run(title, scaffolds, *animal)
    yield check("Scaffolds over one piece, in time", fragmented.seconds / small.seconds, 1.5)

    chromosomes = (mutated_copies(real, copy * length, length) for copy in range(10))
    large = bench.run("ten sequences", chromosomes, *animal)
    yield check("Ten times the bases, in time", large.seconds / small.seconds, 11)
    yield check("Ten times the bases, in GB", large.memory / 1e9, 2.5)
    for gigabases in 3, 15:
        steps = (gigabases * 1e9 - small.bases) / (large.bases - small.bases)
        seconds = small.seconds + steps * (large.seconds - small.seconds)
        memory = large.memory + (steps - 1) * max(large.memory - small.memory, 0)
        yield (
            f"{gigabases} Gb, by linear extrapolation: {seconds / 60:,.0f} min, "
            f"{memory / 1e9:.1f} GB of memory and {gigabases / 2:g} GB in TMPDIR"
        )


def chromosome(bench: Bench, real: Codes, scale: float) -> Iterator[str]:
    records = [mutated_copies(real, 0, int(600 * MB * scale))]
    run = bench.run("one long sequence", records, "--clade", "animal", "--min-score", "0")
    yield check("One long sequence, in GB", run.memory / 1e9, 2.5)
    start = int(TABIX_LIMIT * scale)
    expected = sum(hit.end > start for hit in read_scan(bench.output).hits)
    (index,) = bench.output.parent.glob(f"{bench.output.name}.*")
    with pysam.TabixFile(str(bench.output), index=str(index)) as indexed:
        found = sum("\tpre_miRNA\t" in line for line in indexed.fetch("seq1", start, run.bases))
    verdict = "met" if found == expected > 0 else "MISSED"
    yield f"Its {index.suffix} index finds {found:,} of {expected:,} hits past {start:,}: {verdict}"


def repeats(bench: Bench, real: Codes, scale: float) -> Iterator[str]:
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
    baseline = bench.run("real sequence", [[real[:length]]])
    for title, (motif, divergence) in arrays.items():
        run = bench.run(title, [[mutated(np.resize(motif, length), divergence, rng)]])
        yield check(f"{title} over real sequence, in time", run.seconds / baseline.seconds, 3)


PARTS = {part.__name__: part for part in (sizes, chromosome, repeats)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scale", default=1.0, help="Multiply the size of every input by this.")
@click.option("--threads", default=2, show_default=True)
@click.option("--scratch", type=click.Path(exists=True, file_okay=False), help="For the inputs.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Run only these parts.")
def main(data: Path, scale: float, threads: int, scratch: str | None, only: list[str]) -> None:
    with read_genome([data / "benchmark" / "worm.fa.gz"]) as genome:
        real = genome.codes(0, genome.size)
    real = real[real != N]
    header("input", "Mb", "seconds", "CPU seconds", "memory, GB", "hits")
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        bench = Bench(Path(folder), threads)
        bench.run("warm-up, which compiles the kernels", [[real[: MB // 10]]])
        findings = [line for name in only or PARTS for line in PARTS[name](bench, real, scale)]
    print("", *findings, sep="\n")
    sys.exit(any("MISSED" in line for line in findings))


if __name__ == "__main__":
    main()

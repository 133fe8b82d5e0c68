"""Time every command but the scan, and the Python calls, on a small and a large input.

    python benchmarks/commands.py DATA [--page docs/performance.md]

Run it on an idle machine. The small scan is of the fly's arm 2R, with reads and --min-score 0. The
large inputs repeat the small ones on more sequences. Commands are timed with their start-up.
"""

import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import pandas
from pages import header, page_option, publish, row
from runs import MIRSCAN, Cost, measure

from scanner.api import Result, read_hits
from scanner.formats.output.layouts import FORMATS
from scanner.formats.rows import Rows

Call = Callable[[Result, Path], object]

ARM = "chr2R"
SIZES = ("small", "large")
HITS = 30_000  # as from a genome of 700 Mb at --min-score 0
GENE_MB = (1, 100)  # of each file of genes
AMONG_GENES = 100  # hits on each of its sequences, more than a default scan gives
HAIRPINS = (20, 1_000)  # to classify
TRAINING = 100  # hairpins of each class

COMMANDS = {
    **{f"`filter --format {x}`": f"filter hits.gff --format {x}" for x in FORMATS},
    "`filter -o` bgzip and index": "filter hits.gff -o out.gff.gz",
    "`annotate --prefix`": "annotate hits.gff --prefix Dme",
    "`annotate --known` loci": "annotate hits.gff --known known.bed",
    "`annotate --known` all miRBase's arms": "annotate hits.gff --known ../mature.fa",
    "`annotate --known` all miRBase's hairpins": "annotate hits.gff --known ../hairpin.fa",
    "`annotate --genes` RefSeq's GFF3": "annotate genes.gff3.hits --genes genes.gff3",
    "`annotate --genes` GTF of short rows": "annotate genes.gtf.hits --genes genes.gtf",
    "`annotate --genes` BED12": "annotate genes.bed.hits --genes genes.bed",
    "`families`": "families hits.gff",
    "`evaluate`": "evaluate hits.gff --known known.bed",
    "`tune`": "tune hits.gff --known known.bed -o out.toml",
    "`report`": "report hits.gff -o out.html",
    "`classify`": "classify hairpins.fa",
}
WITH_KERNELS = ("annotate hits.gff --known ../hairpin.fa", "classify")
SMALL_ONLY = {
    "`--help`": "--help",
    "`models`": "models",
    "`train --init`": "train --init mirscan --positives true.fa --negatives false.fa -o out",
}
CALLS: dict[str, Call] = {
    "`read_hits`": lambda hits, folder: read_hits(folder / "hits.gff"),
    "`Result.filter`": lambda hits, folder: hits.filter(max_mfe=-25),
    "`Result.write`": lambda hits, folder: hits.write(folder / "out.gff"),
    "`Result.annotate`, loci": lambda hits, folder: hits.annotate(known=folder / "known.bed"),
    "`Result.families` and `.summary`": lambda hits, folder: (hits.families(), hits.summary()),
    "`pandas.DataFrame`": lambda hits, folder: pandas.DataFrame(hits),
}


def repeated(scan: Result, copies: int) -> Result:
    """The hits on each of as many sequences, with scores that seldom tie."""
    rng = random.Random(0)
    hits = [
        replace(x, seqid=f"{ARM}_{copy}", score=round(x.score * rng.uniform(0.8, 1), 4))
        for copy in range(copies)
        for x in scan
    ]
    hits.sort(key=lambda x: -x.score)
    return replace(
        scan,
        hits=tuple(replace(x, id=f"mirscan-{n}", rank=n) for n, x in enumerate(hits, 1)),
        lengths={f"{ARM}_{copy}": scan.lengths[ARM] for copy in range(copies)},
        bases=scan.bases * copies,
    )


def gene_rows(data: Path, length: int) -> dict[str, list[str]]:
    """In each format, the lines of one sequence's genes, without their first column."""
    fly = [x for x in Rows(data / "annotations" / "dme.refseq_genes.bed.gz") if x.seqid == ARM]
    refseq = Rows(data / "annotations" / "ath.refseq.chr1.gff3.gz")

    def gtf() -> Iterator[str]:
        for n, gene in enumerate(fly):
            tags = f'{gene.strand}\t0\ttranscript_id "g{n}.t1"; gene_id "g{n}";'
            for kind, (first, last) in ("exon", gene[1:3]), ("CDS", gene.thick()):
                spans = ((max(a, first), min(b, last)) for a, b in gene.blocks())
                yield from (f"x\t{kind}\t{a + 1}\t{b}\t.\t{tags}" for a, b in spans if a < b)

    return {
        "genes.gff3": ["\t".join(x.cells[1:]) for x in refseq if x.end <= length],
        "genes.gtf": list(gtf()),
        "genes.bed": ["\t".join(x.cells[1:]) for x in fly],
    }


def write_copies(path: Path, lines: list[str], count: int) -> int:
    """`count` lines, on a new sequence each time that they run out. Gives the sequences."""
    with path.open("w") as file:
        for number in range(count):
            copy, line = divmod(number, len(lines))
            file.write(f"{ARM}_{copy}\t{lines[line]}\n")
    return -(-count // len(lines))


def write_fasta(path: Path, records: list[tuple[str, str]]) -> None:
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in records))


def write_mirbase(data: Path, folder: Path) -> list[tuple[str, str]]:
    """Write all its hairpins and arms, and give the hairpins."""
    table = pandas.read_csv(data / "precursors.tsv.gz", sep="\t", dtype=str, na_filter=False)
    entries = list(table.query("confidence != 'curated'").itertuples())
    arms = [
        (x.id, x.hairpin[int(start) : int(end)])
        for x in entries
        for start, end in re.findall(r"(\d+)-(\d+)", x.arms)
    ]
    write_fasta(folder / "mature.fa", arms)
    write_fasta(folder / "hairpin.fa", hairpins := [(x.id, x.hairpin) for x in entries])
    return hairpins


def write_inputs(data: Path, folder: Path) -> None:
    """The folders `small` and `large` get files of the same names."""
    fly, reads = data / "benchmark" / "fly.fa.gz", data / "reads" / "fly_embryo.fa.gz"
    measure(MIRSCAN, fly, "--reads", reads, "--min-score", 0, "-q", "-o", folder / "fly.gff")
    scan, hairpins = read_hits(folder / "fly.gff"), write_mirbase(data, folder)
    truth = ["\t".join(x.cells[1:]) for x in Rows(data / "benchmark" / "fly.truth.bed")]
    genes, rng = gene_rows(data, scan.lengths[ARM]), random.Random(0)
    small, large = (folder / size for size in SIZES)
    for own, sample, megabytes in zip((small, large), HAIRPINS, GENE_MB, strict=True):
        own.mkdir()
        copies = -(-HITS // len(scan)) if own == large else 1
        replace(hits := repeated(scan, copies), hits=hits.hits[:HITS]).write(own / "hits.gff")
        write_copies(own / "known.bed", truth, copies * len(truth))
        write_fasta(own / "hairpins.fa", rng.sample(hairpins, sample))
        for name, lines in genes.items():
            size = sum(len(f"{ARM}_10\t{line}\n") for line in lines)
            copies = write_copies(own / name, lines, megabytes * 10**6 * len(lines) // size)
            repeated(scan.filter(top=AMONG_GENES), copies).write(own / f"{name}.hits")
    write_fasta(small / "true.fa", rng.sample([x for x in hairpins if "mmu-" in x[0]], TRAINING))
    write_fasta(small / "false.fa", [(x.id, x.sequence) for x in scan.hits[-TRAINING:]])


def run(command: str, folder: Path) -> Cost:
    return measure(MIRSCAN, *command.split(), cwd=folder, stderr=subprocess.DEVNULL)


def call_seconds(call: Call, hits: Result, folder: Path) -> float:
    started = time.process_time()
    call(hits, folder)
    return time.process_time() - started


def table(folder: Path) -> None:
    small, large = (folder / size for size in SIZES)
    scans = read_hits(small / "hits.gff"), read_hits(large / "hits.gff")
    header("", "small, CPU s", "large, CPU s", "large, MB")
    for title, command in COMMANDS.items():
        if command.startswith(WITH_KERNELS):
            run(command, small)  # compiles them
        first, second = run(command, small), run(command, large)
        row(title, first.cpu_seconds, second.cpu_seconds, round(second.memory / 1e6))
    for title, command in SMALL_ONLY.items():
        row(title, run(command, small).cpu_seconds, "", "")
    for title, call in CALLS.items():
        call(scans[0], small)  # imports what it needs
        first, second = map(partial(call_seconds, call), scans, (small, large))
        row(title, f"{first:.3f}", second, "")
    print()
    for size, scan, megabytes, hairpins in zip(SIZES, scans, GENE_MB, HAIRPINS, strict=True):
        print(
            f"- A {size} input is {len(scan):,} hits with reads, {megabytes} MB of genes, "
            f"or {hairpins:,} hairpins of miRBase."
        )
    print(f"- `train` has {2 * TRAINING} hairpins. The Python calls are timed without imports.")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@page_option
def main(data: Path, page: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(data, Path(name))
        publish("commands", partial(table, Path(name)), page)


if __name__ == "__main__":
    main()

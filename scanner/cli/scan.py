"""`mirscan scan`."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from scanner.cli import options
from scanner.cli.console import note, progress_bar
from scanner.cli.process import peak_memory
from scanner.formats.output.layouts import Layout
from scanner.hits import Scan
from scanner.scan.settings import STEP_LIMITS, WINDOW_LIMITS, Settings


@click.command("scan")
@click.argument("genomes", metavar="GENOME...", nargs=-1, required=True)
@options.clade
@options.cutoffs
@options.hits_output
@options.summary
@options.model
@click.option(
    "--region",
    "regions",
    metavar="NAME[:START-END]|FILE.bed",
    multiple=True,
    help="Scan only here (1-based, inclusive). Copies still count in the whole input. Repeatable.",
)
@click.option("--skip-masked", is_flag=True, help="Leave out hairpins that are mostly lower case.")
@click.option(
    "--window",
    type=click.IntRange(*WINDOW_LIMITS),
    metavar="N",
    help="The longest hairpin sought, in nt. The default follows the clade.",
)
@click.option("--exhaustive", is_flag=True, help="Fold every window. Hundreds of times slower.")
@click.option(
    "--step",
    type=click.IntRange(*STEP_LIMITS),
    metavar="N",
    help=f"Bases between the windows of --exhaustive.  [default: {Settings.step}]",
)
@click.option(
    "--reads",
    metavar="FILE",
    multiple=True,
    help="A small-RNA library as FASTQ, FASTA, SAM or BAM, raw or trimmed. Its reads count "
    "in the score, and bring in candidates. Repeatable.",
)
@click.option(
    "--adapter", metavar="SEQ", help="The reads' 3' adapter.  [default: found in each library]"
)
@options.threads
@options.scheduler
@options.quiet
@options.version
def command(
    genomes: tuple[str, ...],
    regions: tuple[str, ...],
    reads: tuple[str, ...],
    adapter: str | None,
    step: int | None,
    format: str | None,
    sort: str,
    track_line: bool,
    output: str,
    summary: str | None,
    quiet: bool,
    **choices: Any,
) -> None:
    """Find miRNA precursors in a genome.

    GENOME is FASTA, GenBank, EMBL or 2bit, plain or compressed; `-` is standard input. Several
    files count as one genome. The hits are candidates: only small-RNA reads prove a miRNA.
    """
    started = time.monotonic()
    layout = Layout.of(output, format, sort, track_line)
    if step and not choices["exhaustive"]:
        raise click.UsageError("--step goes with --exhaustive")
    if layout.format == "counts" and not reads:
        raise click.UsageError("--format counts needs --reads")

    from scanner.annotate.summary import open_summary
    from scanner.formats.output.destinations import open_destination

    inputs = [x for x in (*genomes, *regions, *reads, choices["model"], choices["profile"]) if x]
    with (
        open_summary(summary, inputs, beside=output) as write_summary,
        open_destination(output, layout, inputs) as write,
    ):
        from scanner.api import Scanner

        scanner = Scanner(step=step or Settings.step, **choices)
        paths = [Path(name) for name in genomes]
        with progress_bar(quiet) as progress:
            scan = scanner.scan(
                paths, regions=regions, reads=reads, adapter=adapter, progress=progress
            )
        write(scan)
        write_summary(scan, {"genomes": genomes, "reads": reads} | asdict(scanner.settings))
    if not quiet:
        if scanner.settings.clade == "auto":
            note(_clade_chosen(scan))
        for x in scan.libraries:
            note(
                f"{x.name}: {x.reads:,} reads, {x.sized:,} of a miRNA's length, {x.placed:,} placed"
            )
        if families := families_found(scan):
            note(families)
        note(_closing_line(scan, time.monotonic() - started, peak_memory(scanner.workers)))


def _clade_chosen(scan: Scan) -> str:
    if "+" in scan.clade:
        return (
            f"Clade: {scan.clade} (auto gave each sequence the model of its kingdom, or both "
            "where it could not tell; see --clade)"
        )
    return f"Clade: {scan.clade} (chosen by auto; --clade overrides it)"


def families_found(scan: Scan) -> str:
    from scanner.annotate.lineages import completeness

    families = completeness(scan)
    return f"Conserved families found: {families}" if families.expected else ""


def _closing_line(scan: Scan, seconds: float, memory: int) -> str:
    hits = "1 hit" if len(scan.hits) == 1 else f"{len(scan.hits):,} hits"
    return (
        f"{hits} scoring at least {scan.cutoffs.min_score:g} in {scan.bases:,} bases, "
        f"of which about {sum(1 - hit.score for hit in scan.hits):,.0f} expected to be false; "
        f"{seconds:.1f} s; peak memory {memory / 1e6:,.0f} MB"
    )

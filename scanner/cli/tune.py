"""`mirscan tune`: choose a species' cut-offs, and save them as a profile."""

import logging
import math
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scanner.cli import options
from scanner.cli.console import note, progress_bar
from scanner.cli.evaluate import ignore
from scanner.errors import DataError, UsageError

if TYPE_CHECKING:
    from scanner.formats.annotations import Locus
    from scanner.hits import Scan, Series

log = logging.getLogger(__name__)

SHARE = click.FloatRange(0, 1, min_open=True)


@click.command("tune")
@click.argument("inputs", metavar="GENOME...|HITS", nargs=-1, required=True)
@click.option(
    "--known",
    metavar="FILE",
    help="The species' known hairpins: GFF3, GTF, BED or FASTA.",
)
@ignore
@click.option("--precision", type=SHARE, metavar="P", help="Seek the most recall at precision P.")
@click.option(
    "--recall", type=SHARE, metavar="R", help="Seek the most precision at recall R; needs --known."
)
@options.output("Write the profile here.", required=True)
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw the curve of precision here: .png, .svg or .pdf.  [default: beside the "
    "profile, ending in .pr.png]",
)
@options.clade
@options.model
@options.threads
@options.scheduler
@options.quiet
def command(
    inputs: tuple[str, ...],
    known: str | None,
    ignore: str | None,
    precision: float | None,
    recall: float | None,
    output: str,
    plot: str | None,
    quiet: bool,
    **scanning: Any,
) -> None:
    """Choose the cut-offs of score and MFE for a species, and save them as a profile.

    Give a genome, or the GFF3 of its scan at --min-score 0, which takes seconds. The goal is the
    best F1, unless --precision or --recall sets another. With no --known, each hit counts as a gene
    as much as its score says, which gives a precision but no recall.
    """
    from scanner.evaluate.known import misplaced
    from scanner.evaluate.plots import check_plot_name
    from scanner.evaluate.tuning import Goal, match_scan, tune_on_known, tune_on_scores
    from scanner.evaluate.tuning_plot import draw_tuning
    from scanner.evaluate.tuning_summary import doubts, tuning_lines
    from scanner.formats.output.outputs import atomic_output, is_stream, open_output
    from scanner.formats.profiles import format_profile, profile_of

    if precision is not None and recall is not None:
        raise UsageError("give --precision or --recall, not both")
    if math.isnan(precision or recall or 0):
        raise UsageError("--precision and --recall take a number above 0, and 1 at most")
    if ignore and not known:
        raise UsageError("--ignore needs --known")
    if recall is not None and not known:
        raise UsageError(
            "--recall needs --known, since scores cannot tell how many genes are missed; "
            "without known genes, use --precision"
        )
    if plot is None and not is_stream(output):
        plot = output.removesuffix(".toml") + ".pr.png"
    goal = Goal(precision, recall)
    sources = [*inputs, *filter(None, (known, ignore, scanning["model"]))]
    with ExitStack() as stack:
        profile_file = stack.enter_context(open_output(output, "toml", sources))
        if plot:
            check_plot_name(plot)
            if Path(plot).resolve() == Path(output).resolve():
                raise UsageError("--plot and --output name the same file")
            plot_file = stack.enter_context(atomic_output(plot, sources))
        scan, loci = _scan_and_loci(inputs, known, ignore, quiet, scanning)
        verdicts = match_scan(scan, loci)[1] if known else None
        if verdicts and (reason := misplaced(verdicts)):
            if not all(gene.seqid for gene in verdicts.genes):
                reason += ". If the scan covers only some of them, tune on the genome itself"
            raise DataError(f"{known} seems to be of another assembly or species: {reason}")
        tuning = tune_on_known(scan, loci, goal) if known else tune_on_scores(scan, goal)
        summary = tuning_lines(scan, goal, tuning)
        text = format_profile(profile_of(scan, tuning.cutoffs), summary)
        profile_file.write(text.encode("utf-8", "replace"))
        if plot:
            draw_tuning(plot_file, goal, tuning)
    if not is_stream(output):  # or else the profile has just said the same
        click.echo("\n".join(summary))
    for doubt in doubts(scan, tuning, verdicts):
        log.warning(doubt)
    if plot and not quiet:
        note(f"Wrote {output} and {plot}")


def _scan_and_loci(
    inputs: tuple[str, ...],
    known: str | None,
    ignore: str | None,
    quiet: bool,
    scanning: dict[str, Any],
) -> tuple["Scan", list["Locus"]]:
    from scanner.evaluate.known import load_ignored, load_known
    from scanner.formats.annotations import is_gff_file

    say: Callable[[str], None] = log.info if quiet else note

    def read_loci(
        lengths: dict[str, int], series: tuple["Series", ...] = (), **where: Any
    ) -> list["Locus"]:
        genes = load_known(known, lengths, note=say, series=series, **where) if known else []
        return genes + (load_ignored(ignore, lengths, say, series) if ignore else [])

    if any(map(is_gff_file, inputs)):
        scan = _saved_scan(inputs, scanning["model"], scanning["clade"])
        return scan, read_loci(scan.lengths, scan.series, hits=scan.hits, regions=scan.regions)

    from scanner.api import Scanner
    from scanner.genome.readers import read_genome

    scanner = Scanner(min_score=0, **scanning)
    with progress_bar(quiet) as progress:
        genome = read_genome(inputs, progress)
    with genome:
        # A fault in the annotation shows before the slow work.
        lengths = dict(zip(genome.names, genome.lengths.tolist(), strict=True))
        loci = read_loci(lengths, genome=genome)
        with progress_bar(quiet) as progress:
            return scanner.scan(genome, progress=progress), loci


def _saved_scan(inputs: tuple[str, ...], model: str | None, clade: str | None) -> "Scan":
    from scanner.formats.gff import read_scan

    if len(inputs) > 1:
        raise UsageError("give one saved scan, or a genome; known miRNAs go after --known")
    scan = read_scan(inputs[0])
    if model is not None:
        from scanner.models.files import load_model

        given = load_model(model)
        if given.name != scan.model:
            raise UsageError(f"{inputs[0]} was made with the model {scan.model}, not {given.name}")
        if scan.weights not in ("", given.checksum):
            raise UsageError(f"{inputs[0]} was made with other weights than those of {model}")
    if clade not in (None, "auto", scan.clade):
        raise UsageError(f"{inputs[0]} was made for the clade {scan.clade}, not {clade}")
    return scan

"""`mirscan evaluate`: compare any tool's hits with known miRNAs."""

import json
import logging
import math
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from scanner.cli import options
from scanner.cli.console import note
from scanner.errors import DataError, UsageError

if TYPE_CHECKING:
    from scanner.evaluate.matching import Verdicts
    from scanner.evaluate.metrics import Evaluation

log = logging.getLogger(__name__)

ignore = click.option(
    "--ignore",
    metavar="FILE",
    help="GFF3, GTF or BED of loci where a hit is neither true nor false.",
)


@click.command("evaluate")
@click.argument("hits")
@click.option(
    "--known",
    metavar="FILE",
    required=True,
    help="The known hairpins: GFF3, GTF or BED, as from miRBase, MirGeneDB, Ensembl or NCBI.",
)
@ignore
@click.option(
    "--mb",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Megabases scanned, without N.  [default: from the header of mirscan's GFF3]",
)
@click.option("--merge", is_flag=True, help="Keep only the best of hits that overlap.")
@click.option("--plot", metavar="FILE", help="Draw the precision-recall curve: .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
@options.quiet
def command(
    hits: str,
    known: str,
    ignore: str | None,
    mb: float | None,
    merge: bool,
    plot: str | None,
    as_json: bool,
    quiet: bool,
) -> None:
    """Compare HITS with known miRNAs, and print precision, recall and their intervals.

    HITS is GFF3, GTF or BED from mirscan or any other tool. A higher score must be a better one.
    """
    from scanner.evaluate.known import load_ignored, load_known, misplaced
    from scanner.evaluate.matching import SHORTEST_HAIRPIN, best_of_overlapping, match_calls
    from scanner.evaluate.metrics import evaluate
    from scanner.evaluate.plots import check_plot_name, draw_curve
    from scanner.formats.annotations import read_calls
    from scanner.formats.names import examples
    from scanner.formats.output.outputs import atomic_output

    if mb is not None and not math.isfinite(mb):
        raise UsageError(f"--mb must be a number of megabases, not {mb}")
    say = log.info if quiet else note
    with ExitStack() as stack:
        if plot:
            check_plot_name(plot)
            picture = stack.enter_context(atomic_output(plot, filter(None, (hits, known, ignore))))
        listing = read_calls(hits)
        calls, header = listing.loci, listing.header
        if listing.types:
            say(f"{hits} holds no miRNA, only {examples(listing.types)}")
        if calls and all(call.length < SHORTEST_HAIRPIN for call in calls):
            raise DataError(f"{hits}: every hit is under {SHORTEST_HAIRPIN} nt; give the hairpins")
        # Another tool's header may name only the sequences with hits, and only their used parts.
        lengths = header.lengths if header.bases else dict.fromkeys(x.seqid for x in calls)
        loci = load_known(known, lengths, regions=header.regions, note=say, series=header.series)
        loci += load_ignored(ignore, lengths, say, header.series) if ignore else []
        verdicts = match_calls(best_of_overlapping(calls) if merge else calls, loci)
        if reason := misplaced(verdicts):
            log.warning(f"{reason}; is {known} of another assembly?")
        megabases = mb or header.bases / 1e6 or None
        if megabases is None:
            say(f"{hits} does not say how much was scanned: give --mb for the figures per Mb")
        result = evaluate(verdicts, megabases)
        if plot:
            title = f"Average precision {result.figures['average_precision']:.3f}"
            draw_curve(picture, result.curve, f"{title} on {len(verdicts.genes):,} genes", {})
    _print(result, _without_meaning(verdicts), as_json)


def _without_meaning(verdicts: "Verdicts") -> tuple[str, ...]:
    """How the names start of the figures that these files hold nothing for."""
    has_own = any(gene.own_family for gene in verdicts.genes)
    has_arms = all(any(x.arm_starts for x in loci) for loci in (verdicts.genes, verdicts.calls))
    has_shared = any(gene.shared_family for gene in verdicts.genes)
    held = {"own_recall": has_own, "shared_": has_shared, "exact_arm_starts": has_arms}
    return tuple(name for name, is_held in held.items() if not is_held)


def _print(result: "Evaluation", left_out: tuple[str, ...], as_json: bool) -> None:
    figures = {k: round(v, 3) for k, v in result.figures.items() if not k.startswith(left_out)}
    intervals = {k: [round(x, 3) for x in v] for k, v in result.intervals.items() if k in figures}
    if as_json:
        click.echo(json.dumps({**figures, "intervals": intervals}, indent=1))
        return
    click.echo("figure\tvalue\tlow\thigh")
    for name, value in figures.items():
        click.echo("\t".join(map(str, (name, value, *intervals.get(name, "..")))))

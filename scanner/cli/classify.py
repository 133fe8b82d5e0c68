"""`mirscan classify`: score ready-made hairpins."""

import logging
from itertools import chain
from typing import TYPE_CHECKING

import click

from scanner.cli import options
from scanner.cli.console import note, progress_bar
from scanner.formats.output.tsv import text_cell, tsv_line
from scanner.scan.settings import CLADES

if TYPE_CHECKING:
    from scanner.classify import Verdict

COLUMNS = ("id", "score", "family", "clade", "length", "mfe", "sequence", "structure")

log = logging.getLogger(__name__)


@click.command("classify")
@click.argument("files", metavar="HAIRPINS.fa...", nargs=-1, required=True)
@options.model
@click.option(
    "--clade",
    type=click.Choice(CLADES),
    default="auto",
    show_default=True,
    help="Whose hairpins they are. auto gives each the better of its animal and plant scores.",
)
@options.threads
@options.output("Write here, not to standard output.")
@options.quiet
def command(
    files: tuple[str, ...],
    model: str | None,
    clade: str,
    threads: int | None,
    output: str,
    quiet: bool,
) -> None:
    """Score ready-made hairpins, and write a row of TSV for each, in order.

    A score is the chance of a miRNA if half of the hairpins are miRNAs, so 0.5 is the threshold.
    Records may be DNA or RNA, of up to 3,000 nt.
    """
    from scanner.classify import FEWEST_PAIRS, MAX_LENGTH, classify_records, is_hairpin
    from scanner.formats.fasta import read_records
    from scanner.formats.output.outputs import open_output, writing
    from scanner.models.files import DEFAULT_MODEL, load_model, model_path
    from scanner.parallel.executors import open_executor

    model = model or DEFAULT_MODEL
    loaded = load_model(model)
    records = chain.from_iterable(read_records(path, MAX_LENGTH) for path in files)
    total = called = unfolded = 0
    with (
        open_output(output, "tsv", [*files, str(model_path(model))]) as file,
        open_executor(loaded, threads) as executor,
        progress_bar(quiet or file.isatty()) as progress,
    ):
        for verdict in classify_records(records, loaded, clade, executor, progress):
            with writing(output):
                file.write(_tsv([_row(verdict)] if total else [COLUMNS, _row(verdict)]))
            total += 1
            called += verdict.score >= 0.5
            unfolded += not is_hairpin(verdict.hairpin)
    if unfolded:
        log.warning(
            f"{unfolded:,} of {total:,} records form fewer than {FEWEST_PAIRS} base pairs, "
            "so they are no hairpins and score 0"
        )
    if not quiet:
        note(f"{called:,} of {total:,} hairpins score 0.5 or more")


def _row(verdict: "Verdict") -> tuple[str, ...]:
    from scanner.hits import SCORE_DECIMALS
    from scanner.sequences import to_dna

    name, score, family, clade, x = verdict
    folding = str(len(x.sequence)), f"{x.mfe:z.2f}", to_dna(x.sequence), x.structure
    return text_cell(name), f"{score:.{SCORE_DECIMALS}f}", family, clade, *folding


def _tsv(rows: list[tuple[str, ...]]) -> bytes:
    """Names keep the bytes that they had in the input, whatever the locale."""
    return "".join(map(tsv_line, rows)).encode("utf-8", "surrogateescape")

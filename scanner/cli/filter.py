"""`mirscan filter`."""

from typing import Any

import click

from scanner.cli import options
from scanner.cli.console import note
from scanner.formats.output.layouts import Layout


@click.command("filter")
@click.argument("hits")
@options.cutoffs
@options.hits_output
@options.quiet
def command(
    hits: str,
    format: str | None,
    sort: str,
    track_line: bool,
    output: str,
    quiet: bool,
    **cutoffs: Any,
) -> None:
    """Apply stricter cut-offs to a saved scan, or convert it.

    HITS is the GFF3 of a scan; `-` is standard input. The result is the same as scanning again.
    The file's own cut-offs stay unless stricter ones are given, and cannot be loosened, so save
    the scan with --min-score 0.
    """
    layout = Layout.of(output, format, sort, track_line)

    from scanner.api import read_hits
    from scanner.formats.output.destinations import open_destination

    with open_destination(output, layout, filter(None, (hits, cutoffs["profile"]))) as write:
        saved = read_hits(hits)
        kept = saved.filter(**cutoffs)
        write(kept)
    if not quiet:
        note(f"Kept {len(kept):,} of {len(saved):,} hits")

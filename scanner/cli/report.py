"""`mirscan report`"""

from pathlib import Path

import click

from scanner.cli import options
from scanner.cli.console import note


@click.command()
@click.argument("hits")
@options.output("Write the page here. - is standard output.", required=True)
@options.quiet
def command(hits: str, output: str, quiet: bool) -> None:
    """Make an HTML page to look through the hits.

    HITS is the GFF3 of a scan, plain or compressed, or - for standard input. The page is one file
    that works offline.
    """
    from xopen import xopen

    from scanner.formats.gff import read_scan
    from scanner.formats.outputs import atomic_output
    from scanner.formats.text import label
    from scanner.report.page import render_report

    with atomic_output(output, inputs=[hits]) as temporary:
        scan = read_scan(hits)
        with xopen(temporary, "wb", threads=0) as file:
            file.writelines(render_report(scan, title=Path(label(hits)).name))
    if not quiet:
        count = len(scan.hits)
        note(f"Wrote a report of {count:,} {'hit' if count == 1 else 'hits'}.")

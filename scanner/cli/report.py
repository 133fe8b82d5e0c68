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
    from scanner.formats.gff import read_scan
    from scanner.formats.output.outputs import open_output, writing
    from scanner.formats.text import label
    from scanner.report.page import render_report

    with open_output(output, "html", [hits]) as file:
        scan = read_scan(hits)
        with writing(output):
            file.writelines(render_report(scan, title=Path(label(hits)).name))
    if not quiet:
        count = len(scan.hits)
        note(f"Wrote a report of {count:,} {'hit' if count == 1 else 'hits'}.")

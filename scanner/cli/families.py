"""`mirscan families`."""

from collections.abc import Sequence
from pathlib import Path

import click

from scanner.cli import options
from scanner.cli.console import note


@click.command("families")
@click.argument("scans", metavar="HITS...", nargs=-1, required=True)
@click.option(
    "--lineage",
    metavar="NAME",
    help="Expect the families of this lineage, such as insects, mammals or eudicots.  "
    "[default: inferred from the families found]",
)
@options.output("Write here, not to standard output.")
@options.quiet
def command(scans: tuple[str, ...], lineage: str | None, output: str, quiet: bool) -> None:
    """Count the genes of each family, in one scan or many.

    HITS is the GFF3 of a scan; `-` is standard input. The table has a row for each family, says
    whether the lineage should have it, and has a column for each file. Only hits above the
    scan's default cut-off count.
    """
    from scanner.annotate.family_table import family_table, shared_lineages
    from scanner.annotate.lineages import completeness, lineages
    from scanner.formats.gff import read_scan
    from scanner.formats.output.outputs import open_output, writing

    if len(set(scans)) < len(scans):
        raise click.UsageError("a file is given twice")
    lineage = None if lineage is None else lineages().named(lineage)
    genomes = {}
    with open_output(output, "tsv", scans) as file:
        for name, path in zip(column_names(scans), scans, strict=True):
            genomes[name] = completeness(read_scan(path), lineage)
            if not quiet:
                note(f"{name}: families found: {genomes[name]}")
        with writing(output):
            file.write("".join(family_table(genomes)).encode("utf-8", "surrogateescape"))
    if not quiet and len(genomes) > 1 and (shared := shared_lineages(list(genomes.values()))):
        note(f"The table marks the families expected in {' or '.join(shared)}")


def column_names(paths: Sequence[str]) -> Sequence[str]:
    """The files' own names, or their paths where two have the same name.

    >>> column_names(["a/fly.gff", "bee.gff"]), column_names(["a/hits.gff", "b/hits.gff"])
    (['fly.gff', 'bee.gff'], ['a/hits.gff', 'b/hits.gff'])
    """
    names = ["stdin" if path == "-" else Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else paths

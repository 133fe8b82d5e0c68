"""`mirscan annotate`."""

from collections import Counter

import click

from scanner.cli import options
from scanner.cli.console import note
from scanner.formats.output.layouts import Layout
from scanner.hits import Scan


@click.command("annotate")
@click.argument("hits")
@click.option(
    "--prefix", metavar="CODE", help="The species' code: Dpu gives Dpu-mir-2-1 and Dpu-novel-4."
)
@click.option(
    "--known",
    metavar="FILE",
    multiple=True,
    help="Known miRNAs: GFF3, GTF or BED of this assembly, or FASTA of hairpins or of mature "
    "sequences. Repeatable.",
)
@click.option("--genes", metavar="FILE", help="The assembly's genes, as GFF3, GTF or BED12.")
@click.option(
    "--locus-tag",
    metavar="PREFIX",
    help="The assembly's registered prefix, for --format ncbi.  [default: that of --prefix]",
)
@options.hits_output
@options.summary
@options.quiet
def command(
    hits: str,
    prefix: str | None,
    known: tuple[str, ...],
    genes: str | None,
    locus_tag: str | None,
    format: str | None,
    sort: str,
    track_line: bool,
    output: str,
    summary: str | None,
    quiet: bool,
) -> None:
    """Name the hits, and say which are known and where they lie among the genes.

    HITS is the GFF3 of a scan; `-` is standard input. Paralogues are numbered among the hits in
    the file, so filter it first. IDs stay as they are.
    """
    layout = Layout.of(output, format, sort, track_line)
    inputs = [x for x in (hits, *known, genes) if x]
    if inputs.count("-") > 1:
        raise click.UsageError("only one file can come from standard input")

    from scanner.annotate.pipeline import annotate
    from scanner.annotate.summary import open_summary
    from scanner.formats.gff import read_scan
    from scanner.formats.output.destinations import open_destination

    with (
        open_summary(summary, inputs, beside=output) as write_summary,
        open_destination(output, layout, inputs) as write,
    ):
        tell = (lambda text: None) if quiet else note
        scan = annotate(read_scan(hits), prefix, known, genes, locus_tag, tell)
        write(scan)
        write_summary(scan, {"prefix": scan.prefix or None, "known": known, "genes": genes})
    tell(_closing_line(scan, bool(known)))


def _closing_line(scan: Scan, compared: bool) -> str:
    hits = scan.hits
    parts = [f"Named {len(hits):,} {'hit' if len(hits) == 1 else 'hits'}"]
    if compared:
        known, near = sum(bool(x.known) for x in hits), sum(bool(x.nearest) for x in hits)
        parts.append(
            f"{known:,} at known loci, {near:,} close to a known sequence, "
            f"{len(hits) - known - near:,} neither"
        )
    if contexts := Counter(x.context.partition(":")[0] for x in hits if x.context):
        parts.append(", ".join(f"{count:,} {kind}" for kind, count in contexts.most_common()))
    return "; ".join(parts)

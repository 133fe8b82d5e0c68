"""Hold `mirscan annotate` against bedtools.

python benchmarks/annotation.py DATA FLY.gff ARABIDOPSIS.gff

The two files are scans of DATA/benchmark's genomes, with --min-score 0.
"""

import re
import subprocess
from pathlib import Path

import click
from pages import header, row

from scanner.api import Result, read_hits


def touching(hits: Result, command: str, *options: str) -> set[str]:
    """The IDs of the hits that bedtools finds to overlap the BED or GFF that `command` prints."""
    bed = "".join(f"{x.seqid}\t{x.start}\t{x.end}\t{x.id}\t0\t{x.strand}\n" for x in hits)
    script = f"bedtools intersect -u {' '.join(options)} -a stdin -b <({command}) | cut -f4"
    done = subprocess.run(["bash", "-c", script], input=bed, capture_output=True, text=True)
    if done.stderr:
        raise click.ClickException(done.stderr)
    return set(done.stdout.split())


def agreement(name: str, hits: Result, known: str, layers: dict[str, str]) -> None:
    """`layers` print the rows of each context, in order of precedence."""
    expected = dict.fromkeys((x.id for x in hits), "intergenic")
    for kind, command in reversed(layers.items()):
        expected |= dict.fromkeys(touching(hits, command, "-split"), f"{kind}:antisense")
        expected |= dict.fromkeys(touching(hits, command, "-split", "-s"), f"{kind}:sense")
    differ = [
        x for x in hits if expected[x.id] != re.sub(r"\w*RNA|pseudogene", "ncRNA", x.context or "")
    ]
    at_loci = touching(hits, known, "-e -f 0.5 -F 0.5")
    named = {x.id for x in hits if x.known}
    row(name, len(hits), len(at_loci), len(at_loci ^ named), len(differ))
    for x in differ:
        click.echo(f"{x.name}: {x.context} of {x.host_gene}, not {expected[x.id]}", err=True)


def fly(folder: Path, scan: Path) -> None:
    mirbase, genes = folder / "dme.mirbase21.gff3.gz", folder / "dme.refseq_genes.bed.gz"
    # The miRNAs' own rows are left out: those that are short, not coding, and at a known locus.
    known = f"zcat {mirbase} | awk '$3 ~ /primary/ {{print \"chr\" $0}}'"
    short = "$7 == $8 && $3 - $2 < 200"
    rows = (
        f"(zcat {genes} | awk '!({short})'; "
        f"zcat {genes} | awk '{short}' | bedtools intersect -v -a stdin -b <({known}))"
    )
    coding = (
        f"{rows} | awk -v OFS='\\t' '$7 < $8 {{$4 = $7 \",\" $8; print}}' | bedtools bed12tobed6 | "
        "awk -v OFS='\\t' '{split($4, t, \",\"); if (t[1] > $2) $2 = t[1]; "
        "if (t[2] < $3) $3 = t[2]} $2 < $3'"
    )
    layers = {
        "CDS": coding,
        "UTR": f"{rows} | awk '$7 < $8'",
        "ncRNA": f"{rows} | awk '$7 == $8'",
        "intron": f"{rows} | cut -f1-6",
    }
    agreement("fly", read_hits(scan).annotate(known=mirbase, genes=genes), known, layers)


def arabidopsis(folder: Path, scan: Path) -> None:
    mirbase, genes = folder / "ath.mirbase22.chr1.gff3.gz", folder / "ath.refseq.chr1.gff3.gz"
    rows = f"zcat {genes} | grep -v 'gbkey=precursor_RNA\\|product=microRNA\\|biotype=miRNA' | awk"
    layers = {
        "CDS": f"{rows} '$3 == \"CDS\"'",
        "UTR": f"{rows} '$3 == \"exon\" && /Parent=rna-NM_/'",
        "ncRNA": f"{rows} '$3 == \"exon\"'",
        "intron": f"{rows} '$3 ~ /RNA|transcript|gene/'",
    }
    known = f"zcat {mirbase} | awk '$3 ~ /primary/'"
    agreement("Arabidopsis", read_hits(scan).annotate(known=mirbase, genes=genes), known, layers)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("scans", nargs=2, type=click.Path(exists=True, path_type=Path))
def main(data: Path, scans: tuple[Path, Path]) -> None:
    header("genome", "hits", "at miRBase's loci", "`known` differs", "`context` differs")
    fly(data / "annotations", scans[0])
    arabidopsis(data / "annotations", scans[1])


if __name__ == "__main__":
    main()

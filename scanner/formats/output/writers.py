"""A scan as lines of text, in each format."""

from collections.abc import Iterator, Sequence

from scanner.formats.fields import arm_name, hit_name
from scanner.formats.output.gene_models import mirbase_lines, ncbi_lines
from scanner.formats.output.gff_writer import gff_lines
from scanner.formats.output.layouts import Layout
from scanner.formats.output.tsv import count_table, hit_table
from scanner.hits import Hit, Scan

TRACK_LINE = 'track name=mirscan description="miRNA precursors predicted by mirscan" useScore=1\n'


def scan_lines(scan: Scan, layout: Layout) -> Iterator[str]:
    by_position = layout.sort == "position"
    hits = in_position_order(scan) if by_position else scan.hits
    match layout.format:
        case "gff3":
            yield from gff_lines(scan, hits, by_position)
        case "ncbi":
            yield from ncbi_lines(scan, hits, by_position)
        case "mirbase":
            yield from mirbase_lines(scan, hits, by_position)
        case "bed":
            if layout.track_line:
                yield TRACK_LINE
            yield from _bed_lines(scan, hits, by_position)
        case "tsv":
            yield from hit_table(hits)
        case "counts":
            yield from count_table(scan, hits)
        case "fasta":
            yield from (f">{_word(hit_name(hit))}\n{hit.sequence}\n" for hit in hits)
        case "mature":
            for hit in hits:
                yield from (f">{_word(arm_name(hit, x))}\n{hit.mature(x)}\n" for x in hit.arms)


def in_position_order(scan: Scan) -> list[Hit]:
    order = {name: number for number, name in enumerate(scan.lengths)}
    return sorted(scan.hits, key=lambda hit: (order[hit.seqid], hit.start, hit.end, hit.strand))


def _word(name: str) -> str:
    """BED and FASTA end a name at the first space."""
    return "_".join(name.split())


def _bed_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """BED has no circles, so a hit across the origin is a row on each side of it."""
    turns = [(hit, 0) for hit in hits]
    turns += [(hit, length) for hit in hits if hit.end > (length := scan.lengths[hit.seqid])]
    if by_position:
        order = {name: number for number, name in enumerate(scan.lengths)}
        turns.sort(key=lambda x: (order[x[0].seqid], x[0].start - x[1]))
    else:
        turns.sort(key=lambda x: x[0].rank)
    for hit, shift in turns:
        start, end, *thick = (
            min(max(x - shift, 0), scan.lengths[hit.seqid])
            for x in (hit.start, hit.end, hit.guide_arm.start, hit.guide_arm.end)
        )
        name, score = _word(hit_name(hit)), round(1000 * hit.score)
        yield "\t".join(map(str, (hit.seqid, start, end, name, score, hit.strand, *thick))) + "\n"

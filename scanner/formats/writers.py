"""A scan as lines of text, in each format."""

import csv
import io
from collections.abc import Iterator, Sequence

from scanner.formats.fields import FIELDS, hit_fields
from scanner.formats.gff_writer import gff_lines
from scanner.formats.layouts import Layout
from scanner.hits import Hit, Scan

TRACK_LINE = 'track name=mirscan description="miRNA precursors predicted by mirscan" useScore=1\n'
TSV_COLUMNS = ("id", "seqid", "start", "end", "strand", *FIELDS, "mature_5p", "mature_3p")


def scan_lines(scan: Scan, layout: Layout) -> Iterator[str]:
    by_position = layout.sort == "position"
    hits = _in_position_order(scan) if by_position else scan.hits
    match layout.format:
        case "gff3":
            yield from gff_lines(scan, hits, by_position)
        case "bed":
            if layout.track_line:
                yield TRACK_LINE
            yield from map(_bed_line, hits)
        case "tsv":
            yield from _tsv_lines(hits)
        case "fasta":
            yield from (f">{hit.id}\n{hit.sequence}\n" for hit in hits)
        case "mature":
            yield from (f">{x.id}-{arm.side}\n{x.mature(arm)}\n" for x in hits for arm in x.arms)


def _in_position_order(scan: Scan) -> list[Hit]:
    order = {name: number for number, name in enumerate(scan.lengths)}
    return sorted(scan.hits, key=lambda hit: (order[hit.seqid], hit.start, hit.end, hit.strand))


def _bed_line(hit: Hit) -> str:
    guide, score = hit.guide_arm, round(1000 * hit.score)
    columns = (hit.seqid, hit.start, hit.end, hit.id, score, hit.strand, guide.start, guide.end)
    return "\t".join(map(str, columns)) + "\n"


def _tsv_lines(hits: Sequence[Hit]) -> Iterator[str]:
    table = io.StringIO()
    writer = csv.writer(table, dialect="excel-tab", lineterminator="\n")
    writer.writerow(TSV_COLUMNS)
    for hit in hits:
        place = (hit.id, hit.seqid, hit.start + 1, hit.end, hit.strand)
        writer.writerow((*place, *hit_fields(hit).values(), *map(hit.mature, hit.arms)))
    table.seek(0)
    return table

"""A whole scan as GFF3. docs/formats.md describes the format."""

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

from scanner.formats.fields import hit_fields
from scanner.hits import Arm, Hit, Scan

FORMAT_VERSION = 1
# The header names this many sequences at most, the longest, besides those that hold hits.
LISTED_SEQUENCES = 10_000

_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,\udc80-\udcff]")


def gff_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """The header, then the rows of `hits`."""
    yield from _header(scan)
    rows = [(hit.seqid, *row) for hit in hits for row in _rows(hit)]
    if by_position:
        # Tabix needs rows in order, and the arms of overlapping hairpins interleave.
        order = {name: number for number, name in enumerate(scan.lengths)}
        rows.sort(key=lambda row: (order[row[0]], row[1]))
    yield from (line for _, _, line in rows)


@lru_cache(maxsize=1024)
def _escape_name(name: str) -> str:
    return quote(name, safe=":^*$@!+?|", errors="surrogateescape").replace("~", "%7E")


def _escape_value(value: str) -> str:
    return _RESERVED.sub(lambda match: _escape_name(match[0]), value)


def _header(scan: Scan) -> Iterator[str]:
    cutoffs = scan.cutoffs
    directives = {
        "mirscan-format": FORMAT_VERSION,
        "mirscan-version": _escape_name(scan.version),
        "model": _escape_name(scan.model),
        "clade": scan.clade,
        "bases": scan.bases,
        "min-score": cutoffs.min_score,
        "max-mfe": cutoffs.max_mfe,
        "top": cutoffs.top,
        "default-min-score": scan.default_min_score,
        "conserved-families": ",".join(map(_escape_name, scan.conserved_families)) or None,
        "hits": len(scan.hits),
    }
    yield "##gff-version 3\n"
    yield from (f"#!{key} {value}\n" for key, value in directives.items() if value is not None)
    for name, start, end in scan.regions:
        yield f"#!region {_escape_name(name)} {start + 1} {end}\n"
    # The longest of the listed are the longest of all, so a filtered file lists the same.
    listed = set(heapq.nlargest(LISTED_SEQUENCES, scan.lengths, key=scan.lengths.__getitem__))
    listed.update((hit.seqid for hit in scan.hits), (name for name, _, _ in scan.regions))
    for name, length in scan.lengths.items():
        if length and name in listed:
            yield f"##sequence-region {_escape_name(name)} 1 {length}\n"


def _rows(hit: Hit) -> Iterator[tuple[int, str]]:
    """The start and the line of the hairpin, then of each arm."""
    fields = hit_fields(hit)
    score = fields.pop("score")

    def row(kind: str, span: Hit | Arm, attributes: str) -> tuple[int, str]:
        place = f"{_escape_name(hit.seqid)}\tmirscan\t{kind}\t{span.start + 1}\t{span.end}"
        return span.start, f"{place}\t{score}\t{hit.strand}\t.\t{attributes}\n"

    name = _escape_value(hit.id)
    fields["family"] = _escape_value(fields["family"])
    attributes = ";".join(f"{key}={value}" for key, value in fields.items() if value)
    yield row("pre_miRNA", hit, f"ID={name};Name={name};{attributes}")
    for arm in hit.arms:
        label = f"{name}-{arm.side}"
        role = "guide" if arm.side == hit.guide else "star"
        details = f"arm={arm.side};role={role};sequence={hit.mature(arm)}"
        yield row("miRNA", arm, f"ID={label};Name={label};Derives_from={name};{details}")

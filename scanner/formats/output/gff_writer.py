"""A whole scan as GFF3. docs/formats.md describes the format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, starmap

from scanner.formats.fields import SCORE, arm_id, arm_name, hit_fields, hit_name
from scanner.formats.gff_header import escape_name, escape_value, header_lines
from scanner.hits import Arm, Hit, Scan

Feature = tuple[str, Hit | Arm, str]  # a row's type, what it spans, and its attributes
_Placed = tuple[int, int, int, int, str]  # sequence, start, hit, row of the hit, and line


def gff_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """The header, then the rows of `hits`."""
    yield from header_lines(scan)
    yield from feature_lines(scan, hits, by_position, _features)


def feature_lines(
    scan: Scan, hits: Sequence[Hit], by_position: bool, features: Callable[[Hit], Iterable[Feature]]
) -> Iterator[str]:
    """The rows that `features` gives each hit, in any layout of GFF3. `hits` are in order."""
    order = {name: number for number, name in enumerate(scan.lengths)}

    def rows(number: int, hit: Hit) -> Iterator[_Placed]:
        for level, (kind, part, attributes) in enumerate(features(hit)):
            start = part.start % scan.lengths[hit.seqid]
            yield order[hit.seqid], start, number, level, _row(hit, kind, start, part, attributes)

    crossing = {n: hit for n, hit in enumerate(hits) if hit.end > scan.lengths[hit.seqid]}
    circles = dict.fromkeys(hit.seqid for hit in crossing.values())
    waiting = [(order[x], 0, -1, 0, _circular_row(x, scan.lengths[x])) for x in circles]
    if not by_position:
        yield from (row[-1] for row in waiting)
        yield from (row[-1] for number, hit in enumerate(hits) for row in rows(number, hit))
        return
    # Tabix needs rows in order. The arms of overlapping hairpins interleave, and one past an
    # origin comes long before its hairpin. Only such rows wait, so a long list takes no memory.
    waiting = sorted(chain(waiting, *starmap(rows, crossing.items())))
    for number, hit in enumerate(hits):
        while waiting and waiting[0] < (order[hit.seqid], hit.start):
            yield heappop(waiting)[-1]
        for row in () if number in crossing else rows(number, hit):
            heappush(waiting, row)
    yield from (row[-1] for row in sorted(waiting))


def _circular_row(seqid: str, length: int) -> str:
    """The row that allows others on this sequence to end past its length."""
    attributes = f"ID={escape_value(seqid)};Name={escape_value(seqid)};Is_circular=true"
    return f"{escape_name(seqid)}\tmirscan\tregion\t1\t{length}\t.\t.\t.\t{attributes}\n"


def _row(hit: Hit, kind: str, start: int, part: Hit | Arm, attributes: str) -> str:
    place = (
        f"{escape_name(hit.seqid)}\tmirscan\t{kind}\t{start + 1}\t{start + part.end - part.start}"
    )
    return f"{place}\t{SCORE.text(hit.score)}\t{hit.strand}\t.\t{attributes}\n"


def _features(hit: Hit) -> Iterator[Feature]:
    yield "pre_miRNA", hit, _hairpin_attributes(hit) + _extra(hit)
    yield from (("miRNA", arm, _arm_attributes(hit, arm) + _extra(arm)) for arm in hit.arms)


def _extra(part: Hit | Arm) -> str:
    return "".join(f";{key}={value}" if value else f";{key}" for key, value in part.extra)


def _hairpin_attributes(hit: Hit) -> str:
    fields = ";".join(map("=".join, hit_fields(hit, escape_value)))
    return f"ID={escape_value(hit.id)};Name={escape_value(hit_name(hit))};{fields}"


def _arm_attributes(hit: Hit, arm: Arm) -> str:
    names = f"ID={escape_value(arm_id(hit, arm))};Name={escape_value(arm_name(hit, arm))}"
    role = "guide" if arm.side == hit.guide else "star"
    details = f"arm={arm.side};role={role};sequence={hit.mature(arm)}"
    return f"{names};Derives_from={escape_value(hit.id)};{details}"

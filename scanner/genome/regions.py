"""The parts of a genome to scan: names, `NAME:START-END`, and BED files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from scanner.errors import DataError, UsageError
from scanner.formats.rows import Rows
from scanner.genome.spool import Genome

Span = tuple[int, int]

_POSITION = r"\d[\d,]{0,24}"
_RANGE = re.compile(rf"(.+):({_POSITION})(?:-|\.\.)({_POSITION})?")


def resolve_regions(specs: Sequence[str], genome: Genome) -> list[Span]:
    """Sorted spans of the spool, merged where they touch.

    A spec is tried as a name, then as a name with a 1-based inclusive range, then as a BED file.
    """
    records = _Records(genome)
    spans = merge(span for spec in specs for span in _spans(spec, records))
    if not spans:
        raise DataError(f"the regions hold no sequence: {', '.join(specs)}")
    return spans


def merge(spans: Iterable[Span]) -> list[Span]:
    """Sorted, joined where they touch, and without the empty ones."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


class _Records:
    def __init__(self, genome: Genome) -> None:
        self._genome = genome
        self._index = {name: index for index, name in enumerate(genome.names)}

    def __contains__(self, name: object) -> bool:
        return name in self._index

    def span(self, name: str, start: int, end: int | None, where: str) -> Span:
        """In the spool. An end past the record's is cut back, as samtools does."""
        if name not in self:
            raise DataError(f"{where}: the genome has no sequence {name!r}; {self.examples()}")
        index = self._index[name]
        offset, length = int(self._genome.offsets[index]), int(self._genome.lengths[index])
        if start >= max(length, 1):
            raise DataError(f"{where}: it starts past the end of {name} ({length:,} bases)")
        return offset + start, offset + (length if end is None else min(end, length))

    def examples(self) -> str:
        return f"its names look like {', '.join(self._genome.names[:3])}"


def _spans(spec: str, records: _Records) -> Iterator[Span]:
    where = f"region {spec}"
    ranged = _RANGE.fullmatch(spec)
    if spec in records:
        yield records.span(spec, 0, None, where)
    elif ranged and (ranged[1] in records or not os.path.exists(spec)):
        first = int(ranged[2].replace(",", ""))
        last = int(ranged[3].replace(",", "")) if ranged[3] else None
        if first < 1 or (last is not None and last < first):
            raise UsageError(f"{where}: START counts from 1, and END may not be less than START")
        yield records.span(ranged[1], first - 1, last, where)
    elif os.path.exists(spec):
        yield from _bed_spans(spec, records)
    elif spec.rpartition(":")[0] in records:
        raise UsageError(f"{where}: write a range as NAME:START-END, such as chr1:1,001-2,000")
    else:
        raise DataError(
            f"{where} is neither a file nor a sequence of the genome; {records.examples()}"
        )


def _bed_spans(path: str, records: _Records) -> Iterator[Span]:
    rows = Rows(path, records)
    for row in rows:
        if rows.is_gff:
            raise rows.error(row.line, "regions are given as BED, and this is GFF")
        yield records.span(row.seqid, row.start, row.end, f"{path}, line {row.line}")
    if rows.is_gff is None:
        raise DataError(f"{path} holds no regions")

"""Turn whatever a caller holds into a genome."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from typing import Any, Protocol, runtime_checkable

from scanner.errors import UsageError
from scanner.genome.readers import genome_from_records, read_genome
from scanner.genome.spool import Genome
from scanner.progress import Progress

UNNAMED = "sequence"

# Plain bases, or text too long for a bare file name, whose faults the reader will point out.
_BASES = re.compile(r"[ACGTUN\s]*|[^/.]{50,}", re.IGNORECASE)


@runtime_checkable
class Record(Protocol):
    """A named sequence, such as Biopython's SeqRecord."""

    id: Any

    @property
    def seq(self) -> Any: ...


FileName = str | os.PathLike[str]
Source = FileName | Iterable[FileName] | Record | Iterable[Record] | Mapping[str, Any] | Genome


def open_source(source: Source, progress: Progress) -> AbstractContextManager[Genome]:
    """A genome that is already open stays open afterwards."""
    if isinstance(source, Genome):
        return nullcontext(source)
    if isinstance(source, Mapping):
        entries: Any = source.items()
        return genome_from_records(_entry(name, value) for name, value in entries)
    if hasattr(source, "reverse_complement") and not isinstance(source, Record):  # Biopython's Seq
        return genome_from_records([(UNNAMED, str(source))])
    if isinstance(source, str) and _is_sequence(source):
        return genome_from_records([(UNNAMED, source)])

    items: Any = iter([source] if isinstance(source, str | os.PathLike | Record) else source)
    first = list(islice(items, 1))
    items = chain(first, items)
    if first and isinstance(first[0], Record):
        return genome_from_records(_entry(_name(record), record) for record in items)
    paths = list(items)
    if not all(isinstance(x, os.PathLike) or _is_file_name(x) for x in paths):
        raise UsageError("give paths, one sequence, records, or a dict of names and sequences")
    return read_genome(paths, progress)


def _entry(name: str, value: Any) -> tuple[str, Any, bool]:
    if not isinstance(value, Record):
        return name, value, False
    return name, value.seq, getattr(value, "annotations", {}).get("topology") == "circular"


def _is_sequence(text: str) -> bool:
    return bool(_BASES.fullmatch(text)) and not os.path.exists(text)


def _is_file_name(item: object) -> bool:
    return isinstance(item, str) and not _is_sequence(item)


def _name(record: Record) -> str:
    return UNNAMED if record.id in (None, "<unknown id>") else record.id

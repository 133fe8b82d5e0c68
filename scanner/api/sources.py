"""Turn whatever a caller holds into a genome."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from typing import Any, Protocol, runtime_checkable

from scanner.errors import DataError, UsageError
from scanner.genome.readers import genome_from_records, read_genome
from scanner.genome.spool import Genome
from scanner.progress import Progress

UNNAMED = "sequence"
_SOURCES = "give paths, one sequence, records, or a dict of names and sequences"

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
    if _is_seq(source):
        return genome_from_records([_entry(UNNAMED, source)])
    if isinstance(source, str) and _is_sequence(source):
        return genome_from_records([(UNNAMED, source)])

    if isinstance(source, bytes) or not isinstance(source, Iterable | os.PathLike | Record):
        raise UsageError(_SOURCES)

    items: Any = iter([source] if isinstance(source, str | os.PathLike | Record) else source)
    first = list(islice(items, 1))
    items = chain(first, items)
    if first and isinstance(first[0], Record):
        return genome_from_records(map(_record_entry, items))
    paths = list(items)
    if not all(isinstance(x, os.PathLike) or _is_file_name(x) for x in paths):
        raise UsageError(_SOURCES)
    return read_genome(paths, progress)


def _entry(name: object, value: Any) -> tuple[str, Any, bool]:
    sequence = value.seq if isinstance(value, Record) else value
    if not isinstance(name, str):
        raise UsageError(f"a sequence's name must be a string, not {name!r}")
    if not isinstance(sequence, str) and not _is_seq(sequence):
        raise UsageError(
            f"the sequence of {name} must be a string or a Seq, not {type(sequence).__name__}"
        )
    if not getattr(sequence, "defined", True):
        raise DataError(f"record {name} has a length but no sequence")
    return name, sequence, getattr(value, "annotations", {}).get("topology") == "circular"


def _record_entry(record: object) -> tuple[str, Any, bool]:
    if not isinstance(record, Record):
        raise UsageError(_SOURCES)
    return _entry(UNNAMED if record.id in (None, "<unknown id>") else record.id, record)


def _is_seq(value: object) -> bool:
    """Whether it is Biopython's Seq, which is not imported for the asking."""
    return hasattr(value, "reverse_complement") and not isinstance(value, Record)


def _is_sequence(text: str) -> bool:
    return bool(_BASES.fullmatch(text)) and not os.path.exists(text)


def _is_file_name(item: object) -> bool:
    return isinstance(item, str) and not _is_sequence(item)

"""Read a genome from files or from memory, check it, and spool it."""

import bisect
import io
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from scanner.errors import DataError, UsageError
from scanner.formats.fasta import BLOCK_SIZE, Header, Piece, clean_letters, parse_fasta
from scanner.formats.text import as_text, label, open_bytes
from scanner.genome.spool import Genome, Spool
from scanner.genome.twobit import BYTE_ORDERS, parse_two_bit
from scanner.progress import Progress, silent

MAX_RECORDS = 20_000_000  # the most fragmented conifer assemblies have 10 to 15 million

# The first line of the first record, which a title or a release's header may precede.
_RECORD_START = re.compile(r"^\ufeff?(LOCUS |ID   |[ \t]*>)", re.MULTILINE)
_FLAT_FILES = {"LOCUS ": "GenBank", "ID   ": "EMBL"}

# A name, a sequence, and optionally whether that is a circle.
Record = tuple[str, str] | tuple[str, str, bool]


class _Source(NamedTuple):
    """A file's pieces. `place` with a header's number after it says where that header is."""

    place: str
    pieces: Iterable[Piece]


def read_genome(paths: Sequence[str | Path], progress: Progress = silent) -> Genome:
    """One genome from FASTA, GenBank, EMBL or 2bit files, each told by its content."""
    names = [str(path) for path in paths]
    if not names:
        raise UsageError("no genome was given")
    if names.count("-") > 1:
        raise UsageError("standard input (-) can be read only once")
    genome = _spool(map(_open, paths), progress)
    if not genome.lengths.any():
        genome.close()
        raise DataError(f"{', '.join(map(label, paths))}: there are headers but no sequence")
    return genome


def genome_from_records(records: Iterable[Record]) -> Genome:
    """A genome from memory, checked as a file would be."""
    return _spool([nullcontext(_Source("record", _pieces_of(records)))], silent)


def _pieces_of(records: Iterable[Record]) -> Iterator[Piece]:
    for number, (name, sequence, *circular) in enumerate(records, 1):
        if name.split() != [name]:
            raise DataError(f"record {number}: a name must be one word, not {name!r}")
        yield Header(name, number, any(circular))
        for start in range(0, len(sequence), BLOCK_SIZE):
            letters = str(sequence[start : start + BLOCK_SIZE]).encode(errors="replace")
            yield clean_letters(letters, f"record {name}")


@contextmanager
def _open(path: str | Path) -> Iterator[_Source]:
    with open_bytes(path) as content:
        yield _parse(content, label(path))


def _parse(content: io.BufferedReader, source: str) -> _Source:
    start = content.peek()
    if start[:4] in BYTE_ORDERS:
        return _Source(f"{source}, record", parse_two_bit(content, source))
    preview = as_text(io.BufferedReader(io.BytesIO(start)))
    preview.reconfigure(errors="replace")  # it may end inside a character
    first = _RECORD_START.search(preview.read())
    if first and (kind := _FLAT_FILES.get(first[1])):
        from scanner.genome.databanks import parse_flat_file

        return _Source(f"{source}, record", parse_flat_file(as_text(content), source, kind))
    return _Source(f"{source}, line", parse_fasta(as_text(content), source))


def _spool(sources: Iterable[AbstractContextManager[_Source]], progress: Progress) -> Genome:
    done = reported = 0
    with Spool() as spool:
        headers = _Headers(spool.names)
        for source in sources:
            with source as (place, pieces):
                headers.start_source(place)
                for piece in pieces:
                    if isinstance(piece, Header):
                        headers.check(piece)
                        spool.start_record(piece.name, piece.circular)
                        continue
                    spool.extend(piece)
                    done += len(piece)
                    if done - reported >= BLOCK_SIZE:
                        progress("Reading", reported := done, None)
        progress("Reading", done, None)
        return spool.finish()


class _Headers:
    """Refuses a repeated name, or a record too many, and says where."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._seen: set[str] = set()
        self._numbers = array("q")
        self._places: list[str] = []
        self._first_records: list[int] = []

    def start_source(self, place: str) -> None:
        self._places.append(place)
        self._first_records.append(len(self._numbers))

    def check(self, header: Header) -> None:
        record = len(self._numbers)
        self._numbers.append(header.place)
        if header.name in self._seen:
            first = self._where(self._names.index(header.name))
            raise DataError(
                f"{self._where(record)}: the name {header.name!r} is repeated (first at {first}); "
                "the first word of each header must be unique"
            )
        if record >= MAX_RECORDS:
            raise DataError(
                f"{self._where(record)}: more sequences than the limit of {MAX_RECORDS:,}; "
                "if these are reads, assemble them first"
            )
        self._seen.add(header.name)

    def _where(self, record: int) -> str:
        source = bisect.bisect_right(self._first_records, record) - 1
        return f"{self._places[source]} {self._numbers[record]}"

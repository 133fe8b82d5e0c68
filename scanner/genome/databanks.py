"""GenBank, EMBL and 2bit genomes, through Biopython."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TextIO

from Bio import BiopythonParserWarning, SeqIO
from Bio.GenBank.Scanner import EmblScanner, GenBankScanner
from Bio.SeqRecord import SeqRecord

from scanner.errors import DataError
from scanner.formats.fasta import BLOCK_SIZE, Header, Piece, clean_letters
from scanner.genome.spool import temporary_space

# Biopython only warns of these, and goes on with a shorter sequence.
_LOST_SEQUENCE = "Premature end of file|Expected sequence length"
_NO_ACCESSION = ("", ".", "unknown", "<unknown id>", "XXX")


def parse_flat_file(text: TextIO, source: str, kind: str) -> Iterator[Piece]:
    """Records of `kind` GenBank or EMBL, named by accession and version as in the FASTA."""
    scanner = GenBankScanner() if kind == "GenBank" else EmblScanner()
    records = scanner.parse_records(_WholeRecords(text, scanner.RECORD_START), do_features=False)
    for number in count(1):
        where = f"{source}, record {number}"
        with _parsing(where, kind):
            record = next(records, None)
        if record is None:
            return
        name = record.name if record.id in _NO_ACCESSION else record.id
        yield Header(name, number, record.annotations.get("topology") == "circular")
        yield from _letters(record, where, kind)


class _WholeRecords:
    """Lines for Biopython, which would skip in silence whatever follows a record's end."""

    def __init__(self, text: TextIO, record_start: str) -> None:
        self._text = text
        self._keyword = record_start.strip()
        self._in_record = False

    def read(self, size: int) -> str:
        return self._text.read(size)

    def readline(self) -> str:
        while (line := self._text.readline()).isspace():
            pass
        if not self._in_record:
            line = line.lstrip("\ufeff")
            if line and not line.startswith(self._keyword + "   "):
                raise ValueError(f"expected {self._keyword}, not {line[:40]!r}")
        elif not line:
            raise ValueError("the closing // is missing")
        self._in_record = bool(line) and not line.startswith("//")
        return line


def parse_two_bit(content: io.BufferedReader, source: str) -> Iterator[Piece]:
    # The format needs random access, which a pipe or a compressed file does not give.
    with temporary_space(), tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        copy.seek(0)
        stream = _WholeFields(io.FileIO(copy.fileno(), closefd=False))
        with _parsing(source, "2bit"):
            records = list(SeqIO.parse(stream, "twobit"))
        for number, record in enumerate(records, 1):
            yield Header(record.id, number)
            yield from _letters(record, f"{source}, record {number}", "2bit")


class _WholeFields(io.BufferedReader):
    """Bytes for Biopython, which would take a length that was cut off for zero."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if len(data) < (size or 0):
            raise EOFError("it ends too soon")
        return data


def _letters(record: SeqRecord, where: str, kind: str) -> Iterator[bytes]:
    if record.seq is None or not record.seq.defined:
        raise DataError(
            f"{where}: {record.id} has no sequence; download the full {kind} record, or the FASTA"
        )
    for start in range(0, len(record), BLOCK_SIZE):
        with _parsing(where, kind):
            letters = bytes(record.seq[start : start + BLOCK_SIZE])
        yield clean_letters(letters, where)


@contextmanager
def _parsing(where: str, kind: str) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BiopythonParserWarning)
        warnings.filterwarnings("error", _LOST_SEQUENCE, BiopythonParserWarning)
        try:
            yield
        except DataError:
            raise
        except Exception as error:  # on a malformed file Biopython raises errors of many classes
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            raise DataError(f"{where}: damaged or truncated {kind} ({cause})") from error

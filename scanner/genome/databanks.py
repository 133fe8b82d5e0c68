"""GenBank and EMBL genomes, through Biopython."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, TextIO

from Bio import BiopythonParserWarning
from Bio.GenBank.Scanner import EmblScanner, GenBankScanner
from Bio.SeqRecord import SeqRecord

from scanner.errors import DataError
from scanner.formats.fasta import BLOCK_SIZE, Header, Piece, clean_letters
from scanner.formats.text import MAX_LINE_LENGTH

MAX_PREAMBLE = 30  # lines before a record; a GenBank release file opens with ten

# Biopython only warns of these, and goes on with a shorter sequence.
_LOST_SEQUENCE = "Premature end of file|Expected sequence length"
_NO_ACCESSION = re.compile(r"\.?|<?unknown|XXX(\..*)?")
_REGION = re.compile(r"REGION: (complement\()?<?(\d+)\.\.>?(\d+)")


def parse_flat_file(text: TextIO, source: str, kind: str) -> Iterator[Piece]:
    """Records of `kind` GenBank or EMBL, named as in the databank's FASTA."""
    scanner = GenBankScanner() if kind == "GenBank" else EmblScanner()
    lines = _WholeRecords(text, source, scanner.RECORD_START)
    records = scanner.parse_records(lines, do_features=False)
    for number in count(1):
        where = f"{source}, record {number}"
        with _parsing(where, kind):
            record = next(records, None)
        if record is None:
            return
        name = _name(record, lines.entry_name)
        if not name:
            raise DataError(f"{where} has no name")
        if record.seq is None or not record.seq.defined:
            raise DataError(
                f"{where}: {name} has no sequence; download the full {kind} record, or the FASTA"
            )
        yield Header(name, number, record.annotations.get("topology") == "circular")
        for start in range(0, len(record), BLOCK_SIZE):
            yield clean_letters(bytes(record.seq[start : start + BLOCK_SIZE]), where)


def _name(record: SeqRecord, entry_name: str) -> str:
    """A slice's name shows its range, since its positions count from the slice's start."""
    name = "".join(str(record.id).split()[:1])
    if _NO_ACCESSION.fullmatch(name):
        name = entry_name or "".join(record.name.split()[:1])
    accessions: Any = record.annotations.get("accessions", [])
    if region := _REGION.search(" ".join(accessions)):
        reverse, first, last = region.groups()
        name += f":c{last}-{first}" if reverse else f":{first}-{last}"
    return name


class _WholeRecords:
    """Lines for Biopython, which would skip in silence whatever lies between records."""

    def __init__(self, text: TextIO, source: str, record_start: str) -> None:
        self._text = text
        self._source = source
        self._record_start = record_start.strip() + "   "
        self._in_record = False
        self._number = 0
        self.entry_name = ""  # of a submission to ENA, which has no accession yet

    def read(self, size: int) -> str:
        return self._text.read(size)

    def readline(self) -> str:
        if not self._in_record:
            line, self.entry_name = self._first_line(), ""
        elif not (line := self._next_line()):
            raise ValueError("the closing // is missing")
        elif line.startswith("AC *"):
            self.entry_name = "".join(line[4:].split()[:1]).removeprefix("_").removesuffix(";")
        self._in_record = bool(line) and not line.startswith("//")
        return line

    def _first_line(self) -> str:
        """Past a few lines of title, but never past what may be the remains of a record."""
        skipped: list[str] = []
        while not (line := self._next_line().lstrip("\ufeff")).startswith(self._record_start):
            if not line and not skipped:
                break
            skipped.append(line)
            if not line or line.startswith(("//", ">")) or len(skipped) > MAX_PREAMBLE:
                raise ValueError(f"expected {self._record_start}, not {skipped[0][:40]!r}")
        return line

    def _next_line(self) -> str:
        while True:
            line = self._text.readline(MAX_LINE_LENGTH + 1)
            self._number += 1
            if len(line) > MAX_LINE_LENGTH and not line.endswith("\n"):
                raise DataError(
                    f"{self._source}, line {self._number}: the line is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters; only FASTA may have longer ones"
                )
            if not line.isspace():
                return line.replace("\xa0", " ")  # as pasted from a web page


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

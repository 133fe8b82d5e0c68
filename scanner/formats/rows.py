"""The rows of anyone's GFF3, GTF or BED, one at a time, for every command that takes them."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from scanner.errors import DataError
from scanner.formats import cells
from scanner.formats.gff_header import Header, unescape
from scanner.formats.text import label, read_lines
from scanner.formats.typos import mistyped

_WHOLE_SEQUENCE_TYPES = {"region", "chromosome", "scaffold", "contig", "supercontig"}
_STRANDS = ("+", "-", ".")
# GFF3's `key=value`, or GTF's `key "value"` and `key value`.
_TAG = re.compile(r'(?<![^;]) *([^\s=;"]+)(?: *=([^;]*)| +"([^"]*)"| +([^;]*))')
_START_HEADING = re.compile(r"(?i)[\w .()-]*(start|begin)[\w .()-]*|from|V2")
_HTML = re.compile(r"(?i)<(!doctype|\?xml|html|head|body|div|pre|p|br)[ >]")


class FastaGiven(DataError):
    """The file holds sequences, not coordinates."""


class Row(NamedTuple):
    """A feature. Coordinates are 0-based and half-open."""

    seqid: str
    start: int
    end: int
    strand: str  # +, -, or '.' for either
    type: str  # GFF's third column; empty in BED
    cells: Sequence[str]  # all of them, as text
    line: int

    @property
    def is_whole_sequence(self) -> bool:
        return self.start == 0 and self.type in _WHOLE_SEQUENCE_TYPES

    @property
    def attributes(self) -> str:
        """GFF's ninth column. Search this first in a large file: `tags` is slow."""
        return self.cells[8] if self.type else ""

    def tags(self) -> dict[str, str]:
        """The attributes of GFF3 or GTF, decoded, with their names in lower case."""
        text = self.attributes
        if " " not in text and "%" not in text:  # then this does the same, in half the time
            pairs = [tag.partition("=") for tag in text.split(";")]
            return {key.lower(): value for key, equals, value in pairs if equals}
        found = _TAG.findall(text)
        return {key.lower(): unescape(a.strip()) or b or c.strip() for key, a, b, c in found}

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def score(self) -> float | None:
        return cells.score(self.cell(5 if self.type else 4))

    def thick(self) -> tuple[int, int]:
        """The coding span of a BED row. It is empty if the row has none."""
        if len(self.cells) < 8:
            return self.start, self.start
        return cells.span(self.cells[6], self.cells[7], 0)

    def blocks(self) -> list[tuple[int, int]]:
        """The exons of a BED12 row, or else the row's own span."""
        if len(self.cells) < 12:
            return [(self.start, self.end)]
        sizes, starts = (
            [cells.whole(x.strip(), "a block") for x in text.rstrip(",").split(",")]
            for text in self.cells[10:12]
        )
        if not len(sizes) == len(starts) == cells.whole(self.cells[9], "the count of blocks"):
            raise ValueError("the blocks' count, sizes and starts differ in number")
        return [(self.start + x, self.start + x + n) for x, n in zip(starts, sizes, strict=True)]


class Rows:
    """Reads a file once, and tells its format by its content.

    A BED line that starts with # is a comment, unless it starts with one of `sequences`. A Row's
    methods raise ValueError, which `error` places in the file. `header`, `aliases` and `types`
    are whole once the last row is read.
    """

    def __init__(self, path: str | Path, sequences: Container[str] = ()) -> None:
        self.header = Header()
        self.is_gff: bool | None = None
        self.aliases: dict[str, list[str]] = {}  # other names of a sequence, from its own row
        self.types: dict[str, int] = {}  # of its features, each with its first line
        self._path, self._sequences = path, sequences

    def __iter__(self) -> Iterator[Row]:
        names: set[str] = set()  # with `types`, the spellings that the careful way has passed
        new, types = tuple.__new__, self.types
        for number, line in read_lines(self._path):
            found = line.split("\t")
            if found[0] in names:  # the quick way, for a line just as a program writes it
                try:
                    if self.is_gff:
                        name, _, kind, first, last, _, strand, _, tags = found
                        start, end, is_plain = int(first) - 1, int(last), tags[:1] != '"'
                    else:
                        name, first, last, _, _, strand, _, _, _, _, _, blocks = found
                        start, end, kind = int(first), int(last), ""
                        is_plain = blocks != "" and " " not in line and '"' not in line
                except ValueError:
                    is_plain = False
                if is_plain and 0 <= start <= end < 10**15 and strand in _STRANDS and kind in types:
                    yield new(Row, (name, start, end, strand, kind, found, number))
                    continue
            line = cells.trimmed(line)
            if line == "##FASTA" or (line.startswith(">") and self.is_gff):
                return
            try:
                row = self._row(line, number)
            except ValueError as error:
                self._refuse_other_formats(line)
                tabs = "" if "\t" in line or "tabs" in str(error) else " (the line has no tabs)"
                raise self.error(number, f"{error}{tabs}") from None
            if row:
                if row.is_whole_sequence:
                    self._describe_sequence(row)
                elif row.type not in _WHOLE_SEQUENCE_TYPES:
                    types.setdefault(row.type, number)
                if row.seqid == found[0] and row.seqid[:1] not in '#">':
                    names.add(row.seqid)
                yield row

    def error(self, line: int, cause: object) -> DataError:
        return DataError(f"{label(self._path)}, line {line}: {cause}")

    def refuse_mistyped(self, is_read: Callable[[str], object]) -> None:
        """Call this last. Rows of a type that is not read are passed over, so a typo loses them."""
        if slip := mistyped(self.types, is_read):
            wrong, right = slip
            cause = f"the type {wrong!r} is not known. Is it {right!r}, as on line"
            raise self.error(self.types[wrong], f"{cause} {self.types[right]}?")

    def _row(self, line: str, number: int) -> Row | None:
        found = cells.split_cells(line)
        if not any(found):
            return None
        if found[0].startswith("#"):
            if not self.is_gff and "\t" in line and found[0] in self._sequences:
                with suppress(ValueError):
                    row = _bed_row(found, number)
                    self.is_gff = False
                    return row
            with suppress(ValueError):  # then it is only a comment
                self.header.read(line)
            return None
        is_gff = self.is_gff
        if is_gff is None:
            is_gff = len(found) >= 8 and found[6] in (*_STRANDS, "?") and found[5] not in ("+", "-")
            is_gff = is_gff and not found[2].isdecimal()
        if is_gff and "\t" not in line:
            found[8:] = line.split(None, 8)[8:]
        try:
            row = _gff_row(found, number) if is_gff else _bed_row(found, number)
        except ValueError:
            if _is_heading(found):  # files joined by `cat` have them in the middle
                return None
            raise
        self.is_gff = is_gff
        return row

    def _refuse_other_formats(self, line: str) -> None:
        if self.is_gff is not None:
            return
        source = label(self._path)
        if line.startswith(">"):
            raise FastaGiven(f"{source}: this is FASTA; GFF3, GTF or BED is needed here")
        if _HTML.match(line):
            raise DataError(f"{source}: this is an HTML page; download the file itself")
        if "\0" in line:
            raise DataError(
                f"{source} is not text: save a workbook as tab-delimited text, "
                "and convert bigBed with bigBedToBed"
            )

    def _describe_sequence(self, row: Row) -> None:
        tags = row.tags()
        names = tags.get("alias", "").split(",")
        if tags.get("genome") != "genomic":  # NCBI's loose scaffolds name a chromosome too
            names += [tags.get("name", ""), tags.get("chromosome", "")]
        self.aliases[row.seqid] = [name for name in names if name]
        if tags.get("is_circular") == "true":
            self.header.circular.append(row.seqid)
            self.header.lengths[row.seqid] = row.end


def _gff_row(found: list[str], number: int) -> Row:
    if len(found) < 8 or not found[2]:
        raise ValueError(f"a GFF row has 9 columns, and this one has {sum(map(bool, found))}")
    start, end = cells.span(found[3], found[4], 1)
    found = [*found, ""][:9]
    return Row(unescape(found[0]), start, end, cells.strand(found[6]), found[2], found, number)


def _bed_row(found: list[str], number: int) -> Row:
    if len(found) < 3:
        text = " ".join(found)[:40]
        raise ValueError(f"expected GFF3, GTF or BED with tabs between the columns, found {text!r}")
    start, end = cells.span(found[1], found[2], 0)
    strand = cells.strand(found[5]) if len(found) > 5 else "."
    return Row(found[0], start, end, strand, "", found, number)


def _is_heading(found: list[str]) -> bool:
    """A line for a browser, which miRDeep2 breaks in two, or the names of the columns."""
    if len(found) > 2 and found[1][:1].isdecimal():
        return False
    if re.match(r"(track|browser)\b|\w+=", found[0]):
        return True
    starts = [cell for cell in found[1:4] if _START_HEADING.fullmatch(cell)]
    return len(found) > 2 and bool(starts) and not any(x.isdecimal() for x in found[1:5])

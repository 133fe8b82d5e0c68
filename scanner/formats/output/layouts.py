"""The choice of an output format and order."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scanner.errors import UsageError
from scanner.formats.output.suffixes import promised_format

FORMATS = ("gff3", "bed", "tsv", "fasta", "mature", "counts", "ncbi", "mirbase")
ORDERS = ("position", "rank")

# The kind of file that a format is, where that is not its own name.
_KINDS = {"mature": "fasta", "counts": "tsv", "ncbi": "gff3", "mirbase": "gff3"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """How hits are written."""

    format: str = "gff3"
    sort: str = "position"
    track_line: bool = False

    @classmethod
    def of(cls, path: str | Path, format: str | None, sort: str, track_line: bool) -> Self:
        """With no `format`, the name of the output decides."""
        layout = cls(format or format_of(path), sort, track_line)
        if (promised := promised_format(path)) and promised != layout.kind:
            log.warning(f"{path} is named as {promised.upper()}, and will hold --format {format}")
        return layout

    @property
    def kind(self) -> str:
        """The kind of file: gff3, bed, tsv or fasta."""
        return _KINDS.get(self.format, self.format)

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise UsageError(f"the format must be one of {', '.join(FORMATS)}, not {self.format}")
        if self.sort not in ORDERS:
            raise UsageError(f"the order must be {' or '.join(ORDERS)}, not {self.sort}")
        if self.track_line and self.format != "bed":
            raise UsageError("a track line goes with BED alone: add --format bed")


def format_of(path: str | Path) -> str:
    """The format that a file's name asks for.

    >>> format_of("hits.bed.gz"), format_of("hits")
    ('bed', 'gff3')
    """
    format = promised_format(path) or "gff3"
    if format not in FORMATS:
        raise UsageError(
            f"the name {path} promises {format.upper()}, which mirscan does not write: end it in "
            ".gff, .bed, .fa, or .tsv for a spreadsheet"
        )
    return format

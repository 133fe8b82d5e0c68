"""The choice of an output format and order."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scanner.errors import UsageError

FORMATS = ("gff3", "bed", "tsv", "fasta", "mature", "counts", "ncbi", "mirbase")
ORDERS = ("position", "rank")
BGZIP_SUFFIXES = (".gz", ".bgz")

_COMPRESSED_SUFFIXES = (*BGZIP_SUFFIXES, ".bz2", ".xz", ".zst")
_FORMAT_OF = {".bed": "bed", ".tsv": "tsv", ".fa": "fasta", ".fna": "fasta", ".fasta": "fasta"}


@dataclass(frozen=True)
class Layout:
    """How hits are written."""

    format: str = "gff3"
    sort: str = "position"
    track_line: bool = False

    @classmethod
    def of(cls, path: str | Path, format: str | None, sort: str, track_line: bool) -> Self:
        """With no `format`, the name of the output decides."""
        return cls(format or format_of(path), sort, track_line)

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise UsageError(f"the format must be one of {', '.join(FORMATS)}, not {self.format}")
        if self.sort not in ORDERS:
            raise UsageError(f"the order must be {' or '.join(ORDERS)}, not {self.sort}")
        if self.track_line and self.format != "bed":
            raise UsageError("a track line goes with BED alone: add --format bed")


def format_of(path: str | Path) -> str:
    """The format that a file's name suggests.

    >>> format_of("hits.bed.gz"), format_of("hits")
    ('bed', 'gff3')
    """
    name = Path(str(path).lower())
    if name.suffix in _COMPRESSED_SUFFIXES:
        name = Path(name.stem)
    return _FORMAT_OF.get(name.suffix, "gff3")

"""The directives at the top of a GFF3, written and read. docs/formats.md lists them."""

import heapq
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote, unquote

from scanner.formats.fields import finite
from scanner.formats.names import examples, series_of
from scanner.hits import Cutoffs, Hit, LibraryCounts, Scan, Series

FORMAT_VERSION = 1
# The header names this many sequences, the longest, besides those that hold hits.
LISTED_SEQUENCES = 50
_ONCE_LISTED = 10_000  # by release 0.1.0, which said nothing of the rest

_SETTINGS = (
    *("mirscan-format", "mirscan-version", "model", "weights", "clade", "bases", "min-score"),
    *("max-mfe", "top", "default-min-score", "conserved-families", "hits"),
    *("prefix", "locus-tag"),
)
_BREAKING = re.compile(r"^[#>]|%(?=[0-9A-Fa-f]{2})|[\s\x00-\x1f\x7f]")
_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,\udc80-\udcff]")

log = logging.getLogger(__name__)


def _encode(match: re.Match[str]) -> str:
    return quote(match[0], errors="surrogateescape")


@lru_cache(maxsize=1024)
def escape_name(name: str) -> str:
    """A name for the first column or a directive.

    tabix, bedtools and IGV don't decode it, so only what would break the line is encoded.

    >>> escape_name("smp#1#chr2R"), escape_name("#1")
    ('smp#1#chr2R', '%231')
    """
    return _BREAKING.sub(_encode, name)


def escape_value(value: str) -> str:
    return _RESERVED.sub(_encode, value)


def unescape(text: str) -> str:
    return unquote(text, errors="surrogateescape") if "%" in text else text


def header_lines(scan: Scan) -> Iterator[str]:
    families = ",".join(escape_name(x).replace(",", "%2C") for x in scan.conserved_families)
    settings = (
        *(FORMAT_VERSION, escape_name(scan.version), escape_name(scan.model)),
        *(escape_name(scan.weights), scan.clade, scan.bases, scan.cutoffs.min_score),
        *(scan.cutoffs.max_mfe, scan.cutoffs.top, scan.default_min_score, families, len(scan.hits)),
        *(scan.prefix, scan.locus_tag),
    )
    used = dict.fromkeys(hit.seqid for hit in scan.hits)
    if encoded := [name for name in used if escape_name(name) != name]:
        log.warning(
            f"GFF3 has to percent-encode the sequence names {examples(encoded)}, and so tabix, "
            "bedtools and IGV will not match them to the genome's; renaming them avoids that"
        )
    yield "##gff-version 3\n"
    for key, value in zip(_SETTINGS, settings, strict=True):
        if value not in (None, ""):
            yield f"#!{key} {value}\n"
    for x in scan.libraries:
        yield f"#!library {escape_name(x.name)} {x.reads} {x.sized} {x.placed}\n"
    yield from (f"{line}\n" for line in scan.extra)
    for name, start, end in scan.regions:
        yield f"#!region {escape_name(name)} {start + 1} {end}\n"
    # The longest of the listed are the longest of all, so a filtered file lists the same.
    listed = set(heapq.nlargest(LISTED_SEQUENCES, scan.lengths, key=scan.lengths.__getitem__))
    rest = {name: length for name, length in scan.lengths.items() if length and name not in listed}
    for s in scan.series or series_of(rest):
        names = f" {escape_name(s.first)} {escape_name(s.last)}" if s.first else ""
        yield f"#!sequences {s.count} {s.longest}{names}\n"
    listed.update((hit.seqid for hit in scan.hits), (name for name, _, _ in scan.regions))
    yield from (f"#!circular {escape_name(name)}\n" for name in scan.circular if name in listed)
    for name, length in scan.lengths.items():
        if length and name in listed:
            yield f"##sequence-region {escape_name(name)} 1 {length}\n"


@dataclass
class Header:
    """What the comment lines of any GFF say."""

    settings: dict[str, str] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)
    regions: list[tuple[str, int, int]] = field(default_factory=list)
    libraries: list[LibraryCounts] = field(default_factory=list)
    circular: list[str] = field(default_factory=list)
    listed_series: list[Series] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    # Sums over the scans in the file, which may have been joined:
    scans: int = 0
    bases: int = 0
    hits: int = 0

    def read(self, line: str) -> None:
        """Take in a line that starts with #. Raises ValueError if it is a damaged directive."""
        match line.split():
            case ["##sequence-region", name, _, end]:
                self.lengths[unescape(name)] = _count(end)
            case ["#!region", name, start, end]:
                self.regions.append((unescape(name), _count(start) - 1, _count(end)))
            case ["#!library", name, reads, sized, placed]:
                counts = map(_count, (reads, sized, placed))
                self.libraries.append(LibraryCounts(unescape(name), *counts))
            case ["#!sequences", count, longest, *names] if len(names) in (0, 2):
                series = Series(_count(count), _count(longest), *map(unescape, names))
                self.listed_series.append(series)
            case ["#!circular", name]:
                self.circular.append(unescape(name))
            case [key, value] if key.startswith("#!") and key[2:] in _SETTINGS:
                self.settings[key[2:]] = value
                self.scans += key == "#!mirscan-format"
                self.bases += _count(value) if key == "#!bases" else 0
                self.hits += _count(value) if key == "#!hits" else 0
            case ["##gff-version" | "###" | "##FASTA", *_]:
                pass
            case [key, *_] if key.startswith(("##", "#!")):
                self.extra.append(line.strip())

    @property
    def series(self) -> tuple[Series, ...]:
        """The short sequences that were scanned, which `lengths` may lack."""
        if self.listed_series or not self.scans or len(self.lengths) < _ONCE_LISTED:
            return tuple(self.listed_series)
        shorter = sorted(self.lengths.values())[:-LISTED_SEQUENCES]
        return (Series(len(shorter), shorter[-1]),)

    def scan(self, hits: tuple[Hit, ...]) -> Scan:
        """Raises KeyError for a missing line, and ValueError for a damaged one."""
        settings = self.settings
        families = settings.get("conserved-families", "").split(",")
        return Scan(
            hits=hits,
            version=unescape(settings["mirscan-version"]),
            model=unescape(settings["model"]),
            clade=settings["clade"],
            bases=int(settings["bases"]),
            lengths=self.lengths,
            cutoffs=Cutoffs(
                min_score=finite(settings["min-score"]) if "min-score" in settings else None,
                max_mfe=finite(settings["max-mfe"]) if "max-mfe" in settings else None,
                top=int(settings["top"]) if "top" in settings else None,
            ),
            default_min_score=finite(settings["default-min-score"]),
            conserved_families=tuple(unescape(family) for family in families if family),
            regions=tuple(self.regions),
            libraries=tuple(self.libraries),
            circular=tuple(self.circular),
            weights=unescape(settings.get("weights", "")),
            prefix=settings.get("prefix", ""),
            locus_tag=settings.get("locus-tag", ""),
            extra=tuple(self.extra),
            series=self.series,
        )

    def miscount(self, source: str, hits: int) -> str | None:
        """A warning, if the file is a scan and no longer has the hits that it was written with."""
        if "hits" not in self.settings or hits == self.hits:
            return None
        return (
            f"{source} was written with {self.hits:,} hits and now has {hits:,}: "
            "it was edited or cut short"
        )


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise ValueError(f"expected a whole number, not {text[:30]!r}")
    return int(text)

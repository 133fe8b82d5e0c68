"""Loci from anyone's GFF or BED: known miRNAs, or the calls of any tool."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanner.errors import DataError
from scanner.formats.gff_header import unescape
from scanner.formats.names import examples
from scanner.formats.text import as_text, open_bytes, read_lines
from scanner.hits import Hit

# GFF types that mean a hairpin. A file is read by the first of these that it has: where there is
# no other, as in Ensembl, a `miRNA` row is the hairpin.
HAIRPIN_TYPES = (
    "pre_mirna",
    "mirna_primary_transcript",
    "mirna_hairpin",
    "primary_transcript",
    "mirna_gene",
    "microrna",
    "mirna",
)
_ARM_TYPES = ("mirna", "mature_mirna", "mirna-star")
_WHOLE_SEQUENCE_TYPES = ("region", "chromosome", "scaffold", "contig")
_TAG = re.compile(r"(?:^|;) *(ID|Name|Derives_from|Parent|rank)=([^;]*)")
_MOST_DIGITS = 15
_BED_HEADINGS = ("start", "chromstart", "begin")

_Row = tuple[str, int, int, str, str, float | None, int]  # a Locus, up to its arms


@dataclass(frozen=True, slots=True)
class Locus:
    """A hairpin's place. Coordinates are 0-based and half-open."""

    seqid: str
    start: int
    end: int
    strand: str = "."  # either strand, or unknown
    name: str = ""
    score: float | None = None
    rank: int = 0  # breaks ties of score
    arm_starts: frozenset[int] = frozenset()  # the 5' ends of its mature arms
    neutral: bool = False  # a call here counts neither way
    own_family: bool = False  # of a family that training never saw

    @property
    def length(self) -> int:
        return self.end - self.start

    def __str__(self) -> str:
        place = f"{self.seqid}:{self.start + 1}-{self.end}"
        if not self.seqid:  # a known hairpin that could not be placed
            return self.name
        return f"{self.name} at {place}" if self.name else place


@dataclass
class Annotation:
    loci: list[Locus] = field(default_factory=list)
    lengths: dict[str, int] = field(default_factory=dict)  # of the sequences in a GFF's header
    bases: int | None = None  # scanned, if mirscan wrote the file
    regions: list[tuple[str, int, int]] = field(default_factory=list)  # of a --region scan


class FastaGiven(DataError):
    """The file holds sequences, not coordinates."""


def locus_of(hit: Hit) -> Locus:
    starts = frozenset(_five_prime(arm.start, arm.end, hit.strand) for arm in hit.arms)
    return Locus(hit.seqid, hit.start, hit.end, hit.strand, hit.id, hit.score, hit.rank, starts)


def read_annotation(path: str | Path, any_type: bool = False) -> Annotation:
    """Read GFF or BED, told apart by their content.

    A GFF gives its hairpins. If it has none, `any_type` takes its other rows in their place.
    """
    annotation, gff = Annotation(), _GffRows()
    is_gff = None
    for number, line in read_lines(path):
        line = line.strip()
        if line == "##FASTA":
            break
        if line.startswith("#"):
            _read_directive(line.split(), annotation)
            continue
        if not line:
            continue
        fields = _fields(line)
        if is_gff is None:
            if line.startswith(">"):
                raise FastaGiven(f"{path}: this is FASTA; GFF3 or BED is needed here")
            if _is_heading(fields):
                continue
            is_gff = len(fields) >= 8 and fields[6] in ("+", "-", ".", "?")
            is_gff = is_gff and not fields[2].isdecimal()
        try:
            if is_gff:
                gff.add(fields)
            else:
                annotation.loci.append(_bed_locus(fields))
        except ValueError as error:
            if not _is_heading(fields):  # files joined by `cat` have them in the middle
                raise DataError(f"{path}, line {number}: {error}") from None
    if is_gff:
        annotation.loci = gff.hairpins(path, any_type)
    return annotation


def is_gff_file(path: str | Path) -> bool:
    """Whether a file starts as GFF3 does. A pipe cannot be read twice, and so never does."""
    if not Path(path).is_file():
        return False
    with open_bytes(path) as content:
        return as_text(content).read(100).lstrip().startswith("##gff-version")


def _read_directive(words: list[str], annotation: Annotation) -> None:
    with suppress(ValueError):  # then it is only a comment
        match words:
            case ["##sequence-region", name, _, end]:
                annotation.lengths[unescape(name)] = _whole(end, "the end")
            case ["#!region", name, start, end]:
                annotation.regions.append((unescape(name), *_span(start, end, 1)))
            case ["#!bases", count]:  # scans may have been joined
                annotation.bases = (annotation.bases or 0) + _whole(count, "the count")


def _fields(line: str) -> list[str]:
    fields = [x.strip() for x in line.split("\t")] if "\t" in line else line.split(None, 8)
    # R and spreadsheets quote fields. Quotes around the first alone are part of a name.
    if '"' in line and any(x.startswith('"') for x in fields[1:]):
        return [x.strip('"') for x in fields]
    return fields


def _is_heading(fields: list[str]) -> bool:
    if fields[0].split(" ")[0] in ("track", "browser"):
        return len(fields) < 2 or not fields[1].isdecimal()
    return len(fields) > 2 and fields[1].lower() in _BED_HEADINGS


def _five_prime(start: int, end: int, strand: str) -> int:
    return end - 1 if strand == "-" else start


def _whole(text: str, what: str) -> int:
    if not text.isdecimal() or len(text) > _MOST_DIGITS:
        raise ValueError(f"{what} must be a whole number, not {text[:30]!r}")
    return int(text)


def _score(text: str) -> float | None:
    if text in (".", ""):
        return None
    try:
        score = float(text)
    except ValueError:
        score = math.nan
    if math.isnan(score):
        raise ValueError(f"the score must be a number or '.', not {text[:30]!r}")
    return score


def _strand(text: str) -> str:
    if text not in ("+", "-", ".", "?", ""):
        raise ValueError(f"the strand must be +, - or '.', not {text[:30]!r}")
    return text if text in ("+", "-") else "."


def _span(start: str, end: str, origin: int) -> tuple[int, int]:
    span = _whole(start, "the start") - origin, _whole(end, "the end")
    if not 0 <= span[0] <= span[1]:
        raise ValueError(f"{start} to {end} is not a range that counts from {origin}")
    return span


def _bed_locus(fields: list[str]) -> Locus:
    """BED3 to BED12, or BED6 with the three more columns of a truth file."""
    if len(fields) < 3:
        found = " ".join(fields)[:40]
        raise ValueError(f"expected GFF3 or BED with tabs between the columns, found {found!r}")
    seqid, start, end, name, score, strand, status, family, arms = (fields + [""] * 6)[:9]
    locus = Locus(seqid, *_span(start, end, 0), _strand(strand), name, _score(score))
    if status not in ("gene", "neutral"):
        return locus
    positions = (x for x in arms.split(",") if x not in (".", ""))
    starts = frozenset(_whole(x, "an arm's 5' end") for x in positions)
    return replace(
        locus, arm_starts=starts, neutral=status == "neutral", own_family=family == "own"
    )


class _GffRows:
    """Collects rows in any order, and then joins the arms to their hairpins."""

    def __init__(self) -> None:
        self.by_type: dict[str, list[tuple[str, _Row]]] = defaultdict(list)  # with their IDs
        self.arms: dict[tuple[str, str], set[int]] = defaultdict(set)  # by sequence and hairpin ID
        self.has_hairpins = False

    def add(self, fields: list[str]) -> None:
        if len(fields) < 8:
            raise ValueError(f"a GFF row has 9 columns, and this one has {len(fields)}")
        seqid, kind, strand = unescape(fields[0]), fields[2], fields[6]
        start, end = _span(fields[3], fields[4], 1)
        kind = kind.lower()
        if kind not in HAIRPIN_TYPES and kind not in _ARM_TYPES and self.has_hairpins:
            return
        tags = dict(_TAG.findall(fields[8])) if len(fields) > 8 else {}
        identifier = tags.get("ID", "")
        if kind in _ARM_TYPES:
            # MirGeneDB links its rows by name alone: X_5p and X_3p* belong to X_pre.
            by_name = identifier.rpartition("_")[0] + "_pre"
            for parent in (tags.get("Derives_from") or tags.get("Parent") or by_name).split(","):
                self.arms[seqid, parent].add(_five_prime(start, end, strand))
        self.has_hairpins |= kind in HAIRPIN_TYPES
        name = unescape(tags.get("Name", identifier))
        rank = int(tags["rank"]) if tags.get("rank", "").isdecimal() else 0
        row = seqid, start, end, _strand(strand), name, _score(fields[5]), rank
        self.by_type[kind].append((identifier, row))

    def hairpins(self, path: str | Path, any_type: bool) -> list[Locus]:
        kinds = [x for x in HAIRPIN_TYPES if x in self.by_type][:1]
        kinds = kinds or [x for x in self.by_type if x not in _WHOLE_SEQUENCE_TYPES]
        if len(kinds) > 1 and not any_type:
            raise DataError(
                f"{path}: no row has a hairpin's type, such as pre_miRNA or "
                f"miRNA_primary_transcript; its types are {examples(kinds)}"
            )
        return [
            Locus(*row, frozenset(self.arms.get((row[0], identifier), ())))
            for kind in kinds
            for identifier, row in self.by_type[kind]
        ]

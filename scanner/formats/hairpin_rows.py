"""Which rows of a GFF3 or GTF are miRNA hairpins, and which are their arms."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from scanner.errors import DataError
from scanner.formats.gff_header import Header
from scanner.formats.names import examples
from scanner.formats.rows import Row
from scanner.formats.text import label

SHORTEST_HAIRPIN = 40  # nt; anything shorter is an arm

# The GFF types of a miRNA's rows, from the closest to the hairpin. A gene often has a row of
# several. Ensembl's `miRNA` is a hairpin and miRBase's an arm, so its length decides.
_LEVELS = (
    "pre[_-]?mirna|(mirna_)?(hairpin|precursor)|precursor_mirna|mirna_stem_?loop",
    "(mirna_)?primary_transcript|pri[_-]?mirna",
    r"(\w{3,4}-)?(mir[-_\d]|let-7|lin-4|lsy-6|bantam).*",  # Infernal gives the family
    r"([a-z]+_)?(microrna|mirna)([_-]star)?|mirtron",
    "mirna_gene",
)
_ARM_LEVEL = 3  # the first that may be an arm
# These types are a miRNA's only if an attribute says so.
_VAGUE_TYPES = ("transcript", "ncrna", "nc_rna", "precursor_rna", "gene", "ncrna_gene", "exon")
_BIOTYPE_TAGS = (
    *("transcript_biotype", "transcript_type", "biotype", "gene_biotype", "gene_type"),
    "ncrna_class",
)
_MIRNA_BIOTYPES = ("mirna", "pre_mirna", "primary_transcript", "mirna_primary_transcript")
_OTHER_TYPES = re.compile(r"(si|pi|t|r|m|sn|sno|lnc_?)rna|cds|exon|utr|_locus$")
_NAME_TAGS = ("name", "gene_name", "id", "gene_id")
_NEAREST = 20  # hairpins tried for an arm that names none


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
    shared_family: bool = False  # of one that it did see
    family: str = ""  # that a call was given

    @property
    def length(self) -> int:
        return self.end - self.start

    def __str__(self) -> str:
        place = f"{self.seqid}:{self.start + 1}-{self.end}"
        if not self.seqid:  # a known hairpin that could not be placed
            return self.name
        return f"{self.name} at {place}" if self.name else place


def five_prime(start: int, end: int, strand: str) -> int:
    return end - 1 if strand == "-" else start


@lru_cache(maxsize=1024)
def _level_of_type(kind: str) -> int | None:
    return next((n for n, x in enumerate(_LEVELS) if re.fullmatch(x, kind)), None)


def may_be_mirna(kind: str) -> bool:
    """Whether a row of this type can be a miRNA's."""
    return _level_of_type(kind.lower()) is not None or kind.lower() in _VAGUE_TYPES


def biotype_in(tags: dict[str, str]) -> str | None:
    return next((tags[x] for x in _BIOTYPE_TAGS if x in tags), None)


def is_mirna_row(row: Row) -> bool:
    """Whether it is a miRNA's gene, transcript, hairpin or arm."""
    return _level(row, row.type.lower()) is not None


def _is_mirna(row: Row) -> bool | None:
    """What the row's attributes say, if anything."""
    tags = row.tags()
    if "mirna" in tags and row.cells[1] == "ShortStack":
        return tags["mirna"] == "Y"
    biotype = biotype_in(tags)
    return None if biotype is None else biotype.lower() in _MIRNA_BIOTYPES


def _level(row: Row, kind: str) -> int | None:
    """How far the row is from the hairpin itself; None if it is no miRNA's."""
    if (level := _level_of_type(kind)) is not None:
        return None if kind == "primary_transcript" and _is_mirna(row) is False else level
    if kind in _VAGUE_TYPES:
        text = row.attributes.lower()
        is_named = ("mirna" in text or "primary_transcript" in text) and _is_mirna(row)
        if is_named or row.cells[1] == "miRNA":  # older GTF has the biotype as its source
            return len(_LEVELS) + _VAGUE_TYPES.index(kind)
    return None


def _locus(row: Row) -> tuple[str, Locus]:
    """With its ID."""
    tags = row.tags()
    name = next((tags[x] for x in _NAME_TAGS if x in tags), "")
    if tags.get("gbkey"):  # NCBI's Name is an accession
        name = tags.get("gene", name)
    rank = tags.get("rank", "")
    locus = Locus(
        *row[:4],
        name,
        row.score(),
        int(rank) if rank.isdecimal() else 0,
        family=tags.get("family", ""),
    )
    return tags.get("id", ""), locus


class Hairpins:
    """Collects rows in any order, and then gives one locus for each hairpin, with its arms."""

    def __init__(self) -> None:
        self.other_types: dict[str, bool] = {}  # whether each is plainly something else
        self._levels: dict[int, list[tuple[str, Locus]]] = defaultdict(list)
        self._arms: list[tuple[str, int, int, str, str]] = []  # a place, and its parents' IDs
        self._unknown: list[Row] = []  # while all rows have one type, which may mean a hairpin

    def add(self, row: Row) -> None:
        kind = row.type.lower()
        level = _level(row, kind)
        if level is None:
            if kind not in self.other_types:
                is_other = bool(_OTHER_TYPES.search(kind)) or _is_mirna(row) is False
                self.other_types[kind] = is_other
            if len(self.other_types) == 1 and not self.other_types[kind]:
                row.score()  # a fault in it is reported while its line is known
                self._unknown.append(row)
        elif row.end - row.start < SHORTEST_HAIRPIN and level >= _ARM_LEVEL:
            tags = row.tags()
            # MirGeneDB links its rows by name alone: X_5p and X_3p* belong to X_pre.
            by_name = tags.get("id", "").rpartition("_")[0] + "_pre"
            self._arms.append((*row[:4], tags.get("derives_from") or tags.get("parent", by_name)))
        else:
            self._levels[level].append(_locus(row))

    def loci(self, path: str | Path, header: Header) -> list[Locus]:
        if self._levels:
            circles = {x: header.lengths[x] for x in header.circular if x in header.lengths}
            loci = self._with_arms(self._closest(), circles)
            return [_turned(x, circles[x.seqid]) if x.seqid in circles else x for x in loci]
        if self._arms:
            return [Locus(*arm[:4]) for arm in self._arms]
        if len(self.other_types) > 1 and not all(self.other_types.values()):
            raise DataError(f"{label(path)}: {no_hairpin_among(list(self.other_types))}")
        return [_locus(row)[1] for row in self._unknown]

    def _closest(self) -> list[tuple[str, Locus]]:
        """Without the rows that lie around a row of a closer level, and so are the same gene."""
        kept: list[tuple[str, Locus]] = []
        for level in sorted(self._levels):
            middles = sorted((x.seqid, x.strand, (x.start + x.end) // 2) for _, x in kept)
            for identifier, x in self._levels[level]:
                first, last = (
                    bisect_left(middles, (x.seqid, x.strand, n)) for n in (x.start, x.end)
                )
                if first == last:
                    kept.append((identifier, x))
        return kept

    def _with_arms(self, named: list[tuple[str, Locus]], circles: dict[str, int]) -> list[Locus]:
        """An arm belongs to the hairpin that it names, if it lies there, or else to the nearest.

        miRBase gives the arms of a gene's copies one parent, and GTF gives none.
        """
        loci = [locus for _, locus in named]
        by_id = {(x.seqid, identifier): n for n, (identifier, x) in enumerate(named) if identifier}
        order = sorted((x.seqid, x.strand, x.start, n) for n, x in enumerate(loci))
        starts = defaultdict(list)
        for seqid, start, end, strand, parents in self._arms:
            numbers = [by_id[seqid, x] for x in parents.split(",") if (seqid, x) in by_id]
            middle = (start + end) // 2
            for n in chain(numbers, _before(order, seqid, strand, middle)):
                turn = circles.get(seqid, 0) if middle < loci[n].start else 0
                if loci[n].start <= middle + turn < loci[n].end:
                    starts[n].append(five_prime(start, end, strand) + turn)
                    break
        for n, positions in starts.items():
            loci[n] = replace(loci[n], arm_starts=frozenset(positions))
        return loci


def _before(
    order: list[tuple[str, str, int, int]], seqid: str, strand: str, position: int
) -> Iterator[int]:
    """The numbers of the last few hairpins that start on this strand by `position`."""
    first, after = (bisect_left(order, (seqid, strand, x)) for x in (0, position + 1))
    yield from (x[3] for x in reversed(order[max(after - _NEAREST, first) : after]))


def no_hairpin_among(types: list[str]) -> str:
    return (
        "no row has a hairpin's type, such as pre_miRNA or miRNA_primary_transcript, or the "
        f"biotype miRNA; its types are {examples(types)}"
    )


def _turned(locus: Locus, length: int) -> Locus:
    """A locus on a circle, on the side of the origin that holds its middle."""
    if locus.start + locus.end < 2 * length:
        return locus
    arm_starts = frozenset(x - length for x in locus.arm_starts)
    return replace(locus, start=locus.start - length, end=locus.end - length, arm_starts=arm_starts)

"""The genes around the hits, from one pass over a GFF3, GTF or BED of any size."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from scanner.formats.gff_header import unescape
from scanner.formats.hairpin_rows import biotype_in, is_mirna_row
from scanner.formats.rows import Row

CDS, UTR, NCRNA, INTRON, GENE = "CDS", "UTR", "ncRNA", "intron", "gene"

_EXON, _WHOLE = "exon", "whole"
# What a row is, by its type. GTF leaves the stop codon out of the CDS.
_ROLES = {
    CDS: "cds|(start|stop)_codon",
    UTR: ".*utr3?5?",
    _EXON: ".*exon",
    _WHOLE: ".*(gene|gene_segment|rna|transcript)",
}
_NAME_TAGS = ("gene_name", "name", "gene", "locus_tag", "gene_id", "id")
# Faster than `Row.tags`, for what is needed of every row.
_PARENT = re.compile("Parent=([^;]+)").search
_TRANSCRIPT_ID = re.compile('transcript_id "?([^";]+)').search
_GENE_NAME = re.compile('gene(?:_name)? "([^"]+)').search
_GENE_ID = re.compile('gene_id "?([^";]+)').search
_NO_LINK = "\n"  # which no row holds

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Transcript:
    """A transcript, or a gene, with those of its parts that lie near a hit."""

    start: int
    end: int
    strand: str
    gene: str
    between: str  # what lies between the parts: INTRON, or GENE if they are not known
    parts: Sequence[tuple[int, int, str]] = ()  # CDS, UTR, or the kind of RNA


@dataclass(slots=True)
class _Parts:
    """The rows that have one parent."""

    start: int
    end: int
    strand: str
    gene: str  # as a GTF's row names it
    coding: bool = False


@dataclass
class Surroundings:
    """Collects the rows of one sequence, in any order, and keeps what bears on `spans`."""

    spans: Iterable[Span]
    _parts: dict[str, _Parts] = field(default_factory=dict)  # by their parent's ID
    _near: dict[str, list[Row]] = field(default_factory=dict)  # likewise
    _wholes: dict[str, Row] = field(default_factory=dict)  # by their own ID
    _from_bed: list[Transcript] = field(default_factory=list)
    _link: str = _NO_LINK  # the words by which the last part named its parents
    _parents: list[tuple[str, _Parts]] = field(default_factory=list)

    def __post_init__(self) -> None:
        spans = sorted(self.spans)
        self._starts = [start for start, _ in spans]
        # A row is near if some span that starts before its end reaches past its start.
        self._reach = [-1, *accumulate((end for _, end in spans), max)]

    def add(self, row: Row, role: str) -> None:
        """Raises ValueError if the row is damaged. This runs millions of times, so it is flat."""
        _, start, end, _, kind, cells, _ = row
        is_near = self._reach[bisect_left(self._starts, end)] > start
        if role == _WHOLE:
            if is_near and kind:
                self._wholes[_identifier(row)] = row
            elif is_near:
                self._from_bed.append(_bed_transcript(row))
            return
        if self._link not in cells[8] + ";":  # most rows have the parent of the row before
            self._parents = self._find_parents(row, is_near)
        for key, parts in self._parents:
            if start < parts.start:
                parts.start = start
            if end > parts.end:
                parts.end = end
            if role != _EXON:
                parts.coding = True
            if is_near:
                self._near.setdefault(key, []).append(row)

    def _find_parents(self, row: Row, is_near: bool) -> list[tuple[str, _Parts]]:
        text = row.cells[8]
        match = _PARENT(text) or _TRANSCRIPT_ID(text)
        # With the mark that ends it, or it could be the start of a longer ID.
        self._link = f"{text};"[match.start() : match.end() + 1] if match else _NO_LINK
        # With no parent it is a gene by itself, as a bacterium's CDS may be.
        keys = match[1].split(",") if match else [f"\t{row.line}"] * is_near
        for key in keys:
            if key not in self._parts:
                gene = _GENE_NAME(text) or _GENE_ID(text)
                self._parts[key] = _Parts(row.start, row.end, row.strand, gene[1] if gene else "")
        return [(key, self._parts[key]) for key in keys]

    def transcripts(self) -> Iterator[Transcript]:
        """All but those of miRNAs, which are the hits themselves and not their hosts."""
        yield from self._from_bed
        own = set()
        for key, row in self._wholes.items():
            if is_mirna_row(row):
                own |= {key, _parent(row)}
        for key, parts in self._parts.items():
            if key not in own and self._reach[bisect_left(self._starts, parts.end)] > parts.start:
                rows = self._near.get(key, [])
                if not any(map(is_mirna_row, rows)):
                    yield self._assembled(key, parts, rows)
        # Only a row with nothing below it is its own exon.
        described = {_parent(row) for key, row in self._wholes.items() if key in self._parts}
        for key, row in self._wholes.items():
            if key not in own:
                kind = None if key in self._parts or key in described else _rna_kind(row.type)
                exons = [(row.start, row.end, kind)] if kind else []
                yield Transcript(*row[1:4], _name(self._gene_row(row)), GENE, exons)

    def _assembled(self, key: str, parts: _Parts, rows: list[Row]) -> Transcript:
        whole = self._wholes.get(key)
        described = [whole, self._gene_row(whole)] if whole else rows[:1]
        kinds = (_rna_kind(x) for row in described for x in (row.type, biotype_in(row.tags())) if x)
        exon = UTR if parts.coding else next((x for x in kinds if x and x != NCRNA), NCRNA)
        roles = ((row, role_of(row.type)) for row in rows)
        pieces = [(row.start, row.end, exon if role == _EXON else role) for row, role in roles]
        gene = parts.gene or (_name(described[-1]) if described else "") or unescape(key).strip()
        return Transcript(parts.start, parts.end, parts.strand, gene, INTRON, pieces)

    def _gene_row(self, row: Row) -> Row:
        return self._wholes.get(_parent(row), row)


@lru_cache(maxsize=1024)
def role_of(kind: str) -> str:
    """What a row of this GFF type is to a gene; empty if nothing. A BED row is a whole one."""
    roles = (role for role, types in _ROLES.items() if re.fullmatch(types, kind.lower()))
    return next(roles, "") if kind else _WHOLE


def _rna_kind(kind: str) -> str | None:
    """
    >>> [_rna_kind(x) for x in ("snoRNA", "processed_pseudogene", "mRNA", "gene")]
    ['snoRNA', 'pseudogene', None, None]
    """
    if "pseudogen" in kind:
        return "pseudogene"
    return kind if kind.endswith("RNA") and kind != "mRNA" else None


def _identifier(row: Row) -> str:
    """As its parts spell it. AUGUSTUS gives it with no tag."""
    if match := re.search(r"(?:^|;) *ID=([^;]*)", row.attributes):
        return match[1]
    tags = row.tags()
    if tags.get("transcript_id"):
        return tags["transcript_id"]
    return f"gene\t{tags['gene_id']}" if "gene_id" in tags else row.attributes.strip()


def _parent(row: Row) -> str:
    match = _PARENT(row.attributes)
    return match[1] if match else f"gene\t{row.tags().get('gene_id')}"


def _name(row: Row) -> str:
    tags = row.tags()
    bare = "" if tags or row.attributes == "." else row.attributes.strip()
    return next((tags[x] for x in _NAME_TAGS if tags.get(x)), bare)


def _bed_transcript(row: Row) -> Transcript:
    name = row.cell(3) if row.cell(3) != "." else ""
    if len(row.cells) < 12:
        return Transcript(*row[1:4], name, GENE)
    first, last = row.thick()
    parts = [(start, end, UTR if first < last else NCRNA) for start, end in row.blocks()]
    coding = ((max(start, first), min(end, last)) for start, end, _ in parts)
    return Transcript(*row[1:4], name, INTRON, parts + [(a, b, CDS) for a, b in coding if a < b])

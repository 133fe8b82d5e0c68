"""Loci from anyone's GFF3, GTF or BED: known miRNAs, or the calls of any tool."""

import logging
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanner.formats import cells
from scanner.formats.gff_header import Header
from scanner.formats.hairpin_rows import Hairpins, Locus, five_prime, may_be_mirna
from scanner.formats.rows import FastaGiven, Row, Rows
from scanner.formats.text import as_text, label, open_bytes
from scanner.hits import Hit

__all__ = [
    "Annotation",
    "FastaGiven",
    "Locus",
    "is_gff_file",
    "locus_of",
    "read_annotation",
    "read_calls",
]

log = logging.getLogger(__name__)


@dataclass
class Annotation:
    loci: list[Locus]
    header: Header
    aliases: dict[str, list[str]]  # other names of its sequences
    types: list[str] = field(default_factory=list)  # of a GFF that has rows and no hairpin


def locus_of(hit: Hit) -> Locus:
    starts = frozenset(five_prime(arm.start, arm.end, hit.strand) for arm in hit.arms)
    place = hit.seqid, hit.start, hit.end, hit.strand
    return Locus(*place, hit.id, hit.score, hit.rank, starts, family=hit.family or "")


def read_annotation(
    path: str | Path, any_type: bool = False, sequences: Container[str] = ()
) -> Annotation:
    """The rows of a BED, or the hairpins of a GFF3 or GTF. `any_type` takes all its features.

    `sequences` are names that may start with #, and so look like comments.
    """
    rows, genes, loci = Rows(path, sequences), Hairpins(), []
    pieces: dict[tuple[str, str, str, float | None], list[int]] = defaultdict(list)
    for row in rows:
        try:
            if not row.type:
                loci.append(x := _bed_locus(row))
                if len(row.cells) == 8:
                    pieces[x.seqid, x.name, x.strand, x.score].append(len(loci) - 1)
            elif row.is_whole_sequence:
                continue
            elif any_type:
                loci.append(Locus(*row[:4]))
            else:
                genes.add(row)
        except ValueError as error:
            raise rows.error(row.line, error) from None
    loci = _joined(loci, list(pieces.values()))
    if _ends_in_total(loci):
        name = loci.pop().seqid
        log.warning(f"{label(path)}: left out the last row ({name}), which sums up the others")
    annotation = Annotation(loci, rows.header, rows.aliases)
    if rows.is_gff and not any_type:
        rows.refuse_mistyped(may_be_mirna)
        annotation.loci = genes.loci(path, rows.header)
        annotation.types = [] if annotation.loci else list(genes.other_types)
        if warning := rows.header.miscount(label(path), len(annotation.loci)):
            log.warning(warning)
    return annotation


class _AnyName:
    def __contains__(self, name: object) -> bool:
        return name != "#" and " " not in str(name)


def read_calls(path: str | Path) -> Annotation:
    """A tool's hits, on sequences whose names are not yet known.

    A BED row that starts with # is on a sequence of that name, unless the file has rows on the
    name without the #: then it was commented out.
    """
    annotation = read_annotation(path, sequences=_AnyName())
    names = {x.seqid for x in annotation.loci}
    commented = {x for x in names if x.startswith("#") and x.lstrip("#") in names}
    annotation.loci = [x for x in annotation.loci if x.seqid not in commented]
    return annotation


def is_gff_file(path: str | Path) -> bool:
    """Whether a file starts as GFF3 does. A pipe cannot be read twice, and so never does."""
    if not Path(path).is_file():
        return False
    with open_bytes(path) as content:
        return as_text(content).read(100).lstrip().startswith("##gff-version")


def _bed_locus(row: Row) -> Locus:
    """BED3 to BED12, or BED6 with the three more columns of a truth file."""
    locus = Locus(*row[:4], row.cell(3), row.score())
    status, family, arms = map(row.cell, (6, 7, 8))
    if status not in ("gene", "neutral"):
        return locus
    positions = (x for x in arms.split(",") if x not in (".", ""))
    return replace(
        locus,
        arm_starts=frozenset(cells.whole(x, "an arm's 5' end") for x in positions),
        neutral=status == "neutral",
        own_family=family == "own",
        shared_family=family == "shared",
    )


def _ends_in_total(loci: Sequence[Locus]) -> bool:
    """Whether the last row holds the sums of the others' coordinates, under a name of its own."""
    if len(loci) < 3:
        return False
    *others, last = loci
    sums = sum(x.start for x in others), sum(x.end for x in others)
    is_sum = last.start > 0 and (last.start, last.end) == sums
    return is_sum and all(x.seqid != last.seqid for x in others)


def _joined(loci: list[Locus], namesakes: list[list[int]]) -> list[Locus]:
    """With one locus for the two rows that mirscan's BED gives a hit across a circle's origin."""
    tails = set()
    for group in namesakes:
        if len(group) == 2:
            tail, head = sorted(group, key=lambda number: loci[number].start)
            if loci[tail].start == 0 and loci[tail].name not in ("", "."):
                loci[head] = replace(loci[head], end=loci[head].end + loci[tail].end)
                tails.add(tail)
    return [locus for number, locus in enumerate(loci) if number not in tails]

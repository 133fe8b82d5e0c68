"""Tables for a spreadsheet, R or pandas."""

import re
from collections.abc import Iterable, Iterator, Sequence

from scanner.errors import UsageError
from scanner.formats.fields import FIELDS, SCORE, TERMS, arm_id, hit_fields
from scanner.hits import Hit, Scan

# Scripts count on these places, so any further field goes after them.
FIRST_COLUMNS = (
    *("id", "seqid", "start", "end", "strand", "score", "rank", "family", "mfe", "copies", "guide"),
    *("seed", "arms", "evidence_hairpin", "evidence_family", "evidence_repeat", "evidence_cluster"),
    *("reads_5p", "reads_3p", "precision_5p", "precision_3p", "supported", "sequence", "structure"),
    *("mature_5p", "mature_3p"),
)
_LATER_FIELDS = [x for x in FIELDS if x is not TERMS and x.name not in FIRST_COLUMNS]
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')


def text_cell(text: str) -> str:
    """A user's words, marked as text where a spreadsheet would run them as a formula.

    >>> text_cell("=1+1"), text_cell("chr1")
    ("'=1+1", 'chr1')
    """
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def tsv_line(cells: Iterable[object]) -> str:
    """One row, quoted as in CSV. Pass a user's words through `text_cell` first."""
    texts = list(map(str, cells))
    return "\t".join(map(_quoted, texts) if _NEEDS_QUOTES.search("".join(texts)) else texts) + "\n"


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _columns(hits: Sequence[Hit]) -> list[str]:
    """The later ones come all together, if any hit has a value for one."""
    terms = dict.fromkeys(TERMS.name + term for hit in hits for term in hit.evidence)
    new_terms = [name for name in terms if name not in FIRST_COLUMNS]
    if new_terms or any(hit.name or any(hit_fields(hit, str, _LATER_FIELDS)) for hit in hits):
        return [*FIRST_COLUMNS, "name", *(x.name for x in _LATER_FIELDS), *new_terms]
    return list(FIRST_COLUMNS)


def hit_table(hits: Sequence[Hit]) -> Iterator[str]:
    blank = dict.fromkeys(_columns(hits), "")
    yield tsv_line(blank)
    yield from (tsv_line((blank | _cells(hit)).values()) for hit in hits)


def _cells(hit: Hit) -> dict[str, str]:
    return {
        "id": text_cell(hit.id),
        **({"name": text_cell(hit.name)} if hit.name else {}),
        "seqid": text_cell(hit.seqid),
        "start": str(hit.start + 1),
        "end": str(hit.end),
        "strand": hit.strand,
        "score": SCORE.text(hit.score),
        **dict(hit_fields(hit, text_cell)),
        **{f"mature_{arm.side}": hit.mature(arm) for arm in hit.arms},
    }


def count_table(scan: Scan, hits: Sequence[Hit]) -> Iterator[str]:
    """A row for each arm, and a column for each library."""
    if not scan.libraries:
        raise UsageError(
            "--format counts needs the reads of each library, and this scan has none: "
            "scan with --reads"
        )
    yield tsv_line(["id", *(text_cell(library.name) for library in scan.libraries)])
    none = (0,) * len(scan.libraries)
    for hit in hits:
        counts = (hit.support.counts_5p, hit.support.counts_3p) if hit.support else (none, none)
        for arm, row in zip(hit.arms, counts, strict=True):
            yield tsv_line([text_cell(arm_id(hit, arm)), *(row or none)])

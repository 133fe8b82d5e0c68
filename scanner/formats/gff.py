"""A scan as GFF3, and back. docs/formats.md describes the format."""

import heapq
import logging
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from scanner.errors import DataError
from scanner.formats.fields import hit_fields
from scanner.formats.text import read_lines
from scanner.hits import Arm, Cutoffs, Evidence, Hit, ReadSupport, Scan

FORMAT_VERSION = 1
# The header names this many sequences at most, the longest, besides those that hold hits.
LISTED_SEQUENCES = 10_000

_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,\udc80-\udcff]")
_SEQUENCE = re.compile("[ACGTN]+")
_STRUCTURE = re.compile("[(.)]+")
_ARMS = re.compile(r"(\d+)-(\d+),(\d+)-(\d+)")

log = logging.getLogger(__name__)


def gff_lines(scan: Scan, hits: Sequence[Hit], by_position: bool) -> Iterator[str]:
    """The header, then the rows of `hits`."""
    yield from _header(scan)
    rows = [(hit.seqid, *row) for hit in hits for row in _rows(hit)]
    if by_position:
        # Tabix needs rows in order, and the arms of overlapping hairpins interleave.
        order = {name: number for number, name in enumerate(scan.lengths)}
        rows.sort(key=lambda row: (order[row[0]], row[1]))
    yield from (line for _, _, line in rows)


@lru_cache(maxsize=1024)
def _escape_name(name: str) -> str:
    return quote(name, safe=":^*$@!+?|", errors="surrogateescape").replace("~", "%7E")


def _escape_value(value: str) -> str:
    return _RESERVED.sub(lambda match: _escape_name(match[0]), value)


def _unescape(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def _header(scan: Scan) -> Iterator[str]:
    cutoffs = scan.cutoffs
    directives = {
        "mirscan-format": FORMAT_VERSION,
        "mirscan-version": _escape_name(scan.version),
        "model": _escape_name(scan.model),
        "clade": scan.clade,
        "bases": scan.bases,
        "min-score": cutoffs.min_score,
        "max-mfe": cutoffs.max_mfe,
        "top": cutoffs.top,
        "default-min-score": scan.default_min_score,
        "conserved-families": ",".join(map(_escape_name, scan.conserved_families)) or None,
        "hits": len(scan.hits),
    }
    yield "##gff-version 3\n"
    yield from (f"#!{key} {value}\n" for key, value in directives.items() if value is not None)
    # The longest of the listed are the longest of all, so a filtered file lists the same.
    listed = set(heapq.nlargest(LISTED_SEQUENCES, scan.lengths, key=scan.lengths.__getitem__))
    listed.update(hit.seqid for hit in scan.hits)
    for name, length in scan.lengths.items():
        if length and name in listed:
            yield f"##sequence-region {_escape_name(name)} 1 {length}\n"


def _rows(hit: Hit) -> Iterator[tuple[int, str]]:
    """The start and the line of the hairpin, then of each arm."""
    fields = hit_fields(hit)
    score = fields.pop("score")

    def row(kind: str, span: Hit | Arm, attributes: str) -> tuple[int, str]:
        place = f"{_escape_name(hit.seqid)}\tmirscan\t{kind}\t{span.start + 1}\t{span.end}"
        return span.start, f"{place}\t{score}\t{hit.strand}\t.\t{attributes}\n"

    name = _escape_value(hit.id)
    fields["family"] = _escape_value(fields["family"])
    attributes = ";".join(f"{key}={value}" for key, value in fields.items() if value)
    yield row("pre_miRNA", hit, f"ID={name};Name={name};{attributes}")
    for arm in hit.arms:
        label = f"{name}-{arm.side}"
        role = "guide" if arm.side == hit.guide else "star"
        details = f"arm={arm.side};role={role};sequence={hit.mature(arm)}"
        yield row("miRNA", arm, f"ID={label};Name={label};Derives_from={name};{details}")


def read_scan(path: str | Path) -> Scan:
    """Read a file that mirscan wrote. Only its header and `pre_miRNA` rows matter."""
    directives: dict[str, str] = {}
    lengths: dict[str, int] = {}
    hits: dict[str, Hit] = {}
    for number, line in read_lines(path):
        try:
            if line.startswith("#"):
                _read_directive(line.split(), directives, lengths)
            elif line.strip():
                _check_format(path, directives)
                _read_row(line.strip().split("\t"), lengths, hits)
        except KeyError as error:
            raise DataError(f"{path}, line {number}: no {error} attribute") from error
        except ValueError as error:
            raise DataError(f"{path}, line {number}: {error}") from error
    _check_format(path, directives)
    try:
        scan = _scan(directives, lengths, sorted(hits.values(), key=lambda hit: hit.rank))
        written = int(directives["hits"])
    except KeyError as error:
        raise DataError(f"{path}: the header has no #!{error.args[0]} line") from error
    except ValueError as error:
        raise DataError(f"{path}: the header is damaged: {error}") from error
    if written != len(hits):
        log.warning(
            f"{path} was written with {written:,} hits and now has {len(hits):,}: "
            "it was edited or cut short"
        )
    return scan


def _check_format(path: str | Path, directives: dict[str, str]) -> None:
    version = directives.get("mirscan-format")
    if version is None:
        raise DataError(
            f"{path} has no #!mirscan-format line: give the GFF3 of a scan, with its header"
        )
    if version != str(FORMAT_VERSION):
        raise DataError(
            f"{path} is in format {version}, and this mirscan reads format {FORMAT_VERSION}: "
            "upgrade, or scan again"
        )


def _read_directive(words: list[str], directives: dict[str, str], lengths: dict[str, int]) -> None:
    if words[0] == "##sequence-region":
        if len(words) != 4:
            raise ValueError("##sequence-region needs a name, a start and an end")
        lengths[_unescape(words[1])] = int(words[3])
    elif words[0].startswith("#!") and len(words) == 2:
        if words[0][2:] in directives:
            raise ValueError(f"a second {words[0]} line: scans cannot be joined")
        directives[words[0][2:]] = words[1]


def _read_row(columns: list[str], lengths: dict[str, int], hits: dict[str, Hit]) -> None:
    if len(columns) != 9:
        raise ValueError(f"expected 9 columns separated by tabs, found {len(columns)}")
    if columns[2] != "pre_miRNA":
        return
    hit = _hit(columns)
    if not 0 <= hit.start < hit.end <= lengths.get(hit.seqid, 0):
        raise ValueError(f"{hit.id} lies outside every ##sequence-region of the header")
    if hit.id in hits:
        raise ValueError(f"the ID {hit.id} is used twice")
    hits[hit.id] = hit


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text} is not a number")
    return value


def _hit(columns: list[str]) -> Hit:
    tags = dict(tag.partition("=")[::2] for tag in columns[8].split(";"))
    start, end, score = int(columns[3]) - 1, int(columns[4]), _number(columns[5])
    strand, guide = columns[6], tags["guide"]
    sequence, structure = tags["sequence"], tags["structure"]
    if not 0 <= score <= 1:
        raise ValueError(f"the score {columns[5]} is not between 0 and 1")
    if strand not in ("+", "-") or guide not in ("5p", "3p"):
        raise ValueError("the strand must be + or -, and the guide 5p or 3p")
    if not (_SEQUENCE.fullmatch(sequence) and _STRUCTURE.fullmatch(structure)):
        raise ValueError("the sequence must be DNA, and the structure dots and brackets")
    if not len(sequence) == len(structure) == end - start:
        raise ValueError("the sequence, the structure and the coordinates differ in length")
    return Hit(
        id=_unescape(tags["ID"]),
        rank=int(tags["rank"]),
        seqid=_unescape(columns[0]),
        start=start,
        end=end,
        strand="+" if strand == "+" else "-",
        score=score,
        mfe=_number(tags["mfe"]),
        sequence=sequence,
        structure=structure,
        copies=_number(tags["copies"]),
        family=_unescape(tags.get("family", "")) or None,
        arms=_arms(tags["arms"], start, end, strand),
        guide="5p" if guide == "5p" else "3p",
        evidence=Evidence(
            hairpin=_number(tags["evidence_hairpin"]),
            family=_number(tags["evidence_family"]),
            repeat=_number(tags["evidence_repeat"]),
            cluster=_number(tags["evidence_cluster"]),
        ),
        support=_support(tags) if "supported" in tags else None,
    )


def _arms(text: str, start: int, end: int, strand: str) -> tuple[Arm, Arm]:
    match = _ARMS.fullmatch(text)
    if not match:
        raise ValueError(f"arms={text} is not two spans, such as 1-22,38-59")

    def place(first: int, last: int) -> tuple[int, int]:
        if not 1 <= first <= last <= end - start:
            raise ValueError(f"the arm {first}-{last} is outside its hairpin")
        return (start + first - 1, start + last) if strand == "+" else (end - last, end - first + 1)

    ends = [int(x) for x in match.groups()]
    return Arm("5p", *place(*ends[:2])), Arm("3p", *place(*ends[2:]))


def _support(tags: dict[str, str]) -> ReadSupport:
    return ReadSupport(
        reads_5p=int(tags["reads_5p"]),
        reads_3p=int(tags["reads_3p"]),
        precision_5p=_number(tags["precision_5p"]),
        precision_3p=_number(tags["precision_3p"]),
        supported=tags["supported"] == "yes",
    )


def _scan(directives: dict[str, str], lengths: dict[str, int], hits: list[Hit]) -> Scan:
    families = directives.get("conserved-families", "").split(",")
    return Scan(
        hits=tuple(hits),
        version=_unescape(directives["mirscan-version"]),
        model=_unescape(directives["model"]),
        clade=directives["clade"],
        bases=int(directives["bases"]),
        lengths=lengths,
        cutoffs=Cutoffs(
            min_score=_number(directives["min-score"]) if "min-score" in directives else None,
            max_mfe=_number(directives["max-mfe"]) if "max-mfe" in directives else None,
            top=int(directives["top"]) if "top" in directives else None,
        ),
        default_min_score=_number(directives["default-min-score"]),
        conserved_families=tuple(_unescape(family) for family in families if family),
    )

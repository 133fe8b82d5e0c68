"""Read a scan back from the GFF3 that gff_writer.py wrote."""

import logging
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from scanner.errors import DataError
from scanner.formats.gff_writer import FORMAT_VERSION
from scanner.formats.text import label, read_lines
from scanner.hits import Arm, Cutoffs, Evidence, Hit, ReadSupport, Scan

_SEQUENCE = re.compile("[ACGTN]+")
_STRUCTURE = re.compile("[(.)]+")
_ARMS = re.compile(r"(\d+)-(\d+),(\d+)-(\d+)")

log = logging.getLogger(__name__)


@dataclass
class _Header:
    directives: dict[str, str] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)
    regions: list[tuple[str, int, int]] = field(default_factory=list)

    def read(self, line: str) -> None:
        match line.split():
            case ["##sequence-region", name, _, end]:
                self.lengths[unescape(name)] = int(end)
            case ["#!region", name, start, end]:
                self.regions.append((unescape(name), int(start) - 1, int(end)))
            case [key, value] if key.startswith("#!"):
                if key[2:] in self.directives:
                    raise ValueError(f"a second {key} line: scans cannot be joined")
                self.directives[key[2:]] = value


def unescape(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def read_scan(path: str | Path) -> Scan:
    """Read a file that mirscan wrote. Only its header and `pre_miRNA` rows matter."""
    source, header = label(path), _Header()
    hits: dict[str, Hit] = {}
    for number, line in read_lines(path):
        try:
            if line.startswith("#"):
                header.read(line)
            elif line.strip():
                _check_format(source, header)
                _read_row(line.strip().split("\t"), header.lengths, hits)
        except KeyError as error:
            raise DataError(f"{source}, line {number}: no {error} attribute") from error
        except ValueError as error:
            raise DataError(f"{source}, line {number}: {error}") from error
    _check_format(source, header)
    try:
        scan = _scan(header, sorted(hits.values(), key=lambda hit: hit.rank))
        written = int(header.directives["hits"])
    except KeyError as error:
        raise DataError(f"{source}: the header has no #!{error.args[0]} line") from error
    except ValueError as error:
        raise DataError(f"{source}: the header is damaged: {error}") from error
    if written != len(hits):
        log.warning(
            f"{source} was written with {written:,} hits and now has {len(hits):,}: "
            "it was edited or cut short"
        )
    return scan


def _check_format(source: str, header: _Header) -> None:
    version = header.directives.get("mirscan-format")
    if version is None:
        raise DataError(
            f"{source} has no #!mirscan-format line: give the GFF3 of a scan, with its header"
        )
    if version != str(FORMAT_VERSION):
        raise DataError(
            f"{source} is in format {version}, and this mirscan reads format {FORMAT_VERSION}: "
            "upgrade, or scan again"
        )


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
        id=unescape(tags["ID"]),
        rank=int(tags["rank"]),
        seqid=unescape(columns[0]),
        start=start,
        end=end,
        strand="+" if strand == "+" else "-",
        score=score,
        mfe=_number(tags["mfe"]),
        sequence=sequence,
        structure=structure,
        copies=_number(tags["copies"]),
        family=unescape(tags.get("family", "")) or None,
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


def _scan(header: _Header, hits: list[Hit]) -> Scan:
    directives = header.directives
    families = directives.get("conserved-families", "").split(",")
    return Scan(
        hits=tuple(hits),
        version=unescape(directives["mirscan-version"]),
        model=unescape(directives["model"]),
        clade=directives["clade"],
        bases=int(directives["bases"]),
        lengths=header.lengths,
        cutoffs=Cutoffs(
            min_score=_number(directives["min-score"]) if "min-score" in directives else None,
            max_mfe=_number(directives["max-mfe"]) if "max-mfe" in directives else None,
            top=int(directives["top"]) if "top" in directives else None,
        ),
        default_min_score=_number(directives["default-min-score"]),
        conserved_families=tuple(unescape(family) for family in families if family),
        regions=tuple(header.regions),
    )

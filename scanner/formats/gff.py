"""Read a scan back from the GFF3 that gff_writer.py wrote, in this release or an earlier one."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from scanner.errors import DataError
from scanner.formats.cells import split_cells, trimmed
from scanner.formats.fields import FIELDS, SCORE, TEXT, field_named
from scanner.formats.gff_header import FORMAT_VERSION, Header, unescape
from scanner.formats.text import label, read_lines
from scanner.hits import Arm, Evidence, Hit, ReadSupport, Scan

_ARM_ATTRIBUTES = ("ID", "Name", "Derives_from", "arm", "role", "sequence")

Extra = tuple[tuple[str, str], ...]
Span = tuple[int, int]
_Step = tuple[str, str, str, Callable[[str], Any], bool]

log = logging.getLogger(__name__)


def read_scan(path: str | Path) -> Scan:
    """Read a file that mirscan wrote: its header, its hairpins, and what others added to them."""
    source, rows = label(path), _Rows()
    checked = False
    for number, line in read_lines(path):
        try:
            if checked and "\tmiRNA\t" in line and line.count(";") < len(_ARM_ATTRIBUTES):
                continue  # the hairpin's row says all that this arm's does
            line = trimmed(line)
            if line.startswith("#"):
                rows.header.read(line)
                if rows.header.scans > 1:
                    raise ValueError("a second #!mirscan-format line: scans cannot be joined")
            elif line.startswith(">") and checked:  # a genome may follow the rows
                break
            elif line:
                checked = checked or _check_format(source, rows.header)
                rows.read(split_cells(line) if line.endswith('"') else line.split("\t"))
        except KeyError as error:
            raise DataError(f"{source}, line {number}: no {error} attribute") from error
        except ValueError as error:
            raise DataError(f"{source}, line {number}: {error}") from error
    _check_format(source, rows.header)
    try:
        scan = rows.header.scan(rows.ranked())
    except KeyError as error:
        raise DataError(f"{source}: the header has no #!{error.args[0]} line") from error
    except ValueError as error:
        raise DataError(f"{source}: the header is damaged: {error}") from error
    if warning := rows.header.miscount(source, len(scan.hits)):
        log.warning(warning)
    return scan


def _check_format(source: str, header: Header) -> bool:
    version = header.settings.get("mirscan-format")
    if version is None:
        raise DataError(
            f"{source} has no #!mirscan-format line: give the GFF3 of a scan, with its header"
        )
    if version not in map(str, range(1, FORMAT_VERSION + 1)):
        raise DataError(
            f"{source} is in format {version}, and this mirscan reads up to format "
            f"{FORMAT_VERSION}: upgrade, or scan again"
        )
    return True


class _Rows:
    def __init__(self) -> None:
        self.header = Header()
        self._hits: dict[str, Hit] = {}
        self._added: dict[str, dict[str, Extra]] = {}  # to arms, by hairpin and side

    def read(self, columns: list[str]) -> None:
        if len(columns) != 9:
            raise ValueError(f"expected 9 columns separated by tabs, found {len(columns)}")
        if columns[2] == "pre_miRNA":
            self._add(_hit(columns))
        elif columns[2] == "miRNA":
            tags = _tags(columns[8])
            extra = tuple(tag for tag in tags.items() if tag[0] not in _ARM_ATTRIBUTES)
            hairpin = unescape(tags.get("Derives_from", ""))
            self._added.setdefault(hairpin, {})[tags.get("arm", "")] = extra

    def _add(self, hit: Hit) -> None:
        length = self.header.lengths.get(hit.seqid, 0)
        if not 0 <= hit.start < length or (
            hit.end > length and hit.seqid not in self.header.circular
        ):
            raise ValueError(f"{hit.id} lies outside every ##sequence-region of the header")
        if hit.id in self._hits:
            raise ValueError(f"the ID {hit.id} is used twice")
        if (reads := hit.support) and {len(reads.counts_5p), len(reads.counts_3p)} not in (
            {0},
            {len(self.header.libraries)},
        ):
            raise ValueError(f"{hit.id} has not one count for each #!library line of the header")
        self._hits[hit.id] = hit

    def ranked(self) -> tuple[Hit, ...]:
        for name, added in self._added.items():
            if hit := self._hits.get(name):
                five, three = (replace(arm, extra=added.get(arm.side, ())) for arm in hit.arms)
                self._hits[name] = replace(hit, arms=(five, three))
        return tuple(sorted(self._hits.values(), key=lambda hit: hit.rank))


def _tags(text: str) -> dict[str, str]:
    tags = text.split(";")
    if " " not in text and text.count("=") == len(tags):  # as it was written, which is quicker
        with suppress(ValueError):
            return dict([tag.split("=") for tag in tags])
    return dict(tag.strip().partition("=")[::2] for tag in tags if tag.strip())


def _hit(columns: list[str]) -> Hit:
    start, end, score = int(columns[3]) - 1, int(columns[4]), SCORE.parse(columns[5])
    if not 0 <= score <= 1:
        raise ValueError(f"the score {columns[5]} is not between 0 and 1")
    if columns[6] not in ("+", "-"):
        raise ValueError("the strand must be + or -")
    tags = _tags(columns[8])
    identifier, name = unescape(tags.pop("ID")), unescape(tags.pop("Name", ""))
    parts, extra = _parse(tags)
    members = parts["hit"]
    if not len(members["sequence"]) == len(members["structure"]) == end - start:
        raise ValueError("the sequence, the structure and the coordinates differ in length")
    members.pop("seed", None)  # it follows from the arms
    members["arms"] = _arms(members.pop("arm_offsets"), start, end, columns[6])
    members.setdefault("family", None)
    return Hit(
        id=identifier,
        seqid=sys.intern(unescape(columns[0])),
        start=start,
        end=end,
        strand="+" if columns[6] == "+" else "-",
        score=score,
        evidence=Evidence(**parts["evidence"]),
        support=ReadSupport(**parts["support"]) if parts["support"] else None,
        name=name if name not in ("", identifier) else None,
        extra=extra,
        **members,
    )


@lru_cache(maxsize=64)
def _layout(keys: tuple[str, ...]) -> tuple[list[_Step], list[str]]:
    """How to parse each of the attributes that is a field, and the names of the others."""
    fields = list(filter(None, map(field_named, keys)))
    parts = {"hit", *(field.part for field in fields)}
    for field in FIELDS:
        if not field.optional and field.part in parts and field.name not in keys:
            raise KeyError(field.name)
    steps = [
        (x.name, x.part, x.member, unescape if x.form is TEXT else x.form.parse, x.optional)
        for x in fields
    ]
    return steps, [key for key in keys if not field_named(key)]


def _parse(tags: dict[str, str]) -> tuple[dict[str, dict[str, Any]], Extra]:
    """The members of each part of a hit, and the attributes that are no field."""
    steps, others = _layout(tuple(tags))
    parts: dict[str, dict[str, Any]] = {"hit": {}, "support": {}, "evidence": {}}
    try:
        for name, part, member, parse, optional in steps:
            if (text := tags[name]) or not optional:
                parts[part][member] = parse(text)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return parts, tuple([(key, tags[key]) for key in others])


def _arms(offsets: tuple[Span, ...], start: int, end: int, strand: str) -> tuple[Arm, Arm]:
    if len(offsets) != 2:
        raise ValueError("arms must be two spans, such as 1-22,38-59")
    for first, last in offsets:
        if not 0 <= first < last <= end - start:
            raise ValueError(f"the arm {first + 1}-{last} is outside its hairpin")
    (a, b), (c, d) = offsets
    if strand == "+":
        return Arm("5p", start + a, start + b), Arm("3p", start + c, start + d)
    return Arm("5p", end - b, end - a), Arm("3p", end - d, end - c)

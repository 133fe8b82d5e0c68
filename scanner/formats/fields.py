"""A hit's values as text: the one table that GFF3 is written and read by, and TSV written by."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from scanner.hits import SCORE_DECIMALS, Arm, Hit

_SPAN = re.compile(r"(-?[0-9]+)-([0-9]+)")  # a read may start before its hairpin
_GENE_WORD = re.compile(r"(?<![^-])(mir(?=[-\d])|MIR(?![a-z]))")


@dataclass(frozen=True)
class Form:
    """How one kind of value becomes text, and back. Parsing raises ValueError."""

    text: Callable[[Any], str]
    parse: Callable[[str], Any]


@lru_cache(maxsize=2**14)  # values repeat, and so a long scan shares its floats
def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text} is not a number")
    return value


def _decimal(places: int) -> Form:
    return Form(f"{{:z.{places}f}}".format, finite)


def _matching(pattern: str, wanted: str) -> Form:
    matches = re.compile(pattern).fullmatch

    def parse(text: str) -> str:
        if not matches(text):
            raise ValueError(f"expected {wanted}, not {text[:30]!r}")
        return text

    return Form(str, parse)


def _list(item: Form) -> Form:
    return Form(
        lambda values: ",".join(map(item.text, values)),
        lru_cache(maxsize=2**12)(lambda text: tuple(map(item.parse, text.split(",")))),
    )


def _span(text: str) -> tuple[int, int]:
    if not (match := _SPAN.fullmatch(text)):
        raise ValueError(f"expected a span, such as 1-22, not {text[:30]!r}")
    return int(match[1]) - 1, int(match[2])


def _stack(text: str) -> tuple[int, int, int]:
    span, _, count = text.partition(":")
    return *_span(span), int(count)


TEXT = Form(str, str)  # a user's words, which each format must escape in its own way
SCORE = _decimal(SCORE_DECIMALS)
WHOLE = Form(str, int)
YES_NO = Form(lambda value: "yes" if value else "no", "yes".__eq__)
SPAN = Form(lambda span: f"{span[0] + 1}-{span[1]}", _span)
STACK = Form(lambda stack: f"{SPAN.text(stack)}:{stack[2]}", _stack)


@dataclass(frozen=True)
class Field:
    """A GFF3 attribute and TSV column."""

    name: str
    part: str  # what holds the value: "hit", or its "support" or "evidence"
    member: str  # the value's name there
    form: Form
    optional: bool = False  # left out when it is None, empty or 0


# Stands for a field for each term of a hit's evidence, named by adding the term's name.
TERMS = Field("evidence_", "evidence", "", _decimal(2), optional=True)

FIELDS = (
    Field("rank", "hit", "rank", WHOLE),
    Field("family", "hit", "family", TEXT, optional=True),
    Field("mfe", "hit", "mfe", _decimal(2)),
    Field("copies", "hit", "copies", _decimal(1)),
    Field("guide", "hit", "guide", Form(str, lru_cache(_matching("[53]p", "5p or 3p").parse))),
    Field("seed", "hit", "seed", Form(str, str), optional=True),
    Field("arms", "hit", "arm_offsets", _list(SPAN)),
    TERMS,
    Field("reads_5p", "support", "reads_5p", WHOLE),
    Field("reads_3p", "support", "reads_3p", WHOLE),
    Field("precision_5p", "support", "precision_5p", _decimal(2)),
    Field("precision_3p", "support", "precision_3p", _decimal(2)),
    Field("supported", "support", "supported", YES_NO),
    Field("counts_5p", "support", "counts_5p", _list(WHOLE), optional=True),
    Field("counts_3p", "support", "counts_3p", _list(WHOLE), optional=True),
    Field("read_loci", "support", "loci", WHOLE, optional=True),
    Field("read_stacks", "support", "stacks", _list(STACK), optional=True),
    Field("known", "hit", "known", TEXT, optional=True),
    Field("nearest", "hit", "nearest", TEXT, optional=True),
    Field("context", "hit", "context", TEXT, optional=True),
    Field("host_gene", "hit", "host_gene", TEXT, optional=True),
    Field("sequence", "hit", "sequence", _matching("[ACGTN]+", "DNA")),
    Field("structure", "hit", "structure", _matching("[(.)]+", "dots and brackets")),
)
_BY_NAME = {field.name: field for field in FIELDS if field is not TERMS}


def hit_fields(
    hit: Hit, escape: Callable[[str], str] = str, fields: Iterable[Field] = FIELDS
) -> Iterator[tuple[str, str]]:
    """The name and the text of each field that the hit has. `escape` gets a user's words."""
    for field in fields:
        if field is TERMS:
            for term, odds in hit.evidence.items():
                yield field.name + term, field.form.text(odds)
        elif part := hit if field.part == "hit" else getattr(hit, field.part):
            value = getattr(part, field.member)
            if value or not field.optional:
                yield field.name, escape(value) if field.form is TEXT else field.form.text(value)


@lru_cache(maxsize=256)
def field_named(name: str) -> Field | None:
    term = name.removeprefix(TERMS.name)
    if term != name and term.isidentifier():
        return Field(name, TERMS.part, term, TERMS.form)
    return _BY_NAME.get(name)


def hit_name(hit: Hit) -> str:
    return hit.name or hit.id


def arm_id(hit: Hit, arm: Arm) -> str:
    return f"{hit.id}-{arm.side}"


def arm_name(hit: Hit, arm: Arm) -> str:
    return mature_name(hit.name, arm.side) if hit.name else arm_id(hit, arm)


def mature_name(hairpin: str, side: str) -> str:
    """An arm's name, in miRBase's style.

    >>> [mature_name(x, "3p") for x in ("Dpu-mir-2-1", "Ath-MIR166a", "Dpu-let-7")]
    ['Dpu-miR-2-1-3p', 'Ath-miR166a-3p', 'Dpu-let-7-3p']
    """
    return f"{_GENE_WORD.sub('miR', hairpin, count=1)}-{side}"

"""A scan as the compressed data that the page's script reads.

Hits travel in batches, so that a long scan is never held as text. A batch is a set of columns,
whose names and cells are those of the TSV format: a new field is exported with no change here.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from scanner.annotate.lineages import cutoff
from scanner.errors import DataError
from scanner.formats.fields import FIELDS, SCORE, TERMS, TEXT, mature_name
from scanner.formats.output.tsv import FIRST_COLUMNS
from scanner.hits import Hit, Scan

BATCH = 5000  # hits


def packed_scan(scan: Scan, title: str, counted_as: Mapping[str, str | None]) -> Iterator[str]:
    """What holds for the whole scan, and then each batch of hits.

    `counted_as` gives the family that each hit's family is counted under.
    """
    with_hits = {hit.seqid for hit in scan.hits}
    names = [name for name in scan.lengths if name in with_hits]
    yield _pack(
        title=title,
        cutoff=cutoff(scan),
        names=names,
        circles=[(name, scan.lengths[name]) for name in scan.circular if name in with_hits],
        countedAs=list(counted_as.items()),
        libraries=[library.name for library in scan.libraries],
        columns=FIRST_COLUMNS,
        textColumns=["id", "name", "seqid", *(x.name for x in FIELDS if x.form is TEXT)],
    )
    for first in range(0, len(scan.hits), BATCH):
        hits = scan.hits[first : first + BATCH]
        _check_brackets(hits)
        yield _pack(**{name: cells for name, cells in _columns(hits) if any(cells)})


def _columns(hits: Sequence[Hit]) -> Iterator[tuple[str, list[Any]]]:
    for name in ("id", "name", "seqid", "end", "strand"):
        yield name, list(map(attrgetter(name), hits))
    yield "start", [hit.start + 1 for hit in hits]
    yield "score", [SCORE.text(hit.score) for hit in hits]
    yield "mature_name", [hit.name and mature_name(hit.name, "") for hit in hits]
    for field in FIELDS:
        parts: Sequence[Any] = hits
        if field.part != "hit":
            parts = list(map(attrgetter(field.part), hits))
        if field is TERMS:
            for term in dict.fromkeys(chain.from_iterable(parts)):
                odds = list(map(methodcaller("get", term), parts))
                yield field.name + term, _cells(odds, field.form.text, optional=False)
        elif any(parts):
            value = attrgetter(field.member)
            values = [part and value(part) for part in parts]
            yield field.name, _cells(values, field.form.text, field.optional)


def _cells(values: Sequence[Any], text: Callable[[Any], str], optional: bool) -> list[str]:
    """Most values repeat, so each is put into words once."""
    texts = {x: "" if x is None or (optional and not x) else text(x) for x in set(values)}
    return list(map(texts.__getitem__, values))


def _check_brackets(hits: Sequence[Hit]) -> None:
    structures = [hit.structure for hit in hits]
    symbols = np.frombuffer("".join(structures).encode(), np.uint8)
    depth = np.cumsum((symbols == ord("(")).view(np.int8) - (symbols == ord(")")), dtype=np.int32)
    ends = np.cumsum([len(structure) for structure in structures]) - 1
    wrong = depth < 0
    wrong[ends] = depth[ends] != 0
    if wrong.any():
        hit = hits[int(np.searchsorted(ends, wrong.argmax()))]
        raise DataError(f"cannot draw the structure of {hit.id}: its brackets do not match")


def _pack(**data: Any) -> str:
    """JSON, deflated and in base64. No name in the data can then be taken for markup."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), level=1)).decode()

"""The table of known precursors that the shipped models learn from."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from xopen import xopen

from scanner.hits import MERGED

GUIDES = {"5p": -1, "3p": 1}


@dataclass(frozen=True)
class Precursor:
    upstream: str
    hairpin: str
    downstream: str
    arms: tuple[tuple[int, int], ...] = ()  # spans in `hairpin`, 5' to 3'
    guide: int = 0  # -1 for 5p, 1 for 3p, 0 if unknown or both
    family: str = ""
    species: str = ""
    clade: str = "animal"
    confidence: str = "curated"  # or miRBase's "high" or "other"
    benchmark: bool = False  # of a group that benchmark weights must not see


def read_precursors(path: Path) -> list[Precursor]:
    with xopen(path, "rt", threads=0) as lines:
        return [_precursor(row) for row in csv.DictReader(lines, delimiter="\t")]


def _precursor(row: dict[str, str]) -> Precursor:
    spans = sorted((int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", row["arms"]))
    apart = len(spans) == 2 and spans[0][1] <= spans[1][0]
    return Precursor(
        upstream=row["upstream"],
        hairpin=row["hairpin"],
        downstream=row["downstream"],
        arms=tuple(spans if apart else spans[:1]),
        guide=GUIDES.get(row["guide"], 0),
        family=_family(row),
        species=row["species"],
        clade=row["clade"],
        confidence=row["confidence"],
        benchmark=bool(row["benchmark_group"]),
    )


def _family(row: dict[str, str]) -> str:
    """miRBase leaves many entries without a family, but a plant's number is its family."""
    if row["clade"] == "plant" and (number := re.search(r"MIR\d+", row["id"])):
        return MERGED.get(number[0], number[0])
    if row["clade"] == "virus":
        return row["family"] or row["id"]
    return row["family"] or row["id"].partition("-")[2].rstrip("abcdefgh")

"""Tell a genome's lineage from its families, and say which of the lineage's are missing.

`lineages.json` gives each lineage's parent, the families expected there, and the chance that a
genome of it, and of none of its sub-lineages, holds each family. benchmarks/fit_lineages.py
writes it.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from scanner.errors import UsageError
from scanner.hits import MERGED, Hit, Scan

TABLE = Path(__file__).with_name("lineages.json")
TABLE_VERSION = 1
KINGDOMS = {"animal": "animals", "plant": "plants"}
VIRUSES, UNKNOWN = "viruses", "unknown"

# Neither of these is known for a scan, so the likelihood is averaged over them: the share of the
# genome's families that it finds, and the chance that it names one that the genome lacks.
RECALLS = np.array([0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
FALSE_NAMES = np.array([0.002, 0.02])
# Families are gained and lost in clusters, so each counts as part of a witness. With these two, a
# genus that is left out of the fit gets a wider lineage where it would get a wrong one.
WITNESS = 0.5
CERTAINTY = 0.99
MOST_NAMED = 30  # missing families in a line of text


@dataclass(frozen=True)
class Completeness:
    """The families of a scan, beside those of its lineage."""

    lineage: str
    expected: tuple[str, ...]  # none for a virus or a region, whose gaps are not losses
    counts: dict[str, int]  # genes above the cut-off, of each family that is found or expected

    @property
    def missing(self) -> tuple[str, ...]:
        return tuple(family for family in self.expected if not self.counts[family])

    @property
    def found(self) -> tuple[str, ...]:
        """The expected families that are there."""
        return tuple(family for family in self.expected if self.counts[family])

    def __str__(self) -> str:
        """
        >>> print(Completeness("insects", ("let-7", "mir-1"), {"let-7": 0, "mir-1": 2}))
        1 of 2 expected in insects; missing: let-7
        """
        if not self.expected:
            return f"{len(self.counts)}, with none expected ({self.lineage})"
        text = f"{len(self.found)} of {len(self.expected)} expected in {self.lineage}"
        if self.missing:
            text += f"; missing: {', '.join(self.missing[:MOST_NAMED])}"
        if len(self.missing) > MOST_NAMED:
            text += f" and {len(self.missing) - MOST_NAMED} more, which `mirscan families` lists"
        return text


@dataclass(frozen=True)
class Lineage:
    parent: str | None
    expected: list[str]
    chances: dict[str, float]


@dataclass(frozen=True)
class Lineages:
    """A tree of lineages, parents first."""

    tree: dict[str, Lineage]
    unnamed: Mapping[str, list[str]]  # by model: the families for which it has no profile

    def path(self, name: str | None) -> Iterator[str]:
        """The lineage, and then each wider one."""
        while name:
            yield name
            name = self.tree[name].parent

    def infer(self, found: Collection[str], kingdoms: Collection[str], model: str = "") -> str:
        """The narrowest lineage that is nearly certain to hold a genome with these families."""
        names = [x for x in self.tree if any(wider in kingdoms for wider in self.path(x))]
        families = sorted(
            {x for name in names for x in self.tree[name].chances}
            - set(self.unnamed.get(model, ()))
        )
        held = np.array([[self.tree[name].chances.get(x, 0) for x in families] for name in names])
        chance = 1 - (1 - held * RECALLS[:, None, None]) * (1 - FALSE_NAMES[:, None, None, None])
        seen = np.array([x in found for x in families])
        fit = WITNESS * np.log(np.where(seen, chance, 1 - chance)).sum(axis=-1)
        likelihood = np.exp(fit - fit.max()).sum(axis=(0, 1))
        within = dict.fromkeys(names, 0.0)
        for name, share in zip(names, likelihood / likelihood.sum(), strict=True):
            for wider in self.path(name):
                within[wider] += share
        return next((x for x in reversed(names) if within[x] >= CERTAINTY), UNKNOWN)

    def named(self, text: str) -> str:
        """The lineage that a user means, whatever the case and the marks between its words."""
        name = " ".join(re.findall(r"[^\W_]+", text.lower()))
        if name not in self.tree:
            raise UsageError(f"no lineage is called {text!r}; there are {', '.join(self.tree)}")
        return name


@cache
def lineages() -> Lineages:
    table = json.loads(TABLE.read_text())
    return Lineages({name: Lineage(**x) for name, x in table["tree"].items()}, table["unnamed"])


def completeness(scan: Scan, lineage: str | None = None) -> Completeness:
    """Count the scan's families. The lineage is inferred from them unless it is given."""
    counts = Counter(family for hit in genes(scan) if (family := family_of(hit)))
    table = lineages()
    if lineage is not None:
        name = table.named(lineage)
    elif scan.clade == "virus":
        name = VIRUSES
    else:
        kingdoms = [kingdom for clade, kingdom in KINGDOMS.items() if clade in scan.clade]
        name = table.infer(counts, kingdoms or KINGDOMS.values(), scan.model)
    expected: tuple[str, ...] = ()
    if name in table.tree and (lineage or not scan.regions):
        unnamed = table.unnamed.get(scan.model, ())
        expected = tuple(x for x in table.tree[name].expected if x not in unnamed)
    families = sorted({*counts, *expected}, key=natural_order)
    return Completeness(name, expected, {family: counts[family] for family in families})


def cutoff(scan: Scan) -> float:
    """The score from which a hit counts as a gene."""
    return max(scan.default_min_score, scan.cutoffs.min_score or 0.0)


def genes(scan: Scan) -> list[Hit]:
    least = cutoff(scan)
    return [hit for hit in scan.hits if hit.score >= least]


def family_of(hit: Hit) -> str | None:
    return hit.family and MERGED.get(hit.family, hit.family)


def natural_order(name: str) -> list[tuple[str, int]]:
    """
    >>> sorted(["mir-10", "mir-9", "let-7"], key=natural_order)
    ['let-7', 'mir-9', 'mir-10']
    """
    return [(text, int(number or -1)) for text, number in re.findall(r"(\D*)(\d{0,18})", name)]

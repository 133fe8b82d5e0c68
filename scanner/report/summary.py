"""The figures at the top of the page."""

from collections import Counter
from dataclasses import dataclass
from math import log1p

from scanner.annotate.lineages import cutoff, genes
from scanner.hits import Hit, Scan

BINS = 20
LINEAR_LIMIT = 50  # hits; beside a taller bar, a bar of one hit would be too low to see


@dataclass(frozen=True)
class Totals:
    cutoff: float
    hits: int
    passing: int
    false_passing: float  # expected by the scores, as is the next
    genes_below: float
    in_family: int
    known: int
    supported: int | None  # None for a scan without reads


def totals(scan: Scan) -> Totals:
    passing = genes(scan)
    genes_passing = sum(hit.score for hit in passing)
    supports = [hit.support.supported for hit in scan.hits if hit.support]
    return Totals(
        cutoff=cutoff(scan),
        hits=len(scan.hits),
        passing=len(passing),
        false_passing=len(passing) - genes_passing,
        genes_below=sum(hit.score for hit in scan.hits) - genes_passing,
        in_family=sum(hit.family is not None for hit in scan.hits),
        known=sum(hit.known is not None for hit in scan.hits),
        supported=sum(supports) if supports else None,
    )


@dataclass(frozen=True)
class Bar:
    """The hits with a score from `low` up to `high`. Heights are shares of the tallest bar's."""

    low: float
    high: float
    hits: int
    in_family: int
    height: float
    family_height: float


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    logarithmic: bool


def score_histogram(hits: tuple[Hit, ...]) -> Histogram:
    every = Counter(_bin(hit) for hit in hits)
    in_family = Counter(_bin(hit) for hit in hits if hit.family)
    tallest = max(every.values(), default=1)
    logarithmic = tallest > LINEAR_LIMIT

    def height(count: int) -> float:
        return log1p(count) / log1p(tallest) if logarithmic else count / tallest

    bars = [
        Bar(
            i / BINS, (i + 1) / BINS, every[i], in_family[i], height(every[i]), height(in_family[i])
        )
        for i in range(BINS)
    ]
    return Histogram(bars, logarithmic)


def _bin(hit: Hit) -> int:
    return min(int(hit.score * BINS), BINS - 1)


def format_bases(bases: int) -> str:
    """
    >>> [format_bases(n) for n in (950, 171_823, 100_286_070, 3_100_000_000)]
    ['950 b', '171.8 kb', '100.3 Mb', '3.1 Gb']
    """
    for size, unit in ((10**9, "Gb"), (10**6, "Mb"), (10**3, "kb")):
        if bases >= size:
            return f"{bases / size:.1f} {unit}"
    return f"{bases} b"


def about(expected: float) -> str:
    """
    >>> about(0.3), about(1234.4)
    ('0.3', '1,234')
    """
    return f"{expected:z,.{int(expected < 10)}f}"


def brief(count: int) -> str:
    """A count that fits above a bar.

    >>> brief(9999), brief(198_500)
    ('9999', '198k')
    """
    return str(count) if count < 10_000 else f"{count // 1000}k"

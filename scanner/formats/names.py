"""Matching the sequence names of one file to those of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from scanner.errors import DataError
from scanner.hits import Series

MOST_SERIES = 20  # an assembly's names seldom follow more patterns, unless they follow none

_NUMBER = re.compile("([0-9]{1,18})")


def _plain(name: str) -> str:
    name = name.lower().removeprefix("chromosome_").removeprefix("chr")
    return "m" if name in ("mt", "mtdna") else name


def name_matcher(targets: Iterable[str]) -> Callable[[str], str | None]:
    """The function that gives one name's target, as `match_names` does."""
    spellings = defaultdict(list)
    for spelling in targets:
        spellings[_plain(spelling)].append(spelling)

    def target_of(name: str) -> str | None:
        alike = spellings.get(_plain(name), [])
        return name if name in alike else alike[0] if len(alike) == 1 else None

    return target_of


def match_names(
    names: Collection[str],
    targets: Collection[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, str]:
    """Each name's target: itself, or else the only one that differs by `chr` or letter case.

    A name with no target takes that of one of its `aliases`, if no other name wants it.

    >>> match_names(["2R", "chrX", "MT", "4"], ["chr2R", "chrX", "chrM"])
    {'2R': 'chr2R', 'chrX': 'chrX', 'MT': 'chrM'}
    >>> match_names(["NT_033778.4"], ["chr2R"], {"NT_033778.4": ["2R"]})
    {'NT_033778.4': 'chr2R'}
    """
    target_of = name_matcher(targets)
    matches = {name: target for name in names if (target := target_of(name)) is not None}
    claims = {
        name: next(filter(None, map(target_of, others)), None)
        for name, others in (aliases or {}).items()
        if target_of(name) is None
    }
    wanted = Counter([*matches.values(), *claims.values()])
    by_alias = {x: claim for x in names if (claim := claims.get(x)) and wanted[claim] == 1}
    return matches | by_alias


@lru_cache(maxsize=4 * MOST_SERIES)
def _split(name: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """A name's pattern, and the numbers in it."""
    parts = _NUMBER.split(_plain(name))
    return tuple(parts[::2]), tuple(map(int, parts[1::2]))


def series_of(lengths: Mapping[str, int]) -> tuple[Series, ...]:
    """Any number of sequences in a few lines: one for each pattern that their names follow.

    >>> series_of({"ctg9": 700, "ctg10": 900, "ctg2": 500})
    (Series(count=3, longest=900, first='ctg2', last='ctg10'),)
    """
    groups = defaultdict(list)
    for name in lengths:
        pattern, numbers = _split(name)
        groups[pattern].append((numbers, name))
        if len(groups) > MOST_SERIES:
            return (Series(len(lengths), max(lengths.values())),)
    return tuple(
        Series(len(group), max(lengths[name] for _, name in group), min(group)[1], max(group)[1])
        for group in groups.values()
    )


def longest_possible(name: str, series: Iterable[Series]) -> int:
    """The most bases that a sequence of this name can have, if a series holds it, or else 0."""
    key = _split(name)
    fitting = (x for x in series if not x.first or _split(x.first) <= key <= _split(x.last))
    return max((x.longest for x in fitting), default=0)


def examples(names: Iterable[str]) -> str:
    """A few of the names, for a message."""
    first = list(islice(names, 4))
    return ", ".join(first[:3]) + (", ..." if len(first) > 3 else "")


def none_in_common(source: object, names: Iterable[str], scanned: Iterable[str]) -> DataError:
    return DataError(
        f"{source} has no sequence name in common with the scan: it has {examples(names)} and "
        f"the scan has {examples(scanned)}. Is it of another assembly?"
    )

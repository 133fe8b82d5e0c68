"""Matching the sequence names of one file to those of another."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice


def _plain(name: str) -> str:
    name = name.lower().removeprefix("chromosome_").removeprefix("chr")
    return "m" if name in ("mt", "mtdna") else name


def match_names(names: Collection[str], targets: Collection[str]) -> dict[str, str]:
    """Each name's target: itself, or else the only one that differs by `chr` or letter case.

    >>> match_names(["2R", "chrX", "MT", "4"], ["chr2R", "chrX", "chrM"])
    {'2R': 'chr2R', 'chrX': 'chrX', 'MT': 'chrM'}
    """
    spellings = defaultdict(list)
    for target in targets:
        spellings[_plain(target)].append(target)
    matches = {}
    for name in names:
        alike = spellings.get(_plain(name), [])
        if name in alike:
            matches[name] = name
        elif len(alike) == 1:
            matches[name] = alike[0]
    return matches


def examples(names: Iterable[str]) -> str:
    """A few of the names, for a message."""
    first = list(islice(names, 4))
    return ", ".join(first[:3]) + (", ..." if len(first) > 3 else "")

"""Give hits names in miRBase's style."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count, product
from string import ascii_lowercase

from scanner.annotate.lineages import family_of
from scanner.formats.output.writers import in_position_order
from scanner.hits import Hit, Scan

NOVEL = "novel"
# miRBase's species code: three or four letters, and a number for some viruses.
_SPECIES = re.compile(r"([a-z]{3,5}\d{0,2})-(?=mir|let-|lin-|lsy-|bantam|novel)", re.IGNORECASE)


def species_of(name: str) -> str:
    """
    >>> [species_of(x) for x in ("dme-mir-8", "Hsa-Let-7-P1", "mir-8", "NR_1")]
    ['dme', 'hsa', '', '']
    """
    return match[1].lower() if (match := _SPECIES.match(name)) else ""


def choose_names(scan: Scan, settled: dict[str, str], reserved: Iterable[str]) -> dict[str, str]:
    """A name for each hit, by ID. No two are alike, in any letter case.

    `settled` has the names that hits are to keep. `reserved` are those of other genes.
    """
    hits = in_position_order(scan)
    taken = {name.lower() for name in (*settled.values(), *reserved)}

    def first_free(options: Iterable[str]) -> str:
        name = next(x for x in options if x.lower() not in taken)
        taken.add(name.lower())
        return name

    names = {}
    # Identical hairpins share a known name, so each copy gets a number.
    copies = Counter(name.lower() for name in settled.values())
    copy_names = {name: _numbered(name) for name in settled.values()}
    families: dict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        families[_stem(hit)].append(hit)
        if name := settled.get(hit.id):
            names[hit.id] = name if copies[name.lower()] == 1 else first_free(copy_names[name])
    for stem, members in families.items():
        options = _options(scan.prefix, stem, members)
        names |= {hit.id: first_free(options) for hit in members if hit.id not in names}
    return names


def _stem(hit: Hit) -> str:
    """The family without its species. MirGeneDB's `Xyz-Novel-1` is a family with no name yet."""
    family = _SPECIES.sub("", family_of(hit) or NOVEL, count=1)
    return NOVEL if family.lower().startswith(NOVEL) else family


def _options(prefix: str, stem: str, members: Collection[Hit]) -> Iterator[str]:
    name = f"{prefix}-{stem}" if prefix else stem
    if len(members) == 1 and stem != NOVEL:
        yield name
    yield from _lettered(name) if re.fullmatch(r"MIR\d+", stem) else _numbered(name)


def _numbered(name: str) -> Iterator[str]:
    return (f"{name}-{number}" for number in count(1))


def _lettered(name: str) -> Iterator[str]:
    """A plant's paralogues: a to z, then aa."""
    return (name + "".join(x) for n in count(1) for x in product(ascii_lowercase, repeat=n))

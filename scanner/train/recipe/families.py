"""Fit a profile to each family's arms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scanner.models.anchors import ARM, SEED
from scanner.models.families import Families
from scanner.sequences import Codes, N, encode
from scanner.train.recipe.genes import CONSERVED_GENERA, TRUST_DUPLEX, Genes, genera_by_family
from scanner.train.recipe.precursors import Precursor
from scanner.train.recipe.settings import MATCH_RULES

# The chance that a base differs from those of the known members, by position in the arm. An animal
# guide keeps its seed and bases 13 to 16 best; a plant's pairs with its targets from end to end.
# The second value is for the other arm.
DRIFT: dict[str, tuple[np.ndarray | float, ...]] = {
    "animal": (np.repeat([0.2, 0.01, 0.25, 0.15, 0.3], [1, 7, 4, 4, 6]), 0.35),
    "plant": (np.repeat([0.15, 0.01, 0.08, 0.3, 0.9], [1, 7, 11, 2, 1]), 0.25),
}
MOST_DIFFERENCES = 4  # bases of an arm, within one profile
MOBILE_COPIES = (
    12  # entries in one species; a family with so many and no curator's word is a transposon
)
WELL_STUDIED = 18  # families in a species, for its repertoire to be taken as whole
USUAL = 0.6  # the share of members that makes a length, or a guide arm, the family's own
FEWEST_TRIPLETS = 10  # an arm with fewer distinct ones is a simple repeat
# A family is conserved if these all have it: they span the bilaterians, and the flowering plants.
WITNESSES = {
    "animal": (
        ("Mus musculus",),
        ("Tribolium castaneum", "Limulus polyphemus", "Blattella germanica"),
        ("Capitella teleta", "Lottia gigantea", "Lingula anatina"),
    ),
    "plant": (
        ("Oryza sativa",),
        ("Zea mays", "Sorghum bicolor"),
        ("Populus trichocarpa",),
        ("Glycine max",),
        ("Vitis vinifera",),
    ),
}


@dataclass(frozen=True)
class Member:
    family: str
    species: str
    arms: tuple[bytes, bytes]  # ARM codes from each 5' end
    lengths: tuple[int, ...]  # of the arms
    anchors: tuple[int, ...]  # the sides that a profile may be anchored on
    guide: int
    vote: float
    curated: bool
    mobile: bool = False


def members_of(genes: Genes, clade: str) -> list[Member]:
    """The precursors that are believed enough to name a family."""
    members = []
    for k, x in enumerate(genes.precursors):
        if genes.trust[k] >= (TRUST_DUPLEX if clade == "plant" or x.clade == "virus" else 1):
            arms = [genes.stems.codes[start : start + ARM] for start in genes.arms[k, ::2]]
            lengths = np.diff(genes.arms[k])[::2].tolist()
            members.append(
                _member(x, arms, lengths, genes.seen[k], int(genes.guide[k]), genes.vote[k])
            )
    votes = dict(zip((x.species for x in genes.precursors), genes.vote / genes.trust, strict=True))
    genera = genera_by_family([*genes.precursors, *genes.others])
    for x in genes.others:
        if x.confidence == "curated" or (clade == "plant" and genera[x.family] >= CONSERVED_GENERA):
            sides = {int(a + b > len(x.hairpin)): (a, b) for a, b in x.arms}
            spans = [sides.get(side, (0, 0)) for side in range(2)]
            arms = [encode(x.hairpin[a : a + ARM * (b > a)]) for a, b in spans]
            seen = np.array([side in sides for side in range(2)])
            members.append(
                _member(
                    x, arms, [b - a for a, b in spans], seen, x.guide, votes.get(x.species, 1.0)
                )
            )
    # MirGeneDB's names stand where miRBase has the same gene under another.
    named = {arm[:16] for x in members if x.curated for arm in x.arms if N not in arm[:16]}
    members = [x for x in members if x.curated or not any(arm[:16] in named for arm in x.arms)]
    mobile = _mobile_families([*genes.precursors, *genes.others], members, clade)
    return [replace(x, mobile=x.family in mobile) for x in members]


def _mobile_families(
    precursors: Sequence[Precursor], members: Sequence[Member], clade: str
) -> set[str]:
    genera = genera_by_family(precursors)
    entries = Counter((x.family, x.species) for x in precursors)
    believed = {
        x.family
        for x in members
        if x.curated or (clade == "plant" and genera[x.family] >= CONSERVED_GENERA)
    }
    return {family for (family, _), count in entries.items() if count >= MOBILE_COPIES} - believed


def _member(
    x: Precursor, arms: list[Codes], lengths: list[int], seen: np.ndarray, guide: int, vote: float
) -> Member:
    five, three = (arm.tobytes().ljust(ARM, bytes([N])) for arm in arms)
    anchors = tuple(
        side
        for side, arm in enumerate((five, three))
        if seen[side] and guide != 1 - 2 * side and N not in arm[: SEED[1]] and _is_complex(arm)
    )
    return Member(
        x.family,
        x.species,
        (five, three),
        tuple(lengths),
        anchors,
        guide,
        vote,
        x.confidence == "curated",
    )


def fit_families(members: Sequence[Member], clade: str) -> Families:
    species: dict[str, set[str]] = defaultdict(set)
    votes: dict[str, list[int]] = defaultdict(list)
    groups: dict[tuple[int, int, str], list[Member]] = defaultdict(list)
    for x in members:
        species[x.family].add(x.species)
        votes[x.family] += [x.guide] if x.guide else []
    guides = {name: sum(own) / (len(own) + 1) for name, own in votes.items()}
    for x in members:
        # miRBase names no guide, so the family's other members say which arm it is.
        usual = guides[x.family] * (not x.curated)
        for side in (side for side in x.anchors if usual * (1 - 2 * side) < USUAL):
            seed = int("".join(map(str, x.arms[side][slice(*SEED)])), 4)
            groups[seed, side, x.family].append(x)
    names = {name: number for number, name in enumerate(sorted(species))}
    profiles = [(key, own) for key in sorted(groups) for own in _kinds(groups[key], key[1])]
    keys = [key for key, _ in profiles]
    share = np.array([sum({x.species: x.vote for x in own}.values()) for _, own in profiles])
    bases = [
        [
            _frequencies([x.arms[side ^ other] for x in own], drift)
            for other, drift in enumerate(DRIFT[clade])
        ]
        for (_, side, _), own in profiles
    ]
    return Families(
        rules=MATCH_RULES[clade],
        names=tuple(names),
        conserved=tuple(x for x in names if all(species[x] & set(y) for y in WITNESSES[clade])),
        species=np.array([len(species[x]) for x in names], np.int32),
        guide=np.array([guides[x] for x in names], np.float32),
        mobile=np.isin(list(names), [x.family for x in members if x.mobile]),
        repertoires=_repertoires(members, names, clade),
        family=np.array([names[name] for _, _, name in keys], np.int32),
        seed=np.array([seed for seed, _, _ in keys], np.int32),
        side=np.array([side for _, side, _ in keys], np.int32),
        prior=np.log(share / share.sum()).astype(np.float32),
        bases=np.rint(255 * np.array(bases)).astype(np.uint8),
        length=np.array(
            [_usual([x.lengths[side] for x in own]) for (_, side, _), own in profiles], np.uint8
        ),
    )


def _repertoires(members: Sequence[Member], names: dict[str, int], clade: str) -> np.ndarray:
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(names), int))
    for x in members:
        counts[x.species][names[x.family]] += x.curated or clade == "plant"
    whole = [own for _, own in sorted(counts.items()) if np.count_nonzero(own) >= WELL_STUDIED]
    return np.minimum(whole, 255).astype(np.uint8).reshape(-1, len(names))


def _usual(lengths: list[int]) -> int:
    ((length, count),) = Counter(lengths).most_common(1)
    return length if count >= USUAL * (len(lengths) + 1) else 0


def _kinds(members: list[Member], side: int) -> list[list[Member]]:
    """All the members, then each cluster that is too unlike the rest for their joint profile."""
    arms = np.array([list(x.arms[side]) for x in members])
    consensus = _frequencies([x.arms[side] for x in members], 0.0).argmax(axis=1)
    left = (arms != consensus).sum(axis=1) > MOST_DIFFERENCES
    kinds = [members]
    while left.any():
        near = left & ((arms != arms[left.argmax()]).sum(axis=1) <= MOST_DIFFERENCES)
        kinds.append([members[k] for k in np.flatnonzero(near)])
        left &= ~near
    return kinds


def _frequencies(arms: list[bytes], drift: np.ndarray | float) -> np.ndarray:
    counts = Counter(arms)
    weights = np.sqrt(list(counts.values()))  # orthologues are not independent witnesses
    bases = np.vstack([np.eye(4), np.full(4, 0.25)])[[list(arm) for arm in counts]]
    drift = np.reshape(drift, (-1, 1))
    return (1 - drift) * np.average(bases, axis=0, weights=weights) + drift / 4


def _is_complex(arm: bytes) -> bool:
    return len({arm[k : k + 3] for k in range(ARM - 2)}) >= FEWEST_TRIPLETS

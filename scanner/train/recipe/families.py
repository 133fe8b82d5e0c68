"""Fit a profile to each family's arms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanner.models.families import ARM, SEED, Families, MatchRules
from scanner.sequences import Codes, N, encode
from scanner.train.recipe.genes import CONSERVED_GENERA, TRUST_DUPLEX, Genes, genera_by_family
from scanner.train.recipe.precursors import Precursor

# The chance that a base differs from those of the known members, by position in the arm. An animal
# guide keeps its seed and bases 13 to 16 best; a plant's pairs with its targets from end to end.
# The second value is for the other arm.
DRIFT: dict[str, tuple[np.ndarray | float, ...]] = {
    "animal": (np.repeat([0.2, 0.01, 0.25, 0.15, 0.3], [1, 7, 4, 4, 6]), 0.35),
    "plant": (np.repeat([0.15, 0.01, 0.08, 0.3, 0.9], [1, 7, 11, 2, 1]), 0.25),
}
MATCH_RULES = MatchRules(
    seed_only=-2.0,
    worst_place=-7.0,
    recognised=14.0,  # chance reaches this in about one candidate of a thousand
    widespread=16,
    start_bonus=8.0,
    guide_bonus=6.0,
)
MOST_DIFFERENCES = 4  # bases of an arm, within one profile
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
    anchors: tuple[int, ...]  # the sides that a profile may be anchored on
    guide: int
    vote: float
    curated: bool


def members_of(genes: Genes, clade: str) -> list[Member]:
    """The precursors that are believed enough to name a family."""
    members = []
    for k, x in enumerate(genes.precursors):
        if genes.trust[k] >= (TRUST_DUPLEX if clade == "plant" or x.clade == "virus" else 1):
            arms = [genes.stems.codes[start : start + ARM] for start in genes.arms[k, ::2]]
            members.append(_member(x, arms, genes.seen[k], int(genes.guide[k]), genes.vote[k]))
    votes = dict(zip((x.species for x in genes.precursors), genes.vote / genes.trust, strict=True))
    genera = genera_by_family([*genes.precursors, *genes.others])
    for x in genes.others:
        if x.confidence == "curated" or (clade == "plant" and genera[x.family] >= CONSERVED_GENERA):
            sides = {int(a + b > len(x.hairpin)): x.hairpin[a : a + ARM] for a, b in x.arms}
            arms = [encode(sides.get(side, "")) for side in range(2)]
            seen = np.array([side in sides for side in range(2)])
            members.append(_member(x, arms, seen, x.guide, votes.get(x.species, 1.0)))
    # MirGeneDB's names stand where miRBase has the same gene under another.
    named = {arm[:16] for x in members if x.curated for arm in x.arms if N not in arm[:16]}
    return [x for x in members if x.curated or not any(arm[:16] in named for arm in x.arms)]


def _member(x: Precursor, arms: list[Codes], seen: np.ndarray, guide: int, vote: float) -> Member:
    five, three = (arm.tobytes().ljust(ARM, bytes([N])) for arm in arms)
    anchors = tuple(
        side
        for side, arm in enumerate((five, three))
        if seen[side] and guide != 1 - 2 * side and N not in arm[: SEED[1]] and _is_complex(arm)
    )
    return Member(
        x.family, x.species, (five, three), anchors, guide, vote, x.confidence == "curated"
    )


def fit_families(members: Sequence[Member], clade: str) -> Families:
    species: dict[str, set[str]] = defaultdict(set)
    votes: dict[str, list[int]] = defaultdict(list)
    groups: dict[tuple[int, int, str], list[Member]] = defaultdict(list)
    for x in members:
        species[x.family].add(x.species)
        votes[x.family] += [x.guide] if x.guide else []
        for side in x.anchors:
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
        rules=MATCH_RULES,
        names=tuple(names),
        conserved=tuple(x for x in names if all(species[x] & set(y) for y in WITNESSES[clade])),
        species=np.array([len(species[x]) for x in names], np.int32),
        guide=np.array([sum(votes[x]) / (len(votes[x]) + 1) for x in names], np.float32),
        family=np.array([names[name] for _, _, name in keys], np.int32),
        seed=np.array([seed for seed, _, _ in keys], np.int32),
        side=np.array([side for _, side, _ in keys], np.int32),
        prior=np.log(share / share.sum()).astype(np.float32),
        bases=np.rint(255 * np.array(bases)).astype(np.uint8),
    )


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

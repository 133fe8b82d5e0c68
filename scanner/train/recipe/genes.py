"""Known precursors as positives: set in real sequence, and found again by the sweep."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from scanner.models.stem.predictions import OVERHANG
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import Codes, N, encode, reverse_complement
from scanner.stems import Scoring, Stems
from scanner.train.recipe.precursors import Precursor

FLANK = 70  # nt on each side; more than any network sees
DUPLEX_PAIRS = 11  # a stem is the gene's if it pairs this many bases of an arm
SAME_LOOP = 10  # nt between the apexes of two stems of one hairpin
KIN_PREFIX = 14  # nt; arms that start alike belong to one group
HELD_OUT = 7  # one group in this many is kept for calibration
# A group of n members weighs n ** (1 - this). Twenty plant families are half of all plant entries.
FAMILY_DAMPING = {"animal": 0.6, "plant": 0.8}
SPECIES_DAMPING = 0.7  # and so do n species with the same families
CONSERVED_GENERA = 4  # a plant family in this many is believed

# How far to believe a miRBase entry that is neither high-confidence nor conserved.
TRUST_DUPLEX = 0.35  # both arms seen, with the overhangs of RNase III
TRUST_DOUBTFUL = 0.03


@dataclass(frozen=True)
class Genes:
    """The precursors that the sweep finds."""

    precursors: list[Precursor]
    stems: Stems
    arms: NDArray[np.int64]  # (genes, 4) in the stems' codes: 5p start and end, 3p start and end
    seen: NDArray[np.bool_]  # (genes, 2): whether the arm is annotated, or inferred from pairing
    guide: NDArray[np.int8]
    trust: NDArray[np.float64]  # 0 to 1
    vote: NDArray[np.float64]  # trust, less for a species with many close relatives in the table
    weight: NDArray[np.float64]  # vote, shared within a group of relatives
    held_out: NDArray[np.bool_]
    others: Sequence[Precursor] = ()  # no example for a network, but still members of a family


def find_genes(
    precursors: Sequence[Precursor],
    background: Codes,
    window: int,
    scoring: Scoring,
    rng: np.random.Generator,
) -> Genes:
    """Sweep each precursor between its flanks, which `background` fills where they are short."""
    codes, starts = _set_in_context(precursors, background[background != N], rng)
    stems = sweep(codes, window, scoring)
    owner = np.searchsorted(starts - FLANK, stems.apex, "right") - 1
    order = np.argsort(owner, kind="stable")
    bounds = np.searchsorted(owner[order], np.arange(len(starts) + 1))
    kept, rows, arms, seen, regular = [], [], [], [], []
    for number, (precursor, start) in enumerate(zip(precursors, starts, strict=True)):
        known = [(start + a, start + b) for a, b in precursor.arms]
        nearby = order[bounds[number] : bounds[number + 1]]
        chains = [stems.pairs[stems.first[k] : stems.last[k] + 1] for k in nearby]
        held = [_pairs_held(x, known, start, start + len(precursor.hairpin)) for x in chains]
        if max(held, default=0) < DUPLEX_PAIRS:
            continue
        chain = chains[np.argmax(held)]
        known = known or [(0, 0)]
        facing = _facing_arm(chain, *known[0])
        both = sorted([known[0], known[1] if len(known) == 2 else facing])
        kept.append(precursor)
        rows.append(nearby[np.argmax(held)])
        arms.append([*both[0], *both[1]] if precursor.arms else [-1] * 4)
        seen.append([arm in known and bool(precursor.arms) for arm in both])
        regular.append(len(known) == 2 and np.abs(np.subtract(facing, known[1])).max() <= 1)
    annotated = np.array(seen, bool).reshape(-1, 2)
    only_arm = np.diff(annotated.astype(np.int8))[:, 0]
    guide = np.array([x.guide or only for x, only in zip(kept, only_arm, strict=True)], np.int8)
    trust, groups = _trust(kept, regular), _groups(kept)
    vote = trust * _distinctness(kept, groups)
    _, group = np.unique(groups, return_inverse=True)
    damping = [FAMILY_DAMPING["plant" if x.clade == "plant" else "animal"] for x in kept]
    weight = vote / np.maximum(np.bincount(group, trust)[group], 1) ** damping
    return Genes(
        kept, stems[np.array(rows, int)], np.array(arms, np.int64).reshape(-1, 4), annotated, guide,
        trust, vote, weight, np.array(groups) % HELD_OUT == 0,
    )  # fmt: skip


def antisense(genes: Genes, window: int, scoring: Scoring) -> tuple[Stems, NDArray[np.intp]]:
    """The stems on the other strand that mirror a gene's, and the gene of each."""
    stems = sweep(reverse_complement(genes.stems.codes), window, scoring)
    mirrored, apexes = len(stems.codes) - 1 - stems.apex, genes.stems.apex
    owners = np.searchsorted(apexes, mirrored - SAME_LOOP).clip(max=len(apexes) - 1)
    near = np.abs(apexes[owners] - mirrored) <= SAME_LOOP
    return stems[near], owners[near]


def _set_in_context(
    precursors: Sequence[Precursor], filler: Codes, rng: np.random.Generator
) -> tuple[Codes, NDArray[np.int64]]:
    parts = []
    for x in precursors:
        size = len(x.hairpin) + 2 * FLANK + 1
        part = filler.take(np.arange(size) + rng.integers(len(filler)), mode="wrap")
        real = encode(x.upstream[-FLANK:] + x.hairpin + x.downstream[:FLANK])
        offset = FLANK - len(x.upstream[-FLANK:])
        part[offset : offset + len(real)], part[-1] = real, N
        parts.append(part)
    return np.concatenate(parts), np.cumsum([FLANK, *map(len, parts)])[:-1]


def _pairs_held(chain: np.ndarray, arms: list[tuple[int, int]], start: int, end: int) -> int:
    """The pairs that join the arms, or that join the only arm to the rest of the hairpin."""
    inside = [(a <= chain) & (chain < b) for a, b in arms]
    if len(arms) == 2:
        return int(np.sum(inside[0][:, 0] & inside[1][:, 1]))
    within = (chain[:, 0] >= start) & (chain[:, 1] < end)
    return int((inside[0] & within[:, None]).sum(axis=0).max() if arms else within.sum())


def _facing_arm(chain: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The arm that pairs with this one and leaves an overhang at both 3' ends."""
    side = int((start + end) // 2 > chain[-1].mean())

    def partner(position: int) -> int:
        return int(chain[np.abs(chain[:, side] - position).argmin()].sum()) - position

    return partner(end - 1 - OVERHANG), partner(start) + OVERHANG + 1


def genera_by_family(precursors: Sequence[Precursor]) -> Counter[str]:
    return Counter(f for f, _ in {(x.family, x.species.partition(" ")[0]) for x in precursors})


def _trust(precursors: Sequence[Precursor], regular: Sequence[bool]) -> NDArray[np.float64]:
    genera = genera_by_family(precursors)

    def trust(x: Precursor, duplex: bool) -> float:
        if x.confidence != "other" or (x.clade == "plant" and genera[x.family] >= CONSERVED_GENERA):
            return 1.0
        if duplex or x.clade == "virus" or (x.clade == "plant" and genera[x.family] >= 2):
            return TRUST_DUPLEX
        return TRUST_DOUBTFUL

    return np.array([trust(*pair) for pair in zip(precursors, regular, strict=True)])


def _distinctness(precursors: Sequence[Precursor], groups: Sequence[int]) -> NDArray[np.float64]:
    """Two thirds of the table is vertebrates, whose repertoires are much alike."""
    _, species = np.unique([x.species for x in precursors], return_inverse=True)
    _, group = np.unique(groups, return_inverse=True)
    has = np.zeros((species.max() + 1, group.max() + 1), np.float32)
    has[species, group] = 1
    holders = has.sum(axis=0)
    has *= (holders > 1) * np.log(len(has) / holders)  # the families of all or of one say nothing
    has /= np.maximum(np.linalg.norm(has, axis=1, keepdims=True), 1e-6)
    relatives = ((has @ has.T) ** 2).sum(axis=1).clip(1)[species].astype(float)
    # No species counts for more than twice the typical one.
    return (relatives / np.median(relatives)).clip(0.4) ** -SPECIES_DAMPING


def _groups(precursors: Sequence[Precursor]) -> list[int]:
    """A number for each group of relatives, whether by family name or by the start of an arm."""
    kin = DisjointSet()
    keys = []
    for x in precursors:
        arms = [encode(x.hairpin[a : a + KIN_PREFIX]).tobytes().hex() for a, _ in x.arms]
        keys.append(x.family or x.hairpin)
        kin.add(keys[-1])
        for arm in arms:
            kin.add(arm)
            kin.merge(keys[-1], arm)
    names: dict[str, str] = {}
    for key in keys:
        names.setdefault(kin[key], key)
    return [zlib.crc32(names[kin[key]].encode()) for key in keys]

"""The searches for known families against plain Python."""

import numpy as np
import pytest

from scanner.folding import fold
from scanner.models.anchors import ARM, BLOCK, SEED, UNITS
from scanner.models.families import NO_MATCH, TYPICAL_BASES, Families
from scanner.models.stem.columns import lay_out
from scanner.sequences import N, decode, reverse_complement
from scanner.stems import stems_of
from scanner.train.recipe.settings import MATCH_RULES

RULES = MATCH_RULES["animal"]
COUNT = 12


def seed_of(arm):
    bases = arm[slice(*SEED)]
    return -1 if N in bases or len(bases) < 7 else int("".join(map(str, bases)), 4)


def made_up_families(rng):
    """A profile each. They share seeds in threes, and the last is a transposon."""
    arms = rng.integers(4, size=(COUNT, 2, ARM), dtype=np.uint8)
    arms[:, 0, slice(*SEED)] = np.repeat(arms[::3, 0, slice(*SEED)], 3, axis=0)
    arms = arms[np.argsort([seed_of(x) for x in arms[:, 0]], kind="stable")]
    arms[:, 1, :20] = [reverse_complement(x[:20]) for x in arms[:, 0]]
    numbers = np.arange(COUNT, dtype=np.int32)
    families = Families(
        rules=RULES,
        names=tuple(map(str, numbers)),
        conserved=(),
        species=3 * numbers,
        guide=np.zeros(COUNT, np.float32),
        mobile=numbers == COUNT - 1,
        repertoires=np.zeros((0, COUNT), np.uint8),
        family=numbers,
        seed=np.array([seed_of(x) for x in arms[:, 0]], np.int32),
        side=numbers % 2,
        prior=rng.uniform(-6, -1, COUNT).astype(np.float32),
        bases=(rng.integers(25, size=(COUNT, 2, ARM, 4)) + 200 * np.eye(4)[arms]).astype(np.uint8),
        length=np.zeros(COUNT, np.uint8),
    )
    return families, arms


def drifted(arm, rng, rate=0.12):
    return np.where(rng.random(len(arm)) < rate, rng.integers(4, size=len(arm)), arm).astype("u1")


def nats(arm, frequencies, background):
    """For each base; 0 for an N."""
    return [
        0 if x == N else np.log(max(frequencies[k, x], 0.5) / 255 / background[x])
        for k, x in enumerate(arm)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_anchors_are_the_best_profiles_wherever_a_seed_matches(seed):
    rng = np.random.default_rng(seed)
    families, arms = made_up_families(rng)
    codes = np.concatenate(
        [drifted(x, rng) for x in arms[rng.integers(COUNT, size=BLOCK // ARM + 30), 0]]
    )
    codes[rng.integers(len(codes), size=10)] = N
    codes[:ARM] = codes[-ARM:] = arms[7, 0]
    halfway = (RULES.sought_widespread + RULES.sought) / 2
    bars = UNITS * np.where(families.widespread, RULES.sought_widespread, halfway)
    expected = []

    def units(arm, p):
        each = nats(arm, families.bases[p, 0], TYPICAL_BASES)
        return np.rint(UNITS * np.array([each[0] + float(families.prior[p]), *each[1:]])).sum()

    for start in range(len(codes) - ARM + 1):
        arm = codes[start : start + ARM]
        profiles = np.flatnonzero(~families.mobile & (families.seed == seed_of(arm % N)))
        scores = {p: score for p in profiles if (score := units(arm, p)) >= bars[p]}
        if scores:
            expected.append((start, max(scores, key=scores.get), max(scores.values()) / UNITS))
    found = families.sought.find(codes)
    assert list(zip(*found, strict=True)) == expected
    assert len(expected) > 4 and (expected[0][0], expected[-1][0]) == (0, len(codes) - ARM)


def best_match(families, codes, positions, cuts):
    """The strength, the profile, its three odds and its anchor's column."""
    counts = np.bincount(codes[positions[positions >= 0]], minlength=N)[:N] + 10

    def odds(start, frequencies):
        arm = [*codes[start : start + ARM], N]
        each = nats(arm[: arm.index(N)], frequencies, counts / counts.sum())
        return sum(each[slice(*SEED)]), sum(each) - sum(each[slice(*SEED)])

    found = [(NO_MATCH, -1, [NO_MATCH] * 3, -1)]
    for p, side in enumerate(families.side):
        for column, start in enumerate(positions[:, side]):
            room = side or column >= ARM - 4
            if start < 0 or not room or seed_of(codes[start:]) != families.seed[p]:
                continue
            in_seed, rest = odds(start, families.bases[p, 0])
            anchor = in_seed + max(rest, RULES.seed_only) + families.prior[p]
            anchor += max(cuts[column, 2 * side], RULES.worst_place)
            facing = column + (ARM - 3) * (2 * side - 1)
            others = [
                sum(odds(opposite, families.bases[p, 1]))
                for d, opposite in enumerate(positions[:, 1 - side])
                if rest > 0 and opposite >= 0 and abs(d - facing) <= 7
            ]
            other = max([0, *others])
            found.append((anchor + other / 2, p, [anchor, other, rest], column))
    return max(found)


@pytest.mark.parametrize("seed", range(6))
def test_a_stem_gets_the_best_of_all_profiles_at_all_places(seed):
    rng = np.random.default_rng(seed)
    families, arms = made_up_families(rng)
    hairpins = []
    for own, side in zip(arms, families.side, strict=True):
        five, three = (decode(drifted(x, rng, rng.uniform(0, 0.3))) for x in own[:: 1 - 2 * side])
        hairpins.append(fold(f"GGCAGU{five}AACAUAAC{three}UGCC", "ACAC", "CACA"))
    stems = stems_of([*hairpins, fold("G" * 30 + "AAAA" + "C" * 30)])[0]
    columns = lay_out(stems, 48, 10)
    cuts = rng.uniform(-10, 0, (len(stems), 48, 4)).astype(np.float32)
    matches = families.match(stems.codes, columns, cuts)
    for row, positions in enumerate(columns.positions):
        _, profile, odds, column = best_match(families, stems.codes, positions, cuts[row])
        assert matches.profile[row] == profile
        assert matches.odds[row] == pytest.approx(odds, abs=1e-4)
        assert matches.starts[row, families.side[profile]] == column
    assert np.sum(matches.profile[:COUNT] == np.arange(COUNT)) >= 4 and matches.profile[-1] == -1

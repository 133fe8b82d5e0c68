"""Recognise known miRNA families by profiles of their arms.

A profile stands for the members of a family that share a seed on one arm, the anchor. It scores
the 22 bases from the anchor's 5' end, and those from the other arm's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.stem.columns import Columns
from scanner.sequences import Codes, N

ARM = 22  # nt in a profile
SEED = (1, 8)  # the bases that must match exactly
SEEDS = 4 ** (SEED[1] - SEED[0])
TYPICAL_BASES = (0.29, 0.21, 0.21, 0.29)
NO_MATCH = -10.0  # nats


@dataclass(frozen=True)
class MatchRules:
    seed_only: float  # log share of a family's distant members that keep nothing but its seed
    worst_place: float  # the networks' log probability of a 5' end is trusted down to this
    recognised: float  # nats of strength, which chance seldom reaches
    widespread: float  # species that make a family so
    believed: float  # nats of strength from which a widespread family places the arms
    sought: float  # nats; an anchor this good is worth a search for its star
    named: float  # log odds of its family against a new one, from which a hit bears the name
    start_bonus: float  # nats for an arm that starts where its recognised family's does
    guide_bonus: float  # logits for the arm that a recognised family always uses


@dataclass(frozen=True)
class Matches:
    """The best profile for each stem."""

    profile: NDArray[np.int64]  # -1 for none
    # (stems, 3) nats: the anchor with its prior and place; the other arm; the anchor's bases
    # outside the seed, which count in the first only down to `seed_only`.
    odds: NDArray[np.float64]
    starts: NDArray[np.int64]  # (stems, 2): the columns of the 5p and 3p arms' 5' ends, or -1

    @property
    def strength(self) -> NDArray[np.float64]:
        return self.odds[:, 0] + self.odds[:, 1] / 2


@dataclass(frozen=True)
class Families:
    rules: MatchRules
    names: tuple[str, ...]
    conserved: tuple[str, ...]  # the names that most genomes of the clade hold
    species: NDArray[np.int32]  # by family: how many have it
    guide: NDArray[np.float32]  # by family: from -1 (always 5p) to 1 (always 3p)
    mobile: NDArray[np.bool_]  # by family: whether its members are copies of a transposon
    repertoires: NDArray[np.uint8]  # (well-studied species, families): how many genes each has
    # By profile, in order of seed:
    family: NDArray[np.int32]
    seed: NDArray[np.int32]
    side: NDArray[np.int32]  # of the anchor: 0 for 5p
    prior: NDArray[np.float32]  # log share of all genes
    bases: NDArray[np.uint8]  # (profiles, 2, ARM, 4) frequencies out of 255: anchor, other arm
    length: NDArray[np.uint8]  # nt: that of most of the anchor arms, or 0 if they disagree

    @cached_property
    def widespread(self) -> NDArray[np.bool_]:
        return (self.species >= self.rules.widespread) & ~self.mobile

    @cached_property
    def _by_seed(self) -> NDArray[np.int32]:
        """The first profile of each seed."""
        return np.searchsorted(self.seed, np.arange(SEEDS + 1)).astype(np.int32)

    @cached_property
    def _anchor_odds(self) -> NDArray[np.float32]:
        """(profiles, ARM, 5) nats against a typical genome, with the prior on the first base."""
        odds = np.zeros((len(self.seed), ARM, N + 1), np.float32)
        odds[..., :N] = _LOG[self.bases[:, 0]] - np.log(TYPICAL_BASES)
        odds[:, 0] += self.prior[:, None]
        return odds

    def find_anchors(
        self, codes: Codes, least: float, families: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where an anchor matches by `least` nats, whatever lies around it, and its profile.

        `families` is a mask of those to look for.
        """
        wanted = ~self.mobile if families is None else families
        profiles = np.flatnonzero(wanted[self.family] & (self._best_anchors >= least))
        index = np.searchsorted(self.seed[profiles], np.arange(SEEDS + 1)).astype(np.int32)
        starts, found = _find_anchors(codes, index, self._anchor_odds, profiles, least)
        return starts, profiles[found]

    @cached_property
    def _best_anchors(self) -> NDArray[np.float32]:
        return self._anchor_odds.max(axis=2).sum(axis=1)

    def match(self, codes: Codes, columns: Columns, cuts: np.ndarray) -> Matches:
        """Match each stem. A match counts for more where `cuts` expect an arm to start."""
        stems = len(columns.tokens)
        places = np.maximum(cuts[..., ::2], np.float32(self.rules.worst_place))
        found = Matches(np.full(stems, -1), np.full((stems, 3), NO_MATCH), np.full((stems, 2), -1))
        _match(
            codes, columns.positions, places, self._by_seed, self.side, self.prior, self.bases,
            self.rules.seed_only, found.profile, found.odds, found.starts,
        )  # fmt: skip
        return found


_LOG = np.log(np.maximum(np.arange(256), 0.5) / 255)


@kernel
def _find_anchors(
    codes: Codes,
    index: NDArray[np.int32],
    odds: NDArray[np.float32],
    profiles: NDArray[np.intp],
    least: float,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    starts, found = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    seeds = np.empty(len(codes), np.int32)
    seed = run = passed = count = 0
    for end in range(
        len(codes) - ARM + SEED[1]
    ):  # without a branch: a fifth of all seeds are known
        seed = (seed << 2 | codes[np.uint64(end)] & 3) & SEEDS - 1
        run = 0 if codes[np.uint64(end)] == N else run + 1
        starts[np.uint64(passed)], seeds[np.uint64(passed)] = end + 1 - SEED[1], seed
        passed += (index[np.uint64(seed)] < index[np.uint64(seed + 1)]) & (run >= SEED[1])
    for k in range(passed):
        start, best, winner = np.uint64(starts[k]), least, -1
        for entry in range(index[np.uint64(seeds[k])], index[np.uint64(seeds[k] + 1)]):
            profile, score = np.uint64(profiles[np.uint64(entry)]), np.float32(0)
            for offset in range(np.uint64(ARM)):
                score += odds[profile, offset, codes[start + offset]]
            if score >= best:
                best, winner = float(score), entry
        if winner >= 0:
            starts[count], found[count] = start, winner
            count += 1
    return starts[:count].copy(), found[:count].copy()


@kernel
def _odds(
    codes: Codes, start: int, bases: NDArray[np.uint8], background: NDArray[np.float64]
) -> tuple[float, float]:
    """Log odds of the profile against the stem's own composition: in the seed, and outside it."""
    seed = rest = 0.0
    for k in range(min(ARM, len(codes) - start)):
        base = codes[start + k]
        if base == N:
            break
        if SEED[0] <= k < SEED[1]:
            seed += _LOG[bases[k, base]] - background[base]
        else:
            rest += _LOG[bases[k, base]] - background[base]
    return seed, rest


@kernel
def _match(
    codes: Codes,
    positions: NDArray[np.int32],
    places: NDArray[np.float32],
    index: NDArray[np.int32],
    sides: NDArray[np.int32],
    priors: NDArray[np.float32],
    bases: NDArray[np.uint8],
    seed_only: float,
    profile: NDArray[np.int64],
    odds: NDArray[np.float64],
    starts: NDArray[np.int64],
) -> None:
    stems, columns, _ = positions.shape
    background = np.empty(N + 1)
    for row in range(stems):
        background[:] = 10.0
        for c in range(columns):
            for side in range(2):
                if positions[row, c, side] >= 0:
                    background[codes[positions[row, c, side]]] += 1
        total = background[:N].sum()
        for base in range(N):
            background[base] = np.log(background[base] / total)
        best = NO_MATCH
        for side in range(2):
            # A 5p arm runs towards the loop, so it starts at least its length from there.
            for c in range(0 if side else ARM - 4, columns):
                start = positions[row, c, side]
                if start < 0 or start + SEED[1] > len(codes):
                    continue
                seed = unknown = 0
                for k in range(SEED[0], SEED[1]):
                    seed = 4 * seed + codes[start + k]
                    unknown |= codes[start + k]
                if unknown >= N:
                    continue
                for p in range(index[seed], index[seed + 1]):
                    if sides[p] != side:
                        continue
                    in_seed, rest = _odds(codes, start, bases[p, 0], background)
                    anchor = in_seed + max(rest, seed_only) + priors[p]
                    anchor += places[row, c, side]
                    other, facing = 0.0, -1
                    if rest > 0:
                        middle = c + (ARM - 3) * (1 if side else -1)
                        for d in range(max(middle - 7, 0), min(middle + 8, columns)):
                            opposite = positions[row, d, 1 - side]
                            if opposite >= 0:
                                head, tail = _odds(codes, opposite, bases[p, 1], background)
                                if head + tail > other:
                                    other, facing = head + tail, d
                    if anchor + other / 2 > best:
                        best, profile[row] = anchor + other / 2, p
                        odds[row, 0], odds[row, 1], odds[row, 2] = anchor, other, rest
                        starts[row, side], starts[row, 1 - side] = c, facing

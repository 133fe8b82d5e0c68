"""Recognise known miRNA families by profiles of their arms.

A profile stands for the members of a family that share a seed on one arm, the anchor. It scores
the 22 bases from the anchor's 5' end, and those from the other arm's.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel, subroutine
from scanner.models.anchors import ARM, SEED, SEEDS, UNITS, AnchorSearch
from scanner.models.stem.columns import Columns
from scanner.sequences import Codes, N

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
    sought_widespread: float  # the same if the star pairs well; other families need halfway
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
    def anchor_odds(self) -> NDArray[np.int16]:
        """(profiles, ARM, 5) UNITS against a typical genome, with the prior on the first base."""
        odds = np.zeros((len(self.seed), ARM, N + 1))
        odds[..., :N] = _LOG[self.bases[:, 0]] - np.log(TYPICAL_BASES)
        odds[:, 0] += self.prior[:, None]
        return np.rint(UNITS * odds).astype(np.int16)

    @cached_property
    def sought(self) -> AnchorSearch:
        lowest = self.rules.sought_widespread
        least = np.where(self.widespread, lowest, (lowest + self.rules.sought) / 2)
        least = np.where(self.mobile, np.inf, least)
        return AnchorSearch.of(self.seed, self.anchor_odds, least[self.family])

    def match(self, codes: Codes, columns: Columns, cuts: np.ndarray) -> Matches:
        """Match each stem. A match counts for more where `cuts` expect an arm to start."""
        stems = len(columns.tokens)
        places = np.maximum(cuts[..., ::2], np.float32(self.rules.worst_place))
        found = Matches(np.full(stems, -1), np.full((stems, 3), NO_MATCH), np.full((stems, 2), -1))
        _match(
            codes, columns.positions, places, self._by_seed, self.side, self.prior, self.bases,
            self.rules.seed_only, np.empty(N + 1), found.profile, found.odds, found.starts,
        )  # fmt: skip
        return found


_LOG = np.log(np.maximum(np.arange(256), 0.5) / 255)


@subroutine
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
    background: NDArray[np.float64],
    profile: NDArray[np.int64],
    odds: NDArray[np.float64],
    starts: NDArray[np.int64],
) -> None:
    stems, columns, _ = positions.shape
    for row in range(stems):
        for base in range(N):
            background[base] = 10.0
        for c in range(columns):
            for side in range(2):
                if positions[row, c, side] >= 0:
                    background[codes[positions[row, c, side]]] += 1
        total = background[0] + background[1] + background[2] + background[3]
        for base in range(N):
            background[base] = log(background[base] / total)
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

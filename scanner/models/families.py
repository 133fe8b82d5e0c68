"""Recognise known miRNA families by profiles of their arms.

A profile stands for the members of a family that share a seed on one arm, the anchor. It scores
the 22 bases from the anchor's 5' end, and those from the other arm's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.stem.columns import Columns
from scanner.sequences import Codes, N

ARM = 22  # nt in a profile
SEED = (1, 8)  # the bases that must match exactly
SEEDS = 4 ** (SEED[1] - SEED[0])
TYPICAL_BASES = (0.29, 0.21, 0.21, 0.29)
UNITS = 16  # to a nat, in the search for anchors: integers add up faster
BLOCK = 4096  # bases whose seeds are looked up at a time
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
    def _anchor_odds(self) -> NDArray[np.int16]:
        """(profiles, ARM, 5) UNITS against a typical genome, with the prior on the first base."""
        odds = np.zeros((len(self.seed), ARM, N + 1))
        odds[..., :N] = _LOG[self.bases[:, 0]] - np.log(TYPICAL_BASES)
        odds[:, 0] += self.prior[:, None]
        return np.rint(UNITS * odds).astype(np.int16)

    def anchors(self, least: NDArray[np.float64]) -> "AnchorSearch":
        """A search for the anchors that match by the nats that `least` gives for their family."""
        odds, bars = self._anchor_odds, np.rint(UNITS * least[self.family])
        profiles = np.flatnonzero(odds.max(axis=2).sum(axis=1) >= bars)
        index = np.searchsorted(self.seed[profiles], np.arange(SEEDS + 1)).astype(np.int32)
        return AnchorSearch(
            profiles, np.diff(index) > 0, index, odds[profiles], bars[profiles].astype(int)
        )

    @cached_property
    def sought(self) -> "AnchorSearch":
        lowest = self.rules.sought_widespread
        least = np.where(self.widespread, lowest, (lowest + self.rules.sought) / 2)
        return self.anchors(np.where(self.mobile, np.inf, least))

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


class AnchorSearch(NamedTuple):
    profiles: NDArray[np.intp]  # in order of seed
    known: NDArray[np.bool_]  # by seed: whether a profile has it
    first: NDArray[np.int32]  # by seed: the first that does
    odds: NDArray[np.int16]
    bars: NDArray[np.int64]

    def find(self, codes: Codes) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float64]]:
        """Where an anchor starts, whatever lies around it; its best profile; and its nats."""
        starts, entries, odds = _find_anchors(codes, self.known, self.first, self.odds, self.bars).T
        return starts, self.profiles[entries], odds / UNITS


@kernel
def _find_anchors(
    codes: Codes,
    known: NDArray[np.bool_],
    first: NDArray[np.int32],
    odds: NDArray[np.int16],
    bars: NDArray[np.int64],
) -> NDArray[np.int64]:
    """A row for each anchor: its start, its row of `odds` and its score."""
    found = np.empty((len(codes), 3), np.int64)
    starts, seeds = np.empty(BLOCK + 1, np.int64), np.empty(BLOCK + 1, np.uint64)
    seed, count, last = np.uint64(0), 0, len(codes) - ARM + SEED[1]
    for block in range(0, last, BLOCK):
        passed = np.uint64(0)
        for end in range(block, min(block + BLOCK, last)):  # without a branch: many seeds are known
            seed = (seed * np.uint64(4) + np.uint64(codes[np.uint64(end)] & 3)) & np.uint64(
                SEEDS - 1
            )
            starts[passed], seeds[passed] = end + 1 - SEED[1], seed
            passed += np.uint64(known[seed])
        for k in range(passed):
            start, best, winner = np.uint64(max(starts[k], 0)), -(2**15), -1
            for entry in range(first[seeds[k]], first[seeds[k] + np.uint64(1)]):
                score = 0
                for offset in range(np.uint64(ARM)):
                    score += odds[np.uint64(entry), offset, codes[start + offset]]
                if score > best and score >= bars[np.uint64(entry)]:
                    best, winner = score, entry
            if winner >= 0 and starts[k] >= 0:
                found[count, 0], found[count, 1], found[count, 2] = starts[k], winner, best
                count += 1
    return found[:count].copy()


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

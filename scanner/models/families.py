"""Recognise known miRNA families by profiles of their arms.

A profile stands for the members of a family that share a seed on one arm, the anchor. It scores
the 22 bases from the anchor's 5' end, and those from the other arm's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.stem.columns import Columns
from scanner.sequences import Codes, N

ARM = 22  # nt in a profile
SEED = (1, 8)  # the bases that must match exactly
SEEDS = 4 ** (SEED[1] - SEED[0])
NO_MATCH = -10.0  # nats


@dataclass(frozen=True)
class MatchRules:
    seed_only: float  # log share of a family's distant members that keep nothing but its seed
    worst_place: float  # the networks' log probability of a 5' end is trusted down to this
    recognised: float  # nats of strength, which chance seldom reaches
    widespread: float  # species that make a family so
    start_bonus: float  # nats for an arm that starts where its recognised family's does
    guide_bonus: float  # logits for the arm that a recognised family always uses


@dataclass(frozen=True)
class Matches:
    """The best profile for each stem."""

    profile: NDArray[np.int64]  # -1 for none
    odds: NDArray[np.float64]  # (stems, 2) nats: the anchor with its prior and place; the other arm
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
    # By profile, in order of seed:
    family: NDArray[np.int32]
    seed: NDArray[np.int32]
    side: NDArray[np.int32]  # of the anchor: 0 for 5p
    prior: NDArray[np.float32]  # log share of all genes
    bases: NDArray[np.uint8]  # (profiles, 2, ARM, 4) frequencies out of 255: anchor, other arm

    def match(self, codes: Codes, columns: Columns, cuts: np.ndarray | None = None) -> Matches:
        """Match each stem. With `cuts`, a match counts for more where an arm is likely to start."""
        stems, count = columns.tokens.shape
        if cuts is None:
            places = np.zeros((1, count, 2), np.float32)
        else:
            places = np.maximum(cuts[..., ::2], np.float32(self.rules.worst_place))
        index = np.searchsorted(self.seed, np.arange(SEEDS + 1)).astype(np.int32)
        found = Matches(np.full(stems, -1), np.full((stems, 2), NO_MATCH), np.full((stems, 2), -1))
        _match(
            codes, columns.positions, places, index, self.side, self.prior, self.bases,
            self.rules.seed_only, found.profile, found.odds, found.starts,
        )  # fmt: skip
        return found


_LOG = np.log(np.maximum(np.arange(256), 0.5) / 255)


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
                    anchor += places[row % len(places), c, side]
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
                        odds[row, 0], odds[row, 1] = anchor, other
                        starts[row, side], starts[row, 1 - side] = c, facing

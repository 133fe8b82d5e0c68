"""Search raw sequence for the anchors of known families: an exact seed, and a profile's score."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N

ARM = 22  # nt in a profile
SEED = (1, 8)  # the bases that must match exactly
SEEDS = 4 ** (SEED[1] - SEED[0])
TAIL = 16  # nt at the end of an anchor, which are compared as two words of eight bytes
UNITS = 16  # to a nat: integers add up faster
BLOCK = 2048  # bases whose seeds are looked up at a time
_ONES = np.uint64(0x0101_0101_0101_0101)


class AnchorSearch(NamedTuple):
    """Most seeds are there by chance. Counting the bases that a profile favours rejects them."""

    profiles: NDArray[np.intp]  # in order of seed
    followed: NDArray[np.bool_]  # by another profile with the same seed
    first: NDArray[np.int32]  # by seed: the first profile that has it
    odds: NDArray[np.int16]
    bars: NDArray[np.int64]
    favoured: NDArray[np.uint64]  # (profiles, 2): the likeliest base at each place of the tail
    most: NDArray[np.uint64]  # other bases that an anchor can have there, and still reach its bar

    @classmethod
    def of(cls, seeds: np.ndarray, odds: NDArray[np.int16], least: np.ndarray) -> Self:
        """For each profile: its seed, its (ARM, 5) odds in UNITS, and the nats it must reach."""
        bars = np.rint(UNITS * least)
        slack, order = odds.max(axis=2).sum(axis=1) - bars, np.argsort(seeds, kind="stable")
        profiles = order[slack[order] >= 0]
        odds, tails = odds[profiles], odds[profiles, -TAIL:, :N]
        ranked = np.sort(tails)
        losses = np.sort(ranked[..., -1] - ranked[..., -2]).cumsum(axis=1)
        return cls(
            profiles,
            np.diff(seeds[profiles], append=SEEDS) == 0,
            np.searchsorted(seeds[profiles], np.arange(SEEDS + 1)).astype(np.int32),
            odds,
            bars[profiles].astype(int),
            tails.argmax(axis=2).astype(np.uint8).view(np.uint64),
            (losses <= slack[profiles, None]).sum(axis=1).astype(np.uint64),
        )

    def find(self, codes: Codes) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float64]]:
        """Where an anchor starts, whatever lies around it; its best profile; and its nats."""
        codes = np.ascontiguousarray(codes)
        counts, found = np.diff(self.first), np.empty((len(codes), 3), np.int64)
        queue = np.empty((BLOCK * counts.max() + 1, 2), np.uint32)
        words = np.ndarray(max(len(codes) - 7, 0), np.uint64, codes, strides=(1,))
        count = _find(codes, words, counts > 0, *self[1:], queue, found)
        starts, entries, odds = found[np.argsort(found[:count, 0])].T.copy()
        return starts, self.profiles[entries], odds / UNITS


@kernel
def _find(
    codes: Codes,
    words: NDArray[np.uint64],
    known: NDArray[np.bool_],
    followed: NDArray[np.bool_],
    first: NDArray[np.int32],
    odds: NDArray[np.int16],
    bars: NDArray[np.int64],
    favoured: NDArray[np.uint64],
    most: NDArray[np.uint64],
    queue: NDArray[np.uint32],
    found: NDArray[np.int64],
) -> int:
    """Add a row for each anchor: its start, its row of `odds` and its score. Returns how many.

    A place joins the queue if its seed is `known`, and again if the profile is `followed` by
    another of that seed. That takes no branch, which would often be mispredicted.
    """
    seed, count, last, u = np.uint64(0), 0, len(codes) - ARM + SEED[1], np.uint64
    for origin in range(0, last, BLOCK):
        head, tail, earlier = u(0), u(0), count
        for end in range(u(origin), u(min(origin + BLOCK, last))):
            seed = seed * u(4) + u(codes[end] & 3)
            queue[tail, 0], queue[tail, 1] = end - u(SEED[1] - 1), seed & u(SEEDS - 1)
            tail += u(known[seed & u(SEEDS - 1)] & (end >= u(SEED[1] - 1)))
        for k in range(tail):
            queue[k, 1] = first[queue[k, 1]]
        while head < tail:
            start, entry = u(queue[head, 0]), u(queue[head, 1])
            queue[tail, 0], queue[tail, 1] = start, entry + u(1)
            head, tail = head + u(1), tail + u(followed[entry])
            a = words[start + u(ARM - TAIL)] ^ favoured[entry, 0]
            b = words[start + u(ARM - 8)] ^ favoured[entry, 1]
            # Each byte is 1 where the bases differ. An N may be as good as any.
            a, b = (a | a >> u(1)) & ~a >> u(2) & _ONES, (b | b >> u(1)) & ~b >> u(2) & _ONES
            if (a + b) * _ONES >> u(56) > most[entry]:
                continue
            score = 0
            for offset in range(u(ARM)):
                score += odds[entry, offset, codes[start + offset]]
            if score >= bars[entry]:
                row = earlier
                while row < count and found[row, 0] != start:
                    row += 1
                if row == count or score > found[row, 2]:
                    found[row, 0], found[row, 1], found[row, 2] = start, entry, score
                count += row == count
    return count

"""Given one arm, find the other, whatever lies between them."""

from dataclasses import dataclass

import numpy as np
from numba import int16, uint64
from numpy.typing import NDArray

from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates
from scanner.kernels import kernel
from scanner.models.families import ARM
from scanner.models.model import CladeModel
from scanner.scan.chunks import Strand
from scanner.scan.gate import gate, with_spans
from scanner.scan.sweep import sweep
from scanner.sequences import Codes, N

LOWER_STEM = 8  # nt below the arm that help to tell its partner
SHORTEST_LOOP = 4  # nt
# The score of two facing bases, by their codes. Chance reaches about 35 in 400 nt, and genes 60.
PAIRS = np.array(
    [
        [-3, -3, -3, 3, -99],
        [-3, -3, 4, -3, -99],
        [-3, 4, -3, 1, -99],
        [3, -3, 1, -3, -99],
        [-99] * 5,
    ],
    np.int16,
)
BULGE = 6
LOOP_COST, FREE_LOOP = 3.0, 24  # for each doubling of the loop beyond so many nt
PLAIN_DUPLEX = 45  # a partner this good within the window ends the search
DUPLEX_PAIRS = 10  # a stem is the duplex's if it joins so many bases of the two arms
CONTEXT = 50  # nt beyond the arms that the gate is shown
LOOSE_THRESHOLD = 40  # of the sweep, which only has to trace the pairs here


@dataclass(frozen=True)
class Duplexes:
    """Each 5p arm starts at `starts`, and its loop of `loops` nt ends where the 3p arm starts."""

    starts: NDArray[np.int64]
    loops: NDArray[np.int64]
    scores: NDArray[np.int64]

    def __getitem__(self, rows: np.ndarray) -> "Duplexes":
        return Duplexes(self.starts[rows], self.loops[rows], self.scores[rows])


def find_stars(
    codes: Codes, anchors: np.ndarray, sides: np.ndarray, window: int, longest: int
) -> Duplexes:
    """The best partner of the arm that starts at each anchor, given its side (0 for 5p)."""
    loops = np.arange(max(longest - 2 * ARM, SHORTEST_LOOP + 1))
    costs = np.rint(LOOP_COST * np.log2(np.maximum(loops / FREE_LOOP, 1))).astype(np.int16)
    costs[:SHORTEST_LOOP] = 999
    anchors, sides = anchors.astype(np.int64), sides.astype(np.int64)
    loops, scores = _best_partners(codes, anchors, sides, costs, window - 2 * ARM - 2 * LOWER_STEM)
    return Duplexes(anchors - sides * (ARM + loops), loops, scores)


@kernel
def _best_partners(
    codes: Codes,
    anchors: NDArray[np.int64],
    sides: NDArray[np.int64],
    costs: NDArray[np.int16],
    plain_loop: int,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Align each arm, from the lower stem inwards, to what lies beyond its inner end.

    H(i, j) = max(pair(i, j) + max(H(i-1, j+1), H(i-1, j+2) - bulge), H(i-1, j) - bulge, 0)
    """
    size = len(costs) + ARM + LOWER_STEM + 8
    loops, scores = np.zeros(len(anchors), np.int64), np.zeros(len(anchors), np.int64)
    gains, h = np.empty((N + 1, size), np.int16), np.empty((2, size + 2), np.int16)
    for row in range(len(anchors)):
        step = 1 - 2 * sides[row]
        inner = anchors[row] + (ARM - 1) * (1 - sides[row])
        for j in range(size):
            at = inner + step * (j + 1)
            facing = codes[at] if 0 <= at < len(codes) else N
            for base in range(N + 1):
                gains[base, j] = PAIRS[base, facing]
        h.fill(0)
        for i in range(ARM + LOWER_STEM - 1, -1, -1):
            at = inner - step * i
            gain, old, new = gains[codes[at] if 0 <= at < len(codes) else N], h[1 - i % 2], h[i % 2]
            for k in range(uint64(size)):
                paired = int16(gain[k] + max(old[k + uint64(1)], int16(old[k + uint64(2)] - BULGE)))
                new[k] = max(max(paired, int16(old[k] - BULGE)), int16(0))
        for j in range(len(costs)):
            if gains[0, j] < -BULGE or (
                j > plain_loop and loops[row] <= plain_loop and scores[row] >= PLAIN_DUPLEX
            ):
                break  # no hairpin holds an N
            if h[0, j] - costs[j] > scores[row]:
                loops[row], scores[row] = j, h[0, j] - costs[j]
    return loops, scores


def bridge(start: int, end: int, loop: tuple[int, int], kept: int) -> NDArray[np.int64]:
    """The positions of a span without the middle of its loop, of which `kept` stay at each end."""
    gap = loop[0] + kept, max(loop[1] - kept, loop[0] + kept)
    return np.concatenate([np.arange(start, gap[0]), np.arange(gap[1], end)])


def from_duplexes(model: CladeModel, strand: Strand, duplexes: Duplexes) -> Candidates:
    """Let the gate read each duplex. One that is too long for the window loses most of its loop."""
    if not len(duplexes.starts):
        return np.zeros(0, CANDIDATE)
    geometry, window = model.geometry, strand.search.window
    pieces = []
    for start, loop in zip(duplexes.starts.tolist(), duplexes.loops.tolist(), strict=True):
        fits = 2 * (ARM + geometry.lower_stem) + loop <= strand.search.read_whole
        inner = start + ARM, start + ARM + loop
        piece = bridge(
            start - CONTEXT, inner[1] + ARM + CONTEXT, inner, loop if fits else geometry.kept_loop
        )
        pieces.append(np.append(piece, -1))
    places, ends = np.concatenate(pieces), np.cumsum([len(x) for x in pieces])
    inside = (places >= 0) & (places < len(strand.codes))
    codes = np.where(inside, strand.codes[places * inside], np.uint8(N))

    stems = sweep(codes, window, geometry.scoring._replace(threshold=LOOSE_THRESHOLD))
    owners = ends.searchsorted(stems.apex, "right")
    of_pair = np.repeat(owners, stems.sizes)
    five, three = (places[stems.pairs] - duplexes.starts[of_pair, None]).T
    joined = (
        (five >= 0) & (five < ARM) & (np.abs(three - duplexes.loops[of_pair] - 1.5 * ARM) < ARM)
    )
    held = np.bincount(np.repeat(np.arange(len(stems)), stems.sizes), joined, len(stems))
    order = np.lexsort((-held, owners))
    best = order[np.unique(owners[order], return_index=True)[1]]

    depths = None if strand.depths is None else strand.depths[places * inside] * inside
    candidates, arms = gate(model, stems[best[held[best] >= DUPLEX_PAIRS]], window, depths)
    last_base = np.array([0, 1, 0, 1])
    true_arms = places[arms - last_base] + last_base
    unbroken = (arms[:, 0] >= 0) & (np.diff(true_arms)[:, ::2] == np.diff(arms)[:, ::2]).all(axis=1)
    unbroken &= true_arms[:, 3] - true_arms[:, 0] <= strand.search.longest
    return with_spans(
        candidates[unbroken],
        true_arms[unbroken],
        strand.codes,
        geometry.lower_stem,
        strand.search.longest,
    )

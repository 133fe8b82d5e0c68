"""Given one arm, find the other, whatever lies between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Candidates
from scanner.kernels import kernel
from scanner.models.anchors import ARM
from scanner.models.model import CladeModel
from scanner.scan.chunks import Strand
from scanner.scan.pairing.gate import gate, with_spans
from scanner.scan.pairing.sweep import sweep
from scanner.sequences import Codes, N
from scanner.vectors import BYTES, larger, load, plus, spread, store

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
LANES = BYTES // 2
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
    loops, scores = np.zeros((2, len(anchors)), np.int64)
    size = -(-(len(costs) + ARM + LOWER_STEM + 8) // LANES) * LANES
    table, plain_loop = np.zeros((N + 4, size + LANES), np.int16), window - 2 * (ARM + LOWER_STEM)
    table[-1, 0] = -BULGE
    _best_partners(codes, anchors, sides, costs, plain_loop, table, loops, scores)
    return Duplexes(anchors - sides * (ARM + loops), loops, scores)


@kernel
def _best_partners(
    codes: Codes,
    anchors: NDArray[np.int64],
    sides: NDArray[np.int64],
    costs: NDArray[np.int16],
    plain_loop: int,
    table: NDArray[np.int16],
    loops: NDArray[np.int64],
    scores: NDArray[np.int64],
) -> None:
    """Align each arm, from the lower stem inwards, to what lies beyond its inner end.

    H(i, j) = max(pair(i, j) + max(H(i-1, j+1), H(i-1, j+2) - bulge), H(i-1, j) - bulge, 0)

    The table has a row of gains for each base, two of H, and one that starts with -bulge and 0.
    """
    width, size = table.shape[1], len(costs) + ARM + LOWER_STEM + 8
    bulge, zero = spread(table, (N + 3) * width), spread(table, (N + 3) * width + 1)
    for row in range(len(anchors)):
        step = 1 - 2 * sides[row]
        inner = anchors[row] + (ARM - 1) * (1 - sides[row])
        for j in range(np.uint64(width)):
            at = inner + step * (np.int64(j) + 1)
            facing = codes[at] if 0 <= at < len(codes) and np.int64(j) < size else np.uint8(N)
            for base in range(N + 1):
                table[base, j] = PAIRS[base, facing]
            table[N + 1, j] = 0
        for i in range(ARM + LOWER_STEM - 1, -1, -1):
            at = inner - step * i
            gain = (codes[at] if 0 <= at < len(codes) else N) * width
            old, new = (N + 2 - i % 2) * width, (N + 1 + i % 2) * width
            for k in range(0, size, LANES):
                skipped = plus(load(table, old + k + 2), bulge)
                paired = plus(load(table, gain + k), larger(load(table, old + k + 1), skipped))
                unpaired = larger(plus(load(table, old + k), bulge), zero)
                store(table, new + k, larger(paired, unpaired))
        for j in range(len(costs)):
            if table[0, j] < -BULGE or (
                j > plain_loop and loops[row] <= plain_loop and scores[row] >= PLAIN_DUPLEX
            ):
                break  # no hairpin holds an N
            if table[N + 1, j] - costs[j] > scores[row]:
                loops[row], scores[row] = j, table[N + 1, j] - costs[j]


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

"""The sweep: find every promising unbranched stem on one strand, in SIMD.

A cell is a span i..j, indexed by its width d = j - i and its centre c = i + d // 2. The cells of
one width depend only on the two widths before, so a row is a loop that LLVM vectorises.
"""

from functools import cache

import numpy as np
import RNA
from numba import int16, uint64
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N, decode, reverse_complement
from scanner.stems import Scoring, Stems

SHORTEST_LOOP = 3  # nt
PEAK_RADIUS = 8  # nt; a stem must beat all others whose centres are this near
TILE = 2048  # centres filled at a time, so that the live rows stay in the first-level cache
BASE_BITS = 7  # room for the sum of two bases: 3 is a Watson-Crick pair, and 5 is G-U
IMPOSSIBLE = -8000  # low enough never to win, and far from the end of int16


def sweep(codes: Codes, window: int, scoring: Scoring) -> Stems:
    """The stems of at most `window` nt that reach the threshold. None holds an N."""
    bounds, pairs = _sweep(codes, pair_gains(scoring), loop_costs(window, scoring), scoring)
    return Stems(codes, pairs, bounds[:-1], bounds[1:] - 1)


@cache
def pair_gains(scoring: Scoring) -> NDArray[np.int16]:
    """The score of a Watson-Crick pair, by its 5' base and the base inside that."""
    energy = np.empty((4, 4))
    for first, second in np.ndindex(4, 4):
        arm = np.array([first, second], np.uint8)
        helix = RNA.fold_compound(decode(arm) + "AAAA" + decode(reverse_complement(arm)))
        energy[first, second] = helix.eval_int_loop(1, 8, 2, 7) / 100
    gains = np.zeros((N + 1, N + 1), np.int16)
    gains[:4, :4] = np.rint(scoring.pair + scoring.stacking * (energy.mean() - energy))
    return gains


def loop_costs(window: int, scoring: Scoring) -> NDArray[np.int16]:
    """The cost of a terminal loop, by the width of the pair that closes it."""
    doublings = np.log2(np.maximum((np.arange(window) - 1) / scoring.free_loop, 1))
    return np.rint(scoring.loop * doublings).astype(np.int16)


@kernel
def _fill(
    bases: NDArray[np.int16],
    widest: NDArray[np.int16],
    loops: NDArray[np.int16],
    scoring: Scoring,
    h: NDArray[np.int16],
    x: NDArray[np.int16],
    best: NDArray[np.int16],
) -> None:
    """Fill `h` with the best stem on each span, and `best` with the best at each centre.

    P(i, j) = pair(i, j) + max(H(i+1, j-1), -loop(j-i))                    i pairs with j
    G(i, j) = max(X(i+1, j) - bulge, X(i, j-1) - bulge, X(i+1, j-1) - mismatch)
    H = max(P, G),  X = max(P - opening, G)

    Loads are the limit, so `bases` holds each base with its pair's gain above it. `widest` is the
    greatest width without an N at each centre.
    Numba widens every sum, so each is cast back, and it checks signed indices for wrap-around.
    """
    wobble, opening = int16(scoring.wobble), int16(scoring.opening)
    mismatch, bulge, never = int16(scoring.mismatch), int16(scoring.bulge), int16(IMPOSSIBLE)
    for d in range(SHORTEST_LOOP + 1, len(loops)):
        first = 32 * (d // 64 + 1)  # at least d / 2, in whole vectors
        c, i, j = uint64(first), uint64(first - d // 2), uint64(first - d // 2 + d)
        left, right = uint64(first - 1 + d % 2), uint64(first + d % 2)
        row, inner = h[d], h[d - 2]
        x0, x1, x2 = x[d % 3], x[(d - 1) % 3], x[(d - 2) % 3]
        loop, width = int16(-loops[d]), int16(d)
        for k in range(uint64(len(best) - 2 * first)):
            total = int16((bases[i + k] + bases[j + k]) & BASE_BITS)
            pair = int16(bases[i + k] >> 3) if total == 3 else (wobble if total == 5 else never)
            paired = int16(pair + max(inner[c + k], loop))
            gap = max(int16(max(x1[left + k], x1[right + k]) - bulge), int16(x2[c + k] - mismatch))
            score = max(paired, gap) if widest[c + k] >= width else never
            row[c + k] = score
            x0[c + k] = max(max(int16(paired - opening), gap), never)
            best[c + k] = max(best[c + k], score)


@kernel
def _trace(
    bases: NDArray[np.int16],
    loops: NDArray[np.int16],
    scoring: Scoring,
    h: NDArray[np.int16],
    centre: int,
    score: int,
    pairs: NDArray[np.int32],
) -> int:
    """Write the pairs of the stem with this centre and score, and return their number."""
    d = len(loops) - 1
    while h[d, centre] != score:
        d -= 1
    i, j = centre - d // 2, centre - d // 2 + d
    count = 0
    while True:
        pairs[count, 0], pairs[count, 1] = i, j
        count += 1
        score -= bases[i] >> 3 if (bases[i] + bases[j]) & BASE_BITS == 3 else scoring.wobble
        if score == -loops[j - i]:
            return count
        # The next pair is the nearest whose own score, less the gap, is what remains.
        skipped, found = 0, False
        while not found:
            for a in range(skipped + 1):
                b = skipped - a
                p, q = i + 1 + a, j - 1 - b
                total = (bases[p] + bases[q]) & BASE_BITS
                if total != 3 and total != 5:
                    continue
                own = bases[p] >> 3 if total == 3 else scoring.wobble
                own += max(h[q - p - 2, (p + q) // 2], -loops[q - p])
                cost = scoring.opening + scoring.mismatch * min(a, b) + scoring.bulge * abs(a - b)
                if own - (cost if skipped else 0) == score:
                    i, j, score, found = p, q, own, True
                    break
            skipped += 1


@kernel
def _sweep(
    codes: Codes, gains: NDArray[np.int16], loops: NDArray[np.int16], scoring: Scoring
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    window = len(loops)
    halo = 32 * ((window + 2 * PEAK_RADIUS) // 64 + 2)
    tile = min(TILE, (len(codes) // 64 + 1) * 64)
    size = tile + 2 * halo
    memory = np.full((window + 6) * size + 32, IMPOSSIBLE, np.int16)
    skip = (64 - np.int64(memory.ctypes.data) % 64) // 2  # so that rows start on a cache line
    rows = memory[skip : skip + (window + 6) * size].reshape(window + 6, size)
    bases, widest, best, x, h = rows[0], rows[1], rows[2], rows[3:6], rows[6:]
    bounds = np.zeros(len(codes) // PEAK_RADIUS + 2, np.int64)
    pairs = np.empty((len(codes) // 4 + window, 2), np.int32)
    count = 0
    for origin in range(-halo, len(codes) - halo, tile):
        following, run = N, 0
        for k in range(size - 1, -1, -1):
            base = codes[origin + k] if 0 <= origin + k < len(codes) else N
            run = 0 if base == N else run + 1
            bases[k], widest[k] = gains[base, following] << 3 | base & 3, 2 * run - 2
            best[k], following = 0, base
        for k in range(size):
            run = run + 1 if k and widest[k] >= 0 else int(widest[k] >= 0)
            widest[k] = min(widest[k], 2 * run - 1)
        x.fill(IMPOSSIBLE)
        _fill(bases, widest, loops, scoring, h, x, best)
        for c in range(halo, halo + tile):
            score = best[c]
            peak = score >= scoring.threshold
            step = 1
            while peak and step <= PEAK_RADIUS:
                peak = best[c - step] < score >= best[c + step]
                step += 1
            if not peak:
                continue
            start = bounds[count]
            if start + window > len(pairs):
                pairs = np.concatenate((pairs, pairs))
            end = start + _trace(bases, loops, scoring, h, c, score, pairs[start:])
            for k in range(start, end):
                pairs[k, 0] += origin
                pairs[k, 1] += origin
            bounds[count + 1] = end
            count += 1
    return bounds[: count + 1], pairs[: bounds[count]]

"""The sweep: find every promising unbranched stem on one strand, in SIMD.

A cell is a span i..j, indexed by its width d = j - i and its centre c = i + d // 2. The cells of
one width depend only on the two widths before, so rows are filled a vector at a time.

One recurrence runs twice. In bytes, with every score rounded in the stem's favour, it marks the
few centres where a stem may reach the threshold. In 16 bits it then finds and traces the stems.
"""

from functools import cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from scanner.kernels import kernel, subroutine
from scanner.sequences import A, C, Codes, G, N, U, decode, reverse_complement
from scanner.stems import Scoring, Stems
from scanner.vectors import (
    BYTES,
    add,
    aligned,
    lanes_of,
    larger,
    load,
    plus,
    shifted,
    smaller,
    spread,
    store,
)

SHORTEST_LOOP = 3  # nt
PEAK_RADIUS = 8  # nt; a stem must beat all others whose centres are this near
TILE = 3072  # centres marked at a time, so that the live rows stay in the first-level cache
RUN = 512  # the most centres that are traced at a time
FIVE, THREE, GAINS, BEST, X, H = 0, 1, 2, 3, 4, 6  # the rows of a table; X has two, and H the rest


class Scores(NamedTuple):
    """A scoring in one type of integer. Costs are negative.

    A pair scores min(five[base i] + three[base j], gains[base i, base i + 1]) + lowering, which
    takes no branch. The sum wraps around: it is the greatest integer for a Watson-Crick pair,
    gives a G-U pair its score, and is far lower for any other.
    """

    five: np.ndarray
    three: np.ndarray
    gains: np.ndarray
    loops: np.ndarray  # see `loop_costs`
    rest: np.ndarray  # lowering, opening, mismatch, bulge, and the least and greatest integers
    threshold: int


def sweep(codes: Codes, window: int, scoring: Scoring) -> Stems:
    """The stems of at most `window` nt that reach the threshold. None holds an N."""
    rough, exact = _scores(window, scoring)
    margin = BYTES * ((window + PEAK_RADIUS) // BYTES + 2)
    padded = np.full(len(codes) + 2 * margin + TILE, N, np.uint8)
    padded[margin : margin + len(codes)] = codes
    marked = np.zeros(len(padded), bool)
    _mark(padded, margin, len(codes), rough, _table(2, TILE + 2 * margin, np.int8), marked)
    table, start = _table(window + 1, RUN + 2 * margin, np.int16), 0
    all_pairs, all_sizes = [], []
    while start < len(padded):  # a kernel cannot cheaply grow its output
        pairs = np.empty((len(codes) // 8 + window * RUN, 2), np.int32)
        sizes = np.empty(len(codes) // PEAK_RADIUS + 1, np.int64)
        start, stems, used = _find(padded, margin, marked, start, exact, table, pairs, sizes)
        all_pairs.append(pairs[:used] - np.int32(margin))
        all_sizes.append(sizes[:stems])
    sizes = np.concatenate(all_sizes)
    return Stems(codes, np.concatenate(all_pairs), sizes.cumsum() - sizes, sizes.cumsum() - 1)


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


@cache
def _scores(window: int, scoring: Scoring) -> tuple[Scores, Scores]:
    """The rough scores and the exact ones."""
    gains, loops = pair_gains(scoring), -loop_costs(window, scoring).astype(int)
    rest = np.array([scoring.wobble, -scoring.opening, -scoring.mismatch, -scoring.bulge])

    def scaled(scale: float, zero: int, dtype: type[np.signedinteger]) -> Scores:
        own, loop, (wobble, *costs) = (np.ceil(scale * x).astype(int) for x in (gains, loops, rest))
        top, step = np.iinfo(dtype).max, own.max() - wobble
        three = np.array([top + 1, 0, top + 1 - step, -step, top // 2 - step // 2])  # A C G U N
        five, raised = top - three[[U, G, C, A, N]], own + top - own.max()
        raised[N] = -top - 1
        tables = (
            five,
            three,
            raised,
            loop + zero,
            np.array([own.max() - top, *costs, -top - 1, top]),
        )
        least = ceil(scale * scoring.threshold) + zero
        return Scores._make([*(x.astype(dtype) for x in tables), least])

    # Of the scales at which the scores fit a byte, the one that rounds them up least.
    steps, most = np.append(gains, rest), min(254 / (scoring.threshold - loops.min()), 1)
    scales = min(most, 127 / abs(steps).max()) * np.linspace(1, 0.5, 200)
    scale = min(scales, key=lambda x: np.sum(np.ceil(x * steps) / x))
    return scaled(scale, -128 - int(scale * loops.min()), np.int8), scaled(1, 0, np.int16)


def _table(widths: int, centres: int, dtype: type[np.signedinteger]) -> np.ndarray:
    return aligned((H + widths, centres), dtype)


@subroutine
def _fill(
    codes: Codes, origin: int, low: int, high: int, first: int, last: int, scores: Scores,
    table: np.ndarray,
) -> None:  # fmt: skip
    """Fill H with the best stem on each span, and BEST with the best at each centre.

    P(i, j) = pair(i, j) + max(H(i+1, j-1), -loop(j-i))                    i pairs with j
    G(i, j) = max(X(i+1, j) - bulge, X(i, j-1) - bulge, X(i+1, j-1) - mismatch)
    H = max(P, G),  X = max(P - opening, G)

    The table starts at `origin` in the codes. It is right for the centres from `low` to `high`,
    and for the cells that they rest on. Only the bases from `first` to `last` pair. A row of X,
    or of H if there are only two, takes the place of the one two widths before.
    """
    five, three, gains, loops, rest = scores[:5]
    size, window, lanes = table.shape[1], len(loops), lanes_of(table)
    lowering, opening, mismatch = spread(rest, 0), spread(rest, 1), spread(rest, 2)
    bulge, never, ring = spread(rest, 3), spread(rest, 4), 1 if len(table) == H + 2 else -1
    for k in range(np.uint64(low - window // 2 - 1), np.uint64(high + window // 2 + 1)):
        at = np.uint64(origin) + k
        base = codes[at] if first <= np.int64(k) < last else np.uint8(N)
        table[FIVE, k], table[THREE, k] = five[base], three[base]
        table[GAINS, k] = gains[base, codes[at + np.uint64(1)]]
    for c in range((low - window // 2) // lanes * lanes, high + window // 2, lanes):
        for row in BEST, X, X + 1, H + (2 & ring), H + (3 & ring):
            store(table, row * size + c, never)

    def cells(at: int, pair: Any, inner: Any, one: Any, other: Any, skipped: Any) -> Any:
        """Store X, and give H and X."""
        paired = plus(plus(pair, lowering), inner)
        gap = larger(plus(larger(one, other), bulge), plus(skipped, mismatch))
        opened = larger(plus(paired, opening), gap)
        store(table, at, opened)
        return larger(paired, gap), opened

    # An even width and the next odd one share half their loads. The odd one may pass the window.
    for d in range(SHORTEST_LOOP + 1, window, 2):
        loop, odd_loop = spread(loops, d), spread(loops, min(d + 1, window - 1))
        reach, most, after = (window - d) // 2, spread(rest, 4 + (d + 1 < window)), never
        i, gain, j = FIVE * size - d // 2, GAINS * size - d // 2, THREE * size + d // 2
        h, inner = (H + (d & ring)) * size, (H + (d - 2 & ring)) * size
        for c in range((high + reach - 1) // lanes * lanes, low - reach - lanes, -lanes):
            left, cap, x = load(table, i + c), load(table, gain + c), X * size + c
            pair, below = smaller(add(left, load(table, j + c)), cap), load(table, x + size)
            inside, beside = larger(load(table, inner + c), loop), load(table, x + size - 1)
            even, own = cells(x, pair, inside, beside, below, load(table, x))
            pair = smaller(add(left, load(table, j + c + 1)), cap)
            inside = larger(load(table, inner + size + c), odd_loop)
            odd, _ = cells(x + size, pair, inside, own, shifted(own, after), below)
            store(table, h + c, even)
            store(table, h + size + c, odd)
            best, after = larger(even, smaller(odd, most)), own
            store(table, BEST * size + c, larger(load(table, BEST * size + c), best))


@kernel
def _mark(
    codes: Codes, margin: int, length: int, scores: Scores, table: np.ndarray, marked: np.ndarray
) -> None:
    """A byte cannot hold a stem's whole lead, so a weak outgrowth of a strong one may be lost."""
    for origin in range(0, length, TILE):
        high = margin + min(TILE, length - origin)
        _fill(codes, origin, margin, high, np.int64(0), table.shape[1], scores, table)
        for c in range(np.uint64(margin), np.uint64(high)):
            marked[np.uint64(origin) + c] = table[BEST, c] >= np.int8(scores.threshold)


@kernel
def _find(
    codes: Codes, margin: int, marked: np.ndarray, start: int, scores: Scores, table: np.ndarray,
    pairs: NDArray[np.int32], sizes: NDArray[np.int64],
) -> tuple[int, int, np.int64]:  # fmt: skip
    """Trace the marked peaks from `start`, while `pairs` has room.

    Returns where it stopped, and the numbers of stems and of pairs.
    """
    window, stems, used = len(scores.loops), 0, np.int64(0)
    while start < len(codes) and used + window * RUN <= len(pairs):
        while start < len(codes) - 1 and not marked[np.uint64(start)]:
            start += 1
        if codes[start] == N:
            start += 1
            continue
        first, last, end = start, start, start + 1
        while first > start - margin and codes[first - 1] != N:
            first -= 1
        while last < end + window // 2 + PEAK_RADIUS and codes[last] != N:
            if marked[last] and last < start + RUN:  # so near that they share half their cells
                end = last + 1
            last += 1
        origin = start - margin
        low, high = margin - PEAK_RADIUS, end - origin + PEAK_RADIUS
        _fill(codes, origin, low, high, first - origin, last - origin, scores, table)
        for c in range(margin, end - origin):
            score = table[BEST, c]
            peak, step = marked[origin + c] and score >= scores.threshold, 1
            while peak and step <= PEAK_RADIUS:
                peak = table[BEST, c - step] < score >= table[BEST, c + step]
                step += 1
            if peak:
                sizes[stems] = _trace(table, scores, origin, c, pairs, used)
                used += sizes[stems]
                stems += 1
        start = end
    return start, stems, used


@subroutine
def _trace(
    table: np.ndarray, scores: Scores, origin: int, centre: int, pairs: NDArray[np.int32], used: int
) -> int:
    """Add the pairs of the best stem at this centre, and return their number."""
    loops, rest = scores.loops, scores.rest
    lowering, opening, mismatch, bulge = rest[0], rest[1], rest[2], rest[3]
    score, d = np.int64(table[BEST, centre]), len(loops) - 1
    while table[H + d, centre] != score:
        d -= 1
    i, j, count = centre - d // 2, centre - d // 2 + d, 0
    while True:
        pairs[used + count, 0], pairs[used + count, 1] = origin + i, origin + j
        count += 1
        score -= min(np.int16(table[FIVE, i] + table[THREE, j]), table[GAINS, i]) + lowering
        if score == loops[j - i]:
            return count
        # The next pair is the nearest whose own score, less the gap, is what remains.
        skipped, found = 0, False
        while not found:
            for a in range(skipped + 1):
                b = skipped - a
                p, q = i + 1 + a, j - 1 - b
                own = min(np.int16(table[FIVE, p] + table[THREE, q]), table[GAINS, p]) + lowering
                if q - p <= SHORTEST_LOOP or own < opening:
                    continue
                own += max(table[H + q - p - 2, (p + q) // 2], loops[q - p])
                cost = opening + mismatch * min(a, b) + bulge * abs(a - b)
                if own + (cost if skipped else 0) == score:
                    i, j, score, found = p, q, own, True
                    break
            skipped += 1

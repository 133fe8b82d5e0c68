"""The sweep: find every promising unbranched stem on one strand, in SIMD.

A cell is a span i..j, indexed by its width d = j - i and its centre c = i + d // 2. The cells of
one width depend only on the two widths before, so a row is filled a vector at a time.

One recurrence runs twice. In bytes, with every score rounded in the stem's favour, it marks the
few centres where a stem may reach the threshold. In 16 bits it then finds and traces the stems.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N, decode, reverse_complement
from scanner.stems import Scoring, Stems
from scanner.vectors import BYTES, if_equal, larger, load, plus, spread, store

SHORTEST_LOOP = 3  # nt
PEAK_RADIUS = 8  # nt; a stem must beat all others whose centres are this near
TILE = 3072  # centres marked at a time, so that the live rows stay in the first-level cache
RUN = 512  # the most centres that are traced at a time
WATSON_CRICK, G_U, UNPAIRED = 3, 5, 16  # sums of two bases, and what stands for an N in them
BASES, GAINS, BEST, X, H = 0, 1, 2, 3, 5  # the rows of a table; X has two, and H the rest


class Scores(NamedTuple):
    """A scoring in one type of integer. Costs are negative."""

    gains: np.ndarray  # see `pair_gains`
    loops: np.ndarray  # see `loop_costs`
    rest: np.ndarray  # WATSON_CRICK, G_U, wobble, opening, mismatch, bulge, the least integer
    threshold: int


def sweep(codes: Codes, window: int, scoring: Scoring) -> Stems:
    """The stems of at most `window` nt that reach the threshold. None holds an N."""
    rough, exact = _scores(window, scoring)
    margin = BYTES * ((window + PEAK_RADIUS) // BYTES + 2)
    padded = np.full(len(codes) + 2 * margin + TILE, N, np.uint8)
    padded[margin : margin + len(codes)] = codes
    marked = np.zeros(len(padded), bool)
    _mark(padded, margin, len(codes), rough, _table(2, TILE + 2 * margin, np.int8), marked)
    table, start = _table(window, RUN + 2 * margin, np.int16), 0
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
    gains, loops = pair_gains(scoring), -loop_costs(window, scoring)
    rest = np.array([scoring.wobble, -scoring.opening, -scoring.mismatch, -scoring.bulge])

    def scaled(unit: int, dtype: type[np.signedinteger]) -> Scores:
        a, b, c, threshold = (np.ceil(x / unit) for x in (gains, loops, rest, scoring.threshold))
        c = np.array([WATSON_CRICK, G_U, *c, np.iinfo(dtype).min])
        return Scores(a.astype(dtype), b.astype(dtype), c.astype(dtype), int(threshold))

    largest = max(scoring.threshold, -loops.min(), gains.max(), *abs(rest))
    return scaled(-(-largest // 127), np.int8), scaled(1, np.int16)


def _table(widths: int, centres: int, dtype: type[np.signedinteger]) -> np.ndarray:
    """Its rows start on a cache line."""
    size = (H + widths) * centres * np.dtype(dtype).itemsize
    memory = np.empty(size + BYTES, np.uint8)
    return memory[-memory.ctypes.data % BYTES :][:size].view(dtype).reshape(H + widths, centres)


@kernel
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
    or of H if there are too few, takes the place of the one two widths before.
    """
    gains, loops, rest, _ = scores
    size, window, lanes = table.shape[1], len(loops), BYTES // table.itemsize
    watson_crick, g_u, wobble = spread(rest, 0), spread(rest, 1), spread(rest, 2)
    opening, mismatch, bulge = spread(rest, 3), spread(rest, 4), spread(rest, 5)
    never, widths = spread(rest, 6), len(table) - H
    for k in range(np.uint64(low - window // 2 - 1), np.uint64(high + window // 2 + 1)):
        at = np.uint64(origin) + k
        base = codes[at] if first <= np.int64(k) < last else np.uint8(N)
        table[BASES, k] = UNPAIRED if base == N else base
        table[GAINS, k] = gains[base, codes[at + np.uint64(1)]]
    for c in range((low - window // 2) // lanes * lanes, high + window // 2, lanes):
        for row in BEST, X, X + 1, H + 2 % widths, H + 3 % widths:
            store(table, row * size + c, never)
    for d in range(SHORTEST_LOOP + 1, window):
        reach, loop = (window - d) // 2, spread(loops, d)
        i, j = BASES * size - d // 2, BASES * size - d // 2 + d
        x, beside = (X + d % 2) * size, (X + 1 - d % 2) * size + d % 2
        h, inner = (H + d % widths) * size, (H + (d - 2) % widths) * size
        for c in range((low - reach) // lanes * lanes, high + reach, lanes):
            total = plus(load(table, i + c), load(table, j + c))
            other = if_equal(total, g_u, wobble, never)
            pair = if_equal(total, watson_crick, load(table, GAINS * size + i + c), other)
            paired = plus(pair, larger(load(table, inner + c), loop))
            bulged = plus(larger(load(table, beside + c - 1), load(table, beside + c)), bulge)
            gap = larger(bulged, plus(load(table, x + c), mismatch))
            score = larger(paired, gap)
            store(table, h + c, score)
            store(table, x + c, larger(plus(paired, opening), gap))
            store(table, BEST * size + c, larger(load(table, BEST * size + c), score))


@kernel
def _mark(
    codes: Codes, margin: int, length: int, scores: Scores, table: np.ndarray, marked: np.ndarray
) -> None:
    """A byte forgets a stem's lead beyond 127, so a weak outgrowth of a strong one may be lost."""
    for origin in range(0, length, TILE):
        high = margin + min(TILE, length - origin)
        _fill(codes, origin, margin, high, np.int64(0), table.shape[1], scores, table)
        for c in range(np.uint64(margin), np.uint64(high)):
            marked[np.uint64(origin) + c] = table[BEST, c] >= scores.threshold


@kernel
def _find(
    codes: Codes, margin: int, marked: np.ndarray, start: int, scores: Scores, table: np.ndarray,
    pairs: NDArray[np.int32], sizes: NDArray[np.int64],
) -> tuple[int, int, int]:  # fmt: skip
    """Trace the marked peaks from `start`, while `pairs` has room.

    Returns where it stopped, and the numbers of stems and of pairs.
    """
    window, stems, used = len(scores.loops), 0, 0
    while start < len(codes) and used + window * RUN <= len(pairs):
        if not marked[np.uint64(start)] or codes[start] == N:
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


@kernel
def _trace(
    table: np.ndarray, scores: Scores, origin: int, centre: int, pairs: NDArray[np.int32], used: int
) -> int:
    """Add the pairs of the best stem at this centre, and return their number."""
    _, loops, rest, _ = scores
    wobble, opening, mismatch, bulge = rest[2], rest[3], rest[4], rest[5]
    score, d = np.int64(table[BEST, centre]), len(loops) - 1
    while table[H + d, centre] != score:
        d -= 1
    i, j, count = centre - d // 2, centre - d // 2 + d, 0
    while True:
        pairs[used + count, 0], pairs[used + count, 1] = origin + i, origin + j
        count += 1
        score -= table[GAINS, i] if table[BASES, i] + table[BASES, j] == WATSON_CRICK else wobble
        if score == loops[j - i]:
            return count
        # The next pair is the nearest whose own score, less the gap, is what remains.
        skipped, found = 0, False
        while not found:
            for a in range(skipped + 1):
                b = skipped - a
                p, q = i + 1 + a, j - 1 - b
                total = table[BASES, p] + table[BASES, q]
                if q - p <= SHORTEST_LOOP or (total != WATSON_CRICK and total != G_U):
                    continue
                own = table[GAINS, p] if total == WATSON_CRICK else wobble
                own += max(table[H + q - p - 2, (p + q) // 2], loops[q - p])
                cost = opening + mismatch * min(a, b) + bulge * abs(a - b)
                if own + (cost if skipped else 0) == score:
                    i, j, score, found = p, q, own, True
                    break
            skipped += 1

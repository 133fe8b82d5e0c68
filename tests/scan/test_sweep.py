"""The sweep against a search that tries every inner pair."""

from functools import cache

import numpy as np
import pytest
from example_scans import sequence
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.models.geometry import ANIMAL, PLANT
from scanner.scan.pairing.sweep import (
    PEAK_RADIUS,
    SHORTEST_LOOP,
    TILE,
    loop_costs,
    pair_gains,
    sweep,
)
from scanner.sequences import N, encode, reverse_complement


class Oracle:
    def __init__(self, codes, window, scoring):
        self.codes, self.window, self.scoring = codes.tolist(), window, scoring
        self.loops = loop_costs(window, scoring).tolist()
        self.closed = cache(self.closed)

    def pair(self, i, j):
        bases = "".join(sorted("ACGUN"[self.codes[k]] for k in (i, j)))
        if bases in ("AU", "CG"):
            return int(pair_gains(self.scoring)[self.codes[i], self.codes[i + 1]])
        return self.scoring.wobble if bases == "GU" else -np.inf

    def gap(self, a, b):
        s = self.scoring
        return s.opening + s.mismatch * min(a, b) + s.bulge * abs(a - b) if a or b else 0

    def closed(self, i, j):
        """The best stem whose outer pair is (i, j)."""
        if N in self.codes[i : j + 1] or self.pair(i, j) == -np.inf:
            return -np.inf
        inside = [
            self.closed(p, q) - self.gap(p - i - 1, j - q - 1)
            for p in range(i + 1, j)
            for q in range(p + SHORTEST_LOOP + 1, j)
        ]
        return self.pair(i, j) + max([-self.loops[j - i], *inside])

    def peaks(self):
        size = len(self.codes)
        best = np.zeros(size + 2 * PEAK_RADIUS)
        for i in range(size):
            for j in range(i + SHORTEST_LOOP + 1, min(i + self.window, size)):
                centre = (i + j) // 2 + PEAK_RADIUS
                best[centre] = max(best[centre], self.closed(i, j))
        around = np.lib.stride_tricks.sliding_window_view(best, 2 * PEAK_RADIUS + 1)
        return {
            centre: x.max()
            for centre, x in enumerate(around)
            if x.argmax() == PEAK_RADIUS and x.max() >= self.scoring.threshold
        }

    def score(self, chain):
        gaps = (self.gap(p - i - 1, j - q - 1) for (i, j), (p, q) in zip(chain, chain[1:]))  # noqa: B905, RUF007
        return sum(self.pair(*x) for x in chain) - sum(gaps) - self.loops[np.ptp(chain[-1])]


def chains(stems):
    return [stems.pairs[a : b + 1].tolist() for a, b in zip(stems.first, stems.last, strict=True)]


@pytest.mark.parametrize("seed", range(8))
def test_the_sweep_finds_the_oracles_stems(seed):
    rng = np.random.default_rng(seed)
    codes = rng.choice(5, 130, p=[0.25, 0.24, 0.25, 0.25, 0.01]).astype(np.uint8)
    codes[70:88] = np.delete(reverse_complement(codes[45:64]), rng.integers(19))
    scoring = (ANIMAL, PLANT)[seed % 2].scoring._replace(threshold=50, free_loop=6)
    oracle = Oracle(codes, 40 + seed, scoring)
    found = {sum(x[0]) // 2: oracle.score(x) for x in chains(sweep(codes, 40 + seed, scoring))}
    assert found == oracle.peaks() != {}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(shift=st.integers(1, 2 * TILE), window=st.sampled_from([60, 128, 300, 600]))
def test_stems_do_not_depend_on_where_the_tiles_fall(shift, window):
    codes = np.random.default_rng(0).integers(4, size=3 * TILE, dtype=np.uint8)
    scoring = ANIMAL.scoring._replace(threshold=120)
    plain = sweep(codes, window, scoring)
    moved = sweep(np.pad(codes, (shift, 0), constant_values=N), window, scoring)
    assert len(plain) > 10
    assert np.array_equal(moved.pairs - shift, plain.pairs)


def test_the_longest_and_strongest_stem_does_not_overflow():
    (chain,) = chains(sweep(encode("G" * 298 + "AAAA" + "C" * 298), 600, PLANT.scoring))
    assert chain == [[k, 599 - k] for k in range(298)]


@pytest.mark.parametrize("sequence", ["", "A", "N" * 500, "G" * 30 + "AANAA" + "C" * 30])
def test_no_stem_spans_a_gap(sequence):
    assert len(sweep(encode(sequence), 128, ANIMAL.scoring)) == 0


@pytest.mark.parametrize("geometry", [ANIMAL, PLANT])
def test_bytes_mark_every_stem_of_real_sequence(geometry, monkeypatch):
    codes = encode(sequence("arabidopsis")[:150_000] + "N" + "AT" * 2000)
    found = chains(sweep(codes, geometry.window, geometry.scoring))
    monkeypatch.setattr(f"{sweep.__module__}._mark", lambda *arguments: arguments[-1].fill(True))
    assert found == chains(sweep(codes, geometry.window, geometry.scoring))
    assert len(found) > 20

"""The small kernels against plain Python."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.evidence.tandem import REACH, WORD, Tandem, variety
from scanner.folding import Hairpin, fold
from scanner.kmers import WordSet, reverse_words, words_of
from scanner.loci import overlapping, unbeaten
from scanner.models.stem.columns import BLANK, PAIRED, SYMBOLS, lay_out
from scanner.models.stem.predictions import choose_arms
from scanner.sequences import decode, encode, reverse_complement
from scanner.stems import main_stem, stems_of

examples = settings(max_examples=40, derandomize=True, deadline=None)


@examples
@given(text=st.text("AACGUN", min_size=5, max_size=300), k=st.integers(2, 5))
def test_words_are_counted_on_both_strands(text, k):
    def either_strand(word):
        return min(word, decode(reverse_complement(encode(word))))

    words = [text[start : start + k] for start in range(len(text) - k + 1)]
    truth = Counter(either_strand(word) for word in words if "N" not in word)
    wanted = WordSet(words_of(encode(text[:20]), k), k)
    counts = np.bincount(wanted.find(encode(text))[1], minlength=len(wanted))[wanted.slots]
    assert counts.tolist() == [truth[either_strand(word)] for word in words[: len(counts)]]


@examples
@given(seed=st.integers(0, 999), start=st.integers(0, 1800))
def test_tandem_share(seed, start):
    text = decode(np.random.default_rng(seed).choice([0, 0, 0, 3, 3, 1], 2000).astype(np.uint8))
    twins = [
        (text[k : k + WORD] in text[max(k - REACH, 0) : k + WORD - 1])
        + (text[k : k + WORD] in text[k + 1 : k + REACH + WORD])
        for k in range(start, start + 80 - WORD + 1)
    ]
    tandem, spans = Tandem(encode(text)), np.array([[start], [start + 80]])
    assert np.isclose(tandem.share(*spans, False), np.mean(twins) / 2)
    assert tandem.share(*2000 - spans[::-1], True) == tandem.share(*spans, False)


def test_a_stem_is_laid_out_from_the_loop_with_its_bulge_and_flanks():
    stems, _ = stems_of([Hairpin("GGAGCAAAAGCCC", "((.((....))))", -5.0, "UC", "A")])
    (tokens,) = lay_out(stems, 10, 40).tokens
    left, right = ("".join("ACGUN-"[x] for x in row) for row in np.divmod(tokens % PAIRED, SYMBOLS))
    assert (left, right) == ("AACGAGGCUN", "AAGC-CCANN")
    assert (tokens >= PAIRED).tolist() == [0, 0, 1, 1, 0, 1, 1, 0, 0, 0]
    assert tokens[-1] == BLANK


def test_the_main_stem_passes_a_side_branch_and_stops_at_a_forked_loop():
    assert len(main_stem("((((((((((..(...)((((((((....))))))))))))))))))")) == 18
    assert main_stem("((((((((((((....))..........((....))))))))))))")[-1] == (9, 36)
    assert main_stem("....") == []


@examples
@given(seed=st.integers(0, 999), cost=st.sampled_from([0, 0.3, 2]), trim=st.integers(0, 16))
def test_arms_are_the_best_that_face_each_other(seed, cost, trim):
    rng = np.random.default_rng(seed)
    arm = rng.integers(4, size=32, dtype=np.uint8)
    stems, spans = stems_of(
        [fold(decode(arm) + "GAAA" + decode(np.delete(reverse_complement(arm), 9)))]
    )
    positions, spans = lay_out(stems, 40, 10).positions, spans + np.array([trim, 0])
    cuts, prior = rng.normal(size=(1, 40, 4)).astype(np.float32), rng.normal(size=8)
    five, three = (
        [
            (cuts[0, c, 3 * side] + cuts[0, b, 1 + side] + prior[size - 19], c, b, sorted(ends))
            for c in range(40)
            for b in range(c)
            if (ends := positions[0, [b, c], side]).min() >= trim
            and 19 <= (size := np.ptp(ends) + 1) <= 26
        ]
        for side in range(2)
    )
    choices = [
        (one + other - cost * (abs(d - c - 2) + abs(b - a - 2)), x + y)
        for one, c, a, x in five
        for other, d, b, y in three
        if abs(d - c - 2) <= 6
    ]
    expected = np.add(max(choices)[1], [0, 1, 0, 1]).tolist() if choices else [-1] * 4
    assert choose_arms(cuts, positions, spans, prior, cost)[0].tolist() == expected


@examples
@given(text=st.text("ACGUN", max_size=60), k=st.integers(1, 18))
def test_a_word_is_its_bases_in_base_four(text, k):
    words = [text[start : start + k] for start in range(len(text) - k + 1)]
    digits = str.maketrans("ACGU", "0123")
    numbers = words_of(encode(text), k, False)
    assert numbers.tolist() == [-1 if "N" in x else int(x.translate(digits), 4) for x in words]
    mirrored = words_of(reverse_complement(encode(text)), k, False)[::-1]
    assert reverse_words(numbers[numbers >= 0], k).tolist() == mirrored[numbers >= 0].tolist()


@examples
@given(text=st.text("ACGU", min_size=30, max_size=200), start=st.integers(0, 20))
def test_variety_counts_distinct_words(text, start):
    words = [text[k : k + 4] for k in range(start, len(text) - 5)]
    by_chance = 256 * (1 - (255 / 256) ** len(words))
    found = variety(encode(text), np.array([0, start]), np.array([9, len(text) - 2]))
    assert found[1] == pytest.approx(len(set(words)) / by_chance)


@examples
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 120)), max_size=25))
def test_spans_overlap_if_they_share_a_third_of_the_shorter(places):
    spans = np.array([(a, a + n) for a, n in sorted(places)], [("start", "i8"), ("end", "i8")])
    bases = [set(range(*span)) for span in spans.tolist()]
    assert sorted(map(tuple, overlapping(spans).T.tolist())) == [
        (a, b)
        for a, x in enumerate(bases)
        for b, y in enumerate(bases)
        if a != b and 3 * len(x & y) >= min(len(x), len(y))
    ]


@examples
@given(
    places=st.permutations(range(8)),
    pairs=st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=25),
)
def test_a_row_stays_unless_a_better_one_that_stays_beats_it(places, pairs):
    @cache
    def stays(row):
        return not any(b == row and places[a] < places[b] and stays(a) for a, b in pairs)

    winners, losers = np.array(pairs, int).reshape(-1, 2).T
    assert unbeaten(np.array(places), winners, losers).tolist() == list(map(stays, range(8)))

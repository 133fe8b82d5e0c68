"""The small kernels against plain Python."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.evidence.tandem import REACH, WORD, Tandem
from scanner.folding import Hairpin, fold
from scanner.kmers import WordSet, words_of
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
@given(seed=st.integers(0, 999))
def test_arms_are_the_best_that_face_each_other(seed):
    rng = np.random.default_rng(seed)
    arm = rng.integers(4, size=32, dtype=np.uint8)
    stems, spans = stems_of(
        [fold(decode(arm) + "GAAA" + decode(np.delete(reverse_complement(arm), 9)))]
    )
    positions = lay_out(stems, 40, 10).positions
    cuts = rng.normal(size=(1, 40, 4)).astype(np.float32)
    five, three = (
        [
            (cuts[0, c, 3 * side] + cuts[0, b, 1 + side], c, sorted(positions[0, [b, c], side]))
            for c in range(40)
            for b in range(c)
            if positions[0, [b, c], side].min() >= 0
            and 18 <= np.ptp(positions[0, [b, c], side]) <= 25
        ]
        for side in range(2)
    )
    _, best = max((a + b, x + y) for a, c, x in five for b, d, y in three if abs(d - c - 2) <= 6)
    assert (choose_arms(cuts, positions, spans)[0] - [0, 1, 0, 1]).tolist() == best

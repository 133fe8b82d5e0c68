"""Single stages of a scan, on made-up candidates or against plain Python."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.evidence.scorer import CANDIDATE
from scanner.evidence.term import Inputs
from scanner.folding import Hairpin
from scanner.genome.pieces import Part
from scanner.genome.readers import genome_from_records
from scanner.models.anchors import ARM
from scanner.models.files import load_model
from scanner.scan.pairing import stars
from scanner.scan.pairing.gate import hairpin_spans
from scanner.scan.ranking import Scored, rank
from scanner.scan.shortlist import distinct, promising
from scanner.sequences import N, decode, reverse_complement

examples = settings(max_examples=40, derandomize=True, deadline=None)
# The middle one shares much with each of the others, which share nothing.
CHAIN = (100, 180), (150, 240), (210, 290)


@pytest.fixture(scope="module")
def genome():
    with genome_from_records([("chr", "ACGT" * 200)]) as genome:
        yield genome


@examples
@given(seed=st.integers(0, 999), lower_stem=st.integers(0, 20), window=st.integers(60, 100))
def test_a_span_takes_all_the_lower_stem_that_fits(seed, lower_stem, window):
    rng = np.random.default_rng(seed)
    codes = rng.choice([0, N], 90, p=[0.95, 0.05]).astype(np.uint8)
    start = int(rng.integers(30))
    end = start + int(rng.integers(45, 61))
    room = [k for k in range(lower_stem + 1) if end - start + 2 * k <= window]
    expected = [
        min(start - k for k in room if k <= start and N not in codes[start - k : start]),
        max(end + k for k in room if end + k <= len(codes) and N not in codes[end : end + k]),
    ]
    arms = np.array([[start, start + 20, end - 20, end], [-1] * 4])
    assert hairpin_spans(codes, arms, lower_stem, window).tolist() == [expected, [0, 0]]


def best_partner(codes, anchor, side, window, longest):
    """The loop and the score of the best alignment of an arm to what lies beyond its inner end."""
    text = np.pad(codes, 1000, constant_values=N).tolist()
    inner = 1000 + anchor + (ARM - 1) * (side == 0)
    arm, beyond = text[inner::-1], text[inner + 1 :]
    if side:
        arm, beyond = text[inner:], text[inner - 1 :: -1]

    @cache
    def aligned(i, j):
        if i == ARM + stars.LOWER_STEM:
            return 0
        paired = int(stars.PAIRS[arm[i], beyond[j]])
        paired += max(aligned(i + 1, j + 1), aligned(i + 1, j + 2) - stars.BULGE)
        return max(paired, aligned(i + 1, j) - stars.BULGE, 0)

    def score(loop):
        cost = stars.LOOP_COST * np.log2(max(loop / stars.FREE_LOOP, 1))
        return aligned(0, loop) - round(cost)

    loops = range(stars.SHORTEST_LOOP, min(longest - 2 * ARM, beyond.index(N)))
    plain = [x for x in loops if x <= window - 2 * (ARM + stars.LOWER_STEM)]
    if max(map(score, plain), default=0) >= stars.PLAIN_DUPLEX:
        loops = plain
    return max([(0, 0), *((x, score(x)) for x in loops)], key=lambda x: x[1])


@pytest.mark.parametrize("seed", range(12))
def test_the_star_is_the_arms_best_partner(seed):
    rng = np.random.default_rng(seed)
    codes = rng.choice(5, 400, p=[0.25, 0.248, 0.25, 0.25, 0.002]).astype(np.uint8)
    for loop in rng.integers(5, 130, 2):
        star = np.delete(reverse_complement(codes[95:122]), rng.integers(5, 20, rng.integers(3)))
        codes[122 + loop :][: len(star)] = star
    anchors = np.array([100, 122 + loop, 0, 378, *rng.integers(378, size=4)])
    sides = np.arange(len(anchors)) % 2
    found = stars.find_stars(codes, anchors, sides, 128, 200)
    expected = [best_partner(codes, *x, 128, 200) for x in zip(anchors, sides, strict=True)]
    assert list(zip(found.loops.tolist(), found.scores.tolist(), strict=True)) == expected
    assert (found.starts + sides * (ARM + found.loops) == anchors).all()


@pytest.mark.parametrize("loop", [10, 150, 400])
def test_a_planted_star_is_found_from_either_arm(loop):
    codes = np.random.default_rng(0).integers(4, size=700, dtype=np.uint8)
    codes[122 + loop : 144 + loop] = reverse_complement(codes[100:122])
    found = stars.find_stars(codes, np.array([100, 122 + loop]), np.array([0, 1]), 128, 460)
    assert (found.starts.tolist(), found.loops.tolist()) == ([100, 100], [loop, loop])
    assert decode(codes[stars.bridge(0, 10, (2, 8), 1)]) == decode(codes[[0, 1, 2, 7, 8, 9]])


def candidates_at(spans, logits):
    table = np.zeros(len(spans), CANDIDATE)
    table["start"], table["end"] = np.transpose(spans)
    table["gate"] = table["logit"] = logits
    table["family"], table["anchor"], table["variety"] = -1, -10, 1
    return table


def inputs_of(genome):
    return Inputs(Part.whole(genome), load_model("mirscan").animal, genome.bases)


@pytest.mark.parametrize(("logits", "kept"), [([9, 5, 0], [0, 2]), ([1, 9, 0], [1])])
def test_a_beaten_candidate_beats_nobody(genome, logits, kept):
    starts = [CHAIN[k][0] for k in kept]
    assert distinct(candidates_at(CHAIN, logits), inputs_of(genome))["start"].tolist() == starts
    scored = [scored_at(span, odds) for span, odds in zip(CHAIN, logits, strict=True)]
    assert [x.start for x in rank(scored, genome, None, False)] == starts


def scored_at(span, odds, reverse=False, family=None):
    hairpin = Hairpin("A" * (span[1] - span[0]), "." * (span[1] - span[0]), -30.0)
    terms, arms = {"hairpin": odds}, [5, 27, 45, 67]
    return Scored(*span, reverse, 1.0, family, bool(family), odds, terms, hairpin, arms, 0, None)


def test_a_recognised_gene_reaches_the_fold_beside_a_better_stem(genome):
    table = candidates_at(CHAIN[:2], [9, 0])
    table["family"][1], table["match"][1] = 0, 1
    assert len(distinct(table, inputs_of(genome))) == 2


@pytest.mark.parametrize(("other", "hits"), [(None, 1), ("iab-4", 1), ("iab-8", 2)])
def test_only_two_widespread_families_share_a_locus(genome, other, hits):
    scored = [scored_at(CHAIN[0], 5, False, "iab-4"), scored_at(CHAIN[0], 4, True, other)]
    assert [x.strand for x in rank(scored, genome, None, False)] == ["+", "-"][:hits]


def test_a_longer_hairpin_needs_more_to_be_folded(genome):
    def least_folded(length):
        logits = np.linspace(-10, 10, 101)
        table = candidates_at([(0, length)] * len(logits), logits)
        table["start"] = np.arange(len(table)) * 5000
        table["end"] += table["start"]
        return promising(table, inputs_of(genome))["gate"].min()

    assert -10 < least_folded(70) == least_folded(140) < least_folded(400)

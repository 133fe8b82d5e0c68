"""A part of a genome against the plain text of its records."""

import random

import numpy as np
import pytest

from scanner.genome.pieces import Part, cut
from scanner.genome.readers import genome_from_records
from scanner.sequences import decode


def made_up(rng, longest, letters="ACGU"):
    texts = ["".join(rng.choices(letters, k=rng.randint(0, longest))) for _ in range(5)]
    return texts, np.array([rng.random() < 0.6 for _ in texts])


@pytest.mark.parametrize("seed", range(20))
def test_the_other_records_read_as_n(seed):
    rng = random.Random(seed)
    texts, chosen = made_up(rng, 30, "ACGUN")
    spool = "N".join(x if own else "N" * len(x) for x, own in zip(texts, chosen, strict=True))
    with genome_from_records(zip("abcde", texts, strict=True)) as genome:
        part, padded = Part(genome, chosen), "N" * 40 + spool + "N" * 300
        assert part.bases == len(spool.replace("N", ""))
        pieces = list(part.pieces([(0, genome.size)], 4))
        assert "".join(padded[a + 40 : b + 40] for a, b in pieces).count("A") == spool.count("A")
        assert 4 * len(pieces) <= sum(genome.lengths[chosen] + 12)
        for _ in range(30):
            start = rng.randint(-40, len(spool) + 10)
            end = start + rng.randint(0, 100)
            assert decode(part.codes(start, end)) == padded[start + 40 : end + 40]


@pytest.mark.parametrize("seed", range(20))
def test_samples_come_from_the_chosen_records_each_with_its_mirror_image(seed):
    texts, chosen = made_up(random.Random(seed), 300)
    with genome_from_records(zip("abcde", texts, strict=True)) as genome:
        rows = [decode(x) for x in Part(genome, chosen).samples(12, 20)]
    own = [x for x, is_chosen in zip(texts, chosen, strict=True) if is_chosen]
    assert bool(own) <= len(rows) <= 12 and all(len(x) == 21 and x[-1] == "N" for x in rows)
    for piece, mirror in np.reshape([x.rstrip("N") for x in rows], (-1, 2)):
        text = next(x for x in own if piece in x and len(piece) == min(len(x), 20))
        assert mirror == text[len(text) - text.index(piece) - len(piece) :][: len(piece)]


def test_samples_spread_over_all_the_records():
    with genome_from_records([("a", "A" * 3000), ("c", "C" * 1000)]) as genome:
        rows = Part.whole(genome).samples(80, 10)
    assert np.bincount(rows[:, 0]) == pytest.approx([60, 20], abs=2)


def test_only_a_circle_has_an_overhang():
    with genome_from_records([("a", "ACGT", True), ("b", "ACGT", False)]) as genome:
        part = Part.whole(genome)
        kept = np.flatnonzero(part.outside_overhangs(np.arange(genome.size)))
        assert kept.tolist() == [0, 1, 2, 3, 8, 9, 10, 11] and part.bases == 8


def test_spans_are_cut_without_loss():
    assert list(cut([(0, 7), (9, 9), (10, 13)], 3)) == [(0, 3), (3, 6), (6, 7), (10, 13)]

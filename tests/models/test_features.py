"""The 29 features, against values worked out by hand or by listing every structure."""

from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
import RNA

from scanner.folding import Hairpin, fold, fold_settings
from scanner.models.features.measures import MEASURES, connectivity, measure, stem_tree
from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import FEATURES, features
from scanner.train.papers.shuffling import fit_regression, shuffle

LET_7 = "UGAGGUAGUAGGUUGUAUAGUUUGGAAUAUUACCACCGGUGAACUAUGCAAUUUUCUACCUUACC"


def named(hairpin):
    return dict(zip(FEATURES, features([hairpin])[0], strict=True))


def test_counted_features_match_a_hand_count():
    found = named(Hairpin("GGGAGCAAAAGCCCCN", "(((.((....))))).", -4.0))
    pairs = {"GG": 2, "GA": 1, "AG": 2, "GC": 2, "CA": 1, "AA": 3, "CC": 3}
    expected = {name: pairs.get(name, 0) / 14 for name in FEATURES[:16]}
    expected |= {"G+C": 10 / 15, "dG": -0.25, "dP": 5 / 16, "MFEI1": -0.00375, "MFEI2": -0.125}
    expected["dF"] = 1  # a path of three loops has eigenvalues 0, 1 and 3
    assert len(found) == 29
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("structure", "eigenvalue"),
    [
        ("....", 0),
        ("((...))", 2),
        ("((.((.((.((...))))))))", 2 - 2 * np.cos(np.pi / 5)),  # a path of five loops
        ("((...))((...))((...))", 1),  # a star
        ("((((...))((...))))", 1),  # a star about the multiloop
        ("((.((...))))((.((...))))", 2 - 2 * np.cos(np.pi / 5)),
    ],
)
def test_connectivity_matches_known_spectra(structure, eigenvalue):
    assert connectivity(stem_tree(structure)) == pytest.approx(eigenvalue)


def structures(sequence, i, j, allowed):
    """Every set of nested, allowed pairs within i..j."""
    if i >= j:
        yield []
        return
    yield from structures(sequence, i + 1, j, allowed)
    for k in range(i + 4, j + 1):
        if (i, k) in allowed:
            for inside in structures(sequence, i + 1, k - 1, allowed):
                for after in structures(sequence, k + 1, j, allowed):
                    yield [(i, k), *inside, *after]


@pytest.mark.parametrize("sequence", ["GGCGCAAGCGCUAGCGCC", "GGGUGCAUAGCAUCCGAUGC"])
def test_ensemble_features_match_a_sum_over_every_structure(sequence):
    length = len(sequence)
    pairs = {
        (i, j)
        for i in range(length)
        for j in range(i + 4, length)
        if sequence[i] + sequence[j] in ("AU", "UA", "GC", "CG", "GU", "UG")
    }
    # In the partition function, noLP bars only the pairs that could never stack.
    allowed = {(i, j) for i, j in pairs if {(i + 1, j - 1), (i - 1, j + 1)} & pairs}
    compound = RNA.fold_compound(sequence, fold_settings())
    weights, total = Counter(), 0
    for structure in structures(sequence, 0, length - 1, allowed):
        symbols = ["."] * length
        for i, j in structure:
            symbols[i], symbols[j] = "()"
        weight = np.exp(-compound.eval_structure("".join(symbols)) / (1.98717e-3 * 310.15))
        total += weight
        weights.update(dict.fromkeys(structure, weight))
    p = np.array(list(weights.values())) / total

    found = named(fold(sequence))
    assert found["dQ"] == pytest.approx(-(p * np.log2(p)).sum() / length, rel=0.02)
    assert found["dD"] == pytest.approx((p * (1 - p)).sum() / length, rel=0.02)


def test_lonely_pairs_count_only_if_the_settings_allow_them():
    hairpin = Hairpin("GAAAAC", "......", 0.0)
    assert measure(hairpin)["folding"][2] == 0 < measure(hairpin, RNA.md())["folding"][2]


def test_z_scores_match_those_from_real_shuffles():
    random = np.random.default_rng(0)
    shuffled = np.array([measure(fold(shuffle(LET_7, random)))["folding"] for _ in range(150)])
    expected = (measure(fold(LET_7))["folding"] - shuffled.mean(axis=0)) / shuffled.std(axis=0)
    assert expected[0] < -4
    found = features([fold(LET_7)])[0, -5:]
    assert found[:4] == pytest.approx(expected[:4], rel=0.2, abs=0.35)
    assert found[4] == pytest.approx(expected[4], abs=0.6)  # dF takes few values, far apart


def test_shuffles_are_drawn_evenly_from_all_with_the_same_dinucleotides():
    sequence = "AACAGCGA"
    orders = {"A" + "".join(middle) + "A" for middle in permutations(sequence[1:-1])}
    possible = {x for x in orders if Counter(pairwise(x)) == Counter(pairwise(sequence))}
    random = np.random.default_rng(0)
    drawn = Counter(shuffle(sequence, random) for _ in range(300 * len(possible)))
    assert set(drawn) == possible
    assert all(230 < count < 370 for count in drawn.values())


def test_the_fit_recovers_a_known_regression():
    random = np.random.default_rng(0)
    shuffles = np.zeros((1500, 4), MEASURES)
    shuffles["length"] = random.integers(50, 200, (1500, 1))
    shuffles["dinucleotides"] = random.dirichlet([10] * 16, (1500, 1))
    mean, deviation = fitted_regression().predict(shuffles[:, 0])
    shuffles["folding"] = random.normal(mean[:, None], deviation[:, None] / 4, (1500, 4, 5))
    found_mean, found_deviation = fit_regression(shuffles).predict(shuffles[:, 0])
    assert np.median(np.abs(found_mean - mean) / deviation, axis=0).max() < 0.1
    assert np.median(4 * found_deviation / deviation, axis=0) == pytest.approx(1, abs=0.1)


def test_odd_sequences_have_finite_features():
    odd = ["A", "N", "N" * 40, "A" * 60, "AU" * 40, "G" * 120 + "AAAA" + "C" * 120]
    assert np.isfinite(features([fold(sequence) for sequence in odd])).all()
    assert features([]).shape == (0, 29)

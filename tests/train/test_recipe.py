"""The parts of the recipe for mirscan's own models, on made-up genes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from scanner.evidence.scorer import CANDIDATE, Scorer
from scanner.models.geometry import ANIMAL
from scanner.models.model import reweighted
from scanner.models.stem.columns import PAIRED, SYMBOLS, lay_out
from scanner.models.stem.network import StemNetwork
from scanner.models.stem.predictions import predict_stems
from scanner.sequences import N, decode, encode, reverse_complement
from scanner.train.calibration import Sample, fit_weights
from scanner.train.recipe.background import inverted_repeats, known_arms, mine, shuffled, without
from scanner.train.recipe.families import fit_families, members_of
from scanner.train.recipe.genes import antisense, find_genes
from scanner.train.recipe.precursors import Precursor
from scanner.train.recipe.settings import FIRST_GUESS
from scanner.train.stem.examples import Examples, augment
from scanner.train.stem.network import Course, loss, new_weights, train_network

BACKGROUND = np.random.default_rng(0).integers(4, size=300_000, dtype=np.uint8)


def precursor(seed, **fields):
    """A duplex of 22-nt arms with 2-nt overhangs, a lower stem, and a loop that marks it."""
    stem = np.random.default_rng(seed).integers(4, size=34, dtype=np.uint8)
    hairpin = decode(stem) + "CACACACACA" + decode(reverse_complement(stem))
    known = {"arms": ((10, 32), (48, 70)), "guide": -1, "family": f"mir-{seed}", "species": "A b"}
    return Precursor("", hairpin, "", **known | fields)


def genes_of(precursors):
    rng = np.random.default_rng(0)
    return find_genes(precursors, BACKGROUND, ANIMAL.window, ANIMAL.scoring, rng)


def columns(stems):
    return lay_out(stems, 48, ANIMAL.flank)


def test_a_missing_arm_is_inferred_with_its_overhangs():
    both = precursor(1)
    genes = genes_of([both, replace(both, arms=both.arms[:1]), replace(both, arms=both.arms[1:])])
    assert (genes.arms - genes.arms[:, :1]).tolist() == [[0, 22, 38, 60]] * 3
    assert genes.seen.tolist() == [[True, True], [True, False], [False, True]]
    assert antisense(genes, ANIMAL.window, ANIMAL.scoring)[1].tolist() == [2, 1, 0]


def test_relatives_are_held_out_together_and_share_their_weight():
    family = [precursor(0, family=f"name-{k}") for k in range(20)]
    genes = genes_of(family + [precursor(seed) for seed in range(1, 60)])
    assert len(set(genes.held_out[:20])) == 1
    assert 0 < genes.held_out[20:].sum() < 20
    assert genes.weight[20] < genes.weight[:20].sum() < 5 * genes.weight[20]


def test_a_profile_finds_its_family_and_no_other():
    families = fit_families(
        members_of(genes_of(list(map(precursor, range(20)))), "animal"), "animal"
    )
    stems = genes_of([precursor(7), precursor(99)]).stems
    laid = columns(stems)
    matches = families.match(stems.codes, laid, np.zeros((*laid.tokens.shape, 4), np.float32))
    assert families.names[families.family[matches.profile[0]]] == "mir-7"
    assert laid.positions[0, matches.starts[0, 0], 0] == 70 + 10
    assert matches.odds[0, :2].min() > 15 > matches.odds[1].max()


def test_known_arms_are_masked_on_both_strands():
    gene = encode(precursor(3).hairpin)
    codes = np.concatenate(
        [BACKGROUND[:500], gene[:40], BACKGROUND[:500], reverse_complement(gene[:40])]
    )
    masked = without(codes, known_arms(codes, [precursor(3)]))
    assert (masked[510:532] == N).all()
    assert (masked[-32:-10] == N).all()
    assert (masked == N).sum() < 60


def test_made_up_negatives():
    rng = np.random.default_rng(0)
    skewed = np.sort(BACKGROUND[:60_000])
    assert np.abs(shuffled(skewed, rng)[:50_000].astype(int) - skewed[:50_000]).mean() < 0.01
    repeats = inverted_repeats(BACKGROUND, 200, ANIMAL.window, rng)
    assert len(mine([repeats], ANIMAL)) > 150 + len(mine([BACKGROUND[: len(repeats)]], ANIMAL)) / 2


def test_augmenting_keeps_the_pairing():
    examples = Examples.of(columns(mine([BACKGROUND], ANIMAL)))
    tokens = augment(examples, np.random.default_rng(0)).tokens
    kept = (np.array(np.divmod(tokens % PAIRED, SYMBOLS)) != N).all(axis=0)  # not cropped
    assert np.array_equal((tokens >= PAIRED)[kept], (examples.tokens >= PAIRED)[kept])
    assert 0.1 < np.mean(tokens[kept] != examples.tokens[kept]) < 0.3


def test_a_network_learns_the_class_and_the_cuts():
    genes = genes_of(list(map(precursor, range(150))))
    true = Examples.of(columns(genes.stems), 1.0, genes.arms, genes.guide)
    false = Examples.of(columns(mine([BACKGROUND], ANIMAL)))
    start, rng = new_weights(StemNetwork(16, 3, 4), 0), np.random.default_rng(0)
    weights = train_network(start, true[np.arange(100)], false, Course(300, minings=2), rng)
    unseen = predict_stems([weights], true.tokens[100:])
    assert unseen.logits.min() > np.quantile(predict_stems([weights], false.tokens).logits, 0.95)
    assert np.mean(unseen.cuts.argmax(axis=1) == true.cuts[100:]) > 0.9
    assert unseen.guides.max() < 0


def test_the_loss_is_finite_at_extreme_logits():
    outputs = np.full((2, 2 + 4 * 8), 1e4, np.float32) * np.float32([[1], [-1]])
    assert np.isfinite(loss(outputs, np.array([False, True]), np.zeros((2, 4), int), np.ones(2)))


def test_weights_are_recovered_from_their_own_verdicts():
    rng, table = np.random.default_rng(0), np.zeros(20_000, CANDIDATE)
    table["gate"], table["logit"], table["anchor"] = rng.normal(1, 2, (3, len(table)))
    table["excess"], table["variety"] = rng.exponential(0.1, len(table)), 1
    truth = reweighted(FIRST_GUESS["animal"], "hairpin", bias=-4.0, gate=0.5, classifier=2.0)
    truth = reweighted(truth, "repeat", excess=15.0)
    true = rng.random(len(table)) < expit(Scorer(truth).odds(table))
    spreads = {"hairpin": {"bias": 9, "gate": 2, "classifier": 2}, "repeat": {"excess": 9}}
    fitted = fit_weights(
        [Sample(table, true, np.ones(len(table)))], FIRST_GUESS["animal"], spreads, 1
    )
    for term in spreads:
        assert fitted[term] == pytest.approx(truth[term], rel=0.15)

"""mirscan's architecture, trained on ready hairpins."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from scanner.folding import Hairpin, fold
from scanner.models.stem.classifier import HairpinNet
from scanner.models.stem.whole_record import record_measures
from scanner.sequences import decode, reverse_complement
from scanner.train.labelled import Labelled
from scanner.train.stem.classifier import fit


def tails_of_two_lengths(seed, count):
    """The classes differ only in a tail, far beyond the stem."""
    arms = np.random.default_rng(seed).integers(0, 4, (2 * count, 16), np.uint8)
    stems = [fold(decode(arm) + "GAAA" + decode(reverse_complement(arm))) for arm in arms]
    hairpins = [
        Hairpin(x.sequence + "A" * tail, x.structure + "." * tail, x.mfe)
        for x, tail in zip(stems, [70] * count + [90] * count, strict=True)
    ]
    return Labelled.of(hairpins[:count], hairpins[count:])


@pytest.fixture(scope="module")
def sets():
    return tails_of_two_lengths(0, 40), tails_of_two_lengths(1, 15), tails_of_two_lengths(2, 20)


@pytest.fixture(scope="module")
def model(sets):
    return fit(*sets[:2], seed=0, members=1)


def test_it_reads_the_whole_record(model, sets):
    assert ((model.logits(sets[2].hairpins) > 0) == sets[2].labels).mean() > 0.9


def test_it_ignores_flanks_that_it_never_saw(model):
    bare = fold("GGGCAUGCGAAAGCAUGCCC")
    flanked = replace(bare, upstream="ACGU" * 9, downstream="UUGC" * 9)
    assert model.logits([flanked]) == model.logits([bare])


def test_odd_hairpins_have_scores(model):
    assert np.isfinite(model.logits([fold(x) for x in ("A", "N" * 50, "AU" * 40)])).all()
    assert model.logits([]).shape == (0,)


def test_tensors_restore_it_and_damaged_ones_are_refused(model, sets):
    tensors, hairpins = model.to_tensors(), sets[2].hairpins
    assert (HairpinNet.from_tensors(tensors).logits(hairpins) == model.logits(hairpins)).all()
    with pytest.raises(ValueError, match="shape"):
        HairpinNet.from_tensors(tensors | {"outline/centre": np.zeros(3)})


def test_fine_tuning_keeps_the_network_on_the_record(model, sets):
    tuned = fit(*sets[:2], seed=1, init=model)
    assert tuned.record is model.record
    assert roc_auc_score(sets[2].labels, tuned.logits(sets[2].hairpins)) > 0.95


def test_record_measures_count_the_parts_of_a_structure():
    hairpin = Hairpin("AAGGGAGGAAACCCCCAGGAAACC", "..(((.((...))))).((...))", -6.0)
    # Length, energy, pairs in and off the stem, loops, the loop's span, tails, and the one bulge.
    counts = [24, 6, 5, 2, 2, 4, 2, 8, 6, 1, 1, 1, 0]
    assert np.expm1(record_measures([hairpin])[0, : len(counts)]) == pytest.approx(counts)

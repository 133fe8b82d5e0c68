"""What CL-PMI, LMKL-D and H-DNN all promise, on a small task that each must learn."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.metrics import roc_auc_score

from scanner.folding import Hairpin, fold
from scanner.sequences import decode, reverse_complement
from scanner.train.labelled import Labelled
from scanner.train.papers import cl_pmi as cl_pmi_training
from scanner.train.papers import h_dnn as h_dnn_training
from scanner.train.papers import lmkl_d as lmkl_d_training

TRAINERS = {
    "cl-pmi": partial(cl_pmi_training.fit, epochs=8),
    "lmkl-d": partial(lmkl_d_training.fit, deep_steps=2, gate_steps=2),
    "h-dnn": partial(h_dnn_training.fit, epochs=4),
}
OPTIONAL = ("layout", "leeway", "limit", "scale", "shuffles")  # older files lack these tensors


def stems_and_noise(seed, count):
    random = np.random.default_rng(seed)
    arms, noise = (random.integers(0, 4, (count, size), np.uint8) for size in (18, 40))
    stems = [fold(decode(arm) + "GAAA" + decode(reverse_complement(arm))) for arm in arms]
    return Labelled.of(stems, [fold(decode(codes)) for codes in noise])


@pytest.fixture(scope="module")
def sets():
    return stems_and_noise(0, 60), stems_and_noise(1, 15), stems_and_noise(2, 25)


@pytest.fixture(scope="module", params=TRAINERS)
def model(request, sets):
    return TRAINERS[request.param](*sets[:2], seed=0)


def test_it_learns(model, sets):
    test = sets[2]
    logits = model.logits(test.hairpins)
    assert logits.dtype == np.float32
    assert roc_auc_score(test.labels, logits) > 0.95
    assert ((logits > 0) == test.labels).mean() > 0.85


def test_cl_pmi_learns_without_a_validation_set(sets):
    logits = TRAINERS["cl-pmi"](sets[0], None, seed=0).logits(sets[2].hairpins)
    assert roc_auc_score(sets[2].labels, logits) > 0.95


def test_a_score_does_not_depend_on_the_batch(model, sets):
    hairpins = sets[2].hairpins
    logits = model.logits(hairpins)
    assert model.logits(hairpins[::-1]).tolist() == logits[::-1].tolist()
    assert [model.logits([x])[0] for x in hairpins[::10]] == logits[::10].tolist()


def test_odd_hairpins_have_scores(model):
    odd = [fold(x) for x in ("A", "N" * 50, "A" * 70, "GGGGGNNNNCCCCC", "AU" * 40)]
    odd.append(Hairpin("GGGAAACCC" + "A" * 991, "(((...)))" + "." * 991, -1.2))
    assert np.isfinite(model.logits(odd)).all()
    assert model.logits([]).shape == (0,)


def test_tensors_restore_it(model, sets):
    stored = save(model.to_tensors())
    restored = type(model).from_tensors(load(stored))
    assert len(stored) < 2_100_000
    assert restored.logits(sets[1].hairpins).tolist() == model.logits(sets[1].hairpins).tolist()


def test_damaged_tensors_are_refused(model):
    tensors = model.to_tensors()
    for name, tensor in tensors.items():
        if not name.startswith(OPTIONAL):
            with pytest.raises(KeyError):
                type(model).from_tensors({key: x for key, x in tensors.items() if key != name})
        for damaged in (tensor[None], np.full(tensor.shape, np.nan)):
            with pytest.raises(ValueError, match="tensor"):
                type(model).from_tensors(tensors | {name: damaged})


def test_it_travels_without_jax(model):
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], input=pickle.dumps(model)).returncode == 0


def test_training_is_seeded_and_shows_progress(model, sets):
    reports = []
    again = TRAINERS[model.architecture](*sets[:2], seed=0, progress=lambda *x: reports.append(x))
    assert save(again.to_tensors()) == save(model.to_tensors())
    assert reports[-1][1] == reports[-1][2]


def test_fine_tuning_keeps_what_was_learned(model, sets):
    """The new examples teach nothing, since each is in both classes."""
    before = save(model.to_tensors())
    few = sets[0].hairpins[58:62]
    tuned = TRAINERS[model.architecture](Labelled.of(few, 2 * few), sets[1], seed=1, init=model)
    assert roc_auc_score(sets[2].labels, tuned.logits(sets[2].hairpins)) > 0.9
    assert save(model.to_tensors()) == before != save(tuned.to_tensors())

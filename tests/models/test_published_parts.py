"""The parts of the published classifiers, each against a slow and plain oracle."""

from itertools import islice

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from scanner.folding import fold
from scanner.models.cl_pmi.classifier import ClPmi
from scanner.models.cl_pmi.network import forward, predict
from scanner.models.features.table import standardise
from scanner.models.h_dnn.classifier import HDnn
from scanner.models.h_dnn.network import outputs
from scanner.models.lmkl_d.kernels import deep, localised
from scanner.models.tensors import as_type
from scanner.train.papers import h_dnn, svm
from scanner.train.papers.cl_pmi import LAYOUT, focal_loss, initial_weights, with_statistics
from scanner.train.papers.feature_ranks import rank_features
from scanner.train.papers.h_dnn import best_threshold, trees
from scanner.train.papers.lmkl_d import machines
from scanner.train.tables import Table


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def parameters(random):
    drawn = {"gate": random.normal(0, 0.2, (30, 4)), "deep": random.normal(0, 1, (3, 3))}
    return as_type(drawn | {"scale": 0.3}, np.float32)


def overlapping_classes(random, count):
    x = random.normal(size=(count, 29)).astype(np.float32)
    return Table(x, x[:, 3] + x[:, 7] + random.normal(0, 0.4, count) > 1)


def test_cl_pmi_matches_a_plain_implementation(random):
    w = {name: x + random.normal(0, 0.1, x.shape) for name, x in initial_weights(random).items()}
    hairpin = fold("GGGCAUNCGAAAGGAUGCCCAU")
    margin = LAYOUT.taps // 2

    def normalise(name, x):
        standard = (x - w[f"{name}.mean"]) / w[f"{name}.deviation"]
        return standard * w[f"{name}.gain"] + w[f"{name}.shift"]

    def branch(name, alphabet):
        text = " " * margin + getattr(hairpin, name).ljust(LAYOUT.width + margin)
        one_hot = np.array([[letter == x for x in alphabet] for letter in text])
        windows = [one_hot[i : i + LAYOUT.taps].ravel() for i in range(LAYOUT.width)]
        active = np.maximum(windows @ w[f"{name}.kernel"] + w[f"{name}.bias"], 0)
        return active.reshape(-1, LAYOUT.pool, LAYOUT.filters).max(axis=1)

    def lstm(side, steps):
        hidden = cell = np.zeros(LAYOUT.units)
        for x in steps:
            gates = x @ w["lstm.kernel"][side] + hidden @ w["lstm.recurrent"][side]
            i, f, g, o = np.split(gates + w["lstm.bias"][side], 4)
            cell = expit(f) * cell + expit(i) * np.tanh(g)
            hidden = expit(o) * np.tanh(cell)
            yield hidden

    x = normalise("pooled", np.hstack([branch("sequence", "ACGU"), branch("structure", "(.)")]))
    x = normalise("lstm", np.hstack([list(lstm(0, x)), list(lstm(1, x[::-1]))[::-1]]))
    x = normalise("relu", np.maximum(normalise("dense", x.ravel() @ w["dense.kernel"]), 0))
    expected = x @ w["output.kernel"] + w["output.bias"]
    assert ClPmi(LAYOUT, w).logits([hairpin]) == pytest.approx(expected, abs=1e-4)


def test_focal_loss_matches_its_formula_at_extremes():
    logits = np.array([np.log(4), np.log(4), -200, 200], np.float32)
    expected = [-0.25 * 0.2**2 * np.log(0.8), -0.75 * 0.8**2 * np.log(0.2), 50, 0]
    found = focal_loss(logits, np.array([1, 0, 1, 1], np.float32))
    assert np.asarray(found) == pytest.approx(expected, rel=1e-4)


def test_kernels_match_scikit_learn_on_explicit_feature_maps(random, parameters):
    x = random.normal(size=(12, 29))

    def three(z):
        polynomial = polynomial_kernel(z, degree=2, gamma=1, coef0=1)
        return [linear_kernel(z), polynomial, rbf_kernel(z, gamma=1)]

    z = parameters["scale"] * x
    for layer, weights in enumerate(np.exp(parameters["deep"])):
        unit = [k / np.sqrt(np.outer(k.diagonal(), k.diagonal())) for k in three(z)]
        matrix = np.tensordot(weights / (weights.sum() if layer < 2 else 1), unit, 1)
        z = np.linalg.cholesky(matrix)
    gates = softmax(x @ parameters["gate"][:-1] + parameters["gate"][-1], axis=1).T
    kernels = [*three(parameters["scale"] * x), matrix]
    expected = sum(np.outer(g, g) * k for g, k in zip(gates, kernels, strict=True))
    assert svm.gram(deep, parameters, x) == pytest.approx(matrix, abs=1e-4)
    assert svm.gram(localised, parameters, x) == pytest.approx(expected, abs=1e-4)


def test_the_working_set_reaches_the_whole_problems_optimum(random, parameters, monkeypatch):
    monkeypatch.setattr(svm, "FIRST_ROWS", 20)
    x, labels = overlapping_classes(random, 700)
    solution = svm.solve(localised, parameters, x, labels, 1.0)
    matrix = svm.gram(localised, parameters, x)
    expected = SVC(kernel="precomputed").fit(matrix, labels).decision_function(matrix)
    found = matrix[:, solution.support] @ solution.coefficients + solution.bias
    assert found == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("name", "kernel", "objective"),
    [("deep", deep, svm.span_bound), ("gate", localised, svm.dual_objective)],
)
def test_gradients_match_solving_again(random, parameters, monkeypatch, name, kernel, objective):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-7)
    x, labels = overlapping_classes(random, 500)
    solve = lambda p: svm.solve(kernel, p, x, labels, 0.5)  # noqa: E731
    solution = solve(parameters)
    gradient = svm.pull_back(kernel, parameters, x[solution.support], objective(solution)[1])[name]
    step = 3e-4 * gradient / np.linalg.norm(gradient)
    up, down = (
        objective(solve(parameters | {name: parameters[name] + s}))[0] for s in (step, -step)
    )
    assert 0 < solution.bounded.sum() < len(solution.support)
    assert up - down == pytest.approx(2 * (gradient * step).sum(), rel=0.03)


def test_the_span_bound_counts_leave_one_out_errors(random, parameters, monkeypatch):
    monkeypatch.setattr(svm, "ETA", 1e-6)
    monkeypatch.setattr(svm, "STEEPNESS", 1e3)
    x, labels = overlapping_classes(random, 100)
    matrix = svm.gram(deep, parameters, x)
    errors = 0
    for row, rest in enumerate(~np.eye(100, dtype=bool)):
        machine = SVC(C=100, kernel="precomputed").fit(matrix[rest][:, rest], labels[rest])
        errors += machine.predict(matrix[[row]][:, rest])[0] != labels[row]
    bound = svm.span_bound(svm.solve(deep, parameters, x, labels, 100.0))[0]
    assert errors > 5
    assert bound == pytest.approx(errors, abs=2)


def test_lmkl_d_moves_its_deep_weights_and_its_gate(random):
    first, *_, last = machines(overlapping_classes(random, 300), deep_steps=2, gate_steps=2)
    assert np.ptp(first.kernel["deep"], axis=1).max() > 0.1
    assert not first.kernel["gate"].any()
    assert last.kernel["gate"].all()


@pytest.mark.parametrize("seed", range(5))
def test_the_gini_cut_is_that_of_a_stump(seed):
    x, labels = overlapping_classes(np.random.default_rng(seed), 200)
    values = x[:, 3].round(1)
    stump = DecisionTreeClassifier(max_depth=1).fit(values[:, None], labels).tree_
    gain = (stump.impurity * stump.n_node_samples) @ [1, -1, -1]
    assert best_threshold(values, labels) == pytest.approx((stump.threshold[0], gain))


def test_each_split_of_h_dnn_purifies_its_leaves(random):
    table = overlapping_classes(random, 3000)
    grown = list(islice(trees(table, 0), 3))
    restored = HDnn.from_tensors(grown[-1].to_tensors())
    errors = [((expit(x.logits_of(table.features)) - table.labels) ** 2).sum() for x in grown]
    assert len(grown) > 2
    assert errors[-1] < 0.9 * errors[0]
    assert (restored.logits_of(table.features) == grown[-1].logits_of(table.features)).all()


def test_ranking_finds_the_features_that_matter(random):
    x, labels = overlapping_classes(random, 150)
    x[:, 0] = 0
    ranks = rank_features(x, labels, random)
    assert [set(np.flatnonzero(row <= 2)) for row in ranks] == [{3, 7}] * 2


def test_cl_pmis_statistics_are_those_of_its_final_weights(random):
    weights = as_type(as_type(initial_weights(random), np.float16), np.float32)
    letters = random.integers(1, 4, (32, 2, LAYOUT.width), np.uint8)
    model = with_statistics(LAYOUT, weights, letters[None])
    expected = np.asarray(forward(LAYOUT, weights, letters, own=True)[0])
    found = predict(LAYOUT, as_type(model.weights, np.float32), letters)
    assert expected.std() > 0.1
    assert np.asarray(found) == pytest.approx(expected, abs=0.01)


def test_a_small_node_has_enough_steps_to_learn(random):
    table = overlapping_classes(random, 30)
    tree = next(trees(table, 0))
    values = outputs(tree.networks[0], standardise(table.features, tree.scaling))
    assert (np.where(table.labels, values, -values) > 2).all()
    assert tree.kept.all()


def test_h_dnns_idle_weights_decay(random):
    x, labels = overlapping_classes(random, 30)
    x[:, 0] = 0
    start = h_dnn.initial_weights(random)
    network = h_dnn.train_network(start, x, labels, 100, random)
    before, after = (np.abs(w["dense0.kernel"][0]).mean() for w in (start, network))
    assert after < 0.8 * before


def test_the_deep_kernel_has_its_own_cost_and_rate(random):
    table = overlapping_classes(random, 200)

    def learned(**options):
        return next(machines(table, deep_steps=2, gate_steps=0, **options))

    usual, costly = learned(), learned(deep_cost=30)
    assert np.abs(costly.kernel["deep"] - usual.kernel["deep"]).max() > 0.1
    assert np.abs(costly.coefficients).max() == np.abs(usual.coefficients).max()
    assert learned(deep_rate=0).kernel["deep"] == pytest.approx(-np.log(3))

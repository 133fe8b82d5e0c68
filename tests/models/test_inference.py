"""The scan's compiled layers against Flax's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scanner.models.files import load_model
from scanner.models.stem.columns import BLANK, TOKENS
from scanner.models.stem.inference import NOWHERE, run_network
from scanner.models.stem.network import StemNetwork, apply
from scanner.train.stem.network import new_weights

MODEL = load_model("mirscan")


def stems(count, columns, seed=0):
    """Of any length, with blanks after them."""
    rng = np.random.default_rng(seed)
    tokens = rng.integers(TOKENS, size=(count, columns), dtype=np.uint8)
    tokens[np.arange(columns) >= rng.integers(20, columns + 20, (count, 1))] = BLANK
    return tokens


@pytest.mark.parametrize(
    ("weights", "columns"),
    [
        (MODEL.animal.sieve, 72),
        (MODEL.animal.classifier.ensemble[0], 32),
        (MODEL.plant.gate, 152),
        (new_weights(StemNetwork(20, 5, 1), 0), 24),  # no whole vectors, and a wide dilation
    ],
)
def test_the_outputs_are_those_of_the_network_that_was_trained(weights, columns):
    tokens = stems(31, columns)
    theirs = np.asarray(apply(weights, tokens))
    ours = run_network(weights, tokens)[:, : theirs.shape[1]]
    filled = np.pad(np.repeat(tokens != BLANK, 4, axis=1), [(0, 0), (2, 0)], constant_values=True)
    assert ours[filled] == pytest.approx(theirs[filled], abs=2e-3)
    assert np.array_equal(run_network(weights, tokens, logit_only=True), ours[:, :1])
    assert (ours == NOWHERE).any() == (columns == 152)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 59), max_size=90))
def test_a_stems_outputs_do_not_depend_on_the_others(rows):
    tokens = stems(60, 152)
    for weights in MODEL.plant.sieve, MODEL.plant.gate:
        together = run_network(weights, tokens)
        assert np.array_equal(run_network(weights, tokens[rows]), together[rows])

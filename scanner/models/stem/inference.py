"""Run a trained network without JAX, whose import and compilation would outlast many scans."""

from functools import partial

import numpy as np

from scanner.models.batches import in_batches
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import BLANK
from scanner.models.stem.layers import Floats, Layers
from scanner.models.stem.wiring import REACH, forward
from scanner.vectors import ROWS

BATCH_VALUES = 150_000  # activations in a batch; more gain nothing
SIGHT = 2 * REACH  # columns: about the sum of the dilations
NOWHERE = -30.0  # the logit of a cut in a column that was not read


def run_network(weights: Tensors, tokens: np.ndarray, logit_only: bool = False) -> Floats:
    """The outputs of `wiring.forward`.

    Most stems of a plant fill a third of their columns. They are read as far as the network can
    see from there, and no cut lies further.
    """
    net, fewer = Layers(weights), 8 * (tokens.shape[1] // 13)
    short = (tokens[:, max(fewer - SIGHT, 0) :] == BLANK).all(axis=1) & (fewer > 2 * SIGHT)
    if not short.any():
        return _run(net, tokens, logit_only)
    few, others = (_run(net, x, logit_only) for x in (tokens[short, :fewer], tokens[~short]))
    outputs = np.full((len(tokens), others.shape[1]), NOWHERE, np.float32)
    outputs[~short], outputs[short, : 2 + 4 * fewer] = others, few[:, : 2 + 4 * fewer]
    outputs[short, -net.width :] = few[:, -net.width :]
    return outputs


def _run(net: Layers, tokens: np.ndarray, logit_only: bool) -> Floats:
    most = max(BATCH_VALUES * net.stride // net.width // tokens.shape[1], 1)
    size = ROWS * max(-(-len(tokens) // (ROWS * (len(tokens) // most + 1))), 1)
    return in_batches(partial(forward, net, logit_only=logit_only), size, tokens)

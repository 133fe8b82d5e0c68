"""Run a trained network without JAX, whose import and compilation would outlast many scans.

BLAS rounds a row by its place in the matrix. Here a stem's outputs depend on no other stem.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.batches import in_batches
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import BLANK
from scanner.models.stem.wiring import REACH, forward, shape_of
from scanner.vectors import BYTES, load, multiply_add, spread, store

LANES = BYTES // 4
ROWS = 6  # multiplied at a time: their sums fill twelve of AVX2's sixteen registers
BATCH_VALUES = 50_000  # activations in a batch; more would leave the second-level cache
SIGHT = 2 * REACH  # columns: about the sum of the dilations
NOWHERE = -30.0  # the logit of a cut in a column that was not read

Floats = NDArray[np.float32]


def run_network(weights: Tensors, tokens: np.ndarray, logit_only: bool = False) -> Floats:
    """The outputs of `wiring.forward`.

    Most stems of a plant fill a third of their columns. They are read as far as the network can
    see from there, and no cut lies further.
    """
    net, fewer = _Layers(weights), 8 * (tokens.shape[1] // 13)
    short = (tokens[:, max(fewer - SIGHT, 0) :] == BLANK).all(axis=1) & (fewer > 2 * SIGHT)
    if not short.any():
        return _run(net, tokens, logit_only)
    few, others = (_run(net, x, logit_only) for x in (tokens[short, :fewer], tokens[~short]))
    outputs = np.full((len(tokens), others.shape[1]), NOWHERE, np.float32)
    outputs[~short], outputs[short, : 2 + 4 * fewer] = others, few[:, : 2 + 4 * fewer]
    outputs[short, -net.width :] = few[:, -net.width :]
    return outputs


def _run(net: "_Layers", tokens: np.ndarray, logit_only: bool) -> Floats:
    most = max(BATCH_VALUES * net.stride // net.width // tokens.shape[1], 1)
    size = ROWS * max(-(-len(tokens) // (ROWS * (len(tokens) // most + 1))), 1)
    return in_batches(partial(forward, net, logit_only=logit_only), size, tokens)


class _Layers:
    """In memory the steps come first, so that a tap of a convolution is a shift of the rows."""

    def __init__(self, weights: Tensors) -> None:
        self._weights = weights
        self._panels: dict[str, Floats] = {}
        self.width, self.layers, self.stride = shape_of(weights)

    def embed(self, tokens: np.ndarray) -> Floats:
        vectors = self._weights["embedding"].take(tokens.swapaxes(0, 1), axis=0)
        return vectors.reshape(*vectors.shape[:2], -1).swapaxes(0, 1)

    def dense(self, name: str, x: Floats, width: int, bias: bool = True) -> Floats:
        if not bias:  # of the depths, which are the same for every batch
            return x @ self._weights[f"{name}/kernel"]
        return self.convolve(name, x, 0, 1.0)

    def convolve(self, name: str, x: Floats, dilation: int, scale: float) -> Floats:
        if name not in self._panels:
            self._panels[name] = self._panels_of(name) * np.float32(scale)
        stems, steps, channels = x.shape
        panels, rows = self._panels[name], x.swapaxes(0, 1).reshape(-1, channels)
        y = np.empty((len(rows), len(panels) * LANES), np.float32)
        _multiply(np.ascontiguousarray(rows), panels, dilation * stems, y)
        width = len(self._weights[f"{name}/bias"])
        return y.reshape(steps, stems, -1).swapaxes(0, 1)[..., :width]

    def _panels_of(self, name: str) -> Floats:
        """The bias above each tap's weights, cut into columns as wide as a vector."""
        weights, bias = self._weights[f"{name}/kernel"], self._weights[f"{name}/bias"]
        matrix = np.zeros((1 + weights.size // len(bias), -(-len(bias) // LANES) * LANES), "f4")
        matrix[0, : len(bias)], matrix[1:, : len(bias)] = bias, weights.reshape(-1, len(bias))
        return matrix.reshape(len(matrix), -1, LANES).swapaxes(0, 1).copy()


@kernel
def _multiply(x: Floats, panels: Floats, shift: int, y: Floats) -> None:
    """y[r] = bias + the sum of x[r + t * shift] @ weights[t], over the taps t around 0."""
    (rows, n), width, height = x.shape, y.shape[1], panels.shape[1]
    taps = (height - 1) // n
    for panel in range(len(panels)):
        for row in range(0, rows, ROWS):
            a = b = c = d = e = f = load(panels, panel * height * LANES)
            for tap in range(taps):
                source = row + (tap - taps // 2) * shift
                for k in range(n if 0 <= source < rows else 0):
                    at = source * n + k
                    weights = load(panels, (panel * height + 1 + tap * n + k) * LANES)
                    a = multiply_add(spread(x, at), weights, a)
                    b = multiply_add(spread(x, at + n), weights, b)
                    c = multiply_add(spread(x, at + 2 * n), weights, c)
                    d = multiply_add(spread(x, at + 3 * n), weights, d)
                    e = multiply_add(spread(x, at + 4 * n), weights, e)
                    f = multiply_add(spread(x, at + 5 * n), weights, f)
            at = row * width + panel * LANES
            store(y, at, a)
            store(y, at + width, b)
            store(y, at + 2 * width, c)
            store(y, at + 3 * width, d)
            store(y, at + 4 * width, e)
            store(y, at + 5 * width, f)

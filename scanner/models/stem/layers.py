"""The layers of a trained network, as compiled kernels.

BLAS rounds a row by its place in the matrix. Here a stem's outputs depend on no other stem.
"""

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.protocol import Tensors
from scanner.models.stem.wiring import shape_of
from scanner.vectors import BYTES, add, larger, load, multiply_add, spread, store, subtract

LANES = BYTES // 4
ROWS = 6  # multiplied at a time: their sums fill twelve of AVX2's sixteen registers
# Winograd's F(2, 3): four products of these mixes of the taps give two outputs, in place of six.
MIXES = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], np.float32)

Floats = NDArray[np.float32]


class Layers:
    """For a multiple of ROWS stems. In memory the steps come first, so a tap shifts the rows."""

    def __init__(self, weights: Tensors) -> None:
        self._weights = _widened(weights, -shape_of(weights)[0] % LANES)
        self._panels: dict[str, Floats] = {}
        self.width, self.layers, self.stride = shape_of(self._weights)

    def embed(self, tokens: np.ndarray) -> Floats:
        vectors = self._weights["embedding"].take(tokens.swapaxes(0, 1), axis=0)
        return vectors.reshape(*vectors.shape[:2], -1).swapaxes(0, 1)

    def dense(self, name: str, x: Floats, width: int, bias: bool = True) -> Floats:
        weights = self._weights[f"{name}/kernel"]
        if not bias:  # of the depths, which are the same for every batch
            return x @ weights
        if name not in self._panels:
            self._panels[name] = _panels(weights, self._weights[f"{name}/bias"])
        rows, panels = _rows(x), self._panels[name]
        y = np.empty((len(rows), len(panels) * LANES), np.float32)
        _multiply(rows, panels, y)
        return y.reshape(-1, len(x), y.shape[1]).swapaxes(0, 1)[..., :width]

    def block(self, name: str, x: Floats, dilation: int, scale: float, kept: None) -> Floats:
        if name not in self._panels:
            taps, bias = (self._weights[f"{name}/{x}"] * scale for x in ("kernel", "bias"))
            mixed = enumerate(np.einsum("mt,tio->mio", MIXES, taps))
            self._panels[name] = np.array([_panels(x, bias * (k == 1)) for k, x in mixed])
        rows, work = _rows(x), np.zeros((9, ROWS, self.width), np.float32)
        _block(rows, self._panels[name], dilation * len(x), work, y := np.empty_like(rows))
        return y.reshape(-1, len(x), self.width).swapaxes(0, 1)


def _widened(weights: Tensors, channels: int) -> Tensors:
    """With so many more, which stay at zero, to fill whole vectors."""
    wide = dict(weights)
    for name, x in weights.items() if channels else ():
        reads, writes = name.startswith(("conv", "heads")), not name.startswith(("heads", "embed"))
        after = (0, reads * channels, writes * channels)[-x.ndim :]
        wide[name] = np.pad(x, [(0, k) for k in after])
    return wide


def _rows(x: Floats) -> Floats:
    return np.ascontiguousarray(x.swapaxes(0, 1)).reshape(-1, x.shape[2])


def _panels(weights: Floats, bias: np.ndarray) -> Floats:
    """The bias above the weights, cut into columns as wide as a vector."""
    matrix = np.zeros((1 + len(weights), -(-len(bias) // LANES) * LANES), np.float32)
    matrix[0, : len(bias)], matrix[1:, : len(bias)] = bias, weights
    return matrix.reshape(len(matrix), -1, LANES).swapaxes(0, 1).copy()


@kernel
def _multiply(x: Floats, panels: Floats, y: Floats) -> None:
    """y = bias + x @ weights."""
    n, width, height = x.shape[1], y.shape[1], panels.shape[1]
    for panel in range(len(panels)):
        for row in range(0, len(x), ROWS):
            a = b = c = d = e = f = load(panels, panel * height * LANES)
            for k in range(min(n, height - 1)):
                at, weights = row * n + k, load(panels, (panel * height + 1 + k) * LANES)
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


@kernel
def _block(x: Floats, panels: Floats, shift: int, work: Floats, y: Floats) -> None:
    """Fill two rows of y at a time, `shift` apart, from the four rows a, b, c, d of relu(x).

    p, q, r, s = (a - c, b + c, c - b, b - d) @ the mixes
    y[b] = x[b] + p + q + r,  y[c] = x[c] + q - r - s

    `work` holds ROWS rows of each of the four inputs, of each product, and of zeros.
    """
    n, size, step = x.shape[1], ROWS * x.shape[1], shift * x.shape[1]
    zero = load(work, 8 * size)
    for first in range(0, len(x), 2 * shift):
        for row in range(first, min(first + shift, len(x)), ROWS):
            both = row + shift < len(x)
            for k in range(0, size, LANES):
                at = row * n + k
                a = larger(load(x, at - step), zero) if first else zero
                b = larger(load(x, at), zero)
                c = larger(load(x, at + step), zero) if both else zero
                d = larger(load(x, at + 2 * step), zero) if row + 2 * shift < len(x) else zero
                store(work, k, subtract(a, c))
                store(work, size + k, add(b, c))
                store(work, 2 * size + k, subtract(c, b))
                store(work, 3 * size + k, subtract(b, d))
            for mix in range(3 + both):
                _multiply(work[mix], panels[mix], work[4 + mix])
            for k in range(0, size, LANES):
                at, q, r = row * n + k, load(work, 5 * size + k), load(work, 6 * size + k)
                store(y, at, add(add(load(x, at), load(work, 4 * size + k)), add(q, r)))
                if both:
                    s = load(work, 7 * size + k)
                    store(y, at + step, add(subtract(load(x, at + step), s), subtract(q, r)))

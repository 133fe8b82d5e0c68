"""The layers of a trained network, as compiled kernels.

BLAS rounds a row by its place in the matrix. Here a stem's outputs depend on no other stem.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.protocol import Tensors
from scanner.models.stem.columns import TOKENS
from scanner.models.stem.wiring import shape_of
from scanner.vectors import BYTES, ROWS, add, aligned, larger, load, multiply_rows, store, subtract

LANES = BYTES // 4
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
        y = aligned((tokens.shape[1], len(tokens), self.width), np.float32)
        _look_up(np.ascontiguousarray(tokens), self._inputs, y)
        return y.swapaxes(0, 1)

    @cached_property
    def _inputs(self) -> Floats:
        """What a token adds to the first layer, by its place in the step."""
        taps = self._weights["input/kernel"].reshape(self.stride, -1, self.width)
        table = aligned((self.stride, TOKENS, self.width), np.float32)
        np.matmul(self._weights["embedding"], taps, out=table)
        table[0] += self._weights["input/bias"]
        return table

    def dense(self, name: str, x: Floats, width: int, bias: bool = True) -> Floats:
        weights = self._weights[f"{name}/kernel"]
        if not bias:  # of the depths, which are the same for every batch
            return x @ weights
        if name not in self._panels:  # `reshape` refuses a size that a kernel would overrun
            weights = weights.reshape(x.shape[2], -1)
            self._panels[name] = _panels(weights, self._weights[f"{name}/bias"])
        rows, panels = _rows(x), self._panels[name]
        y = aligned((len(rows), len(panels) * LANES), np.float32)
        _multiply(rows, panels, y)
        return y.reshape(-1, len(x), y.shape[1]).swapaxes(0, 1)[..., :width]

    def block(self, name: str, x: Floats, dilation: int, scale: float, kept: None) -> Floats:
        if name not in self._panels:
            taps, bias = (self._weights[f"{name}/{x}"] * scale for x in ("kernel", "bias"))
            mixed = np.einsum("mt,tio->imo", MIXES, taps).reshape(self.width, 4 * self.width)
            self._panels[name] = _panels(mixed, np.outer([0, 1, 0, 0], bias).ravel())
        rows, work = _rows(x), aligned((9, ROWS, self.width), np.float32)
        work[8] = 0
        y = aligned(rows.shape, np.float32)
        _block(rows, self._panels[name], dilation * len(x), work, y)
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
    panels = aligned((matrix.shape[1] // LANES, len(matrix), LANES), np.float32)
    panels[:] = matrix.reshape(len(matrix), -1, LANES).swapaxes(0, 1)
    return panels


@kernel
def _look_up(tokens: NDArray[np.uint8], table: Floats, y: Floats) -> None:
    """y[step, stem] = the sum over k of table[k, tokens[stem, step, k]]."""
    (stems, steps, stride), width = tokens.shape, y.shape[2]
    for step in range(steps):
        for stem in range(stems):
            for at in range(0, width, LANES):
                total = load(table, tokens[stem, step, 0] * width + at)
                for k in range(1, stride):
                    row = k * TOKENS + tokens[stem, step, k]
                    total = add(total, load(table, row * width + at))
                store(y, (step * stems + stem) * width + at, total)


@kernel
def _multiply(x: Floats, panels: Floats, y: Floats) -> None:
    """y = bias + x @ weights."""
    for row in range(0, len(x), ROWS):
        for panel in range(len(panels)):
            multiply_rows(x, y, panels, row * x.shape[1], row * y.shape[1] + panel * LANES, panel)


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
                for k in range(0, n, LANES):
                    panel = (mix * n + k) // LANES
                    multiply_rows(work, work, panels, mix * size, (4 + mix) * size + k, panel)
            for k in range(0, size, LANES):
                at, q, r = row * n + k, load(work, 5 * size + k), load(work, 6 * size + k)
                store(y, at, add(add(load(x, at), load(work, 4 * size + k)), add(q, r)))
                if both:
                    s = load(work, 7 * size + k)
                    store(y, at + step, add(subtract(load(x, at + step), s), subtract(q, r)))

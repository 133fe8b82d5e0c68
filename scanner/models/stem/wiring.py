"""mirscan's network: dilated convolutions along a stem, with a head for each cut.

Every column is asked whether a miRNA duplex ends there, and the stem's logit pools the answers.
So the network need not know where the sweep or the fold chose to close the loop.

The layers come from Flax (`network`) or from compiled kernels (`layers`), and are wired here.
"""

from typing import Any, Protocol

import numpy as np

from scanner.models.protocol import Tensors
from scanner.models.stem.columns import BLANK

EMBEDDING = 16
DEPTH_SCALES = (6.0, 16.0, 40.0)  # columns; how far from the loop is told at these three scales
HEADS = 6  # duplex, guide, and the four cuts
REACH = 16  # columns: the widest dilation

Array = Any  # of NumPy or of JAX


class Layers(Protocol):
    """A network's shape and its weighted layers, which map (stems, steps, channels) alike."""

    @property
    def width(self) -> int: ...

    @property
    def layers(self) -> int: ...

    @property
    def stride(self) -> int:
        """Columns to a step of the convolutions."""

    def embed(self, tokens: Array) -> Array:
        """The dense layer "input", on the vectors of (stems, steps, stride) tokens side by side."""

    def dense(self, name: str, x: Array, width: int, bias: bool = True) -> Array: ...

    def block(self, name: str, x: Array, dilation: int, scale: float, kept: Array | None) -> Array:
        """x + scale * convolution(relu(x) * kept), of three taps with zeros beyond the ends."""


def shape_of(weights: Tensors) -> tuple[int, int, int]:
    """The width, the layers and the stride."""
    inputs, width = weights["input/kernel"].shape
    return width, sum(x.startswith("conv") for x in weights) // 2, inputs // EMBEDDING


def forward(
    net: Layers, tokens: Array, dropout: Array | None = None, logit_only: bool = False
) -> Array:
    """Maps tokens (stems, columns) to (stems, 2 + 4 * columns + width).

    The outputs are the logit of being a miRNA; the logit of the 3p arm being the guide; for each
    column the logits of the 5p arm's first and last base and the 3p arm's first and last; and the
    last layer's channels, pooled as the logit is.
    `dropout` (stems, layers + 1, width) scales the channels that each layer reads.
    """
    stems, columns = tokens.shape
    x = net.embed(tokens.reshape(stems, -1, net.stride))
    xp = x.__array_namespace__()
    depth = np.exp(-np.arange(0, columns, net.stride)[:, None] / DEPTH_SCALES)
    x += net.dense("depth", depth.astype(np.float32)[None], net.width, bias=False)
    dilations = int(np.log2(REACH // net.stride)) + 1
    for layer in range(net.layers):
        kept = None if dropout is None else dropout[:, layer, None]
        x = net.block(f"conv{layer}", x, 2 ** (layer % dilations), net.layers**-0.5, kept)
    x = xp.maximum(x, xp.zeros_like(x))  # NumPy vectorises the maximum of two arrays alone
    x = x if dropout is None else x * dropout[:, -1, None]
    heads = net.dense("heads", x, HEADS * net.stride).reshape(stems, columns, HEADS)
    duplex = xp.where(tokens == BLANK, heads[..., 0] - 30, heads[..., 0])
    most = duplex.max(axis=1, keepdims=True)
    logit = most + xp.log(xp.exp(duplex - most).sum(axis=1, keepdims=True))
    if logit_only:
        return logit
    attention = xp.exp(duplex - logit)
    guide = (attention * heads[..., 1]).sum(axis=1, keepdims=True)
    pooled = attention.reshape(stems, 1, -1, net.stride).sum(axis=3) @ x
    return xp.concatenate([logit, guide, heads[..., 2:].reshape(stems, -1), pooled[:, 0]], axis=1)

"""mirscan's network: dilated convolutions along a stem, with a head for each cut.

Every column is asked whether a miRNA duplex ends there, and the stem's logit pools the answers.
So the network need not know where the sweep or the fold chose to close the loop.
"""

import os
from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import unflatten_dict

from scanner.models.protocol import Tensors
from scanner.models.stem.columns import BLANK, TOKENS

# JAX would claim most of a GPU's memory at once. These networks need little, and may share a card.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

EMBEDDING = 16
DEPTH_SCALES = (6.0, 16.0, 40.0)  # columns; how far from the loop is told at these three scales
HEADS = 6  # duplex, guide, and the four cuts
REACH = 16  # columns: the widest dilation


class StemNetwork(nn.Module):
    """Maps tokens (stems, columns) to (stems, 2 + 4 * columns).

    The outputs are the logit of being a miRNA, the logit of the 3p arm being the guide, and for
    each column the logits of the 5p arm's first and last base and the 3p arm's first and last.
    With `embedded`, the last layer's channels follow, pooled as the logit is.
    """

    width: int
    layers: int
    stride: int  # columns to a step of the convolutions
    embedded: bool = False

    @nn.compact
    def __call__(self, tokens: jax.Array, dropout: jax.Array | None = None) -> jax.Array:
        """`dropout` (stems, layers + 1, width) scales the channels that each layer reads."""
        stems, columns = tokens.shape
        steps = columns // self.stride
        table = self.param("embedding", nn.initializers.normal(1.0), (TOKENS, EMBEDDING))
        x = nn.Dense(self.width, name="input")(table[tokens].reshape(stems, steps, -1))
        depth = np.exp(-np.arange(0, columns, self.stride)[:, None] / DEPTH_SCALES)
        x += nn.Dense(self.width, use_bias=False, name="depth")(depth.astype(np.float32))

        def active(x: jax.Array, layer: int) -> jax.Array:
            return nn.relu(x) if dropout is None else nn.relu(x) * dropout[:, layer, None]

        dilations = int(np.log2(REACH // self.stride)) + 1
        for layer in range(self.layers):
            dilation = 2 ** (layer % dilations)
            convolve = nn.Conv(self.width, (3,), kernel_dilation=dilation, name=f"conv{layer}")
            x += convolve(active(x, layer)) / np.sqrt(self.layers)
        x = active(x, -1)
        heads = nn.Dense(HEADS * self.stride, name="heads")(x)
        heads = heads.reshape(stems, columns, HEADS)
        duplex = heads[..., 0] - 30.0 * (tokens == BLANK)
        logit = nn.logsumexp(duplex, axis=1, keepdims=True)
        attention = jnp.exp(duplex - logit)
        outputs = [
            logit,
            jnp.sum(attention * heads[..., 1], axis=1, keepdims=True),
            heads[..., 2:].reshape(stems, -1),
        ]
        if self.embedded:
            outputs.append(
                jnp.einsum("ns,nsc->nc", attention.reshape(stems, steps, -1).sum(axis=2), x)
            )
        return jnp.concatenate(outputs, axis=1)


def shape_of(weights: Tensors) -> StemNetwork:
    inputs, width = weights["input/kernel"].shape
    return StemNetwork(width, sum(x.startswith("conv") for x in weights) // 2, inputs // EMBEDDING)


def apply(weights: dict[str, Any], tokens: jax.Array, dropout: jax.Array | None = None) -> Any:
    return shape_of(weights).apply({"params": unflatten_dict(weights, sep="/")}, tokens, dropout)


@partial(jax.jit, static_argnames="outputs")
def predict(weights: Tensors, tokens: jax.Array, outputs: int | None = None) -> jax.Array:
    """The first `outputs` outputs, or all. Full precision keeps a GPU's scores close to a CPU's."""
    with jax.default_matmul_precision("highest"):
        network = shape_of(weights).clone(embedded=outputs is None)
        return jnp.asarray(network.apply({"params": unflatten_dict(weights, sep="/")}, tokens))[
            :, :outputs
        ]

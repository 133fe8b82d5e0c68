"""The network in a node of H-DNN, in Flax."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import flax.linen as nn
import jax
import numpy as np
from flax.traverse_util import unflatten_dict
from jax import Array

from scanner.models.batches import in_batches
from scanner.models.device import in_full_precision
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type

DROPOUT_AFTER = (1, 4)  # the layers of 256 and of 16 units
DROPOUT = 0.2  # the paper gives no rate
BATCH = 128


class NodeNetwork(nn.Module):
    """Maps (batch, features) to the log-odds of a two-way softmax, (batch,)."""

    widths: tuple[int, ...]

    @nn.compact
    def __call__(self, x: Array, key: Array | None) -> Array:
        for layer, width in enumerate(self.widths):
            x = nn.Dense(width, name=f"dense{layer}")(nn.relu(x) if layer else x)
            if key is not None and layer in DROPOUT_AFTER:
                x = nn.Dropout(DROPOUT, deterministic=False)(x, rng=jax.random.fold_in(key, layer))
        return x[:, 1] - x[:, 0]


@in_full_precision
def forward(weights: Mapping[str, Array], x: Array, key: Array | None = None) -> Any:
    """A key means training, with dropout."""
    layers = unflatten_dict(dict(weights), sep=".")
    widths = tuple(len(layers[f"dense{layer}"]["bias"]) for layer in range(len(layers)))
    return NodeNetwork(widths).apply({"params": layers}, x, key)


_compiled = jax.jit(forward)


def outputs(weights: Tensors, x: np.ndarray) -> np.ndarray:
    return in_batches(partial(_compiled, jax.device_put(as_type(weights, np.float32))), BATCH, x)

"""The network in a node of H-DNN, in JAX."""

from collections.abc import Mapping
from functools import partial

import jax
import numpy as np
from jax import Array

from scanner.models.batches import in_batches
from scanner.models.h_dnn.classifier import WIDTHS
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type

DROPOUT_AFTER = (1, 4)  # the layers of 256 and of 16 units
DROPOUT = 0.2  # the paper gives no rate
BATCH = 128


def forward(weights: Mapping[str, Array], x: Array, key: Array | None = None) -> Array:
    """The log-odds of the two-way softmax, (batch,) from (batch, features). A key means dropout."""
    for layer in range(len(WIDTHS) - 1):
        x = x @ weights[f"dense{layer}.kernel"] + weights[f"dense{layer}.bias"]
        if layer < len(WIDTHS) - 2:
            x = jax.nn.relu(x)
        if key is not None and layer in DROPOUT_AFTER:
            x *= jax.random.bernoulli(jax.random.fold_in(key, layer), 1 - DROPOUT, x.shape)
            x /= 1 - DROPOUT
    return x[:, 1] - x[:, 0]


_compiled = jax.jit(forward)


def outputs(weights: Tensors, x: np.ndarray) -> np.ndarray:
    return in_batches(partial(_compiled, jax.device_put(as_type(weights, np.float32))), BATCH, x)

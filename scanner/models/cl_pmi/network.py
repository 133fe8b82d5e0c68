"""The layers of CL-PMI, in JAX and Flax."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from scanner.models.cl_pmi.layout import BRANCHES, Layout
from scanner.models.device import in_full_precision

Weights = Mapping[str, Array]
EPSILON = 1e-3  # added to a variance


@in_full_precision
def forward(
    layout: Layout, weights: Weights, letters: Array, key: Array | None = None, own: bool = False
) -> tuple[Array, dict[str, Array]]:
    """Logits (batch,) from letters (batch, branch, width).

    A key turns dropout on. With `own`, the batch's own statistics normalise it, and are returned.
    """
    statistics = {}

    def normalise(name: str, x: Array) -> Array:
        mean, deviation = weights[f"{name}.mean"], weights[f"{name}.deviation"]
        if own:
            rows = x.reshape(-1, x.shape[-1])
            # As products, since XLA's sums down a column are slow on a CPU.
            average = jnp.full(len(rows), 1 / len(rows))
            mean = average @ rows
            deviation = jnp.sqrt(average @ (rows - mean) ** 2 + EPSILON)
            statistics.update({f"{name}.mean": mean, f"{name}.deviation": deviation})
        return (x - mean) * (weights[f"{name}.gain"] / deviation) + weights[f"{name}.shift"]

    def drop(layer: int, x: Array) -> Array:
        return x if key is None else _drop_half(jax.random.fold_in(key, layer), x)

    branches = [_branch(layout, weights, name, letters[:, i]) for i, name in enumerate(BRANCHES)]
    x = drop(0, normalise("pooled", jnp.concatenate(branches, axis=-1)))
    x = drop(1, normalise("lstm", _lstm(layout.units, weights, x)))
    x = x.swapaxes(0, 1).reshape(len(letters), -1) @ weights["dense.kernel"]
    x = drop(2, normalise("relu", jax.nn.relu(normalise("dense", x))))
    return (x @ weights["output.kernel"] + weights["output.bias"])[:, 0], statistics


@partial(jax.jit, static_argnames="layout")
def predict(layout: Layout, weights: Weights, letters: Array) -> Array:
    return forward(layout, weights, letters)[0]


def _branch(layout: Layout, weights: Weights, name: str, letters: Array) -> Array:
    """Convolution, ReLU and max-pooling: (batch, width) to (step, batch, filter).

    The convolution is a product with shifted copies, which is faster on a CPU than XLA's own.
    """
    width, taps, filters, pool, *_ = layout
    padded = jnp.pad(letters, ((0, 0), (taps // 2, taps // 2)))
    one_hot = (padded[..., None] == jnp.arange(1, BRANCHES[name] + 1)).reshape(len(letters), -1)
    starts = jnp.arange(width).reshape(layout.steps, pool).T * BRANCHES[name]
    windows = one_hot[:, starts[..., None] + jnp.arange(taps * BRANCHES[name])]
    windows = windows.transpose(1, 2, 0, 3).reshape(width * len(letters), -1).astype(jnp.float32)
    responses = (windows @ weights[f"{name}.kernel"]).reshape(pool, layout.steps, -1, filters)
    pooled = responses[0]
    for response in responses[1:]:
        pooled = jnp.where(response > pooled, response, pooled)
    return jax.nn.relu(pooled + weights[f"{name}.bias"])


def _lstm(units: int, weights: Weights, x: Array) -> Any:
    """(step, batch, channel) to (step, batch, 2 units). Flax holds each gate's weights apart."""
    parameters = {}
    for direction, name in enumerate(("forward_rnn", "backward_rnn")):
        parts = [weights[f"lstm.{part}"][direction] for part in ("kernel", "recurrent", "bias")]
        gates = zip("ifgo", *(jnp.split(part, 4, axis=-1) for part in parts), strict=True)
        cell: dict[str, Weights] = {}
        for gate, kernel, recurrent, bias in gates:
            cell |= {
                f"i{gate}": {"kernel": kernel},
                f"h{gate}": {"kernel": recurrent, "bias": bias},
            }
        parameters[name] = {"cell": cell}
    rnns = [nn.RNN(nn.OptimizedLSTMCell(units)) for _ in parameters]
    return nn.Bidirectional(rnns[0], rnns[1], time_major=True).apply({"params": parameters}, x)


def _drop_half(key: Array, x: Array) -> Array:
    """Dropout at rate 0.5. One random bit a unit is enough, and random numbers are slow."""
    words = jax.random.bits(key, (x.size // 32, 1), jnp.uint32)
    return 2 * x * ((words >> jnp.arange(32, dtype=jnp.uint32)) & 1).reshape(x.shape)

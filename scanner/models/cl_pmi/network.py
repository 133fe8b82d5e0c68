"""The layers of CL-PMI, in JAX."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jax import Array

from scanner.models.cl_pmi.classifier import BRANCHES, FILTERS, POOL, STEPS, TAPS, UNITS, WIDTH

Weights = Mapping[str, Array]
EPSILON = 1e-3  # added to a variance


def forward(weights: Weights, letters: Array, key: Array | None) -> tuple[Array, dict[str, Array]]:
    """Logits (batch,) from letters (batch, branch, WIDTH).

    A key means training: dropout is on, and the batch's own statistics are used and returned.
    """
    statistics = {}

    def normalise(name: str, x: Array) -> Array:
        mean, deviation = weights[f"{name}.mean"], weights[f"{name}.deviation"]
        if key is not None:
            rows = x.reshape(-1, x.shape[-1])
            # As products, since XLA's sums down a column are slow on a CPU.
            average = jnp.full(len(rows), 1 / len(rows))
            mean = average @ rows
            deviation = jnp.sqrt(average @ (rows - mean) ** 2 + EPSILON)
            statistics.update({f"{name}.mean": mean, f"{name}.deviation": deviation})
        return (x - mean) * (weights[f"{name}.gain"] / deviation) + weights[f"{name}.shift"]

    def drop(layer: int, x: Array) -> Array:
        return x if key is None else _drop_half(jax.random.fold_in(key, layer), x)

    branches = [_branch(weights, name, letters[:, i]) for i, name in enumerate(BRANCHES)]
    x = drop(0, normalise("pooled", jnp.concatenate(branches, axis=-1)))
    x = drop(1, normalise("lstm", bidirectional_lstm(weights, x)))
    x = x.swapaxes(0, 1).reshape(len(letters), -1) @ weights["dense.kernel"]
    x = drop(2, normalise("relu", jax.nn.relu(normalise("dense", x))))
    return (x @ weights["output.kernel"] + weights["output.bias"])[:, 0], statistics


@jax.jit
def predict(weights: Weights, letters: Array) -> Array:
    return forward(weights, letters, None)[0]


def _branch(weights: Weights, name: str, letters: Array) -> Array:
    """Convolution, ReLU and max-pooling: (batch, WIDTH) to (STEPS, batch, FILTERS).

    The convolution is a product with shifted copies, which is faster on a CPU than XLA's own.
    """
    padded = jnp.pad(letters, ((0, 0), (TAPS // 2, TAPS // 2)))
    one_hot = (padded[..., None] == jnp.arange(1, BRANCHES[name] + 1)).reshape(len(letters), -1)
    starts = jnp.arange(WIDTH).reshape(STEPS, POOL).T * BRANCHES[name]
    windows = one_hot[:, starts[..., None] + jnp.arange(TAPS * BRANCHES[name])]
    windows = windows.transpose(1, 2, 0, 3).reshape(WIDTH * len(letters), -1).astype(jnp.float32)
    responses = (windows @ weights[f"{name}.kernel"]).reshape(POOL, STEPS, -1, FILTERS)
    pooled = responses[0]
    for response in responses[1:]:
        pooled = jnp.where(response > pooled, response, pooled)
    return jax.nn.relu(pooled + weights[f"{name}.bias"])


def bidirectional_lstm(weights: Weights, x: Array) -> Array:
    """(step, batch, channel) to (step, batch, 2 UNITS). The gates' order is i, f, g, o."""

    def run(direction: int) -> Array:
        def step(state: tuple[Array, Array], inputs: Array) -> tuple[tuple[Array, Array], Array]:
            hidden, cell = state
            gates = inputs + hidden @ weights["lstm.recurrent"][direction]
            i, f, g, o = jnp.split(gates, 4, axis=-1)
            cell = jax.nn.sigmoid(f) * cell + jax.nn.sigmoid(i) * jnp.tanh(g)
            hidden = jax.nn.sigmoid(o) * jnp.tanh(cell)
            return (hidden, cell), hidden

        inputs = x @ weights["lstm.kernel"][direction] + weights["lstm.bias"][direction]
        zeros = jnp.zeros((x.shape[1], UNITS))
        return jax.lax.scan(step, (zeros, zeros), inputs, reverse=bool(direction))[1]

    return jnp.concatenate([run(0), run(1)], axis=-1)


def _drop_half(key: Array, x: Array) -> Array:
    """Dropout at rate 0.5. One random bit a unit is enough, and random numbers are slow."""
    words = jax.random.bits(key, (x.size // 32, 1), jnp.uint32)
    return 2 * x * ((words >> jnp.arange(32, dtype=jnp.uint32)) & 1).reshape(x.shape)

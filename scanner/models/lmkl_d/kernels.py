"""The kernels of LMKL-D, in JAX. Each maps (n, features) and (m, features) to (n, m)."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from scanner.models.batches import in_batches
from scanner.models.device import in_full_precision

Parameters = Mapping[str, Any]
Kernel = Callable[[Parameters, Array, Array], Array]

BLOCK = 256  # rows and columns of a kernel matrix that are computed at once


def base_kernels(dot: Array, left: Array | float, right: Array | float) -> list[Array]:
    """Linear, polynomial and Gaussian, from <x, y>, <x, x> and <y, y>."""
    return [dot, (dot + 1) ** 2, jnp.exp(2 * dot - left - right)]


@in_full_precision
def deep(parameters: Parameters, x: Array, y: Array) -> Array:
    """Strobl and Visweswaran 2013: each layer's weighted sum is the next one's inner product.

    A layer's kernels have a unit diagonal. Only the last layer's weights need not sum to 1.
    """
    dot, left, right = _products(parameters, x, y)
    for layer, log_weights in enumerate(parameters["deep"], 1):
        last = layer == len(parameters["deep"])
        weights = jnp.exp(log_weights) if last else jax.nn.softmax(log_weights)
        linear, polynomial, gaussian = base_kernels(dot, left, right)
        dot = (
            weights[0] * linear * jax.lax.rsqrt(left + 1e-12) * jax.lax.rsqrt(right + 1e-12)
            + weights[1] * polynomial * (1 / (left + 1)) * (1 / (right + 1))
            + weights[2] * gaussian
        )
        left = right = jnp.ones(())
    return dot


@in_full_precision
def localised(parameters: Parameters, x: Array, y: Array) -> Array:
    """Gönen and Alpaydin 2008: the sum over kernels m of gate_m(x) K_m(x, y) gate_m(y)."""
    gate = parameters["gate"]
    kernels = base_kernels(*_products(parameters, x, y))
    if gate.shape[1] > len(kernels):
        kernels.append(deep(parameters, x, y))
    rows, columns = (jax.nn.softmax(z @ gate[:-1] + gate[-1]).T for z in (x, y))
    terms = [rows[m][:, None] * kernel * columns[m] for m, kernel in enumerate(kernels)]
    return sum(terms[1:], terms[0])


def expansion(
    kernel: Kernel, parameters: Parameters, x: np.ndarray, y: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    """K(x, y) @ coefficients, without holding K."""
    arguments = jax.device_put((parameters, blocks(y), blocks(coefficients)))
    parameters, vectors, weights = arguments[0], list(arguments[1]), list(arguments[2])

    def batch(rows: np.ndarray) -> np.ndarray:
        total = np.zeros(BLOCK, np.float32)
        for block, weight in zip(vectors, weights, strict=True):
            total = _add_product(kernel, parameters, rows, block, weight, total)
        return total

    return in_batches(batch, BLOCK, x)


def blocks(array: np.ndarray) -> list[np.ndarray]:
    """Pieces of BLOCK rows, the last padded with zeros, so that each kernel compiles once."""
    padding = np.zeros((-len(array) % BLOCK, *array.shape[1:]))
    padded = np.concatenate([array, padding], dtype=np.float32)
    return list(padded.reshape(-1, BLOCK, *array.shape[1:]))


@partial(jax.jit, static_argnums=0)
@in_full_precision
def _add_product(
    kernel: Kernel, parameters: Parameters, x: Array, y: Array, coefficients: Array, total: Array
) -> Array:
    return total + kernel(parameters, x, y) @ coefficients


def _products(parameters: Parameters, x: Array, y: Array) -> tuple[Array, Array, Array]:
    x, y = parameters["scale"] * x, parameters["scale"] * y
    return x @ y.T, (x**2).sum(axis=1)[:, None], (y**2).sum(axis=1)

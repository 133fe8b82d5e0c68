"""How JAX uses a GPU. Every module that defines a network or a kernel in JAX imports this one."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import jax

# JAX would claim most of a GPU's memory at its first array. These models need little.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def in_full_precision(function: Callable[..., Any]) -> Callable[..., Any]:
    """A GPU would multiply floats with ten bits, and so give other scores than a CPU."""

    @wraps(function)
    def exact(*arguments: Any, **options: Any) -> Any:
        with jax.default_matmul_precision("highest"):
            return function(*arguments, **options)

    return exact

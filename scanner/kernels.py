"""Compile a function with Numba."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, release the GIL, and keep the machine code for the next run."""
    try:
        return numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:  # neither the install nor the home folder can be written
        return numba.njit(function, nogil=True, error_model="numpy")

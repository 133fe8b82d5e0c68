"""Run a compiled network at one batch shape, so that it compiles once."""

from collections.abc import Callable
from typing import Any

import numpy as np


def in_batches(function: Callable[..., Any], size: int, *arrays: np.ndarray) -> np.ndarray:
    """Apply `function` to `size` rows of the arrays at a time, padding the last with zeros."""
    count = len(arrays[0])
    results = []
    for start in range(0, max(count, 1), size):
        batch = [array[start : start + size] for array in arrays]
        if missing := size - len(batch[0]):
            batch = [np.concatenate([x, np.zeros((missing, *x.shape[1:]), x.dtype)]) for x in batch]
        results.append(np.asarray(function(*batch)))
    return np.concatenate(results)[:count]

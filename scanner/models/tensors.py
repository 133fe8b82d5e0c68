"""Check the tensors of a model file before they are used."""

from collections.abc import Mapping

import numpy as np

from scanner.models.protocol import Tensors

Shapes = Mapping[str, tuple[int, ...]]


def require_shapes(tensors: Tensors, shapes: Shapes) -> Tensors:
    """The named tensors. KeyError if one is missing, ValueError if misshapen or not finite."""
    for name, shape in shapes.items():
        if tensors[name].shape != shape:
            raise ValueError(f"tensor {name} has shape {tensors[name].shape}, not {shape}")
        if not np.isfinite(tensors[name]).all():
            raise ValueError(f"tensor {name} holds a value that is not finite")
    return {name: tensors[name] for name in shapes}


def as_type(tensors: Mapping[str, object], dtype: type[np.floating]) -> Tensors:
    return {name: np.asarray(tensor).astype(dtype) for name, tensor in tensors.items()}


def nest(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": value for name, value in tensors.items()}


def unnest(prefix: str, tensors: Tensors) -> Tensors:
    start = f"{prefix}/"
    return {k.removeprefix(start): value for k, value in tensors.items() if k.startswith(start)}

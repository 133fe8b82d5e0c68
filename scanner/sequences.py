"""Bases as small integers: A, C, G and T (or U) are 0 to 3, and anything else is N."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

A, C, G, U, N = range(5)

_CODE_OF = np.full(256, N, np.uint8)
_CODE_OF[list(b"ACGTUacgtu")] = [A, C, G, U, U] * 2
_RNA = b"ACGU".ljust(256, b"N")


def encode(sequence: str) -> Codes:
    """
    >>> encode("ACgtuR").tolist()
    [0, 1, 2, 3, 3, 4]
    """
    return _CODE_OF[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


def decode(codes: Codes) -> str:
    """The sequence as upper-case RNA."""
    return codes.tobytes().translate(_RNA).decode()


def reverse_complement(codes: Codes) -> Codes:
    return np.minimum(np.uint8(U) - codes[::-1], np.full(len(codes), N, np.uint8))  # U - N wraps


def positions_in(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every position of every span, in order: the number of its span, and itself.

    >>> np.array(positions_in(np.array([5, 9, 2]), np.array([7, 9, 3]))).tolist()
    [[0, 0, 2], [5, 6, 2]]
    """
    lengths = np.maximum(ends - starts, 0)
    spans = np.repeat(np.arange(len(starts)), lengths)
    return spans, np.arange(len(spans)) + (starts + lengths - lengths.cumsum())[spans]


def to_dna(rna: str) -> str:
    return rna.replace("U", "T")

"""Bases as small integers: A, C, G and T (or U) are 0 to 3, and anything else is N."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

A, C, G, U, N = range(5)

_CODE_OF = np.full(256, N, np.uint8)
_CODE_OF[list(b"ACGTUacgtu")] = [A, C, G, U, U] * 2
_COMPLEMENT = bytes([U, G, C, A]).ljust(256, bytes([N]))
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
    return np.frombuffer(bytearray(codes[::-1].tobytes()).translate(_COMPLEMENT), np.uint8)


def to_dna(rna: str) -> str:
    return rna.replace("U", "T")

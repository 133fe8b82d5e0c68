"""Genomic signatures: the short words that a genome favours, whatever its GC content."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.sequences import Codes, N


@dataclass(frozen=True)
class Signatures:
    """Those of the training genomes, one to a row."""

    animal: NDArray[np.float32]
    plant: NDArray[np.float32]

    def distances(self, codes: Codes) -> dict[str, float]:
        """To the nearest animal and the nearest plant."""
        own = signature(codes)
        return {k: float(np.linalg.norm(x - own, axis=1).min()) for k, x in vars(self).items()}


def signature(codes: Codes) -> NDArray[np.float32]:
    """The log excess of each word of 2, 3 and 4 bases over what its parts predict."""
    a, b, c, d = (codes[k : max(len(codes) - 3 + k, 0)] for k in range(4))
    words = (a << 6 | b << 4 | c << 2 | d)[(a | b | c | d) < N]
    four = np.bincount(words, minlength=256).reshape(4, 4, 4, 4) + 2.0
    four = four + four[::-1, ::-1, ::-1, ::-1].T  # the other strand
    four /= four.sum()
    three = four.sum(axis=3)
    two = three.sum(axis=2)
    one = two.sum(axis=1)
    excesses = (
        (two / one[:, None] / one) ** 0.5,  # halved, or CpG alone would decide
        three * one[None, :, None] / two[:, :, None] / two[None],
        four * two[None, :, :, None] / three[..., None] / three[None],
    )
    return np.concatenate([np.log(x).ravel() / np.sqrt(x.size) for x in excesses], dtype="f4")

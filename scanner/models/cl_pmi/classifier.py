"""CL-PMI: Wang et al. 2019, Front. Genet. 10:967, doi:10.3389/fgene.2019.00967."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.batches import in_batches
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type, require_shapes
from scanner.sequences import N, encode

UNITS, DENSE = 20, 256  # the paper's
WIDTH = 160  # nt: holds 98% of the hairpins of the paper's sets whole
FILTERS, TAPS, POOL = 16, 9, 5  # the paper gives none; small enough to train on one core
STEPS = WIDTH // POOL
BRANCHES = {"sequence": 4, "structure": 3}  # the size of each one's alphabet
NORMS = {"pooled": 2 * FILTERS, "lstm": 2 * UNITS, "dense": DENSE, "relu": DENSE}

SHAPES = {
    **{f"{name}.kernel": (TAPS * letters, FILTERS) for name, letters in BRANCHES.items()},
    **{f"{name}.bias": (FILTERS,) for name in BRANCHES},
    "lstm.kernel": (2, 2 * FILTERS, 4 * UNITS),
    "lstm.recurrent": (2, UNITS, 4 * UNITS),
    "lstm.bias": (2, 4 * UNITS),
    "dense.kernel": (STEPS * 2 * UNITS, DENSE),
    "output.kernel": (DENSE, 1),
    "output.bias": (1,),
    **{
        f"{name}.{part}": (size,)
        for name, size in NORMS.items()
        for part in ("gain", "shift", "mean", "deviation")
    },
}
BATCH = 32

_SYMBOL_OF = np.zeros(256, np.uint8)
_SYMBOL_OF[list(b"(.)")] = [1, 2, 3]


@dataclass(frozen=True, eq=False)
class ClPmi:
    """Convolutions over sequence and structure, cascaded into a bidirectional LSTM."""

    architecture: ClassVar[str] = "cl-pmi"
    weights: Tensors

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        from scanner.models.cl_pmi.network import predict

        network = partial(predict, as_type(self.weights, np.float32))
        return in_batches(network, BATCH, encode_hairpins(hairpins))

    def to_tensors(self) -> Tensors:
        return dict(self.weights)

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        return cls(require_shapes(tensors, SHAPES))


def encode_hairpins(hairpins: Sequence[Hairpin]) -> NDArray[np.uint8]:
    """Letters from 1, as (hairpin, branch, WIDTH), with 0 for N and for padding.

    A short hairpin is padded at its 3' end, and a long one loses both ends.
    """
    letters = np.zeros((len(hairpins), len(BRANCHES), WIDTH), np.uint8)
    for row, hairpin in zip(letters, hairpins, strict=True):
        cut = max(0, (len(hairpin.sequence) - WIDTH) // 2)
        bases = encode(hairpin.sequence[cut : cut + WIDTH])
        symbols = np.frombuffer(hairpin.structure[cut : cut + WIDTH].encode(), np.uint8)
        row[:, : len(bases)] = np.where(bases < N, bases + 1, 0), _SYMBOL_OF[symbols]
    return letters

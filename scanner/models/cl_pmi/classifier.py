"""CL-PMI: Wang et al. 2019, Front. Genet. 10:967, doi:10.3389/fgene.2019.00967."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.batches import in_batches
from scanner.models.cl_pmi.layout import BRANCHES, Layout
from scanner.models.protocol import Classifier, Tensors
from scanner.models.tensors import as_type, require_shapes
from scanner.sequences import N, encode

# What a model file means if it lacks the tensor.
IMPLIED = {"layout": np.array(Layout(width=160, taps=9, filters=16, pool=5, units=20, dense=256))}
BATCH = 32

_SYMBOL_OF = np.zeros(256, np.uint8)
_SYMBOL_OF[list(b"(.)")] = [1, 2, 3]


@dataclass(frozen=True, eq=False)
class ClPmi(Classifier):
    """Convolutions over sequence and structure, cascaded into a bidirectional LSTM."""

    architecture: ClassVar[str] = "cl-pmi"
    layout: Layout
    weights: Tensors

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        from scanner.models.cl_pmi.network import predict

        network = partial(predict, self.layout, as_type(self.weights, np.float32))
        return in_batches(network, BATCH, encode_hairpins(hairpins, self.layout.width))

    def to_tensors(self) -> Tensors:
        return self.weights | {"layout": np.array(self.layout, np.int32)}

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        sizes = require_shapes(IMPLIED | tensors, {"layout": (len(Layout._fields),)})["layout"]
        layout = Layout(*map(int, sizes))
        if min(layout) < 1 or layout.width % layout.pool:
            raise ValueError("tensor layout does not describe a network")
        return cls(layout, require_shapes(tensors, layout.weight_shapes()))


def encode_hairpins(hairpins: Sequence[Hairpin], width: int) -> NDArray[np.uint8]:
    """Letters from 1, as (hairpin, branch, width), with 0 for N and for padding.

    A short hairpin is padded at its 3' end, and a long one loses both ends.
    """
    letters = np.zeros((len(hairpins), len(BRANCHES), width), np.uint8)
    for row, hairpin in zip(letters, hairpins, strict=True):
        cut = max(0, (len(hairpin.sequence) - width) // 2)
        bases = encode(hairpin.sequence[cut : cut + width])
        symbols = np.frombuffer(hairpin.structure[cut : cut + width].encode(), np.uint8)
        row[:, : len(bases)] = np.where(bases < N, bases + 1, 0), _SYMBOL_OF[symbols]
    return letters

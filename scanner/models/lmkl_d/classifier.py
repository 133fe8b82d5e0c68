"""LMKL-D: Shi et al. 2021, Scientific Programming, doi:10.1155/2021/9969282."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.table import FEATURES, SCALING_SHAPES, features, standardise
from scanner.models.protocol import Tensors
from scanner.models.tensors import require_shapes

BASE_KERNELS = 3  # linear, polynomial and Gaussian
LAYERS = 3  # of the deep kernel


@dataclass(frozen=True, eq=False)
class LmklD:
    """A support vector machine whose gate weighs three base kernels and a deep one.

    `kernel` holds `gate`, a column a kernel with the bias as its last row, and `deep`, the
    logarithms of each layer's weights. With three columns the deep kernel is left out: LMKL.
    """

    architecture: ClassVar[str] = "lmkl-d"
    scaling: Tensors
    kernel: Tensors
    vectors: np.ndarray  # the support vectors, standardised
    coefficients: np.ndarray  # each one's multiplier, negated for a negative
    bias: np.ndarray

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        return self.logits_of(features(hairpins))

    def logits_of(self, table: np.ndarray) -> NDArray[np.float32]:
        """The machine's decision values, from the features."""
        from scanner.models.lmkl_d.kernels import expansion, localised

        x = standardise(table, self.scaling)
        return expansion(localised, self.kernel, x, self.vectors, self.coefficients) + self.bias

    def to_tensors(self) -> Tensors:
        machine = {"vectors": self.vectors, "coefficients": self.coefficients, "bias": self.bias}
        return self.scaling | self.kernel | machine

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        count = tensors["coefficients"].size
        kernels = BASE_KERNELS + (tensors["gate"].shape[1:] != (BASE_KERNELS,))
        kernel = {"gate": (len(FEATURES) + 1, kernels), "deep": (LAYERS, BASE_KERNELS)}
        machine = {"vectors": (count, len(FEATURES)), "coefficients": (count,), "bias": (1,)}
        return cls(
            require_shapes(tensors, SCALING_SHAPES),
            require_shapes(tensors, kernel),
            **require_shapes(tensors, machine),
        )

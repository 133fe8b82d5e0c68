"""LMKL-D: Shi et al. 2021, Scientific Programming, doi:10.1155/2021/9969282."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.shuffles import Regression
from scanner.models.features.table import FEATURES, features, scaling_from, standardise
from scanner.models.protocol import Classifier, Tensors
from scanner.models.tensors import require_shapes

BASE_KERNELS = 3  # linear, polynomial and Gaussian
IMPLIED = {"scale": np.array(0.25, np.float32)}  # what a model file means if it lacks the tensor


@dataclass(frozen=True, eq=False)
class LmklD(Classifier):
    """A support vector machine whose gate weighs three base kernels and a deep one.

    `kernel` holds `scale`, the standard deviation of a feature as the kernels see it; `deep`, the
    logarithms of each layer's weights; and `gate`, a column a kernel with the bias as its last row.
    With three columns the deep kernel is left out: LMKL.
    """

    architecture: ClassVar[str] = "lmkl-d"
    shuffles: Regression
    scaling: Tensors
    kernel: Tensors
    vectors: np.ndarray  # the support vectors, standardised
    coefficients: np.ndarray  # each one's multiplier, negated for a negative
    bias: np.ndarray

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        return self.logits_of(features(hairpins, self.shuffles))

    def logits_of(self, table: np.ndarray) -> NDArray[np.float32]:
        """The machine's decision values, from the features."""
        from scanner.models.lmkl_d.kernels import expansion, localised

        x = standardise(table, self.scaling)
        return expansion(localised, self.kernel, x, self.vectors, self.coefficients) + self.bias

    def to_tensors(self) -> Tensors:
        machine = {"vectors": self.vectors, "coefficients": self.coefficients, "bias": self.bias}
        return self.shuffles.to_tensors() | self.scaling | self.kernel | machine

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        count = tensors["coefficients"].size
        kernels = BASE_KERNELS + (tensors["gate"].shape[1:] != (BASE_KERNELS,))
        layers = tensors["deep"].size // BASE_KERNELS
        kernel = {"scale": (), "deep": (layers, BASE_KERNELS), "gate": (len(FEATURES) + 1, kernels)}
        machine = {"vectors": (count, len(FEATURES)), "coefficients": (count,), "bias": (1,)}
        return cls(
            Regression.from_tensors(tensors),
            scaling_from(tensors),
            require_shapes(IMPLIED | tensors, kernel),
            **require_shapes(tensors, machine),
        )

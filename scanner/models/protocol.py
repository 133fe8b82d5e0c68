"""What every architecture offers to the scan and to `classify`."""

from collections.abc import Sequence
from typing import ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin

Tensors = dict[str, np.ndarray]


class Classifier(Protocol):
    """A trained model. It holds NumPy arrays alone, so that it can be sent to a worker."""

    architecture: ClassVar[str]

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        """A score for each hairpin, positive for a miRNA, whatever else is in the batch."""

    def to_tensors(self) -> Tensors:
        """Everything that was learned."""

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        """The inverse of `to_tensors`. Raises KeyError or ValueError on the wrong tensors."""

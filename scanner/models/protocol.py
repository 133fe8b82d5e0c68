"""What every architecture offers to the scan and to `classify`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin

Tensors = dict[str, np.ndarray]
EMBEDDED = 48  # channels; a wider network's others are left out


@dataclass(frozen=True)
class Prediction:
    """What networks make of stems."""

    logits: NDArray[np.float32]
    guides: NDArray[np.float32]  # the logit of 3p
    cuts: NDArray[np.float32]  # (stems, columns, 4) log probabilities: see StemNetwork
    embeddings: NDArray[np.float32]  # (stems, EMBEDDED): their last layer, pooled over the duplex


StemPredictor = Callable[[NDArray[np.uint8]], Prediction]  # of the tokens of laid-out stems


class Classifier(Protocol):
    """A trained model. It holds NumPy arrays alone, so that it can be sent to a worker."""

    architecture: ClassVar[str]

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        """A score for each hairpin, positive for a miRNA, whatever else is in the batch."""

    @property
    def stem_predictor(self) -> StemPredictor | None:
        """Gives the same logits and the arms too, if the classifier has learned where those lie."""
        return None

    def blended_with(self, tuned: Self) -> Self | None:
        """Its fine-tuned form pulled back towards itself, if that keeps the logits' scale."""
        return None

    def to_tensors(self) -> Tensors:
        """Everything that was learned."""

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        """The inverse of `to_tensors`. Raises KeyError or ValueError on the wrong tensors."""

"""All that a scan has learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scanner.models.families import Families
from scanner.models.geometry import Geometry
from scanner.models.judge import Judge
from scanner.models.protocol import Classifier, Tensors
from scanner.models.signatures import Signatures

# miRBase's herpesviruses have about 80 genes per Mb and an animal about one, but most viruses
# have none: this raises the odds twentyfold.
VIRUS_LOG_ODDS = 3.0


@dataclass(frozen=True)
class Limits:
    """Where the stages of a scan cut."""

    sieve: float  # the least logit that goes on to the gate
    fold: float  # the least log odds, by all the evidence so far, that are worth a fold
    cutoff: float  # the default, as log odds
    ready: float  # added to the logit of a ready hairpin, so that 0 is even odds
    ready_slopes: Sequence[float] = (1.0, 0.0, 0.0, 0.0, 0.0)  # of `bare_measures`


@dataclass(frozen=True)
class CladeModel:
    geometry: Geometry
    sieve: Tensors  # the gate's first, tiny network
    gate: Tensors
    classifier: Classifier
    families: Families
    screen: Judge  # before the fold
    judge: Judge  # after it
    limits: Limits
    false_calls: NDArray[np.float32]  # rows of rising log odds, and the false calls per Mb above

    def for_virus(self) -> "CladeModel":
        """With a virus's odds and no penalty for repeats, where many of their genes lie."""
        screen, judge = (
            replace(x, bias=x.bias + VIRUS_LOG_ODDS, excess=0.0, tandem=0.0, monotony=0.0)
            for x in (self.screen, self.judge)
        )
        false_calls = self.false_calls + np.array([VIRUS_LOG_ODDS, 0], np.float32)
        limits = replace(
            self.limits,
            fold=self.limits.fold + VIRUS_LOG_ODDS / 2,
            cutoff=self.limits.cutoff + VIRUS_LOG_ODDS / 2,
        )
        return replace(self, screen=screen, judge=judge, limits=limits, false_calls=false_calls)


@dataclass(frozen=True)
class Model:
    name: str
    training_data: str
    source: str  # of the classifier's architecture
    animal: CladeModel
    plant: CladeModel
    signatures: Signatures

    def of(self, clade: str) -> CladeModel:
        if clade == "virus":
            return self.animal.for_virus()
        return self.plant if clade == "plant" else self.animal

    def with_clade(self, clade: str, part: CladeModel) -> "Model":
        return replace(self, plant=part) if clade == "plant" else replace(self, animal=part)

"""Likeness to a known family."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.term import Candidates, Inputs, Odds, Term


@dataclass(frozen=True)
class FamilyTerm(Term):
    """A gene is of a new family or of a known one, and the odds add. So this is never negative."""

    name = heading = "family"
    columns: ClassVar = {
        "family": np.int32,  # of the best profile, or -1
        "anchor": float,  # nats; see Matches
        "other": float,
        "match": float,  # their strength, as a share of what it takes to be recognised
        "widespread": bool,  # whether many species have that family
    }

    bias: float
    anchor: float
    other: float
    widespread: float
    # Even a perfect match may be a pseudogene, or the transposon that its family arose from.
    most_widespread: float
    most_other: float

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        odds = self.bias + self.widespread * candidates["widespread"]
        odds += self.anchor * candidates["anchor"] + self.other * candidates["other"]
        most = np.where(candidates["widespread"], self.most_widespread, self.most_other)
        return np.logaddexp(0, np.minimum(odds, most * np.tanh(np.maximum(odds, 0) / most)))


def recognised(candidates: Candidates) -> np.ndarray:
    """Which match their family beyond what chance gives."""
    return candidates["match"] >= 1

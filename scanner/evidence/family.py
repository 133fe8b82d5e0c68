"""Likeness to a known family."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.term import Candidates, Inputs, Odds, Term


@dataclass(frozen=True)
class FamilyTerm(Term):
    """A gene is of a new family or a known one. The odds add, so a new family loses nothing."""

    name = heading = "family"
    columns: ClassVar = {
        "family": np.int32,  # of the best profile, or -1
        "anchor": float,  # nats; see Matches
        "other": float,
        "rest": float,
        "match": float,  # their strength, as a share of what it takes to be recognised
        "widespread": bool,  # whether many species have that family
        "mobile": bool,  # whether it is a transposon
    }

    bias: float
    anchor: float
    other: float
    widespread: float
    drift: float  # for how far the bases outside the seed have drifted, where they have
    certain: float  # for how far a widespread family's match outdoes what is recognised
    mobile: float  # the cost of being a sure copy of a transposon
    # Even a perfect match may be a pseudogene, or the transposon that its family arose from.
    most_widespread: float
    most_other: float

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        odds = self.bias + self.widespread * candidates["widespread"]
        odds += self.anchor * candidates["anchor"] + self.other * candidates["other"]
        odds += self.drift * np.minimum(candidates["rest"], 0)
        odds += self.certain * np.maximum(candidates["match"] - 1, 0) * candidates["widespread"]
        most = np.where(candidates["widespread"], self.most_widespread, self.most_other)
        credit = np.logaddexp(0, np.minimum(odds, most * np.tanh(np.maximum(odds, 0) / most)))
        return np.where(candidates["mobile"], -self.mobile * sureness(candidates), credit)


def recognised(candidates: Candidates) -> np.ndarray:
    """Which match their family beyond what chance gives."""
    return candidates["match"] >= 1


def sureness(candidates: Candidates) -> np.ndarray:
    """From 0 at half the strength that is recognised, to 1."""
    return np.clip(2 * candidates["match"] - 1, 0, 1)


def shares(family_odds: Odds) -> tuple[Odds, Odds]:
    """The log chance that a gene with this family term is of a new family, and of the known one."""
    new = -np.maximum(family_odds, 0)
    return new, np.log(np.maximum(-np.expm1(new), 1e-300))

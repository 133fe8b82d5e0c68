"""Weigh the kinds of evidence into the log odds that a candidate in a genome is a gene."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# All that a scan measures of a candidate. Positions are in the spool.
CANDIDATE = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("reverse", bool),
        ("gate", np.float64),  # the gate's logit
        ("logit", np.float64),  # the classifier's, or the gate's until the fold
        ("family", np.int32),  # of the best profile, or -1
        ("anchor", np.float64),  # nats; see Matches
        ("other", np.float64),
        ("widespread", bool),  # whether many species have that family
        ("tandem", np.float64),  # from 0, to 1 inside a tandem array
        ("variety", np.float64),  # its distinct 4-mers, as a share of those of random sequence
        ("stability", np.float64),  # kcal/mol released by each base; 0 until the fold
        ("copies", np.float64),
        ("excess", np.float64),  # log of how much commoner its words are than chance makes them
    ]
)
STABLE = 0.55  # kcal/mol per base; few true precursors are more stable
TANDEM_NOISE = 0.05  # what plain sequence reaches by chance
RECOGNISED = 14.0  # nats of match; chance reaches this in about one candidate of a thousand
# Log odds, for a widespread family and for any other. Even a perfect match may be a pseudogene, or
# a copy of the transposon that a young family arose from.
MOST_LIKENESS = (18.0, 12.0)


@dataclass(frozen=True)
class Judge:
    """A candidate is a gene either of a new family or of a known one, so the two odds add:

    odds = exp(hairpin) * (exp(-repeat) + exp(family - excuse * repeat))

    Only a sure member of a widespread family is excused, as miR-430 and MIR395 need to be.
    """

    bias: float
    gate: float
    classifier: float
    stability: float
    family_bias: float
    anchor: float
    other: float
    widespread: float
    excess: float
    tandem: float
    monotony: float  # for the variety that it lacks
    excuse: float  # the share of the repeat penalty that an excused candidate still pays
    cluster: float  # the odds ratio for a neighbour that is surely a gene

    def likeness(self, x: np.ndarray) -> NDArray[np.float64]:
        """The log odds of the best known family against a new one."""
        odds = self.family_bias + self.widespread * x["widespread"]
        odds += self.anchor * x["anchor"] + self.other * x["other"]
        most = np.where(x["widespread"], *MOST_LIKENESS)
        return np.minimum(odds, most * np.tanh(np.maximum(odds, 0) / most))

    def terms(self, x: np.ndarray) -> NDArray[np.float64]:
        """For candidates, (n, 3) log odds that add up: hairpin, family and repeat."""
        hairpin = self.bias + self.gate * x["gate"] + self.classifier * x["logit"]
        hairpin += self.stability * (np.minimum(x["stability"], STABLE) - STABLE)
        repeat = self.excess * np.log1p(2 * x["excess"]) / 2  # the first copies say the most
        repeat += self.tandem * np.maximum(x["tandem"] - TANDEM_NOISE, 0)
        repeat += self.monotony * np.maximum(1 - x["variety"], 0)
        likeness = self.likeness(x)
        sure = np.clip(2 * match_strength(x["anchor"], x["other"]) / RECOGNISED - 1, 0, 1)
        known = likeness - (1 - (1 - self.excuse) * sure * x["widespread"]) * repeat
        family = np.logaddexp(0, likeness)
        return np.stack([hairpin, family, np.logaddexp(-repeat, known) - family], axis=1)


def match_strength(anchor: np.ndarray, other: np.ndarray) -> np.ndarray:
    return anchor + other / 2


def recognised(candidates: np.ndarray) -> NDArray[np.bool_]:
    """Which match their family well enough to bear its name."""
    return match_strength(candidates["anchor"], candidates["other"]) >= RECOGNISED

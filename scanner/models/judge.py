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
        ("gate", np.float32),  # the gate's logit
        ("logit", np.float32),  # the classifier's, or the gate's until the fold
        ("family", np.int32),  # of the best profile, or -1
        ("anchor", np.float32),  # nats; see Matches
        ("other", np.float32),
        ("widespread", bool),  # whether many species have that family
        ("tandem", np.float32),  # from 0, to 1 inside a tandem array
        ("copies", np.float32),
        ("excess", np.float32),  # log of how much commoner its words are than chance makes them
    ]
)
EXCESS_CAP = 3.0  # twenty copies say all that a thousand do
TANDEM_NOISE = 0.05  # what plain sequence reaches by chance
# A widespread family keeps its credit at any copy number (miR-430, MIR395). Any other loses it by
# this many copies, as the databases name some transposons as families.
FAMILY_FADE = 50


@dataclass(frozen=True)
class Judge:
    """A candidate is a gene either of a new family or of a known one, so the two odds add:

    odds = exp(hairpin) * (exp(-repeat) + exp(family - excuse * repeat))
    """

    bias: float
    gate: float
    classifier: float
    family_bias: float
    anchor: float
    other: float
    widespread: float
    excess: float
    tandem: float
    excuse: float  # the share of the repeat penalty that a known family still pays
    cluster: float  # the odds ratio for a neighbour that is surely a gene

    def likeness(self, x: np.ndarray) -> NDArray[np.float64]:
        """The log odds of the best known family against a new one."""
        odds = self.family_bias + self.widespread * x["widespread"]
        return odds + self.anchor * x["anchor"] + self.other * x["other"]

    def terms(self, x: np.ndarray) -> NDArray[np.float64]:
        """For candidates, (n, 3) log odds that add up: hairpin, family and repeat."""
        hairpin = self.bias + self.gate * x["gate"] + self.classifier * x["logit"]
        repeat = self.excess * np.minimum(x["excess"], EXCESS_CAP, dtype=float)
        repeat += self.tandem * np.maximum(x["tandem"] - TANDEM_NOISE, 0)
        likeness = self.likeness(x)
        faded = np.minimum(np.log(x["copies"]) / np.log(FAMILY_FADE), 1) * np.maximum(likeness, 0)
        known = likeness - np.where(x["widespread"], self.excuse * repeat, faded + repeat)
        family = np.logaddexp(0, likeness)
        return np.stack([hairpin, family, np.logaddexp(-repeat, known) - family], axis=1)

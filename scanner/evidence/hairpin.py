"""How much a candidate looks like a precursor, at a genome's odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.term import Candidates, Inputs, Odds, Term


@dataclass(frozen=True)
class HairpinTerm(Term):
    name = heading = "hairpin"
    columns: ClassVar = {
        "gate": float,  # the gate's logit
        "logit": float,  # the classifier's, or the gate's until the fold
        "stability": float,  # kcal/mol released by each base; 0 until the fold
        "cut_short": np.float32,  # the share of its lower stem that is lost to a sequence's end
    }

    bias: float
    gate: float
    classifier: float
    stability: float
    stable: float  # kcal/mol per base; more stability than this adds nothing
    long_loop: float  # the cost of each doubling of the loop beyond `ordinary_loop`
    ordinary_loop: float  # nt
    cut_short: float  # makes up what a gene loses for a lower stem that cannot be seen

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        odds = self.bias + self.gate * candidates["gate"] + self.classifier * candidates["logit"]
        odds += self.cut_short * candidates["cut_short"].astype(float)
        loops = candidates["arms"][:, 2] - candidates["arms"][:, 1]
        odds -= self.long_loop * np.log2(np.maximum(loops / self.ordinary_loop, 1))
        return odds + self.stability * np.minimum(candidates["stability"] - self.stable, 0)

"""How many genes of new families this genome should have, which sets the odds of each candidate.

One prior cannot fit both a small genome of an unfamiliar phylum and a mammal's. The known families
tell which it is: where many have drifted almost out of recognition, more have drifted out of it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scanner.evidence.family import recognised, shares
from scanner.evidence.term import Candidates, Inputs, Odds, Term, chance_of, total

ROUNDS = 8


@dataclass(frozen=True)
class DensityTerm(Term):
    name, heading = "density", "hairpin"
    local = False

    per_drifted: float  # new genes for each member of a known family that is not recognised
    per_recognised: float
    per_mb: float  # and so many whatever is found,
    most_unprompted: float  # up to this number
    doubt: float  # genes that count for the model's own odds
    # An input with more recognised genes per Mb was cut out around them. That says nothing of the
    # rest, so its odds are raised less, and not at all at twice this density.
    densest: float

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        assert inputs
        odds = total({name: own for name, own in earlier.items() if name != "reads"})
        new, known = shares(earlier["family"] + earlier.get("lineage", 0))
        members, sure, megabases = (
            chance_of(odds) * np.exp(known),
            recognised(candidates),
            inputs.scanned / 1e6,
        )
        expected = (
            self.per_drifted * members[~sure].sum() + self.per_recognised * members[sure].sum()
        )
        expected += min(self.per_mb * megabases, self.most_unprompted)
        level = 0.0
        for _ in range(ROUNDS):
            found = np.exp(new) @ chance_of(odds + level) + self.doubt * np.exp(level)
            level += np.log((expected + self.doubt) / found)
        if level > 0:
            level *= np.clip(2 - members[sure].sum() / max(megabases, 1e-6) / self.densest, 0, 1)
        # A sure member of a known family is a gene however few others there are.
        return level * np.where(sure, np.exp(new), 1)

"""A likely gene nearby on the same strand: a third of animal genes have one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.term import Candidates, Inputs, Odds, Term, chance_of, total
from scanner.loci import neighbours


@dataclass(frozen=True)
class ClusterTerm(Term):
    name = heading = "cluster"
    local = False

    ratio: float  # the odds ratio for a neighbour that is surely a gene
    reach: float  # nt

    def most(self, candidates: Candidates) -> float:
        return float(np.log1p(self.ratio))

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        assert inputs
        starts, ends = candidates["start"].copy(), candidates["end"].copy()
        strands = 2 * inputs.part.records_of(starts) + candidates["reverse"]
        best = best_neighbours(starts, ends, strands, chance_of(total(earlier)), int(self.reach))
        # Squared: false calls come in groups too, and doubtful ones must not lift each other.
        return np.log1p(self.ratio * best**2)


def best_neighbours(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    strands: NDArray[np.int64],
    chance: NDArray[np.float64],
    reach: int,
) -> NDArray[np.float64]:
    """For each span, the greatest chance at another locus within reach on its strand."""
    best, (a, b, same) = np.zeros(len(starts)), neighbours(starts, ends, reach)
    pairs = np.array([a, b])[:, ~same & (strands[a] == strands[b])]
    np.maximum.at(best, pairs.ravel(), chance[pairs[::-1].ravel()])
    return best

"""The families that a genome plainly has tell its lineage, and so which others to expect."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.family import shares, sureness
from scanner.evidence.term import Candidates, Inputs, Odds, Term, chance_of, total

ROUNDS = 30  # of expectation and maximisation; the weights have settled by then


@dataclass(frozen=True)
class LineageTerm(Term):
    """The genome is taken for a mixture of well-studied species and of their average."""

    name, heading = "lineage", "family"
    local = False

    slope: float  # for the log of how much commoner the family is in the mixture than on average
    doubt: float  # families that count for the average, whatever is found
    absent: float  # for an expected family of which no better member is found
    limit: float  # the most that is added

    def most(self, candidates: Candidates) -> Odds:
        return np.where(candidates["match"] > -0.2, self.limit, 0.0)

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        assert inputs
        repertoires, family = inputs.model.families.repertoires, candidates["family"]
        new, known = shares(earlier["family"])
        member = chance_of(total(earlier)) * np.exp(known)
        found, best = np.zeros((2, repertoires.shape[1]))
        np.maximum.at(found, family, member * sureness(candidates))
        np.maximum.at(best, family, member)
        ratio, expected = expectation(repertoires, found, self.doubt)
        shift = self.slope * np.log(ratio[family])
        whole = inputs.scanned / max(inputs.part.bases, 1)
        shift += self.absent * whole * expected[family] * (member >= best[family])
        return np.logaddexp(new, known + np.minimum(shift, self.limit))


def expectation(
    repertoires: NDArray[np.uint8], found: np.ndarray, doubt: float
) -> tuple[np.ndarray, np.ndarray]:
    """By family: its share of the genes here over its average share, and the chance of any."""
    if not len(repertoires):
        return np.ones(len(found)), np.zeros(len(found))
    has = (repertoires > 0).astype(float)
    species = has / np.maximum(has.sum(axis=1, keepdims=True), 1)
    average = species.mean(axis=0) + 1e-5
    parts, seen = np.vstack([average, species]), np.flatnonzero(found > 0.01)
    weights = np.full(len(parts), 1 / len(parts))
    for _ in range(ROUNDS):
        joint = weights[:, None] * parts[:, seen]
        weights = (joint / joint.sum(axis=0) * found[seen]).sum(axis=1)
        weights[0] += doubt
        weights /= weights.sum()
    return (weights[:, None] * parts).sum(axis=0) / average, (weights[1:, None] * has).sum(axis=0)

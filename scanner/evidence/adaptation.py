"""Learn from a genome's own likely genes what its other genes look like.

The hairpin's terms predict which candidates are genes. The other terms (families, neighbours,
reads) then say which really were, and a ridge regression on the difference corrects the prediction.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scanner.evidence.family import recognised
from scanner.evidence.term import Candidates, Inputs, Odds, Term, chance_of, total
from scanner.models.protocol import EMBEDDED

OWN_TERMS = ("hairpin", "traits", "repeat")  # those that a candidate's own sequence decides
FEW_GENES = 5  # familiar ones that any genome is credited with
LEVEL_SPREAD = 3.0  # of the intercept: loose, since it is taken off again
ROUNDS = 12  # of Newton's method
LONGEST_STEP = 2.0  # log odds by which one round may move a candidate


@dataclass(frozen=True)
class AdaptationTerm(Term):
    name, heading = "adaptation", "hairpin"
    local = False
    columns: ClassVar = {"embedding": (np.float16, EMBEDDED)}  # see Prediction

    known: float  # log of how many times all genes outnumber those of new families
    floor: float  # log odds; one below this owes its place to other evidence, and teaches nothing
    # The prior deviation of the weight of each standardised measure, in a genome whose genes are
    # all unlike the training set's. Where they are familiar there is less to learn, and it shrinks.
    spread: float

    def odds(
        self, candidates: Candidates, earlier: Mapping[str, Odds], inputs: Inputs | None
    ) -> Odds:
        own, everything = (
            total({k: x for k, x in earlier.items() if k in OWN_TERMS}),
            total(earlier),
        )
        taught, likely = own > self.floor, everything > 0
        foreign = np.sum(likely & ~recognised(candidates)) / (likely.sum() + FEW_GENES)
        if taught.sum() < 2 or not foreign:
            return np.zeros(len(candidates))
        weights = np.sqrt(chance_of(own + self.known)) * taught
        measures = self.spread * foreign * _standardised(candidates, weights)
        change = _corrections(measures, own + self.known, everything, taught)
        level = 0.0
        for _ in range(ROUNDS):  # it moves chance between candidates, and adds none
            level += np.log(np.sum(chance_of(own + change - level)) / np.sum(chance_of(own)))
        return change - level


def _standardised(candidates: Candidates, weights: np.ndarray) -> np.ndarray:
    plain = [candidates[x] for x in ("gate", "logit", "stability", "variety", "tandem")]
    table = np.column_stack(
        [*plain, np.log1p(2 * candidates["excess"]), candidates["traits"], candidates["embedding"]]
    )
    table -= np.average(table, 0, weights)
    return np.clip(table / np.sqrt(np.average(table**2, 0, weights) + 1e-4), -4, 4)


def _corrections(measures: np.ndarray, prior: Odds, posterior: Odds, taught: np.ndarray) -> Odds:
    """Each candidate's fitted change, less what it taught the fit itself."""
    measures = np.column_stack([np.full(len(measures), LEVEL_SPREAD), measures])
    x, prior, posterior = measures[taught], prior[taught], posterior[taught]
    weights = np.zeros(x.shape[1])
    for _ in range(ROUNDS):
        change = x @ weights
        expected = chance_of(prior + change)
        surprise = chance_of(posterior + change) - expected
        inverse = np.linalg.inv((x.T * (expected * (1 - expected))) @ x + np.eye(len(weights)))
        step = inverse @ (x.T @ surprise - weights)
        weights += step / max(1, np.abs(x @ step).max() / LONGEST_STEP)
    changes = measures @ weights
    changes[taught] -= ((x @ inverse) * x).sum(axis=1) * surprise
    return changes

"""Fit how much each kind of evidence counts, at the imbalance of a real genome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from scanner.evidence.scorer import Scorer
from scanner.evidence.term import Candidates, Inputs, Odds
from scanner.folding import Hairpin
from scanner.models.model import CladeModel, TermWeights, reweighted

# For each term, the weights to fit, and how far each is expected to lie from its first guess.
Spreads = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Sample:
    """Classified candidates, each weighted by how many like it a Mb of genome holds."""

    candidates: Candidates
    true: NDArray[np.bool_]
    per_mb: NDArray[np.float64]
    hairpins: Sequence[Hairpin] = ()
    inputs: Inputs | None = None  # if they are all the candidates of one genome

    def odds(self, weights: TermWeights) -> Odds:
        return Scorer(weights).odds(self.candidates, self.inputs)

    def loss(self, weights: TermWeights) -> float:
        return float(self.per_mb @ np.logaddexp(0, np.where(self.true, -1, 1) * self.odds(weights)))


def fit_weights(
    samples: Sequence[Sample], guess: TermWeights, spreads: Spreads, megabases: float
) -> TermWeights:
    """The likeliest weights under a normal prior, if each sample stands for so many Mb."""
    free = [(term, name, x) for term, own in spreads.items() for name, x in own.items()]

    def moved(steps: np.ndarray) -> TermWeights:
        weights = guess
        for (term, name, spread), step in zip(free, steps, strict=True):
            weights = reweighted(weights, term, **{name: guess[term][name] + spread * step})
        return weights

    def loss(steps: np.ndarray) -> float:
        weights = moved(steps)
        return megabases * sum(x.loss(weights) for x in samples) + float(steps @ steps) / 2

    return moved(minimize(loss, np.zeros(len(free)), method="L-BFGS-B", tol=1e-6).x)


def with_weights(model: CladeModel, weights: TermWeights, sample: Sample) -> CladeModel:
    """The model with these weights, and the false calls that it expects.

    Each candidate adds its chance of being false, which is smoother at the top of the list than
    a count of the few false ones there.
    """
    odds, grid = sample.odds(weights), np.arange(-15, 15.1, 0.25)
    rates = (odds >= grid[:, None]) @ (sample.per_mb * expit(-odds))
    return replace(model, weights=weights, false_calls=np.stack([grid, rates], 1).astype("f4"))

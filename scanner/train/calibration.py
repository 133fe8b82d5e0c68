"""Fit how much each kind of evidence counts, at the imbalance of a real genome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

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
    screened: Candidates | None = None  # the same rows before the fold
    offset: Odds | float = 0.0  # log odds from terms that are held still

    @classmethod
    def joined(cls, parts: Sequence["Sample"]) -> "Sample":
        names = "candidates", "true", "per_mb", "screened"
        candidates, true, per_mb, screened = (
            np.concatenate([getattr(x, name) for x in parts]) for name in names
        )
        return cls(candidates, true, per_mb, [y for x in parts for y in x.hairpins], None, screened)

    def take(self, rows: NDArray[np.bool_]) -> "Sample":
        screened = None if self.screened is None else self.screened[rows]
        hairpins = list(compress(self.hairpins, rows))
        return Sample(
            self.candidates[rows],
            self.true[rows],
            self.per_mb[rows],
            hairpins,
            self.inputs,
            screened,
        )

    def odds(self, weights: TermWeights) -> Odds:
        return Scorer(weights).odds(self.candidates, self.inputs) + self.offset

    def held_still(self, weights: TermWeights) -> "Sample":
        """With only the local terms left to change, which is far quicker to fit."""
        local = replace(self, inputs=None)
        return replace(local, offset=self.odds(weights) - local.odds(weights))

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

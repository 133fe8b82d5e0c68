"""Predict how a sequence's dinucleotide shuffles fold, without folding them, as RNAz does."""

import json
from functools import cache
from importlib.resources import files
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np

from scanner.models.features.measures import Folding
from scanner.models.protocol import Tensors
from scanner.models.tensors import require_shapes

VERSION = 1  # of shuffles.json
# dF falls as a power of the length, so its mean is predicted as a logarithm, like the variances.
LOGARITHMIC = np.array([name == "dF" for name in Folding._fields])


class Regression(NamedTuple):
    mean: np.ndarray  # coefficients, as (term, field of `Folding`)
    variance: np.ndarray
    # The ranges that were fitted. A polynomial means nothing beyond them, so inputs are clipped.
    bounds: np.ndarray  # the least and greatest length, and a dinucleotide's greatest frequency

    def predict(self, measures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shuffles' mean and standard deviation, each as (hairpin, field of `Folding`)."""
        x = terms(measures, self.bounds)
        # Not BLAS, whose rounding depends on the number of rows.
        mean, variance = (np.einsum("ht,tf->hf", x, each) for each in (self.mean, self.variance))
        return np.where(LOGARITHMIC, np.exp(mean), mean), np.exp(variance / 2)

    def to_tensors(self) -> Tensors:
        return {f"shuffles.{name}": value for name, value in self._asdict().items()}

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        implied = fitted_regression().to_tensors()
        shapes = {name: value.shape for name, value in implied.items()}
        return cls(*require_shapes(implied | tensors, shapes).values())


@cache
def fitted_regression() -> Regression:
    """That of new models, and of any model file that holds none: so shuffles.json never changes."""
    stored = json.loads(files("scanner.models.features").joinpath("shuffles.json").read_text())
    mean, variance = (np.array(stored[name]).T.copy() for name in ("mean", "variance"))
    return Regression(mean, variance, np.array(stored["bounds"]))


def terms(measures: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A cubic in log length, G+C and the two skews, and a quadratic in the dinucleotides."""
    shortest, longest, commonest = bounds
    pairs = np.minimum(measures["dinucleotides"], commonest)
    a, c, g, u = pairs.reshape(-1, 4, 4).sum(axis=2).T
    length = np.log(np.clip(measures["length"], shortest, longest) / 90)
    broad = [length, 2 * (g + c - a - u), 4 * (g - c), 4 * (u - a)]
    fine = list((8 * pairs - 0.5).T)
    products = [
        np.prod(factors, axis=0)
        for variables, degree in ((broad, 3), (fine, 2))
        for order in range(1, degree + 1)
        for factors in combinations_with_replacement(variables, order)
    ]
    return np.stack([np.ones(len(measures)), *products], axis=1)

"""Predict how a sequence's dinucleotide shuffles fold, without folding them, as RNAz does."""

import json
from functools import cache
from importlib.resources import files
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from scanner.models.features.measures import Folding

VERSION = 1  # of shuffles.json, which holds the coefficients of `terms`
# The ranges that were fitted. A polynomial means nothing beyond them, so inputs are clipped.
LENGTHS = (20, 400)
MAX_FREQUENCY = 0.25
# dF falls as a power of the length, so its mean is predicted as a logarithm, like the variances.
LOGARITHMIC = np.array([name == "dF" for name in Folding._fields])


class Regression(NamedTuple):
    """Coefficients as (term, field of `Folding`)."""

    mean: np.ndarray
    variance: np.ndarray

    def predict(self, measures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shuffles' mean and standard deviation, each as (hairpin, field of `Folding`)."""
        x = terms(measures)
        # Not BLAS, whose rounding depends on the number of rows.
        mean, variance = (np.einsum("ht,tf->hf", x, coefficients) for coefficients in self)
        return np.where(LOGARITHMIC, np.exp(mean), mean), np.exp(variance / 2)


@cache
def fitted_regression() -> Regression:
    stored = json.loads(files("scanner.models.features").joinpath("shuffles.json").read_text())
    return Regression(*(np.array(stored[name]).T for name in Regression._fields))


def terms(measures: np.ndarray) -> np.ndarray:
    """A cubic in log length, G+C and the two skews, and a quadratic in the dinucleotides."""
    pairs = np.minimum(measures["dinucleotides"], MAX_FREQUENCY)
    a, c, g, u = pairs.reshape(-1, 4, 4).sum(axis=2).T
    length = np.log(np.clip(measures["length"], *LENGTHS) / 90)
    broad = [length, 2 * (g + c - a - u), 4 * (g - c), 4 * (u - a)]
    fine = list((8 * pairs - 0.5).T)
    products = [
        np.prod(factors, axis=0)
        for variables, degree in ((broad, 3), (fine, 2))
        for order in range(1, degree + 1)
        for factors in combinations_with_replacement(variables, order)
    ]
    return np.stack([np.ones(len(measures)), *products], axis=1)

"""Dinucleotide shuffles, and the fit of the regression that predicts how they fold."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from sklearn.linear_model import Ridge, TweedieRegressor

from scanner.models.features.shuffles import LOGARITHMIC, Regression, terms

BOUNDS = np.array([20, 400, 0.25])  # see `Regression`


def shuffle(sequence: str, random: np.random.Generator) -> str:
    """A sequence drawn evenly from those with the same ends and the same dinucleotides.

    It is a random Eulerian walk (Altschul and Erickson 1985). Each base's last exit is an edge of
    a random tree that leads to the final base (Wilson's algorithm), so the walk is never stranded.
    """
    exits = defaultdict(list)
    for base, following in pairwise(sequence):
        exits[base].append(following)

    last_exit = {}
    in_tree = {sequence[-1]}
    for start in exits:
        base = start
        while base not in in_tree:
            last_exit[base] = exits[base][random.integers(len(exits[base]))]
            base = last_exit[base]
        while start not in in_tree:
            in_tree.add(start)
            start = last_exit[start]

    for base, choices in exits.items():
        kept = [choices.pop(choices.index(last_exit[base]))] if base in last_exit else []
        random.shuffle(choices)
        exits[base] = kept + choices

    walk = [sequence[0]]
    for _ in sequence[1:]:
        walk.append(exits[walk[-1]].pop())
    return "".join(walk)


def fit_regression(shuffles: np.ndarray) -> Regression:
    """Fit to measures that have a row for each sequence and a column for each of its shuffles."""
    x = terms(shuffles[:, 0], BOUNDS)[:, 1:]

    def linear(y: np.ndarray) -> np.ndarray:
        model = Ridge(alpha=1).fit(x, y)
        return np.append(model.intercept_, model.coef_)

    def exponential(y: np.ndarray, penalty: float) -> np.ndarray:
        # Tweedie's errors grow with the mean, as a sample variance's do, and allow a zero.
        model = TweedieRegressor(power=1.5, alpha=penalty, solver="newton-cholesky")
        model.fit(x, y / y.mean())
        return np.append(model.intercept_ + np.log(y.mean()), model.coef_)

    means, variances = shuffles["folding"].mean(axis=1), shuffles["folding"].var(axis=1, ddof=1)
    mean = [
        exponential(y, 0.003) if logarithmic else linear(y)
        for y, logarithmic in zip(means.T, LOGARITHMIC, strict=True)
    ]
    variance = [exponential(y, 0.03) for y in variances.T]
    return Regression(np.array(mean).T, np.array(variance).T, BOUNDS)

"""Choose the candidates that are worth a fold, by all that is known before it."""

import numpy as np
from numpy.typing import NDArray

from scanner.models.judge import recognised
from scanner.models.model import CladeModel
from scanner.scan.loci import overlapping, weigh

ORDINARY_LENGTH = 150  # nt
STRAND_MARGIN = 3.0  # log odds; the classifier seldom overturns a greater lead of one strand


def distinct(model: CladeModel, x: np.ndarray) -> np.ndarray:
    """In order of start, without those that plainly lose their locus to another."""
    x = x[np.argsort(x["start"], kind="stable")]
    odds = model.screen.terms(x).sum(axis=1)
    a, b = overlapping(x)
    # Equal odds go to the first on its own strand, so that a mirrored genome chooses alike.
    onset, finish = np.where(x["reverse"], [-x["end"], -x["start"]], [x["start"], x["end"]])
    places = np.argsort(np.lexsort((finish, onset, -odds)))
    beats = np.where(
        x["reverse"][a] == x["reverse"][b],
        places[a] < places[b],
        (odds[a] > odds[b] + STRAND_MARGIN) & ~recognised(x)[b],
    )
    return np.delete(x, b[beats])


def promising(model: CladeModel, x: np.ndarray, offsets: NDArray[np.int64]) -> np.ndarray:
    return x[weigh(model.screen, x, offsets).sum(axis=1) - fold_cost(x) >= model.limits.fold]


def fold_cost(x: np.ndarray) -> NDArray[np.float64]:
    """As log odds: a fold's time goes with the squared length, so a long hairpin needs more."""
    return 2 * np.log(np.maximum((x["end"] - x["start"]) / ORDINARY_LENGTH, 1))

"""What mirscan's networks make of stems: a logit, the guide, and where the arms are cut."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.protocol import EMBEDDED, Prediction, Tensors
from scanner.models.stem.inference import run_network

SHORTEST_ARM, ARM_SIZES = 19, 8  # nt; MirGeneDB's arms have 19 to 26
OVERHANG = 2  # nt left at each 3' end by an RNase III cut
OVERHANG_SLACK = 6  # columns, for bulges beside a cut


def predict_stems(ensemble: Sequence[Tensors], tokens: np.ndarray) -> Prediction:
    """The mean opinion of some networks."""
    end = 2 + 4 * tokens.shape[1]
    outputs = np.zeros((len(tokens), end + EMBEDDED), np.float32)
    for weights in ensemble:
        own = run_network(weights, tokens)[:, : end + EMBEDDED]
        outputs[:, : own.shape[1]] += own / len(ensemble)
    # NumPy reduces the last axis several times faster.
    cuts = outputs[:, 2:end].reshape(*tokens.shape, 4).swapaxes(1, 2).copy()
    cuts -= cuts.max(axis=2, keepdims=True)
    cuts -= np.log(np.exp(cuts).sum(axis=2, keepdims=True))
    return Prediction(outputs[:, 0], outputs[:, 1], cuts.swapaxes(1, 2).copy(), outputs[:, end:])


def choose_arms(
    cuts: NDArray[np.float32],
    positions: NDArray[np.int32],
    spans: NDArray[np.int64],
    lengths: Sequence[float] = (0.0,) * ARM_SIZES,
    overhang_cost: float = 0.0,
) -> NDArray[np.int64]:
    """The likeliest two arms that face each other inside each span.

    Each row is the 5p arm's start and end, then the 3p arm's; -1 where there is no room.
    `lengths` is a log prior, and `overhang_cost` is paid for each column of an odd overhang.
    """
    arms, shape = np.full((len(cuts), 4), -1), (2, cuts.shape[1], ARM_SIZES)
    tables = np.empty(shape), np.zeros(shape, np.int64), np.empty(shape[:2])
    prior, cost = np.array(lengths, float), float(overhang_cost)
    _choose_arms(np.ascontiguousarray(cuts), positions, spans, prior, cost, *tables, arms)
    return arms


@kernel
def _choose_arms(
    cuts: NDArray[np.float32],
    positions: NDArray[np.int32],
    spans: NDArray[np.int64],
    lengths: NDArray[np.float64],
    overhang_cost: float,
    worth: NDArray[np.float64],
    inner: NDArray[np.int64],
    most: NDArray[np.float64],
    arms: NDArray[np.int64],
) -> None:
    """By side, outer column and length, an arm has its `worth` and its `inner` column."""
    stems, columns, _ = cuts.shape
    for row in range(stems):
        for side in range(2):
            for c in range(columns):
                most[side, c] = -np.inf
                for size in range(ARM_SIZES):
                    worth[side, c, size] = -np.inf
                outer = positions[row, c, side]
                if not spans[row, 0] <= outer < spans[row, 1]:
                    continue
                for b in range(c - SHORTEST_ARM + 1, -1, -1):
                    size = abs(outer - positions[row, b, side]) + 1 - SHORTEST_ARM
                    if positions[row, b, side] < 0 or size < 0:
                        continue
                    if size >= ARM_SIZES:
                        break
                    value = cuts[row, c, 3 * side] + cuts[row, b, 1 + side] + lengths[size]
                    worth[side, c, size], inner[side, c, size] = value, b
                    most[side, c] = max(most[side, c], value)
        best, likeliest = -np.inf, 0
        for c in range(columns):
            likeliest = c if most[0, c] > most[0, likeliest] else likeliest
        for turn in range(-1, columns):  # after the likeliest 5p arm, few others need a look
            c = likeliest if turn < 0 else turn
            facing = c + OVERHANG
            for d in range(
                max(facing - OVERHANG_SLACK, 0), min(facing + OVERHANG_SLACK + 1, columns)
            ):
                for both in range(ARM_SIZES**2 if most[0, c] + most[1, d] > best else 0):
                    a, b = inner[0, c, both // ARM_SIZES], inner[1, d, both % ARM_SIZES]
                    value = worth[0, c, both // ARM_SIZES] + worth[1, d, both % ARM_SIZES]
                    value -= overhang_cost * (abs(d - facing) + abs(b - a - OVERHANG))
                    if value > best:
                        best = value
                        arms[row, 0], arms[row, 1] = positions[row, c, 0], positions[row, a, 0] + 1
                        arms[row, 2], arms[row, 3] = positions[row, b, 1], positions[row, d, 1] + 1

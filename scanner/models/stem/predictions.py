"""What mirscan's networks make of stems: a logit, the guide, and where the arms are cut."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.batches import in_batches
from scanner.models.protocol import Prediction, Tensors

BATCH_VALUES = 150_000  # activations in a batch; more would fall out of the second-level cache
ARM_LENGTHS = (19, 26)  # nt; the range of MirGeneDB's arms
OVERHANG = 2  # nt left at each 3' end by an RNase III cut
OVERHANG_SLACK = 6  # columns, for bulges beside a cut


def run_network(weights: Tensors, tokens: np.ndarray, outputs: int | None = None) -> np.ndarray:
    # A process that only hands out work never runs a network, and so never pays for JAX.
    import jax

    from scanner.models.stem.network import predict, shape_of

    shape = shape_of(weights)
    size = 1 << max(
        3, (BATCH_VALUES * shape.stride // shape.width // tokens.shape[1]).bit_length() - 1
    )
    return in_batches(partial(predict, jax.device_put(weights), outputs=outputs), size, tokens)


def predict_stems(ensemble: Sequence[Tensors], tokens: np.ndarray) -> Prediction:
    """The mean opinion of some networks."""
    outputs = np.mean([run_network(weights, tokens) for weights in ensemble], axis=0)
    cuts = outputs[:, 2:].reshape(*tokens.shape, 4)
    cuts = cuts - cuts.max(axis=1, keepdims=True)
    cuts -= np.log(np.exp(cuts).sum(axis=1, keepdims=True))
    return Prediction(outputs[:, 0], outputs[:, 1], cuts)


@kernel
def choose_arms(
    cuts: NDArray[np.float32], positions: NDArray[np.int32], spans: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The likeliest two arms that face each other inside each span.

    Each row is the 5p arm's start and end, then the 3p arm's; -1 where there is no room.
    """
    stems, columns, _ = cuts.shape
    arms = np.full((stems, 4), -1, np.int64)
    worth, inner = np.empty((2, columns)), np.zeros((2, columns), np.int64)
    for row in range(stems):
        low, high = spans[row]
        # For the outer end of an arm at each column, its best inner end.
        worth[:] = -np.inf
        for side in range(2):
            for c in range(columns):
                outer = positions[row, c, side]
                if not low <= outer < high:
                    continue
                for b in range(c - ARM_LENGTHS[0] + 1, -1, -1):
                    if positions[row, b, side] < 0:
                        continue
                    length = abs(outer - positions[row, b, side]) + 1
                    if length > ARM_LENGTHS[1]:
                        break
                    value = cuts[row, c, 3 * side] + cuts[row, b, 1 + side]
                    if length >= ARM_LENGTHS[0] and value > worth[side, c]:
                        worth[side, c], inner[side, c] = value, positions[row, b, side]
        best = -np.inf
        for c in range(columns):
            facing = c + OVERHANG
            for d in range(
                max(facing - OVERHANG_SLACK, 0), min(facing + OVERHANG_SLACK + 1, columns)
            ):
                if worth[0, c] + worth[1, d] > best:
                    best = worth[0, c] + worth[1, d]
                    arms[row, 0], arms[row, 1] = positions[row, c, 0], inner[0, c] + 1
                    arms[row, 2], arms[row, 3] = inner[1, d], positions[row, d, 1] + 1
    return arms

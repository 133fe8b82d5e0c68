"""Candidates among their neighbours: clusters raise the odds, and a locus gets one call.

Every function takes candidates in order of start.
"""

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.judge import Judge

CLUSTER_REACH = 2000  # nt; most polycistronic miRNAs lie this near another


def weigh(judge: Judge, x: np.ndarray, offsets: NDArray[np.int64]) -> NDArray[np.float64]:
    """The four terms of each candidate's log odds: hairpin, family, repeat and cluster."""
    terms = judge.terms(x)
    chance = np.exp(-np.logaddexp(0, -terms.sum(axis=1)))
    strands = 2 * np.searchsorted(offsets, x["start"], "right") + x["reverse"]
    best = _best_neighbours(x["start"].copy(), x["end"].copy(), strands, chance)
    # Squared, because false calls come in groups too, and doubtful ones must not lift each other.
    return np.column_stack([terms, np.log1p(judge.cluster * best**2)])


@kernel
def _best_neighbours(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    strands: NDArray[np.int64],
    chance: NDArray[np.float64],
) -> NDArray[np.float64]:
    best = np.zeros(len(starts))
    for a in range(len(starts)):
        for b in range(a + 1, len(starts)):
            if starts[b] - ends[a] > CLUSTER_REACH:
                break
            if strands[a] == strands[b] and not _same_locus(starts[a], ends[a], starts[b], ends[b]):
                best[a], best[b] = max(best[a], chance[b]), max(best[b], chance[a])
    return best


@kernel
def _same_locus(start: int, end: int, later_start: int, later_end: int) -> bool:
    """Whether they share a third of the shorter. Clustered genes may share a few bases."""
    return 3 * (min(end, later_end) - later_start) >= min(end - start, later_end - later_start)


def overlapping(x: np.ndarray) -> NDArray[np.int64]:
    """The indices of all pairs of candidates at one locus, each pair in both orders."""
    pairs = _overlapping(x["start"].copy(), x["end"].copy()).reshape(-1, 2)
    return np.concatenate([pairs, pairs[:, ::-1]]).T


@kernel
def _overlapping(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    pairs = []
    for a in range(len(starts)):
        for b in range(a + 1, len(starts)):
            if starts[b] >= ends[a]:
                break
            if _same_locus(starts[a], ends[a], starts[b], ends[b]):
                pairs.append(a)
                pairs.append(b)
    return np.array(pairs, np.int64)

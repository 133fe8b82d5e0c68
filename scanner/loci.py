"""Which candidates share a locus."""

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel


@kernel
def same_locus(start: int, end: int, later_start: int, later_end: int) -> bool:
    """Whether they share a third of the shorter. Clustered genes may share a few bases."""
    return 3 * (min(end, later_end) - later_start) >= min(end - start, later_end - later_start)


def overlapping(spans: np.ndarray) -> NDArray[np.int64]:
    """For a table in order of start, all pairs of rows at one locus, each in both orders."""
    pairs = _overlapping(spans["start"].copy(), spans["end"].copy()).reshape(-1, 2)
    return np.concatenate([pairs, pairs[:, ::-1]]).T


@kernel
def _overlapping(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    pairs = []
    for a in range(len(starts)):
        for b in range(a + 1, len(starts)):
            if starts[b] >= ends[a]:
                break
            if same_locus(starts[a], ends[a], starts[b], ends[b]):
                pairs.append(a)
                pairs.append(b)
    return np.array(pairs, np.int64)


def unbeaten(places: np.ndarray, winners: np.ndarray, losers: np.ndarray) -> NDArray[np.bool_]:
    """Which rows stay, if each winner beats its loser unless it is beaten itself.

    `places` ranks the rows from 0, and a pair counts only if its winner comes first.
    """
    ahead = np.flatnonzero(places[winners] < places[losers])
    ahead = ahead[np.argsort(places[winners[ahead]], kind="stable")]
    stays = [True] * len(places)
    for winner, loser in zip(winners[ahead].tolist(), losers[ahead].tolist(), strict=True):
        stays[loser] &= not stays[winner]
    return np.array(stays, bool)

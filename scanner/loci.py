"""Which candidates share a locus."""

import numpy as np
from numpy.typing import NDArray

from scanner.sequences import positions_in


def neighbours(
    starts: np.ndarray, ends: np.ndarray, reach: int
) -> tuple[np.ndarray, np.ndarray, NDArray[np.bool_]]:
    """For spans in order of start, each pair with a gap of at most `reach`, the earlier first.

    The last array says which share a locus: a third of the shorter. Clustered genes may share less.
    """
    a, b = positions_in(np.arange(len(starts)) + 1, starts.searchsorted(ends + reach, "right"))
    shared, lengths = np.minimum(ends[a], ends[b]) - starts[b], ends - starts
    return a, b, 3 * shared >= np.minimum(lengths[a], lengths[b])


def overlapping(spans: np.ndarray) -> NDArray[np.int64]:
    """For a table in order of start, all pairs of rows at one locus, each in both orders."""
    a, b, same = neighbours(spans["start"].copy(), spans["end"].copy(), -1)
    return np.concatenate([[a[same], b[same]], [b[same], a[same]]], axis=1)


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

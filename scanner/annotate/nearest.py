"""Find the known sequence that a hit's arms are closest to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.hits import Hit
from scanner.kernels import kernel
from scanner.sequences import Codes, N, encode

# By chance, one hit in 500 comes this close to one of 49,000 random mature sequences.
MOST_MISMATCHES = 3
FEWEST_MATCHES = 18
WORD = 5  # nt; that many matches, parted by that many mismatches, hold a run this long


def nearest(hits: Sequence[Hit], known: Sequence[tuple[str, str]]) -> list[str | None]:
    """For each hit, the closest of the named sequences and its mismatches, if one is close.

    The ends may differ, since they are predicted; there are no gaps. A tie goes to the guide,
    then to the longer match, then to the earlier sequence.
    """
    text = encode("".join(f"N{sequence}" for _, sequence in known) + "N")
    starts = np.cumsum([0] + [len(sequence) + 1 for _, sequence in known])
    words = _words(text)
    places = np.argsort(words, kind="stable")
    bounds = np.searchsorted(words[places], np.arange(4**WORD + 1))

    def closest(hit: Hit) -> str | None:
        found = []
        for arm in hit.arms:
            query = encode(hit.mature(arm))
            mismatches, matches, place = _best(query, _words(query), text, places, bounds)
            if matches:
                found.append((mismatches, arm.side != hit.guide, place))
        if not found:
            return None
        mismatches, _, place = min(found)
        name = known[np.searchsorted(starts, place) - 1][0]
        return f"{name} ({mismatches} mismatch{'' if mismatches == 1 else 'es'})"

    return [closest(hit) for hit in hits]


@kernel
def _words(codes: Codes) -> NDArray[np.int16]:
    """The WORD bases from each position as a number, or -1 where they are not all there."""
    words = np.full(len(codes), -1, np.int16)
    word = run = 0
    for k in range(len(codes)):
        run = run + 1 if codes[k] != N else 0
        word = (4 * word + (codes[k] & 3)) % 4**WORD
        if run >= WORD:
            words[k + 1 - WORD] = word
    return words


@kernel
def _best(
    query: Codes,
    words: NDArray[np.int16],
    text: Codes,
    places: NDArray[np.int64],
    bounds: NDArray[np.int64],
) -> tuple[int, int, int]:
    """Extend each shared word both ways, to the query's end or the text's N.

    Gives the mismatches, the matches (0 if nothing is close) and a place in the text.
    """
    best = (MOST_MISMATCHES, 0, 0)  # the matches are negative here, so that less is better
    for at in np.flatnonzero(words >= 0):
        for place in places[bounds[words[at]] : bounds[words[at] + 1]]:
            wrong = length = 0
            for step in (1, -1):
                k = at if step > 0 else at - 1
                while 0 <= k < len(query) and text[place - at + k] != N and wrong <= best[0]:
                    wrong += query[k] != text[place - at + k]
                    length += 1
                    k += step
            if length - wrong >= FEWEST_MATCHES and (wrong, wrong - length, place) < best:
                best = (wrong, wrong - length, place)
    return best[0], -best[1], best[2]

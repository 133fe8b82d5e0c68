"""A stem as the networks see it: columns of two facing bases, from the loop outwards."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.sequences import Codes, N
from scanner.stems import Stems

GAP = N + 1  # faces a bulged base
SYMBOLS = GAP + 1
PAIRED = SYMBOLS * SYMBOLS  # a token is 5' symbol * SYMBOLS + 3' symbol, plus this if they pair
TOKENS = 2 * PAIRED
BLANK = N * SYMBOLS + N
LONGEST_STEM = 300  # nt; longer precursors owe their length to their loops
LOOP_COLUMNS = 14  # the middle of a longer loop is left out


@dataclass(frozen=True)
class Columns:
    tokens: NDArray[np.uint8]  # (stems, columns)
    positions: NDArray[np.int32]  # (stems, columns, 2): of the 5' and the 3' base, or -1


def column_count(window: int) -> int:
    """Enough columns for a stem of `window` nt and its bulges."""
    return 8 * (min(window, LONGEST_STEM) // 16 + 1)


def lay_out(stems: Stems, columns: int, flank: int) -> Columns:
    """Lay out each stem, then up to `flank` unpaired bases on each side, as far as the first N."""
    tokens = np.full((len(stems), columns), BLANK, np.uint8)
    positions = np.full((len(stems), columns, 2), -1, np.int32)
    _lay_out(stems.codes, stems.pairs, stems.first, stems.last, flank, tokens, positions)
    return Columns(tokens, positions)


@kernel
def _lay_out(
    codes: Codes,
    pairs: NDArray[np.int32],
    first: NDArray[np.int64],
    last: NDArray[np.int64],
    flank: int,
    tokens: NDArray[np.uint8],
    positions: NDArray[np.int32],
) -> None:
    for row in range(len(first)):
        k = last[row]
        half = min((pairs[k, 1] - pairs[k, 0] - 1) // 2, LOOP_COLUMNS)
        i, j = pairs[k, 0] + half, pairs[k, 1] - half
        low = max(pairs[first[row], 0] - flank, 0)
        high = min(pairs[first[row], 1] + flank, len(codes) - 1)
        for column in range(tokens.shape[1]):
            if k >= first[row]:
                paired = i == pairs[k, 0] and j == pairs[k, 1]
                left = codes[i] if paired or i > pairs[k, 0] else GAP
                right = codes[j] if paired or j < pairs[k, 1] else GAP
                k -= paired
            else:
                paired = False
                left = codes[i] if i >= low else N
                right = codes[j] if j <= high else N
            tokens[row, column] = left * SYMBOLS + right + paired * PAIRED
            in_stem = paired or k >= first[row]
            if left < N or (left == N and in_stem):
                positions[row, column, 0] = i
                i -= 1
            if right < N or (right == N and in_stem):
                positions[row, column, 1] = j
                j += 1

"""Where each base of a hairpin lies in its drawing."""

from collections.abc import Iterable

import numpy as np
import RNA
from numpy.typing import NDArray

from scanner.errors import DataError


def layout_steps(structures: Iterable[str]) -> NDArray[np.int16]:
    """ViennaRNA's NAView layouts, end to end, as the (x, y) step to each base from the last.

    Neighbours in a stem are 15 units apart, and each structure starts at the origin. Steps take
    few distinct values, so they compress far better than positions do.
    """
    steps: list[NDArray[np.int16]] = [np.empty((0, 2), np.int16)]
    for structure in structures:
        _check_brackets(structure)
        points = RNA.naview_xy_coordinates(structure)[: len(structure)]
        positions = np.rint([[p.X for p in points], [p.Y for p in points]]).T
        step = np.zeros(positions.shape, np.int16)
        step[1:] = positions[1:] - positions[:-1]
        steps.append(step)
    return np.concatenate(steps)


def _check_brackets(structure: str) -> None:
    """ViennaRNA crashes the process on brackets that do not match."""
    brackets = structure.replace(".", "")
    while "()" in brackets:
        brackets = brackets.replace("()", "")
    if brackets:
        raise DataError(f"cannot draw the structure {structure}: its brackets do not match")

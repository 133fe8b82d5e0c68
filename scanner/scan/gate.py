"""The gate: a network that scores a stem and places its arms, which set the span to fold."""

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.term import Candidates
from scanner.kernels import kernel
from scanner.models.model import CladeModel
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import predict_stems
from scanner.scan.arms import Arms, place_arms
from scanner.sequences import Codes, N
from scanner.stems import Stems


def gate(
    model: CladeModel, stems: Stems, window: int, depths: np.ndarray | None
) -> tuple[Candidates, Arms]:
    columns = lay_out(stems, column_count(window), model.geometry.flank)
    prediction = predict_stems([model.gate], columns.tokens)
    return place_arms(model, stems.codes, columns, prediction, reach_of(stems, window), depths)


def with_spans(
    candidates: Candidates, arms: Arms, codes: Codes, lower_stem: int, longest: int
) -> Candidates:
    """Those that have two arms, at their places in `codes`."""
    candidates["start"], candidates["end"] = hairpin_spans(codes, arms, lower_stem, longest).T
    candidates["arms"] = np.where(arms < 0, 0, arms - candidates["start"][:, None])
    return candidates[candidates["end"] > candidates["start"]]


def reach_of(stems: Stems, window: int) -> NDArray[np.int64]:
    """The window around each stem, within which its arms must lie."""
    spans = (stems.outer.sum(axis=1, dtype=np.int64)[:, None] + 1 + [-window, window]) // 2
    return np.maximum(spans, 0)


@kernel
def hairpin_spans(
    codes: Codes, arms: NDArray[np.int64], lower_stem: int, window: int
) -> NDArray[np.int64]:
    """The arms and as much lower stem as fits the window without an N; empty without arms."""
    spans = np.zeros((len(arms), 2), np.int64)
    for row in range(len(arms)):
        start, end = arms[row, 0], arms[row, 3]
        if start < 0:
            continue
        room = min(lower_stem, (window - (end - start)) // 2)
        low, high = max(start - room, 0), min(end + room, len(codes))
        while start > low and codes[start - 1] != N:
            start -= 1
        while end < high and codes[end] != N:
            end += 1
        spans[row, 0], spans[row, 1] = start, end
    return spans

"""The gate: a network that scores a stem and places its arms, which set the span to fold."""

import numpy as np
from numpy.typing import NDArray

from scanner.evidence.term import Candidates
from scanner.models.model import CladeModel
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import predict_stems
from scanner.scan.pairing.arms import Arms, place_arms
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


def hairpin_spans(
    codes: Codes, arms: NDArray[np.int64], lower_stem: int, window: int
) -> NDArray[np.int64]:
    """The arms and as much lower stem as fits the window without an N; empty without arms."""
    ends, outwards = arms[:, ::3], np.array([-1, 1])
    room = np.minimum(lower_stem, (window - np.diff(ends)) // 2)
    steps = np.arange(lower_stem)
    at = (ends - [1, 0])[..., None] + outwards[:, None] * steps
    free = (steps < room[..., None]) & (at >= 0) & (at < len(codes))
    free[free] = codes[at[free]] != N
    return np.where(arms[:, :1] < 0, 0, ends + outwards * free.cumprod(axis=2).sum(axis=2))

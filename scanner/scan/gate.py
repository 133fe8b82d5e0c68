"""The gate: from a chunk's thousands of stems per Mb to the few dozen that may be worth a fold.

A tiny network, the sieve, reads every stem. A larger one reads those that pass, and says where
their arms are, which sets the span to fold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scanner.kernels import kernel
from scanner.models.judge import RECOGNISED, match_strength
from scanner.models.model import CladeModel, Model
from scanner.models.stem.columns import column_count, lay_out
from scanner.models.stem.predictions import predict_stems, run_network
from scanner.scan.arms import Appraisal, appraise
from scanner.scan.chunks import Chunk
from scanner.scan.sweep import sweep
from scanner.scan.tandem import Tandem, variety
from scanner.sequences import Codes, N, reverse_complement
from scanner.stems import Stems

SATELLITE = 0.7  # a stem with a greater tandem share needs a known family to be read at all
FAMILY_CREDIT = 8.0  # nats; a match beyond this helps a stem through the sieve


@dataclass(frozen=True)
class Search:
    """What the stages of one scan share."""

    clade: str
    window: int


def gate_chunk(model: Model, task: tuple[Search, Chunk]) -> np.ndarray:
    """The chunk's candidates, on both strands."""
    search, chunk = task
    clade = model.of(search.clade)
    tandem = Tandem(chunk.codes)
    found = []
    for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
        stems = sweep(codes, search.window, clade.geometry.scoring)
        stems = stems[chunk.owns(stems.apex)]
        share = tandem.share(stems.outer[:, 0], stems.outer[:, 1] + 1, bool(reverse))
        stems = sift(clade, stems, search.window, share > SATELLITE)
        found.append(locate(propose(clade, stems, search.window), chunk, tandem, bool(reverse)))
    x = np.concatenate(found)
    best_case = clade.screen.terms(x).sum(axis=1) + np.log1p(clade.screen.cluster)
    return x[best_case >= clade.limits.fold]


def sift(model: CladeModel, stems: Stems, window: int, satellite: NDArray[np.bool_]) -> Stems:
    columns = lay_out(stems, column_count(window), model.geometry.flank)
    strength = match_strength(*model.families.match(stems.codes, columns).odds.T)
    read = ~satellite | (strength >= RECOGNISED)
    logits = run_network(model.sieve, columns.tokens[read], 1)[:, 0]
    credit = np.maximum(strength[read] - FAMILY_CREDIT, 0)
    return stems[read][logits + credit >= model.limits.sieve]


def propose(model: CladeModel, stems: Stems, window: int) -> np.ndarray:
    """A candidate for each stem with room for two arms, at its place in the stems' codes."""
    found = read_gate(model, stems, window)
    x = found.candidates
    x["start"], x["end"] = hairpin_spans(
        stems.codes, found.arms, model.geometry.lower_stem, window
    ).T
    return x[x["end"] > x["start"]]


def read_gate(model: CladeModel, stems: Stems, window: int) -> Appraisal:
    columns = lay_out(stems, column_count(window), model.geometry.flank)
    reading = predict_stems([model.gate], columns.tokens)
    return appraise(model, stems.codes, columns, reading, reach_of(stems, window))


def reach_of(stems: Stems, window: int) -> NDArray[np.int64]:
    """The window around each stem, within which its arms must lie."""
    spans = (stems.outer.sum(axis=1, dtype=np.int64)[:, None] + 1 + [-window, window]) // 2
    return np.maximum(spans, 0)


def locate(x: np.ndarray, chunk: Chunk, tandem: Tandem, reverse: bool) -> np.ndarray:
    """Measure the candidates' simple repeats, and move them from the chunk to the spool."""
    x["tandem"] = tandem.share(x["start"], x["end"], reverse)
    x["start"], x["end"] = chunk.to_spool(x["start"], x["end"], reverse)
    x["variety"] = variety(chunk.codes, x["start"] - chunk.origin, x["end"] - chunk.origin)
    x["reverse"] = reverse
    return x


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

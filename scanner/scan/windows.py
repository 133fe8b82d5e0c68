"""The exhaustive scan's stand-in for the sweep and the gate: fold every window, and classify it."""

import numpy as np

from scanner.folding import fold
from scanner.models.model import Model
from scanner.scan.chunks import Chunk
from scanner.scan.fold import excerpt, read_hairpins
from scanner.scan.gate import Search, hairpin_spans, locate
from scanner.scan.tandem import Tandem
from scanner.sequences import N, reverse_complement

CHUNK_STEPS = 200  # windows of one strand in a unit of work
SHORTEST = 45  # nt: two arms and a loop


def window_chunk(model: Model, task: tuple[Search, Chunk, np.ndarray]) -> np.ndarray:
    """The candidates in the windows around the given centres, which are in the spool."""
    search, chunk, centres = task
    clade = model.of(search.clade)
    tandem = Tandem(chunk.codes)
    forward = centres - chunk.origin
    found = []
    for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
        middles = len(codes) - 1 - forward if reverse else forward
        points = np.repeat(middles[codes[middles] != N, None], 4, axis=1) + np.array([0, 0, 1, 1])
        windows = hairpin_spans(codes, points, search.window, search.window + 1)
        windows[:, 1] = np.minimum(windows[:, 1], windows[:, 0] + search.window)
        windows = windows[windows[:, 1] - windows[:, 0] >= SHORTEST]
        hairpins = [fold(*excerpt(codes, start, end)) for start, end in windows]
        read, passed = read_hairpins(clade, hairpins, search.window)
        x, arms = read.candidates[passed], (read.arms + windows[:, :1])[passed]
        x["start"], x["end"] = hairpin_spans(codes, arms, clade.shape.lower_stem, search.window).T
        found.append(locate(x, chunk, tandem, bool(reverse)))
    return np.concatenate(found)


def centres_of(start: int, end: int, offsets: np.ndarray, step: int) -> np.ndarray:
    """Every `step`th base of each record, within a span of the spool."""
    positions = np.arange(start, end)
    return positions[
        (positions - offsets[offsets.searchsorted(positions, "right") - 1]) % step == 0
    ]

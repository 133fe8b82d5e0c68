"""The exhaustive scan's stand-in for the sweep and the gate: fold every window, and classify it."""

from dataclasses import replace

import numpy as np

from scanner.evidence.term import Candidates
from scanner.folding import fold
from scanner.genome.pieces import Part
from scanner.models.model import CladeModel
from scanner.scan.chunks import Chunk, Strand
from scanner.scan.fold import classify_hairpins, excerpt
from scanner.scan.pairing.gate import hairpin_spans, with_spans
from scanner.sequences import N

CHUNK_STEPS = 200  # windows of one strand in a unit of work
SHORTEST = 45  # nt: two arms and a loop


def from_windows(model: CladeModel, strand: Strand) -> Candidates:
    codes, window, middles = (
        strand.codes,
        strand.search.window,
        strand.chunk.centres[strand.reverse],
    )
    points = np.repeat(middles[codes[middles] != N, None], 4, axis=1) + np.array([0, 0, 1, 1])
    windows = hairpin_spans(codes, points, window, window + 1)
    windows[:, 1] = np.minimum(windows[:, 1], windows[:, 0] + window)
    windows = windows[windows[:, 1] - windows[:, 0] >= SHORTEST]
    hairpins = [fold(*excerpt(codes, start, end)) for start, end in windows]
    candidates, passed = classify_hairpins(model, hairpins, window)
    arms = (candidates["arms"] + windows[:, :1])[passed]
    return with_spans(candidates[passed], arms, codes, model.geometry.lower_stem, window)


def with_centres(part: Part, chunk: Chunk, step: int) -> Chunk:
    """On each strand of the chunk, every `step`th base from the 5' end of its record."""
    positions = np.arange(chunk.start, chunk.end)
    genome, records = part.genome, part.records_of(positions)
    within, own = positions - genome.offsets[records], positions - chunk.origin
    remaining = genome.lengths[records] - 1 - within
    centres = own[within % step == 0], len(chunk.codes) - 1 - own[remaining % step == 0]
    return replace(chunk, centres=centres)

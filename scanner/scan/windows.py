"""The exhaustive scan's stand-in for the sweep and the gate: fold every window, and classify it."""

import numpy as np

from scanner.folding import fold
from scanner.genome.spool import Genome
from scanner.models.model import Model
from scanner.scan.chunks import Chunk
from scanner.scan.fold import excerpt, read_hairpins
from scanner.scan.gate import Search, hairpin_spans, locate
from scanner.scan.tandem import Tandem
from scanner.sequences import N, reverse_complement

CHUNK_STEPS = 200  # windows of one strand in a unit of work
SHORTEST = 45  # nt: two arms and a loop


def window_chunk(model: Model, task: tuple[Search, Chunk, list[np.ndarray]]) -> np.ndarray:
    """The candidates in the windows around the given centres of each strand."""
    search, chunk, centres = task
    clade = model.of(search.clade)
    tandem = Tandem(chunk.codes)
    found = []
    for reverse, codes in enumerate((chunk.codes, reverse_complement(chunk.codes))):
        middles = centres[reverse]
        points = np.repeat(middles[codes[middles] != N, None], 4, axis=1) + np.array([0, 0, 1, 1])
        windows = hairpin_spans(codes, points, search.window, search.window + 1)
        windows[:, 1] = np.minimum(windows[:, 1], windows[:, 0] + search.window)
        windows = windows[windows[:, 1] - windows[:, 0] >= SHORTEST]
        hairpins = [fold(*excerpt(codes, start, end)) for start, end in windows]
        read, passed = read_hairpins(clade, hairpins, search.window)
        x, arms = read.candidates[passed], (read.arms + windows[:, :1])[passed]
        x["start"], x["end"] = hairpin_spans(
            codes, arms, clade.geometry.lower_stem, search.window
        ).T
        found.append(locate(x, chunk, tandem, bool(reverse)))
    return np.concatenate(found)


def centres_of(genome: Genome, chunk: Chunk, step: int) -> list[np.ndarray]:
    """On each strand of the chunk, every `step`th base from the 5' end of its record."""
    positions = np.arange(chunk.start, chunk.end)
    records = genome.offsets.searchsorted(positions, "right") - 1
    within, own = positions - genome.offsets[records], positions - chunk.origin
    remaining = genome.lengths[records] - 1 - within
    return [own[within % step == 0], len(chunk.codes) - 1 - own[remaining % step == 0]]

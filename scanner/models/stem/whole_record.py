"""A small network on measures of a whole record, which the stem networks cannot see."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.measures import composition
from scanner.models.features.table import scaling_from, standardise
from scanner.models.protocol import Tensors
from scanner.models.tensors import require_shapes
from scanner.stems import main_stem

# nt. Length is also given as a ramp from each of these to the next: sets have sharp limits.
LENGTHS = np.arange(56, 140, 4)
MEASURES, UNITS = 39 + len(LENGTHS), 384
RECORD_SHAPES = {
    "hidden.kernel": (MEASURES, UNITS),
    "hidden.bias": (UNITS,),
    "output.kernel": (UNITS,),
    "output.bias": (1,),
}
DUPLEX = 22  # nt


def record_from(tensors: Tensors) -> Tensors:
    return scaling_from(tensors, MEASURES) | require_shapes(tensors, RECORD_SHAPES)


def record_logits(weights: Tensors, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
    x = standardise(record_measures(hairpins), weights).astype(float)
    hidden = np.maximum(x @ weights["hidden.kernel"] + weights["hidden.bias"], 0)
    return (hidden @ weights["output.kernel"] + weights["output.bias"]).astype(np.float32)


def record_measures(hairpins: Sequence[Hairpin]) -> NDArray[np.float64]:
    return np.array([_record_measures(x) for x in hairpins]).reshape(len(hairpins), MEASURES)


def _record_measures(hairpin: Hairpin) -> NDArray[np.float64]:
    """Composition, stability, and how the bases are shared among stem, loop, branches and tails."""
    structure, length = hairpin.structure, max(len(hairpin.sequence), 1)
    dinucleotides, gc = composition(hairpin.sequence)
    stem = np.array(main_stem(structure) or [(length // 2, length // 2 + 1)])
    left, right = np.abs(np.diff(stem, axis=0)).T - 1  # unpaired bases between neighbouring pairs
    tails = stem[0, 0], max(length - 1 - stem[0, 1], 0)
    pairs, energy = structure.count("("), hairpin.mfe / length
    duplex = np.searchsorted(stem[:, 0], stem[:, 0] + DUPLEX) - np.arange(len(stem))
    letters = [hairpin.sequence[i : i + 1] + hairpin.sequence[j : j + 1] for i, j in stem]
    counts = [
        length,
        max(-hairpin.mfe, 0),
        len(stem),
        pairs - min(len(stem), pairs),
        len(re.findall(r"\(\.*\)", structure)),
        stem[-1, 1] - stem[-1, 0],
        *tails,
        abs(tails[0] - tails[1]),
        np.count_nonzero(left + right),
        np.abs(left - right).sum(),
        np.maximum(left, right).max(initial=0),
        np.minimum(left, right).sum(),
    ]
    shares = [
        gc,
        energy,
        energy / max(gc, 0.1),
        hairpin.mfe / max(pairs, 1),
        pairs / length,
        len(stem) / length,
        duplex.max() / DUPLEX,
        np.mean([x in ("GU", "UG") for x in letters]),
        np.mean([x in ("GC", "CG") for x in letters]),
        len({hairpin.sequence[k : k + 4] for k in range(length)}) / length,
        (dinucleotides**2).sum(),
    ]
    ramps = np.clip((length - LENGTHS[:-1]) / np.diff(LENGTHS), 0, 1)
    return np.hstack([np.log1p(np.array(counts)), np.array(shares), dinucleotides, ramps])

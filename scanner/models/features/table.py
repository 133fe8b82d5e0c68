"""The 29 features of Ng and Mishra (2007), which LMKL-D and H-DNN read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.measures import DINUCLEOTIDES, MEASURES, Folding, measure
from scanner.models.features.shuffles import fitted_regression
from scanner.models.protocol import Tensors

FEATURES = (
    *DINUCLEOTIDES,
    "G+C",
    *Folding._fields,
    "MFEI1",
    "MFEI2",
    *(name.replace("d", "z") for name in Folding._fields),
)
SCALING_SHAPES = {"centre": (len(FEATURES),), "spread": (len(FEATURES),)}
LIMIT = 5.0  # standard deviations; beyond it one odd feature would decide a polynomial kernel


def features(hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
    """A row for each hairpin, and a column for each of FEATURES."""
    return features_of(np.array([measure(hairpin) for hairpin in hairpins], MEASURES))


def features_of(measures: np.ndarray) -> NDArray[np.float32]:
    """The features, from the slow part of the work. An index is 0 where its divisor is."""
    folding = measures["folding"]
    energy = folding[:, Folding._fields.index("dG")]
    indices = [
        np.divide(energy, divisor, out=np.zeros(len(measures)), where=divisor > 0)
        for divisor in (100 * measures["gc"], measures["stems"])
    ]
    mean, deviation = fitted_regression().predict(measures)
    z_scores = (folding - mean) / deviation
    columns = [measures["dinucleotides"], measures["gc"], folding, *indices, z_scores]
    return np.column_stack(columns).astype(np.float32)


def standardise(table: np.ndarray, scaling: Tensors) -> NDArray[np.float32]:
    scaled = (table - scaling["centre"]) / scaling["spread"]
    return np.clip(scaled, -LIMIT, LIMIT).astype(np.float32)

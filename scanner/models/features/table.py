"""The 29 features of Ng and Mishra (2007), which LMKL-D and H-DNN read."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.measures import DINUCLEOTIDES, MEASURES, Folding, measure
from scanner.models.features.shuffles import Regression, fitted_regression
from scanner.models.protocol import Tensors
from scanner.models.tensors import require_shapes

FEATURES = (
    *DINUCLEOTIDES,
    "G+C",
    *Folding._fields,
    "MFEI1",
    "MFEI2",
    *(name.replace("d", "z") for name in Folding._fields),
)
IMPLIED_LIMIT = np.array(5, np.float32)  # what a model file means if it lacks the tensor


def features(
    hairpins: Sequence[Hairpin], shuffles: Regression | None = None
) -> NDArray[np.float32]:
    """A row for each hairpin, and a column for each of FEATURES."""
    measures = np.array([measure(hairpin) for hairpin in hairpins], MEASURES)
    return features_of(measures, shuffles or fitted_regression())


def features_of(measures: np.ndarray, shuffles: Regression) -> NDArray[np.float32]:
    """The features, from the slow part of the work. An index is 0 where its divisor is."""
    folding = measures["folding"]
    energy = folding[:, Folding._fields.index("dG")]
    indices = [
        np.divide(energy, divisor, out=np.zeros(len(measures)), where=divisor > 0)
        for divisor in (100 * measures["gc"], measures["stems"])
    ]
    mean, deviation = shuffles.predict(measures)
    z_scores = (folding - mean) / deviation
    columns = [measures["dinucleotides"], measures["gc"], folding, *indices, z_scores]
    return np.column_stack(columns).astype(np.float32)


def standardise(table: np.ndarray, scaling: Tensors) -> NDArray[np.float32]:
    """Each column in standard deviations from its centre, up to the limit."""
    scaled = (table - scaling["centre"]) / scaling["spread"]
    return np.clip(scaled, -scaling["limit"], scaling["limit"]).astype(np.float32)


def scaling_from(tensors: Tensors, columns: int = len(FEATURES)) -> Tensors:
    """What `standardise` needs, out of a model's tensors."""
    shapes = {"centre": (columns,), "spread": (columns,), "limit": ()}
    return require_shapes({"limit": IMPLIED_LIMIT} | tensors, shapes)

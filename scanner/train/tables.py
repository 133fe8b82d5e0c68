"""Labelled rows of the 29 features, which LMKL-D and H-DNN learn from."""

from typing import NamedTuple, Self

import numpy as np

from scanner.models.features.shuffles import Regression
from scanner.models.features.table import features
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type
from scanner.progress import Progress
from scanner.train.labelled import Labelled

CHUNK = 200  # hairpins between reports of progress: about two seconds
LIMIT = 5.0  # standard deviations; beyond it one odd feature would decide a polynomial kernel


class Table(NamedTuple):
    features: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, data: Labelled, shuffles: Regression | None, progress: Progress) -> Self:
        chunks = []
        for start in range(0, len(data), CHUNK):
            chunks.append(features(data.hairpins[start : start + CHUNK], shuffles))
            progress("Computing features", min(start + CHUNK, len(data)), len(data))
        return cls(np.concatenate(chunks), data.labels)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.features[rows], self.labels[rows])

    def scaling(self) -> Tensors:
        """What `standardise` needs. A constant feature is left at its own scale."""
        spread = self.features.std(axis=0, dtype=float)
        centre = self.features.mean(axis=0, dtype=float)
        spread = np.where(spread > 1e-6, spread, 1)
        return as_type({"centre": centre, "spread": spread, "limit": LIMIT}, np.float32)


def sample_rows(labels: np.ndarray, limit: int, random: np.random.Generator) -> np.ndarray:
    """At most `limit` rows, in order. The larger class is thinned first."""
    smaller, larger = sorted((np.flatnonzero(labels), np.flatnonzero(~labels)), key=len)
    smaller = random.permutation(smaller)[: limit // 2]
    return np.sort(np.concatenate([smaller, random.permutation(larger)[: limit - len(smaller)]]))

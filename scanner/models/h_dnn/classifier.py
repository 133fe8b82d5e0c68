"""H-DNN: "Hybrid Deep Neural Network for Handling Data Imbalance in Precursor MicroRNA", 2021."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from scanner.folding import Hairpin
from scanner.models.features.shuffles import Regression
from scanner.models.features.table import FEATURES, features, scaling_from, standardise
from scanner.models.protocol import Classifier, Tensors
from scanner.models.tensors import require_shapes

WIDTHS = (len(FEATURES), 512, 256, 64, 32, 16, 2)  # the paper's
NETWORK_SHAPES = {
    f"dense{layer}.{part}": shape
    for layer, (inputs, outputs) in enumerate(pairwise(WIDTHS))
    for part, shape in (("kernel", (inputs, outputs)), ("bias", (outputs,)))
}
IMPLIED = {"leeway": np.array(0.5, np.float32)}  # what a model file means if it lacks the tensor


@dataclass(frozen=True, eq=False)
class HDnn(Classifier):
    """A decision tree with a network in each node.

    Node 0 is the root. Split i divides node `parents[i]` into node 2i + 1, where network i's
    output is at most `thresholds[i]`, and node 2i + 2.
    """

    architecture: ClassVar[str] = "h-dnn"
    shuffles: Regression
    scaling: Tensors
    networks: Sequence[Tensors]
    parents: np.ndarray
    thresholds: np.ndarray
    odds: np.ndarray  # of a miRNA in each node, as a logarithm
    leeway: np.ndarray  # log odds, below 1: the most that a score can differ from its leaf's
    kept: np.ndarray  # 1 for each feature that the networks see
    ranks: np.ndarray  # of the features from 1: by Select-K-Best, and by recursive elimination

    def logits(self, hairpins: Sequence[Hairpin]) -> NDArray[np.float32]:
        return self.logits_of(features(hairpins, self.shuffles))

    def logits_of(self, table: np.ndarray) -> NDArray[np.float32]:
        """The log-odds of each row's leaf.

        A few leaves cannot rank a genome's candidates, so the last network's output orders the
        rows within a leaf. It never changes the sign.
        """
        from scanner.models.h_dnn.network import outputs

        x = standardise(table, self.scaling) * self.kept
        nodes = np.zeros(len(x), int)
        leads = np.zeros(len(x), np.float32)
        for split, parent in enumerate(self.parents):
            here = nodes == parent
            leads[here] = outputs(self.networks[split], x[here]) - self.thresholds[split]
            nodes[here] = 2 * split + 1 + (leads[here] > 0)
        odds = self.odds[nodes]
        return odds + np.minimum(np.abs(odds), 1) * leads / (1 + np.abs(leads)) * self.leeway

    def to_tensors(self) -> Tensors:
        networks = {name: np.stack([n[name] for n in self.networks]) for name in NETWORK_SHAPES}
        tree = {name: getattr(self, name) for name in _tree_shapes(0)}
        return self.shuffles.to_tensors() | self.scaling | networks | tree

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> Self:
        splits = tensors["parents"].size
        tree = require_shapes(IMPLIED | tensors, _tree_shapes(splits))
        if not splits or ((tree["parents"] < 0) | (tree["parents"] > 2 * np.arange(splits))).any():
            raise ValueError("tensor parents does not describe a tree")
        stacked = require_shapes(
            tensors, {name: (splits, *s) for name, s in NETWORK_SHAPES.items()}
        )
        networks = [{name: stacked[name][split] for name in stacked} for split in range(splits)]
        return cls(Regression.from_tensors(tensors), scaling_from(tensors), networks, **tree)


def _tree_shapes(splits: int) -> dict[str, tuple[int, ...]]:
    return {
        "parents": (splits,),
        "thresholds": (splits,),
        "odds": (2 * splits + 1,),
        "leeway": (),
        "kept": (len(FEATURES),),
        "ranks": (2, len(FEATURES)),
    }

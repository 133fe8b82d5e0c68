"""Train H-DNN: grow a Gini tree, training a network in each node."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import jax
import numpy as np
import optax
from jax import Array
from scipy.special import expit
from sklearn.metrics import brier_score_loss

from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import standardise
from scanner.models.h_dnn.classifier import NETWORK_SHAPES, HDnn
from scanner.models.h_dnn.network import forward, outputs
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type
from scanner.progress import Progress, silent
from scanner.train.labelled import Labelled
from scanner.train.papers.feature_ranks import rank_features
from scanner.train.tables import Table

EPOCHS = 2  # the paper's
BATCH, OPTIMISER = 64, optax.adam(1e-3)  # the paper gives neither
L2 = 1e-4  # on every layer's weights; the paper gives no value
# Two epochs of a small node are too few steps for a new network to learn from. One that is being
# fine-tuned has no such floor, since it would forget what it knew.
MIN_STEPS = 100
MIN_GAIN = 0.005  # a split helps if it removes this share of the root's Gini impurity
MAX_SPLITS = 6  # each stores a network of 330 kB
LEEWAY = 0.5  # see `HDnn`; any value below 1 leaves the calls as they are


@dataclass(frozen=True)
class Split:
    node: int
    network: Tensors
    threshold: np.float32
    gain: float
    sides: tuple[np.ndarray, np.ndarray]  # the training rows that go each way


def fit(
    train: Labelled,
    validation: Labelled,
    *,
    seed: int,
    init: HDnn | None = None,
    progress: Progress = silent,
    epochs: int = EPOCHS,
) -> HDnn:
    """The tree, cut back to the size with the least squared error on `validation`.

    With `init`, every node starts from the old root.
    """
    shuffles = init.shuffles if init else None
    table, held = Table.of(train, shuffles, progress), Table.of(validation, shuffles, progress)
    return min(
        trees(table, seed, init, progress, epochs=epochs),
        key=lambda tree: brier_score_loss(held.labels, expit(tree.logits_of(held.features))),
    )


def trees(
    table: Table,
    seed: int,
    init: HDnn | None = None,
    progress: Progress = silent,
    *,
    epochs: int = EPOCHS,
) -> Iterator[HDnn]:
    """The tree after each split, best split first, until none helps. The root always splits."""
    random = np.random.default_rng(seed)
    labels = table.labels
    scaling = init.scaling if init else table.scaling()
    x = standardise(table.features, scaling)
    kept, ranks = (
        (init.kept, init.ranks) if init else (np.ones(x.shape[1]), rank_features(x, labels, random))
    )
    x = x * kept.astype(np.float32)
    least_gain = MIN_GAIN * impurity(labels.sum(), len(labels))

    def propose(node: int) -> Split:
        rows = nodes[node]
        start = init.networks[0] if init else initial_weights(random)
        steps = max(-(-epochs * len(rows) // BATCH), 1 if init else MIN_STEPS)
        network = train_network(start, x[rows], labels[rows], steps, random)
        values = outputs(network, x[rows])
        threshold, gain = best_threshold(values, labels[rows])
        sides = rows[values <= threshold], rows[values > threshold]
        return Split(node, network, threshold, gain, sides)

    nodes = [np.arange(len(x))]
    made: list[Split] = []
    progress("Training H-DNN", 0, MAX_SPLITS)
    proposed = [propose(0)]
    while proposed:
        proposed.sort(key=lambda split: split.gain)
        made.append(proposed.pop())
        nodes += made[-1].sides
        # Half a row of each class keeps a pure leaf's odds finite.
        odds = [(labels[rows].sum() + 0.5) / ((~labels[rows]).sum() + 0.5) for rows in nodes]
        yield HDnn(
            init.shuffles if init else fitted_regression(),
            scaling,
            [split.network for split in made],
            parents=np.array([split.node for split in made], np.int32),
            thresholds=np.array([split.threshold for split in made], np.float32),
            odds=np.log(odds, dtype=np.float32),
            leeway=np.array(LEEWAY, np.float32),
            kept=kept.astype(np.float32),
            ranks=ranks.astype(np.int32),
        )
        if len(made) == MAX_SPLITS:
            break
        progress("Training H-DNN", len(made), MAX_SPLITS)
        for node in (len(nodes) - 2, len(nodes) - 1):
            mixed = impurity(labels[nodes[node]].sum(), len(nodes[node])) > least_gain
            if mixed and (split := propose(node)).gain > least_gain:
                proposed.append(split)
    progress("Training H-DNN", MAX_SPLITS, MAX_SPLITS)


def impurity(positives: np.ndarray | int, rows: np.ndarray | int) -> np.ndarray:
    """A node's Gini index times its number of rows."""
    return 2 * positives * (rows - positives) / np.maximum(rows, 1)


def best_threshold(values: np.ndarray, labels: np.ndarray) -> tuple[np.float32, float]:
    """The cut that removes the most impurity, and how much that is."""
    order = np.argsort(values, kind="stable")
    values, count = values[order], len(values)
    rows, positives = np.arange(1, count + 1), np.cumsum(labels[order])
    left = impurity(positives, rows)
    gains = left[-1] - left - impurity(positives[-1] - positives, count - rows)
    following = np.append(values[1:], values[-1])
    gains[:-1][values[:-1] == values[1:]] = -1  # equal values cannot be parted
    best = gains.argmax()
    middle = (values[best] + following[best]) / 2
    return (middle if middle < following[best] else values[best]), float(gains[best])


def initial_weights(random: np.random.Generator) -> Tensors:
    """He's normal weights, and no bias."""
    return {
        name: random.standard_normal(shape) * np.sqrt(2 / shape[0]) * name.endswith("kernel")
        for name, shape in NETWORK_SHAPES.items()
    }


def train_network(
    start: Tensors, x: np.ndarray, labels: np.ndarray, steps: int, random: np.random.Generator
) -> Tensors:
    """Minimise cross-entropy and the L2 term, with no resampling and no class weights."""
    weights = as_type(start, np.float32)
    state = (weights, OPTIMISER.init(weights))
    order = [random.permutation(len(x)) for _ in range(-(-steps * BATCH // len(x)))]
    for rows in np.resize(order, (steps, BATCH)):
        state = _step(state, x[rows], labels[rows].astype(np.float32), random.integers(2**31))
    return as_type(state[0], np.float16)


@partial(jax.jit, donate_argnames="state")
def _step(state: tuple, x: Array, labels: Array, seed: Array) -> tuple:
    weights, moments = state

    def objective(weights: dict[str, Array]) -> Array:
        logits = forward(weights, x, jax.random.key(seed))
        squares = sum((w**2).sum() for name, w in weights.items() if name.endswith("kernel"))
        return optax.sigmoid_binary_cross_entropy(logits, labels).mean() + L2 * squares

    updates, moments = OPTIMISER.update(jax.grad(objective)(weights), moments)
    return optax.apply_updates(weights, updates), moments

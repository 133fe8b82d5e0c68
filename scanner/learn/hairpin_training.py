"""Train mirscan's classifier on labelled hairpins alone, with no arms known."""

import numpy as np

from scanner.learn.examples import Examples
from scanner.learn.labelled import Labelled
from scanner.learn.network_training import POSITIVES, Course, new_weights, train_network
from scanner.models.columns import column_count, lay_out
from scanner.models.hairpin_net import HairpinNet
from scanner.models.network import StemNetwork
from scanner.models.shapes import NO_FLANK, SHAPES
from scanner.progress import Progress, silent
from scanner.stems import stems_of

NETWORK = StemNetwork(width=64, layers=6, stride=2)
EPOCHS = 30  # draws of each positive
STEP_LIMITS = (100, 3000)
TUNING_RATE = 0.001  # a tenth of the rate from scratch, so that little is forgotten


def fit(
    train: Labelled,
    validation: Labelled,
    *,
    seed: int,
    init: HairpinNet | None = None,
    progress: Progress = silent,
    members: int = 2,
    epochs: int = EPOCHS,
) -> HairpinNet:
    """Train an ensemble, or fine-tune `init`. A logit of 0 is the best F1 on `validation`."""
    if init is None:
        typical = np.quantile([len(x.sequence) for x in train.hairpins], 0.98)
        animal, plant = SHAPES.values()
        columns = column_count(int(np.clip(typical, animal.window, plant.window)))
        # Flanks that only one class has would give the label away.
        flank = (
            animal.flank if all(x.upstream or x.downstream for x in train.hairpins) else NO_FLANK
        )
        start = HairpinNet(
            tuple(new_weights(NETWORK, seed + k) for k in range(members)), columns, flank
        )
    else:
        start = init
    stems, _ = stems_of(train.hairpins)
    examples = Examples.of(lay_out(stems, start.columns, start.flank))
    steps = int(np.clip(epochs * train.labels.sum() / POSITIVES, *STEP_LIMITS))
    course = Course(steps, minings=2) if init is None else Course(steps // 2, TUNING_RATE, 2)
    rng = np.random.default_rng(seed)
    positives, negatives = examples[train.labels], examples[~train.labels]
    ensemble = tuple(
        train_network(weights, positives, negatives, course, rng, progress)
        for weights in start.ensemble
    )
    logits = HairpinNet(ensemble, start.columns, start.flank).logits(validation.hairpins)
    return HairpinNet(
        ensemble, start.columns, start.flank, -best_threshold(logits, validation.labels)
    )


def best_threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    """The best for F1, with each decision softened so that a small set gives a steady answer."""
    grid = np.linspace(logits.min(), logits.max(), 200)
    called = 0.5 + 0.5 * np.tanh(2 * (logits - grid[:, None]))
    return float(grid[np.argmax(called @ labels / (called.sum(axis=1) + labels.sum()))])

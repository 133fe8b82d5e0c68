"""Train mirscan's classifier on labelled hairpins alone, with no arms known."""

from dataclasses import replace

import numpy as np

from scanner.models.geometry import ANIMAL, PLANT
from scanner.models.stem.classifier import HairpinNet
from scanner.models.stem.columns import column_count
from scanner.models.stem.network import StemNetwork
from scanner.progress import Progress, silent
from scanner.train.labelled import Labelled
from scanner.train.stem.examples import Examples
from scanner.train.stem.network import POSITIVES, Course, new_weights, train_network
from scanner.train.stem.whole_record import train_record_network

NETWORK = StemNetwork(width=64, layers=6, stride=2)
READY_NETWORK = StemNetwork(width=32, layers=6, stride=2)  # a wider one learns such sets by heart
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
    start = init or _first(train, seed, members)
    examples = Examples.of(start.columns_of(train.hairpins))
    steps = int(np.clip(epochs * train.labels.sum() / POSITIVES, *STEP_LIMITS))
    # Among ready hairpins, the hardest negatives are often miRNAs with the wrong label.
    minings = 2 if start.record is None else 1
    course = Course(steps // 2, TUNING_RATE, minings) if init else Course(steps, minings=minings)
    rng = np.random.default_rng(seed)
    positives, negatives = examples[train.labels], examples[~train.labels]
    ensemble = tuple(
        train_network(weights, positives, negatives, course, rng, progress)
        for weights in start.ensemble
    )
    model = HairpinNet(ensemble, start.columns, start.flank, record=start.record)
    threshold = best_threshold(model.logits(validation.hairpins), validation.labels)
    return replace(model, offset=-threshold)


def _first(train: Labelled, seed: int, members: int) -> HairpinNet:
    """Untrained stem networks, and for ready hairpins a trained network on the whole record.

    Flanks that only some hairpins have could give the label away, so those count as ready too.
    """
    typical = np.quantile([len(x.sequence) for x in train.hairpins], 0.98)
    columns = column_count(int(np.clip(typical, ANIMAL.window, PLANT.window)))
    ready = not all(x.upstream or x.downstream for x in train.hairpins)
    network = READY_NETWORK if ready else NETWORK
    ensemble = tuple(new_weights(network, seed + k) for k in range(members))
    record = train_record_network(train, seed) if ready else None
    return HairpinNet(ensemble, columns, ANIMAL.flank, record=record)


def best_threshold(logits: np.ndarray, labels: np.ndarray) -> float:
    """The best for F1, with each decision softened so that a small set gives a steady answer."""
    grid = np.linspace(logits.min(), logits.max(), 200)
    called = 0.5 + 0.5 * np.tanh(2 * (logits - grid[:, None]))
    return float(grid[np.argmax(called @ labels / (called.sum(axis=1) + labels.sum()))])

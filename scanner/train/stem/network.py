"""Train one of mirscan's networks, mining hard negatives as it goes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.traverse_util import flatten_dict

from scanner.models.protocol import Tensors
from scanner.models.stem.inference import run_network
from scanner.models.stem.network import StemNetwork, apply
from scanner.models.stem.wiring import shape_of
from scanner.progress import Progress, silent
from scanner.train.stem.examples import Examples, augment

POSITIVES, NEGATIVES = 48, 80  # in a batch
MICROBATCH = 32  # examples whose activations fit the second-level cache
FOCUS = 1.0  # gamma of the focal loss (Lin et al. 2017)
CUT_WEIGHT, GUIDE_WEIGHT = 0.15, 0.1  # of their losses beside the class's
EASY_SHARE = 0.2  # of negatives are drawn without regard to their score
HARDNESS = 0.4  # the rest are drawn in proportion to their probability to this power
WEIGHT_DECAY = 0.2
DROPOUT = 0.05  # of the channels, along the whole stem


@dataclass(frozen=True)
class Course:
    steps: int
    rate: float = 0.01  # the peak learning rate
    minings: int = 4  # rounds, before each of which the negatives are scored afresh


def new_weights(network: StemNetwork, seed: int) -> Tensors:
    tree = jax.jit(network.init)(jax.random.key(seed), jnp.zeros((1, 8), jnp.uint8))
    return jax.device_get(flatten_dict(tree["params"], sep="/"))


def train_network(
    weights: Tensors,
    positives: Examples,
    negatives: Examples,
    course: Course,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> Tensors:
    """Continue from `weights`. The result is rounded to the half precision of a model file."""
    state = _optimiser(0.0).init(weights)
    width, layers, _ = shape_of(weights)
    labels = np.arange(POSITIVES + NEGATIVES) < POSITIVES
    likelihood = negatives.weight / negatives.weight.sum()
    for steps in np.array_split(np.arange(course.steps), course.minings):
        if not len(steps):
            break
        chance = likelihood
        if course.minings > 1:
            logits = run_network(weights, negatives.tokens, logit_only=True)[:, 0].astype(float)
            hardness = likelihood * np.exp(-HARDNESS * np.logaddexp(0, -logits))
            chance = EASY_SHARE * likelihood + (1 - EASY_SHARE) * hardness / hardness.sum()
        true = rng.choice(
            len(positives), (len(steps), POSITIVES), p=positives.weight / positives.weight.sum()
        )
        false = rng.choice(len(negatives), (len(steps), NEGATIVES), p=chance)
        for step, some, others in zip(steps, true, false, strict=True):
            batch = augment(positives[some] + negatives[others], rng)
            done = step / course.steps
            rate = np.float32(course.rate * min(done / 0.03 + 0.01, 1, (1 - done) / 0.7))
            kept = rng.random((len(batch), layers + 1, width), np.float32) > DROPOUT
            inputs = batch.tokens, kept / np.float32(1 - DROPOUT)
            weights, state = _step(weights, state, rate, *inputs, labels, batch.cuts, batch.guide)
            progress("Training", int(step) + 1, course.steps)
    return {k: np.asarray(x, np.float16).astype(np.float32) for k, x in weights.items()}


def loss(outputs: jax.Array, labels: jax.Array, cuts: jax.Array, guide: jax.Array) -> jax.Array:
    """Focal loss on the class, and cross-entropy on the cuts and the guide where they are known."""
    total = optax.sigmoid_focal_loss(outputs[:, 0], labels.astype(float), gamma=FOCUS)
    places = jax.nn.log_softmax(outputs[:, 2:].reshape(len(outputs), -1, 4), axis=1)
    chosen = jnp.take_along_axis(places, jnp.maximum(cuts, 0)[:, None], axis=1)[:, 0]
    total -= CUT_WEIGHT * jnp.sum(chosen * (cuts >= 0), axis=1)
    total += GUIDE_WEIGHT * (guide != 0) * jax.nn.softplus(-guide * outputs[:, 1])
    return total.sum() / (POSITIVES + NEGATIVES)


def _optimiser(rate: Any) -> optax.GradientTransformation:
    """Muon for the convolutions, which it trains in far fewer steps, and Adam for the rest."""
    convolution = optax.contrib.MuonDimensionNumbers((0, 1), 2)
    return optax.contrib.muon(
        rate,
        weight_decay=WEIGHT_DECAY,
        consistent_rms=0.2,
        muon_weight_dimension_numbers=partial(
            jax.tree.map, lambda x: convolution if x.ndim == 3 else None
        ),
    )


def _step(weights: Any, state: Any, rate: np.float32, *batch: np.ndarray) -> tuple[Any, Any]:
    # A Python loop, because XLA runs convolutions ten times slower inside one of its own.
    starts = range(0, len(batch[0]), MICROBATCH)
    gradients = [_gradient(weights, *(x[k : k + MICROBATCH] for x in batch)) for k in starts]
    return _update(weights, state, rate, gradients)


@jax.jit
def _gradient(weights: Any, tokens: jax.Array, dropout: jax.Array, *truth: jax.Array) -> Any:
    return jax.grad(lambda w: loss(apply(w, tokens, dropout), *truth))(weights)


@jax.jit
def _update(weights: Any, state: Any, rate: jax.Array, gradients: list[Any]) -> tuple[Any, Any]:
    updates, state = _optimiser(rate).update(optax.tree.add(*gradients), state, weights)
    return optax.apply_updates(weights, updates), state

"""Train CL-PMI."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from sklearn.metrics import average_precision_score

from scanner.models.cl_pmi.classifier import ClPmi, encode_hairpins
from scanner.models.cl_pmi.layout import Layout
from scanner.models.cl_pmi.network import Weights, forward
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type
from scanner.progress import Progress, silent
from scanner.train.labelled import Labelled

Loss = Callable[[Array, Array], Array]

GAMMA, ALPHA, BATCH, RATE, EPOCHS = 2.0, 0.25, 128, 1e-3, 300  # the paper's
# The units and the dense layer are the paper's. 160 nt hold 98% of its sets' hairpins whole.
# The convolutions are small, as twice the filters and taps add no accuracy.
LAYOUT = Layout(width=160, taps=9, filters=16, pool=5, units=20, dense=256)
L2 = 1e-4  # on the dense layer's weights; the paper gives no value
PATIENCE = 20  # epochs without a better validation score before training stops
AVERAGING = 0.99  # decay a step of the running mean of the weights, which is the model kept
# The range of the first weights. Normalisation cancels their scale, so small ones learn faster.
INITIAL = 0.03
MEASURED = 32  # batches behind normalisation's statistics: a mean is then within 2% of a deviation
OPTIMISER = optax.adam(RATE)


def focal_loss(logits: Array, labels: Array, alpha: float = ALPHA) -> Array:
    """Lin et al. 2017. `alpha` weighs class 1, the miRNAs, and 1 - `alpha` the others."""
    return optax.sigmoid_focal_loss(logits, labels, alpha=alpha, gamma=GAMMA)


def class_weighted_loss(logits: Array, labels: Array) -> Array:
    """The paper's ablation: cross-entropy, weighing miRNAs 0.9 and the others 0.1."""
    return jnp.where(labels, 0.9, 0.1) * optax.sigmoid_binary_cross_entropy(logits, labels)


def fit(
    train: Labelled,
    validation: Labelled | None,
    *,
    seed: int,
    init: ClPmi | None = None,
    progress: Progress = silent,
    epochs: int = EPOCHS,
    patience: int = PATIENCE,
    loss: Loss = focal_loss,
) -> ClPmi:
    """The model of the epoch with the best average precision on `validation`, or of the last."""
    random = np.random.default_rng(seed)
    layout = init.layout if init else LAYOUT
    letters, labels = encode_hairpins(train.hairpins, layout.width), train.labels.astype(np.float32)
    weights = as_type(init.weights if init else initial_weights(random), np.float32)
    state = (weights, weights, OPTIMISER.init(weights))
    steps = -(-len(train) // BATCH)

    best, best_score, best_epoch = ClPmi(layout, as_type(weights, np.float16)), -np.inf, 0
    for epoch in range(epochs):
        progress("Training CL-PMI", epoch, epochs)
        batches = np.resize(random.permutation(len(train)), (steps, BATCH))
        for rows in batches:
            state = _step(state, letters[rows], labels[rows], random.integers(2**31), layout, loss)
        if validation is None and epoch < epochs - 1:
            continue
        model = with_statistics(layout, state[1], letters[batches[:MEASURED]])
        if validation is None:
            best = model
            break
        score = average_precision_score(validation.labels, model.logits(validation.hairpins))
        if score > best_score:
            best_score, best_epoch = score, epoch
        if score == best_score:  # of equals, the later is better calibrated
            best = model
        if epoch - best_epoch >= patience:
            break
    progress("Training CL-PMI", epochs, epochs)
    return best


def with_statistics(layout: Layout, weights: Tensors, batches: np.ndarray) -> ClPmi:
    """The finished model: normalisation's statistics are measured last, without dropout."""
    each = [_statistics(layout, weights, letters) for letters in batches]
    means = {name: np.mean([batch[name] for batch in each], axis=0) for name in each[0]}
    return ClPmi(layout, as_type({**weights, **means}, np.float16))


def initial_weights(random: np.random.Generator) -> dict[str, np.ndarray]:
    """Small weights, neutral normalisation, and a forget gate that starts open."""
    weights = {}
    for name, shape in LAYOUT.weight_shapes().items():
        if name.endswith(("kernel", "recurrent")):
            weights[name] = random.uniform(-INITIAL, INITIAL, shape)
        else:
            weights[name] = np.full(shape, float(name.endswith(("gain", "deviation"))))
    weights["lstm.bias"][:, LAYOUT.units : 2 * LAYOUT.units] = 1
    return weights


@partial(jax.jit, static_argnames="layout")
def _statistics(layout: Layout, weights: Weights, letters: Array) -> dict[str, Array]:
    return forward(layout, weights, letters, own=True)[1]


@partial(jax.jit, static_argnames=("layout", "loss"), donate_argnames="state")
def _step(
    state: tuple, letters: Array, labels: Array, seed: Array, layout: Layout, loss: Loss
) -> tuple:
    """One update of the weights, their running mean and the optimiser's state."""
    weights, average, moments = state

    def objective(weights: Weights) -> Array:
        logits, _ = forward(layout, weights, letters, jax.random.key(seed), own=True)
        return loss(logits, labels).mean() + L2 * (weights["dense.kernel"] ** 2).sum()

    updates, moments = OPTIMISER.update(jax.grad(objective)(weights), moments)
    weights = optax.apply_updates(weights, updates)
    count = optax.tree.get(moments, "count")
    share = jnp.maximum(1 - AVERAGING, 9 / (8 + count))  # forgets the first steps quickly
    return weights, optax.incremental_update(weights, average, share), moments

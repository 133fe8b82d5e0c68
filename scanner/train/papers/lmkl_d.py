"""Train LMKL-D: first the deep kernel on the span bound, then the gate on the dual."""

from collections.abc import Callable, Iterator

import numpy as np
import optax
from sklearn.metrics import hinge_loss

from scanner.models.features.shuffles import fitted_regression
from scanner.models.features.table import FEATURES, standardise
from scanner.models.lmkl_d import kernels
from scanner.models.lmkl_d.classifier import BASE_KERNELS, LmklD
from scanner.models.protocol import Tensors
from scanner.models.tensors import as_type
from scanner.progress import Progress, silent
from scanner.train.labelled import Labelled
from scanner.train.papers import svm
from scanner.train.tables import Table, sample_rows

COST, LAYERS = 0.035, 3  # the paper's C, and the depth of its deep kernel
# The standard deviation of a feature as the kernels see it. The paper says only "normalised";
# chosen on a validation set.
SCALE = 0.25
# Adam's steps and rates, which the paper does not give. Accuracy has settled by the last.
DEEP_STEPS, DEEP_RATE = 12, 0.3
GATE_STEPS, GATE_RATE = 12, 0.05
# Hairpins learned from. The span bound takes cubic time in the support vectors, and a model
# stores 120 bytes for each.
MAX_ROWS = 10_000


def fit(
    train: Labelled,
    validation: Labelled,
    *,
    seed: int,
    init: LmklD | None = None,
    progress: Progress = silent,
    max_rows: int = MAX_ROWS,
    deep_steps: int = DEEP_STEPS,
    gate_steps: int = GATE_STEPS,
) -> LmklD:
    """The machine of the gate's step with the least hinge loss on `validation`."""
    sample = train.take(sample_rows(train.labels, max_rows, np.random.default_rng(seed)))
    shuffles = init.shuffles if init else None
    table, held = Table.of(sample, shuffles, progress), Table.of(validation, shuffles, progress)
    if init:
        # A machine remembers only through its support vectors, so they join the training set.
        remembered = init.vectors * init.scaling["spread"] + init.scaling["centre"]
        old = Table(remembered, init.coefficients > 0)
        old = old.take(sample_rows(old.labels, max_rows // 2, np.random.default_rng(seed)))
        table = Table(*(np.concatenate(pair) for pair in zip(table, old, strict=True)))
    models = machines(table, init, progress, deep_steps=deep_steps, gate_steps=gate_steps)
    return min(models, key=lambda model: hinge_loss(held.labels, model.logits_of(held.features)))


def machines(
    table: Table,
    init: LmklD | None = None,
    progress: Progress = silent,
    *,
    deep_steps: int | None = DEEP_STEPS,
    gate_steps: int = GATE_STEPS,
    deep_cost: float = COST,
    deep_rate: float = DEEP_RATE,
) -> Iterator[LmklD]:
    """The machine at each step of the gate. With `deep_steps` None it has no deep kernel.

    The deep kernel is learned first, in a machine of its own whose C is `deep_cost`.
    """
    shuffles = init.shuffles if init else fitted_regression()
    scaling = init.scaling if init else table.scaling()
    x = standardise(table.features, scaling)
    even = {
        "scale": SCALE,
        "gate": np.zeros((len(FEATURES) + 1, BASE_KERNELS + (deep_steps is not None))),
        "deep": np.full((LAYERS, BASE_KERNELS), -np.log(BASE_KERNELS)),
    }
    parameters = as_type(init.kernel if init else even, np.float32)

    def descend(
        name: str,
        kernel: kernels.Kernel,
        objective: Callable[[svm.Solution], tuple[float, np.ndarray]],
        steps: int,
        rate: float,
        cost: float,
    ) -> Iterator[svm.Solution]:
        """Solve the dual and step `parameters[name]`, in turn."""
        optimiser = optax.adam(rate)
        moments = optimiser.init(parameters[name])
        solution = None
        for step in range(steps + 1):
            progress(f"Training LMKL-D's {name} weights", step, steps)
            solution = svm.solve(kernel, parameters, x, table.labels, cost, solution)
            yield solution
            if step < steps:
                slope = objective(solution)[1]
                gradient: Tensors = svm.pull_back(kernel, parameters, x[solution.support], slope)
                update, moments = optimiser.update(gradient[name], moments)
                parameters[name] = parameters[name] + np.asarray(update)

    if deep_steps:
        for _ in descend("deep", kernels.deep, svm.span_bound, deep_steps, deep_rate, deep_cost):
            pass
    solutions = descend("gate", kernels.localised, svm.dual_objective, gate_steps, GATE_RATE, COST)
    for solution in solutions:
        machine = as_type(
            {"coefficients": solution.coefficients, "bias": [solution.bias]}, np.float32
        )
        yield LmklD(shuffles, scaling, dict(parameters), x[solution.support], **machine)

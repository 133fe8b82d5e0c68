"""Solve a support vector machine on a kernel written in JAX, and differentiate through it."""

from dataclasses import dataclass
from functools import partial

import jax
import numpy as np
from jax import Array
from scipy.special import expit
from sklearn.svm import SVC

from scanner.models.lmkl_d.kernels import BLOCK, Kernel, Parameters, blocks, expansion
from scanner.models.protocol import Tensors

TOLERANCE = 1e-3  # of the margin
NEAR = 1.25  # rows with a margin below this may become support vectors, so the solver sees them
FIRST_ROWS = 500  # of each class, for a first solution
# The span bound's regulariser and the steepness of its sigmoid, as in Chapelle et al. 2002.
ETA, STEEPNESS = 0.1, 5.0


@dataclass(frozen=True)
class Solution:
    support: np.ndarray  # rows of the training set
    coefficients: np.ndarray  # alpha y, for each of those
    bounded: np.ndarray  # whether alpha is at its limit
    bias: float
    gram: np.ndarray  # the kernel among the support vectors
    near: np.ndarray  # a mask of the rows that lie near the margin or within it


def solve(
    kernel: Kernel,
    parameters: Parameters,
    x: np.ndarray,
    labels: np.ndarray,
    cost: float,
    previous: Solution | None = None,
) -> Solution:
    """The dual's optimum, where each alpha is at most `cost`.

    LIBSVM sees only the rows near the margin. Any other row that then violates it is added, until
    none does, so the result is that of the whole problem without its kernel matrix.
    """
    if previous:
        working = previous.near.copy()
    else:
        working = np.zeros(len(x), bool)
        for side in (np.flatnonzero(labels), np.flatnonzero(~labels)):
            working[side[:: -(-len(side) // FIRST_ROWS)]] = True
    while True:
        rows = np.flatnonzero(working)
        matrix = gram(kernel, parameters, x[rows])
        machine = SVC(C=cost, kernel="precomputed", tol=TOLERANCE)
        machine.fit(matrix, labels[rows])
        support, coefficients = rows[machine.support_], machine.dual_coef_[0]
        bias = float(machine.intercept_[0])
        decisions = expansion(kernel, parameters, x, x[support], coefficients) + bias
        margins = np.where(labels, decisions, -decisions)
        near = margins < NEAR
        near[support] = True
        if (margins[~working] > 1 - TOLERANCE).all():
            bounded = np.abs(coefficients) >= cost * (1 - 1e-9)
            among = matrix[np.ix_(machine.support_, machine.support_)]
            return Solution(support, coefficients, bounded, bias, among, near)
        working |= near


def gram(kernel: Kernel, parameters: Parameters, x: np.ndarray) -> np.ndarray:
    pieces = blocks(x)
    matrix = np.empty((len(pieces), BLOCK) * 2)
    for i, rows in enumerate(pieces):
        for j, columns in enumerate(pieces[: i + 1]):
            block = np.asarray(_block(kernel, parameters, rows, columns))
            matrix[i, :, j], matrix[j, :, i] = block, block.T
    return matrix.reshape(len(pieces) * BLOCK, -1)[: len(x), : len(x)].copy()


def pull_back(kernel: Kernel, parameters: Tensors, x: np.ndarray, slope: np.ndarray) -> Tensors:
    """A function's gradient in the kernel's parameters, from its gradient in K(x, x)."""
    pieces = blocks(x)
    padded = np.pad((slope + slope.T).astype(np.float32), (0, -len(x) % BLOCK))
    slopes = padded.reshape((len(pieces), BLOCK) * 2)
    total = {name: np.zeros_like(value) for name, value in parameters.items()}
    for i, rows in enumerate(pieces):
        for j, columns in enumerate(pieces[: i + 1]):
            weights = slopes[i, :, j] / (2 if i == j else 1)
            for name, value in _block_gradient(kernel, parameters, rows, columns, weights).items():
                total[name] += np.asarray(value)
    return total


def dual_objective(solution: Solution) -> tuple[float, np.ndarray]:
    """The dual's value, and its gradient in the support vectors' kernel matrix."""
    beta = solution.coefficients
    return np.abs(beta).sum() - beta @ solution.gram @ beta / 2, -np.outer(beta, beta) / 2


def span_bound(solution: Solution) -> tuple[float, np.ndarray]:
    """A smooth count of leave-one-out errors, and its gradient as in `dual_objective`.

    T = sum over support vectors p of sigmoid(STEEPNESS (alpha_p S_p^2 - y_p f(x_p))), with the
    span S_p^2 = 1 / inverse(K + Q)_pp - Q_pp, where Q = diag(ETA / alpha) and K is bordered
    with ones for the bias (Chapelle et al. 2002).
    """
    beta = solution.coefficients
    alpha, y, count = np.abs(beta), np.sign(beta), len(beta)
    bordered = np.pad(solution.gram, (0, 1), constant_values=1)
    bordered[-1, -1] = 0
    inverse = np.linalg.inv(bordered + np.diag(np.append(ETA / alpha, 0)))[:count, :count]
    diagonal = inverse.diagonal()
    margins = y * (solution.gram @ beta + solution.bias)
    errors = expit(STEEPNESS * (alpha / diagonal - ETA - margins))

    steep = STEEPNESS * errors * (1 - errors)
    through_span = (inverse * (steep * alpha / diagonal**2)) @ inverse
    by_alpha = steep / diagonal - through_span.diagonal() * ETA / alpha**2
    by_decision = -steep * y
    # The free multipliers and the bias move with K, to hold the free vectors on the margin.
    by_solution = np.append(y * by_alpha, 0) + bordered[:, :count] @ by_decision
    free = np.append(~solution.bounded, True)
    system = bordered[np.ix_(free, free)] + 1e-8 * np.eye(free.sum())
    response = np.zeros(count + 1)
    if free[:count].any():
        response[free] = np.linalg.solve(system, by_solution[free])
    return errors.sum(), through_span + np.outer(by_decision - response[:count], beta)


@partial(jax.jit, static_argnums=0)
def _block(kernel: Kernel, parameters: Parameters, x: Array, y: Array) -> Array:
    return kernel(parameters, x, y)


@partial(jax.jit, static_argnums=0)
def _block_gradient(
    kernel: Kernel, parameters: Parameters, x: Array, y: Array, weights: Array
) -> Parameters:
    return jax.grad(lambda p: (weights * kernel(p, x, y)).sum())(parameters)

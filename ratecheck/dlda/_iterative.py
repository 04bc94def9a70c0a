"""The centralized rule from vectors alone: preconditioned conjugate gradients over the network.

After the exchange of means the hub solves (Σ A_l)u = μ̂_d. The two-round average of the A_l⁻¹ is
the preconditioner, so the number of iterations does not depend on the conditioning of Σ. Each
iteration takes two rounds, each with p numbers down and p up for every machine.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ratecheck.dlda._machines import Machine, Network
from ratecheck.dlda._methods import Solution, exchange_means
from ratecheck.dlda._moments import pool_means
from ratecheck.dlda._solver import Inverse, Scaling
from ratecheck.dlda._split_checks import build_row_count_error
from ratecheck.dlda._weights import Floats

# The relative error of w, in the norm of the pooled covariance, at which the iteration stops.
_TOLERANCE = 1e-10
# The rate of convergence is extrapolated only after this many iterations.
_WARMUP_ITERATIONS = 5


class IterationBudgetError(Exception):
    """The iteration has used `max_iterations`, or is predicted to need as many again."""


class _RecentredMachine(NamedTuple):
    machine: Machine
    means: Floats
    scatter: Floats


class _FactoredScatter(NamedTuple):
    scatter: Floats
    inverse: Inverse


def _recentre_scatter(machine: Machine, means: Floats) -> _RecentredMachine:
    return _RecentredMachine(machine, means, machine.moments.compute_scatter_about(means))


def _get_diagonal(state: _RecentredMachine) -> Floats:
    return state.scatter.diagonal()


def _factor_scatter(state: _RecentredMachine, variances: Floats) -> _FactoredScatter:
    # Global units let a machine fill in the directions that it has too few rows to see.
    rows = state.machine.moments.counts.sum()
    scaling = Scaling(rows * variances, state.means, rows, state.machine.columns)
    return _FactoredScatter(state.scatter, Inverse(state.scatter, scaling))


def _multiply_scatter(state: _FactoredScatter, vector: Floats) -> Floats:
    return state.scatter @ vector


def _apply_preconditioner(state: _FactoredScatter, vector: Floats) -> Floats:
    return state.inverse.solve_regularised(vector)


def fit_iterative(network: Network) -> Solution:
    """Reach the centralized rule, for any split of the rows, without sending a matrix."""
    return solve_iteratively(network, *exchange_means(network), max_iterations=math.inf)


def solve_iteratively(
    network: Network, counts: Sequence[Floats], local_means: Sequence[Floats], max_iterations: float
) -> Solution:
    """The rounds of the iterative method that follow `exchange_means`."""
    means = pool_means(counts, local_means)
    sizes, gap = np.sum(counts, axis=1), means[1] - means[0]
    n, p = sizes.sum(), len(gap)
    recentred = network.broadcast(_recentre_scatter, means)
    diagonal = np.sum(recentred.broadcast_and_gather(_get_diagonal), axis=0)
    scaling = Scaling(diagonal, means, n, network.columns)
    if max(scaling.varying_count, 1) > n - 2:
        raise build_row_count_error(None, n, scaling.varying_count or p)
    scaling.check_constant_columns("in the data")
    factored = recentred.broadcast(_factor_scatter, diagonal / n)
    # Close to the optimal two-round scales, and positive for a machine of any size.
    scales = np.maximum(sizes - p - 1, 1) ** 2
    u = _run_conjugate_gradients(
        lambda vector: np.sum(factored.broadcast_and_gather(_multiply_scatter, vector), axis=0),
        lambda vector: (
            scales @ np.array(factored.broadcast_and_gather(_apply_preconditioner, vector))
        ),
        gap,
        scaling,
        max_iterations,
    )
    return Solution(n * u, float(-means.mean(axis=0) @ (n * u)), np.sum(counts, axis=0))


def _run_conjugate_gradients(
    multiply: Callable[[Floats], Floats],
    precondition: Callable[[Floats], Floats],
    gap: Floats,
    scaling: Scaling,
    max_iterations: float,
) -> Floats:
    """Solve multiply(u) = gap. Each direction is made conjugate to all before, so p steps do."""
    p = len(gap)
    solution, residual = np.zeros(p), gap
    directions = images = np.empty((0, p))
    for iteration in range(1, p + 1):
        direction = precondition(residual)
        for _ in range(2):  # The second pass removes what rounding left of the first.
            direction = direction - (images @ direction) @ directions
        scaled = direction / np.where(scaling.constant, 1, scaling.factors)
        image = multiply(direction)
        curvature = direction @ image
        if curvature <= scaled**2 @ scaling.noise:
            scaling.check_separation(scaled, scaling.factors * gap, "in the data")
            break
        direction, image = direction / curvature**0.5, image / curvature**0.5
        step = direction @ residual
        solution, residual = solution + step * direction, residual - step * image
        if step**2 <= _TOLERANCE**2 * (gap @ solution):
            break
        log_error = math.log(step**2 / (gap @ solution)) / 2
        remaining = (iteration - 1) * (math.log(_TOLERANCE) / min(log_error, -1e-9) - 1)
        if iteration >= max_iterations or (
            iteration >= _WARMUP_ITERATIONS and remaining > max_iterations
        ):
            raise IterationBudgetError
        directions, images = np.vstack([directions, direction]), np.vstack([images, image])
    return solution

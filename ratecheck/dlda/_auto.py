"""The default method: the centralized rule, by whichever exact method sends fewer numbers.

After the class means, the centralized method sends p(p + 1)/2 numbers for each machine, and the
iterative method sends 4p and then 4p in each iteration.
"""

import math

import numpy as np

from ratecheck.dlda._iterative import IterationBudgetError, solve_iteratively
from ratecheck.dlda._machines import Network
from ratecheck.dlda._methods import (
    Solution,
    exchange_means,
    fit_centralized,
    pack_scatter,
    solve_pooled,
)
from ratecheck.dlda._weights import Floats

_MIN_ITERATIONS = 5


def solve_exactly(network: Network) -> tuple[str, Solution]:
    """The name of the method that was used, and its solution.

    The iteration count is predicted. If the iteration proves slower, it is abandoned before it has
    sent more than the scatter matrices, so the traffic is at most twice the centralized method's.
    """
    p = len(network.columns.names)
    max_iterations = (p + 1) // 8 - 1
    if len(network.names) == 1 or max_iterations < _MIN_ITERATIONS:
        return "centralized", fit_centralized(network)
    counts, local_means = exchange_means(network)
    if _predict_iterations(np.sum(counts, axis=1), p) <= max_iterations:
        try:
            return "iterative", solve_iteratively(network, counts, local_means, max_iterations)
        except IterationBudgetError:
            pass
    triangles = network.broadcast_and_gather(pack_scatter)
    return "centralized", solve_pooled(network.columns, counts, local_means, triangles)


def _predict_iterations(row_counts: Floats, p: int) -> float:
    """An empirical fit to Gaussian data with one covariance, at p = 100 on 2 to 16 machines."""
    rows_per_feature = np.average(row_counts, weights=row_counts) / p
    return 14 / math.sqrt(math.log(max(rows_per_feature, 1.2)))

"""What depends on the class counts alone: degrees of freedom, weights and bias corrections.

The estimators, the predictions and the exact samplers all read these formulas from here.
`n1` and `n2` hold one count a machine along their last axis, and `copies` says how many machines
have those counts. Class 1 is y = 1, and the paper's class 2 is y = 0.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

METHODS = ("centralized", "one-shot", "two-round", "iterative")


@dataclass(frozen=True)
class Combination:
    """How local solutions u_l = (scatter)⁻¹(difference of means) become one rule.

    w = Σ scale_l·u_l and b = −Σ scale_l·(midpoint of means)'u_l + shift − log(π₂/π₁).
    """

    scale: Floats
    shift: float


def get_effective_method(method: str, machines: int) -> str:
    """The rule that `method` arrives at: iteration, or a single machine, gives the centralized one.

    The corrections undo the bias that splitting adds, so the centralized rule takes none.
    """
    return "centralized" if method == "iterative" or machines == 1 else method


def compute_mean_noise(n1: Floats, n2: Floats) -> Floats:
    """s = 1/n₁ + 1/n₂: the difference of the class means has covariance sΣ."""
    return 1 / n1 + 1 / n2


def compute_imbalance(n1: Floats, n2: Floats) -> Floats:
    """t = 1/n₁ − 1/n₂: noise in the means adds pt/2 to the expectation of μ̂ₐ'Σ⁻¹μ̂_d."""
    return 1 / n1 - 1 / n2


def compute_degrees_of_freedom(
    method: str, n1: Floats, n2: Floats, copies: int | Floats = 1
) -> Floats:
    """ν_l, for which machine l's scatter has expectation ν_l·Σ.

    About the local means it is Wishart. About the global means (two-round) it is nearly so.
    """
    if method == "two-round":
        return n1 + n2 - n1 / _sum_over_machines(n1, copies) - n2 / _sum_over_machines(n2, copies)
    return n1 + n2 - 2


def compute_inflation(nu: Floats, p: int | Floats) -> Floats:
    """g = E‖Hx‖²/‖EHx‖² for an inverse Wishart H with ν > p + 3 degrees of freedom."""
    return (nu - 1) * (nu - p - 1) / ((nu - p) * (nu - p - 3))


def compute_optimal_weights(
    method: str, n1: Floats, n2: Floats, p: int | Floats, copies: int | Floats = 1
) -> Floats:
    """Weights ω_l that are inverse to the variances of the unbiased local directions.

    Two-round has variance proportional to g_l − 1. One-shot has δ²(g_l − 1) + p·g_l·s_l; δ is
    unknown, so the second term stands for both. When the machines share a class mix the two terms
    are nearly proportional, and when they do not it is the second that varies.
    """
    g = compute_inflation(compute_degrees_of_freedom(method, n1, n2, copies), p)
    precision = 1 / (g - 1) if method == "two-round" else 1 / (g * compute_mean_noise(n1, n2))
    return precision / _sum_over_machines(precision, copies)


def compute_combination(
    method: str, n1: Floats, n2: Floats, p: int, *, correct_bias: bool
) -> Combination:
    """The paper's average, weighted by size, or the unbiased one with optimal weights.

    The paper's scale is ω_l·n_l with ω_l = n_l/n. Since E(scatter)⁻¹ = Σ⁻¹/(ν − p − 1), the
    unbiased scale is ω_l(ν_l − p − 1), which needs ν_l > p + 3 for a finite variance.
    """
    if not correct_bias or len(n1) == 1:
        sizes = n1 + n2
        return Combination(sizes**2 / sizes.sum(), 0)
    weights = compute_optimal_weights(method, n1, n2, p)
    if method == "two-round":
        t = compute_imbalance(_sum_over_machines(n1), _sum_over_machines(n2)).item()
    else:
        t = _sum_over_machines(weights * compute_imbalance(n1, n2)).item()
    return Combination(weights * (compute_degrees_of_freedom(method, n1, n2) - p - 1), p * t / 2)


def _sum_over_machines(values: Floats, copies: int | Floats = 1) -> Floats:
    return np.asarray((copies * values).sum(axis=-1, keepdims=True))

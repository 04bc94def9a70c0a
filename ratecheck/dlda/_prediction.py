"""Accuracy at finite n, p and k, from the first two moments of inverse Wishart matrices.

These go beyond the paper. With weights ω_l, degrees of freedom ν_l, a_l = n_l/(ν_l − p − 1) (1 once
corrected), ā = Σ ω_l a_l, and g, s, t as in `_weights`:

    one-shot    EM = āδ²   EB = (p/2) Σ ω_l a_l t_l   EQ = ā²δ² + Σ ω_l² a_l² [g_l(δ² + p s_l) − δ²]
    two-round   EM = āδ²   EB = āpt/2                 EQ = (δ² + ps)[ā² + Σ ω_l² a_l² (g_l − 1)]

B = T − L is the error of the threshold, and the correction makes EB zero. The one-shot moments are
exact, as are the centralized ones (k = 1). Two-round treats each local scatter as Wishart.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ratecheck.dlda import _weights
from ratecheck.dlda._accuracy import compute_accuracy
from ratecheck.dlda._layout import build_layout, read_design, require_enough_rows
from ratecheck.formulas import Arguments, Quantity
from ratecheck.runtime.arguments import require_choice


@dataclass(frozen=True)
class Moments:
    """Expectations of M = w'μ_d, B = −(b + L + w'μₐ) and Q = w'Σw, which fix a rule's accuracy."""

    separation: Quantity
    drift: Quantity
    variance: Quantity


class _Noise(NamedTuple):
    """Up to constants, the variances of B/√Q and of log Q between data sets."""

    drift: Any
    scale: Any


def _compute_moments(method: str, design: Arguments, correct_bias: bool) -> tuple[Moments, _Noise]:
    """The moments, and the size of the fluctuations about them."""
    require_choice("method", method, _weights.METHODS)
    layout = build_layout(design)
    if method in ("centralized", "iterative"):
        method, layout = "centralized", layout.pool_machines()
    p, signal = design["p"][..., None], design["delta"][..., None] ** 2
    require_enough_rows(layout, p, spare=6)
    n1, n2, copies = layout
    total, rows = layout.sum_over_machines, n1 + n2

    nu = _weights.compute_degrees_of_freedom(method, n1, n2, copies)
    g = _weights.compute_inflation(nu, p)
    corrected = np.logical_and(correct_bias, total(np.ones_like(copies)) != 1)
    weight = np.where(  # ω_l·a_l
        corrected,
        _weights.compute_optimal_weights(method, n1, n2, p, copies),
        rows**2 / (total(rows) * (nu - p - 1)),
    )
    scale = total(weight)

    behind_means = layout.pool_machines() if method == "two-round" else layout
    s = _weights.compute_mean_noise(behind_means.n1, behind_means.n2)
    t = _weights.compute_imbalance(behind_means.n1, behind_means.n2)
    if method == "two-round":
        variance = (signal + p * s) * (scale**2 + total(weight**2 * (g - 1)))
    else:
        variance = scale**2 * signal + total(weight**2 * ((g - 1) * signal + g * p * s))
    drift = np.where(corrected, 0, p * total(weight * t) / 2)
    from_means = total(weight**2 * g * s) if method != "two-round" else s * scale**2
    from_scatter = weight**2 * g / (nu - p - 3)
    parts = np.broadcast_arrays(
        scale * signal,
        drift,
        variance,
        from_means / scale**2 + total(from_scatter * (p * t) ** 2) / (2 * variance),
        from_means / variance + total(from_scatter) / scale**2,
    )
    return Moments(*(x[..., 0] for x in parts[:3])), _Noise(*(x[..., 0] for x in parts[3:]))


def predicted_moments(
    method: str,
    *,
    p: Quantity,
    prior: Quantity,
    delta: Quantity,
    n: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    correct_bias: bool = True,
    digits: int | None = None,
) -> Moments:
    """The expected separation, threshold error and variance of a fitted rule.

    They are exact for the centralized and one-shot rules, and approximate for two-round.
    The arguments are those of `predicted_accuracy`.
    """
    design = read_design(n=n, p=p, k=k, sizes=sizes, prior=prior, delta=delta, digits=digits)
    moments, _ = _compute_moments(method, design, correct_bias)
    return Moments(
        **{
            name: Arguments({"x": x}, digits).evaluate(lambda x: x, lambda x: x)
            for name, x in vars(moments).items()
        }
    )


def predicted_accuracy(
    method: str,
    *,
    p: Quantity,
    prior: Quantity,
    delta: Quantity,
    n: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    correct_bias: bool = True,
    digits: int | None = None,
) -> Quantity:
    """The mean accuracy of a rule fitted to n rows of p features on k machines.

    `prior` is the probability of y = 1, and `delta` the Mahalanobis distance between the classes.
    In place of n and k, `sizes` gives each machine's rows, or its pair (rows with y = 1, rows with
    y = 0). `correct_bias=False` gives the paper's rule. The prediction is the accuracy at the
    `predicted_moments`; `prediction_allowance` says how far the true mean may lie from it.
    """
    design = read_design(n=n, p=p, k=k, sizes=sizes, prior=prior, delta=delta, digits=digits)
    moments, _ = _compute_moments(method, design, correct_bias)
    return compute_accuracy(**vars(moments), prior=design["prior"], digits=digits)


def prediction_allowance(
    method: str,
    *,
    p: Quantity,
    prior: Quantity,
    delta: Quantity,
    n: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    correct_bias: bool = True,
) -> Quantity:
    """How far the mean accuracy may lie from `predicted_accuracy`, which ignores fluctuations.

    The accuracy is Σ π_j Φ(z_j), and a variance v in z_j moves its mean by π_j φ(z_j)|z_j|v/2.
    The allowance has that form and is O(1/n). Its constants are set by simulation, not proved.
    """
    design = read_design(n=n, p=p, k=k, sizes=sizes, prior=prior, delta=delta)
    moments, noise = _compute_moments(method, design, correct_bias)
    prior, spread = design["prior"], np.sqrt(moments.variance)
    margin = moments.separation / (2 * spread)
    threshold = (np.log((1 - prior) / prior) + moments.drift) / spread
    v = noise.drift + (1 + (design["delta"] / 2 + abs(threshold)) ** 2) * noise.scale
    curvature = sum(
        weight * (1 + abs(z)) * np.exp(-(z**2) / (2 + 2 * v))
        for weight, z in ((prior, margin - threshold), (1 - prior, margin + threshold))
    )
    # The last term is for the tails of an inverse Wishart matrix, which are heavier than Gaussian.
    allowance = np.minimum(curvature * v / 8 + noise.scale / 1000, 1)
    return Arguments({"x": allowance}).evaluate(lambda x: x, lambda x: x)

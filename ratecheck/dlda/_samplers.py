"""Draws from the exact distribution of a fitted rule, at a cost that does not depend on n.

Every rule is affine equivariant, so we may take Σ = I, μₐ = 0 and μ_d = δe₁. Each is a sum of terms
h·(scatter)⁻¹(difference of means), in which the scatter's distribution is invariant under rotation.
A few normal and χ² variables a machine therefore give the three numbers that fix the accuracy.
"""

from typing import Any, NamedTuple

import numpy as np

from ratecheck.dlda import _weights
from ratecheck.dlda._accuracy import compute_accuracy
from ratecheck.dlda._layout import Layout, require_enough_rows
from ratecheck.dlda._regime import Regime
from ratecheck.dlda._weights import Floats
from ratecheck.dlda._wishart import draw_chi_square
from ratecheck.runtime.arguments import require_choice, require_integer
from ratecheck.runtime.generators import Seed, make_generator

# This loads Numba, which the other methods do not need.
lazy from ratecheck.dlda._two_round_sampler import draw_average_inverse_column

MAX_REPLICATES = 10**8
_BATCH_SIZE = 2**15  # Small enough for the working arrays to stay in the cache.
_TWO_ROUND_BATCH = 1024


class RuleDraws(NamedTuple):
    """M = w'μ_d, B = −(b + L + w'μₐ) and Q = w'Σw, one entry a replicate."""

    separation: Floats
    drift: Floats
    variance: Floats


def simulate_accuracy(
    method: str,
    *,
    p: int,
    prior: float,
    delta: float,
    n: int | None = None,
    k: int | None = None,
    sizes: Any = None,
    correct_bias: bool = True,
    replicates: int = 1000,
    rng: Seed = None,
) -> Floats:
    """The accuracy of a rule fitted to each of `replicates` independent data sets.

    The distribution is exact, but no data are generated: a replicate costs O(k) whatever n and p
    are. The arguments are those of `predicted_accuracy`, as single numbers.
    """
    for name, value in (("n", n), ("k", k)):
        if value is not None:
            require_integer(name, value, least=1)
    regime = Regime(n=n or 0, p=p, k=k or 0, prior=prior, delta=delta, sizes=sizes)
    draws = simulate_rule(method, regime, correct_bias=correct_bias, replicates=replicates, rng=rng)
    return np.asarray(compute_accuracy(**draws._asdict(), prior=prior))


def simulate_rule(
    method: str,
    regime: Regime,
    *,
    correct_bias: bool = True,
    replicates: int = 1000,
    rng: Seed = None,
) -> RuleDraws:
    """Exact draws of the separation, threshold error and variance of a fitted rule."""
    method = _weights.get_effective_method(
        require_choice("method", method, _weights.METHODS), regime.k
    )
    replicates = require_integer("replicates", replicates, least=1, most=MAX_REPLICATES)
    rng = make_generator(rng)
    n1, n2 = regime.counts
    if method == "centralized":
        n1, n2 = n1.sum(keepdims=True), n2.sum(keepdims=True)
    spare = 6 if correct_bias and method != "centralized" else 2
    require_enough_rows(Layout(n1, n2, np.array([1])), regime.p, spare=spare)
    combination = _weights.compute_combination(method, n1, n2, regime.p, correct_bias=correct_bias)

    draw, batch = _draw_one_shot, max(1, _BATCH_SIZE // len(n1))
    if method == "two-round":
        draw, batch = _draw_two_round, _TWO_ROUND_BATCH
    batches = [
        draw(rng, regime, n1, n2, combination.scale, min(batch, replicates - start))
        for start in range(0, replicates, batch)
    ]
    along, across, drift = np.concatenate(batches, axis=1)
    return RuleDraws(regime.delta * along, drift - combination.shift, along**2 + across**2)


def _draw_one_shot(
    rng: np.random.Generator, regime: Regime, n1: Floats, n2: Floats, scale: Floats, size: int
) -> Floats:
    """Sum the machines' own rules. For W ~ Wishart(ν) and a unit vector x, W⁻¹x has the component
    α = 1/χ²(ν − p + 1) along x, and α·χ(p − 1)/χ(ν − p + 2) across it."""
    p, shape = regime.p, (len(n1), size)
    n1, n2 = n1[:, None], n2[:, None]
    nu = _weights.compute_degrees_of_freedom("one-shot", n1, n2)
    alpha = scale[:, None] / draw_chi_square(rng, nu - p + 1, shape)
    beta = alpha * np.sqrt(
        draw_chi_square(rng, p - 1, shape) / draw_chi_square(rng, nu - p + 2, shape)
    )
    along, across, drift = _apply_to_means(rng, regime, n1, n2, alpha, beta)
    return np.array([along.sum(axis=0), _draw_sum_norm(rng, across, p - 1), drift.sum(axis=0)])


def _draw_two_round(
    rng: np.random.Generator, regime: Regime, n1: Floats, n2: Floats, scale: Floats, size: int
) -> Floats:
    """The scatters about the global means are independent of those means."""
    alpha, beta = draw_average_inverse_column(rng, n1, n2, regime.p, scale, size)
    totals = n1.sum(keepdims=True), n2.sum(keepdims=True)
    return np.array(_apply_to_means(rng, regime, *totals, alpha, beta))


def _apply_to_means(
    rng: np.random.Generator, regime: Regime, n1: Floats, n2: Floats, alpha: Floats, beta: Floats
) -> tuple[Floats, Floats, Floats]:
    """For w = Hμ̂_d, where H takes a unit vector x to αx + β·(a random unit vector across x):
    the component of w along μ_d, its length across μ_d, and μ̂ₐ'w."""
    shape, s = alpha.shape, _weights.compute_mean_noise(n1, n2)
    error = np.sqrt(s) * rng.standard_normal(shape)
    d_along, d_across = regime.delta + error, np.sqrt(s * draw_chi_square(rng, regime.p - 1, shape))
    cosine, sine = _draw_angle(rng, regime.p - 1, shape)
    along = alpha * d_along + beta * cosine * d_across
    in_plane = alpha * d_across - beta * cosine * d_along
    across = np.sqrt(in_plane**2 + (beta * sine) ** 2 * (d_along**2 + d_across**2))
    # Given the error of μ̂_d, μ̂ₐ has mean t/(2s) times that error, and variance 1/n.
    drift = _weights.compute_imbalance(n1, n2) / (2 * s) * (error * along + d_across * in_plane)
    drift += np.sqrt((along**2 + across**2) / (n1 + n2)) * rng.standard_normal(shape)
    return along, across, drift


def _draw_angle(
    rng: np.random.Generator, dimension: int, shape: tuple[int, ...]
) -> tuple[Any, Any]:
    """The cosine and sine of the angle between a fixed and a uniformly random direction."""
    along, rest = rng.standard_normal(shape), draw_chi_square(rng, max(dimension - 1, 0), shape)
    length = np.sqrt(along**2 + rest)
    return along / length, np.sqrt(rest) / length


def _draw_sum_norm(rng: np.random.Generator, lengths: Floats, dimension: int) -> Floats:
    """Add vectors of these lengths in independent, uniformly random directions, two at a time."""
    while half := len(lengths) // 2:
        first, second, odd = lengths[:half], lengths[half : 2 * half], lengths[2 * half :]
        cosine, sine = _draw_angle(rng, dimension, first.shape)
        merged = np.sqrt((first + second * cosine) ** 2 + (second * sine) ** 2)
        lengths = np.concatenate([merged, odd])
    return np.asarray(lengths[0])

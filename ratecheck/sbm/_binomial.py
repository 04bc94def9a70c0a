"""Logarithms of binomial probabilities that neither underflow nor round to zero."""

from typing import Any

import numpy as np
import scipy  # It loads `special` on first use, which an answer in digits never makes.
from numpy.typing import ArrayLike

from ratecheck import formulas
from ratecheck.errors import InputError
from ratecheck.sbm import stable
from ratecheck.sbm._floats import (
    Floats,
    apply_in_blocks,
    compute_exact_product,
    compute_exp_remainder,
)

MAX_TRIALS = 1e15

# SciPy's incomplete beta function serves until the tail is below _DEEP or the variance above _WIDE,
# where it starts to lose digits. There the integrand is smooth, and followed down to exp(-_FALL).
_MIN_BETA_TAIL = 1e-10
_MAX_BETA_VARIANCE = 1e4
_LOG_DECAY = 45
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)


def log_binomial_pmf(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Any:
    """log P(X = k) for X ~ Binomial(n, p). Arrays broadcast."""
    return compute_log_pmf(*_validate_arguments(k, n, p))[()]


def log_binomial_at_least(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Any:
    """log P(X >= k) for X ~ Binomial(n, p), however near 0 or 1 that is. Arrays broadcast."""
    counts, trials, chance = _validate_arguments(k, n, p)
    return compute_log_tails(counts - 1, trials, chance)[1][()]


def log_binomial_at_most(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> Any:
    """log P(X <= k) for X ~ Binomial(n, p), however near 0 or 1 that is. Arrays broadcast."""
    return compute_log_tails(*_validate_arguments(k, n, p))[0][()]


def compute_log_pmf(k: Floats, n: Floats, p: Floats) -> Floats:
    """log P(X = k) in saddle-point form: Stirling's formula with the large terms cancelled."""
    with np.errstate(all="ignore"):
        excess = _subtract_mean(k, n, p)
        inside = (
            np.log(n / (2 * np.pi * k * (n - k))) / 2
            + (
                _compute_stirling_error(n)
                - _compute_stirling_error(k)
                - _compute_stirling_error(n - k)
            )
            - (_compute_deviance(k, n * p, excess) + _compute_deviance(n - k, n * (1 - p), -excess))
        )
    at_an_end = scipy.special.xlogy(k, p) + scipy.special.xlog1py(n - k, -p)
    return np.select([(k < 0) | (k > n), (k == 0) | (k == n)], [-np.inf, at_an_end], inside)


def compute_log_tails(k: Floats, n: Floats, p: Floats) -> tuple[Floats, Floats]:
    """log P(X <= k) and log P(X > k). The larger tail is found from the smaller."""
    k, n, p = np.broadcast_arrays(k, n, p)
    upper_is_small = (k >= n) | (_subtract_mean(k + 1, n + 1, p) > 0)
    small = np.full(k.shape, -np.inf)
    possible = (k >= 0) & (k < n) & (p > 0) & (p < 1)
    for upper, chosen in (True, possible & upper_is_small), (False, possible & ~upper_is_small):
        if chosen.any():
            small[chosen] = _compute_log_small_tail(k[chosen], n[chosen], p[chosen], upper=upper)
    large = np.log1p(-np.exp(small)) + 0.0
    return np.where(upper_is_small, large, small), np.where(upper_is_small, small, large)


def _compute_log_small_tail(k: Floats, n: Floats, p: Floats, *, upper: bool) -> Floats:
    tail = np.zeros(k.shape)
    narrow = n * p * (1 - p) < _MAX_BETA_VARIANCE
    beta = scipy.special.betainc if upper else _compute_beta_complement
    tail[narrow] = beta(k[narrow] + 1, (n - k)[narrow], p[narrow])
    result: Floats = np.log(np.maximum(tail, _MIN_BETA_TAIL))
    rest = tail < _MIN_BETA_TAIL
    result[rest] = apply_in_blocks(_integrate_log_small_tail, k[rest], n[rest], p[rest])
    return result


def _compute_beta_complement(a: Floats, b: Floats, p: Floats) -> Floats:
    """`betaincc`, which is slow, from `betainc` at 1 - p and a step that undoes its rounding."""
    log_density = (a - 1) * np.log(p) + (b - 1) * np.log1p(-p) - scipy.special.betaln(a, b)
    tail: Floats = scipy.special.betainc(b, a, 1 - p) + (1 - (1 - p) - p) * np.exp(log_density)
    tiny = p < 1e-5
    tail[tiny] = scipy.special.betaincc(a[tiny], b[tiny], p[tiny])
    return tail


def _integrate_log_small_tail(k: Floats, n: Floats, p: Floats) -> Floats:
    """The smaller tail as an integral over the log odds, from logit p away from the mean.

    The integrand starts at (n-k) p P(X = k). At a distance s it has fallen by the factor
    exp(-as - (n+1) K(∓s)), where a = |k + 1 - (n+1)p| and K is the Bernoulli cumulant function.
    """
    slope = _subtract_mean(k + 1, n + 1, p)
    reach = (
        2 * _LOG_DECAY / (abs(slope) + np.sqrt(slope**2 + 2 * _LOG_DECAY * (n + 1) * p * (1 - p)))
    )
    step = np.outer((1 + _NODES) / 2, np.where(slope > 0, -reach, reach))
    fall = (n + 1) * stable.compute_cumulant(
        np, compute_exp_remainder, step, p, 1 - p
    ) - slope * step
    integral = reach * (_WEIGHTS / 2 @ np.exp(-fall))
    result: Floats = compute_log_pmf(k, n, p) + np.log((n - k) * integral) + np.log(p)
    return result


def _subtract_mean(k: Floats, n: Floats, p: Floats) -> Floats:
    """k - np, with the rounding error of the product put back."""
    mean, rounding = compute_exact_product(n, p)
    return k - mean - rounding


def _compute_stirling_error(n: Floats) -> Floats:
    """log n! - log(√(2πn) (n/e)ⁿ)."""
    direct = scipy.special.gammaln(n + 1) - (n + 0.5) * np.log(n) + n - np.log(2 * np.pi) / 2
    series = np.polyval([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], 1 / (n * n)) / n
    return np.where(n < 16, direct, series)


def _compute_deviance(count: Floats, mean: Floats, excess: Floats) -> Floats:
    """count log(count/mean) - excess, where excess = count - mean."""
    ratio = count / mean
    far = count * np.where(np.isinf(ratio), np.log(count) - np.log(mean), np.log(ratio)) - excess
    return np.where(
        abs(np.log(ratio)) < 1, count * compute_exp_remainder(np.log1p(-excess / count)), far
    )


def _validate_arguments(k: ArrayLike, n: ArrayLike, p: ArrayLike) -> tuple[Floats, Floats, Floats]:
    arguments = formulas.Arguments({"k": k, "n": n, "p": p})
    if arguments.exact:
        raise InputError("k, n and p must be numbers or arrays, not SymPy expressions")
    arguments.require(lambda k: k % 1 == 0, "k must be an integer")
    arguments.require_integers("n", least=0)
    arguments.require(lambda n: n <= MAX_TRIALS, f"n must be at most {MAX_TRIALS:g}")
    arguments.require(lambda k, n, p: (p >= 0) & (p <= 1), "p must be in [0, 1]")
    return arguments["k"], arguments["n"], arguments["p"]

"""The exponent of a power law whose lower-order terms are unknown.

The model is y(n) = C n^b (log n)^g (1 + a t(n))^±1 exp(Σ c_k t_k(n)), where t and each t_k are
n^-δ or 1/log n. A log-log regression omits the last two factors, and its interval then misses b
however many replicates there are. The first is the leading correction, on a grid of (t, a, ±). It
is not linearised, because the curvature of log(1 + a t) determines the extrapolation. The second
is the remainder, with normal priors on the c_k and a log-uniform prior on their common scale. Each
correction and scale gives a ridge regression (Rasmussen and Williams 2006, section 2.7), so the
posterior of b is a mixture of normal distributions.

The typical error alone cannot exclude g = 0, since a slowly saturating bias resembles a log factor.
For a maximum, the spread between two quantiles can. With g = 0 it would have the exponent b too, or
be a correction term of exponent b - δ; but it is smaller than the maximum by a power of log n.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, logsumexp, ndtr

from ratecheck.montecarlo._replicates import Values

MIN_SIZE_COUNT = 4

_LOG_POWERS = (0.0, -0.5, 0.5, -1.0, 1.0)

_MIN_DECAY = 0.175
_CORRECTION_DECAYS = np.geomspace(_MIN_DECAY, 2, 12)
_LOG_CORRECTION_PROBABILITY = 0.2
_RECIPROCAL_PROBABILITY = 0.05
_AMPLITUDES = np.linspace(-3, 3, 201)
"""Values of log(1 + a t) at the smallest size, which has a Cauchy prior."""
_AMPLITUDE_SCALE = 0.3
_MAX_CORRECTION = 0.7
"""The bound on |a t| at the largest size: the leading term must dominate there."""

_REMAINDER_DECAYS = np.geomspace(0.15, 2, 8)
_REMAINDER_LOG_WEIGHT = 4.0
_REMAINDER_SCALES = np.geomspace(0.003, 1, 6)
_MODEL_ERRORS = (0.001, 0.003)
"""The first that fits is added in quadrature to each standard error, for terms such as (-1)^n."""

_UNRESOLVED_LOG_POWER = 0.085
"""No interval excludes a factor (log n)^g with |g| below this, however precise the values are."""
_EXTRAPOLATION_MARGIN = 0.15
"""The priors shrink b towards the regression slope, so the far limit moves by this fraction."""
_LOG_EVIDENCE_MARGIN = 3.5
_LACK_OF_FIT_LEVEL = 0.01


class Curve(NamedTuple):
    """The logarithm of a positive quantity at each size."""

    log_values: Values
    standard_errors: Values


@dataclass(frozen=True)
class PowerLawFit:
    """The exponent b with its 95% interval, fitted to the sizes from `first_index` on."""

    exponent: float
    interval: tuple[float, float]
    first_index: int


@dataclass(frozen=True)
class _Posterior:
    """The posterior of b for one g. `chi_square` is the least over the mixture's components."""

    mean: float
    interval: tuple[float, float]
    log_evidence: float
    chi_square: float


def fit_power_law(
    sizes: Values, curve: Curve, log_power: float | None, spread: Curve | None = None
) -> PowerLawFit | None:
    """Drop the smallest sizes until the model fits. None if it never does."""
    first = 0
    while sizes.size - first >= MIN_SIZE_COUNT:
        x, y = np.log(sizes[first:]), curve.log_values[first:]
        for model_error in _MODEL_ERRORS:
            model = _Model(x, np.hypot(curve.standard_errors[first:], model_error))
            posteriors = [
                model.compute_posterior(y - power * np.log(x))
                for power in (_LOG_POWERS if log_power is None else [log_power])
            ]
            best = max(posteriors, key=lambda posterior: posterior.log_evidence)
            if best.chi_square <= chdtri(x.size - 2, _LACK_OF_FIT_LEVEL):
                return PowerLawFit(*_combine_posteriors(posteriors, best, sizes, spread), first)
        # Dropping a fraction keeps the number of fits logarithmic in the number of sizes.
        first += max(x.size // 8, 1)
    return None


def _combine_posteriors(
    posteriors: list[_Posterior], best: _Posterior, sizes: Values, spread: Curve | None
) -> tuple[float, tuple[float, float]]:
    """The estimate of b, and the hull of its intervals over the g that are not excluded."""
    cutoff, plain = best.log_evidence - _LOG_EVIDENCE_MARGIN, posteriors[0]
    limits = [x for entry in posteriors if entry.log_evidence >= cutoff for x in entry.interval]
    if plain.log_evidence >= cutoff:
        return plain.mean, (min(limits), max(limits))
    if not (spread and _confirms_log_factor(fit_power_law(sizes, spread, 0), best, plain)):
        limits += plain.interval
    return best.mean, (min(limits), max(limits))


def _confirms_log_factor(spread: PowerLawFit | None, best: _Posterior, plain: _Posterior) -> bool:
    """Whether the spread has the exponent of the `best` fit, and contradicts that with g = 0."""
    if not spread:
        return False
    low, high = spread.interval
    return low <= best.mean <= high < plain.mean < spread.exponent + _MIN_DECAY


class _Model:
    """The ridge regressions at fixed sizes: one QR factorisation for each remainder scale."""

    def __init__(self, log_sizes: Values, standard_errors: Values) -> None:
        self._log_sizes, self._standard_errors = log_sizes, standard_errors
        self._corrections, self._log_priors = _build_corrections(log_sizes)
        terms = _build_terms(log_sizes, _REMAINDER_DECAYS)
        terms[-1] *= _REMAINDER_LOG_WEIGHT
        # b is the last coefficient, so back substitution gives it and its deviation in one step.
        line = np.c_[np.ones_like(log_sizes), log_sizes - log_sizes[0]]
        designs = [np.c_[scale * terms.T, line] for scale in _REMAINDER_SCALES]
        penalty = np.eye(len(terms), len(terms) + 2)
        q, r = np.linalg.qr([np.r_[rows / standard_errors[:, None], penalty] for rows in designs])
        self._bases, self._pivots = q[:, : log_sizes.size], np.linalg.diagonal(r)

    def compute_posterior(self, values: Values) -> _Posterior:
        """Weight the normal posterior of each scale and correction by its evidence and prior."""
        residuals = (values - values[0] - self._corrections) / self._standard_errors
        projections = residuals @ self._bases
        chi_squares = np.vecdot(residuals, residuals) - np.vecdot(projections, projections)
        log_determinants = np.log(np.abs(self._pivots)).sum(axis=1, keepdims=True)
        log_weights = self._log_priors - chi_squares / 2 - log_determinants
        log_evidence = float(logsumexp(log_weights))
        weights = np.exp(log_weights - log_evidence)
        means = projections[..., -1] / self._pivots[:, -1:]
        deviations = np.broadcast_to(1 / np.abs(self._pivots[:, -1:]), means.shape)
        mean = float(np.average(means, weights=weights))
        is_significant = weights > 1e-8
        mixture = weights[is_significant], means[is_significant], deviations[is_significant]
        radius = _UNRESOLVED_LOG_POWER / self._log_sizes[-1]
        low = min(_compute_mixture_quantile(*mixture, 0.025), mean - radius)
        high = max(_compute_mixture_quantile(*mixture, 0.975), mean + radius)
        shift = _EXTRAPOLATION_MARGIN * (mean - np.polyfit(self._log_sizes, values, 1)[0])
        interval = float(low + min(shift, 0)), float(high + max(shift, 0))
        return _Posterior(mean, interval, log_evidence, float(chi_squares.min()))


def _build_terms(log_sizes: Values, decays: Values) -> Values:
    """A row n^-δ for each δ in `decays`, then a row 1/log n, each 1 at the smallest size."""
    powers = np.exp(-np.outer(decays, log_sizes - log_sizes[0]))
    return np.vstack([powers, log_sizes[0] / log_sizes])


def _build_corrections(log_sizes: Values) -> tuple[Values, Values]:
    """A row ±log(1 + a t(n)) for each point of the grid, and the rows' log prior probabilities."""
    terms = _build_terms(log_sizes, _CORRECTION_DECAYS)
    coefficients = np.expm1(_AMPLITUDES)
    is_dominated = np.abs(np.outer(terms[:, -1], coefficients)) <= _MAX_CORRECTION
    priors = is_dominated / (1 + (_AMPLITUDES / _AMPLITUDE_SCALE) ** 2)
    priors /= priors.sum(axis=1, keepdims=True)
    priors[:-1] *= (1 - _LOG_CORRECTION_PROBABILITY) / _CORRECTION_DECAYS.size
    priors[-1] *= _LOG_CORRECTION_PROBABILITY
    rows = np.log1p(terms[:, None] * coefficients[:, None])[is_dominated]
    signed_priors = np.outer(
        [1 - _RECIPROCAL_PROBABILITY, _RECIPROCAL_PROBABILITY], priors[is_dominated]
    )
    return np.vstack([rows, -rows]), np.log(signed_priors).ravel()


def _compute_mixture_quantile(
    weights: Values, means: Values, deviations: Values, level: float
) -> float:
    bracket = (means - 3 * deviations).min(), (means + 3 * deviations).max()
    return float(
        brentq(lambda x: weights @ ndtr((x - means) / deviations) - level, *bracket, xtol=1e-7)
    )

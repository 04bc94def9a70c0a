"""Measure the typical |error| at each size, within a work budget that all sizes share.

Work is counted in random words consumed, so that a seed fixes the number of replicates.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._estimation._power_law import Curve
from ratecheck.montecarlo._replicates import Draw, Replicates, Values
from ratecheck.montecarlo._streams import WordCounter, keyed_generator

PILOT_REPLICATES = 20

_QUANTILE_RANGES = ((0.7, 0.98), (0.2, 0.6))
"""All quantiles have one exponent. Upper ones vary least unless the tail is heavy or skewed."""
_MIN_SKEWNESS = 0.13
"""Of the deciles. It is 0 for the normal distribution, and 0.22 for Gumbel's."""
_TOTAL_WORK = 130_000_000
_SCALAR_OVERHEAD, _VECTORISED_OVERHEAD = 1_200, 10
"""The work of a replicate besides its random words."""
_ALLOCATION_EXPONENT = -0.8
"""Neyman allocation has -1/2, but the costly large sizes say the most about the limit."""
_MIN_REPLICATES, _MAX_REPLICATES = 100, 1_000_000
_WORK_PER_BATCH = 1 << 17
"""About a megabyte of random words, so that the arrays of a vectorised draw stay in cache."""


@dataclass(frozen=True)
class Measurements:
    """Each size's replicate count, and its trimmed mean of log |error|.

    `spread` is measured only for an error that is skewed to the right, as a maximum is.
    """

    counts: tuple[int, ...]
    typical_error: Curve
    spread: Curve | None


def measure_errors(
    draw: Draw, sizes: Sequence[int], replicates: int | None, seed: int
) -> Measurements:
    """Simulate each size, with `replicates` draws or else with its share of the work budget."""
    samplers = [_ErrorSampler(draw, n, seed) for n in sizes]
    counts = _allocate_replicates(samplers) if replicates is None else (replicates,) * len(sizes)
    by_size = map(_ErrorSampler.summarize_sample, samplers, counts, strict=True)
    scales, skewnesses = zip(*by_size, strict=True)
    upper, lower = (Curve(*columns) for columns in np.transpose(scales, (1, 2, 0)))
    typical_error = min(upper, lower, key=lambda curve: curve.standard_errors.sum())
    is_skewed = np.median(skewnesses[len(sizes) // 2 :]) > _MIN_SKEWNESS
    return Measurements(
        counts, typical_error, _subtract_curves(upper, lower) if is_skewed else None
    )


def _subtract_curves(upper: Curve, lower: Curve) -> Curve | None:
    """None unless all are positive. The standard errors omit a positive correlation."""
    log_ratios = lower.log_values - upper.log_values
    if not (np.isfinite(log_ratios) & (log_ratios < 0)).all():
        return None
    fractions = -np.expm1(log_ratios)
    errors = np.hypot(upper.standard_errors, (1 - fractions) * lower.standard_errors)
    return Curve(upper.log_values + np.log(fractions), errors / fractions)


class _ErrorSampler:
    """The replicates of one size. A pilot sample measures the `work` of a replicate."""

    def __init__(self, draw: Draw, n: int, seed: int) -> None:
        counter = WordCounter(int(keyed_generator(seed, n).integers(2**63)))
        self._n, self._replicates = n, Replicates(draw, counter.rng, n)
        self._pilot = self._draw_errors(PILOT_REPLICATES)
        word_count = counter.word_count
        self.is_deterministic = not word_count and not np.ptp(self._pilot)
        # A draw that seeds a generator of its own hides its work, which is then taken to be n.
        if word_count < PILOT_REPLICATES // 2:
            word_count = n * PILOT_REPLICATES
        overhead = _VECTORISED_OVERHEAD if self._replicates.is_vectorised else _SCALAR_OVERHEAD
        self.work = overhead + word_count / PILOT_REPLICATES

    def summarize_sample(self, count: int) -> tuple[list[tuple[float, float]], float]:
        """Each range's trimmed mean of log |error| with its standard error; Kelly's skewness."""
        batches, batch_size = [self._pilot], math.ceil(_WORK_PER_BATCH / self.work)
        while (remaining := count - self._replicates.count) > 0:
            batches.append(self._draw_errors(min(batch_size, remaining)))
        errors = np.sort(np.abs(np.concatenate(batches)))
        measurements = [_compute_trimmed_log_mean(errors, *levels) for levels in _QUANTILE_RANGES]
        if all(math.isinf(mean) for mean, _ in measurements):
            raise InputError(
                f"draw(rng, {self._n}) is exactly 0 in {np.mean(errors == 0):.0%} of replicates "
                "and has no typical size; return an average of several errors, or change sizes"
            )
        low, median, high = errors[[errors.size * tenths // 10 for tenths in (1, 5, 9)]]
        return measurements, (high + low - 2 * median) / (high - low or 1)

    def _draw_errors(self, count: int) -> Values:
        try:
            return self._replicates.take(count)
        except ReplicateError as error:
            raise ReplicateError(f"at n = {self._n}, {error}") from error


def _allocate_replicates(samplers: Sequence[_ErrorSampler]) -> tuple[int, ...]:
    work = np.array([sampler.work for sampler in samplers])
    weights = work**_ALLOCATION_EXPONENT
    counts = np.clip(weights * _TOTAL_WORK / (weights @ work), _MIN_REPLICATES, _MAX_REPLICATES)
    return tuple(
        PILOT_REPLICATES if sampler.is_deterministic else int(count)
        for sampler, count in zip(samplers, counts, strict=True)
    )


def _compute_trimmed_log_mean(ordered: Values, low: float, high: float) -> tuple[float, float]:
    """The mean of log values between two quantiles, with Tukey and McLaughlin's standard error."""
    first, last = round(low * ordered.size), round(high * ordered.size)
    if ordered[first] == 0:
        return -math.inf, math.inf
    winsorized = np.log(np.clip(ordered, ordered[first], ordered[last - 1]))
    standard_error = winsorized.std(ddof=1) * math.sqrt(ordered.size) / (last - first)
    return float(winsorized[first:last].mean()), float(standard_error)

"""Estimate the exponent b of an error that is of order n^b in probability."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure

from ratecheck.claims import Plot, Series, Table
from ratecheck.errors import InputError
from ratecheck.montecarlo._estimation._error_scale import (
    PILOT_REPLICATES,
    Measurements,
    measure_errors,
)
from ratecheck.montecarlo._estimation._power_law import MIN_SIZE_COUNT, fit_power_law
from ratecheck.montecarlo._replicates import Draw, Values
from ratecheck.montecarlo._streams import stream
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator
lazy from ratecheck.claims.drawing import draw_panels

_Z_95 = 1.96


@dataclass(frozen=True, repr=False)
class RateEstimate:
    """The exponent b in |error| ≈ C n^b (log n)^g, with an approximate 95% `interval`.

    `log_power` is the g that was given, or None. `errors[i]` is the typical |error| at `sizes[i]`,
    and `local_slopes[i]` the log-log slope from there to the next size. If no power law fits,
    `fitted_sizes` is empty, `interval` is infinite and `exponent` is the last local slope.
    """

    exponent: float
    interval: tuple[float, float]
    log_power: float | None
    sizes: tuple[int, ...]
    fitted_sizes: tuple[int, ...]
    replicates: tuple[int, ...]
    errors: tuple[float, ...]
    relative_standard_errors: tuple[float, ...]
    local_slopes: tuple[float, ...]
    local_slope_standard_errors: tuple[float, ...]
    _measurements: Measurements = field(compare=False, metadata={"is_stored": False})

    @property
    def table(self) -> Table:
        """A row for each size, with the local slope from the previous size."""
        slopes = (None, *self.local_slopes), (None, *self.local_slope_standard_errors)
        rows = list(zip(self.sizes, self.replicates, self.errors, *slopes, strict=True))
        columns = ["n", "replicates", "error", "local_slope", "slope_standard_error"]
        return Table(self.summary, columns, rows)

    @property
    def summary(self) -> str:
        """The estimate and what it is conditional on, in one line."""
        if not self.fitted_sizes:
            return f"no power law fits the largest sizes; last local slope {self.exponent:.3f}"
        condition = f"given the factor (log n)^{self.log_power:g}" if self.log_power else None
        if self.log_power is None:
            condition = "allowing for an unknown log factor"
        return (
            f"exponent {self.exponent:.3f}, approximate 95% interval "
            f"[{self.interval[0]:.3f}, {self.interval[1]:.3f}] from n ≥ {self.fitted_sizes[0]}, "
            f"{condition or 'given no log factor'}"
        )

    def refit(self, log_power: float | None) -> RateEstimate:
        """The estimate from the same replicates under another `log_power`."""
        if log_power is not None:
            log_power = require_real("log_power", log_power)
        return _fit_estimate(self.sizes, self._measurements, log_power)

    def plot(self) -> Figure:
        """A matplotlib figure of the error against n, and of the local slopes."""
        sizes, errors = np.array(self.sizes, dtype=float), np.array(self.errors)
        factors = np.exp(_Z_95 * np.array(self.relative_standard_errors))
        midpoints, slopes = np.sqrt(sizes[1:] * sizes[:-1]), np.array(self.local_slopes)
        margins = _Z_95 * np.array(self.local_slope_standard_errors)
        left = [
            _build_series("simulated", "points", sizes, errors, errors / factors, errors * factors)
        ]
        right = [
            _build_series(
                "simulated", "points", midpoints, slopes, slopes - margins, slopes + margins
            )
        ]
        if self.fitted_sizes:
            power = self.log_power or 0
            label = f"n^{self.exponent:.3f}" + f" (log n)^{power:g}" * bool(power)
            curve = (sizes / sizes[-1]) ** self.exponent * np.log(sizes) ** power
            left.append(_build_series(label, "dashed", sizes, curve * errors[-1] / curve[-1]))
            limits = (b + power / np.log(sizes) for b in (self.exponent, *self.interval))
            right.append(_build_series(f"{label}, 95% interval", "dashed", sizes, *limits))
        return draw_panels(
            [
                Plot("Error", "n", "typical |error|", left, log_x=True, log_y=True),
                Plot("Local slopes", "n", "log-log slope", right, log_x=True),
            ]
        )

    def __repr__(self) -> str:
        return str(self.table)


def estimate_rate(
    draw: Draw,
    *,
    sizes: Iterable[int],
    log_power: float | None = None,
    replicates: int | None = None,
    rng: Seed = None,
) -> RateEstimate:
    """Estimate b, where the error `draw(rng, n)` is of order n^b (log n)^`log_power`.

    The typical error at a size is a trimmed geometric mean of |error|, which needs no moments.
    Feasible sizes cannot identify a log factor: with `log_power=None` the interval allows for a
    power in {0, ±1/2, ±1}, and `log_power=0` narrows it. The interval assumes that the leading
    term dominates at the largest size; it refutes nothing.

    By default each size gets from 100 to a million `replicates`, by the random numbers one uses.
    """
    sizes = _validate_sizes(sizes)
    if log_power is not None:
        log_power = require_real("log_power", log_power)
    if replicates is not None:
        replicates = require_integer("replicates", replicates, least=PILOT_REPLICATES)
    if not callable(draw):
        raise InputError(f"draw must be a function of (rng, n), got {draw!r:.60}")
    seed = int((stream("rate") if rng is None else make_generator(rng)).integers(2**63))
    return _fit_estimate(sizes, measure_errors(draw, sizes, replicates, seed), log_power)


def _fit_estimate(
    sizes: tuple[int, ...], measurements: Measurements, log_power: float | None
) -> RateEstimate:
    log_errors, standard_errors = curve = measurements.typical_error
    n = np.array(sizes, dtype=float)
    steps = np.diff(np.log(n))
    slopes = np.diff(log_errors) / steps
    fit = fit_power_law(n, curve, log_power, measurements.spread)
    return RateEstimate(
        exponent=fit.exponent if fit else float(slopes[-1]),
        interval=fit.interval if fit else (-math.inf, math.inf),
        log_power=log_power,
        sizes=sizes,
        fitted_sizes=sizes[fit.first_index :] if fit else (),
        replicates=measurements.counts,
        errors=tuple(np.exp(log_errors).tolist()),
        relative_standard_errors=tuple(standard_errors.tolist()),
        local_slopes=tuple(slopes.tolist()),
        local_slope_standard_errors=tuple(
            (np.hypot(standard_errors[1:], standard_errors[:-1]) / steps).tolist()
        ),
        _measurements=measurements,
    )


def _validate_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise InputError(f"sizes must be a sequence of integers, got {sizes!r:.60}")
    distinct = sorted({require_integer("each of sizes", n, least=2) for n in sizes})
    if len(distinct) < MIN_SIZE_COUNT:
        raise InputError(f"sizes needs at least {MIN_SIZE_COUNT} distinct values, got {distinct}")
    return tuple(distinct)


def _build_series(label: str, style: Any, *columns: Values) -> Series:
    x, y, *limits = (column.tolist() for column in columns)
    low, high = limits or (None, None)
    return Series(label, x, y, low, high, style)

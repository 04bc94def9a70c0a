"""Performance measures of an estimator, each with its Monte Carlo standard error.

The formulas are those of Morris, White and Crowther (2019, Statistics in Medicine 38, 2074-2102,
Table 6). The RMSE's standard error follows from the MSE's by the delta method.
"""

import math
from typing import NamedTuple

import numpy as np

from ratecheck.montecarlo._replicates import Values


class Measure(NamedTuple):
    """A Monte Carlo estimate. A field is None if there are too few replicates to compute it."""

    value: float | None
    standard_error: float | None


def compute_mean(values: Values) -> Measure:
    """The sample mean and its standard error."""
    with np.errstate(all="ignore"):
        mean = float(values.mean()) if values.size else None
        if values.size < 2:
            return Measure(mean, None)
        deviation = (values - values[0]).std(ddof=1)  # Exactly 0 for a constant sample.
    return Measure(mean, float(deviation) / math.sqrt(values.size))


def compute_rmse(errors: Values) -> Measure:
    """The root mean square of `errors` and its standard error."""
    mse, standard_error = compute_mean(errors**2)
    if not mse:
        return Measure(mse, standard_error)
    rmse = math.sqrt(mse)
    return Measure(rmse, None if standard_error is None else standard_error / (2 * rmse))


def compute_coverage(errors: Values, half_widths: Values) -> Measure:
    """The fraction of intervals that contain the true value. A NaN half-width contains nothing."""
    if not errors.size:
        return Measure(None, None)
    coverage = float(np.mean(np.abs(errors) <= half_widths))
    return Measure(coverage, math.sqrt(coverage * (1 - coverage) / errors.size))

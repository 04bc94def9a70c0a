"""Assertions that check an implementation against the theory."""

lazy from ratecheck.testing._accuracy import assert_attains_accuracy
lazy from ratecheck.testing._assertions import (
    assert_convergence_rate,
    assert_converges,
    assert_mean,
    assert_not_worse,
    assert_probability,
    assert_quantile,
    assert_same_distribution,
    assert_stationary,
    assert_valid_pvalues,
)
lazy from ratecheck.testing._rate import assert_attains_rate

__all__ = [
    "assert_attains_accuracy",
    "assert_attains_rate",
    "assert_convergence_rate",
    "assert_converges",
    "assert_mean",
    "assert_not_worse",
    "assert_probability",
    "assert_quantile",
    "assert_same_distribution",
    "assert_stationary",
    "assert_valid_pvalues",
]

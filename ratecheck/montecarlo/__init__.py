"""Checks of random quantities at a stated false-alarm level, regime search and sweeps."""

lazy from ratecheck.montecarlo._distributions import same_distribution
lazy from ratecheck.montecarlo._estimation._rare import (
    ProbabilityEstimate,
    estimate_rare_probability,
    refute_tail_bound,
)
lazy from ratecheck.montecarlo._estimation._rate import RateEstimate, estimate_rate
lazy from ratecheck.montecarlo._estimation._threshold import ThresholdEstimate, find_threshold
lazy from ratecheck.montecarlo._limits import converges_in_probability
lazy from ratecheck.montecarlo._means import mean, probability, quantile
lazy from ratecheck.montecarlo._orders import order_in_probability
lazy from ratecheck.montecarlo._paired import not_worse
lazy from ratecheck.montecarlo._pvalues import valid_pvalues
lazy from ratecheck.montecarlo._search import across
lazy from ratecheck.montecarlo._stationarity import stationary
lazy from ratecheck.montecarlo._streams import allot, keyed_generator, stream
lazy from ratecheck.montecarlo._sweep._outcomes import Sweep
lazy from ratecheck.montecarlo._sweep._runner import read_sweep, replay, sweep

__all__ = [
    "ProbabilityEstimate",
    "RateEstimate",
    "Sweep",
    "ThresholdEstimate",
    "across",
    "allot",
    "converges_in_probability",
    "estimate_rare_probability",
    "estimate_rate",
    "find_threshold",
    "keyed_generator",
    "mean",
    "not_worse",
    "order_in_probability",
    "probability",
    "quantile",
    "read_sweep",
    "refute_tail_bound",
    "replay",
    "same_distribution",
    "stationary",
    "stream",
    "sweep",
    "valid_pvalues",
]

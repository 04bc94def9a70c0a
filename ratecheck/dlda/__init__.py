"""Distributed linear discriminant analysis (Li and Zhao, 2022)."""

lazy from ratecheck.dlda import strategies
lazy from ratecheck.dlda._accuracy import rule_accuracy
lazy from ratecheck.dlda._estimator import DistributedLDA
lazy from ratecheck.dlda._fit import Rule, fit
lazy from ratecheck.dlda._machines import Traffic
lazy from ratecheck.dlda._prediction import (
    Moments,
    predicted_accuracy,
    predicted_moments,
    prediction_allowance,
)
lazy from ratecheck.dlda._regime import Population, Regime, random_covariance
lazy from ratecheck.dlda._samplers import RuleDraws, simulate_accuracy, simulate_rule
lazy from ratecheck.dlda._scores import log_odds
lazy from ratecheck.dlda._theory import (
    deterministic_equivalent,
    equivalent_scale,
    limit_accuracy,
    relative_efficiency,
)
lazy from ratecheck.dlda._weights import METHODS
lazy from ratecheck.dlda._wishart import sample_wishart

__all__ = [
    "METHODS",
    "DistributedLDA",
    "Moments",
    "Population",
    "Regime",
    "Rule",
    "RuleDraws",
    "Traffic",
    "deterministic_equivalent",
    "equivalent_scale",
    "fit",
    "limit_accuracy",
    "log_odds",
    "predicted_accuracy",
    "predicted_moments",
    "prediction_allowance",
    "random_covariance",
    "relative_efficiency",
    "rule_accuracy",
    "sample_wishart",
    "simulate_accuracy",
    "simulate_rule",
    "strategies",
]

"""Asymptotic series with remainders, and the limits and eventual signs that follow from them."""

lazy from ratecheck.certificates.series._coefficients import (
    InsufficientOrderError,
    OscillationError,
    UndecidedSignError,
)
lazy from ratecheck.certificates.series._expansion import Expansion, Path, compute_limit
lazy from ratecheck.certificates.series._periodic import Subsequence
lazy from ratecheck.certificates.series._scale import SLOW_DEPTH, Monomial
lazy from ratecheck.certificates.series._series import Series

__all__ = [
    "SLOW_DEPTH",
    "Expansion",
    "InsufficientOrderError",
    "Monomial",
    "OscillationError",
    "Path",
    "Series",
    "Subsequence",
    "UndecidedSignError",
    "compute_limit",
]

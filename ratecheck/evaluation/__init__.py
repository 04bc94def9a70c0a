"""Exact, ball, interval and Taylor values of a tree. Standard library and FLINT only."""

lazy from ratecheck.evaluation._bounds import bound_below, get_center
lazy from ratecheck.evaluation._intervals import Box, Interval, enclose
lazy from ratecheck.evaluation._point import compute_sign, decide, evaluate
lazy from ratecheck.evaluation._program import estimate_cost
lazy from ratecheck.evaluation._taylor import compute_taylor_coefficients
lazy from ratecheck.evaluation._values import (
    Point,
    UndefinedError,
    UnsupportedError,
    Value,
    get_sign,
    to_fraction,
    use_precision,
)

__all__ = [
    "Box",
    "Interval",
    "Point",
    "UndefinedError",
    "UnsupportedError",
    "Value",
    "bound_below",
    "compute_sign",
    "compute_taylor_coefficients",
    "decide",
    "enclose",
    "estimate_cost",
    "evaluate",
    "get_center",
    "get_sign",
    "to_fraction",
    "use_precision",
]

"""Scalar formulas that several claims share."""

from typing import Any

lazy import sympy

from ratecheck import dlda


def compute_inflation(nu: Any, p: Any) -> Any:
    """g = E‖Hx‖²/‖EHx‖² for an inverse Wishart matrix H with ν degrees of freedom."""
    return (nu - 1) * (nu - p - 1) / ((nu - p) * (nu - p - 3))


def build_limit_accuracy(method: str, c: Any) -> Any:
    """The library's own formula for a limit, in the symbols `prior` and `delta`."""
    prior, delta = sympy.symbols("prior delta", positive=True)
    return dlda.limit_accuracy(method, prior=prior, delta=delta, c=c)

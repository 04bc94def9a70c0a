"""The probability that a linear rule classifies a new point correctly.

Class 1 is y = 1, with prior π₁ and mean μ₁; the paper's class 2 is y = 0. A rule picks class 1 when
w'x + b > 0. With μ_d = μ₁ − μ₂, μₐ = (μ₁ + μ₂)/2 and L = log(π₂/π₁), its accuracy depends on three
numbers: the separation M = w'μ_d, the variance Q = w'Σw and the threshold T = −(b + w'μₐ).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ratecheck.dlda._layout import read_model
from ratecheck.errors import InputError
from ratecheck.formulas import Arguments, Quantity

# Rounding errors may grow by this much before float64 has fewer than 12 digits left.
_MAX_AMPLIFICATION = 2_000


class _Functions(NamedTuple):
    """The functions that the accuracy is written in, so that one text serves NumPy and SymPy."""

    normal_cdf: Callable[[Any], Any]
    sqrt: Callable[[Any], Any]
    log_odds: Callable[[Any], Any]


_FLOAT = _Functions(special.ndtr, np.sqrt, lambda prior: -special.logit(prior))


def _build_symbolic_functions() -> _Functions:
    from sympy import erfc, log, sqrt

    return _Functions(lambda x: erfc(-x / sqrt(2)) / 2, sqrt, lambda x: log((1 - x) / x))


def compute_accuracy(
    *,
    separation: Quantity,
    variance: Quantity,
    drift: Quantity,
    prior: Quantity,
    shrinkage: Quantity = 1,
    digits: int | None = None,
) -> Quantity:
    """π₁Φ((M/2 − T)/√Q) + π₂Φ((M/2 + T)/√Q) at the threshold T = shrinkage·L + drift."""

    def make_formula(f: Callable[[], _Functions]) -> Callable[..., Any]:
        def evaluate_formula(M: Any, Q: Any, drift: Any, prior: Any, shrinkage: Any) -> Any:
            cdf, sqrt, log_odds = f()
            T = shrinkage * log_odds(prior) + drift
            return prior * cdf((M / 2 - T) / sqrt(Q)) + (1 - prior) * cdf((M / 2 + T) / sqrt(Q))

        return evaluate_formula

    given = {"M": separation, "Q": variance, "drift": drift, "prior": prior, "shrinkage": shrinkage}
    with np.errstate(over="ignore"):
        return Arguments(given, digits).evaluate(
            make_formula(_build_symbolic_functions), make_formula(lambda: _FLOAT)
        )


def rule_accuracy(
    w: Quantity,
    b: Quantity,
    *,
    means: Quantity,
    covariance: Quantity,
    prior: Quantity,
    digits: int | None = None,
) -> Quantity:
    """The exact accuracy of the rule "y = 1 when w'x + b > 0" on two Gaussian classes.

    `means[y]` is the mean of class y, and `prior` is the probability of y = 1. `w` may be a stack
    of rules, with features on its last axis. Where float64 would lose digits to cancellation, as
    with a large offset in the means, the sums are done exactly.
    """
    arguments = read_model(digits, w=w, b=b, means=means, covariance=covariance, prior=prior)
    w, b, means, covariance, prior = (
        arguments[name] for name in ("w", "b", "means", "covariance", "prior")
    )
    _validate_shapes(w, b, means, covariance, prior)
    variance = np.asarray(((w @ covariance) * w).sum(axis=-1))
    constant = np.all(w == 0, axis=-1)
    variance = np.where(constant, 1, variance)
    Arguments({"variance": variance}).require(
        lambda variance: variance > 0, "covariance must give w'x a positive variance"
    )
    answer = compute_accuracy(
        separation=w @ (means[1] - means[0]),
        variance=variance,
        drift=-b - w @ (means[1] + means[0]) / 2,
        shrinkage=0,
        prior=prior,
        digits=digits,
    )
    if constant.any():
        answer = np.where(constant, np.where(b > 0, prior, 1 - prior), answer)
    answer = np.array(answer)
    if not arguments.exact:
        _recompute_exactly(answer, w, b, means, covariance, prior, variance)
    return answer if answer.ndim else answer.item()


def _validate_shapes(w: Any, b: Any, means: Any, covariance: Any, prior: Any) -> None:
    if not w.ndim or not w.shape[-1]:
        raise InputError(f"w must have one entry for each feature, got shape {w.shape}")
    p = w.shape[-1]
    for name, shape, expected in (
        ("means", means.shape, (2, p)),
        ("covariance", covariance.shape, (p, p)),
    ):
        if shape != expected:
            raise InputError(f"{name} must have shape {expected} to match w, got {shape}")
    try:
        np.broadcast_shapes(w.shape[:-1], b.shape, prior.shape)
    except ValueError:
        raise InputError(
            f"b and prior must broadcast with the rules in w, got shapes {b.shape}, {prior.shape} "
            f"and {w.shape}"
        ) from None


def _recompute_exactly(
    answer: NDArray[Any], w: Any, b: Any, means: Any, covariance: Any, prior: Any, variance: Any
) -> None:
    """Overwrite the entries of `answer` whose rounding errors could reach the twelfth digit."""
    scores = (w @ means.T + b[..., None]) / np.sqrt(variance)[..., None]
    score_terms = (abs(w) @ abs(means).T + abs(b)[..., None]) / np.sqrt(variance)[..., None]
    variance_terms = (w**2 @ covariance**2 * w**2).sum(axis=-1) ** 0.5 / variance
    score_errors = score_terms + abs(scores) * variance_terms[..., None]
    doubtful = (np.exp(-(scores**2) / 2) * score_errors).sum(-1) > _MAX_AMPLIFICATION * answer
    w = np.broadcast_to(w, (*answer.shape, w.shape[-1]))
    b, prior = np.broadcast_to(b, answer.shape), np.broadcast_to(prior, answer.shape)
    for index in map(tuple, np.argwhere(doubtful & w.any(axis=-1))):
        answer[index] = rule_accuracy(
            w[index], b[index], means=means, covariance=covariance, prior=prior[index], digits=17
        )

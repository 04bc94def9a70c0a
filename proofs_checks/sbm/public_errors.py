"""The binomial probabilities and exact errors of `ratecheck.sbm`, against sums in mpmath."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

lazy import mpmath

from proofs_checks._forms import FLOATS, NUMERIC, Point, check_forms
from proofs_checks.sbm import suite
from proofs_checks.sbm.public_formulas import (
    compute_divergence,
    draw_float_points,
    draw_points,
    find_maximiser,
    formula_claim,
)
from ratecheck import Result, all_of, montecarlo, sbm


def compute_pmf(k: int, n: int, p: Any) -> Any:
    return mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k)


def sum_lower_tail(k: int, n: int, p: Any) -> Any:
    """P(X ≤ k) for k below the mean, summed downwards until the terms are negligible."""
    total = term = compute_pmf(k, n, p)
    while term > 1e-16 * total:
        term *= k * (1 - p) / ((n - k + 1) * p)
        total, k = total + term, k - 1
    return total


def compute_log_cdf(k: int, n: int, p: Any) -> Any:
    if k < n * p:
        return mpmath.log(sum_lower_tail(k, n, p))
    return mpmath.log1p(-sum_lower_tail(n - k - 1, n, 1 - p))


@suite.claim(
    "api.binomial",
    place="(S6.16)",
    latex=r"\log \sum_{j \le k} \binom{n}{j} p^j (1-p)^{n-j}",
    given="n from 8 to 90,000, and k up to 12 standard deviations from the mean, to 11 digits",
    origin="extension",
)
def check_binomial() -> Result:
    """`log_binomial_pmf`, `log_binomial_at_most` and `log_binomial_at_least` are the logarithms of
    the binomial probability and of its sums."""
    rng = montecarlo.stream()
    points: list[Point] = []
    for size in 8, 30, 2000, 60_000:
        n, p = int(size * rng.uniform(1, 1.5)), rng.uniform(0.3, 0.45)
        counts = {round(n * p + z * (n * p * (1 - p)) ** 0.5) for z in (-12, -1.5, 2, 12)}
        points += [{"k": min(max(k, 0), n), "n": n, "p": p} for k in sorted(counts)]
    definitions = {
        sbm.log_binomial_pmf: lambda k, n, p: mpmath.log(compute_pmf(k, n, p)),
        sbm.log_binomial_at_most: compute_log_cdf,
        sbm.log_binomial_at_least: lambda k, n, p: compute_log_cdf(n - k, n, 1 - p),
    }
    return all_of({f.__name__: check_forms(f, d, points, FLOATS) for f, d in definitions.items()})


@cache
def enumerate_likelihoods(trials: int, p: Any, q: Any) -> list[tuple[Any, Any]]:
    """The probability of each count of edges, for a member and for a background node."""
    return [(compute_pmf(k, trials, p), compute_pmf(k, trials, q)) for k in range(trials + 1)]


def compute_testing_error(n1: int, n2: int, p: Any, q: Any) -> Any:
    return mpmath.log(sum(map(min, enumerate_likelihoods(n1, p, q))))


def compute_rule_error(n1: int, n2: int, p: Any, q: Any, *, use_prior: bool) -> Any:
    weight = n2 if use_prior else n1
    missed = sum(a for a, b in enumerate_likelihoods(n1 - 1, p, q) if n1 * a <= weight * b)
    admitted = sum(b for a, b in enumerate_likelihoods(n1, p, q) if n1 * a > weight * b)
    return mpmath.log((n1 * missed + n2 * admitted) / (n1 + n2))


def compute_sharp_error(n1: int, n2: int, p: Any, q: Any) -> Any:
    L, B, t = mpmath.log(p / q), mpmath.log((1 - q) / (1 - p)), find_maximiser(p, q)
    theta = B / (L + B)

    def approximate_tail(m: int, tilt: Any, round_count: Callable[[Any], Any]) -> Any:
        distance = abs(round_count(m * theta) - m * theta)
        spread = mpmath.sqrt(2 * mpmath.pi * m * theta * (1 - theta))
        exponent = m * compute_divergence(t, p, q) + tilt * distance
        return mpmath.exp(-exponent) / ((1 - mpmath.exp(-tilt)) * spread)

    missed = approximate_tail(n1 - 1, t * (L + B), mpmath.floor)
    admitted = approximate_tail(n1, (1 - t) * (L + B), mpmath.ceil)
    return mpmath.log((n1 * missed + n2 * admitted) / (n1 + n2))


@formula_claim(
    "api.oracles",
    place="(3.12), (S6.16)",
    latex=r"\sum_k \min\{\mathbb{P}_p(k), \mathbb{P}_q(k)\}",
)
def check_oracles() -> Result:
    """The exact errors of the optimal test, of rule (3.12) and of the Bayes oracle are sums over
    the counts of edges at which each errs. `log_sharp_error` is the Bahadur-Rao formula."""
    small = draw_points(n1=(4, 9), n2=(9, 14))[1::3]
    sweep = draw_float_points(8, n1=(20, 40), n2=(10, 60))
    # At p = 1 - q, the likelihood ratio of a count can equal the prior odds.
    ties: list[Point] = [{"n1": 4, "n2": n2, "p": 0.75, "q": 0.25} for n2 in (4, 12)]
    cases: dict[str, tuple[Any, Any, list[Point]]] = {
        "test": (lambda n1, n2, **at: sbm.log_testing_error(n1, **at), compute_testing_error, ties),
        "rule (3.12)": (sbm.log_known_error, partial(compute_rule_error, use_prior=False), ties),
        "Bayes": (sbm.log_bayes_error, partial(compute_rule_error, use_prior=True), ties),
        "Bahadur-Rao": (sbm.log_sharp_error, compute_sharp_error, []),
    }
    parts = {}
    for name, (function, definition, boundary) in cases.items():
        parts[name] = check_forms(function, definition, small)
        parts[f"{name}, each branch"] = check_forms(function, definition, sweep + boundary, NUMERIC)
    return all_of(parts)

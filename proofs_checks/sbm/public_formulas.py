"""Each public formula of `ratecheck.sbm` against its definition, which shares no code with it."""

import math
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
lazy import mpmath

from proofs_checks._forms import (
    FLOATS,
    FORMS,
    TESTED,
    Point,
    PublicFormula,
    check_forms,
    get_point_count,
)
from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL, ORDERED, make_symbols
from proofs_checks.sbm._shared_steps import T_STAR_IS_BEST
from proofs_checks.sbm.lemma8 import (
    DECOMPOSITION,
    ENTRIES,
    EXAMPLE,
    GAP,
    MATRIX,
    SPECTRAL_DECOMPOSITION,
)
from ratecheck import Proposition, Result, all_of, follows, montecarlo, sbm
from ratecheck.prove import Derivation
from ratecheck.prove.hints import use_lemma

formula_claim = partial(suite.claim, given=[ORDERED, FORMS], origin="extension")
proved_formula_claim = partial(
    suite.claim, given=TESTED, origin="extension", expect="proved", formal=True
)

DIVERGENCE, INFORMATION = follows("I_t == -log(f)"), follows("I_star == -log(u_star + v_star)")


def draw_points(**ranges: tuple[Any, Any]) -> list[Point]:
    """Points with p/q near 1, moderate and large in turn."""
    rng = montecarlo.stream("points")
    points: list[Point] = []
    for index in range(get_point_count()):
        log_delta = rng.uniform(*[(-6, -3), (-0.5, 1), (2, 6)][index % 3])
        p = rng.uniform(0.1, 0.9) / (1000 if index % 4 == 3 else 1)
        points.append({"p": p, "q": p / (1 + 10**log_delta), **draw_arguments(rng, ranges)})
    return points


def draw_float_points(count: int, **ranges: tuple[Any, Any]) -> list[Point]:
    """Points for the float forms, which branch on p/q, on q > 1/2 and on their other arguments."""
    rng = montecarlo.stream("float points")
    points: list[Point] = []
    for index, log_odds_ratio in enumerate(np.geomspace(1e-3, 10, count).tolist()):
        p = rng.uniform(0.6, 0.95) if index % 2 else rng.uniform(0.02, 0.5)
        q = p / (p + (1 - p) * math.exp(log_odds_ratio))
        points.append({"p": p, "q": q, **draw_arguments(rng, ranges)})
    return points


def draw_arguments(rng: np.random.Generator, ranges: dict[str, tuple[Any, Any]]) -> Point:
    """A value in each range. An integer range gives an integer."""
    return {
        name: int(rng.integers(low, high)) if isinstance(low, int) else rng.uniform(low, high)
        for name, (low, high) in ranges.items()
    }


def compute_divergence(t: Any, p: Any, q: Any) -> Any:
    return -mpmath.log(q**t * p ** (1 - t) + (1 - q) ** t * (1 - p) ** (1 - t))


def find_maximiser(p: Any, q: Any) -> Any:
    """The stationary point of the concave I_t, by root finding and not from (3.11)."""

    def compute_slope(t: Any) -> Any:
        edge, no_edge = q / p, (1 - q) / (1 - p)
        return p * edge**t * mpmath.log(edge) + (1 - p) * no_edge**t * mpmath.log(no_edge)

    return mpmath.findroot(compute_slope, (0, 1), solver="ridder")


def compute_information(p: Any, q: Any) -> Any:
    return compute_divergence(find_maximiser(p, q), p, q)


@proved_formula_claim("api.t-star", place="(3.11)")
def state_t_star() -> Proposition:
    """The formula of `t_star` is the point at which I_t is largest."""
    is_maximum = follows(
        "at_t <= at_t_star", "at_t == I_t", "at_t_star == I_star", T_STAR_IS_BEST, free="I_t I_star"
    )
    return PublicFormula(
        Proposition(MODEL.where(at_t="-log(f)", at_t_star="-log(u_star + v_star)"), is_maximum),
        lambda: check_forms(sbm.t_star, find_maximiser, draw_points()),
    )


@proved_formula_claim("api.information", place="(3.11)")
def state_information() -> Proposition:
    """The formula of `chernoff_divergence` is I_t, and `chernoff_information`'s is its maximum."""
    maximum = Proposition(MODEL, DIVERGENCE, INFORMATION, T_STAR_IS_BEST)
    return PublicFormula(maximum, compare_information_forms)


def compare_information_forms() -> Result:
    sweep = draw_float_points(24, t=(-3.0, 4.0))
    sweep += [{**point, "p": point["q"], "q": point["p"]} for point in sweep]
    divergence = partial(check_forms, sbm.chernoff_divergence, compute_divergence)
    information = partial(check_forms, sbm.chernoff_information, compute_information)
    return all_of(
        {
            "I_t": divergence(draw_points(t=(-1.0, 2.0))),
            "I_t, each branch": divergence(sweep, FLOATS),
            "I_t*": information(draw_points()),
            "I_t*, each branch": information(draw_float_points(8), FLOATS),
        }
    )


@proved_formula_claim("api.bound", place="(S6.18)")
def state_bound() -> Proposition:
    """The formula of `log_error_bound` is -βn times the maximum of I_t."""
    sizes = MODEL.where("n > 0", "0 < beta < 1", b=sbm.log_error_bound(*make_symbols("n beta p q")))
    return PublicFormula(
        Proposition(sizes, follows("b/(beta*n) == -I_star"), T_STAR_IS_BEST),
        lambda: check_forms(
            sbm.log_error_bound,
            lambda n, beta, p, q: -beta * n * compute_information(p, q),
            draw_points(n=(10.0, 1e4), beta=(0.05, 0.9)),
        ),
    )


@proved_formula_claim("api.spectrum", place="Lemma 8")
def state_spectrum() -> Proposition:
    """The formulas of `spectrum` are the two largest eigenvalues of the n × n mean matrix, and the
    squared difference between the two groups' entries of its leading eigenvector."""
    lemmas = use_lemma(SPECTRAL_DECOMPOSITION), use_lemma(Proposition(ENTRIES, GAP))
    spectrum = Derivation(MATRIX, f"{DECOMPOSITION} and {GAP}", *lemmas, example=EXAMPLE)
    return PublicFormula(spectrum, compare_spectrum_forms)


def compare_spectrum_forms() -> Result:
    def decompose_mean_matrix(n1: int, n2: int, p: Any, q: Any) -> Any:
        nodes = range(n1 + n2)
        mean = mpmath.matrix([[p if max(i, j) < n1 else q for j in nodes] for i in nodes])
        values, vectors = mpmath.eigsy(mean)
        last = nodes[-1]
        return values[last], values[last - 1], (vectors[0, last] - vectors[last, last]) ** 2

    # The float form branches on the sign of x̃ = (n₁p - n₂q)/2, which is negative at the first.
    points = [{"n1": 2, "n2": 5, "p": 0.4, "q": 0.3}, *draw_points(n1=(1, 5), n2=(1, 5))]
    return check_forms(lambda **at: astuple(sbm.spectrum(**at)), decompose_mean_matrix, points)

"""Binomial tails and the oracles' errors, against sums of fractions and Arb."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from scipy.special import expit

from ratecheck import InputError, sbm

ERRORS = [sbm.log_known_error, sbm.log_bayes_error]


def approx_twelve_digits(expected):
    return pytest.approx(float(expected), rel=1e-12, abs=1e-300)


def compute_pmf(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def compute_log(fraction):
    with mpmath.workdps(400):
        return mpmath.log(mpmath.mpf(fraction.numerator) / fraction.denominator)


def enumerate_error(n1, n2, p, q, weights):
    def is_assigned_to_community(m):
        return [
            weights[0] * a > weights[1] * b
            for a, b in zip(compute_pmf(m, p), compute_pmf(m, q), strict=True)
        ]

    missed = sum(
        x
        for x, join in zip(compute_pmf(n1 - 1, p), is_assigned_to_community(n1 - 1), strict=True)
        if not join
    )
    admitted = sum(
        x for x, join in zip(compute_pmf(n1, q), is_assigned_to_community(n1), strict=True) if join
    )
    return compute_log(Fraction(n1 * missed + n2 * admitted, n1 + n2))


def test_tails_neither_underflow_nor_round_to_zero():
    assert sbm.log_binomial_at_least(4000, 5000, 0.1) == approx_twelve_digits(-6817.921939123673)
    assert sbm.log_binomial_at_most(10, 5000, 0.5) == approx_twelve_digits(-3395.675383951271)
    assert sbm.log_binomial_at_most(90, 100, 0.1) == pytest.approx(-7.45051252713e-80, 1e-11, 0)


@pytest.mark.parametrize("p", [1e-30, 1e-3, 0.3, 0.5, 1 - 2**-40])
@pytest.mark.parametrize("n", [1, 7, 60])
def test_small_binomial_probabilities_match_exact_values(n, p):
    masses = compute_pmf(n, Fraction(p))
    for k in range(n + 1):
        assert sbm.log_binomial_pmf(k, n, p) == approx_twelve_digits(compute_log(masses[k]))
        assert sbm.log_binomial_at_most(k, n, p) == approx_twelve_digits(
            compute_log(sum(masses[: k + 1]))
        )
        assert sbm.log_binomial_at_least(k, n, p) == approx_twelve_digits(
            compute_log(sum(masses[k:]))
        )


def test_impossible_and_certain_counts_have_probability_zero_and_one():
    counts = np.arange(-1, 4)
    for n, p, only in (2, 0.0, 0), (2, 1.0, 2), (0, 0.3, 0):
        assert list(np.exp(sbm.log_binomial_pmf(counts, n, p))) == list(counts == only)
        assert list(np.exp(sbm.log_binomial_at_most(counts, n, p))) == list(counts >= only)
        assert list(np.exp(sbm.log_binomial_at_least(counts, n, p))) == list(counts <= only)


def test_binomial_at_maximum_size_is_symmetric():
    n = 10**15 - 1
    assert sbm.log_binomial_at_most(n // 2, n, 0.5) == approx_twelve_digits(math.log(0.5))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((0.5, 3, 0.5), "k must"), ((1, -3, 0.5), "n must"), ((1, 3, 1.5), "p must")],
)
def test_invalid_binomial_raises_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        sbm.log_binomial_at_least(*arguments)


# 0.75 and 0.25 tie exactly. The floats 0.7 and 0.3 miss a tie by a rounding error.
@pytest.mark.parametrize(
    ("p", "q"), [(0.3, 0.1), (0.75, 0.25), (0.7, 0.3), (0.1 + 1e-15, 0.1), (1 - 1e-9, 1 - 1e-8)]
)
@pytest.mark.parametrize(("n1", "n2"), [(1, 10**9), (10, 30), (21, 7), (20, 20)])
def test_errors_match_enumeration(n1, n2, p, q):
    exact = Fraction(p), Fraction(q)
    for function, weights in zip(ERRORS, [(1, 1), (n1, n2)], strict=True):
        expected = enumerate_error(n1, n2, *exact, weights)
        assert function(n1, n2, p, q) == approx_twelve_digits(expected)
        assert abs(function(n1, n2, p, q, digits=30) - expected) < 1e-30 * abs(expected)
    least = sum(map(min, compute_pmf(n1, exact[0]), compute_pmf(n1, exact[1]), strict=False))
    assert sbm.log_testing_error(n1, p, q) == approx_twelve_digits(compute_log(least))


def test_floats_keep_twelve_digits_over_wide_sweep():
    rng = np.random.default_rng(0)
    for _ in range(150):
        logit = rng.uniform(rng.choice([-600, -20, -3]), rng.choice([3, 30]))
        p, q = expit([logit, logit - 10 ** rng.uniform(rng.choice([-14, -2]), 1.5)])
        if q < p:
            n1, n2 = np.floor(10 ** rng.uniform(0, np.log10(min(1e15, 1e6 / (p * (1 - q)))), 2))
            for function in ERRORS:
                assert function(n1, n2, p, q) == approx_twelve_digits(function(n1, n2, p, q, 15))
            least = sbm.log_testing_error(n1, p, q, 15)
            assert sbm.log_testing_error(n1, p, q) == approx_twelve_digits(least)


@pytest.mark.parametrize("function", [*ERRORS, sbm.log_sharp_error])
def test_float_ball_and_symbolic_forms_agree(function):
    p, q = sympy.symbols("p q", positive=True)
    expression = function(12, 30, p, q).subs({p: sympy.S.Half, q: sympy.Rational(1, 8)})
    assert function(12, 30, 0.5, 0.125) == approx_twelve_digits(expression.doit())
    assert function(12, 30, 0.5, 0.125) == approx_twelve_digits(function(12, 30, "1/2", "1/8", 20))


def test_sharp_approximation_converges_to_exact_error():
    n1 = np.array([10**3, 10**4, 10**5])
    excess = sbm.log_sharp_error(n1, 3 * n1, 0.3, 0.1) - sbm.log_known_error(n1, 3 * n1, 0.3, 0.1)
    assert np.all((excess > 0) & (excess < 1 / (n1 * sbm.chernoff_information(0.3, 0.1))))

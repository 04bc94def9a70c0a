import math
from contextlib import suppress

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.series import (
    Expansion,
    InsufficientOrderError,
    Path,
    UndecidedSignError,
    compute_limit,
)
from ratecheck.certificates.terms import Field, NotApplicableError, build_expression, translate
from ratecheck.errors import InputError
from ratecheck.evaluation import evaluate
from ratecheck.parsing import parse_expression, parse_statement
from ratecheck.runtime.budget import Budget


def get_limit(text, endpoint, side, conditions=(), lengths=(1, 2, 4, 8, 16)):
    """The limit in x, and a function that converts a text to a term."""
    scope = Scope(Field(Budget()))
    for condition in conditions:
        scope.assume(scope.translate(parse_statement(condition, is_open=True)))

    def parse_term(source):
        return translate(parse_expression(source, is_open=True), scope.normalizer)

    point = endpoint and parse_term(endpoint)
    for length in lengths[:-1]:
        with suppress(InsufficientOrderError):
            return compute_limit(
                scope.normalizer, parse_term(text), "x", point, side, length
            ), parse_term
    return compute_limit(
        scope.normalizer, parse_term(text), "x", point, side, lengths[-1]
    ), parse_term


@pytest.mark.parametrize(
    ("text", "endpoint", "side", "expected"),
    [
        ("x*log(x)", "0", -1, "0"),
        ("(1 + a/x)^x", None, 1, "exp(a)"),
        ("(tan(x) - sin(x))/x^3", "0", 1, "1/2"),
        ("(x^a - 1)/(x - 1)", "1", 1, "a"),
        ("1/(x - a)", "a", 1, -math.inf),
        ("1/(x - a)", "a", -1, math.inf),
        ("sqrt(x^2 + x) + x", None, -1, "-1/2"),
        ("loggamma(x) - (x - 1/2)*log(x) + x", None, 1, "log(2*pi)/2"),
        ("x*(log(x) - digamma(x))", None, 1, "1/2"),
        ("x^3*(trigamma(x) - 1/x - 1/(2*x^2))", None, 1, "1/6"),
        ("gamma(x) - 1/x", "0", 1, "-EulerGamma"),
        ("digamma(x) + 1/x", "0", -1, "-EulerGamma"),
        ("x^2*(1 - sqrt(pi)*x*exp(x^2)*erfc(x))", None, 1, "1/2"),
        ("(2 - erfc(x))*x*exp(x^2)", None, -1, "-1/sqrt(pi)"),
        ("x*(x*exp(-x)*Ei(x) - 1)", None, -1, "1"),
        ("Ei(x) - log(-x)", "0", 1, "EulerGamma"),
        ("zeta(x) - 1/(x - 1)", "1", 1, "EulerGamma"),
        ("(zeta(x) - 1)*2^x", None, 1, "1"),
        ("x*(atan(x) + pi/2)", None, -1, "-1"),
        ("acos(x)/sqrt(1 - x)", "1", 1, "sqrt(2)"),
        ("floor(x)", "2", 1, "1"),
        ("floor(x)", "2", -1, "2"),
        ("floor(x)/x + sin(x)/x", None, 1, "1"),
        ("x*(2 + sin(x))", None, 1, math.inf),
        ("abs(x)/x", "0", 1, "-1"),
        ("x^a/log(x)", None, 1, math.inf),
    ],
)
def test_series_limit_matches_known_value(text, endpoint, side, expected):
    limit, convert = get_limit(text, endpoint, side, ["a > 0"])
    assert limit == (expected if isinstance(expected, float) else convert(expected))


@pytest.mark.parametrize(
    "text", ["sin(x)", "x*sin(x)", "x - floor(x)", "x*sin(x)^2", "x^sin(x)", "2 + cos(x)", "tan(x)"]
)
def test_oscillation_has_no_limit(text):
    with pytest.raises(NotApplicableError):
        get_limit(text, None, 1)


@pytest.mark.parametrize("text", ["a*x", "x^a", "exp(a*x)", "1/(a*x + 1)"])
def test_nonstrict_sign_does_not_decide_limit(text):
    with pytest.raises(UndecidedSignError):
        get_limit(text, None, 1, ["a >= 0"])


def test_insufficient_series_order_is_reported():
    with pytest.raises(InsufficientOrderError):
        get_limit("(x - sin(x))/x^3", "0", 1, lengths=[1])


FUNCTIONS = [
    *(f"{name}({{}})" for name in ("log", "sqrt", "atan", "erfc", "Ei", "loggamma", "digamma")),
    *("trigamma({})", "polygamma(3, {})", "zeta(1 + {})", "abs(1 - {})", "{}^(-2/3)", "(-{})"),
    *("exp(1/{})", "sin(1/{})", "cos(1/{})", "asin(1/(1 + {}))", "gamma(1/{} - 2)"),
]
formulas = st.recursive(
    st.sampled_from(["x", "(1/x)", "(2 + 1/x)", "(x + log(x))", "(1/2 + log(x)/x)"]),
    lambda parts: (
        st.builds(str.format, st.sampled_from(FUNCTIONS), parts)
        | st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts)
    ),
    max_leaves=3,
)


def evaluate_monomial(monomial, t):
    product = arb(1)
    for base, exponent in monomial.powers.items():
        if isinstance(base, int):
            logarithm = t
            for _ in range(base + 1):
                logarithm = logarithm.log()
        else:
            logarithm = evaluate_monomial(base, t)
        product *= (logarithm * evaluate(build_expression(exponent), {})).exp()
    return product


def compare_with_value(text, length):
    """Whether the series has a remainder, which then covers its error at a large x."""
    tree, normalizer = parse_expression(text, is_open=True), Scope(Field(Budget())).normalizer
    expansion = Expansion(normalizer, Path("x", None, 1), length, frozenset())
    t = fmpq(10**40)
    with ctx.workprec(3000), suppress(NotApplicableError, InputError):
        if not (value := arb(evaluate(tree, {"x": t}))).is_finite():
            return False
        series = expansion.expand(translate(tree, expansion.normalizer))
        if not series.remainder or expansion.coefficients.ranges:
            return False
        for monomial, coefficient in series.summands:
            value -= evaluate_monomial(monomial, arb(t)) * evaluate(
                build_expression(coefficient), {}
            )
        assert not abs(value) > 10**6 * evaluate_monomial(series.remainder, arb(t)), text
        return True
    return False


def test_remainder_covers_error_of_each_function():
    arguments = ["x", "(1/x)", "(2 + 1/x)", "(-x)"]
    assert sum(compare_with_value(f.format(z), 4) for f in FUNCTIONS for z in arguments) >= 40


@settings(max_examples=100)
@given(formulas, st.integers(1, 5))
def test_remainder_covers_error_of_composition(text, length):
    compare_with_value(text, length)

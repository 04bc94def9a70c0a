"""Algebraic inequalities in several variables: sharp ones are proved, and stronger ones are not."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_certificate
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget

POSITIVE = "a > 0, b > 0, c > 0"
NONNEGATIVE = "a >= 0, b >= 0, c >= 0"
REAL = "a in reals, b in reals, c in reals"

# Each is `greater >= lesser`, with equality somewhere at which the sides are positive.
SHARP_INEQUALITIES = {
    "Schur": ("a^3+b^3+c^3+3*a*b*c", "a*b*(a+b)+b*c*(b+c)+c*a*(c+a)", NONNEGATIVE, []),
    "Iran 1996": ("(a*b+b*c+c*a)*(1/(a+b)^2+1/(b+c)^2+1/(c+a)^2)", "9/4", POSITIVE, []),
    "linear equation": ("4", "a^2*b+b^2*c+c^2*a+a*b*c", NONNEGATIVE, ["a+b+c == 3"]),
    "quadratic equation": ("a*b/c+b*c/a+c*a/b", "3", POSITIVE, ["a^2+b^2+c^2 == 3"]),
    "IMO 1995": ("1/(a^3*(b+c))+1/(b^3*(c+a))+1/(c^3*(a+b))", "3/2", POSITIVE, ["a*b*c == 1"]),
    "rational equation": ("a+b+c", "9", POSITIVE, ["1/a+1/b+1/c == 1"]),
    "inequality constraint": ("1/(1+a*b)+1/(1+b*c)+1/(1+c*a)", "3/2", POSITIVE, ["a+b+c <= 3"]),
    "IMO 1983": (
        "a^3*b+b^3*c+c^3*a",
        "a^2*b^2+b^2*c^2+c^2*a^2",
        POSITIVE,
        ["a+b > c", "b+c > a", "c+a > b"],
    ),
    "box": ("10", "(a+b+c)*(1/a+1/b+1/c)", "a in [1, 2], b in [1, 2], c in [1, 2]", []),
    "IMO 2001": ("a/sqrt(a^2+8*b*c)+b/sqrt(b^2+8*c*a)+c/sqrt(c^2+8*a*b)", "1", POSITIVE, []),
    "squaring": ("sqrt(3*a+b^2)+sqrt(3*b+c^2)+sqrt(3*c+a^2)", "6", NONNEGATIVE, ["a+b+c == 3"]),
    "cube roots": ("6", "(a+7*b)^(1/3)+(b+7*c)^(1/3)+(c+7*a)^(1/3)", NONNEGATIVE, ["a+b+c == 3"]),
    "Minkowski": (
        "sqrt(a^2+a*b+b^2)+sqrt(b^2+b*c+c^2)+sqrt(c^2+c*a+a^2)",
        "sqrt(3)*(a+b+c)",
        NONNEGATIVE,
        [],
    ),
    "Vasc": ("(a^2+b^2+c^2)^2", "3*(a^3*b+b^3*c+c^3*a)", REAL, []),
    "irrational equality point": (
        "2+a*b*c",
        "a*b+b*c+c*a",
        NONNEGATIVE,
        ["a^2+b^2+c^2+a*b*c == 4"],
    ),
    "eliminated variable": ("a+b+c", "a*b+b*c+c*a", NONNEGATIVE, ["a*b+b*c+c*a+a*b*c == 4"]),
    "Motzkin": ("a^4*b^2+a^2*b^4+c^6", "3*a^2*b^2*c^2", REAL, []),
    "roots of variables": ("a+b+c", "sqrt(a*b)+sqrt(b*c)+sqrt(c*a)", NONNEGATIVE, []),
}


def is_proved(statement, domain, conditions=(), work=100_000):
    problem = parse_problem(statement, domain, where=conditions)
    search = ProofSearch(problem, Budget(work))
    certificate = next(filter(None, map(search.run, range(2))), None)
    return certificate is not None and check_certificate(certificate).problem == problem


@pytest.mark.parametrize("name", SHARP_INEQUALITIES)
def test_sharp_inequality_is_proved(name):
    greater, lesser, domain, conditions = SHARP_INEQUALITIES[name]
    assert is_proved(f"{greater} >= {lesser}", domain, conditions)


@pytest.mark.parametrize("name", ["Schur", "linear equation", "Vasc", "cube roots"])
def test_inequality_with_a_larger_constant_is_not_proved(name):
    greater, lesser, domain, conditions = SHARP_INEQUALITIES[name]
    assert not is_proved(f"{greater} >= (1 + 10^-9)*({lesser})", domain, conditions, work=20_000)


def test_cyclic_inequality_of_degree_twelve_is_proved_within_budget():
    statement = "a/(b^3+4) + b/(c^3+4) + c/(d^3+4) + d/(a^3+4) >= 2/3"
    assert is_proved(statement, f"{POSITIVE}, d > 0", ["a+b+c+d == 4"])


def test_strict_inequality_is_proved_only_if_sides_are_never_equal():
    assert is_proved("a^3+b^3+c^3+4*a*b*c > a*b*(a+b)+b*c*(b+c)+c*a*(c+a)", POSITIVE)
    assert not is_proved("a^3+b^3+c^3 > 3*a*b*c", POSITIVE, work=10_000)


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.integers(0, 4)] * 3))
def test_cyclic_sum_of_a_monomial_is_at_most_the_power_sum(exponents):
    i, j, k = exponents
    monomials = f"a^{i}*b^{j}*c^{k} + b^{i}*c^{j}*a^{k} + c^{i}*a^{j}*b^{k}"
    assert is_proved(f"{monomials} <= a^{i + j + k} + b^{i + j + k} + c^{i + j + k}", POSITIVE)


def test_difference_substitution_loads_no_numerical_library():
    code = f"""
import sys
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget
assert ProofSearch(parse_problem("a/(b+c)+b/(c+a)+c/(a+b) >= 3/2", {POSITIVE!r}), Budget()).run(0)
assert not sys.modules.keys() & {{"numpy", "clarabel"}}
"""
    subprocess.run([sys.executable, "-c", code], check=True)

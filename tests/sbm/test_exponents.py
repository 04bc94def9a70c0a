"""The theorems' conditions, against exponents worked out by adding powers of n."""

import itertools
from fractions import Fraction

import pytest
import sympy

import ratecheck
from ratecheck import InputError, sbm

GRID = [Fraction(k, 12) for k in (0, 1, 2, 3, 4, 6, 8, 11)]


def evaluate_comparable_conditions(a, b, c):
    first, upper = 2 * b + 2 * c - a < 1, 3 * b + 2 * c - 2 * a < 1
    third = 4 * b + c - a < 1 and 3 * b + 2 * c - a < 1
    return [first, upper, upper, first, third, first, False]


def evaluate_separated_conditions(a, b, c):
    first, third = a + 2 * c < 1, 3 * a + c < 1 and b + 2 * a + 2 * c < 1
    lower = first and a > 0
    return [first, lower, first, lower, third, first, 2 * a + 4 * b + c < 1 and b > c]


def test_conditions_met_is_correct_on_grid_with_boundaries():
    for a, b, c in itertools.product(GRID, repeat=3):
        if b >= a:
            assert [
                *sbm.conditions_met(a, b, c, "comparable").values()
            ] == evaluate_comparable_conditions(a, b, c)
        if b > 0:
            assert [
                *sbm.conditions_met(a, b, c, "separated").values()
            ] == evaluate_separated_conditions(a, b, c)


def test_floats_are_read_as_decimals():
    # In binary, 0.3 + 2*0.35 is just under 1.
    assert not sbm.conditions_met(0.3, 0.5, 0.35, "separated")["Theorem 1"]


def test_corollary_s1_depends_on_constants():
    # The ratio is C1/((1 - C1)(1 - C2)), which must exceed 2.
    assert sbm.conditions_met(0.1, 0.1, 0, "comparable", c1=0.5, c2=0.51)["Corollary S1"]
    assert not sbm.conditions_met(0.1, 0.1, 0, "comparable", c1=0.5, c2=0.5)["Corollary S1"]


@pytest.mark.parametrize(
    "arguments", [(0.5, 0.25, 0, "comparable"), (1, 1, 0, "separated"), (0, 1, 0, "sparse")]
)
def test_point_outside_domain_raises_input_error(arguments):
    with pytest.raises(InputError):
        sbm.conditions_met(*arguments)


@pytest.mark.parametrize("q", ["p/3", "p - 1/n", "p/n"])
def test_information_has_assumed_order(q):
    information = sbm.chernoff_information(*sympy.symbols("p q", positive=True))
    define = {"I_star": information, "p": "n^(-1/2)", "q": q}
    result = ratecheck.check("I_star == Theta((p - q)^2/p)", define=define)
    assert result.verdict == "proved"

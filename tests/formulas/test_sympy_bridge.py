from fractions import Fraction

import pytest
import sympy as sp

from ratecheck import InputError
from ratecheck.formulas import from_sympy, symbol, to_sympy, value
from ratecheck.parsing import parse_expression

x, k = symbol("x"), symbol("k")


@pytest.mark.parametrize(
    "source",
    [
        -(x**2) / 3 + 1 / sp.sqrt(x) - sp.pi,
        sp.Max(x, 1) * sp.ceiling(x) * sp.gamma(x) / sp.tanh(x),
        sp.Sum(x**k, (k, 1, sp.oo)),
        sp.Add(*((-x) ** i for i in range(500))),
        sp.Le(sp.exp(x), sp.E),
    ],
    ids=lambda source: str(source)[:20],
)
def test_sympy_round_trips(source):
    assert to_sympy(from_sympy(source)) == source


def test_symbols_are_matched_by_name():
    assert from_sympy(sp.Symbol("x", positive=True)) is from_sympy(x)


@pytest.mark.parametrize(
    "source", [sp.Symbol("a b"), sp.Symbol("oo"), sp.I * x, sp.Function("exp")(x), sp.true, [x]]
)
def test_unsupported_object_is_rejected(source):
    with pytest.raises(InputError):
        from_sympy(source)


def test_empty_sum_is_zero_in_sympy():
    assert to_sympy(parse_expression("sum(k, k, 5, 2)")).doit() == 0


def test_value_is_accurate_despite_cancellation():
    assert value("(exp(x) - 1 - x)/x^2", {"x": Fraction(1, 10**200)}, digits=30) == 0.5
    assert value("sqrt(x)^2 - x", {"x": 2}) == 0
    with pytest.raises(InputError, match="undefined"):
        value("log(x)", {"x": 0})

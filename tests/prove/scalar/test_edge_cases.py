"""Edge cases in which an unsound proof step would prove a false statement."""

import math

import pytest
import sympy as sp

from ratecheck import check
from ratecheck.claims import Run
from ratecheck.errors import InputError
from ratecheck.prove import Setting


@pytest.fixture(autouse=True)
def active_run():
    with Run().active():
        yield


@pytest.mark.parametrize("statement", ["0^x >= 0", "(x^2)^gamma(-1/3) >= 0"])
def test_constant_of_wrong_sign_does_not_make_power_defined(statement):
    assert "undefined" in check(statement, "x in (-1, 2)").summary


@pytest.mark.parametrize(
    "statement", ["floor(n + erf(100)) >= n + 1", "ceil(n + 1/cos(1e-1500)) <= n + 1"]
)
def test_floor_is_not_rounded(statement):
    assert check(statement, "n in integers [1, oo)", time_limit=0.1).verdict != "proved"
    assert check("floor(n + 1/2) <= n", "n in integers [1, oo)", time_limit=0.1).verdict == "proved"


@pytest.mark.parametrize(
    "negative", ["floor(erf(100)) - 1/2", "log(erf(20))", "log(erf(1000))", "-acos(erf(20))"]
)
def test_rounded_sign_does_not_simplify_root(negative):
    assert check(f"sqrt(({negative})^2) == {negative}", time_limit=1).verdict in (
        "refuted",
        "inconclusive",
    )


@pytest.mark.parametrize(
    "statement",
    [
        "2^floor(log2(1000)) == 512",
        "2^ceil(log10(1000)) == 8",
        "sqrt(1 - erf(1000)) >= 0",
        "sqrt(log(1 + 1e-9)^2) > 0",
    ],
)
def test_valid_constants_are_accepted(statement):
    assert check(statement).verdict == "proved"


def test_bracket_is_rounded_outwards():
    summary = check("x*exp(-x) <= C", "x >= 0", best="C").summary
    low, high = map(float, summary[summary.index("[") + 1 : summary.index("]")].split(","))
    assert low <= 1 / math.e <= high


def test_sympy_definition_is_preserved_in_setting():
    assert Setting("E in [0, 1]", {"c": sp.E}).check("c <= 1").verdict == "refuted"
    assert Setting(define={"c": sp.Float(1 + 2**-52)}).check("c <= 1").verdict == "refuted"
    with pytest.raises(InputError, match="needs a range"):
        Setting(define={"c": sp.Symbol("e")}).check("c >= 1")


def test_unit_increments_remain_within_cell():
    """The difference falls at each step x -> x + 1, but beyond 1e40 the sine terms dominate."""
    statement = "polygamma(1, x) - polygamma(1, y) + 1e-80*(sin(2*pi*x) - sin(2*pi*y)) >= 0"
    assert check(statement, "x > 0, y in (x, oo)", time_limit=1).verdict != "proved"
    control = "polygamma(1, x) - polygamma(1, y) >= 0"
    assert check(control, "x > 0, y in (x, oo)", time_limit=1).verdict == "proved"


@pytest.mark.parametrize(
    "statement",
    [
        "limit(sin(log(1 - exp(-1000) + 1/n)), n, oo) == 0",
        "ceil(limit(1/cos(1e-400) + 1/n, n, oo)) == 1",
    ],
)
def test_limit_is_not_rounded(statement):
    assert check(statement).verdict != "proved"
    assert check("ceil(limit(3/2 + 1/n, n, oo)) == 2").verdict == "proved"


def test_condition_on_parameter_is_not_rounded():
    assert check("n^a -> oo", "a in [0, 1]", where="floor(a + erf(100)) >= 1").verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("1/e == O(1)", {"as_": "e -> 0+"}, "e is a constant"),
        ("pi < 1/2", {"as_": "pi -> 0+"}, "pi is a constant"),
        ("1/p < 2*m", {"as_": "p -> 0+", "define": {"p": "1/m"}}, "p is defined"),
        ("limit(1/p, p, 0+) < oo", {"define": {"p": "1/m"}}, "p is defined"),
        ("m == O(1)", {"as_": "n -> oo"}, "n moves, but"),
    ],
)
def test_limit_variable_is_not_treated_as_constant(statement, options, message):
    with pytest.raises(InputError, match=message):
        check(statement, "m >= 1", **options)


@pytest.mark.parametrize(
    ("statement", "domain", "message"),
    [
        ("gamma(1 - gamma) <= 1/4", "0 < gamma < 1", "variable and a function"),
        ("p < 2", "gamma > 1, gamma(1 + p) < 1", "variable and a function"),
        ("x < 2", "x > 0, x⁴ < 1", "unexpected '⁴'"),
        ("sin(pi*x) == 0", "a in [0, 1], x in {a, a + 1}", "must be a run"),
        ("p*q < 1", "1 > p, q > 0", "ambiguous"),
        ("p*q < 1", "0 < p, q < r < 1", "ambiguous"),
        ("p*q < 1", "0 < r < p, q <= 1", "ambiguous"),
        ("p*q < 1", "1 > r > p, q > 0", "ambiguous"),
    ],
)
def test_ambiguous_text_is_rejected(statement, domain, message):
    with pytest.raises(InputError, match=message):
        check(statement, domain)


def test_unambiguous_text_is_accepted():
    assert check("Gamma(gamma) > 0", "0 < gamma < 1").verdict == "proved"
    assert check("q < 1", "0 < q < p, q < r < 1").verdict == "proved"
    assert check("x*y < x", "0 < x < oo, y < 1").verdict == "proved"
    assert check("y*sin(x) < 1", "0 < x < pi, y < 1, y > 0").verdict == "proved"
    assert check("n*p > k*p", "n > k, p > 0").verdict == "proved"
    assert check("x > 1", r"x > 0, \log{x} > 0, exp(x) > 1").verdict == "proved"


def test_unevaluable_value_is_not_reported_as_domain_error():
    assert check("acos(erf(20)) > 0").verdict == "proved"
    assert "told apart" in check("acos(erf(2000)) > 0").summary


@pytest.mark.parametrize("statement", ["tan(x) >= x + C*x^3", "x*(1 - x) <= 3*C/4"])
def test_best_constant_is_simple_fraction_when_possible(statement):
    assert check(statement, "x in [0, 1]", best="C").evidence["best"]["holds"] == "1/3"


def test_angle_is_not_assumed_nonzero():
    assert check("0^atan(floor(x)^2) == 0", "x in [0, 3]").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("y >= 0", "y, x in R, sqrt(x^4*y) + x < 1"),
        ("sqrt(max(x, 0)*x) > 0", "x != 0"),
        ("(n^2*(n - 1/2))^(1/3) > 0", "n in integers [0, oo)"),
    ],
)
def test_root_keeps_value_where_squared_factor_vanishes(statement, domain):
    assert check(statement, domain).verdict == "refuted"

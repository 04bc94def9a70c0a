"""Regression tests for wrong verdicts. They use only the public API, so any prover must pass."""

from pathlib import Path

import pytest
import sympy as sp

import ratecheck
from ratecheck import Setting, follows, prove
from ratecheck.claims import Run
from ratecheck.errors import InputError

LINES = Path(__file__).with_name("verdict_regressions.txt").read_text().splitlines()
ROWS = [line for line in LINES if not line.startswith("#")]
VERDICTS = {"false": ("refuted", "inconclusive"), "undefined": ("inconclusive",)}


@pytest.fixture(autouse=True)
def run_without_deadline():
    with Run().active():
        yield


@pytest.mark.parametrize("row", ROWS)
def test_check_returns_expected_verdict(row):
    fields = [*map(str.strip, row.split("|")), "", "", "", ""]
    expected, statement, domain, where, limit, definition = fields[:6]
    define = dict([definition.split(" = ")]) if definition else None
    result = ratecheck.check(statement, domain, where=where, as_=limit or None, define=define)
    assert result.verdict in VERDICTS.get(expected, (expected,))
    assert expected != "undefined" or "undefined" in result.summary


def test_region_excludes_point_where_limit_does_not_exist():
    region = ratecheck.region("sin(pi*n*2^k/3) -> 0", "k in integers [1, oo)")
    assert str(region) != "always"
    assert region.contains(k=1) is not True


@pytest.mark.parametrize(
    ("premise", "conclusion", "domain", "where"),
    [
        ("n^k -> oo", "sin(pi*n*2^k/3) -> 0", "k in integers [1, oo)", ""),
        ("n -> oo", "a*n -> oo", "a in [-2, 2], k in integers", "a^abs(k) > 1"),
    ],
)
def test_false_implication_is_refuted(premise, conclusion, domain, where):
    assert ratecheck.implies(premise, conclusion, domain, where=where).verdict == "refuted"


@pytest.mark.parametrize(
    ("given", "define", "step", "expected"),
    [
        ("x > 0", {"E": "1/(1 + x)"}, "E² > 1", "refuted"),
        ("x > 0", {"E": "1/(1 + x)"}, "E² < 1", "proved"),
        ("x in (0, 1)", {"e": "x/2"}, "e³ > x", "refuted"),
        ("x in (0, 1)", {"e": "x/2", "y": "e²"}, "y < 1", "proved"),
        ("0 < π < 1", {}, follows("π² > 1"), "inconclusive"),
        ("0 < π < 1", {}, follows("π² < 1"), "proved"),
    ],
)
def test_setting_shadows_constant_before_superscript(given, define, step, expected):
    assert Setting(given, define).check(step).verdict == expected


def test_best_constant_rejects_limit():
    with pytest.raises(InputError, match=r"best='C'.*as_='n -> oo'"):
        ratecheck.check("log(n) <= C*n", "n >= 1, C > 0", best="C", as_="n -> oo")


def test_matrix_identity_samples_indefinite_matrices_and_large_scalars():
    n, x = sp.Symbol("n", integer=True, positive=True), sp.Symbol("x", real=True)
    matrix = sp.MatrixSymbol("S", n, n)
    trace = sp.Trace(matrix)
    for left, right in [
        (sp.Abs(trace), trace),
        (sp.sqrt(trace**2) * matrix, trace * matrix),
        (sp.Min(x, 10) * matrix, x * matrix),
        (sp.Max(x, -500) * matrix, x * matrix),
    ]:
        assert prove.matrix_identity(left, right, symmetric=[matrix]).verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "domain", "readings"),
    [
        ("x^2 >= x", "x in 0..0.5", ["[0, 0.5]", "integers [0, 0.5]"]),
        ("x^2 >= x", "x in 0.0..1.0", ["[0.0, 1.0]", "integers [0.0, 1.0]"]),
        ("sin(x) > 0.1", "x in 1..pi", ["[1, pi]", "integers [1, pi]"]),
        ("2e-1 > 0", "e in (0, 1)", ["2*e - 1", "2*10^(-1)"]),
        ("2E+1 < 7", "0 < E < 1", ["2*E + 1", "2*10^(1)"]),
        ("n!=n^n", "n in integers [2, oo)", ["n != n^n", "n! == n^n"]),
        ("(n+1)!= n", "n in integers [1, oo)", ["(n+1) != n", "(n+1)! == n"]),
        (r"\{x\} < 1", "x in [0, 5]", ["(x)", "(x - floor(x))"]),
        (r"\log{x}^2 == 2*\log{x}", "x > 0", ["log(x)^2", "log(x^2)"]),
        ("x*y < 1", "0 < |x|, |y| < 1", ["0 < |x| < 1, 0 < |y| < 1", "0 < |x| and |y| < 1"]),
        ("x*y > 0", "pi > x, y > 0", ["pi > x > 0, pi > y > 0", "pi > x and y > 0"]),
    ],
)
def test_ambiguous_text_is_rejected_with_both_readings(statement, domain, readings):
    with pytest.raises(InputError) as error:
        ratecheck.check(statement, domain)
    assert all(f'"{reading}"' in str(error.value) for reading in readings)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("2e-1 < x", "x > 1"),
        ("x^2 > 0", "x in R, x!=0"),
        ("n! >= 1", r"n in \{1, ..., 5\}"),
        ("n <= 1000", "n in 1..1e3"),
        (r"\exp\{x\}^2 > 0", "x in R"),
        (r"\sqrt{x}^2 == x", "x > 0"),
        (r"\log{\left(x\right)}^{2} >= 0", "x > 0"),
        ("x < 1", "x² < 1"),
    ],
)
def test_unambiguous_text_is_accepted(statement, domain):
    assert ratecheck.check(statement, domain).verdict == "proved"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("floor(exp(x^2)/exp(x)) == 2", ("1", "2", "-1")),
        ("ceil(3*exp(x^2)/exp(x)) == 7", ("3", "7", "-4")),
        ("sin(x)^2 + cos(x)^2 - 1 == 5", ("0", "5", "-5")),
    ],
)
def test_refutation_prints_exact_values(statement, expected):
    evidence = ratecheck.check(statement, "x in [1, 1]").evidence
    assert (evidence["left"], evidence["right"], evidence["difference"]) == expected


def test_integral_of_zero_times_singular_term_is_not_proved():
    with Run().active():
        assert not ratecheck.check("integral(0*(1/(x - 1/3)), x, 0, 1) <= 4", time_limit=1)

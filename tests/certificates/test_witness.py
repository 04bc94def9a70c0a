from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import InvalidCertificateError, check_witness
from ratecheck.parsing import parse_problem

MATRICES = "n in integers [1, oo), A in pd(n), B in pd(n)"
VECTOR = "n in integers [1, oo), x in reals^n"


@pytest.mark.parametrize(
    ("statement", "domain", "witness"),
    [
        ("exp(x) <= 1 + 2*x", "x in [0, 1.26]", {"x": "63/50"}),
        ("x^2 != 2", "x in [0, 2]", {"x": "sqrt(2)"}),
        ("sin(x) + cos(x) < sqrt(2)", "x in [0, 1]", {"x": "pi/4"}),
        ("cos(x) > 0", "x in [0, pi/2]", {"x": "pi/2"}),
        ("floor(exp(x^2)/exp(x)) == 2", "x in [1, 2]", {"x": "1"}),
        ("log(1 + exp(-n)) <= 0", "n in integers [5000, oo)", {"n": "5e3"}),
        ("1/x < 1 < x", "x in R", {"x": "0"}),
        ("norm(x, 1) <= norm(x)", VECTOR, {"n": "2", "x": "[1, -1/2]"}),
        ("A <= B", MATRICES, {"n": "2", "A": "[[2, 0], [0, 1]]", "B": "[[1, 0], [0, 2]]"}),
        ("1 > 2", (), {}),
    ],
)
def test_accepts_witness(statement, domain, witness):
    assert check_witness(parse_problem(statement, domain), witness).sort == "proposition"


@pytest.mark.parametrize(
    ("statement", "domain", "witness"),
    [
        ("x^2 >= 0", "x in R", {"x": "-1"}),
        ("x > 0", "x in (0, 1]", {"x": "0"}),
        ("cos(x) > 0", "x in [0, pi/2)", {"x": "pi/2"}),
        ("x^2 <= 2", "x in [0, 2]", {"x": "sqrt(2)"}),
        ("x^2 != 2", "x in [0, 2]", {"x": "sqrt(2) + exp(-10^6)"}),
        ("n^2 >= n", "n in integers", {"n": "1/2"}),
        ("n^2 >= n", "n in integers", {"n": "1 - exp(-10^6)"}),
        ("(x - 1)/(x - 1) == 2", "x in R", {"x": "1"}),
        ("(x^2 - 2)/(x^2 - 2) == 2", "x in R", {"x": "sqrt(2)"}),
        ("0*tan(x) == 1", "x in R", {"x": "pi/2"}),
        ("tan(x) - tan(x) > 0", "x in R", {"x": "pi/2"}),
        ("tanh(x) < 1", "x in R", {"x": "10^9"}),
        ("x - x > 0", "x in R", {"x": "1/(sqrt(2)^2 - 2)"}),
        ("log(1 + exp(-x)) > 0", "x in R", {"x": "10^30"}),
        ("exp(-x) + log(2) > log(2)", "x in R", {"x": "10^30"}),
        ("x > 1", "x in R", {"x": "0/0"}),
        ("x > 1", "x in R", {"x": "-oo"}),
        ("x > 1", "x in R", {"x": "x"}),
        ("x > 1", "x in R", {"x": "[0, 0]"}),
        ("x > 1", "x in R", {"x": 0}),
        ("x > 1", "x in R", {}),
        ("x > 1", "x in R", {"x": "0", "y": "0"}),
        ("x > 1", "x in R, y in (x, 0)", {"x": "1", "y": "1/2"}),
        ("norm(x) < 0", VECTOR, {"n": "3", "x": "[1, 1]"}),
        ("norm(x) < 0", VECTOR, {"n": "2", "x": "[[1, 1]]"}),
        ("norm(x) < 0", VECTOR, {"n": "2", "x": "[1, 1] + 1"}),
        ("n < 0", VECTOR, {"n": "3", "x": "[1, 1]"}),
        ("max(p) < 0", "p in simplex(2)", {"p": "[1/2, 1/3]"}),
        ("det(A) > 0", "A in pd(2)", {"A": "[[1, 1], [1, 1]]"}),
        ("det(A) < 0", "A in pd(2)", {"A": "[[1, 1], [0, 1]]"}),
        ("det(A) < 0", "A in pd(2)", {"A": "[[1, 0], [1]]"}),
        ("1 > 2", "A in matrices(2, 2)", {"A": "[[1]]"}),
        ("limit(1/n, n, oo) == 1", (), {}),
    ],
)
def test_rejects_invalid_witness(statement, domain, witness):
    with pytest.raises(InvalidCertificateError):
        check_witness(parse_problem(statement, domain), witness)


def test_rejects_witness_against_unspecified_constant():
    problem = parse_problem("x <= C", "x in [0, 1]", exists="C > 0")
    with pytest.raises(InvalidCertificateError):
        check_witness(problem, {"x": "1", "C": "1/2"})


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.fractions(-2, 3, max_denominator=6), st.fractions(-2, 3, max_denominator=6))
def test_agrees_with_fraction_arithmetic(x, y):
    problem = parse_problem("x/(y - 1) < y", "x in [0, 2), y in (-x, 2]", where="x*y != 1/2")
    expected = 0 <= x < 2 and -x < y <= 2 and x * y != Fraction(1, 2) and y != 1
    try:
        is_accepted = bool(check_witness(problem, {"x": str(x), "y": str(y)}))
    except InvalidCertificateError:
        is_accepted = False
    assert is_accepted == (expected and x / (y - 1) >= y)

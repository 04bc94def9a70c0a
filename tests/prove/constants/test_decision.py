"""Verdicts on statements with unspecified constants."""

from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_certificate
from ratecheck.errors import InputError
from ratecheck.parsing import parse_problem
from ratecheck.prove.constants import decide_constants

VECTOR = "n in integers [1, oo), x in reals^n"
WORK = 60_000


def read_statements():
    lines = Path(__file__).with_name("statements.txt").read_text().splitlines()
    rows = [[x.strip() for x in line.split(" | ")] for line in lines if not line.startswith("#")]
    return [pytest.param(*row, *["-"] * (5 - len(row)), id=row[1]) for row in rows]


def decide_statement(statement, domain=(), exists="C > 0", work=WORK):
    return decide_constants(parse_problem(statement, domain, exists=exists), work)


@pytest.mark.parametrize(("verdict", "statement", "domain", "exists", "as_"), read_statements())
def test_statement_has_certified_verdict(verdict, statement, domain, exists, as_):
    domain, exists, as_ = (None if x == "-" else x for x in (domain, exists, as_))
    problem = parse_problem(statement, domain or (), exists=exists or (), as_=as_)
    result = decide_constants(problem)
    assert result.verdict == verdict
    checked = check_certificate(result.certificate)
    assert (checked.verdict, checked.problem) == (verdict, problem)


@seed(0)
@settings(max_examples=8, deadline=None, database=None)
@given(st.integers(0, 3), st.integers(0, 3), st.integers(0, 2), st.integers(0, 2))
def test_verdict_follows_lexicographic_order_of_exponents(a, b, c, d):
    result = decide_statement(f"x^{a}*log(x)^{c} <= C*x^{b}*log(x)^{d}", "x >= 2")
    assert result.verdict == ("proved" if (a, c) <= (b, d) else "refuted")


def test_proof_reports_tight_simple_value():
    result = decide_statement("(x + y)^2 <= C*(x^2 + y^2)", "x, y in reals")
    assert result.evidence["constants"] == {"C": "2"}


def test_large_constant_is_not_reported_as_divergence():
    assert decide_statement("x <= C*(1 + x/10^12)", "x > 0").verdict == "proved"


def test_refutation_reports_path():
    result = decide_statement("norm(x, 1) <= C*norm(x)", VECTOR)
    assert result.witness == {"fails_as": "s -> oo", "n": "s", "x": "[1, 1, ..., 1]"}


def test_right_side_of_zero_refutes_at_one_point():
    assert decide_statement("cos(x) <= C*x", "x in [0, 1]").witness["x"] == "0"


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        # An orthogonal matrix with entries of equal size requires sqrt(n).
        (
            "sum(sum(abs(A[i, j]), j, 1, n), i, 1, n) <= C*n*norm(A)",
            "n in integers [1, oo), A in matrices(n, n)",
        ),
        # x[i] = 1/sqrt(i) requires sqrt(log(n)).
        ("sum(x[i]/sqrt(i), i, 1, n) <= C*norm(x)", VECTOR),
        # The norm is about 2*sqrt(n).
        ("E[norm(G)] <= C*log(n + 1)", "n in integers [1, oo), G[1..n, 1..n] ~ Normal(0, 1)"),
    ],
)
def test_uncertified_growth_is_inconclusive(statement, domain):
    result = decide_statement(statement, domain, work=WORK / 2)
    assert result.verdict == "inconclusive"
    assert "growth" in result.evidence


def test_undefined_point_is_reported():
    result = decide_statement("log(x) <= C*x", "x in [0, 1]")
    assert result.verdict == "inconclusive"
    assert "undefined" in result.evidence


@pytest.mark.parametrize(
    ("domain", "exists"), [("x > 1, x < 0", "C > 0"), ("x > 1", "C > 0, C^2 < 0")]
)
def test_empty_domain_is_rejected(domain, exists):
    with pytest.raises(InputError, match="empty"):
        decide_statement("x <= C", domain, exists)

"""Textbook statements about derivatives, integrals and extrema, and their false neighbours."""

import math
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_certificate
from ratecheck.certificates.goals import Goal
from ratecheck.evaluation import evaluate
from ratecheck.expressions import call
from ratecheck.parsing import parse_domain, parse_expression, parse_problem, parse_statement
from ratecheck.prove.integrals import add_value
from ratecheck.prove.search import ProofSearch, create_search
from ratecheck.prove.tactics import Script
from ratecheck.runtime.budget import Budget

LINES = Path(__file__).with_name("statements.txt").read_text().splitlines()
ROWS = [[cell.strip() for cell in line.split("|")] for line in LINES if not line.startswith("#")]


def is_proved(statement, domain, level_count, work):
    search = ProofSearch(parse_problem(statement, domain or ()), Budget(work))
    certificate = next(filter(None, map(search.run, range(level_count))), None)
    return bool(certificate) and check_certificate(certificate).verdict == "proved"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_true_statement_is_proved(row):
    _, statement, domain, *_ = row
    assert is_proved(statement, domain, 3, 200_000)


@pytest.mark.parametrize("row", ROWS[::2], ids=lambda row: row[0])
def test_perturbed_false_statement_is_not_proved(row):
    _, statement, domain, old, new = row
    assert old in statement
    assert not is_proved(statement.replace(old, new, 1), domain, 1, 5_000)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("integral(1/x, x, -1, 1) == 0", ""),
        ("integral(1/x^2, x, -1, 1) == -2", ""),
        ("integral(x/(1 + x^2), x, -oo, oo) == 0", ""),
        ("integral(sin(x)/x, x, 0, oo) <= 2", ""),
        ("integral(cos(x)/x - sin(x)/x^2, x, 1, oo) == -sin(1)", ""),
        ("integral(1/x, x, 1, oo) >= 0", ""),
        ("integral(1/x, x, 1, oo) - integral(1/(x + 1), x, 1, oo) == log(2)", ""),
        ("0*integral(1/x, x, 0, 1) == 0", ""),
        ("integral(x^(-p), x, 1, oo) == 1/(p - 1)", "p > 1/2"),
        ("integral(x^(a - 1)*exp(-x), x, 0, oo) == gamma(a)", "a in (-1, 0)"),
        ("integral(x*exp(-x^2)/x, x, -oo, oo) == sqrt(pi)", ""),
        ("integral(exp(t*x), x, 0, 1) == (exp(t) - 1)/t", "t >= 0"),
        ("diff(abs(x), x) <= 1", "x in reals"),
        ("diff(sqrt(x), x) > 0", "x >= 0"),
        ("sup(x, x, 0, oo) >= 1", ""),
        ("sup(1/x, x, 0, 1) >= 1", ""),
        ("inf(log(x), x, 0, 1) <= 0", ""),
        ("sup(x*y, x, 0, oo) == 0", "y <= 1"),
        ("sup(x, x, 1, t) <= t", "t > 0"),
    ],
)
def test_undefined_statement_is_not_proved(statement, domain):
    assert not is_proved(statement, domain, 1, 8_000)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 5), st.integers(1, 9), st.integers(1, 4), st.sampled_from([-1, 0, 1]))
def test_moment_is_proved_only_if_correct(order, rate, power, error):
    # With u = x^power, this is the moment of an exponential distribution.
    value = Fraction(math.factorial(order), power * rate ** (order + 1)) + Fraction(error, 10**30)
    body = f"x^{power * (order + 1) - 1}*exp(-{rate}*x^{power})"
    assert is_proved(f"integral({body}, x, 0, oo) == {value}", "", 1, 20_000) == (error == 0)


def test_value_is_added_for_range_that_may_be_empty():
    domain = parse_domain("t >= 0")
    node = parse_expression("integral(2*x, x, 0, t)", domain)
    goal = Goal(domain.hypotheses, parse_statement("t >= 0", domain))
    script = Script(create_search(Budget(50_000)), goal)
    value = add_value(script, node)
    assert evaluate(value, {"t": fmpq(3)}) == 9
    assert script.goal.is_evident(call("==", node, value))

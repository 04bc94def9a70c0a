"""Statements about sums, products, series and vectors, from the text to a checked certificate."""

from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_certificate
from ratecheck.certificates.goals import Goal
from ratecheck.evaluation import evaluate
from ratecheck.parsing import parse_domain, parse_expression, parse_problem
from ratecheck.prove.asymptotics import decide_asymptotic
from ratecheck.prove.search import ProofSearch, create_search
from ratecheck.prove.sums import add_closed_form
from ratecheck.prove.tactics import Script
from ratecheck.runtime.budget import Budget

DOMAINS = {"N": "n in integers [1, oo)", "X": "x in reals^n", "P": "x in (0, oo)^n"}
LINES = Path(__file__).with_name("statements.txt").read_text().splitlines()[1:]


def read_case(line, *, is_mutated):
    statement, domain, mutation = map(str.strip, line.split("|"))
    text = f"{statement}|{'; '.join(DOMAINS.get(x, x) for x in domain.split('; '))}"
    if is_mutated:
        old, new = mutation.split(" -> ")
        assert old in text
        text = text.replace(old, new, 1)
    statement, domain = text.split("|")
    return parse_problem(statement, [x for x in domain.split("; ") if x])


@pytest.mark.parametrize("line", LINES)
def test_true_statement_has_checked_certificate(line):
    problem = read_case(line, is_mutated=False)
    checked = check_certificate(ProofSearch(problem, Budget(100_000)).run(0))
    assert (checked.verdict, checked.problem) == ("proved", problem)


@pytest.mark.parametrize("line", LINES)
def test_false_mutation_is_not_proved(line):
    assert ProofSearch(read_case(line, is_mutated=True), Budget(6000)).run(0) is None


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.lists(st.integers(-5, 5), min_size=3, max_size=3), st.sampled_from([1, 2, -3]))
def test_closed_form_equals_sum_of_terms(coefficients, base):
    a, b, c = coefficients
    domain = parse_domain(DOMAINS["N"])
    node = parse_expression(f"sum(({a} + {b}*k + {c}*k^2)/({base})^k, k, 1, n)", domain)
    script = Script(create_search(Budget(100_000)), Goal(domain.hypotheses, node > 0))
    value = add_closed_form(script, node)
    for n in (1, 2, 7):
        expected = sum(Fraction(a + b * k + c * k * k, base**k) for k in range(1, n + 1))
        assert evaluate(value, {"n": fmpq(n)}) == fmpq(expected.numerator, expected.denominator)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("sum(1/k, k, 1, n) == log(n) + O(1)", "proved"),
        ("sum(1/k, k, 1, n) == log(n) + o(1)", "refuted"),
        ("sum(k^2, k, 1, n) ~ n^3/3", "proved"),
        ("sum(1/k^(3/2), k, n, oo) ~ 2/sqrt(n)", "proved"),
        ("product((2*k - 1)/(2*k), k, 1, n) ~ 1/sqrt(pi*n)", "proved"),
    ],
)
def test_asymptotic_statement_with_sum_is_decided(statement, expected):
    assert (
        decide_asymptotic(parse_problem(statement, DOMAINS["N"], as_="n -> oo")).verdict == expected
    )


def test_undeclared_endpoint_tends_to_infinity_through_integers():
    problem = parse_problem("sum(t, t, 1, T) ~ T^2/2", as_="T -> oo")
    assert decide_asymptotic(problem).verdict == "proved"


def test_product_that_may_vanish_is_not_proved_nonzero():
    problem = parse_problem("det(A + 6*eye(n)) != 0", "n in integers [1, oo), A in symmetric(n)")
    assert ProofSearch(problem, Budget(3000)).run(0) is None

"""The bracket of a best constant, and its certificates."""

import pytest

from ratecheck.certificates import check_certificate
from ratecheck.errors import InputError
from ratecheck.parsing import parse_problem
from ratecheck.prove.constants import bracket_best_constant


def compute_bracket(statement, domain, exists=()):
    return bracket_best_constant(parse_problem(statement, domain, exists=exists, best="C"), "C")


@pytest.mark.parametrize(
    ("statement", "domain", "exists", "expected"),
    [
        ("Var[X] <= C", "p in [0, 1], X ~ Bernoulli(p)", (), 1 / 4),
        ("sum(k, k, 1, n) <= C*n^2", "n in integers [2, oo)", "C > 0", 3 / 4),
    ],
)
def test_bracket_contains_best_value(statement, domain, exists, expected):
    result = compute_bracket(statement, domain, exists)
    interval = result.evidence["best"]
    assert result.verdict == "proved"
    assert interval["low"] <= expected <= interval["high"] < interval["low"] + 1e-4
    parts = [result.certificate, *result.certificate["also"]]
    assert [check_certificate(part).verdict for part in parts] == ["proved", "refuted"]


def test_divergence_refutes_existence_of_best_value():
    assert compute_bracket("x^2 <= C*x", "x > 0", "C > 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "domain", "exists", "message"),
    [
        ("x <= C*D", "x in [0, 1]", "C > 0, D > 0", "other constant D"),
        ("x <= C^2", "C > 0, x in [0, C]", (), "no part in other conditions"),
        ("E[X] <= C^2", "C > 0, X ~ Poisson(C)", (), "no part in other conditions"),
        ("x <= 1", "x in [0, 1]", (), "best must name"),
    ],
)
def test_invalid_constant_is_rejected(statement, domain, exists, message):
    with pytest.raises(InputError, match=message):
        compute_bracket(statement, domain, exists)

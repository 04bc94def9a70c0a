import pytest
from flint import fmpq

from ratecheck.parsing import parse_problem
from ratecheck.prove.counterexamples import CounterexampleSearch
from ratecheck.prove.pointwise._verdicts import report_undecided
from ratecheck.runtime.budget import Budget


@pytest.mark.parametrize(
    ("statement", "domain", "value", "expected"),
    [
        ("x*zeta(3) > zeta(3)", "x > 0", 1, "inconclusive"),
        ("x*zeta(3) != 100*zeta(3)", "x >= 100", 100, "inconclusive"),
        ("x*zeta(3) >= zeta(3)", "x >= 1", 1, "supported"),
        ("x*zeta(3) > zeta(3)", "x >= 2", 2, "supported"),
        ("zeta(3) + exp(-x) > zeta(3)", "x > 0", 10**6, "supported"),
    ],
)
def test_tie_at_simple_point_makes_strict_relation_inconclusive(statement, domain, value, expected):
    search = CounterexampleSearch(parse_problem(statement, domain))
    assert search.find_domain_point(Budget(10_000))
    search.relations[0].passed.add(0)
    search.relations[0].undecided[1] = {"x": fmpq(value)}
    assert report_undecided(search, [], []).verdict == expected

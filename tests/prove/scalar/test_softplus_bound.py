"""The Jaakkola-Jordan bound, and the Kearns-Saul inequality that follows from it."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_certificate
from ratecheck.certificates.theorems import load_theorem
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget

GENERATING_FUNCTION = "(1-p)*exp(-t*p) + p*exp(t*(1-p))"
EXPONENT = "(1-2*p)*t^2/(4*log((1-p)/p))"


def compute_with_floats(node, point):
    if node.rational is not None or node.head == "variable":
        return point[node.name] if node.rational is None else float(node.rational)
    first, *others = (compute_with_floats(argument, point) for argument in node.arguments)
    methods = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "^": "__pow__"}
    return (
        getattr(first, methods[node.head])(*others) if others else getattr(math, node.head)(first)
    )


@settings(derandomize=True, deadline=None, database=None)
@given(st.floats(-20, 20), st.floats(-20, 20))
def test_softplus_bound_holds_and_is_attained_at_reflected_point(x, y):
    sides = load_theorem("softplus bound").conclusion.arguments
    lesser, greater = (compute_with_floats(side, {"x": x, "y": y}) for side in sides)
    assert lesser <= greater + 1e-9
    lesser, greater = (compute_with_floats(side, {"x": -y, "y": y}) for side in sides)
    assert lesser == pytest.approx(greater, abs=1e-9)


def find_certificate(statement, work):
    problem = parse_problem(statement, "p in (0, 1), t in reals", where="p != 1/2")
    return next(filter(None, map(ProofSearch(problem, Budget(work)).run, range(2))), None)


@pytest.mark.parametrize(
    "statement",
    [f"{GENERATING_FUNCTION} <= exp({EXPONENT})", f"log({GENERATING_FUNCTION}) <= {EXPONENT}"],
)
def test_kearns_saul_inequality_is_proved(statement):
    assert check_certificate(find_certificate(statement, 50_000)).verdict == "proved"


def test_kearns_saul_inequality_with_smaller_constant_is_not_proved():
    assert not find_certificate(f"log({GENERATING_FUNCTION}) <= (1 - 10^-9)*{EXPONENT}", 10_000)

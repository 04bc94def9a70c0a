import json
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import check_witness
from ratecheck.parsing import parse_domain, parse_expression, parse_problem
from ratecheck.prove.counterexamples import CounterexampleSearch
from ratecheck.prove.counterexamples._floats import FloatEvaluator
from ratecheck.runtime.budget import Budget

N = "n in integers [1, oo)"
GAUSSIAN = f"{N}, G[1..n, 1..n] ~ Normal(0, 1)"
WISHART = f"{N}, m in integers [n + 2, oo), S in pd(n), W ~ Wishart(m, S)"


def run_search(statement, domain=(), where=(), work=200_000):
    search = CounterexampleSearch(parse_problem(statement, domain, where=where))
    found = (
        search.search_coarse_grid(Budget(work))
        or search.search_all_strategies(Budget(work / 16))
        or search.search_special_points(Budget(work))
        or search.search_all_strategies(Budget(work))
    )
    return search, found


def parse_floats(text):
    return np.array(json.loads(re.sub(r"[-\d/e]+", lambda x: str(float(Fraction(x[0]))), text)))


@pytest.mark.parametrize(
    ("statement", "domain", "expected"),
    [
        ("exp(x) <= 1 + 2*x", "x in [0, 1.26]", {"x": "63/50"}),
        ("x^2 != 2", "x in [0, 2]", {"x": "sqrt(2)"}),
        ("cos(x) > 0", "x in [0, pi/2]", {"x": "pi/2"}),
        ("sin(x) + cos(x) < sqrt(2)", "x in [0, 1]", {"x": "pi/4"}),
        ("(x^2 - x - 1)^2 > 0", "x in [0, 2]", {"x": "(1 + sqrt(5))/2"}),
        ("abs(n^2 - 2*m^2 - 1) > 0", "n, m in integers [20, 200]", {"n": "99", "m": "70"}),
    ],
)
def test_finds_short_or_unique_witness(statement, domain, expected):
    assert run_search(statement, domain)[1].witness == expected


@pytest.mark.parametrize(
    ("statement", "domain", "where"),
    [
        ("1 - (1 - exp(-n))^2 <= exp(-n)", "n in integers [5000, oo)", ()),
        ("x^2 + 1 >= 2*exp(-1e12*(x - 0.31830988)^2)", "x in [0, 1]", ()),
        ("log(log(log(n))) <= 2", "n in integers [16, oo)", ()),
        ("P[Z >= t] >= exp(-t^2/2)/100", "t > 0, Z ~ Normal(0, 1)", ()),
        ("cos(3*x + 1) > -1", "x in [1000, 1010]", ()),
        ("a + b + c <= 1000", "a, b, c > 0", "a*b*c == 7"),
        ("S <= x + 1/3", "x > 0, S > 0", "S^2 == x^2 + x + 1/7"),
        ("x + y >= -1.414", "x, y in R", "x^2 + y^2 == 1"),
        ("x*y < 1", "x, y in R", "3*x + 1e-9 >= y, y >= 3*x"),
        ("sum(x[i], i, 1, n)^2 <= 200*dot(x, x)", f"{N}, x in reals^n", ()),
        ("sum((sum(x[j], j, 1, i)/i)^2, i, 1, n) <= 2.5*dot(x, x)", f"{N}, x in (0, oo)^n", ()),
        ("-sum(p[i]*log(p[i]), i, 1, n) <= 5", f"{N}, p in simplex(n)", "min(p) > 0"),
        ("norm(x, 1) <= 3", f"{N}, x in reals^n", "norm(x) == 1"),
        ("trace(A*B*C) >= 0", f"{N}, A in psd(n), B in psd(n), C in psd(n)", ()),
        ("trace(A) <= 100*norm(A)", f"{N}, A in psd(n)", ()),
        ("norm(eye(n) - t*A) <= 1", f"{N}, A in pd(n), t > 0", "t <= 2.1/lambda_max(A)"),
    ],
)
def test_refutes_with_exact_witness(statement, domain, where):
    search, found = run_search(statement, domain, where)
    check_witness(search.problem, found.witness)


def test_loewner_witness_is_valid_in_numpy():
    _, found = run_search("A*A <= B*B", f"{N}, A in pd(n), B in pd(n)", "A <= B")
    a, b = parse_floats(found.witness["A"]), parse_floats(found.witness["B"])
    assert min(np.linalg.eigvalsh(a)) > 0
    assert min(np.linalg.eigvalsh(b - a)) > -1e-12
    assert min(np.linalg.eigvalsh(b @ b - a @ a)) < -1e-12


@pytest.mark.parametrize(
    ("statement", "domain", "node"),
    [
        ("x*log(x) >= -1/e", "x in [0, 1]", "log(x)"),
        ("1/(7*x - 3)^2 > 0", "x in [0, 1]", "1/(7*x - 3)^2"),
        ("tan(x)^2 >= 0", "x in [0, 2]", "tan(x)"),
        ("abs(gamma(x)) > 0", "x in (-3.5, -2.25)", "gamma(x)"),
        ("norm(inv(A)) > 0", f"{N}, A in psd(n)", "inv(A)"),
    ],
)
def test_finds_undefined_point(statement, domain, node):
    _, found = run_search(statement, domain, work=30_000)
    assert (found.is_undefined, str(found.subject)) == (True, node)


def test_undecided_points_are_not_counted():
    search, found = run_search("tanh(x) == 1", "x >= 10^9", work=10_000)
    assert found is None
    assert not any(search.point_counts.values())


def test_hint_guides_search_to_narrow_region():
    problem = parse_problem("floor(1e12*x) != 314159265358", "x in [0, 1]")
    hint = parse_domain("x in [0.314159265358, 0.3141592653585]")
    assert CounterexampleSearch(problem).search_all_strategies(Budget(20_000), [hint])


def test_coarse_grid_does_not_import_numpy():
    script = """
import sys
from ratecheck.parsing import parse_problem
from ratecheck.prove.counterexamples import CounterexampleSearch
from ratecheck.runtime.budget import Budget
for arguments in [("x^2 < x", "x in R"), ("norm(x) < 1", "x in reals^3")]:
    assert CounterexampleSearch(parse_problem(*arguments)).search_coarse_grid(Budget())
assert not {"numpy", "sympy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("E[norm(G)^2]^(1/2) <= 1.5*sqrt(n)", GAUSSIAN),
        ("P[norm(G) >= sqrt(n) + t] <= exp(-t^2/2)", f"t > 0, {GAUSSIAN}"),
        ("E[inv(W)] == inv(S)/(m - n)", WISHART),
        ("E[inv(W)] <= inv(S)/m", WISHART),
    ],
)
def test_refutes_false_statement_about_random_matrix(statement, domain):
    search, found = run_search(statement, domain)
    if found.simulation is None:  # In dimension 1, a rigorous method may apply.
        check_witness(search.problem, found.witness)
    else:
        assert found.simulation.evidence["replicates"] > 1


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        # Rare draws dominate this mean, so that every sample underestimates it.
        ("E[exp(t*norm(G))] >= exp(t^2/2)", f"t > 0, {GAUSSIAN}"),
        ("E[inv(W)] == inv(S)/(m - n - 1)", WISHART),
        ("dot(x, y)^2 <= dot(x, x)*dot(y, y)", f"{N}, x in reals^n, y in reals^n"),
    ],
)
def test_true_tight_statement_is_tested_and_not_refuted(statement, domain):
    search, found = run_search(statement, domain, work=25_000)
    assert found is None
    assert any(search.point_counts.values())
    assert max(search.dimensions["n"]) >= 3


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 4), st.integers(0, 2**32))
def test_float_evaluation_agrees_with_loops(n, seed):
    rng = np.random.default_rng(seed)
    xs, matrices = rng.normal(size=(3, n)), rng.normal(size=(3, n, n))
    domain = parse_domain(f"{N}, x in reals^n, A in matrices(n, n)")
    text = "sum(x[i]*product(A[i, j], j, i + 1, n), i, 1, n) + norm(A) + dot(x, inv(A)*x)"
    evaluator = FloatEvaluator({"n": np.float64(n), "x": xs, "A": matrices}, Budget())
    expected = [
        sum(x[i] * a[i, i + 1 :].prod() for i in range(n))
        + np.linalg.norm(a, 2)
        + x @ np.linalg.solve(a, x)
        for x, a in zip(xs, matrices, strict=True)
    ]
    assert evaluator.evaluate(parse_expression(text, domain)) == pytest.approx(expected)


def test_mean_that_overflows_after_conditioning_is_skipped():
    domain = "p in [0, 1], t in reals, X ~ Bernoulli(p)"
    search, found = run_search("E[exp(t*(X - p))] <= exp(t^2/8)", domain, work=16_000)
    assert found is None
    assert search.point_counts["points"] > 20


@pytest.mark.parametrize(
    "domain",
    [
        "m, p in integers [1, oo), A in pd(p), m >= p + 5",
        "m in integers [7, oo), p in integers [1, m - 5], A in pd(p)",
        "m, p in integers [1, oo), A in pd(p), p == 2*m",
    ],
)
def test_dimension_that_depends_on_a_scalar_stays_fixed_during_descent(domain):
    problem = parse_problem("m*trace(A) >= lambda_max(A)", domain)
    search = CounterexampleSearch(problem)
    assert search.search_all_strategies(Budget(20_000)) is None
    assert search.point_counts["floating_point_tests"]

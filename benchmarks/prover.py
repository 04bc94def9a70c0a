"""`check` on textbook claims, beside SymPy, Hypothesis on floats and differential evolution.

A peer that finds no counterexample is taken to say "true", as its users would take it.
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator

import hypothesis
import numpy as np
import sympy
from hypothesis import strategies as st
from scipy.optimize import differential_evolution

from benchmarks.harness import Row, measure_best_time, measure_command_time
from ratecheck import check
from ratecheck.claims import Run, call_isolated
from ratecheck.formulas import symbol, to_sympy
from ratecheck.parsing import parse_problem
from tests.prove.scalar.perturbations import generate_pairs
from tests.prove.scalar.textbook import load_cases

TIME_LIMIT = 10
MAX_MAGNITUDE = 1e6
"""Where the numerical peers cut off an infinite range."""


def parse_case(case):
    problem = parse_problem(case.statement, case.domain or (), where=case.where or ())
    return problem.statement, problem.domain


def build_margin(relation):
    """The greater side minus the lesser, in SymPy."""
    left, right = map(to_sympy, relation.arguments)
    return right - left if relation.head[0] == "<" else left - right


def decide_by_sympy(case):
    relation, domain = parse_case(case)
    left, right = relation.arguments
    if left.head == "limit":
        found = sympy.limit(*map(to_sympy, left.arguments))
        return found == to_sympy(right) or sympy.simplify(found - to_sympy(right)) == 0
    if relation.head == "==":
        return build_margin(relation).equals(0)
    [(name, span), *others] = domain.ranges.items()
    if others:
        return None
    interval = sympy.Interval(to_sympy(span.low), to_sympy(span.high))
    condition = sympy.Rel(build_margin(relation), 0, relation.head.replace("<", ">"))
    failing = sympy.solveset(~condition, symbol(name), interval)
    return None if failing.has(sympy.ConditionSet) else failing.is_empty


def compile_margin(case):
    """The margin by which the claim holds, as a function of floats, and the box of its domain."""
    relation, domain = parse_case(case)
    variables = [symbol(name) for name in domain.ranges]
    margin_function = sympy.lambdify(variables, build_margin(relation).doit(), "scipy")
    conditions = [
        sympy.lambdify(variables, sympy.Rel(build_margin(x), 0, x.head.replace("<", ">")))
        for x in domain.conditions
    ]

    def compute_margin(point):
        point = np.asarray(point)
        with np.errstate(all="ignore"):
            value = (
                margin_function(*point) if all(holds(*point) for holds in conditions) else np.inf
            )
        return np.nan_to_num(1e-9 - abs(value) if relation.head == "==" else value, nan=np.inf)

    endpoints = [(float(to_sympy(s.low)), float(to_sympy(s.high))) for s in domain.ranges.values()]
    return compute_margin, np.clip(endpoints, -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist()


def decide_by_hypothesis(case):
    margin, box = compile_margin(case)
    points = st.tuples(*itertools.starmap(st.floats, box))
    settings = hypothesis.settings(max_examples=1000, derandomize=True, database=None)
    try:
        hypothesis.find(points, lambda point: margin(point) < 0, settings=settings)
    except hypothesis.errors.NoSuchExample:
        return True
    return False


def decide_by_evolution(case):
    margin, box = compile_margin(case)
    with np.errstate(all="ignore"):
        found = differential_evolution(lambda x: min(margin(x), 1e9), box, rng=0, maxiter=200)
    return bool(found.fun >= 0)


def decide_by_ratecheck(case):
    verdict = check(case.statement, case.domain, where=case.where, time_limit=TIME_LIMIT).verdict
    return {"proved": True, "refuted": False}.get(verdict)


def isolate_peer(peer):
    def decide_case(case):
        try:
            return call_isolated(peer, case, time_limit=TIME_LIMIT)
        except Exception:  # A peer that hangs or raises has not decided.
            return None

    return decide_case


def score_method(method, claims):
    """How many were decided rightly and wrongly, and the median time."""
    answers, times = [], []
    for case in claims:
        started = time.perf_counter()
        answers.append(method(case))
        times.append(time.perf_counter() - started)
    marks = Counter(a == c.truth for a, c in zip(answers, claims, strict=True) if a is not None)
    return marks[True], marks[False], statistics.median(times)


def run_short() -> Iterator[Row]:
    claims = load_cases("textbook")
    right, wrong, median = score_method(decide_by_ratecheck, claims)
    yield Row(f"check: right, of {len(claims)} textbook claims", right, unit="claims", at_least=30)
    yield Row(f"check: wrong, of {len(claims)}", wrong, unit="claims", at_most=0)
    yield Row("check: median time a claim", median, at_most=1)
    pointwise = [case for case in claims if not case.statement.startswith("limit")]
    for name, peer, some in (
        ("SymPy", decide_by_sympy, claims),
        ("Hypothesis on floats", decide_by_hypothesis, pointwise),
        ("differential evolution", decide_by_evolution, pointwise),
    ):
        right, wrong, _ = score_method(isolate_peer(peer), some)
        yield Row(f"{name}: right, of {len(some)}", right, unit="claims")
        yield Row(f"{name}: wrong, of {len(some)}", wrong, unit="claims")
    simple = "check", "exp(x) <= 1 + 2*x", "--for", "x in [0, 1.25]"
    seconds = measure_command_time(*simple, repeat=7)
    imports = measure_best_time(
        lambda: subprocess.run([sys.executable, "-c", "import flint, typer"], check=True), 7
    )
    yield Row(
        "a simple check on the command line",
        seconds,
        "importing python-flint and typer",
        imports,
        at_least=1 / 2.5,
    )


def run_long() -> Iterator[Row]:
    claims = load_cases("more_textbook")
    right, wrong, _ = score_method(decide_by_ratecheck, claims)
    yield Row(f"check: right, of {len(claims)} further claims", right, unit="claims")
    yield Row(f"check: wrong, of {len(claims)} further claims", wrong, unit="claims", at_most=0)
    yield from score_mutations(2000)


def score_mutations(count) -> Iterator[Row]:
    false, true = Counter(), Counter()
    for pair in itertools.islice(generate_pairs(), count):
        with Run().active():
            false[check(*pair.false, time_limit=1).verdict] += 1
            true[check(*pair.true, time_limit=1).verdict] += 1
    yield Row(f"perturbed to false: proved, of {count}", false["proved"], unit="claims", at_most=0)
    yield Row(f"perturbed to false: refuted, of {count}", false["refuted"], unit="claims")
    yield Row(f"their originals: refuted, of {count}", true["refuted"], unit="claims", at_most=0)
    yield Row(f"their originals: proved, of {count}", true["proved"], unit="claims")

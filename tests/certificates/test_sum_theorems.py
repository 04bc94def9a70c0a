"""Each theorem about sums, at seeded instances, against the evaluation of both sides."""

import random
from fractions import Fraction

import pytest
from flint import arb, fmpq, fmpq_mat

from ratecheck.certificates import apply_rule
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import Field
from ratecheck.certificates.theorems._sums import THEOREMS
from ratecheck.evaluation import UndefinedError, decide, evaluate
from ratecheck.expressions import INFINITY, call, get_conjuncts, number, variable
from ratecheck.parsing import parse_expression
from ratecheck.runtime.budget import Budget

FINITE_TERMS = ["k", "k^2 - 3", "1/k", "2^k", "k*(k - 1)/2", "k^2 + 1", "0", "k - 2"]
SERIES_TERMS = ["2^(-k)", "-2^(1 - k)", "-2^(-k)", "-2^(2 - k)", "3^(-k)"]
REALS = [Fraction(x) for x in ("-2", "-1/2", "0", "1/3", "1/2", "1", "3/2", "2", "3")]
FIXED_VALUES = {
    "ratio test": {"f": "k/2^k", "g": "k", "h": "2^(-k)", "q": "1", "x": "1/2", "r": 1, "j": 1},
    "comparison test": {"f": "-3^(-k)", "g": "2^(-k)"},
    "series telescoping >=": {"f": "2^(1 - k)"},
    "series telescoping >": {"f": "2^(1 - k)"},
    "series telescoping <=": {"g": "-2^(2 - k)"},
    "series telescoping <": {"g": "-2^(2 - k)"},
    "p-series test": {"f": "3^(-k)", "s": 2},
    "mean value inequality": {"g": "k^3", "h": "3*k^2"},
    "product zero factor": {"f": "k - 2", "j": 2},
    "series congruence": {"f": "2^(-k)", "g": "(1/2)^k"},
    "series telescoping ==": {"f": "2^(-k)", "g": "-2^(1 - k)"},
    "sum telescoping ==": {"f": "k", "g": "k*(k - 1)/2"},
}
# Each fails one hypothesis or condition, and its conclusion is false or undefined.
WRONG_INSTANCES = [
    ("sum of ones", {"a": 5, "b": 2}),
    ("empty sum", {"f": "k", "a": 2, "b": 2}),
    ("sum last term", {"f": "k", "a": 3, "b": 2}),
    ("sum first term", {"f": "k", "a": 3, "b": 2}),
    ("sum split", {"f": "k", "a": 1, "b": 3, "m": 4}),
    ("sum split", {"f": "k", "a": 3, "b": 4, "m": 1}),
    ("sum sign >", {"f": "k", "a": 3, "b": 2}),
    ("sum sign >=", {"f": "k", "a": -3, "b": 2}),
    ("sum term bound", {"f": "k", "a": -3, "b": 2, "j": 2}),
    ("sum term bound", {"f": "k", "a": 1, "b": 2, "j": 4}),
    ("sum telescoping ==", {"f": "1", "g": "k", "a": 5, "b": 2}),
    ("sum telescoping <", {"f": "0", "g": "k", "a": 3, "b": 2}),
    ("sum telescoping ==", {"f": "1/(k*(k + 1))", "g": "-1/k", "a": -3, "b": 2}),
    ("product logarithm", {"f": "k", "a": -2, "b": -1}),
    ("product sign >", {"f": "k", "a": 0, "b": 2}),
    ("bounded partial sums", {"f": "2^(-k)", "g": "1 - 2^(1 - k)", "a": 1}),
    ("binomial theorem", {"n": -1, "x": 1, "y": 1}),
    ("logarithmic series", {"x": 2}),
    ("zeta series", {"s": 1}),
    ("mean value inequality", {"g": "k^3", "h": "3*k^2", "a": -2}),
    ("series linearity", {"f": "1", "g": "1", "a": 1, "c": 1, "d": -1}),
    ("series telescoping ==", {"f": "2^(-k)", "g": "1 - 2^(1 - k)", "a": 1, "m": 1}),
    ("comparison test", {"f": "-1", "g": "2^(-k)", "a": 1, "m": 1}),
    ("p-series test", {"f": "1/k", "a": 1, "m": 1, "c": 1, "s": 1}),
    ("ratio test", {"f": "1", "g": "1", "h": "1", "q": "1", "x": 1, "r": 1, "j": 1}),
]


def make_instance(name, given, rng):
    theorem = THEOREMS[name]
    integers = {x.arguments[0].name for x in theorem.hypotheses if x.head == "integer"}
    is_series = "oo)" in theorem.statement.replace("x, oo)", "")
    length, values, point = rng.randint(1, 4), {}, {}
    for key, node in theorem.variables.items():
        if node.shape:
            values[key] = variable(key, length)
            point[key] = fmpq_mat(length, 1, [rng.randint(-3, 3) for _ in range(length)])
        elif key == "n" and "reals^n" in theorem.domain:
            values[key] = number(length)
        else:
            drawn = rng.randint(-1, 4) if key in integers else rng.choice(REALS)
            values[key] = number(Fraction(given.get(key, drawn)))
    pool = SERIES_TERMS if is_series else FINITE_TERMS
    functions = {
        key: (["k"], parse_expression(given.get(key) or rng.choice(pool), is_open=True))
        for key in theorem.functions
    }
    arguments = {"name": name, "values": values, "functions": functions}
    *conditions, rest = apply_rule("theorem", Goal((), call("<", 0, 1)), arguments, Field(Budget()))
    return conditions, rest.hypotheses, point


def truncate_series(node, high):
    """Each side gets its own `high`, so that a divergent series is not equal to itself."""
    if node.head == "sum" and node.arguments[0].head == "/" and is_zeta_series(node):
        return node
    if node is INFINITY:
        return number(high)
    return node.with_arguments(*(truncate_series(x, high) for x in node.arguments))


def is_zeta_series(node):
    """It converges too slowly for partial sums, and is left to the evaluation of series."""
    divisor = node.arguments[0].arguments[-1]
    return divisor.head == "^" and divisor.arguments[0] is node.arguments[1]


def is_satisfied(proposition, point):
    """Sides that are not rational count as equal if their enclosures are narrow and overlap."""
    try:
        if proposition.head == "integer":
            return decide(proposition, point)
        sides = map(truncate_series, proposition.arguments, (50, 60), strict=True)
        left, right = (evaluate(side, point) for side in sides)
    except UndefinedError:
        return False
    difference = arb(left - right)
    if abs(difference) < 1e-10:
        return proposition.head in ("==", "<=", ">=")
    if proposition.head == "!=":
        return abs(difference) > 0
    return {"<": difference < 0, ">": difference > 0, "=": False}[proposition.head[0]]


def is_condition_satisfied(goal, point):
    names = goal.variables - point.keys()
    points = [point | dict.fromkeys(names, fmpq(k)) for k in range(-4, 9)] if names else [point]
    return all(
        is_satisfied(goal.conclusion, x)
        for x in points
        if all(is_satisfied(part, x) for part in goal.hypotheses if part.variables)
    )


@pytest.mark.parametrize("name", THEOREMS)
def test_conclusion_holds_where_conditions_hold(name):
    rng, valid_count = random.Random(name), 0
    for _ in range(200):
        conditions, conclusions, point = make_instance(name, FIXED_VALUES.get(name, {}), rng)
        if all(is_condition_satisfied(goal, point) for goal in conditions):
            parts = [part for x in conclusions for part in get_conjuncts(x)]
            assert all(is_satisfied(part, point) for part in parts), (parts, point)
            if (valid_count := valid_count + 1) == 2:
                break
    assert valid_count


@pytest.mark.parametrize(("name", "values"), WRONG_INSTANCES)
def test_wrong_instance_has_false_condition(name, values):
    conditions, _, point = make_instance(name, values, random.Random(0))
    assert not all(is_condition_satisfied(goal, point) for goal in conditions)

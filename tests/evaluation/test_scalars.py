"""Every function of the table, in each arithmetic, against mpmath."""

import itertools
import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq

from ratecheck.evaluation import (
    Interval,
    UndefinedError,
    bound_below,
    compute_sign,
    compute_taylor_coefficients,
    decide,
    enclose,
    evaluate,
    to_fraction,
    use_precision,
)
from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._expansions import Tail
from ratecheck.evaluation._scopes import evaluate_scope
from ratecheck.evaluation._values import UndecidedError
from ratecheck.expressions import FUNCTIONS, PI, call, get_requirements, number, variable
from ratecheck.runtime.budget import Budget

x, y, z = variable("x"), variable("y"), variable("z")

REFERENCES = {
    "abs": abs,
    "min": lambda t: min(t, 1 - t),
    "max": lambda t: max(t, 1 - t),
    "polygamma": lambda t: mpmath.polygamma(2, t),
    "trigamma": lambda t: mpmath.polygamma(1, t),
    "binomial": lambda t: mpmath.binomial(t, 1 - t),
    "xlogy": lambda t: t * mpmath.log(1 - t),
    "log2": lambda t: mpmath.log(t, 2),
    "Ei": mpmath.ei,
    "Phi": mpmath.ncdf,
    "normpdf": mpmath.npdf,
}


def make_call(name):
    if name == "polygamma":
        return call(name, 2, x)
    return call(name, x) if 1 in FUNCTIONS[name].arities else call(name, x, 1 - x)


def is_defined(node, point):
    return any(all(decide(c, point) for c in option) for option in get_requirements(node))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_agrees_with_mpmath_in_each_arithmetic(name):
    node, reference = make_call(name), REFERENCES.get(name) or getattr(mpmath, name)
    defined_count = 0
    for t in (-2.375, -0.625, 0.375, 1.875):
        point = {"x": fmpq(*t.as_integer_ratio())}
        if not is_defined(node, point):
            with pytest.raises(UndefinedError):
                evaluate(node, point)
            assert compute_taylor_coefficients(node, point, "x", 2)[0].is_nan()
            continue
        defined_count += 1
        with mpmath.workdps(30):
            expected = [float(mpmath.re(c)) for c in mpmath.taylor(reference, t, 2)]
        with use_precision(100):
            assert float(evaluate(node, point)) == pytest.approx(expected[0], rel=1e-12)
            coefficients = compute_taylor_coefficients(node, point, "x", 3)
            low, high = enclose(node, {"x": Interval(arb(t - 1e-6), arb(t + 1e-6))})
        assert [float(c) for c in coefficients] == pytest.approx(expected, rel=1e-9)
        assert low <= expected[0] <= high
        assert high - low < 0.1
    assert defined_count


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (number(Fraction(8, 27)) ** Fraction(-2, 3), fmpq(9, 4)),
        (number(0) ** 0, 1),
        (number(-2) ** call("log2", 8), -8),
        (call("gamma", 6) + call("log", 1) + call("exp", 0) + call("sin", 0), 121),
        (call("binomial", -2, 3), -4),
        (call("binomial", 100, 98), 4950),
        (call("binomial", 5, 40), 0),
        (call("xlogy", 0, 0), 0),
        (call("floor", PI), 3),
        (number(-1) ** (number(10) ** 100 + 1), -1),
    ],
    ids=str,
)
def test_rational_expression_evaluates_exactly(expression, expected):
    value = evaluate(expression, {})
    assert isinstance(value, fmpq)
    assert value == expected


@pytest.mark.parametrize(
    "expression",
    [
        0 * call("log", 0),
        call("log", -1) ** 0,
        number(0) ** -1,
        number(-8) ** Fraction(1, 3),
        number(-2) ** PI,
        call("gamma", -3),
        call("binomial", -1, 31),
        call("xlogy", 1, 0),
        call("zeta", 1),
        call("cot", 0),
        call("acosh", -2),
        call("polygamma", number(1) + 1, 1),
        1 / call("sin", PI) + number(1) / 0,
    ],
    ids=str,
)
def test_undefined_value_raises_error(expression):
    with pytest.raises(UndefinedError):
        evaluate(expression, {})


@pytest.mark.parametrize(
    "expression",
    [
        number(-2) ** (call("log", 4) / call("log", 2)),
        call("sqrt", call("sin", PI)),
        0 * call("tan", PI / 2),
        (1 / call("sin", PI)) ** 0,
        call("asin", call("sqrt", 2) ** 2 / 2),
    ],
    ids=str,
)
def test_domain_boundary_is_undecided(expression):
    assert evaluate(expression, {}).is_nan()
    assert compute_sign(expression, {}) is None


def test_precision_ladder_resolves_cancellation_and_restores_precision():
    before = ctx.prec
    tail = call("exp", -x)
    assert decide(1 - (1 - tail) ** 2 <= tail, {"x": fmpq(400)}) is False
    assert compute_sign(1 - call("Phi", x), {"x": fmpq(10**6)}) == 1
    assert compute_sign(number(10) ** (number(10) ** 30) - 1, {}) == 1
    assert ctx.prec == before


def test_undefined_error_names_written_subtree():
    with pytest.raises(UndefinedError, match=r"^acosh\(x\) is undefined"):
        evaluate(1 + call("acosh", x), {"x": fmpq(0)})


def test_connectives_guard_later_operands():
    guarded = call("and", x > 0, call("log", x) < 1)
    assert [decide(guarded, {"x": fmpq(t)}) for t in (-1, 1, 3)] == [False, True, False]
    assert decide(call("integer", call("sqrt", x) ** 2), {"x": fmpq(2)}) is None
    assert decide(call("integer", call("sqrt", x)), {"x": fmpq(2)}) is False


def make_random_tree(rng, leaves, depth):
    if depth == 0:
        return rng.choice([*leaves, *leaves, number(Fraction(rng.randint(-4, 4), 2))])
    left, right = (make_random_tree(rng, leaves, rng.randrange(depth)) for _ in range(2))
    if rng.random() < 0.6:
        return call(rng.choice("++--**/^"), left, right)
    name = rng.choice([*FUNCTIONS, *["abs", "min", "max", "floor", "sqrt"] * 3])
    if name == "polygamma":
        return call(name, 1, left)
    return call(name, left) if 1 in FUNCTIONS[name].arities else call(name, left, right)


@pytest.mark.parametrize("leaves", [[x], [x, y, z]], ids=len)
def test_bounds_hold_at_sampled_points(leaves):
    rng, checked_count = random.Random(1), 0
    for _ in range(700 // len(leaves)):
        tree = make_random_tree(rng, leaves, 4)
        lows = {v.name: rng.randint(-8, 12) / 4 for v in leaves}
        box = {
            n: Interval(arb(t), arb(t + rng.choice([0, 1 / 16, 0.5, 2]))) for n, t in lows.items()
        }
        (low, high), (bound, _) = enclose(tree, box), bound_below(tree, box)
        samples = [(a, b, a + (b - a) * rng.randrange(16) / 16) for a, b in box.values()]
        for coordinates in itertools.product(*samples):
            point = {
                n: fmpq(*to_fraction(t).as_integer_ratio())
                for n, t in zip(box, coordinates, strict=True)
            }
            try:
                value = arb(evaluate(tree, point))
            except UndefinedError:
                continue
            assert not any([value < low, value > high, value < bound]), (tree, box, point)
            checked_count += bound.is_finite()
    assert checked_count > 1000


@pytest.mark.parametrize("limit", [None, fmpq(0), fmpq(1)], ids=str)
def test_expansions_hold_at_sampled_points(limit):
    rng, checked_count = random.Random(2), 0
    evaluator = Evaluator(Budget(), evaluate_scope)
    for _ in range(300):
        tree = make_random_tree(rng, [x], 4)
        sign, start = rng.choice([1, -1]), rng.choice([3, 40])
        tail = Tail(evaluator, arb(start))
        try:
            low, high = tail.enclose(Body(evaluator, tree, "x", {}).expand(tail, sign, limit))
        except UndecidedError:
            continue
        for t in (fmpq(start), fmpq(3 * start, 2), fmpq(1000 * start)):
            value = arb(evaluate(tree, {"x": sign * t if limit is None else limit + sign / t}))
            assert not any([value < low, value > high]), (tree, sign, t)
            checked_count += 1
    assert checked_count > 300


def test_multivariate_bound_uses_faces_and_curvature():
    unit = Interval(arb(-1), arb(1))
    box = {"x": unit, "y": unit, "z": Interval(arb(2), arb(3))}
    bound, name = bound_below(x * (x - 1) + y * (y + 1) + z * (z - 1), box)
    assert 1.5 - 1e-6 < bound <= 1.5
    assert name in "xy"

"""Taylor models never exceed a value of the formula, and are tight where intervals are not."""

import itertools

import mpmath
from flint import arb, ctx
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ratecheck.evaluation import Interval, enclose
from ratecheck.evaluation._models import bound_by_model
from ratecheck.evaluation._values import UndecidedError
from ratecheck.parsing import parse_expression

FUNCTIONS = {name: getattr(mpmath, name) for name in ("atan", "exp", "log", "sin", "sqrt")}
TEMPLATES = [
    *("({} + {})", "({} - {})", "({})*({})", "({})/({})", "({})/sqrt({})", "atan({})*({})"),
    *("log({}) - {}", "exp({}) - {}", "sin({}) + {}", "({})^3 - ({})^-2", "({})^1.5 - ({})^0.25"),
]
formulas = st.recursive(
    st.sampled_from(["x", "y", "z", "0.3", "2"]),
    lambda parts: st.builds(str.format, st.sampled_from(TEMPLATES), parts, parts),
    max_leaves=4,
)
sides = st.tuples(st.floats(-1, 3), st.sampled_from([0, 1e-6, 0.01, 0.2, 0.9]))


def compute_bound(text, ranges):
    box = {name: Interval(arb(low), arb(high)) for name, (low, high) in ranges.items()}
    with ctx.workprec(128):
        return bound_by_model(parse_expression(text, is_open=True), box)[0]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(formulas, st.tuples(sides, sides, sides))
def test_bounds_enclose_values_on_grid(text, intervals):
    ranges = {x: (low, low + width) for x, (low, width) in zip("xyz", intervals, strict=True)}
    try:
        low, high = (s * float(compute_bound(f"{s}*({text})", ranges)) for s in (1, -1))
    except UndecidedError:
        assume(False)
    code = compile(text.replace("^", "**"), "formula", "eval")
    for point in itertools.product(*(mpmath.linspace(*ends, 3) for ends in ranges.values())):
        value = eval(code, FUNCTIONS | dict(zip("xyz", point, strict=True)))
        assert low - 1e-14 * (1 + abs(low)) <= value <= high + 1e-14 * (1 + abs(high))


def test_model_is_tighter_than_intervals_under_cancellation():
    text, side = "exp(x)*exp(y) - exp(x + y)", Interval(arb(0), arb(0.25))
    assert enclose(parse_expression(text, is_open=True), {"x": side, "y": side}).low < -0.5
    assert -1e-4 < compute_bound(text, {"x": (0, 0.25), "y": (0, 0.25)}) <= 0

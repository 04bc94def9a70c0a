"""Enclosures over a box, as pairs of exact endpoints that may be infinite.

Balls are poor on wide boxes: Arb's sqrt([0, 1]) and [-1, 1]^2 are NaN. Here Arb evaluates only at
the endpoints. An enclosure holds every value that the expression takes *where it is defined* in the
box, so log([-1, 1]) is (-oo, 0]: whether it is defined is a separate question.
"""

import functools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from ratecheck.evaluation import _scalars
from ratecheck.evaluation._program import compile_steps, is_scalar_operation, lower_node
from ratecheck.evaluation._values import (
    NAN,
    DomainError,
    UndecidedError,
    get_integer,
    to_rational,
)
from ratecheck.expressions import Expression

POSITIVE_INFINITY, NEGATIVE_INFINITY = arb.pos_inf(), arb.neg_inf()
_ZERO, _ONE = arb(0), arb(1)


class Interval(NamedTuple):
    """The reals from `low` to `high`. Both are exact, so comparing them is never undecided."""

    low: arb
    high: arb

    @classmethod
    def around(cls, low: Any, high: Any = None) -> Interval:
        """From the bottom of one ball or rational to the top of another, or of the same one."""
        return cls(_round_down(arb(low)), _round_up(arb(low if high is None else high)))

    @property
    def is_bounded(self) -> bool:
        """Whether both endpoints are finite."""
        return bool(self.low.is_finite() and self.high.is_finite())

    def to_ball(self) -> arb:
        """A ball that contains the interval, or NaN if it is unbounded."""
        return self.low.union(self.high) if self.is_bounded else NAN


type Box = Mapping[str, Interval]

REALS = Interval(NEGATIVE_INFINITY, POSITIVE_INFINITY)
NONNEGATIVE = Interval(_ZERO, POSITIVE_INFINITY)
_UNIT = Interval(-_ONE, _ONE)
_PROBABILITIES = Interval(_ZERO, _ONE)


def enclose(expression: Expression, box: Box) -> Interval:
    """An interval that holds the expression's values over the box, at the working precision."""
    values: list[Interval] = []
    for operation, indices in _compile_program(expression):
        values.append(operation(*[values[i] for i in indices]) if indices else operation(box))
    return values[-1]


@functools.lru_cache(maxsize=4096)
def _compile_program(expression: Expression) -> list[tuple[Any, tuple[int, ...]]]:
    steps = compile_steps(expression, lambda node: lower_node(node, OPERATIONS))
    return [(get_interval_operation(node), indices) for node, indices in steps]


def get_interval_operation(node: Expression) -> Callable[..., Interval]:
    """A lowered node as a function of its arguments' intervals, or a leaf as one of the box."""
    if node.rational is not None:
        literal = to_rational(node.rational)
        return lambda _: Interval.around(literal)
    if node.head == "constant":
        return lambda _: Interval.around(_scalars.CONSTANTS[node.name]())
    if node.head == "variable" and not node.shape:
        return lambda box: box[node.name]
    if not is_scalar_operation(node):
        return lambda *_: REALS
    first, last = node.arguments[0], node.arguments[-1]
    if node.head == "^" and (exponent := last.rational) is not None:
        return lambda base, _: compute_rational_power(base, exponent)
    if node.head == "*" and first is last:
        return lambda x, _: _compute_integer_power(x, 2)
    if node.head == "xlogy" and first is last:
        return lambda x, _: _enclose_xlogx(x)
    return OPERATIONS[node.head]


def _round_down(x: arb) -> arb:
    return x.lower() if x.is_finite() else NEGATIVE_INFINITY


def _round_up(x: arb) -> arb:
    return x.upper() if x.is_finite() else POSITIVE_INFINITY


def _apply_operation(name: str, *arguments: Any) -> arb:
    """A scalar operation at an endpoint, or NaN where it has no value."""
    try:
        return arb(_scalars.OPERATIONS[name](*arguments))
    except DomainError, UndecidedError:
        return NAN


def add(x: Interval, y: Interval) -> Interval:
    """The sum of two intervals."""
    return Interval(_round_down(x.low + y.low), _round_up(x.high + y.high))


def _subtract_intervals(x: Interval, y: Interval) -> Interval:
    return Interval(_round_down(x.low - y.high), _round_up(x.high - y.low))


def _negate_interval(x: Interval) -> Interval:
    return Interval(_round_down(-x.high), _round_up(-x.low))


def _multiply_endpoints(a: arb, b: arb) -> arb:
    return _ZERO if a.is_zero() or b.is_zero() else a * b  # An infinite endpoint is not attained.


def multiply(x: Interval, y: Interval) -> Interval:
    """The product of two intervals."""
    if x.low >= 0:
        low = _multiply_endpoints(x.low if y.low >= 0 else x.high, y.low)
        high = _multiply_endpoints(x.high if y.high >= 0 else x.low, y.high)
    elif x.high <= 0:
        low = _multiply_endpoints(x.low if y.high >= 0 else x.high, y.high)
        high = _multiply_endpoints(x.high if y.low >= 0 else x.low, y.low)
    elif y.low >= 0 or y.high <= 0:
        return multiply(y, x)
    else:
        return get_hull(multiply(Interval(x.low, _ZERO), y), multiply(Interval(_ZERO, x.high), y))
    return Interval(_round_down(low), _round_up(high))


def get_hull(x: Interval, y: Interval) -> Interval:
    """The least interval that contains both."""
    return Interval(min(x.low, y.low), max(x.high, y.high))


def _invert_interval(x: Interval) -> Interval:
    if x.low < 0 < x.high:
        return REALS
    return Interval.around(*(1 / end if end.is_finite() else _ZERO for end in (x.high, x.low)))


def _enclose_abs(x: Interval) -> Interval:
    if x.low >= 0:
        return x
    return _negate_interval(x) if x.high <= 0 else Interval(_ZERO, max(_round_up(-x.low), x.high))


def _compute_integer_power(x: Interval, n: int) -> Interval:
    if n < 0:
        return _invert_interval(_compute_integer_power(x, -n))
    if n <= 1:
        return x if n else Interval(_ONE, _ONE)
    ends = x if n % 2 else _enclose_abs(x)
    low, high = (
        NAN if not end.is_finite() else end**n if n < 1000 else _apply_operation("^", end, fmpq(n))
        for end in ends
    )
    return Interval(
        max(_round_down(low), _ZERO) if ends.low >= 0 else _round_down(low), _round_up(high)
    )


def compute_rational_power(base: Interval, exponent: Fraction) -> Interval:
    """base^exponent, where it is defined."""
    if exponent.denominator <= 2:
        root = base if exponent.denominator == 1 else _enclose_sqrt(base)
        return _compute_integer_power(root, exponent.numerator)
    return _compute_nonnegative_power(base, Interval.around(to_rational(exponent)))


def _compute_nonnegative_power(base: Interval, exponent: Interval) -> Interval:
    if base.high <= 0:
        return Interval(_ZERO, _ZERO if exponent.low > 0 else _ONE)
    return _enclose_exp(multiply(_enclose_log(base), exponent))


def _compute_power(base: Interval, exponent: Interval) -> Interval:
    if exponent.is_bounded and exponent.low == exponent.high:
        integer = get_integer(exponent.low)
        if integer is not None:
            return _compute_integer_power(base, integer)
    magnitude = _compute_nonnegative_power(_enclose_abs(base), exponent)
    # A negative base is allowed where the exponent is an integer.
    return magnitude if base.low >= 0 else get_hull(magnitude, _negate_interval(magnitude))


def _make_monotone(
    function: Callable[[arb], arb],
    domain: Interval = REALS,
    image: Interval = REALS,
    *,
    is_increasing: bool = True,
) -> Callable[[Interval], Interval]:
    def enclose_function(x: Interval) -> Interval:
        ends = max(x.low, domain.low), min(x.high, domain.high)
        least, greatest = ends if is_increasing else ends[::-1]
        low = _round_down(function(least)) if least.is_finite() else NEGATIVE_INFINITY
        high = _round_up(function(greatest)) if greatest.is_finite() else POSITIVE_INFINITY
        return Interval(max(low, image.low), min(high, image.high))

    return enclose_function


_enclose_log = _make_monotone(arb.log, NONNEGATIVE)
_enclose_sqrt = _make_monotone(arb.sqrt, NONNEGATIVE, NONNEGATIVE)
_enclose_moderate_exp = _make_monotone(arb.exp, image=NONNEGATIVE)
_enclose_positive_cosh = _make_monotone(arb.cosh, image=Interval(_ONE, POSITIVE_INFINITY))
_LARGE_EXPONENT = arb(2**40)


def _enclose_exp(x: Interval) -> Interval:
    # Arb gives NaN for a very large argument, where a smaller one still bounds the value.
    return _enclose_moderate_exp(Interval(min(x.low, _LARGE_EXPONENT), x.high))


def _enclose_atan(x: Interval) -> Interval:
    return _make_monotone(arb.atan, image=Interval.around(-arb.pi() / 2, arb.pi() / 2))(x)


def _enclose_sinusoid(function: Callable[[arb], arb], phase: float, x: Interval) -> Interval:
    """Sine or cosine, whose maxima lie at pi*(phase + 2k)."""
    if not x.is_bounded:
        return _UNIT
    low, high = get_hull(Interval.around(function(x.low)), Interval.around(function(x.high)))
    start, end = ((endpoint / arb.pi() - phase) / 2 for endpoint in x)
    has_maximum = start.lower().ceil().lower() <= end.upper()
    has_minimum = (start - 0.5).lower().ceil().lower() <= (end - 0.5).upper()
    return Interval(
        -_ONE if has_minimum else max(low, -_ONE), _ONE if has_maximum else min(high, _ONE)
    )


def _make_convex(
    function: Callable[[arb], arb], minimizer: Interval, minimum: arb
) -> Callable[[Interval], Interval]:
    """A convex function on (0, oo), with an enclosure of its minimizer and a lower bound."""

    def enclose_function(x: Interval) -> Interval:
        left, right = (
            Interval.around(function(max(end, _ZERO))) if end < POSITIVE_INFINITY else REALS
            for end in x
        )
        low = left.low if x.low >= minimizer.high else minimum
        low = right.low if x.high <= minimizer.low else low
        return Interval(low, max(left.high, right.high))

    return enclose_function


# log(gamma) is least, -0.12148629..., at 1.46163214...; x*log(x) is -1/e at 1/e = 0.36787944...
_enclose_loggamma = _make_convex(
    arb.lgamma, Interval(arb(1.461632), arb(1.461633)), arb(-0.1214863)
)
_enclose_xlogx = _make_convex(
    lambda x: _apply_operation("xlogy", x, x),
    Interval(arb(0.367879), arb(0.36788)),
    arb(-0.3678794412),
)


def _enclose_xlogy(x: Interval, y: Interval) -> Interval:
    return multiply(x, _enclose_log(y))  # This contains 0 whenever x does.


def _enclose_by_balls(name: str, *arguments: Interval) -> Interval:
    if not all(argument.is_bounded for argument in arguments):
        return REALS
    return Interval.around(_apply_operation(name, *(argument.to_ball() for argument in arguments)))


def _enclose_gamma(x: Interval) -> Interval:
    return _enclose_exp(_enclose_loggamma(x)) if x.low >= 0 else _enclose_by_balls("gamma", x)


def _enclose_polygamma(order: Interval, x: Interval) -> Interval:
    k = get_integer(order.low) if order.is_bounded and order.low == order.high else None
    if k is None or x.low < 0:
        return _enclose_by_balls("polygamma", order, x)
    image = REALS if k == 0 else NONNEGATIVE if k % 2 else _negate_interval(NONNEGATIVE)
    function = functools.partial(_apply_operation, "polygamma", order.low)
    return _make_monotone(function, image=image, is_increasing=k % 2 == 0)(x)


def _enclose_binomial(n: Interval, k: Interval) -> Interval:
    arguments = [add(x, Interval(_ONE, _ONE)) for x in (n, k, _subtract_intervals(n, k))]
    if not all(x.low > 0 for x in arguments):
        return _enclose_by_balls("binomial", n, k)
    return _enclose_exp(functools.reduce(_subtract_intervals, map(_enclose_loggamma, arguments)))


def _enclose_zeta(s: Interval) -> Interval:
    if not s.low >= 1:
        return _enclose_by_balls("zeta", s)
    image = Interval(_ONE, POSITIVE_INFINITY)
    return _make_monotone(
        functools.partial(_apply_operation, "zeta"), image=image, is_increasing=False
    )(s)


def _enclose_ei(x: Interval) -> Interval:
    if x.high <= 0:
        return _make_monotone(arb.ei, image=_negate_interval(NONNEGATIVE), is_increasing=False)(x)
    return _make_monotone(arb.ei)(x) if x.low >= 0 else REALS


OPERATIONS: dict[str, Callable[..., Interval]] = {
    "+": add,
    "-": _subtract_intervals,
    "*": multiply,
    "/": lambda x, y: multiply(x, _invert_interval(y)),
    "^": _compute_power,
    "negate": _negate_interval,
    "abs": _enclose_abs,
    "min": lambda *xs: Interval(min(x.low for x in xs), min(x.high for x in xs)),
    "max": lambda *xs: Interval(max(x.low for x in xs), max(x.high for x in xs)),
    "floor": _make_monotone(arb.floor),
    "exp": _enclose_exp,
    "expm1": _make_monotone(arb.expm1, image=Interval(-_ONE, POSITIVE_INFINITY)),
    "log": _enclose_log,
    "log1p": _make_monotone(arb.log1p, Interval(-_ONE, POSITIVE_INFINITY)),
    "xlogy": _enclose_xlogy,
    "sin": functools.partial(_enclose_sinusoid, arb.sin, 0.5),
    "cos": functools.partial(_enclose_sinusoid, arb.cos, 0),
    "asin": _make_monotone(arb.asin, _UNIT),
    "acos": _make_monotone(arb.acos, _UNIT, NONNEGATIVE, is_increasing=False),
    "atan": _enclose_atan,
    "sinh": _make_monotone(arb.sinh),
    "cosh": lambda x: _enclose_positive_cosh(_enclose_abs(x)),
    "tanh": _make_monotone(arb.tanh, image=_UNIT),
    "asinh": _make_monotone(arb.asinh),
    "erf": _make_monotone(arb.erf, image=_UNIT),
    "erfc": _make_monotone(arb.erfc, image=Interval(_ZERO, arb(2)), is_increasing=False),
    "Phi": _make_monotone(_scalars.compute_normal_cdf, image=_PROBABILITIES),
    "gamma": _enclose_gamma,
    "loggamma": _enclose_loggamma,
    "polygamma": _enclose_polygamma,
    "binomial": _enclose_binomial,
    "zeta": _enclose_zeta,
    "Ei": _enclose_ei,
}

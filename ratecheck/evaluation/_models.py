"""Taylor models in several variables: a polynomial, and a bound on its error over a box.

Intervals treat each occurrence of a variable as independent, and so lose the cancellations of a
long formula. A model keeps them (Makino and Berz, 2003). Each variable is center + radius·d with d
in [-1, 1]. Numbers are integers in units of 2^-42, and every rounding is added to the error.
"""

import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx, fmpz, fmpz_mpoly_ctx

from ratecheck.evaluation._gradients import get_template, rewrite_node
from ratecheck.evaluation._intervals import Box, Interval, enclose
from ratecheck.evaluation._program import is_scalar_operation
from ratecheck.evaluation._taylor import compute_taylor_coefficients
from ratecheck.evaluation._values import require
from ratecheck.expressions import Expression

type _Side = tuple[str, int, int, int]
"""A variable's name and index, and the center and radius of its interval."""

_ORDER = 4
_BITS = 42
_UNIT = 1 << _BITS
_MAX_MAGNITUDE = 1 << 20
_MAX_EXPONENT = 16


class _Model(NamedTuple):
    """The value is within `error` of the sum of `parts`, of which the k-th has degree k."""

    parts: list[Any]
    error: int


def bound_by_model(expression: Expression, box: Box) -> tuple[arb, str]:
    """As `bound_below`, on a bounded box. Raises UndecidedError unless analytic and moderate."""
    names = list(box)
    sides = tuple((name, index, *_round_interval(box[name])) for index, name in enumerate(names))
    parts, error = _build_model(expression, sides, len(names), ctx.prec)
    low, loss = _minimize_polynomial(sum(parts[1:], parts[0]))
    # What is not modelled is attributed to the variables as the last modelled degree is.
    culprit = loss if _get_norm(loss) > 4 * error else parts[-1]
    weights = [_get_norm(culprit.derivative(index)) for index in range(len(names))]
    return arb((low - error, -_BITS)).lower(), names[weights.index(max(weights))]


@functools.lru_cache(maxsize=4096)
def _build_model(node: Expression, sides: tuple[_Side, ...], size: int, precision: int) -> _Model:
    """Cached, since bisection changes one side at a time. `precision` is only part of the key."""
    ring, node = fmpz_mpoly_ctx.get(("d", size), "lex"), _merge_powers(node)
    if not node.variables:
        return _make_constant(ring, enclose(node, {}))
    if node.head == "variable" and not node.shape and sides:
        [(_, index, center, radius)] = sides
        return _Model([ring.constant(center), ring.gen(index) * radius], 0)
    require(is_scalar_operation(node))
    arguments = [
        _build_model(x, tuple(side for side in sides if side[0] in x.variables), size, precision)
        for x in node.arguments
    ]
    return _apply_node(node, arguments)


@functools.lru_cache(maxsize=4096)
def _merge_powers(node: Expression) -> Expression:
    """A root is a power, and so is its reciprocal. Where the node is defined, they are equal."""
    node = rewrite_node(node)
    if node.head == "sqrt":
        return node.arguments[0] ** Fraction(1, 2)
    if node.head == "^" and node.arguments[1].rational == -1 and is_scalar_operation(node):
        base = _merge_powers(node.arguments[0])
        if base.head == "^" and (exponent := base.arguments[1].rational) is not None:
            return base.arguments[0] ** -exponent
    return node


def _make_constant(ring: Any, value: Interval) -> _Model:
    center, radius = _round_interval(value)
    return _Model([ring.constant(center)], radius)


def _round_interval(value: Interval) -> tuple[int, int]:
    """The center and the radius, in units, of an interval that contains it."""
    low, high = -_round_up(-value.low), _round_up(value.high)
    return (low + high) // 2, high - (low + high) // 2


def _round_up(value: arb) -> int:
    """An upper bound in units."""
    require(abs(value) < _MAX_MAGNITUDE)
    mantissa, exponent = map(int, value.upper().man_exp())
    shift = exponent + _BITS
    return mantissa << shift if shift >= 0 else -(-mantissa >> -shift)


def _get_norm(polynomial: Any) -> int:
    """A bound on the polynomial over [-1, 1]^n."""
    return int(sum(map(fmpz.__abs__, polynomial.coeffs())))


def _apply_node(node: Expression, arguments: list[_Model]) -> _Model:
    x, y = arguments[0], arguments[-1]
    if node.head in ("negate", "-"):
        y = _Model([-part for part in y.parts], y.error)
    if node.head in ("negate", "-", "+"):
        return y if node.head == "negate" else _add_models(x, y)
    if node.head == "*":
        return _multiply_models(x, y)
    exponent = node.arguments[-1].rational
    if node.head == "^" and exponent in range(1, _MAX_EXPONENT):
        return functools.reduce(_multiply_models, [x] * int(exponent or 1))
    require(len(arguments) == 1 or (node.head == "^" and exponent is not None))
    return _compose_function(node, x)


def _add_models(x: _Model, y: _Model) -> _Model:
    shared = [a + b for a, b in zip(x.parts, y.parts, strict=False)]
    return _Model([*shared, *x.parts[len(shared) :], *y.parts[len(shared) :]], x.error + y.error)


def _multiply_models(x: _Model, y: _Model, y_norms: Sequence[int] = ()) -> _Model:
    x_norms, y_norms = list(map(_get_norm, x.parts)), y_norms or list(map(_get_norm, y.parts))
    error = sum(x_norms) * y.error + sum(y_norms) * x.error + x.error * y.error
    sums = [x.parts[0] * 0] * min(len(x.parts) + len(y.parts) - 1, _ORDER + 1)
    for i, a in enumerate(x.parts):
        for j, b in enumerate(y.parts):
            if i + j > _ORDER:
                error += x_norms[i] * y_norms[j]
            elif x_norms[i] and y_norms[j]:
                sums[i + j] = sums[i + j] + a * b
    require(sum(x_norms) * sum(y_norms) < _MAX_MAGNITUDE << 2 * _BITS)
    # The quotient rounds each coefficient by less than one unit.
    return _Model([part // _UNIT for part in sums], (error >> _BITS) + 1 + sum(map(len, sums)))


def _compose_function(node: Expression, x: _Model) -> _Model:
    """The Taylor polynomial of a function at the constant part of its argument, by Horner."""
    ring, center = x.parts[0].context(), arb((x.parts[0].leading_coefficient(), -_BITS))
    bound = sum(map(_get_norm, x.parts[1:])) + x.error + 1
    radius = arb((bound, -_BITS))
    series = compute_taylor_coefficients(get_template(node), {"#0": center}, "#0", _ORDER + 2)
    remainder = _round_up(_bound_remainder(node, center, radius, series[-1]))
    # The offset is scaled to [-1, 1], so that no coefficient is too small for fixed point.
    parts = [x.parts[0] * 0, *(part * _UNIT // bound for part in x.parts[1:])]
    offset = _Model(parts, x.error * _UNIT // bound + 1 + sum(map(len, x.parts)))
    norms = list(map(_get_norm, parts))
    scaled = (Interval.around(series[k] * radius**k) for k in range(_ORDER, -1, -1))
    total, *others = (_make_constant(ring, coefficient) for coefficient in scaled)
    for coefficient in others:
        total = _add_models(_multiply_models(total, offset, norms), coefficient)
    return _Model(total.parts, total.error + remainder)


def _bound_remainder(node: Expression, center: arb, radius: arb, coefficient: arb) -> arb:
    """The error of the Taylor polynomial within `radius`; `coefficient` is the first omitted one.

    With singularities at distance R, the k-th coefficient of atan is at most R^-k/k, and from one
    to the next those of log and of x^p, |p| <= 1, shrink by at least R. Otherwise use Lagrange.
    """
    degree, exponent = _ORDER + 1, node.arguments[-1].rational
    if node.head == "atan" and (ratio := radius / (1 + center * center).sqrt()) < 1:
        return ratio**degree / (degree * (1 - ratio))
    if node.head == "log" or (node.head == "^" and exponent is not None and abs(exponent) <= 1):
        require((ratio := radius / abs(center)) < 1)
        return abs(coefficient) * radius**degree / (1 - ratio)
    ball = {"#0": (center - radius).union(center + radius)}
    series = compute_taylor_coefficients(get_template(node), ball, "#0", degree + 1)
    return abs(series[-1]) * radius**degree


def _minimize_polynomial(polynomial: Any) -> tuple[int, Any]:
    """A lower bound over [-1, 1]^n, and the nonlinear part on the face of the minimum."""
    count = polynomial.context().nvars()
    origin, free, is_reduced = (0,) * count, list(range(count)), True
    while is_reduced:
        is_reduced = False
        for index in list(free):
            slope = polynomial.derivative(index)
            if 2 * abs(slope[origin]) >= _get_norm(slope):  # The slope keeps its sign.
                polynomial = polynomial.subs({index: -1 if slope[origin] > 0 else 1})
                free.remove(index)
                is_reduced = True
    terms = [(powers, number) for powers, number in polynomial.terms() if any(powers)]
    loss = sum(abs(x) for powers, x in terms if x < 0 or any(k % 2 for k in powers))
    nonlinear = polynomial.context().from_dict({k: x for k, x in terms if sum(k) > 1})
    return int(polynomial[origin] - loss), nonlinear

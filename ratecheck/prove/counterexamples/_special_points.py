"""Exact points that a sampling search misses: all of a finite domain, and isolated zeros."""

import itertools
from collections.abc import Iterator, Sequence

from flint import fmpq, fmpq_poly

from ratecheck.expressions import PI, Expression, call, substitute
from ratecheck.prove.counterexamples._parametrization import Axis, Parametrization
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    estimate_value,
    to_expression,
    to_rational,
)
from ratecheck.prove.counterexamples._rounding import multiply_by_pi
from ratecheck.runtime.budget import Budget

_MAX_DEGREE = 40
_QUARTER_PERIOD_COUNT = 6


def enumerate_integer_points(
    parametrization: Parametrization, budget: Budget
) -> Iterator[ExactPoint]:
    """A superset of the points if they are finitely many integer points, and otherwise nothing."""

    def extend_point(point: ExactPoint, axes: Sequence[Axis]) -> Iterator[ExactPoint]:
        budget.spend(0.2)
        if not axes:
            if parametrization.solved:
                point = parametrization.build_point(list(point.values()), budget) or {}
            yield from filter(None, [point])
            return
        low, high = parametrization.get_span(axes[0], point, budget) or (None, None)
        if low and high:
            for value in range(int(low.value.floor()), int(high.value.ceil()) + 1):
                yield from extend_point({**point, axes[0].name: fmpq(value)}, axes[1:])

    if all(axis.is_integer for axis in parametrization.axes):
        yield from extend_point({}, parametrization.axes)


def find_critical_points(
    difference: Expression, parametrization: Parametrization, budget: Budget
) -> Iterator[ExactPoint]:
    """Roots of factors of degree 1 or 2, and extrema of sin and cos, in one real variable."""
    if len(parametrization.axes) != 1 or parametrization.solved:
        return
    [axis] = parametrization.axes
    for node in () if axis.is_integer else difference.walk(enter_binders=False):
        if node.head in ("+", "-"):
            yield from ({axis.name: root} for root in _find_roots(node))
        elif node.head in ("sin", "cos"):
            points = _find_quarter_periods(node.arguments[0], axis, budget)
            yield from ({axis.name: x} for x in points)


def _convert_to_polynomial(node: Expression) -> fmpq_poly | None:
    """`node` as a polynomial over the rationals, unless it is none or its degree is too high."""
    if node.head == "variable":
        return fmpq_poly([0, 1])
    if (value := node.rational) is not None:
        return fmpq_poly([fmpq(value.numerator, value.denominator)])
    if node.head not in ("+", "-", "*", "/", "^", "negate"):
        return None
    first = _convert_to_polynomial(node.arguments[0])
    if first is None or node.head == "negate":
        return first and -first
    if (last := _convert_to_polynomial(node.arguments[1])) is None:
        return None
    match node.head:
        case "^" if last.degree() < 1 and last[0].q == 1 and 0 <= last[0] <= _MAX_DEGREE:
            result = first ** int(last[0].p)
        case "/" if last.degree() == 0:
            result = first / last[0]
        case "+" | "-" | "*" as head:
            result = first * last if head == "*" else first + last if head == "+" else first - last
        case _:
            return None
    return result if result.degree() <= _MAX_DEGREE else None


def _find_roots(node: Expression) -> Iterator[Expression | fmpq]:
    polynomial = _convert_to_polynomial(node)
    for factor, _ in polynomial.factor()[1] if polynomial else ():
        if factor.degree() == 1:
            yield -factor[0] / factor[1]
        elif factor.degree() == 2:
            c, b, a = factor.numer().coeffs()
            if b == 0 and a * c < 0:
                root = call("sqrt", to_expression(fmpq(-c, a)))
                yield from (root, -root)
            elif (discriminant := int(b**2 - 4 * a * c)) > 0:
                root = call("sqrt", discriminant)
                yield from ((int(-b) + root) / int(2 * a), (int(-b) - root) / int(2 * a))


def _find_quarter_periods(angle: Expression, axis: Axis, budget: Budget) -> Iterator[Expression]:
    """Points near the endpoints of `axis` at which a linear `angle` is a multiple of pi/2."""
    polynomial = _convert_to_polynomial(angle)
    if polynomial is None or polynomial.degree() != 1:
        return
    offset, slope = polynomial.coeffs()
    for endpoint in list(filter(None, (axis.low, axis.high))) or [to_expression(fmpq(0))]:
        quarters = substitute(2 * angle / PI, {axis.name: endpoint})
        if (start := to_rational(estimate_value(quarters, {}, budget))) is None:
            continue
        for step, sign in itertools.product(range(_QUARTER_PERIOD_COUNT), (1, -1)):
            x = multiply_by_pi((start.floor() + sign * step) / (2 * slope))
            yield x - to_expression(offset / slope) if offset else x

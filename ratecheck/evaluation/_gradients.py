"""Enclosures of the gradient and the Hessian over a box, by forward differentiation.

A result certifies that the expression is defined and Lipschitz on the whole box. At a corner of
abs, min or max the gradient encloses Clarke's generalized gradient, for which the mean value
theorem holds (Lebourg), and there is no Hessian.
"""

import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, arb_mat

from ratecheck.evaluation._intervals import (
    OPERATIONS,
    Box,
    Interval,
    compute_rational_power,
    get_interval_operation,
)
from ratecheck.evaluation._program import compile_steps, is_scalar_operation, lower_node
from ratecheck.evaluation._taylor import compute_taylor_coefficients
from ratecheck.evaluation._values import UndecidedError, is_finite, require, to_rational
from ratecheck.expressions import Expression, call, variable


class Jet(NamedTuple):
    """A gradient (a column) or a Hessian of None is zero."""

    value: Interval
    gradient: Any = None
    hessian: Any = None
    is_smooth: bool = True


def compute_jet(expression: Expression, box: Box, names: Sequence[str], order: int) -> Jet:
    """Derivatives in `names` up to `order`, 1 or 2. Raises UndecidedError unless Lipschitz."""
    jets: list[Jet] = []
    for node, enclose_node, indices in _compile_program(expression):
        arguments = [jets[index] for index in indices]
        value = enclose_node(*[x.value for x in arguments]) if indices else enclose_node(box)
        require(value.is_bounded)
        if node.head == "variable" and node.name in names:
            unit = arb_mat(len(names), 1, [int(name == node.name) for name in names])
            jets.append(Jet(value, unit, None, order > 1))
        elif all(x.gradient is None for x in arguments):
            jets.append(Jet(value))
        else:
            is_smooth = all(x.is_smooth for x in arguments)
            jets.append(Jet(value, *_differentiate_node(node, arguments, is_smooth)))
    result = jets[-1]
    require(is_finite(result.gradient))
    return result._replace(is_smooth=result.is_smooth and is_finite(result.hessian))


@functools.lru_cache(maxsize=4096)
def _compile_program(expression: Expression) -> list[tuple[Expression, Any, tuple[int, ...]]]:
    steps = compile_steps(expression, rewrite_node)
    return [(node, get_interval_operation(node), indices) for node, indices in steps]


def rewrite_node(node: Expression) -> Expression:
    """Leave products and unary functions. Where the result is defined, it equals the node."""
    node = lower_node(node, OPERATIONS)
    if node.variables and is_scalar_operation(node):
        match node.head, node.arguments:
            case "/", [numerator, denominator]:
                return numerator * denominator**-1
            case "^", [base, exponent] if exponent.rational is None:
                return call("exp", exponent * call("log", base))
            case "xlogy", [x, y]:
                return x * call("log", y)
    return node


def _combine_linearly(*terms: tuple[Any, Any]) -> Any:
    """The sum of factor*matrix over the pairs, where None is a zero matrix or a factor of 1."""
    total = None
    for factor, matrix in terms:
        if matrix is not None:
            term = matrix if factor is None else matrix * factor
            total = term if total is None else total + term
    return total


def _differentiate_node(
    node: Expression, arguments: list[Jet], is_smooth: bool
) -> tuple[Any, Any, bool]:
    x, y = arguments[0], arguments[-1]
    curvature = None
    match node.head:
        case "+" | "-":
            partials: list[Any] = [None, None if node.head == "+" else -1]
        case "negate":
            partials = [-1]
        case "*":
            partials = [y.value.to_ball(), x.value.to_ball()]
            if is_smooth and x.gradient is not None and y.gradient is not None:
                product = x.gradient * y.gradient.transpose()
                curvature = product + product.transpose()
        case "abs" if x.value.low <= 0 <= x.value.high:
            partials, is_smooth = [arb(0, 1)], False
        case "abs":
            partials = [None if x.value.low >= 0 else -1]
        case "min" | "max":
            return _differentiate_extremum(node.head, arguments)
        case _:
            [active, *others] = [i for i, z in enumerate(arguments) if z.gradient is not None]
            require(not others)
            first, second = _differentiate_function(node, arguments, active)
            partials, gradient = [first] * len(arguments), arguments[active].gradient
            curvature = (gradient * second) * gradient.transpose() if is_smooth else None
    pairs = list(zip(partials, arguments, strict=True))
    gradient = _combine_linearly(*((factor, z.gradient) for factor, z in pairs))
    if not is_smooth:
        return gradient, None, False
    return gradient, _combine_linearly((None, curvature), *((f, z.hessian) for f, z in pairs)), True


def _differentiate_extremum(head: str, arguments: list[Jet]) -> tuple[Any, Any, bool]:
    value = OPERATIONS[head](*(x.value for x in arguments))
    active = [x for x in arguments if x.value.high >= value.low and x.value.low <= value.high]
    row_count = next(x.gradient.nrows() for x in arguments if x.gradient is not None)
    columns = [arb_mat(row_count, 1) if x.gradient is None else x.gradient for x in active]
    if len(active) == 1:
        return columns[0], active[0].hessian, active[0].is_smooth
    require(all(map(is_finite, columns)))
    rows = zip(*(column.entries() for column in columns), strict=True)
    return arb_mat(row_count, 1, [functools.reduce(arb.union, row) for row in rows]), None, False


def _differentiate_function(node: Expression, arguments: list[Jet], active: int) -> tuple[arb, arb]:
    """The first two derivatives in the argument at index `active`."""
    x = arguments[active].value
    if node.head == "^" and (exponent := node.arguments[1].rational) is not None:
        is_integer = exponent.denominator == 1
        require(x.low > 0 or (is_integer and (exponent >= 0 or x.high < 0)))
        first = _scale_power(exponent, x, exponent - 1)
        return first, _scale_power(exponent * (exponent - 1), x, exponent - 2)
    if node.head == "log":
        require(x.low > 0)
        return _scale_power(Fraction(1), x, Fraction(-1)), _scale_power(
            Fraction(-1), x, Fraction(-2)
        )
    point = {f"#{i}": z.value.to_ball() for i, z in enumerate(arguments)}
    coefficients = compute_taylor_coefficients(get_template(node), point, f"#{active}", 3)
    if not coefficients[0].is_finite():
        raise UndecidedError
    return coefficients[1], 2 * coefficients[2]


def _scale_power(factor: Fraction, x: Interval, exponent: Fraction) -> arb:
    return to_rational(factor) * compute_rational_power(x, exponent).to_ball() if factor else arb(0)


@functools.lru_cache(maxsize=4096)
def get_template(node: Expression) -> Expression:
    """The node with a variable for each argument that is not a literal."""
    arguments = enumerate(node.arguments)
    return node.with_arguments(
        *(variable(f"#{i}") if x.rational is None else x for i, x in arguments)
    )

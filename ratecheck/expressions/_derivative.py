"""Symbolic derivatives of scalar trees."""

import functools

from ratecheck.errors import InputError
from ratecheck.expressions._functions import expand_definition, get_function
from ratecheck.expressions._tree import Expression, call, number

_ZERO, _ONE = number(0), number(1)


class NotDifferentiableError(InputError):
    """A node depends on the variable, and the table has no derivative for it."""


@functools.lru_cache(maxsize=4096)
def differentiate(node: Expression, name: str) -> Expression:
    """The derivative in the scalar variable `name`.

    It is valid where the node and the result are both defined in a neighbourhood of the point.
    """
    if name not in node.variables:
        return _ZERO
    node = expand_definition(node)
    if node.head == "variable":
        return _ONE
    function = get_function(node)
    if function and function.derivative:
        inner = differentiate(node.arguments[-1], name)
        return _build_product(function.derivative(*node.arguments), inner)
    match node.head, node.arguments:
        case "+", [left, right]:
            return _build_sum(differentiate(left, name), differentiate(right, name))
        case "-", [left, right]:
            return _build_sum(
                differentiate(left, name), _build_negation(differentiate(right, name))
            )
        case "negate", [operand]:
            return _build_negation(differentiate(operand, name))
        case "*", [left, right]:
            first = _build_product(differentiate(left, name), right)
            return _build_sum(first, _build_product(left, differentiate(right, name)))
        case "/", [left, right]:
            correction = _build_negation(_build_product(node, differentiate(right, name)))
            return _build_sum(differentiate(left, name), correction) / right
        case "^", [base, exponent]:
            return _differentiate_power(base, exponent, name)
    raise NotDifferentiableError(f"no derivative of {node!s:.60} in {name} is known")


def _differentiate_power(base: Expression, exponent: Expression, name: str) -> Expression:
    if name in exponent.variables:
        return _build_product(base**exponent, differentiate(exponent * call("log", base), name))
    value = exponent.rational
    if value == 0:
        return _ZERO
    lowered = exponent - 1 if value is None else number(value - 1)
    return _build_product(exponent * base**lowered, differentiate(base, name))


def _build_sum(left: Expression, right: Expression) -> Expression:
    return right if left is _ZERO else left if right is _ZERO else left + right


def _build_negation(operand: Expression) -> Expression:
    return operand if operand is _ZERO else -operand


def _build_product(left: Expression, right: Expression) -> Expression:
    if _ZERO in (left, right):
        return _ZERO
    return right if left is _ONE else left if right is _ONE else left * right

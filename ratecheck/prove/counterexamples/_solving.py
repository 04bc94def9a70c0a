"""Candidate solutions of an equation in one variable. Every use of them is checked afterwards."""

import itertools
from collections.abc import Callable

from ratecheck.expressions import Expression, call, number

type Polynomial = list[Expression]
"""Coefficients from the constant term upwards."""

_ZERO, _ONE = number(0), number(1)
_MAX_DEGREE = 2
_MAX_SIZE = 400

# From the value of a node and its other argument: the values of argument 0 or 1.
_INVERSES: dict[tuple[str, int], Callable[..., list[Expression]]] = {
    ("+", 0): lambda y, other: [y - other],
    ("+", 1): lambda y, other: [y - other],
    ("-", 0): lambda y, other: [y + other],
    ("-", 1): lambda y, other: [other - y],
    ("*", 0): lambda y, other: [y / other],
    ("*", 1): lambda y, other: [y / other],
    ("/", 0): lambda y, other: [y * other],
    ("/", 1): lambda y, other: [other / y],
    ("^", 0): lambda y, other: [call("abs", y) ** (1 / other), -(call("abs", y) ** (1 / other))],
    ("^", 1): lambda y, other: [call("log", y) / call("log", other)],
    ("negate", 0): lambda y: [-y],
    ("abs", 0): lambda y: [y, -y],
    ("sqrt", 0): lambda y: [y**2],
    ("exp", 0): lambda y: [call("log", y)],
    ("log", 0): lambda y: [call("exp", y)],
}


def solve_for(difference: Expression, name: str) -> list[Expression]:
    """Formulas for the zeros of `difference` in `name`, or none if they are not easy to find.

    They are easy if the numerator has degree 1 or 2, or if the variable occurs once.
    """
    if difference.size > _MAX_SIZE:
        return []
    fraction = _convert_to_fraction(difference, name)
    match fraction and fraction[0]:
        case [constant, slope]:
            return [-constant / slope]
        case [c, b, a] if b is _ZERO:
            return [call("sqrt", -c / a), -call("sqrt", -c / a)]
        case [c, b, a]:
            root = call("sqrt", b**2 - 4 * a * c)
            return [(root - b) / (2 * a), (-root - b) / (2 * a)]
    return _invert_node(difference, name, _ZERO)[:2]


def _invert_node(node: Expression, name: str, value: Expression) -> list[Expression]:
    if node.head == "variable":
        return [value]
    indices = [i for i, argument in enumerate(node.arguments) if name in argument.variables]
    inverse = _INVERSES.get((node.head, indices[0])) if len(indices) == 1 else None
    if inverse is None:
        return []
    others = list(node.arguments)
    inner = others.pop(indices[0])
    return [x for y in inverse(value, *others) for x in _invert_node(inner, name, y)]


def _convert_to_fraction(node: Expression, name: str) -> tuple[Polynomial, Polynomial] | None:
    if name not in node.variables:
        return [node], [_ONE]
    if node.head == "variable":
        return [_ZERO, _ONE], [_ONE]
    if node.head == "negate":
        node = -1 * node.arguments[0]
    elif node.head == "^" and node.arguments[1].rational == 2:
        node = node.arguments[0] * node.arguments[0]
    if node.head not in ("+", "-", "*", "/"):
        return None
    left, right = (_convert_to_fraction(argument, name) for argument in node.arguments)
    if not (left and right):
        return None
    (a, b), (c, d) = left, right[:: -1 if node.head == "/" else 1]
    if node.head in ("*", "/"):
        numerator = _multiply_polynomials(a, c)
    else:
        signed = c if node.head == "+" else _multiply_polynomials([number(-1)], c)
        numerator = _add_polynomials(_multiply_polynomials(a, d), _multiply_polynomials(signed, b))
    denominator = _multiply_polynomials(b, d)
    is_small = all(x.size <= 4 * _MAX_SIZE for x in numerator + denominator)
    degree = max(len(numerator), len(denominator)) - 1
    return (numerator, denominator) if is_small and degree <= _MAX_DEGREE else None


def _add_polynomials(left: Polynomial, right: Polynomial) -> Polynomial:
    pairs = itertools.zip_longest(left, right, fillvalue=_ZERO)
    return [y if x is _ZERO else x if y is _ZERO else x + y for x, y in pairs]


def _multiply_polynomials(left: Polynomial, right: Polynomial) -> Polynomial:
    total: Polynomial = []
    for degree, x in enumerate(left):
        row = [
            _ZERO if _ZERO in (x, y) else y if x is _ONE else x if y is _ONE else x * y
            for y in right
        ]
        total = _add_polynomials(total, [_ZERO] * degree + row)
    return total

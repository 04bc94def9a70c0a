"""Limits on the size of input, checked before anything large is computed."""

import functools
import math
import operator
from collections.abc import Callable

from ratecheck.errors import InputError
from ratecheck.expressions import Expression

MAX_LENGTH = 4000
MAX_PRINTED_LENGTH = 100_000
MAX_NESTING = 40
MAX_BINDER_NESTING = 6
MAX_DIGITS = 3000
MAX_VARIABLES = 30
MAX_DEFINITIONS = 200
MAX_NODES = 20_000
MAX_DIMENSION = 1000
_MAX_EXPONENT = 1e15
_MAX_FACTORIAL = 1000

_FACTORIALS = frozenset({"gamma", "factorial", "binomial"})
_EXPONENTIALS = frozenset({"^", "exp", "expm1", "sinh", "cosh", "tanh"})
_FLOAT_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow,
    "negate": operator.neg, "abs": abs, "exp": math.exp, "log": math.log, "sqrt": math.sqrt,
    "gamma": math.gamma, "factorial": lambda x: math.gamma(x + 1), "floor": lambda x: x // 1,
}  # fmt: skip


def check_magnitude(node: Expression) -> None:
    """Reject an operation on constants whose result is too large, such as 9^9^9."""
    head = node.head
    if head not in _EXPONENTIALS and head not in _FACTORIALS:
        return
    last = abs(estimate_value(node.arguments[-1]))
    if head in _FACTORIALS:
        is_too_large = not node.variables and last > _MAX_FACTORIAL
    else:
        is_too_large = last > _MAX_EXPONENT or _estimate_digits(node) > MAX_DIGITS
    if is_too_large:
        raise InputError(f"{node!s:.60} is too large: numbers may have {MAX_DIGITS} digits")


def check_dimension(dimension: Expression) -> Expression:
    """Reject a constant dimension that is not an integer from 1 to MAX_DIMENSION."""
    if not dimension.variables:
        value = estimate_value(dimension)
        if not (1 <= value <= MAX_DIMENSION and value.is_integer()):
            raise InputError(
                f"a dimension may be an integer from 1 to {MAX_DIMENSION}, got {dimension!s:.30}"
            )
    return dimension


@functools.lru_cache(maxsize=4096)
def estimate_value(node: Expression) -> float:
    """A constant as a float: infinite on overflow, and NaN if it is unknown."""
    if node.head == "number":
        return float(node.name)
    if node.head == "constant":
        return {"pi": math.pi, "e": math.e}.get(node.name, math.nan)
    if node.variables or node.head not in _FLOAT_OPERATIONS:
        return math.nan
    try:
        return _FLOAT_OPERATIONS[node.head](*map(estimate_value, node.arguments))
    except OverflowError:
        return math.inf
    except ValueError, ZeroDivisionError:
        return math.nan


@functools.lru_cache(maxsize=4096)
def _estimate_digits(node: Expression) -> float:
    """The digits of the largest integer in the exact value of a constant."""
    if node.variables:
        return 0
    if node.head == "number" and node.rational is not None:
        return math.log10(max(node.rational.numerator, node.rational.denominator))
    if node.head == "^":
        base, exponent = node.arguments
        digits = _estimate_digits(base) * abs(estimate_value(exponent))
        return 0 if math.isnan(digits) else digits
    return max(map(_estimate_digits, node.arguments), default=0)

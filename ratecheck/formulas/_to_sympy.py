"""Expression trees as SymPy objects."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy as sp

from ratecheck.errors import InputError
from ratecheck.expressions import COMPARISONS, Expression, expand_definition, get_function

_CONSTANTS = {"pi": sp.pi, "e": sp.E, "EulerGamma": sp.EulerGamma}
_BINDERS = {"sum": sp.Sum, "product": sp.Product, "integral": sp.Integral}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "^": operator.pow, "negate": operator.neg, "and": sp.And, "or": sp.Or, "abs": sp.Abs,
    "min": sp.Min, "max": sp.Max, "ceil": sp.ceiling, "infinity": lambda: sp.oo,
    "xlogy": lambda x, y: sp.Piecewise((0, sp.Eq(x, 0)), (x * sp.log(y), True)),
}  # fmt: skip


@functools.lru_cache(maxsize=4096)
def symbol(name: str) -> Any:
    """The one SymPy symbol for a name: real, and with no other assumption."""
    return sp.Symbol(name, real=True)


@functools.lru_cache(maxsize=4096)
def to_sympy(expression: Expression) -> Any:
    """A scalar tree or a relation in SymPy, which simplifies it, so no verdict may rest on it."""
    head, name = expression.head, expression.name
    if expression.shape or expression.sort == "distribution" or expression.random_variables:
        raise InputError(f"only scalar formulas have a SymPy form, got {expression!s:.60}")
    if head == "number":
        return sp.Rational(expression.rational)
    if head in ("variable", "constant"):
        return symbol(name) if head == "variable" else _CONSTANTS[name]
    arguments = [to_sympy(argument) for argument in expression.arguments]
    try:
        return _apply_head(expression, arguments)
    except TypeError, ValueError:
        raise InputError(f"{expression!s:.60} has no SymPy form") from None


def _apply_head(expression: Expression, arguments: list[Any]) -> Any:
    head = expression.head
    if head in _OPERATIONS:
        return _OPERATIONS[head](*arguments)
    if head in COMPARISONS:
        return sp.Rel(*arguments, head, evaluate=False)
    if head in _BINDERS:
        body, bound, low, high = arguments
        if head != "integral" and (high - low + 1).is_negative:
            high = low - 1  # SymPy's sum over a reversed range is not empty.
        return _BINDERS[head](body, (bound, low, high))
    if head == "diff":
        body, bound, order, point = arguments
        return sp.Derivative(body, (bound, order)).subs(bound, point)
    if head == "limit":
        return sp.Limit(*arguments, dir=expression.name or "+-")
    if not get_function(expression):
        raise ValueError(head)
    if hasattr(sp, head):
        return getattr(sp, head)(*arguments)
    return to_sympy(expand_definition(expression))

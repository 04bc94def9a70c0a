"""Operations on trees that the searches of several subjects share."""

import functools
import operator
from collections.abc import Iterable

from ratecheck.expressions import Expression, canonicalize, number

_ZERO, _ONE = number(0), number(1)


def add_all(summands: Iterable[Expression]) -> Expression:
    """The sum, without summands of 0."""
    parts = [summand for summand in summands if summand is not _ZERO]
    return functools.reduce(operator.add, parts) if parts else _ZERO


def multiply_all(factors: Iterable[Expression]) -> Expression:
    """The product, without factors of 1."""
    parts = [factor for factor in factors if factor is not _ONE]
    return functools.reduce(operator.mul, parts) if parts else _ONE


def list_summands(tree: Expression) -> list[Expression]:
    """The operands of nested sums, differences and negations, without their signs."""
    if tree.head not in ("+", "-", "negate"):
        return [tree]
    return [summand for argument in tree.arguments for summand in list_summands(argument)]


def replace_body(node: Expression, body: Expression) -> Expression:
    """The binder with the same variable and range, and with `body` as its body."""
    return node.with_arguments(body, *node.arguments[1:])


def is_reflexive(condition: Expression) -> bool:
    """Whether it has the form e == e, e <= e or e >= e, and so says only that e is defined."""
    sides = set(map(canonicalize, condition.arguments))
    return condition.head in ("==", "<=", ">=") and len(sides) == 1

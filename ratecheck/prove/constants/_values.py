"""Exact values for constants: which ones are admissible, and which ones are simple."""

import itertools
import math
import operator
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from ratecheck.certificates import decide_exactly
from ratecheck.certificates.goals import instantiate_constants
from ratecheck.errors import InputError
from ratecheck.expressions import Domain, Expression, Operand, Problem, Range, number, substitute
from ratecheck.runtime.budget import Budget

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SCALES = [Fraction(x) for x in ("1", "2", "0.5", "4", "10", "0.1", "1e3", "1e-3", "1e6", "1e-6")]


def substitute_constants(problem: Problem, values: Mapping[str, Operand]) -> Problem:
    """The problem with `values` for its unspecified constants."""
    trees = {name: number(value) for name, value in values.items()}
    aliases = {substitute(node, trees): name for node, name in problem.aliases.items()}
    return replace(instantiate_constants(problem, trees), aliases=aliases)


def is_admissible(constants: Domain, values: Mapping[str, Operand]) -> bool:
    """Whether `values` certainly satisfy each hypothesis that mentions no other variable."""
    point = {name: number(value) for name, value in values.items()}
    hypotheses = (x for x in constants.hypotheses if x.variables <= point.keys())
    with suppress(InputError):
        return all(decide_exactly(x, point, Budget(), max_bits=512) for x in hypotheses)
    return False


def iterate_start_values(bounds: Range) -> Iterator[Fraction]:
    """The rational endpoints, points between them, and values of many scales and both signs."""
    finite = [x.rational for x in (bounds.low, bounds.high) if x.rational is not None]
    middle = [(finite[0] * k + finite[-1] * (16 - k)) / 16 for k in (8, 1, 15) if finite]
    yield from dict.fromkeys([*finite, *middle, *_SCALES, Fraction(0), *(-x for x in _SCALES)])


def find_short_decimal(a: Fraction, b: Fraction) -> Fraction:
    """The decimal of fewest digits in the middle half of the interval from `a` to `b`."""
    decimals = (round((a + b) / 2, digits) for digits in itertools.count(-15))
    return next(x for x in decimals if abs(x - (a + b) / 2) <= abs(a - b) / 4)


def find_simplest_fraction(a: Fraction, b: Fraction) -> Fraction:
    """The fraction of least denominator from `a` to `b`, by continued fractions."""
    low, high = sorted((a, b))
    if math.ceil(low) <= high:
        return Fraction(min(max(round((low + high) / 2), math.ceil(low)), math.floor(high)))
    integer = math.floor(low)
    return integer + 1 / find_simplest_fraction(1 / (high - integer), 1 / (low - integer))


def fold_literals(node: Expression) -> Expression:
    """The tree with arithmetic on literals carried out, and without terms 0 and factors 1."""
    if not node.arguments or not node.is_scalar:
        return node
    node = node.with_arguments(*map(fold_literals, node.arguments))
    first, last = node.arguments[0], node.arguments[-1]
    match node.head, first.rational, last.rational:
        case "+" | "-" | "*" | "/", Fraction() as x, Fraction() as y if y or node.head != "/":
            return number(_OPERATORS[node.head](x, y))
        case "floor", Fraction() as x, _:
            return number(math.floor(x))
        case ("+", 0, _) | ("*", 1, _) | ("*", _, 0):
            return last
        case ("+" | "-", _, 0) | ("*" | "/", _, 1) | ("*" | "/", 0, _) | ("sqrt", 0 | 1, _):
            return first
        case ("-", 0, _) | ("*", -1, _):
            return -last
        case "+", _, _ if last.head == "negate":
            return first - last.arguments[0]
        case "negate", _, _ if last.head == "negate":
            return last.arguments[0]
        case "/", _, _ if first is last:
            return number(1)
    return node

"""Truth values at a point and over a box, at the working precision."""

import functools
from collections.abc import Callable
from contextlib import suppress

from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._values import (
    NAN,
    Point,
    UndecidedError,
    UndefinedError,
    UnsupportedError,
    get_integer,
    get_sign,
    may_be_integer,
    require,
)
from ratecheck.expressions import COMPARISON_SIGNS, CONNECTIVES, Expression, get_requirements
lazy from ratecheck.evaluation._arrays import compare_arrays, decide_symmetry
lazy from ratecheck.evaluation._intervals import Box, enclose


def decide_connectives(
    proposition: Expression, decide_operand: Callable[[Expression], bool | None]
) -> bool | None:
    """Three-valued "and" and "or", from left to right, over the truth values of the atoms."""
    if proposition.head not in CONNECTIVES:
        return decide_operand(proposition)
    decisive, is_undecided = proposition.head == "or", False
    for operand in proposition.arguments:
        try:
            result = decide_connectives(operand, decide_operand)
        except UndefinedError:
            if is_undecided:
                return None
            raise
        if result is decisive:
            return decisive
        is_undecided |= result is None
    return None if is_undecided else not decisive


def decide_atom(evaluator: Evaluator, atom: Expression, point: Point) -> bool | None:
    """The truth value of a comparison or of `integer` at a point."""
    if atom.head != "integer" and atom.head not in COMPARISON_SIGNS:
        raise UnsupportedError(f"{atom!s:.60} has no truth value at a point")
    values = [evaluator.evaluate(side, point) for side in atom.arguments]
    if any(value is NAN for value in values):
        return None
    if atom.head == "integer":
        [value] = values
        return True if get_integer(value) is not None else None if may_be_integer(value) else False
    left, right = values
    if atom.arguments[0].shape:
        sides = () if atom.head in ("==", "!=") else atom.arguments
        symmetries = [_decide_tree_symmetry(evaluator, side, point) for side in sides]
        if False in symmetries:
            raise UndefinedError(atom)
        with suppress(UndecidedError):
            require(None not in symmetries)
            return compare_arrays(atom.head, left, right, evaluator.budget)
        return None
    sign = 0 if atom.arguments[0] is atom.arguments[1] else get_sign(left - right)
    return None if sign is None else sign in COMPARISON_SIGNS[atom.head]


def _decide_tree_symmetry(evaluator: Evaluator, node: Expression, point: Point) -> bool | None:
    """Balls cannot show symmetry, but a combination of symmetric matrices has it."""
    result = decide_symmetry(evaluator.evaluate(node, point))
    operands = [x for x in node.arguments if x.shape]
    is_unary = node.head in ("negate", "*", "/", "^", "inv") and len(operands) == 1
    if result is None and (is_unary or node.head in ("+", "-")):
        return all(_decide_tree_symmetry(evaluator, x, point) for x in operands) or None
    return result


def decide_atom_on_box(box: Box, continuous_name: str, atom: Expression) -> bool | None:
    """The truth value that an atom has wherever it is defined in the box, if it has just one.

    Finitely many values of the variable `continuous_name` are ignored.
    """
    low, high = enclose(_subtract_sides(atom), box)
    if atom.head == "integer":
        return True if low.is_finite() and low == high and low.is_integer() else None
    signs = {s for s, is_possible in ((-1, low < 0), (1, high > 0)) if is_possible}
    if low <= 0 <= high and not _has_isolated_zeros(_subtract_sides(atom), continuous_name):
        signs.add(0)
    accepted = COMPARISON_SIGNS[atom.head]
    return None if not signs else True if signs <= accepted else None if signs & accepted else False


@functools.lru_cache(maxsize=4096)
def _subtract_sides(atom: Expression) -> Expression:
    left, right = atom.arguments[0], atom.arguments[-1]
    return left if atom.head == "integer" or right.rational == 0 else left - right


def _has_isolated_zeros(node: Expression, name: str) -> bool:
    """Whether the form of a tree shows that it is 0 for at most finitely many values of `name`."""
    match node.head, node.arguments:
        case "variable", _:
            return node.name == name
        case "abs" | "negate" | "sqrt" | "^" | "/", [operand, *_]:
            return _has_isolated_zeros(operand, name)
        case "*", operands:
            return all(_has_isolated_zeros(x, name) for x in operands)
        case "+" | "-", operands:
            varying = [x for x in operands if name in x.variables]
            return [x.head for x in varying] == ["variable"]
    return bool(node.rational) or node.head in ("exp", "erfc", "Phi")


def is_defined_on_box(expression: Expression, box: Box, continuous_name: str = "") -> bool:
    """Whether enclosures show that an elementary tree is defined on the whole box.

    Finitely many values of the variable `continuous_name` are ignored.
    """
    decide = functools.partial(decide_atom_on_box, box, continuous_name)
    return all(
        any(all(map(decide, conditions)) for conditions in alternatives)
        for alternatives in _collect_requirements(expression)
    )


@functools.lru_cache(maxsize=1024)
def _collect_requirements(expression: Expression) -> list[list[list[Expression]]]:
    nodes = [node for node in expression.walk() if node.rational is None]
    return [[list(option) for option in get_requirements(node) or ()] for node in nodes]

"""Candidates for the bound on one subtree that an inequality needs. They are checked later."""

from collections.abc import Iterator

from ratecheck.certificates.goals import replace_subtree
from ratecheck.expressions import Expression, call, canonicalize, number
from ratecheck.prove.sums._algebra import ONE
from ratecheck.prove.sums._script import SumScript

_REVERSED = str.maketrans("<>", "><")


def reverse_relation(relation: str) -> str:
    return relation.translate(_REVERSED)


def get_difference(inequality: Expression) -> tuple[Expression, str]:
    """d and the relation, such that the inequality says d >= 0 or d > 0."""
    head, (left, right) = inequality.head, inequality.arguments
    return (left - right, head) if head[0] == ">" else (right - left, reverse_relation(head))


def isolate_subtree(script: SumScript, node: Expression) -> list[Expression]:
    """Relations of `node` to other trees that should imply the conclusion, or none."""
    head, (left, right) = script.goal.conclusion.head, script.goal.conclusion.arguments
    if _contains_subtree(left, node) == _contains_subtree(right, node):
        return []
    if _contains_subtree(right, node):
        left, head, right = right, reverse_relation(head), left
    return list(_solve_for_subtree(script, node, left, head, right))


def _contains_subtree(tree: Expression, node: Expression) -> bool:
    return replace_subtree(tree, node, number(0)) is not tree


def _solve_for_subtree(
    script: SumScript, node: Expression, side: Expression, relation: str, bound: Expression
) -> Iterator[Expression]:
    if canonicalize(side) is canonicalize(node):
        yield call(relation, node, script.algebra.simplify(bound))
        return
    flags = [_contains_subtree(argument, node) for argument in side.arguments]
    if flags.count(True) == 1:
        index = flags.index(True)
        for factor, value in _invert_operation(side, index, bound, relation[0] == "<"):
            is_reversed = not script.can_prove(factor >= 0) and script.can_prove(factor <= 0)
            oriented = reverse_relation(relation) if is_reversed else relation
            yield from _solve_for_subtree(script, node, side.arguments[index], oriented, value)


def _invert_operation(
    side: Expression, index: int, bound: Expression, is_upper: bool
) -> list[tuple[Expression, Expression]]:
    """Bounds on one argument, each after a tree whose sign says whether the order is kept."""
    other = side.arguments[index - 1]
    match side.head, index:
        case "+", _:
            return [(ONE, bound - other)]
        case "-", _:
            return [(-ONE, other - bound)] if index else [(ONE, bound + other)]
        case "negate", _:
            return [(-ONE, -bound)]
        case "*", _:
            return [(other, bound / other)]
        case "/", _:
            return [(-ONE, other / bound)] if index else [(other, bound * other)]
        case "sqrt", _:
            return [(ONE, _square_tree(bound))]
        case "^", 0:
            return [(other, bound ** (1 / other))]
        case "log" | "exp", _:
            return [(ONE, call("exp" if side.head == "log" else "log", bound))]
        case "abs", _:
            return [(ONE, bound), (-ONE, -bound)][: 1 + is_upper]
    return []


def _square_tree(tree: Expression) -> Expression:
    if tree.head in ("*", "/"):
        return tree.with_arguments(*map(_square_tree, tree.arguments))
    return tree.arguments[0] if tree.head == "sqrt" else tree**2

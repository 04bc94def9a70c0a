"""Conditions under which an elementary tree is continuous or smooth, and the rule for `diff`."""

import functools
from collections.abc import Iterator
from dataclasses import replace

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.expressions import Expression, call, differentiate, expand_definition, substitute

_MAX_ORDER = 30
_DISCONTINUOUS = frozenset({"floor", "ceil", "xlogy", "binomial"})


def list_continuity_conditions(tree: Expression, name: str) -> Iterator[Expression]:
    """Where these hold and the tree is defined, it is continuous in `name` on its domain."""
    for node in tree.walk(enter_binders=False):
        if name in node.variables:
            if not is_elementary(node) or node.head in _DISCONTINUOUS:
                raise NotApplicableError(f"{node!s:.60} is not shown to be continuous in {name}")
            if node.head == "^" and name in node.arguments[1].variables:
                yield node.arguments[0] > 0


def evaluate_derivative(goal: Goal, node: Expression) -> list[Goal]:
    """A derivative follows the rules of calculus at a point where each node is analytic."""
    if node.head != "diff":
        raise NotApplicableError(f"{node!s:.60} is not a derivative")
    conditions: list[Expression] = []
    value, subgoals, context = _expand_smooth(goal, node, frozenset(), conditions), [], goal
    for condition in dict.fromkeys(conditions):
        is_definedness = condition.head == "=="
        if not (context.is_defined if is_definedness else context.is_evident)(condition):
            subgoals.append(context.with_conclusion(condition))
            context = replace(context, defined=(*context.defined, condition))
    return [*subgoals, goal.assume(call("==", node, value))]


def _expand_smooth(
    goal: Goal, tree: Expression, names: frozenset[str], conditions: list[Expression]
) -> Expression:
    """The tree without derivatives. Where `conditions` hold, it is analytic in `names` jointly."""

    @functools.cache
    def visit_node(node: Expression) -> Expression:
        if node.head == "diff":
            body, bound, order, point = node.arguments
            value, inner = _differentiate_body(goal, body, bound, order, names)
            values = {bound.name: visit_node(point)}
            conditions.extend(substitute(condition, values) for condition in inner)
            return substitute(value, values)
        is_constant = names.isdisjoint(node.variables)
        if not is_elementary(node) or node.head in _DISCONTINUOUS:
            if is_constant:
                return node
            raise NotApplicableError(f"{node!s:.60} is not shown to be smooth")
        result = node.with_arguments(*map(visit_node, node.arguments))
        if is_constant:
            return result
        if (expanded := _expand_function(node)) is not node:
            conditions.append(call("==", result, result))
            return visit_node(expanded)
        conditions.extend(_list_interior_conditions(goal, result, names))
        return result

    return visit_node(tree)


def _differentiate_body(
    goal: Goal, body: Expression, bound: Expression, order: Expression, names: frozenset[str]
) -> tuple[Expression, list[Expression]]:
    """The derivative as a tree in the bound variable, and the conditions under which it is one."""
    if order.rational is None or order.rational not in range(_MAX_ORDER + 1):
        raise NotApplicableError(f"the order must be an integer from 0 to {_MAX_ORDER}")
    conditions: list[Expression] = []
    trees = [_expand_smooth(goal, body, names | {bound.name}, conditions)]
    for _ in range(int(order.rational)):
        trees.append(differentiate(trees[-1], bound.name))
    return trees[-1], [*conditions, *(call("==", tree, tree) for tree in (bound, *trees))]


def _expand_function(node: Expression) -> Expression:
    """A derived function as its definition, and a minimum or maximum through `abs`."""
    if node.head not in ("min", "max"):
        return expand_definition(node)
    first, *others = node.arguments
    second = others[0] if len(others) == 1 else call(node.head, *others)
    return (first + second + call("abs", first - second) * (1 if node.head == "max" else -1)) / 2


def _list_interior_conditions(
    goal: Goal, node: Expression, names: frozenset[str]
) -> list[Expression]:
    """Any other function that has a derivative is analytic on its domain, which is open."""
    match node.head, node.arguments:
        case "abs", [argument]:
            return [call("!=", argument, 0)]
        case "asin", [argument]:
            return [argument**2 < 1]
        case "^", [base, exponent]:
            is_fixed = names.isdisjoint(exponent.variables)
            return [] if is_fixed and goal.is_evident(call("integer", exponent)) else [base > 0]
    return []

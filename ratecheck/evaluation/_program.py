"""Compile a tree to a flat list of steps, in which each distinct subtree appears once."""

import functools
from collections.abc import Callable, Container

from ratecheck.expressions import (
    BINDERS,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    expand_definition,
    get_function,
)

type Step = tuple[Expression, tuple[int, ...]]

SCOPES = BINDERS | PROBABILITY_OPERATORS | {"KL", "TV"}
"""The heads whose arguments have no value by themselves."""

_LEAVES = SCOPES | {"variable", "random"}
_COSTS = {
    **dict.fromkeys(["erf", "erfc", "Phi", "Ei"], 5),
    **dict.fromkeys(["gamma", "factorial", "loggamma", "digamma"], 12),
    **dict.fromkeys(["binomial", "polygamma", "trigamma", "zeta"], 50),
}


def compile_steps(
    expression: Expression, rewrite: Callable[[Expression], Expression]
) -> list[Step]:
    """The subtrees after `rewrite`, children first, each with the indices of its arguments.

    A rational literal, a variable and a scope have no arguments here. The root is the last step.
    """
    indices: dict[Expression, int] = {}
    steps: list[Step] = []

    def compile_node(original: Expression) -> int:
        node = rewrite(original)
        if node not in indices:
            is_leaf = node.head in _LEAVES or node.rational is not None
            steps.append((node, () if is_leaf else tuple(map(compile_node, node.arguments))))
            indices[node] = len(steps) - 1
        return indices[node]

    compile_node(expression)
    return steps


def lower_node(node: Expression, implemented: Container[str]) -> Expression:
    """A node with the same value and domain, expanded unless its function is `implemented`."""
    match node.head, node.arguments:  # These differences would cancel far in a tail.
        case "-", [one, right] if one.rational == 1 and get_function(right):
            if right.head == "Phi":
                node = call("Phi", -right.arguments[0])
            elif right.head == "erf":
                node = call("erfc", right.arguments[0])
    return node if node.head in implemented else expand_definition(node)


def is_scalar_operation(node: Expression) -> bool:
    """Whether a node is arithmetic or a function of the table, on scalars."""
    is_known = node.head in ("+", "-", "*", "/", "^", "negate") or get_function(node)
    return bool(is_known) and not any(argument.shape for argument in node.arguments)


@functools.lru_cache(maxsize=4096)
def estimate_cost(expression: Expression) -> int:
    """The approximate time of one scalar evaluation, counted in additions."""
    return sum(_COSTS.get(node.head, 1) for node in expression.walk())

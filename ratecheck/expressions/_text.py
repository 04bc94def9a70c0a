"""Print a tree as text that parses back to the same tree."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ratecheck.expressions._heads import PROBABILITY_OPERATORS, RELATIONS

if TYPE_CHECKING:
    from ratecheck.expressions._tree import Expression

_PRECEDENCE = {"or": -2, "and": -1, **dict.fromkeys(RELATIONS, 0)}
_PRECEDENCE |= {"+": 1, "-": 1, "*": 2, "/": 2, "negate": 2, "^": 4}
_ATOMIC = 5


def format_text(expression: Expression, aliases: Mapping[Expression, str] | None = None) -> str:
    """The tree as text. A subtree in `aliases` is printed as that name."""
    return _format_node(expression, aliases or {}, -2)


def _format_node(node: Expression, aliases: Mapping[Expression, str], context: int) -> str:
    """The node, in parentheses if its precedence is below `context`."""
    if node in aliases:
        return aliases[node]
    head, arguments = node.head, node.arguments
    precedence = _PRECEDENCE.get(head, _ATOMIC)
    if precedence == _ATOMIC:
        return _format_atomic(node, aliases)
    if head == "negate":
        text = "-" + _format_node(arguments[0], aliases, precedence + 1)
    elif head == "and":
        text = _format_conjunction(node, aliases)
    else:
        separator = f" {head} " if precedence <= 1 else head
        first = _format_node(arguments[0], aliases, precedence + (head in ("^", "or")))
        rest = [_format_node(argument, aliases, precedence + 1) for argument in arguments[1:]]
        text = separator.join([first, *rest])
    return f"({text})" if precedence < context else text


def _format_conjunction(node: Expression, aliases: Mapping[Expression, str]) -> str:
    """Adjacent relations that share a side are printed as a chain."""
    text = _format_node(node.arguments[0], aliases, 0)
    for previous, part in zip(node.arguments, node.arguments[1:], strict=False):
        are_relations = previous.head in RELATIONS and part.head in RELATIONS
        if are_relations and previous.arguments[1] is part.arguments[0]:
            text += f" {part.head} {_format_node(part.arguments[1], aliases, 1)}"
        else:
            text += f" and {_format_node(part, aliases, 0)}"
    return text


def _format_atomic(node: Expression, aliases: Mapping[Expression, str]) -> str:
    head = node.head
    if head in ("number", "constant", "variable", "random", "infinity"):
        return node.name or "oo"
    arguments = [_format_node(argument, aliases, -2) for argument in node.arguments]
    if head == "index":
        return f"{_format_node(node.arguments[0], aliases, _ATOMIC)}[{', '.join(arguments[1:])}]"
    if head in PROBABILITY_OPERATORS:
        return f"{head}[{', '.join(arguments)}]"
    if head == "diff" and node.arguments[3] is node.arguments[1]:
        del arguments[2 if arguments[2] == "1" else 3 :]
    if head == "norm" and node.name:
        arguments.append(node.name)
    side = node.name if head == "limit" else ""
    return f"{node.name if head == 'apply' else head}({', '.join(arguments)}{side})"

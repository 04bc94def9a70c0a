"""The AST operators. Each yields the replacements of one expression."""

import ast
import copy
from collections.abc import Iterator

_OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_NAME_PAIRS = [
    ("p", "q"),
    ("n1", "n2"),
    ("L", "B"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("argmin", "argmax"),
    ("log", "log1p"),
    ("exp", "expm1"),
    ("sum", "mean"),
]
_NAMES = dict(_NAME_PAIRS) | {second: first for first, second in _NAME_PAIRS}


def generate_replacements(node: ast.AST, local_names: set[str]) -> Iterator[ast.expr]:
    """Swap an operator or a name, drop an operand, or increment a constant."""
    match node:
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            yield copy.replace(node, op=_OPERATORS[type(operator)]())
            yield left
            if isinstance(operator, ast.Add | ast.Mult):
                yield right
        case ast.BoolOp(operator):
            yield copy.replace(node, op=_OPERATORS[type(operator)]())
        case ast.Compare(ops=[operator]) if type(operator) in _OPERATORS:
            yield copy.replace(node, ops=[_OPERATORS[type(operator)]()])
        case ast.UnaryOp(operand=operand) | ast.Call(ast.Name("abs"), [operand]):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Name(name, ast.Load()) if _NAMES.get(name) in local_names | {"min", "max"}:
            yield ast.Name(_NAMES[name])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _NAMES:
            yield copy.replace(node, attr=_NAMES[name])

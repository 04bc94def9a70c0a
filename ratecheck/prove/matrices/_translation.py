"""An identity in SymPy matrix symbols as a problem of the statement language.

The language has no indexed matrices. Every finite family X_1, ..., X_k is L*T^l*R for some L and R
and a block shift T, so an indexed symbol becomes that product, for arbitrary L, T and R.
"""

import functools
import itertools
import operator
import unicodedata
from collections.abc import Set
from dataclasses import replace
from typing import Any

import sympy as sp

from ratecheck.errors import InputError
from ratecheck.expressions import (
    CONSTANTS,
    Declaration,
    Domain,
    Expression,
    Problem,
    Range,
    call,
    get_requirements,
    number,
    substitute,
    variable,
)
from ratecheck.formulas import from_sympy
from ratecheck.parsing import is_identifier

_INDEX = variable("l")
_MAX_EXPONENT = 64
_SIGN_ASSUMPTIONS = {
    "positive": Range(low=number(0)),
    "negative": Range(high=number(0)),
    "nonnegative": Range(low=number(0), low_closed=True),
    "nonpositive": Range(high=number(0), high_closed=True),
}
_DIMENSION_RANGE = Range(number(1), low_closed=True, integer=True)


class Average(sp.MatrixExpr):  # type: ignore[misc]
    """The mean of its argument over an index."""

    @property
    def shape(self) -> Any:
        return self.args[0].shape


class UnsupportedScalarError(InputError):
    """A scalar coefficient has no form in the statement language."""


def average(expression: Any) -> Any:
    """The mean of a matrix expression over an index, such as machines or rows, of any range."""
    if not isinstance(expression, sp.MatrixExpr):
        raise InputError(f"average takes a SymPy matrix expression, got {expression!r:.60}")
    return Average(expression)


def translate_identity(
    left: Any, right: Any, symmetric: Set[Any], indexed: Set[Any]
) -> tuple[Problem, dict[Any, str]]:
    """The claim that the sides are equal wherever both are defined, and each variable's name."""
    translator = _Translator(symmetric, indexed)
    statement = call("==", translator.convert(left, None), translator.convert(right, None))
    conditions = [
        condition
        for node in statement.walk()
        if node.head not in ("variable", "eye") and _INDEX.name not in node.variables
        for condition in _list_requirements(node)
        if condition.variables
    ]
    domain = Domain(tuple(translator.declarations.values()), tuple(dict.fromkeys(conditions)))
    names = {key: entry.variable.name for key, entry in translator.declarations.items()}
    return Problem(statement, domain), names


def _list_requirements(node: Expression) -> list[Expression]:
    """The conditions under which the node is defined. At worst that is node == node."""
    if node.head == "sum":
        divisors = (x for x in node.walk() if x.head == "inv" or _is_inverse_power(x))
        return [call("==", node, node)] * any(_INDEX.name in x.variables for x in divisors)
    if node.head == "^" and node.shape:
        return [call("!=", call("det", node.arguments[0]), 0)] * _is_inverse_power(node)
    alternatives = get_requirements(node) or [[]]
    return list(alternatives[0]) if len(alternatives) == 1 else [call("==", node, node)]


def _is_inverse_power(node: Expression) -> bool:
    return node.head == "^" and (node.arguments[1].rational or 0) < 0


class _Translator:
    def __init__(self, symmetric: Set[Any], indexed: Set[Any]) -> None:
        self._symmetric, self._indexed = symmetric, indexed
        self.declarations: dict[Any, Declaration] = {}

    def _declare_variable(
        self, key: Any, name: str, *shape: Expression, **options: Any
    ) -> Expression:
        """The variable for `key`, under an unused identifier that resembles `name`."""
        if key not in self.declarations:
            letters = unicodedata.normalize("NFKD", name)
            stem = "".join(x for x in letters if x.isalnum() or x == "_")
            stem = stem if is_identifier(stem) else "x"
            used = {
                _INDEX.name,
                *CONSTANTS,
                *(entry.variable.name for entry in self.declarations.values()),
            }
            names = itertools.chain([stem], (f"{stem}_{i}" for i in itertools.count(2)))
            unused = next(x for x in names if x not in used)
            self.declarations[key] = Declaration(variable(unused, *shape), **options)
        return self.declarations[key].variable

    def convert(self, node: Any, index: Expression | None) -> Expression:
        """The tree of a matrix or a scalar. `index` is that of the enclosing average, if any."""
        match node:
            case sp.MatrixSymbol():
                return self._convert_symbol(node, index)
            case sp.Identity():
                return call("eye", self._convert_dimension(node.rows))
            case sp.ZeroMatrix():
                return 0 * self._declare_variable(
                    node, "Z", *map(self._convert_dimension, node.shape)
                )
            case sp.MatAdd() | sp.MatMul():
                combine = operator.add if node.is_MatAdd else operator.mul
                return functools.reduce(combine, (self.convert(x, index) for x in node.args))
            case sp.Transpose():
                return call("transpose", self.convert(node.arg, index))
            case sp.MatPow() if node.exp.is_Integer and abs(node.exp) <= _MAX_EXPONENT:
                base = self.convert(node.base, index)
                return call("inv", base) if node.exp == -1 else base ** int(node.exp)
            case Average():
                count, bound = self._declare_variable("count", "k", range=_DIMENSION_RANGE), _INDEX
                return call("sum", self.convert(node.args[0], bound), bound, 1, count) / count
            case sp.MatrixExpr():
                raise InputError(f"a matrix identity cannot hold {node!s:.60}")
        return self._convert_scalar(node)

    def _convert_dimension(self, size: Any) -> Expression:
        if size.is_Symbol:
            return self._declare_variable(size, size.name, range=_DIMENSION_RANGE)
        return self._convert_scalar(size)

    def _convert_symbol(self, symbol: Any, index: Expression | None) -> Expression:
        rows, columns = map(self._convert_dimension, symbol.shape)
        structure = "symmetric" if symbol in self._symmetric else ""
        if symbol not in self._indexed:
            return self._declare_variable(symbol, symbol.name, rows, columns, structure=structure)
        size = self._declare_variable("state size", "d", range=_DIMENSION_RANGE)
        index = index or self._declare_variable("free index", "j", range=_DIMENSION_RANGE)
        state = self._declare_variable("shift", "T", size, size) ** index
        right = state * self._declare_variable((symbol, "right"), f"{symbol.name}_R", size, columns)
        if not structure:
            return self._declare_variable((symbol, "left"), symbol.name, rows, size) * right
        middle = self._declare_variable(
            (symbol, "middle"), symbol.name, size, size, structure=structure
        )
        return call("transpose", right) * middle * right

    def _convert_scalar(self, node: Any) -> Expression:
        if node.has(sp.Float):
            raise InputError(f"write exact numbers in a matrix identity, got {node!s:.60}")
        if node.has(*self._indexed):
            raise InputError(f"write an indexed number as a 1×1 matrix, got {node!s:.60}")
        leaves = sorted(node.atoms(sp.Trace, sp.Symbol), key=str)
        placeholders = {x: sp.Symbol(f"z{i}", real=True) for i, x in enumerate(leaves)}
        with sp.evaluate(False):
            scalar = node.xreplace(placeholders)
        if scalar.has(sp.MatrixSymbol):
            raise InputError(f"a matrix identity cannot hold {node!s:.60}")
        values = {z.name: self._convert_leaf(x) for x, z in placeholders.items() if scalar.has(z)}
        try:
            return substitute(from_sympy(scalar), values)
        except InputError as error:
            raise UnsupportedScalarError(f"{node!s:.60} is not a supported scalar") from error

    def _convert_leaf(self, leaf: Any) -> Expression:
        if isinstance(leaf, sp.Trace):
            return call("trace", self.convert(leaf.arg, None))
        signs = (x for name, x in _SIGN_ASSUMPTIONS.items() if leaf.assumptions0.get(name))
        bounds = replace(next(signs, Range()), integer=bool(leaf.is_integer))
        is_dimension = leaf.is_integer and leaf.is_positive
        return self._declare_variable(
            leaf, leaf.name, range=_DIMENSION_RANGE if is_dimension else bounds
        )

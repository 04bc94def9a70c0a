"""SymPy objects as expression trees."""

import functools
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from ratecheck.errors import InputError
from ratecheck.expressions import (
    EULER_NUMBER,
    FUNCTIONS,
    INFINITY,
    MINUS_INFINITY,
    PI,
    Expression,
    call,
    number,
    variable,
)
from ratecheck.parsing import is_identifier

_CONSTANTS = {
    sp.pi: PI,
    sp.E: EULER_NUMBER,
    sp.EulerGamma: Expression("constant", (), "EulerGamma"),
    sp.oo: INFINITY,
    -sp.oo: MINUS_INFINITY,
}
_HEADS = {name: head for head, entry in FUNCTIONS.items() for name in (head, *entry.spellings)}
_BINDERS = {sp.Sum: "sum", sp.Product: "product", sp.Integral: "integral"}
_MAX_CHAIN_LENGTH = 32


def from_sympy(source: Any) -> Expression:
    """The tree of a number, or of a SymPy expression or relation.

    Symbols are matched by name, so their assumptions are dropped. A float is read as the decimal
    that was typed.

    >>> from_sympy(sp.Symbol("x") ** -2 / 3)
    <Expression 1/(3*x^2)>
    """
    if isinstance(source, bool | sp.logic.boolalg.BooleanAtom):
        raise InputError(
            f"a statement is text or a SymPy relation, got {source}; "
            "sympy.Eq(a, b, evaluate=False) and its like keep SymPy from deciding it"
        )
    if isinstance(source, int | float | Fraction):
        source = sp.sympify(source, strict=True)
    if isinstance(source, sp.core.relational.Relational):
        return call(source.rel_op, from_sympy(source.lhs), from_sympy(source.rhs))
    if isinstance(source, sp.And | sp.Or):
        return call(type(source).__name__.lower(), *map(from_sympy, source.args))
    if not isinstance(source, sp.Expr) or source.is_Matrix:
        raise InputError(f"a formula is text or a SymPy expression, got {source!r:.60}")
    return _convert_node(source)


@functools.lru_cache(maxsize=4096, typed=True)
def _convert_node(node: Any) -> Expression:
    if node.is_Atom:
        return _convert_atom(node)
    if node.is_Add:
        return _convert_sum(node.args)
    if node.is_Mul or _is_divisor(node):
        return _convert_product(sp.Mul.make_args(node))
    if node.is_Pow:
        base = _convert_node(node.base)
        return call("sqrt", base) if node.exp is sp.S.Half else base ** _convert_node(node.exp)
    if type(node) in _BINDERS and all(len(limit) == 3 for limit in node.limits):
        tree = _convert_node(node.function)
        for limit in node.limits:
            tree = call(_BINDERS[type(node)], tree, *map(_convert_node, limit))
        return tree
    name = type(node).__name__
    if isinstance(node, sp.core.function.AppliedUndef) or name not in _HEADS:
        raise InputError(f"{name} is not among the supported functions, in {node!s:.60}")
    if name == "log" and len(node.args) == 2:
        return call("log", _convert_node(node.args[0])) / call("log", _convert_node(node.args[1]))
    if len(node.args) not in FUNCTIONS[_HEADS[name]].arities:
        raise InputError(f"{name} does not take {len(node.args)} argument(s), in {node!s:.60}")
    return call(_HEADS[name], *map(_convert_node, node.args))


def _convert_atom(atom: Any) -> Expression:
    if atom.is_Symbol:
        if not is_identifier(atom.name):
            raise InputError(f"the symbol {atom.name!r:.30} needs a name such as x, n1 or p_hat")
        return variable(atom.name)
    if atom.is_Float:
        atom = sp.Rational(repr(float(atom)) if atom == float(atom) else str(atom))
    if atom.is_Rational:
        return number(Fraction(atom.p, atom.q))
    if atom not in _CONSTANTS:
        raise InputError(f"{atom} is not a real number")
    return _CONSTANTS[atom]


def _convert_sum(terms: Sequence[Any]) -> Expression:
    """A sum with its negative terms subtracted last."""
    added = [_convert_node(term) for term in terms if not _is_negative(term)]
    subtracted = [_convert_product(sp.Mul.make_args(x), True) for x in terms if _is_negative(x)]
    total = _fold_operands(operator.add, added) if added else -subtracted.pop(0)
    if len(subtracted) > _MAX_CHAIN_LENGTH:
        return total - _fold_operands(operator.add, subtracted)
    return functools.reduce(operator.sub, subtracted, total)


def _fold_operands(
    combine: Callable[..., Expression], operands: Sequence[Expression]
) -> Expression:
    """A left fold, split in halves when it is long, since a tree's height is limited."""
    if len(operands) <= _MAX_CHAIN_LENGTH:
        return functools.reduce(combine, operands)
    middle = len(operands) // 2
    return combine(
        _fold_operands(combine, operands[:middle]), _fold_operands(combine, operands[middle:])
    )


def _get_coefficient(factors: Sequence[Any]) -> Any:
    return sp.Mul(*(factor for factor in factors if factor.is_Rational))


def _is_negative(term: Any) -> bool:
    return bool(_get_coefficient(sp.Mul.make_args(term)) < 0)


def _is_divisor(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def _convert_product(factors: Sequence[Any], is_unsigned: bool = False) -> Expression:
    """A product with negative powers, as a signed fraction."""
    coefficient, one = _get_coefficient(factors), number(1)
    numerators, denominators = [number(abs(coefficient.p))], [number(coefficient.q)]
    for factor in factors:
        if _is_divisor(factor):
            power = sp.Pow(factor.base, -factor.exp, evaluate=False)
            denominators.append(_convert_node(factor.base if factor.exp == -1 else power))
        elif not factor.is_Rational:
            numerators.append(_convert_node(factor))
    numerator, denominator = (
        _fold_operands(operator.mul, [x for x in side if x is not one] or [one])
        for side in (numerators, denominators)
    )
    magnitude = numerator if denominator is one else numerator / denominator
    return -magnitude if coefficient < 0 and not is_unsigned else magnitude

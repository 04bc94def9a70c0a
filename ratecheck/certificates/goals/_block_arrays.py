"""Closed forms for arrays of any size that are invariant under permuting the indices from 2 on.

Such a matrix maps the span of e_1 and (0, 1, ..., 1) by a 2 x 2 matrix, and multiplies the
orthogonal complement by a scalar. That gives its determinant, inverse and spectrum.
"""

import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, Operand, call, number

ZERO, ONE, TWO = map(number, range(3))
_MAX_EXPONENT = 8


class BlockArray(NamedTuple):
    """A[1, 1], A[1, j], A[i, 1] and A[i, j] for i, j >= 2, with `diagonal` added where i == j.

    Each dimension is at least 2. `diagonal` is 0 unless the array is square. A vector is a single
    column, so it has only `corner` and `column`.
    """

    corner: Expression
    row: Expression = ZERO
    column: Expression = ZERO
    interior: Expression = ZERO
    diagonal: Expression = ZERO


IDENTITY = BlockArray(ONE, diagonal=ONE)


def _fold_constants(
    operation: Callable[[Any, Any], Any], x: Expression, y: Expression
) -> Expression:
    if x.rational is None or y.rational is None:
        return number(operation(x, y))
    return number(operation(x.rational, y.rational))


def add_scalars(*terms: Operand) -> Expression:
    """The sum, without its zero terms."""
    nonzero = [x for x in map(number, terms) if x is not ZERO]
    return functools.reduce(functools.partial(_fold_constants, operator.add), nonzero or [ZERO])


def multiply_scalars(*factors: Operand) -> Expression:
    """The product of defined factors: a zero factor removes the others."""
    kept = [x for x in map(number, factors) if x is not ONE] or [ONE]
    return (
        ZERO
        if ZERO in kept
        else functools.reduce(functools.partial(_fold_constants, operator.mul), kept)
    )


def subtract_scalars(x: Expression, y: Operand) -> Expression:
    """The difference of defined operands."""
    y = number(y)
    return ZERO if x is y else x if y is ZERO else _fold_constants(operator.sub, x, y)


def _sum_squares(*terms: Expression) -> Expression:
    return add_scalars(*(multiply_scalars(x, x) for x in terms))


def _take_root(x: Expression) -> Expression:
    return x if x in (ZERO, ONE) else call("sqrt", x)


def scale_array(a: BlockArray, factor: Operand) -> BlockArray:
    return BlockArray(*(multiply_scalars(factor, x) for x in a))


def transpose_array(a: BlockArray) -> BlockArray:
    return a._replace(row=a.column, column=a.row)


def multiply_arrays(a: BlockArray, b: BlockArray, inner_dimension: Expression) -> BlockArray:
    add, multiply, k = add_scalars, multiply_scalars, subtract_scalars(inner_dimension, 1)
    return BlockArray(
        add(multiply(a.corner, b.corner), multiply(k, a.row, b.column)),
        add(multiply(a.corner, b.row), multiply(a.row, _sum_interior_row(b, k))),
        add(multiply(a.column, b.corner), multiply(_sum_interior_row(a, k), b.column)),
        add(
            multiply(a.column, b.row),
            multiply(a.interior, _sum_interior_row(b, k)),
            multiply(a.diagonal, b.interior),
        ),
        multiply(a.diagonal, b.diagonal),
    )


def _sum_interior_row(a: BlockArray, length: Expression) -> Expression:
    return add_scalars(multiply_scalars(length, a.interior), a.diagonal)


def raise_array(a: BlockArray, exponent: Expression, n: Expression) -> BlockArray:
    if exponent.rational is None or exponent.rational not in range(_MAX_EXPONENT + 1):
        raise NotApplicableError(f"the exponent of a matrix must be from 0 to {_MAX_EXPONENT}")
    power = IDENTITY
    for _ in range(int(exponent.rational)):
        power = multiply_arrays(power, a, n)
    return power


def get_entry(a: BlockArray, i: Expression, j: Expression = ONE) -> Expression:
    """The entry at valid indices, which need not be literals."""

    def select_by_equality(
        first: Expression, second: Expression, equal: Expression, other: Expression
    ) -> Any:
        if first.rational is not None and second.rational is not None:
            return equal if first.rational == second.rational else other
        indicator = call("max", 0, 1 - call("abs", first - second))
        return add_scalars(other, multiply_scalars(subtract_scalars(equal, other), indicator))

    interior = select_by_equality(i, j, add_scalars(a.interior, a.diagonal), a.interior)
    rows = (
        select_by_equality(j, ONE, a.corner, a.row),
        select_by_equality(j, ONE, a.column, interior),
    )
    return number(select_by_equality(i, ONE, *rows))


def compute_squared_norm(a: BlockArray, m: Expression, n: Expression = ONE) -> Expression:
    """The sum of the squares of the entries."""
    gram = multiply_arrays(transpose_array(a), a, m)
    return compute_trace(gram, n)


def compute_trace(a: BlockArray, n: Expression) -> Expression:
    entry = add_scalars(a.interior, a.diagonal)
    return add_scalars(a.corner, multiply_scalars(subtract_scalars(n, 1), entry))


# From here on, a square matrix has n >= 3, or else n is the literal 2 and there is no complement.


def _compute_block_determinant(a: BlockArray, k: Expression) -> Expression:
    product = multiply_scalars(a.corner, _sum_interior_row(a, k))
    return subtract_scalars(product, multiply_scalars(k, a.row, a.column))


def compute_determinant(a: BlockArray, n: Expression) -> Expression:
    power = ONE if n is TWO else a.diagonal if a.diagonal in (ZERO, ONE) else a.diagonal ** (n - 2)
    return multiply_scalars(_compute_block_determinant(a, subtract_scalars(n, 1)), power)


def invert_array(a: BlockArray, n: Expression) -> BlockArray:
    """The inverse of a nonsingular matrix."""
    k = subtract_scalars(n, 1)
    factor, diagonal = 1 / _compute_block_determinant(a, k), ZERO if n is TWO else 1 / a.diagonal
    return BlockArray(
        multiply_scalars(_sum_interior_row(a, k), factor),
        multiply_scalars(-1, a.row, factor),
        multiply_scalars(-1, a.column, factor),
        subtract_scalars(multiply_scalars(a.corner, factor), diagonal) / k,
        diagonal,
    )


def compute_eigenvalue(a: BlockArray, n: Expression, extremum: str) -> Expression:
    """The "min" or the "max" of the eigenvalues of a symmetric matrix."""
    k = subtract_scalars(n, 1)
    last = _sum_interior_row(a, k)
    values = [a.corner, last]
    if a.row is not ZERO:
        coupling = multiply_scalars(4, k, a.row, a.row)
        gap = _take_root(add_scalars(_sum_squares(subtract_scalars(a.corner, last)), coupling))
        values = [(a.corner + last - gap) / 2, (a.corner + last + gap) / 2]
    return call(extremum, *values, *[a.diagonal] * (n is not TWO))


def compute_spectral_norm(a: BlockArray, m: Expression, n: Expression, name: str) -> Expression:
    """The "nuclear" norm, or else the operator norm.

    The singular values of [[p, q], [r, t]] are |u + v|/2 and |u - v|/2, where u and v are the
    lengths of (p + t, q - r) and (p - t, q + r).
    """
    height, width = subtract_scalars(m, 1), subtract_scalars(n, 1)
    q, r = (
        multiply_scalars(a.row, _take_root(width)),
        multiply_scalars(a.column, _take_root(height)),
    )
    p, t = a.corner, _sum_interior_row(a, width if m is n else _take_root(height * width))
    u = _take_root(_sum_squares(add_scalars(p, t), subtract_scalars(q, r)))
    v = _take_root(_sum_squares(subtract_scalars(p, t), add_scalars(q, r)))
    complement = ZERO if n is TWO or a.diagonal is ZERO else call("abs", a.diagonal)
    if name == "nuclear":
        return add_scalars(call("max", u, v), multiply_scalars(n - 2, complement))
    largest = multiply_scalars(add_scalars(u, v), Fraction(1, 2))
    return largest if complement is ZERO else call("max", largest, complement)

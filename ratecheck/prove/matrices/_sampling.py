"""Exact values of an identity in SymPy matrix symbols, at seeded integer matrices."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import add, mul
from random import Random
from typing import Any

import sympy as sp

from ratecheck.errors import InputError
from ratecheck.evaluation import compute_sign
from ratecheck.formulas import from_sympy
from ratecheck.prove.matrices._translation import Average

MAX_DIMENSION = 12
_DIMENSIONS = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5)
_MAX_SCALE = 10**4


class _NonRealValueError(Exception):
    """A scalar is not a real number at the point, although a product of two such may be."""


@dataclass(frozen=True)
class Point:
    """A number for each scalar symbol, and for each matrix symbol its value at each index."""

    scalars: dict[Any, Any]
    matrices: dict[Any, list[Any]]
    term_count: int

    def evaluate(self, node: Any, index: int = 0) -> Any:
        """Evaluate the expression as written, so that a witness does not rest on the algebra."""
        if isinstance(node, sp.MatrixSymbol):
            return self.matrices[node][index % len(self.matrices[node])]
        if isinstance(node, Average):
            terms = [self.evaluate(node.args[0], i) for i in range(self.term_count)]
            return reduce(add, terms) / len(terms)
        if not node.args:
            return self.scalars.get(node, node)
        parts = [self.evaluate(part, index) for part in node.args]
        operations = {
            sp.MatAdd: lambda *terms: reduce(add, terms),
            sp.MatMul: lambda *factors: reduce(mul, factors),
            sp.Transpose: lambda matrix: matrix.T,
            sp.Inverse: lambda matrix, *_: matrix.inv(),
            sp.MatPow: pow,
            sp.Trace: lambda matrix: matrix.trace(),
            sp.Identity: sp.eye,
            sp.ZeroMatrix: sp.zeros,
        }
        value = operations.get(type(node), node.func)(*parts)
        if not (value.is_Matrix or value.is_real):
            raise _NonRealValueError
        return value

    def format_values(self) -> dict[str, str]:
        matrices = {
            name: " and ".join(map(format_matrix, at)) for name, at in self.matrices.items()
        }
        return {str(name): str(value) for name, value in (self.scalars | matrices).items()}


def format_matrix(matrix: Any) -> str:
    return str(matrix[0] if matrix.shape == (1, 1) else matrix.tolist())


def sample_residuals(
    left: Any, right: Any, symmetric: Set[Any], indexed: Set[Any]
) -> Iterator[tuple[Point, Any]]:
    """Seeded points at which both sides exist, smallest first, each with left − right."""
    random = Random(0)
    matrices = sorted(left.atoms(sp.MatrixSymbol) | right.atoms(sp.MatrixSymbol), key=str)
    sizes = [*left.shape, *(size for symbol in matrices for size in symbol.shape)]
    dimensions = sp.Tuple(*sizes).free_symbols
    symbols = sorted(sp.Tuple(left, right).free_symbols - set(matrices) | dimensions, key=str)
    constants = sp.Tuple(left, right).atoms(sp.Rational)
    largest = min(int(max(map(abs, constants), default=1)) + 1, _MAX_SCALE)
    # Covariance matrices and small scalars come first, since they make the most useful witnesses.
    for is_general, (attempt, dimension) in product((False, True), enumerate(_DIMENSIONS)):
        scale = largest if is_general else 1
        scalars = {
            x: _draw_scalar(x, random, dimension if x in dimensions else None, scale)
            for x in symbols
        }
        if None in scalars.values():
            continue
        # Over two terms alone, every odd central moment is 0.
        term_count = 2 + attempt // 3
        shapes = {x: [size.subs(scalars) for size in map(sp.S, x.shape)] for x in matrices}
        if all(0 < size <= MAX_DIMENSION for shape in shapes.values() for size in shape):
            values = {
                x: [
                    _draw_matrix(
                        shapes[x],
                        random,
                        (2 + attempt) * scale,
                        symmetric=x in symmetric,
                        definite=not is_general,
                    )
                    for _ in range(term_count if x in indexed else 1)
                ]
                for x in matrices
            }
            point = Point(scalars, values, term_count)
            try:
                residual = (point.evaluate(left) - point.evaluate(right)).expand()
            except sp.matrices.exceptions.NonInvertibleMatrixError, _NonRealValueError:
                continue
            if all(entry.is_Rational or _is_certainly_nonzero(entry) for entry in residual):
                yield point, residual


def _is_certainly_nonzero(number: Any) -> bool:
    try:
        return not number.free_symbols and bool(compute_sign(from_sympy(number), {}))
    except InputError:
        return False


def _draw_scalar(symbol: Any, random: Random, dimension: int | None, scale: int) -> Any:
    """A value that fits the symbol's assumptions. Dimensions vary, so that some are rectangular."""
    if dimension is None:
        candidates = [
            scale * sp.Rational(random.randint(-9, 9), random.randint(1, 4)) for _ in range(40)
        ]
    else:
        candidates = [sp.Integer(max(1, dimension - random.randint(0, 1))), *sp.Range(1, 5)]
    return next((x for x in candidates if sp.check_assumptions(x, symbol)), None)


def _draw_matrix(
    shape: list[Any], random: Random, span: int, *, symmetric: bool, definite: bool
) -> Any:
    """A random integer matrix. A `symmetric` one is positive definite if `definite` is set."""
    matrix = sp.Matrix(*shape, lambda *_: random.randint(-span, span))
    if not symmetric:
        return matrix
    return matrix * matrix.T + sp.eye(shape[0]) if definite else matrix + matrix.T

"""Floating-point semidefinite programming. Its results are only guesses, to be made exact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import clarabel
import numpy as np
from scipy import linalg, sparse

type Entry = tuple[int, int, float]
"""A row, a column and a value."""

_MAX_ITERATIONS = 50
_NULL_EIGENVALUE = 3e-6
_RANK_TOLERANCE = 1e-10
_TOLERANCES = (1e-6, 1e-4, 3e-3)
_MAX_DENOMINATOR = 300


@dataclass(frozen=True)
class Solution:
    """The unknowns, the Gram matrices among them, and the least eigenvalue of those."""

    values: list[float]
    matrices: list[Any]
    margin: float


def list_triangle(size: int) -> list[tuple[int, int]]:
    """The indices of an upper triangle by columns, which is Clarabel's order."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def maximize_margin(
    entries: Sequence[Entry], constants: Sequence[float], free_count: int, sizes: Sequence[int]
) -> Solution:
    """Solve Ax = `constants`, with the least eigenvalue as large as possible, up to 1.

    x is `free_count` free unknowns, and then the triangle of a symmetric matrix of each size.
    An interior-point method ends inside the optimal face, so each matrix has the greatest rank.
    """
    is_diagonal = np.array([i == j for size in sizes for i, j in list_triangle(size)])
    count, (rows, columns, numbers) = free_count + len(is_diagonal), zip(*entries, strict=True)
    equations = sparse.csc_matrix((numbers, (rows, columns)), shape=(len(constants), count))
    equations, constants = _select_independent_rows(equations.toarray(), np.array(constants))
    scales = np.where(is_diagonal, 1, math.sqrt(2))
    triangles = sparse.diags(-scales, free_count, shape=(len(scales), count))
    blocks = [[equations, None], [None, [[1.0]]], [triangles, is_diagonal[:, None] * 1.0]]
    cones = [clarabel.ZeroConeT(len(constants)), clarabel.NonnegativeConeT(1)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, _MAX_ITERATIONS, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix((count + 1, count + 1)),
        np.append(np.zeros(count), -1),
        sparse.bmat(blocks, format="csc"),
        np.concatenate([constants, [1], np.zeros(len(scales))]),
        [*cones, *map(clarabel.PSDTriangleConeT, sizes)],
        settings,
    )
    result = solver.solve()
    if "Infeasible" in str(result.status) or not np.isfinite(result.x).all():
        return Solution([], [], -math.inf)
    *values, margin = result.x
    remaining, matrices = iter(values[free_count:]), [np.zeros((size, size)) for size in sizes]
    for matrix in matrices:
        for i, j in list_triangle(len(matrix)):
            matrix[i, j] = matrix[j, i] = next(remaining)
    return Solution(values, matrices, margin)


def _select_independent_rows(matrix: Any, constants: Any) -> tuple[Any, Any]:
    """Equations of unit length and full rank, without which the solver's linear systems fail."""
    norms = np.linalg.norm(matrix, axis=1)
    matrix, constants = matrix / norms[:, None], constants / norms
    triangle, order = linalg.qr(matrix.T, mode="r", pivoting=True)
    selected = order[: np.count_nonzero(np.abs(np.diag(triangle)) > _RANK_TOLERANCE)]
    return sparse.csc_matrix(matrix[selected]), constants[selected]


def guess_null_vectors(matrix: Any) -> list[list[Fraction]]:
    """Rational vectors that span the numerical null space; none if it has no short basis."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    rows = eigenvectors[:, eigenvalues < _NULL_EIGENVALUE].T.copy()
    for index, row in enumerate(rows):  # The reduced echelon form is rational if the space is.
        pivot = np.argmax(np.abs(row))
        row /= row[pivot]
        others = np.arange(len(rows)) != index
        rows[others] -= np.outer(rows[others, pivot], row)
    for tolerance in _TOLERANCES:
        rounded = [[_find_fraction(x, tolerance) for x in row] for row in rows.tolist()]
        if all(math.lcm(*(x.denominator for x in row)) <= _MAX_DENOMINATOR for row in rounded):
            return rounded
    return []


def _find_fraction(value: float, tolerance: float) -> Fraction:
    candidates = (Fraction(value).limit_denominator(4**k) for k in range(16))
    return next(x for x in candidates if abs(x - value) <= tolerance)

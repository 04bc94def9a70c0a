"""Exact Gram matrices: target = Σ generator·(basis' Q basis) + a combination of free polynomials.

A numerical solution is rounded and projected onto the equations (Peyrl and Parrilo, 2008). That
needs each Q to be positive definite, so where the inequality is tight, the bases are first reduced
to the face of the semidefinite cone that holds every solution.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat

from ratecheck.certificates.terms import NotApplicableError
from ratecheck.prove.polynomials._goal import require_condition
from ratecheck.runtime.budget import Budget
lazy from ratecheck.prove.polynomials._semidefinite import (
    Solution,
    guess_null_vectors,
    list_triangle,
    maximize_margin,
)

type Polynomial = Any
type Squares = list[tuple[fmpq, Polynomial]]
"""Positive weights, each with the polynomial that is squared."""

_MAX_REDUCTIONS = 5
_MAX_UNKNOWNS = 4000
_MIN_MARGIN = 1e-7
_PRECISIONS = (6, 12, 20, 32)


@dataclass
class Block:
    """`generator`, the product of the hypotheses at `indices`, times squares in span(`basis`)."""

    indices: tuple[int, ...]
    generator: Polynomial
    basis: list[Polynomial]

    def restrict(self, rows: Sequence[Sequence[Any]]) -> None:
        """Keep the combinations of the basis that are orthogonal to each row."""
        if rows and self.basis:
            exact = [[fmpq(x.numerator, x.denominator) for x in row] for row in rows]
            pivots = _reduce_rows(fmpq_mat(exact))
            self.basis = [
                x - sum((self.basis[p] * row[k] for p, row in pivots.items()), x * 0)
                for k, x in enumerate(self.basis)
                if k not in pivots
            ]


def find_squares(
    target: Polynomial, blocks: list[Block], free: list[Polynomial], budget: Budget
) -> tuple[list[tuple[Block, Squares]], list[fmpq]]:
    """The squares of each block, and the coefficient of each free polynomial."""
    scale = max(map(abs, target.coeffs()))
    for _ in range(_MAX_REDUCTIONS):
        rows = _build_equations(target, blocks, free, budget)
        while _drop_zero_diagonals(rows, blocks, len(free)):
            rows = _build_equations(target, blocks, free, budget)
        blocks = [block for block in blocks if block.basis]
        sizes = [len(block.basis) for block in blocks]
        require_condition(
            blocks and all(row for row, _ in rows), "a monomial of the target cannot occur"
        )
        budget.spend(500 + sum(size**6 for size in sizes) / 20_000 + len(rows) ** 2 / 5)
        entries = [(i, j, float(x)) for i, (row, _) in enumerate(rows) for j, x in row.items()]
        solution = maximize_margin(entries, [float(x / scale) for _, x in rows], len(free), sizes)
        require_condition(
            solution.margin > -100 * _MIN_MARGIN, "there is no sum of squares of this degree"
        )
        if solution.margin > _MIN_MARGIN:
            for values in _iterate_roundings(rows, solution, scale, budget):
                remaining = iter(values[len(free) :])
                found = [(x, _factor_gram_matrix(x.basis, remaining)) for x in blocks]
                if all(squares for _, squares in found):
                    return found, values[: len(free)]
        for block, matrix in zip(blocks, solution.matrices, strict=True):
            block.restrict(guess_null_vectors(matrix))
        if sizes == [len(block.basis) for block in blocks]:
            break
    raise NotApplicableError("no rational face of the semidefinite cone was found")


type Equation = tuple[dict[int, fmpq], fmpq]
"""For one monomial: its coefficient in the polynomial of each unknown, and in the target."""


def _build_equations(
    target: Polynomial, blocks: list[Block], free: list[Polynomial], budget: Budget
) -> list[Equation]:
    pairs = [(x, i, j) for x in blocks for i, j in list_triangle(len(x.basis))]
    require_condition(len(pairs) <= _MAX_UNKNOWNS, "the semidefinite program is too large")
    products = (x.generator * x.basis[i] * x.basis[j] * (1 if i == j else 2) for x, i, j in pairs)
    constants = dict(target.terms())
    rows: dict[Any, dict[int, fmpq]] = {monomial: {} for monomial in constants}
    for column, polynomial in enumerate(itertools.chain(free, products)):
        budget.spend(0.5 + len(polynomial) / 5)
        for monomial, number in polynomial.terms():
            rows.setdefault(monomial, {})[column] = number
    return [(row, constants.get(monomial, fmpq())) for monomial, row in rows.items()]


def _drop_zero_diagonals(rows: list[Equation], blocks: list[Block], free_count: int) -> bool:
    """Diagonal entries that add up to 0 vanish, and so do their rows. Whether there were any."""
    cells = [(k, i, j) for k, x in enumerate(blocks) for i, j in list_triangle(len(x.basis))]
    diagonal = {free_count + n: (k, i) for n, (k, i, j) in enumerate(cells) if i == j}
    dropped = {
        diagonal[column]
        for row, constant in rows
        if not constant
        and row.keys() <= diagonal.keys()
        and len({x > 0 for x in row.values()}) == 1
        for column in row
    }
    for k, block in enumerate(blocks):
        block.basis = [x for i, x in enumerate(block.basis) if (k, i) not in dropped]
    return bool(dropped)


def _reduce_rows(matrix: fmpq_mat) -> dict[int, list[fmpq]]:
    """The rows of the reduced echelon form, by the column of their pivot."""
    reduced, rank = matrix.rref()
    return {next(k for k, x in enumerate(row) if x): row for row in reduced.tolist()[:rank]}


def _iterate_roundings(
    rows: list[Equation], solution: Solution, scale: fmpq, budget: Budget
) -> Iterator[list[fmpq]]:
    """Exact solutions of the equations, ever closer to the numerical one."""
    count = len(solution.values)
    budget.spend(len(rows) * count / 20)
    matrix = fmpq_mat(len(rows), count + 1)
    for i, (row, constant) in enumerate(rows):
        for j, number in (*row.items(), (count, constant)):
            matrix[i, j] = number
    pivots = _reduce_rows(matrix)
    require_condition(count not in pivots, "the equations are inconsistent")
    reduced = fmpq_mat(list(pivots.values()))
    for bits in _PRECISIONS:
        values = [fmpq(round(x * 2**bits), 2**bits) * scale for x in solution.values]
        residuals = reduced * fmpq_mat(count + 1, 1, [*values, -1])
        for pivot, residual in zip(pivots, residuals.entries(), strict=True):
            values[pivot] -= residual
        yield values


def _factor_gram_matrix(basis: list[Polynomial], values: Iterator[fmpq]) -> Squares:
    """The LDL' decomposition of the next triangle of `values`; empty unless positive definite."""
    size, squares = len(basis), []
    entries = {cell: next(values) for cell in list_triangle(size)}
    for k in range(size):
        if (pivot := entries[k, k]) <= 0:
            return []
        ratios = {j: entries[k, j] / pivot for j in range(k + 1, size) if entries[k, j]}
        squares.append((pivot, sum((basis[j] * x for j, x in ratios.items()), basis[k])))
        for i, j in itertools.combinations_with_replacement(ratios, 2):
            entries[i, j] -= ratios[i] * entries[k, j]
    return squares

"""Certified eigenvalues and definiteness of symmetric matrices.

Arb's own `eig` gives NaN for a repeated eigenvalue, so the exact characteristic polynomial is used.
"""

from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from ratecheck.evaluation._values import is_finite, require, to_fraction, to_rational


def compute_eigenvalues(matrix: Any) -> list[Any]:
    """The eigenvalues in ascending order, exact where they and the entries are rational.

    A matrix of balls must enclose a symmetric matrix, and the result encloses its eigenvalues.
    """
    if isinstance(matrix, arb_mat):
        # By Weyl's inequality, no eigenvalue moves by more than the norm of a perturbation.
        center = _round_to_symmetric(matrix)
        rows = (matrix - arb_mat(center)).tolist()
        radius = max(sum(map(abs, row), arb(0)).upper() for row in rows)
        return [x + arb(0, radius) for x in compute_eigenvalues(center)]
    polynomial = matrix.charpoly()
    exact = [root for root, _ in polynomial.roots()]
    eigenvalues = []
    for root, multiplicity in polynomial.complex_roots():  # Disjoint balls, one for each root.
        candidates = [x for x in exact if root.real.overlaps(arb(x))]
        eigenvalues.append((root.real, candidates, multiplicity))
    eigenvalues.sort(key=lambda entry: entry[0].mid())
    # A rational root lies in its own ball, so a ball that alone overlaps it is that ball.
    claimed = [x for _, candidates, _ in eigenvalues for x in candidates]
    return [
        next((x for x in candidates if claimed.count(x) == 1), ball)
        for ball, candidates, multiplicity in eigenvalues
        for _ in range(multiplicity)
    ]


def _round_to_symmetric(matrix: arb_mat) -> fmpq_mat:
    require(is_finite(matrix))
    n = matrix.nrows()
    largest = max(entry.abs_upper() for entry in matrix.entries())
    mantissa, exponent = largest.man_exp()
    shift = ctx.prec - int(exponent) - int(mantissa).bit_length()
    require(abs(shift) < 100 * ctx.prec)
    scale = fmpq(2) ** shift
    rounded = [
        to_rational(to_fraction((matrix[min(i, j), max(i, j)] * scale).mid().floor())) / scale
        for i in range(n)
        for j in range(n)
    ]
    return fmpq_mat(n, n, rounded)


def decide_definiteness(matrix: Any, *, is_strict: bool) -> bool | None:
    """Whether a symmetric matrix is positive definite, or semidefinite if not `is_strict`."""
    if isinstance(matrix, fmpq_mat):
        # det(tI + A) has real roots, so none is positive exactly if no coefficient is negative.
        coefficients = (-matrix).charpoly().coeffs()
        return all(c >= 0 for c in coefficients) and not (is_strict and coefficients[0] == 0)
    smallest = compute_eigenvalues(matrix)[0]
    return True if smallest > 0 else False if smallest < 0 else None

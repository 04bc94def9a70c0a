"""Exact points of a domain at which a polynomial vanishes. Each square must vanish there too."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly

from ratecheck.prove.polynomials._goal import require_condition
from ratecheck.prove.polynomials._gram import Polynomial
from ratecheck.runtime.budget import Budget

_GRID = tuple(map(fmpq, ("0", "1", "-1", "2", "1/2", "3", "1/3", "-2", "4", "1/4", "3/2", "2/3")))
_MAX_POINTS = 2000
_MAX_LINES = 300
_LINE_RING = fmpq_mpoly_ctx.get(("t", 1), "lex")


class AlgebraicZero(NamedTuple):
    """The point whose `coordinates` are polynomials in a root of the irreducible `modulus`."""

    coordinates: tuple[Polynomial, ...]
    modulus: Polynomial

    def evaluate(self, polynomial: Polynomial) -> Polynomial:
        return polynomial.compose(*self.coordinates) % self.modulus


def find_zeros(
    target: Polynomial, inequalities: list[Polynomial], equations: list[Polynomial], budget: Budget
) -> list[AlgebraicZero]:
    """Those on a grid or on a line of symmetry. Raises NotApplicableError at a counterexample."""
    count, t, zeros = target.context().nvars(), _LINE_RING.gen(0), []
    grid = _GRID[: max(2, int(_MAX_POINTS ** (1 / count)))]
    budget.spend(len(grid) ** count * (0.3 + len(target) / 40))
    for point in itertools.product(grid, repeat=count):
        if (value := target(*point)) <= 0 and not any(x(*point) for x in equations):
            slack = min((x(*point) for x in inequalities), default=1)
            require_condition(value == 0 or slack <= 0, "the term is negative at a sample")
            if value == 0 and slack >= 0:
                zeros.append(AlgebraicZero(tuple(map(_LINE_RING.constant, point)), t))
    lines = itertools.product((t, t * 0, t**0, -t), repeat=count)
    for line in itertools.islice(lines, _MAX_LINES):
        budget.spend(2 + len(target) / 10)
        zeros += _iterate_line_zeros(line, [target, *equations], inequalities)
    return zeros


def _iterate_line_zeros(
    line: tuple[Polynomial, ...], equations: list[Polynomial], inequalities: list[Polynomial]
) -> Iterator[AlgebraicZero]:
    shared = _LINE_RING.constant(0)
    for equation in equations:
        shared = shared.gcd(equation.compose(*line))
    for factor, _ in shared.factor()[1]:
        zero = AlgebraicZero(line, factor)
        slacks = [fmpq_poly(_list_coefficients(zero.evaluate(x))) for x in inequalities]
        roots: Any = fmpq_poly(_list_coefficients(factor)).complex_roots()
        real_roots = (root.real.mid().fmpq() for root, _ in roots if root.imag.is_zero())
        if any(all(slack(root) >= 0 for slack in slacks) for root in real_roots):
            yield zero


def _list_coefficients(polynomial: Polynomial, length: int = 0) -> list[Any]:
    return [polynomial[(k,)] for k in range(length or int(polynomial.total_degree()) + 1)]


def list_vanishing_conditions(
    generator: Polynomial, basis: list[Polynomial], zeros: list[AlgebraicZero]
) -> list[tuple[fmpq, ...]]:
    """Rows to which a combination of `basis` is orthogonal, if it vanishes unless `generator` does.

    A rational polynomial that vanishes at an algebraic point does so at each conjugate.
    """
    rows: list[tuple[fmpq, ...]] = []
    for zero in (zero for zero in zeros if zero.evaluate(generator)):
        degree = int(zero.modulus.total_degree())
        rows += zip(*(_list_coefficients(zero.evaluate(x), degree) for x in basis), strict=True)
    return rows

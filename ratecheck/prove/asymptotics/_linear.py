"""Systems of linear inequalities, strict or not, decided in exact arithmetic.

Fourier-Motzkin elimination ends either in bounds on each unknown in turn, or in Farkas multipliers
that add the inequalities up to a false statement about numbers.
"""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from ratecheck.errors import InputError
from ratecheck.expressions import Expression, call, number

_MAX_PAIRS = 20_000


class Unknown(NamedTuple):
    """A variable, or a nonlinear tree such as a*b or log(a) that counts as one more unknown."""

    text: str
    is_variable: bool
    expression: Expression


type Point = dict[Unknown, Fraction]
type Choice = Callable[[Unknown, Fraction | None, Fraction | None], Fraction]
type Cell = tuple[Constraint, ...]
"""The points that satisfy all of some constraints."""
type Multipliers = dict[Constraint, int]


class Constraint(NamedTuple):
    """sum(coefficient * unknown) + constant > 0, or >= 0, in coprime integers."""

    terms: tuple[tuple[Unknown, int], ...]
    constant: int
    is_strict: bool

    @property
    def is_linear(self) -> bool:
        return all(unknown.is_variable for unknown, _ in self.terms)

    def swap_sides(self) -> Constraint:
        """The constraint with its sides exchanged."""
        return Constraint(tuple((u, -x) for u, x in self.terms), -self.constant, self.is_strict)

    def negate(self) -> Constraint:
        return self.swap_sides()._replace(is_strict=not self.is_strict)

    def to_expression(self) -> Expression:
        total = sum((x * unknown.expression for unknown, x in self.terms), number(self.constant))
        return call(">" if self.is_strict else ">=", total, 0)

    def format(self, *, is_equation: bool = False) -> str:
        """As in a paper, such as `2*b + 2*c - a < 1`."""
        terms, bound, relation = self.terms, -self.constant, ">"
        # Some coefficient stays positive, so that a single one can be divided by.
        if all(x < 0 for _, x in terms) or (bound < 0 and any(x < 0 for _, x in terms)):
            terms, bound, relation = self.swap_sides().terms, -bound, "<"
        relation = "==" if is_equation else relation + ("" if self.is_strict else "=")
        if len(terms) == 1:
            return f"{terms[0][0].text} {relation} {Fraction(bound, terms[0][1])}"
        added = _format_sum((unknown, x) for unknown, x in terms if x > 0)
        subtracted = [_format_sum([(unknown, -x)]) for unknown, x in terms if x < 0]
        if bound == 0:
            return f"{added} {relation} {' + '.join(subtracted) or 0}"
        return f"{' - '.join([added, *subtracted])} {relation} {bound}"


def _format_sum(terms: Iterable[tuple[Unknown, int]]) -> str:
    return " + ".join(u.text if x == 1 else f"{x}*{u.text}" for u, x in terms) or "0"


def format_cell(cell: Cell, given: Cell = ()) -> str:
    """The constraints joined by "and", with each pair of opposite ones as an equation."""
    lines = [
        max(c, c.swap_sides()).format(is_equation=True) if c.swap_sides() in cell else c.format()
        for c in cell
        if c not in given or (c.swap_sides() in cell and c.swap_sides() not in given)
    ]
    return " and ".join(dict.fromkeys(lines))


def format_multipliers(multipliers: Multipliers) -> str:
    """Each weight refers to the constraint as it is printed, where one unknown stands alone."""
    weights = {
        c: weight * (abs(c.terms[0][1]) if len(c.terms) == 1 else 1)
        for c, weight in multipliers.items()
    }
    least = min(weights.values())
    return " + ".join(f"{Fraction(w, least)}*({c.format()})" for c, w in weights.items())


class _Row(NamedTuple):
    """A consequence of the system, with the multipliers that produce it."""

    terms: dict[Unknown, int]
    constant: int
    is_strict: bool
    multipliers: Multipliers

    @property
    def is_false(self) -> bool:
        return not self.terms and self.constant < self.is_strict


@functools.lru_cache(maxsize=16_384)
def _solve_constraints(
    cell: frozenset[Constraint],
) -> list[tuple[Unknown, list[_Row]]] | Multipliers:
    """The rows that bound each unknown by those after it, or the proof that there is no point."""
    rows = [_Row(dict(c.terms), c.constant, c.is_strict, {c: 1}) for c in sorted(cell)]
    unknowns = sorted({unknown for row in rows for unknown in row.terms}, reverse=True)
    stages = []
    while not (false := [row for row in rows if row.is_false]) and unknowns:
        unknown = min(unknowns, key=lambda u: math.prod(map(len, _get_bounds(u, rows))))
        unknowns.remove(unknown)
        stages.append((unknown, rows))
        rows = _eliminate_unknown(unknown, rows)
    return min((row.multipliers for row in false), key=len) if false else stages


def find_multipliers(cell: Iterable[Constraint]) -> Multipliers | None:
    """Positive multipliers that show the cell to be empty, if it is."""
    answer = _solve_constraints(frozenset(cell))
    return answer if isinstance(answer, dict) else None


def is_empty(cell: Iterable[Constraint]) -> bool:
    return find_multipliers(cell) is not None


def is_entailed(cell: Cell, constraint: Constraint) -> bool:
    return constraint in cell or is_empty((*cell, constraint.negate()))


def find_point(cell: Cell, unknowns: Sequence[Unknown], choose: Choice) -> Point:
    """A point of a nonempty cell. Each value is chosen between the bounds that remain for it."""
    stages = _solve_constraints(frozenset(cell))
    assert isinstance(stages, list)
    point: Point = {}
    for unknown, rows in reversed(stages):
        below, above = (
            [_evaluate_bound(unknown, row, point) for row in side]
            for side in _get_bounds(unknown, rows)
        )
        point[unknown] = choose(unknown, max(below, default=None), min(above, default=None))
    return point | {u: choose(u, None, None) for u in unknowns if u not in point}


def _get_bounds(unknown: Unknown, rows: Sequence[_Row]) -> tuple[list[_Row], list[_Row]]:
    """The rows that bound an unknown from below, and those that bound it from above."""
    return (
        [row for row in rows if row.terms.get(unknown, 0) > 0],
        [row for row in rows if row.terms.get(unknown, 0) < 0],
    )


def _eliminate_unknown(unknown: Unknown, rows: Sequence[_Row]) -> list[_Row]:
    below, above = _get_bounds(unknown, rows)
    if len(below) * len(above) > _MAX_PAIRS:
        raise InputError("too many linear conditions tie the parameters together: use fewer")
    kept = [row for row in rows if unknown not in row.terms]
    kept += [_combine_rows(low, high, unknown) for low in below for high in above]
    tightest: dict[frozenset[tuple[Unknown, int]], tuple[tuple[fmpq, bool, int], _Row]] = {}
    for row in kept:
        scale = math.gcd(*row.terms.values()) or 1
        terms = row.terms if scale == 1 else {k: x // scale for k, x in row.terms.items()}
        direction = frozenset(terms.items())
        slack = (fmpq(row.constant, scale), not row.is_strict, len(row.multipliers))
        if direction not in tightest or slack < tightest[direction][0]:
            tightest[direction] = slack, row
    return [row for _, row in tightest.values()]


def _combine_rows(low: _Row, high: _Row, unknown: Unknown) -> _Row:
    u, v = -high.terms[unknown], low.terms[unknown]

    def add_coefficients[Key](
        first: Mapping[Key, int], second: Mapping[Key, int]
    ) -> dict[Key, int]:
        keys = {**first, **second}
        return {k: x for k in keys if (x := u * first.get(k, 0) + v * second.get(k, 0))}

    return _Row(
        add_coefficients(low.terms, high.terms),
        u * low.constant + v * high.constant,
        low.is_strict or high.is_strict,
        add_coefficients(low.multipliers, high.multipliers),
    )


def _evaluate_bound(unknown: Unknown, row: _Row, point: Point) -> Fraction:
    rest = sum(x * point[k] for k, x in row.terms.items() if k != unknown)
    return Fraction(-row.constant - rest) / row.terms[unknown]

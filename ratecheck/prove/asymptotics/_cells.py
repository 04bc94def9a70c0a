"""Facts about the parameters as linear constraints, and exact points that satisfy them."""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from ratecheck.certificates import Fact
from ratecheck.certificates.terms import Term, build_expression, format_term
from ratecheck.errors import InputError
from ratecheck.evaluation import compute_sign, decide
from ratecheck.expressions import Expression, variable
from ratecheck.prove.asymptotics._linear import Cell, Constraint, Unknown, find_point, is_empty
from ratecheck.runtime.budget import Budget, BudgetExceededError

type Values = Mapping[str, Fraction]

_MAX_DRAWS = 40
_EVALUATION_WORK = 2000


def linearize_term(term: Term) -> tuple[Constraint, fmpq]:
    """The constraint term > 0, and the positive factor by which it multiplies the term."""
    cache, key = term.field.cache, ("linearize_term", term)
    if key not in cache:
        numbers = [number for number, _ in term.monomials]
        scale = fmpq(
            math.lcm(*(int(x.q) for x in numbers)), math.gcd(*(int(x.p) for x in numbers)) or 1
        )
        terms, constant = [], 0
        for number, powers in term.monomials:
            part = term.field.make_polynomial([(fmpq(1), powers)]) / term.denominator
            if part.rational is not None:
                constant = int(number * scale)
            else:
                is_variable = bool(part.atom and part.atom.kind == "variable")
                unknown = Unknown(format_term(part), is_variable, build_expression(part))
                terms.append((unknown, int(number * scale)))
        cache[key] = Constraint(tuple(sorted(terms)), constant, True), scale
    result: tuple[Constraint, fmpq] = cache[key]
    return result


def linearize_fact(fact: Fact) -> list[tuple[Constraint, fmpq]]:
    """The fact as constraints, each with the factor by which it multiplies the term."""
    if fact.relation in ("!=", "integer"):
        return []
    constraint, scale = linearize_term(fact.term)
    weak = constraint._replace(is_strict=False)
    if fact.relation == "==":
        return [(weak, scale), (weak.swap_sides(), -scale)]
    return [(constraint if fact.relation == ">" else weak, scale)]


def to_point(values: Values) -> dict[str, fmpq]:
    return {name: fmpq(x.numerator, x.denominator) for name, x in values.items()}


def compute_sign_at(term: Term, values: Values) -> int | None:
    """The sign at a point, or None if it is not decided."""
    with suppress(InputError, BudgetExceededError):
        return compute_sign(build_expression(term), to_point(values), Budget(_EVALUATION_WORK))
    return None


def is_satisfied(condition: Expression, values: Values) -> bool:
    """Whether the condition is certain to be defined and true at the point."""
    with suppress(InputError, BudgetExceededError):
        is_closed = condition.variables <= values.keys()
        return is_closed and bool(decide(condition, to_point(values), Budget(_EVALUATION_WORK)))
    return False


def is_in_cell(cell: Cell, values: Values) -> bool:
    """Whether the point is certain to satisfy each constraint."""
    for constraint in cell:
        if constraint.is_linear:
            total = sum(x * values[u.text] for u, x in constraint.terms) + constraint.constant
            if total < 0 or (total == 0 and constraint.is_strict):
                return False
        elif not is_satisfied(constraint.to_expression(), values):
            return False
    return True


@dataclass(frozen=True)
class ParameterSpace:
    """The parameters' `names`, those that are `integers`, and the `hypotheses` on them."""

    names: tuple[str, ...]
    integers: frozenset[str]
    hypotheses: tuple[Expression, ...]

    def restrict_cell(self, cell: Cell, *facts: Fact) -> Cell:
        """The part of the cell where the facts hold, as far as constraints can say so."""
        usable = (fact for fact in facts if fact.term.variables <= set(self.names))
        added = (self._round_constraint(c) for fact in usable for c, _ in linearize_fact(fact))
        return tuple(dict.fromkeys([*cell, *(c for c in added if c.terms or is_empty([c]))]))

    def _round_constraint(self, constraint: Constraint) -> Constraint:
        """Among integers, 2k > 1 is k >= 1."""
        names = {unknown.text for unknown, _ in constraint.terms}
        if not (names and names <= self.integers and constraint.is_linear):
            return constraint
        unit = math.gcd(*(x for _, x in constraint.terms))
        constant = (constraint.constant - constraint.is_strict) // unit
        return Constraint(tuple((u, x // unit) for u, x in constraint.terms), constant, False)

    def contains(self, values: Values) -> bool:
        return all(is_satisfied(condition, values) for condition in self.hypotheses)

    @functools.lru_cache(maxsize=1024)  # noqa: B019
    def sample_points(self, cell: Cell, count: int) -> tuple[Values, ...]:
        """Up to `count` points of the domain in the cell, the simplest first. They are seeded."""
        return tuple(itertools.islice(self._draw_points(cell), count))

    def _draw_points(self, cell: Cell) -> Iterator[Values]:
        linear = tuple(constraint for constraint in cell if constraint.is_linear)
        unknowns = [Unknown(name, True, variable(name)) for name in self.names]
        rng, visited = random.Random(0), []
        for index in range(0 if is_empty(linear) else _MAX_DRAWS if unknowns else 1):
            choose = functools.partial(self._choose_value, rng if index else None)
            point = find_point(linear, unknowns, choose)
            if (values := {u.text: point[u] for u in unknowns}) not in visited:
                visited.append(values)
                if is_in_cell(cell, values) and self.contains(values):
                    yield values

    def _choose_value(
        self,
        rng: random.Random | None,
        unknown: Unknown,
        low: Fraction | None,
        high: Fraction | None,
    ) -> Fraction:
        value = _find_simplest_fraction(low, high)
        if rng:
            end, side = rng.choice([(low, -1), (high, 1)])
            step = Fraction(rng.randint(1, 10), 10)
            if end is None:
                value += side * step * 10 ** rng.choice([0, 0, 0, 1, 1, 2])
            else:
                value = end + (value - end) * (1 - step) / 10 ** rng.choice([0, 0, 0, 1, 2])
        if unknown.text in self.integers:
            is_floor_allowed = low is None or math.floor(value) >= low
            return Fraction(math.floor(value) if is_floor_allowed else math.ceil(value))
        return value


def _find_simplest_fraction(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The fraction with the least denominator in an open interval, by continued fractions."""
    if low is not None and high is not None and low >= high:
        return low
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if high is not None and high <= 0:
        return -_find_simplest_fraction(-high, None if low is None else -low)
    assert low is not None
    floor = math.floor(low)
    if high is None or floor + 1 < high:
        return Fraction(floor + 1)
    upper = None if low == floor else 1 / (low - floor)
    return floor + 1 / _find_simplest_fraction(1 / (high - floor), upper)

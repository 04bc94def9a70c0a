"""Exact points of a domain's scalars, from coordinates in which the endpoints are at infinity."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation import get_sign, use_precision
from ratecheck.expressions import (
    COMPARISON_SIGNS,
    INFINITY,
    MINUS_INFINITY,
    Domain,
    Expression,
    Range,
    get_conjuncts,
    substitute,
    variable,
)
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    build_constant,
    estimate_value,
    to_rational,
)
from ratecheck.runtime.budget import Budget
lazy from ratecheck.prove.counterexamples._solving import solve_for

type Coordinate = float | fmpq
"""A float is a position on a logistic scale between the endpoints; an fmpq is the value itself."""

_MAX_COORDINATE = 6500.0
_MAX_LITERALS = 12
_INEQUALITIES = ("<", "<=", ">", ">=")


@dataclass(frozen=True)
class _Endpoint:
    formula: Expression
    value: fmpq
    is_exact: bool


type _Span = tuple[_Endpoint | None, _Endpoint | None]


@dataclass(frozen=True)
class Axis:
    """A variable whose endpoints depend on earlier ones. None is infinite.

    Each of `cuts` is an inequality, with the values of the variable at which its sides are equal.
    """

    name: str
    low: Expression | None
    high: Expression | None
    is_integer: bool
    cuts: tuple[tuple[Expression, tuple[Expression, ...]], ...] = ()


@dataclass(frozen=True)
class Parametrization:
    """Free axes in order, then the variables that equations determine.

    Where an inequality leaves several intervals, `branch` picks one. A point may still violate
    conditions, so each has yet to be checked.
    """

    axes: tuple[Axis, ...]
    solved: tuple[tuple[str, Expression], ...] = ()
    branch: int = 0
    literals: tuple[fmpq, ...] = ()
    """Numbers in the equations that could not be solved, of which one may be a solution."""

    def build_point(self, coordinates: Sequence[Coordinate], budget: Budget) -> ExactPoint | None:
        """The point with one coordinate for each axis, or None if there is none."""
        point: dict[str, Any] = {}
        budget.spend(1 + len(self.axes))
        for axis, z in zip(self.axes, coordinates, strict=True):
            value = z if isinstance(z, fmpq) else self._locate_on_axis(axis, z, point, budget)
            if value is None:
                return None
            point[axis.name] = round_to_integer(value) if axis.is_integer else value
        for name, formula in self.solved:
            value = estimate_value(formula, point, budget)
            if to_rational(value) is None:
                return None
            point[name] = value if isinstance(value, fmpq) else build_constant(formula, point)
        return point

    def find_dependencies(self, names: Set[str]) -> set[str]:
        """The names, and the variables whose coordinates affect their values."""
        found = set(names).union(*(x.variables for name, x in self.solved if name in names))
        for axis in reversed(self.axes):
            if axis.name in found:
                formulas = filter(None, [axis.low, axis.high, *(cut for cut, _ in axis.cuts)])
                found = found.union(*(formula.variables for formula in formulas))
        return found

    def _locate_on_axis(self, axis: Axis, z: float, point: ExactPoint, budget: Budget) -> Any:
        span = self.get_span(axis, point, budget)
        if span is None:
            return None
        endpoint = span[z > 0] if None not in span else span[0] or span[1]
        is_at_endpoint = z == -math.inf or (z == math.inf and None not in span)
        if endpoint and is_at_endpoint and not (endpoint.is_exact or axis.is_integer):
            return build_constant(endpoint.formula, point)
        return _interpolate_span(span, z)

    def get_span(self, axis: Axis, point: ExactPoint, budget: Budget) -> _Span | None:
        """The endpoints of an axis, given the earlier variables. None if it has no points."""
        formulas = axis.low, axis.high
        low, high = (_evaluate_endpoint(x, point, budget) if x else None for x in formulas)
        if (axis.low and not low) or (axis.high and not high):
            return None
        for condition, roots in axis.cuts:
            inner = [
                cut
                for root in roots
                if (cut := _evaluate_endpoint(root, point, budget))
                and (not low or low.value < cut.value)
                and (not high or cut.value < high.value)
            ]
            if not inner:
                continue
            spans = itertools.pairwise([low, *sorted(inner, key=lambda cut: cut.value), high])
            feasible = [x for x in spans if _is_feasible(condition, axis.name, x, point, budget)]
            if not feasible:
                return None
            low, high = feasible[self.branch % len(feasible)]
        return low, high


def _evaluate_endpoint(formula: Expression, point: ExactPoint, budget: Budget) -> _Endpoint | None:
    if not formula.variables:
        return _evaluate_constant_endpoint(formula)
    return _build_endpoint(formula, estimate_value(formula, point, budget))


@functools.lru_cache(maxsize=256)
def _evaluate_constant_endpoint(formula: Expression) -> _Endpoint | None:
    return _build_endpoint(formula, estimate_value(formula, {}, Budget()))


def _build_endpoint(formula: Expression, value: Any) -> _Endpoint | None:
    rational = to_rational(value)
    return None if rational is None else _Endpoint(formula, rational, isinstance(value, fmpq))


def _is_feasible(
    condition: Expression, name: str, span: _Span, point: ExactPoint, budget: Budget
) -> bool:
    left, right = condition.arguments
    value = estimate_value(left - right, {**point, name: _interpolate_span(span, 0.0)}, budget)
    return get_sign(value) in COMPARISON_SIGNS[condition.head]


def _interpolate_span(span: _Span, z: float) -> fmpq:
    low, high = span
    if low and high:
        near, far = (low.value, high.value) if z <= 0 else (high.value, low.value)
        odds = _compute_exp(-abs(z))
        return near + (far - near) * (odds / (1 + odds) if abs(z) < 30 else odds)
    if low:
        return low.value + _compute_exp(z)
    if high:
        return high.value - _compute_exp(z)
    return (_compute_exp(abs(z)) - 1) * (1 if z > 0 else -1)


@functools.lru_cache(maxsize=1024)
def _compute_exp(z: float) -> fmpq:
    if z < -_MAX_COORDINATE:
        return fmpq(0)
    with use_precision(53):
        return fmpq(arb(min(z, _MAX_COORDINATE)).exp().mid().fmpq())


def round_to_integer(x: fmpq) -> fmpq:
    """The nearest integer."""
    return fmpq((x + fmpq(1, 2)).floor())


def build_parametrizations(domain: Domain, hint: Domain | None = None) -> list[Parametrization]:
    """One parametrization for each branch of the domain's scalars, or of their part in `hint`."""
    # Dimensions come first, so that they stay fixed while the other scalars vary.
    dimensions = {name for x in domain.variables.values() for n in x.shape for name in n.variables}
    ranges = dict(sorted(domain.ranges.items(), key=lambda item: item[0] not in dimensions))
    conditions = [*domain.conditions, *(hint.conditions if hint else ())]
    for name, bounds in hint.ranges.items() if hint else ():
        if name in ranges:
            ranges[name] = replace(bounds, integer=ranges[name].integer)
    relations = [
        relation
        for relation in itertools.chain.from_iterable(map(get_conjuncts, conditions))
        if relation.head in ("==", *_INEQUALITIES)
        and relation.variables <= ranges.keys()
        and relation.arguments[0].is_scalar
        and not relation.random_variables
    ]
    first, second = (_build_branch(dict(ranges), relations, branch) for branch in (0, 1))
    has_two_intervals = any(len(roots) > 1 for axis in first.axes for _, roots in axis.cuts)
    return [first, second] if has_two_intervals or first.solved != second.solved else [first]


def _build_branch(
    ranges: dict[str, Range], relations: list[Expression], branch: int
) -> Parametrization:
    solved: dict[str, Expression] = {}
    while solution := next(_find_solutions(ranges, relations), None):
        name, roots, equation = solution
        value = {name: roots[branch % len(roots)]}
        bounds = ranges.pop(name).get_bounds(variable(name), variable(name))
        relations = [substitute(x, value) for x in (*relations, *bounds) if x is not equation]
        solved = {other: substitute(x, value) for other, x in solved.items()} | value
        for other, span in ranges.items():
            low, high = substitute(span.low, value), substitute(span.high, value)
            ranges[other] = replace(span, low=low, high=high)
    numbers = {node.rational for x in relations if x.head == "==" for node in x.walk()}
    shortest = sorted(filter(None, numbers), key=lambda x: (abs(x.numerator), x))[:_MAX_LITERALS]
    literals = tuple(fmpq(x.numerator, x.denominator) for x in shortest)
    axes = tuple(_build_axes(ranges, relations))
    return Parametrization(axes, tuple(solved.items()), branch, literals)


def _find_solutions(
    ranges: dict[str, Range], relations: list[Expression]
) -> Iterator[tuple[str, list[Expression], Expression | None]]:
    """Variables that can be eliminated, with rational solutions and real variables first."""
    for name, span in ranges.items():
        if span.low is span.high and span.low.variables <= ranges.keys() - {name}:
            yield name, [span.low], None
    options = [
        (name, roots, equation)
        for equation in relations
        if equation.head == "=="
        for name in reversed(ranges)
        if name in equation.variables
        and (roots := solve_for(equation.arguments[0] - equation.arguments[1], name))
    ]
    yield from sorted(options, key=lambda option: (ranges[option[0]].integer, len(option[1])))


def _build_axes(ranges: dict[str, Range], relations: list[Expression]) -> Iterator[Axis]:
    known: set[str] = set()
    pending = [relation for relation in relations if relation.head != "=="]
    while ranges:
        name = min(
            ranges, key=lambda n: len((ranges[n].low.variables | ranges[n].high.variables) - known)
        )
        span = ranges.pop(name)
        low, high = (
            x if x.variables <= known and x not in (INFINITY, MINUS_INFINITY) else None
            for x in (span.low, span.high)
        )
        bounds = span.get_bounds(variable(name), variable(name))
        pending += [bound for bound in bounds if bound.arguments[1] not in (low, high)]
        known.add(name)
        cuts = tuple(
            (x, tuple(solve_for(x.arguments[0] - x.arguments[1], name)))
            for x in pending
            if name in x.variables and x.variables <= known
        )
        yield Axis(name, low, high, span.integer, cuts)

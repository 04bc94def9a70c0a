"""Exact points with vectors and matrices: small structured candidates, and exact repairs."""

import math
import random
from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mat

from ratecheck.expressions import INFINITY, MINUS_INFINITY, Declaration, Domain, Expression
from ratecheck.prove.counterexamples._parametrization import Coordinate, build_parametrizations
from ratecheck.prove.counterexamples._points import ExactPoint, estimate_value, to_rational
from ratecheck.prove.counterexamples._rounding import round_significant
from ratecheck.runtime.budget import Budget

_ENTRIES = [fmpq(x) for x in (1, 2, 0, -1, 3, -2, 10)] + [fmpq(1, 2), fmpq(1, 10)]
_ENDPOINTS = (-math.inf, math.inf)
_MAX_ENTRY_COUNT = 42_000


class ArrayDomain:
    """A domain split into dimensions, other scalars and arrays."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        declarations = [x for x in domain.declarations if x.variable.shape]
        self.arrays = [x for x in declarations if x.variable.head == "variable"]
        self.shapes = [x.variable.shape for x in declarations]
        names = {name for shape in self.shapes for n in shape for name in n.variables}
        self.dimension_names = [name for name in domain.ranges if name in names]
        self.parametrization = build_parametrizations(domain)[0]
        self.shape_inputs = self.parametrization.find_dependencies(names)
        """The dimensions, and the scalars on which their values depend."""

    def choose_coordinates(self, size: int, trial: int, rng: random.Random) -> list[Coordinate]:
        """Coordinates of the scalars, with dimensions of about `size`. Later trials vary more."""
        coordinates: list[Coordinate] = []
        has_choice = len(self.dimension_names) > 1
        for axis in self.parametrization.axes:
            if axis.name not in self.dimension_names:
                z = rng.choice(_ENDPOINTS[: 1 + bool(axis.high)]) if rng.random() < 0.15 else None
                coordinates.append(z or rng.gauss(0, rng.choice((1, 1, 3))) * bool(trial))
            elif axis.high:
                coordinates.append(rng.gauss(math.log(size) - 3, 2) if size > 1 else -math.inf)
            else:
                is_small = trial and has_choice and rng.random() < 0.4
                offset = rng.randrange(min(size, 3)) if is_small else size - 1
                coordinates.append(math.log(offset) if offset else -math.inf)
        return coordinates

    def get_shape(self, shape: Sequence[Expression], scalars: ExactPoint) -> list[int] | None:
        """The dimensions as integers. None if they are invalid, or the array is too large."""
        values = [estimate_value(n, scalars, Budget()) for n in shape]
        if not all(isinstance(n, fmpq) and n.q == 1 and n >= 1 for n in values):
            return None
        dimensions = [int(n.p) for n in values]
        return dimensions if math.prod(dimensions) <= _MAX_ENTRY_COUNT else None

    def count_entries(self, scalars: ExactPoint) -> float:
        """The number of entries in all arrays, the random ones included."""
        shapes = [self.get_shape(shape, scalars) for shape in self.shapes]
        return sum(math.prod(shape) if shape else math.inf for shape in shapes)

    def round_scalars(self, scalars: ExactPoint, digits: int, budget: Budget) -> ExactPoint | None:
        """The scalars with real variables rounded to this many significant digits."""
        values = []
        for axis in self.parametrization.axes:
            x = scalars[axis.name]
            x = x if isinstance(x, fmpq) else to_rational(estimate_value(x, {}, budget)) or fmpq(0)
            is_fixed = axis.is_integer or axis.name in self.shape_inputs
            values.append(x if is_fixed else round_significant(x, digits))
        return self.parametrization.build_point(values, budget)

    def generate_point(
        self, size: int, trial: int, rng: random.Random, budget: Budget
    ) -> ExactPoint | None:
        """A point with short entries: constant or identity-like in trial 0, and 0 in trial 1."""
        coordinates = self.choose_coordinates(size, trial, rng)
        scalars = self.parametrization.build_point(coordinates, budget)
        scalars = scalars if scalars is None else self.round_scalars(scalars, 2, budget)
        if scalars is None or math.isinf(self.count_entries(scalars)):
            return None
        point = dict(scalars)
        for entry in self.arrays:
            shape = self.get_shape(entry.variable.shape, scalars) or []
            budget.spend(2 + math.prod(shape) / 5)
            if len(shape) == 1:
                pool = _get_entry_pool(entry, point, budget)
                point[entry.variable.name] = _generate_vector(entry, shape[0], pool, trial, rng)
            else:
                point[entry.variable.name] = _generate_matrix(entry, shape, trial, rng)
        return self.satisfy_equations(point, budget)

    def satisfy_equations(self, point: ExactPoint, budget: Budget) -> ExactPoint:
        """The point, adjusted to each equation among the conditions where that is easy."""
        for condition in self.domain.conditions:
            names = [x.variable.name for x in self.arrays if x.variable.name in condition.variables]
            if condition.head == "==" and names:
                point = _solve_equation(condition, names[-1], point, budget) or point
        return point


def _get_entry_pool(entry: Declaration, point: ExactPoint, budget: Budget) -> list[fmpq]:
    """Short values in the range of a vector's entries."""
    bounds = entry.range
    low, high = (
        None if x in (INFINITY, MINUS_INFINITY) else to_rational(estimate_value(x, point, budget))
        for x in (bounds.low, bounds.high)
    )
    low = fmpq(0) if entry.structure == "simplex" else low
    if low is None and high is None:
        return _ENTRIES
    pool = [x for x in _ENTRIES if (low is None or low < x) and (high is None or x < high)]
    if low is not None and high is not None:
        pool += [low + (high - low) * fmpq(k, 4) for k in (2, 1, 3)]
    elif len(pool) < 3:
        pool += [low + k if low is not None else (high or 0) - k for k in map(fmpq, (1, 2, 5))]
    is_closed = (bounds.low_closed or entry.structure == "simplex", bounds.high_closed)
    return pool + [
        x for x, is_in in zip((low, high), is_closed, strict=True) if is_in and x is not None
    ]


def _generate_vector(
    entry: Declaration, length: int, pool: list[fmpq], trial: int, rng: random.Random
) -> fmpq_mat:
    values = [min(pool, key=abs) if trial == 1 else pool[0]] * length
    if trial > 1:
        values = rng.choices(rng.sample(pool, min(len(pool), rng.choice((2, 9)))), k=length)
    if entry.structure == "simplex":
        values[0] += fmpq(not any(values))
        total = sum(values, fmpq(0))
        values = [x / total for x in values]
    return fmpq_mat(length, 1, values)


def _generate_matrix(
    entry: Declaration, shape: list[int], trial: int, rng: random.Random
) -> fmpq_mat:
    row_count, column_count = shape
    identity = make_identity(row_count, column_count)
    if trial < 2 or rng.random() < 0.15:
        scale = rng.choice((2, 3, 10, fmpq(1, 2), fmpq(1, 10))) if trial > 1 else 1 - trial
        return identity * (scale or fmpq(entry.structure == "pd", 10))
    entries = rng.choices((0, 0, 1, 1, -1, 2), k=row_count * column_count)
    matrix = fmpq_mat(row_count, column_count, entries)
    if entry.structure == "symmetric":
        return matrix + matrix.transpose()
    if entry.structure:
        return matrix * matrix.transpose() + identity * int(entry.structure == "pd")
    return matrix


def make_identity(row_count: int, column_count: int) -> fmpq_mat:
    """The matrix with ones on its diagonal."""
    matrix = fmpq_mat(row_count, column_count)
    for index in range(min(row_count, column_count)):
        matrix[index, index] = 1
    return matrix


def _solve_equation(
    equation: Expression, name: str, point: ExactPoint, budget: Budget
) -> ExactPoint | None:
    """Assign a lone variable, solve an affine equation for one entry, or move onto a sphere."""
    left, right = equation.arguments
    for side, other in ((left, right), (right, left)):
        if side.head == "variable" and side.name not in other.variables:
            value = estimate_value(other, point, budget)
            return {**point, side.name: value} if isinstance(value, fmpq | fmpq_mat) else None
    if left.shape:
        return None

    def compute_residual(array: fmpq_mat) -> Any:
        return estimate_value(left - right, {**point, name: array}, budget)

    array = point[name]
    if (residual := compute_residual(array)) == 0:
        return point
    budget.spend(20 + 3 * array.nrows())
    candidates = [_project_onto_sphere(array)] if array.ncols() == 1 else []
    diagonal = [(i, min(i, array.ncols() - 1)) for i in range(array.nrows())]
    for index in sorted(diagonal, key=lambda index: -abs(array[index]))[:3]:
        moved = fmpq_mat(array)
        moved[index] += 1
        if isinstance(slope := compute_residual(moved) - residual, fmpq) and slope:
            moved[index] = array[index] - residual / slope
            candidates.append(moved)
    return next(({**point, name: x} for x in candidates if compute_residual(x) == 0), None)


def _project_onto_sphere(vector: fmpq_mat) -> fmpq_mat:
    """A nearby vector with a short rational norm, by inverse stereographic projection."""
    values = vector.entries()
    square = sum((x * x for x in values), fmpq(0))
    if not 1e-200 < (size := float(square)) < 1e200:
        return vector
    pole = max(range(len(values)), key=lambda index: abs(values[index]))
    digits = max(2, min(15, max(x.height_bits() for x in values) // 3))
    radius = fmpq(*math.sqrt(size).as_integer_ratio())
    plane = [round_significant(x / (radius + abs(values[pole])), digits) for x in values]
    plane[pole] = fmpq(0)
    total = sum((x * x for x in plane), fmpq(0))
    unit = [2 * x / (1 + total) for x in plane]
    unit[pole] = (1 - total) / (1 + total) * (1 if values[pole] > 0 else -1)
    return fmpq_mat(len(unit), 1, unit) * round_significant(radius, max(1, digits - 2))

"""Move a batch of floating-point arrays into their sets, and round one to exact values."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from ratecheck.expressions import COMPARISONS, Declaration, Expression, get_conjuncts
from ratecheck.prove.counterexamples._array_points import ArrayDomain, make_identity
from ratecheck.prove.counterexamples._floats import (
    Array,
    FloatEvaluator,
    compute_margin,
    expand_axes,
)
from ratecheck.prove.counterexamples._points import ExactPoint, estimate_value
from ratecheck.runtime.budget import Budget

type Batch = dict[str, Array]

TOLERANCE = 1e-9
"""Relative differences below this may be rounding errors."""


def project_batch(domain: ArrayDomain, batch: Batch, budget: Budget) -> None:
    """Move the arrays into their sets, and satisfy each condition where that is easy."""
    for entry in domain.arrays:
        _project_array(entry, batch, budget)
    conditions = list(_get_conditions(domain))
    # One adjustment may undo another, so several equations get a second pass.
    for condition in conditions * (1 + (sum(x.head == "==" for x in conditions) > 1)):
        entries = [x for x in domain.arrays if x.variable.name in condition.variables]
        if entries and condition.head in COMPARISONS - {"!="}:
            _satisfy_condition(condition, entries[-1], batch, budget)


def _get_conditions(domain: ArrayDomain) -> Iterator[Expression]:
    return (x for condition in domain.domain.conditions for x in get_conjuncts(condition))


def _project_array(entry: Declaration, batch: Batch, budget: Budget) -> None:
    name, x = entry.variable.name, np.nan_to_num(batch[entry.variable.name], posinf=0, neginf=0)
    budget.spend(10 + x.size / 700)
    if entry.structure == "simplex":
        x = abs(x) + (abs(x).max(axis=-1, keepdims=True) == 0)
        x /= x.sum(axis=-1, keepdims=True)
    elif entry.structure == "symmetric":
        x = (x + x.mT) / 2
    elif entry.structure:
        x = _make_semidefinite(x, 1e-6 if entry.structure == "pd" else 0, budget)
    elif len(entry.variable.shape) == 1:
        evaluator, bounds = FloatEvaluator(batch, budget), entry.range
        low, high = (expand_axes(evaluator.evaluate(y), 1) for y in (bounds.low, bounds.high))
        x = np.where(x < low, np.minimum(2 * low - x, high), x)
        x = np.where(x > high, np.where(np.isinf(low), 2 * high - x, high), x)
        margin = 1e-6 * np.minimum(high - low, abs(x).max(axis=-1, keepdims=True) + 1e-6)
        x = np.where((x == low) & (not bounds.low_closed), x + margin, x)
        x = np.where((x == high) & (not bounds.high_closed), x - margin, x)
    batch[name] = x


def _make_semidefinite(matrix: Array, min_ratio: float, budget: Budget) -> Array:
    """The symmetric part with its eigenvalues replaced by their magnitudes."""
    budget.spend(5 + matrix.size * (1 / 60 + matrix.shape[-1] / 8000))
    values, vectors = np.linalg.eigh(np.nan_to_num((matrix + matrix.mT) / 2, posinf=0, neginf=0))
    largest = abs(values).max(axis=-1, keepdims=True)
    values = np.maximum(abs(values), min_ratio * np.where(largest > 0, largest, 1))
    result = (vectors * values[..., None, :]) @ vectors.mT
    return (result + result.mT) / 2


def _get_order(condition: Expression) -> tuple[Expression, Expression]:
    left, right = condition.arguments
    return (right, left) if ">" in condition.head else (left, right)


def _satisfy_condition(
    condition: Expression, entry: Declaration, batch: Batch, budget: Budget
) -> None:
    evaluator = FloatEvaluator(batch, budget)
    smaller, larger = _get_order(condition)
    for side, other in ((larger, smaller), (smaller, larger)):
        if side.head == "variable" and side.shape and side.name not in other.variables:
            value = np.broadcast_to(evaluator.evaluate(other), batch[side.name].shape)
            if condition.head == "==":
                batch[side.name] = value
                return
            if side is larger:
                batch[side.name] = value + _make_semidefinite(
                    batch[side.name] - value, 1e-6, budget
                )
                return
    name, rank = entry.variable.name, len(entry.variable.shape)
    for move in (_rescale_array, _shift_array):
        is_violated = ~(compute_margin(condition, FloatEvaluator(batch, budget)) >= -TOLERANCE)
        if not is_violated.any() or (smaller.shape and condition.head == "=="):
            return
        moved = {**batch, name: move(condition, name, rank, batch, budget)}
        _project_array(entry, moved, budget)
        is_fixed = compute_margin(condition, FloatEvaluator(moved, budget)) >= -TOLERANCE
        batch[name] = np.where(expand_axes(is_violated & is_fixed, rank), moved[name], batch[name])


def _evaluate_sides(condition: Expression, batch: Batch, budget: Budget) -> tuple[Array, Array]:
    """Scalars that satisfy the condition only if the sides do."""
    smaller, larger = map(FloatEvaluator(batch, budget).evaluate, _get_order(condition))
    if condition.arguments[0].shape:
        budget.spend(smaller.size / 100 + larger.size / 100)
        smaller, larger = (np.linalg.eigvalsh(np.nan_to_num(x)) for x in (smaller, larger))
        return smaller[..., -1], larger[..., 0]
    return smaller, larger


def _rescale_array(
    condition: Expression, name: str, rank: int, batch: Batch, budget: Budget
) -> Array:
    """The multiple of the array that solves the condition if its sides are homogeneous."""
    ratio, doubled = (
        np.divide(*_evaluate_sides(condition, {**batch, name: batch[name] * k}, budget))
        for k in (1, 2)
    )
    goal = 1 if condition.head == "==" else 1 - 1e-6
    return batch[name] * expand_axes((goal / ratio) ** (1 / np.log2(doubled / ratio)), rank)


def _shift_array(
    condition: Expression, name: str, rank: int, batch: Batch, budget: Budget
) -> Array:
    """The shift along the ones or the identity that solves the condition if it is affine."""
    x = batch[name]
    direction = np.ones(x.shape[-1]) if rank == 1 else np.eye(*x.shape[-2:])
    residual, shifted = (
        np.subtract(*_evaluate_sides(condition, {**batch, name: x + direction * k}, budget))
        for k in (0, 1)
    )
    overshoot = 1 if condition.head == "==" else 1 + 1e-6
    return x - direction * expand_axes(overshoot * residual / (shifted - residual), rank)


def round_arrays(
    domain: ArrayDomain, arrays: Batch, digits: int, *, is_inward: bool
) -> dict[str, Any]:
    """Exact arrays with this many digits.

    `is_inward` moves away from boundaries that rounding may cross: it truncates towards 0, and
    adds a multiple of the identity where a matrix must dominate 0 or another matrix.
    """
    conditions = [x for x in _get_conditions(domain) if x.head in ("<", "<=", ">", ">=")]
    dominant = [_get_order(x)[1] for x in conditions]
    largest = max((abs(x).max() for x in arrays.values() if x.ndim == 2), default=1)
    point = {}
    for entry in domain.arrays:
        x = arrays[entry.variable.name]
        magnitudes = abs(x) if x.ndim == 1 else np.full(x.shape, abs(x).max())
        exponents = np.floor(np.log10(np.where(magnitudes > 1e-290, magnitudes, 1))) + 1 - digits
        mantissas = (np.trunc if is_inward else np.round)(x / 10.0**exponents)
        pairs = zip(mantissas.ravel().tolist(), exponents.ravel().tolist(), strict=True)
        entries = [int(m) * fmpq(10) ** int(k) for m, k in pairs]
        value = fmpq_mat(len(x), x.size // len(x), entries)
        if entry.structure == "simplex" and any(entries):
            value /= sum(entries, fmpq(0))
        if is_inward and x.ndim == 2 and entry.variable in dominant:
            unit = fmpq(10) ** (Decimal(float(largest)).adjusted() + 1 - digits)
            value += make_identity(*x.shape) * (3 * len(x) * unit)
        elif is_inward and entry.structure in ("psd", "pd"):
            value += make_identity(*x.shape) * (len(x) * fmpq(10) ** int(exponents.max()))
        point[entry.variable.name] = value
    return point


def convert_to_floats(point: ExactPoint, variables: dict[str, Expression]) -> Batch:
    """A rational point as arrays without a batch axis."""
    batch: Batch = {}
    for name, x in point.items():
        if isinstance(x, fmpq_mat):
            entries = np.array([float(entry) for entry in x.entries()])
            batch[name] = entries.reshape((x.nrows(), x.ncols())[: len(variables[name].shape)])
        else:
            batch[name] = np.float64(convert_to_float(x))
    return batch


def convert_to_float(value: fmpq | Expression) -> float:
    """A scalar of an exact point, or NaN if it is out of range."""
    value = value if isinstance(value, fmpq) else estimate_value(value, {}, Budget())
    return float(value) if abs(value) < 10**300 else np.nan

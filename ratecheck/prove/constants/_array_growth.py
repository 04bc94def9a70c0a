"""Measure the required constants on many kinds of arrays of growing size, in floating point."""

import functools
import math
import random
from collections.abc import Iterator

import numpy as np

from ratecheck.expressions import Problem, get_conjuncts
from ratecheck.prove.constants._levels import ConstantScale, Predicate
from ratecheck.prove.counterexamples import (
    ArrayDomain,
    ExactPoint,
    FloatEvaluator,
    compute_margin,
    convert_to_float,
    generate_arrays,
    project_batch,
)
from ratecheck.runtime.budget import Budget

_VECTOR_SIZES, _MATRIX_SIZES = (4, 16, 64, 256), (3, 8, 21, 55)
_BATCH_SIZE = 96
_EXPONENTS = (-2, -3 / 2, -1, -3 / 4, -2 / 3, -1 / 2, -1 / 3, -1 / 4, 1 / 2, 1)
_TOLERANCE = 1e-6


def iterate_array_levels(
    problem: Problem, scale: ConstantScale, budget: Budget
) -> Iterator[tuple[int, float]]:
    """Each dimension with the level that it requires. May raise UnsupportedError."""
    domain = ArrayDomain(problem.domain)
    if not (domain.arrays and domain.dimension_names):
        return
    has_matrix = any(len(shape) == 2 for shape in domain.shapes)
    for size in _MATRIX_SIZES if has_matrix else _VECTOR_SIZES:
        with np.errstate(all="ignore"):
            predicate = _sample_arrays(problem, domain, size, budget)
            level = scale.find_level(predicate) if predicate else math.inf
        if math.isfinite(level):  # An infinite one may be a rounding error.
            yield size, level


def _sample_arrays(
    problem: Problem, domain: ArrayDomain, size: int, budget: Budget
) -> Predicate | None:
    coordinates = domain.choose_coordinates(size, 0, random.Random(1))
    scalars = domain.parametrization.build_point(coordinates, budget)
    if scalars is None or math.isinf(domain.count_entries(scalars)):
        return None
    batch = {name: np.array(convert_to_float(x)) for name, x in scalars.items()}
    for seed, entry in enumerate(domain.arrays):
        shape = domain.get_shape(entry.variable.shape, scalars) or []
        arrays = generate_arrays(_BATCH_SIZE, shape, np.random.default_rng(seed))
        if len(shape) == 1:  # Logarithmic growth shows only at the critical exponent.
            powers = np.arange(1.0, shape[0] + 1) ** np.array(_EXPONENTS)[:, None]
            arrays[-2 * len(powers) :] = np.vstack([powers, powers[:, ::-1]])
        batch[entry.variable.name] = arrays
    project_batch(domain, batch, budget)
    return functools.partial(_holds_on_batch, problem, FloatEvaluator(batch, budget))


def _holds_on_batch(problem: Problem, evaluator: FloatEvaluator, constants: ExactPoint) -> bool:
    values = {name: np.array(convert_to_float(x)) for name, x in constants.items()}
    evaluator.variables = {**evaluator.variables, **values}
    evaluator.cache = {x: y for x, y in evaluator.cache.items() if x.variables.isdisjoint(values)}
    is_violated = compute_margin(problem.statement, evaluator) < -_TOLERANCE
    for condition in (x for rule in problem.domain.conditions for x in get_conjuncts(rule)):
        is_violated = is_violated & (compute_margin(condition, evaluator) >= -_TOLERANCE)
    return not np.any(is_violated)

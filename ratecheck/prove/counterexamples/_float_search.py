"""The search among vectors and matrices in floating point: candidates, descent, then rounding."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import fmpq_mat

from ratecheck.evaluation import UnsupportedError
from ratecheck.expressions import get_conjuncts
from ratecheck.prove.counterexamples._exact_array_search import ExactArraySearch
from ratecheck.prove.counterexamples._floats import (
    Array,
    FloatEvaluator,
    compute_margin,
    expand_axes,
)
from ratecheck.prove.counterexamples._patterns import generate_arrays, mutate_arrays
from ratecheck.prove.counterexamples._points import ExactPoint
from ratecheck.prove.counterexamples._projection import (
    TOLERANCE,
    Batch,
    convert_to_float,
    convert_to_floats,
    project_batch,
    round_arrays,
)
from ratecheck.runtime.budget import Budget, BudgetExceededError

_SIZES = (2, 3, 1, 4, 6, 9, 16, 30, 64, 120, 200, 400, 1000, 4000)
_SMALL_SIZES = (2, 3, 4, 5, 2, 3, 7, 12, 1, 20, 40)
_DIGIT_COUNTS = (1, 2, 3, 4, 6, 9, 12, 15)
_INFEASIBLE, _UNDEFINED = 2.0, 9.0
_CERTIFICATION_WORK = 150_000


@dataclass
class _Population:
    """Points with the same dimensions. `scores` are margins: below 0 is a violation."""

    coordinates: Array
    batch: Batch
    scores: Array


class FloatSearch:
    """Proposes points to `exact`. Raises UnsupportedError if floats cannot evaluate the problem."""

    def __init__(self, exact: ExactArraySearch) -> None:
        self._exact, self._domain = exact, exact.domain
        self._rng, self._random = np.random.default_rng(0), random.Random(0)
        self._trials = itertools.count()
        axes = self._domain.parametrization.axes
        self._is_free = np.array([x.name not in self._domain.shape_inputs for x in axes], bool)
        self._threshold = TOLERANCE
        self.point_count = 0
        """The points at which equations held up to rounding, and inequalities by more than that."""

    def search_all_sizes(self, budget: Budget) -> None:
        """Alternate candidates in every size with longer descents in small ones."""
        work_limit = budget.work / 16
        with np.errstate(all="ignore"):
            for round_index in range(12):
                for size in _SIZES:
                    self._search_size(size, round_index, 4 + 8 * round_index, budget, work_limit)
                for size in _SMALL_SIZES:
                    trial = round_index + next(self._trials) % 2
                    self._search_size(size, trial, 60 * (1 + round_index), budget, work_limit)

    def _search_size(
        self, size: int, trial: int, step_count: int, budget: Budget, max_work: float
    ) -> None:
        population = None
        try:
            with budget.limit_work(max_work), suppress(np.linalg.LinAlgError):
                if not (population := self._generate_population(size, trial, budget)):
                    return
                for step in range(step_count):
                    if population.scores.min() < -1e-3:
                        break
                    self._improve_population(population, step / step_count, budget)
        except UnsupportedError:
            if size <= 3:
                raise
        if population:
            self._certify_best(population, size, budget)

    def _generate_population(self, size: int, trial: int, budget: Budget) -> _Population | None:
        domain, rng = self._domain, self._rng
        first = domain.choose_coordinates(size, trial, self._random)
        scalars = domain.parametrization.build_point(first, budget)
        if scalars is None or math.isinf(entry_count := domain.count_entries(scalars)):
            return None
        count = int(np.clip(30_000 // entry_count, 4, 48 if self._is_free.any() else 96))
        rows = [domain.choose_coordinates(size, row, self._random) for row in range(count)]
        coordinates = np.where(self._is_free, np.array(rows, float), np.array(first, float))
        batch = self._build_scalars(coordinates, budget)
        previous = None
        for entry in domain.arrays:
            shape = domain.get_shape(entry.variable.shape, scalars) or []
            budget.spend(40 + count * math.prod(shape) / 200)
            arrays = generate_arrays(count, shape, rng)
            if previous is not None and previous.shape == arrays.shape:
                factors = expand_axes(rng.choice([0, 0, 0, 0, 0, 1, 1, -1, 2], count), len(shape))
                arrays = np.where(factors, factors * previous, arrays)
            batch[entry.variable.name] = previous = arrays
        project_batch(domain, batch, budget)
        previous_count = self.point_count
        scores = self._score_batch(batch, count, budget)
        if self.point_count > previous_count:
            self._exact.record_dimensions(scalars)
        return _Population(coordinates, batch, scores)

    def _build_scalars(self, coordinates: Array, budget: Budget) -> Batch:
        domain = self._domain
        rows = coordinates.tolist() if self._is_free.any() else coordinates[:1].tolist()
        points = [domain.parametrization.build_point(row, budget) for row in rows]
        batch: Batch = {}
        for name in domain.domain.ranges:
            values = np.array([convert_to_float(x[name]) if x else np.nan for x in points])
            is_shared = name in domain.dimension_names or not self._is_free.any()
            batch[name] = np.fmax.reduce(values) if is_shared else values
        return batch

    def _score_batch(self, batch: Batch, count: int, budget: Budget) -> Array:
        evaluator, domain = FloatEvaluator(batch, budget), self._domain.domain
        margins, passes = np.full(count, np.inf), np.full(count, True)
        for target in self._exact.targets:
            margin = compute_margin(target.relation, evaluator)
            margins = np.minimum(margins, margin)
            passes &= margin > (-TOLERANCE if target.relation.head == "==" else TOLERANCE)
        violation = np.zeros(count)
        for entry in domain.declarations:
            for bound in entry.get_hypotheses() if not entry.variable.arguments else ():
                violation += ~evaluator.evaluate(bound)
        for condition in (x for rule in domain.conditions for x in get_conjuncts(rule)):
            margin = compute_margin(condition, evaluator)
            is_strict = condition.head in ("<", ">", "!=")
            is_met = margin > 0 if is_strict else margin >= -TOLERANCE
            violation += np.where(is_met, 0, 1e-3 - margin)
        scores = np.where(violation == 0, margins, _INFEASIBLE + np.minimum(violation, 5))
        self.point_count += int((passes & (violation == 0)).sum())
        budget.spend(5)
        return np.nan_to_num(scores, nan=_UNDEFINED)

    def _improve_population(self, population: _Population, progress: float, budget: Budget) -> None:
        """One step of independent random descents. Later, the best replace the worst."""
        rng, count = self._rng, len(population.scores)
        parents = np.arange(count)
        if progress > 0.4:
            order = np.argsort(population.scores)
            parents[order[count // 2 :]] = rng.choice(order[: count // 8 + 1], count - count // 2)
        steps = 10.0 ** rng.uniform(-1 - 3 * progress, 0.3, count)
        coordinates = population.coordinates[parents]
        batch = {name: x[parents] if x.ndim else x for name, x in population.batch.items()}
        if self._is_free.any() and rng.random() < 0.4:
            noise = rng.normal(size=coordinates.shape) * steps[:, None] * 2
            coordinates = np.where(
                self._is_free, np.clip(coordinates, -30, 30) + noise, coordinates
            )
            batch |= self._build_scalars(coordinates, budget)
        for entry in self._domain.arrays:
            if len(self._domain.arrays) == 1 or rng.random() < 0.7:
                name = entry.variable.name
                budget.spend(25 + batch[name].size / 300)
                batch[name] = mutate_arrays(batch[name], steps, rng)
        project_batch(self._domain, batch, budget)
        scores = self._score_batch(batch, count, budget)
        # A point where the sides are equal is useless unless a step lowers the margin.
        is_better = (scores < population.scores) & (abs(scores) > TOLERANCE)
        is_better |= (abs(population.scores) <= TOLERANCE) & (scores < 1e-2) & (progress < 0.4)
        is_better |= (population.scores >= _INFEASIBLE) & (scores < population.scores)
        population.scores = np.where(is_better, scores, population.scores)
        population.coordinates[is_better] = coordinates[is_better]
        for name, x in batch.items():
            if x.ndim:
                mask = expand_axes(is_better, x.ndim - 1)
                population.batch[name] = np.where(mask, x, population.batch[name])

    def _certify_best(self, population: _Population, size: int, budget: Budget) -> None:
        """Round an apparent violation, with the fewest digits first, and decide it exactly."""
        scores = population.scores
        best = int(scores.argmin())
        if scores[best] < -self._threshold:
            allowance = Budget(_CERTIFICATION_WORK, budget.deadline)
            with suppress(BudgetExceededError):
                for point in self._round_point(population, best, _DIGIT_COUNTS, allowance):
                    if self._score_exact_point(point, allowance) < scores[best] / 100:
                        self._certify_point(point, allowance)
            # It was a rounding error, so a later violation has to be larger.
            self._threshold = min(1e-3, 10 * self._threshold)
            budget.spend(min(_CERTIFICATION_WORK - allowance.work, _CERTIFICATION_WORK / 5))
        elif size <= 4:
            for index in {best, int(scores.argmax())}:
                for point in itertools.islice(self._round_point(population, index, [3], budget), 1):
                    self._exact.try_point(point, budget, 2000)

    def _certify_point(self, point: ExactPoint, budget: Budget) -> None:
        matrices = [x for x in point.values() if isinstance(x, fmpq_mat) and x.ncols() > 30]
        # The work that evaluation counts is for a dense matrix. These take a hundredth of it.
        if matrices and all(len(set(map(str, x.entries()))) <= 4 for x in matrices):
            budget.spend(_CERTIFICATION_WORK / 5)
            budget = Budget(60 * _CERTIFICATION_WORK, budget.deadline)
        self._exact.try_point(point, budget, budget.work)

    def _round_point(
        self, population: _Population, index: int, digit_counts: Sequence[int], budget: Budget
    ) -> Iterator[ExactPoint]:
        """Exact points near one row, and first those with arrays scaled to a largest entry of 1."""
        domain = self._domain
        arrays = {x.variable.name: population.batch[x.variable.name][index] for x in domain.arrays}
        scalars = domain.parametrization.build_point(population.coordinates[index].tolist(), budget)
        if scalars is None or not all((abs(x) < 1e290).all() for x in arrays.values()):
            return
        scaled = {name: x / (x.flat[abs(x).argmax()] or 1) for name, x in arrays.items()}
        for digits in digit_counts:
            rounded = domain.round_scalars(scalars, digits, budget)
            variants = [(scaled, False)] * (digits < 3) + [(arrays, False), (arrays, True)]
            for values, is_inward in variants if rounded is not None else ():
                budget.spend(sum(x.size for x in arrays.values()) / 4 + 20)
                exact = round_arrays(domain, values, digits, is_inward=is_inward)
                yield domain.satisfy_equations({**(rounded or {}), **exact}, budget)

    def _score_exact_point(self, point: ExactPoint, budget: Budget) -> float:
        batch = convert_to_floats(point, self._domain.domain.variables)
        return float(self._score_batch(batch, 1, budget)[0])

"""The search in scalar variables: a multiscale grid, descent from its best points, and boxes."""

import itertools
import math
import random
from collections.abc import Sequence

from flint import fmpq

from ratecheck.evaluation import (
    Box,
    UndefinedError,
    UnsupportedError,
    evaluate,
    get_sign,
    use_precision,
)
from ratecheck.prove.counterexamples._checker import PointChecker
from ratecheck.prove.counterexamples._grids import generate_coarse_grid, generate_fine_grid
from ratecheck.prove.counterexamples._parametrization import Parametrization
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    to_rational,
)
from ratecheck.prove.counterexamples._scoring import NO_SCORE, PointScorer, measure_magnitude
from ratecheck.prove.counterexamples._targets import Target
from ratecheck.runtime.budget import Budget
lazy from ratecheck.prove.counterexamples._boxes import find_lowest_point
lazy from ratecheck.prove.counterexamples._descent import minimize_score
lazy from ratecheck.prove.counterexamples._rounding import guess_exact_points
lazy from ratecheck.prove.counterexamples._special_points import (
    enumerate_integer_points,
    find_critical_points,
)

_FIXED_COORDINATES = (-3.5, 3.5, -8.0, 8.0, -20.0, 20.0)
_MAX_RESOLVED_POINTS = 24


class ScalarSearch:
    """The strategies for one target. A refutation ends them with CounterexampleFound."""

    def __init__(
        self, target: Target, checker: PointChecker, budget: Budget, rng: random.Random
    ) -> None:
        self._target, self._checker, self._budget, self._rng = target, checker, budget, rng
        self._scorer = PointScorer(target, checker, budget)

    def search_coarse_grid(self, parametrizations: Sequence[Parametrization]) -> None:
        """Try a few dozen points at low precision."""
        size = 24 // len(parametrizations) + 2
        for parametrization in parametrizations:
            for coordinates in generate_coarse_grid(parametrization, size, self._rng):
                self._scorer.score_coordinates(parametrization, coordinates, max_bits=128)

    def search_all_strategies(self, parametrizations: Sequence[Parametrization], box: Box) -> None:
        """Try each strategy, the cheapest first."""
        starts = []
        for parametrization in parametrizations:
            starts.append(self._find_starts(parametrization, 120)[:1])
            if len(starts) == 1:
                self._search_boxes(parametrization, box, 24)
                self._scorer.retry_expensive_points(parametrization)
            for start in starts[-1] if self._target.is_elementary else ():
                self._run_descent(parametrization, start, is_relative=True)
        self._search_boxes(parametrizations[0], box, 300)
        if self._target.is_elementary:
            self._descend_with_fixed_coordinates(parametrizations, starts)
        for parametrization in parametrizations:
            best = self._find_starts(parametrization, 500)
            for start, is_relative in itertools.product(best[:4], (True, False)):
                self._run_descent(parametrization, start, is_relative=is_relative)
        if not self._target.is_elementary:
            self._descend_with_fixed_coordinates(parametrizations, starts)
        self._search_boxes(parametrizations[0], box, 3000)

    def search_special_points(self, parametrization: Parametrization) -> None:
        """Try isolated zeros, undecided points at higher precision, and finite integer domains."""
        target, budget = self._target, self._budget
        with budget.limit_work(budget.work / 8):
            points = find_critical_points(target.difference, parametrization, budget)
            self._scorer.try_points(parametrization, points)
        with budget.limit_work(budget.work / 2):
            self._resolve_undecided_points(parametrization)
        with use_precision(64):
            for point in enumerate_integer_points(parametrization, budget):
                if parametrization.solved or not self._is_evidently_satisfied(point):
                    self._scorer.score_point(parametrization, point, False, 512)

    def _is_evidently_satisfied(self, point: ExactPoint) -> bool:
        try:
            value = evaluate(self._target.difference, point, self._budget)
        except UndefinedError, UnsupportedError:
            return False
        return get_sign(value) in self._target.allowed_signs

    def _resolve_undecided_points(self, parametrization: Parametrization) -> None:
        """Decide the shortest points whose enclosure contained 0, by algebra or more precision."""
        target, checker, budget = self._target, self._checker, self._budget
        points = sorted(target.undecided.items(), key=lambda item: measure_magnitude(item[1]))
        for key, point in points[:_MAX_RESOLVED_POINTS]:
            holds = checker.decide(target.relation, point, budget, budget.work / 2)
            if holds is not None and checker.is_in_domain(point, budget):
                del target.undecided[key]
                if holds:
                    target.passed.add(key)
                elif not target.guarded:
                    checker.report(target, point, budget)
                else:
                    self._scorer.try_points(parametrization, [point])

    def _find_starts(self, parametrization: Parametrization, size: int) -> list[list[float]]:
        """Well-separated starting points for descent, after scoring about `size` points."""
        scored = []
        for coordinates in generate_fine_grid(parametrization, size, self._rng):
            score = self._scorer.score_coordinates(parametrization, coordinates)
            if score < NO_SCORE and all(isinstance(z, float) and abs(z) < 12 for z in coordinates):
                scored.append((score, [float(z) for z in coordinates]))
        best: list[list[float]] = []
        for _, start in sorted(scored):
            if len(best) < 4 and all(math.dist(start, other) > 2 for other in best):
                best.append(start)
        if len(parametrization.axes) == 1:  # The lowest scores may all lie at an endpoint.
            line = [(score, [z]) for z, score in sorted({z: s for s, [z] in scored}.items())]
            triples = zip(line, line[1:], line[2:], strict=False)
            minima = sorted(b for a, b, c in triples if a[0] > b[0] < c[0])
            best = [start for _, start in minima[:2]] + best
        return best

    def _descend_with_fixed_coordinates(
        self, parametrizations: Sequence[Parametrization], starts: list[list[list[float]]]
    ) -> None:
        """Descend at fixed distances from the endpoints, where the sides often touch."""
        for parametrization, best in zip(parametrizations, starts, strict=True):
            indices = range(len(parametrization.axes))
            for start, index, z in itertools.product(best, indices, _FIXED_COORDINATES):
                moved = [*start[:index], z, *start[index + 1 :]]
                self._run_descent(parametrization, moved, is_relative=True, fixed_index=index)

    def _run_descent(
        self,
        parametrization: Parametrization,
        start: list[float],
        *,
        is_relative: bool,
        fixed_index: int | None = None,
    ) -> None:
        indices = [index for index in range(len(start)) if index != fixed_index]
        if not indices or self._target.operator == "==":
            return

        def expand_coordinates(free: list[float]) -> list[float]:
            moved = dict(zip(indices, free, strict=True))
            return [moved.get(index, z) for index, z in enumerate(start)]

        best = minimize_score(
            lambda free: self._scorer.score_coordinates(
                parametrization, expand_coordinates(free), is_relative
            ),
            [start[index] for index in indices],
            (70 if fixed_index is None else 30) * len(indices) ** 2,
        )
        point = parametrization.build_point(expand_coordinates(best), self._budget)
        if fixed_index is None and point:
            self._try_exact_candidates(parametrization, point)

    def _try_exact_candidates(self, parametrization: Parametrization, point: ExactPoint) -> None:
        for guess in guess_exact_points(point, parametrization, self._budget):
            self._scorer.score_point(parametrization, guess, False, 512)

    def _search_boxes(self, parametrization: Parametrization, box: Box, max_boxes: int) -> None:
        target, budget = self._target, self._budget
        start = parametrization.build_point([0.0] * len(parametrization.axes), budget)
        if not (start and target.is_elementary):
            return
        difference, is_strict = target.difference, target.operator != "=="
        for signed in [difference] if target.operator[0] == ">" else [difference, -difference]:
            with use_precision(512):
                lowest = find_lowest_point(
                    signed, box, budget, is_strict=is_strict, max_boxes=max_boxes
                )
            values = {**start, **{name: to_rational(x) for name, x in (lowest or {}).items()}}
            coordinates = [values[axis.name] for axis in parametrization.axes]
            if lowest and all(isinstance(x, fmpq) for x in coordinates):
                self._scorer.score_coordinates(parametrization, coordinates)
                self._try_exact_candidates(
                    parametrization, parametrization.build_point(coordinates, budget) or start
                )

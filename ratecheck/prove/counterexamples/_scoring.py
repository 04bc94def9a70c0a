"""Score the points of a scalar search, and report those that violate its target."""

import functools
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation import UndefinedError, UnsupportedError, get_sign
from ratecheck.prove.counterexamples._checker import PointChecker
from ratecheck.prove.counterexamples._parametrization import Coordinate, Parametrization
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    compute_value,
    estimate_value,
)
from ratecheck.prove.counterexamples._targets import Target
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.prove.counterexamples._rounding import shorten_point

NO_SCORE = 1e9
_MAX_CERTIFIED_MEMBERS = 60
_MAX_MAGNITUDE = 500.0
_MIN_POINT_WORK = 1500
_SHORTENING_WORK = 30_000


class PointScorer:
    """Evaluates one target. A refutation ends the search with CounterexampleFound."""

    def __init__(self, target: Target, checker: PointChecker, budget: Budget) -> None:
        self._target, self._checker, self._budget = target, checker, budget
        self._point_work = max(_MIN_POINT_WORK, budget.work / 25)
        self._expensive_magnitudes = [_MAX_MAGNITUDE]
        self._has_value = False
        self._deferred: dict[float, ExactPoint] = {}

    def score_coordinates(
        self,
        parametrization: Parametrization,
        coordinates: Sequence[Coordinate],
        is_relative: bool = True,
        max_bits: int = 512,
    ) -> float:
        """The logarithm of the margin by which the target holds at a point."""
        if (point := parametrization.build_point(coordinates, self._budget)) is None:
            return NO_SCORE
        return self.score_point(parametrization, point, is_relative, max_bits)

    def score_point(
        self, parametrization: Parametrization, point: ExactPoint, is_relative: bool, max_bits: int
    ) -> float:
        """As `score_coordinates`, at an exact point."""
        target, checker, budget = self._target, self._checker, self._budget
        if target.guarded and checker.undefined:
            raise BudgetExceededError
        if (is_in_domain := checker.test_membership(point, budget)) is False:
            return NO_SCORE
        try:
            values = self._evaluate_with_limit(point, max_bits)
        except UnsupportedError:
            checker.unsupported_count += 1
            return NO_SCORE
        except UndefinedError:
            self._report_undefined(parametrization, point)
            return NO_SCORE
        if values is None:
            return NO_SCORE
        sign = get_sign(values[0])
        if sign is None:
            self._record_undecided(point, *values[:2], is_in_domain=bool(is_in_domain))
        if sign not in target.allowed_signs:
            if sign is not None or (0 not in target.allowed_signs and values[0].is_finite()):
                self.try_points(parametrization, [point], is_suspected=sign is None)
            target.has_negative_base |= sign == -1 and bool(target.guarded)
            return NO_SCORE
        if is_in_domain or (
            len(target.passed) < _MAX_CERTIFIED_MEMBERS and checker.is_in_domain(point, budget)
        ):
            self._record_pass(point, sign)
        return _compute_score(*values, is_relative) if sign else NO_SCORE

    def retry_expensive_points(self, parametrization: Parametrization) -> None:
        """Spend a third of the work on a few of the points that exceeded the limit for one."""
        limits = self._point_work, self._expensive_magnitudes
        magnitudes = sorted(x for x in self._deferred if x > min(limits[1]) - 1)
        points = [self._deferred[x] for x in magnitudes[:9:2] if x < _MAX_MAGNITUDE]
        with self._budget.limit_work(self._budget.work / 3):
            for point in points:
                self._point_work, self._expensive_magnitudes = self._budget.work, [_MAX_MAGNITUDE]
                self.score_point(parametrization, point, False, 128)
        self._point_work, self._expensive_magnitudes = limits

    def _record_undecided(
        self, point: ExactPoint, difference: arb, side: Any, *, is_in_domain: bool
    ) -> None:
        target, key = self._target, self._checker.hash_point(point)
        target.undecided[key] = point
        if is_in_domain and target.is_agreement(difference, side):
            target.agreements.add(key)

    def _record_pass(self, point: ExactPoint, sign: int | None) -> None:
        target = self._target
        target.passed.add(self._checker.hash_point(point))
        if not (target.is_elementary or target.guarded):
            self._checker.record_sizes(point, self._checker.problem.domain.integers)
        if target.signed_factor and len(target.signs) < 2:
            if target.signed_factor is not target.difference:
                sign = get_sign(estimate_value(target.signed_factor, point, self._budget))
            target.signs.update([sign] if sign else [])

    def _evaluate_with_limit(self, point: ExactPoint, max_bits: int) -> tuple[Any, Any, Any] | None:
        """None where a sum or an integral is too expensive. Larger points are then skipped."""
        if self._target.is_elementary:
            return self._evaluate_sides(point, max_bits)
        magnitude = measure_magnitude(point)
        self._deferred[magnitude] = point
        if magnitude >= sorted(self._expensive_magnitudes)[:2][-1]:
            return None
        with self._budget.limit_work(self._point_work):
            values = self._evaluate_sides(point, max_bits)
            self._has_value = True
            del self._deferred[magnitude]
            return values
        if self._has_value or magnitude > 4:
            self._expensive_magnitudes.append(max(magnitude, 5))
        else:  # Even a simple point needs more work than this.
            self._point_work *= 3
        return None

    def _evaluate_sides(self, point: ExactPoint, max_bits: int) -> tuple[Any, Any, Any]:
        """The difference and both sides."""
        target, budget = self._target, self._budget
        bits, accuracy = (128, 50) if target.is_elementary else (64, 8)
        larger, smaller = (compute_value(side, point, budget, bits) for side in target.sides)
        difference = larger - smaller
        is_inaccurate = isinstance(difference, arb) and difference.rel_accuracy_bits() < accuracy
        if is_inaccurate and max_bits > 128 and not target.is_agreement(difference, larger):
            max_bits = max_bits if target.is_elementary else 128
            difference = compute_value(target.difference, point, budget, max_bits, accuracy)
        return difference, larger, smaller

    def _report_undefined(self, parametrization: Parametrization, point: ExactPoint) -> None:
        checker = self._checker
        if not checker.undefined and (node := checker.find_undefined_node(point, self._budget)):
            guard = Target(self._target.relation, node)
            self.try_points(parametrization, [point], guard)

    def try_points(
        self,
        parametrization: Parametrization,
        points: Iterable[ExactPoint],
        target: Target | None = None,
        *,
        is_suspected: bool = False,
    ) -> None:
        """Report the first violation among `points`, shortened if possible."""
        target, checker, budget = target or self._target, self._checker, self._budget
        max_work = _MIN_POINT_WORK / 5 if is_suspected else self._point_work * 2
        for point in points:
            if not checker.is_violated(target, point, budget, max_work):
                continue
            allowance, shortest = Budget(_SHORTENING_WORK, budget.deadline), point
            test = functools.partial(
                checker.is_violated, target, budget=allowance, max_work=max_work
            )
            with suppress(BudgetExceededError):
                for shorter in shorten_point(point, parametrization, test, allowance):
                    shortest = shorter
            checker.report(target, shortest, budget)
            checker.report(target, point, budget)
            return


def _compute_score(difference: Any, larger: Any, smaller: Any, is_relative: bool) -> float:
    size = abs(arb(difference).mid())
    if is_relative:
        first, second = arb(larger), arb(smaller)
        if first * second > 0:  # The logarithm of the ratio does not saturate in a tail.
            size = (size / min(abs(first.mid()), abs(second.mid()))).log1p()
        else:
            size /= size + abs(first).upper() + abs(second).upper()
    score = float(size.log())
    return max(score, -NO_SCORE) if math.isfinite(score) else NO_SCORE


def measure_magnitude(point: ExactPoint) -> float:
    """The largest binary exponent, up or down, of a value or of its distance from 1."""
    values = (y for x in point.values() if isinstance(x, fmpq) for y in (x, x - 1))
    return max((abs(x.p.bit_length() - x.q.bit_length()) for x in values), default=0)

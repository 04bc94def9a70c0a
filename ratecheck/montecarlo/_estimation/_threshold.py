"""Find where a monotone mean crosses a target, by trisection with sequential sign tests."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc, stdtrit

from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._replicates import Draw, Replicates
from ratecheck.montecarlo._streams import keyed_generator, stream
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator

_INITIAL_BATCH_SIZE = 32
_MAX_POINT_COUNT = 64
_MIN_INTEGER_WIDTH = 10


@dataclass(frozen=True, repr=False)
class ThresholdEstimate:
    """The crossing point's `estimate` and `interval`, from `replicates` draws in all.

    `converged` says whether the interval reached the tolerance. It is valid either way.
    """

    estimate: float
    interval: tuple[float, float]
    confidence: float
    replicates: int
    converged: bool

    def __repr__(self) -> str:
        return (
            f"threshold {self.estimate:.6g}, {100 * self.confidence:g}% interval "
            f"[{self.interval[0]:.6g}, {self.interval[1]:.6g}], in {self.replicates:,} replicates"
        ) + "; the tolerance was not reached" * (not self.converged)


def find_threshold(
    draw: Draw,
    target: float,
    *,
    bracket: tuple[float, float],
    tolerance: float = 0.1,
    confidence: float = 0.95,
    integer: bool | None = None,
    max_samples: int = 200_000,
    rng: Seed = None,
) -> ThresholdEstimate:
    """Find the x in `bracket` at which the monotone mean of `draw(rng, x)` crosses `target`.

    The search stops when the interval's width is `tolerance` times its distance from 0, or before
    `max_samples` draws are exceeded. The level is exact if every draw is 0 or 1, and otherwise
    approximate. x is an int if `integer`: by default, if `bracket` is two ints at least 10 apart.
    """
    target, tolerance = require_real("target", target), require_real("tolerance", tolerance, 0)
    confidence = require_real("confidence", confidence, 0, 1)
    max_samples = require_integer("max_samples", max_samples, least=2 * _INITIAL_BATCH_SIZE)
    low, high, integer = _validate_bracket(bracket, integer)
    look_count = math.ceil(math.log2(max_samples / _INITIAL_BATCH_SIZE)) + 1
    level = (1 - confidence) / (_MAX_POINT_COUNT * look_count)
    seed = int((stream("threshold") if rng is None else make_generator(rng)).integers(2**63))
    search = _Search(draw, target, level, max_samples, seed)
    left, right = search.check_bracket(low, high)

    def is_converged() -> bool:
        return right.x - left.x <= max(tolerance * max(left.x, -right.x), integer)

    while not is_converged() and len(search.points) + 2 <= _MAX_POINT_COUNT:
        # At most one of two points is too near the threshold for its sign to be decided.
        inner = [search.get_point(x) for x in _trisect_interval(left.x, right.x, integer)]
        if not search.sample_until_decided(inner):
            break
        ordered = [left, *inner, right]
        left = [point for point in ordered if point.sign == left.sign][-1]
        right = next(point for point in ordered if point.sign == right.sign)
    estimate = left.x + (right.x - left.x) * (target - left.mean) / (right.mean - left.mean)
    estimate = math.ceil(estimate) if integer else estimate
    return ThresholdEstimate(
        estimate, (left.x, right.x), confidence, search.replicate_count, is_converged()
    )


def _validate_bracket(
    bracket: tuple[float, float], integer: bool | None
) -> tuple[float, float, bool]:
    if np.shape(bracket) != (2,):
        raise InputError(f"bracket must be a pair (low, high), got {bracket!r:.60}")
    low = require_real("bracket[0]", bracket[0])
    high = require_real("bracket[1]", bracket[1], low)
    if integer is None:
        has_integer_endpoints = all(isinstance(x, int | np.integer) for x in bracket)
        integer = has_integer_endpoints and high - low >= _MIN_INTEGER_WIDTH
    return (math.floor(low), math.ceil(high), True) if integer else (low, high, False)


def _trisect_interval(low: float, high: float, integer: bool) -> list[float]:
    points = (np.geomspace if low > 0 else np.linspace)(low, high, 4)[1:3].tolist()
    return sorted({min(max(round(x), low + 1), high - 1) for x in points}) if integer else points


class _Point:
    """The draws at one x. `sign` is that of mean - target, or 0 while it is undecided."""

    def __init__(self, draw: Draw, x: float, seed: int) -> None:
        self.x, self.sign, self.mean = x, 0, math.nan
        self._source = Replicates(draw, keyed_generator(seed, x), x)
        self.values = np.empty(0)

    @property
    def next_batch_size(self) -> int:
        return max(self.values.size, _INITIAL_BATCH_SIZE)

    def sample_batch(self, target: float, level: float) -> None:
        try:
            batch = self._source.take(self.next_batch_size)
        except ReplicateError as error:
            raise ReplicateError(f"at x = {self.x}, {error}") from error
        values = self.values = np.append(self.values, batch)
        count, self.mean = values.size, float(values.mean())
        if 0 < target < 1 and np.isin(values, (0, 1)).all():
            successes = int(values.sum())
            tails = bdtr(successes, count, target), bdtrc(successes - 1, count, target)
            is_decided = min(tails) <= level
        else:
            # The range term is Bernstein's, and guards the t test against skewness.
            t = -stdtrit(count - 1, level)
            margin = t * values.std(ddof=1) / math.sqrt(count) + t**2 * np.ptp(values) / (6 * count)
            is_decided = abs(self.mean - target) > margin + 8 * math.ulp(target)
        if is_decided:
            self.sign = 1 if self.mean > target else -1

    def __str__(self) -> str:
        return f"mean {self.mean:.4g} at {self.x:g}"


class _Search:
    """The points sampled so far. Each look at each point is a test at `level`."""

    def __init__(
        self, draw: Draw, target: float, level: float, max_samples: int, seed: int
    ) -> None:
        self._draw, self._target, self._level = draw, target, level
        self._max_samples, self._seed = max_samples, seed
        self.points: dict[float, _Point] = {}

    @property
    def replicate_count(self) -> int:
        return sum(point.values.size for point in self.points.values())

    def get_point(self, x: float) -> _Point:
        return self.points.setdefault(x, _Point(self._draw, x, self._seed))

    def check_bracket(self, low: float, high: float) -> tuple[_Point, _Point]:
        """The two endpoints, once their means are shown to lie on opposite sides of the target."""
        left, right = self.get_point(low), self.get_point(high)
        for point in (left, right):
            if not self.sample_until_decided([point]):
                raise InputError(
                    f"the mean at {point.x:g} cannot be distinguished from target {self._target:g} "
                    f"within max_samples={self._max_samples}; widen bracket"
                )
        if left.sign == right.sign:
            raise InputError(f"bracket does not enclose target {self._target:g}: {left}, {right}")
        return left, right

    def sample_until_decided(self, points: list[_Point]) -> bool:
        """Sample until one of `points` has a sign. False if the budget is exhausted first."""
        while not any(point.sign for point in points):
            point = min(points, key=lambda point: point.values.size)
            if self.replicate_count + point.next_batch_size > self._max_samples:
                return False
            point.sample_batch(self._target, self._level)
        return True

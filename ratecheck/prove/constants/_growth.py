"""Measure the constants that a statement requires along paths. Nothing here is trusted."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ratecheck.errors import InputError
from ratecheck.expressions import Problem
from ratecheck.prove.constants._levels import (
    MAX_LEVEL,
    MIN_LEVEL,
    RESOLUTION,
    ConstantScale,
    is_growing,
)
from ratecheck.prove.constants._paths import Path, PathFamily, list_formulas
from ratecheck.prove.constants._samples import PathSampler, Sample
from ratecheck.runtime.budget import Budget

_NEAR_GRID = (4, 16, 64, 256, 1024)
_LONG_GRID = tuple(4**k for k in range(1, 10))
_FAR_GRID = (2, 5, 10**2, 10**4, 10**8, 10**16)
_THOROUGH_WORK_FACTOR = 12
_DIRECTION_SAMPLE_COUNT = 12
_MIN_SIMULATED_GROWTH = 0.1
_MIN_TWO_POINT_GROWTH = 0.25


@dataclass(frozen=True)
class Growth:
    """The relation with this `index` seems to require unbounded constants along the `path`."""

    path: Path
    index: int


class GrowthSurvey:
    """`max_level` is the highest finite level that a sampled point requires."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.family, self.scale = PathFamily(problem), ConstantScale(problem.constants)
        self.sampler = PathSampler(problem, self.family.parameter, budget)
        self.max_level = MIN_LEVEL
        self._problem, self._budget = problem, budget
        self._point_work = budget.work / 50
        self._is_measured: dict[str, bool] = {}

    @property
    def unmeasured_names(self) -> list[str]:
        """The variables that moved only on paths where the statement could not be evaluated."""
        return [name for name, is_measured in self._is_measured.items() if not is_measured]

    def iterate_growths(self) -> Iterator[Growth]:
        """Each path along which the level seems unbounded. May raise BudgetExceededError."""
        paths = self.family.iterate_paths(functools.partial(self.sampler.is_feasible, {}))
        sampled = ((path, samples) for path in paths if (samples := self._sample_path(path)))
        first, probes, reserve = [], list[Sample](), self._budget.work * 0.75
        for path, samples in sampled:
            first.append((path, samples))
            probes += samples[:3]
            if len(probes) >= _DIRECTION_SAMPLE_COUNT or self._budget.work < reserve:
                break
        self.scale.choose_directions(probes)
        for path, samples in itertools.chain(first, sampled):
            if growth := self._measure_growth(path, samples):
                yield growth

    def _measure_growth(self, path: Path, samples: Sequence[Sample]) -> Growth | None:
        scale, levels = self.scale, self._measure_levels(samples)
        is_rising = len(levels) == 2 or is_growing(levels)
        if is_rising and not samples[0].instance.is_elementary:  # The rise may be transient.
            samples = self._sample_path(path, is_thorough=True) or samples
            levels = self._measure_levels(samples)
        last = samples[-1]
        if is_growing(levels) or (
            len(levels) == 2 and levels[1] > levels[0] + _MIN_TWO_POINT_GROWTH
        ):
            constants = scale.get_point(min(levels[-1], MAX_LEVEL) - 2 * RESOLUTION)
            return Growth(path, (last.find_violation(constants) or 0) if constants else 0)
        for sample in [last] if self._problem.approach else samples:
            if not scale.is_sufficient(sample, self.max_level):
                level = scale.find_level(sample)
                self.max_level = self.max_level if math.isinf(level) else level
        return None

    def _measure_levels(self, samples: Sequence[Sample]) -> list[float]:
        """The levels of up to three last samples, or none if they do not rise at the end."""
        scale, last = self.scale, samples[-1]
        find_level = functools.cache(lambda index: scale.find_level(samples[index]))
        tolerance = _MIN_SIMULATED_GROWTH if last.is_simulated else RESOLUTION
        if scale.is_sufficient(last, find_level(-min(2, len(samples))) + tolerance):
            return []
        return [find_level(-k) for k in (3, 2, 1) if k <= len(samples)]

    def _sample_path(self, path: Path, *, is_thorough: bool = False) -> list[Sample]:
        """The points of a geometric grid, as far as they can be evaluated."""
        if not (instance := self.sampler.get_instance(path)):
            return []
        parameter, formulas = self.family.parameter.name, list_formulas(path)
        moving = [name for name, x in formulas if parameter in x.variables]
        has_exponential = any(y.head == "exp" for _, x in formulas for y in x.walk())
        grid: Sequence[int] = _LONG_GRID if is_thorough else _NEAR_GRID
        grid = _FAR_GRID if instance.is_elementary and not has_exponential else grid
        max_work = self._point_work * (_THOROUGH_WORK_FACTOR if is_thorough else 1)
        samples, has_failed = list[Sample](), False
        interruption_count = self._budget.interruption_count
        with self._budget.limit_work(max_work * 2):
            for value in grid if moving else grid[:1]:
                has_failed, work = True, self._budget.work
                with suppress(InputError):
                    sample = self.sampler.sample_point(instance, path, value)
                    samples += [sample] if sample else []
                    has_failed = False
                # The next point is usually more expensive.
                if (samples and has_failed) or work - self._budget.work > self._budget.work:
                    break
        is_expensive = self._budget.interruption_count > interruption_count or bool(samples)
        if len(samples) < 2 and is_expensive and not is_thorough:
            unmeasured = [name for name in moving if not self._is_measured.get(name)]
            self._is_measured |= dict.fromkeys(unmeasured, False)
            if unmeasured or not (samples or path):
                return self._sample_path(path, is_thorough=True)
        for name in moving if has_failed or len(samples) > 1 else ():
            self._is_measured[name] = self._is_measured.get(name, False) or len(samples) > 1
        return samples

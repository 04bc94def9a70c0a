"""The search where only simulation can evaluate a side.

A pilot sample gives each expectation an interval, such that ball arithmetic shows the relation to
be false whenever all expectations lie in theirs. Tests on fresh draws must then reject every
endpoint. That is an intersection-union test (Berger 1982), whose level is that of each part.
"""

import itertools
import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck import montecarlo
from ratecheck.claims import Result, Verdict
from ratecheck.errors import ReplicateError
from ratecheck.evaluation import UndefinedError, UnsupportedError
from ratecheck.prove.counterexamples._checker import Counterexample, CounterexampleFound
from ratecheck.prove.counterexamples._exact_array_search import ExactArraySearch
from ratecheck.prove.counterexamples._experiment import Experiment, build_experiment, format_column
from ratecheck.prove.counterexamples._floats import Array
from ratecheck.prove.counterexamples._points import format_point
from ratecheck.runtime.budget import Budget, BudgetExceededError

_SIZES = (1, 2, 3, 5, 8, 16, 32, 64, 100, 400, 2000)
_PILOT_COUNTS = (100, 1000, 10_000, 50_000)
_WIDTHS = (1.5, 2.5, 4, 6, 9, 14, 22, 40, 100)
"""Half-widths of the intervals, in standard errors of the pilot."""
_MIN_CONFIRMED_WIDTH = 6
_MAX_ATTEMPTS = 3
_SKIPPED = (UndefinedError, UnsupportedError, ValueError, OverflowError, np.linalg.LinAlgError)


@dataclass
class _Pilot:
    experiment: Experiment
    stage: int
    centers: Array
    errors: Array
    width: float
    kurtosis: float
    """The largest among the unbounded statistics, whose tests need a sample in proportion to it."""

    @property
    def is_ready(self) -> bool:
        """Whether the violation is clear, in a sample that no few draws dominate."""
        count = _PILOT_COUNTS[self.stage]
        return self.width >= _MIN_CONFIRMED_WIDTH and 20 * self.kurtosis <= count

    @property
    def cost(self) -> float:
        """A relative estimate of the work that a confirmation takes."""
        return (self.experiment.entry_count + 30) * self.kurtosis / min(self.width, 9) ** 2


class SimulationSearch:
    """Screens points on one stream, and confirms a violation on another."""

    def __init__(self, exact: ExactArraySearch) -> None:
        self._exact, self._checker = exact, exact.checker
        self._rng = montecarlo.stream("counterexample search")
        self._random = random.Random(0)
        self._trials = itertools.count()
        self._test_allocation: tuple[float, np.random.Generator] | None = None
        self._attempt_count = 0
        self.consistent: set[int] = set()
        """A hash of each point at which a simulation agreed with a relation."""
        self.has_unconfirmed_violation = False

    def search_all_sizes(self, budget: Budget) -> None:
        """In rounds, screen points of every size and then refine the most promising."""
        max_work = budget.work / 8
        with np.errstate(all="ignore"):
            for _ in range(20):
                pilots: list[_Pilot] = []
                trials = [next(self._trials) for _ in range(4)]
                for size, trial in itertools.product(_SIZES, trials):
                    with budget.limit_work(max_work / 3), suppress(*_SKIPPED):
                        pilots += self._screen_point(size, trial, budget)
                pilots.sort(key=lambda pilot: pilot.cost)
                for pilot in pilots[:6]:
                    with suppress(*_SKIPPED):
                        self._refine_pilot(pilot, budget, max_work)

    def _screen_point(self, size: int, trial: int, budget: Budget) -> Iterator[_Pilot]:
        point = self._exact.domain.generate_point(size, trial, self._random, budget)
        if point is None or self._exact.domain.count_entries(point) > 12_000:
            return
        if not self._checker.is_in_domain(point, budget):
            return
        for target in self._exact.targets:
            experiment = build_experiment(
                target.relation, point, self._exact.domain, self._rng, budget
            )
            if experiment is None:
                continue
            pilot = self._run_pilot(experiment, 0, budget)
            if pilot.width < 4:
                self.consistent.add(self._checker.hash_point(point))
                self._exact.record_dimensions(point)
            if pilot.width:
                yield pilot

    def _run_pilot(self, experiment: Experiment, stage: int, budget: Budget) -> _Pilot:
        count = _PILOT_COUNTS[stage]
        draws = experiment.draw_statistics(count, self._rng, budget)
        if not abs(draws).max() < 1e100:
            raise OverflowError
        centers = draws.mean(axis=0)
        # A constant sample says little: an event of probability 1/count may be absent from it.
        errors = np.maximum(draws.std(axis=0) / math.sqrt(count), 1e-9 * abs(centers))
        errors = np.where(np.ptp(draws, axis=0) > 0, errors, (1 + abs(centers)) / count)
        widths = itertools.takewhile(
            lambda width: experiment.is_violated(centers, width * errors, budget), _WIDTHS
        )
        kurtoses = _compute_kurtoses(draws)
        kurtosis = kurtoses[~experiment.is_probability].max(initial=1)
        return _Pilot(experiment, stage, centers, errors, max(widths, default=0), kurtosis)

    def _refine_pilot(self, pilot: _Pilot, budget: Budget, max_work: float) -> None:
        while pilot.width and not pilot.is_ready and pilot.stage + 1 < len(_PILOT_COUNTS):
            previous = pilot
            with budget.limit_work(max_work):
                pilot = self._run_pilot(pilot.experiment, pilot.stage + 1, budget)
            if pilot is previous:
                return
        if not pilot.is_ready:
            return
        experiment = pilot.experiment
        if experiment.is_unbiased and self._attempt_count < _MAX_ATTEMPTS:
            allowance = Budget(24 * max_work, budget.deadline)
            with suppress(BudgetExceededError, ReplicateError):
                self._confirm_pilot(pilot, allowance)
        self.consistent.discard(self._checker.hash_point(experiment.point))

    def _confirm_pilot(self, pilot: _Pilot, budget: Budget) -> None:
        """Raise CounterexampleFound if tests on fresh draws reject every endpoint."""
        experiment, radii = pilot.experiment, pilot.width * pilot.errors
        self._test_allocation = self._test_allocation or montecarlo.allot()
        alpha, rng = self._test_allocation
        self._attempt_count += 1
        max_samples = max(10_000, 20 * _PILOT_COUNTS[pilot.stage])
        sample = _SharedSample(experiment, rng, budget)
        steps = []
        for index in experiment.select_columns(pilot.centers, radii, budget):
            low, high = pilot.centers[index] - radii[index], pilot.centers[index] + radii[index]
            is_probability = experiment.is_probability[index]
            for claim in ({"at_most": low}, {"at_least": high}):
                if is_probability and not 0 < next(iter(claim.values())) < 1:
                    continue
                arguments: dict[str, Any] = {**claim, "bounds": (0, 1) if is_probability else None}
                result = montecarlo.mean(
                    sample.replay_column(index),
                    **arguments,
                    tolerance=radii[index] / 1000,
                    alpha=alpha / _MAX_ATTEMPTS,
                    max_samples=max_samples,
                    rng=rng,
                )
                if result.verdict != Verdict.REFUTED:
                    self.has_unconfirmed_violation |= sample.is_violated(pilot)
                    return
            steps.append(f"{format_column(experiment, index)} is in [{low:.6g}, {high:.6g}]")
        witness = format_point(experiment.point, self._checker.problem.domain)
        is_approximate = not experiment.is_probability.all()
        evidence = {"alpha": alpha, "replicates": len(sample.rows), "approximate": is_approximate}
        summary = (
            f"rejected by simulation at level {alpha:.2g}, in {len(sample.rows):,} fresh draws"
        )
        summary += " (approximate, since the values are not bounded)" * is_approximate
        test = Result(Verdict.REFUTED, summary, steps=steps, evidence=evidence)
        raise CounterexampleFound(
            Counterexample(experiment.relation, experiment.point, witness, simulation=test)
        )


class _SharedSample:
    """Fresh draws that several tests read. An intersection-union test needs no independence."""

    def __init__(self, experiment: Experiment, rng: np.random.Generator, budget: Budget) -> None:
        self._experiment, self._rng, self._budget = experiment, rng, budget
        self.rows = experiment.draw_statistics(1, rng, budget)

    def replay_column(self, index: int) -> Any:
        """A simulation for `montecarlo` that gives one column from its first row on."""
        position = 0

        def draw_batch(_: np.random.Generator, size: int) -> Array:
            nonlocal position
            position += size
            if (missing := position - len(self.rows)) > 0:
                added = self._experiment.draw_statistics(missing, self._rng, self._budget)
                self.rows = np.vstack([self.rows, added])
            return self.rows[position - size : position, index]

        return draw_batch

    def is_violated(self, pilot: _Pilot) -> bool:
        """Whether the fresh draws agree with the pilot's violation, although no test rejected."""
        radii = _MIN_CONFIRMED_WIDTH * self.rows.std(axis=0) / math.sqrt(len(self.rows))
        radii = np.where(radii > 0, radii, pilot.errors)
        return self._experiment.is_violated(self.rows.mean(axis=0), radii, self._budget)


def _compute_kurtoses(draws: Array) -> Array:
    """The kurtosis of each column, scaled so that no power overflows. It is 1 for a constant."""
    deviations = draws - draws.mean(axis=0)
    squares = (deviations / abs(deviations).max(axis=0)) ** 2
    return np.nan_to_num((squares**2).mean(axis=0) / squares.mean(axis=0) ** 2, nan=1)

"""The verdict on a statement with unspecified constants."""

import functools
import itertools
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from ratecheck.certificates import PRECISION
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.expressions import Operand, Problem, get_conjuncts, number
from ratecheck.prove.constants._closed_forms import substitute_closed_forms
from ratecheck.prove.constants._growth import Growth, GrowthSurvey
from ratecheck.prove.constants._levels import RESOLUTION, is_growing
from ratecheck.prove.constants._paths import (
    Path,
    PathFamily,
    format_path,
    list_formulas,
    resolve_path,
)
from ratecheck.prove.constants._proof import decide_with_values, list_forced_values
from ratecheck.prove.constants._refutation import refute_along_path
from ratecheck.prove.constants._samples import PathSampler
from ratecheck.prove.constants._values import is_admissible, iterate_start_values
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.pointwise import STANDARD_WORK, decide_pointwise
from ratecheck.prove.search import create_search
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.prove.constants._array_growth import iterate_array_levels

type _Values = Mapping[str, Operand]

_SLACK_FACTORS = (1, 2, 8, 100, 10**4)
_MAX_REFUTED_SLACK = 3
_MIN_USEFUL_LEVEL = -14
_MAX_CERTIFIED_PATHS = 12
# Fractions of the work and of the remaining time. The second value has slack, so it is the easiest.
_CANDIDATE_FRACTIONS = ((1 / 6, 0.25), (1, 0.85), (1 / 8, 0.9))
_MAX_UNMEASURED_PATHS = 24


def decide_constants(
    problem: Problem, work: float = STANDARD_WORK, deadline: float = math.inf
) -> Result:
    """Find values of `problem.constants` and prove the statement, or refute it along a path.

    Raises InputError if the domain, or that of the constants, is shown to be empty.
    """
    return _Decision(problem, work, deadline).decide()


class _Decision:
    def __init__(self, problem: Problem, work: float, deadline: float) -> None:
        self._problem, self._work, self._deadline = problem, work, deadline
        self._search = create_search(Budget(work, self._get_deadline(0.7)))
        self._search.level = LEVELS[1]
        statement = problem.statement
        if not statement.is_asymptotic:
            with ctx.workprec(PRECISION):
                statement = substitute_closed_forms(self._search, problem.domain, statement)
        self._budget = Budget(work / 2, self._get_deadline(0.5))
        self._survey = GrowthSurvey(replace(problem, statement=statement), self._budget)
        self._growths: list[Growth] = []
        self._names = ", ".join(problem.constants.variables)

    def _get_deadline(self, fraction_of_time: float) -> float:
        now = time.monotonic()
        return now + (self._deadline - now) * fraction_of_time

    def decide(self) -> Result:
        problem = self._problem
        if not any(self._iterate_candidates()):
            decide_pointwise(Problem(number(0) < 1, problem.constants), self._work / 10)
            return Result(Verdict.INCONCLUSIVE, f"no value was found with {problem.constants}")
        if any(x.head in ("==", "~", "->") for x in get_conjuncts(problem.statement)):
            return self._decide_equation()
        if (refutation := self._search_divergence()) is not None:
            return refutation
        warning = self._describe_growth() or self._measure_arrays()
        result = self._try_candidates(self._iterate_candidates(), 0.3 if warning else 1)
        if result.verdict == Verdict.PROVED or "undefined" in result.evidence:
            return result
        if "refuted_values" in result.evidence:
            other = self._try_candidates(iter(self._list_start_values()), 0.2)
            if other.verdict == Verdict.PROVED:
                return other
        is_boundary_open = result.verdict == Verdict.INCONCLUSIVE and self._has_constants_in_domain
        if is_boundary_open and (refutation := self._refute_unmeasured()) is not None:
            return refutation
        if warning:
            summary = f"{warning}, but that was not proved"
            return Result(Verdict.INCONCLUSIVE, summary, evidence={"growth": warning})
        if result.verdict == Verdict.SUPPORTED and (names := self._survey.unmeasured_names):
            summary = f"not proved, and it could not be evaluated far along the range of {names[0]}"
            return Result(Verdict.INCONCLUSIVE, summary, steps=[result.summary])
        return result

    @property
    def _has_constants_in_domain(self) -> bool:
        names = self._problem.constants.variables
        return not all(x.variables.isdisjoint(names) for x in self._problem.domain.hypotheses)

    def _search_divergence(self) -> Result | None:
        """Follow paths, and try to certify those along which the required constants grow."""
        if self._problem.statement.is_asymptotic:
            return None
        with suppress(BudgetExceededError):
            for growth in itertools.islice(self._survey.iterate_growths(), _MAX_CERTIFIED_PATHS):
                self._growths.append(growth)
                if (result := self._refute_along(growth.path, growth.index)) is not None:
                    return result
        return None

    def _refute_along(self, path: Path, index: int) -> Result | None:
        search, parameter = self._search, self._survey.family.parameter
        with suppress(BudgetExceededError), search.budget.limit_work(search.budget.work / 2):
            with ctx.workprec(PRECISION):
                result = refute_along_path(search, self._problem, parameter, path, index)
            return result if result is not None and result.verdict == Verdict.REFUTED else None
        return None

    def _describe_growth(self) -> str:
        if not self._growths:
            return ""
        texts = format_path(resolve_path(self._growths[0].path), self._problem.domain)
        point = ", ".join(f"{name} = {text}" for name, text in texts.items())
        parameter = self._survey.family.parameter
        if any(parameter.name in x.variables for _, x in list_formulas(self._growths[0].path)):
            return f"no {self._names} seems to suffice along {point} as {parameter} -> oo"
        return f"no {self._names} seems to suffice" + f" at {point}" * bool(point)

    def _measure_arrays(self) -> str:
        """A warning if the required level grows on arrays that no path describes."""
        survey, levels = self._survey, dict[int, float]()
        if any(x.shape for x in self._problem.domain.variables.values()):
            budget = Budget(self._work / 2, self._get_deadline(0.4))
            with suppress(InputError, BudgetExceededError):
                levels.update(iterate_array_levels(self._problem, survey.scale, budget))
        is_new = max(levels.values(), default=-math.inf) > survey.max_level
        survey.max_level = max([survey.max_level, *levels.values()])
        if not (is_new and is_growing(list(itertools.accumulate(levels.values(), max)))):
            return ""
        sizes = ", ".join(map(str, levels))
        return f"no {self._names} seems to suffice, as each of the dimensions {sizes} requires more"

    def _iterate_candidates(self) -> Iterator[_Values]:
        """Simple values near the measured level, then values with growing slack."""
        constants, scale, level = (
            self._problem.constants,
            self._survey.scale,
            self._survey.max_level,
        )
        level = level - 2 * RESOLUTION if level > _MIN_USEFUL_LEVEL else 0.0
        levels = (level + math.log(factor) for factor in _SLACK_FACTORS)
        measured = [x for z in levels if (x := scale.round_values(z))]
        yield from [x for x in measured if is_admissible(constants, x)] or self._list_start_values()

    def _list_start_values(self) -> list[_Values]:
        """Endpoints and simple values, for constants that no level describes."""
        constants = self._problem.constants
        choices = itertools.product(*map(iterate_start_values, constants.ranges.values()))
        points = (dict(zip(constants.ranges, x, strict=True)) for x in choices)
        return [x for x in itertools.islice(points, 400) if is_admissible(constants, x)]

    def _try_candidates(self, candidates: Iterator[_Values], effort: float) -> Result:
        """The first proof, or else the first candidate that survives the search."""
        results: list[Result] = []
        for values in itertools.islice(candidates, 2 * len(_SLACK_FACTORS)):
            open_count = sum(x.verdict != Verdict.REFUTED for x in results)
            if open_count == len(_CANDIDATE_FRACTIONS):
                break
            fraction_of_work, fraction_of_time = _CANDIDATE_FRACTIONS[open_count]
            work = self._work * effort * fraction_of_work
            try:
                deadline = self._get_deadline(fraction_of_time)
                result = decide_with_values(self._problem, values, work, deadline)
            except NotApplicableError as error:
                raise InputError(str(error)) from None
            except InputError:
                if not self._has_constants_in_domain:
                    raise
                continue  # These values leave the domain empty.
            if result.verdict == Verdict.PROVED:
                return result
            # A refutation also disqualifies the earlier values, which claim more.
            is_refuted = result.verdict == Verdict.REFUTED
            results = [result] * (len(results) + 1) if is_refuted else [*results, result]
        return self._choose_result(results)

    def _choose_result(self, results: list[Result]) -> Result:
        refuted = [x for x in results if x.verdict == Verdict.REFUTED]
        if len(refuted) > _MAX_REFUTED_SLACK or len(refuted) == len(results):
            summary = f"no value of {self._names} was found at which it holds"
            steps = [x.summary for x in refuted[-1:]]
            evidence = {"refuted_values": [x.evidence["constants"] for x in refuted[-1:]]}
            return Result(Verdict.INCONCLUSIVE, summary, steps=steps, evidence=evidence)
        others = results[len(refuted) :]
        return next((x for x in others if x.verdict == Verdict.SUPPORTED), others[-1])

    def _list_unmeasured_paths(self) -> list[Path]:
        """The simplest paths, which may follow a boundary that depends on the constants."""
        family, paths = PathFamily(self._problem, uses_constants=True), list[Path]()
        sampler = PathSampler(self._problem, family.parameter, Budget(self._work / 10))
        is_feasible = functools.partial(sampler.is_feasible, self._survey.scale.get_point(1) or {})
        with suppress(BudgetExceededError):
            paths.extend(itertools.islice(family.iterate_paths(is_feasible), _MAX_UNMEASURED_PATHS))
        return paths

    def _refute_unmeasured(self) -> Result | None:
        """Try simple paths where no single level describes the required constants."""
        if self._problem.statement.is_asymptotic:
            return None
        indices = range(len(get_conjuncts(self._problem.statement)))
        self._search.budget.deadline = self._deadline
        for path, index in itertools.product(self._list_unmeasured_paths(), indices):
            if (refutation := self._refute_along(path, index)) is not None:
                return refutation
        return None

    def _decide_equation(self) -> Result:
        """An equation determines its constant at one point, and may contradict it at others."""
        problem = self._problem
        points = (resolve_path(path) for path in self._list_unmeasured_paths())
        forced = list_forced_values(problem, points, self._work / 10, self._get_deadline(0.3))
        result = self._try_candidates(iter(forced) if forced else self._iterate_candidates(), 1)
        refutation = self._refute_unmeasured() if result.verdict == Verdict.INCONCLUSIVE else None
        return result if refutation is None else refutation

"""The search for a point at which a statement is false or undefined, in stages of rising cost."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from ratecheck.evaluation import Box, UnsupportedError, use_precision
from ratecheck.expressions import (
    COMPARISON_SIGNS,
    PROBABILITY_OPERATORS,
    Domain,
    Problem,
    get_conjuncts,
)
from ratecheck.prove.counterexamples._checker import (
    Counterexample,
    CounterexampleFound,
    PointChecker,
)
from ratecheck.prove.counterexamples._grids import generate_fine_grid
from ratecheck.prove.counterexamples._parametrization import build_parametrizations
from ratecheck.prove.counterexamples._scalar_search import ScalarSearch
from ratecheck.prove.counterexamples._targets import (
    Target,
    build_definedness_targets,
    build_relation_targets,
    get_possible_signs,
)
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.prove.counterexamples._boxes import build_box
lazy from ratecheck.prove.counterexamples._exact_array_search import ExactArraySearch
lazy from ratecheck.prove.counterexamples._float_search import FloatSearch
lazy from ratecheck.prove.counterexamples._simulation import SimulationSearch

_PRECISION = 256
_MAX_HINTS = 8
_COARSE_WORK = 2500
# One evaluation of an integral or a probability costs as much as hundreds of elementary ones.
_BINDER_WORK_FACTOR = 3
_EXACT_SIZES = (1, 2, 3, 4, 6, 10, 20, 50, 120)


class CounterexampleSearch:
    """Each stage returns a refutation if it finds one, or else an undefined point, or else None.

    The budget of a stage ends it early, and never raises.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.relations = build_relation_targets(problem)
        self._checker = PointChecker(problem)
        self._rng = random.Random(0)
        self._parametrizations = build_parametrizations(problem.domain)
        variables = problem.domain.variables.values()
        self._has_arrays = any(x.shape and x.head == "variable" for x in variables)
        self._is_scalar = not self._has_arrays and all(x.is_scalar for x in self.relations)
        self._floats: FloatSearch | None = None
        self._simulation: SimulationSearch | None = None

    @cached_property
    def _box(self) -> Box:
        return build_box(self.problem.domain)

    @cached_property
    def guards(self) -> list[Target]:
        """The conditions of definedness that are not evident."""
        with use_precision(_PRECISION):
            return build_definedness_targets(self.problem, self._box) if self._is_scalar else []

    @cached_property
    def _arrays(self) -> ExactArraySearch:
        return ExactArraySearch(self.relations, self._checker)

    @property
    def has_domain_point(self) -> bool:
        """Whether a point has been certified to be in the domain."""
        return self._checker.domain_point is not None

    @property
    def point_counts(self) -> dict[str, int]:
        """The points at which no relation failed, by the kind of arithmetic that tested them."""
        return {
            "points": min(len(target.passed) for target in self.relations),
            "agreements": min(len(x.agreements or x.passed) for x in self.relations)
            * any(x.agreements for x in self.relations),
            "floating_point_tests": self._floats.point_count if self._floats else 0,
            "simulated_points": len(self._simulation.consistent) if self._simulation else 0,
        }

    @property
    def dimensions(self) -> dict[str, list[int]]:
        """The values of each dimension or number of terms at which the statement was tested."""
        sizes = self._checker.sizes
        return {name: sorted(sizes[name]) for name in self.problem.domain.ranges if name in sizes}

    @property
    def has_unconfirmed_violation(self) -> bool:
        """Whether some point seemed to violate the statement, but no check confirmed it."""
        is_simulated = bool(self._simulation and self._simulation.has_unconfirmed_violation)
        return is_simulated or any(target.rejection_count for target in self.relations)

    def is_evidently_empty(self) -> bool:
        """Whether interval arithmetic shows that a hypothesis of the domain fails everywhere."""
        hypotheses = (x for rule in self.problem.domain.hypotheses for x in get_conjuncts(rule))
        with use_precision(_PRECISION):
            has_no_integer = any(
                self._box[name].low.ceil() > self._box[name].high.floor()
                for name in self.problem.domain.integers
            )
            return has_no_integer or any(
                COMPARISON_SIGNS[x.head].isdisjoint(get_possible_signs(x, self._box))
                for x in hypotheses
                if x.head in COMPARISON_SIGNS
            )

    def search_coarse_grid(self, budget: Budget) -> Counterexample | None:
        """Try a few dozen points, within milliseconds and without NumPy."""

        def run_search() -> None:
            if not self._is_scalar:
                with budget.limit_work(_COARSE_WORK):
                    self._arrays.search_sizes((2, 1, 3), range(5), budget)
                return
            for target in self.relations:
                with budget.limit_work(_COARSE_WORK):
                    self._build_search(target, budget).search_coarse_grid(self._parametrizations)

        return self._run_stage(run_search)

    def search_all_strategies(
        self, budget: Budget, hints: Sequence[Domain] = ()
    ) -> Counterexample | None:
        """Search until the budget is spent. `hints` are parts of the domain to search as well."""

        def search_scalars() -> None:
            parts = (build_parametrizations(self.problem.domain, x) for x in hints[:_MAX_HINTS])
            regions = [*self._parametrizations, *(branches[0] for branches in parts)]
            regions = list(dict.fromkeys(regions))
            if not all(target.is_elementary for target in self.relations):
                budget.work *= _BINDER_WORK_FACTOR
            with budget.limit_work(budget.work * (0.3 if self._needs_simulation else 1)):
                self._search_targets(lambda x: x.search_all_strategies(regions, self._box), budget)

        def run_search() -> None:
            if self._is_scalar:
                search_scalars()
            else:
                self._search_arrays(budget)
            if self._needs_simulation:
                self._simulation = self._simulation or SimulationSearch(self._arrays)
                self._simulation.search_all_sizes(budget)

        return self._run_stage(run_search)

    def search_special_points(self, budget: Budget) -> Counterexample | None:
        """Try the points that sampling misses or leaves undecided."""
        if not self._is_scalar:
            return None
        first = self._parametrizations[0]
        return self._run_stage(
            lambda: self._search_targets(lambda x: x.search_special_points(first), budget)
        )

    def find_domain_point(self, budget: Budget, hints: Sequence[Domain] = ()) -> bool:
        """Look for a point of the domain, unless one is known, and tell whether there is one."""
        if self.has_domain_point:
            return True
        domain, checker = self.problem.domain, self._checker
        regions = [x for hint in (None, *hints) for x in build_parametrizations(domain, hint)]
        with use_precision(_PRECISION), suppress(BudgetExceededError):
            for region in () if self._has_arrays else regions:
                for coordinates in generate_fine_grid(region, 1000, self._rng):
                    point = region.build_point(coordinates, budget)
                    if point is not None and checker.is_in_domain(point, budget):
                        return True
        return False

    @property
    def _needs_simulation(self) -> bool:
        heads = (node.head for node in self.problem.statement.walk())
        # A few unsupported points are only extreme parameters, where simulation is no better.
        is_frequent = 2 * self._checker.unsupported_count > self.point_counts["points"]
        return is_frequent and not PROBABILITY_OPERATORS.isdisjoint(heads)

    def _build_search(self, target: Target, budget: Budget) -> ScalarSearch:
        return ScalarSearch(target, self._checker, budget, self._rng)

    def _search_targets(self, strategy: Callable[[ScalarSearch], None], budget: Budget) -> None:
        """The guards share a quarter of the work, and the relations share the remainder."""
        for targets, fraction in ((self.guards, 0.25), (self.relations, 1)):
            work = budget.work * fraction
            for index, target in enumerate(targets):
                is_last = target is self.relations[-1]
                with budget.limit_work(budget.work if is_last else work / len(targets)):
                    if not (index and target.guarded and self._checker.undefined):
                        strategy(self._build_search(target, budget))

    def _search_arrays(self, budget: Budget) -> None:
        with budget.limit_work(budget.work / 20):
            self._arrays.search_sizes((2, 3, 4), range(2, 10), budget)
        if self._has_arrays:
            with suppress(UnsupportedError):
                self._floats = self._floats or FloatSearch(self._arrays)
                self._floats.search_all_sizes(budget)
                return
        with budget.limit_work(budget.work * (0.2 if self._needs_simulation else 1)):
            for start in range(0, 200, 4):
                self._arrays.search_sizes(_EXACT_SIZES, range(start, start + 4), budget)

    def _run_stage(self, search: Callable[[], None]) -> Counterexample | None:
        try:
            with use_precision(_PRECISION), suppress(BudgetExceededError):
                search()
        except CounterexampleFound as found:
            return found.counterexample
        return self._checker.undefined

"""The search among short exact vectors and matrices. It needs no NumPy."""

import random
from collections.abc import Sequence

from ratecheck.prove.counterexamples._array_points import ArrayDomain
from ratecheck.prove.counterexamples._checker import PointChecker
from ratecheck.prove.counterexamples._points import ExactPoint
from ratecheck.prove.counterexamples._targets import Target
from ratecheck.runtime.budget import Budget


class ExactArraySearch:
    """Decides the relations at exact points. A refutation ends it with CounterexampleFound."""

    def __init__(self, targets: Sequence[Target], checker: PointChecker) -> None:
        self.targets, self.checker = targets, checker
        self.domain = ArrayDomain(checker.problem.domain)
        self._rng = random.Random(0)

    def search_sizes(self, sizes: Sequence[int], trials: range, budget: Budget) -> None:
        """Try one point for each trial and size."""
        max_work = budget.work / 10
        for size in sizes:
            interruption_count = budget.interruption_count
            for trial in trials:
                if point := self.domain.generate_point(size, trial, self._rng, budget):
                    self.try_point(point, budget, max_work)
            if budget.interruption_count - interruption_count >= len(trials):
                return

    def try_point(self, point: ExactPoint, budget: Budget, max_work: float) -> None:
        """Decide each relation at a point, if that is in the domain."""
        checker = self.checker
        if not checker.is_in_domain(point, budget, max_work):
            return
        for target in self.targets:
            holds = checker.decide(target.relation, point, budget, max_work, max_bits=512)
            if holds:
                target.passed.add(checker.hash_point(point))
                self.record_dimensions(point)
            elif holds is False:
                checker.report(target, point, budget)
            elif not checker.undefined and (node := checker.find_undefined_node(point, budget)):
                checker.report(Target(target.relation, node), point, budget)

    def record_dimensions(self, scalars: ExactPoint) -> None:
        """Record the dimensions of a point at which a relation was tested."""
        self.checker.record_sizes(scalars, self.domain.dimension_names)

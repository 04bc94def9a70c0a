"""Whether one set of asymptotic conditions implies another."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flint import ctx

from ratecheck.certificates import PRECISION, Step
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.expressions import Problem, get_conjuncts
from ratecheck.parsing import Conditions
from ratecheck.prove.asymptotics._cases import Leaf
from ratecheck.prove.asymptotics._claims import ClaimSearch, Refutation
from ratecheck.prove.asymptotics._conditions import (
    DEFAULT_TIME_LIMIT,
    decide_with_time_limit,
    parse_conditions,
)
from ratecheck.prove.asymptotics._decision import (
    BUDGET_MESSAGE,
    certify_result,
    create_asymptotic_search,
    report_refutation,
)
from ratecheck.prove.asymptotics._linear import find_multipliers, format_cell, format_multipliers
from ratecheck.prove.asymptotics._pieces import intersect_cells
from ratecheck.prove.asymptotics._region import REGION_WORK, partition_domain
from ratecheck.prove.asymptotics._signs import SignProver
from ratecheck.prove.search import recheck_stored_proof
from ratecheck.runtime.budget import BudgetExceededError

_POINT_COUNT = 4
_SUMMARY = "the conclusions hold wherever the premises do"


def implies(
    premises: Conditions,
    conclusions: Conditions,
    domain: Conditions,
    *,
    where: Conditions = (),
    define: Mapping[str, Any] | None = None,
    as_: str = "n -> oo",
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Result:
    """Whether the conclusions hold at every point of the domain at which the premises do.

    The arguments are those of `region`. A proof or a refutation comes with the certificate that the
    checker accepted. At the time limit the verdict is inconclusive.
    """

    def decide_implication() -> Result:
        problem = parse_conditions(premises, conclusions, domain, where, define, as_)
        try:
            with ctx.workprec(PRECISION):
                return _ImplicationSearch(problem).decide()
        except BudgetExceededError:
            return Result(Verdict.INCONCLUSIVE, BUDGET_MESSAGE)

    return decide_with_time_limit(time_limit, decide_implication)


def prove_implication(problem: Problem) -> Result:
    """Proved or inconclusive. The premises may hold nowhere, and nothing is refuted."""
    try:
        with ctx.workprec(PRECISION):
            step = _ImplicationSearch(problem).prove(is_refuting=False)
    except BudgetExceededError:
        return Result(Verdict.INCONCLUSIVE, BUDGET_MESSAGE)
    if not step:
        return Result(Verdict.INCONCLUSIVE, f"no proof was found of {problem.statement!s:.100}")
    return certify_result(problem, step, Result(Verdict.PROVED, _SUMMARY))


class _ImplicationSearch(ClaimSearch):
    """The regions of the conditions locate counterexamples, and guide the cases of the proof."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(create_asymptotic_search(REGION_WORK), problem)
        self._regions = [partition_domain(self, [premise]) for premise in problem.premises]

    def decide(self) -> Result:
        given = partition_domain(self, self.problem.premises)
        if not given.possible_cells:
            raise InputError("the premises hold nowhere in the domain, so they imply anything")
        conclusions = get_conjuncts(self.problem.statement)
        steps, open_cases = [f"premises: {given}"], []
        for index, conclusion in enumerate(conclusions):
            goal = partition_domain(self, [conclusion])
            steps.append(f"conclusion{f' {index + 1}' * (len(conclusions) > 1)}: {goal}")
            for start, failure in itertools.product(given.possible_cells, goal.complement):
                if multipliers := find_multipliers(cell := (*self.base, *start, *failure)):
                    total = format_multipliers(multipliers)
                    steps.append(f"  {format_cell(failure)} is impossible: add {total}")
                    continue
                try:
                    points = self.space.sample_points(cell, _POINT_COUNT)
                    self.probe_points(index, points or self.search_points(cell))
                except Refutation as refutation:
                    result = report_refutation(self.problem, refutation)
                    return replace(result, steps=[*steps, *result.steps])
                reason = next((x for _, x in (*goal.undecided, *given.undecided)), "no point found")
                open_cases.append(
                    f"open if {format_cell((*start, *failure)) or 'always'}: {reason}"
                )
        cells = [(*self.base, *piece) for piece in given.pieces]
        if not any(self.space.sample_points(x, 1) or self.search_points(x) for x in cells):
            open_cases.append("no point was found at which the premises hold")
        elif stored := recheck_stored_proof(self.problem):
            return Result(Verdict.PROVED, _SUMMARY, steps=steps, certificate=stored.certificate)
        elif step := self.prove(is_refuting=False):
            return certify_result(self.problem, step, Result(Verdict.PROVED, _SUMMARY, steps=steps))
        open_cases = open_cases or ["the regions imply it, but no certificate was found"]
        return Result(Verdict.INCONCLUSIVE, open_cases[0], steps=[*steps, *open_cases[1:]])

    def resolve_leaf(self, index: int, leaf: Leaf, *, is_refuting: bool) -> Step | None:
        return self._refute_premises(leaf.signs, tuple(range(len(self._regions))))

    def _refute_premises(self, signs: SignProver, indices: tuple[int, ...]) -> Step | None:
        """A proof that one of these premises fails at each point of the case."""
        cells, regions = [signs.cell], self._regions
        useful = [k for k in indices if intersect_cells((), cells, regions[k].complement)]
        if not useful:
            return self.exclude_case(signs)
        index = min(
            useful, key=lambda k: len(intersect_cells((), cells, regions[k].possible_cells))
        )

        def close_leaf(leaf: Leaf) -> Step | None:
            if leaf.holds is False or leaf.is_undefined:
                return leaf.make_step(premise=index)
            return self._refute_premises(leaf.signs, tuple(k for k in useful if k != index))

        return self.explore(signs, self.problem.premises[index], close_leaf)

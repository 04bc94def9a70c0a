"""The search for a certificate of one problem, in rounds of growing effort."""

from contextlib import suppress

from flint import ctx

from ratecheck.certificates import PRECISION, Certificate, Step, encode_proof
from ratecheck.certificates.goals import Claim, Goal, get_scalar_leaves, is_scalar_condition
from ratecheck.expressions import Domain, Problem
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.tactics import Search, Tactic
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.prove.integrals import prove_calculus
lazy from ratecheck.prove.matrices import prove_matrix_goal
lazy from ratecheck.prove.probability import prove_probability
lazy from ratecheck.prove.sums import prove_sums


def create_search(budget: Budget) -> Search:
    """A search with the tactics of every subject."""
    return Search(budget, [_prove_by_subject_tactics])


def _prove_by_subject_tactics(search: Search, goal: Goal) -> Step | None:
    """A subject's package is imported only for a goal that is not elementary."""
    parts = (*goal.hypotheses, goal.conclusion)
    if all(is_scalar_condition(part) for part in parts) and all(
        leaf.head == "variable" for part in parts for leaf in get_scalar_leaves(part)
    ):
        return None
    return next(filter(None, (search.attempt(tactic, goal) for tactic in _list_tactics())), None)


def _list_tactics() -> list[Tactic]:
    return [prove_probability, prove_matrix_goal, prove_calculus, prove_sums]


class ProofSearch:
    """Later rounds reuse what earlier ones proved. The certificate is still to be checked."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem = problem
        self._search = create_search(budget)

    def run(self, level: int) -> Certificate | None:
        """A certificate found with the effort of `level`, from 0 to 3, or None."""
        self._search.level = LEVELS[level]
        claim = Claim(self._problem, "proved")
        with ctx.workprec(PRECISION), suppress(BudgetExceededError):
            step = self._search.attempt(lambda search, _: search.apply(claim, "introduce"), claim)
            return encode_proof(self._problem, step) if step else None
        return None

    @property
    def open_regions(self) -> list[Domain]:
        """Cells of the domain at whose edges the sides may touch, the unproved one first."""
        return self._search.fact_prover.get_regions(self._problem.domain)

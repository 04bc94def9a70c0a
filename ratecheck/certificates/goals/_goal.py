"""Goals about trees."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.errors import InputError
from ratecheck.evaluation import decide
from ratecheck.expressions import (
    Expression,
    Problem,
    canonicalize,
    get_conjuncts,
    get_requirements,
)
from ratecheck.runtime.budget import Budget, BudgetExceededError

_MAX_CONSTANT_WORK = 500


@dataclass(frozen=True)
class Claim:
    """The root goal of a certificate: the problem's statement is true, or it is false."""

    problem: Problem
    verdict: Literal["proved", "refuted"]


@dataclass(frozen=True)
class Goal:
    """The `conclusion` is defined and true wherever the `hypotheses` are.

    That is for all values of the variables and all outcomes of the random variables at which, in
    addition, the trees in `defined` are defined. A goal e == e says that e is defined.
    """

    hypotheses: tuple[Expression, ...]
    conclusion: Expression
    defined: tuple[Expression, ...] = ()

    def __post_init__(self) -> None:
        for part in (*self.hypotheses, self.conclusion):
            if part.sort != "proposition" or part.is_asymptotic:
                raise NotApplicableError(f"{part!s:.60} is not a statement about each point")

    def with_conclusion(self, conclusion: Expression) -> Goal:
        return replace(self, conclusion=conclusion)

    def assume(self, *hypotheses: Expression) -> Goal:
        """The goal with more hypotheses."""
        parts = (part for hypothesis in hypotheses for part in get_conjuncts(hypothesis))
        return replace(self, hypotheses=tuple(dict.fromkeys([*self.hypotheses, *parts])))

    def without_outcome(self) -> Goal:
        """The goal without what it assumes about the outcome of a random variable."""
        hypotheses, defined = (
            tuple(part for part in parts if not part.random_variables)
            for parts in (self.hypotheses, self.defined)
        )
        return Goal(hypotheses, self.conclusion, defined)

    @cached_property
    def variables(self) -> frozenset[str]:
        parts = (*self.hypotheses, *self.defined)
        return self.conclusion.variables.union(*(part.variables for part in parts))

    @cached_property
    def _known(self) -> frozenset[Expression]:
        return frozenset(map(canonicalize, self.hypotheses))

    @cached_property
    def _definedness(self) -> dict[Expression, bool]:
        parts = map(_collect_nodes, (*self.hypotheses, *self.defined))
        return dict.fromkeys(frozenset[Expression]().union(*parts), True)

    def is_evident(self, condition: Expression) -> bool:
        """Whether it is a hypothesis, or a true condition on elementary constants."""
        if canonicalize(condition) in self._known:
            return True
        sides = condition.arguments
        if not condition.variables and all(map(is_elementary, _walk_all(sides))):
            with suppress(InputError, BudgetExceededError):
                return bool(decide(condition, {}, Budget(_MAX_CONSTANT_WORK)))
        return False

    def is_defined(self, expression: Expression) -> bool:
        """Whether the tree is evidently defined."""
        return self._is_node_defined(canonicalize(expression))

    def _is_node_defined(self, node: Expression) -> bool:
        known = self._definedness
        if node not in known:
            alternatives = get_requirements(node) or ()
            known[node] = (
                bool(alternatives)
                and all(map(self._is_node_defined, node.arguments))
                and any(all(map(self.is_evident, conditions)) for conditions in alternatives)
            )
        return known[node]

    def require_defined(self, *expressions: Expression) -> None:
        for expression in expressions:
            if not self.is_defined(expression):
                raise NotApplicableError(f"{expression!s:.60} is not shown to be defined")


@lru_cache(maxsize=4096)
def _collect_nodes(expression: Expression) -> frozenset[Expression]:
    return frozenset(canonicalize(expression).walk(enter_binders=False))


def _walk_all(expressions: Iterable[Expression]) -> Iterator[Expression]:
    return (node for expression in expressions for node in expression.walk(enter_binders=False))

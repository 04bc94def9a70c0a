"""Rules about an integral or an extremum that need the limit of a tree at an endpoint.

Each limit has a length: 0 for a limit by continuity, or else the number of terms of a series.
`lemmas` give the signs that a series needs. A tree is written in the binder's own variable.
"""

from collections.abc import Sequence
from typing import Literal

from ratecheck.certificates._steps import Lemma
from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.goals._scalar import get_scalar_leaves, translate_hypotheses
from ratecheck.certificates.goals._smoothness import list_continuity_conditions
from ratecheck.certificates.lemmas import Oracle, Scope
from ratecheck.certificates.terms import (
    Field,
    NotApplicableError,
    Term,
    build_expression,
    get_opaque_name,
    translate,
)
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Expression,
    call,
    instantiate_body,
    make_fresh_variable,
    substitute,
)
lazy from ratecheck.certificates.series import compute_limit


class OpenRange:
    """The nonempty interior of a binder's range, with a fresh variable `x`."""

    def __init__(self, goal: Goal, node: Expression, heads: Sequence[str], *trees: Expression):
        if node.head not in heads:
            raise NotApplicableError(f"{node!s:.60} is not one of {', '.join(heads)}")
        _, self._bound, low, high = node.arguments
        used = goal.variables.union(node.variables, *(tree.variables for tree in trees))
        self.goal, self.x = goal, make_fresh_variable("x", used | {self._bound.name})
        self.body = instantiate_body(node, self.x)
        pairs = ((-1, low, MINUS_INFINITY), (1, high, INFINITY))
        self.endpoints = {side: point for side, point, infinity in pairs if point is not infinity}
        bounds = (self.x < p if side > 0 else self.x > p for side, p in self.endpoints.items())
        self.interior = goal.assume(*bounds)
        self.subgoals: list[Goal] = []
        for point in self.endpoints.values():
            self.require(low < high if len(self.endpoints) == 2 else call("==", point, point))

    def rename(self, tree: Expression) -> Expression:
        return substitute(tree, {self._bound.name: self.x})

    def require(self, condition: Expression) -> None:
        """Add a subgoal: on the whole interior, if the condition is about `x`."""
        context = self.interior if self.x.name in condition.variables else self.goal
        if (subgoal := context.with_conclusion(condition)) not in self.subgoals:
            self.subgoals.append(subgoal)

    def get_limit(
        self,
        tree: Expression,
        side: int,
        length: int,
        field: Field,
        lemmas: Sequence[Lemma],
        oracle: Oracle | None = None,
    ) -> Expression:
        """The limit, which may be infinite, of a tree that is defined near the endpoint."""
        name, point = self.x.name, self.endpoints.get(side)
        conditions = list(list_continuity_conditions(tree, name))
        if point and not length:
            for condition in (*conditions, call("==", tree, tree)):
                self.require(substitute(condition, {name: point}))
            return substitute(tree, {name: point})
        # This relation only carries the leaves, so that no opaque name has two meanings. It needs
        # `x` even if `tree` is constant, or a random variable with the name of `x` would move.
        relation = call("==", tree + self.x, point or 0)
        facts = translate_hypotheses(self.goal.with_conclusion(relation), field)
        normalizer = Scope(field, facts, lemmas, oracle).normalizer
        endpoint = translate(point, normalizer) if point else None
        limit = compute_limit(normalizer, translate(tree, normalizer), name, endpoint, side, length)
        if not isinstance(limit, Term):
            return INFINITY if limit > 0 else MINUS_INFINITY
        leaves = {get_opaque_name(leaf): leaf for leaf in get_scalar_leaves(relation)}
        if not limit.variables <= leaves.keys() - {name}:
            raise NotApplicableError("the limit is not a function of the parameters")
        value = substitute(build_expression(limit), leaves)
        self.require(call("==", value, value))
        return value

    def get_finite_limit(
        self, tree: Expression, side: int, length: int, field: Field, lemmas: Sequence[Lemma]
    ) -> Expression:
        limit = self.get_limit(tree, side, length, field, lemmas)
        if limit in (INFINITY, MINUS_INFINITY):
            raise NotApplicableError(f"{tree!s:.60} is unbounded at an endpoint")
        return limit

    def conclude(self, conclusion: Expression) -> list[Goal]:
        return [*self.subgoals, self.goal.assume(conclusion)]


def apply_antiderivative(
    goal: Goal,
    field: Field,
    node: Expression,
    antiderivative: Expression,
    sign: Literal[-1, 0, 1],
    lengths: tuple[int, int],
    lemmas: list[Lemma],
) -> list[Goal]:
    """The fundamental theorem of calculus (Rudin, Real and Complex Analysis, 7.21).

    The convergence is absolute because the integrand has one `sign`, or with 0 is known to be.
    """
    interval = OpenRange(goal, node, ["integral"], antiderivative)
    x, tree = interval.x, interval.rename(antiderivative)
    interval.require(call("==", call("diff", tree, x, 1, x), interval.body))
    interval.require(interval.body * sign >= 0 if sign else call("==", node, node))
    pairs = zip((-1, 1), lengths, strict=True)
    low, high = (interval.get_finite_limit(tree, *pair, field, lemmas) for pair in pairs)
    return interval.conclude(call("==", node, high - low))


def show_convergence(
    goal: Goal,
    field: Field,
    node: Expression,
    exponents: tuple[Expression, Expression],
    lengths: tuple[int, int],
    lemmas: list[Lemma],
) -> list[Goal]:
    """The limit comparison test of a continuous integrand with a power, at each endpoint."""
    interval = OpenRange(goal, node, ["integral"], *exponents)
    x, body = interval.x, interval.body
    for condition in (call("==", body, body), *list_continuity_conditions(body, x.name)):
        interval.require(condition)
    for side, exponent, length in zip((-1, 1), exponents, lengths, strict=True):
        point = interval.endpoints.get(side)
        interval.require(exponent < 1 if point else exponent > 1)
        distance = (point - x if point else x) * side
        interval.get_finite_limit(body * distance**exponent, side, length, field, lemmas)
    return interval.conclude(call("==", node, node))


def change_variable(
    goal: Goal,
    field: Field,
    node: Expression,
    target: Expression,
    mapping: Expression,
    sign: Literal[-1, 1],
    lengths: tuple[int, int],
    lemmas: list[Lemma],
) -> list[Goal]:
    """A strictly monotone `mapping` turns the integral into `target` (Rudin, 7.26)."""
    if target.head != "integral":
        raise NotApplicableError(f"{target!s:.60} is not an integral")
    interval = OpenRange(goal, node, ["integral"], target, mapping)
    x, tree = interval.x, interval.rename(mapping)
    slope = call("diff", tree, x, 1, x) * sign
    interval.require(call("==", target, target))
    interval.require(slope > 0)
    interval.require(call("==", interval.body, instantiate_body(target, tree) * slope))
    for side, length, image in zip((-1, 1), lengths, target.arguments[2:][::sign], strict=True):
        if (limit := interval.get_limit(tree, side, length, field, lemmas)) is not image:
            interval.require(call("==", limit, image))
    return interval.conclude(call("==", node, target))


def approach_extremum(
    goal: Goal,
    field: Field,
    node: Expression,
    side: Literal[-1, 1],
    length: int,
    lemmas: list[Lemma],
) -> list[Goal]:
    """A supremum is at least, and an infimum at most, the body's limit at an endpoint."""
    interval = OpenRange(goal, node, ["sup", "inf"])
    interval.require(call("==", node, node))
    limit = interval.get_finite_limit(interval.body, side, length, field, lemmas)
    return interval.conclude(node >= limit if node.head == "sup" else node <= limit)

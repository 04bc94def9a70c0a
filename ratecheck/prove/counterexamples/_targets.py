"""What a search tries to violate: the statement's relations, and the conditions of definedness."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from ratecheck.evaluation import Box, enclose
from ratecheck.expressions import (
    BINDERS,
    COMPARISON_SIGNS,
    COMPARISONS,
    PI,
    PROBABILITY_OPERATORS,
    Expression,
    Problem,
    call,
    get_conjuncts,
    get_requirements,
    number,
)
from ratecheck.prove.counterexamples._points import ExactPoint

AGREEMENT_DIGITS = 12
_NONELEMENTARY = BINDERS | PROBABILITY_OPERATORS | {"KL", "TV"}


@dataclass(eq=False)
class Target:
    """A relation, and what the search has observed of it.

    With a `guarded` node, the relation is not part of the statement: it only guides the search to
    points at which that node may be undefined.
    """

    relation: Expression
    guarded: Expression | None = None
    passed: set[int] = field(default_factory=set)
    """A hash of each distinct point of the domain at which it was decided to hold."""
    undecided: dict[int, ExactPoint] = field(default_factory=dict)
    agreements: set[int] = field(default_factory=set)
    """Points at which the sides of an equation with a binder agree to `AGREEMENT_DIGITS`.

    No precision and no algebra can decide such an equation where it holds.
    """
    signs: set[int] = field(default_factory=set)
    """The signs that `signed_factor` has taken."""
    has_negative_base: bool = False
    rejection_count: int = 0
    """The apparent violations that the checker did not accept."""

    @functools.cached_property
    def sides(self) -> tuple[Expression, Expression]:
        """The sides, with the one that is claimed to be larger first."""
        left, right = self.relation.arguments
        return (right, left) if self.relation.head in ("<", "<=") else (left, right)

    @functools.cached_property
    def difference(self) -> Expression:
        """The larger side minus the smaller one."""
        larger, smaller = self.sides
        return larger if smaller.rational == 0 else larger - smaller

    @functools.cached_property
    def operator(self) -> str:
        """How `difference` is claimed to compare with 0."""
        return self.relation.head.replace("<", ">")

    @functools.cached_property
    def allowed_signs(self) -> frozenset[int]:
        """The signs of `difference` at which the relation holds."""
        return COMPARISON_SIGNS[self.operator]

    @functools.cached_property
    def signed_factor(self) -> Expression | None:
        """f for f != 0, |f| > 0 or f^2 > 0, which fail where f changes sign."""
        node = self.difference
        exponent = node.arguments[1].rational if node.head == "^" else None
        is_unsigned = node.head == "abs" or (exponent is not None and exponent % 2 == 0)
        if is_unsigned and self.operator in (">", "!="):
            return node.arguments[0]
        return node if self.operator == "!=" else None

    @functools.cached_property
    def is_elementary(self) -> bool:
        """Whether the cost of evaluating it hardly depends on the point."""
        return not any(x.head in _NONELEMENTARY or x.shape for x in self.relation.walk())

    def is_agreement(self, difference: Any, side: Any) -> bool:
        """Whether these values at a point make it one of the `agreements`."""
        is_close = abs(difference) * 10**AGREEMENT_DIGITS < abs(side)
        return bool(is_close) and self.operator == "==" and not self.is_elementary

    @property
    def is_scalar(self) -> bool:
        """Whether it compares two numbers."""
        return self.relation.head in COMPARISONS and self.relation.arguments[0].is_scalar


def build_relation_targets(problem: Problem) -> list[Target]:
    """One target for each relation of a chain."""
    return [Target(relation) for relation in dict.fromkeys(get_conjuncts(problem.statement))]


def build_definedness_targets(problem: Problem, box: Box) -> list[Target]:
    """A target for each condition of definedness that does not evidently hold on `box`."""
    guards: dict[Expression, Expression] = {}
    given = set(problem.domain.hypotheses)

    def is_evident(condition: Expression) -> bool:
        if condition.head == "integer":
            return _is_integer_valued(condition.arguments[0], problem.domain.integers)
        return (
            condition in given
            or get_possible_signs(condition, box) <= (COMPARISON_SIGNS[condition.head])
        )

    for node in problem.statement.walk(enter_binders=False):
        alternatives = get_requirements(node) or [[]]
        if not any(all(map(is_evident, conditions)) for conditions in alternatives):
            for condition in _list_failure_conditions(node, problem.domain.integers):
                if condition.head != "integer" and not is_evident(condition):
                    guards.setdefault(condition, node)
    targets = [Target(condition, node) for condition, node in guards.items()]
    return [x for x in targets if x.is_scalar and not x.relation.random_variables]


def _list_failure_conditions(node: Expression, integers: frozenset[str]) -> Iterator[Expression]:
    """Conditions, of which at least one fails wherever the node is undefined."""
    alternatives = get_requirements(node) or [[]]
    if node.head == "^" and not node.shape and _is_integer_valued(node.arguments[1], integers):
        yield call("!=", node.arguments[0], 0)
    elif len(alternatives) > 1 and alternatives[-1][0].arguments[0].head == "sin":
        # The poles of the gamma function: no positive argument is one.
        argument = alternatives[-2][0].arguments[0]
        yield call("!=", call("sin", PI * call("min", argument, number(Fraction(1, 2)))), 0)
    else:
        yield from alternatives[0]


def get_possible_signs(relation: Expression, box: Box) -> frozenset[int]:
    """A superset of the signs that left - right takes on `box`."""
    left, right = relation.arguments
    if not left.is_scalar or not relation.variables <= box.keys():
        return frozenset({-1, 0, 1})
    bounds = enclose(left - right, box)
    excluded = {-1: bounds.low >= 0, 0: bounds.low > 0 or bounds.high < 0, 1: bounds.high <= 0}
    return frozenset(sign for sign, is_excluded in excluded.items() if not is_excluded)


def _is_integer_valued(node: Expression, integers: frozenset[str]) -> bool:
    if node.rational is not None:
        return node.rational.denominator == 1
    if node.head in ("+", "-", "*", "negate", "abs", "min", "max"):
        return all(_is_integer_valued(argument, integers) for argument in node.arguments)
    if node.head == "^" and (node.arguments[1].rational or -1) > 0:
        return all(_is_integer_valued(argument, integers) for argument in node.arguments)
    return node.head in ("floor", "ceil") or (node.head == "variable" and node.name in integers)

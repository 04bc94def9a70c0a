"""Limits at the endpoints of a range, and the absolute convergence of an integral."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ratecheck.certificates.goals import OpenRange
from ratecheck.certificates.series import InsufficientOrderError
from ratecheck.certificates.terms import NotApplicableError, differentiate_term
from ratecheck.expressions import Expression, call, number, substitute
from ratecheck.prove.integrals._context import (
    ZERO,
    CaseSplitError,
    TermContext,
    is_infinite,
    is_provable,
    prove_condition,
)
from ratecheck.prove.tactics import Script

_SERIES_LENGTHS = (2, 4, 8)


class RangeAnalysis:
    """The interior of a binder's range, with the variable `x`, under a script's hypotheses."""

    def __init__(self, script: Script, node: Expression) -> None:
        self.search, self.goal, self.node = script.search, script.goal, node
        self._range = OpenRange(self.goal, node, ["integral", "sup", "inf"])
        self.x, self.body, self.endpoints = self._range.x, self._range.body, self._range.endpoints
        self.interior = self._range.interior
        self.terms = TermContext(self.search, self.interior)
        self.parameters = TermContext(self.search, self.goal)

    def is_provable(self, condition: Expression) -> bool:
        """Whether it is proved on the whole interior."""
        return is_provable(self.search, self.interior, condition)

    def to_bound_variable(self, tree: Expression) -> Expression:
        """The tree in the binder's own variable, which must not be free in it."""
        bound = self.node.arguments[1]
        if bound.name in tree.variables:
            raise NotApplicableError(f"{bound.name} is both free and bound")
        return substitute(tree, {self.x.name: bound})

    def find_limit(self, tree: Expression, side: int) -> tuple[Expression, int]:
        """The limit at an endpoint, and its length. The lemmas are those of `parameters`."""
        field, subgoals = self.search.field, self._range.subgoals
        if side in self.endpoints:
            subgoals.clear()
            value = self._range.get_limit(tree, side, 0, field, ())
            if all(self.search.attempt(prove_condition, subgoal) for subgoal in subgoals):
                return value, 0
        for length in _SERIES_LENGTHS:
            with suppress(InsufficientOrderError):
                limit = self._range.get_limit(
                    tree, side, length, field, (), self.parameters.prove_fact
                )
                return limit, length
        raise NotApplicableError(f"no limit of {tree!s:.60} was found")


def require_nonempty(script: Script, node: Expression) -> None:
    """Raise CaseSplitError unless the lower endpoint is shown to be less than the upper."""
    low, high = node.arguments[2:]
    if is_infinite(low) or is_infinite(high) or is_provable(script.search, script.goal, low < high):
        return
    if script.goal.is_evident(low >= high):
        raise NotApplicableError("the range is empty")
    raise CaseSplitError(low < high)


def add_convergence(script: Script, node: Expression) -> None:
    """Assume that an integral is defined. Raises NotApplicableError if that is not proved."""
    if script.goal.is_defined(node):
        return
    require_nonempty(script, node)
    analysis = RangeAnalysis(script, node)
    exponents, lengths = zip(*(_find_exponent(analysis, side) for side in (-1, 1)), strict=True)
    arguments = {"exponents": exponents, "lengths": lengths, "lemmas": analysis.parameters.lemmas}
    script.apply("convergence", prove_condition, node=node, **arguments)


def _find_exponent(analysis: RangeAnalysis, side: int) -> tuple[Expression, int]:
    """An integrable power of the distance that bounds the integrand near the endpoint."""
    point = analysis.endpoints.get(side)
    distance = (point - analysis.x if point else analysis.x) * side
    for exponent in _iterate_exponents(analysis, side):
        with suppress(NotApplicableError):
            limit, length = analysis.find_limit(analysis.body * distance**exponent, side)
            condition = exponent < 1 if point else exponent > 1
            if not is_infinite(limit) and is_provable(analysis.search, analysis.goal, condition):
                return exponent, length
    raise NotApplicableError(f"{analysis.node!s:.60} is not shown to converge")


def _iterate_exponents(analysis: RangeAnalysis, side: int) -> Iterator[Expression]:
    point, terms = analysis.endpoints.get(side), analysis.terms
    yield from (ZERO, number(Fraction(1, 2))) if point else (number(2), number(Fraction(3, 2)))
    # If the integrand behaves as distance^s, the exponent lies halfway between -s and 1.
    body = terms.translate(analysis.body)
    slope = differentiate_term(body, analysis.x.name) / body
    elasticity = terms.build_tree(slope * terms.translate(analysis.x - (point or ZERO)))
    order, _ = analysis.find_limit(elasticity, side)
    if not is_infinite(order):
        yield call("-", 1, order) / 2

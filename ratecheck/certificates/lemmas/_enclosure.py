"""Interval arithmetic on a given bisection of a box."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import arb

from ratecheck.certificates._steps import Fact
from ratecheck.certificates.lemmas._scope import Scope
from ratecheck.certificates.terms import NotApplicableError, Term, build_expression
from ratecheck.evaluation import (
    Box,
    Interval,
    bound_below,
    compute_sign,
    enclose,
    estimate_cost,
)
from ratecheck.expressions import Expression
from ratecheck.runtime.budget import Budget

type Cut = tuple[str, int, int] | None
"""A node of a bisection in preorder: a variable and a dyadic point m*2^e, or None for a leaf."""

_MAX_EXPONENT = 10**6
_REAL_LINE = Interval(arb.neg_inf(), arb.pos_inf())


@dataclass(frozen=True)
class BoxGoal:
    """`expression` > 0 (>= 0 unless `strict`) where it is defined and no condition is negative."""

    expression: Expression
    strict: bool
    box: Box
    integers: frozenset[str]
    conditions: tuple[Expression, ...]

    def is_sufficient(self, lower_bound: arb) -> bool:
        return bool(lower_bound > 0 or (lower_bound >= 0 and not self.strict))

    def check_leaf(self, box: Box, budget: Budget) -> tuple[bool, arb, str]:
        """Whether the goal holds on the box, a lower bound, and the variable that costs most."""
        cost = estimate_cost(self.expression)
        budget.spend(1 + cost / 3)
        is_empty = any(side.low > side.high for side in box.values())
        if is_empty or any(enclose(condition, box).high < 0 for condition in self.conditions):
            return True, arb.pos_inf(), ""
        low = enclose(self.expression, box).low
        if self.is_sufficient(low) or not box:
            return self.is_sufficient(low), low, ""
        budget.spend(cost * (1 + len(box)) / 3)
        if all(name in self.integers and side.low == side.high for name, side in box.items()):
            point = {name: side.low.fmpq() for name, side in box.items()}
            sign = compute_sign(self.expression, point, budget)
            return sign is not None and self.is_sufficient(arb(sign)), low, ""
        better, name = bound_below(self.expression, box)
        return self.is_sufficient(better), max(low, better), name

    def bisect(self, box: Box, cut: tuple[str, int, int]) -> Iterator[Box]:
        """The two parts of the box, the lower first."""
        name, mantissa, exponent = cut
        side, point = box[name], arb((mantissa, exponent))
        if abs(exponent) > _MAX_EXPONENT or not (
            point.is_exact() and side.low <= point <= side.high
        ):
            raise NotApplicableError("a cut is outside its box")
        start = point
        if name in self.integers:
            point, start = point.floor().upper(), (point.floor() + 1).lower()
        yield {**box, name: Interval(side.low, point)}
        yield {**box, name: Interval(start, side.high)}

    def check(self, cuts: Sequence[Cut], budget: Budget) -> None:
        """Raise NotApplicableError unless the goal holds on each leaf of the bisection."""
        stack = [self.box]
        for cut in cuts:
            box = stack.pop()
            if cut:
                stack += reversed(list(self.bisect(box, cut)))
            elif not self.check_leaf(box, budget)[0]:
                raise NotApplicableError("an enclosure does not have the right sign")
        if stack:
            raise NotApplicableError("the bisection is incomplete")


def build_box_goal(expression: Expression, strict: bool, context: Sequence[Fact]) -> BoxGoal:
    """The goal on a box that holds the context. What the box does not imply is a condition."""
    facts = [fact for fact in context if fact.relation != "!=" and fact.term.variables]
    integers = frozenset(x.name for f in facts if f.relation == "integer" if (x := f.term.atom))
    signed = [f.term for f in facts if f.relation != "integer"]
    signed += [-fact.term for fact in facts if fact.relation == "=="]
    bounds = [(term, bound) for term in signed for bound in _solve_for_variables(term)]
    simple = {term for term, (_, _, endpoint) in bounds if not endpoint.variables}
    conditions = tuple(build_expression(term) for term in signed if term not in simple)
    names = expression.variables.union(*(condition.variables for condition in conditions))
    box = dict.fromkeys(sorted(names.union(*(term.variables for term in signed))), _REAL_LINE)
    for _ in range(len(box) if conditions else 1):
        for _, (name, side, endpoint) in bounds:
            (low, high), limit = box[name], enclose(endpoint, box)
            low, high = (max(low, limit.low), high) if side < 0 else (low, min(high, limit.high))
            if name in integers:
                low = low.ceil().lower() if low.is_finite() else low
                high = high.floor().upper() if high.is_finite() else high
            # An empty side would make later enclosures meaningless, and leaving it wide is sound.
            box[name] = Interval(low, high) if low <= high else box[name]
    return BoxGoal(expression, strict, {n: box[n] for n in sorted(names)}, integers, conditions)


def _solve_for_variables(term: Term) -> Iterator[tuple[str, int, Expression]]:
    """term >= 0 as a lower (side -1) or an upper (1) bound on a variable in which it is linear."""
    for atom in term.atoms:
        if atom.kind == "variable" and len(parts := term.get_coefficients(atom)) == 2:
            slope = (parts[1] / term.denominator).rational
            if slope and atom.name not in (endpoint := atom.term - term / slope).variables:
                yield atom.name, -1 if slope > 0 else 1, build_expression(endpoint)


def enclose_term(scope: Scope, fact: Fact, cuts: list[Cut]) -> None:
    """The term is enclosed on the right side of 0 on each leaf of the bisection."""
    strict = fact.relation != ">="
    build_box_goal(build_expression(fact.term), strict, scope.context).check(
        cuts, scope.field.budget
    )
    scope.record(Fact(fact.term, ">" if strict else ">="))

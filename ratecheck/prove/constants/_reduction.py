"""An elementary condition that implies a comparison of sums, integrals or expectations."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, get_scalar_leaves, replace_subtree
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.errors import InputError
from ratecheck.expressions import (
    DISTRIBUTIONS,
    INFINITY,
    Expression,
    call,
    instantiate_body,
    number,
)
from ratecheck.prove.constants._closed_forms import find_closed_form, simplify_summand
from ratecheck.prove.constants._values import find_simplest_fraction, fold_literals
from ratecheck.prove.counterexamples import compute_value
from ratecheck.prove.tactics import Script, Search

_FIT_GRID = (4, 16, 64, 256, 1024, 4096)
_FIT_WORK = 30_000
_BOUND_WORK = 30_000
_LOGARITHM_EXPONENTS = [Fraction(k, 2) for k in (0, 2, 1, 4, -2, -1)]
_MAX_FIT_ERROR = 0.1
_MAX_NODES = 8


@dataclass(frozen=True)
class _Replacement:
    """`step` proves the `goal`, which compares an opaque subtree with a simpler tree."""

    goal: Goal
    step: Step


class Reduction:
    """`condition` is the conclusion of a goal, with closed forms or bounds for opaque subtrees.

    The goal's variables are the `parameter` of a path and the constants.
    """

    def __init__(self, search: Search, goal: Goal, parameter: Expression) -> None:
        self.condition = goal.conclusion
        self._search, self._goal, self._parameter = search, goal, parameter
        self._replacements: list[_Replacement] = []
        skipped: set[Expression] = set()
        for _ in range(_MAX_NODES):
            leaves = get_scalar_leaves(self.condition)
            node = next((x for x in leaves if x.head != "variable" and x not in skipped), None)
            if node and not self._replace_node(node):
                skipped.add(node)

    def prove(self, search: Search, goal: Goal) -> Step:
        """A tactic for the goal, once `condition` is among its hypotheses."""
        script = Script(search, goal)
        for entry in self._replacements:
            fact, hypotheses = entry.goal.conclusion, list(entry.goal.hypotheses)
            arguments = {"hypotheses": hypotheses, "conclusion": fact, "values": {}}
            script.apply("generalize", lambda *_, step=entry.step: step, **arguments)
            if fact.head == "==":
                script.apply("rewrite", old=fact.arguments[0], new=fact.arguments[1])
        return script.finish()

    def _replace_node(self, node: Expression) -> bool:
        hypotheses = (x for x in self._goal.hypotheses if x.variables <= node.variables)
        context = Goal(tuple(hypotheses), call("==", node, node))
        value = find_closed_form(self._search, context, node)
        is_simple = value and all(map(is_elementary, value.walk()))
        if node.head == "P" and not is_simple and self._is_increasing(node):
            with suppress(NotApplicableError, InputError):
                return self._record_fact(*_prove_tail_minorant(self._search, context, node))
        equations = [call("==", node, value)] if value else []
        for fact in itertools.chain(equations, self._iterate_bounds(context, node)):
            if step := prove_with_work_limit(
                self._search, context.with_conclusion(fact), _BOUND_WORK
            ):
                return self._record_fact(context.with_conclusion(fact), step)
        return False

    def _record_fact(self, goal: Goal, step: Step) -> bool:
        self._replacements.append(_Replacement(goal, step))
        self.condition = replace_subtree(self.condition, *goal.conclusion.arguments)
        return True

    def _iterate_bounds(self, context: Goal, node: Expression) -> Iterator[Expression]:
        """Conjectured bounds of the node's order, on the side that the condition needs."""
        if node.variables - {self._parameter.name} or self.condition.head in ("==", "!="):
            return
        is_lower = self._is_increasing(node)
        bounds = itertools.chain(
            self._iterate_integral_bounds(context, node, is_lower=is_lower),
            self._iterate_fitted_bounds(node, is_lower=is_lower),
        )
        yield from (node >= x if is_lower else node <= x for x in bounds)

    def _iterate_integral_bounds(
        self, context: Goal, node: Expression, *, is_lower: bool
    ) -> Iterator[Expression]:
        """The bounds that hold for a sum of decreasing terms."""
        if node.head == "sum":
            body, k, low, high = (node := simplify_summand(self._search, context, node)).arguments
            end = high + 1 if is_lower and high is not INFINITY else high
            if value := find_closed_form(
                self._search, context, call("integral", body, k, low, end)
            ):
                yield value if is_lower else value + instantiate_body(node, low)

    def _iterate_fitted_bounds(self, node: Expression, *, is_lower: bool) -> Iterator[Expression]:
        s, budget, logarithms = self._parameter, self._search.budget, dict[int, float]()
        with budget.limit_work(_FIT_WORK), suppress(InputError):
            for x in _FIT_GRID:
                value = arb(compute_value(node, {s.name: fmpq(x)}, budget, 64))
                if not value > 0:
                    return
                logarithms[x] = float(value.log())
        if len(logarithms) < 3 or not (fit := _fit_order(logarithms, s)):
            return
        order, factors = fit
        for slack in (2, 8):
            yield _scale_order(order, min(factors) / slack if is_lower else max(factors) * slack)

    def _is_increasing(self, node: Expression) -> bool:
        """Whether a greater value of the node favors the condition, at one typical point."""
        left, right = self.condition.arguments
        margin = left - right if ">" in self.condition.head else right - left
        for leaf in get_scalar_leaves(self.condition):
            if leaf.head != "variable" and leaf is not node:
                margin = replace_subtree(margin, leaf, number(2))
        high, low = (replace_subtree(margin, node, number(x)) for x in (3, 2))
        point = dict.fromkeys(margin.variables, fmpq(5))
        with suppress(InputError):
            return not compute_value(high - low, point, self._search.budget) < 0
        return True


def _prove_tail_minorant(search: Search, context: Goal, node: Expression) -> tuple[Goal, Step]:
    """An upper tail is at least the mass or the density just beyond its threshold."""
    [event] = node.arguments
    side, threshold = event.arguments[0], event.arguments[-1]
    x = side.arguments[0] if side.head == "abs" else side
    if event.head != ">=" or x.head != "random" or threshold.random_variables:
        raise NotApplicableError(f"{node!s:.60} is not an upper tail")
    family, parameters = x.arguments[0].head, x.arguments[0].arguments
    entry, values = DISTRIBUTIONS[family], dict(zip("ab", parameters, strict=False))
    if not entry.is_discrete and entry.support(*parameters)[1] is not INFINITY:
        raise NotApplicableError(f"{family} has a bounded support")
    point = threshold + 1
    if entry.is_discrete:
        point = _round_threshold(search, context, threshold)
    bound = entry.density(point, *parameters)
    values |= {"t": point, "u": threshold} if entry.is_discrete else {"t": threshold, "r": bound}
    script = Script(search, goal := context.with_conclusion(node >= bound))
    script.cite(f"{family} tail minorant", None, X=x, **values)
    return goal, script.finish()


def _round_threshold(search: Search, context: Goal, threshold: Expression) -> Expression:
    """The ceiling of the threshold, in its simplest form."""
    if search.prove_scalar(context.with_conclusion(call("integer", threshold))):
        return threshold
    ceiling = call("ceil", threshold)
    points = (dict.fromkeys(threshold.variables, fmpq(x)) for x in _FIT_GRID)
    first, *others = (compute_value(ceiling, point, search.budget) for point in points)
    is_constant = isinstance(first, fmpq) and all(x == first for x in others)
    return number(int(first)) if is_constant else ceiling


def prove_with_work_limit(search: Search, goal: Goal, work: float) -> Step | None:
    """A proof by any method, unless it takes more than `work`."""
    with search.budget.limit_work(work):
        return search.prove(goal)
    return None


def _fit_order(
    logarithms: dict[int, float], s: Expression
) -> tuple[Expression, Sequence[float]] | None:
    """The closest s^a*log(s)^b with simple exponents, and the ratio of each value to it."""
    *_, first, last = logarithms

    def compute_residual(x: int, a: Fraction, b: Fraction) -> float:
        return logarithms[x] - float(a) * math.log(x) - float(b) * math.log(math.log(x))

    def measure_error(exponents: tuple[Fraction, Fraction]) -> float:
        return abs(compute_residual(last, *exponents) - compute_residual(first, *exponents))

    slope = (logarithms[last] - logarithms[first]) / math.log(last / first)
    powers = dict.fromkeys(Fraction(round(slope * k), k) for k in (1, 2))
    a, b = min(itertools.product(powers, _LOGARITHM_EXPONENTS), key=measure_error)
    if measure_error((a, b)) > _MAX_FIT_ERROR or abs(a) > 50:
        return None
    order = _raise_power(s, a) * _raise_power(call("log", s), b)
    return order, [math.exp(compute_residual(x, a, b)) for x in logarithms]


def _raise_power(base: Expression, exponent: Fraction) -> Expression:
    simple = {0: number(1), 1: base, Fraction(1, 2): call("sqrt", base)}
    return simple.get(exponent) or base**exponent


def _scale_order(order: Expression, factor: float) -> Expression:
    simple = find_simplest_fraction(Fraction(factor) * 3 / 4, Fraction(factor) * 4 / 3)
    return fold_literals(simple * order)

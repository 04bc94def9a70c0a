"""Bounds on the sums and products in an asymptotic statement, for its series to use."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from ratecheck.certificates.goals import Enclosure, Goal, analyze_motions
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.errors import InputError
from ratecheck.expressions import INFINITY, Expression, Problem, call, canonicalize
from ratecheck.prove.sums._closed_forms import find_closed_form
from ratecheck.prove.sums._convergence import prove_convergence
from ratecheck.prove.sums._estimates import build_estimate, iterate_antidifferences
from ratecheck.prove.sums._normal_form import normalize_goal
from ratecheck.prove.sums._script import SumScript
from ratecheck.prove.tactics import Search

_START = 4
_ESTIMATE_WORK = 15_000


def find_enclosures(search: Search, problem: Problem) -> list[Enclosure]:
    """A closed form, or else two bounds, for each outermost sum or product that has them."""
    motions = analyze_motions(problem)
    enclosures = []
    for node in {canonicalize(x): x for x in _iterate_sums(problem.statement)}.values():
        conditions: list[Expression] = []
        for approach, motion in motions.by_approach.items():
            if (n := approach.variable).name in node.variables:
                conditions += [*motion.bounds, *[call("integer", n)] * motion.is_integer]
                conditions += [n >= _START] * (approach.point is INFINITY)
        with suppress(InputError, NotApplicableError):
            goal = Goal((), node > 0).assume(*motions.hypotheses, *conditions)
            low, high = _find_bounds(SumScript(search, goal), node)
            enclosures.append(Enclosure(node, low, high, tuple(dict.fromkeys(conditions))))
    return enclosures


def _iterate_sums(tree: Expression) -> Iterator[Expression]:
    if tree.head in ("sum", "product"):
        yield tree
    elif tree.is_asymptotic or tree.sort == "proposition" or is_elementary(tree):
        for argument in tree.arguments:
            yield from _iterate_sums(argument)


def _find_bounds(script: SumScript, node: Expression) -> tuple[Expression, Expression]:
    if node.head == "product":
        low, high = _find_bounds(
            script, call("sum", call("log", node.arguments[0]), *node.arguments[1:])
        )
        return call("exp", low), call("exp", high)
    local = script.fork(script.goal.with_conclusion(node > 0))
    normalize_goal(local, with_hypotheses=False)
    value = local.goal.conclusion.arguments[0]
    if not any(_iterate_sums(value)):
        return value, value
    with suppress(NotApplicableError):
        value = find_closed_form(script.fork(), node, is_special=True)
        return value, value
    if node.arguments[3] is INFINITY:
        prove_convergence(script, node)
    candidates = list(iterate_antidifferences(script, node))
    # The trapezoid and midpoint rules are closer than the integral test, which needs less.
    ordered = candidates[2:4] + candidates[:2] + candidates[5:]
    return _find_bound(script, node, ">=", ordered), _find_bound(script, node, "<=", ordered)


def _find_bound(
    script: SumScript, node: Expression, relation: str, candidates: list[Expression]
) -> Expression:
    for length, g in itertools.product((0, 1, _START - 1), candidates):
        with script.search.budget.limit_work(_ESTIMATE_WORK), suppress(NotApplicableError):
            bound, method = build_estimate(script, node, relation, g, length)
            value = bound.arguments[1]
            conclusion = node <= value if relation == "<=" else value <= node
            if script.try_method(method, script.goal.with_conclusion(conclusion)):
                # The tactic will be asked for this bound, and need not search for it again.
                script.search.field.cache["sum_method", conclusion] = method
                return value
    raise NotApplicableError(f"no bound on {node!s:.60} is found")

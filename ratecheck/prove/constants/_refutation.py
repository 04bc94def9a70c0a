"""Certify that no admissible constants suffice along a path."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ratecheck.certificates import Step, apply_rule
from ratecheck.certificates.goals import BlockArray, Claim, Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.claims import Result, Verdict
from ratecheck.expressions import (
    COMPARISONS,
    Expression,
    Problem,
    call,
    get_conjuncts,
    number,
    substitute,
    variable,
)
from ratecheck.prove.asymptotics import certify_result, prove_claim
from ratecheck.prove.constants._paths import Path, format_path, list_formulas, resolve_path
from ratecheck.prove.constants._reduction import Reduction, prove_with_work_limit
from ratecheck.prove.tactics import Search

_MIN_PARAMETER = 4
_MEMBERSHIP_WORK = 2000
_MAX_SIMPLE_SIZE = 7


def refute_along_path(
    search: Search, problem: Problem, parameter: Expression, path: Path, index: int
) -> Result | None:
    """The refutation of the relation with this `index`. May raise BudgetExceededError."""
    for variant in _iterate_variants(problem, parameter, path):
        resolved = resolve_path(variant)
        arguments = {
            "name": parameter.name,
            "values": {k: x for k, x in resolved.items() if isinstance(x, Expression)},
            "arrays": {k: tuple(x) for k, x in resolved.items() if isinstance(x, BlockArray)},
            "index": index,
        }
        tactic = functools.partial(_prove_divergence, parameter, arguments)
        if step := search.attempt(tactic, Claim(problem, "refuted")):
            return certify_result(problem, step, _report_path(problem, parameter, resolved, step))
    return None


def _iterate_variants(problem: Problem, parameter: Expression, path: Path) -> Iterator[Path]:
    """In an asymptotic statement the other variables are fixed, at functions of the constants."""
    if not problem.approach:
        yield path
        return
    large, moving = number(2), problem.approach.variable.name
    for name, bounds in problem.constants.ranges.items():
        x, is_positive = variable(name), bounds.low.rational == 0 and not bounds.low_closed
        large = large + x + 1 / x if is_positive else large + x**2
    others = {k: x for k, x in path.items() if k != moving and isinstance(x, Expression)}
    position = path[moving]
    if isinstance(position, Expression):  # No other variable moves any longer.
        path = {**path, moving: replace_subtree(position, parameter**4, parameter)}
    is_fixed = not any(parameter.name in x.variables for x in others.values())
    for value in [large] if is_fixed else [large, large**4, call("exp", large)]:
        yield {**path, **{k: substitute(x, {parameter.name: value}) for k, x in others.items()}}


def _prove_divergence(
    parameter: Expression, arguments: dict[str, Any], search: Search, claim: Claim
) -> Step | None:
    """What the pointwise methods do not prove of the domain is left to the asymptotic ones."""
    conditions = [parameter >= _MIN_PARAMETER]
    subgoals = apply_rule("path", claim, {**arguments, "conditions": conditions}, search.field)
    *memberships, violation = (x for x in subgoals if isinstance(x, Goal))
    names = {parameter.name, *claim.problem.constants.variables}
    closed = (x for x in memberships if x.conclusion.variables <= names)
    unproved = [
        x.conclusion for x in closed if not prove_with_work_limit(search, x, _MEMBERSHIP_WORK)
    ]
    conditions += (x for part in unproved for x in get_conjuncts(part) if x.head in COMPARISONS)
    reduction = Reduction(search, violation, parameter)
    arguments = {**arguments, "conditions": [*dict.fromkeys([*conditions, reduction.condition])]}
    *subgoals, last = apply_rule("path", claim, arguments, search.field)
    steps = search.require_all(subgoals, _prove_subgoal)
    return Step("path", arguments, (*steps, reduction.prove(search, last)))


def _prove_subgoal(search: Search, goal: Goal | Claim) -> Step | None:
    if isinstance(goal, Claim):
        return prove_claim(search, goal)
    # The long conditions of the path would slow the proof of a simple one.
    names = goal.conclusion.variables
    simple = [x for x in goal.hypotheses if x.variables & names and x.size <= _MAX_SIMPLE_SIZE]
    if not goal.is_evident(goal.conclusion):
        with suppress(NotApplicableError):
            return search.apply(goal, "forget", hypotheses=simple, defined=[])
    return search.prove(goal)


def _report_path(problem: Problem, parameter: Expression, path: Path, step: Step) -> Result:
    witness, names = format_path(path, problem.domain), ", ".join(problem.constants.variables)
    point = ", ".join(f"{name} = {text}" for name, text in witness.items())
    summary = f"for every {names}, it is false" + f" at {point}" * bool(point)
    condition = f"for every {names}, {step.arguments['conditions'][-1]!s:.200}"
    if any(parameter.name in x.variables for _, x in list_formulas(path)):
        summary += f" once {parameter} is large enough"
        condition += f" for all large integers {parameter}"
        witness = {"fails_as": f"{parameter} -> oo", **witness}
    return Result(Verdict.REFUTED, summary, steps=[condition], witness=witness or None)

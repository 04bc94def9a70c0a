"""Candidate values for the unspecified constants, and the verdict with one of them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from ratecheck.certificates import PRECISION, Step, apply_rule, check_certificate
from ratecheck.certificates.goals import Claim
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import (
    NotApplicableError,
    build_expression,
    is_elementary,
    translate,
)
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.evaluation import to_fraction
from ratecheck.expressions import (
    ORDERS,
    Domain,
    Expression,
    Operand,
    Problem,
    call,
    number,
    substitute,
)
from ratecheck.parsing import parse_expression
from ratecheck.prove.asymptotics import certify_result, decide_asymptotic
from ratecheck.prove.constants._closed_forms import substitute_closed_forms
from ratecheck.prove.constants._paths import Path, list_formulas
from ratecheck.prove.constants._values import fold_literals, is_admissible, substitute_constants
from ratecheck.prove.counterexamples import (
    estimate_value,
    guess_closed_form,
    solve_for,
    to_rational,
)
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.pointwise import apply_entropy_convention, decide_pointwise
from ratecheck.prove.search import create_search
from ratecheck.runtime.budget import Budget, BudgetExceededError

_ADMISSIBILITY_WORK = 20_000
_MAX_FORCING_POINTS = 3


def decide_with_values(
    problem: Problem, values: Mapping[str, Operand], work: float, deadline: float
) -> Result:
    """The verdict on the statement with `values`. A proof's certificate is for `problem` itself."""
    instance, trees = (
        substitute_constants(problem, values),
        {k: number(x) for k, x in values.items()},
    )
    is_asymptotic = problem.approach or problem.statement.is_asymptotic
    result = (decide_asymptotic if is_asymptotic else decide_pointwise)(instance, work, deadline)
    texts = {name: str(value) for name, value in trees.items()}
    assignment = ", ".join(f"{name} = {text}" for name, text in texts.items())
    evidence = {**result.evidence, "constants": texts}
    result = replace(result, summary=f"with {assignment}, {result.summary}", evidence=evidence)
    if result.verdict != Verdict.PROVED:
        return replace(result, certificate=None)
    if "convention" in evidence:
        problem = replace(problem, statement=apply_entropy_convention(problem.statement))
    search = create_search(Budget(_ADMISSIBILITY_WORK))
    search.level = LEVELS[1]
    with ctx.workprec(PRECISION), suppress(NotApplicableError, BudgetExceededError):
        arguments = {"values": trees}
        *goals, _ = apply_rule("constants", Claim(problem, "proved"), arguments, search.field)
        premises = (*search.require_all(goals), check_certificate(result.certificate).root)
        return certify_result(problem, Step("constants", arguments, premises), result)
    return Result(Verdict.INCONCLUSIVE, f"{assignment} was not shown to be admissible")


def list_forced_values(
    problem: Problem, paths: Iterable[Path], work: float, deadline: float
) -> list[dict[str, Expression]]:
    """Admissible values that an equation or a limit forces on its one constant, at fixed points."""
    statement, [name, *others] = problem.statement, problem.constants.variables
    if others or statement.head not in ("==", "~", "->") or statement.arguments[0].shape:
        return []
    moving = {x.arguments[1].name for x in statement.walk() if x.head == "limit"}
    moving |= {problem.approach.variable.name} if problem.approach else set()
    points = ({k: x for k, x in list_formulas(path) if k not in moving} for path in paths)
    fixed = (point for point in points if not any(x.variables for x in point.values()))
    values: list[Expression] = []
    for point in itertools.islice(fixed, _MAX_FORCING_POINTS):
        with suppress(InputError):
            left, right = (_drop_orders(substitute(x, point)) for x in statement.arguments)
            for root in map(fold_literals, solve_for(left - right, name)):
                values += _iterate_exact_forms(problem, root, work, deadline)
    return [{name: x} for x in dict.fromkeys(values) if is_admissible(problem.constants, {name: x})]


def _drop_orders(node: Expression) -> Expression:
    if node.head in ORDERS:
        return number(0)
    return node.with_arguments(*map(_drop_orders, node.arguments)) if node.is_asymptotic else node


def _iterate_exact_forms(
    problem: Problem, root: Expression, work: float, deadline: float
) -> Iterator[Expression]:
    if problem.approach or root.is_asymptotic:
        question = call("->" if problem.approach else "==", root, 0)
        result = decide_asymptotic(Problem(question, approach=problem.approach), work, deadline)
        text = result.evidence.get("limit") or (result.witness or {}).get("true_limit")
        if text and "oo" not in text:
            yield parse_expression(text)
    elif not root.variables:
        search = create_search(Budget(work, deadline))
        with ctx.workprec(PRECISION), suppress(NotApplicableError, BudgetExceededError):
            root = substitute_closed_forms(search, Domain(), root)
            if all(map(is_elementary, root.walk())):
                yield build_expression(translate(root, Scope(search.field).normalizer))
            elif (value := to_rational(estimate_value(root, {}, search.budget))) is not None:
                guess = guess_closed_form(value)
                yield guess if isinstance(guess, Expression) else number(to_fraction(guess))

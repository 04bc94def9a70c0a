"""Structural rules. Each returns subgoals that imply the goal, or raises NotApplicableError."""

import functools
from collections.abc import Mapping
from dataclasses import replace

from ratecheck.certificates.goals._goal import Claim, Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import (
    BINDERS,
    NEGATED_COMPARISONS,
    PROBABILITY_OPERATORS,
    Domain,
    Expression,
    Problem,
    call,
    canonicalize,
    get_conjuncts,
    get_requirements,
    instantiate_body,
    make_fresh_variable,
    substitute,
    variable,
)
lazy from ratecheck.certificates.goals._motions import list_integer_flags


def introduce_goal(claim: Claim) -> list[Goal]:
    """A statement about each point of a domain is a goal."""
    problem = claim.problem
    if claim.verdict != "proved" or problem.approach or problem.constants != Domain():
        raise NotApplicableError("the claim is not a plain statement about each point")
    return [Goal((), problem.statement).assume(*problem.domain.hypotheses)]


def choose_constants(claim: Claim, values: dict[str, Expression]) -> list[Claim | Goal]:
    """Values for the unspecified constants, which depend on no variable."""
    problem, constants = claim.problem, claim.problem.constants
    is_closed = not any(x.variables or x.random_variables for x in values.values())
    if claim.verdict != "proved" or not is_closed or values.keys() != constants.variables.keys():
        raise NotApplicableError("each unspecified constant needs a constant value")
    conditions = [substitute(part, values) for part in constants.hypotheses]
    conditions += [call("==", value, value) for value in values.values()]
    chosen = instantiate_constants(problem, values)
    is_asymptotic = problem.approach or problem.statement.is_asymptotic
    # With C = -1, C^x would restrict a real x to the integers, and so weaken the claim.
    if is_asymptotic and list_integer_flags(chosen) != list_integer_flags(problem):
        raise NotApplicableError("the values change whether a moving variable is an integer")
    return [*(Goal((), condition) for condition in conditions), Claim(chosen, "proved")]


def instantiate_constants(problem: Problem, values: Mapping[str, Expression]) -> Problem:
    """The problem with `values` for its constants, in the statement, ranges and conditions."""
    domain, approach = problem.domain, problem.approach
    mentioned = [*domain.variables.values(), *problem.premises]
    mentioned += [approach.variable, approach.point] if approach else []
    if any(part.variables & values.keys() for part in mentioned):
        raise NotApplicableError("a constant cannot be a dimension, a parameter or a limit point")
    declarations = []
    for entry in domain.declarations:
        low, high = substitute(entry.range.low, values), substitute(entry.range.high, values)
        declarations.append(replace(entry, range=replace(entry.range, low=low, high=high)))
    domain = Domain(tuple(declarations), tuple(substitute(x, values) for x in domain.conditions))
    return Problem(
        substitute(problem.statement, values), domain, approach, premises=problem.premises
    )


def use_assumption(goal: Goal) -> list[Goal]:
    """The conclusion is a hypothesis, a true condition on constants, or e == e for a defined e."""
    sides = {canonicalize(side) for side in goal.conclusion.arguments}
    if goal.conclusion.head in ("==", "<=", ">=") and len(sides) == 1:
        goal.require_defined(goal.conclusion)
    elif not goal.is_evident(goal.conclusion):
        raise NotApplicableError(f"{goal.conclusion!s:.60} is not a hypothesis")
    return []


def split_conjunction(goal: Goal) -> list[Goal]:
    """Each relation of a chain."""
    return [goal.with_conclusion(part) for part in get_conjuncts(goal.conclusion)]


def assert_propositions(goal: Goal, propositions: list[Expression]) -> list[Goal]:
    """Prove each proposition, and assume it from then on."""
    subgoals = []
    for proposition in propositions:
        subgoals.append(goal.with_conclusion(proposition))
        goal = goal.assume(proposition)
    return [*subgoals, goal]


def forget_hypotheses(
    goal: Goal, hypotheses: list[Expression], defined: list[Expression]
) -> list[Goal]:
    """Keep only these of the hypotheses, and of the trees that are evidently defined."""
    if not all(map(goal.is_evident, hypotheses)):
        raise NotApplicableError("only a hypothesis can be kept")
    goal.require_defined(*defined)
    return [Goal(tuple(hypotheses), goal.conclusion, tuple(defined))]


def split_cases(goal: Goal, condition: Expression) -> list[Goal]:
    """A defined comparison of scalars holds, or its negation does."""
    if condition.head not in NEGATED_COMPARISONS or condition.arguments[0].shape:
        raise NotApplicableError("cases need a comparison of scalars")
    goal.require_defined(condition)
    negation = call(NEGATED_COMPARISONS[condition.head], *condition.arguments)
    return [goal.assume(condition), goal.assume(negation)]


def define_nodes(goal: Goal, nodes: list[tuple[Expression, int]]) -> list[Goal]:
    """Show that each node is defined, innermost first, by the indexed alternative of its domain."""
    subgoals = []
    for node, index in nodes:
        subgoals += _get_definedness_goals(goal, node, index)
        goal = replace(goal, defined=(*goal.defined, node))
    return [*subgoals, goal]


def _get_definedness_goals(goal: Goal, node: Expression, index: int) -> list[Goal]:
    """Goals that make the node defined. Its arguments must be evidently defined."""
    subgoals = []
    if node.head in ("sum", "product"):
        _, bound, low, high = node.arguments
        goal.require_defined(low, high, *node.shape)
        k = make_fresh_variable(bound.name, goal.variables | node.variables)
        body = instantiate_body(node, k)
        inner = goal.assume(call("integer", k), k >= low, k <= high)
        subgoals.append(inner.with_conclusion(call("==", body, body)))
        conditions = [call("integer", low), call("integer", high)]
        # The body of an empty sum says nothing about the dimensions of the result.
        conditions += [rule for n in node.shape for rule in (call("integer", n), n >= 1)]
    else:
        goal.require_defined(*node.arguments)
        conditions = list((get_requirements(node) or ())[index])
    for condition in conditions:
        if not goal.is_evident(condition):
            subgoals.append(goal.with_conclusion(condition))
            goal = goal.assume(condition)
    return subgoals


def rewrite_conclusion(goal: Goal, old: Expression, new: Expression) -> list[Goal]:
    """Replace `old` by `new` in the conclusion, where a hypothesis says that they are equal."""
    if not (goal.is_evident(call("==", old, new)) or goal.is_evident(call("==", new, old))):
        raise NotApplicableError("the equation is not a hypothesis")
    return [goal.with_conclusion(replace_subtree(goal.conclusion, old, new))]


def replace_subtree(expression: Expression, old: Expression, new: Expression) -> Expression:
    """Replace each occurrence whose variables, random or not, are not bound in `expression`."""
    key, names = canonicalize(old), old.variables | new.variables
    is_random = old.random_variables or new.random_variables

    @functools.cache
    def visit_node(node: Expression) -> Expression:
        if canonicalize(node) is key:
            return new
        if node.head in ("variable", "random") or (
            is_random and node.head in PROBABILITY_OPERATORS
        ):
            return node
        if node.head in BINDERS:
            body, bound, *outer = node.arguments
            inner = body if bound.name in names else visit_node(body)
            return node.with_arguments(inner, bound, *map(visit_node, outer))
        return node.with_arguments(*map(visit_node, node.arguments))

    return visit_node(expression)


def apply_induction(goal: Goal, name: str, start: Expression) -> list[Goal]:
    """The cases n < start + 1; that the hypotheses pass to n - 1; and the step from n - 1 to n."""
    n, goal = variable(name), Goal(goal.without_outcome().hypotheses, goal.conclusion)
    parts = (*goal.hypotheses, goal.conclusion, start)
    if name in start.variables or any(
        name in part.structural_variables or part.random_variables for part in parts
    ):
        raise NotApplicableError(f"{name} is a dimension, occurs in the start, or is random")
    goal.require_defined(start)
    later, previous = goal.assume(n >= start + 1), {name: n - 1}
    inherited = [substitute(part, previous) for part in goal.hypotheses if name in part.variables]
    return [
        goal.assume(n < start + 1),
        *map(later.with_conclusion, inherited),
        later.assume(substitute(goal.conclusion, previous)),
    ]

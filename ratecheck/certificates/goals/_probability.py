"""Rules that replace an expectation, a variance or a probability in the conclusion.

Each replacement is defined only where the original is, and has the same value there.
"""

import functools
import itertools
import operator
from collections.abc import Iterator, Mapping

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.goals._logic import replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import (
    CONNECTIVES,
    NEGATED_COMPARISONS,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    make_fresh_variable,
    number,
    substitute,
    variable,
)

MAX_COMPARISONS = 5


def expand_mean(
    goal: Goal, node: Expression, constant: Expression, terms: list[tuple[Expression, Expression]]
) -> list[Goal]:
    """Linearity: E or P equals a combination of others, if that is so for every outcome.

    P is the mean of an indicator, so there is one case for each truth value of the comparisons.
    """
    means = [node, *(mean for _, mean in terms)]
    if not all(x.head in ("E", "P") and x.is_scalar for x in means) or any(
        x.random_variables or not x.is_scalar for x in (constant, *(c for c, _ in terms))
    ):
        raise NotApplicableError("linearity needs scalar means and constant coefficients")
    events = (mean.arguments[0] for mean in means if mean.head == "P")
    comparisons = list(dict.fromkeys(x for event in events for x in _iterate_comparisons(event)))
    if len(comparisons) > MAX_COMPARISONS:
        raise NotApplicableError(f"the events may have {MAX_COMPARISONS} comparisons")
    _require_consistent_names(*(mean.arguments[0] for mean in means))
    context = goal.without_outcome()
    sides = dict.fromkeys(side for comparison in comparisons for side in comparison.arguments)
    subgoals = [context.with_conclusion(call("==", side, side)) for side in sides]
    for values in itertools.product((True, False), repeat=len(comparisons)):
        case = dict(zip(comparisons, values, strict=True))
        left, *outcomes = (_get_outcome(mean, case) for mean in means)
        right = sum((c * x for (c, _), x in zip(terms, outcomes, strict=True)), constant)
        literals = (
            x if is_true else call(NEGATED_COMPARISONS[x.head], *x.arguments)
            for x, is_true in case.items()
        )
        subgoals.append(context.assume(*literals).with_conclusion(call("==", left, right)))
    return [*subgoals, _replace_node(goal, node, sum((c * x for c, x in terms), constant))]


def _iterate_comparisons(event: Expression) -> Iterator[Expression]:
    if event.head in CONNECTIVES:
        for part in event.arguments:
            yield from _iterate_comparisons(part)
    elif event.head in NEGATED_COMPARISONS and event.arguments[0].is_scalar:
        yield event
    else:
        raise NotApplicableError(f"{event!s:.60} is not a comparison of scalars")


def _get_outcome(mean: Expression, case: Mapping[Expression, bool]) -> Expression:
    def decide_event(event: Expression) -> bool:
        if event in case:
            return case[event]
        return (all if event.head == "and" else any)(map(decide_event, event.arguments))

    operand = mean.arguments[0]
    return operand if mean.head == "E" else number(int(decide_event(operand)))


def factor_mean(goal: Goal, node: Expression) -> list[Goal]:
    """E[U*V] is E[U]*E[V], and P[A and B] is P[A]*P[B], if no random variable is shared."""
    if node.head not in ("E", "P") or node.arguments[0].head not in ("*", "and"):
        raise NotApplicableError("independence applies to a product or an intersection")
    parts = node.arguments[0].arguments
    names = [x.name for part in parts for x in part.random_variables]
    if len(set(names)) < len(names):
        raise NotApplicableError("the factors share a random variable")
    product = functools.reduce(operator.mul, (call(node.head, part) for part in parts))
    return [_replace_node(goal, node, product)]


def rewrite_operand(goal: Goal, node: Expression, old: Expression, new: Expression) -> list[Goal]:
    """Replace a scalar under the operator by one that equals it for every outcome."""
    _require_consistent_names(old, new, *node.arguments)
    template, name = _build_template(node, old, new)
    equation = goal.without_outcome().with_conclusion(call("==", old, new))
    return [equation, _replace_node(goal, node, substitute(template, {name: new}))]


def change_variable(goal: Goal, node: Expression, old: Expression, new: Expression) -> list[Goal]:
    """Replace a scalar under the operator by one with the same distribution function.

    Both must be independent of the rest of the operand.
    """
    template, name = _build_template(node, old, new)
    remaining = {x.name for part in template.arguments for x in part.random_variables}
    if any(x.name in remaining for x in old.random_variables | new.random_variables):
        raise NotApplicableError(f"{old!s:.60} or {new!s:.60} depends on the rest of the operand")
    t = make_fresh_variable("t", goal.variables | old.variables | new.variables)
    equation = call("==", call("P", old <= t), call("P", new <= t))
    return [
        goal.without_outcome().with_conclusion(equation),
        _replace_node(goal, node, substitute(template, {name: new})),
    ]


def condition_mean(
    goal: Goal,
    node: Expression,
    given: Expression,
    name: str,
    value: Expression,
    support: list[Expression],
) -> list[Goal]:
    """Tonelli: the mean is that of `value` at `given`, the mean when that variable is fixed.

    The `value` and the conditions in `support` are about a new variable with this `name`.
    """
    if node.head not in ("E", "P") or not node.is_scalar or given.head != "random":
        raise NotApplicableError("conditioning needs a scalar mean and a random variable")
    if name in goal.variables or any(x.name == name for y in (node, given) for x in y.walk()):
        raise NotApplicableError(f"{name} is in use")
    [operand], context = node.arguments, goal.without_outcome()
    fixed = replace_subtree(operand, given, variable(name, *given.shape))
    if any(x.name == given.name for x in fixed.random_variables):
        raise NotApplicableError(f"an occurrence of {given.name} cannot be fixed")
    if any(
        x.head == "random" or x.head in PROBABILITY_OPERATORS
        for y in (value, *support)
        for x in y.walk()
    ):
        raise NotApplicableError("the value and the support cannot mention a random variable")
    conditions = [call("==", given, given), *(substitute(x, {name: given}) for x in support)]
    conditions += [operand >= 0] if node.head == "E" else []
    equation = call("==", node.with_arguments(fixed), value)
    return [
        *map(context.with_conclusion, conditions),
        context.assume(*support).with_conclusion(equation),
        _replace_node(goal, node, call("E", substitute(value, {name: given}))),
    ]


def _build_template(node: Expression, old: Expression, new: Expression) -> tuple[Expression, str]:
    """The node with a fresh variable for each `old` that it binds, and that variable's name."""
    is_valid = old.is_scalar and new.is_scalar and old.random_variables
    if node.head not in PROBABILITY_OPERATORS or not is_valid:
        raise NotApplicableError("a random scalar under a probability operator is required")
    used_names = {x.name for part in (node, old, new) for x in part.walk()}
    fresh = make_fresh_variable("outcome", used_names)
    operands = (replace_subtree(operand, old, fresh) for operand in node.arguments)
    return node.with_arguments(*operands), fresh.name


def _require_consistent_names(*trees: Expression) -> None:
    variables = frozenset().union(*(tree.random_variables for tree in trees))
    if len({x.name for x in variables}) < len(variables):
        raise NotApplicableError("a name has two distributions")


def _replace_node(goal: Goal, node: Expression, value: Expression) -> Goal:
    return goal.with_conclusion(replace_subtree(goal.conclusion, node, value))

"""Closed forms of sums, integrals and expectations, by the methods of their subjects."""

from contextlib import suppress

from ratecheck.certificates.goals import Goal, get_scalar_leaves, replace_subtree
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.errors import InputError
from ratecheck.expressions import (
    INFINITY,
    Domain,
    Expression,
    call,
)
from ratecheck.prove.tactics import Script, Search
from ratecheck.runtime.budget import BudgetExceededError
lazy from ratecheck.prove.integrals import add_value
lazy from ratecheck.prove.probability import compute_closed_form
lazy from ratecheck.prove.sums import add_closed_form

_CLOSED_FORM_WORK = 10_000


def find_closed_form(search: Search, goal: Goal, node: Expression) -> Expression | None:
    """The value of an opaque subtree under the goal's hypotheses, by the methods of its subject."""
    script = Script(search, goal)
    with suppress(NotApplicableError, InputError), search.budget.limit_work(_CLOSED_FORM_WORK):
        if node.head == "sum":
            return add_closed_form(script, simplify_summand(search, goal, node), is_special=True)
        if node.head in ("integral", "sup", "inf", "diff"):
            return add_value(script, node)
        if node.head in ("E", "Var", "Cov", "P", "KL", "TV"):
            return compute_closed_form(search, goal, node)
    return None


def simplify_summand(search: Search, goal: Goal, node: Expression) -> Expression:
    """The sum with closed forms for the opaque subtrees of its terms."""
    body, k, low, high = node.arguments
    inner = goal.assume(call("integer", k), k >= low, *[k <= high] * (high is not INFINITY))
    for leaf in get_scalar_leaves(body >= 0):
        if value := find_closed_form(search, inner, leaf):
            body = replace_subtree(body, leaf, value)
    return node.with_arguments(body, k, low, high)


def substitute_closed_forms(search: Search, domain: Domain, relation: Expression) -> Expression:
    """The relation with each elementary closed form that holds on the whole domain."""
    goal = Goal((), call("==", 0, 0)).assume(*domain.hypotheses)
    for node in list(relation.walk(enter_binders=False)):
        if node.is_scalar and not any(x.head == "variable" and x.shape for x in node.walk()):
            with suppress(BudgetExceededError):
                value = find_closed_form(search, goal, node)
                if value and all(map(is_elementary, value.walk())):
                    relation = replace_subtree(relation, node, value)
    return relation

"""Induction on the upper endpoint of sums and products."""

import functools
from collections.abc import Sequence

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import (
    INFINITY,
    Expression,
    call,
    make_fresh_variable,
    number,
    variable,
)
from ratecheck.prove.sums._algebra import get_extremum_name, is_entry
from ratecheck.prove.sums._normal_form import normalize_goal
from ratecheck.prove.sums._script import Method, SumScript

_START_OFFSETS = (0, 3)


def prove_by_induction(script: SumScript, hypotheses: Sequence[Expression]) -> Step | None:
    """Finish by induction from the `hypotheses` alone. A dimension stays, as a bound."""
    leaves = [x for x in script.list_leaves() if x.head in ("sum", "product")]
    ends = (leaf.arguments[3] for leaf in leaves if leaf.arguments[3] is not INFINITY)
    for name in sorted(frozenset[str]().union(*(end.variables for end in ends))):
        is_dimension = name in script.goal.conclusion.structural_variables
        for offset in _START_OFFSETS[: 1 if is_dimension else None]:
            with script.begin_transaction():
                _apply_induction(script, variable(name), hypotheses, offset)
                return script.close()
    return None


def is_sequential(node: Expression) -> bool:
    """Whether it is a product, or a sum whose terms are not each a function of one entry."""
    if node.head != "sum":
        return node.head == "product"
    body, k = node.arguments[:2]
    inner = [x for x in body.walk() if k.name in x.variables]
    indices = {x.arguments[1] for x in inner if is_entry(x)}
    return indices != {k} or any(x.head in ("sum", "product") for x in inner)


def _apply_induction(
    script: SumScript, n: Expression, hypotheses: Sequence[Expression], offset: int
) -> None:
    conclusion, values = script.goal.conclusion, {}
    bounds = [x for x in hypotheses if x.head in (">=", ">") and x.arguments[0] is n]
    if not bounds:
        raise NotApplicableError(f"{n} has no lower bound")
    bound = max(bounds, key=lambda x: x.arguments[1].rational or 0)
    start = script.algebra.simplify(bound.arguments[1] + (bound.head == ">"))
    parts = (conclusion, *hypotheses)
    if any(n.name in part.structural_variables or part.random_variables for part in parts):
        m = make_fresh_variable("m", script.goal.variables | {x.name for x in conclusion.walk()})
        hypotheses = [x for x in hypotheses if not x.random_variables]
        hypotheses += [call("integer", m), m >= start, m <= n]
        conclusion, values, n = _replace_length(conclusion, n, m), {m.name: n}, m

    def prove_general(local: SumScript) -> Step:
        last = local.algebra.simplify(start + offset)

        def prove_case(_: object, goal: Goal) -> Step | None:
            case = SumScript(local.search, goal)
            if goal.conclusion is not conclusion:
                return case.prove_directly()
            return (
                finish_by_values(n, start, offset, _prove_step, case)
                if goal.is_evident(n < last + 1)
                else _prove_step(case)
            )

        return local.search.apply(local.goal, "induction", prove_case, name=n.name, start=last)

    def prove_subgoal(_: object, goal: Goal) -> Step | None:
        if goal.conclusion is conclusion:
            return prove_general(SumScript(script.search, goal))
        return script.fork(goal).prove_directly()

    arguments = {"hypotheses": list(hypotheses), "conclusion": conclusion, "values": values}
    script.apply("generalize", prove_subgoal, **arguments)


def _replace_length(node: Expression, n: Expression, m: Expression) -> Expression:
    """The tree with m for n, except where n is a dimension."""
    if node is n:
        return m
    if node.shape or get_extremum_name(node):
        return node
    return node.with_arguments(*(_replace_length(x, n, m) for x in node.arguments))


def _prove_step(script: SumScript) -> Step:
    normalize_goal(script)
    return script.prove_directly()


def finish_by_values(
    n: Expression, start: Expression, offset: int, method: Method, script: SumScript
) -> Step:
    """Finish by `method` in each of the cases from n == start to n == start + offset."""
    value = script.algebra.simplify(start + number(offset))

    def prove_at_value(local: SumScript) -> Step | None:
        local.establish_fact(call("==", n, value))
        local.apply("rewrite", old=n, new=value)
        return method(local)

    if not offset:
        return script.finish(script.make_tactic(prove_at_value))
    earlier = functools.partial(finish_by_values, n, start, offset - 1, method)
    return script.finish_by_cases(n >= value, prove_at_value, earlier)

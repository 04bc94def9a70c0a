"""The entry tactic: replace each derivative, integral and extremum by its value, or bound it."""

import functools
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import (
    Goal,
    get_scalar_leaves,
    is_scalar_condition,
    replace_subtree,
)
from ratecheck.certificates.terms import NotApplicableError, differentiate_term, get_opaque_name
from ratecheck.errors import InputError
from ratecheck.expressions import (
    Expression,
    call,
    canonicalize,
    instantiate_body,
    make_fresh_variable,
)
from ratecheck.prove.integrals._comparison import add_integral_bound, add_integral_identity
from ratecheck.prove.integrals._context import (
    CaseSplitError,
    TermContext,
    add_derivative_value,
    list_nodes,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis, add_convergence
from ratecheck.prove.integrals._extrema import (
    add_extremum_bound,
    add_extremum_member,
    add_extremum_value,
)
from ratecheck.prove.integrals._integration import (
    add_equal_integral,
    add_integral_value,
    add_linear_combination,
)
from ratecheck.prove.integrals._parameters import iterate_representations
from ratecheck.prove.tactics import Script, Search

_MAX_CASE_DEPTH = 6
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def prove_calculus(search: Search, goal: Goal, depth: int = 0) -> Step | None:
    """Prove a comparison of scalars that has a derivative, an integral or an extremum."""
    if not (is_scalar_condition(goal.conclusion) and list_nodes(goal.conclusion)):
        return None
    methods = (
        _prove_by_extremum_bound,
        _prove_by_member_point,
        _prove_by_values,
        _prove_by_evaluation,
    )
    conditions = set()
    for method in (*methods, _prove_by_integrands, _prove_by_parameter):
        try:
            return method(Script(search, goal))
        except CaseSplitError as error:
            condition = error.condition
        except NotApplicableError, InputError:
            continue
        if depth < _MAX_CASE_DEPTH and condition not in conditions:
            conditions.add(condition)
            with suppress(NotApplicableError):
                script = Script(search, goal)
                prove_case = functools.partial(prove_calculus, depth=depth + 1)
                script.define(condition)
                script.apply("cases", prove_case, condition=condition)
                return script.finish(prove_case)
    return None


def add_value(script: Script, node: Expression) -> Expression:
    """Assume that a `diff`, `integral`, `sup` or `inf` equals a closed form, and return the form.

    Raises NotApplicableError unless one form is proved for all values of the parameters.
    """
    try:
        return _add_value(script, node)
    except CaseSplitError as error:
        if script.goal.is_evident(error.condition):
            raise
        value = add_value(Script(script.search, script.goal.assume(error.condition)), node)
    script.establish_fact(call("==", node, value), prove_calculus)
    return value


def _add_value(script: Script, node: Expression) -> Expression:
    """As `add_value`, but it raises CaseSplitError where the form depends on the parameters."""
    if node.head == "diff":
        return add_derivative_value(script, node)
    if node.head == "integral" and not list_nodes(node.arguments[0]):
        return add_integral_value(script, node)
    analysis = RangeAnalysis(script, node)
    tree = analysis.body
    for inner in list_nodes(tree):
        value = add_value(Script(script.search, analysis.interior), inner)
        tree = replace_subtree(tree, inner, value)
    if node.head == "integral":
        return add_equal_integral(script, node, analysis.to_bound_variable(tree))
    return add_extremum_value(script, analysis, tree)


def _replace_by_values(script: Script, nodes: list[Expression]) -> None:
    for node in {canonicalize(node): node for node in nodes}.values():
        script.apply("rewrite", old=node, new=_add_value(script, node))


def _prove_by_values(script: Script) -> Step:
    conclusion = script.goal.conclusion
    if conclusion.head == "==" and len(set(map(canonicalize, conclusion.arguments))) == 1:
        with suppress(NotApplicableError):
            for node in list_nodes(conclusion, {"integral"}):
                add_convergence(script, node)
            return script.finish()
    _replace_by_values(script, list_nodes(conclusion))
    return script.finish(_prove_remainder)


def _prove_remainder(search: Search, goal: Goal) -> Step | None:
    """What remains may still have a sum or an expectation."""
    is_elementary = all(x.head == "variable" for x in get_scalar_leaves(goal.conclusion))
    return prove_condition(search, goal) or (None if is_elementary else search.prove(goal))


def _solve_for(script: Script, nodes: list[Expression]) -> tuple[list[Expression], str, Expression]:
    """The conclusion as a relation between a weighted sum of the nodes and a bound.

    The first weight is 1. Returns the weights, the relation and the bound.
    """
    conclusion, context = script.goal.conclusion, TermContext(script.search, script.goal)
    if conclusion.head not in _REVERSED:
        raise NotApplicableError("the conclusion is not a comparison")
    rest = context.translate(conclusion.arguments[0] - conclusion.arguments[1])
    names = [get_opaque_name(node) for node in nodes]
    slopes = [differentiate_term(rest, name) for name in names]
    for slope, node in zip(slopes, nodes, strict=True):
        rest -= slope * context.translate(node)
    sign = context.get_sign(slopes[0])
    if not sign or any(term.variables.intersection(names) for term in (rest, *slopes)):
        raise NotApplicableError("the conclusion is not linear, with a slope of one sign")
    relation = conclusion.head if sign > 0 else _REVERSED[conclusion.head]
    weights = [context.build_tree(slope / slopes[0]) for slope in slopes]
    is_solved = len(nodes) == 1 and nodes[0] in conclusion.arguments
    others = [side for side in conclusion.arguments if is_solved and not list_nodes(side)]
    return weights, relation, others[0] if others else context.build_tree(-rest / slopes[0])


def _prove_by_extremum_bound(script: Script) -> Step:
    """An upper bound on a supremum needs no value."""
    node, relation, bound = _solve_for_extremum(script)
    if relation != ("<=" if node.head == "sup" else ">="):
        raise NotApplicableError("the conclusion needs more than a bound on the body")
    add_extremum_bound(script, node, bound)
    return script.finish(prove_condition)


def _solve_for_extremum(script: Script) -> tuple[Expression, str, Expression]:
    nodes = list_nodes(script.goal.conclusion)
    if len(nodes) != 1 or nodes[0].head not in ("sup", "inf"):
        raise NotApplicableError("the conclusion is not about one extremum")
    return nodes[0], *_solve_for(script, nodes)[1:]


def _prove_by_member_point(script: Script) -> Step:
    """A lower bound on a supremum needs one point, and any upper bound."""
    node, relation, bound = _solve_for_extremum(script)
    if relation[0] != (">" if node.head == "sup" else "<"):
        raise NotApplicableError("one point does not give the conclusion")
    add_extremum_member(script, node, relation, bound)
    return script.finish(prove_condition)


def _prove_by_evaluation(script: Script) -> Step:
    search, goal = script.search, script.goal
    if goal.conclusion.head != "==":
        with search.budget.limit_work(2 * search.level.algebra_work):
            return search.apply(goal, "evaluate")
    raise NotApplicableError("enclosures do not show the conclusion")


def _prove_by_parameter(script: Script) -> Step:
    """Write an integrand as an integral in one of its parameters, and swap the two."""
    for node in list_nodes(script.goal.conclusion, {"integral"})[:1]:
        for representation in iterate_representations(script, node):
            with suppress(InputError):
                try:
                    value = _add_value(script, representation.swapped_integral)
                except CaseSplitError:
                    raise
                except NotApplicableError:
                    continue
                script.apply("rewrite", old=node, new=representation.add_value(script, value))
                return script.finish(_prove_remainder)
    raise NotApplicableError("no parameter gives a double integral with a closed form")


def _prove_by_integrands(script: Script) -> Step:
    """Merge the integrals over one range, and evaluate or bound the result."""
    integrals = list_nodes(script.goal.conclusion, {"integral"})
    if not integrals:
        raise NotApplicableError("the conclusion has no integral")
    endpoints = integrals[0].arguments[2:]
    nodes = list({canonicalize(x): x for x in integrals if x.arguments[2:] == endpoints}.values())
    others = set(list_nodes(script.goal.conclusion)) - set(integrals)
    others |= {node for node in integrals if node.arguments[2:] != endpoints}
    _replace_by_values(script, sorted(others, key=str))
    conclusion, node = script.goal.conclusion, nodes[0]
    if conclusion.head in ("<", "<=") and conclusion.arguments[0] is call("abs", node):
        bound = conclusion.arguments[1]
        add_integral_bound(script, node, conclusion.head, bound)
        add_integral_bound(script, node, _REVERSED[conclusion.head], -bound)
        return script.finish(prove_condition)
    weights, relation, bound = _solve_for(script, nodes)
    if len(nodes) == 1:
        if relation in ("==", "!="):
            script.apply("rewrite", old=node, new=add_integral_identity(script, node, bound))
        else:
            add_integral_bound(script, node, relation, bound)
        return script.finish(prove_condition)
    x = make_fresh_variable("x", script.goal.variables)
    parts = [z.with_arguments(instantiate_body(z, x), x, *endpoints) for z in nodes]
    for part in parts:
        add_convergence(script, part)
    total, combination = add_linear_combination(script, list(zip(weights, parts, strict=True)))
    script.establish_fact(
        call(relation, combination, bound), functools.partial(_prove_merged, total)
    )
    return script.finish(prove_condition)


def _prove_merged(total: Expression, search: Search, goal: Goal) -> Step:
    script = Script(search, goal)
    script.apply("rewrite", old=goal.conclusion.arguments[0], new=total)
    return script.finish(prove_calculus)

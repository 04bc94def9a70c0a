"""The value of a supremum or an infimum: a bound that is attained, or approached at infinity."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError, differentiate_term
from ratecheck.expressions import (
    NEGATED_COMPARISONS,
    Expression,
    call,
    get_requirements,
    number,
    substitute,
)
from ratecheck.prove.integrals._context import (
    ZERO,
    CaseSplitError,
    TermContext,
    add_consequence,
    chain_equations,
    cite_on_range,
    is_infinite,
    is_ordered,
    is_provable,
    list_nodes,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis
from ratecheck.prove.integrals._roots import find_nonsmooth_node, find_roots, get_branches
from ratecheck.prove.tactics import Script

_MAX_BRANCHES = 16


def add_extremum_bound(script: Script, node: Expression, bound: Expression) -> None:
    """Assume an upper bound of a supremum, or a lower bound of an infimum."""
    cite_on_range(script, f"{node.head} bound", node, {"f": node.arguments[0]}, c=bound)


def add_extremum_value(script: Script, analysis: RangeAnalysis, tree: Expression) -> Expression:
    """Assume the value of an extremum whose body equals `tree`. May raise CaseSplitError."""
    search, goal, node, name = script.search, script.goal, analysis.node, analysis.x.name
    critical, kinks = _find_candidates(analysis, tree)
    endpoints = list(analysis.endpoints.values())
    defined = [x for x in critical if is_provable(search, goal, call("==", x, x))]
    values, relation = [], "<=" if node.head == "sup" else ">="
    for point in _filter_in_range(analysis, [*defined, *kinks, *endpoints] or [ZERO]):
        member, value = (substitute(body, {name: point}) for body in (analysis.body, tree))
        values.append(value)
        with suppress(NotApplicableError):
            add_extremum_bound(script, node, member)
            cite_on_range(script, f"{node.head} member", node, {"f": node.arguments[0]}, c=point)
            known = [call(relation, node, member), call(relation, member, node)]
            add_consequence(script, known, call("==", node, member))
            if member is value:
                return value
            script.establish_fact(call("==", member, value))
            return chain_equations(script, node, member, {member: value})
    for side in {-1, 1} - analysis.endpoints.keys():
        with suppress(NotApplicableError):
            value, length = analysis.find_limit(tree, side)
            if not is_infinite(value):
                add_extremum_bound(script, node, value)
                arguments = {"side": side, "length": length, "lemmas": analysis.parameters.lemmas}
                script.apply("approach", prove_condition, node=node, **arguments)
                add_consequence(script, [node <= value, node >= value], call("==", node, value))
                return value
    for point in (x for x in critical if x not in defined):
        _split_on_definedness(script, point)
    pairs = [
        *itertools.product(defined, [*endpoints, *kinks]),
        *itertools.product(kinks, endpoints),
    ]
    for first, second in (*pairs, *itertools.combinations(values, 2)):
        is_ordered(search, goal, first, second)
    raise NotApplicableError(f"no value of {node!s:.60} was found")


def add_extremum_member(script: Script, node: Expression, relation: str, bound: Expression) -> None:
    """Assume a lower bound of a supremum, or an upper bound of an infimum, from one point."""
    analysis, sign = RangeAnalysis(script, node), 1 if node.head == "sup" else -1
    x, terms, body = analysis.x, analysis.terms, analysis.body
    critical, kinks = _find_candidates(analysis, body)
    # Two summands balance at a point that is optimal up to a constant factor.
    sums = (part for part in list_nodes(body, {"+"}) if x.name in part.variables)
    differences = (terms.translate(part.arguments[0] - part.arguments[1]) for part in sums)
    balanced = [terms.build_tree(z) for y in differences for z in find_roots(terms, y, x.name)]
    grid = [number(Fraction(k, 4)) for k in range(-8, 17)]
    points = [*balanced, *critical, *kinks, *analysis.endpoints.values(), *grid]
    for point in _filter_in_range(analysis, points):
        condition = call(relation, substitute(body, {x.name: point}), bound)
        if is_provable(script.search, script.goal, condition):
            break
    else:
        raise NotApplicableError(f"no point shows the bound on {node!s:.60}")
    for limit in (ZERO, number(sign), bound + sign, bound * 2, number(100 * sign)):
        with suppress(NotApplicableError):
            if not script.goal.is_defined(node):
                add_extremum_bound(script, node, limit)
    cite_on_range(script, f"{node.head} member", node, {"f": node.arguments[0]}, c=point)
    member = condition.arguments[0]
    script.establish_fact(condition, prove_condition)
    comparison = member <= node if sign > 0 else member >= node
    add_consequence(script, [comparison, condition], call(relation, node, bound))


def _filter_in_range(analysis: RangeAnalysis, points: list[Expression]) -> Iterator[Expression]:
    for point in dict.fromkeys(points):
        bounds = (point >= x if side < 0 else point <= x for side, x in analysis.endpoints.items())
        if all(is_provable(analysis.search, analysis.goal, bound) for bound in bounds):
            yield point


def _split_on_definedness(script: Script, point: Expression) -> None:
    """Raise CaseSplitError for the first undecided condition under which the point is defined."""
    for node in point.walk(enter_binders=False):
        for condition in next(iter(get_requirements(node) or ()), ()):
            if condition.head != "integer" and not is_provable(
                script.search, script.goal, condition
            ):
                negation = call(NEGATED_COMPARISONS[condition.head], *condition.arguments)
                if is_provable(script.search, script.goal, negation):
                    return
                raise CaseSplitError(condition)


def _find_candidates(
    analysis: RangeAnalysis, tree: Expression
) -> tuple[list[Expression], list[Expression]]:
    """The critical points of each smooth branch, and the points where the branch changes."""
    name, search = analysis.x.name, analysis.search
    critical: list[Expression] = []
    kinks: list[Expression] = []
    branches = _iterate_branches(analysis.interior, tree, name)
    for goal, part, is_switch in itertools.islice(branches, 2 * _MAX_BRANCHES):
        with suppress(NotApplicableError):
            terms = TermContext(search, goal)
            term = terms.translate(part)
            roots = find_roots(terms, term if is_switch else differentiate_term(term, name), name)
            (kinks if is_switch else critical).extend(map(terms.build_tree, roots))
    defined = [x for x in kinks if is_provable(search, analysis.goal, call("==", x, x))]
    return list(dict.fromkeys(critical)), list(dict.fromkeys(defined))


def _iterate_branches(
    goal: Goal, tree: Expression, name: str
) -> Iterator[tuple[Goal, Expression, bool]]:
    """Each switch and each smooth branch, after a goal that assumes the branch's region."""
    if not (nonsmooth := find_nonsmooth_node(tree, name)):
        yield goal, tree, False
        return
    switch, *branches = get_branches(nonsmooth)
    yield goal, switch, True
    for branch, condition in zip(branches, (switch > 0, switch < 0), strict=True):
        # Only a region that is the sign of the variable is assumed, as others slow down each sign.
        region = goal.assume(condition) if switch.head == "variable" else goal
        yield from _iterate_branches(region, replace_subtree(tree, nonsmooth, branch), name)

"""Changes of variable that remove a logarithm from under another function."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ratecheck.certificates.terms import NotApplicableError, differentiate_term, substitute_atoms
from ratecheck.expressions import Expression, call, make_fresh_variable
from ratecheck.prove.integrals._context import TermContext, is_infinite, list_nodes
from ratecheck.prove.integrals._convergence import RangeAnalysis
from ratecheck.prove.integrals._roots import find_roots


def iterate_substitutions(analysis: RangeAnalysis, tree: Expression) -> Iterator[dict[str, Any]]:
    """Arguments of the rule "substitution" for the integral of `tree`, which has no kink."""
    name = analysis.x.name
    logarithms = [node for node in list_nodes(tree, {"log"}) if name in node.variables]
    roots = [node for node in list_nodes(tree, {"sqrt"}) if set(node.walk()) & set(logarithms)]
    for mapping in (*roots, *logarithms)[:2]:
        with suppress(NotApplicableError):
            yield _build_arguments(analysis, tree, mapping)


def _build_arguments(
    analysis: RangeAnalysis, tree: Expression, mapping: Expression
) -> dict[str, Any]:
    name, terms = analysis.x.name, analysis.terms
    slope = differentiate_term(terms.translate(mapping), name)
    if not (sign := terms.get_sign(slope)):
        raise NotApplicableError(f"{mapping!s:.60} is not shown to be monotone")
    limits, lengths = zip(*(analysis.find_limit(mapping, side) for side in (-1, 1)), strict=True)
    low, high = limits[::sign]
    u = make_fresh_variable("u", analysis.interior.variables | analysis.node.variables)
    bounds = [bound for end, bound in ((low, u > low), (high, u < high)) if not is_infinite(end)]
    goal = analysis.goal.assume(*bounds, *[u > 0] * (mapping.head == "sqrt"))
    context = TermContext(analysis.search, goal, [tree, mapping])
    density = terms.translate(tree) / slope * sign
    for inverse in find_roots(context, terms.translate(mapping) - context.translate(u), name):
        values = {terms.translate(analysis.x).atoms[0]: inverse}
        body = context.build_tree(substitute_atoms(density, values, context.normalizer))
        return {
            "target": call("integral", body, u, low, high),
            "mapping": analysis.to_bound_variable(mapping),
            "sign": sign,
            "lengths": lengths,
            "lemmas": analysis.parameters.lemmas,
        }
    raise NotApplicableError(f"no inverse of {mapping!s:.60} was found")

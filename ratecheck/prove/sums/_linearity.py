"""Linear combinations of sums over one range, and their signs term by term."""

from collections.abc import Sequence

from ratecheck.certificates import Step
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, call, instantiate_body
from ratecheck.prove.sums._algebra import ONE, ZERO
from ratecheck.prove.sums._script import Method, SumScript
from ratecheck.prove.tactics import add_all, multiply_all, replace_body

type Combination = Sequence[tuple[Expression, Expression]]
"""Pairs of a coefficient and a summand, in the index of the sum that they come with."""


def _build_total(node: Expression, pairs: Combination) -> Expression:
    return add_all(multiply_all([c, replace_body(node, body)]) for c, body in pairs)


def _build_summands(pairs: Combination) -> list[Expression]:
    """The partial combinations, in the form that the theorem of linearity gives them."""
    (c, first), *rest = pairs
    summands = [first] if c is ONE else [c * first + ZERO * first]
    for c, body in rest:
        summands.append(c * body + ONE * summands[-1])
    return summands


def _prove_combination(script: SumScript, node: Expression, pairs: Combination) -> Step:
    """Finish the equation between the sum of the last partial combination and the total."""
    k, summands, equations = node.arguments[1], _build_summands(pairs), []
    for index, (c, body) in enumerate(pairs):
        if index or c is not ONE:
            other, d = (summands[index - 1], ONE) if index else (body, ZERO)
            values = {"c": c, "d": d, "g": ([k.name], other)}
            equations.append(
                script.cite_for_node("{} linearity", replace_body(node, body), **values)
            )
    for equation in reversed(equations):
        script.apply("rewrite", old=equation.arguments[0], new=equation.arguments[1])
    return script.close([])


def _assume_combination(script: SumScript, node: Expression, pairs: Combination) -> Expression:
    combined = replace_body(node, _build_summands(pairs)[-1])
    equation = call("==", combined, _build_total(node, pairs))
    script.establish_by_method(equation, lambda local: _prove_combination(local, node, pairs))
    return combined


def split_sum(
    script: SumScript, node: Expression, pairs: Combination, method: Method | None = None
) -> Expression:
    """Replace the sum by a combination of sums. `method` proves the identity of the summands."""
    pairs = pairs or [(ZERO, ONE)]
    total = _build_total(node, pairs)

    def prove_equation(local: SumScript) -> Step:
        combined = _assume_combination(local, node, pairs)
        g = [node.arguments[1].name], combined.arguments[0]
        local.cite_for_node("{} congruence", node, method, g=g)
        local.apply("rewrite", old=node, new=combined)
        return local.close([])

    if total is not node:
        script.establish_by_method(call("==", node, total), prove_equation)
        script.replace(node, total)
    return total


def count_terms(script: SumScript, node: Expression) -> None:
    """Replace a sum of ones by the number of its terms."""
    script.replace(node, _cite_count(script, node).arguments[1])


def _cite_count(script: SumScript, node: Expression) -> Expression:
    return script.cite_conclusion("sum of ones", a=node.arguments[2], b=node.arguments[3])


def add_termwise_bound(
    script: SumScript,
    node: Expression,
    pairs: Combination,
    relation: str = ">=",
    method: Method | None = None,
) -> Expression:
    """Assume and return that the combination of sums over the range of `node` is >= 0 or > 0."""
    combined = replace_body(node, _build_summands(pairs)[-1])
    goal, k = script.enter_range(combined)
    goal = goal.with_conclusion(call(relation, instantiate_body(combined, k), 0))
    if not script.try_method(method or SumScript.prove_directly, goal):
        raise NotApplicableError("the inequality is not proved term by term")
    total, ones = _build_total(node, pairs), replace_body(node, ONE)
    count = node.arguments[3] - node.arguments[2] + 1 if any(x is ONE for _, x in pairs) else ones
    parts = (multiply_all([c, count if x is ONE else replace_body(node, x)]) for c, x in pairs)
    bound = call(relation, add_all(parts), 0)

    def prove_total(local: SumScript) -> Step:
        _assume_combination(local, node, pairs)
        local.cite_for_node(f"{{}} sign {relation}", combined, method)
        if combined is not total:
            local.apply("rewrite", old=total, new=combined)
        return local.close([])

    def prove_bound(local: SumScript) -> Step:
        local.establish_by_method(summed := call(relation, total, 0), prove_total)
        if count is ones:
            return local.close([])
        return local.close([summed, _cite_count(local, node)])

    script.establish_by_method(bound, prove_bound)
    return bound

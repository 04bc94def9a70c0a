"""Reduce a tree that depends on its random variables through one statistic to one variable."""

import functools
from dataclasses import replace
from typing import Any

from ratecheck.evaluation._bodies import bind_value
from ratecheck.evaluation._distributions import Distribution
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._polynomials import OUTCOME, Expander, is_euclidean_norm
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UnsupportedError,
    require,
    require_integer,
)
from ratecheck.expressions import BINDERS, COMPARISONS, CONNECTIVES, Expression, call

type Reduction = tuple[Expression, Distribution]
"""A tree in OUTCOME, and the distribution of OUTCOME."""


def reduce_to_statistic(evaluator: Evaluator, tree: Expression, point: dict[str, Any]) -> Reduction:
    """An equal tree in one variable of known distribution. Its constants are added to `point`."""
    for candidate in (tree, _subtract_random_sides(tree)) if tree.random_variables else ():
        for node in candidate.walk(enter_binders=False):
            evaluator.spend(candidate.size)
            is_statistic = node.is_scalar and node.random_variables == tree.random_variables
            if is_statistic and not replace_subtree(candidate, node, OUTCOME).random_variables:
                value, distribution = _identify_statistic(evaluator, node, point)
                return replace_subtree(candidate, node, value), distribution
    raise UnsupportedError(f"{tree!s:.60} is not a function of one random variable")


def _subtract_random_sides(tree: Expression) -> Expression:
    if tree.head in CONNECTIVES:
        return tree.with_arguments(*map(_subtract_random_sides, tree.arguments))
    if tree.head in COMPARISONS and all(x.is_scalar and x.random_variables for x in tree.arguments):
        return call(tree.head, tree.arguments[0] - tree.arguments[1], 0)
    return tree


def replace_subtree(tree: Expression, target: Expression, value: Expression) -> Expression:
    """The tree with `value` for the free occurrences of the random subtree `target`."""

    @functools.cache
    def visit_node(node: Expression) -> Expression:
        if node is target:
            return value
        if not node.random_variables:
            return node
        if node.head in BINDERS and node.arguments[1].name in target.variables:
            # The bound variable shadows that of `target` in the body, but not in the endpoints.
            return node.with_arguments(*node.arguments[:2], *map(visit_node, node.arguments[2:]))
        return node.with_arguments(*map(visit_node, node.arguments))

    return visit_node(tree)


def _identify_statistic(evaluator: Evaluator, node: Expression, point: dict[str, Any]) -> Reduction:
    operand = node.arguments[0]
    if node.head == "random":
        return OUTCOME, Distribution.from_tree(evaluator, operand, point)
    is_sample = operand.head == "random" and operand.shape and not operand.arguments[0].shape
    if node.head in ("min", "max") and is_sample:
        count = require_integer(evaluator.evaluate_finite(operand.shape[0], point))
        require(count >= 1, True)
        distribution = Distribution.from_tree(evaluator, operand.arguments[0], point)
        return OUTCOME, replace(distribution, extremum=node.head, count=count)
    copies = node.arguments
    is_copied = all(x.head == "random" and x.arguments == operand.arguments[:1] for x in copies)
    if node.head in ("min", "max") and is_copied and not operand.shape:
        distribution = Distribution.from_tree(evaluator, operand.arguments[0], point)
        return OUTCOME, replace(distribution, extremum=node.head, count=len(set(copies)))
    if is_euclidean_norm(node):
        square, distribution = _identify_statistic(evaluator, node**2, point)
        return call("sqrt", square), distribution
    offset, factor, distribution = _identify_sum(evaluator, node, point)
    value = OUTCOME if factor == 1 else bind_value(point, factor) * OUTCOME
    return value if offset == 0 else bind_value(point, offset) + value, distribution


def _identify_sum(
    evaluator: Evaluator, node: Expression, point: Point
) -> tuple[Any, Any, Distribution]:
    """The node as offset + factor*Y, where Y is a sum under which a family is closed."""
    expander = Expander(evaluator)
    [[polynomial]] = expander.expand(node, point)
    offset = polynomial.get((), ZERO)
    terms = {monomial: c for monomial, c in polynomial.items() if monomial and not c.is_zero()}
    error = UnsupportedError(f"the distribution of {node!s:.60} is not known")
    sources = [expander.sources[expander.generators[m[0]][0]] for m in terms]
    summands = [source for source in sources if source is not None]
    is_plain = all(tree is OUTCOME for _, tree in expander.generators)
    if not is_plain or len({x.family for x in summands}) != 1:
        raise error
    family, factors = summands[0].family, list(terms.values())
    if family == "Normal" and all(len(monomial) == 1 for monomial in terms):
        pairs = list(zip(factors, summands, strict=True))
        mean = sum(c * x.parameters[0] for c, x in pairs)
        variance = sum(c * c * x.parameters[1] for c, x in pairs)
        require(variance > 0)
        return offset, ONE, Distribution(evaluator, "Normal", (mean, variance))
    is_centered = family == "Normal" and all(x.parameters[0] == 0 for x in summands)
    if is_centered and all(monomial == monomial[:1] * 2 for monomial in terms):
        gammas = [(ONE / 2, 1 / (2 * x.parameters[1])) for x in summands]
        family, parameters = "Gamma", gammas
    elif all(len(monomial) == 1 for monomial in terms):
        parameters = [x.parameters for x in summands]
    else:
        raise error
    factor = factors[0]
    if not all(c == factor for c in factors[1:]):
        raise error
    if len(parameters) == 1:
        return offset, factor, Distribution(evaluator, family, parameters[0])
    if family == "Rademacher":
        binomial = Distribution(evaluator, "Binomial", (ONE * len(parameters), ONE / 2))
        return offset - factor * len(parameters), 2 * factor, binomial
    # In these families the first parameter is additive, if the others agree.
    shared = parameters[0][1:]
    if family not in ("Binomial", "Poisson", "Gamma") or any(x[1:] != shared for x in parameters):
        raise error
    total = sum(x[0] for x in parameters)
    return offset, factor, Distribution(evaluator, family, (total, *shared))

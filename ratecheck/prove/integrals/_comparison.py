"""Bounds on an integral without a usable closed form, by comparison of integrands."""

import functools
import itertools
import math
from collections.abc import Iterator
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import (
    Expression,
    call,
    differentiate,
    number,
    substitute,
)
from ratecheck.prove.integrals._context import (
    ONE,
    ZERO,
    add_consequence,
    cite_on_range,
    is_provable,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis, add_convergence, require_nonempty
from ratecheck.prove.integrals._integration import add_antiderivative, add_integral_value
from ratecheck.prove.integrals._roots import find_roots
from ratecheck.prove.tactics import Script, Search, replace_body

_MAX_CANDIDATES = 60
_TAYLOR_DEGREE = 4


def add_integral_bound(script: Script, node: Expression, relation: str, bound: Expression) -> None:
    """Assume `node relation bound`, for one of <, <=, > and >=."""
    require_nonempty(script, node)
    analysis = RangeAnalysis(script, node)
    candidates = itertools.islice(_iterate_candidates(analysis, bound), _MAX_CANDIDATES)
    for tree, antiderivative in candidates:
        with suppress(NotApplicableError, InputError):
            if analysis.is_provable(call(relation[0] + "=", analysis.body, tree)):
                other = replace_body(node, analysis.to_bound_variable(tree))
                hint = antiderivative and analysis.to_bound_variable(antiderivative)
                tactic = functools.partial(_prove_by_comparison, other, hint)
                return script.establish_fact(call(relation, node, bound), tactic)
    raise NotApplicableError(f"no bound on the integrand of {node!s:.60} was found")


def add_integral_identity(script: Script, node: Expression, value: Expression) -> Expression:
    """Integrate with the conjectured `value`, as a function of an endpoint, as antiderivative."""
    require_nonempty(script, node)
    analysis = RangeAnalysis(script, node)
    for antiderivative in _iterate_antiderivatives(analysis, value):
        with suppress(NotApplicableError):
            return add_antiderivative(script, analysis, antiderivative)
    raise NotApplicableError(f"{value!s:.60} gives no antiderivative")


def _prove_by_comparison(
    other: Expression, antiderivative: Expression | None, search: Search, goal: Goal
) -> Step:
    """The conclusion's integral is bounded by `other`, whose value is within the bound."""
    script, relation = Script(search, goal), goal.conclusion.head
    node, bound = goal.conclusion.arguments
    if antiderivative:
        analysis = RangeAnalysis(script, other)
        tree = substitute(antiderivative, {other.arguments[1].name: analysis.x})
        value = add_antiderivative(script, analysis, tree)
    else:
        value = add_integral_value(script, other)
    is_strict = len(relation) == 1 and not is_provable(search, goal, call(relation, value, bound))
    script.establish_fact(
        estimate := call(relation + "=" * is_strict, value, bound), prove_condition
    )
    add_convergence(script, node)
    lower, upper = (node, other) if relation[0] == "<" else (other, node)
    functions = {"f": lower.arguments[0], "g": upper.arguments[0]}
    cite_on_range(script, "strict " * is_strict + "integral comparison", node, functions)
    comparison = call("<" if is_strict else "<=", lower, upper)
    add_consequence(script, [comparison, call("==", other, value), estimate], goal.conclusion)
    return script.finish()


def _iterate_candidates(
    analysis: RangeAnalysis, bound: Expression
) -> Iterator[tuple[Expression, Expression | None]]:
    """Functions that may bound the integrand, each with its antiderivative if that is known."""
    x, endpoints, body = analysis.x, analysis.endpoints, analysis.body
    for antiderivative in _iterate_antiderivatives(analysis, bound):
        with suppress(InputError):
            yield differentiate(antiderivative, x.name), antiderivative
    if len(endpoints) == 2:
        height = bound / (endpoints[1] - endpoints[-1])
        yield height, height * x
    nodes = [node for node in body.walk(enter_binders=False) if x.name in node.variables]
    nodes = [node for node in reversed(nodes) if node is not x]
    for degree in range(_TAYLOR_DEGREE + 1):
        for node in nodes:
            with suppress(InputError):
                for replacement in _iterate_approximations(analysis, node, degree):
                    yield replace_subtree(body, node, replacement), None


def _iterate_antiderivatives(analysis: RangeAnalysis, bound: Expression) -> Iterator[Expression]:
    """The bound as a function of an endpoint, evaluated at the variable of integration.

    A constant factor of the integrand that depends on the endpoint may be kept fixed.
    """
    terms, x = analysis.terms, analysis.x
    for side, point in analysis.endpoints.items():
        for name in sorted(point.variables & bound.variables)[:1]:
            factors = terms.translate(analysis.body).factors[1]
            fixed = [(z, k) for z, k in factors if z.variables & {name, x.name} == {name}]
            weight = math.prod((terms.build_tree(z**k) for z, k in fixed), start=ONE)
            for root in find_roots(terms, terms.translate(point - x), name)[:1]:
                values = {name: terms.build_tree(root)}
                yield substitute(bound * side, values)
                if fixed:
                    yield weight * substitute(bound * side / weight, values)


def _iterate_approximations(
    analysis: RangeAnalysis, node: Expression, degree: int
) -> Iterator[Expression]:
    """Taylor polynomials of a subtree, in its argument or in the variable, and its range's ends."""
    x, points = analysis.x, list(analysis.endpoints.values())
    if degree == 0 and node.head in ("sin", "cos"):
        yield from (ONE, -ONE)
    if degree == 0 and node.head in ("min", "max"):
        yield from node.arguments
    if degree == 0 and node.head in ("+", "-"):
        yield from (node.arguments[0], node.arguments[1] * (1 if node.head == "+" else -1))
    if degree == 1 and node.head == "+":
        yield 2 * call("max", *node.arguments)
    if degree == 0:
        yield from (substitute(node, {x.name: point}) for point in points)
    elif len(node.arguments) == 1 and node.head not in ("negate", "abs"):
        center = ONE if node.head in ("log", "sqrt") else ZERO
        polynomial = _build_taylor_polynomial(node.with_arguments(x), x, center, degree)
        yield substitute(polynomial, {x.name: node.arguments[0]})
    if degree == 1 and len(points) == 2 and (node is analysis.body or len(node.arguments) == 1):
        low, high = points
        first, last = (substitute(node, {x.name: point}) for point in points)
        yield first + (last - first) * (x - low) / (high - low)
        yield _build_taylor_polynomial(node, x, (low + high) / 2, 1)


def _build_taylor_polynomial(
    tree: Expression, x: Expression, center: Expression, degree: int
) -> Expression:
    total = substitute(tree, {x.name: center})
    for order in range(1, degree + 1):
        tree = differentiate(tree, x.name) / number(order)
        total += substitute(tree, {x.name: center}) * (x - center) ** order
    return total

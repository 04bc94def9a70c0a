"""Bounds on a sum of an elementary term, by comparison with one that telescopes or is larger."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ratecheck.certificates import Step
from ratecheck.certificates.goals import replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import (
    INFINITY,
    PI,
    Expression,
    call,
    differentiate,
    instantiate_body,
    substitute,
)
from ratecheck.prove.sums._algebra import ZERO, is_series
from ratecheck.prove.sums._closed_forms import add_telescoping, find_closed_form
from ratecheck.prove.sums._hypergeometric import Hypergeometric
from ratecheck.prove.sums._isolation import isolate_subtree
from ratecheck.prove.sums._normal_form import has_opaque_terms
from ratecheck.prove.sums._ranges import change_range, replace_range
from ratecheck.prove.sums._script import Method, SumScript
from ratecheck.prove.tactics import add_all
lazy from ratecheck.prove.integrals import TermContext, find_antiderivative

_HEAD_LENGTHS = (0, 1, 2, 5)


def prove_by_estimates(script: SumScript) -> Step | None:
    """Finish by one bound on one sum."""
    budget = script.search.budget
    for node in script.list_leaves():
        if node.head == "sum" and not has_opaque_terms(node):
            for required in isolate_subtree(script, node)[:1]:
                for bound, method in _iterate_bounds(script, node, required):
                    with budget.limit_work(script.search.level.algebra_work):
                        if step := script.try_bounds([(bound, method)]):
                            return step
    return None


def _iterate_bounds(
    script: SumScript, node: Expression, required: Expression
) -> Iterator[tuple[Expression, Method]]:
    relations = dict.fromkeys([required.head[0] + "=", required.head])
    if required.head[0] == "<" and not is_series(node):
        yield from _iterate_completions(script, node, required.head)
    for g in _iterate_required_antidifferences(script, node, required.arguments[1]):
        yield required, functools.partial(_prove_estimate, node, required.head, g, 0)
    candidates = list(iterate_antidifferences(script, node))
    for g, length, relation in itertools.product(candidates, _HEAD_LENGTHS, relations):
        with suppress(NotApplicableError):
            yield build_estimate(script, node, relation, g, length)


def build_estimate(
    script: SumScript, node: Expression, relation: str, g: Expression, length: int
) -> tuple[Expression, Method]:
    """The bound from g(k + 1) - g(k) after the first `length` terms, and how to prove it."""
    k, low, high = node.arguments[1:]
    simplify, evaluate = script.algebra.simplify, script.algebra.evaluate_at
    if not is_series(node) and not script.can_prove(low + length <= high + 1):
        raise NotApplicableError(f"the sum may have fewer than {length} terms")
    head = add_all(instantiate_body(node, simplify(low + j)) for j in range(length))
    last = ZERO if is_series(node) else evaluate(g, k, high + 1)
    bound = call(relation, node, simplify(head + last - evaluate(g, k, low + length)))
    return bound, functools.partial(_prove_estimate, node, relation, g, length)


def _prove_estimate(
    node: Expression, relation: str, g: Expression, length: int, script: SumScript
) -> Step:
    body, k, low, high = node.arguments
    start = script.algebra.simplify(low + length)
    bound = add_telescoping(script, replace_range(node, start, high), relation, g)
    if is_series(node) and not script.goal.is_defined(node):
        script.cite_for_node("comparison test", node, m=start, g=([k.name], body))
    change_range(script, node, replace_range(node, start, high))
    return script.close([bound])


def _iterate_required_antidifferences(
    script: SumScript, node: Expression, bound: Expression
) -> Iterator[Expression]:
    """The bound itself, as a function of the endpoint that varies."""
    k, low, high = node.arguments[1:]
    for end, sign in ((low, -1), (high + 1, 1))[: 1 if is_series(node) else 2]:
        for n in (x for x in end.walk() if x.head == "variable" and x.name in bound.variables):
            offset = script.algebra.get_offset(end, n)
            if offset is not None and k.name not in bound.variables:
                yield script.algebra.evaluate_at(sign * bound, n, k - offset)


def iterate_antidifferences(script: SumScript, node: Expression) -> Iterator[Expression]:
    """Approximate antidifferences: by the integral test, by Euler-Maclaurin, and by the ratio."""
    algebra, k = script.algebra, node.arguments[1]
    body = node.arguments[0]
    with suppress(InputError, NotApplicableError):
        integral = _integrate_summand(script, node)
        for shift in (1, 0, Fraction(1, 2)):
            yield algebra.evaluate_at(integral, k, k - shift)
        yield algebra.simplify(integral - body / 2)
        yield algebra.simplify(integral - body / 2 + differentiate(body, k.name) / 12)
    with suppress(NotApplicableError):
        terms = Hypergeometric(algebra, k)
        parts = terms.split_terms(body)
        if len(parts) == 1 and parts[0][1]:
            [(coefficient, monomial)] = parts
            ratio = terms.get_ratio(monomial) * terms.shift(coefficient, 1) / coefficient
            yield body * algebra.to_tree((ratio - 1) ** -1)


def _integrate_summand(script: SumScript, node: Expression) -> Expression:
    goal, index = script.enter_range(node)
    context = TermContext(script.search, goal)
    summand = context.translate(instantiate_body(node, index))
    if not (term := find_antiderivative(context, summand, context.translate(index))):
        raise NotApplicableError(f"no antiderivative of {node.arguments[0]!s:.60} is found")
    integral = substitute(context.build_tree(term), {index.name: node.arguments[1]})
    # The antiderivative for a series must vanish at infinity.
    for part in [x for x in integral.walk() if x.head == "atan" and is_series(node)]:
        integral = replace_subtree(integral, part, part - PI / 2)
    return integral


def _iterate_completions(
    script: SumScript, node: Expression, relation: str
) -> Iterator[tuple[Expression, Method]]:
    """A sum of nonnegative terms is at most the one over a longer range that has a closed form."""
    body, k, low, high = node.arguments
    upper_indices = [x.arguments[0] for x in body.walk() if x.head == "binomial"]
    for end in dict.fromkeys(x for x in upper_indices if k.name not in x.variables) or [INFINITY]:
        whole, rest = replace_range(node, low, end), replace_range(node, high + 1, end)
        sign = ">" if relation == "<" else ">="
        if end is not high and script.holds_termwise(rest, sign):
            with suppress(NotApplicableError):
                bound = call(relation, node, find_closed_form(script.fork(), whole))
                yield bound, functools.partial(_prove_completion, whole, high, sign)


def _prove_completion(whole: Expression, middle: Expression, sign: str, script: SumScript) -> Step:
    value = call("==", whole, find_closed_form(script, whole))
    parts = script.cite_for_node("{} split", whole, m=middle)
    rest = script.cite_for_node(f"{{}} sign {sign}", parts.arguments[1].arguments[1])
    return script.close([value, parts, rest])

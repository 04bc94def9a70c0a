"""Make a term on an orthant homogeneous, by its hypotheses or by extra variables."""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Atom, Term
from ratecheck.prove.polynomials._cones import Groups
from ratecheck.prove.polynomials._coordinates import is_affine
from ratecheck.prove.polynomials._goal import (
    AlgebraicGoal,
    Method,
    Substitution,
    apply_first,
    get_roots,
    is_plain_polynomial,
    require_condition,
)
from ratecheck.prove.polynomials._radicals import split_radicals

type OrthantMethod = Callable[[AlgebraicGoal, Groups], Lemma]
"""Proves a goal whose context says only that the variables of the groups are not negative."""


def prove_by_homogenization(
    goal: AlgebraicGoal, prove: OrthantMethod, groups: Groups = ()
) -> Lemma:
    """On an orthant: use hypotheses about disjoint sets of variables, and then the upper bounds.

    The term is already homogeneous in each of `groups`.
    """
    done = frozenset().union(*(x.variables for group in groups for x in group))
    conditions = [
        fact
        for fact in goal.context
        if is_plain_polynomial(fact.term) and fact.relation != "!=" and len(fact.term.atoms) > 1
        if done.isdisjoint(fact.term.variables)
    ]

    def prove_remaining_groups(inner: AlgebraicGoal, new: Groups) -> Lemma:
        return prove_by_homogenization(inner, prove, [*groups, *new])

    methods: list[Method] = []
    for fact in sorted(conditions, key=lambda fact: fact.relation != "=="):
        if len(parts := _split_by_degree(fact.term)) == 2:
            if fact.relation == "==" and fact.term.size == 2 and 0 in parts and not groups:
                methods.append(partial(_substitute_ratios, prove=prove, equation=fact.term))
            method = _scale_by_equation if fact.relation == "==" else _add_slack
            methods.append(partial(method, prove=prove_remaining_groups, parts=parts))
    return apply_first(goal, [*methods, partial(_add_homogenizers, prove=prove, groups=groups)])


def _split_by_degree(polynomial: Term) -> dict[int, Term]:
    degrees = itertools.groupby(sorted(polynomial.monomials, key=_sum_powers), _sum_powers)
    return {degree: polynomial.field.make_polynomial(part) for degree, part in degrees}


def _sum_powers(monomial: tuple[fmpq, list[tuple[Atom, int]]]) -> int:
    return sum(power for _, power in monomial[1])


def _get_degree(term: Term) -> Fraction | None:
    """The degree of a homogeneous term in its variables, and None for any other."""
    weights = [_get_degree(x.argument) if x.arguments else Fraction(1) for x in term.atoms]
    if None in weights:
        return None
    scaled = [
        (weight or Fraction()) / x.order for weight, x in zip(weights, term.atoms, strict=True)
    ]
    scale = math.lcm(*(weight.denominator for weight in scaled))
    integers = [int(weight * scale) for weight in scaled]
    numerator, denominator = (
        {math.sumprod(integers, map(int, powers)) for powers in part.monoms()}
        for part in (term.num, term.den)
    )
    return (
        Fraction(int(numerator.pop() - denominator.pop()), scale)
        if len(numerator) == len(denominator) == 1
        else None
    )


def _list_signs(goal: AlgebraicGoal) -> list[Fact]:
    return [x for x in goal.context if x.term.atom and x.relation in (">", ">=")]


def _separate_variables(goal: AlgebraicGoal, q: Term, p: Term) -> tuple[list[Term], list[Fact]]:
    """The variables of the hypothesis, and the facts that stay true when those are scaled."""
    names, signs = q.variables | p.variables, _list_signs(goal)
    kept = [x for x in goal.context if x in signs or names.isdisjoint(x.term.variables)]
    return [x for x in goal.variables if x.variables <= names], kept


def _orient_parts(goal: AlgebraicGoal, parts: dict[int, Term]) -> tuple[Term, Term, int]:
    """The hypothesis as Q - P with a positive Q, and the degree of P minus that of Q."""
    (low, first), (high, second) = parts.items()
    if goal.scope.get_sign(first, False) > 0 or goal.scope.get_sign(second, False) < 0:
        return first, -second, high - low
    return second, -first, low - high


def _prove_in_chart(
    goal: AlgebraicGoal,
    prove: OrthantMethod,
    signs: list[Fact],
    groups: Groups,
    images: Callable[[AlgebraicGoal], Substitution],
    values: Substitution,
) -> Lemma:
    """Prove the term at `images` from `signs`, and instantiate the new variables by `values`."""
    inner = goal.with_context(signs).with_term(goal.term * 0)
    lemma = prove(inner.with_term(inner.substitute(goal.term, images(inner))), groups)
    return goal.instantiate(lemma, values)


def _prove_parts_positive(goal: AlgebraicGoal, q: Term, p: Term) -> list[Lemma]:
    """If one side of q == p is a positive constant, the other is positive."""
    pairs = [(x, y) for x, y in ((q, p), (p, q)) if y.rational is not None]
    return [goal.with_term(x, ">").combine([[(x - y, 1)], [(y, 1)]]) for x, y in pairs]


def _scale_by_equation(goal: AlgebraicGoal, prove: OrthantMethod, parts: dict[int, Term]) -> Lemma:
    """If Q == P, multiply each variable by the power of Q/P that has degree -1."""
    q, p, gap = _orient_parts(goal, parts)
    premises, one = _prove_parts_positive(goal, q, p), q**0
    variables, kept = _separate_variables(goal, q, p)
    inner = goal.with_context(kept)
    scale = inner.scope.normalizer.power(q / p, one / gap)
    values = {x: x * scale for x in variables}
    lemma = prove(inner.with_term(inner.substitute(goal.term, values)), [variables])
    is_one = goal.with_term(scale - 1, "==")
    premises.append(is_one.derive("compare", premises, function=abs(gap), left=scale, right=one))
    for x, value in values.items():
        premises.append(
            goal.with_term(value - x, "==").combine([[(scale - 1, 1), (x, 1)]], *premises)
        )
    return goal.derive("rewrite", premises, values=list(values.items()), facts=[], lemma=lemma)


def _add_slack(goal: AlgebraicGoal, prove: OrthantMethod, parts: dict[int, Term]) -> Lemma:
    """If Q >= P > 0, then Q/P = (u + v)/v for u = Q - P and v = P."""
    q, p, gap = _orient_parts(goal, parts)
    (u, v), (variables, kept) = goal.create_variables(2), _separate_variables(goal, q, p)

    def build_images(inner: AlgebraicGoal) -> Substitution:
        scale = inner.scope.normalizer.power(q * v / (p * (u + v)), q**0 / gap)
        return {x: x * scale for x in variables}

    signs, groups = [*kept, Fact(u, ">="), Fact(v, ">")], [variables, [u, v]]
    return _prove_in_chart(goal, prove, signs, groups, build_images, {u: q - p, v: p})


def _substitute_ratios(goal: AlgebraicGoal, prove: OrthantMethod, equation: Term) -> Lemma:
    """If abc = r³, then a = rx/y, b = ry/z and c = rz/x; likewise for any number of variables."""
    variables, count = goal.variables, len(goal.variables)
    product = math.prod(variables[1:], start=variables[0])
    constant = product - equation.monic[0]
    require_condition(
        constant.rational and constant.rational > 0, "the equation is not of this form"
    )
    radius = goal.scope.normalizer.power(constant, constant**0 / count)
    require_condition(radius.rational, "the geometric mean is irrational")
    new, last = goal.create_variables(count), variables[-1]
    images = {x: radius * new[i] / new[(i + 1) % count] for i, x in enumerate(variables)}
    inverses = itertools.accumulate(variables[:-1], lambda y, x: y * radius / x, initial=radius**0)
    solved = {last: last * constant / product}
    signs = [Fact(x, ">") for x in variables[:-1]]
    inner = goal.with_context(Fact(y, ">") for y in new).with_term(goal.term * 0)
    lemma = prove(inner.with_term(inner.substitute(goal.term, images)), [new])
    reduced = goal.with_context(signs).with_term(goal.substitute(goal.term, solved))
    lemma = reduced.instantiate(lemma, dict(zip(new, inverses, strict=True)))
    return goal.derive("rewrite", values=list(solved.items()), facts=[], lemma=lemma)


def _add_homogenizers(goal: AlgebraicGoal, prove: OrthantMethod, groups: Groups) -> Lemma:
    """A variable in [0, c] is cx/(x + w) for w = c - x. The others are x/w for w = 1."""
    signs = _list_signs(goal)
    variables = [x for x in goal.variables if not any(x in group for group in groups)]
    bounds = {
        x.term.atoms[0].term: Fact(-x.term.monic[0], x.relation)
        for x in goal.context
        if x.relation in (">", ">=") and is_affine(x.term) and len(x.term.atoms) == 1
        if x.term.monic[1] < 0
    }
    if not variables or not (groups or bounds or _get_degree(goal.term) is None):
        return prove(goal.with_context(signs), groups or [variables])
    w, *new = goal.create_variables(1 + len(bounds))
    unbounded = [x for x in variables if x not in bounds]
    images, values, groups = {x: x / w for x in unbounded}, {w: w**0}, [*groups, [*unbounded, w]]
    signs.append(Fact(w, ">"))
    for (x, (distance, relation)), y in zip(bounds.items(), new, strict=True):
        images[x], values[y] = (distance + x) * x / (x + y), distance
        signs.append(Fact(y, relation))
        groups = [*groups, [x, y]]
    return _prove_in_chart(goal, prove, signs, groups, lambda _: images, values)


def substitute_powers(goal: AlgebraicGoal, groups: Groups, prove: OrthantMethod) -> Lemma:
    """Write the variables as powers, if that leaves fewer radicals or removes a nested one."""
    roots = [x for x in goal.term.all_atoms if x.kind == "root" and x.argument in goal.variables]
    require_condition(roots, "no variable is under a root by itself")
    order = math.lcm(*(root.order for root in roots))
    variables = [x for group in groups if any(r.argument in group for r in roots) for x in group]
    term = goal.substitute(goal.term, {x: x**order for x in variables})
    is_nested = any(x in y.argument.atoms for x in roots for y in get_roots(goal.term))
    before, after = (len(split_radicals(x.numerator)) for x in (goal.term, term))
    require_condition(is_nested or after < before, "as many radicals remain")
    lemma = prove(goal.with_term(term), groups)
    exponent = goal.term**0 / order
    return goal.instantiate(lemma, {x: goal.scope.normalizer.power(x, exponent) for x in variables})

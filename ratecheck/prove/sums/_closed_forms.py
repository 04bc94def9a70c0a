"""Closed forms of sums and series: a telescoping part, and a multiple of a classical sum."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ratecheck.certificates import Step
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import (
    INFINITY,
    Expression,
    call,
    differentiate,
    instantiate_body,
    number,
    substitute,
)
from ratecheck.prove.sums._algebra import ONE, ZERO, get_integer, is_series
from ratecheck.prove.sums._branching import is_trivial
from ratecheck.prove.sums._convergence import prove_convergence
from ratecheck.prove.sums._hypergeometric import Hypergeometric, Reduction
from ratecheck.prove.sums._linearity import split_sum
from ratecheck.prove.sums._monomials import Monomial
from ratecheck.prove.sums._ranges import (
    MAX_OFFSET,
    change_range,
    get_offsets,
    replace_range,
)
from ratecheck.prove.sums._script import SumScript
from ratecheck.prove.tactics import add_all, multiply_all, replace_body

_HARD_DIFFERENCES = ("erfc", "atan", "Ei", "log", "exp")
_MEAN_VALUE_WORK = 6000


@dataclass(frozen=True)
class _ClassicalSum:
    """An instance of a theorem sum == value, whose index exceeds the goal's by `offset`."""

    name: str
    values: dict[str, Expression]
    offset: Expression

    @property
    def node(self) -> Expression:
        return substitute(load_theorem(self.name).conclusion.arguments[0], self.values)


def add_telescoping(
    script: SumScript, node: Expression, relation: str, g: Expression
) -> Expression:
    """Assume and return the relation of the sum to that of g(k + 1) - g(k), where g -> 0 at oo."""
    k, low = node.arguments[1:3]
    method = functools.partial(_compare_difference, k, g)
    if not is_series(node):
        return script.cite_for_node(f"sum telescoping {relation}", node, method, g=([k.name], g))
    if relation == "<=":
        with suppress(NotApplicableError):
            return script.cite_for_node("bounded partial sums", node, method, g=([k.name], g))
    start = low if script.can_prove(low >= 1) else script.algebra.simplify(low * low + 1)
    prove_convergence(script, node)
    prove_convergence(script, replace_range(replace_body(node, g / k), start, INFINITY))
    return script.cite_for_node(
        f"series telescoping {relation}", node, method, g=([k.name], g), m=start
    )


def _compare_difference(k: Expression, g: Expression, script: SumScript) -> Step:
    """Finish a comparison with g(k + 1) - g(k), which the slopes of a convex g bound."""
    head, sides = script.goal.conclusion.head, script.goal.conclusion.arguments
    if head not in ("<=", ">=") or sides[1].head != "-" or is_trivial(script.goal):
        return script.prove_directly()
    index = [x for x in script.goal.hypotheses if x.head == "integer"][-1].arguments[0]

    def prove_by_convexity(sign: int, local: SumScript) -> Step:
        slope = local.algebra.simplify(differentiate(sign * g, k.name))
        local.cite("mean value inequality", a=index, g=([k.name], sign * g), h=([k.name], slope))
        return local.close(local.goal.hypotheses[-2:])

    for sign in (1, -1) if any(x.head in _HARD_DIFFERENCES for x in g.walk()) else ():
        with script.search.budget.limit_work(_MEAN_VALUE_WORK):
            if step := script.try_method(functools.partial(prove_by_convexity, sign)):
                return step
    return script.prove_directly()


def find_closed_form(
    script: SumScript, node: Expression, *, is_special: bool = False
) -> Expression:
    """Assume node == value, and return the value. With `is_special`, it may have log Γ and ψ."""
    body, k = node.arguments[:2]
    terms = Hypergeometric(script.algebra, k)
    antidifferences: list[Sequence[Expression]] = []
    classical: list[tuple[Expression, _ClassicalSum]] = []
    for coefficient, monomial in terms.split_terms(body):
        try:
            forms, parts = _decompose_term(script, node, terms, coefficient, monomial)
        except NotApplicableError:
            if not is_special:
                raise
            forms, parts = [terms.find_special_antidifference(coefficient, monomial)], []
        antidifferences += [forms] if forms else []
        classical += parts
    options = [add_all(forms[index] for forms in antidifferences) for index in (0, -1)]
    for g in dict.fromkeys(options):
        with script.begin_transaction():
            return _prove_decomposition(script, node, g, classical)
    raise NotApplicableError(f"the closed form of {node!s:.60} is not proved")


def substitute_closed_form(
    script: SumScript, node: Expression, *, is_special: bool = False
) -> None:
    """Replace the sum by its closed form."""
    with script.hide_hypotheses():
        value = find_closed_form(script, node, is_special=is_special)
    script.replace(node, value)


def _prove_decomposition(
    script: SumScript,
    node: Expression,
    g: Expression,
    classical: Sequence[tuple[Expression, _ClassicalSum]],
) -> Expression:
    if not classical:
        return add_telescoping(script, node, "==", g).arguments[1]
    body, k = node.arguments[:2]
    pairs = [
        (c, instantiate_body(x.node, k + x.offset if x.offset is not ZERO else k))
        for c, x in classical
    ]
    rest = replace_body(node, body - add_all(c * summand for c, summand in pairs))
    values = [
        _evaluate_classical_sum(script, replace_body(node, x), y)
        for (_, x), (_, y) in zip(pairs, classical, strict=True)
    ]
    parts = [c * value for (c, _), value in zip(pairs, values, strict=True)]
    if g is not ZERO:
        if is_series(node):
            rest = replace_body(node, substitute(g, {k.name: k + 1}) - g)
        parts.append(add_telescoping(script, rest, "==", g).arguments[1])
        values.append(parts[-1])
        pairs.append((ONE, rest.arguments[0]))

    def prove_equation(local: SumScript) -> Step:
        split_sum(local, node, pairs)
        for (_, summand), value in zip(pairs, values, strict=True):
            local.apply("rewrite", old=replace_body(node, summand), new=value)
        return local.close([])

    script.establish_by_method(call("==", node, total := add_all(parts)), prove_equation)
    return total


def _evaluate_classical_sum(
    script: SumScript, node: Expression, classical: _ClassicalSum
) -> Expression:
    """Assume node == value for a sum of the classical terms, shifted and over a nearby range."""
    full, simplify = classical.node, script.algebra.simplify
    script.cite(classical.name, **classical.values)
    value = substitute(load_theorem(classical.name).conclusion.arguments[1], classical.values)
    ends = [x if x is INFINITY else simplify(x + classical.offset) for x in node.arguments[2:]]
    part = replace_range(full, *ends)
    low, high = (offset or 0 for offset in get_offsets(script, part, full))
    total = value
    for end, offset, sign in ((full.arguments[2], low, -1), (full.arguments[3], high, 1)):
        for j in range(min(offset, 0), max(offset, 0)):
            term = instantiate_body(full, simplify(end + j + (sign > 0)))
            total = total + term if sign * offset > 0 else total - term

    def prove_node(local: SumScript) -> Step:
        local.apply("rewrite", old=total, new=part)
        if classical.offset is not ZERO:
            shifted = local.cite_for_node(
                "{} shift", part, m=simplify(-classical.offset)
            ).arguments[1]
            same = replace_range(node, *shifted.arguments[2:])
            local.cite_for_node(
                "{} congruence", same, g=([shifted.arguments[1].name], shifted.arguments[0])
            )
            change_range(local, node, same)
            local.apply("rewrite", old=same, new=shifted)
            local.apply("rewrite", old=shifted, new=part)
        return local.close([])

    def prove_part(local: SumScript) -> Step:
        change_range(local, part, full)
        local.apply("rewrite", old=full, new=value)
        return local.close([])

    script.establish_by_method(call("==", part, total), prove_part)
    script.establish_by_method(call("==", node, total), prove_node)
    return total


def _decompose_term(
    script: SumScript,
    node: Expression,
    terms: Hypergeometric,
    coefficient: Term,
    monomial: Monomial,
) -> tuple[Sequence[Expression], list[tuple[Expression, _ClassicalSum]]]:
    """Forms of an antidifference of one term, less the multiples of classical terms."""
    algebra, k = script.algebra, terms.k
    if is_series(node) and (zeta := _match_zeta(script, terms, coefficient, monomial)):
        return (), [zeta]
    reduction = terms.reduce(coefficient, monomial)
    if reduction.remainder.is_zero:
        return reduction.antidifferences, []
    if k.name not in reduction.remainder.variables:
        for classical in _iterate_classical_sums(terms, reduction, monomial, is_series(node)):
            ends = (x if x is INFINITY else x + classical.offset for x in node.arguments[2:])
            offsets = get_offsets(script, replace_range(node, *ends), classical.node)
            if all(x is not None and abs(x) <= MAX_OFFSET for x in offsets):
                start = algebra.simplify(node.arguments[2] + max(-(offsets[0] or 0), 0))
                first = instantiate_body(classical.node, start + classical.offset)
                scale = substitute(reduction.kernel, {k.name: start}) / first
                constant = algebra.simplify(algebra.to_tree(reduction.remainder) * scale)
                return reduction.antidifferences, [(constant, classical)]
    raise NotApplicableError(f"no closed form of {node!s:.60} is known")


def _match_zeta(
    script: SumScript, terms: Hypergeometric, coefficient: Term, monomial: Monomial
) -> tuple[Expression, _ClassicalSum] | None:
    """The term as c/(k + a)^s."""
    scale, upper, lower = (
        terms.list_linear_factors(coefficient)
        if terms.get_degree(coefficient) < 2
        else (coefficient, [coefficient], [])
    )
    offsets, exponent = set(lower), number(len(lower))
    for factor, power in monomial:
        if factor.head != "^":
            return None
        base, inner = factor.arguments
        if terms.k.name in inner.variables or script.algebra.get_offset(base, terms.k) is None:
            return None
        offsets.add(script.algebra.to_term(base - terms.k))
        exponent -= inner * power
    if upper or len(offsets) != 1 or (offset := get_integer(offsets.pop())) is None:
        return None
    values = {"s": script.algebra.simplify(exponent)}
    return script.algebra.to_tree(scale), _ClassicalSum("zeta series", values, number(offset))


def _iterate_classical_sums(
    terms: Hypergeometric, reduction: Reduction, monomial: Monomial, is_infinite: bool
) -> Iterator[_ClassicalSum]:
    """The classical sums whose terms have the ratio of the kernel, after a shift."""
    to_tree = terms.algebra.to_tree
    x, upper, lower = terms.list_linear_factors(reduction.ratio)
    for index, b in enumerate(lower):
        # In j = k + b - 1, the ratio is x*Π(j + a)/((j + 1)*Π(j + c)).
        offset, others = to_tree(b - 1), [c - b + 1 for c in lower[:index] + lower[index + 1 :]]
        match [a - b + 1 for a in upper], others, is_infinite:
            case [], [], True:
                yield _ClassicalSum("exponential series", {"x": to_tree(x)}, offset)
            case [a], [], True if a.is_zero:
                yield _ClassicalSum("logarithmic series", {"x": to_tree(x)}, offset)
            case [a], [], True:
                values = {"x": to_tree(x), "r": to_tree(a)}
                yield _ClassicalSum("negative binomial series", values, offset)
            case [a], [], False:
                y = _get_decreasing_base(terms, monomial)
                values = {"n": to_tree(-a), "x": to_tree(-x * y), "y": to_tree(y)}
                yield _ClassicalSum("binomial theorem", values, offset)
            case [first, second], [c], False if x.rational == 1:
                for n, r in ((-first, -second), (-second, -first)):
                    values = {"n": to_tree(n), "r": to_tree(r), "s": to_tree(c + n - 1)}
                    yield _ClassicalSum("Vandermonde convolution", values, offset)


def _get_decreasing_base(terms: Hypergeometric, monomial: Monomial) -> Term:
    """The product y of the bases of the factors y^(n - k)."""
    bases = (
        factor.arguments[0]
        for factor, power in monomial
        if factor.head == "^" and power == 1 and terms.get_slope(factor.arguments[1]).rational == -1
    )
    return terms.algebra.to_term(multiply_all(bases))

"""Absolute convergence of a series, by the ratio test or by comparison."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ratecheck.certificates import Step
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.expressions import INFINITY, Expression, call, number, variable
from ratecheck.prove.sums._algebra import ONE, ZERO
from ratecheck.prove.sums._hypergeometric import Hypergeometric
from ratecheck.prove.sums._linearity import split_sum
from ratecheck.prove.sums._monomials import build_monomial
from ratecheck.prove.sums._ranges import replace_range
from ratecheck.prove.sums._script import SumScript
from ratecheck.prove.tactics import add_all, multiply_all, replace_body

_TEST_WORK = 4000
_LARGE = 10**4
_BOUNDED_HEADS = ("sin", "cos")


def prove_convergence(script: SumScript, node: Expression) -> None:
    """Make the series evidently defined. Raises NotApplicableError."""
    for method in (_apply_ratio_test, _split_summand, _apply_p_series_test, _drop_bounded_factors):
        if script.goal.is_defined(node):
            return
        with script.begin_transaction(), script.hide_hypotheses():
            method(script, node)
    script.goal.require_defined(node)


def _get_tail_start(script: SumScript, node: Expression) -> Expression:
    """An index from which the tests compare terms: at least 1, and at least the first."""
    low = node.arguments[2]
    if low.rational is not None:
        return number(max(int(low.rational), 0) + 2)
    return low + 1 if script.can_prove(low >= 0) else low * low + 1


def _apply_ratio_test(script: SumScript, node: Expression) -> None:
    body, k = node.arguments[:2]
    terms, to_tree = Hypergeometric(script.algebra, k), script.algebra.to_tree
    parts = terms.split_terms(body)
    if len(parts) != 1 or not parts[0][1]:
        raise NotApplicableError("the summand is not one product with an exponential factor")
    [(coefficient, monomial)] = parts
    regular = frozenset(item for item in monomial if _is_hypergeometric(terms, item[0]))
    scale, upper, lower = terms.list_linear_factors(ratio := terms.get_ratio(regular))
    if len(upper) > len(lower) or not regular:
        raise NotApplicableError("the terms do not decay geometrically")
    constant = _get_constant_factor(terms, coefficient)
    if len((coefficient / constant).numerator.variables - {k.name}) and terms.get_degree(
        coefficient
    ):
        raise NotApplicableError("the polynomial factor has parameters")
    other = build_monomial(monomial - regular, k)
    sizes = (x * x for x in map(to_tree, dict.fromkeys([*upper, *lower])) if x.variables)
    functions = {
        "q": to_tree(ratio / scale),
        "g": multiply_all([to_tree(coefficient / constant), other]),
        "h": multiply_all([to_tree(constant), build_monomial(regular, k)]),
    }
    script.cite_for_node(
        "ratio test",
        node,
        m=_get_tail_start(script, node),
        x=to_tree(scale),
        r=ONE if len(upper) == len(lower) else ZERO,
        c=_LARGE * add_all([ONE, *sizes]),
        d=number(_LARGE),
        j=number(terms.get_degree(coefficient) + 2 * (other is not ONE)),
        **{name: ([k.name], tree) for name, tree in functions.items()},
    )


def _is_hypergeometric(terms: Hypergeometric, factor: Expression) -> bool:
    with suppress(NotApplicableError):
        terms.get_factor_ratio(factor)
        return True
    return False


def _get_constant_factor(terms: Hypergeometric, coefficient: Term) -> Term:
    scale, factors = coefficient.factors
    constant = coefficient.field.make_term(scale)
    for factor, power in factors:
        if terms.k.name not in factor.variables:
            constant *= factor**power
    return constant


def _split_summand(script: SumScript, node: Expression) -> None:
    """Reduce the series to those of the monomials of its summand, without their coefficients."""
    body, k = node.arguments[:2]
    terms, to_tree, pairs = Hypergeometric(script.algebra, k), script.algebra.to_tree, []
    for coefficient, monomial in terms.split_terms(body):
        constant = _get_constant_factor(terms, coefficient)
        rest = coefficient / constant
        parts = [(constant, rest)]
        if rest.numerator.variables - {k.name}:
            powers = enumerate(terms.get_coefficients(rest.numerator))
            parts = [(constant * c, terms.index**j / rest.denominator) for j, c in powers]
        factor = build_monomial(monomial, k)
        pairs += [
            (to_tree(c), multiply_all([to_tree(x), factor])) for c, x in parts if not c.is_zero
        ]
    if len(pairs) == 1 and not pairs[0][0].variables:
        raise NotApplicableError("the summand is one monomial")
    for _, summand in pairs:
        prove_convergence(script, replace_body(node, summand))

    def prove_defined(local: SumScript) -> Step:
        split_sum(local, node, pairs)
        return local.close([])

    script.establish_by_method(call("==", node, node), prove_defined)


def _apply_p_series_test(script: SumScript, node: Expression) -> None:
    names = sorted(node.arguments[0].variables - {node.arguments[1].name})
    scalars = [variable(name) for name in names if variable(name) in set(node.walk())]
    start = _get_tail_start(script, node)
    sizes = dict.fromkeys([ONE, multiply_all(1 + x**4 for x in scalars)])
    for exponent in dict.fromkeys(_iterate_exponents(script, node)):
        for size in sizes:
            with script.search.budget.limit_work(_TEST_WORK), suppress(NotApplicableError):
                script.cite_for_node("p-series test", node, m=start, c=_LARGE * size, s=exponent)
                return
    raise NotApplicableError("no power bounds the terms")


def _iterate_exponents(script: SumScript, node: Expression) -> Iterator[Expression]:
    """Candidates for s, such that the terms are O(1/k^s)."""
    body, k = node.arguments[:2]
    for part in body.walk():
        if part.head == "^" and k.name in part.arguments[0].variables:
            exponent = part.arguments[1]
            if exponent.variables and k.name not in exponent.variables:
                options = (exponent, -exponent, exponent + 1, 1 - exponent)
                for option in (x for x in options if script.can_prove(x > 1)):
                    yield script.algebra.simplify(option)
    yield from map(number, (Fraction(2), Fraction(3, 2), Fraction(9, 8)))


def _drop_bounded_factors(script: SumScript, node: Expression) -> None:
    body, k = node.arguments[:2]
    parts = Hypergeometric(script.algebra, k).split_terms(body)
    if len(parts) != 1:
        raise NotApplicableError("the summand is not one product")
    [(coefficient, monomial)] = parts
    kept = frozenset((x, n) for x, n in monomial if x.head not in _BOUNDED_HEADS or n < 0)
    if kept == monomial:
        raise NotApplicableError("the summand has no bounded factor")
    bound = call("abs", script.algebra.to_tree(coefficient) * build_monomial(kept, k))
    start = _get_tail_start(script, node)
    prove_convergence(script, replace_range(replace_body(node, bound), start, INFINITY))
    script.cite_for_node("comparison test", node, m=start, g=([k.name], bound))

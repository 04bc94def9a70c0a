"""A summand as a linear combination of products of powers of subtrees. Nothing here is trusted."""

import functools
from collections.abc import Callable, Iterable

from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.expressions import Expression, call, canonicalize, number
from ratecheck.prove.sums._algebra import MAX_POWER, ONE, Algebra, get_integer
from ratecheck.prove.tactics import multiply_all

type Monomial = frozenset[tuple[Expression, int]]
type Polynomial = dict[Monomial, Term]

_MAX_MONOMIALS = 40


class Expander:
    """Expands trees, and takes each subtree that satisfies `is_coefficient` as a coefficient."""

    def __init__(self, algebra: Algebra, is_coefficient: Callable[[Expression], bool]) -> None:
        self._algebra, self._is_coefficient = algebra, is_coefficient
        self._one = algebra.field.make_term(1)
        self.expand = functools.cache(self._expand_node)

    def _expand_node(self, node: Expression) -> Polynomial:
        if self._is_coefficient(node):
            return _add_polynomials([{frozenset(): self._algebra.to_term(node)}])
        match node.head, node.arguments:
            case "+" | "-", [left, right]:
                return _add_polynomials(
                    [self.expand(left), self.expand(right if node.head == "+" else -right)]
                )
            case "negate", [operand]:
                return {monomial: -term for monomial, term in self.expand(operand).items()}
            case "*", [left, right]:
                return _multiply_polynomials(self.expand(left), self.expand(right))
            case "/", [left, right]:
                return _multiply_polynomials(self.expand(left), self._invert_node(right))
            case "^", [base, exponent] if self._is_coefficient(exponent):
                power = get_integer(self._algebra.to_term(exponent))
                if power is not None and abs(power) <= MAX_POWER:
                    return self._expand_power(base, power)
            case "log", [power] if power.head == "^" and power.arguments[1].rational is None:
                return self.expand(power.arguments[1] * call("log", power.arguments[0]))
            case "abs", [operand]:
                return self._expand_absolute_value(operand)
        return self._make_factor(node, 1)

    def _make_factor(self, node: Expression, power: int) -> Polynomial:
        return {frozenset([(self._algebra.simplify(node), power)]): self._one}

    def _expand_absolute_value(self, operand: Expression) -> Polynomial:
        algebra, polynomial = self._algebra, self.expand(operand)
        if len(polynomial) > 1:
            term = algebra.to_term(operand)
            return self._make_factor(call("abs", algebra.to_tree(term * term.monic[1])), 1)
        result: Polynomial = {}
        for monomial, term in polynomial.items():
            scale = algebra.to_tree(term)
            size = number(abs(scale.rational)) if scale.rational else call("abs", scale)
            factors = ((call("abs", x) if power % 2 else x, power) for x, power in monomial)
            result[frozenset(factors)] = algebra.to_term(size)
        return result

    def _invert_node(self, node: Expression) -> Polynomial:
        if node.head == "*":
            return _multiply_polynomials(*map(self._invert_node, node.arguments))
        if node.head == "^" and node.arguments[1].rational in range(1, MAX_POWER):
            return self._expand_power(node.arguments[0], -int(node.arguments[1].rational or 0))
        if len(self.expand(node)) != 1:
            return self._make_factor(node, -1)
        [(monomial, term)] = self.expand(node).items()
        return {frozenset((x, -power) for x, power in monomial): self._one / term}

    def _expand_power(self, base: Expression, power: int) -> Polynomial:
        if base.head in ("abs", "sqrt") and power % 2 == 0:
            return self._expand_power(base.arguments[0], power // (1 + (base.head == "sqrt")))
        factor = self.expand(base) if power >= 0 else self._invert_node(base)
        return functools.reduce(_multiply_polynomials, [factor] * abs(power), self.expand(ONE))


def _add_polynomials(polynomials: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for polynomial in polynomials:
        for monomial, term in polynomial.items():
            total[monomial] = total[monomial] + term if monomial in total else term
    if len(total) > _MAX_MONOMIALS:
        raise NotApplicableError(f"a summand has more than {_MAX_MONOMIALS} monomials")
    return {monomial: term for monomial, term in total.items() if not term.is_zero}


def _multiply_polynomials(first: Polynomial, second: Polynomial) -> Polynomial:
    def multiply_monomials(left: Monomial, right: Monomial) -> Monomial:
        powers = dict(left)
        for factor, power in right:
            powers[factor] = powers.get(factor, 0) + power
        return frozenset(item for item in powers.items() if item[1])

    return _add_polynomials(
        {multiply_monomials(left, right): a * b}
        for left, a in first.items()
        for right, b in second.items()
    )


def build_monomial(monomial: Monomial, k: Expression) -> Expression:
    """The product, in an order that does not depend on the name of the index `k`."""
    ordered = sorted(monomial, key=lambda x: str(canonicalize(call("sum", x[0], k, 1, 1))))

    def multiply_side(sign: int) -> Expression:
        powers = [(x, power * sign) for x, power in ordered if power * sign > 0]
        return multiply_all(x if power == 1 else x**power for x, power in powers)

    numerator, denominator = multiply_side(1), multiply_side(-1)
    return numerator if denominator is ONE else numerator / denominator

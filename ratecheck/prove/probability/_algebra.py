"""Rational arithmetic on trees, which separates the random factors from their coefficients."""

import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ratecheck.certificates.terms import Field, Term
from ratecheck.expressions import Expression, number
from ratecheck.prove.tactics import add_all, multiply_all

type Factors = list[tuple[Expression, int]]

ZERO, ONE = number(0), number(1)
_MAX_EXPANDED_POWER = 16
_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negate": operator.neg,
}


class LinearForm(NamedTuple):
    """`constant` plus the sum of coefficient * part."""

    constant: Expression
    terms: list[tuple[Expression, Expression]]


def is_random(tree: Expression) -> bool:
    """Whether its value depends on the outcome."""
    return bool(tree.random_variables)


def multiply_powers(factors: Factors) -> Expression:
    """The product of the powers."""
    return multiply_all(base if power == 1 else base**power for base, power in factors)


def get_integer(tree: Expression) -> int | None:
    """The value of an integer literal."""
    value = tree.rational
    return int(value) if value is not None and value.denominator == 1 else None


class Algebra:
    """Each subtree that is not rational arithmetic is an unknown of a rational function."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._leaves: dict[str, Expression] = {}
        self._names: dict[Expression, str] = {}

    def simplify(self, tree: Expression) -> Expression:
        """The scalar in lowest terms, and factored."""
        return self._build_tree(self._build_term(tree, lambda _: True))

    def split_monomials(
        self,
        tree: Expression,
        is_unknown: Callable[[Expression], bool] = is_random,
        *,
        expands_powers: bool = True,
    ) -> list[tuple[Expression, Factors]]:
        """The scalar as a sum of coefficients, each times powers of unknown subtrees."""
        term = self._build_term(tree, lambda base: expands_powers or not is_unknown(base))
        divisor, divisors = term.denominator, []
        for factor, power in term.denominator.factors[1]:
            if is_unknown(base := self._build_polynomial(factor)):
                divisor /= factor**power
                divisors.append((base, -power))
        parts: list[tuple[Term, Factors]] = [(term.numerator, [])]
        for atom in term.numerator.atoms:
            if is_unknown(leaf := self._leaves[atom.name]):
                parts = [
                    (coefficient, [*factors, (leaf, power)] if power else factors)
                    for part, factors in parts
                    for power, coefficient in enumerate(part.get_coefficients(atom))
                ]
                parts = [(part, factors) for part, factors in parts if not part.is_zero]
        return [(self._build_tree(x / divisor), factors + divisors) for x, factors in parts]

    def split_linear(
        self, tree: Expression, is_unknown: Callable[[Expression], bool] = is_random
    ) -> LinearForm:
        """The scalar as a combination of unknown parts, whose powers are not expanded."""
        monomials = self.split_monomials(tree, is_unknown, expands_powers=False)
        terms = [(c, multiply_powers(factors)) for c, factors in monomials if factors]
        terms.sort(key=lambda entry: str(entry[1]))
        return LinearForm(add_all(c for c, factors in monomials if not factors), terms)

    def split_affine(self, tree: Expression) -> tuple[Expression, Expression, Expression]:
        """(scale, core, center) such that the tree is scale*(core - center)."""
        constant, terms = self.split_linear(tree)
        scale, core = terms[0] if terms else (ONE, ZERO)
        ratios = [self.simplify(c / scale).rational for c, _ in terms[1:]]
        if not all(ratio in (1, -1) for ratio in ratios):
            scale, core = ONE, add_all(c * part for c, part in terms)
        else:
            for ratio, (_, part) in zip(ratios, terms[1:], strict=True):
                core = core + part if ratio == 1 else core - part
        return scale, core, self.simplify(-constant / scale)

    def _build_term(self, tree: Expression, is_expanded: Callable[[Expression], bool]) -> Term:
        @functools.cache
        def visit_node(node: Expression) -> Term:
            if node.rational is not None:
                return self._field.make_term(node.rational)
            if node.head in _OPERATIONS:
                term: Term = _OPERATIONS[node.head](*map(visit_node, node.arguments))  # type: ignore[operator]
                return term
            power = get_integer(node.arguments[1]) if node.head == "^" else None
            is_small = power is not None and abs(power) <= _MAX_EXPANDED_POWER
            if power is not None and is_small and is_expanded(node.arguments[0]):
                return visit_node(node.arguments[0]) ** power
            name = self._names.setdefault(node, f"{node!s:.40}#{len(self._names)}")
            self._leaves[name] = node
            return self._field.make_variable(name)

        return visit_node(tree)

    def _build_tree(self, term: Term) -> Expression:
        scale, factors = term.factors
        powers = [(self._build_polynomial(factor), power) for factor, power in factors]
        numerator = multiply_all(
            [number(int(scale.p)), multiply_powers([x for x in powers if x[1] > 0])]
        )
        denominator = multiply_powers([(base, -power) for base, power in powers if power < 0])
        denominator = multiply_all([number(int(scale.q)), denominator])
        return numerator if denominator is ONE else numerator / denominator

    def _build_polynomial(self, term: Term) -> Expression:
        total = None
        for scale, powers in sorted(term.monomials, key=lambda monomial: monomial[0] < 0):
            size = number(abs(Fraction(int(scale.p), int(scale.q))))
            product = multiply_all(
                [size, *(multiply_powers([(self._leaves[a.name], k)]) for a, k in powers)]
            )
            if total is None:
                total = product if scale > 0 else -product
            else:
                total = total + product if scale > 0 else total - product
        return total or ZERO

"""Antidifferences of hypergeometric terms, by Gosper's algorithm with a remainder.

See Petkovšek, Wilf and Zeilberger, A = B, chapter 5. Nothing here is trusted.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from ratecheck.certificates.terms import Atom, NotApplicableError, Term
from ratecheck.expressions import ARITHMETIC, Expression, call, expand_definition, number
from ratecheck.prove.sums._algebra import ONE, Algebra, get_integer
from ratecheck.prove.sums._monomials import Expander, Monomial, build_monomial
from ratecheck.prove.tactics import multiply_all

_MAX_SHIFT = 12
_MAX_DEGREE = 16


@dataclass(frozen=True)
class Reduction:
    """A term is g(k + 1) - g(k) + remainder*kernel(k), and the kernel has the given `ratio`.

    `antidifferences` has equal forms of g, which may be defined at different endpoints.
    """

    antidifferences: tuple[Expression, ...]
    remainder: Term
    kernel: Expression
    ratio: Term


class Hypergeometric:
    """Algebra of terms whose ratio t(k + 1)/t(k) is rational in the index `k`."""

    def __init__(self, algebra: Algebra, k: Expression) -> None:
        self.algebra, self.k = algebra, k
        self.index = algebra.to_term(k)
        self._atom: Atom = self.index.atoms[0]
        self._one = algebra.field.make_term(1)

    def is_rational(self, node: Expression) -> bool:
        if self.k.name not in node.variables or node is self.k:
            return True
        if node.head == "^":
            base, exponent = node.arguments
            return exponent.rational in range(-_MAX_SHIFT, _MAX_SHIFT) and self.is_rational(base)
        return node.head in ARITHMETIC and all(map(self.is_rational, node.arguments))

    def split_terms(self, body: Expression) -> list[tuple[Term, Monomial]]:
        """The summand as rational functions times products of other factors."""
        return [(c, x) for x, c in Expander(self.algebra, self.is_rational).expand(body).items()]

    def get_coefficients(self, polynomial: Term) -> list[Term]:
        """The coefficients in the index, which may be quotients, from the constant one up."""
        if polynomial.is_zero:
            return []
        return [x / polynomial.denominator for x in polynomial.get_coefficients(self._atom)]

    def get_degree(self, polynomial: Term) -> int:
        return len(polynomial.get_coefficients(self._atom)) - 1

    def evaluate(self, term: Term, value: Term) -> Term:
        """A rational function at another value of the index."""
        parts = []
        for polynomial in (term.numerator, term.denominator):
            total = self._one * 0
            for coefficient in reversed(self.get_coefficients(polynomial)):
                total = total * value + coefficient
            parts.append(total)
        return parts[0] / parts[1]

    def shift(self, term: Term, offset: int) -> Term:
        return self.evaluate(term, self.index + offset)

    def get_slope(self, node: Expression) -> Term:
        """The slope of a tree that is linear in the index."""
        term = self.algebra.to_term(node)
        if (
            not self.is_rational(node)
            or self.k.name in (slope := self.shift(term, 1) - term).variables
        ):
            raise NotApplicableError(f"{node!s:.60} is not linear in {self.k}")
        return slope

    def get_ratio(self, monomial: Monomial) -> Term:
        return math.prod((self.get_factor_ratio(x) ** n for x, n in monomial), start=self._one)

    def get_factor_ratio(self, node: Expression) -> Term:
        if self.is_rational(node):
            term = self.algebra.to_term(node)
            return self.shift(term, 1) / term
        match (node := expand_definition(node)).head, node.arguments:
            case "^", [base, exponent] if self.k.name not in base.variables:
                return self.algebra.to_term(base ** self.algebra.to_tree(self.get_slope(exponent)))
            case "exp", [exponent]:
                slope = self.algebra.to_tree(self.get_slope(exponent))
                return self.algebra.to_term(call("exp", slope))
            case "gamma", [z] if (step := get_integer(self.get_slope(z))) and abs(step) <= 4:
                start = self.algebra.to_term(z) + min(step, 0)
                rising = math.prod((start + j for j in range(abs(step))), start=self._one)
                return rising ** (1 if step > 0 else -1)
            case "binomial", [n, j]:
                ratios = [
                    self.get_factor_ratio(call("gamma", self.algebra.simplify(x + 1)))
                    for x in (n, j, n - j)
                ]
                return ratios[0] / (ratios[1] * ratios[2])
        raise NotApplicableError(f"{node!s:.60} is not hypergeometric in {self.k}")

    def list_linear_factors(self, term: Term) -> tuple[Term, list[Term], list[Term]]:
        """x, and the shifts a and b with term = x*Π(k + a)/Π(k + b)."""
        scale, shifts = term, (list[Term](), list[Term]())
        for factor, power in term.factors[1]:
            if self.k.name in factor.variables:
                if len(coefficients := self.get_coefficients(factor)) != 2:
                    raise NotApplicableError(f"a factor is not linear in {self.k}")
                offset = coefficients[0] / coefficients[1]
                shifts[power < 0].extend([offset] * abs(power))
                scale /= (self.index + offset) ** power
        return scale, *shifts

    def reduce(self, coefficient: Term, monomial: Monomial) -> Reduction:
        """Solve a(k)x(k + 1) - b(k - 1)x(k) = p(k) - remainder for a polynomial x."""
        denominator = coefficient.denominator
        ratio = self.get_ratio(monomial) * denominator / self.shift(denominator, 1)
        ratio, extracted = self._extract_shifts(ratio)
        a, b = ratio.numerator, self.shift(ratio.denominator, -1)
        target = coefficient.numerator * extracted
        x, remainder = self._solve_gosper_equation(a, b, target)
        divisor, factor = denominator * extracted, build_monomial(monomial, self.k)

        def build_tree(rational: Term) -> Expression:
            return multiply_all([self.algebra.to_tree(rational / divisor), factor])

        later = self.algebra.evaluate_at(build_tree(a * self.shift(x, 1)), self.k, self.k - 1)
        forms = () if x.is_zero else tuple(dict.fromkeys([build_tree(b * x), later]))
        return Reduction(forms, remainder, build_tree(self._one), ratio)

    def _extract_shifts(self, ratio: Term) -> tuple[Term, Term]:
        """Write the ratio as r(k)*c(k + 1)/c(k), with a polynomial c of the highest degree."""
        factors = [item for item in ratio.factors[1] if self.k.name in item[0].variables]
        for (upper, m), (lower, n) in itertools.product(factors, repeat=2):
            degree = self.get_degree(upper)
            if m > 0 > n and degree == self.get_degree(lower):
                first, second = self.get_coefficients(upper), self.get_coefficients(lower)
                distance = (first[-2] / first[-1] - second[-2] / second[-1]) / degree
                offset = get_integer(distance) or 0
                if offset in range(1, _MAX_SHIFT) and not self.get_degree(
                    upper / self.shift(lower, offset)
                ):
                    c = math.prod((self.shift(lower, j) for j in range(offset)), start=self._one)
                    ratio, rest = self._extract_shifts(ratio * c / self.shift(c, 1))
                    return ratio, rest * c
        return ratio, self._one

    def _solve_gosper_equation(self, a: Term, b: Term, target: Term) -> tuple[Term, Term]:
        images: dict[int, tuple[Term, Term]] = {}

        def eliminate_degrees(x: Term, rest: Term) -> tuple[Term, Term]:
            for degree in sorted(images, reverse=True):
                if degree < len(coefficients := self.get_coefficients(rest)):
                    basis, image = images[degree]
                    x, rest = x + basis * coefficients[degree], rest - image * coefficients[degree]
            return x, rest

        for power in range(min(self.get_degree(target) + 2, _MAX_DEGREE)):
            basis = self.index**power
            x, image = eliminate_degrees(-basis, a * self.shift(basis, 1) - b * basis)
            if not image.is_zero:
                leading = self.get_coefficients(image)[-1]
                images[self.get_degree(image)] = -x / leading, image / leading
        return eliminate_degrees(self._one * 0, target)

    def iterate_partial_fractions(self, term: Term) -> Iterator[tuple[Term, Term, int]]:
        """Each c/(k + a)^n as (c, a, n), and last the polynomial part as (p, 0, 0)."""
        while shifts := self.list_linear_factors(self._one / term.denominator)[2]:
            offset, power = shifts[0], shifts.count(shifts[0])
            residue = self.evaluate(term * (self.index + offset) ** power, -offset)
            yield residue, offset, power
            term -= residue / (self.index + offset) ** power
        yield term, term * 0, 0

    def find_special_antidifference(self, coefficient: Term, monomial: Monomial) -> Expression:
        """An antidifference of a rational function or a logarithm, by derivatives of log Γ."""
        to_tree, total = self.algebra.to_tree, number(0)
        if not monomial:
            for c, offset, power in self.iterate_partial_fractions(coefficient):
                if power:
                    scale = c * (-1) ** (power - 1) / math.factorial(power - 1)
                    total += to_tree(scale) * call(
                        "polygamma", power - 1, to_tree(self.index + offset)
                    )
                elif not c.is_zero:
                    total += self.reduce(c, monomial).antidifferences[0]
            return total
        logarithm = build_monomial(monomial, self.k)
        argument = logarithm.arguments[0] if logarithm.head == "log" else ONE
        if (
            argument is ONE
            or not self.is_rational(argument)
            or self.k.name in coefficient.variables
        ):
            raise NotApplicableError(f"no antidifference of {logarithm!s:.60} is known")
        scale, upper, lower = self.list_linear_factors(self.algebra.to_term(argument))
        total = self.k * call("log", to_tree(scale))
        for sign, offset in [*((1, x) for x in upper), *((-1, x) for x in lower)]:
            total += sign * call("loggamma", to_tree(self.index + offset))
        return to_tree(coefficient) * total

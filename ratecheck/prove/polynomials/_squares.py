"""Positivstellensatz: squares times products of hypotheses, plus multiples of equations."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

from flint import fmpq, fmpq_mpoly_ctx

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Term
from ratecheck.prove.polynomials._goal import (
    AlgebraicGoal,
    apply_first,
    is_plain_polynomial,
    require_condition,
)
from ratecheck.prove.polynomials._gram import Block, Polynomial, find_squares
from ratecheck.prove.polynomials._zeros import find_zeros, list_vanishing_conditions

_MAX_BASIS = 36
_MAX_EXTRA_DEGREE = 3
_MAX_BLOCKS = 24
_MARGIN = fmpq(1, 2**16)


def prove_by_squares(goal: AlgebraicGoal) -> Lemma:
    """Try the term's own degree, with no hypothesis and then with all, and then higher ones."""
    require_condition(is_plain_polynomial(goal.term), "the term is not a polynomial")
    if goal.fact.relation == ">":
        margin = goal.term**0 * _MARGIN
        rest = goal.with_term(goal.term - margin, ">=")
        return goal.combine([[(rest.term, 1)], [(margin, 1)]], prove_by_squares(rest))
    usable = (x for x in goal.context if x.relation != "!=" and is_plain_polynomial(x.term))
    program = _Program(goal.with_context(usable))
    shapes = [(0, 0), *((degree, len(goal.context)) for degree in range(_MAX_EXTRA_DEGREE + 1))]
    return apply_first(goal, (partial(program.prove, *shape) for shape in dict.fromkeys(shapes)))


class _Program:
    """The goal's polynomials in one ring, and some points at which the sides are equal."""

    def __init__(self, goal: AlgebraicGoal) -> None:
        self._field, self._variables = goal.field, goal.variables
        self._ring = fmpq_mpoly_ctx.get(("x", len(goal.variables)), "degrevlex")
        self._inequalities = [x.term for x in goal.context if x.relation != "=="]
        self._equations = [x.term for x in goal.context if x.relation == "=="]
        self._target = self._convert_term(goal.term)
        parts = map(self._convert_term, (goal.term, *self._inequalities, *self._equations))
        self._is_homogeneous = all(len(set(map(sum, x.monoms()))) == 1 for x in parts)
        signed, zero = (
            [*map(self._convert_term, x)] for x in (self._inequalities, self._equations)
        )
        self._zeros = find_zeros(self._target, signed, zero, self._field.budget)

    def _convert_term(self, term: Term) -> Polynomial:
        indices = {k: self._variables.index(atom.term) for k, atom in enumerate(term.atoms)}
        if term.rational is not None:
            return self._ring.constant(term.rational)
        return term.num.project_to_context(self._ring, indices)

    def _build_term(self, polynomial: Polynomial) -> Term:
        return self._field.make_polynomial(
            (number, [(x.atoms[0], int(k)) for x, k in zip(self._variables, powers, strict=True)])
            for powers, number in polynomial.terms()
        )

    def _list_monomials(self, degree: int) -> list[Polynomial]:
        generators, one = self._ring.gens(), self._ring.constant(1)
        factors = generators if self._is_homogeneous else (one, *generators)
        require_condition(
            math.comb(len(factors) + degree - 1, degree) <= 20 * _MAX_BASIS, "too large a basis"
        )
        choices = itertools.combinations_with_replacement(factors, degree)
        return [math.prod(choice, start=one) for choice in choices]

    def _iterate_blocks(self, degree: int, factor_count: int) -> Iterator[Block]:
        factors = list(map(self._convert_term, self._inequalities))
        leading = [self._ring.term(1, self._convert_term(x).monoms()[0]) for x in self._equations]
        for size in range(min(factor_count, degree, len(factors)) + 1):
            for indices in itertools.combinations(range(len(factors)), size):
                generator = math.prod((factors[k] for k in indices), start=self._target**0)
                half, parity = divmod(degree - int(generator.total_degree()), 2)
                if half >= 0 and not (parity and self._is_homogeneous):
                    monomials = self._list_monomials(half)
                    basis = [x for x in monomials if all(x % y for y in leading)]
                    require_condition(len(basis) <= _MAX_BASIS, "too large a basis")
                    yield Block(indices, generator, basis)

    def prove(self, extra_degree: int, factor_count: int, goal: AlgebraicGoal) -> Lemma:
        """A certificate with products of at most `factor_count` inequalities."""
        divisor, context = self._choose_divisor(goal, extra_degree)
        target = self._target * self._convert_term(divisor)
        degree = int(self._target.total_degree()) + extra_degree
        blocks = list(itertools.islice(self._iterate_blocks(degree, factor_count), _MAX_BLOCKS))
        for block in blocks:
            self._field.budget.spend(len(self._zeros) * len(block.basis))
            block.restrict(list_vanishing_conditions(block.generator, block.basis, self._zeros))
        multiples = [
            (equation, monomial)
            for equation in self._equations
            if (rest := degree - int(equation.num.total_degree())) >= 0
            for monomial in self._list_monomials(rest)
        ]
        free = [self._convert_term(equation) * monomial for equation, monomial in multiples]
        found, numbers = find_squares(target, blocks, free, self._field.budget)
        summands = [
            [
                (self._field.make_term(weight), 1),
                (self._build_term(root), 2),
                *((self._inequalities[k], 1) for k in block.indices),
            ]
            for block, squares in found
            for weight, root in squares
        ]
        for equation in self._equations:
            pairs = zip(multiples, numbers, strict=True)
            cofactor = sum((x * number for (y, x), number in pairs if y == equation), target * 0)
            summands.append([(self._build_term(cofactor), 1), (equation, 1)])
        lemma = goal.with_context(context).derive(
            "combine", summands=summands, divisor=(divisor, 1)
        )
        if context == goal.context:
            return lemma
        return goal.derive("closure", name=self._variables[0].atoms[0].name, lemma=lemma)

    def _choose_divisor(self, goal: AlgebraicGoal, degree: int) -> tuple[Term, tuple[Fact, ...]]:
        """A multiplier of the term, and a dense part of the context on which it is positive."""
        one, first = goal.term**0, self._variables[0]
        if self._is_homogeneous and degree:
            opened = tuple(Fact(first, ">") if x == Fact(first, ">=") else x for x in goal.context)
            divisor = sum((x**degree for x in self._variables), one * 0)
            is_positive = Scope(self._field, opened).is_known(Fact(divisor, ">"))
            require_condition(is_positive, "the divisor may vanish")
            return divisor, opened
        if self._equations or degree > 2:
            return one, goal.context
        divisor = sum((x**degree for x in self._variables), one)
        is_positive = Scope(self._field, goal.context).is_known(Fact(divisor, ">"))
        return divisor if is_positive else one, goal.context

"""Successive difference substitution: subdivide an orthant until no coefficient is negative.

Where x >= y, x = x' + y with x' >= 0, so each half of the orthant is an orthant again. See Yang,
"Solving harder problems with lesser mathematics" (2005). Only the first step orders all the
variables, so that symmetric cones share a lemma; each later step compares one pair.
"""

import itertools
import math
import random
from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Term, substitute_atoms
from ratecheck.prove.inequalities import complete_lemma
from ratecheck.prove.polynomials._goal import (
    AlgebraicGoal,
    Substitution,
    get_roots,
    require_condition,
)
from ratecheck.prove.polynomials._radicals import (
    MAX_RADICALS,
    Point,
    SquaringProver,
    approximate_term,
    count_negative_coefficients,
    split_radicals,
)

type Groups = Sequence[Sequence[Term]]
"""Sets of nonnegative variables. Only those of one set are compared with each other."""

_MAX_DEPTH = 36
_UNIMODULAR_DEPTH = 5
_MAX_ORDERED = 5
_MARGIN = fmpq(1, 2**20)


def prove_on_orthant(goal: AlgebraicGoal, groups: Groups) -> Lemma:
    """Subdivide the orthant for each factor of the term."""
    return prove_factors(goal, groups, ConeProver(goal.term, groups).prove)


def prove_factors(goal: AlgebraicGoal, groups: Groups, prove: Callable[[Term], Lemma]) -> Lemma:
    """Each factor of the term keeps one sign where the variables of `groups` are nonnegative."""
    is_strict, lemmas = goal.fact.relation == ">", []
    for factor, power in goal.term.factors[1]:
        needs_strict = is_strict and power > 0
        if power % 2 or needs_strict:
            signed = factor if is_plausible(factor, groups) else -factor
            lemmas.append(
                _prove_positive(goal.with_term(signed), prove) if needs_strict else prove(signed)
            )
    return goal.derive("weaken", lemmas=lemmas)


def _prove_positive(goal: AlgebraicGoal, prove: Callable[[Term], Lemma]) -> Lemma:
    """The term exceeds a small multiple of its most central positive monomial."""
    scope = Scope(goal.field, goal.context)
    if scope.is_known(goal.fact):
        return goal.derive("lookup")
    for monomial in sorted(goal.term.monomials, key=lambda x: sum(k * k for _, k in x[1])):
        if monomial[0] > 0 and scope.is_known(
            Fact(x := goal.field.make_polynomial([monomial]), ">")
        ):
            margin = x * _MARGIN
            rest = goal.with_term(goal.term - margin, ">=")
            lemma = rest.derive("weaken", lemmas=[prove(rest.term)])
            return goal.combine([[(rest.term, 1)], [(margin, 1)]], lemma)
    return goal.derive("lookup")


def is_plausible(term: Term, groups: Groups) -> bool:
    """Whether no sample of the orthant contradicts term >= 0."""
    points = draw_points([variable for group in groups for variable in group], [4, 1, 300])
    return all(approximate_term(term, point) >= 0 for point in points)


def draw_points(variables: Sequence[Term], scales: Sequence[int]) -> list[Point]:
    """Generic positive points, each with one coordinate larger or smaller by a scale."""
    rng, names = random.Random(0), [variable.atoms[0].name for variable in variables]
    return [
        {x: fmpq(rng.randrange(64, 128) * (scale if (x == name) == side else 1)) for x in names}
        for scale in scales
        for name in names
        for side in (True, False)
    ]


class ConeProver:
    """Proves polynomials in variables and square roots nonnegative on the closed orthant."""

    def __init__(self, term: Term, groups: Groups) -> None:
        self._field, self._groups = term.field, groups
        variables = [variable for group in groups for variable in group]
        self._orthant = tuple(Fact(variable, ">=") for variable in variables)
        self._normalizer = Scope(self._field, self._orthant).normalizer
        self._samples = draw_points(variables, [300])
        self._lemmas: dict[Term, Lemma] = self._field.cache.setdefault(("cones", self._orthant), {})

    def prove(self, term: Term, depth: int = 0) -> Lemma:
        """Raises NotApplicableError if the term is negative somewhere, or `depth` is too great."""
        if term not in self._lemmas:
            self._field.budget.spend(20 + term.size)
            self._lemmas[term] = self._prove_uncached(term, depth)
        return self._lemmas[term]

    def _prove_uncached(self, term: Term, depth: int) -> Lemma:
        if not count_negative_coefficients(term.num):
            return Lemma(self._orthant, Fact(term, ">="), "lookup")
        squaring = SquaringProver(self._orthant, self._samples)
        require_condition(
            depth < _MAX_DEPTH and squaring.is_plausible(term), "the subdivision does not end"
        )
        groups = [[x for x in group if x.variables <= term.variables] for group in self._groups]
        if depth == 0:
            require_condition(
                len(split_radicals(term)) <= MAX_RADICALS, "there are too many radicals"
            )
            require_condition(
                all(x.order == 2 for x in get_roots(term)), "a root is not a square root"
            )
            if 2 < len(largest := max(groups, key=len)) <= _MAX_ORDERED:
                return self._sort_variables(term, largest[:1], largest[1:], 0, self._orthant)
        if lemma := squaring.prove(term):
            return lemma
        pairs = [pair for group in groups for pair in itertools.combinations(group, 2)]
        pairs = [pair for pair in pairs if not _is_linear(term, pair)]
        require_condition(pairs, "no variables can be compared")
        x, y = pairs[depth % len(pairs)]
        if squaring.unproved_terms:
            x, y = min(pairs, key=lambda pair: _score_split(squaring.unproved_terms[-1], *pair))
        below, above = (
            self._substitute_differences(
                term, order, (*self._orthant, Fact(order[0] - order[1], ">=")), depth
            )
            for order in ([y, x], [x, y])
        )
        return _join_cases(self._orthant, x - y, below, above)

    def _sort_variables(
        self,
        term: Term,
        order: list[Term],
        remaining: list[Term],
        index: int,
        context: tuple[Fact, ...],
    ) -> Lemma:
        """The cases of an insertion sort that is about to compare remaining[0] and order[index]."""
        if not remaining:
            return self._substitute_differences(term, order, context, 0, is_renamed=True)
        x, *rest = remaining
        inserted = [*order[:index], x, *order[index:]]
        if index == len(order):
            return self._sort_variables(term, inserted, rest, 0, context)
        gap = x - order[index]
        above = self._sort_variables(term, inserted, rest, 0, (*context, Fact(gap, ">=")))
        below = self._sort_variables(
            term, order, remaining, index + 1, (*context, Fact(-gap, ">="))
        )
        return _join_cases(context, gap, below, above)

    def _substitute_differences(
        self,
        term: Term,
        order: list[Term],
        context: tuple[Fact, ...],
        depth: int,
        *,
        is_renamed: bool = False,
    ) -> Lemma:
        """The lemma where the variables decrease in `order`, from that in their differences."""
        zero = term * 0
        gaps = sorted(order, key=lambda x: x.atoms[0].name) if is_renamed else order
        # Unit steps soon reach each simple rational point; halving then converges much faster.
        weights = [1 if depth < _UNIMODULAR_DEPTH else 2] * (len(order) - 1) + [1]
        steps = [gap * weight for gap, weight in zip(gaps, weights, strict=True)]
        images = {x.atoms[0]: sum(steps[index:], zero) for index, x in enumerate(order)}
        inner = self.prove(substitute_atoms(term, images, self._normalizer), depth + 1)
        values: Substitution = {
            gap: (x - y) / weight
            for gap, weight, x, y in zip(gaps, weights, order, [*order[1:], zero], strict=True)
        }
        arguments = {"values": list(values.items()), "lemma": inner}
        lemma = Lemma(context, Fact(term, ">="), "instantiate", arguments)
        # A radicand may factor differently after back-substitution, which only the checker detects.
        return complete_lemma(lemma) if get_roots(term) else lemma


def _join_cases(context: tuple[Fact, ...], gap: Term, below: Lemma, above: Lemma) -> Lemma:
    return Lemma(context, above.fact, "split", {"term": gap, "cases": [below, above, above]})


def _is_linear(term: Term, pair: tuple[Term, Term]) -> bool:
    """Whether no monomial has degree above 1 in the pair. Comparing those two never helps."""
    indices = [k for k, atom in enumerate(term.atoms) if atom.term in pair]
    return not get_roots(term) and all(sum(x[k] for k in indices) <= 1 for x in term.num.monoms())


def _score_split(term: Term, x: Term, y: Term) -> float:
    """How far the two halves are from having no negative coefficient."""
    if not (x.atoms[0] in term.atoms and y.atoms[0] in term.atoms):
        return math.inf
    term.field.budget.spend(5 + term.size)
    generators: list[Any] = list(term.num.context().gens())
    i, j = term.atoms.index(x.atoms[0]), term.atoms.index(y.atoms[0])
    total = generators[i] + generators[j]
    halves = (term.num.compose(*generators[:k], total, *generators[k + 1 :]) for k in (i, j))
    return sum(math.sqrt(count_negative_coefficients(half)) for half in halves)

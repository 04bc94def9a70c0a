"""The sign of a sum of square roots on an orthant, by repeated squaring.

left - right >= 0 follows from left >= 0 and left² - right² >= 0. With at most four distinct
radicals, an even split leaves fewer at each step. Which half is `left` may differ between cones.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Atom, Term
from ratecheck.prove.polynomials._binomials import prove_by_binomial_squares

type Point = dict[Any, fmpq]
"""The value of each variable by name, and an approximation of each root that was evaluated."""

MAX_RADICALS = 4
_MAX_SQUARINGS = 4


def approximate_term(term: Term, point: Point) -> fmpq:
    """The value at the point, with roots rounded. It steers the search, and proves nothing."""
    if term.rational is not None:
        return term.rational
    values = [_approximate_atom(atom, point) for atom in term.atoms]
    term.field.budget.spend(0.5 + term.size / 20)
    value: fmpq = term.num(*values)
    return value if term.is_polynomial else value / (term.den(*values) or 1)


def _approximate_atom(atom: Atom, point: Point) -> fmpq:
    if atom.kind == "variable":
        return point[atom.name]
    if atom not in point:
        radicand = approximate_term(atom.argument, point)
        point[atom] = arb(radicand).root(atom.order).mid().fmpq() if radicand > 0 else fmpq()
    return point[atom]


def split_radicals(term: Term) -> list[Term]:
    """A polynomial in atoms as summands, each a product of roots times a plain polynomial."""
    indices = [index for index, atom in enumerate(term.atoms) if atom.kind == "root"]
    if not indices:
        return [term]
    groups: dict[tuple[int, ...], dict[Any, fmpq]] = {}
    for powers, number in term.num.terms():
        groups.setdefault(tuple(powers[index] for index in indices), {})[powers] = number
    term.field.budget.spend(term.size / 2)
    return [term.with_polynomial(term.num.context().from_dict(x)) for x in groups.values()]


def count_negative_coefficients(polynomial: Any) -> int:
    return sum(number.p < 0 for number in polynomial.coeffs())


class SquaringProver:
    """Proves terms nonnegative on `orthant` by their coefficients, or by `prove_polynomial`.

    `unproved_terms` collects the polynomials with a negative coefficient but no negative sample.
    """

    def __init__(
        self,
        orthant: tuple[Fact, ...],
        samples: list[Point],
        prove_polynomial: Callable[[Term], Lemma | None] = lambda _: None,
    ) -> None:
        self._orthant, self._samples, self._prove_polynomial = orthant, samples, prove_polynomial
        self._lemmas: dict[Term, Lemma | None] = {}
        self.unproved_terms: list[Term] = []

    def is_plausible(self, term: Term) -> bool:
        """Whether no sample contradicts term >= 0."""
        return all(approximate_term(term, sample) >= 0 for sample in self._samples)

    def prove(self, term: Term, depth: int = 0) -> Lemma | None:
        if not count_negative_coefficients(term.num):
            return Lemma(self._orthant, Fact(term, ">="), "lookup")
        if term not in self._lemmas:
            is_possible = depth <= _MAX_SQUARINGS and self.is_plausible(term)
            self._lemmas[term] = self._prove_by_squaring(term, depth) if is_possible else None
        return self._lemmas[term]

    def _prove_by_squaring(self, term: Term, depth: int) -> Lemma | None:
        parts = split_radicals(term)
        if len(parts) == 1:
            self.unproved_terms.append(term)
            return (
                prove_by_binomial_squares(term, self._orthant)
                or (self._prove_by_discriminant(term) if depth == 0 else None)
                or self._prove_polynomial(term)
            )
        for left in _iterate_bipartitions(parts):
            right = left - term
            if not (first := self.prove(left, depth + 1)):
                continue
            if second := self.prove(-right, depth + 1):
                return self._combine_summands(term, [[(left, 1)], [(-right, 1)]], first, second)
            if self._has_greater_modulus(left, right):
                if not (second := self.prove(left**2 - right**2, depth + 1)):
                    return None  # Every other split ends in the same norm.
                return self._compare_squares(left, right, first, second)
        return None

    def _prove_by_discriminant(self, term: Term) -> Lemma | None:
        """For a·z² + b·z + c: (a·z² + c)² - (b·z)² = (a·z² - c)² + (4ac - b²)·z²."""
        degrees = zip(term.atoms, term.num.degrees(), strict=True)
        if not (atom := next((atom for atom, degree in degrees if degree == 2), None)):
            return None
        (c, b, a), z = term.get_coefficients(atom), atom.term
        left, right, discriminant = a * z**2 + c, -b * z, a * c * 4 - b * b
        if not ((first := self.prove(left, 1)) and (second := self.prove(discriminant, 1))):
            return None
        summands = [[(a * z**2 - c, 2)], [(discriminant, 1), (z, 2)]]
        return self._compare_squares(
            left, right, first, self._combine_summands(left**2 - right**2, summands, second)
        )

    def _combine_summands(
        self, term: Term, summands: list[list[tuple[Term, int]]], *premises: Lemma
    ) -> Lemma:
        arguments = {"summands": summands, "divisor": (term**0, 1)}
        return Lemma(self._orthant, Fact(term, ">="), "combine", arguments, premises)

    def _compare_squares(self, left: Term, right: Term, *premises: Lemma) -> Lemma:
        """The checker computes the difference of squares itself, so a lookup is not stored."""
        stored = tuple(premise for premise in premises if premise.rule != "lookup")
        arguments = {"function": 2, "left": left, "right": right}
        return Lemma(self._orthant, Fact(left - right, ">="), "compare", arguments, stored)

    def _has_greater_modulus(self, left: Term, right: Term) -> bool:
        return all(approximate_term(left, x) >= -approximate_term(right, x) for x in self._samples)


def _iterate_bipartitions(parts: list[Term]) -> Iterator[Term]:
    sizes = {len(parts) // 2, (len(parts) + 1) // 2} if 1 < len(parts) <= MAX_RADICALS else ()
    for size in sorted(sizes):
        for first, *others in itertools.combinations(parts, size):
            yield sum(others, first)

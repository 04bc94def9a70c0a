"""Cover each negative monomial of a polynomial by two positive ones whose geometric mean it is.

This is the AM-GM inequality for two numbers. It settles a vertex of a cone at which the Newton
polygon has a slanted edge, which no linear subdivision can do.
"""

from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Term

_MAX_NEGATIVE = 60
_MAX_PAIRS = 6
_EXPONENT_BASE = 2**12


def prove_by_binomial_squares(term: Term, orthant: tuple[Fact, ...]) -> Lemma | None:
    """term = Σ monomial·binomial² + a polynomial with no negative coefficient, found greedily."""
    # Exponents are packed into one integer, so that the reflection 2m - p is one operation.
    exponents, numbers = {}, {}
    for powers, number in term.num.terms():
        key = sum(int(k) * _EXPONENT_BASE**index for index, k in enumerate(powers))
        exponents[key], numbers[key] = powers, number
    negative = [key for key, number in numbers.items() if number < 0]
    if len(negative) > _MAX_NEGATIVE:
        return None
    term.field.budget.spend(term.size * (0.3 + len(negative) / 200))
    positive, squares = {key for key, number in numbers.items() if number > 0}, []
    pairs = {m: [p for p in positive if p < m and 2 * m - p in positive] for m in negative}
    for m in sorted(negative, key=lambda key: len(pairs[key])):
        ranked = sorted(pairs[m], key=lambda p: (-numbers[p] * numbers[2 * m - p], p))
        for p, q in ((p, 2 * m - p) for p in ranked[:_MAX_PAIRS]):
            if numbers[m] < 0 and numbers[p] and numbers[q]:
                ratio = _approximate_sqrt(numbers[p] / numbers[q])
                weight = min(-numbers[m] / 2, numbers[p] / ratio, numbers[q] * ratio)
                numbers[p] -= weight * ratio
                numbers[q] -= weight / ratio
                numbers[m] += 2 * weight
                squares.append((weight / ratio, ratio, exponents[p], exponents[q]))
        if numbers[m] < 0:
            return None
    rest = term.num.context().from_dict({exponents[key]: x for key, x in numbers.items()})
    summands = [*(_build_square(term, *x) for x in squares), [(term.with_polynomial(rest), 1)]]
    arguments = {"summands": summands, "divisor": (term**0, 1)}
    return Lemma(orthant, Fact(term, ">="), "combine", arguments)


def _approximate_sqrt(number: fmpq) -> fmpq:
    """A short fraction, which is exact if the square root is one."""
    if number < 1:
        return 1 / _approximate_sqrt(1 / number)
    root = arb(number).sqrt().mid().fmpq()
    short = Fraction(int(root.p), int(root.q)).limit_denominator(64)
    return fmpq(short.numerator, short.denominator)


def _build_square(term: Term, weight: fmpq, ratio: fmpq, p: Any, q: Any) -> list[tuple[Term, int]]:
    """weight·s·(ratio·u - v)² for the monomials p = s·u² and q = s·v²."""
    ring, shared = term.num.context(), tuple(map(min, p, q, strict=True))
    u, v = (tuple((k - low) // 2 for k, low in zip(x, shared, strict=True)) for x in (p, q))
    factors = ring.term(weight, shared), ring.term(ratio, u) - ring.term(1, v)
    return [(term.with_polynomial(x), power) for x, power in zip(factors, (1, 2), strict=True)]

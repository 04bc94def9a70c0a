"""The scale on which growth is measured, as a variable t tends to infinity.

A monomial is a product of powers of t, log t, log log t, ... and of exp(m), where m is a monomial
that tends to infinity. The exponents are coefficients. Monomials are compared by their logarithms.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ratecheck.certificates.series._coefficients import Coefficients
from ratecheck.certificates.terms import Term

type Summand = tuple[Monomial, Term]

SLOW_DEPTH = 10**6
"""The base of a function that tends to infinity more slowly than every iterated logarithm.

Any finite set of functions that tend to 0 is O(1/that function), for some choice of it.
"""


@dataclass(frozen=True, eq=False)
class Monomial:
    """Bases with their exponents. The base k is the k-fold logarithm of t, and m is exp(m)."""

    powers: Mapping[int | Monomial, Term]

    def iterate_powers(self) -> Iterator[tuple[int | Monomial, Term]]:
        """The bases and exponents at any depth."""
        for base, exponent in self.powers.items():
            yield base, exponent
            yield from () if isinstance(base, int) else base.iterate_powers()


class Scale:
    """Interned monomials, and their order for fixed values of the parameters."""

    def __init__(self, coefficients: Coefficients) -> None:
        self.coefficients, self.field = coefficients, coefficients.field
        self._monomials: dict[Any, Monomial] = {}
        self.multiply = functools.cache(self._multiply_monomials)
        self.power = functools.cache(self._compute_power)
        self.get_growth = functools.cache(self._get_growth)
        self.compare = functools.cache(self._compare_monomials)
        self.sort_key = functools.cmp_to_key(self.compare)
        self.one = self._intern_monomial({})

    def _intern_monomial(self, powers: Mapping[int | Monomial, Term]) -> Monomial:
        nonzero = {base: exponent for base, exponent in powers.items() if not exponent.is_zero}
        return self._monomials.setdefault(frozenset(nonzero.items()), Monomial(nonzero))

    def make_base(self, depth: int, exponent: int = 1) -> Monomial:
        """A power of the logarithm of t that is iterated `depth` times."""
        return self._intern_monomial({depth: self.field.make_term(exponent)})

    def _multiply_monomials(self, first: Monomial, second: Monomial) -> Monomial:
        if not (first.powers and second.powers):
            return first if first.powers else second
        powers = dict(first.powers)
        for base, exponent in second.powers.items():
            powers[base] = powers[base] + exponent if base in powers else exponent
        return self._intern_monomial(powers)

    def _compute_power(self, monomial: Monomial, exponent: Term | int) -> Monomial:
        return self._intern_monomial(
            {base: own * exponent for base, own in monomial.powers.items()}
        )

    def log(self, monomial: Monomial) -> list[Summand]:
        """The logarithm, as monomials that tend to infinity with their coefficients."""
        return [
            (self.make_base(base + 1) if isinstance(base, int) else base, exponent)
            for base, exponent in monomial.powers.items()
        ]

    def exp(self, monomial: Monomial, coefficient: Term) -> Monomial:
        """exp(coefficient * monomial), for a monomial that tends to infinity."""
        match list(monomial.powers.items()):
            case [(int(depth), exponent)] if depth > 0 and exponent.rational == 1:
                return self._intern_monomial({depth - 1: coefficient})
        return self._intern_monomial({monomial: coefficient})

    def _compare_monomials(self, first: Monomial, second: Monomial) -> int:
        """1, 0 or -1 if first/second tends to infinity, is 1, or tends to 0."""
        if first is second:
            return 0
        return self.get_growth(self.multiply(first, self.power(second, -1)))

    def _get_growth(self, monomial: Monomial) -> int:
        """The comparison with 1: the sign of the leading coefficient of the logarithm."""
        depths = [base for base in monomial.powers if isinstance(base, int)]
        if len(depths) == len(monomial.powers):
            exponents = [monomial.powers[depth] for depth in sorted(depths)]
        else:
            exponents = [exponent for _, exponent in self.sort(self.log(monomial))]
        return next(filter(None, map(self.coefficients.require_sign, exponents)), 0)

    def sort(self, summands: Iterable[Summand]) -> list[Summand]:
        """The same sum, with strictly decreasing monomials."""
        merged: list[Summand] = []
        for monomial, value in sorted(summands, key=lambda x: self.sort_key(x[0]), reverse=True):
            # Distinct monomials are equal if their exponents are, in this case of the parameters.
            if merged and self.compare(merged[-1][0], monomial) == 0:
                merged[-1] = merged[-1][0], merged[-1][1] + value
            else:
                merged.append((monomial, value))
        return [summand for summand in merged if not summand[1].is_zero]

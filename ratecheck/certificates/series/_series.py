"""Arithmetic on asymptotic series with a remainder.

A series stands for a function that is eventually the sum of its summands plus O(remainder), for
each fixed value of the parameters. Whatever an operation drops is added to the remainder, so a
series that is too short leaves a question undecided and never gives a wrong answer.
"""

import functools
import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from ratecheck.certificates.series._coefficients import Coefficients, InsufficientOrderError
from ratecheck.certificates.series._scale import Monomial, Scale, Summand
from ratecheck.certificates.terms import NotApplicableError, Term

type Scalar = Term | fmpq | int

MAX_LENGTH = 64


class Series(NamedTuple):
    """Summands with decreasing monomials, and a smaller remainder; None if the sum is exact."""

    summands: tuple[Summand, ...] = ()
    remainder: Monomial | None = None

    @property
    def order(self) -> Monomial | None:
        """A monomial m such that the function is O(m); None if the function is 0."""
        return self.summands[0][0] if self.summands else self.remainder


class Arithmetic:
    """The operations on series of at most `length` summands."""

    def __init__(self, coefficients: Coefficients, length: int) -> None:
        if not 1 <= length <= MAX_LENGTH:
            raise NotApplicableError(f"the length of a series must be from 1 to {MAX_LENGTH}")
        self.coefficients, self.length = coefficients, length
        self.field, self.normalizer = coefficients.field, coefficients.normalizer
        self.scale = Scale(coefficients)

    def make_series(self, value: Scalar, monomial: Monomial | None = None) -> Series:
        """A coefficient, times a monomial if one is given."""
        term = self.field.make_term(value)
        return Series(() if term.is_zero else ((monomial or self.scale.one, term),))

    def collect(
        self, summands: Iterable[Summand], remainders: Iterable[Monomial | None] = ()
    ) -> Series:
        """Sort the summands, and move those that do not fit into the remainder."""
        scale, totals = self.scale, dict[Monomial, Term]()
        remainder = max(filter(None, remainders), key=scale.sort_key, default=None)
        for monomial, value in summands:
            if not remainder or scale.compare(monomial, remainder) > 0:
                totals[monomial] = totals[monomial] + value if monomial in totals else value
        self.field.budget.spend(1 + len(totals))
        kept = scale.sort(summand for summand in totals.items() if not summand[1].is_zero)
        if len(kept) > self.length:
            remainder = kept[self.length][0]
        return Series(tuple(kept[: self.length]), remainder)

    def add(self, *parts: Series) -> Series:
        return self.collect((x for f in parts for x in f.summands), (f.remainder for f in parts))

    def shift(self, f: Series, value: Scalar) -> Series:
        """f + value."""
        return self.add(f, self.make_series(value))

    def rescale(self, f: Series, value: Scalar, monomial: Monomial | None = None) -> Series:
        """f * value * monomial."""
        factor, monomial = self.field.make_term(value), monomial or self.scale.one
        if factor.is_zero:
            return Series()
        if monomial is self.scale.one and factor.rational == 1:
            return f
        summands = tuple((self.scale.multiply(m, monomial), c * factor) for m, c in f.summands)
        return Series(summands, f.remainder and self.scale.multiply(f.remainder, monomial))

    def multiply(self, f: Series, g: Series, skipped_count: int = 0) -> Series:
        """The product, of which `skipped_count` fewer summands than usual are needed."""
        if f.order is None or g.order is None:
            return Series()
        times, summands = self.scale.multiply, list[Summand]()
        remainders = [f.remainder and times(f.remainder, g.order)]
        remainders += [g.remainder and times(g.remainder, f.order)]
        for index, (monomial, value) in enumerate(f.summands):
            count = max(self.length - skipped_count - index, 0)
            summands += [(times(monomial, m), value * c) for m, c in g.summands[:count]]
            remainders += [times(monomial, m) for m, _ in g.summands[count : count + 1]]
        return self.collect(summands, remainders)

    def trim(self, f: Series) -> Series:
        """The series from its first nonzero coefficient; without summands if it is 0."""
        get_sign = self.coefficients.require_sign
        summands = tuple(itertools.dropwhile(lambda x: get_sign(x[1]) == 0, f.summands))
        if not summands and f.remainder:
            raise InsufficientOrderError("every term that was computed cancels")
        return Series(summands, f.remainder)

    def get_sign(self, f: Series) -> int:
        """The sign that the function eventually has."""
        summands = self.trim(f).summands
        return self.coefficients.require_sign(summands[0][1]) if summands else 0

    def split(self, f: Series) -> tuple[Series, Term, Series]:
        """The summands that tend to infinity, the constant, and the rest with the remainder."""
        large, middle, small = (
            tuple(x for x in f.summands if self.scale.get_growth(x[0]) == growth)
            for growth in (1, 0, -1)
        )
        center = middle[0][1] if middle else self.field.make_term(0)
        return Series(large), center, Series(small, f.remainder)

    def is_small(self, f: Series) -> bool:
        """Whether the monomials show that the function tends to 0."""
        return f.order is None or self.scale.get_growth(f.order) < 0

    def get_limit(self, f: Series) -> Term | float:
        """An infinite limit, or a coefficient c such that f - c tends to 0. It may oscillate."""
        for monomial, value in f.summands:
            growth = self.scale.get_growth(monomial)
            if growth <= 0:
                return value * int(growth == 0)
            if sign := self.coefficients.require_sign(value):
                return sign * math.inf
        if not self.is_small(Series((), f.remainder)):
            raise InsufficientOrderError("every term that was computed cancels")
        return self.field.make_term(0)

    def compose(self, coefficients: Iterable[Scalar], small: Series) -> Series:
        """F(small), where F has this infinite sequence of asymptotic coefficients at 0."""
        if not self.is_small(small):
            raise InsufficientOrderError(
                "the remainder of a function's argument does not tend to 0"
            )
        parts, power = [], self.make_series(1)
        for k, coefficient in enumerate(itertools.islice(coefficients, self.length)):
            parts.append(self.rescale(power, coefficient))
            if (power := self.multiply(power, small, k)).order is None:
                break
        return self.add(*parts, Series((), power.order))

    def _factor_leading(self, f: Series) -> tuple[Monomial, Term, Series]:
        """m, c and a series that tends to 0, such that f = c m (1 + series)."""
        if not (f := self.trim(f)).summands:
            raise NotApplicableError("division by zero")
        (monomial, value), *rest = f.summands
        tail = Series(tuple(rest), f.remainder)
        return monomial, value, self.rescale(tail, value**-1, self.scale.power(monomial, -1))

    def power(self, f: Series, exponent: fmpq | int) -> Series:
        """A rational power. Unless the exponent is an integer, f must be positive."""
        if isinstance(exponent, int) and exponent > 0:
            if exponent == 1:
                return f
            half = self.power(f, exponent // 2)
            square = self.multiply(half, half)
            return self.multiply(square, f) if exponent % 2 else square
        if not isinstance(exponent, int) and self.get_sign(f) <= 0:
            raise NotApplicableError("the base of a root is not positive")
        monomial, value, small = self._factor_leading(f)
        binomials = itertools.accumulate(
            itertools.count(1), lambda b, k: b * (exponent - k + 1) / k, initial=fmpq(1)
        )
        term = self.field.make_term(exponent)
        leading = self.normalizer.power(value, term), self.scale.power(monomial, term)
        return self.rescale(self.compose(binomials, small), *leading)

    def log(self, f: Series) -> Series:
        if self.get_sign(f) <= 0:
            raise NotApplicableError("the argument of a logarithm is not positive")
        monomial, value, small = self._factor_leading(f)
        mercator = (fmpq(-((-1) ** k), k) if k else 0 for k in itertools.count())
        return self.add(
            self.collect(self.scale.log(monomial)),
            self.make_series(self.normalizer.log(value)),
            self.compose(mercator, small),
        )

    def absorb_remainder(self, f: Series) -> Series:
        """A remainder that does not tend to 0 becomes a summand with an unknown coefficient."""
        if f.remainder and self.scale.get_growth(f.remainder) >= 0:
            return Series((*f.summands, (f.remainder, self.coefficients.make_unknown())))
        return f

    def exp(self, f: Series) -> Series:
        large, center, small = self.split(self.absorb_remainder(f))
        factors = itertools.starmap(self.scale.exp, large.summands)
        monomial = functools.reduce(self.scale.multiply, factors, self.scale.one)
        series = self.compose((fmpq(1, math.factorial(k)) for k in itertools.count()), small)
        return self.rescale(series, self.normalizer.exp(center), monomial)

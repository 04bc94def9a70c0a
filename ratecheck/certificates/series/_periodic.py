"""Sines and floors of a series, whose large part gives an unknown bounded coefficient.

A refutation may restrict t to a sequence on which one large part has a chosen residue. For real t
that follows from continuity. For integer t the residue is approached: a log-exp function of
polynomial growth is dense modulo 1 unless it stays within a constant of a rational polynomial
(Boshernitzan, J. Analyse Math. 62, 1994, Theorem 1.4).
"""

import itertools
import math
from typing import Any

from flint import fmpq

from ratecheck.certificates.series._scale import SLOW_DEPTH, Monomial
from ratecheck.certificates.series._series import Arithmetic, Series
from ratecheck.certificates.terms import NotApplicableError, Term

type Subsequence = tuple[int, int]
"""The index of a large part, in order of occurrence, and its residue in 24ths of the period."""


class Phases:
    """The large parts that have occurred. Rational multiples of one share an unknown."""

    def __init__(
        self, arithmetic: Arithmetic, is_integer: bool, subsequence: Subsequence | None
    ) -> None:
        self._arithmetic, self._coefficients = arithmetic, arithmetic.coefficients
        self._is_integer, self._subsequence = is_integer, subsequence
        self._residues: dict[Any, Series | None] = {}
        self._angles: dict[Any, Term] = {}

    def make_infinitesimal(self) -> Series:
        """An unknown function that tends to 0."""
        monomial = self._arithmetic.scale.make_base(SLOW_DEPTH, -1)
        return self._arithmetic.make_series(self._coefficients.make_unknown(), monomial)

    def expand_cos_sin(self, f: Series) -> list[Series]:
        arithmetic = self._arithmetic
        large, center, small = arithmetic.split(f)
        if not arithmetic.is_small(small):
            center, small = self._coefficients.make_unknown(), Series()
        elif (large := self._drop_periods(large, arithmetic.normalizer.pi * 2)).summands:
            key, multiple = self._register_phase(large, arithmetic.normalizer.pi * 2)
            if residue := self._residues[key]:
                rest = arithmetic.add(arithmetic.rescale(residue, multiple), small)
                return self.expand_cos_sin(arithmetic.shift(rest, center))
            center += self._angles.setdefault(key, self._coefficients.make_unknown()) * multiple
        cosine, sine = arithmetic.normalizer.cos_sin(center)
        cycles = [cosine, -sine, -cosine, sine], [sine, cosine, -sine, -cosine]
        return [
            arithmetic.compose((cycle[k % 4] / math.factorial(k) for k in itertools.count()), small)
            for cycle in cycles
        ]

    def expand_floor(self, f: Series) -> Series:
        arithmetic, one = self._arithmetic, self._arithmetic.field.make_term(1)
        large, center, small = arithmetic.split(f)
        if arithmetic.is_small(small) and not self._coefficients.oscillates(center):
            if not (remaining := self._drop_periods(large, one)).summands:
                floor = arithmetic.normalizer.floor(center)
                is_boundary = self._coefficients.require_sign(center - floor) == 0
                return arithmetic.shift(
                    large, floor - int(is_boundary and arithmetic.get_sign(small) < 0)
                )
            key, multiple = self._register_phase(remaining, one)
            if residue := self._residues[key]:
                offset = arithmetic.rescale(residue, multiple)
                rest = self.expand_floor(arithmetic.shift(arithmetic.add(offset, small), center))
                return arithmetic.add(large, arithmetic.rescale(offset, -1), rest)
        return arithmetic.shift(f, -self._coefficients.make_unknown(0, 1))

    def _drop_periods(self, large: Series, period: Term) -> Series:
        """Without the summands that are integer multiples of the period."""

        def is_multiple(monomial: Monomial, value: Term) -> bool:
            degree = _get_degree(monomial)
            is_integer = self._is_integer and degree is not None and degree.q == 1
            return is_integer and self._coefficients.is_integer(value / period)

        return Series(tuple(x for x in large.summands if not is_multiple(*x)))

    def _register_phase(self, large: Series, period: Term) -> tuple[Any, fmpq]:
        """The key of a large part, and the rational multiple of the key that it is."""
        multiple = large.summands[0][1].num.leading_coefficient()
        large = self._arithmetic.rescale(large, 1 / multiple)
        if (key := (large, period)) not in self._residues:
            residue = None
            if self._subsequence and self._subsequence[0] == len(self._residues):
                self._require_dense(large, period)
                error = self.make_infinitesimal() if self._is_integer else Series()
                residue = self._arithmetic.shift(error, period * fmpq(self._subsequence[1], 24))
            self._residues[key] = residue
        return key, multiple

    def _require_dense(self, large: Series, period: Term) -> None:
        """Require that the large part is dense modulo every integer multiple of the period."""
        scale, (monomial, value) = self._arithmetic.scale, large.summands[0]
        powers = [power for m, _ in large.summands for power in m.iterate_powers()]
        terms = [term for _, term in (*large.summands, *powers)]
        is_dense = (
            not any(map(self._coefficients.oscillates, terms))
            and not any(isinstance(base, int) and base > SLOW_DEPTH // 2 for base, _ in powers)
            and self._coefficients.require_sign(value) != 0
        )
        if is_dense and self._is_integer and scale.compare(monomial, scale.make_base(0)) >= 0:
            is_irrational = value.rational is not None and period.rational is None
            is_dense = is_irrational and _get_degree(monomial) is not None
        if not is_dense:
            raise NotApplicableError("the phase is not known to be dense modulo its period")


def _get_degree(monomial: Monomial) -> fmpq | None:
    """s, if the monomial is t^s for a rational s."""
    return monomial.powers[0].rational if monomial.powers.keys() == {0} else None

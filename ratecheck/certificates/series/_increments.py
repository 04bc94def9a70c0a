"""Taylor's theorem at a moving point, for differences that cancel to every order of a series."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ratecheck.certificates.series._series import Arithmetic, Series
from ratecheck.certificates.terms import (
    Normalizer,
    Term,
    differentiate_term,
    split_summands,
    substitute_atoms,
)

_ENTIRE_KINDS = ("exp", "sin", "cos", "atan", "erfc")
_POSITIVE_KINDS = ("log", "root", "loggamma", "polygamma", "Ei")
_NEGLIGIBLE_DEGREE = 1000


@dataclass(frozen=True)
class IncrementNormalizer(Normalizer):
    """Writes f(u + h), for an exponentially small h, as Taylor's polynomial at u plus a remainder.

    The remainder is Lagrange's, with its intermediate point at u + θh for an unknown θ in [0, 1].
    Any choice of h is valid, provided that f is analytic between u and u + h.
    """

    arithmetic: Arithmetic
    expand: Callable[[Term], Series]
    make_fraction: Callable[[], Term]

    def apply(self, kind: str, *arguments: Term, order: int = 1) -> Term:
        plain, z = Normalizer(self.field, self.get_sign, self.is_integer), arguments[0]
        if kind not in (*_ENTIRE_KINDS, *_POSITIVE_KINDS):
            return plain.apply(kind, *arguments, order=order)
        increment = self._get_increment(z, is_relative=kind in ("log", "root"))
        if increment.is_zero or not (
            kind in _ENTIRE_KINDS or all(self.get_sign(x, True) > 0 for x in (z, z - increment))
        ):
            return plain.apply(kind, z, order=order)
        x, degree = self.field.make_variable("z"), max(self.arithmetic.length // 4, 1)
        derivative, total = self.field.make_atom(kind, x, order=order).term, z * 0
        for k in range(degree + 1):
            point = z - increment + (self.make_fraction() * increment if k == degree else 0)
            value = substitute_atoms(derivative, {x.atoms[0]: point}, plain)
            total += value * increment**k / math.factorial(k)
            derivative = differentiate_term(derivative, "z")
        return total

    def _get_increment(self, z: Term, *, is_relative: bool) -> Term:
        scale, increment = self.arithmetic.scale, z * 0
        threshold = scale.make_base(0, -_NEGLIGIBLE_DEGREE)
        if is_relative:
            threshold = scale.multiply(threshold, self.expand(z).order or scale.one)
        for number, part in split_summands(z):
            if (order := self.expand(part).order) and scale.compare(order, threshold) < 0:
                increment += part * number
        return increment

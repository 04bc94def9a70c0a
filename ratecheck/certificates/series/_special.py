"""Special functions of a series. These are all the expansions that the checker takes as given.

| Function | Where | Source: NIST Digital Library of Mathematical Functions |
|---|---|---|
| log Γ | +∞ | 5.11.1 (Stirling) |
| polygamma | +∞ | 5.11.2 and 5.15.8 |
| erfc | +∞ | 7.12.1 |
| Ei | ±∞, 0 | 6.12.1 and 6.12.2; 6.6.1 and 6.6.2 |
| zeta | +∞, 1 | 25.2.1 (Dirichlet); 25.2.4 (Laurent) |

At a finite point where a function is analytic, the series is Taylor's.
"""

import itertools
import math
from collections.abc import Callable, Iterator

from flint import fmpq

from ratecheck.certificates.series._coefficients import InsufficientOrderError
from ratecheck.certificates.series._series import Arithmetic, Scalar, Series
from ratecheck.certificates.terms import (
    NotApplicableError,
    Term,
    differentiate_term,
    substitute_atoms,
)

MAX_SHIFT = 64


def _get_direction(arithmetic: Arithmetic, f: Series) -> int:
    """1 or -1 if f tends to that infinity, and 0 if its limit is a coefficient."""
    limit = arithmetic.get_limit(f)
    return 0 if isinstance(limit, Term) else 1 if limit > 0 else -1


def _expand_taylor(arithmetic: Arithmetic, kind: str, order: int, f: Series) -> Series:
    """For a bounded f whose limit is bounded away from the function's singularities."""
    _, center, small = arithmetic.split(f)
    z = arithmetic.field.make_variable("z")

    def iterate_coefficients() -> Iterator[Term]:
        derivative = arithmetic.field.make_atom(kind, z, order=order).term
        for k in itertools.count(1):
            yield substitute_atoms(derivative, {z.atoms[0]: center}, arithmetic.normalizer)
            derivative = differentiate_term(derivative, "z") / k

    return arithmetic.compose(iterate_coefficients(), small)


def _sum_inverse_powers(
    arithmetic: Arithmetic, f: Series, first: int, step: int, coefficient: Callable[[int], Scalar]
) -> Series:
    """The sum over k >= 0 of coefficient(k) / f^(first + step k)."""
    tail = arithmetic.compose(map(coefficient, itertools.count()), arithmetic.power(f, -step))
    return arithmetic.multiply(tail, arithmetic.power(f, -first))


def expand_atan(arithmetic: Arithmetic, f: Series) -> Series:
    if not (direction := _get_direction(arithmetic, f)):
        return _expand_taylor(arithmetic, "atan", 1, f)
    rest = arithmetic.rescale(expand_atan(arithmetic, arithmetic.power(f, -1)), -1)
    return arithmetic.shift(rest, arithmetic.normalizer.pi * fmpq(direction, 2))


def expand_erfc(arithmetic: Arithmetic, f: Series) -> Series:
    if not (direction := _get_direction(arithmetic, f)):
        return _expand_taylor(arithmetic, "erfc", 1, f)
    # The series is odd in f, and erfc(f) = 2 - erfc(-f).
    mills = _sum_inverse_powers(
        arithmetic, f, 1, 2, lambda k: fmpq(math.prod(range(1, 2 * k, 2)), (-2) ** k)
    )
    gaussian = arithmetic.exp(arithmetic.rescale(arithmetic.power(f, 2), -1))
    scale = arithmetic.normalizer.sqrt(arithmetic.normalizer.pi) ** -1
    tail = arithmetic.rescale(arithmetic.multiply(gaussian, mills), scale)
    return arithmetic.shift(tail, 1 - direction)


def expand_exponential_integral(arithmetic: Arithmetic, f: Series) -> Series:
    if _get_direction(arithmetic, f):
        tail = _sum_inverse_powers(arithmetic, f, 1, 1, math.factorial)
        return arithmetic.multiply(arithmetic.exp(f), tail)
    _, center, small = arithmetic.split(f)
    if arithmetic.coefficients.require_sign(center):
        return _expand_taylor(arithmetic, "Ei", 1, f)
    euler = arithmetic.field.make_atom("constant", name="EulerGamma").term
    coefficients = (fmpq(1, k * math.factorial(k)) if k else euler for k in itertools.count())
    logarithm = arithmetic.log(arithmetic.rescale(small, arithmetic.get_sign(small)))
    return arithmetic.add(logarithm, arithmetic.compose(coefficients, small))


def expand_log_gamma(arithmetic: Arithmetic, f: Series, order: int) -> Series:
    """The derivative of log Γ of this order. f is positive, or for order > 0 it has a limit."""

    def differentiate_log(count: int) -> Series:
        if count == 0:
            return arithmetic.log(f)
        scale = (-1) ** (count - 1) * math.factorial(count - 1)
        return arithmetic.rescale(arithmetic.power(f, -count), scale)

    def get_bernoulli_coefficient(k: int) -> fmpq:
        scale = fmpq((-1) ** order * math.factorial(2 * k + order), math.factorial(2 * k + 2))
        return fmpq.bernoulli(2 * k + 2) * scale

    if (direction := _get_direction(arithmetic, f)) < 0:
        raise NotApplicableError("the argument of gamma runs through its poles")
    if direction == 0:
        center = arithmetic.split(f)[1]
        if arithmetic.coefficients.require_sign(center) > 0:
            name, atom_order = ("polygamma", order - 1) if order else ("loggamma", 1)
            return _expand_taylor(arithmetic, name, atom_order, f)
        if arithmetic.coefficients.require_sign(center + MAX_SHIFT) <= 0:
            raise NotApplicableError("the argument of gamma lies among its poles")
        shifted = expand_log_gamma(arithmetic, arithmetic.shift(f, 1), order)
        return arithmetic.add(shifted, arithmetic.rescale(differentiate_log(order), -1))
    if order:
        parts = [differentiate_log(order - 1)]
    else:
        constant = arithmetic.normalizer.log(arithmetic.normalizer.pi * 2) / 2
        product = arithmetic.multiply(f, arithmetic.shift(differentiate_log(0), -1))
        parts = [product, arithmetic.make_series(constant)]
    tail = _sum_inverse_powers(arithmetic, f, order + 1, 2, get_bernoulli_coefficient)
    return arithmetic.add(*parts, arithmetic.rescale(differentiate_log(order), fmpq(-1, 2)), tail)


def expand_zeta(arithmetic: Arithmetic, f: Series) -> Series:
    """At a finite point, only up to the constant term."""
    normalizer, field = arithmetic.normalizer, arithmetic.field
    if (direction := _get_direction(arithmetic, f)) < 0:
        raise NotApplicableError("no expansion of zeta at -oo is known")
    if direction:
        *parts, last = (
            arithmetic.exp(arithmetic.rescale(f, -normalizer.log(field.make_term(k))))
            for k in range(1, arithmetic.length + 2)
        )
        return arithmetic.add(*parts, Series((), last.order))
    _, center, small = arithmetic.split(f)
    if not arithmetic.is_small(small):
        raise InsufficientOrderError("the argument of zeta is not resolved")
    rest = Series((), small.order)
    if arithmetic.coefficients.require_sign(center - 1):
        return arithmetic.shift(rest, normalizer.zeta(center))
    euler = field.make_atom("constant", name="EulerGamma").term
    return arithmetic.add(arithmetic.power(small, -1), arithmetic.shift(rest, euler))

"""Functions of terms, broken into the simplest atoms so that equal formulas get equal terms."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq, fmpz

from ratecheck.certificates.terms._term import (
    Field,
    NotApplicableError,
    Term,
    memoize_in_field,
    rotate_angle,
)
from ratecheck.expressions import MAX_POLYNOMIAL_BINOMIAL

_MAX_MULTIPLE = 48
_MAX_SUMMANDS = 12
_MAX_SHIFT = 12
_MAX_FACTORIAL = 2000
_HALF = fmpq(1, 2)


@dataclass(frozen=True)
class Normalizer:
    """Each method gives a term that is defined and equal to f(arguments) wherever that is defined.

    `get_sign(term, strict)` is 1 or -1 if the term is known to have that sign, and otherwise 0. It
    is asked only about defined terms. Without the sign that a rewrite needs, the call is an atom.
    """

    field: Field
    get_sign: Callable[[Term, bool], int]
    is_integer: Callable[[Term], bool]

    def apply(self, kind: str, *arguments: Term, order: int = 1) -> Term:
        """The value of an atom of this kind and order at other arguments."""
        z = arguments[0]
        match kind:
            case "root":
                return self.power(z, self.field.make_term(fmpq(1, order)))
            case "exp":
                return self.exp(z / order)
            case "cos" | "sin":
                return self.cos_sin(z / order)[kind == "sin"]
            case "loggamma":
                return self.log_gamma(z)
            case "polygamma" if self._is_positive(z):
                return self.log_gamma(z, order + 1)
            case "polygamma" | "Ei":
                return self.field.make_atom(kind, z, order=order).term
        method: Callable[..., Term] = getattr(self, kind)
        return method(*arguments)

    @property
    def pi(self) -> Term:
        return self.field.make_atom("constant", name="pi").term

    def log(self, term: Term) -> Term:
        if term.is_zero:
            raise NotApplicableError("the logarithm of 0")
        number, factors = term.factors
        total = self.field.make_term(0)
        for prime, power in _factor_rational(number):
            total += self._make_atom("log", self.field.make_term(prime)) * power
        for factor, power in factors:
            total += self._compute_log_abs(factor) * power
        return total

    def _compute_log_abs(self, factor: Term) -> Term:
        if (atom := factor.atom) and atom.kind in ("exp", "root"):
            return (atom.argument if atom.kind == "exp" else self.log(atom.argument)) / atom.order
        if sign := self.get_sign(factor, False):
            return self._make_atom("log", factor * sign)
        return self._make_atom("log", factor * factor) / 2

    def exp(self, term: Term) -> Term:
        product = self.field.make_term(1)
        for number, part in split_summands(term):
            if (atom := part.atom) and atom.kind == "log" and _is_small(number):
                product *= self._make_root(atom.argument, number)
            else:
                times, order, part = _split_multiple(number, part)
                product *= self.field.make_atom("exp", part, order=order).term ** times
        return product

    def power(self, base: Term, exponent: Term) -> Term:
        number = exponent.rational
        if base.is_zero and self._is_positive(exponent):
            return base
        if number is not None and (number.q == 1 or _is_small(number)):
            with suppress(NotApplicableError):
                return base ** int(number) if number.q == 1 else self._expand_radical(base, number)
        sign = self.get_sign(base, True)
        if sign > 0:
            return self.exp(exponent * self.log(base))
        for parity in (0, 1) if sign else ():
            if self.is_integer((exponent - parity) / 2):
                return self.power(-base, exponent) * (1 - 2 * parity)
        return self._make_atom("power", base, exponent)

    def _expand_radical(self, base: Term, exponent: fmpq) -> Term:
        """Extract each factor of known sign. The others stay under one root, with their sign."""
        number, factors = base.factors
        signs = [self.get_sign(factor, False) for factor, _ in factors]
        if not all(signs):
            # Where an extracted factor vanishes, nothing would keep the rest from being negative.
            signs = [self.get_sign(factor, power > 0) for factor, power in factors]
        product, rest = self.field.make_term(1), self.field.make_term(1 if number > 0 else -1)
        for prime, power in _factor_rational(number):
            product *= self._make_root(self.field.make_term(prime), exponent * power)
        for (factor, power), sign in zip(factors, signs, strict=True):
            if sign:
                product *= self._make_root(factor * sign, exponent * power)
            rest *= sign ** abs(power) if sign else factor**power
        if rest.rational == -1 or base.is_zero:
            raise NotApplicableError("the argument of a root is not positive")
        return product if rest.rational == 1 else product * self._make_root(rest, exponent)

    def _make_root(self, base: Term, exponent: fmpq) -> Term:
        if (atom := base.atom) and atom.kind == "exp":
            return self.exp(atom.argument * exponent / atom.order)
        if atom and atom.kind == "root":
            return self._make_root(atom.argument, exponent / atom.order)
        if exponent < 0 and base.rational is not None:
            return self._make_root(base, exponent - exponent.floor()) * base ** int(
                exponent.floor()
            )
        if exponent.q > 1:
            base = self.field.make_atom("root", base, order=int(exponent.q)).term
        return base ** int(exponent.p)

    def sqrt(self, term: Term | int) -> Term:
        return self.apply("root", self.field.make_term(term), order=2)

    def abs(self, term: Term) -> Term:
        if sign := 1 if term.is_zero else self.get_sign(term, False):
            return term * sign
        number, factors = term.factors
        product = self.field.make_term(abs(number))
        for factor, power in factors:
            sign = 1 if power % 2 == 0 else self.get_sign(factor, False)
            product *= (factor * sign if sign else self._make_atom("abs", factor)) ** power
        return product

    def floor(self, term: Term) -> Term:
        extracted = self.field.make_term(0)
        for number, part in split_summands(term):
            if self.is_integer(part):
                extracted += part * fmpq(number.floor())
        rest = term - extracted
        if rest.rational is not None:
            return extracted + fmpq(rest.rational.floor())
        return extracted + self._make_atom("floor", rest)

    def xlogy(self, x: Term, y: Term) -> Term:
        if x.is_zero:
            return x
        return x * self.log(y) if self._is_positive(y) else self._make_atom("xlogy", x, y)

    def cos_sin(self, term: Term) -> list[Term]:
        angle = [self.field.make_term(1), self.field.make_term(0)]
        for number, part in split_summands(term):
            if part == self.pi:
                number -= 2 * (number / 2).floor()
            elif self.pi.atoms[0] in part.atoms and self.is_integer(part * number / self.pi / 2):
                continue
            times, order, part = _split_multiple(number, part)
            if part == self.pi and 12 % order == 0:
                two, three = self.sqrt(2), self.sqrt(3)
                unit, times = [two * (three + 1) / 4, two * (three - 1) / 4], times * (12 // order)
            elif order == 1 and (atom := part.atom) and atom.kind == "atan":
                secant = self.sqrt(atom.argument**2 + 1)
                unit = [secant**-1, atom.argument / secant]
            else:
                unit = [self.field.make_atom(f, part, order=order).term for f in ("cos", "sin")]
            angle = rotate_angle(angle, [unit[0], unit[1] * (-1 if times < 0 else 1)], abs(times))
        return angle

    def atan(self, term: Term) -> Term:
        sign = self._get_orientation(term)
        square = (term * term).rational if term.size <= 1 else None
        for tangent_squared, twelfths in ((0, 0), (fmpq(1, 3), 2), (1, 3), (3, 4)):
            if square == tangent_squared and (term.is_zero or self.get_sign(term, True) == sign):
                return self.pi * fmpq(sign * twelfths, 12)
        return self._make_atom("atan", term * sign) * sign

    def asin(self, term: Term) -> Term:
        if term.rational in (1, -1):
            return self.pi * term / 2
        if not self._is_positive(1 - term * term):
            return self._make_atom("asin", term)
        return self.atan(term / self.sqrt(1 - term * term))

    def erfc(self, term: Term) -> Term:
        sign = self._get_orientation(term)
        return term + 1 if term.is_zero else self._make_atom("erfc", term * sign) * sign + 1 - sign

    def zeta(self, term: Term) -> Term:
        if term.rational is None or term.rational not in range(2, 32, 2):
            return self._make_atom("zeta", term)
        n = int(term.rational)
        return (self.pi * 2) ** n * (abs(fmpq.bernoulli(n)) / (2 * math.factorial(n)))

    def gamma(self, term: Term) -> Term:
        if (n := term.rational) is not None and n.q == 1 and 0 < n <= _MAX_FACTORIAL:
            return self.field.make_term(math.factorial(int(n) - 1))
        if n is not None and n.q > 1 and -_MAX_SHIFT < n < 0:
            return self.gamma(term + 1) / term
        if self._is_positive(term):
            return self.exp(self.log_gamma(term))
        return self._make_atom("gamma", term)

    def binomial(self, n: Term, k: Term) -> Term:
        is_regular = self._is_positive(n + 1)
        for count in (k.rational, (n - k).rational if is_regular else None):
            if count is not None and count.q == 1 and count <= MAX_POLYNOMIAL_BINOMIAL:
                product = self.field.make_term(int(count >= 0))
                for index in range(int(count)):
                    product *= (n - index) / (index + 1)
                return product
        if is_regular and self._is_positive(k + 1) and self._is_positive(n - k + 1):
            return self.gamma(n + 1) / (self.gamma(k + 1) * self.gamma(n - k + 1))
        return self._make_atom("binomial", n, k)

    def log_gamma(self, term: Term, order: int = 0) -> Term:
        """A derivative of log Γ at z > 0, by Gauss's multiplication formula and Γ(z+1) = zΓ(z)."""
        multiples = [number for number, part in split_summands(term) if part.variables]
        times = math.gcd(*(int(number.p) if number.q == 1 else 1 for number in multiples))
        if not 2 <= times <= 4:
            return self._shift_log_gamma(term, order)
        parts = (self._shift_log_gamma((term + k) / times, order) for k in range(times))
        total: Term = sum(parts, self.field.make_term(0)) / times**order
        log_times = self.log(self.field.make_term(times))
        if order:
            return total + log_times * int(order == 1)
        return total + (term - _HALF) * log_times - self.log(self.pi * 2) * fmpq(times - 1, 2)

    def _shift_log_gamma(self, term: Term, order: int) -> Term:
        offset = sum((n for n, part in split_summands(term) if part.rational is not None), fmpq())
        shift = int(offset.ceil()) - 1 if abs(offset) <= _MAX_SHIFT else 0
        while shift > 0 and not self._is_positive(term - shift):
            shift -= 1
        total = self._make_log_gamma(term - shift, order)
        for k in range(1, shift + 1):
            total += self.differentiate_log(term - k, order)
        for k in range(-shift):
            total -= self.differentiate_log(term + k, order)
        return total

    def _make_log_gamma(self, z: Term, order: int) -> Term:
        """An atom, except at 1/2 and 1 (DLMF 5.4.6, 5.4.12, 5.4.13, 5.15.2 and 5.15.3)."""
        if z.rational not in (_HALF, 1):
            kind = "polygamma" if order else "loggamma"
            return self.field.make_atom(kind, z, order=order - 1 if order else 1).term
        is_half = int(z.rational == _HALF)
        if order == 0:
            return self.log(self.pi) * fmpq(is_half, 2)
        if order == 1:
            euler = self.field.make_atom("constant", name="EulerGamma").term
            return self.log(z) * 2 - euler
        scale = (-1) ** order * math.factorial(order - 1) * (2**order - 1) ** is_half
        return self.zeta(self.field.make_term(order)) * int(scale)

    def differentiate_log(self, term: Term, order: int) -> Term:
        """The derivative of log of this order, at the term."""
        return -((-term) ** -order) * math.factorial(order - 1) if order else self.log(term)

    def _is_positive(self, term: Term) -> bool:
        return self.get_sign(term, True) > 0

    def _get_orientation(self, term: Term) -> int:
        return 1 if term.is_zero else self.get_sign(term, False) or term.monic[1]

    def _make_atom(self, kind: str, *arguments: Term) -> Term:
        return self.field.make_atom(kind, *arguments).term


@memoize_in_field
def split_summands(term: Term) -> Sequence[tuple[fmpq, Term]]:
    """The term as a sum of rational multiples of simple parts."""
    ring, summands = term.num.context(), []
    quotient, remainder = divmod(term.num, term.den)
    for num, den in ((quotient, ring.constant(1)), (remainder, term.den)):
        if len(num) > _MAX_SUMMANDS:
            parts = [(num.leading_coefficient(), num / num.leading_coefficient())]
        else:
            parts = [(number, ring.term(1, powers)) for powers, number in num.terms()]
        summands += [(n, term.field.reduce(term.atoms, part, den)) for n, part in parts]
    return summands


def _factor_rational(number: fmpq) -> Iterator[tuple[int, int]]:
    for integer, sign in ((abs(int(number.p)), 1), (int(number.q), -1)):
        yield from ((prime, sign * power) for prime, power in _factor_integer(integer))


@functools.lru_cache(maxsize=1024)
def _factor_integer(integer: int) -> list[tuple[int, int]]:
    """Prime powers. A large number keeps the cofactor that trial division leaves."""
    factors = []
    for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47):
        power = 0
        while integer > 1 and integer % prime == 0:
            integer, power = integer // prime, power + 1
        factors += [(prime, power)] * bool(power)
    rest = [(integer, 1)] if integer.bit_length() > 64 else fmpz(integer).factor()
    return factors + [(int(prime), int(power)) for prime, power in rest]


def _is_small(number: fmpq) -> bool:
    return bool(max(abs(number.p), number.q) <= _MAX_MULTIPLE)


def _split_multiple(number: fmpq, part: Term) -> tuple[int, int, Term]:
    """number * part as times * (part / order), with small integers."""
    if _is_small(number):
        return int(number.p), int(number.q), part
    return (1 if number > 0 else -1), 1, part * abs(number)

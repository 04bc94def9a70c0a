"""The series of a term, as one variable tends to a point."""

import functools
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from ratecheck.certificates.series import _special
from ratecheck.certificates.series._coefficients import Coefficients, OscillationError
from ratecheck.certificates.series._increments import IncrementNormalizer
from ratecheck.certificates.series._periodic import Phases, Subsequence
from ratecheck.certificates.series._series import Arithmetic, Series
from ratecheck.certificates.terms import (
    Atom,
    Normalizer,
    NotApplicableError,
    Term,
    substitute_atoms,
)

_MIN_INCREMENT_LENGTH = 4
_BOUNDED_FUNCTIONS = {"atan": (_special.expand_atan, -2, 2), "erfc": (_special.expand_erfc, 0, 2)}


class Path(NamedTuple):
    """As t tends to infinity, the variable `name` is point - side/t, or side*t without a point."""

    name: str
    point: Term | None
    side: int
    is_integer: bool = False
    subsequence: Subsequence | None = None


class Expansion:
    """Expands terms that are eventually defined on the path, for fixed values of the parameters.

    `parameters` knows signs of terms in the parameters, and `normalizer` also knows eventual signs.
    `reserved` holds every variable that the terms may have.
    """

    def __init__(
        self, parameters: Normalizer, path: Path, length: int, reserved: frozenset[str]
    ) -> None:
        self.parameters, self.path, self.field = parameters, path, parameters.field
        self.coefficients = Coefficients(parameters, reserved | {path.name})
        self.arithmetic = arithmetic = Arithmetic(self.coefficients, length)
        self.phases = Phases(arithmetic, path.is_integer, path.subsequence)
        self.normalizer = Normalizer(self.field, self._get_known_sign, self._is_integer)
        self._series: dict[Term, Series | NotApplicableError] = {}
        self._expand_power = functools.cache(lambda z, k: arithmetic.power(self.expand(z), k))
        self._expand_exponent = functools.cache(
            lambda z: arithmetic.absorb_remainder(self.expand(z))
        )
        self._expand_exp = functools.cache(self._compute_exp)
        self._expand_angle = functools.cache(lambda z: self.phases.expand_cos_sin(self.expand(z)))
        self._variables: dict[str, Series] = {}
        self._centered: Term | None = None
        self._has_increments = False
        if path.point is None:
            position = arithmetic.make_series(path.side, arithmetic.scale.make_base(0))
        elif path.is_integer or path.name in path.point.variables:
            raise NotApplicableError(f"{path.name} cannot tend to this point")
        else:
            distance = arithmetic.make_series(-path.side, arithmetic.scale.make_base(0, -1))
            position = arithmetic.shift(distance, path.point)
            if not path.point.is_zero:
                self._centered = path.point + self.bind_variable(distance)
        self._variables[path.name] = position

    def bind_variable(self, series: Series) -> Term:
        """A new variable, for a function that has this series."""
        variable = self.coefficients.make_variable()
        self._variables[variable.atoms[0].name] = series
        return variable

    def make_fraction(self) -> Term:
        """A new variable, for an unknown function with values in [0, 1]."""
        return self.bind_variable(self.arithmetic.make_series(self.coefficients.make_unknown(0, 1)))

    def is_moving(self, term: Term | Atom) -> bool:
        return not term.variables.isdisjoint(self._variables)

    def get_sign(self, term: Term) -> int:
        """The sign that the term eventually has."""
        return self.arithmetic.get_sign(self.expand(term))

    def get_limit(self, term: Term) -> Term | float:
        """The limit, which may be an infinite float."""
        limit = self.arithmetic.get_limit(self.expand(term))
        if isinstance(limit, Term) and self.coefficients.oscillates(limit):
            if self.coefficients.require_sign(limit):
                raise OscillationError("the leading coefficient oscillates")
            return limit * 0
        return limit

    def _get_known_sign(self, term: Term, strict: bool) -> int:
        if not self.is_moving(term):
            return self.parameters.get_sign(term, strict)
        if term.size == 1 and all(atom.kind == "exp" for atom in term.atoms):
            return term.monic[1]
        with suppress(NotApplicableError):
            return self.get_sign(term) or int(not strict)
        with suppress(NotApplicableError):
            series = self.expand(term)
            signs = {self.coefficients.get_sign(value, False) for _, value in series.summands}
            if not (strict or series.remainder) and len(signs) == 1:
                return signs.pop()
        return 0

    def _is_integer(self, term: Term) -> bool:
        if not (moving := [atom for atom in term.atoms if self.is_moving(atom)]):
            return self.coefficients.is_integer(term)
        atom = moving[0]
        is_counter = (
            self.path.is_integer and atom.kind == "variable" and atom.name == self.path.name
        )
        return (
            (is_counter or atom.kind == "floor")
            and term.is_polynomial
            and all(map(self._is_integer, term.get_coefficients(atom)))
        )

    def expand(self, term: Term) -> Series:
        """The series of a term."""
        if term not in self._series:
            try:
                self._series[term] = self._expand_term(term)
            except NotApplicableError as error:
                self._series[term] = error
        if isinstance(series := self._series[term], NotApplicableError):
            raise series
        return series

    def _expand_term(self, term: Term) -> Series:
        if not self.is_moving(term):
            return self.arithmetic.make_series(term)
        if term.atom:
            return self._expand_atom(term.atom)
        number, factors = term.factors
        if [power for _, power in factors] != [1]:
            return self._expand_product(number, factors)
        atom = self.field.make_atom("variable", name=self.path.name)
        if (centered := self._centered) and atom in term.atoms:
            # In powers of the distance to the point, the leading terms cancel exactly.
            parts = (c * centered**k for k, c in enumerate(term.get_coefficients(atom)))
            term = sum(parts, term * 0)
        products = ((n, [(atom.term, k) for atom, k in powers]) for n, powers in term.monomials)
        total = self.arithmetic.add(*(self._expand_product(*product) for product in products))
        is_cancelled = total.remainder and not total.summands
        return (is_cancelled and self._expand_increments(term)) or total

    def _expand_increments(self, term: Term) -> Series | None:
        """The series of a term in which the values at nearby points cancel exactly."""
        if self._has_increments or self.arithmetic.length < _MIN_INCREMENT_LENGTH:
            return None
        self._has_increments, known = True, self.normalizer
        normalizer = IncrementNormalizer(
            self.field,
            known.get_sign,
            known.is_integer,
            self.arithmetic,
            self.expand,
            self.make_fraction,
        )
        try:
            rewritten = substitute_atoms(term, {}, normalizer)
            series = self.expand(rewritten) if rewritten != term else None
        except NotApplicableError:
            series = None
        self._has_increments = False
        return series if series and (series.summands or not series.remainder) else None

    def _expand_product(self, number: fmpq, factors: Iterable[tuple[Term, int]]) -> Series:
        """Exponentials are merged first, as their arguments may cancel."""
        constant, exponent, parts = self.field.make_term(number), self.field.make_term(0), []
        for factor, power in factors:
            if not self.is_moving(factor):
                constant *= factor**power
            elif factor.atom and factor.atom.kind == "exp":
                exponent += factor.atom.argument * fmpq(power, factor.atom.order)
            else:
                parts.append(self._expand_power(factor, power))
        if not (exponent.is_zero and parts):
            parts.append(self._expand_exp(exponent))
        return self.arithmetic.rescale(functools.reduce(self.arithmetic.multiply, parts), constant)

    def _compute_exp(self, exponent: Term) -> Series:
        """Rational multiples of one exponent share the unknown in its remainder."""
        multiple = exponent.num.leading_coefficient() or 1
        f = self._expand_exponent(exponent / multiple)
        return self.arithmetic.exp(self.arithmetic.rescale(f, multiple))

    def _expand_atom(self, atom: Atom) -> Series:
        arithmetic, kind = self.arithmetic, atom.kind
        match kind:
            case "variable":
                return self._variables[atom.name]
            case "exp":
                return self._expand_exp(atom.argument / atom.order)
            case "cos" | "sin":
                return self._expand_angle(atom.argument / atom.order)[kind == "sin"]
            case "power" | "gamma" | "binomial" | "asin" | "xlogy":
                return self.expand(self._rewrite_atom(atom))
        f = self.expand(atom.argument)
        match kind:
            case "log":
                return arithmetic.log(f)
            case "floor":
                return self.phases.expand_floor(f)
            case "loggamma" | "polygamma":
                return _special.expand_log_gamma(arithmetic, f, (atom.order + 1) * (kind[0] == "p"))
            case "zeta":
                return _special.expand_zeta(arithmetic, f)
            case "Ei":
                return _special.expand_exponential_integral(arithmetic, f)
            case "root" | "abs":
                return self._expand_magnitude(f, atom.order)
        expand_function, low, high = _BOUNDED_FUNCTIONS[kind]
        with suppress(OscillationError):
            return expand_function(arithmetic, f)
        return arithmetic.make_series(self.coefficients.make_unknown(low, high))

    def _expand_magnitude(self, f: Series, order: int) -> Series:
        """|f|^(1/order)."""
        arithmetic = self.arithmetic
        with suppress(OscillationError):
            f = arithmetic.rescale(f, arithmetic.get_sign(f))
            return arithmetic.power(f, fmpq(1, order)) if order > 1 and f.order else f
        # The map is subadditive, so the rest changes it by at most the rest's own value.
        (monomial, value), exponent = f.summands[0], self.field.make_term(fmpq(1, order))
        rest = Series(f.summands[1:], f.remainder).order
        magnitude = self.field.make_atom("abs", value).term
        if order > 1:
            magnitude = self.field.make_atom("root", magnitude, order=order).term
        summand = arithmetic.scale.power(monomial, exponent), magnitude
        return Series((summand,), rest and arithmetic.scale.power(rest, exponent))

    def _rewrite_atom(self, atom: Atom) -> Term:
        """An equal term in which the atom's function does not occur."""
        normalizer, z, last = self.normalizer, atom.argument, atom.arguments[-1]
        match atom.kind:
            case "gamma":
                return self._rewrite_gamma(z)
            case "binomial":
                numerator, *divisors = (self._rewrite_gamma(x + 1) for x in (z, last, z - last))
                return numerator / divisors[0] / divisors[1]
            case "asin":
                if self.get_sign(1 - z * z) == 0:
                    return normalizer.pi * fmpq(self.get_sign(z), 2)
                return normalizer.atan(z / normalizer.sqrt(1 - z * z))
            case "xlogy":
                return z * normalizer.log(last) if self.get_sign(last) else z * 0
        if (sign := self.get_sign(z)) == 0:
            return self.field.make_term(1 - self.get_sign(last))
        # A power of a negative base is defined only for an integer exponent.
        alternation = normalizer.cos_sin(normalizer.pi * last * int(sign < 0))[0]
        return normalizer.exp(last * normalizer.log(z * sign)) * alternation

    def _rewrite_gamma(self, z: Term) -> Term:
        """By Γ(z) = Γ(z + 1)/z."""
        for count in range(_special.MAX_SHIFT):
            if (sign := self.get_sign(z + count)) > 0:
                value = self.normalizer.exp(self.normalizer.log_gamma(z + count))
                return value / math.prod((z + k for k in range(count)), start=z**0)
            if sign == 0 or self.get_sign(z + _special.MAX_SHIFT) <= 0:
                break
        raise NotApplicableError("the argument of gamma lies among its poles")


def compute_limit(
    normalizer: Normalizer, term: Term, name: str, endpoint: Term | None, side: int, length: int
) -> Term | float:
    """The limit of a term that is defined near an endpoint, which is infinite if it is None.

    `side` is -1 for the lower endpoint of an interval and 1 for the upper. The other variables are
    fixed. Raises NotApplicableError, or InsufficientOrderError if a greater `length` may help.
    """
    reserved = term.variables | (endpoint.variables if endpoint else frozenset())
    return Expansion(normalizer, Path(name, endpoint, side), length, reserved).get_limit(term)

"""The coefficients of a series: terms in the parameters and in unknown bounded functions."""

import itertools
import math

from flint import arb

from ratecheck.certificates.terms import (
    Normalizer,
    NotApplicableError,
    Term,
    build_expression,
    format_term,
)
from ratecheck.evaluation import Interval, enclose


class InsufficientOrderError(NotApplicableError):
    """The series does not decide the question, and a longer one may."""


class OscillationError(InsufficientOrderError):
    """A coefficient depends on an unknown bounded function, and its sign is not decided."""


class UndecidedSignError(NotApplicableError):
    """The sign of `term`, which is defined and depends on the parameters alone, is not known."""

    def __init__(self, term: Term) -> None:
        super().__init__()
        self.term = term

    def __str__(self) -> str:
        return f"the sign of {format_term(self.term, max_length=60)} is not decided"


class Coefficients:
    """An unknown is a function of the moving variable, with a name that is not `reserved`.

    Each coefficient is bounded, and so is each of its atoms, except for an unknown phase inside sin
    or cos. A strict sign says that the coefficient is also bounded away from 0.
    """

    def __init__(self, parameters: Normalizer, reserved: frozenset[str]) -> None:
        self.parameters, self.field = parameters, parameters.field
        self.normalizer = Normalizer(self.field, self.get_sign, self.is_integer)
        self.ranges: dict[str, Interval] = {}
        self._names = (f"θ{k}" for k in itertools.count(1) if f"θ{k}" not in reserved)

    def make_variable(self) -> Term:
        """A variable that occurs nowhere else."""
        return self.field.make_variable(next(self._names))

    def make_unknown(self, low: float = -math.inf, high: float = math.inf) -> Term:
        """A new function with values in [low, high]."""
        unknown = self.make_variable()
        self.ranges[unknown.atoms[0].name] = Interval(arb(low), arb(high))
        return unknown

    def oscillates(self, term: Term) -> bool:
        return not term.variables.isdisjoint(self.ranges)

    def is_integer(self, term: Term) -> bool:
        """Whether it is known to be one, or is a product of powers such as 2^(k - 1)."""
        if self.oscillates(term):
            return False
        parameters = self.parameters
        if parameters.is_integer(term):
            return True
        if term.size != 1 or {atom.kind for atom in term.atoms} != {"exp"}:
            return False
        rest = parameters.log(parameters.abs(term))
        for atom in [x for x in rest.atoms if x.kind == "log" and rest.is_polynomial]:
            base, parts = atom.argument.rational, rest.get_coefficients(atom)
            if len(parts) != 2 or base is None or base.q != 1:
                return False
            rest, exponent = parts
            if not (parameters.is_integer(exponent) and parameters.get_sign(exponent, False) > 0):
                return False
        return rest.is_zero

    def get_sign(self, term: Term, strict: bool) -> int:
        """As `Normalizer.get_sign`."""
        if not self.oscillates(term):
            return self.parameters.get_sign(term, strict)
        number, factors = term.factors
        signs = (
            self._get_factor_sign(factor, strict) ** abs(power)
            for factor, power in factors
            if strict or power % 2
        )
        return math.prod(signs) * (1 if number > 0 else -1)

    def _get_factor_sign(self, factor: Term, strict: bool) -> int:
        if not self.oscillates(factor):
            return self.parameters.get_sign(factor, strict)
        if factor.atom and factor.atom.kind == "exp":
            return 1
        if not factor.variables <= self.ranges.keys():
            return 0
        values = enclose(build_expression(factor), self.ranges)
        if strict:
            return 1 if values.low > 0 else -1 if values.high < 0 else 0
        return 1 if values.low >= 0 else -1 if values.high <= 0 else 0

    def require_sign(self, term: Term) -> int:
        """1, 0 or -1. Raises UndecidedSignError or OscillationError."""
        if term.rational is not None:
            return int(term.rational > 0) - int(term.rational < 0)
        if sign := self.get_sign(term, True):
            return sign
        if self.get_sign(term, False) > 0 and self.get_sign(-term, False) > 0:
            return 0
        if not self.oscillates(term):
            raise UndecidedSignError(term)
        for factor, _ in term.factors[1]:
            if not self.oscillates(factor) and self.require_sign(factor) == 0:
                return 0
        raise OscillationError("the sign of an oscillating coefficient is not decided")

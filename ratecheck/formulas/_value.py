"""The value of a formula at a point, to as many correct digits as are asked for."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import mpmath
from flint import arb, fmpq
lazy import sympy as sp

from ratecheck.errors import InputError
from ratecheck.evaluation import UndefinedError, evaluate, use_precision
from ratecheck.expressions import Declaration, Domain, Expression, variable
from ratecheck.parsing import parse_expression
from ratecheck.runtime.arguments import require_integer
lazy from ratecheck.formulas._from_sympy import from_sympy
lazy from ratecheck.formulas._to_sympy import symbol, to_sympy

_MAX_DIGITS = 100_000
_EXTRA_BITS = 40_000


def value(expression: Any, point: Mapping[str, Any], *, digits: int = 17) -> Any:
    """The value as an mpmath number with `digits` correct digits, whatever the cancellation.

    `expression` is text, a tree or a SymPy expression. `point` maps names to exact numbers: int,
    Fraction, float, or text such as "1e-300". Precision rises until the enclosure suffices.
    """
    formula = parse_formula(expression, point)
    exact = {name: _to_rational(name, number) for name, number in point.items()}
    require_integer("digits", digits, least=1, most=_MAX_DIGITS)
    is_finite = False

    def compute_ball() -> arb:
        nonlocal is_finite
        enclosure = arb(evaluate(formula, exact))
        is_finite = enclosure.is_finite()
        return enclosure

    with contextlib.suppress(UndefinedError):
        if (result := _refine_to_digits(compute_ball, digits)) is not None:
            return result
        if is_finite and _is_zero(formula, exact):
            return mpmath.mpf(0)
    at = ", ".join(f"{name} = {number!s:.30}" for name, number in point.items())
    fault = "cannot be told from 0" if is_finite else "is undefined or too large"
    raise InputError(f"{formula!s:.80} {fault}" + (f" at {at}" if at else ""))


def parse_formula(source: Any, names: Iterable[str]) -> Expression:
    """A scalar formula in the variables `names`, from text, a tree or a SymPy expression."""
    domain = Domain(tuple(Declaration(variable(name)) for name in names if name))
    if isinstance(source, str):
        formula = parse_expression(source, domain)
    else:
        formula = source if isinstance(source, Expression) else from_sympy(source)
    if missing := formula.variables - domain.variables.keys():
        raise InputError(f"undeclared variable '{min(missing)}' in {formula!s:.60}")
    if not formula.is_scalar or formula.is_asymptotic:
        raise InputError(f"{formula!s:.60} is not a number at each point")
    return formula


def to_digits(compute: Callable[[], arb], *, digits: int) -> Any:
    """Call `compute` at rising Arb precision, until its ball gives `digits` digits in mpmath."""
    digits = require_integer("digits", digits, least=1, most=_MAX_DIGITS)
    if (result := _refine_to_digits(compute, digits)) is None:
        raise InputError(f"{digits} digits were not reached with {_EXTRA_BITS} extra bits")
    return result


def _refine_to_digits(compute: Callable[[], arb], digits: int) -> Any:
    """The result of `to_digits`, or None if the maximum precision does not reach it."""
    target_bits = math.ceil(digits * math.log2(10)) + 8
    precision = target_bits + 32
    while precision < 4 * target_bits + _EXTRA_BITS:
        with use_precision(precision):
            enclosure = compute()
            if enclosure.is_finite() and enclosure.rel_accuracy_bits() >= target_bits:
                return _to_mpf(enclosure, target_bits)
        precision *= 2
    return None


def _to_rational(name: str, number: Any) -> fmpq:
    if isinstance(number, str) or hasattr(number, "free_symbols"):
        exact = evaluate(parse_formula(number, ()), {})
        if isinstance(exact, fmpq):
            return exact
    elif isinstance(number, mpmath.mpf) and mpmath.isfinite(number):
        return fmpq(*map(int, mpmath.libmp.to_rational(number._mpf_)))
    elif isinstance(number, int | Fraction) or math.isfinite(number):
        fraction = Fraction(number if isinstance(number, int | Fraction) else float(number))
        return fmpq(fraction.numerator, fraction.denominator)
    raise InputError(f"{name} must be a finite rational number, got {number!r}")


def _to_mpf(enclosure: arb, bits: int) -> Any:
    mantissa, exponent = enclosure.mid().man_exp()
    with mpmath.workprec(bits):
        return mpmath.mpf((int(mantissa), int(exponent)))


def _is_zero(expression: Expression, point: Mapping[str, fmpq]) -> bool:
    exact = {symbol(name): sp.Rational(int(x.p), int(x.q)) for name, x in point.items()}
    return bool(sp.simplify(to_sympy(expression).xreplace(exact)) == 0)

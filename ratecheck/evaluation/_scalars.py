"""Scalar operations on rationals and finite balls.

Each one gives a rational where that is cheap, and otherwise a ball. It gives a finite result only
if it is defined on the whole of its arguments, and raises DomainError if it is defined nowhere.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

from ratecheck.evaluation._values import (
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    get_integer,
    may_be_integer,
    require,
    require_integer,
    use_precision,
)
from ratecheck.expressions import MAX_POLYGAMMA_ORDER, MAX_POLYNOMIAL_BINOMIAL

_MAX_EXACT_FACTORIAL = 5000
_MAX_ROOT_DEGREE = 1000
_MAX_ZETA_BITS = 5000
_MAX_EXPONENT_BITS = 256

CONSTANTS: dict[str, Callable[[], arb]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "EulerGamma": arb.const_euler,
}


def divide(numerator: Any, denominator: Any) -> Any:
    """A quotient."""
    require(denominator != 0, denominator == 0)
    return numerator / denominator


def compute_power(base: Any, exponent: Any) -> Any:
    """base^exponent, where 0^0 is 1 and a negative base needs an integer exponent."""
    integer = get_integer(exponent)
    if integer is not None:
        return _compute_integer_power(base, integer)
    if base == 0:
        require(exponent > 0, exponent < 0)
        return ZERO
    if not base > 0:
        require(base >= 0 and exponent > 0, base < 0 and not may_be_integer(exponent))
        return arb(0).union(base.upper() ** arb(exponent))
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= _MAX_ROOT_DEGREE:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _compute_integer_power(root, int(exponent.p))
    if isinstance(exponent, fmpq) and exponent.q == 2:
        return _compute_integer_power(arb(base).sqrt(), int(exponent.p))
    return ONE if base == 1 else (_compute_log(base) * arb(exponent)).exp()


def _compute_integer_power(base: Any, exponent: int) -> Any:
    if exponent < 0:
        require(base != 0, base == 0)
    if exponent == 0 or base == 0:
        return ZERO if exponent else ONE
    if base == 1 or base == -1:
        return fmpq(-1) if base < 0 and exponent % 2 else ONE
    if isinstance(base, fmpq) and abs(exponent) * base.height_bits() < MAX_EXACT_BITS:
        return base**exponent
    if isinstance(base, arb) and base.contains(
        0
    ):  # Arb's own power of a ball that contains 0 is NaN.
        return arb(0, arb(_compute_integer_power(base.abs_upper(), exponent)).abs_upper())
    if exponent.bit_length() > _MAX_EXPONENT_BITS:
        magnitude = (arb(_compute_log(abs(base))) * exponent).exp()
        return -magnitude if base < 0 and exponent % 2 else magnitude
    return arb(base) ** exponent


def _compute_log(x: Any) -> Any:
    require(x > 0, x <= 0)
    if x == 1:
        return ZERO
    return arb(x - 1).log1p() if isinstance(x, fmpq) and 2 * x > 1 else arb(x).log()


def _compute_log1p(x: Any) -> Any:
    require(x > -1, x <= -1)
    return _compute_log(1 + x) if isinstance(x, fmpq) else x.log1p()


def _compute_log_in_base(base: int, x: Any) -> Any:
    value = arb(_compute_log(x)) / arb(base).log()
    if isinstance(x, fmpq) and (n := value.unique_fmpz()) is not None and fmpq(base) ** n == x:
        return fmpq(n)
    return value


def _compute_xlogy(x: Any, y: Any) -> Any:
    if x == 0 and y >= 0:
        return ZERO
    require(y > 0, y < 0 or (y <= 0 and x != 0))
    return x * _compute_log(y)


def _compute_asin(x: Any) -> Any:
    require(-1 <= x <= 1, x < -1 or x > 1)
    return ZERO if x == 0 else arb(x).asin()


def _compute_acos(x: Any) -> Any:
    require(-1 <= x <= 1, x < -1 or x > 1)
    return ZERO if x == 1 else arb(x).acos()


def _compute_floor(x: Any) -> Any:
    value = x.floor()
    integer = int(value) if isinstance(x, fmpq) else get_integer(value)
    return value if integer is None else fmpq(integer)


def _is_pole(x: Any) -> bool:
    return bool(x <= 0) and get_integer(x) is not None


def _require_no_pole(x: Any) -> None:
    require(x > 0 or not may_be_integer(x), _is_pole(x))


def _compute_gamma(x: Any) -> Any:
    _require_no_pole(x)
    n = get_integer(x)
    return fmpq(math.factorial(n - 1)) if n and n <= _MAX_EXACT_FACTORIAL else arb(x).gamma()


def _compute_loggamma(x: Any) -> Any:
    require(x > 0, x <= 0)
    return ZERO if x in (1, 2) else arb(x).lgamma()


def _compute_polygamma(order: Any, x: Any) -> Any:
    k = require_integer(order)
    require(0 <= k <= MAX_POLYGAMMA_ORDER, True)
    _require_no_pole(x)
    if k == 0:
        return arb(x).digamma()
    require(x > -_MAX_EXACT_FACTORIAL)  # Arb takes one step for each unit.
    with use_precision(min(ctx.prec, _MAX_ZETA_BITS)):
        return acb(x).polygamma(k).real


def _compute_binomial(n: Any, k: Any) -> Any:
    top, count = get_integer(n), get_integer(k)
    if count is not None and 0 <= count <= MAX_POLYNOMIAL_BINOMIAL:
        return math.prod((n - i for i in range(count)), start=ONE) / math.factorial(count)
    may_be_polynomial = may_be_integer(k) and not (k < 0 or k > MAX_POLYNOMIAL_BINOMIAL)
    require(n > -1 or not may_be_integer(n), _is_pole(n + 1) and not may_be_polynomial)
    if _is_pole(k + 1) or _is_pole(n - k + 1):
        return ZERO
    if top is not None and count is not None:
        count = min(count, top - count)
        if count * top.bit_length() < MAX_EXACT_BITS and count >= 0:
            return fmpq(math.comb(top, count))
    return arb(n + 1).gamma() * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def _compute_zeta(s: Any) -> Any:
    require(s != 1, s == 1)
    with use_precision(min(ctx.prec, _MAX_ZETA_BITS)):
        return arb(s).zeta()


def _compute_ei(x: Any) -> Any:
    require(x != 0, x == 0)
    return arb(x).ei()


def compute_maximum(*terms: Any) -> Any:
    """The greatest term, which stays exact if it is certain which one that is."""

    def select_maximum(first: Any, second: Any) -> Any:
        return first if first >= second else second if second >= first else arb(first).max(second)

    return functools.reduce(select_maximum, terms)


def compute_minimum(*terms: Any) -> Any:
    """The least term."""
    return -compute_maximum(*(-term for term in terms))


def _wrap_entire(function: Callable[[arb], arb], at_zero: fmpq) -> Callable[[Any], Any]:
    return lambda x: at_zero if x == 0 else function(arb(x))


def compute_erfc(x: arb) -> arb:
    """erfc(x). Arb's own bound on a ball loses all relative accuracy far in the tail."""
    return x.erfc() if x.is_exact() or x < 2 else x.lower().erfc().union(x.upper().erfc())


def compute_normal_cdf(x: arb) -> arb:
    """Phi(x), with relative accuracy in the left tail."""
    return compute_erfc(-x / arb(2).sqrt()) / 2


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
    "/": divide,
    "^": compute_power,
    "abs": abs,
    "min": compute_minimum,
    "max": compute_maximum,
    "floor": _compute_floor,
    "log": _compute_log,
    "log1p": _compute_log1p,
    "log2": functools.partial(_compute_log_in_base, 2),
    "log10": functools.partial(_compute_log_in_base, 10),
    "xlogy": _compute_xlogy,
    "asin": _compute_asin,
    "acos": _compute_acos,
    "gamma": _compute_gamma,
    "loggamma": _compute_loggamma,
    "polygamma": _compute_polygamma,
    "binomial": _compute_binomial,
    "zeta": _compute_zeta,
    "Ei": _compute_ei,
    "Phi": _wrap_entire(compute_normal_cdf, fmpq(1, 2)),
    **{name: _wrap_entire(getattr(arb, name), ONE) for name in ("exp", "cos", "cosh")},
    "erfc": _wrap_entire(compute_erfc, ONE),
    **{
        name: _wrap_entire(getattr(arb, name), ZERO)
        for name in ("expm1", "sin", "atan", "sinh", "tanh", "asinh", "erf")
    },
}

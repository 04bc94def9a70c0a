"""Taylor coefficients in one variable, by Arb's arithmetic of power series.

At a point that is a ball, they enclose the coefficients at every point of that ball. If they are
finite, the expression is defined and analytic there.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from ratecheck.evaluation import _scalars
from ratecheck.evaluation._program import compile_steps, is_scalar_operation, lower_node
from ratecheck.evaluation._values import (
    NAN,
    DomainError,
    Point,
    UndecidedError,
    get_integer,
    require,
    to_rational,
    use_precision,
)
from ratecheck.expressions import MAX_POLYGAMMA_ORDER, MAX_POLYNOMIAL_BINOMIAL, Expression

_MAX_MULTIPLIED_EXPONENT = 2**64


def compute_taylor_coefficients(
    expression: Expression, point: Point, name: str, length: int
) -> list[arb]:
    """The first `length` coefficients in the variable `name`. They are NaN unless analytic."""
    values: list[Any] = []
    with use_precision(ctx.prec, length):
        variables = {**point, name: arb_series([arb(point[name]), 1], prec=length)}
        try:
            for scalar_operation, series_operation, indices in _compile_program(expression):
                arguments = [values[index] for index in indices] or [variables]
                is_series = any(type(argument) is arb_series for argument in arguments)
                value = (series_operation if is_series else scalar_operation)(*arguments)
                # Arb's series drop a NaN that is multiplied by an exact 0.
                require(_get_constant_term(value).is_finite())
                values.append(value)
        except DomainError, UndecidedError:
            return [NAN] * length
        series = _to_series(values[-1])
    coefficients = [series[index] for index in range(length)]
    is_valid = series.prec >= length and all(x.is_finite() for x in coefficients)
    return coefficients if is_valid else [NAN] * length


@functools.lru_cache(maxsize=4096)
def _compile_program(expression: Expression) -> list[tuple[Any, Any, tuple[int, ...]]]:
    return [
        (*_compile_step(node), indices)
        for node, indices in compile_steps(expression, lambda node: lower_node(node, OPERATIONS))
    ]


def _compile_step(node: Expression) -> tuple[Any, Any]:
    if node.rational is not None:
        literal = to_rational(node.rational)
        return lambda _: literal, None
    if node.head == "constant":
        return lambda _: _scalars.CONSTANTS[node.name](), None
    if node.head == "variable" and not node.shape:
        return operator.itemgetter(node.name), None
    has_literal_order = node.head != "polygamma" or node.arguments[0].rational is not None
    if is_scalar_operation(node) and has_literal_order:
        return _scalars.OPERATIONS[node.head], OPERATIONS[node.head]
    return lambda *_: NAN, lambda *_: NAN


def _get_constant_term(x: Any) -> arb:
    return x[0] if type(x) is arb_series else arb(x)


def _to_series(x: Any) -> Any:
    return x if type(x) is arb_series else arb_series([arb(x)], prec=ctx.cap)


def _replace_constant_term(x: Any, constant: Any) -> Any:
    return arb_series([arb(constant), *x.coeffs()[1:]], prec=x.prec)


def _expand_log(x: Any) -> Any:
    require(_get_constant_term(x) > 0)
    return _to_series(x).log()


def _divide_series(numerator: Any, denominator: Any) -> Any:
    require(_get_constant_term(denominator) != 0)
    if type(denominator) is arb_series:
        return numerator * denominator.inv()
    return numerator * (1 / arb(denominator))


def _expand_power(base: Any, exponent: Any) -> Any:
    integer = None if type(exponent) is arb_series else get_integer(exponent)
    if integer is not None and abs(integer) <= _MAX_MULTIPLIED_EXPONENT:
        return _expand_integer_power(
            base if integer >= 0 else _divide_series(1, base), abs(integer)
        )
    if type(exponent) is fmpq and exponent == fmpq(1, 2):
        require(base[0] > 0)
        return base.sqrt()
    return (_expand_log(base) * exponent).exp()


def _expand_integer_power(base: Any, exponent: int) -> Any:
    if exponent <= 1:
        return base if exponent else _to_series(1)
    half = _expand_integer_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _select_maximum(*terms: Any) -> Any:
    for term in terms:
        constant = _get_constant_term(term)
        if all(other is term or constant > _get_constant_term(other) for other in terms):
            return _to_series(term)
    raise UndecidedError


def _expand_floor(x: Any) -> Any:
    require(not x[0].contains_integer())
    return _to_series(x[0].floor())


def _expand_loggamma(x: Any) -> Any:
    require(x[0] > 0)
    return x.lgamma()


def _expand_gamma(x: Any) -> Any:
    require(x[0] > 0 or not x[0].contains_integer())
    return x.lgamma().exp() if x[0] > 0 else x.gamma()


def _expand_polygamma(order: Any, x: Any) -> Any:
    k, length = get_integer(order), ctx.cap
    if k is None or not 0 <= k <= MAX_POLYGAMMA_ORDER:
        raise DomainError
    with use_precision(ctx.prec, length + k + 1):
        identity = arb_series([x[0], 1], prec=ctx.cap)
        gamma = None if x[0] > 0 else _expand_gamma(identity)
        # log|gamma| has the same derivatives on both sides of a pole.
        series = identity.lgamma() if gamma is None else _select_maximum(gamma, -gamma).log()
        for _ in range(k + 1):
            series = series.derivative()
    require(series.prec >= length and all(c.is_finite() for c in series.coeffs()))
    increment, total = _replace_constant_term(x, 0), _to_series(0)
    for index in reversed(range(length)):
        total = total * increment + series[index]
    return total


def _expand_binomial(n: Any, k: Any) -> Any:
    count = None if type(k) is arb_series else get_integer(k)
    if count is not None and 0 <= count <= MAX_POLYNOMIAL_BINOMIAL:
        return math.prod(((n - i) * fmpq(1, i + 1) for i in range(count)), start=_to_series(1))
    top, left, right = (_to_series(x + 1) for x in (n, k, n - k))
    if all(x[0] > 0 for x in (top, left, right)):
        return (top.lgamma() - left.lgamma() - right.lgamma()).exp()
    return _expand_gamma(top) * left.rgamma() * right.rgamma()


def _expand_asin(x: Any) -> Any:
    require(abs(x[0]) < 1)
    return x.asin()


def _expand_zeta(s: Any) -> Any:
    require(s[0] != 1)
    return s.zeta()


def _expand_ei(x: Any) -> Any:
    require(x[0] != 0)
    return x.ei()


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
    "/": _divide_series,
    "^": _expand_power,
    "abs": lambda x: _select_maximum(x, -x),
    "max": _select_maximum,
    "min": lambda *terms: -_select_maximum(*(-term for term in terms)),
    "floor": _expand_floor,
    "expm1": lambda x: _replace_constant_term(x.exp(), x[0].expm1()),
    "log": _expand_log,
    "log1p": lambda x: _replace_constant_term(_expand_log(1 + x), x[0].log1p()),
    "xlogy": lambda x, y: x * _expand_log(y),
    "asin": _expand_asin,
    "gamma": _expand_gamma,
    "loggamma": _expand_loggamma,
    "polygamma": _expand_polygamma,
    "binomial": _expand_binomial,
    "zeta": _expand_zeta,
    "Ei": _expand_ei,
    **{name: getattr(arb_series, name) for name in ("exp", "sin", "cos", "atan", "erf")},
    "erfc": lambda x: _replace_constant_term(x.erfc(), _scalars.compute_erfc(x[0])),
}

"""Exact points, their text, and values at them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpq_mat

from ratecheck.evaluation import UndefinedError, UnsupportedError, evaluate, use_precision
from ratecheck.expressions import ARITHMETIC, Domain, Expression, get_function, number, substitute
from ratecheck.runtime.budget import Budget

type ExactPoint = Mapping[str, Any]
"""Each value is an fmpq, an fmpq_mat, or a constant expression such as pi/2."""

_PRECISIONS = (512, 4096, 16_384, 65_536)
_MAX_FRACTION_LENGTH = 40
_MAX_MAGNITUDE = 10**1000


def compute_value(
    expression: Expression,
    point: ExactPoint,
    budget: Budget,
    max_bits: int = 4096,
    accuracy: int = 4,
) -> Any:
    """An fmpq, or a ball at the first precision that gives it `accuracy` bits, or else the last."""
    for bits in _get_precisions(point, max_bits):
        budget.spend(0.6)
        with use_precision(bits):
            numbers = {
                name: evaluate(x, {}) if isinstance(x, Expression) else x
                for name, x in point.items()
            }
            value: Any = evaluate(expression, numbers, budget)
        if not isinstance(value, arb) or value.rel_accuracy_bits() >= accuracy:
            break
    return value


def _get_precisions(point: ExactPoint, max_bits: int) -> Iterator[int]:
    yield min(128, max_bits)
    height = max((x.height_bits() for x in point.values() if isinstance(x, fmpq)), default=0)
    yield from (bits + 2 * height for bits in _PRECISIONS if bits <= max_bits)


def estimate_value(expression: Expression, point: ExactPoint, budget: Budget) -> Any:
    """Like `compute_value`, but a NaN ball where the expression cannot be evaluated."""
    try:
        return compute_value(expression, point, budget, 512, 50)
    except UndefinedError, UnsupportedError:
        return arb.nan()


def to_rational(value: Any) -> fmpq | None:
    """An fmpq as it is, or the midpoint of a ball. None if that is too large to write out."""
    if isinstance(value, fmpq):
        return value
    if not (value.is_finite() and abs(value).upper() < _MAX_MAGNITUDE):
        return None
    return fmpq(value.mid().fmpq() if abs(value.mid()) * _MAX_MAGNITUDE > 1 else 0)


def to_expression(value: fmpq | Expression) -> Expression:
    """A scalar of an exact point as a constant expression."""
    return number(Fraction(int(value.p), int(value.q))) if isinstance(value, fmpq) else value


def substitute_point(expression: Expression, point: ExactPoint) -> Expression:
    """The expression with each of its scalar variables replaced by the value at `point`."""
    names = (x for x in expression.variables & point.keys() if not isinstance(point[x], fmpq_mat))
    return substitute(expression, {name: to_expression(point[name]) for name in names})


def build_constant(formula: Expression, point: ExactPoint) -> Expression:
    """The value of a scalar formula at `point`, with its rational subtrees as literals."""

    def fold_constant(node: Expression) -> Expression:
        if node.rational is None and node.is_scalar:
            value = estimate_value(node, {}, Budget())
            if isinstance(value, fmpq):
                return to_expression(value)
            if node.head in ARITHMETIC or get_function(node):
                return node.with_arguments(*map(fold_constant, node.arguments))
        return node

    return fold_constant(substitute_point(formula, point))


def format_point(point: ExactPoint, domain: Domain) -> dict[str, str]:
    """The witness text of a point, in the order of declaration."""
    variables = (x for x in domain.variables.values() if x.head == "variable")
    return {x.name: _format_value(point[x.name], len(x.shape)) for x in variables}


def _format_value(value: Any, rank: int) -> str:
    if not rank:
        return _format_scalar(value)
    rows = [value.entries()] if rank == 1 else value.tolist()
    text = ", ".join(f"[{', '.join(map(_format_scalar, row))}]" for row in rows)
    return text if rank == 1 else f"[{text}]"


def _format_scalar(value: object) -> str:
    """A fraction, or scientific notation where that is exact and the fraction is very long."""
    text = str(value)
    if not isinstance(value, fmpq) or len(text) <= _MAX_FRACTION_LENGTH:
        return text
    shift = int(value.q).bit_length()  # At least the number of factors 2 or 5 in the denominator.
    scaled = value * 10**shift
    if scaled.q != 1:
        return text
    digits = str(scaled).rstrip("0")
    return min(text, f"{digits}e{len(str(scaled)) - len(digits) - shift}", key=len)

"""Values, the errors of evaluation, and Arb's global settings."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from ratecheck.errors import InputError
from ratecheck.expressions import Expression

type Value = fmpq | arb | fmpq_mat | arb_mat
"""A vector is an n x 1 matrix. A NaN ball, whatever the shape, means undecided."""
type Point = Mapping[str, Any]
"""The `Value` of each variable."""

MAX_EXACT_BITS = 100_000
_MAX_ADAPTIVE_BITS = 4096
_MAX_ACCURACY_BITS = 100
_MAX_FRACTION_BITS = 10**7
NAN = arb.nan()
ZERO, ONE = fmpq(0), fmpq(1)
_SETTINGS_LOCK = threading.RLock()


class UndefinedError(InputError):
    """The subtree `node` certainly has no value at the point."""

    def __init__(self, node: Expression) -> None:
        super().__init__(node)
        self.node = node

    def __str__(self) -> str:
        return f"{self.node!s:.200} is undefined"


class UnsupportedError(InputError):
    """No rigorous method applies to a subtree, or the subtree is past a size limit."""


class DomainError(Exception):
    """An operation's arguments are certainly outside its domain. The caller knows the node."""


class UndecidedError(Exception):
    """An operation could not certify its result. The caller gives NaN."""


def require(is_valid: bool, is_invalid: bool = False) -> None:
    """Check a condition on balls, for which both it and its negation may be uncertain."""
    if not is_valid:
        raise DomainError if is_invalid else UndecidedError


@contextmanager
def use_precision(bits: int, series_length: int | None = None) -> Iterator[None]:
    """Set Arb's precision for a block. All threads share it, so one thread enters at a time."""
    with _SETTINGS_LOCK:
        previous = ctx.prec, ctx.cap
        try:
            ctx.prec, ctx.cap = bits, series_length or ctx.cap
            yield
        finally:
            ctx.prec, ctx.cap = previous


def get_accuracy_goal() -> int:
    """The relative accuracy, in bits, at which an adaptive method stops.

    A higher precision would only repeat the same work, so it leaves the result undecided.
    """
    require(ctx.prec < _MAX_ADAPTIVE_BITS)
    return min(ctx.prec // 3, _MAX_ACCURACY_BITS)


def get_sign(value: Any) -> int | None:
    """The sign of a rational or a ball, or None if it is not certain."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value == 0 else None


def is_finite(value: Any) -> bool:
    """Whether a value is exact, or has finite balls only."""
    if isinstance(value, arb_mat):
        return all(entry.is_finite() for entry in value.entries())
    return not isinstance(value, arb) or value.is_finite()


def get_integer(value: Any) -> int | None:
    """The integer that `value` is exactly, or None if it is not one or is too large to write."""
    if isinstance(value, fmpq):
        return int(value.p) if value.q == 1 else None
    if value.is_integer() and value.man_exp()[1] < MAX_EXACT_BITS:
        return int(value.unique_fmpz())
    return None


def may_be_integer(value: Any) -> bool:
    """Whether a rational is an integer, or a ball contains one."""
    return bool(value.q == 1 if isinstance(value, fmpq) else value.contains_integer())


def require_integer(value: Any) -> int:
    """The integer that an index, a dimension or an endpoint must be."""
    integer = get_integer(value)
    if integer is None:
        raise UndecidedError if may_be_integer(value) else DomainError
    return integer


def to_fraction(value: Any) -> Fraction:
    """A rational, or the midpoint of a finite ball, exactly."""
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    mantissa, exponent = value.mid().man_exp()
    if abs(exponent) > _MAX_FRACTION_BITS:
        raise UnsupportedError(f"a fraction may have {_MAX_FRACTION_BITS} bits")
    return int(mantissa) * Fraction(2) ** int(exponent)


def to_rational(value: Fraction) -> fmpq:
    """A fraction as FLINT's rational."""
    return fmpq(value.numerator, value.denominator)

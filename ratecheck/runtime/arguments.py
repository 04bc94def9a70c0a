"""Checks on arguments. Each message gives the name, the value and what was expected."""

import math
import numbers
from collections.abc import Collection
from typing import Any

from ratecheck.errors import InputError


def require_integer(name: str, value: Any, *, least: int = 0, most: float = math.inf) -> int:
    """Return `value` as an int in [least, most]. A float such as 1e6 is accepted."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value != math.inf and value == int(value)):
        expected = f"of at least {least}" if most == math.inf else f"from {least} to {most:,.0f}"
        raise InputError(f"{name} must be an integer {expected}, got {_format_value(value)}")
    return int(value)


def require_real(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, ends: str = "()"
) -> float:
    """Return `value` as a float between low and high. `ends` is "()", "[]", "(]" or "[)"."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (
        is_number
        and (low < value or (ends[0] == "[" and value == low))
        and (value < high or (ends[1] == "]" and value == high))
    ):
        interval = f"{ends[0]}{low:g}, {high:g}{ends[1]}"
        raise InputError(f"{name} must be a number in {interval}, got {_format_value(value)}")
    return float(value)


def require_choice[Option](name: str, value: Option, options: Collection[Option]) -> Option:
    """Return `value` if it is among `options`."""
    if value not in list(options):
        raise InputError(f"{name} must be one of {', '.join(map(str, options))}, got {value!r}")
    return value


def _format_value(value: Any) -> str:
    return str(value) if isinstance(value, numbers.Number) else repr(value)

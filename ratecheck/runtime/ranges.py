"""Lists and ranges of values as they are typed: `100,200`, `0.1..0.9:5` or `1e2..1e6:9:log`."""

import math
import re

import numpy as np

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer

MAX_POINTS = 1_000_000

_NUMBER = r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})(?:\.\.|:)({_NUMBER})(?::(\d{{1,20}}))?(:log)?", re.IGNORECASE)
_DIGIT_GROUPS = re.compile(r"(?<!\w)(?<!\d\.)[1-9]\d{0,2}(?:,\d{3})*,0\d\d(?:,0\d\d)*(?!\d)")


def read_number(text: str) -> int | float | None:
    """The number that `text` spells, if any. It is an int unless it has a point or a fraction."""
    if not re.fullmatch(_NUMBER, text, re.IGNORECASE) or not math.isfinite(number := float(text)):
        return None
    if text.lstrip("+-").isdigit():
        return int(text)
    return int(number) if number.is_integer() and number and "." not in text else number


def read_range(name: str, text: str, count: int = 10) -> list[float] | None:
    """The values of `FIRST..LAST[:COUNT][:log]`, or None if `text` is no range."""
    if not (match := _RANGE.fullmatch(text.replace(" ", ""))):
        return None
    first, last = float(match[1]), float(match[2])
    count = require_integer(
        f"the count of {name}", int(match[3] or count), least=2, most=MAX_POINTS
    )
    if not math.isfinite(last - first) or (match[4] and min(first, last) <= 0):
        expected = "positive, finite" if match[4] else "finite"
        raise InputError(f"the range of {name} needs {expected} ends, got {text}")
    spaced = (np.geomspace if match[4] else np.linspace)(first, last, count)
    # Rounded, so that the 0.3 of a range is the 0.3 that one types.
    return [float(f"{value:.12g}") for value in spaced]


def split_list(text: str) -> list[str]:
    """The items between commas. A comma within brackets, as in `min(n, 5)`, divides nothing."""
    if match := _DIGIT_GROUPS.search(text):
        raise InputError(
            f"commas separate values, so {match[0]} in {text!r} is ambiguous; "
            "write numbers without thousands separators, such as 1000 or 1e3"
        )
    items, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]

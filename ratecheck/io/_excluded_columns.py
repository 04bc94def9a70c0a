"""Columns that are not features: row identifiers, free text and padding."""

import re
from collections import Counter

from ratecheck.io._cells import MISSING_NUMBER, is_word, normalize_name

AMBIGUOUS = "may identify the rows or be a feature"

# "unnamed: 0" is an index that pandas has written and read again.
_ID_NAME = re.compile(r"(.*[ _.])?id([ _.]?(number|no|nr))?|unnamed: 0")
_COUNTER_NAME = re.compile(r"(index|idx|row|no|nr|#|s\.? ?no|obs)\.?([ _]?(no|num|number)\.?)?")
_MIN_ROWS = 5
_MIN_CONSECUTIVE_ROWS = 10


def find_exclusion_reason(index: int, name: str | None, counts: Counter[str]) -> str | None:
    """Say why a column with these value `counts` is no feature. `name` is None without a header.

    Amounts such as $5 and categories such as red or blue are kept, and so refused when read.
    """
    row_count = counts.total()
    values = [value for value in counts if value not in MISSING_NUMBER]
    value_count = sum(counts[value] for value in values)
    if name == "" and (index == 0 or not values):
        return "has no name"
    if not any(counts):
        return "is empty" if name is None or row_count >= _MIN_ROWS else None
    if any(re.fullmatch(r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?", value) for value in values):
        return None
    key = normalize_name(re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", name or ""))
    is_unique = len(values) == row_count
    is_text = bool(values) and all(is_word(v) and not re.match(r"\W*\d", v) for v in values)
    if _ID_NAME.fullmatch(key) and (index == 0 or key == "id" or is_unique):
        # An integer ID with many repeats may be a measurement, such as an inner diameter.
        is_repeated = 2 * len(values) <= row_count and all(map(str.isdecimal, values))
        return AMBIGUOUS if key == "id" and is_repeated else "names the rows"
    if is_unique and all(value.isdecimal() and len(value) < 19 for value in values):
        if _COUNTER_NAME.fullmatch(key):
            return "numbers the rows"
        span = max(map(int, values)) - min(map(int, values)) + 1
        return AMBIGUOUS if span == row_count >= _MIN_CONSECUTIVE_ROWS else None
    is_category = 1 < len(values) < 0.8 * value_count and 2 * value_count > row_count
    is_free_text = is_text and row_count >= _MIN_ROWS and not is_category
    return "holds names or remarks" if is_free_text else None

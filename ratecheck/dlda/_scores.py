"""Apply a fitted rule to new rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ratecheck.dlda._batches import reject_masked
from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError


def log_odds(X: Any, coef: Floats, intercept: float, *, names: Sequence[Any] | None) -> Floats:
    """coef·x + intercept for each row. A data frame's columns go by `names`, if there are any."""
    reject_masked("X", X)
    if names is not None and hasattr(X, "columns"):
        given = {str(column): column for column in X.columns}
        if absent := [name for name in names if str(name) not in given]:
            raise InputError(f"X has no column {absent[0]!r}, which the rule needs")
        X = X[[given[str(name)] for name in names]]
    try:
        rows = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold only numbers: {error}") from None
    if rows.shape[-1:] != coef.shape:
        raise InputError(f"X must have {len(coef)} columns, got shape {rows.shape}")
    if not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(np.atleast_2d(rows)))[0]
        name = repr(names[column]) if names else column
        raise InputError(f"X has a missing or infinite value in row {row}, column {name}")
    return np.asarray(rows @ coef + intercept)

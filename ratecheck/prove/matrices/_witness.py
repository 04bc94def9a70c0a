"""A sampled point of an identity in SymPy symbols, as a witness for its translation."""

from collections.abc import Mapping, Set
from typing import Any

import sympy as sp

from ratecheck.prove.matrices._sampling import Point


def translate_witness(point: Point, names: Mapping[Any, str], indexed: Set[Any]) -> dict[str, str]:
    """The value of each variable, given the `names` that `translate_identity` chose.

    T shifts k blocks cyclically and R fills the first, so that L*T^l*R is block l mod k of L.
    """
    count, symbols = point.term_count, indexed & point.matrices.keys()
    width = max((point.matrices[x][0].cols for x in symbols), default=1)
    size = count * width
    values = {**point.scalars, "count": count, "free index": count, "state size": size}
    values |= {symbol: matrices[0] for symbol, matrices in point.matrices.items()}
    values["shift"] = sp.Matrix(size, size, lambda i, j: int(i == (j + width) % size))
    values |= {x: point.evaluate(x) for x in names if isinstance(x, sp.ZeroMatrix)}
    for symbol in symbols:
        selection = sp.eye(size, point.matrices[symbol][0].cols)
        values[symbol, "right"] = selection
        blocks = [x * selection[:width, :].T for x in point.matrices[symbol]]
        values[symbol, "left"] = sp.Matrix.hstack(*blocks)
        if (symbol, "middle") in names:
            values[symbol, "middle"] = sp.diag(*(selection[:width, :] * x for x in blocks))
    return {name: _format_value(values[key]) for key, name in names.items()}


def _format_value(value: Any) -> str:
    return str(value.tolist() if isinstance(value, sp.MatrixBase) else value)

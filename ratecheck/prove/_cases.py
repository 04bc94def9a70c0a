"""Checks in finitely many cases, for statements about sums or matrices of any size."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError

_ROUNDING = 1e-10


def at_most(lesser: ArrayLike, greater: ArrayLike, /, **points: ArrayLike) -> Result:
    """Compare two arrays of floats, computed at the named `points`, to a relative 1e-10.

    A float is no certificate: the verdict is at best supported, and a violation is inconclusive.
    """
    low, high, *coordinates = np.broadcast_arrays(lesser, greater, *points.values())
    if not (low.size and points):
        raise InputError("at_most needs at least one point, with its coordinates by name")
    with np.errstate(invalid="ignore"):
        holds = np.subtract(low, high, dtype=float) <= _ROUNDING * np.minimum(abs(low), abs(high))
    holds &= np.isfinite(low) | np.isfinite(high)
    if holds.all():
        columns = zip(points, coordinates, strict=True)
        ranges = (f"{name} from {x.min():.3g} to {x.max():.3g}" for name, x in columns)
        summary = f"no violation at {holds.size} points, in float64: {', '.join(ranges)}"
        return Result(Verdict.SUPPORTED, summary)
    first = np.argmin(holds)
    at = ", ".join(f"{name} = {x.flat[first]}" for name, x in zip(points, coordinates, strict=True))
    return Result(Verdict.INCONCLUSIVE, f"{low.flat[first]} ≤ {high.flat[first]} fails at {at}")


def in_each_case(
    holds: Callable[..., bool], cases: Iterable[Mapping[str, object]], *, of: str
) -> Result:
    """Call `holds(**case)`, which must use exact arithmetic, in each of the cases named by `of`.

    They are some of infinitely many, so the verdict is at best supported.
    """
    count = 0
    for case in cases:
        answer: object = holds(**case)
        if not isinstance(answer, bool | np.bool_):
            raise InputError(f"holds must return True or False, got {answer!r:.60}")
        if not answer:
            witness = {name: str(value) for name, value in case.items()}
            at = ", ".join(f"{name} = {value}" for name, value in witness.items())
            return Result(Verdict.REFUTED, f"false at {at}", witness=witness)
        count += 1
    if not count:
        raise InputError("in_each_case needs at least one case: a check of nothing is not a pass")
    return Result(Verdict.SUPPORTED, f"true in all {count} cases of {of}")

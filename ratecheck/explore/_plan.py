"""A plan for a study: its answers, each with the kind of evidence behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ratecheck.claims import Table
from ratecheck.explore._exploration import format_with_notes
from ratecheck.explore._grid import Floats

_POINTS_PER_PASS = 200


@dataclass(frozen=True)
class Answer:
    """The `value` that meets the target for one method, or None, and the error or loss there."""

    method: str
    kind: Literal["exact", "asymptotic", "approximate", "simulated"]
    value: float | None
    achieved: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, repr=False)
class Plan:
    """Answers to one `question`. `unknown` names their value, and `measure` what it achieves."""

    question: str
    unknown: str
    measure: str
    answers: Sequence[Answer]
    notes: Sequence[str]

    def __repr__(self) -> str:
        columns = ["method", "kind", self.unknown, self.measure, "95% interval"]
        rows = [
            [
                a.method,
                a.kind,
                "none" if a.value is None else a.value,
                a.achieved,
                None if a.low is None else f"{a.low:.3g} to {a.high:.3g}",
            ]
            for a in self.answers
        ]
        return format_with_notes(Table(self.question, columns, rows), self.notes)


def find_feasible_boundary(
    meets_target: Callable[[Floats], NDArray[np.bool_]],
    feasible: float,
    limit: float,
    *,
    is_integer: bool,
) -> float | None:
    """From `feasible` towards `limit`, the last value before the first that misses the target.

    Errors rise and fall with the lattice of counts, so bisection could stop at an isolated
    feasible value. This scans, then scans again between two neighbours.
    """
    while True:
        values = np.geomspace(feasible, limit, _POINTS_PER_PASS)
        if is_integer and abs(limit - feasible) <= 10 * _POINTS_PER_PASS:
            values = np.linspace(feasible, limit, round(abs(limit - feasible)) + 1)
        values = np.round(values) if is_integer else values
        satisfied = meets_target(values)
        if satisfied.all() or not satisfied[0]:
            return float(values[-1]) if satisfied[0] else None
        feasible, limit = map(float, values[np.argmin(satisfied) - 1 :][:2])
        if abs(limit - feasible) <= (1 if is_integer else 1e-5 * feasible):
            return feasible

"""The most machines, or the fewest rows, for a tolerated loss of accuracy."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck import dlda
from ratecheck.errors import InputError
from ratecheck.explore import _dlda_model as model
from ratecheck.explore._grid import Floats, evaluate_where_defined
from ratecheck.explore._plan import Answer, Plan, find_feasible_boundary
from ratecheck.runtime.arguments import require_integer, require_real

_MAX_MACHINES = 10**6
_MAX_ROWS = 10**12
_EXTRA_ROWS_PER_MACHINE = 6
_WORK = 4e5
"""The machines that one confirmation draws."""
_LOAD_FRACTIONS = (1, 0.98, 0.95, 0.9, 0.8, 0.65, 0.5, 0.25)
"""Of the predicted load k/n, those that a confirmation tries in turn."""


def dlda_plan(
    *,
    loss: float,
    n: int | None = None,
    k: int | None = None,
    p: int,
    delta: float,
    prior: float = 0.5,
    replicates: int | None = None,
    seed: int = 0,
) -> Plan:
    """What keeps each rule's accuracy within `loss` of the centralized fit's. Leave out k or n.

    Without k, the answer is the most machines for n rows. Without n, it is the fewest rows in all
    for k machines. The limit and the finite-sample prediction each give an answer. The rule is then
    simulated from the prediction's answer towards safety, until its interval lies within the loss.
    """
    loss, seed = require_real("loss", loss, 0, 1), require_integer("seed", seed)
    design = {
        "p": require_integer("p", p, least=1),
        "prior": require_real("prior", prior, 0, 1),
        "delta": require_real("delta", delta, 0),
    }
    if (n is None) == (k is None):
        raise InputError("give one of n and k: the plan finds the other")
    if replicates:
        require_integer("replicates", replicates, least=2, most=10**7)
    search = _plan_machine_count(n, design, loss) if k is None else _plan_row_count(k, design, loss)
    answers, notes = [], [search.note]
    for rule in list(model.RULES)[1:]:
        if not model.RULES[rule]["correct_bias"]:  # A corrected rule loses nothing in the limit.
            answers.append(search.find_answer(rule, "asymptotic", dlda.limit_accuracy))
        answers.append(search.find_answer(rule, "approximate", dlda.predicted_accuracy))
        if replicates != 0 and answers[-1].value:
            answers.append(search.confirm(rule, answers[-1].value, replicates, seed))
    notes.append(
        "asymptotic: as p/n tends to 0. approximate: predicted at this n. The iterative method "
        "loses nothing at any k."
    )
    if any(answer.value is None and answer.kind != "simulated" for answer in answers):
        notes.append(f"none: even {_MAX_ROWS:.0e} rows lose more.")
    if any(answer.value is None and answer.kind == "simulated" for answer in answers):
        causes = "too many machines to simulate by default" + ", or too few replicates" * bool(k)
        notes.append(f"none: {causes}; set replicates.")
    objective = "most machines" if k is None else "fewest rows"
    question = f"The {objective} for a loss of accuracy of at most {loss:g}"
    return Plan(question, search.name, "loss", answers, notes)


@dataclass(frozen=True)
class _Search:
    """The unknown `name` ranges from `feasible` to `limit`. `design` has the other values."""

    name: str
    feasible: int
    limit: int
    design: Mapping[str, Any]
    loss: float
    note: str

    def find_answer(self, rule: str, kind: Any, accuracy: Callable[..., Any]) -> Answer:
        def compute_loss(**unknown: Floats) -> Any:
            point = {**self.design, **unknown}
            distributed = accuracy(**model.RULES[rule], **point)
            return accuracy("centralized", **point | {"k": 1}) - distributed

        def compute_losses(values: Floats) -> Floats:
            return evaluate_where_defined(compute_loss, {self.name: values}, [])

        boundary = find_feasible_boundary(
            lambda x: compute_losses(x) <= self.loss, self.feasible, self.limit, is_integer=True
        )
        if boundary is None and self.name == "n":
            return Answer(rule, kind, None)
        value = int(boundary or 1)
        return Answer(rule, kind, value, float(compute_losses(np.array([value]))[0]))

    def confirm(self, rule: str, start: float, replicates: int | None, seed: int) -> Answer:
        candidates = (
            start * fraction if self.name == "k" else start / fraction
            for fraction in _LOAD_FRACTIONS
        )
        for value in dict.fromkeys(map(int, candidates)):
            point = {**self.design, self.name: value}
            if point["k"] <= 1:
                break
            count = replicates or model.choose_replicate_count(_WORK, point["k"])
            if not count:
                return Answer(rule, "simulated", None)
            best, best_error = _estimate_centralized_accuracy(seed, **point | {"k": 1})
            mean, error = model.estimate_accuracy(rule, count, seed, **point)
            loss, margin = best - mean, model.Z_95 * math.hypot(error, best_error)
            if loss + margin <= self.loss:
                return Answer(rule, "simulated", value, loss, loss - margin, loss + margin)
        if self.name == "n":
            return Answer(rule, "simulated", None)
        return Answer(rule, "exact", 1, 0.0)  # One machine's rule is the centralized one.


def _plan_machine_count(n: int | None, design: dict[str, Any], loss: float) -> _Search:
    design = design | {"n": require_integer("n", n, least=1)}
    max_machines = int(
        np.clip(design["n"] // (design["p"] + _EXTRA_ROWS_PER_MACHINE), 1, _MAX_MACHINES)
    )
    note = (
        f"The centralized fit's accuracy is {dlda.predicted_accuracy('centralized', **design):.6f}."
        f" The search ends at k = {max_machines:,}: a machine needs p + {_EXTRA_ROWS_PER_MACHINE}"
        f" rows and both classes, and at most {_MAX_MACHINES:,} are tried."
    )
    return _Search("k", 1, max_machines, design, loss, note)


def _plan_row_count(k: int, design: dict[str, Any], loss: float) -> _Search:
    design = design | {"k": require_integer("k", k, least=2, most=_MAX_MACHINES)}
    min_rows = design["k"] * (design["p"] + _EXTRA_ROWS_PER_MACHINE)
    require_integer(
        f"k·(p + {_EXTRA_ROWS_PER_MACHINE}), the fewest rows possible,", min_rows, most=_MAX_ROWS
    )
    best = dlda.predicted_accuracy("centralized", **design, n=_MAX_ROWS)
    note = (
        f"n counts the rows of all {design['k']:,} machines. The search starts at n = "
        f"{_MAX_ROWS:.0e}, where the centralized fit's accuracy is {best:.6f}, and ends at "
        f"{min_rows:,}: a machine needs p + {_EXTRA_ROWS_PER_MACHINE} rows and both classes."
    )
    return _Search("n", _MAX_ROWS, min_rows, design, loss, note)


@functools.lru_cache(maxsize=1)
def _estimate_centralized_accuracy(seed: int, **point: float) -> tuple[float, float]:
    return model.estimate_accuracy("centralized", 200_000, seed, **point)

"""The smallest network, or the smallest contrast p/q, that reaches a target error."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratecheck import sbm
from ratecheck.errors import InputError
from ratecheck.explore import _sbm_model as model
from ratecheck.explore._grid import (
    Floats,
    Grid,
    Setting,
    evaluate_where_defined,
    parse_single_number,
)
from ratecheck.explore._plan import Answer, Plan, find_feasible_boundary
from ratecheck.runtime.arguments import require_integer, require_real

_MAX_N = 1e12
_WORK = 1.2e7
"""The edges that one confirmation draws, which takes about a second."""
_MARGINS = (1, 1.02, 1.05, 1.1, 1.2, 1.35, 1.5, 2, 3, 4)
_CONFIRMATION_SEED_OFFSET = 1 << 32
"""Added to the seed, so that the figure reported played no part in choosing the value."""


def sbm_plan(
    *,
    error: float,
    n: Setting | None = None,
    p: Setting | None = None,
    q: Setting | None = None,
    beta: Setting = 0.5,
    replicates: int | None = None,
    seed: int = 0,
) -> Plan:
    """What it takes to mislabel at most the fraction `error` of the nodes. Leave out n, p or q.

    Without n, the answer is the smallest n, and p, q and beta may be formulas in n. Without p or q,
    it is the smallest p/q. The rate and the oracle each give an answer. RACEn is then simulated
    from the oracle's answer upwards, until it meets the target on two independent streams.
    """
    target, seed = math.log10(require_real("error", error, 0, 1)), require_integer("seed", seed)
    given = {name: v for name, v in {"n": n, "p": p, "q": q}.items() if v is not None}
    if len(given) != 2:
        raise InputError("give two of n, p and q: the plan finds the third")
    unknown = _build_unknown({**given, "beta": beta})
    answers = [
        unknown.find_answer("rate exp(-βnI*)", "asymptotic", model.compute_log10_bound, target),
        unknown.find_answer("oracle", "exact", model.convert_to_log10(sbm.log_known_error), target),
    ]
    notes = [
        "The oracle is rule (3.12), which RACEn imitates. It knows p, q and every other label, but "
        "ignores the groups' sizes: for a small community, `sbm extract` may need less."
    ]
    if answers[1].value is None:
        notes.append(f"No {unknown.name} up to {unknown.largest:.4g} reaches this error.")
    elif replicates != 0:
        answer, note = _confirm_by_simulation(unknown, answers[1].value, target, replicates, seed)
        answers, notes = [*answers, answer], [*notes, note]
    question = f"The smallest {unknown.name} for an error of at most {error:g}"
    return Plan(question, unknown.name, "error", answers, notes)


@dataclass(frozen=True)
class _Unknown:
    """What the plan solves for. `columns` gives the model at any of its values."""

    name: str
    smallest: float
    largest: float
    columns: Callable[[Floats], Mapping[str, Floats]]

    def round_up(self, value: float) -> float:
        if self.name == "n":
            return math.ceil(value)
        digits = 3 - math.floor(math.log10(value - 1))
        return min(math.ceil(value * 10**digits) / 10**digits, self.largest)

    def get_point(self, value: float) -> dict[str, float]:
        return {name: float(v[0]) for name, v in self.columns(np.array([value])).items()}

    def find_answer(
        self, method: str, kind: Any, log10: Callable[..., Floats], target: float
    ) -> Answer:
        error_messages: list[str] = []

        def compute_errors(values: Floats) -> Floats:
            return evaluate_where_defined(log10, self.columns(values), error_messages)

        candidates = np.geomspace(self.smallest, self.largest, 60)
        candidates = np.round(candidates) if self.name == "n" else candidates
        candidate_errors = compute_errors(candidates)
        if np.isnan(candidate_errors).all():
            raise InputError(error_messages[-1])
        if not (candidate_errors <= target).any():
            return Answer(method, kind, None)
        # Two candidates past the first feasible one, lattice oscillations are negligible.
        first = int(np.argmax(candidate_errors <= target))
        feasible = candidates[first : first + 3][candidate_errors[first : first + 3] <= target][-1]
        edge = find_feasible_boundary(
            lambda values: compute_errors(values) <= target,
            feasible,
            candidates[max(first - 2, 0)],
            is_integer=self.name == "n",
        )
        value = self.round_up(edge or feasible)
        return Answer(method, kind, value, 10 ** float(compute_errors(np.array([value]))[0]))


def _build_unknown(given: Mapping[str, Setting]) -> _Unknown:
    if "n" not in given:
        if varying := Grid.from_settings({**given, "n": 1000}).axes:
            raise InputError(f"{', '.join(varying)} must be one number, or a formula in n")

        def compute_size_columns(sizes: Floats) -> Mapping[str, Floats]:
            grid = Grid.from_settings({**given, "n": sizes})
            positions = np.searchsorted(np.unique(sizes), sizes)
            return {name: values[positions] for name, values in grid.columns.items()}

        return _Unknown("n", 4, _MAX_N, compute_size_columns)
    n = require_integer("n", parse_single_number("n", given["n"]), least=4)
    grid = Grid.from_settings({**given, "n": n})
    if grid.axes:
        raise InputError(f"{', '.join(grid.axes)} must be one number, or a formula in n")
    fixed = grid.get_point(0)
    known = "p" if "p" in given else "q"
    level = require_real(known, fixed[known], 0, 1)

    def compute_ratio_columns(ratios: Floats) -> Mapping[str, Floats]:
        other = {"q": level / ratios} if known == "p" else {"p": level * ratios}
        return {**{name: np.full(len(ratios), value) for name, value in fixed.items()}, **other}

    return _Unknown(
        "p/q", 1 + 1e-9, 1e12 if known == "p" else (1 - 1e-9) / level, compute_ratio_columns
    )


def _confirm_by_simulation(
    unknown: _Unknown, start: float, target: float, replicates: int | None, seed: int
) -> tuple[Answer, str]:
    tried = start
    for margin in _MARGINS:
        value = start * margin if unknown.name == "n" else 1 + (start - 1) * margin
        value = start if margin == 1 else unknown.round_up(value)
        point = unknown.get_point(value)
        count = replicates or model.choose_replicate_count(_WORK, **point)
        if not count:
            reason = (
                f"at {unknown.name} = {value:.6g} the graph is too large to simulate by default"
            )
            return Answer("RACEn", "simulated", None), f"Not confirmed: {reason}; set replicates."
        risks = (
            model.estimate_racen_risk(count, seed + offset, **point)
            for offset in (0, _CONFIRMATION_SEED_OFFSET)
        )
        if all((risk := found).interval()[1] <= target for found in risks):
            low, high = (10**end for end in risk.interval())
            note = (
                f"RACEn: {count} replicates, {risk.effective_replicates:.0f} effective; the "
                f"interval is approximate. Its start fails with probability under "
                f"{risk.failure_bound():.2g}, and a rarer failure would not show."
            )
            return Answer("RACEn", "simulated", value, 10**risk.log10, low, high), note
        tried = value
    reason = f"RACEn still misses the target at {unknown.name} = {tried:.6g}"
    return Answer("RACEn", "simulated", None), f"Not confirmed: {reason}."

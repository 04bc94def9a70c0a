"""The efficiency of each distributed LDA rule across regimes: limit, prediction and simulation."""

import functools
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ratecheck import dlda
from ratecheck.claims import Plot, Series
from ratecheck.errors import InputError
from ratecheck.explore import _dlda_model as model
from ratecheck.explore._exploration import Exploration, describe_undefined_points
from ratecheck.explore._grid import Floats, Grid, Setting, evaluate_where_defined, is_geometric
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.progress import open_progress_bar
lazy from ratecheck.explore._phases import PhaseDiagram

_WORK = 1e6
"""The machines that a default exploration draws for each rule, which takes a few seconds."""
_LEGEND = (
    "Figures are efficiencies: accuracy over the best possible. limit: as γ = p/n tends to 0 at "
    "this kγ (asymptotic). predicted: at this n (approximate)."
)
Curves = Mapping[str, Mapping[str, Floats]]


def dlda_efficiency(
    *,
    n: Setting,
    p: Setting,
    k: Setting,
    delta: Setting,
    prior: Setting = 0.5,
    replicates: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Exploration:
    """Each rule's accuracy over the best possible, as one parameter varies or over two.

    Parameters, `replicates` and their defaults are as in `sbm_errors`. There is a row for each rule
    at each point.
    """
    grid = Grid.from_settings(
        {"n": n, "p": p, "k": k, "prior": prior, "delta": delta}, integers="npk"
    )
    seed, error_messages = require_integer("seed", seed), list[str]()
    classes = {name: grid.columns[name] for name in ("prior", "delta")}
    best = evaluate_where_defined(
        functools.partial(dlda.limit_accuracy, "centralized"), classes, error_messages
    )
    curves = {}
    for rule, options in model.RULES.items():
        limit, accuracy = (
            evaluate_where_defined(
                functools.partial(formula, **options), grid.columns, error_messages
            )
            for formula in (dlda.limit_accuracy, dlda.predicted_accuracy)
        )
        curves[rule] = {"limit": limit / best, "predicted": accuracy / best}
    notes = [
        _LEGEND,
        *describe_undefined_points(
            error_messages, bool(np.isfinite(curves["two-round"]["limit"]).any())
        ),
    ]
    if replicates != 0 and (replicates is not None or len(grid.axes) < 2):
        for rule, (mean, error) in _simulate_grid(grid, replicates, seed, progress).items():
            limits = {"low": mean - model.Z_95 * error, "high": mean + model.Z_95 * error}
            curves[rule] |= {name: y / best for name, y in {"simulated": mean, **limits}.items()}
        notes.append("simulated: with an approximate 95% interval from low to high.")
        if np.isnan(mean[np.isfinite(curves[rule]["predicted"])]).any() and replicates is None:
            notes.append("Some points are too large to simulate by default: set replicates.")
    load = grid.columns["k"] * grid.columns["p"] / grid.columns["n"]
    data: dict[str, Any] = {
        name: values.repeat(len(curves))
        for name, values in {**grid.columns, "k_gamma": load, "best_accuracy": best}.items()
    }
    data["rule"] = np.tile(list(curves), grid.size)
    for name in curves["centralized"]:
        data[name] = np.column_stack([curve[name] for curve in curves.values()]).ravel()
    panels = (
        _build_phase_diagrams(grid, curves)
        if len(grid.axes) == 2
        else _build_plots(grid, curves, load)
    )
    return Exploration("The efficiency of distributed LDA", data, panels, notes)


def _simulate_grid(
    grid: Grid, replicates: int | None, seed: int, progress: bool
) -> dict[str, Floats]:
    if replicates is not None:
        require_integer("replicates", replicates, least=2, most=10**7)
    found = {rule: np.full((2, grid.size), np.nan) for rule in model.RULES}
    with open_progress_bar("points", grid.size, show=progress) as advance:
        for index in range(grid.size):
            point = grid.get_point(index)
            count = replicates or model.choose_replicate_count(
                _WORK / grid.size, max(point["k"], 1)
            )
            for rule, columns in found.items() if count else ():
                with suppress(InputError):  # The point is outside the model, and stays blank.
                    columns[:, index] = model.estimate_accuracy(rule, count, seed, **point)
            advance(1)
    return found


def _build_plots(grid: Grid, curves: Curves, load: Floats) -> list[Plot]:
    if not grid.axes:
        return []
    [(name, x)] = grid.axes.items()
    # The load is the natural axis unless it is held about fixed, as when k grows with n.
    if (np.diff(load) >= 0).all() or (np.diff(load) <= 0).all():
        name, x = ("kγ = kp/n", load) if load.max() > 1.5 * load.min() else (name, x)

    def build_series(rule: str) -> list[Series]:
        at, curve = x.tolist(), {key: y.tolist() for key, y in curves[rule].items()}
        series = [Series(f"{rule}: predicted", at, curve["predicted"])]
        if rule in ("one-shot", "two-round"):  # The other limits are 1.
            series.append(Series(f"{rule}: limit", at, curve["limit"], style="dashed"))
        if "simulated" in curve:
            points = curve["simulated"], curve["low"], curve["high"]
            series.append(Series(f"{rule}: simulated", at, *points, style="points"))
        return series

    panels = {"The paper's rules": "", "With the bias corrected": " corrected"}
    return [
        Plot(
            title,
            name,
            "accuracy / best possible",
            build_series("centralized")
            + build_series(f"one-shot{suffix}")
            + build_series(f"two-round{suffix}"),
            log_x=is_geometric(x),
        )
        for title, suffix in panels.items()
    ]


def _build_phase_diagrams(grid: Grid, curves: Curves) -> list[PhaseDiagram]:
    shown = {rule: curve for rule, curve in curves.items() if rule != "centralized"}
    column = "simulated" if "simulated" in curves["centralized"] else "predicted"
    return [
        PhaseDiagram(
            rule,
            grid,
            np.log10(np.maximum(1 - curve[column], 1e-9)),
            f"log10(1 - {column} efficiency)",
            (-4, 0),
            {"efficiency 0.99": curve[column] - 0.99, "0.99 in the limit": curve["limit"] - 0.99},
        )
        for rule, curve in shown.items()
    ]

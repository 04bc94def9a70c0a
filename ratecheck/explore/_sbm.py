"""The error of community extraction across regimes: the rate, finite-n predictions, simulation."""

import math
from collections.abc import Mapping

import numpy as np

from ratecheck import sbm
from ratecheck.claims import Plot, Series
from ratecheck.explore import _sbm_model as model
from ratecheck.explore._exploration import Exploration, describe_undefined_points
from ratecheck.explore._grid import Floats, Grid, Setting, evaluate_where_defined, is_geometric
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.progress import open_progress_bar
lazy from ratecheck.explore._phases import PhaseDiagram

_WORK = 8e7
"""The edges that a default exploration draws in all, which takes a few seconds."""
_SIMULATED = ["racen", "low", "high", "replicates", "effective", "failed_starts"]
_MIN_EFFECTIVE_REPLICATES = 20
_LEGEND = (
    "Errors are fractions of nodes, as log10. bound: exp(-exponent), where exponent = βnI_t* "
    "(asymptotic). sharp: the bound with its prefactor (approximate). oracle: the rule that knows "
    "p, q and the other labels (exact). ratio: -log(oracle) / exponent."
)


def sbm_errors(
    *,
    n: Setting,
    p: Setting,
    q: Setting,
    beta: Setting = 0.5,
    replicates: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Exploration:
    """The error with one community of βn nodes, as one parameter varies or over two.

    Each may be a number, a list, a range such as "200..3200:5:log", or a formula in the others such
    as "8*log(n)/n". RACEn is simulated `replicates` times at each point. By default a curve gets as
    many as take a few seconds, and a phase diagram none.
    """
    grid = Grid.from_settings({"n": n, "beta": beta, "p": p, "q": q}, integers=["n"])
    seed, error_messages = require_integer("seed", seed), list[str]()
    bound = evaluate_where_defined(model.compute_log10_bound, grid.columns, error_messages)
    oracle = evaluate_where_defined(
        model.convert_to_log10(sbm.log_known_error), grid.columns, error_messages
    )
    notes = [
        _LEGEND,
        *describe_undefined_points(error_messages, bool(np.isfinite(bound + oracle).any())),
    ]
    sharp = evaluate_where_defined(model.convert_to_log10(sbm.log_sharp_error), grid.columns, [])
    exponent = -bound * math.log(10)
    data = {**grid.columns, "exponent": exponent, "bound": bound}
    # Far below an exponent of 1, the approximation exceeds any probability.
    data |= {"sharp": np.where(exponent > 0.5, sharp, np.nan), "oracle": oracle}
    data["ratio"] = oracle / bound
    if replicates != 0 and (replicates is not None or len(grid.axes) < 2):
        defined = np.flatnonzero(np.isfinite(bound + oracle))
        data |= _simulate_grid(grid, defined.tolist(), replicates, seed, progress)
        notes += _describe_simulation(data, len(defined))
    panels = (
        []
        if not grid.axes
        else (_build_curves if len(grid.axes) == 1 else _build_phase_diagrams)(grid, data)
    )
    return Exploration("Community extraction", data, panels, notes)


def _simulate_grid(
    grid: Grid, indices: list[int], replicates: int | None, seed: int, progress: bool
) -> dict[str, Floats]:
    columns = np.full((len(_SIMULATED), grid.size), np.nan)
    with open_progress_bar("points", len(indices), show=progress) as advance:
        for index in indices:
            point = grid.get_point(index)
            if count := replicates or model.choose_replicate_count(_WORK / len(indices), **point):
                risk = model.estimate_racen_risk(count, seed, **point)
                quality = count, round(risk.effective_replicates), risk.failure_probability
                columns[:, index] = risk.log10, *risk.interval(), *quality
            advance(1)
    return dict(zip(_SIMULATED, columns, strict=True))


def _describe_simulation(data: Mapping[str, Floats], defined: int) -> list[str]:
    notes = [
        "racen: RACEn's error (simulated), with an approximate 95% interval from low to high. It "
        "cannot see a failure of the initialiser that is too rare to be among the failed_starts."
    ]
    if skipped := defined - np.isfinite(data["replicates"]).sum():
        notes.append(f"{skipped} points are too large to simulate by default: set replicates.")
    if (data["effective"] < _MIN_EFFECTIVE_REPLICATES).any():
        notes.append(
            f"With under {_MIN_EFFECTIVE_REPLICATES} effective replicates, an interval is rough."
        )
    return notes


def _build_curves(grid: Grid, data: Mapping[str, Floats]) -> list[Plot]:
    [(name, x)] = grid.axes.items()

    def build_series(x: Floats, unit: Floats | float) -> list[Series]:
        order = np.argsort(x)
        at = x[order].tolist()

        def scale_column(column: str) -> list[float]:
            return list((data[column] / unit)[order])

        series = [
            Series("bound exp(-βnI*)", at, scale_column("bound"), style="dashed"),
            Series("oracle, exact", at, scale_column("oracle")),
            Series("sharp approximation", at, scale_column("sharp"), style="dashed"),
        ]
        if "racen" in data:
            simulated = scale_column("racen"), scale_column("low"), scale_column("high")
            series.append(Series("RACEn, simulated", at, *simulated, style="points"))
        return series

    return [
        Plot(
            "The error against the rate", "βnI*", "log10 error", build_series(data["exponent"], 1)
        ),
        Plot(
            "The exponent ratio, which tends to 1 where the rate holds",
            name,
            "-log(error) / βnI*",
            build_series(x, data["bound"]),
            log_x=is_geometric(x),
        ),
    ]


def _build_phase_diagrams(grid: Grid, data: Mapping[str, Floats]) -> list[PhaseDiagram]:
    n, beta, p, q = grid.columns.values()
    oracle = data["oracle"]
    with np.errstate(all="ignore"):
        signal = np.where(np.isfinite(oracle), np.log((beta * n * (p - q)) ** 2 / (n * q)), np.nan)
        boundaries = {
            "exact recovery: the oracle errs once a graph": oracle + np.log10(n),
            "weak recovery: 5% of the smaller group": oracle
            - np.log10(np.fmin(beta, 1 - beta) / 20),
            "spectral start: (βn(p-q))² = nq": signal,
        }
    limits = max(float(np.nanmin(oracle)), -12.0), 0.0
    titles = {"oracle": "The oracle's exact error", "racen": "RACEn's simulated error"}
    return [
        PhaseDiagram(title, grid, data[column], "log10 error", limits, boundaries)
        for column, title in titles.items()
        if column in data
    ]

"""What a sweep found: a row for each replicate, and means with Monte Carlo standard errors."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

import numpy as np
lazy from matplotlib.figure import Figure

from ratecheck.claims import Table
from ratecheck.errors import InputError
from ratecheck.montecarlo._replicates import Values
from ratecheck.montecarlo._sweep._performance import (
    Measure,
    compute_coverage,
    compute_mean,
    compute_rmse,
)
from ratecheck.montecarlo._sweep._simulation import Parameters, format_replay_command
from ratecheck.runtime.arguments import require_choice, require_real
lazy from ratecheck.montecarlo._sweep._figure import choose_x_parameter, draw_sweep

type TrueValue = float | str | Callable[[Parameters], float]

_ROWS_PER_CHUNK = 512
"""Parsing many outcomes in one call is several times faster."""


@dataclass(frozen=True)
class Point:
    """One combination of parameters. `values[name][i]` belongs to `replicates[i]`, or is None."""

    parameters: Parameters
    replicates: list[int] = field(default_factory=list)
    values: dict[str, list[float | None]] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, parameters: Parameters, rows: Iterable[tuple[int, str, str | None]]) -> Self:
        """From the store's rows."""
        point = cls(parameters)
        for chunk in itertools.batched(rows, _ROWS_PER_CHUNK, strict=False):
            outcomes = json.loads(f"[{','.join([outcome for _, outcome, _ in chunk])}]")
            if len(outcomes) != len(chunk):
                raise ValueError("an outcome is not one JSON value")
            for name in dict.fromkeys(itertools.chain.from_iterable(map(dict.keys, outcomes))):
                if name not in point.values:
                    point.values[name] = [None] * len(point.replicates)
            for name, column in point.values.items():
                column += [outcome.get(name) for outcome in outcomes]
            point.replicates.extend([index for index, _, _ in chunk])
            point.failures.update({index: error for index, _, error in chunk if error is not None})
        return point

    @property
    def is_constant(self) -> bool:
        """Whether every replicate succeeded with the same values."""
        columns = self.values.values()
        return not self.failures and all(
            column.count(column[0]) == len(column) for column in columns
        )

    def get_column(self, name: str) -> Values:
        """A quantity's value in each replicate, with NaN where it is missing."""
        return np.array(self.values.get(name, [None] * len(self.replicates)), dtype=float)

    def estimate_mean(self, name: str) -> tuple[float | None, float | None, int]:
        """The mean of a quantity, its standard error, and how many replicates gave a number."""
        values = self.get_column(name)
        values = values[~np.isnan(values)]
        return *compute_mean(values), values.size


@dataclass(frozen=True)
class Failure:
    """A replicate that crashed or gave NaN, and the line that runs it again alone."""

    parameters: Parameters
    replicate: int
    message: str
    replay: str


@dataclass(frozen=True, repr=False)
class Sweep:
    """The replicates of one study. `computed` of them were run now, and the rest were stored."""

    function: str
    seed: int
    points: Sequence[Point]
    study: int = field(compare=False)
    computed: int = field(default=0, compare=False)
    common_random_numbers: tuple[str, ...] = ()
    data_files: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def parameters(self) -> list[str]:
        """The names of the grid."""
        return list(dict.fromkeys(name for point in self.points for name in point.parameters))

    @cached_property
    def quantities(self) -> list[str]:
        """The names of what the function returned."""
        return list(dict.fromkeys(name for point in self.points for name in point.values))

    @cached_property
    def failures(self) -> list[Failure]:
        """Every replicate that failed."""
        return [
            Failure(
                p.parameters,
                i,
                why,
                format_replay_command(
                    self.function, p.parameters, i, self.seed, self.common_random_numbers
                ),
            )
            for p in self.points
            for i, why in p.failures.items()
        ]

    @property
    def columns(self) -> list[str]:
        """The names of `rows`. "failure" and "replay" are there only if some replicate failed."""
        names = [*self.parameters, "replicate", *self.quantities]
        return _deduplicate_names(names + ["failure", "replay"] * bool(self.failures))

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A row for each replicate: `pandas.DataFrame(sweep.rows(), columns=sweep.columns)`."""
        failures, padding = iter(self.failures), (None, None) * bool(self.failures)
        for point in self.points:
            given = tuple(map(point.parameters.get, self.parameters))
            absent = [None] * len(point.replicates)
            values = (point.values.get(name, absent) for name in self.quantities)
            for row in zip(point.replicates, *values, strict=True):
                if row[0] in point.failures:
                    failure = next(failures)
                    yield (*given, *row, failure.message, failure.replay)
                else:
                    yield given + row + padding

    @cached_property
    def summary(self) -> Table:
        """The mean and standard error of each quantity at each point."""
        figures = ["quantity", "mean", "standard_error", "replicates", "failed"]
        rows = [
            (*map(p.parameters.get, self.parameters), name, *p.estimate_mean(name), len(p.failures))
            for p in self.points
            for name in self.quantities or ["value"]
        ]
        return Table(self.function, _deduplicate_names([*self.parameters, *figures]), rows)

    def summarize(
        self,
        estimate: str,
        *,
        true_value: TrueValue,
        standard_error: str | None = None,
        confidence: float = 0.95,
    ) -> Table:
        """The bias and RMSE of the quantity `estimate`, each with its Monte Carlo standard error.

        `true_value` is a number, the name of a parameter or quantity, or a function of the dict of
        parameters. If `standard_error` names a quantity, the table also has the coverage of the
        normal interval at `confidence`; a replicate whose standard error is NaN does not cover.
        "failed" counts the replicates that gave no estimate.
        """
        names = ["bias", "rmse"] + ["coverage"] * (standard_error is not None)
        rows = []
        for point in self.points:
            measures, count = self._measure_performance(
                point, estimate, true_value, standard_error, confidence
            )
            cells = [cell for name in names for cell in measures[name]]
            parameters = map(point.parameters.get, self.parameters)
            rows.append((*parameters, *cells, count, len(point.replicates) - count))
        figures = [name + suffix for name in names for suffix in ("", "_standard_error")]
        columns = _deduplicate_names([*self.parameters, *figures, "replicates", "failed"])
        return Table(f"{self.function}: {estimate}", columns, rows)

    def plot(
        self,
        x: str | None = None,
        y: str | Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        *,
        true_value: TrueValue | None = None,
        standard_error: str | None = None,
        confidence: float = 0.95,
    ) -> Figure:
        """A matplotlib figure of the mean of each quantity in `y` against the parameter `x`.

        By default `x` is the parameter with the most values, and every quantity has a panel. There
        is a series for each value of `by` and of any other parameter that varies: points are never
        pooled. With `true_value`, the panels show the measures of `summarize` in place of means.
        """
        if not (self.parameters and self.quantities):
            raise InputError("a figure needs a grid parameter and a replicate that gave a number")
        if true_value is None and standard_error is not None:
            raise InputError(f"standard_error={standard_error!r} requires true_value")
        grid = [point.parameters for point in self.points]
        x = (
            choose_x_parameter(grid, self.parameters)
            if x is None
            else require_choice("x", x, self.parameters)
        )
        groups = [require_choice("by", name, self.parameters) for name in _convert_to_list(by)]
        panels: dict[str, list[Measure]] = {}
        for name in _convert_to_list(y) or self.quantities:
            require_choice("y", name, self.quantities)
            for point in self.points:
                measures = {"mean": Measure(*point.estimate_mean(name)[:2])}
                if true_value is not None:
                    measures, _ = self._measure_performance(
                        point, name, true_value, standard_error, confidence
                    )
                for label, measure in measures.items():
                    panels.setdefault(f"{label} of {name}", []).append(measure)
        title = self.function
        if self.failures:
            title += f", without {len(self.failures):,} failed replicates"
        return draw_sweep(title, grid, panels, x, groups)

    def _measure_performance(
        self,
        point: Point,
        estimate: str,
        true_value: TrueValue,
        standard_error: str | None,
        confidence: float,
    ) -> tuple[dict[str, Measure], int]:
        """The performance measures at one point, and the number of replicates behind them."""
        z = NormalDist().inv_cdf((1 + require_real("confidence", confidence, 0, 1)) / 2)
        errors = point.get_column(require_choice("estimate", estimate, self.quantities))
        errors -= self._resolve_true_value(point, true_value)
        is_valid = ~np.isnan(errors)
        errors = errors[is_valid]
        measures = {"bias": compute_mean(errors), "rmse": compute_rmse(errors)}
        if standard_error is not None:
            reported = point.get_column(
                require_choice("standard_error", standard_error, self.quantities)
            )
            measures["coverage"] = compute_coverage(errors, z * reported[is_valid])
        return measures, errors.size

    def _resolve_true_value(self, point: Point, true_value: TrueValue) -> float | Values:
        if callable(true_value):
            return require_real("true_value(parameters)", true_value(point.parameters))
        if not isinstance(true_value, str):
            return require_real("true_value", true_value)
        if (
            require_choice("true_value", true_value, self.parameters + self.quantities)
            in self.parameters
        ):
            return require_real(f"true_value {true_value}", point.parameters.get(true_value))
        return point.get_column(true_value)

    def __repr__(self) -> str:
        return str(self.summary)


def _convert_to_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _deduplicate_names(names: Iterable[str]) -> list[str]:
    """A name that is taken gets an underscore, as when the function also returns a parameter."""
    distinct: dict[str, None] = {}
    for name in names:
        while name in distinct:
            name += "_"
        distinct[name] = None
    return list(distinct)

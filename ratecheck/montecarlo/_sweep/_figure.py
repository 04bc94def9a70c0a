"""Draw a sweep's results against one parameter, with a series for each setting of the others."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from ratecheck.claims import Plot, Series
from ratecheck.claims.drawing import draw_panels
from ratecheck.montecarlo._sweep._performance import Measure
from ratecheck.montecarlo._sweep._simulation import Parameters

_Z_95 = 1.96
_LOG_AXIS_RATIO = 20


def choose_x_parameter(points: Sequence[Parameters], candidates: Sequence[str]) -> str:
    """The first parameter with the most distinct values, preferring a numeric one that varies."""

    def compute_rank(name: str) -> tuple[bool, int]:
        values = {point.get(name) for point in points}
        return len(values) > 1 and all(map(_is_number, values)), len(values)

    return max(candidates, key=compute_rank)


def draw_sweep(
    title: str,
    points: Sequence[Parameters],
    panels: Mapping[str, Sequence[Measure]],
    x: str,
    by: Sequence[str],
) -> Figure:
    """`panels` maps each y label to one measure for each of `points`."""
    x_values = [point.get(x) for point in points]
    categories = [] if all(map(_is_number, x_values)) else list(dict.fromkeys(x_values))
    positions: list[Any] = list(map(categories.index, x_values)) if categories else x_values
    groups = _group_points(points, x, by)
    if categories:  # Offset the series, so that their error bars do not overlap.
        for order, indices in enumerate(groups.values()):
            for index in indices:
                positions[index] += 0.4 * (order - (len(groups) - 1) / 2) / len(groups)
    plots = []
    for y_label, measures in panels.items():
        series = [
            _build_series(label, [(positions[i], measures[i]) for i in indices])
            for label, indices in groups.items()
        ]
        log_x = not categories and _needs_log_axis(positions)
        log_y = _needs_log_axis([y for one in series for y in one.y if not math.isnan(y)])
        if not categories:  # An unlabelled line of the same colour joins each series' points.
            series += [Series(f"{one.label}:", one.x, one.y) for one in series]
        plots.append(Plot(f"{title} (95% Monte Carlo intervals)", x, y_label, series, log_x, log_y))
    figure = draw_panels(plots)
    for axes in figure.axes if categories else ():
        axes.set_xticks(range(len(categories)), list(map(str, categories)), parse_math=False)
        axes.set_xlim(-0.5, len(categories) - 0.5)
    return figure


def _group_points(points: Sequence[Parameters], x: str, by: Sequence[str]) -> dict[str, list[int]]:
    """The indices of each series by label. Points that share an x are never in one series."""

    def count_distinct(names: Sequence[str]) -> int:
        return len({tuple(map(point.get, names)) for point in points})

    names = list(by)
    for name in dict.fromkeys(name for point in points for name in point):
        # A parameter that is a function of x and the earlier names needs no series of its own.
        if count_distinct([x, *names, name]) > count_distinct([x, *names]):
            names.append(name)
    groups: dict[str, list[int]] = {}
    for index, point in enumerate(points):
        label = ", ".join(f"{name} = {point.get(name)}" for name in names)
        groups.setdefault(label, []).append(index)
    return groups


def _build_series(label: str, pairs: list[tuple[float, Measure]]) -> Series:
    pairs = sorted(pairs, key=lambda pair: pair[0])
    y = [math.nan if measure.value is None else measure.value for _, measure in pairs]
    margins = [_Z_95 * (measure.standard_error or 0) for _, measure in pairs]
    low = [value - margin for value, margin in zip(y, margins, strict=True)]
    high = [value + margin for value, margin in zip(y, margins, strict=True)]
    return Series(label, [x for x, _ in pairs], y, low, high, "points")


def _needs_log_axis(values: Sequence[float]) -> bool:
    return bool(values) and 0 < _LOG_AXIS_RATIO * min(values) <= max(values)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)

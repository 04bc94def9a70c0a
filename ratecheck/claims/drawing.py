"""Draws plots. No pyplot state is touched, and labels are never parsed as mathtext."""

import itertools
import textwrap
from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, LogLocator, NullFormatter

from ratecheck.claims import Plot, Series

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#8C6D31")
_MARKERS = "osD^vPX"
_PANEL_INCHES = (6.4, 4.2)


def draw(plot: Plot, axes: Axes | None = None) -> Axes:
    """Draw `plot` on `axes`, or on a new figure, and return the axes.

    Series whose labels agree up to the first colon ("one-shot: limit", "one-shot: simulated")
    share a colour. A label that is empty or ends in a colon has no legend entry. Save the result
    with `draw(plot).figure.savefig(...)`.
    """
    axes = create_axes(1)[0] if axes is None else axes
    axes.set_xscale("log" if plot.log_x else "linear")
    axes.set_yscale("log" if plot.log_y else "linear")
    families = list(dict.fromkeys(map(_get_family_name, plot.series)))
    colours = dict(zip(families, itertools.cycle(COLOURS), strict=False))
    markers = dict(zip(families, itertools.cycle(_MARKERS), strict=False))
    handles = [
        _draw_series(
            axes, series, colours[_get_family_name(series)], markers[_get_family_name(series)]
        )
        for series in plot.series
    ]
    label_axes(axes, plot.title, plot.x_label, plot.y_label)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
    entries = [
        (handle, series.label)
        for handle, series in zip(handles, plot.series, strict=True)
        if series.label and not series.label.endswith(":")
    ]
    add_legend(axes, [handle for handle, _ in entries], [label for _, label in entries])
    return axes


def draw_panels(plots: Sequence[Plot]) -> Figure:
    """A new figure with a panel for each plot."""
    panels = [draw(plot, axes) for plot, axes in zip(plots, create_axes(len(plots)), strict=True)]
    return cast(Figure, panels[0].figure)


def create_axes(count: int) -> list[Axes]:
    """A new figure with this many panels, two to a row."""
    columns, rows = min(count, 2), (count + 1) // 2
    size = columns * _PANEL_INCHES[0], rows * _PANEL_INCHES[1]
    figure = Figure(figsize=size, layout="constrained")
    return [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def label_axes(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    """Write the title and the axis labels as plain text, once the data are drawn."""
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        # Over a decade or two, a log axis's own labels would collide.
        if axis.get_scale() == "log" and high < 150 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else AutoLocator())
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
    # Matplotlib's own `wrap=True` would parse the title as mathtext to measure it.
    axes.set_title(textwrap.fill(title, 70), parse_math=False, fontsize="medium")
    axes.set_xlabel(x_label, parse_math=False)
    axes.set_ylabel(y_label, parse_math=False)


def add_legend(axes: Axes, handles: list[Artist], labels: list[str]) -> None:
    """Add a plain-text legend: inside the axes when it is short, beside them otherwise."""
    if not handles:
        return
    if len(handles) <= 8:
        legend = axes.legend(handles, labels, fontsize="small", edgecolor="none")
    else:
        legend = axes.legend(
            handles, labels, fontsize="x-small", frameon=False, loc=2, bbox_to_anchor=(1, 1)
        )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _get_family_name(series: Series) -> str:
    return series.label.partition(":")[0]


def _draw_series(axes: Axes, series: Series, colour: str, marker: str) -> Artist:
    x, y = np.array(series.x, dtype=float), np.array(series.y, dtype=float)
    if axes.get_yscale() == "log":
        y[y <= 0] = np.nan  # A zero has no place on a log axis; its interval still shows.
    if series.style == "points":
        (line,) = axes.plot(x, y, marker, color=colour, markersize=4.5, zorder=3)
    else:
        (line,) = axes.plot(x, y, "--" if series.style == "dashed" else "-", color=colour)
    if series.low is not None and series.high is not None:
        low, high = np.array(series.low, dtype=float), np.array(series.high, dtype=float)
        if series.style == "points":
            axes.vlines(x, low, high, color=colour, linewidth=1)
            axes.plot(np.r_[x, x], np.r_[low, high], "_", color=colour, markersize=5)
        else:
            axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    return line

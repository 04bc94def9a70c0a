"""Phase diagrams: a quantity over two parameters as colour, with the boundaries between phases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ratecheck.claims.drawing import COLOURS, add_legend, label_axes
from ratecheck.explore._grid import Floats, Grid, is_geometric

_BOUNDARIES: list[tuple[str, Any]] = [(COLOURS[1], "-"), (COLOURS[4], "--"), (COLOURS[3], ":")]
_HOLDS, _FAILS = COLOURS[0], "0.85"
_TRUTH: dict[str, Any] = {"vmin": 0, "vmax": 1, "cmap": ListedColormap([_FAILS, _HOLDS])}


@dataclass(frozen=True)
class PhaseDiagram:
    """`values` holds a number for each point of `grid`, and a boundary is where its own cross 0.

    `limits` are the ends of the colour scale. Points outside the model stay blank.
    """

    title: str
    grid: Grid
    values: Floats
    label: str
    limits: tuple[float, float]
    boundaries: Mapping[str, Floats]

    def draw(self, axes: Axes) -> Axes:
        low, high = self.limits
        mesh = _draw_mesh(
            axes, self.title, self.grid, self.values, vmin=low, vmax=high, cmap="YlGnBu"
        )
        extend = "min" if (self.values < low).any() else "neither"
        axes.figure.colorbar(mesh, ax=axes, label=self.label, extend=extend)
        x, y = self.grid.axes.values()
        legend: dict[str, Artist] = {}
        for (name, margin), (colour, style) in zip(
            self.boundaries.items(), _BOUNDARIES, strict=False
        ):
            if (margin < 0).any() and (margin > 0).any():
                axes.contour(
                    x, y, margin.reshape(len(x), -1).T, [0], colors=colour, linestyles=style
                )
                legend[name] = Line2D([], [], color=colour, linestyle=style)
        add_legend(axes, list(legend.values()), list(legend))
        return axes


@dataclass(frozen=True)
class Region:
    """Where a condition holds (1) and fails (0), over two parameters."""

    title: str
    grid: Grid
    satisfied: Floats

    def draw(self, axes: Axes) -> Axes:
        _draw_mesh(axes, self.title, self.grid, self.satisfied, **_TRUTH)
        _add_condition_legend(axes)
        return axes


@dataclass(frozen=True)
class ConditionBands:
    """Where each of several conditions holds, along one parameter."""

    title: str
    grid: Grid
    satisfied: Mapping[str, Floats]

    def draw(self, axes: Axes) -> Axes:
        [(name, x)], rows = self.grid.axes.items(), np.arange(len(self.satisfied))
        axes.pcolormesh(x, rows, list(self.satisfied.values()), **_TRUTH)
        axes.hlines(rows[1:] - 0.5, *axes.get_xlim(), color="white", linewidth=4)
        axes.set_yticks(rows, list(self.satisfied))
        axes.set(xlim=(x[0], x[-1]), ylim=(len(rows) - 0.5, -0.5))
        label_axes(axes, self.title, name, "")
        _add_condition_legend(axes)
        return axes


def _draw_mesh(axes: Axes, title: str, grid: Grid, values: Floats, **colours: Any) -> QuadMesh:
    (x_name, x), (y_name, y) = grid.axes.items()
    axes.set_xscale("log" if is_geometric(x) else "linear")
    axes.set_yscale("log" if is_geometric(y) else "linear")
    mesh = axes.pcolormesh(x, y, values.reshape(len(x), -1).T, rasterized=True, **colours)
    axes.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
    label_axes(axes, title, x_name, y_name)
    return mesh


def _add_condition_legend(axes: Axes) -> None:
    add_legend(axes, [Patch(color=_HOLDS), Patch(color=_FAILS)], ["hold", "fail"])

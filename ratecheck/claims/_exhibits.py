"""Tables and plots as plain data, so that they are stored with a result and drawn later."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ratecheck.runtime.formatting import escape_control_characters


@dataclass(frozen=True)
class Table:
    """Rows of numbers or text under named columns."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]

    def records(self) -> list[dict[str, str | float | None]]:
        """Each row as a dict by column."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def cells(self) -> list[list[str]]:
        """The rows as they are shown, with floats to four digits."""
        return [[_format_cell(value) for value in row] for row in self.rows]

    def __str__(self) -> str:
        rows = [list(self.columns), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
        lines = (
            "  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows
        )
        return escape_control_characters("\n".join([self.title, *lines]))


def _format_cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Series:
    """One curve, or one set of points with an optional interval from `low` to `high`."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    style: Literal["line", "dashed", "points"] = "line"


@dataclass(frozen=True)
class Plot:
    """Several series on one pair of axes."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False

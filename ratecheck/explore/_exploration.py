"""What an exploration gives: columns of numbers, and the panels that show them."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
lazy from matplotlib.axes import Axes

from ratecheck import io
from ratecheck.claims import Plot, Table
from ratecheck.errors import InputError
lazy from ratecheck.explore._phases import ConditionBands, PhaseDiagram, Region

_FORMATS = (".png", ".svg", ".pdf", ".csv")
_MAX_DISPLAYED_ROWS = 60


@dataclass(frozen=True, repr=False, eq=False)
class Exploration:
    """`data` maps each column to an array, as `pandas.DataFrame` takes it. NaN is missing."""

    title: str
    data: Mapping[str, NDArray[Any]]
    panels: Sequence[Plot | PhaseDiagram | Region | ConditionBands]
    notes: Sequence[str]

    @property
    def table(self) -> Table:
        """The data as rows, with None for each missing value."""
        rows = zip(*(column.tolist() for column in self.data.values()), strict=True)
        return Table(self.title, list(self.data), [list(map(_convert_cell, row)) for row in rows])

    def draw(self, axes: Sequence[Axes] | None = None) -> list[Axes]:
        """Draw the panels on these matplotlib axes, or on a new figure, and return the axes."""
        from ratecheck.claims.drawing import create_axes, draw

        if not self.panels:
            raise InputError("a figure needs a parameter that varies, such as n = 100..1000")
        axes = create_axes(len(self.panels)) if axes is None else axes
        return [
            draw(panel, on) if isinstance(panel, Plot) else panel.draw(on)
            for panel, on in zip(self.panels, axes, strict=False)
        ]

    def save(self, path: str | Path) -> None:
        """Write the figure as PNG, SVG or PDF, or the table as CSV, by the file's extension."""
        if check_destination(path) == ".csv":
            io.write_csv(path, list(self.data), self.table.rows)
            return
        with io.write_atomically(path) as draft:
            self._build_figure().savefig(draft, dpi=150)

    def __repr__(self) -> str:
        table, notes = self.table, list(self.notes)
        step = math.ceil(len(table.rows) / _MAX_DISPLAYED_ROWS)
        if step > 1:
            step += step % 5 == 0  # Or else the same one of five rules would be in every row.
            notes.append(f"One row in {step} is shown. A CSV file holds all {len(table.rows):,}.")
        return format_with_notes(Table(table.title, table.columns, table.rows[::step]), notes)

    def _build_figure(self) -> Any:
        return self.draw()[0].figure

    def _repr_png_(self) -> bytes | None:
        if not self.panels:
            return None
        image = BytesIO()
        self._build_figure().savefig(image, format="png")
        return image.getvalue()


def check_destination(path: str | Path) -> str:
    """Refuse a file that `Exploration.save` could not write, and return its extension."""
    if (extension := Path(path).suffix.lower()) not in _FORMATS:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(_FORMATS)}")
    io.check_output(path)
    return extension


def format_with_notes(table: Table, notes: Sequence[str]) -> str:
    """A table as text, above the sentences that explain it."""
    return "\n".join([str(table), *(textwrap.fill(note, 100) for note in notes)])


def describe_undefined_points(error_messages: Sequence[str], defined: bool) -> list[str]:
    """Say why some points are blank. If none is `defined`, that reason is the error."""
    if not defined:
        raise InputError(error_messages[0])
    return (
        [f"Blank points lie outside the model, such as where {error_messages[0]}."]
        if error_messages
        else []
    )


def _convert_cell(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if math.isnan(value):
        return None
    return int(value) if value.is_integer() and abs(value) < 1e15 else value

"""A table's columns, found by name in any letter case or by position."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ratecheck.errors import InputError
from ratecheck.io._cells import normalize_name, quote_cell

type Column = str | int


def is_position(column: Column) -> bool:
    return bool(re.fullmatch(r"\s*-?[0-9]{1,9}\s*", str(column)))


def get_default_name(index: int) -> str:
    return f"column {index + 1}"


def describe_column(index: int, name: str | None) -> str:
    """Return "column 3 ('age')", for a message."""
    prefix = get_default_name(index)
    return f"{prefix} ({quote_cell(name)})" if name and name != prefix else prefix


class Columns:
    """The names of a file's columns. One that has no name is called "column 3", by position."""

    def __init__(self, path: Path, header: Sequence[str] | None, width: int) -> None:
        self.path = path
        self.has_header = header is not None
        given = [*(header or ()), *[""] * width][:width]
        self.names = [name or get_default_name(index) for index, name in enumerate(given)]
        self._indices = defaultdict(list)
        for index, name in enumerate(self.names):
            self._indices[normalize_name(name)].append(index)

    def find_by_name(self, name: str) -> int:
        """Return the index of the one column with this name."""
        indices = self._indices.get(normalize_name(name), [])
        indices = [index for index in indices if self.names[index] == name] or indices
        if not indices:
            hint = self._format_hint()
            raise InputError(f"{self.path}: no column is named {quote_cell(name)}; {hint}")
        if len(indices) > 1:
            raise InputError(
                f"{self.path}: columns {indices[0] + 1} and {indices[1] + 1} are both named "
                f"{quote_cell(name)}; rename one, or give --ignore with its position"
            )
        return indices[0]

    def find(self, column: Column) -> int:
        """Return the index of a column given by name, or by position from 1 (-1 is the last)."""
        if not is_position(column) or (isinstance(column, str) and self.has_name(column)):
            return self.find_by_name(str(column))
        position, width = int(column), len(self.names)
        if not 1 <= abs(position) <= width:
            raise InputError(
                f"{self.path}: there is no column {position}; positions run from 1 to {width}, "
                "or from -1 for the last"
            )
        return position - 1 if position > 0 else width + position

    def exclude_columns(self, indices: set[int]) -> None:
        """Remove these columns from the index of names, which others may share."""
        for index in indices:
            self._indices[normalize_name(self.names[index])].remove(index)

    def has_name(self, name: str) -> bool:
        return bool(self._indices.get(normalize_name(name)))

    def _format_hint(self) -> str:
        if not self.has_header:
            return f"no header was found; give a position up to {len(self.names)}, or see --skip"
        listed = self.names if len(self.names) <= 12 else [*self.names[:8], "...", self.names[-1]]
        return f"the columns are {', '.join(map(quote_cell, listed))}"

"""A table's rows as checked batches of numbers and classes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck.errors import InputError
from ratecheck.io import _cells
from ratecheck.io._cells import MISSING_NUMBER, normalize_class, quote_cell, to_number
from ratecheck.io._columns import describe_column
from ratecheck.io._layout import Dialect, Layout, get_width
from ratecheck.io._rows import prefetch_blocks
from ratecheck.io._text import Block
from ratecheck.runtime.formatting import format_count


@dataclass(frozen=True)
class Batch:
    """Rows of a table: finite features X, and classes y as text (None without a label).

    `rows` holds each row's line in the file, from 1, and `dropped` counts the incomplete rows that
    were left out since the batch before. `ids` is the text of the id column, if one was asked for.
    A batch is never empty.
    """

    X: NDArray[np.float64]
    y: NDArray[np.str_] | None
    rows: NDArray[np.int64]
    dropped: int = 0
    ids: list[str] | None = None


@dataclass(frozen=True)
class Schema:
    """Which of a file's columns are read, and how."""

    path: Path
    names: list[str]
    features: list[int]
    label: int | None
    id: int | None
    threshold: float | None
    drop_incomplete: bool
    dialect: Dialect
    decimal: str = "."

    @property
    def indices(self) -> list[int]:
        """The features, then the label and the id if they are read."""
        return [index for index in (*self.features, self.label, self.id) if index is not None]

    def build_error(self, row: int, index: int, problem: str) -> InputError:
        column = describe_column(index, self.names[index])
        return InputError(f"{self.path}, row {row}, {column}: {problem}")


def read_text_batches(schema: Schema, layout: Layout, comment_lines: list[int]) -> Iterator[Batch]:
    """Yield the batches of a text file, and append the number of each comment line to a list."""
    width = len(schema.names)
    types = dict.fromkeys(schema.indices, "string") | dict.fromkeys(schema.features, "float64")
    nulls = MISSING_NUMBER if schema.drop_incomplete else [""]

    def parse_block(block: Block) -> Batch | None:
        columns = layout.parse_columns(
            block, types, width, decimal_point=schema.decimal, null_values=nulls
        )
        return None if columns is None else convert_columns(schema, columns, block.start)

    for block, batch in prefetch_blocks(layout.read_blocks(), parse_block):
        if batch:
            yield batch
            continue
        rows = []
        for row in layout.parse_rows(block):
            filled_width, is_short = get_width(row.cells), len(row.cells) < width
            if row.is_comment(width) or (row.marked and schema.dialect.comments is not None):
                comment_lines.append(row.line)
            elif filled_width > width or (is_short and not schema.drop_incomplete):
                count = len(row.cells) if is_short else filled_width
                cells = format_count(count, "cell")
                problem = f"the row has {cells} where the table has {width} columns"
                problem += "; if the line is a comment, give --comments" * row.marked
                raise schema.build_error(row.line, min(count, width - 1), problem)
            else:
                rows.append(row._replace(cells=[""] * width) if is_short else row)
        texts = [[row.cells[index] for row in rows] for index in schema.indices]
        yield convert_texts(schema, texts, [row.line for row in rows])


def convert_columns(schema: Schema, columns: Any, start: int) -> Batch | None:
    """Convert a record batch of `schema.indices`. None means that it must be read as text."""
    count = len(schema.features)
    features = columns.select(range(count))
    kinds = set(map(str, features.schema.types))
    if not all(kind.startswith(("double", "float", "int", "uint", "bool")) for kind in kinds):
        return None
    if kinds != {"double"}:
        doubles = [column.cast("float64", safe=False) for column in features]
        features = features.from_arrays(doubles, features.schema.names)
    X = features.to_tensor(null_to_nan=True).to_numpy()
    # A row with no number at all may be a blank line, which is not counted as dropped.
    is_finite = np.isfinite(X)
    can_drop = schema.drop_incomplete and is_finite.any(axis=1).all() and not np.isinf(X).any()
    if not (can_drop or is_finite.all()):
        return None
    others = columns.columns[count:]
    codes: NDArray[Any] = np.arange(len(X))
    if schema.label is not None and not (others[0].null_count or others[0].type.num_fields):
        encoded = others[0].dictionary_encode()
        others[0], codes = encoded.dictionary, np.from_dlpack(encoded.indices)
    texts = [column.to_pylist() for column in others]
    return _build_batch(schema, X, texts, codes, np.arange(start, start + len(X)))


def convert_texts(schema: Schema, texts: list[list[str]], lines: Sequence[int]) -> Batch:
    """Convert the cells of `schema.indices`, or raise an error for the first invalid one."""
    count = len(schema.features)
    X = np.array([[_parse_number(schema, cell) for cell in cells] for cells in texts[:count]]).T
    for row, index in np.argwhere(np.isinf(X) if schema.drop_incomplete else ~np.isfinite(X))[:1]:
        raise _build_cell_error(schema, lines[row], schema.features[index], texts[index][row])
    return _build_batch(schema, X, texts[count:], np.arange(len(X)), np.array(lines, np.int64))


def _build_batch(schema: Schema, X: Any, texts: list[list[Any]], codes: Any, rows: Any) -> Batch:
    """`texts` holds the values of the label, which `codes` indexes for each row, and the ids."""
    is_complete, y, ids = ~np.isnan(X).any(axis=1), None, None
    if schema.label is not None:
        labels = [_cells.format_cell(value) for value in texts[0]]
        classes = [_parse_class(schema, cell) for cell in labels]
        for row in np.flatnonzero(np.array([not name for name in classes], bool)[codes]):
            if classes[codes[row]] is None or not schema.drop_incomplete:
                raise _build_cell_error(schema, rows[row], schema.label, labels[codes[row]])
        y = np.array(classes, str)[codes]
        is_complete &= y != ""
        y = y[is_complete]
    if schema.id is not None:
        ids = list(map(_cells.format_cell, itertools.compress(texts[-1], is_complete)))
    dropped = int((~is_complete).sum())
    return Batch(X[is_complete] if dropped else X, y, rows[is_complete], dropped, ids)


def _parse_number(schema: Schema, cell: str) -> float:
    """Return the number in a cell: NaN if it is missing, infinity if it is invalid."""
    is_ambiguous = schema.dialect.decimal is None and _cells.has_ambiguous_separator(
        cell, schema.decimal
    )
    number = None if is_ambiguous else to_number(cell, schema.decimal)
    return number if number is not None else np.nan if cell in MISSING_NUMBER else np.inf


def _parse_class(schema: Schema, cell: str) -> str | None:
    """Return the class in a cell: "" if it is missing, None if the threshold cannot apply."""
    if schema.threshold is None:
        return "" if cell in _cells.MISSING_CLASS else normalize_class(cell, schema.decimal)
    if not np.isfinite(number := _parse_number(schema, cell)):
        return "" if np.isnan(number) else None
    operator = "<" if number < schema.threshold else ">="
    return operator + normalize_class(str(schema.threshold), ".")


def _build_cell_error(schema: Schema, line: int, index: int, cell: str) -> InputError:
    if cell in MISSING_NUMBER:
        problem = f"the value is missing ({quote_cell(cell)}); --drop-incomplete drops such rows"
        return schema.build_error(line, index, problem)
    if _cells.has_ambiguous_separator(cell, schema.decimal):
        problem = _cells.AMBIGUOUS_NUMBER
    elif _cells.is_number(cell):
        problem = f"is not a number with the decimal mark {schema.decimal!r}; see --decimal"
    elif index == schema.label:
        problem = "is not a number, which --threshold needs"
    else:
        problem = f"is not a finite number; if the column is no feature, give --ignore {index + 1}"
        problem += ", and if the line is a comment, --comments" * cell.startswith(("#", "%"))
    return schema.build_error(line, index, f"{quote_cell(cell)} {problem}")


def check_batches(schema: Schema, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Refuse a third class, and add the `dropped` count of an empty batch to an adjacent one."""
    classes: list[str] = []
    previous, dropped = None, 0
    for batch in batches:
        dropped += batch.dropped
        while batch.y is not None and (new := np.flatnonzero(~np.isin(batch.y, classes))).size:
            classes.append(str(batch.y[new[0]]))
            if len(classes) > 2:
                first, second, third = map(quote_cell, classes)
                problem = (
                    f"{third} is a third class after {first} and {second}, and the label must "
                    "have two (--threshold splits a numeric one)"
                )
                raise schema.build_error(int(batch.rows[new[0]]), schema.label or 0, problem)
        if len(batch.rows):
            if previous:
                yield previous
            previous, dropped = replace(batch, dropped=dropped), 0
    if previous is None:
        problem = f"all {dropped:,} rows are incomplete" if dropped else "there are no rows"
        raise InputError(f"{schema.path}: {problem}")
    yield replace(previous, dropped=previous.dropped + dropped)

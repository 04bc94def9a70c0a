"""Opening a table: which columns hold the features and the label, and how numbers are written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ratecheck.errors import InputError
from ratecheck.io import _cells, _parquet
from ratecheck.io._batches import Batch, Schema, check_batches, read_text_batches
from ratecheck.io._cells import AMBIGUOUS_NUMBER, is_ambiguous_number, normalize_name, quote_cell
from ratecheck.io._columns import Column, Columns, describe_column, get_default_name, is_position
from ratecheck.io._excluded_columns import AMBIGUOUS, find_exclusion_reason
from ratecheck.io._header import detect_header
from ratecheck.io._layout import Dialect, Layout, find_layout, get_width
from ratecheck.io._output import PathLike
from ratecheck.io._text import read_prefix
from ratecheck.runtime.arguments import require_real

# A column with this many distinct values is classified without reading further.
_MAX_DISTINCT_VALUES = 10_000


@dataclass(repr=False)
class Table:
    """A table on disk. Each iteration reads it again, in batches of bounded size.

    It holds no data and can be pickled. `features` names the columns of X, and `notes` say what
    was inferred that a user should know. `comment_count` is set by a complete iteration.
    """

    path: Path
    features: tuple[str, ...]
    notes: tuple[str, ...]
    _schema: Schema
    _layout: Layout | None
    comment_count: int = 0

    @property
    def label(self) -> str | None:
        """The name of the column that gives y."""
        return None if self._schema.label is None else self._schema.names[self._schema.label]

    def __iter__(self) -> Iterator[Batch]:
        if self._layout is None:
            yield from check_batches(self._schema, _parquet.read_parquet_batches(self._schema))
            return
        lines: list[int] = []
        yield from check_batches(self._schema, read_text_batches(self._schema, self._layout, lines))
        self.comment_count = self._layout.comment_count + len(lines)

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Table {self.path}: {len(self.features)} features, label {self.label!r}>"

    def open_matching(self, path: PathLike) -> Table:
        """Open another file with the same options, matching its columns to these by name.

        Where either file has no header, the two must have the same columns in the same order.
        """
        schema, used = self._schema, self._schema.indices
        source = _Source(Path(path), schema.dialect, [schema.names[column] for column in used])
        if source.columns.has_header and (not self._layout or self._layout.header):
            moved = {column: source.columns.find_by_name(schema.names[column]) for column in used}
            source.report_extra_columns(schema.names, self.path)
        elif len(source.columns.names) == len(schema.names):
            moved = {column: column for column in used}
        else:
            raise InputError(
                f"{path} has {len(source.columns.names)} columns and {self.path} has "
                f"{len(schema.names)}; without headers they cannot be matched"
            )
        label, id = (None if at is None else moved[at] for at in (schema.label, schema.id))
        features = [moved[column] for column in schema.features]
        schema = replace(schema, path=source.path, features=features, label=label, id=id)
        return replace(source.build_table(schema), features=self.features)


def open_table(
    path: PathLike,
    *,
    label: Column | None = None,
    id: Column | None = None,
    features: Sequence[str] | None = None,
    ignore: Sequence[Column] = (),
    threshold: float | None = None,
    drop_incomplete: bool = False,
    dialect: Dialect | None = None,
) -> Table:
    """Open a CSV, TSV or Parquet file of numeric features and a label of at most two classes.

    A column goes by name in any letter case, or by position from 1 (-1 is the last). The features
    are the columns named in `features`, or else all but `label`, `id`, those in `ignore`, and those
    of row names or remarks, which `notes` lists. With `threshold`, the label is a number and the
    classes are below it and not below it. A row with a missing value is an error, unless
    `drop_incomplete` is set; each batch then counts its losses.
    """
    ignore = [ignore] if isinstance(ignore, str | int) else ignore
    if threshold is not None:
        threshold = require_real("threshold", threshold)
    given = [column for column in (label, id, *ignore) if column is not None]
    named = [str(column) for column in given if not is_position(column)]
    source = _Source(Path(path), dialect or Dialect(), [*named, *(features or ())])
    columns = source.columns
    left_out = {columns.find(column) for column in ignore}
    columns.exclude_columns(left_out)
    target, key = (None if column is None else columns.find(column) for column in (label, id))
    rest = sorted(set(range(len(columns.names))) - left_out - {target, key})
    chosen = (
        source.select_features(rest) if features is None else source.find_columns(features, rest)
    )
    if not chosen:
        raise InputError(f"{path}: no column is left for the features; is --delimiter needed?")
    if len({*chosen, target, key} - {None}) < len(chosen) + (label is not None) + (id is not None):
        raise InputError(f"{path}: one column is given twice among the features, label and id")
    options = threshold, drop_incomplete, source.dialect
    return source.build_table(Schema(source.path, [], chosen, target, key, *options))


class _Source:
    """A file whose columns are known, and from which a Table is being chosen."""

    def __init__(self, path: Path, dialect: Dialect, names: Sequence[str]) -> None:
        self.path, self.dialect = path, dialect
        self.layout: Layout | None = None
        self.header: list[str] | None
        if read_prefix(path, 4) == b"PAR1":
            self.notes, self.sample = [], []
            self.header, self.index_columns = _parquet.read_parquet_header(path)
        else:
            layout = self.layout = detect_header(find_layout(path, dialect), dialect, names)
            self.notes, self.sample = list(layout.notes), [row.cells for row in layout.sample]
            self.header, self.index_columns = self._read_text_header(layout), []
        self.columns = Columns(path, self.header, self._infer_width())

    def _read_text_header(self, layout: Layout) -> list[str] | None:
        if layout.header is None:
            self.notes.append("no header; the first row is data")
            return None
        if layout.is_header_missing_index and not any("." in cells[0] for cells in self.sample):
            return ["", *layout.header]
        return layout.header

    def _infer_width(self) -> int:
        usual = Counter(map(get_width, self.sample)).most_common(1)[0][0] if self.sample else 0
        if self.header is not None:
            return max(get_width(self.header), min(usual, len(self.header)))
        return usual

    def select_features(self, rest: list[int]) -> list[int]:
        """Return the columns in `rest` but for those that cannot be meant as features."""

        def find_reason(index: int, counts: Counter[str]) -> str | None:
            name = None if self.header is None else "".join(self.header[index : index + 1])
            return find_exclusion_reason(index, name, counts)

        if self.layout:
            # The first rows only select candidate columns, which the whole file must confirm.
            samples = {i: Counter("".join(row[i : i + 1]) for row in self.sample) for i in rest}
            indices = [index for index in rest if find_reason(index, samples[index])]
            counts = self.layout.count_values(indices, _MAX_DISTINCT_VALUES) if indices else []
        else:
            indices = rest
            counts = _parquet.count_parquet_values(self.path, rest, _MAX_DISTINCT_VALUES)
        found = zip(indices, map(find_reason, indices, counts, strict=True), strict=True)
        reasons = {index: reason for index, reason in found if reason}
        reasons |= {index: "is the pandas index" for index in self.index_columns if index in rest}
        for index, reason in reasons.items():
            column = describe_column(index, self.columns.names[index])
            if reason == AMBIGUOUS:
                hint = f"give --ignore {index + 1}, or --feature for each feature"
                raise InputError(f"{self.path}: {column} {reason}; {hint}")
            self.notes.append(f"left out {column}, which {reason}")
        return [self.columns.find_by_name(self.columns.names[i]) for i in rest if i not in reasons]

    def _find_decimal(self, layout: Layout, indices: list[int]) -> str:
        """Read on until a cell in these columns shows which mark is the decimal one."""
        patterns = [
            re.compile(rb"[%c]\d" % mark) for mark in b".," if chr(mark) != layout.delimiter
        ]
        blocks = (b for b in layout.read_blocks() if any(x.search(b.content) for x in patterns))
        ambiguous: dict[int, str] = {}
        integer_columns = set()
        for rows in chain([layout.sample], map(layout.parse_rows, blocks)):
            cells = [(i, row.cells[i]) for row in rows for i in indices if i < len(row.cells)]
            marked = [(index, cell) for index, cell in cells if "." in cell or "," in cell]
            if any(_cells.is_number(cell) and not is_ambiguous_number(cell) for _, cell in marked):
                return _cells.infer_decimal((cell for _, cell in marked), layout.delimiter)
            ambiguous |= {index: cell for index, cell in marked if is_ambiguous_number(cell)}
            integer_columns |= {index for index, cell in cells if cell.lstrip("+-").isdecimal()}
        for index, cell in ambiguous.items():
            if index in integer_columns or (layout.delimiter == ";" and "." in cell):
                column = describe_column(index, self.columns.names[index])
                raise InputError(f"{self.path}, {column}: {quote_cell(cell)} {AMBIGUOUS_NUMBER}")
        return _cells.infer_decimal(ambiguous.values(), layout.delimiter)

    def report_extra_columns(self, names: Sequence[str], first: Path) -> None:
        """Note the named columns that the `first` table, which has these `names`, lacks."""
        known = set(map(normalize_name, names))
        for index, name in enumerate(self.header or ()):
            if name and normalize_name(name) not in known:
                self.notes.append(f"left out {describe_column(index, name)}, which {first} lacks")

    def find_columns(self, features: Sequence[str], rest: list[int]) -> list[int]:
        """Return the columns of these features: by name, or in order if one side has no names."""
        columns = self.columns
        unnamed = all(name.startswith(get_default_name(0)[:-1]) for name in features)
        if len(rest) == len(features) and (unnamed or not columns.has_header):
            self.notes.append("matched the columns to the features in order")
            return rest
        if not (columns.has_header or all(map(columns.has_name, features))):
            raise InputError(
                f"{self.path}: no header names the {len(features)} features "
                f"({quote_cell(features[0])}, ...), and there are {len(rest)} columns; give "
                f"--ignore for those that are extra, or name them like {get_default_name(0)!r}"
            )
        return [columns.find_by_name(name) for name in features]

    def build_table(self, schema: Schema) -> Table:
        layout, decimal = self.layout, self.dialect.decimal
        if layout and not decimal:
            decimal = self._find_decimal(layout, [i for i in schema.indices if i != schema.id])
            self.notes += ["numbers have a decimal comma"] * (decimal == ",")
        schema = replace(schema, names=self.columns.names, decimal=(layout and decimal) or ".")
        names = tuple(schema.names[index] for index in schema.features)
        layout = layout and replace(layout, sample=layout.sample[:1])
        return Table(self.path, names, tuple(self.notes), schema, layout)

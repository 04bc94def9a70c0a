"""Parquet files as batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ratecheck.errors import InputError
from ratecheck.io._batches import Batch, Schema, convert_columns, convert_texts
from ratecheck.io._cells import format_cell
from ratecheck.io._text import NoRowsError

_BATCH_CELLS = 2**20


def read_parquet_header(path: Path) -> tuple[list[str], list[int]]:
    """Return the names of the columns, and the indices of those that store a pandas index."""
    with _open_parquet(path) as file:
        if not file.metadata.num_rows:
            raise NoRowsError(f"{path}: the file holds no data")
        names, metadata = file.schema_arrow.names, file.schema_arrow.pandas_metadata or {}
    indices = [names.index(name) for name in metadata.get("index_columns", ()) if name in names]
    return ["" if name.startswith("__index_level_") else name.strip() for name in names], indices


def count_parquet_values(path: Path, indices: Sequence[int], limit: int) -> list[Counter[str]]:
    """Count the values of these columns, each until it has `limit` distinct ones or a fraction."""
    counts = [Counter[str]() for _ in indices]
    with _open_parquet(path) as file:
        names = file.schema_arrow.names
        for index, count in zip(indices, counts, strict=True):
            for batch in file.iter_batches(1024, columns=[names[index]]):
                count.update(map(format_cell, values := batch.column(0).to_pylist()))
                if len(count) >= limit or any(isinstance(v, float) and v % 1 > 0 for v in values):
                    break
    return counts


def read_parquet_batches(schema: Schema) -> Iterator[Batch]:
    start = 1
    with _open_parquet(schema.path) as file:
        stored_names = file.schema_arrow.names
        names = [stored_names[index] for index in schema.indices]
        for stored in file.iter_batches(max(_BATCH_CELLS // len(names), 256), columns=names):
            columns, lines = stored.select(names), range(start, start + stored.num_rows)
            yield convert_columns(schema, columns, start) or convert_texts(
                schema, [list(map(format_cell, column.to_pylist())) for column in columns], lines
            )
            start = lines.stop


@contextmanager
def _open_parquet(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    # Arrow is given the open file, because it would take some names for URLs.
    with path.open("rb") as file:
        try:
            yield pyarrow.parquet.ParquetFile(file, buffer_size=2**16, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{path}: not a readable Parquet file ({reason})") from None

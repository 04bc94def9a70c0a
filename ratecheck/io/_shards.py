"""Several files, or directories of them, as tables with the same columns."""

import dataclasses
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ratecheck.errors import InputError
from ratecheck.io._output import PathLike
from ratecheck.io._table import Table, open_table
from ratecheck.io._text import NoRowsError

_TABLE_NAME = re.compile(r"(?i).*\.((csv|tsv|tab|txt|dat|data)(\.(gz|bz2|xz|zst))?|parquet|pq)")


def open_tables(paths: PathLike | Iterable[PathLike], **options: Any) -> list[Table]:
    """Open the first file with the options of `open_table`, and match the others to it.

    A directory stands for the tables in it and below it, in order of name. The first table's
    `notes` name the files that were skipped: those without rows or without a table's extension.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    notes: list[str] = []
    files = [file for path in given for file in _list_files(Path(path), notes)]
    for file, count in Counter(file.resolve() for file in files).most_common(1):
        if count > 1:
            raise InputError(f"{file} is given twice")
    tables: list[Table] = []
    for file in files:
        try:
            tables.append(tables[0].open_matching(file) if tables else open_table(file, **options))
        except NoRowsError:
            if len(files) == 1:
                raise
            notes.append(f"skipped {file}, which has no rows")
    if not tables:
        raise InputError(f"no CSV, TSV or Parquet file with rows in {', '.join(map(str, given))}")
    return [dataclasses.replace(tables[0], notes=(*tables[0].notes, *notes)), *tables[1:]]


def _list_files(path: Path, notes: list[str]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        # Spark and Dask keep their own records under such names.
        is_record = child.name.startswith((".", "_"))
        if not is_record and (child.is_dir() or _TABLE_NAME.fullmatch(child.name)):
            yield from _list_files(child, notes)
        elif not is_record or _TABLE_NAME.fullmatch(child.name):
            notes.append(f"skipped {child}, which is not named like a table")

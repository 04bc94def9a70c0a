"""What the commands that read files share: their options, and the summary of what was read."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from ratecheck import io
from ratecheck.runtime.formatting import format_count

Tables = Annotated[
    list[Path],
    typer.Argument(metavar="TABLE...", help="CSV, TSV or Parquet files, or directories of them."),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Leave out a column, such as an id. Repeat for more."),
]
DropIncomplete = Annotated[
    bool, typer.Option("--drop-incomplete", help="Drop, and count, rows with a missing value.")
]
Weights = Annotated[
    Literal["positive", "nonzero", "ignore"] | None,
    typer.Option(help="Which weights make an edge. Default: positive; a negative one is an error."),
]
Delimiter = Annotated[
    str | None,
    typer.Option(metavar="CHAR", help="The field delimiter: a character, tab or space."),
]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether a row of names comes first.")
]
Skip = Annotated[int | None, typer.Option(metavar="N", help="Lines above the header or the data.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: . or ,")]
Comments = Annotated[
    str | None, typer.Option(metavar="CHARS", help="What starts a comment line; '' for nothing.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Such as utf-8 or cp1252.")]


def build_dialect(
    delimiter: Delimiter,
    header: Header,
    skip: Skip,
    decimal: Decimal,
    comments: Comments,
    encoding: Encoding,
) -> io.Dialect:
    return io.Dialect(
        delimiter=delimiter,
        header=header,
        skip=skip,
        decimal=decimal,
        comments=comments,
        encoding=encoding,
    )


def print_notes(tables: list[io.Table]) -> None:
    """Print each note once, with the files that it concerns."""
    files = defaultdict(list)
    for table in tables:
        for note in table.notes:
            files[note].append(table)
        if table.comment_count:
            files[f"skipped {format_count(table.comment_count, 'comment line')}"].append(table)
    for note, (first, *others) in files.items():
        more = f" and {format_count(len(others), 'other file')}" if others else ""
        print(f"{first}{more}: {note}", file=sys.stderr)


def format_dropped_rows(count: int) -> str:
    return f"; {format_count(count, 'incomplete row')} dropped" if count else ""

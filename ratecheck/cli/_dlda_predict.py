"""`ratecheck dlda predict`: a stored rule applied to tables."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from ratecheck import io
from ratecheck.cli._output import AsJson, print_json
from ratecheck.cli._reading import (
    Comments,
    Decimal,
    Delimiter,
    DropIncomplete,
    Encoding,
    Header,
    Ignore,
    Skip,
    Tables,
    build_dialect,
    format_dropped_rows,
    print_notes,
)
from ratecheck.errors import InputError
from ratecheck.runtime.formatting import format_count


def predict_classes(
    paths: Tables,
    model: Annotated[Path, typer.Option(metavar="FILE", help="From `dlda fit --model`.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Default: standard output.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The true classes, to count errors.")
    ] = None,
    id: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Copy this column to the output.")
    ] = None,
    ignore: Ignore = None,
    drop_incomplete: DropIncomplete = False,
    delimiter: Delimiter = None,
    header: Header = None,
    skip: Skip = None,
    decimal: Decimal = None,
    comments: Comments = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Classify each row with a stored rule. Columns are matched by name."""
    rule = io.read_model(model)
    tables = io.open_tables(
        paths,
        label=label,
        id=id,
        features=rule.features,
        ignore=ignore or (),
        threshold=rule.threshold,
        drop_incomplete=drop_incomplete,
        dialect=build_dialect(delimiter, header, skip, decimal, comments, encoding),
    )
    tally, listed = Counter[str](), {}
    keys = ["file"] * (len(tables) > 1) + ["row"] + ["id"] * (id is not None) + ["prediction"]
    rows = _iterate_predictions(rule, tables, keys, tally)
    if as_json and not out:
        listed["predictions"] = [dict(zip([*keys, "probability"], r, strict=True)) for r in rows]
    else:
        first = next(rows)  # A table that cannot be read gets no header printed.
        inputs = [model, *(table.path for table in tables)]
        columns = [*keys, f"probability of {rule.classes[1]}"]
        io.write_csv(out, columns, chain([first], rows), inputs=inputs)
    print_notes(tables)

    total, counts = tally["rows"], [tally["rows"] - tally["second"], tally["second"]]
    errors = None if label is None else tally["errors"]
    if as_json:
        summary = {"rows": total, "dropped": tally["dropped"], "classes": rule.classes}
        print_json(summary | {"counts": counts, "errors": errors} | listed)
        return
    score = "" if errors is None else f"; {format_count(errors, 'error')} ({errors / total:.2%})"
    print(
        f"{format_count(total, 'row')}: {counts[0]:,} predicted {rule.classes[0]!r} and "
        f"{counts[1]:,} {rule.classes[1]!r}{score}{format_dropped_rows(tally['dropped'])}",
        file=sys.stdout if out else sys.stderr,
    )


def _iterate_predictions(
    rule: io.Model, tables: list[io.Table], keys: list[str], tally: Counter[str]
) -> Iterator[tuple[Any, ...]]:
    """Yield each row's `keys` and probability, and count the rows in `tally`."""
    for table in tables:
        for batch in table:
            predicted, probabilities = rule.predict(batch.X)
            second = int((predicted == rule.classes[1]).sum())
            tally.update(rows=len(predicted), second=second, dropped=batch.dropped)
            if batch.y is not None:
                _reject_unknown_classes(rule, table, batch.rows, batch.y)
                tally.update(errors=int((predicted != batch.y).sum()))
            columns: dict[str, Any] = {
                "file": [str(table)] * len(predicted),
                "row": batch.rows.tolist(),
                "id": batch.ids,
                "prediction": predicted.tolist(),
            }
            yield from zip(*(columns[key] for key in keys), probabilities.tolist(), strict=True)


def _reject_unknown_classes(rule: io.Model, table: io.Table, rows: Any, y: Any) -> None:
    if (unknown := (y != rule.classes[0]) & (y != rule.classes[1])).any():
        raise InputError(
            f"{table}, row {rows[unknown].item(0)}, column {table.label!r}: the class "
            f"{y[unknown].item(0)!r} is not one of the model's, {rule.classes[0]!r} and "
            f"{rule.classes[1]!r}"
        )

"""`ratecheck dlda fit`: a linear rule from tables."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from ratecheck import dlda, io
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
from ratecheck.runtime.formatting import format_count, format_name


def fit_model(
    paths: Tables,
    label: Annotated[
        str, typer.Option(metavar="COLUMN", help="The classes: a name, or a position from 1 or -1.")
    ],
    machines: Annotated[
        int | None,
        typer.Option(metavar="K", min=1, help="Deal the rows, each class evenly, to K machines."),
    ] = None,
    method: Annotated[
        Literal["auto", "centralized", "one-shot", "two-round", "iterative"],
        typer.Option(help="Auto is centralized or iterative, which are exact; the others average."),
    ] = "auto",
    correct_bias: Annotated[
        bool, typer.Option(help="Without it, one-shot and two-round are the paper's rules.")
    ] = True,
    priors: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="P0 P1", help="Of the sorted classes. Default: their frequencies."),
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="Store the rule.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Have Dask workers read the tables.")
    ] = None,
    feature: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Use only these columns. Repeat for more."),
    ] = None,
    ignore: Ignore = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Split a numeric label into < X and >= X.")
    ] = None,
    drop_incomplete: DropIncomplete = False,
    delimiter: Delimiter = None,
    header: Header = None,
    skip: Skip = None,
    decimal: Decimal = None,
    comments: Comments = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Fit a two-class linear rule to tables of any size. Each file is a machine."""
    tables = io.open_tables(
        paths,
        label=label,
        features=feature,
        ignore=ignore or (),
        threshold=threshold,
        drop_incomplete=drop_incomplete,
        dialect=build_dialect(delimiter, header, skip, decimal, comments, encoding),
    )
    if model:
        io.check_output(model, inputs=[table.path for table in tables])
    rule = dlda.fit(
        tables,
        method=method,
        correct_bias=correct_bias,
        priors=priors,
        n_machines=machines,
        scheduler=scheduler,
    )
    if model:
        io.write_model(model, rule, threshold=threshold)
    print_notes(tables)
    if rule.caution:
        print(rule.caution, file=sys.stderr)
    if as_json:
        print_json(io.build_model_document(rule, threshold=threshold))
    else:
        print("\n".join(_describe_rule(rule)))


def _describe_rule(rule: dlda.Rule) -> Iterator[str]:
    (first, second), traffic = rule.classes, rule.traffic
    yield (
        f"{format_count(sum(rule.counts), 'row')}: {rule.counts[0]:,} of class {first!r} and "
        f"{rule.counts[1]:,} of class {second!r}{format_dropped_rows(rule.dropped)}"
    )
    if rule.machines == 1:
        yield "1 machine: the centralized rule"
    else:
        is_corrected = rule.correct_bias and rule.method in ("one-shot", "two-round")
        yield (
            f"{rule.machines:,} machines, {rule.method}{', bias-corrected' * is_corrected}: "
            f"{traffic.numbers_sent:,} numbers sent in {format_count(traffic.rounds, 'round')}"
        )
    yield f"\nClass {second!r} when the weighted sum is positive:"
    terms = [*zip(rule.features, rule.coef, strict=True), ("(intercept)", rule.intercept)]
    for name, weight in terms:
        yield f"{weight:>14.6g}  {format_name(name)}"

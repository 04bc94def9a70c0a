"""`scan`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ratecheck
from ratecheck.cli._output import AsJson, print_json
from ratecheck.runtime.formatting import escape_control_characters


def scan_manuscript(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A .tex or .md manuscript.")],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one offline page.")
    ] = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="For each step.")] = 10,
    jobs: Annotated[int | None, typer.Option(help="Processes. [default: one a core]")] = None,
    cache: Annotated[bool, typer.Option(help="Reuse the verdicts of earlier scans.")] = True,
    as_json: AsJson = False,
) -> None:
    """Check each step of a manuscript.

    Exits 1 if a step is refuted, and otherwise 2 if a check failed to run.
    """
    if html is not None and html.exists() and html.suffix.lower() not in (".html", ".htm"):
        raise ratecheck.InputError(f"--html would overwrite {html}, which is not an HTML file")
    result = ratecheck.scan(path, time_limit=time_limit, jobs=jobs, cache=cache, progress=True)
    for warning in result.warnings:
        print(f"warning: {escape_control_characters(warning)}", file=sys.stderr)
    if as_json:
        print_json(result.to_json())
    else:
        print(result)
    if html is not None:
        html.write_text(ratecheck.report.render_scan_page(result), encoding="utf-8")
    raise typer.Exit(
        1 if result.select_steps("refuted") else 2 if result.select_steps("error") else 0
    )

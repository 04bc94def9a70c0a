"""`ratecheck sweep`: a user's function over a grid."""

import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import ratecheck
from ratecheck import montecarlo
from ratecheck.cli._output import AsJson, Seed, print_json
from ratecheck.cli._sweep_grid import parse_grid
from ratecheck.errors import InputError, RatecheckError

_FAILURES_SHOWN = 5
_CSV_SUFFIXES = (".csv", ".txt", "")
_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


def run_sweep(
    function: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE.py:FUNCTION]",
            help="FUNCTION(rng, **parameters) returns a number or a dict of numbers. "
            "Without it, the store is only read.",
        ),
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUES", help="n=100,200 or x=0..1:5 or n=1e2..1e6:5:log or p=n/10."
        ),
    ] = None,
    replicates: Annotated[int | None, typer.Option(help="Replicates at each point.")] = None,
    store: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep replicates here, and resume from it.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A .csv file of replicates, or a .png, .svg or .pdf figure."
        ),
    ] = None,
    seed: Seed = 0,
    common_random_numbers: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Give each value of this parameter the same streams."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(help="Processes. Default: one a core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    replay: Annotated[
        int | None, typer.Option(metavar="REPLICATE", help="Run just this one, and store nothing.")
    ] = None,
    study: Annotated[
        int | None, typer.Option(help="Which study of the store to read. Default: the newest.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run a function over a grid. Exits 0, or 1 if a replicate failed."""
    inputs = [path for path in [store, function and function.rpartition(":")[0]] if path]
    if out:
        ratecheck.io.check_output(out, inputs=inputs)
        _validate_output(out, store, can_plot=bool(grid) or function is None)
    streams: dict[str, Any] = {"seed": seed, "common_random_numbers": common_random_numbers or ()}
    if function is None:
        if store is None or grid or replicates or common_random_numbers or replay is not None:
            raise InputError("name the function as FILE.py:FUNCTION, or give --store alone to read")
        found = montecarlo.read_sweep(store, study)
    elif study is not None:
        raise InputError("--study reads a store, so leave the function out")
    elif replay is not None:
        return _replay_replicate(function, parse_grid(grid or []), replay, streams)
    elif replicates is None:
        raise InputError("give --replicates, the number to run at each point")
    else:
        where: dict[str, Any] = {"store": store, "jobs": jobs, "scheduler": scheduler}
        axes = parse_grid(grid or [])
        try:
            found = montecarlo.sweep(function, axes, replicates=replicates, **streams, **where)
        except KeyboardInterrupt:
            hint = "the same command resumes it" if store else "with --store it could resume"
            print(f"interrupted; {hint}", file=sys.stderr)
            raise
    inputs += found.data_files
    is_figure = out is not None and out.suffix.lower() in _FIGURE_SUFFIXES
    if out and not is_figure:
        ratecheck.io.write_csv(out, found.columns, found.rows(), inputs=inputs)
    _print_json(found) if as_json else _print_text(found, stored=store is not None)
    if out and is_figure:  # After the table, which shows why a sweep has nothing to draw.
        with ratecheck.io.write_atomically(out, inputs=inputs) as draft:
            found.plot().savefig(draft, format=out.suffix[1:].lower(), dpi=150)
    raise typer.Exit(1 if found.failures else 0)


def _validate_output(out: Path, store: Path | None, *, can_plot: bool) -> None:
    if store and out.resolve() == store.resolve():
        raise InputError(f"--out and --store name the same file, {out}")
    if out.suffix.lower() not in _CSV_SUFFIXES + _FIGURE_SUFFIXES:
        raise InputError(f"--out cannot write a {out.suffix} file; use .csv, .png, .svg or .pdf")
    if out.suffix.lower() in _FIGURE_SUFFIXES and not can_plot:
        raise InputError(f"--out {out} draws a figure, which needs a --grid parameter")


def _replay_replicate(
    function: str, grid: dict[str, list[Any]], replicate: int, streams: dict[str, Any]
) -> None:
    if any(len(values) > 1 for values in grid.values()):
        raise InputError("--replay runs one point, so give each parameter one value")
    point = {name: value for name, (value,) in grid.items()}
    try:
        print(montecarlo.replay(function, point, replicate=replicate, **streams))
    except Exception as error:
        file = function.rpartition(":")[0]
        frames = traceback.extract_tb(error.__traceback__)
        reached = any(Path(frame.filename) == Path(file) for frame in frames)
        if isinstance(error, RatecheckError | OSError) and not reached:
            raise
        # The user's own traceback is what a replay is for.
        traceback.print_exc()
        raise typer.Exit(1) from None


def _print_text(found: montecarlo.Sweep, *, stored: bool) -> None:
    print(found.summary)
    total = sum(len(point.replicates) for point in found.points)
    line = f"{total:,} replicates: {found.computed:,} run now, {total - found.computed:,} stored"
    print(f"{line} (study {found.study})" if stored else f"{total:,} replicates")
    if found.study > 1 and found.computed == total:
        print("the store's other studies, of other code, data or seeds, are kept apart")
    if total > len(found.points) and all(point.is_constant for point in found.points):
        print("no replicate differs from another: draw from rng, and set no seed", file=sys.stderr)
    elif any(row["standard_error"] == 0 for row in found.summary.records()):
        print("a standard error of 0 may hide an outcome too rare to be drawn", file=sys.stderr)
    if found.failures:
        print(f"{len(found.failures):,} FAILED, and the means lack them:", file=sys.stderr)
    for failure in found.failures[:_FAILURES_SHOWN]:
        print(f"  {failure.message}\n    replay: {failure.replay}", file=sys.stderr)


def _print_json(found: montecarlo.Sweep) -> None:
    about = {name: getattr(found, name) for name in ("function", "seed", "study", "computed")}
    details = {"summary": found.summary.records(), "failures": list(map(asdict, found.failures))}
    print_json(ratecheck.claims.to_json_value(about | details))

"""`ratecheck rate`: the exponent of a user's error, with its figure."""

from pathlib import Path
from typing import Annotated

import typer

import ratecheck
from ratecheck import montecarlo
from ratecheck.cli._output import AsJson, Seed, print_json
from ratecheck.errors import InputError
lazy from ratecheck.montecarlo._sweep._simulation import Simulation
lazy from ratecheck.runtime.ranges import read_number, read_range, split_list


def print_rate(
    function: Annotated[
        str,
        typer.Argument(metavar="FILE.py:FUNCTION", help="FUNCTION(rng, n) returns one error."),
    ],
    sizes: Annotated[
        str, typer.Option(metavar="VALUES", help="16..16384:11:log or 10,100,1000,10000.")
    ] = "16..16384:11:log",
    log_power: Annotated[
        float | None, typer.Option(help="The power of log n in the rate. Default: unknown.")
    ] = None,
    replicates: Annotated[
        int | None, typer.Option(help="Replicates at each size. Default: by their cost.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the figure (.png, .svg, .pdf) or table (.csv)."),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Estimate the exponent b of an error of order n^b."""
    extension = out and ratecheck.explore.check_destination(out)
    found = montecarlo.estimate_rate(
        Simulation.load(function).function,
        sizes=_parse_sizes(sizes),
        log_power=log_power,
        replicates=replicates,
        rng=seed,
    )
    if out and extension == ".csv":
        ratecheck.io.write_csv(out, found.table.columns, found.table.rows)
    elif out:
        with ratecheck.io.write_atomically(out) as draft:
            found.plot().savefig(draft, dpi=150)
    print_json(ratecheck.claims.to_json_value(found)) if as_json else print(found)


def _parse_sizes(text: str) -> list[int]:
    sizes: list[int] = []
    for item in split_list(text):
        if (values := read_range("--sizes", item)) is not None:
            sizes += map(round, values)
        elif isinstance(size := read_number(item), int):
            sizes.append(size)
        else:
            raise InputError(
                f"--sizes takes integers or a range like 16..16384:11:log, got {item!r}"
            )
    return sizes

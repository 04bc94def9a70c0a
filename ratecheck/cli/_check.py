"""`check`."""

from typing import Annotated

import typer

import ratecheck
from ratecheck.cli._output import AsJson, print_json
from ratecheck.cli._recheck import CertificateFile, write_result_certificate
lazy from ratecheck.parsing import split_definitions

_EXIT_CODES = {"proved": 0, "refuted": 1}


def check(
    statement: Annotated[
        str, typer.Argument(metavar="STATEMENT", help='Text or LaTeX: "exp(x) >= 1 + x".')
    ],
    ranges: Annotated[
        list[str] | None,
        typer.Option("--for", metavar="RANGE", help='"x in [0, 1)", "n in integers [1, oo)".'),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help='A side condition: "q < p".')
    ] = None,
    let: Annotated[
        list[str] | None, typer.Option(metavar="DEFINITION", help='A name: "L = log(p/q)".')
    ] = None,
    as_: Annotated[
        str | None, typer.Option("--as", metavar="LIMIT", help='Where a variable tends: "x -> 0+".')
    ] = None,
    exists: Annotated[
        list[str] | None, typer.Option(metavar="RANGE", help='An unspecified constant: "C > 0".')
    ] = None,
    best: Annotated[
        str | None, typer.Option(metavar="NAME", help="Bracket the best value of this constant.")
    ] = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="When to give up.")] = 10,
    certificate: CertificateFile = None,
    as_json: AsJson = False,
) -> None:
    """Prove or refute an identity, inequality, limit or order.

    Exits 0 if it is proved, 1 if it is refuted, and 3 if neither.
    """
    if certificate:
        ratecheck.io.check_output(certificate)
    result = ratecheck.check(
        statement,
        ranges or [],
        where=where or [],
        define=split_definitions(let or []),
        exists=exists or [],
        best=best,
        as_=as_,
        time_limit=time_limit,
    )
    if as_json:
        print_json({"schema": 1, **ratecheck.claims.to_json_value(result)})
    else:
        print(result)
    if certificate:
        write_result_certificate(certificate, result)
    raise typer.Exit(_EXIT_CODES.get(result.verdict, 3))

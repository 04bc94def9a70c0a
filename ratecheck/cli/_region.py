"""`ratecheck region`: for which exponents do conditions hold, and do others imply them?"""

from typing import Annotated, Any

import typer

import ratecheck
from ratecheck.cli._output import AsJson, print_json
from ratecheck.cli._recheck import CertificateFile, write_result_certificate
from ratecheck.errors import TimeLimitError
from ratecheck.runtime.arguments import require_real
lazy from ratecheck.parsing import split_definitions


def _create_repeated_option(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{meaning} May be repeated.")


def print_region(
    conditions: Annotated[
        list[str], typer.Argument(metavar="CONDITION...", help='Such as "n*p/log(n) -> oo".')
    ],
    domain: Annotated[
        list[str],
        _create_repeated_option("--for", "RANGE", 'An exponent\'s range, such as "a in [0, 1]".'),
    ],
    let: Annotated[
        list[str] | None, _create_repeated_option("--let", "DEFINITION", 'Such as "p = n^-a".')
    ] = None,
    where: Annotated[
        list[str] | None,
        _create_repeated_option("--where", "RELATION", "A side condition on the exponents."),
    ] = None,
    premises: Annotated[
        list[str] | None,
        _create_repeated_option(
            "--assuming", "CONDITION", "Decide whether this implies the conditions."
        ),
    ] = None,
    as_: Annotated[
        str, typer.Option("--as", metavar="LIMIT", help="The variable that moves.")
    ] = "n -> oo",
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this.")] = 30,
    certificate: CertificateFile = None,
    as_json: AsJson = False,
) -> int:
    """Derive the exact region of exponents in which conditions hold, or decide an implication.

    Exits 0 for an exact region or a proof, 1 for a refutation, and 3 for neither.
    """
    require_real("--time-limit", time_limit, 0)
    if certificate:
        ratecheck.io.check_output(certificate)
    setting: dict[str, Any] = {
        "where": where or (),
        "define": split_definitions(let or []),
        "as_": as_,
        "time_limit": time_limit,
    }
    outcome: ratecheck.Region | ratecheck.Result
    try:
        outcome = (
            ratecheck.implies(premises, conditions, domain, **setting)
            if premises
            else ratecheck.region(conditions, domain, **setting)
        )
    except TimeLimitError as error:
        summary = f"{error}; --time-limit raises it"
        outcome = ratecheck.Result(ratecheck.Verdict.INCONCLUSIVE, summary)
    if isinstance(outcome, ratecheck.Result):
        code, text, document = _format_verdict(outcome)
    else:
        code, text, document = _format_region(outcome)
    if as_json:
        print_json({"schema": 1, **document})
    else:
        print(text)
    if certificate:
        if isinstance(outcome, ratecheck.Region):
            outcome = ratecheck.prove.certify_region(outcome, time_limit=time_limit)
        write_result_certificate(certificate, outcome)
    return code


def _format_region(found: ratecheck.Region) -> tuple[int, str, dict[str, Any]]:
    lines = [
        str(found),
        *(f"  undecided if {part}: {reason}" for part, reason in found.undecided.items()),
    ]
    return 0 if found.is_exact else 3, "\n".join(lines), found.to_dict()


def _format_verdict(result: ratecheck.Result) -> tuple[int, str, dict[str, Any]]:
    document = ratecheck.claims.to_json_value(result)
    return {"proved": 0, "refuted": 1}.get(result.verdict, 3), str(result), document

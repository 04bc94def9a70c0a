"""`recheck`, and the writing of certificates for `check` and `verify`."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import ratecheck
from ratecheck.cli._output import AsJson, print_json
from ratecheck.errors import InputError
from ratecheck.runtime.formatting import escape_control_characters

CertificateFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Store the proof or refutation.")
]


def recheck(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Certificates, or directories of them.")
    ],
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print each proof.")] = False,
    as_json: AsJson = False,
) -> int:
    """Check stored certificates, with no search. Exits 0 if all are valid, and 1 otherwise."""
    files = [
        x for path in paths for x in (sorted(path.glob("*.json")) if path.is_dir() else [path])
    ]
    if not files:
        raise InputError(f"there is no certificate in {paths[0]}")
    reports = [(file, ratecheck.recheck(file)) for file in files]
    is_valid = all(report for _, report in reports)
    if as_json:
        entries = [
            {"file": str(file), **ratecheck.claims.to_json_value(report)}
            for file, report in reports
        ]
        single = entries[0] if len(entries) == 1 else {}
        print_json({"schema": 1, **single, "valid": is_valid, "certificates": entries})
    for file, report in () if as_json else reports:
        lines = [*str(report).splitlines(), *(f"  {step}" for step in report.steps if verbose)]
        prefix = f"{file}: " if len(files) > 1 else ""
        print(escape_control_characters("\n".join(prefix + line for line in lines)))
    return int(not is_valid)


def write_result_certificate(path: Path, result: ratecheck.Result) -> None:
    """Store the result's certificate, or say on standard error that it has none."""
    if result.certificate:
        _write_certificate(path, result.certificate)
    else:
        print(f"{path} was not written: this result has no certificate", file=sys.stderr)


def _write_certificate(path: Path, certificate: Mapping[str, Any]) -> None:
    with ratecheck.io.write_atomically(path) as draft:
        draft.write_text(json.dumps(certificate, separators=(",", ":")) + "\n", encoding="utf-8")


def write_certificates(directory: Path, results: ratecheck.Results) -> None:
    """One file for each claim that has a certificate, named after its id."""
    used: set[str] = set()
    for checked in results.claims:
        if checked.result.certificate:
            stem = re.sub(r"[^\w.-]", "_", checked.claim.id).lstrip(".")[:200]
            while stem.casefold() in used:
                stem += "_"
            used.add(stem.casefold())
            _write_certificate(directory / f"{stem}.json", checked.result.certificate)

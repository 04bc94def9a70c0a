"""`recheck`: check a stored certificate again, with no search."""

import gc
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ratecheck.errors import CrashError, InputError, TimeLimitError
from ratecheck.runtime.formatting import escape_control_characters
from ratecheck.runtime.isolation import call_isolated, limit_memory
lazy from ratecheck.certificates import CheckedProof, InvalidCertificateError, check_parts

MAX_FILE_BYTES = 50_000_000
MAX_MEMORY_BYTES = 2_000_000_000
TIME_LIMIT = 120.0


@dataclass(frozen=True)
class CertificateReport:
    """Whether the checker accepts a certificate. It is true exactly if `valid` is.

    A valid one has a `verdict`, "proved" or "refuted", on its `statement` over its `domain`.
    `claims` has that claim in full, then those of any certificates under "also". An invalid one
    has a `reason`.
    """

    valid: bool
    verdict: str | None = None
    statement: str | None = None
    domain: str | None = None
    claims: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        lines = [f"valid: {claim}" for claim in self.claims] or [f"invalid: {self.reason}"]
        return escape_control_characters("\n".join(lines))


def recheck(certificate: Mapping[str, Any] | str | os.PathLike[str]) -> CertificateReport:
    """Check a certificate, given as `Result.certificate`, as JSON text or as the path of a file.

    The checker parses the claim from the certificate's own text: compare it with what you expect.
    It runs in a child process, since no budget can interrupt one operation on huge polynomials.
    """
    content = _read_content(certificate)
    if len(content) > MAX_FILE_BYTES:
        return CertificateReport(False, reason=f"it has more than {MAX_FILE_BYTES:,} bytes")
    try:
        return call_isolated(_check_with_memory_limit, content, time_limit=TIME_LIMIT)
    except (TimeLimitError, CrashError, MemoryError) as error:
        return CertificateReport(False, reason=f"it needs too much time or memory: {error}")


def _read_content(source: Mapping[str, Any] | str | os.PathLike[str]) -> str | bytes:
    if isinstance(source, Mapping):
        try:
            return json.dumps(dict(source), separators=(",", ":"))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"a certificate must be JSON data: {error!s:.100}") from error
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a certificate or the path of one, got {source!r:.60}")
    if isinstance(source, str) and source.lstrip().startswith("{"):
        return source
    with Path(source).open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def _check_with_memory_limit(content: str | bytes) -> CertificateReport:
    with limit_memory(MAX_MEMORY_BYTES):
        return recheck_in_process(content)


def recheck_in_process(content: str | bytes) -> CertificateReport:
    """The report on JSON text, for a caller that is a worker process and is stopped if it hangs."""
    # Nearly all that a check allocates lives until its end, so one collection then is enough.
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        return _build_report(content)
    finally:
        gc.set_threshold(*thresholds)
        gc.collect(0)


def _build_report(content: str | bytes) -> CertificateReport:
    try:
        proofs = check_parts(_parse_document(content))
    except InvalidCertificateError as error:
        return CertificateReport(False, reason=str(error))
    first, claims = proofs[0], tuple(map(_format_claim, proofs))
    statement, domain = str(first.problem.statement), str(first.problem.domain)
    return CertificateReport(
        True, first.verdict, statement, domain, claims, tuple(first.format_steps())
    )


def _parse_document(content: str | bytes) -> dict[str, Any]:
    try:
        document = json.loads(content, object_pairs_hook=_build_object)
    except (ValueError, RecursionError) as error:
        raise InvalidCertificateError(f"it is not JSON: {error!s:.100}") from error
    if not isinstance(document, dict):
        raise InvalidCertificateError("it is not a JSON object")
    return document


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader must not see one statement while the checker sees another."""
    if len(document := dict(pairs)) < len(pairs):
        raise InvalidCertificateError("a JSON object has a key twice")
    return document


def _format_claim(proof: CheckedProof) -> str:
    """The claim as the checker parsed it, since the certificate's text may read as another."""
    problem = proof.problem
    quantifiers = {
        "assuming": " and ".join(map(str, problem.premises)),
        "for some": str(problem.constants),
        "for": str(problem.domain),
        "as": problem.approach,
    }
    parts = (f"{label} {text}" for label, text in quantifiers.items() if text)
    return "  ".join([f"{proof.verdict} {problem.statement}", *parts])

"""A vacuous check cannot fail. It is an error, except in a regime search, which skips it."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError

in_regime_search: ContextVar[bool] = ContextVar("in_regime_search", default=False)


def report_vacuous_regime(message: str) -> Result:
    """In a regime search return a neutral result, so that the regime's other checks still run."""
    if not in_regime_search.get():
        raise InputError(message)
    return Result(Verdict.SUPPORTED, message, evidence={"vacuous": True})


def is_vacuous(evidence: Mapping[str, Any]) -> bool:
    """Whether the check, or every part of an `all_of`, was vacuous."""
    parts = evidence.get("parts")
    return all(map(is_vacuous, parts.values())) if parts else "vacuous" in evidence

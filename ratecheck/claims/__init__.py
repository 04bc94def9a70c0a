"""Claims, their verdicts, the runner and the results document."""

lazy from ratecheck.claims._checking import run_check, run_claim
lazy from ratecheck.claims._claim import DECLARED, Claim, Source, Statement, Suite
lazy from ratecheck.claims._consequence import by_consequence
lazy from ratecheck.claims._exhibits import Plot, Series, Table
lazy from ratecheck.claims._json_values import to_json_value
lazy from ratecheck.claims._loading import load
lazy from ratecheck.claims._proposition import Proposition
lazy from ratecheck.claims._result import Result, Verdict, all_of, join_certificates
lazy from ratecheck.claims._results import CheckedClaim, Results
lazy from ratecheck.claims._run import DEFAULT_ALPHA, Effort, Run, by_effort, current_run
lazy from ratecheck.claims._runner import verify
lazy from ratecheck.runtime.isolation import call_isolated, map_isolated

__all__ = [
    "DECLARED",
    "DEFAULT_ALPHA",
    "CheckedClaim",
    "Claim",
    "Effort",
    "Plot",
    "Proposition",
    "Result",
    "Results",
    "Run",
    "Series",
    "Source",
    "Statement",
    "Suite",
    "Table",
    "Verdict",
    "all_of",
    "by_consequence",
    "by_effort",
    "call_isolated",
    "current_run",
    "join_certificates",
    "load",
    "map_isolated",
    "run_check",
    "run_claim",
    "to_json_value",
    "verify",
]

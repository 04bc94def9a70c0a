"""Decide a statement about each point of a domain."""

lazy from ratecheck.prove.pointwise._decision import (
    STANDARD_WORK,
    decide_pointwise,
    decide_step,
    find_quick_counterexample,
)
lazy from ratecheck.prove.pointwise._entropy import apply_entropy_convention
lazy from ratecheck.prove.pointwise._verdicts import report_proof

__all__ = [
    "STANDARD_WORK",
    "apply_entropy_convention",
    "decide_pointwise",
    "decide_step",
    "find_quick_counterexample",
    "report_proof",
]

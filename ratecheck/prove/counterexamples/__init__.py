"""The search for a point at which a statement is false or undefined. It is not trusted."""

lazy from ratecheck.prove.counterexamples._array_points import ArrayDomain
lazy from ratecheck.prove.counterexamples._checker import Counterexample
lazy from ratecheck.prove.counterexamples._experiment import build_experiment
lazy from ratecheck.prove.counterexamples._floats import FloatEvaluator, compute_margin
lazy from ratecheck.prove.counterexamples._parametrization import Axis, build_parametrizations
lazy from ratecheck.prove.counterexamples._patterns import generate_arrays
lazy from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    compute_value,
    estimate_value,
    substitute_point,
    to_rational,
)
lazy from ratecheck.prove.counterexamples._projection import convert_to_float, project_batch
lazy from ratecheck.prove.counterexamples._rounding import guess_closed_form
lazy from ratecheck.prove.counterexamples._search import CounterexampleSearch
lazy from ratecheck.prove.counterexamples._solving import solve_for
lazy from ratecheck.prove.counterexamples._targets import AGREEMENT_DIGITS, Target

__all__ = [
    "AGREEMENT_DIGITS",
    "ArrayDomain",
    "Axis",
    "Counterexample",
    "CounterexampleSearch",
    "ExactPoint",
    "FloatEvaluator",
    "Target",
    "build_experiment",
    "build_parametrizations",
    "compute_margin",
    "compute_value",
    "convert_to_float",
    "estimate_value",
    "generate_arrays",
    "guess_closed_form",
    "project_batch",
    "solve_for",
    "substitute_point",
    "to_rational",
]

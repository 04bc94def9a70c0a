"""Proofs, counterexamples and failures to find either, as results."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from ratecheck.certificates import simplify_at_point
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.evaluation import use_precision
from ratecheck.expressions import Domain, Expression, Problem, call, format_text
from ratecheck.prove.counterexamples import (
    AGREEMENT_DIGITS,
    Counterexample,
    CounterexampleSearch,
    ExactPoint,
    Target,
    compute_value,
    substitute_point,
)
from ratecheck.runtime.budget import Budget, BudgetExceededError
from ratecheck.runtime.formatting import format_count

_MAX_DIGITS = 60
_MANY_POINTS = 50
_MIN_PRINTED_BITS = 12
_MAX_ARRAY_TEXT_LENGTH = 80
_PRINTING_WORK = 100_000
_TIE_WORK = 40_000
_MAX_TIE_POINTS = 4
_MAX_SIMPLE_BITS = 2


def report_proof(steps: Sequence[str], certificate: dict[str, Any]) -> Result:
    """The result for a proof that the checker accepted."""
    summary = "it holds at every point of the domain"
    return Result(Verdict.PROVED, summary, steps=steps, certificate=certificate)


def report_counterexample(problem: Problem, found: Counterexample) -> Result:
    """A refutation, or the report of a point at which the statement is undefined."""
    subject, witness = _format_node(found.subject, problem), dict(found.witness)
    point = ", ".join(f"{name} = {_abbreviate_array(text)}" for name, text in witness.items())
    at = f" at {point}" if point else ""
    if found.is_undefined:
        return Result(
            Verdict.INCONCLUSIVE,
            f"{subject} is undefined{at}" + ", which is in the domain" * bool(at),
            steps=["leave such points out, with an open end or a side condition"],
            witness=witness,
            evidence={"undefined": str(found.subject)},
        )
    if (test := found.simulation) is not None:
        steps = [*test.steps, "only simulation can evaluate this, so there is no certificate"]
        summary = f"{subject} is false{at}: {test.summary}"
        return replace(test, summary=summary, steps=steps, witness=witness)
    with use_precision(256):
        line, values = _describe_values(found)
    return Result(
        Verdict.REFUTED,
        f"{subject} is false{at}",
        steps=[
            *line,
            "the sign is certified in exact or ball arithmetic, and confirmed by the checker",
        ],
        witness=witness,
        evidence=values,
    )


def _format_node(node: Expression, problem: Problem) -> str:
    return f"{format_text(node, problem.aliases):.200}"


def _abbreviate_array(text: str) -> str:
    if not text.startswith("[") or len(text) <= _MAX_ARRAY_TEXT_LENGTH:
        return text
    start = text[:_MAX_ARRAY_TEXT_LENGTH].rpartition(",")[0] or text[:_MAX_ARRAY_TEXT_LENGTH]
    return f"{start}, ...{']' * (start.count('[') - start.count(']'))}"


def _describe_values(found: Counterexample) -> tuple[list[str], dict[str, str]]:
    if found.subject.head in ("and", "or", "integer"):
        return [], {}
    left, right = found.subject.arguments
    if left.shape:
        return _describe_arrays(found)
    ratio = abs(_evaluate_at_witness(left, found, 1) / _evaluate_at_witness(left - right, found, 1))
    digits = round(min(6 + (float(ratio.log_base(10)) if ratio > 1 else 0), _MAX_DIGITS))
    values = {
        "left": _format_value(_evaluate_at_witness(left, found, digits), digits),
        "right": _format_value(_evaluate_at_witness(right, found, digits), digits),
        "difference": _format_value(_evaluate_at_witness(left - right, found, 3), 3),
    }
    return ["left = {left}, right = {right}, left - right = {difference}".format(**values)], values


def _describe_arrays(found: Counterexample) -> tuple[list[str], dict[str, str]]:
    """The entry in which the sides differ most, or the eigenvalue of the wrong sign."""
    left, right = found.subject.arguments
    if found.subject.head not in ("==", "!="):
        name = "lambda_max" if "<" in found.subject.head else "lambda_min"
        text = _format_value(_evaluate_at_witness(call(name, left - right), found, 3), 3)
        return [f"left - right has the eigenvalue {text}"], {"difference": text}
    difference = compute_value(left - right, found.point, Budget())
    if not isinstance(difference, fmpq_mat | arb_mat):
        return [], {}
    entries = [abs(arb(x)).mid() for x in difference.entries()]
    row, column = divmod(entries.index(max(entries)), difference.ncols())
    index = [row + 1, column + 1][: len(left.shape)]
    entry = found.subject.with_arguments(*(call("index", x, *index) for x in (left, right)))
    [line], values = _describe_values(replace(found, subject=entry))
    return [f"in entry {index}: {line}"], values


def _evaluate_at_witness(expression: Expression, found: Counterexample, digits: int) -> arb:
    """An enclosure at the witness, with `digits` correct digits where possible."""
    budget, accuracy, value = Budget(_PRINTING_WORK), 4 * digits + 4, arb.nan()
    with suppress(BudgetExceededError, InputError):
        value = arb(compute_value(expression, found.point, budget, 512, accuracy))
        if value.rel_accuracy_bits() < accuracy:
            # No precision resolves a jump, as in floor(e/e), but exact algebra may.
            point = {name: x for name, x in found.point.items() if not isinstance(x, Expression)}
            constants = {name: x for name, x in found.point.items() if name not in point}
            simple = simplify_at_point(substitute_point(expression, constants), point, budget)
            value = arb(compute_value(simple, point, budget, 65_536, accuracy))
    return value


def _format_value(value: arb, digits: int) -> str:
    """A decimal, or the enclosure itself where that does not determine one."""
    if value.is_zero():
        return "0"
    if value.rel_accuracy_bits() < _MIN_PRINTED_BITS:
        low, high = (x.str(3, radius=False) for x in (value.lower(), value.upper()))
        return f"between {low} and {high}"
    mantissa, e, exponent = value.str(digits, radius=False).partition("e")
    return str((mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent)


def report_undecided(
    search: CounterexampleSearch, unconfirmed: Sequence[Target], open_regions: Sequence[Domain]
) -> Result:
    """What was left unproved and where, and what the search observed.

    The `unconfirmed` targets may fail between the points that were tried.
    """
    problem = search.problem
    region = str(open_regions[0] if open_regions else problem.domain)
    steps = [
        f"no proof that {_format_node(problem.statement, problem)}"
        + f"; the attempt stopped at {region}" * bool(region)
    ]
    counts = {key: n for key, n in search.point_counts.items() if n or key == "points"}
    evidence: dict[str, Any] = {**counts, "stuck": steps}
    evidence |= {"dimensions": search.dimensions} if search.dimensions else {}
    warnings = [_describe_unlocated_failure(target, problem) for target in unconfirmed]
    warnings += filter(None, (_describe_tie(target, problem) for target in search.relations))
    if search.has_unconfirmed_violation:
        warnings.append(
            "the search finds points where it seems to fail, but none could be confirmed"
        )
    if not search.has_domain_point:
        warnings.append("no point was found at which to test it: the domain may be empty")
    if not any(counts.values()):
        warnings.append(
            "not proved, and its sides could not be told apart at any point that was tried"
            if any(target.undecided for target in search.relations)
            else "not proved, and its sides could not be evaluated at any point that was tried"
        )
    if warnings:
        return Result(Verdict.INCONCLUSIVE, warnings[0], steps=steps, evidence=evidence)
    return Result(Verdict.SUPPORTED, _describe_support(search), steps=steps, evidence=evidence)


def _describe_unlocated_failure(target: Target, problem: Problem) -> str:
    goal = _format_node(target.guarded or target.relation, problem)
    goal += " is defined" * bool(target.guarded)
    if target.signed_factor and len(target.signs) == 2:
        factor = _format_node(target.signed_factor, problem)
        return f"it may fail that {goal}: {factor} changes sign in the domain"
    return (
        f"it may fail that {goal}: the base is negative in places, and the exponent was not proved "
        "to be an integer"
    )


def _describe_tie(target: Target, problem: Problem) -> str:
    """A simple point at which the sides of a strict relation seem equal, or "" if there is none.

    Other points do not count: in a tail, the sides of a true inequality also agree to many digits.
    """
    if not target.undecided or 0 in target.allowed_signs:
        return ""
    points = (x for x in target.undecided.values() if _is_simple_point(x, problem.domain))
    budget = Budget(_TIE_WORK)
    for point in islice(points, _MAX_TIE_POINTS):
        with use_precision(256), suppress(BudgetExceededError, InputError):
            side, difference = (
                arb(compute_value(x, point, budget, 128))
                for x in (target.sides[0], target.difference)
            )
            scale = arb(1) if side.contains(0) else abs(side)
            if difference.contains(0) and abs(difference) * 10**AGREEMENT_DIGITS < scale:
                values = ", ".join(f"{name} = {value}" for name, value in point.items())
                return (
                    f"it may fail that {_format_node(target.relation, problem)}: its sides agree "
                    f"to {AGREEMENT_DIGITS} digits" + f" at {values}" * bool(values)
                )
    return ""


def _is_simple_point(point: ExactPoint, domain: Domain) -> bool:
    """Whether each value is a fraction such as 0, 1/2 or 2, or an endpoint of its range."""
    return all(
        (isinstance(value := point.get(name), fmpq) and value.height_bits() <= _MAX_SIMPLE_BITS)
        or str(value) in (str(x.rational or x) for x in (bounds.low, bounds.high))
        for name, bounds in domain.ranges.items()
    )


def _describe_support(search: CounterexampleSearch) -> str:
    counts = search.point_counts
    points, floats = counts["points"], counts["floating_point_tests"]
    tests = [f"at {format_count(points, 'point')}"] * bool(points)
    tests += [f"in {format_count(floats, 'floating-point test')}"] * bool(floats)
    simulated = format_count(counts["simulated_points"], "point")
    tests += [f"in simulations at {simulated}"] * bool(counts["simulated_points"])
    findings = [f"no violation {' or '.join(tests)}"] * bool(tests)
    if counts["agreements"]:
        agreements = format_count(counts["agreements"], "point")
        findings.append(f"its sides agree to {AGREEMENT_DIGITS} digits at {agreements}")
    summary = f"not proved, but {', and '.join(findings)}"
    if dimensions := search.dimensions:
        ranges = (
            f"{name} = {', '.join(map(str, values))}"
            if len(values) < 5
            else f"{len(values)} values of {name} from {values[0]} to {values[-1]}"
            for name, values in dimensions.items()
        )
        return f"{summary}, for {' and '.join(ranges)}"
    return summary + ", spread over many scales" * (points >= _MANY_POINTS)

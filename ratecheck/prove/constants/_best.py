"""Bracket the best value of a constant: a value that is proved, beside one that is refuted."""

import math
import time
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from flint import arb, fmpq

from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.evaluation import evaluate, to_fraction, use_precision
from ratecheck.expressions import Domain, Expression, Problem, number
from ratecheck.prove.constants._values import (
    find_short_decimal,
    find_simplest_fraction,
    is_admissible,
    iterate_start_values,
    substitute_constants,
)
from ratecheck.prove.counterexamples import guess_closed_form
from ratecheck.prove.pointwise import STANDARD_WORK, decide_pointwise, find_quick_counterexample
lazy from ratecheck.prove.constants._decision import decide_constants

_RELATIVE_WIDTH = Fraction(1, 10**6)
_BISECTION_FRACTION_OF_TIME = 0.5
_MAX_RESTARTS = 4
_MAX_SIMPLE_DENOMINATOR = 100


@dataclass
class _Family:
    """The statement for each value of the constant `name`, the only one in `problem.constants`."""

    problem: Problem
    name: str
    work: float
    deadline: float

    def get_deadline(self, fraction_of_time: float) -> float:
        now = time.monotonic()
        return now + (self.deadline - now) * fraction_of_time

    def is_violated(self, value: Fraction) -> bool:
        """Whether a short search finds the statement false or undefined."""
        instance = substitute_constants(self.problem, {self.name: value})
        return bool(find_quick_counterexample(instance, self.work / 40, self.get_deadline(0.1)))

    def decide_instance(self, value: Fraction | Expression) -> Result:
        instance = substitute_constants(self.problem, {self.name: value})
        return decide_pointwise(instance, self.work / 3, self.get_deadline(0.5))


def bracket_best_constant(
    problem: Problem, name: str, work: float = STANDARD_WORK, deadline: float = math.inf
) -> Result:
    """Bisect between a value of `name` at which the statement seems to hold and one where it fails.

    `name` is declared in `problem.domain` or in `problem.constants`. Raises InputError.
    """
    family = _Family(_isolate_constant(problem, name), name, work, deadline)
    constants = family.problem.constants
    by_violation: dict[bool, Fraction] = {}
    for value in iterate_start_values(constants.ranges[name]):
        if is_admissible(constants, {name: value}):
            by_violation[family.is_violated(value)] = value
        if len(by_violation) == 2:
            return _narrow_bracket(family, by_violation[False], by_violation[True])
    if name in problem.constants.variables:
        result = decide_constants(problem, work, deadline)
        if result.verdict == Verdict.REFUTED:
            return result
    outcome = "fails at" if True in by_violation else "was not refuted at any of"
    summary = f"it {outcome} the values of {name} that were tried, up to 1e6"
    return Result(Verdict.INCONCLUSIVE, summary)


def _isolate_constant(problem: Problem, name: str) -> Problem:
    """The problem with `name` as its only unspecified constant."""
    domain, statement = problem.domain, problem.statement
    if problem.approach or statement.is_asymptotic:
        raise InputError(
            f"best={name!r:.30} brackets a constant over the whole domain, so it cannot be "
            "combined with as_, a limit or an order: check the limit of the ratio of the sides"
        )
    if name not in statement.variables or name not in domain.ranges | problem.constants.ranges:
        raise InputError(
            f"best must name a constant in the inequality, not in a range, got {name!r:.30}"
        )
    if others := sorted(problem.constants.variables.keys() - {name}):
        raise InputError(f"best={name!r:.30} needs a value for the other constant {others[0]}")
    own = tuple(x for x in domain.declarations if x.variable.name == name)
    constants = Domain(own) if own else problem.constants
    rest = Domain(tuple(x for x in domain.declarations if x not in own), domain.conditions)
    is_coupled = any(name in x.variables for x in (*rest.hypotheses, *rest.variables.values()))
    if is_coupled or any(x.variables != {name} for x in constants.hypotheses):
        raise InputError(f"{name} may have a range, but no part in other conditions")
    return replace(problem, domain=rest, constants=constants)


def _narrow_bracket(family: _Family, start: Fraction, failing: Fraction) -> Result:
    """Converge to the boundary, and then prove the statement as near to it as possible."""
    passing, supported = start, None
    for _ in range(_MAX_RESTARTS):
        passing, failing = _bisect_interval(family, passing, failing)
        for value in _list_candidates(family, start, passing, failing):
            result = family.decide_instance(value)
            if result.verdict == Verdict.PROVED:
                return _report_bracket(family, value, result, failing)
            if result.verdict == Verdict.SUPPORTED:
                supported = supported or (value, result)
            elif result.verdict == Verdict.REFUTED and isinstance(value, Fraction):
                failing = min(failing, value, key=lambda x: abs(x - start))
                if supported and abs(_approximate_value(supported[0]) - start) >= abs(
                    value - start
                ):
                    supported = None  # A weaker statement is false.
        if supported or abs(failing - start) > abs(passing - start) or failing == start:
            break
        passing = start
    if supported:
        return _report_bracket(family, *supported, failing)
    summary = f"it fails at {family.name} = {failing}, and no value was found at which it holds"
    return Result(Verdict.INCONCLUSIVE, summary)


def _bisect_interval(
    family: _Family, passing: Fraction, failing: Fraction
) -> tuple[Fraction, Fraction]:
    is_integer = family.name in family.problem.constants.integers
    deadline = family.get_deadline(_BISECTION_FRACTION_OF_TIME)
    while time.monotonic() < deadline and abs(passing - failing) > (
        1 if is_integer else _RELATIVE_WIDTH * max(abs(passing), _RELATIVE_WIDTH)
    ):
        middle = find_short_decimal(passing, failing)
        passing, failing = (passing, middle) if family.is_violated(middle) else (middle, failing)
    return passing, failing


def _list_candidates(
    family: _Family, start: Fraction, passing: Fraction, failing: Fraction
) -> list[Fraction | Expression]:
    """The simplest value near the boundary first, and then values with more slack."""
    constants, step = family.problem.constants, passing - failing
    if family.name in constants.integers:
        return [passing]
    # The boundary may lie between the two, so the simplest value is sought up to the failing one.
    simple = find_simplest_fraction(passing + 10 * step, failing + step / 1000)
    if simple.denominator > _MAX_SIMPLE_DENOMINATOR:
        simple = find_simplest_fraction(passing + 10 * step, passing)
    values: list[Fraction | Expression] = [simple]
    if abs(step) > 1000 * _RELATIVE_WIDTH * abs(passing):  # The deadline ended the bisection.
        values = [passing, start]
    elif simple.denominator > _MAX_SIMPLE_DENOMINATOR:
        exact = guess_closed_form(fmpq(passing.numerator, passing.denominator))
        if isinstance(exact, Expression) and 0 < (_approximate_value(exact) - failing) / step < 10:
            values.insert(0, exact)
    for k in (10, 10**3, 10**5):
        values.append(find_simplest_fraction(passing + k * step, passing + 2 * k * step))
    admissible = [x for x in dict.fromkeys(values) if is_admissible(constants, {family.name: x})]
    return admissible or [passing]


def _approximate_value(value: Fraction | Expression) -> Fraction:
    if isinstance(value, Fraction):
        return value
    with use_precision(128):
        return to_fraction(arb(evaluate(value, {})).mid())


def _format_endpoint(value: Fraction, rounding: str) -> str:
    return f"{float(Context(9, rounding).divide(value.numerator, value.denominator)):.9g}"


def _report_bracket(
    family: _Family, value: Fraction | Expression, passing: Result, failing: Fraction
) -> Result:
    name, refutation = family.name, family.decide_instance(failing)
    if refutation.verdict != Verdict.REFUTED:
        return Result(Verdict.INCONCLUSIVE, f"at {name} = {failing}: {refutation.summary}")
    low, high = sorted((_approximate_value(value), failing))
    interval = f"[{_format_endpoint(low, ROUND_FLOOR)}, {_format_endpoint(high, ROUND_CEILING)}]"
    certificate = passing.certificate
    if certificate and refutation.certificate:
        certificate = {**certificate, "also": [refutation.certificate]}
    text = str(number(value))
    return Result(
        passing.verdict,
        f"the best {name} is in {interval}: "
        f"{passing.verdict} for {name} = {text}, refuted for {name} = {failing}",
        steps=[
            *f"{name} = {text}: {passing}".splitlines(),
            *f"{name} = {failing}: {refutation}".splitlines(),
        ],
        evidence={
            "best": {"low": float(low), "high": float(high), "holds": text, "fails": str(failing)},
            "counterexample": refutation.witness,
        },
        certificate=certificate,
    )

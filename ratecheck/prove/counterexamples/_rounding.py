"""Short witnesses, and guesses at the exact point that a descent was approaching."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from flint import arb, fmpq

from ratecheck.expressions import PI, Expression, call, variable
from ratecheck.prove.counterexamples._parametrization import Parametrization, round_to_integer
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    estimate_value,
    to_expression,
    to_rational,
)
from ratecheck.runtime.budget import Budget

_DIGIT_COUNTS = (*range(1, 13), 15, 20, 25, 32, 48, 64, 128)
_SIMPLE_VALUES = (fmpq(1), fmpq(0), fmpq(1, 2), fmpq(2), fmpq(-1))
_X = variable("x")


def multiply_by_pi(factor: fmpq) -> Expression:
    """A rational multiple of pi, written as in 3*pi/2."""
    numerator = PI if factor.p == 1 else -PI if factor.p == -1 else int(factor.p) * PI
    return numerator if factor.q == 1 else numerator / int(factor.q)


# A function that may map an exact point to a fraction, and its inverse.
_FORMS: tuple[tuple[Expression, Callable[[fmpq], Expression]], ...] = (
    (_X / PI, multiply_by_pi),
    (call("log", _X), lambda y: call("exp", to_expression(y))),
    (call("exp", _X), lambda y: call("log", to_expression(y))),
    (_X**2, lambda y: call("sqrt", to_expression(y))),
    (_X * PI, lambda y: to_expression(y) / PI),
)


def shorten_point(
    point: ExactPoint,
    parametrization: Parametrization,
    is_violated: Callable[[ExactPoint], bool],
    budget: Budget,
) -> Iterator[ExactPoint]:
    """Successively shorter points at which `is_violated` holds."""

    def get_values() -> list[fmpq]:
        return [point[axis.name] for axis in parametrization.axes]

    def find_shorter(choices: Iterable[list[fmpq]]) -> ExactPoint:
        limit = _measure_length(get_values())
        shorter = (choice for choice in choices if _measure_length(choice) < limit)
        points = filter(None, (parametrization.build_point(x, budget) for x in shorter))
        return next(filter(is_violated, points), point)

    exact = (estimate_value(_X, {"x": x}, budget) for x in get_values())
    start = [to_rational(x) or fmpq(0) for x in exact]
    point = find_shorter(
        list(choice)
        for digits in _DIGIT_COUNTS
        for choice in itertools.islice(
            itertools.product(*(_get_roundings(x, digits) for x in start)), 9
        )
    )
    yield point
    if all(isinstance(x, fmpq) for x in get_values()):
        for index, x in enumerate(get_values()):
            roundings = (y for digits in _DIGIT_COUNTS[:8] for y in _get_roundings(x, digits))
            options = itertools.chain(_SIMPLE_VALUES, _get_powers_of_ten(x), roundings)
            before, after = get_values()[:index], get_values()[index + 1 :]
            point = find_shorter([*before, y, *after] for y in options)
            yield point


def round_significant(x: fmpq, digits: int) -> fmpq:
    """The nearest decimal with this many significant digits."""
    unit = _get_unit(x, digits) if x else fmpq(1)
    return unit * round_to_integer(x / unit)


def _get_unit(x: fmpq, digits: int) -> fmpq:
    return fmpq(10) ** (math.floor(float(abs(arb(x)).log_base(10))) + 1 - digits)


def _get_roundings(x: fmpq, digits: int) -> list[fmpq]:
    """Short numbers near x: decimals with this many digits, and a fraction of similar length."""
    if x == 0:
        return [x]
    unit = _get_unit(x, digits)
    steps = [round_to_integer(x / unit), fmpq((x / unit).floor()), fmpq((x / unit).ceil())]
    fraction = limit_denominator(x, 10 ** ((digits + 1) // 2) + 2)
    return list(dict.fromkeys([*(unit * k for k in steps), fraction]))


def _get_powers_of_ten(x: fmpq) -> Iterator[fmpq]:
    """From 1 towards the magnitude of x."""
    exponent = round(float(abs(arb(x)).log_base(10))) if x != 0 else 0
    for k in range(1, abs(exponent) + 1):
        if k <= 40 or k % (10 if k <= 300 else 100) == 0:
            yield fmpq(10) ** (k if exponent > 0 else -k) * (1 if x > 0 else -1)


def _measure_length(values: Iterable[fmpq | Expression]) -> float:
    return sum(
        len(str(x.p).rstrip("0")) + len(str(x.q).rstrip("0")) + x.height_bits() / 1e4
        if isinstance(x, fmpq)
        else 2 * len(str(x)) + 8
        for x in values
    )


def guess_exact_points(
    point: ExactPoint, parametrization: Parametrization, budget: Budget
) -> Iterator[ExactPoint]:
    """Nearby points of simple fractions, and of numbers such as pi/2, exp(-1) or sqrt(2)."""
    if not all(isinstance(x, fmpq) for x in point.values()):
        return
    for limit in (4, 100, 10**4, 10**7):
        values = [limit_denominator(point[axis.name], limit) for axis in parametrization.axes]
        if guess := parametrization.build_point(values, budget):
            yield guess
    yield {name: guess_closed_form(x) for name, x in point.items()}


def limit_denominator(x: fmpq, limit: int) -> fmpq:
    """The nearest fraction whose denominator is at most `limit`."""
    fraction = Fraction(int(x.p), int(x.q)).limit_denominator(limit)
    return fmpq(fraction.numerator, fraction.denominator)


def guess_closed_form(x: fmpq) -> Expression | fmpq:
    """A number such as pi/2 that is very near x, or otherwise a simple fraction."""
    simple, budget = limit_denominator(x, 100), Budget()
    if abs(x - simple) * 10**6 < 1 or abs(x) > 10**4:
        return simple
    for (forward, invert), sign in itertools.product(_FORMS, (1, -1)):
        y = to_rational(estimate_value(forward, {"x": x * sign}, budget))
        if y and abs(y) < 10**4 and abs(y - (near := limit_denominator(y, 24))) * 10**6 < 1:
            exact = invert(near) if sign > 0 else -invert(near)
            if near and abs(estimate_value(exact, {}, budget) - x) * 10**4 < 1:
                return exact
    return simple

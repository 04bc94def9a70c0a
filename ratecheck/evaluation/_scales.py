"""Growth rates exp(a*t^2 + b*t*log(t) + c*t + p*log(t) + r*log(log(t))) for t >= start >= 3.

A scale is the tuple (a, b, c, p, r) of rationals or balls. Each of the five functions is positive
and grows faster than the next, so a scale increases with each of its exponents.
"""

from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation._values import ONE, ZERO, require

type Scale = tuple[Any, ...]

MIN_START = 3


def make_scale(power: int = 0, log_power: int = 0) -> Scale:
    """t^power*log(t)^log_power."""
    return ZERO, ZERO, ZERO, fmpq(power), fmpq(log_power)


CONSTANT_SCALE = make_scale()
EXPONENT_SCALES = (make_scale(2), make_scale(1, 1), make_scale(1), make_scale(0, 1))
"""The first four functions in the exponent, as scales themselves."""


def multiply_scales(left: Scale, right: Scale) -> Scale:
    """The product. An unchanged exponent stays the same object, for `divide_scales`."""
    return tuple(a if b == 0 else b if a == 0 else a + b for a, b in zip(left, right, strict=True))


def divide_scales(left: Scale, right: Scale) -> Scale:
    """The quotient. One ball object stands for one number, so it cancels exactly."""
    return tuple(ZERO if a is b else a - b for a, b in zip(left, right, strict=True))


def is_same_scale(left: Scale, right: Scale) -> bool:
    """Whether two scales are certainly equal."""
    return all(a is b or a == b for a, b in zip(left, right, strict=True))


def get_trend(scale: Scale) -> int | None:
    """1 if the scale tends to infinity, -1 if to 0, 0 if it is constant and None if uncertain."""
    for exponent in scale:
        if exponent > 0 or exponent < 0:
            return 1 if exponent > 0 else -1
        if not exponent == 0:  # noqa: SIM201 (for balls, != means certainly different)
            return None
    return 0


def is_divergent(scale: Scale) -> bool:
    """Whether the scale is certainly at least 1/(t*log(t)), whose integral and sum diverge."""
    return get_trend(multiply_scales(scale, make_scale(1, 1))) in (0, 1)


def _evaluate_scale(scale: Scale, t: arb) -> arb:
    log = t.log()
    functions = (t * t, t * log, t, log, log.log())
    return sum((a * f for a, f in zip(scale, functions, strict=True)), arb(0)).exp()


def _bound_decay_rate(scale: Scale, start: arb) -> arb:
    """A bound at `start` on the derivative of log(scale) in log(t), or NaN.

    Each function's derivative decreases relative to those before it. So a negative bound shows
    that the scale decreases from `start` on, and it holds throughout if a, b, c or p leads.
    """
    log = start.log()
    slopes = (2 * start * start, start * (log + 1), start, arb(1), 1 / log)
    terms = [arb(a).upper() * slope for a, slope in zip(scale, slopes, strict=True)]
    leading, *others = [term for term in terms if not term.is_zero()] or [arb.nan()]
    return leading + sum((term.max(0) for term in others), arb(0))


def bound_scale(scale: Scale, start: arb) -> arb:
    """An upper bound for t >= start. Raises UndecidedError unless the scale does not increase."""
    if is_same_scale(scale, CONSTANT_SCALE):
        return arb(1)
    require(_bound_decay_rate(scale, start) < 0)
    return _evaluate_scale(scale, start).upper()


def integrate_scale(scale: Scale, start: arb) -> arb:
    """An enclosure of the integral from `start` to infinity."""
    power, log_power, log = scale[3], scale[4], start.log()
    if all(a == 0 for a in scale[:3]):
        # With u = log(t), this is the integral of exp(-rate*u)*u^log_power.
        rate, order = -1 - power, arb(log_power + 1)
        if rate == 0:
            require(order < 0)
            return -(log**order) / order
        require(rate > 0)
        return arb(log * rate).gamma_upper(order) / arb(rate) ** order
    require(get_trend((*scale[:3], ONE)) == -1)
    weighted = multiply_scales(scale, make_scale(1))
    return arb(0).union(bound_scale(weighted, start) / -_bound_decay_rate(weighted, start))


def sum_scale(scale: Scale, start: arb) -> arb:
    """An enclosure of the sum over the integers from `start` on."""
    if all(a == 0 for a in (*scale[:3], scale[4])):
        require(scale[3] < -1)
        return arb(-scale[3]).zeta(start)
    return integrate_scale(scale, start) + arb(0).union(bound_scale(scale, start))

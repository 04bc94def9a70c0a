"""Checks of a mean, a probability and a quantile. Each is an interval for an expectation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.claims import Result
from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._decision import DEFAULT_POWER, Plan
from ratecheck.montecarlo._one_sided import Bounds, OneSidedClaim, TailPolicy, check_claims
from ratecheck.montecarlo._replicates import Draw, Replicates, Values
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed

_DEFAULT_RELATIVE_TOLERANCE = 10.0


def mean(
    draw: Draw,
    *,
    at_least: ArrayLike | None = None,
    at_most: ArrayLike | None = None,
    equals: ArrayLike | None = None,
    tolerance: float,
    bounds: tuple[float | None, float | None] | None = None,
    light_tails: bool = False,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check a claim about the mean of `draw(rng)`, drawing until it is decided.

    A true claim is refuted with probability at most `alpha`; one that is off by `tolerance` or
    more is supported with probability at most 1 - `power`. Both are exact when `bounds` gives the
    range of the values. With one bound, such as `(0, None)`, the evidence that the mean is far from
    that bound is exact. The rest is approximate, and a refutation then needs a large sample unless
    `light_tails` asserts that no rare value dominates the mean.

    If the claimed value is an array, `draw` returns arrays of its shape, each element is checked,
    and `alpha` covers all elements together.
    """
    shape, intervals = _parse_elementwise_intervals(at_least, at_most, equals)
    support = _parse_bounds(bounds)
    claims = [
        claim
        for index, interval in intervals.items()
        for claim in interval.build_claims(
            partial(_select_element, index=index, bounds=support),
            f"mean{list(index)}" if shape else "mean",
        )
    ]
    if max_samples is not None:
        max_samples = require_integer("max_samples", max_samples, least=1)
    alpha, rng = allot(alpha, rng)
    replicates = Replicates(draw, rng, shape=shape)
    policy = TailPolicy.select(light_tails, replicates.is_vectorised, max_samples)
    plan = Plan(alpha, power, tolerance)
    return check_claims(replicates, claims, plan, support, max_samples, policy)


def probability(
    event: Draw,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    equals: float | None = None,
    tolerance: float,
    relative_tolerance: float = _DEFAULT_RELATIVE_TOLERANCE,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check a claim about the probability that `event(rng)` is true. Exact; see `mean`.

    `tolerance` is reduced to `relative_tolerance` times a nonzero claimed tail probability, which
    is `at_most` or 1 - `at_least`. Otherwise a bound of 1e-9 would pass at a true value of 1e-5.
    """
    interval = _Interval.parse(at_least, at_most, equals)
    for name, value in {"at_least": at_least, "at_most": at_most, "equals": equals}.items():
        # A tail bound often exceeds 1. That is vacuous, whereas a negative one is invalid.
        if value is not None:
            low, high = -math.inf if name == "at_least" else 0, math.inf if name == "at_most" else 1
            require_real(name, value, low, high, ends="[]")
    alpha, rng = allot(alpha, rng)
    claims = interval.build_claims(_validate_events, "frequency")
    plan = _cap_tolerance(Plan(alpha, power, tolerance), claims, relative_tolerance)
    return check_claims(Replicates(event, rng), claims, plan, (0, 1), max_samples)


def quantile(
    draw: Draw,
    level: float,
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    equals: float | None = None,
    tolerance: float,
    relative_tolerance: float = _DEFAULT_RELATIVE_TOLERANCE,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check a claim about the `level` quantile of `draw(rng)`. `tolerance` is in the level.

    A quantile is at most b when P(X ≤ b) ≥ level, and at least a when P(X < a) ≤ level, so the
    check is exact for any distribution, with or without atoms. See `probability` for
    `relative_tolerance`.
    """
    level = require_real("level", level, 0, 1)
    interval = _Interval.parse(at_least, at_most, equals)
    claim = partial(
        OneSidedClaim, limit=level, name="level", statement=f"the {level:g} quantile {interval}"
    )
    claims = []
    if interval.low > -math.inf:
        claims.append(claim(lambda values: (values < interval.low).astype(float), +1))
    if interval.high < math.inf:
        claims.append(claim(lambda values: (values <= interval.high).astype(float), -1))
    alpha, rng = allot(alpha, rng)
    plan = _cap_tolerance(Plan(alpha, power, tolerance), claims, relative_tolerance)
    return check_claims(Replicates(draw, rng), claims, plan, (0, 1), max_samples)


@dataclass(frozen=True)
class _Interval:
    low: float
    high: float

    @classmethod
    def parse(cls, at_least: object, at_most: object, equals: object) -> _Interval:
        stated = {"at_least": at_least, "at_most": at_most, "equals": equals}
        endpoints = {name: require_real(name, x) for name, x in stated.items() if x is not None}
        if not endpoints or ("equals" in endpoints and len(endpoints) > 1):
            raise InputError("give either equals, or one or both of at_least and at_most")
        low = endpoints.get("at_least", endpoints.get("equals", -math.inf))
        high = endpoints.get("at_most", endpoints.get("equals", math.inf))
        if low > high:
            raise InputError(f"at_least must not exceed at_most, got {low:g} and {high:g}")
        return cls(low, high)

    def build_claims(self, measure: Callable[[Values], Values], name: str) -> list[OneSidedClaim]:
        return [
            OneSidedClaim(measure, sign, limit, name, str(self))
            for sign, limit in [(-1, self.low), (+1, self.high)]
            if math.isfinite(limit)
        ]

    def __str__(self) -> str:
        if self.low == self.high:
            return f"= {self.low:.6g}"
        if math.isfinite(self.low) and math.isfinite(self.high):
            return f"in [{self.low:.6g}, {self.high:.6g}]"
        return f"≥ {self.low:.6g}" if math.isfinite(self.low) else f"≤ {self.high:.6g}"


def _parse_elementwise_intervals(
    *endpoints: ArrayLike | None,
) -> tuple[tuple[int, ...], dict[tuple[int, ...], _Interval]]:
    """The broadcast shape of at_least, at_most and equals, and the interval at each index."""
    try:
        arrays = np.broadcast_arrays(*(np.asarray(x) for x in endpoints))
    except ValueError as error:
        raise InputError(f"at_least, at_most and equals must have one shape: {error}") from error
    shape = arrays[0].shape
    if 0 in shape:
        raise InputError(f"the claimed mean must not be empty, got shape {shape}")
    return shape, {i: _Interval.parse(*(x.item(i) for x in arrays)) for i in np.ndindex(shape)}


def _parse_bounds(bounds: tuple[float | None, float | None] | None) -> Bounds:
    match bounds.tolist() if isinstance(bounds, np.ndarray) else bounds:
        case None:
            return -math.inf, math.inf
        case (low, high):
            low = require_real("bounds[0]", -math.inf if low is None else low, ends="[)")
            return low, require_real(
                "bounds[1]", math.inf if high is None else high, low, ends="(]"
            )
    raise InputError(f"bounds must be a pair (low, high), got {bounds!r}")


def _cap_tolerance(plan: Plan, claims: Sequence[OneSidedClaim], relative_tolerance: float) -> Plan:
    ratio = require_real("relative_tolerance", relative_tolerance, 0, ends="(]")
    tails = [claim.limit if claim.sign > 0 else 1 - claim.limit for claim in claims]
    return replace(plan, tolerance=min([plan.tolerance, *(ratio * p for p in tails if p > 0)]))


def _select_element(values: Values, index: tuple[int, ...], bounds: Bounds) -> Values:
    values = np.asarray(np.moveaxis(values, 0, -1)[index])
    if (outside := values[(values < bounds[0]) | (values > bounds[1])]).size:
        raise ReplicateError(f"a replicate gave {outside[0]}, outside the bounds {list(bounds)}")
    return values


def _validate_events(values: Values) -> Values:
    if (other := values[(values != 0) & (values != 1)]).size:
        raise ReplicateError(f"an event must be true or false, but a replicate gave {other[0]}")
    return values

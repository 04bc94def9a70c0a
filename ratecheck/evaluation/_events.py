"""The probability of an event in one random variable, by bisection of its support."""

import functools
from typing import Any

from flint import arb, ctx, fmpq

from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._bounds import get_split_point
from ratecheck.evaluation._distributions import Distribution
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._intervals import NEGATIVE_INFINITY, POSITIVE_INFINITY, Interval
from ratecheck.evaluation._propositions import (
    decide_atom,
    decide_atom_on_box,
    decide_connectives,
    is_defined_on_box,
)
from ratecheck.evaluation._values import (
    ZERO,
    Point,
    UndefinedError,
    get_accuracy_goal,
    is_finite,
    require,
)
from ratecheck.expressions import Expression

_MAX_OPEN_PIECES = 256
_EXTRA_ROUNDS = 40
_MAX_EXPONENT = 4096


def decide_event(evaluator: Evaluator, event: Expression, point: Point) -> bool | None:
    """Whether an event holds at an outcome. Raises UndecidedError if it may be undefined."""
    is_undecided = False

    def decide_defined_atom(atom: Expression) -> bool | None:
        nonlocal is_undecided
        try:
            result = decide_atom(evaluator, atom, point)
        except UndefinedError:
            require(not is_undecided)  # An undecided operand may or may not guard this one.
            raise
        for side in atom.arguments if result is None else ():
            evaluator.evaluate_finite(side, point)
        is_undecided |= result is None
        return result

    return decide_connectives(event, decide_defined_atom)


def compute_probability(event: Body, distribution: Distribution) -> Any:
    """The probability lies between those of the pieces where it holds and where it may hold."""
    low, high = distribution.support
    whole = Interval(Interval.around(low).low, Interval.around(high).high)
    is_discrete = distribution.is_discrete
    name = "" if is_discrete else event.name

    def is_defined(side: Interval) -> bool:
        return is_defined_on_box(event.tree, event.make_box(side), name)

    def classify_side(side: Interval) -> bool | None:
        if side.low == side.high:
            point = {**event.constants, event.name: side.low.fmpq()}
            return decide_event(event.evaluator, event.tree, point)
        decide = functools.partial(decide_atom_on_box, event.make_box(side), name)
        return decide_connectives(event.tree, decide) if is_total or is_defined(side) else None

    is_total = is_defined(whole)
    certain: list[Interval] = []
    uncertain: list[Interval] = []
    pieces = [whole]
    for _ in range(get_accuracy_goal() + _EXTRA_ROUNDS):
        results = [(side, classify_side(side)) for side in pieces]
        certain += [side for side, result in results if result]
        pieces = []
        for side in (side for side, result in results if result is None):
            halves = _split_interval(side, is_discrete)
            pieces += halves
            uncertain += [] if halves else [side]
        if not pieces or len(pieces) > _MAX_OPEN_PIECES:
            break
    uncertain += pieces
    require(is_total or all(side.low == side.high or is_defined(side) for side in uncertain))
    lower = _compute_measure(certain, distribution)
    return (
        arb(lower).union(arb(_compute_measure(certain + uncertain, distribution)))
        if uncertain
        else lower
    )


def _split_interval(side: Interval, is_discrete: bool) -> list[Interval]:
    """Two pieces, or none if the precision does not allow it. Magnitudes are found first."""
    low, high = side
    if low < 0 < high:
        cut = arb(0)
    else:
        sign = -1 if high <= 0 else 1
        near, far = (low, high) if sign == 1 else (-high, -low)
        is_near_zero = near.is_zero() and far < 1
        cut = (sign * (far * far if is_near_zero else get_split_point(Interval(near, far)))).mid()
    if not cut.is_zero() and abs(abs(cut).log()) > _MAX_EXPONENT:
        return []
    if not is_discrete:
        return [Interval(low, cut), Interval(cut, high)] if low < cut < high else []
    cut = cut.floor()
    is_valid = abs(cut) < 2 ** (ctx.prec - 2) and cut.is_exact() and low <= cut < high
    return [Interval(low, cut), Interval(cut + 1, high)] if is_valid else []


def _compute_measure(pieces: list[Interval], distribution: Distribution) -> Any:
    """The probability of a union of pieces that share at most their endpoints."""
    gap = int(distribution.is_discrete)
    runs: list[list[Any]] = []
    for low, high in sorted(pieces, key=lambda side: side.low):
        if runs and runs[-1][1] == low - gap:
            runs[-1][1] = high
        else:
            runs.append([low - gap if is_finite(low) else NEGATIVE_INFINITY, high])
    total = ZERO
    for start, end in runs:  # Each is (start, end].
        if end == POSITIVE_INFINITY or end >= distribution.support[1]:
            total += distribution.compute_tail(start, is_lower=False)
            continue
        below = distribution.compute_tail(start, is_lower=True)
        if below < fmpq(1, 2):
            total += distribution.compute_tail(end, is_lower=True) - below
        else:
            above = distribution.compute_tail(end, is_lower=False)
            total += distribution.compute_tail(start, is_lower=False) - above
    return total

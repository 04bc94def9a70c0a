"""The infimum of a function of one variable, by branch and bound."""

import heapq
import itertools
from contextlib import suppress
from typing import Any

from flint import arb

from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._bounds import bound_below, get_split_point
from ratecheck.evaluation._expansions import Tail
from ratecheck.evaluation._intervals import NEGATIVE_INFINITY, POSITIVE_INFINITY, Interval, enclose
from ratecheck.evaluation._program import estimate_cost
from ratecheck.evaluation._propositions import is_defined_on_box
from ratecheck.evaluation._scales import get_trend
from ratecheck.evaluation._values import (
    DomainError,
    UndecidedError,
    get_accuracy_goal,
    is_finite,
    require,
)

_MAX_SPLITS = 400
_MAX_TAIL_START = arb(2) ** 4096


def compute_infimum(body: Body, low: Any, high: Any) -> Any:
    """The infimum over a closed interval, without its infinite endpoints."""
    if low == high:
        require(is_finite(low), True)
        return body.evaluate(low)
    require(low < high, low > high)
    goal, serial = get_accuracy_goal(), itertools.count()
    ends = [body.evaluate(end) for end in (low, high) if is_finite(end)]
    best = min((Interval.around(value).high for value in ends), default=POSITIVE_INFINITY)
    body, whole, _ = body.standardize(low, high)
    heap = [(NEGATIVE_INFINITY, 0, whole)]
    for _ in range(_MAX_SPLITS):
        bound, _, side = heap[0]
        cut = get_split_point(side)
        is_accurate = bound.is_finite() and (best - bound) * 2**goal <= abs(best)
        if is_accurate or not side.low < cut < side.high or abs(cut) > _MAX_TAIL_START:
            break
        heapq.heappop(heap)
        best = min(best, Interval.around(body.evaluate(cut)).high)
        for half in (Interval(side.low, cut), Interval(cut, side.high)):
            heapq.heappush(heap, (max(bound, _bound_piece(body, half)), next(serial), half))
    return Interval(heap[0][0], best).to_ball()


def _bound_piece(body: Body, side: Interval) -> arb:
    """A lower bound, which is -oo unless the body is certainly defined on the piece."""
    box, bound = body.make_box(side), NEGATIVE_INFINITY
    if is_defined_on_box(body.tree, box):
        body.evaluator.spend(30 * estimate_cost(body.tree))
        bound = max(enclose(body.tree, box).low, bound_below(body.tree, box)[0])
    if not side.is_bounded:
        with suppress(UndecidedError):
            tail = Tail(body.evaluator, side.low if side.low.is_finite() else -side.high)
            expansion = body.expand(tail, 1 if side.low.is_finite() else -1)
            coefficient, scale = tail.collapse(expansion)
            if coefficient < 0 and get_trend(scale) == 1:
                raise DomainError
            bound = max(bound, tail.enclose(expansion).low)
    return bound

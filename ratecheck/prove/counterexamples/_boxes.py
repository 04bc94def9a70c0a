"""Branch and bound towards the lowest enclosure, which finds a local minimum however narrow."""

import heapq
import itertools

from flint import arb

from ratecheck.evaluation import Box, Interval, bound_below, enclose, get_center
from ratecheck.expressions import INFINITY, MINUS_INFINITY, Domain, Expression
from ratecheck.prove.counterexamples._points import estimate_value
from ratecheck.runtime.budget import Budget

_MAX_DEPTH = 200


def build_box(domain: Domain) -> dict[str, Interval]:
    """A box that contains the ranges of the domain's scalars."""
    box = dict.fromkeys(domain.ranges, Interval(arb.neg_inf(), arb.pos_inf()))
    for name, bounds in [*domain.ranges.items()] * 2:
        low, high = box[name].low, box[name].high
        if bounds.low is not MINUS_INFINITY and bounds.low.variables <= box.keys():
            low = enclose(bounds.low, box).low
        if bounds.high is not INFINITY and bounds.high.variables <= box.keys():
            high = enclose(bounds.high, box).high
        box[name] = Interval(low, max(low, high))
    return box


def find_lowest_point(
    expression: Expression, box: Box, budget: Budget, *, is_strict: bool, max_boxes: int
) -> dict[str, arb] | None:
    """A point where the expression is negative, or else the center of the lowest open box.

    None if every box has a positive lower bound (or, unless `is_strict`, one that is 0).
    """
    names = sorted(expression.variables)
    serial = itertools.count()
    heap: list[tuple[arb, int, int, Box, str]] = []
    pieces: list[tuple[Box, int]] = [({name: box[name] for name in names}, 0)]

    def is_closed(low: arb) -> bool:
        return bool(low > 0 or (low >= 0 and not is_strict))

    while names:
        for piece, depth in pieces:
            budget.spend(expression.size / 4)
            if is_closed(low := enclose(expression, piece).low):
                continue
            budget.spend(expression.size * (1 + len(names)) / 3)
            if estimate_value(expression, center := get_center(piece), budget) < 0:
                return center
            bound, steepest = bound_below(expression, piece)
            if not is_closed(low := max(low, bound)):
                # Among boxes with no bound at all, depth-first order terminates soonest.
                heapq.heappush(heap, (low, -next(serial), depth, piece, steepest))
        if not heap:
            break
        _, _, depth, piece, steepest = heapq.heappop(heap)
        if (max_boxes := max_boxes - 2) <= 0 or depth >= _MAX_DEPTH * len(names):
            return get_center(piece)
        turn = depth // 3 if steepest else depth
        name = steepest if steepest and depth % 3 else names[turn % len(names)]
        side, cut = piece[name], get_center(piece)[name]
        halves = Interval(side.low, cut), Interval(cut, side.high)
        pieces = [({**piece, name: half}, depth + 1) for half in halves]
    return None

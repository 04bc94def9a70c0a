"""Branch and bound: bisect a box until an enclosure has the right sign on each part."""

import heapq
import itertools
from dataclasses import dataclass

from flint import arb, ctx

from ratecheck.certificates.lemmas import BoxGoal, Cut
from ratecheck.evaluation import Box, Interval, UndefinedError, enclose, estimate_cost, get_center
from ratecheck.runtime.budget import Budget

_MAX_DEPTH = 64
_MIN_MARGIN = 1e-9


@dataclass(frozen=True)
class Bisection:
    """The `cuts` that the checker replays, or else a box on which the goal was not shown."""

    cuts: list[Cut] | None
    open_box: Box | None = None
    is_limit_reached: bool = False


def find_bisection(
    goal: BoxGoal, budget: Budget, max_boxes: int, max_depth: int = _MAX_DEPTH
) -> Bisection:
    """The box with the lowest bound is split first, so a false goal is abandoned early."""
    names, serial = list(goal.box), itertools.count()
    cuts: dict[tuple[int, ...], Cut] = {}
    queue: list[tuple[arb, int, tuple[int, ...], Box, str]] = []
    parts: list[tuple[tuple[int, ...], Box]] = [((), goal.box)]
    while True:
        for path, box in parts:
            try:
                is_proved, low, steepest = goal.check_leaf(box, budget)
            except UndefinedError:
                return Bisection(None, box)
            cuts[path] = None
            if not is_proved:
                # Among boxes with no bound at all, depth-first order terminates earliest.
                heapq.heappush(queue, (low, -next(serial), path, box, steepest))
        if not queue:
            return Bisection([cuts[path] for path in sorted(cuts)])
        _, _, path, box, steepest = heapq.heappop(queue)
        wide = [name for name in names if box[name].low < box[name].high]
        if len(cuts) >= max_boxes or len(path) >= max_depth * len(names) or not wide:
            return Bisection(None, box, is_limit_reached=len(cuts) >= max_boxes)
        center = get_center(box)
        if _is_violated(goal, center):
            return Bisection(None, {name: Interval(x, x) for name, x in center.items()})
        # Every variable is bisected, since a condition may depend on one that is flat.
        name = wide[(len(path) // 4 if steepest else len(path)) % len(wide)]
        if steepest in wide and (len(path) % 4 or not goal.conditions):
            name = steepest
        cut = cuts[path] = name, *_round_cut(center[name], box[name], name in goal.integers)
        parts = [((*path, index), part) for index, part in enumerate(goal.bisect(box, cut))]


def has_margin(goal: BoxGoal, budget: Budget) -> bool:
    """Whether the goal fills a bounded box, and is strict at the center and at some corners.

    Those are where sides usually meet, and bisection cannot end near such a point.
    """
    if goal.conditions or not all(side.is_bounded for side in goal.box.values()):
        return False
    corners = [
        {name: side[(name == flipped) != is_high] for name, side in goal.box.items()}
        for flipped in (None, *goal.box)
        for is_high in (False, True)
    ]
    budget.spend(len(corners) * estimate_cost(goal.expression) / 3)
    boxes = ({n: Interval(x, x) for n, x in y.items()} for y in (get_center(goal.box), *corners))
    return all(enclose(goal.expression, box).low > _MIN_MARGIN for box in boxes)


def _is_violated(goal: BoxGoal, point: dict[str, arb]) -> bool:
    rounded = {name: x.floor() if name in goal.integers else x for name, x in point.items()}
    box = {name: Interval(x, x) for name, x in rounded.items()}
    return bool(enclose(goal.expression, box).high < 0) and all(
        enclose(condition, box).low > 0 for condition in goal.conditions
    )


def _round_cut(point: arb, side: Interval, is_integer: bool) -> tuple[int, int]:
    """A short dyadic number near the point, as a mantissa and an exponent."""
    for precision in (12, 30, 100):
        with ctx.workprec(precision):
            rounded = (+point).mid()
        if abs(rounded - point) * 16 < min((point - side.low).lower(), (side.high - point).lower()):
            point = rounded
            break
    if is_integer and point >= side.high:
        point = side.low
    mantissa, exponent = point.man_exp()
    return int(mantissa), int(exponent)

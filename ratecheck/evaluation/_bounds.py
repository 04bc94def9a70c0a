"""Lower bounds over a box by Taylor's theorem, for branch and bound."""

from contextlib import suppress

from flint import arb, arb_mat

from ratecheck.evaluation._gradients import Jet, compute_jet
from ratecheck.evaluation._intervals import NEGATIVE_INFINITY, Box, Interval, enclose
from ratecheck.evaluation._program import estimate_cost
from ratecheck.evaluation._taylor import compute_taylor_coefficients
from ratecheck.evaluation._values import UndecidedError
from ratecheck.expressions import Expression
lazy from ratecheck.evaluation._models import bound_by_model

_TAYLOR_LENGTH = 10
_MIN_MODEL_VARIABLES = 4
_MIN_MODEL_COST = 35


def get_center(box: Box) -> dict[str, arb]:
    """An exact point of the box, at which each side is best split."""
    return {name: get_split_point(side) for name, side in box.items()}


def get_split_point(side: Interval) -> arb:
    """The midpoint of an interval, or its geometric mean if it spans orders of magnitude."""
    low, high = side
    if side.is_bounded:
        is_wide = low > 0 and high > 64 * low
        center = (low * high).sqrt() if is_wide else (low + high) / 2
    elif low.is_finite() or high.is_finite():
        end, sign = (low, 1) if low.is_finite() else (-high, -1)
        center = sign * (arb(0) if end < 0 else 2 * end + 1 if end < 64 else end * end.sqrt())
    else:
        center = arb(0)
    return min(max(center.mid(), low), high)


def bound_below(expression: Expression, box: Box) -> tuple[arb, str]:
    """An exact lower bound on the values where defined, and the variable that loses most of it.

    The bound is -oo unless the box is bounded and the expression is Lipschitz on it. The name is
    empty if no variable is responsible. This does not certify that the expression is defined.
    """
    box = {name: box[name] for name in sorted(expression.variables) if name in box}
    if not all(side.is_bounded for side in box.values()):
        return NEGATIVE_INFINITY, ""
    if len(box) == 1 and (bound := _bound_univariate(expression, box)).is_finite():
        return bound, next(iter(box))
    if len(box) >= _MIN_MODEL_VARIABLES and estimate_cost(expression) >= _MIN_MODEL_COST:
        with suppress(UndecidedError):
            return bound_by_model(expression, box)
    return _bound_multivariate(expression, box)


def _bound_univariate(expression: Expression, box: Box) -> arb:
    [(name, side)] = box.items()
    ball = side.to_ball()
    remainder = compute_taylor_coefficients(expression, {name: ball}, name, _TAYLOR_LENGTH)[-1]
    if not remainder.is_finite():
        return NEGATIVE_INFINITY
    center = {name: ball.mid()}
    coefficients = compute_taylor_coefficients(expression, center, name, _TAYLOR_LENGTH - 1)
    step, total, slope = ball - ball.mid(), remainder, arb(0)
    for degree in reversed(range(_TAYLOR_LENGTH - 1)):
        total = total * step + coefficients[degree]
        slope = slope * step + (degree + 1) * [*coefficients, remainder][degree + 1]
    bound = Interval.around(total).low
    if slope >= 0 or slope <= 0:
        end = side.low if slope >= 0 else side.high
        return max(bound, enclose(expression, {name: Interval(end, end)}).low)
    return bound


def _bound_multivariate(expression: Expression, box: Box) -> tuple[arb, str]:
    names = [name for name, side in box.items() if side.low < side.high]
    if not names:
        return enclose(expression, box).low, ""
    center = {n: min(max(side.to_ball().mid(), side.low), side.high) for n, side in box.items()}
    try:
        over_box = compute_jet(expression, box, names, 2)
        at_center = compute_jet(
            expression, {n: Interval(x, x) for n, x in center.items()}, names, 1
        )
    except UndecidedError:
        return NEGATIVE_INFINITY, ""
    if over_box.gradient is None:
        return over_box.value.low, ""
    steps = [box[name].to_ball() - center[name] for name in names]
    slopes = _enclose_slopes(over_box, at_center, steps)
    # Where a slope keeps its sign, the least value is on a face.
    face = {
        name: Interval(*[box[name].low if slope.low >= 0 else box[name].high] * 2)
        for name, slope in zip(names, slopes, strict=True)
        if slope.low >= 0 or slope.high <= 0
    }
    if face:
        bound, name = _bound_multivariate(expression, {**box, **face})
        return max(bound, over_box.value.low), name
    losses = [
        abs(slope.to_ball() * step).upper() for slope, step in zip(slopes, steps, strict=True)
    ]
    loss = sum(losses, arb(0)).upper()
    if over_box.is_smooth and over_box.hessian is not None:
        loss = min(loss, _bound_quadratic_loss(at_center.gradient, over_box.hessian, steps))
    bound = max(Interval.around(at_center.value.low - loss).low, over_box.value.low)
    return bound, names[losses.index(max(losses))]


def _enclose_slopes(over_box: Jet, at_center: Jet, steps: list[arb]) -> list[Interval]:
    """The gradient over the box, intersected with its own mean-value form."""
    slopes = [Interval.around(slope) for slope in over_box.gradient.entries()]
    if not over_box.is_smooth or over_box.hessian is None:
        return slopes
    centered = at_center.gradient + over_box.hessian * arb_mat(len(steps), 1, steps)
    pairs = zip(slopes, map(Interval.around, centered.entries()), strict=True)
    return [Interval(max(a.low, b.low), min(a.high, b.high)) for a, b in pairs]


def _bound_quadratic_loss(gradient: arb_mat, hessian: arb_mat, steps: list[arb]) -> arb:
    """An upper bound on -(g'd + d'Hd/2) for d within `steps`."""
    radii, loss = [step.abs_upper() for step in steps], arb(0)
    for i, radius in enumerate(radii):
        slope, curvature = gradient[i, 0].abs_upper(), hessian[i, i].lower()
        if slope >= curvature * radius:
            loss += slope * radius - curvature * radius * radius / 2
        else:  # The vertex of the parabola bounds it everywhere.
            loss += slope * slope / (2 * curvature)
        loss += radius * sum((hessian[i, j].abs_upper() * radii[j] for j in range(i)), arb(0))
    return Interval.around(loss).high

"""The Kullback-Leibler divergence, which is undefined if infinite, and total variation."""

from typing import Any

from flint import fmpq

from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._distributions import Distribution, check_parameters
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._integrals import integrate
from ratecheck.evaluation._polynomials import OUTCOME
from ratecheck.evaluation._probability import MAX_SUPPORT_SIZE, average_function
from ratecheck.evaluation._series import sum_series
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UnsupportedError,
    is_finite,
    require,
    require_integer,
)
from ratecheck.expressions import Expression, call


def compute_divergence(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    """The value of KL or TV."""
    left, right = node.arguments
    parameters = [check_parameters(evaluator, x, point) for x in node.arguments]
    if left.head == right.head and (left is right or parameters[0] == parameters[1]):
        return ZERO
    if formula := _build_closed_form(evaluator, node, point):
        return evaluator.evaluate_finite(formula, point)
    if left.shape:
        raise UnsupportedError(f"no formula for {node!s:.60} is known")
    p, q = (Distribution.from_tree(evaluator, x, point) for x in node.arguments)
    if p.is_discrete != q.is_discrete:
        require(node.head == "TV", True)
        return ONE
    scope = {OUTCOME.name: ZERO}
    first, second = (x.build_density(OUTCOME, scope) for x in (p, q))
    if node.head == "TV":
        return 1 - _integrate_overlap(
            Body.prepare(evaluator, call("min", first, second), OUTCOME.name, scope), p, q
        )
    (low, high), (outer_low, outer_high) = p.support, q.support
    require(outer_low <= low and high <= outer_high, outer_low > low or high > outer_high)
    return average_function(evaluator, call("log", first) - call("log", second), p, scope)


def _build_closed_form(evaluator: Evaluator, node: Expression, point: Point) -> Expression | None:
    left, right = node.arguments
    if left.head != right.head:
        return None
    match node.head, left.head, left.arguments, right.arguments:
        case "TV", "Bernoulli", [p], [q]:
            return call("abs", p - q)
        case "KL", "Bernoulli", [p], [q]:
            return _build_relative_entropy(p, q) + _build_relative_entropy(1 - p, 1 - q)
        case "KL", "Poisson", [p], [q]:
            return _build_relative_entropy(p, q) - p + q
        case "KL", "Exponential", [p], [q]:
            return call("log", p / q) + q / p - 1
        case "KL", "Normal", [a, u], [b, v] if not left.shape:
            return (u / v - 1 - call("log", u / v) + (a - b) ** 2 / v) / 2
        case "KL", "Normal", [a, u], [b, v]:
            require(all(evaluator.evaluate_finite(call("det", x), point) > 0 for x in (u, v)))
            ratio, distance = call("inv", v) * u, call("dot", a - b, call("inv", v) * (a - b))
            return (
                call("trace", ratio) - a.shape[0] - call("log", call("det", ratio)) + distance
            ) / 2
        case "TV", "Normal", [a, u], [b, v] if (
            not left.shape and evaluator.evaluate(u - v, point) == 0
        ):
            return call("erf", call("abs", a - b) / call("sqrt", 8 * u))
    return None


def _build_relative_entropy(p: Expression, q: Expression) -> Expression:
    return call("xlogy", p, p) - call("xlogy", p, q)


def _integrate_overlap(body: Body, p: Distribution, q: Distribution) -> Any:
    """The sum or integral of the body over the intersection of two supports."""
    (low, high), (other_low, other_high) = p.support, q.support
    require((low <= other_low or low >= other_low) and (high <= other_high or high >= other_high))
    low, high = max(low, other_low), min(high, other_high)
    if not p.is_discrete:
        return ZERO if low >= high else integrate(body, low, high, allows_null_sets=True)
    if not is_finite(high):
        return sum_series(body, require_integer(low))
    if high - low > MAX_SUPPORT_SIZE:
        raise UnsupportedError(f"a finite distribution may have {MAX_SUPPORT_SIZE} values")
    values = range(require_integer(low), require_integer(high) + 1)
    return sum((body.evaluate(fmpq(k)) for k in values), ZERO)

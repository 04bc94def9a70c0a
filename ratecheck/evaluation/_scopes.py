"""Dispatch binders and probability operators to their methods."""

import math
from typing import Any

from flint import fmpq

from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._sums import accumulate_terms
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UndefinedError,
    UnsupportedError,
    require,
    require_integer,
)
from ratecheck.expressions import INFINITY, MINUS_INFINITY, PROBABILITY_OPERATORS, Expression
lazy from ratecheck.evaluation._bodies import Body, evaluate_endpoint
lazy from ratecheck.evaluation._divergences import compute_divergence
lazy from ratecheck.evaluation._extrema import compute_infimum
lazy from ratecheck.evaluation._integrals import integrate
lazy from ratecheck.evaluation._probability import evaluate_probability_operator
lazy from ratecheck.evaluation._series import sum_series

MAX_DERIVATIVE_ORDER = 100


def evaluate_scope(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    """The value of a binder or a probability operator."""
    try:
        if node.head in PROBABILITY_OPERATORS:
            return evaluate_probability_operator(evaluator, node, point)
        if node.head in ("KL", "TV"):
            return compute_divergence(evaluator, node, point)
        if node.head in ("sum", "product"):
            return _evaluate_sum(evaluator, node, point)
        return _evaluate_continuous_binder(evaluator, node, point)
    except UndefinedError as error:  # Name a subtree that the user wrote, not a rewritten one.
        raise error if error.node in node.walk() else UndefinedError(node) from None


def _evaluate_sum(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    term, bound, *ends = node.arguments
    first, last = (
        None if end is infinity else require_integer(evaluator.evaluate_finite(end, point))
        for end, infinity in zip(ends, (MINUS_INFINITY, INFINITY), strict=True)
    )
    if first is not None and last is not None:
        return accumulate_terms(evaluator, node, point, first, last)
    if node.shape:
        raise UnsupportedError(f"a series must have scalar terms, in {node!s:.60}")
    body, is_product = Body.prepare(evaluator, term, bound.name, point), node.head == "product"
    if first is not None:
        return sum_series(body, first, is_product=is_product)
    left = sum_series(body.change_variable(ZERO, -ONE), -(last or 0), is_product=is_product)
    if last is not None:
        return left
    right = sum_series(body, 1, is_product=is_product)
    return left * right if is_product else left + right


def _evaluate_continuous_binder(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    if node.head == "limit":
        raise UnsupportedError(f"cannot evaluate {node!s:.60} at a point")
    tree, bound, *outer = node.arguments
    first, second = (evaluate_endpoint(evaluator, x, point) for x in outer)
    if node.head == "integral" and not (first < second or first > second):
        require(first == second and outer[0] not in (INFINITY, MINUS_INFINITY))
        return ZERO
    body = Body.prepare(evaluator, -tree if node.head == "sup" else tree, bound.name, point)
    if node.head == "integral":
        return integrate(body, first, second)
    if node.head == "diff":
        return _compute_derivative(body, *(evaluator.evaluate_finite(x, point) for x in outer))
    return compute_infimum(body, first, second) * (-1 if node.head == "sup" else 1)


def _compute_derivative(body: Body, order: Any, position: Any) -> Any:
    n = require_integer(order)
    require(n >= 0, True)
    if n > MAX_DERIVATIVE_ORDER:
        raise UnsupportedError(f"a derivative may have order {MAX_DERIVATIVE_ORDER}, got {n}")
    value = body.evaluate(position)
    return body.compute_coefficients(position, n + 1)[n] * fmpq(math.factorial(n)) if n else value

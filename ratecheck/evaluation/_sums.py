"""Finite sums and products."""

from typing import Any

from flint import fmpq, fmpq_mat

from ratecheck.evaluation._arrays import check_size
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._values import (
    NAN,
    ONE,
    ZERO,
    Point,
    UnsupportedError,
    require,
    require_integer,
)
from ratecheck.expressions import Expression

MAX_TERMS = 1_000_000


def accumulate_terms(
    evaluator: Evaluator, node: Expression, point: Point, first: int, last: int
) -> Any:
    """The sum or product of the body of `node` from `first` to `last`.

    The latest result is kept and extended, so that nested prefix sums take linear time.
    """
    if last - first >= MAX_TERMS:
        raise UnsupportedError(f"a {node.head} may have {MAX_TERMS} terms, in {node!s:.60}")
    body, bound = node.arguments[:2]
    names = {*body.variables, *(x.name for x in body.random_variables)} - {bound.name}
    inputs = [point.get(name) for name in sorted(names)]
    key = (node.head, body, bound)
    cached_inputs, start, end, total = evaluator.cache.get(key, (inputs, first, last + 1, None))
    if (
        start != first
        or end > last
        or any(a is not b for a, b in zip(inputs, cached_inputs, strict=True))
    ):
        end, total = first - 1, _get_identity(evaluator, node, point)
    variables = dict(point)
    is_undecided = False
    for index in range(end + 1, last + 1):
        variables[bound.name] = fmpq(index)
        term = evaluator.evaluate(body, variables)
        is_undecided |= term is NAN
        if not is_undecided:
            total = evaluator.limit_size(total * term if node.head == "product" else total + term)
    require(not is_undecided)
    evaluator.cache[key] = inputs, first, max(last, first - 1), total
    return total


def _get_identity(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    if not node.shape:
        return ONE if node.head == "product" else ZERO
    return fmpq_mat(*evaluate_dimensions(evaluator, node, point))


def evaluate_dimensions(evaluator: Evaluator, node: Expression, point: Point) -> tuple[int, int]:
    """The numbers of rows and columns of a tree's value."""
    dimensions = [require_integer(evaluator.evaluate_finite(n, point)) for n in node.shape]
    row_count, column_count = [*dimensions, 1, 1][:2]
    require(min(row_count, column_count) >= 1, True)
    check_size(row_count, column_count)
    return row_count, column_count

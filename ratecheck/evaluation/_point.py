"""Values, signs and truth values at a point, and the one precision ladder."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import fmpq

from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._propositions import decide_atom, decide_connectives
from ratecheck.evaluation._values import (
    Point,
    UnsupportedError,
    get_sign,
    use_precision,
)
from ratecheck.expressions import Expression
from ratecheck.runtime.budget import Budget
lazy from ratecheck.evaluation._scopes import evaluate_scope

DEFAULT_MAX_BITS = 4096
_INITIAL_BITS = 128
_HIGHER_BITS = (512, 4096, 16_384, 65_536)
_MAX_EXTRA_BITS = 65_536


def evaluate(expression: Expression, point: Point, budget: Budget | None = None) -> Any:
    """The `Value` at the working precision: exact if rational arithmetic suffices, else a ball.

    A finite ball certifies that the expression is defined at the point, and NaN means undecided.
    Raises UndefinedError if it is certainly undefined, and UnsupportedError if no method applies.
    """
    if expression.sort != "value":
        raise UnsupportedError(f"{expression!s:.60} is a {expression.sort}, not a value")
    return _make_evaluator(budget).evaluate(expression, point)


def compute_sign(
    expression: Expression,
    point: Point,
    budget: Budget | None = None,
    *,
    max_bits: int = DEFAULT_MAX_BITS,
) -> int | None:
    """The certain sign of a scalar, or None if no precision up to `max_bits` decides it."""
    return _refine_precision(lambda: get_sign(evaluate(expression, point, budget)), point, max_bits)


def decide(
    proposition: Expression,
    point: Point,
    budget: Budget | None = None,
    *,
    max_bits: int = DEFAULT_MAX_BITS,
) -> bool | None:
    """The certain truth value of a proposition, or None.

    An operand that decides a connective guards the later ones, as in x > 0 and log(x) < 1. After
    an undecided operand, an undefined one leaves the result undecided.
    """

    def decide_by_refinement(atom: Expression) -> bool | None:
        return _refine_precision(
            lambda: decide_atom(_make_evaluator(budget), atom, point), point, max_bits
        )

    return decide_connectives(proposition, decide_by_refinement)


def _make_evaluator(budget: Budget | None) -> Evaluator:
    # The lambda defers the import of the binders until a tree has one.
    return Evaluator(budget or Budget(), lambda *arguments: evaluate_scope(*arguments))


def _refine_precision[T](compute: Callable[[], T | None], point: Point, max_bits: int) -> T | None:
    for bits in _iterate_precisions(point, max_bits):
        with use_precision(bits):
            if (result := compute()) is not None:
                return result
    return None


def _iterate_precisions(point: Point, max_bits: int) -> Iterator[int]:
    yield _INITIAL_BITS
    height = max((x.height_bits() for x in point.values() if isinstance(x, fmpq)), default=0)
    extra_bits = min(2 * height, _MAX_EXTRA_BITS)
    yield from (bits + extra_bits for bits in _HIGHER_BITS if bits <= max_bits)

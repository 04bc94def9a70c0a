"""Absolutely convergent series and infinite products, with an expansion of the tail."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._expansions import Tail
from ratecheck.evaluation._scales import is_divergent, sum_scale
from ratecheck.evaluation._values import (
    NAN,
    DomainError,
    UndecidedError,
    get_accuracy_goal,
    require,
)
from ratecheck.expressions import call

_TERM_COUNTS = [2**exponent for exponent in range(4, 19)]
_MAX_REFINING_TERMS = 2**12


def sum_series(body: Body, first: int, *, is_product: bool = False) -> Any:
    """The sum, or the product, of the body over the integers from `first` on."""
    goal = get_accuracy_goal()
    summand = replace(body, tree=call("log", body.tree)) if is_product else body
    partial, magnitude, result = arb(int(is_product)), arb(0), NAN
    start = first
    for count in _TERM_COUNTS:
        end = max(first, 0) + count
        require(end - first <= 2 * _TERM_COUNTS[-1])
        rest = NAN
        with suppress(UndecidedError):
            rest = _sum_tail(summand, end, is_product)
        # Without a bound on the tail, only the first terms are tried, as one may be undefined.
        if not rest.is_finite() and start != first:
            continue
        for index in range(start, end):
            term = body.evaluate(fmpq(index))
            partial = partial * term if is_product else partial + term
            magnitude += abs(term)
        require(partial.is_finite())
        start, result = end, partial * rest.exp() if is_product else partial + rest
        error = rest.rad() if is_product else rest.rad() / magnitude
        is_slow = count >= _MAX_REFINING_TERMS and error < 0.01
        if rest.is_finite() and (rest.is_exact() or error * 2**goal < 1 or is_slow):
            break
    return result


def _sum_tail(body: Body, start: int, is_product: bool) -> arb:
    tail = Tail(body.evaluator, arb(start), is_integer=True)
    expansion = body.expand(tail, 1)
    if expansion and is_divergent(expansion[0][1]):
        # A product whose logarithm diverges may still tend to 0.
        require(tail.collapse(expansion)[0] != 0 and not is_product)
        raise DomainError
    return sum((c * sum_scale(scale, tail.start) for c, scale in expansion), arb(0))

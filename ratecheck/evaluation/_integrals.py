"""Lebesgue integrals in one variable, by adaptive subdivision.

A piece on which the integrand is analytic is integrated by Taylor's theorem, a piece at a singular
or infinite endpoint by an expansion, and any other by an interval enclosure.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import arb

from ratecheck.evaluation._bodies import Body
from ratecheck.evaluation._bounds import get_split_point
from ratecheck.evaluation._expansions import Tail
from ratecheck.evaluation._intervals import Interval, enclose
from ratecheck.evaluation._propositions import is_defined_on_box
from ratecheck.evaluation._scales import integrate_scale, is_divergent, make_scale
from ratecheck.evaluation._values import (
    NAN,
    ONE,
    ZERO,
    DomainError,
    UndecidedError,
    get_accuracy_goal,
    is_finite,
    require,
)

_MAX_PIECES = 1500
_MAX_ROUNDS = 250
_MAX_UNBOUNDED_PIECES = 200
_ENDPOINT_RATIO = 16


def integrate(body: Body, low: Any, high: Any, *, allows_null_sets: bool = False) -> Any:
    """The integral between two endpoints, which may be infinite.

    The body must be defined between them, or if `allows_null_sets` almost everywhere there.
    """
    if low == high and is_finite(low):
        return ZERO
    if low > high:
        return -integrate(body, high, low, allows_null_sets=allows_null_sets)
    require(low < high)
    standard, whole, factor = body.standardize(low, high)
    return factor * _Integration(standard, whole, allows_null_sets, get_accuracy_goal()).run()


@dataclass
class _Integration:
    body: Body
    whole: Interval
    allows_null_sets: bool
    goal: int

    def run(self) -> arb:
        pieces = [(self.whole, self._enclose_piece(self.whole))]
        for _ in range(_MAX_ROUNDS):
            values = [value for _, value in pieces]
            self.body.evaluator.spend(10 * len(values))
            selected = self._select_pieces(values)
            if not selected or len(pieces) > _MAX_PIECES:
                break
            halves = [half for index in selected for half in self._split_piece(pieces[index][0])]
            pieces = [piece for index, piece in enumerate(pieces) if index not in selected]
            pieces += [(half, self._enclose_piece(half)) for half in halves]
        return sum((value for _, value in pieces), arb(0))

    def _select_pieces(self, values: list[arb]) -> set[int]:
        """The indices of the pieces with the largest errors, or none if the goal is reached."""
        unbounded = {index for index, value in enumerate(values) if not value.is_finite()}
        if unbounded:
            require(len(unbounded) <= _MAX_UNBOUNDED_PIECES)
            return unbounded
        magnitude = sum((abs(value.mid()) for value in values), arb(0))
        radii = [value.rad() for value in values]
        if sum(radii, arb(0)) * 2**self.goal <= magnitude:
            return set()
        threshold = (max(radii) / 64).mid()
        return {index for index, radius in enumerate(radii) if radius >= threshold}

    def _split_piece(self, side: Interval) -> tuple[Interval, Interval]:
        low, high = side
        cut = get_split_point(side)
        if side.is_bounded and high - low < 1 and (low.is_zero() or high == self.whole.high):
            step = (high - low) / _ENDPOINT_RATIO  # Expansions are costly, so approach quickly.
            cut = (low + step if low.is_zero() else high - step).mid()
        require(low < cut < high)
        return Interval(low, cut), Interval(cut, high)

    def _enclose_piece(self, side: Interval) -> arb:
        value = self._integrate_taylor(side) if side.is_bounded else NAN
        if value.rel_accuracy_bits() > 4 and value.is_finite():
            return value
        candidates = [value]
        if not value.is_finite():
            with suppress(UndecidedError):
                candidates.append(self._integrate_endpoint(side))
        if side.is_bounded:
            box = self.body.make_box(side)
            name = self.body.name if self.allows_null_sets else ""
            if value.is_finite() or is_defined_on_box(self.body.tree, box, name):
                candidates.append(enclose(self.body.tree, box).to_ball() * (side.high - side.low))
            else:
                self._check_interior_point(side)
        return min((x for x in candidates if x.is_finite()), key=arb.rad, default=NAN)

    def _check_interior_point(self, side: Interval) -> None:
        """Raise UndefinedError if the body is certainly undefined inside the piece."""
        width = side.high - side.low
        for fraction in (0.5, 0.25):
            spread = arb(0, 1 / 1024 if self.allows_null_sets else 0)
            self.body.evaluate(side.low + width * (fraction + spread))
        if not self.allows_null_sets and side.low > self.whole.low:
            self.body.evaluate(side.low)

    def _integrate_taylor(self, side: Interval) -> arb:
        order = 2 * (self.goal // 5) + 4
        remainder = self.body.compute_coefficients(side.to_ball(), order + 1)[-1]
        if not remainder.is_finite():
            return NAN
        center, radius = (side.low + side.high) / 2, (side.high - side.low) / 2
        coefficients = [*self.body.compute_coefficients(center, order), remainder]
        # Odd powers integrate to 0. The order is even, so the remainder's weight has one sign.
        terms = (coefficients[k] * radius ** (k + 1) / (k + 1) for k in range(0, order + 1, 2))
        return 2 * sum(terms, arb(0))

    def _integrate_endpoint(self, side: Interval) -> arb:
        """A piece that reaches infinity, or 0, or the upper endpoint, as an integral in t."""
        evaluator = self.body.evaluator
        if not side.is_bounded:
            tail = Tail(evaluator, side.low if side.low.is_finite() else -side.high)
            expansion = self.body.expand(tail, 1 if side.low.is_finite() else -1)
        else:
            is_left = side.low.is_zero()
            # In the interior, an expansion says nothing about the body at 0 itself.
            is_open = self.allows_null_sets or self.whole.low.is_zero()
            is_zero_end = is_open and (is_left or side.high.is_zero())
            require(is_zero_end or (side.high == self.whole.high and not is_left))
            tail = Tail(evaluator, 1 / (side.high - side.low))
            limit = ZERO if is_zero_end else ONE
            expansion = self.body.expand(tail, 1 if is_left else -1, limit)
            expansion = tail.multiply(expansion, [(ONE, make_scale(-2))])
        if expansion and expansion[0][0] != 0 and is_divergent(expansion[0][1]):
            require(tail.collapse(expansion)[0] != 0)
            raise DomainError
        return sum((c * integrate_scale(scale, tail.start) for c, scale in expansion), arb(0))

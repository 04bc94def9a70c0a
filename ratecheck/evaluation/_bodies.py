"""Turn the body of a binder into an elementary function of one variable."""

import functools
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._expansions import Expansion, Tail
from ratecheck.evaluation._intervals import NEGATIVE_INFINITY, POSITIVE_INFINITY, Interval
from ratecheck.evaluation._program import estimate_cost, is_scalar_operation
from ratecheck.evaluation._scales import make_scale
from ratecheck.evaluation._taylor import compute_taylor_coefficients
from ratecheck.evaluation._values import (
    Point,
    UnsupportedError,
    require_integer,
    to_fraction,
)
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Expression,
    call,
    make_fresh_variable,
    number,
    substitute,
    variable,
)

_MAX_LITERAL_BITS = 256
_MAX_UNROLLED_TERMS = 1000


def bind_value(point: dict[str, Any], value: Any) -> Expression:
    """A scalar as a tree: a literal for a short rational, or else a new variable of `point`."""
    if isinstance(value, fmpq) and value.height_bits() <= _MAX_LITERAL_BITS:
        return number(to_fraction(value))
    fresh = make_fresh_variable(f"${len(point)}_", point.keys())
    point[fresh.name] = value
    return fresh


def evaluate_endpoint(evaluator: Evaluator, endpoint: Expression, point: Point) -> Any:
    """The value of an endpoint, which may be an infinite ball."""
    if endpoint is INFINITY or endpoint is MINUS_INFINITY:
        return POSITIVE_INFINITY if endpoint is INFINITY else NEGATIVE_INFINITY
    return evaluator.evaluate_finite(endpoint, point)


@dataclass
class Body:
    """An elementary `tree` in the variable `name` and in the scalar `constants`."""

    evaluator: Evaluator
    tree: Expression
    name: str
    constants: dict[str, Any]

    @classmethod
    def prepare(cls, evaluator: Evaluator, tree: Expression, name: str, point: Point) -> Body:
        """Evaluate the subtrees that do not depend on `name`, and unroll finite sums."""
        constants: dict[str, Any] = {name: None}

        def visit_node(node: Expression, scope: Point) -> Expression:
            evaluator.spend(10)
            if name not in node.variables and node.sort == "value":
                return bind_value(constants, evaluator.evaluate_finite(node, scope))
            if node.head in ("sum", "product"):
                return unroll_binder(node, scope)
            is_condition = node.sort == "proposition" and not node.arguments[0].shape
            if not (node.head == "variable" or is_scalar_operation(node) or is_condition):
                raise UnsupportedError(f"{node!s:.60} is not elementary in the bound variable")
            return node.with_arguments(
                *(visit_node(argument, scope) for argument in node.arguments)
            )

        def unroll_binder(node: Expression, scope: Point) -> Expression:
            term, bound, *ends = node.arguments
            if bound.name == name or any(name in x.variables for x in ends):
                raise UnsupportedError(f"the range of {node!s:.60} depends on the bound variable")
            first, last = (require_integer(evaluator.evaluate_finite(x, scope)) for x in ends)
            if last - first >= _MAX_UNROLLED_TERMS:
                raise UnsupportedError(f"here, {node!s:.60} may have {_MAX_UNROLLED_TERMS} terms")
            terms = [
                visit_node(term, {**scope, bound.name: fmpq(k)}) for k in range(first, last + 1)
            ]
            return _join_terms("+" if node.head == "sum" else "*", terms)

        elementary = visit_node(tree, point)
        del constants[name]
        return cls(evaluator, elementary, name, constants)

    def change_variable(self, offset: Any, factor: Any) -> Body:
        """The function of u that is this one at offset + factor*u."""
        constants = {**self.constants, self.name: None}
        value = variable(self.name)
        value = value if factor == 1 else bind_value(constants, factor) * value
        value = value if offset == 0 else bind_value(constants, offset) + value
        del constants[self.name]
        return Body(self.evaluator, substitute(self.tree, {self.name: value}), self.name, constants)

    def standardize(self, low: Any, high: Any) -> tuple[Body, Interval, Any]:
        """For low < high: this function on [0, 1], [0, oo) or the reals, and the stretch factor."""
        one = fmpq(1)
        if low == NEGATIVE_INFINITY and high == POSITIVE_INFINITY:
            return self, Interval(low, high), one
        if low == NEGATIVE_INFINITY or high == POSITIVE_INFINITY:
            offset, factor = (low, one) if high == POSITIVE_INFINITY else (high, -one)
            return self.change_variable(offset, factor), Interval(arb(0), POSITIVE_INFINITY), one
        return self.change_variable(low, high - low), Interval(arb(0), arb(1)), high - low

    def evaluate(self, value: Any) -> Any:
        """The value at a rational or on a ball."""
        return self.evaluator.evaluate(self.tree, {**self.constants, self.name: value})

    def make_box(self, side: Interval) -> dict[str, Interval]:
        """The box of the constants and of the variable, and count the work of an enclosure."""
        self.evaluator.spend(8 * estimate_cost(self.tree))
        return {**self._constant_box, self.name: side}

    @functools.cached_property
    def _constant_box(self) -> dict[str, Interval]:
        return {name: Interval.around(value) for name, value in self.constants.items()}

    def compute_coefficients(self, value: Any, length: int) -> list[arb]:
        """Taylor coefficients at a rational or on a ball."""
        self.evaluator.spend(estimate_cost(self.tree) * (4 + length * length / 30))
        point = {**self.constants, self.name: value}
        return compute_taylor_coefficients(self.tree, point, self.name, length)

    def expand(self, tail: Tail, sign: int, limit: Any = None) -> Expansion:
        """The expansion at sign*t, or with a finite `limit` at limit + sign/t."""
        value = [(fmpq(sign), make_scale(1 if limit is None else -1))]
        value += [] if limit is None else [(limit, make_scale())]
        return tail.expand(self.tree, self.constants, self.name, value)


def _join_terms(head: str, terms: list[Expression]) -> Expression:
    """A balanced tree, since the height of a tree is limited."""
    if len(terms) <= 1:
        return terms[0] if terms else number(int(head == "*"))
    half = len(terms) // 2
    return call(head, _join_terms(head, terms[:half]), _join_terms(head, terms[half:]))

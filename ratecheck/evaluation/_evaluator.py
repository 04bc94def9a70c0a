"""Run the compiled program of a tree at a point."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from flint import arb, arb_mat, ctx, fmpq

from ratecheck.evaluation._program import (
    SCOPES,
    compile_steps,
    estimate_cost,
    is_scalar_operation,
    lower_node,
)
from ratecheck.evaluation._scalars import CONSTANTS, OPERATIONS
from ratecheck.evaluation._values import (
    MAX_EXACT_BITS,
    NAN,
    ZERO,
    DomainError,
    Point,
    UndecidedError,
    UndefinedError,
    UnsupportedError,
    is_finite,
    require,
    to_rational,
)
from ratecheck.expressions import Expression
from ratecheck.runtime.budget import Budget
lazy from ratecheck.evaluation._arrays import apply_array_operation, check_shape

type _Instruction = tuple[Expression, Callable[..., Any], tuple[int, ...]]

_LARGE_RATIONAL_BITS = 2000
# The first two slots of a program's values hold the evaluator and the point.
_EVALUATOR, _POINT, _FIRST_STEP = 0, 1, 2


@dataclass
class Evaluator:
    """One evaluation at one precision. `evaluate_scope` evaluates binders and expectations."""

    budget: Budget
    evaluate_scope: Callable[[Evaluator, Expression, Point], Any]
    cache: dict[Any, Any] = field(default_factory=dict)

    def evaluate(self, expression: Expression, point: Point) -> Any:
        """The value, or NaN if that of any subtree is undecided."""
        program, cost = _compile_program(expression)
        self.spend(cost)
        values: list[Any] = [self, point]
        is_undecided = False
        for node, operation, indices in program:
            arguments = [values[index] for index in indices]
            try:
                # Later steps still run, since one of them may be certainly undefined.
                require(not (is_undecided and any(x is NAN for x in arguments)))
                value = operation(*arguments)
                if type(value) is fmpq:
                    if value.height_bits() > _LARGE_RATIONAL_BITS:
                        value = self.limit_size(value)
                elif isinstance(value, arb | arb_mat) and not is_finite(value):
                    raise UndecidedError
            except UndecidedError:
                value, is_undecided = NAN, True
            except DomainError:
                raise UndefinedError(_find_source(expression, node)) from None
            values.append(value)
        return values[-1]

    def evaluate_finite(self, expression: Expression, point: Point) -> Any:
        """As `evaluate`, but raises UndecidedError in place of NaN."""
        value = self.evaluate(expression, point)
        require(value is not NAN)
        return value

    def spend(self, operation_count: float) -> None:
        """Count operations on balls at the working precision."""
        self.budget.spend(operation_count * (1 + (ctx.prec / 400) ** 1.5) / 6)

    def limit_size(self, value: Any) -> Any:
        """Count the work on a large rational, and round one that is too large to a ball."""
        if not isinstance(value, fmpq):
            return value
        bits = value.height_bits()
        self.budget.spend((bits / _LARGE_RATIONAL_BITS) ** 1.3)
        return arb(value) if bits > MAX_EXACT_BITS else value


@functools.lru_cache(maxsize=4096)
def _find_source(expression: Expression, step: Expression) -> Expression:
    """The least subtree, as the user wrote it, whose definition gave rise to a step."""
    for node in expression.walk(enter_binders=False):
        is_expanded = lower_node(node, OPERATIONS) is not node
        if node is step or (is_expanded and step in (x for x, _, _ in _compile_program(node)[0])):
            return node
    return step


@functools.lru_cache(maxsize=4096)
def _compile_program(expression: Expression) -> tuple[list[_Instruction], int]:
    program = []
    for node, indices in compile_steps(expression, lambda x: lower_node(x, OPERATIONS)):
        slots = tuple(index + _FIRST_STEP for index in indices)
        program.append((node, *_compile_step(node, slots)))
    return program, estimate_cost(expression)


def _compile_step(
    node: Expression, slots: tuple[int, ...]
) -> tuple[Callable[..., Any], tuple[int, ...]]:
    if node.rational is not None:
        literal = to_rational(node.rational)
        return lambda: literal, ()
    if node.head == "constant":
        return CONSTANTS[node.name], ()
    if node.head in ("variable", "random"):
        return functools.partial(_load_variable, node), (_EVALUATOR, _POINT)
    if node.head in SCOPES:
        return lambda self, point: self.evaluate_scope(self, node, point), (_EVALUATOR, _POINT)
    if node.head == "polygamma" and node.arguments[0].rational is None:
        return lambda: require(False, True), ()
    if is_scalar_operation(node):
        is_zero = node.head == "-" and slots[0] == slots[1]
        return (lambda *_: ZERO) if is_zero else OPERATIONS[node.head], slots
    if node.head == "eye" or any(argument.shape for argument in node.arguments):
        return lambda self, *xs: apply_array_operation(node, self.budget, *xs), (_EVALUATOR, *slots)
    raise UnsupportedError(f"cannot evaluate {node!s:.60} as a real number")


def _load_variable(node: Expression, evaluator: Evaluator, point: Point) -> Any:
    if node.name not in point:
        raise UnsupportedError(f"{node.name} has no value at this point")
    value = point[node.name]
    if node.shape:
        known = [n if n.variables <= point.keys() else None for n in node.shape]
        check_shape(node, value, [n and evaluator.evaluate_finite(n, point) for n in known])
        return value
    return value if isinstance(value, fmpq | arb) else fmpq(value)

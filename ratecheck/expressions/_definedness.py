"""What must hold for a node to have a value, given that its arguments have one."""

import functools

from ratecheck.expressions._distributions import get_parameter_constraints
from ratecheck.expressions._functions import Alternatives, get_function
from ratecheck.expressions._tree import Expression, call

_TOTAL = frozenset(
    {"number", "constant", "+", "-", "*", "negate", "==", "!=", "integer", "and", "or"}
    | {"dot", "mean", "outer", "transpose", "trace", "det", "TV"}
)


@functools.lru_cache(maxsize=8192)
def get_requirements(node: Expression) -> Alternatives | None:
    """Alternatives, of which one holds exactly where the node is defined.

    None means that no condition on the arguments decides it, as for a binder or an expectation.
    A condition is defined if the arguments are, and if the conditions before it hold.
    """
    head, arguments = node.head, node.arguments
    if function := get_function(node):
        return function.domain(*arguments)
    if head in _TOTAL or (head in ("min", "max") and len(arguments) == 1):
        return [[]]
    if node.sort == "distribution":
        return [get_parameter_constraints(node)]
    if head == "/":
        return [[call("!=", arguments[1], 0)]]
    if head == "^":
        return _get_power_requirements(*arguments)
    if head in ("<", "<=", ">", ">="):
        return [[_is_symmetric(side) for side in arguments if side.shape]]
    return _get_array_requirements(node)


def _get_power_requirements(base: Expression, exponent: Expression) -> Alternatives:
    """0^0 is 1, and a negative base or a matrix needs an integer exponent."""
    is_integer, value = call("integer", exponent), exponent.rational
    if base.shape:
        return [[is_integer, exponent >= 0], [is_integer, call("!=", call("det", base), 0)]]
    if value is None:
        return [
            [base > 0],
            [base >= 0, exponent >= 0],
            [is_integer, call("!=", base, 0)],
            [is_integer, exponent >= 0],
        ]
    if value.denominator == 1:
        return [[]] if value >= 0 else [[call("!=", base, 0)]]
    return [[base >= 0]] if value > 0 else [[base > 0]]


def _get_array_requirements(node: Expression) -> Alternatives | None:
    match node.head, node.arguments:
        case ("variable" | "eye", dimensions) | ("random", [_, *dimensions]):
            return [[rule for n in dimensions for rule in (call("integer", n), n >= 1)]]
        case "index", [array, *indices]:
            pairs = zip(indices, array.shape, strict=True)
            return [[rule for i, n in pairs for rule in (call("integer", i), i >= 1, i <= n)]]
        case "norm", [_, *exponents]:
            return [[p >= 1 for p in exponents]]
        case "inv", [matrix]:
            return [[call("!=", call("det", matrix), 0)]]
        case "lambda_max" | "lambda_min" | "eigenvalues", [matrix]:
            return [[_is_symmetric(matrix)]]
    return None


def _is_symmetric(matrix: Expression) -> Expression:
    return call("==", call("transpose", matrix), matrix)

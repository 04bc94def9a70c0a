"""An extremum over an interval with an open end, as a tree, whose finite ends are closed."""

from ratecheck.errors import InputError
from ratecheck.expressions import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    PROBABILITY_OPERATORS,
    Expression,
    Range,
    call,
    get_requirements,
    number,
    substitute,
    variable,
)
from ratecheck.parsing._limits import estimate_value

# An integral or a mean may jump although its body is continuous, as that of t*exp(-t*x) at t = 0.
_DISCONTINUOUS_HEADS = BINDERS | PROBABILITY_OPERATORS | {"floor", "ceil", "KL", "TV"}
_MIN_BASE = 1e-6


def build_extremum(head: str, body: Expression, name: str, bounds: Range) -> Expression:
    """The "sup" or "inf" of `body` over `bounds`.

    Closing an end changes nothing if `body` is continuous there. Otherwise a change of variable,
    such as s = exp(t) for s > 0, moves the open end to infinity.
    """
    x, low, high = variable(name), bounds.low, bounds.high
    ends = [(low, bounds.low_closed), (high, bounds.high_closed)]
    open_ends = [
        end for end, is_closed in ends if not (is_closed or end in (INFINITY, MINUS_INFINITY))
    ]
    if not any(_is_singular(node, name, end) for end in open_ends for node in body.walk()):
        return call(head, body, x, low, high)
    first, last = low.rational, high.rational
    is_ordered = first is not None and last is not None and first < last
    is_ray = low is MINUS_INFINITY or high is INFINITY
    if not (is_ray or is_ordered) or name in low.variables | high.variables:
        raise InputError(f"the range of {name} in this extremum must include its endpoints")
    start = number(0) if not is_ray and len(open_ends) == 1 else None
    if is_ray:
        point = high - call("exp", x) if low is MINUS_INFINITY else low + call("exp", x)
        point = call("exp", x) if low.rational == 0 else point
    elif start is None:
        point = low + (high - low) / (1 + call("exp", x))
    else:
        closed_end = low if bounds.low_closed else high
        point = open_ends[0] + (closed_end - open_ends[0]) * call("exp", -x)
    return call(head, substitute(body, {name: point}), x, start or MINUS_INFINITY, INFINITY)


def _is_singular(node: Expression, name: str, end: Expression) -> bool:
    """Whether `node` may jump in `name`, as 0^x does at 0, or meets its domain's edge at `end`."""
    if name not in node.variables:
        return False
    if node.head in _DISCONTINUOUS_HEADS:
        return True
    if node.head == "^" and name in node.arguments[1].variables:
        base = node.arguments[0]
        is_nonzero = abs(estimate_value(substitute(base, {name: end}))) > _MIN_BASE
        if not (is_nonzero or base is variable(name)):
            return True
    conditions = (x for alternative in get_requirements(node) or [] for x in alternative)
    return any(
        _is_equal_at(x.arguments[0], x.arguments[1], name, end)
        for x in conditions
        if x.head in ("<", ">", "!=")
    )


def _is_equal_at(left: Expression, right: Expression, name: str, end: Expression) -> bool:
    """Whether the form of the two sides shows them to be equal where `name` is `end`."""
    if substitute(left, {name: end}) is substitute(right, {name: end}):
        return True
    if right.rational != 0:
        return False
    if left.head == "-":
        return _is_equal_at(left.arguments[0], left.arguments[1], name, end)
    factors = left.arguments[: 2 if left.head == "*" else 1]
    has_factors = left.head in ("*", "/", "^", "negate", "sqrt", "abs", "sin", "sinh")
    return has_factors and any(_is_equal_at(factor, right, name, end) for factor in factors)

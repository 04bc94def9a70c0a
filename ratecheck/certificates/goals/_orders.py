"""Relations with order symbols, such as f == g + O(h) or f <= exp(-(1 - o(1))*g).

For all functions of the orders on the left, some functions of the orders on the right make the
relation true. It is solved for one of the latter, whose order is then read from its series.
"""

import itertools
from typing import Literal, NamedTuple

from ratecheck.certificates.goals._germs import Germs, UndefinedOnPathError
from ratecheck.certificates.goals._motions import list_orders
from ratecheck.certificates.series import SLOW_DEPTH
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.expressions import ORDERS, Expression, expand_definition, number, variable

type Member = Literal[-1, 0, 1] | None
"""A function of each order: None for an arbitrary one, or else one with this sign if possible."""

# The limit of the ratio to the argument, as a sign that is doubled if the limit is infinite.
_LIMIT_CLASSES = {"o": {0}, "O": {-1, 0, 1}, "Theta": {1}, "Omega": {1, 2}, "omega": {2}}
_DIRECTIONS = {"==": 0, "<": 1, "<=": 1, ">": -1, ">=": -1}
# A member on the left is chosen first, so an arbitrary o(1) on the right may tend to 0 more slowly.
_MEMBER_DEPTH = SLOW_DEPTH * 3 // 4


class OrderConstraint(NamedTuple):
    """The order symbol must equal `value`, or be above it (direction 1) or below it (-1).

    That suffices for the relation, and may also be necessary.
    """

    symbol: Expression
    value: Term
    direction: int
    is_necessary: bool


def decide_order(
    germs: Germs, relation: Expression, member: Member
) -> tuple[bool, OrderConstraint]:
    """Whether the relation holds for this member of each order on the left, and what decided it."""
    (left, right), direction = relation.arguments, _DIRECTIONS.get(relation.head)
    symbols = list_orders(right)
    if direction is None or any(x.arguments[0].is_asymptotic for x in list_orders(relation)):
        raise NotApplicableError("an order symbol is understood after ==, <= or >=, and not nested")
    is_signed = bool(direction) or right.head not in ORDERS
    if left.head == "Theta" and not direction and is_signed:
        # It may have either sign, so it is covered by O and has the members with sign 1.
        left = left if member == 1 else Expression("O", left.arguments)
        member = member if member == 1 else None
    depth = SLOW_DEPTH if member is None else _MEMBER_DEPTH
    value = germs.evaluate(_replace_orders(germs, left, member, depth))
    failure = NotApplicableError("no single one of the order symbols covers the difference")
    choices: list[Member] = [0, None] if len(symbols) > 1 else [0]
    for others, index in itertools.product(choices, range(len(symbols))):
        try:
            side = _replace_orders(germs, right, others, SLOW_DEPTH, index)
            constraint = _isolate_symbol(germs, OrderConstraint(side, value, direction, True))
            holds = _is_constraint_satisfiable(germs, constraint, is_signed)
        except NotApplicableError as error:
            if len(symbols) == 1:
                raise
            failure = failure if isinstance(error, UndefinedOnPathError) else error
            continue
        if holds or (constraint.is_necessary and (others is None or len(symbols) == 1)):
            return holds, constraint
    raise failure


def _replace_orders(
    germs: Germs, side: Expression, member: Member, depth: int, kept: int = -1
) -> Expression:
    """Replace each occurrence of an order symbol by a variable, except that with index `kept`."""
    indices = itertools.count()

    def visit_node(node: Expression) -> Expression:
        if not node.is_asymptotic or node.head == "limit":
            return node
        if node.head not in ORDERS:
            return node.with_arguments(*map(visit_node, node.arguments))
        if next(indices) == kept:
            return node
        multiplier = _make_multiplier(germs, node.head, member, depth)
        placeholder = variable(multiplier.atoms[0].name)
        germs.terms[placeholder] = multiplier * germs.evaluate(node.arguments[0])
        return placeholder

    return visit_node(side)


def _make_multiplier(germs: Germs, kind: str, member: Member, depth: int) -> Term:
    """A new variable for the ratio of a function of this order to the symbol's argument."""
    arithmetic, has_zero = germs.expansion.arithmetic, 0 in _LIMIT_CLASSES[kind]
    monomial = arithmetic.scale.make_base(depth, {"o": -1, "omega": 1}.get(kind, 0))
    value: Term | int
    if member is not None:
        value = member if has_zero else 1
    elif 2 in _LIMIT_CLASSES[kind]:
        raise NotApplicableError(f"{kind} is understood alone on the right only")
    else:
        unknown = arithmetic.coefficients.make_unknown()
        value = unknown if has_zero else arithmetic.normalizer.exp(unknown)
    return germs.expansion.bind_variable(arithmetic.make_series(value, monomial))


def _isolate_symbol(germs: Germs, constraint: OrderConstraint) -> OrderConstraint:
    """Undo the operations that lead from the symbol to the side, outermost first."""
    side, value, direction, is_necessary = constraint
    if side.head in ORDERS:
        return constraint
    side, normalizer = expand_definition(side), germs.expansion.normalizer
    indices = [index for index, part in enumerate(side.arguments) if list_orders(part)]
    if len(indices) != 1 or len(side.arguments) > 2:
        raise NotApplicableError("the order symbol cannot be isolated")
    index, inner = indices[0], side.arguments[indices[0]]
    other = germs.evaluate(side.arguments[1 - index] if side.arguments[1:] else number(0))
    match side.head, index:
        case "+", _:
            value -= other
        case "-", 0:
            value += other
        case "-" | "negate", _:
            value, direction = other - value, -direction
        case ("*", _) | ("/", 0):
            direction *= _require_sign(germs, other)
            value = value / other if side.head == "*" else value * other
        case "/", 1 if not direction and _require_sign(germs, other) * _require_sign(germs, value):
            value = other / value
        case "exp", _:
            value = _take_log(germs, value)
        case "log", _ if not direction:
            value = normalizer.exp(value)
        case "^", 1:
            direction *= _require_sign(germs, _take_log(germs, other))
            value = _take_log(germs, value) / _take_log(germs, other)
        case "^", 0 if not direction and _require_sign(germs, other):
            is_necessary &= _has_positive_base(inner, other)
            value = normalizer.exp(_take_log(germs, value) / other)
        case _:
            raise NotApplicableError(f"an order symbol inside {side.head} cannot be isolated")
    return _isolate_symbol(germs, OrderConstraint(inner, value, direction, is_necessary))


def _has_positive_base(base: Expression, exponent: Term) -> bool:
    """Whether a positive power has a positive base, as in sqrt(O(n)) and (2 + o(1))^n."""
    if exponent.rational is not None and (exponent.rational / 2).q != 1:
        return True
    center, rest = base.arguments[0], base.arguments[-1]
    is_small = rest.head == "o" and rest.arguments[0].rational == 1
    return base.head in ("+", "-") and is_small and (center.rational or 0) > 0


def _require_sign(germs: Germs, term: Term) -> int:
    if sign := germs.expansion.get_sign(term):
        return sign
    raise NotApplicableError("the order symbol cannot be isolated, since a divisor is 0")


def _take_log(germs: Germs, term: Term) -> Term:
    if germs.expansion.get_sign(term) <= 0:
        raise NotApplicableError("the order symbol cannot be isolated: a power is not positive")
    return germs.expansion.normalizer.log(term)


def _is_constraint_satisfiable(germs: Germs, constraint: OrderConstraint, is_signed: bool) -> bool:
    """Whether a function of the symbol's order meets the constraint."""
    scale, arithmetic = germs.evaluate(constraint.symbol.arguments[0]), germs.expansion.arithmetic
    direction = constraint.direction * _require_sign(germs, scale)
    allowed = _LIMIT_CLASSES[constraint.symbol.head]
    if not is_signed:
        allowed = allowed | {-x for x in allowed}
    if direction:
        allowed = {k for k in range(-2, 3) if any((x - k) * direction >= 0 for x in allowed)}
    if len(allowed) == 5:
        return True
    ratio = germs.expansion.expand(constraint.value / scale)
    is_uniform = len({k in allowed for k in (-1, 0, 1)}) == 1
    if is_uniform and (not ratio.order or arithmetic.scale.get_growth(ratio.order) <= 0):
        return 0 in allowed
    limit = arithmetic.get_limit(ratio)
    if not isinstance(limit, Term):
        return (2 if limit > 0 else -2) in allowed
    return (0 if is_uniform else arithmetic.coefficients.require_sign(limit)) in allowed

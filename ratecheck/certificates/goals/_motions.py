"""Which variables of an asymptotic problem move and how, and which are parameters."""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ratecheck.errors import InputError
from ratecheck.expressions import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    ORDERS,
    Approach,
    Expression,
    Problem,
    call,
    get_conjuncts,
)

_COUNTER_NAMES = ("n", "m", "k", "N")


class Motion(NamedTuple):
    """An approach through the integers or the reals, at the points where the `bounds` hold."""

    approach: Approach
    is_integer: bool
    bounds: tuple[Expression, ...]


class Motions(NamedTuple):
    """The motion of each approach, and the `hypotheses` of the domain on the other variables."""

    by_approach: Mapping[Approach, Motion]
    parameters: tuple[str, ...]
    hypotheses: tuple[Expression, ...]


def get_limit_approach(limit: Expression) -> Approach:
    """The approach of a limit node."""
    _, moving, point = limit.arguments
    return Approach(moving, point, "" if is_infinite(point) else limit.name)


def is_infinite(node: Expression) -> bool:
    return node is INFINITY or node is MINUS_INFINITY


def iterate_outside_limits(node: Expression) -> Iterator[Expression]:
    """Each occurrence of a limit or an order symbol that is not inside a limit."""
    if node.head == "limit" or node.head in ORDERS:
        yield node
    for argument in node.arguments if node.is_asymptotic and node.head != "limit" else ():
        yield from iterate_outside_limits(argument)


def list_orders(node: Expression) -> list[Expression]:
    """Each occurrence of an order symbol outside limits."""
    return [part for part in iterate_outside_limits(node) if part.head in ORDERS]


def _list_limits(problem: Problem) -> list[Expression]:
    statements = problem.statement, *problem.premises
    return [x for part in statements for x in iterate_outside_limits(part) if x.head == "limit"]


def _list_approaches(problem: Problem) -> list[Approach]:
    return [*filter(None, [problem.approach]), *map(get_limit_approach, _list_limits(problem))]


def list_integer_flags(problem: Problem) -> list[bool]:
    """For each approach, in order of occurrence, whether it is through the integers."""
    return [_is_integer_approach(approach, problem) for approach in _list_approaches(problem)]


@functools.lru_cache(maxsize=256)
def analyze_motions(problem: Problem) -> Motions:
    """Check that the parts of the problem fit together. Raises InputError."""
    statements, domain = (problem.statement, *problem.premises), problem.domain
    limits, approaches = _list_limits(problem), _list_approaches(problem)
    moving = {approach.variable.name for approach in approaches}
    fixed = frozenset().union(*(part.variables for part in statements))
    fixed -= {problem.approach.variable.name} if problem.approach else set()
    fixed = fixed.union(*(x.variables for x in limits), *(x.point.variables for x in approaches))
    for limit in limits:
        if limit.arguments[0].is_asymptotic or limit.arguments[2].is_asymptotic:
            raise InputError(f"a limit or an order inside a limit is not a number: {limit!s:.60}")
    if both := sorted(fixed & moving):
        raise InputError(f"{both[0]} moves in one place and is held fixed in another")
    for relation in (part for statement in statements for part in get_conjuncts(statement)):
        _check_relation(relation, problem.approach)
    motions = {approach: _make_motion(approach, problem, moving) for approach in approaches}
    bounds = {bound for motion in motions.values() for bound in motion.bounds}
    bounds |= {call("integer", approach.variable) for approach in approaches}
    hypotheses = tuple(part for part in domain.hypotheses if part not in bounds)
    for part in hypotheses:
        if tied := sorted(part.variables & moving):
            raise InputError(
                f"parameters stay fixed while {tied[0]} moves, unlike in {part!s:.60}: give each"
                f" a range without {tied[0]}, and {tied[0]} its own, which may mention them"
            )
    return Motions(motions, tuple(name for name in domain.ranges if name not in moving), hypotheses)


def _check_relation(relation: Expression, approach: Approach | None) -> None:
    left, right = relation.arguments[0], relation.arguments[-1]
    if list_orders(left) and not list_orders(right):
        raise InputError(
            f"an order symbol belongs on the right, as in f == O(g), got {relation!s:.60}"
        )
    if relation.head == "->" and approach and approach.variable.name in right.variables:
        raise InputError(f"a limit cannot depend on {approach.variable}: for equal growth write ~")


def _is_integer_approach(approach: Approach, problem: Problem) -> bool:
    x, domain = approach.variable, problem.domain
    is_integer = call("integer", x) in domain.hypotheses
    if is_infinite(approach.point):
        scopes = _list_scopes(approach, problem)
        is_counter = x.name in _COUNTER_NAMES or all(_is_sum_endpoint(x, s) for s in scopes)
        is_integer |= is_counter and x.name not in domain.ranges
        is_integer |= all(_is_alternating(x, scope) for scope in scopes)
    return is_integer


def _make_motion(approach: Approach, problem: Problem, moving: set[str]) -> Motion:
    x, domain = approach.variable, problem.domain
    is_integer = _is_integer_approach(approach, problem)
    if is_integer and not is_infinite(approach.point):
        raise InputError(f"{x} is an integer, so it cannot tend to {approach.point}")
    own = domain.ranges[x.name].get_bounds(x, x) if x.name in domain.ranges else ()
    bounds = [part for part in own if part.variables & moving == {x.name}]
    bounds += [part for part in domain.hypotheses if part.variables == {x.name}]
    unique = dict.fromkeys(part for part in bounds if part is not call("integer", x))
    return Motion(approach, is_integer, tuple(unique))


def _list_scopes(approach: Approach, problem: Problem) -> list[Expression]:
    """The trees in which the variable moves by this approach. There is at least one."""
    statements = problem.statement, *problem.premises
    scopes = [y.arguments[0] for y in _list_limits(problem) if get_limit_approach(y) == approach]
    whole = call("and", *statements) if problem.premises else problem.statement
    return scopes + [whole] * (approach == problem.approach)


def _is_sum_endpoint(x: Expression, scope: Expression) -> bool:
    """Whether the variable is an endpoint of an outermost sum or product."""
    nodes = scope.walk(enter_binders=False)
    return any(node.head in ("sum", "product") and x in node.arguments[2:] for node in nodes)


def _list_uses(x: Expression, statement: Expression) -> set[Expression]:
    """The subtrees in which x is the moving variable, and not that of a binder."""
    stack, uses = [statement], set[Expression]()
    while stack:
        if (node := stack.pop()) not in uses:
            uses.add(node)
            is_shadowed = node.head in BINDERS and node.arguments[1] is x
            stack += node.arguments[2:] if is_shadowed else node.arguments
    return uses


def _is_alternating(x: Expression, statement: Expression) -> bool:
    """Whether a power such as (-1)^(x + 1) has a value at integers only."""

    def is_shifted(node: Expression) -> bool:
        others = [part.rational for part in node.arguments if part is not x]
        is_integer = len(others) == 1 and others[0] is not None and others[0].denominator == 1
        return node is x or (node.head in ("+", "-") and is_integer)

    powers = (node.arguments for node in _list_uses(x, statement) if node.head == "^")
    return any((base.rational or 0) < 0 and is_shifted(exponent) for base, exponent in powers)

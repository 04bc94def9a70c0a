"""Parsed conditions: those that declarations imply, and bounds as the ranges of declarations."""

from collections.abc import Iterable
from dataclasses import replace

from ratecheck.expressions import Declaration, Expression, call

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def find_implied_bounds(declarations: Iterable[Declaration]) -> dict[Expression, list[Expression]]:
    """The range that a variable has as a dimension or as the parameter of a distribution."""
    bounds: dict[Expression, list[Expression]] = {}
    for entry in declarations:
        for dimension in entry.variable.shape:
            bounds[dimension] = [dimension >= 1]
        distribution = entry.variable.arguments[0] if entry.variable.head == "random" else None
        if distribution is None or distribution.shape or distribution.head == "Uniform":
            continue
        for index, parameter in enumerate(distribution.arguments):
            x = parameter.arguments[0] if parameter.head == "^" else parameter
            if distribution.head in ("Normal", "Laplace") and index == 0:
                bounds.setdefault(x, [])
            elif distribution.head in ("Bernoulli", "Geometric") or (distribution.head, index) == (
                "Binomial",
                1,
            ):
                bounds.setdefault(x, [x > 0, x < 1])
            else:
                bounds.setdefault(x, [x >= 1 if distribution.head == "Binomial" else x > 0])
    return bounds


def drop_implied_bounds(conditions: list[Expression]) -> list[Expression]:
    """Keep the tightest rational bound on each side of each term, and one of a < b and b > a."""
    groups: dict[object, list[Expression]] = {}
    for condition in conditions:
        key: object = condition
        if condition.head in _MIRRORED:
            left, right = condition.arguments
            if right.rational is not None:
                key = left, condition.head[0]
            elif (mirror := call(_MIRRORED[condition.head], right, left)) in groups:
                key = mirror
        groups.setdefault(key, []).append(condition)
    return [max(group, key=_get_bound_strength) for group in groups.values()]


def _get_bound_strength(bound: Expression) -> tuple[object, bool]:
    value = bound.arguments[-1].rational or 0
    return value if bound.head[0] == ">" else -value, "=" not in bound.head


def absorb_entry_bounds(
    declarations: list[Declaration], conditions: list[Expression]
) -> tuple[list[Declaration], list[Expression]]:
    """Make a condition such as `min(x) > 0` the range of the entries of the vector x."""
    entries = {entry.variable: entry for entry in declarations}
    remaining = []
    for condition in conditions:
        term, endpoint = condition.arguments[0], condition.arguments[-1]
        is_bound = (term.head, condition.head[0]) in (("min", ">"), ("max", "<"))
        entry = entries.get(term.arguments[0]) if is_bound and len(term.arguments) == 1 else None
        if entry is None or entry.structure or endpoint.variables:
            remaining.append(condition)
            continue
        is_closed = "=" in condition.head
        if term.head == "min":
            bounds = replace(entry.range, low=endpoint, low_closed=is_closed)
        else:
            bounds = replace(entry.range, high=endpoint, high_closed=is_closed)
        entries[entry.variable] = replace(entry, range=bounds)
    return list(entries.values()), remaining

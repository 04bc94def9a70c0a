"""Capture-avoiding substitution, and a canonical form for comparing trees."""

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Mapping

from ratecheck.expressions._heads import BINDERS, PROBABILITY_OPERATORS
from ratecheck.expressions._sorts import SortError, format_shape
from ratecheck.expressions._tree import Expression, number, variable


def substitute(expression: Expression, values: Mapping[str, Expression]) -> Expression:
    """Replace free variables simultaneously. Bound variables are renamed where necessary."""
    return _substitute_node(expression, values, {})


def _substitute_node(
    node: Expression, values: Mapping[str, Expression], images: dict[Expression, Expression]
) -> Expression:
    if node.variables.isdisjoint(values):
        return node
    if node in images:
        return images[node]
    if node.head in BINDERS:
        body, bound, *outer = node.arguments
        inner = {name: values[name] for name in body.variables - {bound.name} if name in values}
        captured = frozenset().union(*map(_collect_free_names, inner.values()))
        if bound.name in captured:
            inner[bound.name] = make_fresh_variable(bound.name, captured | body.variables)
        outer = [_substitute_node(x, values, images) for x in outer]
        image = node.with_arguments(substitute(body, inner), inner.get(bound.name, bound), *outer)
    else:
        image = node.with_arguments(*[_substitute_node(x, values, images) for x in node.arguments])
    if node.head == "variable" and node.name in values:
        value = values[node.name]
        if value.sort != "value" or value.shape != image.shape:
            raise SortError(f"{node.name} must be {format_shape(image.shape)}, got {value!s:.60}")
        image = value
    images[node] = image
    return image


@functools.lru_cache(maxsize=4096)
def _collect_free_names(value: Expression) -> frozenset[str]:
    """The names of the free variables, random variables and constants, which a binder shadows."""
    return value.variables.union(x.name for x in value.walk() if x.head in ("random", "constant"))


def make_fresh_variable(stem: str, used_names: Collection[str]) -> Expression:
    """A scalar variable named `stem`, with a numeric suffix if that name is in use."""
    names = itertools.chain([stem], (f"{stem}{index}" for index in itertools.count(1)))
    return variable(next(name for name in names if name not in used_names))


def instantiate_body(binder: Expression, value: Expression) -> Expression:
    """The body of a binder, with `value` for its bound variable."""
    body, bound = binder.arguments[:2]
    if value.random_variables and any(
        x.head in PROBABILITY_OPERATORS and bound.name in x.variables for x in body.walk()
    ):
        raise SortError(f"a probability operator would capture the random value {value!s:.60}")
    return substitute(body, {bound.name: value})


@functools.lru_cache(maxsize=65536)
def canonicalize(expression: Expression) -> Expression:
    """A tree with the same meaning, shared by trees that differ only in inessential ways.

    Those are the names of bound variables, and the form of indices and endpoints that are integer
    combinations of variables, as in x[k + 1 - 1].
    """
    head, arguments = expression.head, expression.arguments
    if head in BINDERS:
        body, bound, *outer = arguments
        depth = _get_binder_depth(expression)
        renamed = make_fresh_variable(f"#{depth}", body.variables - {bound.name})
        body = canonicalize(instantiate_body(expression, renamed))
        return expression.with_arguments(body, renamed, *map(_canonicalize_index, outer))
    if head == "index":
        indices = map(_canonicalize_index, arguments[1:])
        return expression.with_arguments(canonicalize(arguments[0]), *indices)
    if head in ("variable", "random", "eye"):
        return expression
    return expression.with_arguments(*map(canonicalize, arguments))


@functools.lru_cache(maxsize=65536)
def _get_binder_depth(node: Expression) -> int:
    return max(map(_get_binder_depth, node.arguments), default=0) + (node.head in BINDERS)


def _canonicalize_index(index: Expression) -> Expression:
    coefficients: Counter[str] = Counter()
    stack = [(index, 1)]
    while stack:
        node, sign = stack.pop()
        if node.head in ("+", "-", "negate"):
            signs = [sign if node.head == "+" else -sign]
            stack += zip(reversed(node.arguments), [*signs, sign], strict=False)
        elif node.head == "variable":
            coefficients[node.name] += sign
        elif node.head == "number" and node.name.isdigit() and len(node.name) < 20:
            coefficients[""] += sign * int(node.name)
        else:
            return canonicalize(index)
    total: Expression | None = None
    for name, count in sorted(coefficients.items(), reverse=True):
        if count:
            term = number(abs(count))
            if name:
                term = variable(name) if abs(count) == 1 else term * variable(name)
            signed = term if count > 0 else -term
            total = signed if total is None else total + term if count > 0 else total - term
    return total or number(0)

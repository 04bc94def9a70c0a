"""Untrusted algebra on trees, with which the search predicts what the checker will accept."""

from collections.abc import Iterator

from ratecheck.certificates.terms import (
    Field,
    Term,
    build_expression,
    get_opaque_name,
    is_elementary,
)
from ratecheck.expressions import (
    INFINITY,
    Expression,
    number,
    substitute,
)

ZERO, ONE = number(0), number(1)
MAX_POWER = 12
_OPERATORS = {"+": Term.__add__, "-": Term.__sub__, "*": Term.__mul__, "/": Term.__truediv__}
_SPECIAL_VALUES = {("exp", 0): ONE, ("log", 1): ZERO, ("sqrt", 1): ONE, ("abs", 1): ONE}
_SPECIAL_VALUES |= {("factorial", 0): ONE, ("factorial", 1): ONE, ("gamma", 1): ONE}


class Algebra:
    """Rational functions, in which each other subtree is an unknown."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self._trees: dict[str, Expression] = field.cache.setdefault("sum_unknowns", {})
        self._terms: dict[Expression, Term] = field.cache.setdefault("sum_terms", {})

    def to_term(self, node: Expression) -> Term:
        if node not in self._terms:
            self._terms[node] = self._convert_node(node)
        return self._terms[node]

    def _convert_node(self, node: Expression) -> Term:
        if node.rational is not None:
            return self.field.make_term(node.rational)
        if node.head == "variable":
            return self.field.make_variable(node.name)
        if not is_elementary(node):
            return self._make_unknown(node)
        if node.head == "^" and (radicand := self._find_radicand(*node.arguments)):
            return self.to_term(radicand)
        terms = [self.to_term(argument) for argument in node.arguments]
        match node.head, terms:
            case head, [left, right] if head in _OPERATORS:
                return _OPERATORS[head](left, right)
            case "negate", [operand]:
                return -operand
            case "^", [base, exponent]:
                if base.rational == 1:
                    return base
                if (power := get_integer(exponent)) is not None and abs(power) <= MAX_POWER:
                    return base**power
            case head, [operand] if (head, get_integer(operand)) in _SPECIAL_VALUES:
                return self.to_term(_SPECIAL_VALUES[head, get_integer(operand) or 0])
        return self._make_unknown(node.with_arguments(*map(self.to_tree, terms)))

    def _find_radicand(self, base: Expression, exponent: Expression) -> Expression | None:
        """u, if the power undoes a root of u, as the square of a norm does."""
        if base.head == "sqrt" and exponent.rational == 2:
            return base.arguments[0]
        if base.head == "^" and base.arguments[0].head == "sum":
            is_inverse = self.to_term(base.arguments[1] * exponent).rational == 1
            return base.arguments[0] if is_inverse else None
        return None

    def _make_unknown(self, node: Expression) -> Term:
        self._trees[name := get_opaque_name(node)] = node
        return self.field.make_variable(name)

    def to_tree(self, term: Term) -> Expression:
        trees = {name: self._trees[name] for name in term.variables if name in self._trees}
        return substitute(build_expression(term), trees)

    def simplify(self, node: Expression) -> Expression:
        return node if node is INFINITY else self.to_tree(self.to_term(node))

    def evaluate_at(self, node: Expression, k: Expression, value: Expression) -> Expression:
        """The tree with `value` for the variable `k`, simplified."""
        return self.simplify(substitute(node, {k.name: value}))

    def get_offset(self, first: Expression, second: Expression) -> int | None:
        """first - second, if that is a constant integer. Two infinite endpoints differ by 0."""
        if INFINITY in (first, second):
            return 0 if first is second else None
        return get_integer(self.to_term(first - second))


def get_integer(term: Term) -> int | None:
    value = term.rational
    return int(value) if value is not None and value.q == 1 else None


def iterate_free_nodes(tree: Expression) -> Iterator[Expression]:
    """Subtrees of scalar formulas and of sums in which no variable is bound, innermost first."""
    visited: set[tuple[Expression, frozenset[str]]] = set()

    def visit_node(node: Expression, bound: frozenset[str]) -> Iterator[Expression]:
        if (node, bound) in visited:
            return
        visited.add((node, bound))
        if node.head in ("sum", "product"):
            yield from visit_node(node.arguments[0], bound | {node.arguments[1].name})
        elif node.sort == "proposition" or is_elementary(node):
            for argument in node.arguments:
                yield from visit_node(argument, bound)
        if bound.isdisjoint(node.variables):
            yield node

    return visit_node(tree, frozenset())


def is_series(node: Expression) -> bool:
    return node.head == "sum" and node.arguments[3] is INFINITY


def is_entry(node: Expression) -> bool:
    """Whether it is an entry of a vector."""
    return node.head == "index" and len(node.arguments) == 2


def get_extremum_name(node: Expression) -> str | None:
    """The name, in the table of theorems, of min(x), max(x) or norm(x, oo)."""
    if len(node.arguments) != 1 or len(node.arguments[0].shape) != 1:
        return None
    names = {("min", ""): "minimum", ("max", ""): "maximum", ("norm", "oo"): "maximum norm"}
    return names.get((node.head, node.name))

"""The convention of entropies and divergences, that 0*log(0) is 0."""

from ratecheck.expressions import Expression, call
from ratecheck.prove.tactics import list_summands

CONVENTION = "with the convention that 0*log(0) = 0"


def apply_entropy_convention(statement: Expression) -> Expression:
    """The statement with `xlogy` for the terms u*log(v) of each sum that has several of them."""

    def visit_node(node: Expression) -> Expression:
        node = node.with_arguments(*map(visit_node, node.arguments))
        if node.head == "sum":
            return node.with_arguments(_rewrite_terms(node.arguments[0]), *node.arguments[1:])
        if node.head in ("+", "-") and sum(map(_is_entropy_term, list_summands(node))) > 1:
            return _rewrite_terms(node)
        return node

    return visit_node(statement)


def _rewrite_terms(node: Expression) -> Expression:
    if node.head in ("+", "-", "negate"):
        return node.with_arguments(*map(_rewrite_terms, node.arguments))
    return _rewrite_term(node) or node


def _is_entropy_term(node: Expression) -> bool:
    return _rewrite_term(node) is not None or any(x.head == "xlogy" for x in node.walk())


def _rewrite_term(node: Expression) -> Expression | None:
    """u*log(v) as xlogy(u, v), also with a sign, a constant divisor or another base."""
    if not node.is_scalar:
        return None
    if node.head == "negate" or (node.head == "/" and not node.arguments[1].variables):
        inner = _rewrite_term(node.arguments[0])
        return inner and node.with_arguments(inner, *node.arguments[1:])
    if node.head != "*":
        return None
    for weight, logarithm in (node.arguments, node.arguments[::-1]):
        if weight.variables and (term := _multiply_logarithm(weight, logarithm)):
            return term
    return None


def _multiply_logarithm(weight: Expression, logarithm: Expression) -> Expression | None:
    if logarithm.head == "/" and not logarithm.arguments[1].variables:
        term = _multiply_logarithm(weight, logarithm.arguments[0])
        return term and term / logarithm.arguments[1]
    if logarithm.head not in ("log", "log2", "log10") or not logarithm.variables:
        return None
    [argument] = logarithm.arguments
    if weight.head == "negate":
        term = _multiply_logarithm(weight.arguments[0], logarithm)
        return term and -term
    is_reciprocal = argument.head == "/" and argument.arguments[1] is weight
    if is_reciprocal:  # In p*log(q/p), the quotient is undefined at p = 0 as well.
        term = -call("xlogy", weight, weight / argument.arguments[0])
    else:
        term = call("xlogy", weight, argument)
    return term if logarithm.head == "log" else term / call("log", int(logarithm.head[3:]))

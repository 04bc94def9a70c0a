"""Reduce a probability to tails of single random variables."""

from collections.abc import Iterator

from ratecheck.expressions import DISTRIBUTIONS, NEGATED_COMPARISONS, Expression, call, number
from ratecheck.prove.probability._algebra import ONE, ZERO, get_integer
from ratecheck.prove.probability._calculator import Calculator, Reduction

_MAX_STEPS = 6
_SOLVED_FUNCTIONS = (
    "absolute value above zero",
    "absolute value above",
    "absolute value strictly above",
    "square above",
    "root above",
    "exponential above",
    "logarithm above",
)


def get_comparison(node: Expression) -> tuple[Expression, str, Expression] | None:
    """The sides and the relation, if the node is the probability of a comparison of scalars."""
    if node.head != "P" or node.arguments[0].head not in NEGATED_COMPARISONS:
        return None
    left, right = node.arguments[0].arguments
    return (left, node.arguments[0].head, right) if left.is_scalar else None


def reduce_comparison(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Move the random part to the left side, without a factor."""
    if comparison := get_comparison(node):
        left, relation, right = comparison
        scale, core, center = calculator.algebra.split_affine(left - right)
        is_solved = left is core and not right.random_variables
        if not is_solved or (center.rational is not None and right is not center):
            direction = "positive" if calculator.get_sign(scale) > 0 else "negative"
            values = {"U": left, "V": right, "S": core, "T": center, "c": scale}
            yield calculator.reduce_by_instance(node, f"{direction} multiple of {relation}", values)


def reduce_function(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Invert the outermost function of the left side."""
    if not (comparison := get_comparison(node)):
        return
    left, relation, right = comparison
    yield from calculator.reduce_by_theorems(node, _SOLVED_FUNCTIONS)
    is_intersection = (left.head, relation[0]) in (("max", "<"), ("min", ">"))
    if is_intersection and len(left.arguments) > 1:
        event = call("and", *(call(relation, part, right) for part in left.arguments))
        terms = [(ONE, call("P", event))]
        yield calculator.reduce_by_rule(node, "linearity", constant=ZERO, terms=terms)


def reduce_connective(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By inclusion and exclusion, for events that are independent, disjoint or exhaustive."""
    if node.head != "P" or node.arguments[0].head not in ("and", "or"):
        return
    event = node.arguments[0]
    terms = [(ONE, call("P", part)) for part in event.arguments]
    first, last = event.arguments[0], event.arguments[-1]
    is_independent = first.random_variables.isdisjoint(last.random_variables)
    if event.head == "or" and is_independent:
        terms.append((number(-1), call("P", call("and", *event.arguments))))
    if event.head == "or" or not is_independent:
        constant = ZERO if event.head == "or" else number(1 - len(terms))
        yield calculator.reduce_by_rule(node, "linearity", constant=constant, terms=terms)


def reduce_by_mass(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By the masses of points, and for a discrete variable near its least value, their sum."""
    comparison = get_comparison(node)
    if not comparison or comparison[0].head != "random":
        return
    x, relation, threshold = comparison
    family = x.arguments[0].head
    yield from calculator.reduce_by_theorems(node, [f"{family} mass"])
    entry, k = DISTRIBUTIONS[family], get_integer(threshold)
    least = get_integer(number(entry.support(*x.arguments[0].arguments)[0]))
    if k is None or least is None or relation[0] != ">":
        return
    if k + (relation == ">") <= least:
        yield calculator.reduce_by_rule(node, "linearity", constant=ONE, terms=[])
    elif entry.is_discrete and k <= least + _MAX_STEPS:
        yield from calculator.reduce_by_theorems(node, [f"{family} step"])


def reduce_complement(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By the opposite event."""
    return calculator.reduce_by_theorems(node, ["complement"])

"""Rules about matrices: the noncommutative normal form, and the spectral theorem."""

from collections.abc import Sequence

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.goals._words import MatrixAlgebra, Polynomial
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.expressions import COMPARISONS, Expression, call, make_fresh_variable, number

type Overlap = tuple[int, int, int]
"""The indices of two rewrites, and how many letters end the first word and start the second."""

_MIRRORED = {"<": ">", "<=": ">="}


def compare_normal_forms(
    goal: Goal,
    field: Field,
    premises: list[Expression],
    overlaps: list[Overlap],
    source: Expression | None,
) -> list[Goal]:
    """The conclusion's sides differ as those of the hypothesis `source` do, or else are equal."""
    goal.require_defined(goal.conclusion)
    if source and not goal.is_evident(source):
        raise NotApplicableError(f"{source!s:.60} is not a hypothesis")
    algebra = create_algebra(goal, field, premises)
    for overlap in overlaps:
        resolve_overlap(algebra, overlap)
    if not has_same_normal_form(algebra, source):
        raise NotApplicableError("the normal forms differ")
    return []


def create_algebra(goal: Goal, field: Field, premises: Sequence[Expression]) -> MatrixAlgebra:
    """The algebra with the goal's inverses."""
    algebra = MatrixAlgebra(goal, field)
    algebra.add_premises(premises)
    _expand_relation(algebra, goal.conclusion)
    return algebra


def resolve_overlap(algebra: MatrixAlgebra, overlap: Overlap) -> None:
    """Two rewrites of one word give equal polynomials, whose difference is a new relation."""
    rewrites, length = list(algebra.rewrites.items()), overlap[2]
    (first, first_image), (second, second_image) = rewrites[overlap[0]], rewrites[overlap[1]]
    if not 0 < length <= min(len(first), len(second)) or first[-length:] != second[:length]:
        raise NotApplicableError("the words do not overlap")
    left = algebra.multiply(first_image, {second[length:]: algebra.one})
    right = algebra.multiply({first[:-length]: algebra.one}, second_image)
    algebra.add_relation(algebra.subtract(left, right))


def has_same_normal_form(algebra: MatrixAlgebra, source: Expression | None) -> bool:
    """Whether the conclusion has the normal form of `source`, or by default that of 0 == 0."""
    conclusion, source = algebra.goal.conclusion, source or call("==", 0, 0)
    head, difference = _expand_relation(algebra, conclusion)
    is_comparable = conclusion.arguments[0].shape == source.arguments[0].shape
    is_comparable |= head == "==" and not difference
    return is_comparable and (head, difference) == _expand_relation(algebra, source)


def _expand_relation(algebra: MatrixAlgebra, relation: Expression) -> tuple[str, Polynomial]:
    if relation.head not in COMPARISONS:
        raise NotApplicableError(f"{relation!s:.60} is not a comparison")
    sides = relation.arguments[:: -1 if relation.head in _MIRRORED else 1]
    return _MIRRORED.get(relation.head, relation.head), algebra.expand(call("-", *sides))


def choose_extremal_vector(goal: Goal, node: Expression) -> list[Goal]:
    """An extreme eigenvalue, or an operator norm, is attained at a unit vector (Rayleigh-Ritz)."""
    goal.require_defined(node)
    is_extremum = node.head in ("lambda_min", "lambda_max", "norm") and not node.name
    if not is_extremum or len((matrix := node.arguments[0]).shape) != 2:
        raise NotApplicableError(f"{node!s:.60} is not an extreme eigenvalue or an operator norm")
    name = make_fresh_variable("v", goal.variables | node.variables).name
    v = Expression("variable", matrix.shape[1:], name)
    value = call("norm", matrix * v) if node.head == "norm" else call("dot", v, matrix * v)
    return [goal.assume(call("==", call("dot", v, v), 1), call("==", node, value))]


def apply_spectral_theorem(goal: Goal, base: Expression, node: Expression) -> list[Goal]:
    """Assume the value of `node`, a trace, determinant, norm or extreme eigenvalue of f(`base`).

    For a symmetric `base`, f(base) is symmetric, with the eigenvalues f(t) for those t of `base`.
    """
    eigenvalues = call("eigenvalues", base)
    goal.require_defined(node, eigenvalues)
    if node.head not in ("trace", "det", "norm", "lambda_min", "lambda_max") or node.name == "fro":
        raise NotApplicableError(f"the spectral theorem does not give {node!s:.60}")
    fresh = make_fresh_variable("t", goal.variables | node.variables | base.variables)

    def get_image(eigenvalue: Expression) -> Expression:
        image = map_eigenvalue(node.arguments[0], base, eigenvalue)
        return call("abs", image) if node.head == "norm" else image

    if node.head in ("trace", "det") or node.name == "nuclear":
        image = get_image(call("index", eigenvalues, fresh))
        total = call("product" if node.head == "det" else "sum", image, fresh, 1, base.shape[0])
        return [goal.assume(call("==", node, total))]
    low, high = call("lambda_min", base), call("lambda_max", base)
    bounds = [
        call("<=" if node.head == "lambda_min" else ">=", node, get_image(x)) for x in (low, high)
    ]
    return [goal.assume(fresh >= low, fresh <= high, call("==", node, get_image(fresh)), *bounds)]


def map_eigenvalue(matrix: Expression, base: Expression, eigenvalue: Expression) -> Expression:
    """f(`eigenvalue`), where `matrix` is f(`base`) for a rational function f."""
    if matrix is base or matrix.is_scalar:
        return eigenvalue if matrix is base else matrix
    if matrix is call("eye", base.shape[0]):
        return number(1)
    if matrix.head not in ("+", "-", "*", "/", "^", "negate", "inv", "transpose"):
        raise NotApplicableError(f"{matrix!s:.60} is not a function of {base!s:.60}")
    images = [map_eigenvalue(argument, base, eigenvalue) for argument in matrix.arguments]
    if matrix.head in ("inv", "transpose"):
        return 1 / images[0] if matrix.head == "inv" else images[0]
    return matrix.with_arguments(*images)

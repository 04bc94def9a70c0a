"""A statement about linear combinations of vectors, as one about fewer vectors."""

import functools
from collections.abc import Iterator

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.expressions import Expression, make_fresh_variable, variable
from ratecheck.prove.sums._algebra import Algebra
from ratecheck.prove.sums._normal_form import normalize_goal
from ratecheck.prove.sums._script import SumScript
from ratecheck.prove.tactics import Search

type _Vector = dict[Expression, Term]


def prove_by_basis(script: SumScript) -> Step | None:
    """Name a basis of the combinations, as u = x - y and v = y - z in a triangle inequality."""
    leaves = [leaf for leaf in script.list_leaves() if leaf.head in ("norm", "dot")]
    trees = list(dict.fromkeys(x for leaf in leaves for x in leaf.arguments if len(x.shape) == 1))
    vectors = {tree: _get_coefficients(script.algebra, tree) for tree in trees}
    atoms = {atom for vector in vectors.values() for atom in vector}
    general, values = script.goal.conclusion, dict[str, Expression]()
    images: dict[Expression, Expression] = {}
    # Each row is a combination of the atoms and the new names that equals the zero vector.
    rows: list[tuple[Expression, _Vector]] = []
    for tree in sorted(trees, key=lambda tree: tree.size):
        vector = vectors[tree]
        for pivot, row in rows:
            if pivot in vector:
                vector = _add_multiple(vector, row, -vector[pivot] / row[pivot])
        if leading := next((atom for atom in vector if atom in atoms), None):
            name = make_fresh_variable("u", script.goal.variables | values.keys()).name
            values[name], new = tree, variable(name, *tree.shape)
            rows.append((leading, vector | {new: -script.search.field.make_term(1)}))
        elif vector:
            new = functools.reduce(Expression.__add__, _iterate_terms(script.algebra, vector))
        else:
            return None
        images[tree] = new
    if len(values) >= len(atoms):
        return None
    for tree in sorted(trees, key=lambda tree: -tree.size):
        general = replace_subtree(general, tree, images[tree])
    hypotheses = [x for x in script.goal.hypotheses if not any(y.shape for y in x.walk())]

    def prove_subgoal(search: Search, goal: Goal) -> Step | None:
        return search.prove(goal) if goal.conclusion is general else script.fork(goal).close()

    script.apply(
        "generalize", prove_subgoal, hypotheses=hypotheses, conclusion=general, values=values
    )
    normalize_goal(script)
    return script.close()


def _iterate_terms(algebra: Algebra, vector: _Vector) -> Iterator[Expression]:
    return (x if c.rational == 1 else algebra.to_tree(c) * x for x, c in vector.items())


def _add_multiple(vector: _Vector, other: _Vector, scale: Term) -> _Vector:
    total = vector | {x: c * scale + vector.get(x, 0) for x, c in other.items()}
    return {x: c for x, c in total.items() if not c.is_zero}


def _get_coefficients(algebra: Algebra, tree: Expression) -> _Vector:
    """The vector as a linear combination of those that are not one themselves."""
    one = algebra.field.make_term(1)
    match tree.head, tree.arguments:
        case "+" | "-", [left, right]:
            first, second = (_get_coefficients(algebra, x) for x in (left, right))
            return _add_multiple(first, second, one if tree.head == "+" else -one)
        case "negate", [operand]:
            return _add_multiple({}, _get_coefficients(algebra, operand), -one)
        case "*" | "/", [left, right] if left.is_scalar or right.is_scalar:
            scale, operand = (left, right) if left.is_scalar else (right, left)
            if any(node.shape for node in scale.walk()):
                raise NotApplicableError("a coefficient depends on a vector")
            term = algebra.to_term(scale) ** (-1 if tree.head == "/" else 1)
            return _add_multiple({}, _get_coefficients(algebra, operand), term)
    return {tree: one}

"""Rules about the entries of matrices."""

import functools
import operator
from collections.abc import Iterable

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.expressions import Expression, call, make_fresh_variable, number, variable

MAX_EXPANDED_DIMENSION = 4
_WORK_PER_NODE = 0.1


def choose_basis_vectors(goal: Goal, entries: list[Expression]) -> list[Goal]:
    """A[i, j] is dot(u, A*w) for unit vectors u and w that depend only on i and on j."""
    goal.require_defined(*entries)
    names = set(goal.variables.union(*(entry.variables for entry in entries)))
    vectors: dict[tuple[Expression, Expression], Expression] = {}
    for entry in entries:
        if entry.head != "index" or len(entry.arguments) != 3:
            raise NotApplicableError(f"{entry!s:.60} is not an entry of a matrix")
        matrix, *indices = entry.arguments
        for key in (keys := list(zip(indices, matrix.shape, strict=True))):
            if key not in vectors:
                names.add(name := make_fresh_variable("u", names).name)
                vectors[key] = variable(name, key[1])
        u, w = (vectors[key] for key in keys)
        goal = goal.assume(call("==", entry, call("dot", u, matrix * w)))
    return [goal.assume(*(call("==", call("dot", u, u), 1) for u in vectors.values()))]


def expand_entries(goal: Goal, field: Field, node: Expression) -> list[Goal]:
    """Assume the value of a trace, determinant, norm, dot product or entry in a small dimension."""
    goal.require_defined(node)
    match node.head, node.arguments:
        case "trace", [a]:
            value = _add_all(_get_entry(goal, a, i, i) for i in _list_indices(a.shape[0]))
        case "det", [a]:
            value = _get_minor(goal, a, *map(_list_indices, a.shape))
        case "dot", [a, b]:
            pairs = zip(_list_entries(goal, a), _list_entries(goal, b), strict=True)
            value = _add_all(x * y for x, y in pairs)
        case "norm", [a] if node.name == ("fro" if len(a.shape) == 2 else ""):
            value = call("sqrt", _add_all(x**2 for x in _list_entries(goal, a)))
        case "index", [a, *indices] if all(x.rational is not None for x in indices):
            value = _get_entry(goal, a, *(int(x.rational or 0) for x in indices))
        case _:
            raise NotApplicableError(f"{node!s:.60} has no expansion in entries")
    field.budget.spend(value.size * _WORK_PER_NODE)
    return [goal.assume(call("==", node, value))]


def compare_entries(goal: Goal, field: Field) -> list[Goal]:
    """Two arrays of a small dimension are equal if their entries are."""
    goal.require_defined(goal.conclusion)
    if goal.conclusion.head != "==" or not goal.conclusion.arguments[0].shape:
        raise NotApplicableError("the conclusion is not an equation of arrays")
    left, right = (_list_entries(goal, side) for side in goal.conclusion.arguments)
    field.budget.spend(sum(entry.size for entry in (*left, *right)) * _WORK_PER_NODE)
    return [goal.with_conclusion(call("==", *pair)) for pair in zip(left, right, strict=True)]


def _list_indices(dimension: Expression) -> list[int]:
    if dimension.rational not in range(1, MAX_EXPANDED_DIMENSION + 1):
        raise NotApplicableError(
            f"{dimension!s:.60} is not a literal up to {MAX_EXPANDED_DIMENSION}"
        )
    return list(range(1, int(dimension.rational or 0) + 1))


def _add_all(terms: Iterable[Expression]) -> Expression:
    return functools.reduce(operator.add, terms)


def _list_entries(goal: Goal, array: Expression) -> list[Expression]:
    rows, columns = map(_list_indices, (*array.shape, number(1))[:2])
    return [_get_entry(goal, array, i, j) for i in rows for j in columns]


def _get_minor(goal: Goal, matrix: Expression, rows: list[int], columns: list[int]) -> Expression:
    """The determinant of a submatrix, by Laplace's expansion along its first row."""
    terms = (
        (-1) ** k
        * _get_entry(goal, matrix, rows[0], j)
        * _get_minor(goal, matrix, rows[1:], columns[:k] + columns[k + 1 :])
        for k, j in enumerate(columns)
    )
    return _add_all(terms) if rows else number(1)


def _get_entry(goal: Goal, node: Expression, i: int, j: int = 1) -> Expression:
    """The entry in row i and column j of a defined array. A scalar is returned as it is."""
    match node.head, node.arguments:
        case _ if node.is_scalar:
            return node
        case "*", [a, b] if a.shape and b.shape:
            inner = _list_indices(b.shape[0])
            return _add_all(_get_entry(goal, a, i, k) * _get_entry(goal, b, k, j) for k in inner)
        case "+" | "-" | "*" | "/" | "negate", parts:
            return node.with_arguments(*(_get_entry(goal, part, i, j) for part in parts))
        case "^", [a, k] if k.rational in range(1, MAX_EXPANDED_DIMENSION + 1):
            return _get_entry(
                goal, functools.reduce(operator.mul, [a] * int(k.rational or 0)), i, j
            )
        case "transpose", [a]:
            return _get_entry(goal, a, j, i)
        case "outer", [a, b]:
            return _get_entry(goal, a, i) * _get_entry(goal, b, j)
        case "eye", _:
            return number(int(i == j))
        case "inv", [a]:
            indices = _list_indices(a.shape[0])
            rows, columns = ([k for k in indices if k != omitted] for omitted in (j, i))
            return _get_minor(goal, a, rows, columns) / call("det", a) * number((-1) ** (i + j))
    is_square = node.shape == node.shape[:1] * 2
    is_symmetric = is_square and goal.is_evident(call("==", call("transpose", node), node))
    return call("index", node, *(sorted([i, j]) if is_symmetric else [i, j])[: len(node.shape)])

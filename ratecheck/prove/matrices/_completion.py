"""Identities by the normal form, with a bounded Knuth-Bendix completion of its rewrites."""

from ratecheck.certificates import Step
from ratecheck.certificates.goals import (
    Goal,
    MatrixAlgebra,
    Overlap,
    create_algebra,
    has_same_normal_form,
    resolve_overlap,
)
from ratecheck.certificates.terms import is_elementary
from ratecheck.expressions import Expression, call
from ratecheck.prove.tactics import Script, Search

_EAGER_RELATION_COUNT = 4
_MAX_REWRITES = 40
_MAX_OVERLAP_LENGTH = 7


def list_premises(goal: Goal) -> list[Expression]:
    """The hypotheses that the normal form can use: nonzero scalars, then equations of arrays."""
    nonzero, equations = [], []
    for part in goal.hypotheses:
        left = part.arguments[0]
        if part.head == "!=" and all(map(is_elementary, left.walk())):
            nonzero.append(part)
        elif part.head == "==" and left.shape and left is not part.arguments[1]:
            # A derived formula for an inverse would bring back the inverse that it replaced.
            inverses = {
                x for x in part.walk() if x.head == "inv" and x.arguments[0].head != "variable"
            }
            is_relevant = inverses <= set(goal.conclusion.walk()) and not is_symmetry(part)
            equations += [part] * is_relevant
    return nonzero + equations


def build_symmetry(matrix: Expression) -> Expression:
    """The condition that the matrix is symmetric."""
    return call("==", call("transpose", matrix), matrix)


def is_symmetry(relation: Expression) -> bool:
    """Whether it has the form transpose(M) == M."""
    matrix = relation.arguments[-1]
    return len(matrix.shape) == 2 and relation.arguments[0] is call("transpose", matrix)


def prove_by_normal_form(
    search: Search, goal: Goal, source: Expression | None = None
) -> Step | None:
    """The defined conclusion is an identity, or a rearrangement of the hypothesis `source`."""
    premises = list_premises(goal)
    algebra = create_algebra(goal, search.field, premises)
    overlaps: list[Overlap] = []
    visited: set[Overlap] = set()
    while not has_same_normal_form(algebra, source):
        if (overlap := _find_new_relation(algebra, visited)) is None:
            return None
        overlaps.append(overlap)
    arguments = {"premises": premises, "overlaps": overlaps, "source": source}
    return search.apply(goal, "normal form", **arguments)


def prove_identity(search: Search, goal: Goal, source: Expression | None = None) -> Step:
    """Show that the conclusion is defined, and prove it by the normal form."""
    script = Script(search, goal)
    script.define(goal.conclusion)
    return script.finish(lambda _, rest: prove_by_normal_form(search, rest, source))


def complete_rewrites(algebra: MatrixAlgebra) -> None:
    """Add the first few relations that follow from overlaps."""
    visited: set[Overlap] = set()
    for _ in range(_EAGER_RELATION_COUNT):
        if _find_new_relation(algebra, visited) is None:
            return


def _find_new_relation(algebra: MatrixAlgebra, visited: set[Overlap]) -> Overlap | None:
    """Resolve overlaps, the shortest first, until one adds a rewrite."""
    words = list(algebra.rewrites)
    candidates = sorted(
        (len(first) + len(second) - length, (i, j, length))
        for i, first in enumerate(words if len(words) < _MAX_REWRITES else ())
        for j, second in enumerate(words)
        for length in range(1, min(len(first), len(second)) + 1)
        if first[-length:] == second[:length] and (i, j, length) not in visited
    )
    for total_length, overlap in candidates:
        if total_length <= _MAX_OVERLAP_LENGTH:
            visited.add(overlap)
            resolve_overlap(algebra, overlap)
            if len(algebra.rewrites) > len(words):
                return overlap
    return None

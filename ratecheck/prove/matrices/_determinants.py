"""Determinants of products and low-rank updates, their inequalities, and rank-one inverses."""

import itertools
from collections.abc import Iterator

from ratecheck.certificates.goals import Polynomial
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._completion import prove_identity
from ratecheck.prove.matrices._plausibility import is_plausible
from ratecheck.prove.matrices._relations import RelationSet
from ratecheck.prove.matrices._workspace import (
    Workspace,
    cite_theorem,
    ignore_failure,
    walk_nodes,
)
from ratecheck.prove.tactics import Script

_MAX_REWRITE_COUNT = 12


def rewrite_closed_forms(script: Script) -> None:
    """Rewrite each determinant and rank-one inverse of the conclusion, innermost first."""
    visited: set[Expression] = set()
    for _ in range(_MAX_REWRITE_COUNT):
        nodes = (x for x in walk_nodes(script.goal.conclusion) if x.head in ("det", "inv"))
        if not (node := next((x for x in nodes if x not in visited), None)):
            return
        visited.add(node)
        if node.arguments[0].head != "variable":
            with ignore_failure():
                rewrite = _expand_determinant if node.head == "det" else invert_rank_one_update
                if value := rewrite(script, node.arguments[0]):
                    script.apply("rewrite", old=node, new=value)


def _iterate_low_rank_updates(
    workspace: Workspace, matrix: Expression
) -> Iterator[tuple[Polynomial, Expression, Expression]]:
    """Each way to write the matrix as rest + left*right, the one through a vector first."""
    polynomial = workspace.expand(matrix)
    for word, value in polynomial.items() if len(polynomial) > 1 else ():
        rest = {w: c for w, c in polynomial.items() if w != word}
        splits = sorted(workspace.iterate_splits(word), key=lambda pair: len(pair[0].shape))
        for left, right in splits:
            if left.shape != matrix.shape:
                yield (
                    rest,
                    left if value == workspace.one else workspace.build_scalar(value) * left,
                    right,
                )


def invert_rank_one_update(script: Script, matrix: Expression) -> Expression | None:
    """Derive the Sherman-Morrison formula for the matrix by multiplying out, and return it."""
    workspace, n = Workspace(script.goal, script.search.field), matrix.shape[0]
    for rest, u, v in _iterate_low_rank_updates(workspace, matrix):
        if len(u.shape) == 1:
            inverse = call("inv", workspace.build_matrix(rest, n))
            value = inverse - inverse * call("outer", u, v) * inverse / (
                1 + call("dot", v, inverse * u)
            )
            script.define(value)
            script.establish_fact(call("==", matrix * value, call("eye", n)), prove_identity)
            cite_theorem(script, "inverse", A=matrix, B=value)
            return value
    return None


def _expand_determinant(script: Script, matrix: Expression) -> Expression | None:
    workspace, n = Workspace(script.goal, script.search.field), matrix.shape[0]
    polynomial, source = workspace.expand(matrix), None
    if len(polynomial) == 1:
        [(word, value)] = polynomial.items()
        scale = workspace.build_scalar(value)
        if not word:
            [source] = cite_theorem(script, "determinant of a multiple of I", c=scale, n=n)
        elif value != workspace.one:
            [source] = cite_theorem(
                script,
                "determinant of a product",
                A=scale * call("eye", n),
                B=workspace.build_word(word),
            )
        elif (inverse := workspace.build_word(word)).head == "inv":
            [source] = cite_theorem(script, "determinant of an inverse", A=inverse.arguments[0])
        elif len(word) == 1 and matrix is not (letter := workspace.build_word(word)):
            script.establish_fact(
                source := call("==", call("det", matrix), call("det", letter)), prove_identity
            )
        elif pair := next(
            (x for x in workspace.iterate_splits(word) if x[0].shape == (n, n)), None
        ):
            [source] = cite_theorem(script, "determinant of a product", A=pair[0], B=pair[1])
    else:
        source = _expand_update(script, workspace, matrix)
    if source is None:
        return None
    closed_form = source.arguments[1]
    equation = call("==", call("det", matrix), closed_form)
    script.establish_fact(equation, lambda search, goal: prove_identity(search, goal, source))
    return closed_form


def _expand_update(script: Script, workspace: Workspace, matrix: Expression) -> Expression | None:
    """det(A + UV) is det(A) det(I + inv(A)UV), and det(I + UV) is det(I + VU)."""
    n = matrix.shape[0]
    for rest, left, right in _iterate_low_rank_updates(workspace, matrix):
        if rest != {(): workspace.one}:
            first = workspace.build_matrix(rest, n)
            return cite_theorem(
                script, "determinant of a product", A=first, B=call("inv", first) * matrix
            )[0]
        if len(left.shape) == 1:
            return cite_theorem(script, "Sylvester's identity for vectors", A=left, B=right)[0]
    polynomial = workspace.expand(matrix)
    if len(polynomial) == 2 and polynomial.get(()) == workspace.one:
        word = max(polynomial, key=len)
        scale = workspace.build_scalar(polynomial[word])
        for left, right in workspace.iterate_splits(word):
            if all((len(x), x) < (len(word), word) for x in workspace.expand(right * left)):
                return cite_theorem(script, "Sylvester's identity", A=scale * left, B=right)[0]
    return None


def add_determinant_relations(relations: RelationSet) -> None:
    """Add the inequalities that compare two determinants of the conclusion."""
    goal, nodes = relations.script.goal, walk_nodes(relations.script.goal.conclusion)
    matrices = [node.arguments[0] for node in nodes if node.head == "det"]
    heads = {node.head for node in nodes}
    for first, second in itertools.permutations(
        filter(relations.workspace.is_symmetric, matrices), 2
    ):
        if first.shape != second.shape:
            continue
        if "log" in heads:
            relations.add_theorem("concavity of log det", A=first, B=second)
        if is_plausible(goal.with_conclusion(call("lambda_min", second - first) >= 0)):
            name = (
                "Minkowski's determinant inequality" if "^" in heads else "superadditivity of det"
            )
            relations.add_theorem(name, A=first, B=second - first)
            relations.add_theorem("semidefinite determinant", A=second - first)

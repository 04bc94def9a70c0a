"""Goals about the entries of matrices, and goals in a small literal dimension."""

from ratecheck.certificates import Step
from ratecheck.certificates.goals import MAX_EXPANDED_DIMENSION, Goal, get_scalar_leaves
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._workspace import cite_theorem, ignore_failure, walk_nodes
from ratecheck.prove.tactics import Script, Search

_MAX_EXPANSION_COUNT = 40


def is_matrix_entry(node: Expression) -> bool:
    return node.head == "index" and len(node.arguments) == 3


def prove_by_entries(search: Search, goal: Goal) -> Step | None:
    """In a small literal dimension, a statement about the entries."""
    dimensions = {n.rational for x in walk_nodes(goal.conclusion) for n in x.shape}
    if not dimensions <= set(range(1, MAX_EXPANDED_DIMENSION + 1)):
        return None
    if goal.conclusion.arguments[0].shape:
        return search.apply(goal, "entrywise", prove_by_entries)
    script = Script(search, goal)
    script.define(goal.conclusion)
    for sign in (x for x in goal.hypotheses if x.head in (">", ">=", "!=")):
        if sign.arguments[0].head in ("lambda_min", "det") and sign.arguments[1].rational == 0:
            with ignore_failure():
                _assume_minor_signs(script, sign)
    return script.finish(_prove_expanded)


def _assume_minor_signs(script: Script, sign: Expression) -> None:
    """From the sign of lambda_min(A) or of det(A), that of det(A) and of each A[i, i]."""
    matrix, relations = sign.arguments[0].arguments[0], [sign]
    if sign.arguments[0].head == "lambda_min":
        indices = range(1, int(matrix.shape[0].rational or 0) + 1)
        minors = [call("det", matrix), *(call("index", matrix, i, i) for i in indices)]
        relations = [call(sign.head, minor, 0) for minor in minors]
    for relation in relations:
        script.establish_fact(relation)
        node = relation.arguments[0]
        script.apply("entries", node=node)
        value = _find_value(script.goal, node)
        script.establish_fact(call(sign.head, value, 0), Search.prove_scalar)


def _find_value(goal: Goal, node: Expression) -> Expression:
    equations = (x for x in goal.hypotheses[::-1] if x.head == "==" and x.arguments[0] is node)
    return next(equations).arguments[1]


def _prove_expanded(search: Search, goal: Goal) -> Step:
    script, visited = Script(search, goal), set[Expression]()
    for _ in range(_MAX_EXPANSION_COUNT):
        leaves = (x for x in get_scalar_leaves(script.goal.conclusion) if x.arguments)
        if not (node := next((x for x in leaves if x not in visited), None)):
            break
        if is_matrix_entry(node):
            visited.add(node)
        script.define(node)
        script.apply("entries", node=node)
        script.apply("rewrite", old=node, new=_find_value(script.goal, node))
    return script.finish()


def prove_by_basis_vectors(search: Search, goal: Goal) -> Step | None:
    """Each entry is a bilinear form at two unit vectors."""
    if not (entries := list(filter(is_matrix_entry, walk_nodes(goal.conclusion)))):
        return None
    script = Script(search, goal)
    script.apply("basis vectors", entries=entries)
    for entry in entries:
        script.apply("rewrite", old=entry, new=_find_value(script.goal, entry))
    return script.finish(Search.prove)


def prove_by_sums(search: Search, goal: Goal) -> Step | None:
    """Beside a sum of entries, a trace or a Frobenius norm is written as one too."""
    nodes = walk_nodes(goal.conclusion)
    if not any(x.head == "sum" and any(map(is_matrix_entry, x.walk())) for x in nodes):
        return None
    script = Script(search, goal)
    for node in nodes:
        if node.head == "trace" or (node.head, node.name) == ("norm", "fro"):
            [equation] = cite_theorem(script, f"{node.head} as a sum", A=node.arguments[0])
            script.apply("rewrite", old=node, new=equation.arguments[1])
    return None if script.goal.conclusion is goal.conclusion else script.finish(Search.prove)

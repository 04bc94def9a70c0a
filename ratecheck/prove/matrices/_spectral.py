"""Statements about functions of one symmetric matrix, as statements about its eigenvalues."""

from ratecheck.certificates import Step
from ratecheck.certificates.goals import (
    Goal,
    get_scalar_leaves,
    is_scalar_condition,
    map_eigenvalue,
    replace_subtree,
)
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import (
    Expression,
    call,
    make_fresh_variable,
    number,
    variable,
)
from ratecheck.prove.matrices._completion import build_symmetry
from ratecheck.prove.matrices._plausibility import is_plausible
from ratecheck.prove.matrices._workspace import cite_theorem, ignore_failure, walk_nodes
from ratecheck.prove.tactics import Script, Search

_SPECTRAL_HEADS = ("trace", "det", "norm", "lambda_min", "lambda_max")


def _is_extremum(node: Expression) -> bool:
    is_operator_norm = node.head == "norm" and not node.name and len(node.arguments[0].shape) == 2
    return is_operator_norm or node.head in ("lambda_min", "lambda_max")


def list_extrema(tree: Expression) -> list[Expression]:
    """The extreme eigenvalues and operator norms in the tree."""
    return [node for node in walk_nodes(tree) if _is_extremum(node)]


def find_base_matrix(goal: Goal, *matrices: Expression) -> Expression | None:
    """The smallest matrix, symmetric by a hypothesis, of which each matrix is a function."""
    for base in walk_nodes(*matrices):
        if (
            len(base.shape) == 2
            and base.shape[0] is base.shape[1]
            and goal.is_evident(build_symmetry(base))
        ):
            with ignore_failure():
                for matrix in matrices:
                    map_eigenvalue(matrix, base, number(1))
                return base
    return None


def _find_identity(matrices: list[Expression]) -> Expression | None:
    return matrices[0] if {x.head for x in matrices} == {"eye"} else None


def _get_endpoints(base: Expression) -> tuple[Expression, Expression]:
    return call("lambda_min", base), call("lambda_max", base)


def _list_endpoint_values(node: Expression, base: Expression) -> list[Expression]:
    values = [map_eigenvalue(node.arguments[0], base, x) for x in _get_endpoints(base)]
    return [*values, *(-x for x in values if node.head == "norm")]


def find_extremum_value(script: Script, node: Expression) -> Expression | None:
    """The value of an extremum of f(A) that is attained at an extreme eigenvalue of A."""
    base = _is_extremum(node) and find_base_matrix(script.goal, node.arguments[0])
    if not base or node in _get_endpoints(base):
        return None
    for value in _list_endpoint_values(node, base):
        goal = script.goal.with_conclusion(call("==", node, value))
        if is_plausible(goal) and script.search.prove(goal):
            return value
    return None


def prove_by_spectrum(search: Search, goal: Goal) -> Step | None:
    """A scalar relation among traces, determinants, norms and eigenvalues of f(A) for one A."""
    leaves = [x for x in get_scalar_leaves(goal.conclusion) if x.head != "variable"]
    if not leaves or any(x.head not in _SPECTRAL_HEADS for x in leaves):
        return None
    matrices = [x.arguments[0] for x in leaves]
    if not (base := find_base_matrix(goal, *matrices) or _find_identity(matrices)):
        return None
    script = Script(search, goal)
    script.define(goal.conclusion)
    if all(map(_is_extremum, leaves)):
        return _prove_extrema(script, base)
    for norm in (x for x in leaves if x.name == "fro"):
        _rewrite_by_equation(script, *cite_theorem(script, "Frobenius norm", A=norm.arguments[0]))
    for node in [x for x in get_scalar_leaves(script.goal.conclusion) if x.head != "variable"]:
        if _is_extremum(node):
            if value := find_extremum_value(script, node):
                script.establish_fact(call("==", node, value))
                script.apply("rewrite", old=node, new=value)
        else:
            script.apply("spectrum", base=base, node=node)
            _rewrite_node(script, node)
    return _prove_for_vector(script, base)


def _rewrite_by_equation(script: Script, equation: Expression) -> None:
    script.apply("rewrite", old=equation.arguments[0], new=equation.arguments[1])


def _rewrite_node(script: Script, node: Expression) -> None:
    """Replace the node by the value that the latest hypothesis about it gives."""
    equations = (
        x for x in script.goal.hypotheses[::-1] if x.head == "==" and x.arguments[0] is node
    )
    _rewrite_by_equation(script, next(equations))


def _prove_extrema(script: Script, base: Expression) -> Step | None:
    """An extremum is f(t) for some eigenvalue t, and is bounded by f at the extreme ones."""
    conclusion = script.goal.conclusion
    if conclusion.head == "==":
        script.establish_fact(call("<=", *conclusion.arguments), prove_by_spectrum)
        script.establish_fact(call(">=", *conclusion.arguments), prove_by_spectrum)
        return script.finish()
    script.define(call("eigenvalues", base))
    leaves = dict.fromkeys(get_scalar_leaves(conclusion))
    nodes = [x for x in leaves if _is_extremum(x) and x not in _get_endpoints(base)]
    for node in nodes or _get_endpoints(base)[:1]:
        script.apply("spectrum", base=base, node=node)
    rewritten = script.fork()
    with ignore_failure():
        for node in nodes:
            _rewrite_node(rewritten, node)
        return rewritten.finish()
    for node in nodes:
        if value := _find_attained_value(script, node, base):
            script.apply("rewrite", old=node, new=value)
    return script.finish()


def _find_attained_value(script: Script, node: Expression, base: Expression) -> Expression | None:
    """Show that the node equals f at an extreme eigenvalue. Its spectrum rule was applied."""
    outer, inner = ("<=", ">=") if node.head == "lambda_min" else (">=", "<=")

    def prove_inner_bound(search: Search, goal: Goal) -> Step:
        bound = Script(search, goal)
        _rewrite_node(bound, node)
        return bound.finish()

    for value in _list_endpoint_values(node, base):
        with ignore_failure():
            script.establish_fact(call(inner, node, value), prove_inner_bound)
            script.establish_fact(call(outer, node, value), Search.prove_scalar)
            script.establish_fact(call("==", node, value), Search.prove_scalar)
            return value
    return None


def _prove_for_vector(script: Script, base: Expression) -> Step:
    """Prove the goal for every vector that meets the scalar hypotheses on the eigenvalues."""
    eigenvalues = call("eigenvalues", base)
    vector = variable(make_fresh_variable("x", script.goal.variables).name, base.shape[0])
    equations = cite_theorem(script, "extreme eigenvalues", A=base)

    def generalize_relation(relation: Expression) -> Expression:
        for equation in equations:
            relation = replace_subtree(relation, *equation.arguments)
        return replace_subtree(relation, eigenvalues, vector)

    def prove_instance(search: Search, goal: Goal) -> Step | None:
        if vector.name in goal.variables:
            return search.prove(goal)
        instance = Script(search, goal)
        for equation in equations:
            instance.apply("rewrite", old=equation.arguments[1], new=equation.arguments[0])
        return instance.finish()

    general = (
        generalize_relation(x)
        for x in script.goal.hypotheses
        if is_scalar_condition(x) and x not in equations
    )
    hypotheses = [x for x in general if all(len(node.shape) < 2 for node in x.walk())]
    for equation in equations:
        _rewrite_by_equation(script, equation)
    conclusion = generalize_relation(script.goal.conclusion)
    if any(len(node.shape) == 2 for node in conclusion.walk()):
        raise NotApplicableError("the conclusion still mentions a matrix")
    values = {vector.name: eigenvalues}
    script.apply(
        "generalize", prove_instance, hypotheses=hypotheses, conclusion=conclusion, values=values
    )
    return script.finish()


def assume_eigenvalue_bounds(script: Script, sign: Expression) -> None:
    """From the hypothesis `sign` on lambda_min(f(A)), the same for f at the extreme eigenvalues."""
    node = sign.arguments[0]
    if not (base := find_base_matrix(script.goal, node.arguments[0])) or base is node.arguments[0]:
        return

    def prove_bound(search: Search, goal: Goal) -> Step:
        bound = Script(search, goal)
        bound.define(call("eigenvalues", base))
        bound.apply("spectrum", base=base, node=node)
        return bound.finish()

    for value in _list_endpoint_values(node, base):
        script.establish_fact(call(sign.head, value, 0), prove_bound)

"""The entry tactic for goals about matrices: it picks a method by the form of the conclusion."""

import functools

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import is_elementary
from ratecheck.expressions import COMPARISONS, Expression, call
from ratecheck.prove.matrices._completion import (
    build_symmetry,
    is_symmetry,
    prove_by_normal_form,
    prove_identity,
)
from ratecheck.prove.matrices._determinants import (
    invert_rank_one_update,
    rewrite_closed_forms,
)
from ratecheck.prove.matrices._entries import (
    prove_by_basis_vectors,
    prove_by_entries,
    prove_by_sums,
)
from ratecheck.prove.matrices._plausibility import is_plausible
from ratecheck.prove.matrices._polynomial import (
    prove_by_extremal_vectors,
    prove_by_relations,
    prove_by_squaring,
    prove_equal_sides,
    prove_polynomial_relation,
)
from ratecheck.prove.matrices._spectral import (
    assume_eigenvalue_bounds,
    find_extremum_value,
    list_extrema,
    prove_by_spectrum,
)
from ratecheck.prove.matrices._workspace import (
    Workspace,
    cite_theorem,
    ignore_failure,
    walk_nodes,
)
from ratecheck.prove.tactics import Script, Search

_ORDERS = ("<", "<=", ">", ">=")


def prove_matrix_goal(search: Search, goal: Goal) -> Step | None:
    """A comparison of matrices, or of vectors or scalars that are formed from matrices."""
    conclusion = goal.conclusion
    if conclusion.head not in COMPARISONS or not any(
        len(x.shape) == 2 for x in walk_nodes(conclusion)
    ):
        return None
    if conclusion.arguments[0] is conclusion.arguments[1]:
        return None
    if (
        conclusion.head == "=="
        and goal.is_defined(conclusion)
        and (step := prove_by_normal_form(search, goal))
    ):
        return step
    if not is_plausible(goal):
        return None
    if step := search.attempt(_prove_inverse_formula, goal):
        return step
    script = Script(search, goal)
    _assume_definiteness(script)
    script.define(conclusion)
    if script.goal.is_evident(conclusion):
        return script.finish()
    if not conclusion.arguments[0].shape:
        return script.finish(_prove_scalar_relation)
    if conclusion.head in _ORDERS:
        left, right = conclusion.arguments
        cite_theorem(script, f"Loewner order {conclusion.head}", A=left, B=right)
        return script.finish()
    return script.finish(_prove_array_equation) if conclusion.head == "==" else None


def _prove_inverse_formula(search: Search, goal: Goal) -> Step | None:
    """inv(A) == B by A*B == I, which also shows that A is invertible."""
    inverse, value = goal.conclusion.arguments
    if goal.conclusion.head != "==" or inverse.head != "inv":
        return None
    script, matrix = Script(search, goal), inverse.arguments[0]
    script.establish_fact(call("==", matrix * value, call("eye", matrix.shape[0])))
    cite_theorem(script, "inverse", A=matrix, B=value)
    return script.finish()


def _assume_definiteness(script: Script) -> None:
    """Restate Loewner hypotheses, and show that inverted matrices are definite where they are."""
    if is_symmetry(script.goal.conclusion):
        return
    for part in script.goal.hypotheses:
        if part.head in _ORDERS and part.arguments[0].shape:
            *_, sign = cite_theorem(
                script, f"Loewner difference {part.head}", A=part.arguments[0], B=part.arguments[1]
            )
            matrix = sign.arguments[0].arguments[0]
            script.establish_fact(build_symmetry(matrix), prove_identity)
            with ignore_failure():
                assume_eigenvalue_bounds(script, sign)
    for node in walk_nodes(script.goal.conclusion):
        is_inverse = node.head == "inv" or (
            node.head == "^" and node.shape and (node.arguments[1].rational or 0) < 0
        )
        is_logarithm = node.head == "log" and node.arguments[0].head == "det"
        if is_inverse or is_logarithm:
            matrix = node.arguments[0] if is_inverse else node.arguments[0].arguments[0]
            if not script.goal.is_defined(node):
                with ignore_failure():
                    script.define(matrix)
                    _assume_nonzero_coefficients(script, matrix)
                    _assume_determinant_sign(script, matrix, ">")


def _assume_nonzero_coefficients(script: Script, matrix: Expression) -> None:
    """The normal form divides by the leading coefficient of a matrix that is inverted."""
    workspace = Workspace(Goal((), call("==", matrix, matrix)), script.search.field)
    for value in workspace.expand(matrix).values():
        if value.rational is None:
            with ignore_failure():
                script.establish_fact(
                    call("!=", workspace.build_scalar(value), 0), Search.prove_scalar
                )


def _assume_determinant_sign(script: Script, matrix: Expression, head: str) -> None:
    """Show that the matrix is definite, or if `head` is ">=" semidefinite, and keep that too."""
    script.establish_fact(build_symmetry(matrix), prove_identity)
    script.establish_fact(call(head, call("lambda_min", matrix), 0))
    cite_theorem(
        script, "semidefinite determinant" if head == ">=" else "definite determinant", A=matrix
    )


def _prove_array_equation(search: Search, goal: Goal) -> Step | None:
    if (step := prove_by_normal_form(search, goal)) or is_symmetry(goal.conclusion):
        return step
    if step := search.attempt(prove_by_entries, goal):
        return step
    left, right = goal.conclusion.arguments
    for inverse in (
        x for x in walk_nodes(left, right) if x.head == "inv" and x.arguments[0].head != "variable"
    ):
        with ignore_failure():
            script, operand = Script(search, goal), inverse.arguments[0]
            script.establish_fact(call("==", operand * left, operand * right), prove_identity)
            cite_theorem(script, "cancellation", A=left, B=right, C=operand)
            return script.finish()
    script = Script(search, goal)
    rewrite_closed_forms(script)
    return script.finish(prove_identity)


def _prove_scalar_relation(search: Search, goal: Goal) -> Step | None:
    methods = (
        prove_equal_sides,
        _prove_determinant_sign,
        prove_by_spectrum,
        _prove_by_closed_forms,
        prove_by_sums,
        _prove_small_identity,
        prove_by_basis_vectors,
        _prove_by_cases,
        _prove_by_inverse_spectrum,
        _prove_eigenvalue_sign,
        functools.partial(prove_by_relations, round_count=1),
        prove_by_squaring,
        prove_by_relations,
        prove_by_extremal_vectors,
        functools.partial(prove_by_relations, round_count=3),
        _prove_by_inequalities,
        prove_by_entries,
    )
    return next(filter(None, (search.attempt(method, goal) for method in methods)), None)


def _prove_small_identity(search: Search, goal: Goal) -> Step | None:
    return prove_by_entries(search, goal) if goal.conclusion.head == "==" else None


def _prove_determinant_sign(search: Search, goal: Goal) -> Step | None:
    node, zero = goal.conclusion.arguments
    if node.head != "det" or zero.rational != 0 or goal.conclusion.head not in (">", ">=", "!="):
        return None
    script, matrix = Script(search, goal), node.arguments[0]
    with ignore_failure():
        _assume_determinant_sign(script, matrix, goal.conclusion.head.replace("!=", ">"))
        return script.finish()
    if goal.conclusion.head == "!=":
        with ignore_failure():
            invert_rank_one_update(script, matrix)
            return script.finish()
    if matrix.head not in ("+", "-") or script.goal.is_evident(build_symmetry(matrix)):
        return None
    cite_theorem(script, "definite symmetric part", A=matrix)
    return script.finish()


def _prove_by_closed_forms(search: Search, goal: Goal) -> Step | None:
    script = Script(search, goal)
    rewrite_closed_forms(script)
    return None if script.goal.conclusion is goal.conclusion else script.finish(Search.prove)


def _prove_by_cases(search: Search, goal: Goal) -> Step | None:
    """Remove the first absolute value, minimum or maximum of a quantity formed from arrays."""
    nodes = (
        node
        for node in walk_nodes(goal.conclusion)
        if (node.head, len(node.arguments)) in (("abs", 1), ("min", 2), ("max", 2))
        and not all(map(is_elementary, node.walk()))
    )
    if not (node := next(nodes, None)):
        return None
    first, second = (*node.arguments, -node.arguments[0])[:2]
    condition = first <= second if node.head == "min" else first >= second

    def prove_case(search: Search, case: Goal) -> Step:
        script, value = Script(search, case), first if case.is_evident(condition) else second
        script.establish_fact(call("==", node, value), Search.prove_scalar)
        script.apply("rewrite", old=node, new=value)
        return script.finish(Search.prove)

    return search.apply(goal, "cases", prove_case, condition=condition)


def _prove_by_inverse_spectrum(search: Search, goal: Goal) -> Step | None:
    """An extremum of the inverse of a definite sum is the reciprocal of one of the sum."""
    script = Script(search, goal)
    for node in list_extrema(goal.conclusion):
        is_inverse = node.arguments[0].head == "inv" and node.arguments[0].arguments[0].head == "+"
        if is_inverse and (value := find_extremum_value(script, node)):
            script.establish_fact(call("==", node, value))
            script.apply("rewrite", old=node, new=value)
    return None if script.goal.conclusion is goal.conclusion else script.finish(Search.prove)


def _prove_eigenvalue_sign(search: Search, goal: Goal) -> Step | None:
    """A matrix is semidefinite if its quadratic form is nonnegative."""
    node, zero = goal.conclusion.arguments
    if node.head != "lambda_min" or zero.rational != 0 or goal.conclusion.head not in (">", ">="):
        return None
    if node.arguments[0].head == "variable":
        return None
    script = Script(search, goal)
    script.apply("extremal vector", node=node)
    script.apply("rewrite", old=node, new=script.goal.hypotheses[-1].arguments[1])
    with ignore_failure():
        rewrite_closed_forms(script)
        script.define(script.goal.conclusion)
        return script.finish(prove_polynomial_relation)
    if goal.conclusion.head == ">=" or node.arguments[0].head in ("+", "-"):
        return None
    script = Script(search, goal)
    cite_theorem(script, "nonsingular semidefinite matrix", A=node.arguments[0])
    return script.finish()


def _prove_by_inequalities(search: Search, goal: Goal) -> Step | None:
    """An equation as two inequalities, and a disequation as a strict one."""
    script, (left, right) = Script(search, goal), goal.conclusion.arguments
    if goal.conclusion.head == "==":
        script.establish_fact(left <= right)
        script.establish_fact(left >= right)
    elif goal.conclusion.head == "!=" and left.head != "det":
        script.establish_fact(left > right)
    else:
        return None
    return script.finish()

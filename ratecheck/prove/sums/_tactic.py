"""The tactic for goals about sums, products, series and vectors."""

import functools
from collections.abc import Sequence

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, is_scalar_condition, replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, call, canonicalize
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.sums._algebra import ONE, get_extremum_name, is_entry, is_series
from ratecheck.prove.sums._basis import prove_by_basis
from ratecheck.prove.sums._branching import is_trivial
from ratecheck.prove.sums._closed_forms import find_closed_form, substitute_closed_form
from ratecheck.prove.sums._convergence import prove_convergence
from ratecheck.prove.sums._convexity import prove_by_convexity
from ratecheck.prove.sums._estimates import prove_by_estimates
from ratecheck.prove.sums._induction import finish_by_values, is_sequential, prove_by_induction
from ratecheck.prove.sums._isolation import get_difference
from ratecheck.prove.sums._normal_form import has_opaque_terms, normalize_goal
from ratecheck.prove.sums._script import Method, SumScript
from ratecheck.prove.sums._termwise import (
    add_strict_signs,
    add_term_bounds,
    is_linear,
    prove_by_isolation,
    prove_termwise,
)
from ratecheck.prove.tactics import Script, Search

_METHOD_WORK_FRACTION = 0.7
_QUICK_WORK = 3000
_MAX_CASES = 8
_SPECIAL_HEADS = ("polygamma", "digamma", "trigamma", "loggamma")
_INEQUALITIES = ("<", "<=", ">", ">=")


def prove_sums(search: Search, goal: Goal) -> Step | None:
    """Prove a scalar relation between sums, products, series, norms and entries of vectors."""
    script = SumScript(search, goal)
    if not is_scalar_condition(goal.conclusion):
        return None
    if not any(
        map(_is_sum_or_vector_node, script.list_leaves(with_hypotheses=not is_trivial(goal)))
    ):
        return None
    if is_trivial(goal):
        for node in filter(is_series, script.list_leaves()):
            prove_convergence(script, node)
        return script.close()
    # Termwise inequalities seldom yield to the first level, and then each method would be tried.
    level = search.level
    search.level = LEVELS[1] if level is LEVELS[0] else level
    try:
        if (key := ("prove_sums", goal, search.level)) in search.field.cache:
            return None
        step = _prove_goal(script)
        search.field.cache |= {} if step else {key: None}
        return step
    finally:
        search.level = level


def _prove_goal(script: SumScript) -> Step | None:
    if method := script.search.field.cache.get(("sum_method", script.goal.conclusion)):
        return script.try_method(method)
    _eliminate_exponents(script)
    if script.goal.conclusion.head in _INEQUALITIES and (step := script.try_method(prove_by_basis)):
        return step
    leaves = script.list_leaves()
    lengths = (x.shape[0] for x in script.goal.conclusion.walk() if len(x.shape) == 1)
    if any((length.rational or 0) > 2 for length in lengths) and not any(map(is_entry, leaves)):
        unexpanded = script.fork()
        unexpanded.is_expanding = False
        if step := unexpanded.try_method(_prove_by_normal_form):
            return step
    return _prove_by_normal_form(script)


def _prove_by_normal_form(script: SumScript) -> Step | None:
    original = script.fork()
    normalize_goal(script)
    # Estimates of a series are stronger than what the scalar prover knows about zeta.
    has_zeta = any(x.head == "zeta" and x.variables for x in script.goal.conclusion.walk())
    if has_zeta and (step := original.try_method(prove_by_estimates)):
        return step
    return _prove_normalized(original.goal.hypotheses, script)


def add_closed_form(script: Script, node: Expression, *, is_special: bool = False) -> Expression:
    """Assume node == value for a sum or a series, and return the value, or raise."""
    value = find_closed_form(SumScript(script.search, script.goal), node, is_special=is_special)

    def prove_equation(search: Search, goal: Goal) -> Step:
        local = SumScript(search, goal)
        find_closed_form(local, node, is_special=is_special)
        return local.close()

    script.establish_fact(call("==", node, value), prove_equation)
    return value


def _is_sum_or_vector_node(node: Expression) -> bool:
    if node.head in ("dot", "mean", "norm", "min", "max", "index"):
        return len(node.arguments[0].shape) == 1
    return node.head in ("sum", "product")


def _prove_normalized(hypotheses: Sequence[Expression], script: SumScript) -> Step | None:
    if is_trivial(script.goal) or script.is_identity():
        return script.close()
    for node in filter(is_series, script.list_leaves()):
        with script.begin_transaction():
            prove_convergence(script, node)
    script.add_entry_bounds()
    script.add_signs()
    add_strict_signs(script)
    is_inequality = script.goal.conclusion.head in _INEQUALITIES
    leaves = script.list_leaves()
    has_sums = any(leaf.head in ("sum", "product") for leaf in leaves)
    methods: list[Method] = [_close_directly if has_sums else SumScript.close]
    methods += [_prove_by_term_bounds] * any(map(is_entry, leaves))
    special = functools.partial(_rewrite_by_polygamma, hypotheses)
    has_special = any(x.head in _SPECIAL_HEADS for x in script.goal.conclusion.walk())
    methods += [special] * has_special
    if any(map(is_sequential, leaves)):
        pair: list[Method] = [
            functools.partial(prove_by_induction, hypotheses=hypotheses),
            functools.partial(_rewrite_as_exponentials, hypotheses),
        ]
        methods += pair if all(is_linear(script, leaf) for leaf in leaves) else reversed(pair)
    if is_inequality:
        methods += [prove_by_estimates, prove_termwise, prove_by_convexity, prove_by_isolation]
        methods.append(functools.partial(_prove_by_attainment, hypotheses))
    methods += [special] * (not has_special)
    if script.goal.conclusion.head == "==":
        methods.append(functools.partial(_prove_both_inequalities, hypotheses))
    methods += [SumScript.close] * has_sums
    budget = script.search.budget
    for method in methods:
        with budget.limit_work(budget.work * _METHOD_WORK_FRACTION):
            if step := script.try_method(method):
                return step
    return None


def _close_directly(script: SumScript) -> Step | None:
    with script.search.budget.limit_work(_QUICK_WORK):
        return script.close()
    return None


def _prove_by_term_bounds(script: SumScript) -> Step:
    add_term_bounds(script)
    return script.close()


def _prove_both_inequalities(hypotheses: Sequence[Expression], script: SumScript) -> Step | None:
    if not any(map(get_extremum_name, script.list_leaves())):
        return None
    bounds = [call(head, *script.goal.conclusion.arguments) for head in ("<=", ">=")]
    for bound in bounds:
        script.establish_by_method(bound, functools.partial(_prove_normalized, hypotheses))
    return script.close(bounds)


def _prove_by_attainment(hypotheses: Sequence[Expression], script: SumScript) -> Step | None:
    """An extremum is one of the entries. That helps where a bound on each entry does not."""
    difference = get_difference(script.goal.conclusion)[0]
    extrema = [leaf for leaf in script.list_leaves() if get_extremum_name(leaf)]
    required = [x for x in extrema if not _is_bound_sufficient(script, difference, x)]
    method = functools.partial(_prove_normalized, hypotheses)
    for leaf in required or extrema[: not any(map(is_entry, script.list_leaves()))]:
        if step := script.try_method(functools.partial(_finish_at_extremum, leaf, method)):
            return step
    return None


def _is_bound_sufficient(script: SumScript, difference: Expression, extremum: Expression) -> bool:
    """Whether the difference grows with a maximum, or falls with a minimum."""
    moved = replace_subtree(difference, extremum, extremum + (-1 if extremum.head == "min" else 1))
    return script.can_prove(moved >= difference)


def _finish_at_extremum(extremum: Expression, method: Method, script: SumScript) -> Step:
    """Finish by `method`, with an entry of unknown index in place of the extremum."""
    difference, relation = get_difference(script.goal.conclusion)
    if relation not in (">", ">="):
        raise NotApplicableError(f"attainment needs an inequality, got {relation}")
    has_entries = any(map(is_entry, script.list_leaves()))

    def prove_at_entry(local: SumScript) -> Step | None:
        equation = local.goal.hypotheses[-1]
        if equation.arguments[0] is not extremum or is_trivial(local.goal):
            return local.prove_directly()
        local.replace_by_equation(equation)
        normalize_goal(local)
        length = extremum.arguments[0].shape[0].rational
        if has_entries and length is not None and length <= _MAX_CASES:
            index = next(x for x in equation.walk() if is_entry(x)).arguments[1]
            return finish_by_values(index, ONE, int(length) - 1, method, local)
        return method(local)

    [x], name = extremum.arguments, f"{get_extremum_name(extremum)} attained {relation}"
    script.define(difference)
    script.cite(name, script.make_tactic(prove_at_entry), n=x.shape[0], x=x, c=difference)
    return script.close(script.goal.hypotheses[-1:])


def _rewrite_as_exponentials(hypotheses: Sequence[Expression], script: SumScript) -> Step | None:
    """Write each product of positive factors as the exponential of a sum."""
    products = [leaf for leaf in script.list_leaves() if leaf.head == "product"]
    for node in products:
        body = node.arguments[0]
        vectors = [x.arguments[0] for x in body.walk() if is_entry(x)]
        if vectors and not script.holds_termwise(node, ">") and script.mark_visited(("zero", node)):
            minimum = call("min", vectors[0])
            # A sum may have a stricter sign in one of the cases.
            script.examined = {("zero", node)}
            vanishing = functools.partial(_prove_with_zero_factor, node, vectors[0])
            return script.finish_by_cases(
                minimum > 0,
                functools.partial(_rewrite_as_exponentials, hypotheses),
                functools.partial(_finish_at_extremum, minimum, vanishing),
            )
        script.replace_by_equation(script.cite_for_node("product logarithm", node))
    normalize_goal(script)
    return _prove_normalized(hypotheses, script) if products else None


def _prove_with_zero_factor(node: Expression, vector: Expression, script: SumScript) -> Step:
    index = script.replacements[canonicalize(call("min", vector))].arguments[1]
    script.replace_by_equation(script.cite_for_node("product zero factor", node, j=index))
    return script.prove_directly()


def _eliminate_exponents(script: SumScript) -> None:
    """Solve a hypothesis such as 1/p + 1/q == 1 for an exponent, and substitute that."""
    nodes = [x for x in script.goal.conclusion.walk() if x.head in ("norm", "^")]
    exponents = [x for node in nodes for x in node.arguments[1:] if x.head == "variable"]
    for equation in (part for part in script.active_hypotheses if part.head == "=="):
        term = script.algebra.to_term(equation.arguments[0] - equation.arguments[1])
        for q in exponents[::-1]:
            coefficients = term.get_coefficients(script.algebra.to_term(q).atoms[0])
            if len(coefficients) == 2:
                with script.begin_transaction():
                    value = script.algebra.to_tree(-coefficients[0] / coefficients[1])
                    script.establish_fact(call("==", q, value))
                    script.replace(q, value)
                    return


def _rewrite_by_polygamma(hypotheses: Sequence[Expression], script: SumScript) -> Step | None:
    """Write sums of rational functions and of logarithms by the derivatives of log Γ."""
    sums = [x for x in script.list_leaves() if x.head == "sum" and not has_opaque_terms(x)]
    for node in sums:
        substitute_closed_form(script, node, is_special=True)
    return _prove_normalized(hypotheses, script) if sums else None

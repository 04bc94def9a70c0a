"""The normal form: vector operations as sums of monomials in entries, and closed forms."""

from ratecheck.certificates import Step
from ratecheck.certificates.goals import replace_subtree
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.expressions import (
    MINUS_INFINITY,
    Expression,
    call,
    canonicalize,
    instantiate_body,
    substitute,
)
from ratecheck.prove.sums._algebra import ONE, is_entry, is_series, iterate_free_nodes
from ratecheck.prove.sums._branching import is_trivial
from ratecheck.prove.sums._closed_forms import substitute_closed_form
from ratecheck.prove.sums._linearity import count_terms, split_sum
from ratecheck.prove.sums._monomials import Expander, build_monomial
from ratecheck.prove.sums._ranges import (
    MAX_LITERAL_TERMS,
    align_ranges,
    expand_terms,
    get_length,
)
from ratecheck.prove.sums._script import SumScript
from ratecheck.prove.tactics import replace_body

_MAX_STEPS = 200


def normalize_goal(script: SumScript, *, with_hypotheses: bool = True) -> None:
    """Rewrite each sum and vector operation that has a simpler form, the innermost first."""
    for _ in range(_MAX_STEPS):
        if not (
            _rewrite_next(script, with_hypotheses) or (with_hypotheses and align_ranges(script))
        ):
            return


def prove_normalized(script: SumScript) -> Step:
    """Finish by scalar methods, after normalizing the conclusion."""
    if not is_trivial(script.goal):
        normalize_goal(script, with_hypotheses=False)
    return script.prove_directly()


def _rewrite_next(script: SumScript, with_hypotheses: bool) -> bool:
    parts = [script.goal.conclusion, *(script.active_hypotheses if with_hypotheses else ())]
    for node in (node for part in parts for node in iterate_free_nodes(part)):
        if node.is_scalar and not is_elementary(node):
            if (known := script.replacements.get(canonicalize(node))) is not None:
                if replace_subtree(parts[0], node, known) is not parts[0]:
                    script.apply("rewrite", old=node, new=known)
                    return True
            elif script.mark_visited(("normalize", canonicalize(node))):
                with script.begin_transaction():
                    _rewrite_node(script, node)
                    if canonicalize(node) in script.replacements:
                        return True
    return False


def _rewrite_node(script: SumScript, node: Expression) -> None:
    if is_entry(node):
        script.expand_entry(node)
    elif node.head in ("sum", "product") and node.arguments[2] is not MINUS_INFINITY:
        _rewrite_sum(script, node)
    elif node.head in ("dot", "mean", "norm") and len(node.arguments[0].shape) == 1:
        x, *others = node.arguments
        if node.head != "norm":
            name, values = "dot product" if others else "mean", dict(zip("y", others, strict=False))
        elif node.name:
            return
        else:
            name, values = (
                "p-norm" if others else "Euclidean norm",
                dict(zip("p", others, strict=False)),
            )
        script.replace_by_equation(script.cite_conclusion(name, n=x.shape[0], x=x, **values))


def has_opaque_terms(node: Expression) -> bool:
    """Whether the summand has an entry, or another opaque subtree, that depends on the index."""
    body, k = node.arguments[:2]
    return any(k.name in x.variables and x is not k and not is_elementary(x) for x in body.walk())


def _rewrite_sum(script: SumScript, node: Expression) -> None:
    length = get_length(script, node)
    limit = MAX_LITERAL_TERMS if script.is_expanding or not has_opaque_terms(node) else 1
    if length is not None and length <= limit:
        expand_terms(script, node)
    elif node.head == "product":
        return
    elif node.arguments[0] is ONE:
        count_terms(script, node)
    elif (reversal_index := _find_reversal_index(script, node)) is not None:
        script.replace_by_equation(script.cite_for_node("sum reversal", node, m=reversal_index))
    elif has_opaque_terms(node) and not is_series(node):
        _expand_summand(script, node)
    else:
        substitute_closed_form(script, node)


def _find_reversal_index(script: SumScript, node: Expression) -> Expression | None:
    """m, if each entry in a finite sum over k has the index m - k."""
    body, k = node.arguments[:2]
    indices = (x.arguments[1] for x in body.walk() if is_entry(x) and k.name in x.variables)
    mirrors = {script.algebra.simplify(index + k) for index in indices}
    is_mirrored = len(mirrors) == 1 and all(k.name not in m.variables for m in mirrors)
    return mirrors.pop() if is_mirrored and not is_series(node) else None


def _expand_summand(script: SumScript, node: Expression) -> None:
    """Replace the sum by a combination of sums of monomials."""
    goal, index = script.enter_range(node)
    local = script.fork(goal.with_conclusion(instantiate_body(node, index) > 0))
    normalize_goal(local, with_hypotheses=False)
    summand = _resolve_signs(local, index)
    polynomial = Expander(script.algebra, lambda x: index.name not in x.variables).expand(summand)
    k = node.arguments[1]
    if k.name in summand.variables - {index.name}:
        raise NotApplicableError(f"the index {k} is also a free variable")
    pairs = [
        (script.algebra.to_tree(c), substitute(build_monomial(x, index), {index.name: k}))
        for x, c in polynomial.items()
    ]
    if [(c, canonicalize(replace_body(node, x))) for c, x in pairs] == [(ONE, canonicalize(node))]:
        return
    total = split_sum(script, node, pairs, prove_normalized)
    if len(pairs) > 1 and script.algebra.to_term(total).size > 1:
        _transfer_sign(script, node, total)


def _resolve_signs(local: SumScript, index: Expression) -> Expression:
    """The left side of the conclusion, without the absolute values of nonnegative trees."""
    summand = local.goal.conclusion.arguments[0]
    for node in list(summand.walk(enter_binders=False)):
        if node.head == "abs" and local.can_prove(node.arguments[0] >= 0):
            summand = replace_subtree(summand, node, node.arguments[0])
    return summand


def _transfer_sign(script: SumScript, node: Expression, total: Expression) -> None:
    """Keep the sign of a sum such as one of squares, which its expansion does not show."""

    def prove_sign(local: SumScript) -> Step:
        local.apply("rewrite", old=total, new=node)
        local.cite_for_node("sum sign >=", node)
        return local.close([])

    with script.begin_transaction():
        if script.holds_termwise(node, ">="):
            script.establish_by_method(call(">=", total, 0), prove_sign)

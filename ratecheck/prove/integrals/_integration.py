"""The value of an integral: by pieces, by an antiderivative, or as a Gamma or Beta integral."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ratecheck.certificates.goals import replace_subtree
from ratecheck.certificates.terms import NotApplicableError, Term, differentiate_term
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import PI, Expression, call, instantiate_body, substitute
from ratecheck.prove.integrals._antiderivative import (
    find_antiderivative,
    get_polynomial_coefficients,
)
from ratecheck.prove.integrals._context import (
    ONE,
    ZERO,
    CaseSplitError,
    chain_equations,
    cite_on_range,
    get_assumed_value,
    is_infinite,
    is_ordered,
    is_provable,
    list_nodes,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis, add_convergence, require_nonempty
from ratecheck.prove.integrals._euler import EulerForm, iterate_euler_forms
from ratecheck.prove.integrals._roots import find_nonsmooth_node, find_roots, get_branches
from ratecheck.prove.integrals._substitution import iterate_substitutions
from ratecheck.prove.tactics import Script, replace_body

_MAX_SPLIT_DEPTH = 5


def add_integral_value(script: Script, node: Expression, depth: int = 0) -> Expression:
    """Assume that the integral equals a closed form, and return it. May raise CaseSplitError."""
    search, goal, (body, bound, low, high) = script.search, script.goal, node.arguments
    if not is_ordered(search, goal, low, high):
        reverse = node.with_arguments(body, bound, high, low)
        value = add_integral_value(script, reverse, depth)
        cite_on_range(script, "reversed integral", reverse, {"f": body})
        return chain_equations(script, node, -reverse, {reverse: value})
    if not (is_infinite(low) or is_infinite(high)) and is_provable(search, goal, low >= high):
        script.cite("empty integral", prove_condition, a=low, b=high, f=([bound.name], body))
        return ZERO
    require_nonempty(script, node)
    analysis = RangeAnalysis(script, node)
    tree, terms = analysis.body, analysis.terms
    while nonsmooth := find_nonsmooth_node(tree, analysis.x.name):
        switch, positive, negative = get_branches(nonsmooth)
        if analysis.is_provable(switch >= 0):
            tree = replace_subtree(tree, nonsmooth, positive)
        elif analysis.is_provable(switch <= 0):
            tree = replace_subtree(tree, nonsmooth, negative)
        else:
            roots = find_roots(terms, terms.translate(switch), analysis.x.name)
            return _split_range(script, analysis, map(terms.build_tree, roots), depth)
    for method in (_integrate_ansatz, _integrate_power, _integrate_euler, _integrate_fourier):
        try:
            if closed_form := method(script, analysis, tree):
                return closed_form
        except CaseSplitError:
            raise
        except NotApplicableError:
            continue
    for arguments in iterate_substitutions(analysis, tree) if depth < 2 else ():
        with suppress(NotApplicableError):
            value = add_integral_value(script, target := arguments["target"], depth + 2)
            script.apply("substitution", prove_condition, node=node, **arguments)
            return chain_equations(script, node, target, {target: value})
    centers = _iterate_centers(analysis, tree) if depth < 2 else ()
    return _split_range(script, analysis, centers, depth + 1)


def _integrate_ansatz(
    script: Script, analysis: RangeAnalysis, tree: Expression
) -> Expression | None:
    terms = analysis.terms
    if antiderivative := find_antiderivative(terms, *map(terms.translate, (tree, analysis.x))):
        _require_regular(analysis, antiderivative)
        return add_antiderivative(script, analysis, terms.build_tree(antiderivative))
    return None


def _integrate_power(
    script: Script, analysis: RangeAnalysis, tree: Expression
) -> Expression | None:
    """A symbolic power of a base that changes sign has no normal form with a derivative."""
    name, terms = analysis.x.name, analysis.terms
    for node in list_nodes(tree, {"^"}):
        base, exponent = node.arguments
        if name in base.variables and exponent.variables and name not in exponent.variables:
            slope = differentiate_term(terms.translate(base), name)
            weight = terms.translate(tree / node / (exponent + 1)) / slope
            if name not in weight.variables:
                antiderivative = terms.build_tree(weight) * base ** (exponent + 1)
                return add_antiderivative(script, analysis, antiderivative)
    return None


def _integrate_euler(
    script: Script, analysis: RangeAnalysis, tree: Expression
) -> Expression | None:
    for form in iterate_euler_forms(analysis, tree):
        with suppress(NotApplicableError):
            return _add_euler_form(script, analysis.node, form)
    return None


def _integrate_fourier(
    script: Script, analysis: RangeAnalysis, tree: Expression
) -> Expression | None:
    """A Gaussian times one sine or cosine."""
    name, terms, node = analysis.x.name, analysis.terms, analysis.node
    sinusoids = [part for part in list_nodes(tree, {"sin", "cos"}) if name in part.variables]
    if len(sinusoids) != 1 or 1 in analysis.endpoints:
        return None
    envelope = replace_subtree(tree, sinusoids[0], ONE)
    x, term, angle = map(terms.translate, (analysis.x, envelope, *sinusoids[0].arguments))
    slope = differentiate_term(term, name) / term
    match get_polynomial_coefficients(slope, x), get_polynomial_coefficients(angle, x):
        case [constant, curvature], [phase, frequency]:
            phase -= terms.normalizer.pi / 2 * int(sinusoids[0].head == "sin")
            parts = -curvature / 2, frequency, -constant / curvature, phase
            values = dict(zip("pwmr", map(terms.build_tree, parts), strict=True))
        case _:
            return None
    weight = substitute(envelope, {name: values["m"]})
    theorem = f"Gaussian {'cosine' if analysis.endpoints else 'Fourier'} transform"
    values = {key: values[key] for key in load_theorem(theorem).variables}
    script.cite(theorem, prove_condition, **values)
    standard, value = substitute(load_theorem(theorem).conclusion, values).arguments
    functions = {"f": analysis.to_bound_variable(instantiate_body(standard, analysis.x))}
    cite_on_range(script, "integral multiple", node, functions | {"h": node.arguments[0]}, c=weight)
    return chain_equations(script, node, weight * standard, {standard: value})


def _require_regular(analysis: RangeAnalysis, antiderivative: Term) -> None:
    """Split where a denominator in the parameters, such as p + 1 for x^p, may vanish."""
    for factor, _ in antiderivative.denominator.factors[1]:
        if analysis.x.name not in factor.variables and not analysis.terms.get_sign(factor):
            tree = analysis.terms.build_tree(factor)
            is_decided = analysis.is_provable(call("!=", tree, 0))
            if not (is_decided or analysis.is_provable(call("==", tree, 0))):
                raise CaseSplitError(call("!=", tree, 0))


def add_antiderivative(script: Script, analysis: RangeAnalysis, tree: Expression) -> Expression:
    """Assume the fundamental theorem for an antiderivative in `analysis.x`. Returns the value."""
    node = analysis.node
    lengths = tuple(analysis.find_limit(tree, side)[1] for side in (-1, 1))
    sign = next((sign for sign in (1, -1) if analysis.is_provable(analysis.body * sign >= 0)), 0)
    if not sign:
        add_convergence(script, node)
    script.apply(
        "antiderivative",
        prove_condition,
        node=node,
        antiderivative=analysis.to_bound_variable(tree),
        sign=sign,
        lengths=lengths,
        lemmas=analysis.parameters.lemmas,
    )
    return get_assumed_value(script.goal, node)


def _iterate_centers(analysis: RangeAnalysis, tree: Expression) -> Iterator[Expression]:
    """Points on either side of which a substitution may be monotone."""
    name, terms = analysis.x.name, analysis.terms
    for node in tree.walk(enter_binders=False):
        if name in node.variables and node.head in ("sin", "cos"):
            yield PI / 2
        elif name in node.variables and node.head in ("exp", "^", "sqrt", "/"):
            inner = terms.translate(node.arguments[-1 if node.head == "/" else 0])
            if len(roots := find_roots(terms, differentiate_term(inner, name), name)) == 1:
                yield terms.build_tree(roots[0])


def _split_range(
    script: Script, analysis: RangeAnalysis, points: Iterable[Expression], depth: int
) -> Expression:
    """The sum of the integrals on both sides of the first point that lies inside the range."""
    search, goal, node = script.search, script.goal, analysis.node
    body, bound, low, high = node.arguments
    for point in points if depth < _MAX_SPLIT_DEPTH else ():
        if not is_provable(search, goal, call("==", point, point)):
            continue
        if is_ordered(search, goal, point, low) or is_ordered(search, goal, high, point):
            continue
        left, right = (node.with_arguments(body, bound, *x) for x in ((low, point), (point, high)))
        values = {part: add_integral_value(script, part, depth + 1) for part in (left, right)}
        cite_on_range(script, "integral split", node, {"f": body}, c=point)
        return chain_equations(script, node, left + right, values)
    raise NotApplicableError(f"no closed form of {node!s:.60} was found")


def add_linear_combination(
    script: Script, parts: Sequence[tuple[Expression, Expression]]
) -> tuple[Expression, Expression]:
    """From defined integrals in one variable over one range, each after its weight, assume that
    the integral of the combination is the combination of the integrals. Returns both."""
    if not parts:
        raise NotApplicableError("the combination has no integral")
    pairs = []
    for weight, part in parts:
        body = part.arguments[0]
        cite_on_range(script, "integral multiple", part, {"f": body, "h": weight * body}, c=weight)
        pairs.append((replace_body(part, weight * body), weight * part))
    total, value = pairs[0]
    for part, summand in pairs[1:]:
        f, g = total.arguments[0], part.arguments[0]
        cite_on_range(script, "integral sum", part, {"f": f, "g": g, "h": f + g})
        values, middle = {total: value, part: summand}, total + part
        total = replace_body(part, f + g)
        value = chain_equations(script, total, middle, values)
    return total, value


def _add_euler_form(script: Script, node: Expression, form: EulerForm) -> Expression:
    values, parts = {}, []
    for weight, parameters in form.summands:
        part, value = form.cite(script, parameters)
        values[part] = value
        parts.append((weight, part))
    target, combination = add_linear_combination(script, parts)
    value = chain_equations(script, target, combination, values)
    script.apply("substitution", prove_condition, node=node, target=target, **form.arguments)
    return chain_equations(script, node, target, {target: value})


def add_equal_integral(script: Script, node: Expression, body: Expression) -> Expression:
    """The value of an integral whose integrand equals `body`, which has no binder."""
    simplified = replace_body(node, body)
    value = add_integral_value(script, simplified)
    cite_on_range(script, "integral multiple", node, {"f": body, "h": node.arguments[0]}, c=ONE)
    return chain_equations(script, node, ONE * simplified, {simplified: value})

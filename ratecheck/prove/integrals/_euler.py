"""Substitutions that turn an integral into a combination of Euler's Gamma or Beta integrals."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ratecheck.certificates.terms import (
    Atom,
    NotApplicableError,
    Term,
    differentiate_term,
    substitute_atoms,
)
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import (
    INFINITY,
    Expression,
    call,
    instantiate_body,
    make_fresh_variable,
    number,
    substitute,
)
from ratecheck.prove.integrals._antiderivative import get_polynomial_coefficients, split_monomials
from ratecheck.prove.integrals._context import (
    TermContext,
    add_derivative_value,
    chain_equations,
    is_infinite,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis
from ratecheck.prove.integrals._roots import find_roots
from ratecheck.prove.tactics import Script

type Parameters = Mapping[str, Expression]

_MAX_SUMMANDS = 12


@dataclass(frozen=True)
class EulerForm:
    """After the substitution with these `arguments`, a weighted sum of instances of `theorem`."""

    theorem: str
    variable: Expression
    summands: list[tuple[Expression, Parameters]]
    arguments: dict[str, Any]

    def cite(self, script: Script, parameters: Parameters) -> tuple[Expression, Expression]:
        """Assume the value of one instance. Returns the integral and the value."""
        script.cite(self.theorem, prove_condition, **parameters)
        node, value = substitute(load_theorem(self.theorem).conclusion, parameters).arguments
        node = node.with_arguments(
            instantiate_body(node, self.variable), self.variable, *node.arguments[2:]
        )
        if value.head == "diff":
            value = chain_equations(
                script, node, value, {value: add_derivative_value(script, value)}
            )
        return node, value


def iterate_euler_forms(analysis: RangeAnalysis, tree: Expression) -> Iterator[EulerForm]:
    """Forms of the integral of `tree`, which equals the integrand and has no kink."""
    terms, visited = analysis.terms, set()
    for mapping in _iterate_mappings(analysis, tree):
        with suppress(NotApplicableError):
            if (term := terms.translate(mapping)) not in visited:
                visited.add(term)
                yield from _iterate_mapped_forms(analysis, terms.translate(tree), mapping)


def _iterate_mappings(analysis: RangeAnalysis, tree: Expression) -> Iterator[Expression]:
    """Candidates for the new variable, which must range from 0 to 1 or to infinity."""
    x, terms, endpoints = analysis.x, analysis.terms, analysis.endpoints
    atoms = terms.translate(tree).get_atoms_in(x.name)
    exponent = terms.field.make_term(0)
    for factor, power in terms.translate(tree).factors[1]:
        if (atom := factor.atom) in atoms and atom and atom.kind == "exp":
            inner = atom.argument.get_atoms_in(x.name)
            if all(other.kind != "log" for other in inner):
                exponent -= atom.argument * power / atom.order
    if not exponent.is_zero:
        rate = terms.build_tree(exponent)
        yield rate
        yield from (rate - substitute(rate, {x.name: point}) for point in endpoints.values())
    if len(endpoints) == 2:
        yield (x - endpoints[-1]) / (endpoints[1] - endpoints[-1])
    for node in tree.walk(enter_binders=False):
        if x.name not in node.variables:
            continue
        if node.head in ("sin", "cos"):
            yield call("sin", *node.arguments) ** 2
        elif node.head in ("log", "exp"):
            yield from (node, -node, *node.arguments[: node.head == "exp"])
        elif node.head in ("+", "-"):
            for constant in (part for part in node.arguments if x.name not in part.variables):
                yield from (constant / node, node / constant)


def _iterate_mapped_forms(
    analysis: RangeAnalysis, integrand: Term, mapping: Expression
) -> Iterator[EulerForm]:
    name, terms = analysis.x.name, analysis.terms
    limits, lengths = zip(*(analysis.find_limit(mapping, side) for side in (-1, 1)), strict=True)
    images = [x if is_infinite(x) else analysis.parameters.translate(x).rational for x in limits]
    sign = 1 if images[0] == 0 else -1
    low, high = images[::sign]
    if low != 0 or (high is not INFINITY and high != 1):
        return
    is_gamma = high is INFINITY
    u = make_fresh_variable("u", analysis.interior.variables | analysis.node.variables)
    goal = analysis.goal.assume(u > 0, *([] if is_gamma else [u < 1]))
    context = TermContext(analysis.search, goal, [analysis.body, mapping])
    density = integrand / differentiate_term(terms.translate(mapping), name) * sign
    arguments = {"mapping": analysis.to_bound_variable(mapping), "sign": sign, "lengths": lengths}
    for values in _iterate_inverses(analysis, context, mapping, context.translate(u)):
        with suppress(NotApplicableError):
            term = substitute_atoms(density, values, context.normalizer)
            if name not in term.variables:
                theorem, summands = _match_summands(context, term, u, is_gamma)
                lemmas = analysis.parameters.lemmas
                yield EulerForm(theorem, u, summands, {**arguments, "lemmas": lemmas})


def _match_summands(
    context: TermContext, term: Term, u: Expression, is_gamma: bool
) -> tuple[str, list[tuple[Expression, Parameters]]]:
    """The theorem whose integrands the term combines, and their weights and parameters."""
    exponential = context.translate(call("exp", u))
    factors = [factor.monic[0] for factor, _ in term.denominator.factors[1]]
    for theorem, kernel in (
        ("Bose integral", exponential - 1),
        ("Fermi integral", exponential + 1),
    ):
        if is_gamma and kernel in factors:
            weight, parameters = _match_summand(context, term * kernel / exponential, u, is_gamma)
            return theorem, [(weight, {"p": parameters["p"]})]
    parts = split_monomials(term, u.name)
    if len(parts) > _MAX_SUMMANDS:
        raise NotApplicableError(f"the integrand has more than {_MAX_SUMMANDS} summands")
    summands = [monomial * weight / term.denominator for monomial, weight in parts.items()]
    theorem = "gamma integral" if is_gamma else "beta integral"
    return theorem, [_match_summand(context, summand, u, is_gamma) for summand in summands]


def _iterate_inverses(
    analysis: RangeAnalysis, context: TermContext, mapping: Expression, u: Term
) -> Iterator[dict[Atom, Term]]:
    """Values in terms of u = mapping for the old variable, or for its sine and cosine."""
    terms, sqrt = analysis.terms, context.normalizer.sqrt
    term, x = terms.translate(mapping), terms.translate(analysis.x)
    if sine := next((atom for atom in term.atoms if atom.kind == "sin"), None):
        cosine = term.field.make_atom("cos", sine.argument, order=sine.order)
        pairs = ((sine, sqrt(u)), (cosine, sqrt(1 - u)))
        yield {atom: value * terms.get_sign(atom.term) for atom, value in pairs}
        return
    for root in find_roots(context, term - u, analysis.x.name):
        gaps = ((context.translate(p) - root) * side for side, p in analysis.endpoints.items())
        if all(context.get_sign(gap) >= 0 for gap in gaps):
            yield {x.atoms[0]: root}


def _match_summand(
    context: TermContext, term: Term, variable: Expression, is_gamma: bool
) -> tuple[Expression, Parameters]:
    """The weight and the parameters with which the term is Euler's integrand."""
    u, normalizer = context.translate(variable), context.normalizer
    logarithms = {"k": u} if is_gamma else {"j": u, "k": 1 - u}
    parameters = {}
    for key, argument in logarithms.items():
        logarithm = normalizer.log(argument)
        power = len(term.get_coefficients(logarithm.atoms[0])) - 1
        term, parameters[key] = term / logarithm**power, number(power)
    slope = differentiate_term(term, variable.name) / term
    linear = (slope + 1) * u if is_gamma else slope * u * (1 - u)
    coefficients = get_polynomial_coefficients(linear, u)
    if coefficients is None or len(coefficients) > 2 - is_gamma:
        raise NotApplicableError("the integrand is not of Euler's form")
    first, second, *_ = *coefficients, u * 0, u * 0
    exponents = {"p": first + 1} | ({} if is_gamma else {"q": 1 - first - second})
    kernel = normalizer.exp(-u) if is_gamma else normalizer.power(1 - u, exponents["q"] - 1)
    weight = term / (kernel * normalizer.power(u, first))
    if variable.name in weight.variables:
        raise NotApplicableError("the weight is not constant")
    trees = {key: context.build_tree(value) for key, value in exponents.items()}
    return context.build_tree(weight), parameters | trees

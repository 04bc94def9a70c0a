"""Rules that need no calculus. Each adds true facts to the scope, or raises NotApplicableError."""

from typing import Any, Literal

from flint import fmpq_poly

from ratecheck.certificates._steps import Fact, Lemma
from ratecheck.certificates.lemmas._scope import (
    NONZERO,
    POSITIVE,
    ZERO,
    Scope,
    add_signs,
    multiply_signs,
)
from ratecheck.certificates.terms import Atom, NotApplicableError, Term, substitute_atoms
from ratecheck.expressions import COMPARISON_SIGNS


def look_up(scope: Scope, fact: Fact) -> None:
    """The fact follows from the signs of its factors or monomials, or it is about a constant."""


def combine_products(
    scope: Scope, fact: Fact, summands: list[list[tuple[Term, int]]], divisor: tuple[Term, int]
) -> None:
    """The term, times a power of a positive term, is a sum of products with known signs."""
    scope.require_facts([Fact(divisor[0], ">")])
    total, signs = scope.field.make_term(0), ZERO
    for summand in summands:
        product, product_signs = scope.field.make_term(1), POSITIVE
        for factor, power in summand:
            scope.require_defined(factor)
            if power < 0:
                scope.require(Fact(factor, "!="))
            product *= factor**power
            factor_signs = scope.get_signs(factor, POSITIVE)
            product_signs = multiply_signs(product_signs, factor_signs, power)
        total, signs = total + product, add_signs(signs, product_signs)
    if not (total - fact.term * divisor[0] ** divisor[1]).is_zero:
        raise NotApplicableError("the summands do not add up to the term")
    scope.record_signs(fact.term, signs)


def compare_images(
    scope: Scope, fact: Fact, function: Literal["exp", "log"] | int, left: Term, right: Term
) -> None:
    """left - right has the sign of f(left) - f(right), for exp, log or a positive power f."""
    scope.require_defined(left, right)
    extra: frozenset[int] = frozenset()
    if isinstance(function, int):
        if function < 1:
            raise NotApplicableError("the power must be positive")
        scope.require(Fact(left, ">="))
        # Where `right` is negative, left - right is positive whatever the powers are.
        extra = frozenset() if scope.is_known(Fact(right, ">=")) else POSITIVE
        difference = left**function - right**function
    else:
        scope.require_facts([Fact(left, ">"), Fact(right, ">")] * (function == "log"))
        normalizer = scope.normalizer
        difference = normalizer.apply(function, left) - normalizer.apply(function, right)
    scope.record_signs(left - right, scope.get_signs(difference) | extra)


def weaken_context(scope: Scope, fact: Fact, lemmas: list[Lemma]) -> None:
    """Apply lemmas whose contexts follow from this one."""
    for lemma in lemmas:
        scope.apply(lemma)


def split_sign(scope: Scope, fact: Fact, term: Term, cases: list[Lemma | None]) -> None:
    """One lemma each for term < 0, term == 0 and term > 0; None for a sign that is impossible."""
    scope.require_defined(term)
    assumptions = {-1: Fact(-term, ">"), 0: Fact(term, "=="), 1: Fact(term, ">")}
    for (sign, assumption), lemma in zip(assumptions.items(), cases, strict=True):
        if lemma:
            _check_case(scope.branch(assumption), fact, lemma)
        elif sign in scope.get_signs(term) and not scope.is_contradictory:
            raise NotApplicableError(f"the case {assumption} is missing")
    scope.record(fact)


def split_integer(scope: Scope, fact: Fact, term: Term, first: int, cases: list[Lemma]) -> None:
    """An integer is below `first`, one of the next len(cases) - 2 integers, or above those."""
    scope.require_facts([Fact(term, "integer")])
    end = first + max(len(cases) - 2, 0)
    points = (Fact(term - value, "==") for value in range(first, end))
    assumptions = [Fact((first - 1) - term, ">="), *points, Fact(term - end, ">=")]
    for assumption, lemma in zip(assumptions, cases, strict=True):
        _check_case(scope.branch(assumption), fact, lemma)
    scope.record(fact)


def _check_case(scope: Scope, fact: Fact, lemma: Lemma) -> None:
    scope.apply(lemma)
    if not scope.is_known(fact):
        raise NotApplicableError(f"a case does not establish {fact}")


def rewrite_atoms(
    scope: Scope, fact: Fact, values: list[tuple[Term, Term]], facts: list[Fact], lemma: Lemma
) -> None:
    """Replace atoms by values that equal them, in known `facts` and in the conclusion.

    With no `values`, every atom is normalized anew by the signs that are known.
    """
    scope.require_defined(*(term for pair in values for term in pair))
    scope.require_facts([*(Fact(atom - value, "==") for atom, value in values), *facts])
    replacements = _get_replacements(values)
    for term, relation in facts:
        scope.assume(Fact(substitute_atoms(term, replacements, scope.normalizer), relation))
    scope.apply(lemma)
    scope.require(Fact(substitute_atoms(fact.term, replacements, scope.normalizer), fact.relation))
    scope.record(fact)


def instantiate_lemma(
    scope: Scope, fact: Fact, values: list[tuple[Term, Term]], lemma: Lemma
) -> None:
    """A lemma holds at every point, so also where its variables have these values."""
    replacements = _get_replacements(values)
    if not values or any(atom.kind != "variable" for atom in replacements):
        raise NotApplicableError("only variables can be instantiated")
    scope.require_defined(*replacements.values())

    def map_fact(source: Fact) -> Fact:
        unchanged = (a for a in source.term.all_atoms if not replacements.keys() & a.term.all_atoms)
        scope.require_defined(*(atom.term for atom in unchanged))
        term = substitute_atoms(source.term, replacements, scope.normalizer, scope.require_domain)
        return Fact(term, source.relation)

    scope.require_facts(map(map_fact, lemma.context))
    scope.record(map_fact(lemma.fact))


def _get_replacements(values: list[tuple[Term, Term]]) -> dict[Atom, Term]:
    replacements = {term.atom: value for term, value in values if term.atom}
    if len(replacements) != len(values):
        raise NotApplicableError("only distinct atoms can be replaced")
    return replacements


def isolate_roots(scope: Scope, fact: Fact, low: Term | None, high: Term | None) -> None:
    """A polynomial in one atom has one sign on an interval that holds none of its roots."""
    [atom], term = fact.term.atoms, fact.term
    bounds = [(end, side) for end, side in ((low, 1), (high, -1)) if end]
    if not term.is_polynomial or any(end.rational is None for end, _ in bounds):
        raise NotApplicableError("root isolation needs a polynomial and rational endpoints")
    scope.require_facts(Fact((atom.term - end) * side, ">=") for end, side in bounds)
    polynomial: Any = fmpq_poly([part.rational or 0 for part in term.get_coefficients(atom)])
    scope.field.budget.spend(polynomial.degree() ** 2)
    for root, _ in polynomial.complex_roots():
        is_outside = any((end.rational - root.real) * side > 0 for end, side in bounds)
        if root.imag.contains(0) and not is_outside:
            raise NotApplicableError("the polynomial may have a root in the interval")
    value = polynomial(bounds[0][0].rational if bounds else 0)
    scope.record_signs(term, COMPARISON_SIGNS[">" if value > 0 else "<"] if value else NONZERO)

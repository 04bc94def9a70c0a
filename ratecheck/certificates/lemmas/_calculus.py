"""Rules about one variable that ranges over an open interval, with the other variables fixed."""

from collections.abc import Sequence
from typing import Literal

from ratecheck.certificates._steps import Fact, Lemma
from ratecheck.certificates.lemmas._scope import (
    ANY_SIGN,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Scope,
    Signs,
    add_signs,
    scale_signs,
)
from ratecheck.certificates.terms import (
    Atom,
    NotApplicableError,
    Term,
    differentiate_term,
    substitute_atoms,
)
lazy from ratecheck.certificates.series import compute_limit


class Line:
    """The points of a context that differ from a given one in the variable `name` alone.

    The context may mention the variable only in one strict lower and one strict upper bound, so
    those points form an open interval. `base` knows the rest of the context, and `interior` knows
    all of it, without assuming that the conclusion is defined.
    """

    def __init__(self, scope: Scope, name: str) -> None:
        self.name, self.variable = name, scope.field.make_variable(name)
        self.interior = scope.restrict(scope.context)
        self.base = scope.restrict(tuple(f for f in scope.context if name not in f.term.variables))
        self.endpoints: dict[int, Term] = {}
        for term, relation in scope.context:
            if name in term.variables:
                if relation != ">":
                    raise NotApplicableError(f"the context is not an open interval in {name}")
                _record_endpoint(self.endpoints, term, self.variable)
        for endpoint in self.endpoints.values():
            self.base.assume_defined(endpoint)

    def require_analytic(self, term: Term) -> None:
        """Require that the term is defined and analytic in the variable on the whole interval."""
        for atom in term.atoms:
            if self.name not in atom.variables:
                self.interior.require_defined(atom.term)
            elif atom.arguments:
                self.require_analytic(atom.argument)
                self.interior.require_analytic(atom, atom.arguments)
        self.interior.require_domain(None, [term.denominator])

    def get_limit(self, term: Term, side: int, length: int) -> Term | float:
        """The limit of an analytic term at an endpoint: by continuity if `length` is 0.

        Otherwise it comes from a series with that many terms, and may be an infinite float.
        """
        endpoint = self.endpoints.get(side)
        if length or not endpoint:
            return compute_limit(self.base.normalizer, term, self.name, endpoint, side, length)

        def require_continuous(atom: Atom | None, arguments: Sequence[Term]) -> None:
            # A root is continuous at 0 too, and its argument is a limit of positive values.
            if not (atom and atom.kind == "root"):
                self.base.require_analytic(atom, arguments)

        values = {self.variable.atoms[0]: endpoint}
        return substitute_atoms(term, values, self.base.normalizer, require_continuous)

    def get_limit_signs(self, term: Term, side: int, length: int) -> Signs:
        limit = self.get_limit(term, side, length)
        if isinstance(limit, Term):
            return self.base.get_signs(limit)
        return POSITIVE if limit > 0 else ANY_SIGN

    def get_value_signs(self, term: Term, point: Term) -> Signs:
        """The signs of an analytic term at a point of the interval."""
        if self.name in point.variables:
            raise NotApplicableError(f"the point must not depend on {self.name}")
        self.base.require_defined(point)
        self.base.require_facts(Fact((x - point) * side, ">") for side, x in self.endpoints.items())
        values = {self.variable.atoms[0]: point}
        return self.base.get_signs(substitute_atoms(term, values, self.base.normalizer))


def integrate_sign(
    scope: Scope, fact: Fact, name: str, side: Literal[-1, 1], length: int, point: Term | None
) -> None:
    """The term is its limit at one endpoint, plus the integral of a derivative of one sign.

    If the derivative is not 0 at `point`, then being analytic it vanishes on no interval.
    """
    line = Line(scope, name)
    line.require_analytic(fact.term)
    slope = differentiate_term(fact.term, name) * -side
    signs = line.interior.get_signs(slope)
    if {-1, 1} <= signs:
        raise NotApplicableError("the derivative may change sign")
    if point and 0 not in line.get_value_signs(slope, point):
        signs -= ZERO
    scope.record_signs(fact.term, add_signs(line.get_limit_signs(fact.term, side, length), signs))


def extend_constant(scope: Scope, fact: Fact, name: str, point: Term) -> None:
    """A term with derivative 0 has everywhere the value that it has at one point."""
    line = Line(scope, name)
    line.require_analytic(fact.term)
    line.interior.require(Fact(differentiate_term(fact.term, name), "=="))
    scope.record_signs(fact.term, line.get_value_signs(fact.term, point))


def bound_unimodal(
    scope: Scope, fact: Fact, name: str, scale: Term, lengths: tuple[int, int]
) -> None:
    """If derivative/scale decreases, with scale > 0, the term is least at an endpoint."""
    line = Line(scope, name)
    line.require_analytic(fact.term)
    line.require_analytic(scale)
    line.interior.require(Fact(scale, ">"))
    curvature = differentiate_term(differentiate_term(fact.term, name) / scale, name)
    signs = scale_signs(line.interior.get_signs(curvature), -1)
    limits = (line.get_limit_signs(fact.term, *pair) for pair in zip((-1, 1), lengths, strict=True))
    if not signs.union(*limits) <= NONNEGATIVE:
        raise NotApplicableError("the term is not unimodal with nonnegative limits")
    scope.record_signs(fact.term, signs | POSITIVE)


def descend_to_limit(scope: Scope, fact: Fact, name: str, step: int, length: int) -> None:
    """On a half-line, f(x) is its limit at infinity plus a sum of values of f(x) - f(x + step)."""
    line, signs = _get_decrement_signs(scope, fact.term, name, step)
    scope.record_signs(fact.term, add_signs(line.get_limit_signs(fact.term, 1, length), signs))


def ascend_from_start(scope: Scope, fact: Fact, name: str, step: int, lemma: Lemma) -> None:
    """Induction by steps: the lemma covers a start of length step + 1, and f does not decrease."""
    line, signs = _get_decrement_signs(scope, fact.term, name, step)
    if not (signs <= {-1, 0} and fact.relation in (">", ">=") and -1 in line.endpoints):
        raise NotApplicableError("the term may decrease, or has no lower endpoint")
    start = line.interior.branch(Fact(line.endpoints[-1] + (step + 1) - line.variable, ">"))
    start.apply(lemma)
    if start.is_known(fact):
        scope.record(fact)


def get_decrement(scope: Scope, term: Term, name: str, step: int) -> Term:
    """f(x) - f(x + step)."""
    x = scope.field.make_variable(name)
    return term - substitute_atoms(term, {x.atoms[0]: x + step}, scope.normalizer)


def _get_decrement_signs(scope: Scope, term: Term, name: str, step: int) -> tuple[Line, Signs]:
    line = Line(scope, name)
    if step < 1 or 1 in line.endpoints:
        raise NotApplicableError("a recurrence needs a positive step and no upper bound")
    line.require_analytic(term)
    signs = line.interior.get_signs(get_decrement(line.interior, term, name, step))
    return line, ANY_SIGN if {-1, 1} <= signs else signs


def extend_to_closure(scope: Scope, fact: Fact, name: str, lemma: Lemma) -> None:
    """A weak inequality passes by continuity from an open interval of `name` to its endpoints.

    Each other fact about the variable must be an open condition on a rational function of it.
    """
    x, context, endpoints = scope.field.make_variable(name), [], dict[int, Term]()
    for term, relation in scope.context:
        if name in term.variables and relation == ">=":
            _record_endpoint(endpoints, term, x)
            relation = ">"
        elif name in term.variables and (
            relation not in (">", "!=") or term.get_atoms_in(name) != [x.atom]
        ):
            raise NotApplicableError(f"a condition on {name} is not open")
        context.append(Fact(term, relation))
    if len(endpoints) == 2:
        scope.require(Fact(endpoints[1] - endpoints[-1], ">"))
    interior = scope.restrict(tuple(context))
    for atom in fact.term.all_atoms:
        if name in atom.variables and atom.kind in ("floor", "power", "binomial", "xlogy"):
            raise NotApplicableError(f"{atom.kind} may be discontinuous")
        if name in atom.variables and atom.kind in ("root", "asin"):  # The other domains are open.
            interior.require_defined(atom.term)
    interior.assume_defined(fact.term)
    interior.apply(lemma)
    if fact.relation in (">=", "==") and interior.is_known(fact):
        scope.record(fact)


def _record_endpoint(endpoints: dict[int, Term], distance: Term, x: Term) -> None:
    """Read x - low or high - x, and store the endpoint under its side."""
    side = 1 if x.variables <= (distance - x).variables else -1
    endpoint = x + distance * side
    if x.variables <= endpoint.variables or side in endpoints:
        raise NotApplicableError("the context is not an interval in the variable")
    endpoints[side] = endpoint

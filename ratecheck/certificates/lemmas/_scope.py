"""What is known at one arbitrary point of a lemma's context. Every query is a lookup."""

import copy
import functools
from collections.abc import Callable, Iterable, Sequence, Set

from ratecheck.certificates._steps import Fact, Lemma
from ratecheck.certificates.terms import (
    Atom,
    Field,
    Normalizer,
    NotApplicableError,
    Term,
    build_call,
    build_expression,
    get_placeholders,
    translate,
)
from ratecheck.errors import InputError
from ratecheck.evaluation import compute_sign
from ratecheck.expressions import COMPARISON_SIGNS, Expression, get_requirements
from ratecheck.runtime.budget import Budget, BudgetExceededError

type Signs = frozenset[int]
type Oracle = Callable[[Fact, Set[Fact], bool], Lemma | None]
"""Proves a fact from those assumed; the flag says that it is required, not merely useful.

Only the search has an oracle, with which it collects the premises that the checker will need.
"""

ANY_SIGN = frozenset({-1, 0, 1})
POSITIVE, NONNEGATIVE, ZERO, NONZERO = (COMPARISON_SIGNS[x] for x in (">", ">=", "==", "!="))
_TOTAL_KINDS = frozenset({"variable", "constant", "exp", "sin", "cos", "atan", "erfc"})
_ANALYTIC_DOMAINS = {**dict.fromkeys(["log", "root", "loggamma", "polygamma"], ">"), "Ei": "!="}
_MAX_SIGN_WORK = 2000


@functools.cache
def add_signs(first: Signs, second: Signs) -> Signs:
    """The possible signs of a sum."""
    if any(a * b < 0 for a in first for b in second):
        return ANY_SIGN
    return frozenset(a or b for a in first for b in second)


@functools.cache
def multiply_signs(first: Signs, second: Signs, power: int = 1) -> Signs:
    """The possible signs of first * second^power, given that it is defined."""
    return frozenset(a * b ** abs(power) for a in first for b in second if b or power >= 0)


@functools.cache
def scale_signs(signs: Signs, sign: int) -> Signs:
    """The possible signs after multiplication by `sign`."""
    return multiply_signs(signs, frozenset([sign]))


class Scope:
    """The signs that terms have if they are defined, and the atoms that are defined."""

    def __init__(
        self,
        field: Field,
        context: tuple[Fact, ...] = (),
        premises: Sequence[Lemma] = (),
        oracle: Oracle | None = None,
    ) -> None:
        self.field, self.context, self.premises, self.oracle = field, context, premises, oracle
        self.is_contradictory = False
        self._assumed: set[Fact] = set()
        self._signs: dict[Term, Signs] = {}
        self._integers: set[Term] = set()
        self._defined: set[Atom | Term] = set()
        self._pending: list[Lemma] = []
        # Most lemmas of a proof have one of a few contexts.
        if state := field.cache.get(("Scope", context)):
            self.is_contradictory, self._assumed, self._signs, self._integers, self._defined = state
        else:
            self.assume(*context)
            known = self._assumed, self._signs, self._integers, self._defined
            field.cache["Scope", context] = self.is_contradictory, *known
        self._copy_state()
        self._pending = list(premises)
        self.assume()

    def _copy_state(self) -> None:
        self._assumed, self._signs = set(self._assumed), dict(self._signs)
        self._integers, self._defined = set(self._integers), set(self._defined)

    @property
    def normalizer(self) -> Normalizer:
        return Normalizer(self.field, self.get_sign, self.is_integer)

    def branch(self, fact: Fact) -> Scope:
        """A copy that also assumes the fact."""
        scope = copy.copy(self)
        scope._copy_state()
        scope.assume(fact)
        return scope

    def restrict(self, context: tuple[Fact, ...]) -> Scope:
        """A new scope, for an arbitrary point of another context."""
        return Scope(self.field, context, self.premises, self.oracle)

    def assume(self, *facts: Fact) -> None:
        """Add facts that are defined and true, and each premise whose context is now assumed."""
        for fact in facts:
            self._assumed.add(fact)
            self.assume_defined(fact.term)
            self.record(fact)
        pending, self._pending = self._pending, []
        for premise in pending:
            if self._assumed.issuperset(premise.context):
                self.record(premise.fact)
            else:
                self._pending.append(premise)

    def assume_defined(self, term: Term) -> None:
        if term in self._defined:
            return
        self._defined.add(term)
        for factor, _ in () if term.is_polynomial else term.denominator.factors[1]:
            self.record_signs(factor, NONZERO)
        for atom in term.atoms:
            self._defined.add(atom)
            for argument in atom.arguments:
                self.assume_defined(argument)
            if atom.kind in ("log", "loggamma", "root"):
                self.record_signs(atom.argument, NONNEGATIVE if atom.kind == "root" else POSITIVE)

    def record(self, fact: Fact) -> None:
        """Add a fact that is true if it is defined."""
        if fact.relation == "integer":
            self._integers.add(fact.term)
            self.is_contradictory |= fact.term.rational is not None and fact.term.rational.q != 1
        else:
            self.record_signs(fact.term, COMPARISON_SIGNS[fact.relation])

    def record_signs(self, term: Term, signs: Signs) -> None:
        if term.rational is not None:
            self.is_contradictory |= self.get_signs(term).isdisjoint(signs)
        else:
            key, sign = term.monic
            self._signs[key] = self._signs.get(key, ANY_SIGN) & scale_signs(signs, sign)

    def get_signs(self, term: Term, sufficient: Signs = frozenset()) -> Signs:
        """The signs that a defined term may have. The lookup ends once they are `sufficient`."""
        if term.rational is not None:
            return frozenset([int(term.rational > 0) - int(term.rational < 0)])
        key, sign = term.monic
        signs = scale_signs(self._signs.get(key, ANY_SIGN), sign)
        for derive in (self._get_monomial_signs, _get_constant_signs, self._get_factor_signs):
            if signs <= sufficient or (sufficient and len(signs) == 1):
                break
            signs &= derive(term)
        return signs

    def _get_monomial_signs(self, term: Term) -> Signs:
        if not term.is_polynomial:
            return ANY_SIGN
        if atom := term.atom:
            return self._get_atom_signs(atom)
        atom_signs = {atom: self.get_signs(atom.term, POSITIVE) for atom in term.atoms}
        total = ZERO
        for number, powers in term.monomials:
            product = frozenset([1 if number > 0 else -1])
            for atom, power in powers:
                product = multiply_signs(product, atom_signs[atom], power)
            if (total := add_signs(total, product)) == ANY_SIGN:
                break
        return total

    def _get_atom_signs(self, atom: Atom) -> Signs:
        match atom.kind:
            case "exp" | "erfc" | "constant":
                return POSITIVE
            case "root" | "abs":
                return frozenset(map(abs, self.get_signs(atom.argument, NONZERO)))
            case "log" | "atan" | "asin":
                return self.get_signs(atom.argument - int(atom.kind == "log"), POSITIVE)
            case "power" if (base := self.get_signs(atom.argument, POSITIVE)) <= NONNEGATIVE:
                return base | POSITIVE
            case "polygamma" if atom.order and self.is_known(Fact(atom.argument, ">")):
                return frozenset([1 if atom.order % 2 else -1])
        return ANY_SIGN

    def _get_factor_signs(self, term: Term) -> Signs:
        number, factors = term.factors
        if [power for _, power in factors] == [1]:
            return ANY_SIGN
        product = frozenset([1 if number > 0 else -1])
        for factor, power in factors:
            product = multiply_signs(product, self.get_signs(factor, POSITIVE), power)
        return product

    def get_sign(self, term: Term, strict: bool) -> int:
        """1 or -1 if a defined term is known to have that sign, or to be 0 if not `strict`."""
        signs = self.get_signs(term, POSITIVE) - (frozenset() if strict else ZERO)
        if sign := 1 if signs <= POSITIVE else -1 if signs == {-1} else 0:
            return sign
        facts = ((sign, Fact(term * sign, ">" if strict else ">=")) for sign in (1, -1))
        return next(
            (sign for sign, fact in facts if self.oracle and self._query_oracle(fact, False)), 0
        )

    def is_integer(self, term: Term) -> bool:
        """Whether it is known to be one, or has integer coefficients and integer atoms."""
        if term in self._integers or -term in self._integers:
            return True
        return (
            term.is_polynomial
            and all(atom.kind == "floor" or atom.term in self._integers for atom in term.atoms)
            and all(number.q == 1 for number in term.num.coeffs())
        )

    def is_known(self, fact: Fact) -> bool:
        """Whether the fact is true if it is defined."""
        if self.is_contradictory or fact in self._assumed:
            return True
        if fact.relation == "integer":
            return self.is_integer(fact.term)
        signs = COMPARISON_SIGNS[fact.relation]
        return self.get_signs(fact.term, signs) <= signs

    def require(self, fact: Fact) -> None:
        """Raise NotApplicableError unless the fact is true if it is defined."""
        if not self._establish_fact(fact):
            raise NotApplicableError(f"{fact} is not established")

    def _establish_fact(self, fact: Fact) -> bool:
        return self.is_known(fact) or self._query_oracle(fact, True)

    def _query_oracle(self, fact: Fact, is_required: bool) -> bool:
        if lemma := self.oracle and self.oracle(fact, self._assumed, is_required):
            self.record(lemma.fact)
        return bool(lemma)

    def require_defined(self, *terms: Term) -> None:
        for term in terms:
            for atom in () if term in self._defined else term.atoms:
                if atom not in self._defined:
                    self.require_defined(*atom.arguments)
                    self.require_domain(atom, atom.arguments)
                    self._defined.add(atom)
            if not term.is_polynomial and term not in self._defined:
                self.require_domain(None, [term.denominator])

    def require_domain(self, atom: Atom | None, arguments: Sequence[Term]) -> None:
        """Require that the atom's function is defined at `arguments`; with None, its reciprocal."""
        if atom is None:
            self.require(Fact(arguments[0], "!="))
        elif atom.kind not in _TOTAL_KINDS:
            placeholders = get_placeholders(len(arguments))
            values = {x.name: z for x, z in zip(placeholders, arguments, strict=True)}
            for conditions in get_requirements(build_call(atom, placeholders)) or ():
                if all(self._establish_fact(self.translate(x, values)) for x in conditions):
                    return
            raise NotApplicableError(f"a value of {atom.kind} is not shown to be defined")

    def require_analytic(self, atom: Atom | None, arguments: Sequence[Term]) -> None:
        """As `require_domain`, for a function that is analytic near `arguments`."""
        if atom is None or atom.kind in _ANALYTIC_DOMAINS:
            self.require(Fact(arguments[0], _ANALYTIC_DOMAINS[atom.kind] if atom else "!="))
        elif atom.kind not in _TOTAL_KINDS:
            raise NotApplicableError(f"{atom.kind} is not analytic")

    def apply(self, lemma: Lemma) -> None:
        """Establish the lemma's context, and record its fact."""
        self.require_facts(lemma.context)
        self.record(lemma.fact)

    def require_facts(self, facts: Iterable[Fact]) -> None:
        """Require that each fact is defined and true."""
        for fact in facts:
            if fact not in self._assumed:
                self.require_defined(fact.term)
                self.require(fact)
                self.assume(fact)

    def translate(self, condition: Expression, values: dict[str, Term] | None = None) -> Fact:
        """A scalar comparison or `integer` condition as a fact."""
        head, sides = condition.head, condition.arguments
        if head not in COMPARISON_SIGNS and head != "integer":
            raise NotApplicableError(f"{condition!s:.60} is not a comparison")
        if head in ("<", "<="):
            head, sides = head.replace("<", ">"), sides[::-1]
        difference = sides[0] if head == "integer" else sides[0] - sides[1]
        return Fact(translate(difference, self.normalizer, values), head)


def _get_constant_signs(term: Term) -> Signs:
    if term.variables:
        return ANY_SIGN
    cache, key = term.field.cache, ("get_constant_signs", term)
    if key not in cache:
        term.field.budget.spend(5 + term.size)
        try:
            sign = compute_sign(build_expression(term), {}, Budget(_MAX_SIGN_WORK))
        except BudgetExceededError, InputError:
            sign = None
        cache[key] = ANY_SIGN if sign is None else frozenset([sign])
    signs: Signs = cache[key]
    return signs

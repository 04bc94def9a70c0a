"""Signs that follow from a sum of a few hypotheses, as most side conditions do.

Such a proof has one lemma for each factor. One by cells has several for each face of the domain.
"""

import math
from collections.abc import Iterator

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Field, Monomial, Term

_MAX_HYPOTHESES = 4
_MAX_MONOMIALS = 8
_MAX_STEPS = 20


def prove_by_hypothesis_sums(field: Field, context: tuple[Fact, ...], fact: Fact) -> Lemma | None:
    """Look up the fact, given the signs of its factors and of their atoms."""
    if (scope := Scope(field, context)).is_known(fact):
        return Lemma(context, fact, "lookup")
    if fact.relation not in (">", ">=", "!="):
        return None
    search = _SumSearch(scope, ">=" if fact.relation == ">=" else ">")
    factors = [factor for factor, _ in fact.term.factors[1]]
    if all(map(search.find_sign, factors)) and scope.is_known(fact):
        return Lemma(context, fact, "lookup", {}, tuple(search.lemmas))
    return None


class _SumSearch:
    """Each monomial is an unknown. The `lemmas` that are found are recorded in the scope."""

    def __init__(self, scope: Scope, relation: str) -> None:
        self._scope, self._relation = scope, relation
        self._hypotheses = [
            fact
            for fact in scope.context
            if fact.relation in (">", ">=")
            and fact.term.is_polynomial
            and fact.term.size <= _MAX_MONOMIALS
        ]
        self._remaining_steps = 0
        self.lemmas: list[Lemma] = []

    def find_sign(self, polynomial: Term) -> bool:
        """Whether the polynomial's sign is now known."""
        if self._find_sign_by_sum(polynomial):
            return True
        if polynomial.num.total_degree() == 1 or polynomial.size > _MAX_MONOMIALS:
            return False
        for atom in polynomial.atoms:
            self._find_sign_by_sum(atom.term)
        return bool(self._scope.get_sign(polynomial, self._relation == ">"))

    def _find_sign_by_sum(self, term: Term) -> bool:
        scope = self._scope
        if scope.get_sign(term, self._relation == ">"):
            return True
        for sign in (1, -1) if term.size <= _MAX_MONOMIALS else ():
            fact, self._remaining_steps = Fact(term * sign, self._relation), _MAX_STEPS
            if summands := self._find_summands(fact, self._hypotheses, _MAX_HYPOTHESES):
                products = [[(summand, 1)] for summand in summands if not summand.is_zero]
                arguments = {"summands": products, "divisor": (term**0, 0)}
                premises = tuple(self.lemmas)
                self.lemmas.append(Lemma(scope.context, fact, "combine", arguments, premises))
                scope.record(fact)
                return True
        return False

    def _find_summands(self, fact: Fact, hypotheses: list[Fact], depth: int) -> list[Term] | None:
        """Cancel monomials by multiples of hypotheses, until the sign of the rest is evident."""
        term = fact.term
        unsigned = list(self._list_unsigned_monomials(term))
        if not unsigned and self._scope.is_known(fact):
            return [term]
        # With no such monomial, the constant or a strict sign is what is missing.
        for number, powers in (unsigned[:1] or term.monomials) if depth else ():
            for hypothesis in hypotheses if powers else ():
                coefficient = next(
                    (x for x, other in hypothesis.term.monomials if other == powers), 0
                )
                if coefficient * number > 0 and self._remaining_steps:
                    self._remaining_steps -= 1
                    self._scope.field.budget.spend(2)
                    multiple = hypothesis.term * (number / coefficient)
                    relation = ">=" if hypothesis.relation == ">" else fact.relation
                    others = [x for x in hypotheses if x is not hypothesis]
                    rest = Fact(term - multiple, relation)
                    if summands := self._find_summands(rest, others, depth - 1):
                        return [multiple, *summands]
        return None

    def _list_unsigned_monomials(self, term: Term) -> Iterator[Monomial]:
        """Those that are not constant, and not known to be nonnegative."""
        for number, powers in term.monomials:
            signs = (self._scope.get_sign(atom.term, False) for atom, k in powers if k % 2)
            if powers and number * math.prod(signs) <= 0:
                yield number, powers

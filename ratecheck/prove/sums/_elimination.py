"""Elimination of unknowns: proofs by linear combination, and removal of useless facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Term
from ratecheck.prove.inequalities import complete_lemma

_MAX_FACTS = 4
_MAX_NODES = 30

type _Multiples = list[tuple[Fact, fmpq]]


def prove_by_elimination(context: Sequence[Fact], fact: Fact) -> Lemma | None:
    """Cancel the leading monomial by a known inequality, until a nonnegative number remains."""
    if fact.relation not in (">", ">=", "!=") or not fact.term.is_polynomial:
        return None
    usable = [x for x in context if x.term.is_polynomial and x.relation in (">", ">=", "==")]
    for sign in (1, -1) if fact.relation == "!=" else (1,):
        for rest, multiples in islice(
            _iterate_remainders(usable, fact.term * sign, []), _MAX_NODES
        ):
            is_strict = fact.relation == ">=" or any(x.relation == ">" for x, _ in multiples)
            if rest.rational is not None and (rest.rational > 0 or (rest.is_zero and is_strict)):
                make = rest.field.make_term
                summands = [[(x.term, 1), (make(c * sign), 1)] for x, c in multiples]
                arguments = {"summands": [*summands, [(rest * sign, 1)]], "divisor": (make(1), 1)}
                return complete_lemma(
                    Lemma(tuple(x for x, _ in multiples), fact, "combine", arguments)
                )
    return None


def _iterate_remainders(
    facts: Sequence[Fact], rest: Term, multiples: _Multiples
) -> Iterator[tuple[Term, _Multiples]]:
    yield rest, multiples
    if rest.rational is None and len(multiples) < _MAX_FACTS:
        leading, powers = rest.monomials[0]
        for fact in facts:
            scale = next(
                (leading / c for c, other in fact.term.monomials if other == powers), fmpq()
            )
            if scale > 0 or (scale and fact.relation == "=="):
                others = [other for other in facts if other is not fact]
                yield from _iterate_remainders(
                    others, rest - fact.term * scale, [*multiples, (fact, scale)]
                )


def prune_facts(facts: tuple[Fact, ...], names: frozenset[str]) -> tuple[Fact, ...]:
    """Drop each fact that only constrains an unknown of its own, or an extremum, not in `names`."""
    while True:
        relations = (fact for fact in facts if fact.relation != "integer")
        counts = Counter(name for fact in relations for name in fact.term.variables)

        def is_irrelevant(fact: Fact, counts: Counter[str] = counts) -> bool:
            return any(
                name.startswith(("min(", "max("))
                or (counts[name] <= 1 and _is_always_satisfiable(fact, name))
                for name in fact.term.variables - names
            )

        kept = tuple(fact for fact in facts if not is_irrelevant(fact))
        if kept == facts:
            return kept
        facts = kept


def _is_always_satisfiable(fact: Fact, name: str) -> bool:
    """Whether some value of the unknown satisfies the fact, whatever the other unknowns are."""
    [atom, *others] = fact.term.get_atoms_in(name)
    coefficients = fact.term.get_coefficients(atom)
    is_linear = len(coefficients) == 2 and not coefficients[1].variables
    return is_linear and not others and atom.kind == "variable"

"""An algebraic inequality, and the steps that reduce it to another."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Atom, Field, NotApplicableError, Term, substitute_atoms
from ratecheck.prove.inequalities import complete_lemma

type Method = Callable[[AlgebraicGoal], Lemma]
"""Proves the goal, or raises NotApplicableError."""

type Substitution = Mapping[Term, Term]
"""A value for each of some variables."""


@dataclass(frozen=True)
class AlgebraicGoal:
    """Show `fact` from `context`. `prove_condition` proves the side conditions of the rules."""

    context: tuple[Fact, ...]
    fact: Fact
    prove_condition: Callable[[tuple[Fact, ...], Fact], Lemma | None]

    @property
    def term(self) -> Term:
        return self.fact.term

    @property
    def field(self) -> Field:
        return self.term.field

    @cached_property
    def variables(self) -> list[Term]:
        names = self.term.variables.union(*(fact.term.variables for fact in self.context))
        return [self.field.make_variable(name) for name in sorted(names)]

    @cached_property
    def scope(self) -> Scope:
        """What the checker will know, once it has the premises that it asks for."""
        scope = Scope(self.field, self.context, oracle=self._prove_side_condition)
        scope.assume_defined(self.term)
        return scope

    def _prove_side_condition(
        self, fact: Fact, assumed: Set[Fact], is_required: bool
    ) -> Lemma | None:
        return self.prove_condition(tuple(x for x in self.context if x in assumed), fact)

    def with_term(self, term: Term, relation: str | None = None) -> AlgebraicGoal:
        return replace(self, fact=Fact(term, relation or self.fact.relation))

    def with_context(self, context: Iterable[Fact]) -> AlgebraicGoal:
        return replace(self, context=tuple(dict.fromkeys(context)))

    def derive(self, rule: str, premises: Iterable[Lemma] = (), **arguments: Any) -> Lemma:
        """The checked lemma for this goal by a rule. Raises NotApplicableError."""
        lemma = Lemma(self.context, self.fact, rule, arguments, tuple(premises))
        return complete_lemma(lemma, self._prove_side_condition)

    def combine(self, summands: list[list[tuple[Term, int]]], *premises: Lemma) -> Lemma:
        """The lemma that writes the term as a sum of products."""
        return self.derive("combine", premises, summands=summands, divisor=(self.term**0, 1))

    def instantiate(self, lemma: Lemma, values: Substitution) -> Lemma:
        """The lemma for this goal as an instance of `lemma`."""
        # With a root in a denominator, equal terms may have different normal forms.
        has_roots = get_roots(lemma.fact.term)
        image = self.substitute(lemma.fact.term, values) if has_roots else self.term
        lemma = self.with_term(image).derive("instantiate", values=[*values.items()], lemma=lemma)
        return lemma if image == self.term else self.combine([[(image, 1)]], lemma)

    def substitute(self, term: Term, values: Substitution) -> Term:
        """The term at `values`, normalized by the signs of this goal's context."""
        atoms = {variable.atoms[0]: value for variable, value in values.items()}
        return substitute_atoms(term, atoms, self.scope.normalizer)

    def create_variables(self, count: int) -> list[Term]:
        """Variables that the goal does not mention."""
        candidates = (self.field.make_variable(f"u{index}") for index in itertools.count(1))
        return list(itertools.islice((x for x in candidates if x not in self.variables), count))


def apply_first(goal: AlgebraicGoal, methods: Iterable[Method]) -> Lemma:
    """The lemma of the first method that applies."""
    for method in methods:
        try:
            return method(goal)
        except NotApplicableError:
            continue
    raise NotApplicableError("no method applies")


def require_condition(condition: object, reason: str) -> None:
    """Raise NotApplicableError with `reason` unless the condition holds."""
    if not condition:
        raise NotApplicableError(reason)


def is_plain_polynomial(term: Term) -> bool:
    """Whether it is a polynomial in variables alone."""
    return term.is_polynomial and all(atom.kind == "variable" for atom in term.atoms)


def get_roots(term: Term) -> list[Atom]:
    """The atoms that are roots."""
    return [atom for atom in term.atoms if atom.kind == "root"]

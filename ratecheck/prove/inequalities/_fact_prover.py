"""Prove one fact all over a context: simplify the context, then cover it by cells."""

import functools
from collections.abc import Set
from contextlib import suppress
from dataclasses import replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Oracle, Scope
from ratecheck.certificates.terms import (
    Field,
    NotApplicableError,
    Term,
    build_expression,
    substitute_atoms,
)
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Declaration,
    Domain,
    Range,
)
from ratecheck.prove.inequalities._case_tree import CaseTree, Leaf, join_cases
from ratecheck.prove.inequalities._cell import Bounds
from ratecheck.prove.inequalities._cell_prover import CellProver
from ratecheck.prove.inequalities._decomposition import decompose_context
from ratecheck.prove.inequalities._linear import prove_by_hypothesis_sums
from ratecheck.prove.inequalities._prover import (
    SignProver,
    complete_lemma,
)
from ratecheck.prove.inequalities._strategy import Level, list_attempts
lazy from ratecheck.prove.inequalities._integers import (
    find_modulus,
    prove_by_period,
    prove_by_residues,
    prove_by_rewriting,
    prove_with_floor,
    round_bound,
)

_MAX_NESTING = 40
_MAX_REGIONS = 8


class FactProver:
    """Proves facts from any context. Its lemmas assume only facts of that context."""

    def __init__(self, field: Field) -> None:
        self.field, self.signs = field, SignProver(field, list_attempts)
        self.lemmas: dict[object, Lemma] = {}
        self._trees: dict[tuple[tuple[Fact, ...], frozenset[str]], CaseTree] = {}
        self._active: set[tuple[tuple[Fact, ...], Fact]] = set()

    def prove(self, context: tuple[Fact, ...], fact: Fact, level: Level) -> Lemma | None:
        context = select_relevant_facts(context, fact.term.variables)
        if (key := (context, fact)) in self.lemmas or key in self._active:
            return self.lemmas.get(key)
        if len(self._active) >= _MAX_NESTING:  # Repeated normalization need not converge.
            return None
        if lemma := prove_by_hypothesis_sums(self.field, context, fact):
            return self.lemmas.setdefault(key, lemma)
        self._active.add(key)
        try:
            with suppress(NotApplicableError):
                if lemma := self._prove_in_context(context, fact, level):
                    return self.lemmas.setdefault(key, lemma)
        finally:
            self._active.remove(key)
        return None

    def _prove_in_context(
        self, context: tuple[Fact, ...], fact: Fact, level: Level
    ) -> Lemma | None:
        prove = functools.partial(self.prove, level=level)

        def prove_side_condition(
            needed: Fact, assumed: Set[Fact], is_required: bool
        ) -> Lemma | None:
            opened = (x if x in assumed else Fact(x.term, ">") for x in context)
            known = tuple(x for x in opened if x in assumed)
            return self.prove(known, needed, level) if is_required else None

        if values := _find_definition(context):
            return prove_by_rewriting(context, fact, [values], prove)
        scope = Scope(self.field, context)
        terms = [fact.term, *(other.term for other in context)]
        atoms = [atom for term in terms for atom in term.all_atoms if atom.variables]
        has_integers = any(other.relation == "integer" for other in context)
        if has_integers and any(x.kind in ("floor", "power", "sin", "cos") for x in atoms):
            normalized = substitute_atoms(fact.term, {}, scope.normalizer)
            # Without the signs that a cell gives, normalization need not reach a fixed point.
            if fact.term != normalized == substitute_atoms(normalized, {}, scope.normalizer):
                return prove_by_rewriting(context, fact, [], prove)
        if found := has_integers and find_modulus(
            fact, scope, lambda base: prove(context, Fact(base, ">="))
        ):
            return prove_by_residues(context, fact, *found, prove, prove_side_condition)
        if floor := next((atom for atom in atoms if atom.kind == "floor"), None):

            def prove_named(extended: tuple[Fact, ...], k: Term) -> Lemma | None:
                *given, conclusion = (
                    Fact(substitute_atoms(term, {floor: k}, scope.normalizer), relation)
                    for term, relation in (*extended, fact)
                )
                return prove(tuple(given), conclusion)

            return prove_with_floor(
                context, fact, floor.argument, prove_named, prove_side_condition
            )
        rounded = {x: lemma for x in context if has_integers and (lemma := round_bound(x, context))}
        if rounded:
            lemma = prove(tuple(rounded[x].fact if x in rounded else x for x in context), fact)
            step = Lemma(context, fact, "weaken", {"lemmas": [lemma]}, tuple(rounded.values()))
            return lemma and complete_lemma(step)
        with suppress(NotApplicableError):
            if lemma := self._prove_by_closure(context, fact, level, prove_side_condition):
                return lemma
        return prove_by_period(context, fact, prove, prove_side_condition)

    def _prove_by_closure(
        self, context: tuple[Fact, ...], fact: Fact, level: Level, oracle: Oracle
    ) -> Lemma | None:
        """Open the ranges, so that a weak inequality needs no proof on each face of the domain."""
        steps, interior = [], context
        for name in sorted(frozenset().union(*(other.term.variables for other in context))):
            closed = [x for x in interior if x.relation == ">=" and name in x.term.variables]
            if (
                closed
                and fact.relation in (">=", "==")
                and all(len(x.term.variables) == 1 for x in closed)
            ):
                opened = tuple(Fact(x.term, ">") if x in closed else x for x in interior)
                with suppress(NotApplicableError):
                    # The rule's conditions do not depend on the lemma, which comes later.
                    trial = {"name": name, "lemma": Lemma((), fact, "lookup")}
                    steps.append(complete_lemma(Lemma(interior, fact, "closure", trial), oracle))
                    interior = opened
        if not (lemma := self._prove_by_cells(interior, fact, level)):
            return None
        for step in reversed(steps):
            lemma = replace(step, arguments={**step.arguments, "lemma": lemma})
        return lemma

    def _prove_by_cells(self, context: tuple[Fact, ...], fact: Fact, level: Level) -> Lemma | None:
        variables = fact.term.variables.union(*(other.term.variables for other in context))
        if (context, variables) not in self._trees:
            self._trees[context, variables] = decompose_context(self.signs, context, variables)
        integers = tuple(
            other for other in context if other.relation == "integer" and other.term.atom
        )
        prover = CellProver(self.signs, level, integers)

        def prove_leaf(leaf: Leaf) -> Lemma | None:
            return (leaf.violated and prover.refute(leaf.violated, leaf.cell)) or prover.prove(
                fact, leaf.cell
            )

        lemma = join_cases(self.signs, self._trees[context, variables], fact, prove_leaf, context)
        if not lemma or (lemma.fact == fact and set(context).issuperset(lemma.context)):
            return lemma
        return complete_lemma(Lemma(context, fact, "weaken", {"lemmas": [lemma]}))

    def get_regions(self, domain: Domain) -> list[Domain]:
        """Cells that were cut out of the domain, as domains: first the last that was not proved."""
        names = set(domain.variables)
        cells = dict.fromkeys(filter(None, [self.signs.open_cell, *self.signs.samples]))
        matching = [x for x in cells if names == set(domain.ranges) == {b.name for b in x.bounds}]
        return [
            Domain(tuple(_build_declaration(bounds, domain) for bounds in cell.bounds))
            for cell in matching[:_MAX_REGIONS]
        ]


def _build_declaration(bounds: Bounds, domain: Domain) -> Declaration:
    low = build_expression(bounds.low) if bounds.low else MINUS_INFINITY
    high = build_expression(bounds.high) if bounds.high else INFINITY
    is_closed, is_integer = bounds.is_point, bounds.name in domain.integers
    return Declaration(
        domain.variables[bounds.name], Range(low, high, is_closed, is_closed, is_integer)
    )


def _find_definition(context: tuple[Fact, ...]) -> tuple[Term, Term] | None:
    """A variable without a range of its own, and the value that an equation gives it."""
    ranged = {name for term, _ in context if len(term.variables) == 1 for name in term.variables}
    for term in (fact.term for fact in context if fact.relation == "=="):
        for atom in term.atoms:
            if atom.kind == "variable" and (atom.name not in ranged or len(term.atoms) == 1):
                for value in (atom.term - term, atom.term + term):
                    if (
                        atom.name not in value.variables
                        and Fact(atom.term, "integer") not in context
                    ):
                        return atom.term, value
    return None


def select_relevant_facts(context: tuple[Fact, ...], variables: frozenset[str]) -> tuple[Fact, ...]:
    """The facts that are tied to the variables. A fact about constants can only be contradicted."""
    while variables:
        relevant = tuple(fact for fact in context if fact.term.variables & variables)
        if (more := variables.union(*(fact.term.variables for fact in relevant))) == variables:
            return relevant
        variables = more
    return context

"""The search for a lemma that a term keeps its sign on a cell."""

import math
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Oracle, Scope, check_lemma
from ratecheck.certificates.terms import (
    Field,
    Normalizer,
    NotApplicableError,
    Term,
    substitute_atoms,
)
from ratecheck.prove.inequalities._cell import Cell
from ratecheck.prove.inequalities._samples import Sample, draw_samples, evaluate_term

type Method = Callable[[SignGoal], Lemma | None]
type Strategy = Callable[[SignGoal], Sequence[tuple[Method, SignGoal]]]

_DEPTHS = (0, 1, 2, 3, 4, 6, 10)
SUBSTITUTION_DEPTH = 2


@dataclass(frozen=True)
class SignGoal:
    """Show term >= 0, or > 0 if `strict`, on the cell. `depth` bounds nested expensive steps."""

    prover: SignProver
    term: Term
    cell: Cell
    strict: bool
    depth: int

    @property
    def field(self) -> Field:
        return self.term.field

    @property
    def fact(self) -> Fact:
        return Fact(self.term, ">" if self.strict else ">=")

    @property
    def normalizer(self) -> Normalizer:
        return self.prover.get_normalizer(self.cell, self.depth)

    @property
    def nested_goal(self) -> SignGoal:
        """The same goal, with `depth` reduced by one."""
        return replace(self, depth=self.depth - 1)

    @property
    def is_plausible(self) -> bool:
        """Whether no sample contradicts it."""
        return -1 not in self.get_sampled_signs(self.term)

    def with_term(
        self, term: Term, cell: Cell | None = None, *, strict: bool | None = None
    ) -> SignGoal:
        strict = self.strict if strict is None else strict
        return SignGoal(self.prover, term, cell or self.cell, strict, self.depth)

    def prove(self) -> Lemma | None:
        return self.prover.prove(self)

    def get_sign(self, term: Term, *, strict: bool) -> int:
        """1 or -1 if the term is proved to keep that sign on the cell, and otherwise 0."""
        return self.prover.get_sign(term, self.cell, strict, self.depth)

    def get_sampled_signs(self, term: Term) -> frozenset[int]:
        return self.prover.get_sampled_signs(term, self.cell)

    def derive(
        self, rule: str, premises: Iterable[Lemma] = (), fact: Fact | None = None, **arguments: Any
    ) -> Lemma:
        """The lemma for this goal, or for `fact`, by a rule. Raises NotApplicableError."""
        lemma = Lemma(self.cell.context, fact or self.fact, rule, arguments, tuple(premises))
        return complete_lemma(lemma, self.prover.get_oracle(self.cell, self.depth))

    def combine(self, summands: list[list[tuple[Term, int]]], premises: Iterable[Lemma]) -> Lemma:
        """The lemma that writes the term as a sum of products."""
        divisor = self.field.make_term(1), 1
        return self.derive("combine", premises, summands=summands, divisor=divisor)

    def weaken(self, lemma: Lemma) -> Lemma:
        """The lemma, which was proved on a larger cell, on this goal's cell."""
        if set(self.cell.context).issuperset(lemma.context):
            return lemma
        return self.derive("weaken", fact=lemma.fact, lemmas=[lemma])


def complete_lemma(lemma: Lemma, oracle: Oracle | None = None) -> Lemma:
    """Run the checker's rule, and add the premises that it asks for. Raises NotApplicableError."""
    premises = list(lemma.premises)

    def record_premise(fact: Fact, assumed: Set[Fact], is_required: bool) -> Lemma | None:
        if premise := oracle and oracle(fact, assumed, is_required):
            premises.append(premise)
        return premise

    check_lemma(lemma, record_premise)
    return replace(lemma, premises=tuple(dict.fromkeys(premises)))


def derive_contradiction(context: tuple[Fact, ...], term: Term, *premises: Lemma) -> Lemma:
    """The lemma 0 > 0, where the context and the premises leave the term no sign."""
    false, arguments = Fact(term * 0, ">"), {"term": term, "cases": [None] * 3}
    return complete_lemma(Lemma(context, false, "split", arguments, premises))


def prove_all(goals: Sequence[SignGoal]) -> list[Lemma] | None:
    """A lemma for each goal, or None. Nothing is tried if a sample contradicts any of them."""
    if not all(goal.is_plausible for goal in goals):
        return None
    lemmas = []
    for goal in goals:
        if not (lemma := goal.prove()):
            return None
        lemmas.append(lemma)
    return lemmas


def prove_sum(goal: SignGoal, summands: Sequence[SignGoal]) -> list[Lemma] | None:
    """Lemmas that no summand is negative and, if `goal` is strict, that one is positive."""
    lemmas = prove_all([replace(summand, strict=False) for summand in summands])
    if lemmas is None or not goal.strict:
        return lemmas
    for index, summand in enumerate(summands):
        if lemma := replace(summand, strict=True).prove():
            return [*lemmas[:index], lemma, *lemmas[index + 1 :]]
    return None


class SignProver:
    """Tries each method of the `strategy` in turn, and remembers what succeeded and what failed."""

    def __init__(self, field: Field, strategy: Strategy) -> None:
        self.field, self.budget, self._strategy = field, field.budget, strategy
        self.cache: dict[Any, Any] = {}
        self.lemmas: dict[object, Lemma] = {}
        self.open_cell: Cell | None = None
        self.samples: dict[Cell, list[Sample]] = {}
        self._proved: dict[tuple[Term, Cell, bool], Lemma] = {}
        self._failed: dict[tuple[tuple[Term, Cell, bool], int], float] = {}
        self._active: set[tuple[Term, Cell, bool]] = set()
        self._signs: dict[tuple[Term, Cell], frozenset[int]] = {}
        self._scopes: dict[Cell, Scope] = {}

    def prove(self, goal: SignGoal) -> Lemma | None:
        term, cell = goal.term, goal.cell.project_onto(goal.term.variables)
        key = term, cell, goal.strict
        if lemma := self._proved.get(key) or self._proved.get((term, cell, True)):
            return lemma
        if key in self._active or self._failed.get((key, goal.depth)) == math.inf:
            return None
        if (key, 0) not in self._failed and self.get_scope(cell).is_known(goal.fact):
            return self._proved.setdefault(key, Lemma(cell.context, goal.fact, "lookup"))
        if not term.variables or -1 in self.get_sampled_signs(term, cell):
            self._failed[key, 0] = self._failed[key, goal.depth] = math.inf
            return None
        self._active.add(key)
        try:
            if lemma := self._deepen_search(replace(goal, cell=cell)):
                self._proved[key] = lemma
        finally:
            self._active.remove(key)
        return lemma

    def _deepen_search(self, goal: SignGoal) -> Lemma | None:
        """Shallow proofs come first: they are the fastest to find, and the most readable."""
        key, budget = (goal.term, goal.cell, goal.strict), self.budget
        if goal.cell.points:
            with suppress(NotApplicableError):
                return self.eliminate_points(
                    goal.fact, goal.cell, lambda fact, cell: goal.with_term(fact.term, cell).prove()
                )
            return None
        for depth in sorted({min(depth, max(goal.depth, 0)) for depth in _DEPTHS}):
            needed = self._failed.get((key, depth), 0)
            budget.interruption_count += budget.work <= needed < math.inf
            if needed < budget.work:
                work, interruptions = budget.work, budget.interruption_count
                if lemma := self._try_methods(replace(goal, depth=depth)):
                    return lemma
                # A search that was interrupted is worth repeating with more work.
                is_complete = interruptions == budget.interruption_count
                self._failed[key, depth] = math.inf if is_complete else 2 * work
        return None

    def _try_methods(self, goal: SignGoal) -> Lemma | None:
        self.budget.spend(10)
        attempts = self._strategy(goal)
        for index, (method, subgoal) in enumerate(attempts):
            # Each method leaves part of the budget for the later ones.
            is_unlimited = not goal.depth or len(attempts) <= 2 or index == len(attempts) - 1
            work = self.budget.work * (1 if is_unlimited else 0.6)
            with self.budget.limit_work(work), suppress(NotApplicableError):
                if lemma := method(subgoal):
                    return lemma
        return None

    def get_sign(self, term: Term, cell: Cell, strict: bool, depth: int) -> int:
        """1 or -1 if the term is proved to keep that sign, and otherwise 0."""
        signs = (s for s in (1, -1) if self.prove(SignGoal(self, term * s, cell, strict, depth)))
        return next(signs, 0)

    def get_scope(self, cell: Cell) -> Scope:
        """What the checker knows about the cell by lookup alone."""
        if cell not in self._scopes:
            self._scopes[cell] = Scope(self.field, cell.context)
        return self._scopes[cell]

    def get_normalizer(self, cell: Cell, depth: int) -> Normalizer:
        """Functions that simplify by whichever signs can be proved on the cell."""
        return Normalizer(
            self.field,
            lambda term, strict: self.get_sign(term, cell, strict, depth),
            self.get_scope(cell).is_integer,
        )

    def get_oracle(self, cell: Cell, depth: int, *alternatives: Cell) -> Oracle:
        """Proves what a rule asks, on the first of the cells that has all the fact's variables."""

        def prove_fact(fact: Fact, assumed: Set[Fact], is_required: bool) -> Lemma | None:
            term, relation = fact
            cells = (
                x for x in (cell, *alternatives) if term.variables <= {b.name for b in x.bounds}
            )
            if relation == "integer" or not (chosen := next(cells, None)):
                return None
            known = chosen.project_onto(term.variables).restrict_to(assumed)
            goal = SignGoal(
                self, term, known, relation not in (">=", "=="), max(depth, 2 * is_required)
            )
            if relation == "==":
                both = prove_all([goal, goal.with_term(-term)])
                return (both and goal.derive("lookup", both, fact)) or None
            return goal.prove() or (goal.with_term(-term).prove() if relation == "!=" else None)

        return prove_fact

    def substitute_points(self, term: Term, cell: Cell) -> Term:
        """The term with the values of the cell's fixed variables."""
        cell = cell.project_onto(term.variables) if cell.points else cell
        while cell.points:
            values, cell = self._reduce_cell(cell)
            term = substitute_atoms(term, values, self.get_normalizer(cell, SUBSTITUTION_DEPTH))
        return term

    def eliminate_points(
        self,
        fact: Fact,
        cell: Cell,
        prove: Callable[[Fact, Cell], Lemma | None],
        extra: tuple[Fact, ...] = (),
    ) -> Lemma | None:
        """Prove the fact by `prove` on a cell with fewer fixed variables, also assuming `extra`."""
        values, reduced = self._reduce_cell(cell)
        normalizer = self.get_normalizer(reduced, SUBSTITUTION_DEPTH)
        lemma = self.refute_constant_condition(reduced) or prove(
            Fact(substitute_atoms(fact.term, values, normalizer), fact.relation), reduced
        )
        if not lemma:
            return None
        names, equations = (
            {atom.name for atom in values},
            {f for x in cell.points for f in x.facts if x.variable.atom in values},
        )
        facts = [f for f in cell.context if f.term.variables & names and f not in equations]
        pairs = [(atom.term, value) for atom, value in values.items()]
        arguments = {"values": pairs, "facts": facts, "lemma": lemma}
        step = Lemma((*cell.context, *extra), fact, "rewrite", arguments)
        return complete_lemma(step, self.get_oracle(reduced, SUBSTITUTION_DEPTH, cell))

    def refute_constant_condition(self, cell: Cell) -> Lemma | None:
        """A contradiction, if a condition has no variables and is false."""
        for fact in cell.conditions:
            negation = Fact(-fact.term, ">=" if fact.relation == ">" else ">")
            if not fact.term.variables and self.get_scope(Cell()).is_known(negation):
                return derive_contradiction((fact,), fact.term)
        return None

    def _reduce_cell(self, cell: Cell) -> tuple[dict[Any, Term], Cell]:
        """Values for the fixed variables that depend on no others, and the cell without them."""
        if (key := ("reduce_cell", cell)) not in self.cache:
            fixed = {entry.name for entry in cell.points}
            removed = [entry for entry in cell.points if not entry.dependencies & fixed]
            values = {entry.variable.atoms[0]: entry.endpoints[0] for entry in removed}
            reduced = Cell()

            def substitute_values(term: Term) -> Term:
                return substitute_atoms(
                    term, values, self.get_normalizer(reduced, SUBSTITUTION_DEPTH)
                )

            for entry in (entry for entry in cell.bounds if entry not in removed):
                low, high = (end and substitute_values(end) for end in (entry.low, entry.high))
                reduced = Cell((*reduced.bounds, replace(entry, low=low, high=high)))
            for term, relation in cell.conditions:
                reduced = reduced.with_conditions(Fact(substitute_values(term), relation))
            self.cache[key] = values, reduced
        result: tuple[dict[Any, Term], Cell] = self.cache[key]
        return result

    def get_sampled_signs(self, term: Term, cell: Cell) -> frozenset[int]:
        """The strict signs that the term is seen to take."""
        if term.rational is not None:
            return frozenset([1] if term.rational > 0 else [-1] if term.rational < 0 else [])
        cell = cell.project_onto(term.variables)
        if (term, cell) not in self._signs:
            self.budget.spend(5 + 3 * term.size)
            seen: set[int] = set()
            for sample in self.get_samples(cell):
                value = evaluate_term(term, sample)
                if value > 0 or value < 0:
                    seen.add(1 if value > 0 else -1)
                    if len(seen) == 2:
                        break
            self._signs[term, cell] = frozenset(seen)
            self._signs[-term, cell] = frozenset(-sign for sign in seen)
        return self._signs[term, cell]

    def get_samples(self, cell: Cell) -> list[Sample]:
        if cell not in self.samples:
            self.budget.spend(20 * len(cell.bounds) + 200 * len(cell.conditions))
            self.samples[cell] = draw_samples(cell)
        return self.samples[cell]

"""Prove one fact on one cell: as reals, by cases, or integer by integer."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import build_box_goal
from ratecheck.certificates.terms import (
    NotApplicableError,
    build_expression,
)
from ratecheck.expressions import (
    COMPARISON_SIGNS,
)
from ratecheck.prove.inequalities._algebraic import prove_by_contradiction
from ratecheck.prove.inequalities._case_tree import join_cases
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._decomposition import renormalize_term, split_piecewise
from ratecheck.prove.inequalities._enclosures import enclose_fact
from ratecheck.prove.inequalities._prover import (
    SignGoal,
    SignProver,
    complete_lemma,
    derive_contradiction,
)
from ratecheck.prove.inequalities._strategy import LEVELS, Level
from ratecheck.prove.inequalities._substitutions import prove_by_relaxation
lazy from ratecheck.prove.inequalities._identity import prove_zero
lazy from ratecheck.prove.inequalities._integers import (
    add_to_contradiction,
)

_FEW_INTEGERS = 32
_MAX_SPLITS = 12
_NEGATIONS = {">": ">=", ">=": ">", "!=": "==", "==": "!="}


@dataclass(frozen=True)
class CellProver:
    """Proves a fact on one cell. Its lemmas may also assume the facts in `integers`."""

    signs: SignProver
    level: Level
    integers: tuple[Fact, ...]
    enumerated: frozenset[str] = frozenset()
    split_count: int = 0

    def refute(self, hypothesis: Fact, cell: Cell) -> Lemma | None:
        """A contradiction between the hypothesis and the cell."""
        if (key := ("refute", hypothesis, cell)) not in self.signs.lemmas:
            negation = Fact(-hypothesis.term, _NEGATIONS[hypothesis.relation])
            if not (lemma := CellProver(self.signs, LEVELS[1], ()).prove(negation, cell)):
                return None
            context = (*cell.context, hypothesis)
            if lemma.fact != negation:
                return lemma
            self.signs.lemmas[key] = derive_contradiction(context, hypothesis.term, lemma)
        return self.signs.lemmas[key]

    def prove(self, fact: Fact, cell: Cell) -> Lemma | None:
        key = fact, cell, self.integers
        if key not in self.signs.lemmas:
            with suppress(NotApplicableError):
                if lemma := self._prove_uncached(fact, cell):
                    self.signs.lemmas[key] = lemma
        return self.signs.lemmas.get(key)

    def _prove_uncached(self, fact: Fact, cell: Cell) -> Lemma | None:
        signs = self.signs
        signs.budget.spend(5)
        if cell.points:
            return self._refute_fraction(cell) or signs.eliminate_points(
                fact,
                cell,
                lambda reduced, rest: self._restrict_to_cell(rest).prove(reduced, rest),
                self.integers,
            )
        if fact.relation == "integer":
            return complete_lemma(Lemma(self.integers, fact, "lookup"))
        discrete = [x for x in cell.intervals if Fact(x.variable, "integer") in self.integers]
        discrete = [x for x in discrete if not x.dependencies and x.name not in self.enumerated]
        is_few = (
            len(cell.bounds) == 1 and discrete and _count_integers(discrete[0]) <= _FEW_INTEGERS
        )
        lemma = None if is_few else self._prove_as_reals(fact, cell)
        for bounds in discrete:
            lemma = lemma or self._prove_by_enumeration(fact, cell, bounds)
        return lemma

    def _restrict_to_cell(self, cell: Cell) -> CellProver:
        names = {bounds.name for bounds in cell.bounds}
        return replace(self, integers=tuple(x for x in self.integers if x.term.variables <= names))

    def _refute_fraction(self, cell: Cell) -> Lemma | None:
        """A contradiction, if an integer variable is fixed at a fraction."""
        for bounds in cell.points:
            value, integer = bounds.endpoints[0], Fact(bounds.variable, "integer")
            if integer in self.integers and value.rational is not None and value.rational.q != 1:
                false = Fact(value * 0, ">")
                lemma = Lemma((Fact(value, "integer"),), false, "lookup")
                arguments = {
                    "values": [(bounds.variable, value)],
                    "facts": [integer],
                    "lemma": lemma,
                }
                return Lemma((*bounds.facts, integer), false, "rewrite", arguments)
        return None

    def _prove_as_reals(self, fact: Fact, cell: Cell) -> Lemma | None:
        signs, level = self.signs, self.level
        self.signs.open_cell = cell
        with signs.budget.limit_work(level.algebra_work), suppress(NotApplicableError):
            term = renormalize_term(signs, fact.term, cell, level.depth, self.integers)
            if lemma := self._prove_normalized(Fact(term, fact.relation), cell):
                if term == fact.term:
                    return lemma
                arguments = {"values": [], "facts": [], "lemma": lemma}
                step = Lemma((*cell.context, *self.integers), fact, "rewrite", arguments)
                return complete_lemma(step, signs.get_oracle(cell, level.depth))
        orientations = {"==": (), "!=": (1, -1)}.get(fact.relation, (1,))
        for sign in orientations if self.integers or fact.relation == "!=" else ():
            signed = Fact(fact.term * sign, ">=" if fact.relation == ">=" else ">")
            context = (*cell.context, *self.integers)
            if lemma := enclose_fact(signs, signed, context, level.box_count):
                return Lemma(context, fact, "lookup", {}, (lemma,))
        return None

    def _prove_normalized(self, fact: Fact, cell: Cell) -> Lemma | None:
        signs, (term, relation) = self.signs, fact
        if self.split_count < _MAX_SPLITS and (cases := split_piecewise(signs, term, cell)):
            inner = replace(self, split_count=self.split_count + 1)
            return join_cases(
                signs, cases, fact, lambda leaf: inner.prove(fact, leaf.cell), self.integers
            )
        goal = SignGoal(signs, term, cell, relation in (">", "!="), self.level.depth)
        if (
            0 in COMPARISON_SIGNS[relation]
            and not goal.get_sampled_signs(term)
            and (lemma := prove_zero(goal))
        ):
            return Lemma(lemma.context, fact, "lookup", {}, (lemma,))
        if relation == "==":
            lemma = None
        elif relation == "!=":
            lemma = goal.prove() or goal.with_term(-term).prove()
        else:
            lemma = replace(goal, depth=0).prove() or prove_by_relaxation(goal) or goal.prove()
        if not lemma and cell.conditions and not signs.get_samples(cell):
            lemma = prove_by_contradiction(goal.with_term(term * 0, strict=True))
        return (
            lemma
            if not lemma or lemma.fact == fact
            else Lemma(lemma.context, fact, "lookup", {}, (lemma,))
        )

    def _prove_by_enumeration(self, fact: Fact, cell: Cell, bounds: Bounds) -> Lemma | None:
        """Take the integers near the start one by one, and the rest of the range as reals."""
        count = (
            self.level.integer_count
            if len(cell.bounds) == 1
            else math.isqrt(4 * self.level.integer_count)
        )
        first, last = _get_integer_range(bounds)
        if last - first < max(count, _FEW_INTEGERS if len(cell.bounds) == 1 else 0):
            windows = [(first, last)]
        else:
            start = first if first > -math.inf else last if last < math.inf else 0
            sizes = [size for size in (0, 3, 15, 63) if size < count]
            windows = [(max(first, start - size), min(last, start + size)) for size in sizes]
        inner = replace(self, enumerated=self.enumerated | {bounds.name})
        for low, high in ((int(low), int(high)) for low, high in windows):
            below = inner._prove_tail(fact, cell, bounds, 1, low - 1, is_empty=low <= first)
            above = below and inner._prove_tail(
                fact, cell, bounds, -1, max(high, low - 1) + 1, is_empty=high >= last
            )
            if below and above:
                points = (
                    bounds.restrict_to_point(self.signs.field.make_term(k))
                    for k in range(low, high + 1)
                )
                cases = [below]
                for point in points:
                    if not (lemma := inner.prove(fact, cell.with_bounds(point))):
                        return None
                    cases.append(lemma)
                arguments = {"term": bounds.variable, "first": low, "cases": [*cases, above]}
                return complete_lemma(
                    Lemma((*cell.context, *self.integers), fact, "split_integer", arguments)
                )
        return None

    def _prove_tail(
        self, fact: Fact, cell: Cell, bounds: Bounds, side: int, edge: int, *, is_empty: bool
    ) -> Lemma | None:
        """The fact where the variable is at most (side 1) or at least (-1) `edge`."""
        value = self.signs.field.make_term(edge)
        closed = Fact((value - bounds.variable) * side, ">=")
        if is_empty:
            [opposite] = (
                Bounds(bounds.variable).with_endpoint(-side, bounds.get_endpoint(-side)).facts
            )
            total = add_to_contradiction(closed, opposite)
            return derive_contradiction(total.context, total.fact.term, total)
        rest = self.prove(fact, cell.with_bounds(bounds.with_endpoint(side, value)))
        point = rest and self.prove(fact, cell.with_bounds(bounds.restrict_to_point(value)))
        arguments = {"term": closed.term, "cases": [None, point, rest]}
        return point and complete_lemma(
            Lemma((*cell.context, *self.integers, closed), fact, "split", arguments)
        )


def _get_integer_range(bounds: Bounds) -> tuple[float, float]:
    """The least and greatest integers that may lie strictly between constant endpoints."""
    low, high = build_box_goal(build_expression(bounds.variable), True, bounds.facts).box[
        bounds.name
    ]
    return (
        int(low.fmpq().floor()) + 1 if abs(low) < 1e300 else -math.inf,
        int(high.fmpq().ceil()) - 1 if abs(high) < 1e300 else math.inf,
    )


def _count_integers(bounds: Bounds) -> float:
    first, last = _get_integer_range(bounds)
    return last - first + 1

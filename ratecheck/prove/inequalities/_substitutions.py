"""Changes of variable that make a term, or its cell, simpler."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Atom, NotApplicableError, Term, substitute_atoms
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._prover import SignGoal
from ratecheck.prove.inequalities._samples import evaluate_term


@dataclass(frozen=True)
class _VariableChange:
    """The old variable is `value`; the new one has `bounds`, and equals `inverse`."""

    name: str
    value: Term
    bounds: Bounds
    inverse: Term

    def apply(self, goal: SignGoal) -> SignGoal:
        values, cell = {goal.field.make_variable(self.name).atoms[0]: self.value}, Cell()

        def substitute_values(term: Term) -> Term:
            return substitute_atoms(term, values, goal.prover.get_normalizer(cell, goal.depth + 1))

        for bounds in goal.cell.bounds:
            low, high = (end and substitute_values(end) for end in (bounds.low, bounds.high))
            new = self.bounds if bounds.name == self.name else replace(bounds, low=low, high=high)
            cell = Cell((*cell.bounds, new))
        cell = cell.with_conditions(
            *(Fact(substitute_values(x), relation) for x, relation in goal.cell.conditions)
        )
        return goal.with_term(substitute_values(goal.term), cell)

    def prove(self, goal: SignGoal) -> Lemma | None:
        with suppress(NotApplicableError):
            if lemma := self.apply(goal).prove():
                values = [(self.bounds.variable, self.inverse)]
                return replace(goal, depth=goal.depth + 1).derive(
                    "instantiate", values=values, lemma=lemma
                )
        return None


_RELAXATION_WORK_FRACTION = 0.7


def _make_fresh_variable(bounds: Bounds) -> Term:
    return bounds.variable.field.make_variable(bounds.name + "'")


def prove_by_new_variable(goal: SignGoal) -> Lemma | None:
    """Take as the variable the one root, exponential or logarithm that it occurs in."""
    for bounds in reversed(goal.cell.intervals):
        x = bounds.variable.atoms[0]
        inner = [atom for atom in goal.term.all_atoms if any(x in z.atoms for z in atom.arguments)]
        with suppress(NotApplicableError):
            for change in itertools.chain(
                _change_root(goal, bounds, inner), _change_exp_log(goal, bounds, inner)
            ):
                if lemma := change.prove(goal):
                    return lemma
    return None


def _change_root(goal: SignGoal, bounds: Bounds, inner: list[Atom]) -> Iterator[_VariableChange]:
    roots = [atom for atom in inner if atom.kind == "root"]
    if len({atom.argument for atom in roots}) != 1:
        return
    root, new = max(roots, key=lambda atom: atom.order), _make_fresh_variable(bounds)
    offset, *slopes = root.argument.get_coefficients(bounds.variable.atoms[0])
    slope = slopes[0].rational if len(slopes) == 1 else None
    if slope and not offset.variables and goal.get_sign(root.argument, strict=True) > 0:
        endpoints = [end and end * slope + offset for end in (bounds.low, bounds.high)]
        low, high = endpoints if slope > 0 else endpoints[::-1]
        low = low if low and goal.get_sign(low, strict=False) > 0 else new * 0
        low, high = (
            end and goal.normalizer.apply("root", end, order=root.order) for end in (low, high)
        )
        yield _VariableChange(
            bounds.name, (new**root.order - offset) / slope, Bounds(new, low, high), root.term
        )


def _change_exp_log(goal: SignGoal, bounds: Bounds, inner: list[Atom]) -> Iterator[_VariableChange]:
    old, new, normalizer = bounds.variable, _make_fresh_variable(bounds), goal.normalizer
    if old.atom in goal.term.atoms or not inner or any(atom.argument != old for atom in inner):
        return
    kinds, order = {atom.kind for atom in inner}, max(atom.order for atom in inner)
    if kinds == {"exp"}:
        low, high = (end and normalizer.exp(end / order) for end in (bounds.low, bounds.high))
        value = goal.field.make_atom("log", new).term * order
        yield _VariableChange(
            bounds.name, value, Bounds(new, low or new * 0, high), normalizer.exp(old / order)
        )
    if kinds == {"log"} and goal.get_sign(old, strict=True) > 0:
        low, high = (
            normalizer.log(end) if end and goal.get_sign(end, strict=True) > 0 else None
            for end in (bounds.low, bounds.high)
        )
        yield _VariableChange(
            bounds.name, normalizer.exp(new), Bounds(new, low, high), normalizer.log(old)
        )


def prove_by_reparametrization(goal: SignGoal) -> Lemma | None:
    """Measure a variable from bounds that depend on others, so that its own bounds are numbers."""
    bounds = next((entry for entry in reversed(goal.cell.intervals) if entry.dependencies), None)
    if not bounds:
        return None
    old, new = bounds.variable, _make_fresh_variable(bounds)
    zero, one = new * 0, new**0
    if bounds.low and bounds.high:
        width = bounds.high - bounds.low
        return _VariableChange(
            bounds.name,
            bounds.low + width * new,
            Bounds(new, zero, one),
            (old - bounds.low) / width,
        ).prove(goal)
    [end], side = bounds.endpoints, (1 if bounds.low else -1)
    if goal.get_sign(end, strict=True) == side and (
        lemma := _VariableChange(bounds.name, end * new, Bounds(new, one), old / end).prove(goal)
    ):
        return lemma
    return _VariableChange(
        bounds.name, end + new * side, Bounds(new, zero), (old - end) * side
    ).prove(goal)


def prove_by_ratio(goal: SignGoal) -> Lemma | None:
    """A homogeneous term depends on the ratio of two positive variables alone."""
    positive = [
        bounds
        for bounds in goal.cell.intervals
        if bounds.name in goal.term.variables and not bounds.dependencies
        if bounds.low and goal.get_sign(bounds.low, strict=False) > 0
    ]
    for other, bounds in itertools.combinations(positive, 2):
        new = _make_fresh_variable(bounds)
        change = _VariableChange(
            bounds.name,
            new * other.variable,
            Bounds(new, new * 0),
            bounds.variable / other.variable,
        )
        factors = change.apply(goal).term.numerator.factors[1]
        if all(len(factor.variables) < len(goal.term.variables) for factor, _ in factors):
            return change.prove(goal)
    return None


def prove_by_relaxation(goal: SignGoal) -> Lemma | None:
    """Drop bounds that are irrelevant, such as 0.1 and 10 on a variable that is merely positive."""
    cell = goal.cell
    for bounds, side in itertools.product(
        cell.intervals if len(cell.intervals) > 1 else (), (-1, 1)
    ):
        number = end.rational if (end := bounds.get_endpoint(side)) else None
        if number is not None and number not in (-1, 0, 1):
            beyond = [goal.field.make_term(n * side) for n in (1, 0, -1) if n > side * number]
            current = cell.get_bounds(bounds.name)
            wider = (cell.with_bounds(current.with_endpoint(side, end)) for end in (None, *beyond))
            cell = next((x for x in wider if _holds_at_samples(goal.with_term(goal.term, x))), cell)
    lemma, budget = None, goal.prover.budget
    with budget.limit_work(
        budget.work * _RELAXATION_WORK_FRACTION
    ):  # The samples may miss a violation.
        lemma = goal.with_term(goal.term, cell).prove() if cell != goal.cell else None
    return lemma and goal.weaken(lemma)


def _holds_at_samples(goal: SignGoal) -> bool:
    values = [evaluate_term(goal.term, sample) for sample in goal.prover.get_samples(goal.cell)]
    goal.prover.budget.spend(3 * goal.term.size)
    terms = [goal.term, *(z for atom in goal.term.all_atoms for z in atom.arguments)]
    has_pole = any(len(goal.get_sampled_signs(term.denominator)) == 2 for term in terms)
    return not has_pole and all(value.is_finite() and not value < 0 for value in values)

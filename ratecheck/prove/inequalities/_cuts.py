"""Methods that cut the cell where the term vanishes, so that it does so only on the boundary."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress

from flint import fmpq

from ratecheck.certificates import Lemma
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.prove.inequalities._case_tree import CaseTree, Leaf, map_leaves, prove_by_cases
from ratecheck.prove.inequalities._enclosures import find_interior_zero, prove_by_boxes
from ratecheck.prove.inequalities._partition import (
    cut_cell,
    move_variable_last,
    partition_by_factor,
    partition_by_sign,
)
from ratecheck.prove.inequalities._prover import SignGoal
from ratecheck.prove.inequalities._samples import evaluate_term

type Hyperplane = tuple[str, Term]
"""Where a variable equals a term."""

_SPECIAL_VALUES = (fmpq(0), fmpq(1), fmpq(1, 2), fmpq(-1), fmpq(2))
_STRIP_WIDTHS = (fmpq(1, 2), fmpq(1, 16), fmpq(1, 256))


def prove_by_sign_changes(goal: SignGoal) -> Lemma | None:
    """Factors of a product change sign together: cut where one of them does."""
    if tree := partition_by_factor(goal, goal.term):
        return prove_by_cases(goal, tree)
    return prove_by_zero_set(goal) or prove_by_zero_point(goal) or prove_by_boxes(goal)


def prove_by_zero_set(goal: SignGoal) -> Lemma | None:
    """Cut along a simple set, such as x = 1 or x = y, on all of which the term vanishes."""
    planes = (plane for plane in _list_hyperplanes(goal) if _vanishes_along(goal, [plane]))
    return _prove_by_cuts(goal, itertools.islice(planes, 2))


def prove_by_zero_point(goal: SignGoal) -> Lemma | None:
    """Cut through a smaller set on which the term vanishes."""
    first, *others = _list_names(goal)
    if not others:
        zero = find_interior_zero(goal)
        return _prove_by_cuts(goal, [(first, zero)] if zero else [])
    planes = _list_hyperplanes(goal)
    if any(_vanishes_along(goal, [plane]) for plane in planes):
        return None
    if _vanishes_on_diagonal(goal):
        return _prove_by_cuts(goal, [plane for plane in planes if plane[1].atom][:1])
    faces = [(bounds.name, end) for bounds in goal.cell.intervals for end in bounds.endpoints]
    pairs = ((a, b) for a in planes for b in [*planes, *faces] if a[0] != b[0])
    vanishing = (pair[0] for pair in pairs if _vanishes_along(goal, pair))
    return _prove_by_cuts(goal, itertools.islice(vanishing, 1))


def prove_by_ordering(goal: SignGoal) -> Lemma | None:
    """A polynomial that vanishes where all its variables are equal: take each order of them."""
    variables = [atom.term for atom in goal.term.atoms if atom.variables]
    is_polynomial = all(atom.name for atom in goal.term.atoms)
    if not (2 < len(variables) <= 4 and is_polynomial and _vanishes_on_diagonal(goal)):
        return None
    tree: CaseTree = Leaf(goal.cell)
    for x, y in itertools.combinations(variables, 2):
        tree = map_leaves(
            tree,
            functools.partial(lambda z, leaf: partition_by_sign(goal.prover, z, leaf.cell), x - y),
        )
    return prove_by_cases(goal, tree)


def prove_by_boundary_strip(goal: SignGoal) -> Lemma | None:
    """In several variables: a thin strip along a face where the term vanishes, and the rest."""
    cache, key = goal.prover.cache, ("boundary strip", goal.term)
    if len(goal.cell.intervals) < 2 or cache.get(key):
        return None
    planes = (
        (bounds.name, end - width * side)
        for bounds in reversed(goal.cell.intervals)
        for side in (-1, 1)
        if (end := bounds.get_endpoint(side)) and _vanishes_along(goal, [(bounds.name, end)])
        for width in _STRIP_WIDTHS
    )
    cache[key] = True
    try:
        return _prove_by_cuts(goal, planes)
    finally:
        cache[key] = False


def _list_names(goal: SignGoal) -> list[str]:
    return [bounds.name for bounds in goal.cell.intervals if bounds.name in goal.term.variables]


def _list_hyperplanes(goal: SignGoal) -> list[Hyperplane]:
    """Simple sets that pass through the cell."""
    field, names = goal.field, _list_names(goal)
    planes = [(name, field.make_term(number)) for name in names for number in _SPECIAL_VALUES]
    for earlier, name in itertools.combinations(names, 2):
        other = field.make_variable(earlier)
        planes += [(name, other), (name, -other), (name, 1 - other)]
        planes += [(name, other**-1)] if goal.get_sign(other, strict=True) else []
    return [
        (n, x) for n, x in planes if len(goal.get_sampled_signs(field.make_variable(n) - x)) == 2
    ]


def _prove_by_cuts(goal: SignGoal, planes: Iterable[Hyperplane]) -> Lemma | None:
    for name, value in planes:
        with suppress(NotApplicableError):
            earlier = {bounds.name for bounds in goal.cell.get_base(name).bounds}
            cell = goal.cell if value.variables <= earlier else move_variable_last(goal, name)
            if lemma := prove_by_cases(goal, cut_cell(goal.prover, name, value, cell)):
                return lemma
    return None


def _vanishes_on_diagonal(goal: SignGoal) -> bool:
    first, *others = _list_names(goal)
    return _vanishes_along(goal, [(name, goal.field.make_variable(first)) for name in others])


def _vanishes_along(goal: SignGoal, planes: Sequence[Hyperplane]) -> bool:
    """Whether the term seems to be 0 once each of these variables takes its value."""
    samples = goal.prover.get_samples(goal.cell)[5:9]
    for sample in samples:
        moved = {bounds.name: sample[bounds.name] for bounds in goal.cell.bounds}
        for name, value in planes:
            moved[name] = evaluate_term(value, dict(moved))
        goal.prover.budget.spend(2 + goal.term.size / 8)
        if not abs(evaluate_term(goal.term, moved)) < 1e-50:
            return False
    return bool(samples)

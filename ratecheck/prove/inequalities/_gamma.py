"""Methods for log Γ and its derivatives, which differentiation alone never removes."""

import itertools
from dataclasses import replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import get_decrement, sum_stirling_series
from ratecheck.certificates.terms import Atom, NotApplicableError, Term
from ratecheck.prove.inequalities._monotone import (
    LIMIT_DEPTH,
    build_interval_view,
    get_limit_goal,
    multiply_by_divisor,
)
from ratecheck.prove.inequalities._partition import move_variable_last
from ratecheck.prove.inequalities._prover import SignGoal, prove_all

# How far to shift the argument, and how many terms to take: the simplest bounds first.
_TRUNCATIONS = ((-1, 0), (0, 0), (-1, 2), (0, 2), (2, 2), (4, 4))


def _list_gamma_atoms(term: Term) -> list[Atom]:
    return [x for x in term.atoms if x.kind in ("loggamma", "polygamma") and x.variables]


def prove_by_recurrence(goal: SignGoal) -> Lemma | None:
    """The term decreases at each step x -> x + 1 towards a limit, or increases from the first.

    Since Γ(x + 1) = xΓ(x), the change in one step is often elementary.
    """
    atoms = _list_gamma_atoms(goal.term)
    names = [
        x.name
        for x in goal.cell.intervals
        if not x.high and any(x.name in a.variables for a in atoms)
    ]
    for name, step in itertools.product(names, (1, 2)):
        cell, divisor = move_variable_last(goal, name), goal.term.get_coefficients(atoms[0])[-1]
        if cell.get_bounds(
            name
        ).high:  # A later variable bounds it, so a step would leave the cell.
            continue
        if not (sign := goal.prover.get_sign(divisor, cell, True, goal.depth)):
            return None
        local = goal.with_term(goal.term / divisor * sign, cell)
        line = build_interval_view(local, name)
        decrement = get_decrement(line.interior, local.term, name, step)
        if len(_list_gamma_atoms(decrement)) < len(atoms):
            line.require_analytic(local.term)
            lemma = _prove_by_steps(local, name, step, decrement)
            return lemma and multiply_by_divisor(goal, local, divisor * sign, lemma)
    return None


def _prove_by_steps(goal: SignGoal, name: str, step: int, decrement: Term) -> Lemma | None:
    bounds, checked = goal.cell.get_bounds(name), replace(goal, depth=LIMIT_DEPTH)
    if goal.with_term(decrement).is_plausible:
        limit, length = get_limit_goal(goal, name, 1)
        if lemmas := prove_all([limit, goal.with_term(decrement)]):
            return checked.derive("descend", lemmas, name=name, step=step, length=length)
    if not bounds.low:
        return None
    start = goal.cell.with_bounds(replace(bounds, high=bounds.low + step + 1))
    lemmas = prove_all([goal.with_term(-decrement, strict=False), goal.with_term(goal.term, start)])
    return (
        checked.derive("ascend", lemmas[:1], name=name, step=step, lemma=lemmas[1])
        if lemmas
        else None
    )


def prove_by_stirling(goal: SignGoal) -> Lemma | None:
    """Replace each such value by a partial sum of Stirling's series, that bounds it."""
    atoms = _list_gamma_atoms(goal.term)
    coefficients = [goal.term.get_coefficients(atom)[1:] for atom in atoms]
    if not atoms or any(len(x) > 1 or _list_gamma_atoms(x[0]) for x in coefficients):
        return None
    slopes = [slope for [slope] in coefficients]
    signs = [goal.get_sign(slope, strict=False) for slope in slopes]
    if not all(signs):
        return None
    sizes = [
        goal.with_term(slope * sign, strict=False)
        for slope, sign in zip(slopes, signs, strict=True)
    ]
    gain = next(filter(None, (replace(x, strict=True).prove() for x in sizes * goal.strict)), None)
    for shift, length in _TRUNCATIONS:
        remainders = [
            _get_remainder(goal, *pair, shift, length) for pair in zip(atoms, signs, strict=True)
        ]
        summands = [
            [(size.term, 1), (x, 1)] for size, (x, _) in zip(sizes, remainders, strict=True)
        ]
        term = goal.term - sum((a * b for (a, _), (b, _) in summands), goal.term * 0)
        weaker = goal.with_term(term, strict=goal.strict and not gain)
        if weaker.is_plausible:
            if not (lemmas := prove_all([*sizes, weaker])):
                return None
            bounds = [
                goal.derive("stirling", (), Fact(x, ">"), **arguments)
                for x, arguments in remainders
            ]
            return goal.combine([[(term, 1)], *summands], [*filter(None, [gain]), *bounds, *lemmas])
    return None


def _get_remainder(
    goal: SignGoal, atom: Atom, sign: int, shift: int, length: int
) -> tuple[Term, dict[str, object]]:
    """The positive term sign * (atom - bound), and the arguments of the rule that says so."""
    order = 0 if atom.kind == "loggamma" else atom.order + 1
    z = atom.argument + shift
    if shift < 0 and goal.get_sign(z, strict=True) <= 0:
        z = atom.argument
    length += (-1) ** (length + order) != sign
    total, _ = sum_stirling_series(goal.normalizer, z, order, length)
    remainder = (goal.normalizer.log_gamma(z, order) - total) * sign
    if _list_gamma_atoms(remainder - atom.term * sign):
        raise NotApplicableError("the shifted argument has another normal form")
    return remainder, {"argument": z, "order": order, "length": length}

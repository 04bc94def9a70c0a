"""Proofs that a term is 0 all over a cell, where its normal form does not show it."""

import itertools
from contextlib import suppress
from dataclasses import replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import NotApplicableError, differentiate_term, substitute_atoms
from ratecheck.prove.inequalities._monotone import (
    LIMIT_DEPTH,
    build_interval_view,
    get_limit_goal,
    iterate_point_goals,
    iterate_quotients,
    multiply_by_divisor,
)
from ratecheck.prove.inequalities._prover import SignGoal, prove_all
from ratecheck.prove.inequalities._transcendental import get_log_ratio


def prove_zero(goal: SignGoal) -> Lemma | None:
    """A lemma that the goal's term is 0 wherever it is defined in the cell."""
    fact = Fact(goal.term, "==")
    if goal.term.is_zero:
        return Lemma((), fact, "lookup")
    for factor, _ in goal.term.numerator.factors[1] if goal.depth > 0 else ():
        local = goal.with_term(
            factor, goal.cell.project_onto(factor.variables), strict=False
        ).nested_goal
        for method in () if goal.get_sampled_signs(factor) else _METHODS:
            with suppress(NotApplicableError):
                if lemma := method(local, Fact(factor, "==")):
                    return goal.derive("lookup", [lemma], fact)
    return None


def _prove_by_squaring(goal: SignGoal, fact: Fact) -> Lemma | None:
    """a + b√r is 0 if a² = b²r, and a and b have opposite signs."""
    atom = goal.term.atoms[0]
    if atom.kind != "root" or atom.order != 2:
        return None
    a, b = goal.term.get_coefficients(atom)
    sign = goal.get_sign(a, strict=False)
    left, right = a * sign, -b * atom.term * sign
    lemma = prove_zero(goal.with_term(left**2 - right**2)) if sign else None
    if not (lemma and (lemmas := prove_all([goal.with_term(left), goal.with_term(right)]))):
        return None
    return goal.derive("compare", [*lemmas, lemma], fact, function=2, left=left, right=right)


def _prove_by_reflection(goal: SignGoal, fact: Fact) -> Lemma | None:
    """Γ(z)Γ(1 - z) = π/sin(πz)."""
    atoms = [atom for atom in goal.term.all_atoms if atom.kind == "loggamma"]
    normalizer, pi = goal.normalizer, goal.normalizer.pi
    for first, second in itertools.permutations(atoms, 2):
        if (first.argument + second.argument).rational not in (1, 2, 3):
            continue
        for z in (first.argument, first.argument - 1):
            if all(goal.get_sign(part, strict=True) > 0 for part in (z, 1 - z)):
                total = normalizer.log_gamma(z) + normalizer.log_gamma(1 - z)
                equation = Fact(total - normalizer.log(pi / normalizer.cos_sin(pi * z)[1]), "==")
                premise = goal.derive("theorem", (), equation, name="reflection", values={"x": z})
                value = second.term - equation.term
                rewritten = substitute_atoms(goal.term, {second: value}, normalizer)
                arguments = {"values": [(second.term, value)], "facts": []}
                lemma = prove_zero(goal.with_term(rewritten))
                return lemma and goal.derive("rewrite", [premise], fact, lemma=lemma, **arguments)
    return None


def _prove_by_logarithms(goal: SignGoal, fact: Fact) -> Lemma | None:
    if not (found := get_log_ratio(goal)):
        return None
    difference, arguments, lemmas = found
    lemma = prove_zero(goal.with_term(difference))
    return lemma and goal.derive("compare", [*lemmas, lemma], fact, **arguments)


def _prove_by_derivative(goal: SignGoal, fact: Fact) -> Lemma | None:
    for local, name, divisor in itertools.islice(iterate_quotients(goal), 2):
        if local.get_sign(divisor, strict=True) > 0:
            build_interval_view(local, name).require_analytic(local.term)
            slope = prove_zero(local.with_term(differentiate_term(local.term, name)))
            if slope and (lemma := _prove_constant(local, name, slope)):
                return multiply_by_divisor(goal, local, divisor, lemma)
    return None


def _prove_constant(goal: SignGoal, name: str, slope: Lemma) -> Lemma | None:
    """A term with derivative 0 is 0 if it is at one point, or in the limit at one endpoint."""
    checked, fact = replace(goal, depth=LIMIT_DEPTH), Fact(goal.term, "==")
    for point, value in itertools.islice(iterate_point_goals(goal, name), 3):
        if lemma := prove_zero(value):
            return checked.derive("constant", [lemma, slope], fact, name=name, point=point)
    for side in (-1, 1):
        with suppress(NotApplicableError):
            limit, length = get_limit_goal(goal, name, side)
            if lemma := prove_zero(limit):
                return checked.derive(
                    "monotone",
                    [lemma, slope],
                    fact,
                    name=name,
                    side=side,
                    length=length,
                    point=None,
                )
    return None


def _prove_both_signs(goal: SignGoal, fact: Fact) -> Lemma | None:
    lemmas = prove_all([goal, goal.with_term(-goal.term)])
    return goal.derive("lookup", lemmas, fact) if lemmas else None


_METHODS = (
    _prove_by_squaring,
    _prove_by_reflection,
    _prove_by_logarithms,
    _prove_by_derivative,
    _prove_both_signs,
)

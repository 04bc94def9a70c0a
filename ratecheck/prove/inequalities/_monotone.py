"""Methods that differentiate: a monotone or unimodal function is least at an endpoint.

Dividing by the coefficient of a function value first makes that value drop out of the derivative,
so that each step leads to a simpler term.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Line, Scope
from ratecheck.certificates.terms import (
    NotApplicableError,
    Term,
    differentiate_term,
    substitute_atoms,
)
from ratecheck.prove.inequalities._case_tree import prove_by_cases
from ratecheck.prove.inequalities._cell import Cell
from ratecheck.prove.inequalities._partition import move_variable_last, partition_by_factor
from ratecheck.prove.inequalities._prover import SignGoal
lazy from ratecheck.certificates.series import InsufficientOrderError

_MAX_QUOTIENTS = 6
_SERIES_LENGTHS = (1, 2, 4, 8, 16)
LIMIT_DEPTH = 3


def prove_by_monotonicity(goal: SignGoal) -> Lemma | None:
    """The term, over a positive divisor, increases from an endpoint where it is not negative."""
    for local, name, divisor in iterate_quotients(goal):
        seen = local.get_sampled_signs(differentiate_term(local.term, name))
        for sign in (sign for sign in (1, -1) if -sign not in seen):
            with suppress(NotApplicableError):
                is_positive = local.with_term(divisor, strict=True).prove()
                if is_positive and (lemma := _prove_from_endpoint(local, name, -sign)):
                    return multiply_by_divisor(goal, local, divisor, lemma)
    return None


def multiply_by_divisor(goal: SignGoal, local: SignGoal, divisor: Term, lemma: Lemma) -> Lemma:
    """From a lemma about term/divisor on the local cell, the same about the goal's term."""
    if local.term != goal.term:
        premises = filter(None, [local.with_term(divisor, strict=True).prove(), lemma])
        fact, one = Fact(goal.term, lemma.fact.relation), goal.field.make_term(1)
        summands = [[(local.term, 1), (divisor, 1)]]
        lemma = local.derive("combine", premises, fact, summands=summands, divisor=(one, 1))
    return goal.weaken(lemma)


def prove_by_turning_point(goal: SignGoal) -> Lemma | None:
    """Cut the cell where a derivative, or the divisor, changes sign."""
    for local, name, divisor in iterate_quotients(goal):
        with suppress(NotApplicableError):
            slope = differentiate_term(local.term, name)
            tree = partition_by_factor(local, divisor) or partition_by_factor(local, slope)
            if tree and (lemma := prove_by_cases(goal, tree)):
                return lemma
    return None


def iterate_quotients(goal: SignGoal) -> Iterator[tuple[SignGoal, str, Term]]:
    """Goals about term/divisor in which one variable comes last, the simplest derivative first."""
    cache, key = goal.prover.cache, ("quotients", goal.term, goal.cell)
    if key not in cache:
        cache[key] = list(_find_quotients(goal))
    return ((goal.with_term(term, cell), name, divisor) for term, cell, name, divisor in cache[key])


def _find_quotients(goal: SignGoal) -> Iterator[tuple[Term, Cell, str, Term]]:
    candidates: list[tuple[tuple[int, int], int, str, Term]] = []
    for name in (bounds.name for bounds in reversed(goal.cell.intervals)):
        for divisor in _list_divisors(goal.term, name) if name in goal.term.variables else []:
            with suppress(NotApplicableError):
                slope = differentiate_term(goal.term / divisor, name)
                candidates.append(
                    (_estimate_difficulty(slope, name), len(candidates), name, divisor)
                )
    for _, _, name, divisor in sorted(candidates)[:_MAX_QUOTIENTS]:
        try:
            cell = move_variable_last(goal, name)
        except NotApplicableError:
            continue
        if goal.prover.get_sampled_signs(divisor, cell) == {-1}:
            divisor = -divisor
        yield goal.term / divisor, cell, name, divisor


def _list_divisors(term: Term, name: str) -> list[Term]:
    one = term.field.make_term(1)
    candidates = [one]
    for atom in term.get_atoms_in(name):
        coefficients = term.get_coefficients(atom)
        if atom.kind in ("exp", "root"):
            candidates += [coefficients[0], coefficients[-1] * atom.term ** (len(coefficients) - 1)]
        if atom.kind != "variable" or len(coefficients) == 2:
            candidates.append(coefficients[-1])
    divisors = (
        math.prod((x**power for x, power in candidate.factors[1] if name in x.variables), start=one)
        for candidate in candidates
        if not candidate.is_zero
    )
    return [divisor for divisor in dict.fromkeys(divisors) if (term / divisor).rational is None]


def _estimate_difficulty(slope: Term, name: str) -> tuple[int, int]:
    factors = [factor for factor, _ in slope.numerator.factors[1] if factor.size > 1]
    atoms = {atom for factor in factors for atom in factor.atoms if atom.variables}
    weights = (0 if atom.kind == "variable" else 2 + (name in atom.variables) for atom in atoms)
    return sum(weights), max((factor.size for factor in factors), default=0)


def _prove_from_endpoint(goal: SignGoal, name: str, side: int) -> Lemma | None:
    """Prove that the term increases away from the endpoint, and that its limit there is >= 0."""
    build_interval_view(goal, name).require_analytic(goal.term)
    slope = goal.with_term(differentiate_term(goal.term, name) * -side, strict=False)
    if not (slope_lemma := slope.prove()):
        return None
    start, length = get_limit_goal(goal, name, side)
    if not (start_lemma := start.prove()):
        return None
    point = None
    if goal.strict:
        if strict_lemma := replace(start, strict=True).prove():
            start_lemma = strict_lemma
        elif strict_lemma := replace(slope, strict=True, depth=min(goal.depth, 1)).prove():
            slope_lemma = strict_lemma
        elif found := _find_nonzero_point(slope, name):
            point, strict_lemma = found
        elif not (strict_lemma := replace(slope, strict=True).prove()):
            return None
    premises = [start_lemma, slope_lemma, *([strict_lemma] if goal.strict and strict_lemma else [])]
    arguments = {"name": name, "side": side, "length": length, "point": point}
    return replace(goal, depth=LIMIT_DEPTH).derive("monotone", premises, None, **arguments)


def _find_nonzero_point(slope: SignGoal, name: str) -> tuple[Term, Lemma] | None:
    for point, value in iterate_point_goals(slope, name):
        if lemma := replace(value, strict=True).prove():
            return point, lemma
    return None


def iterate_point_goals(goal: SignGoal, name: str) -> Iterator[tuple[Term, SignGoal]]:
    """Simple points inside the variable's interval, each with the goal about the term's value."""
    bounds, base = goal.cell.get_bounds(name), goal.cell.get_base(name)
    points = [goal.field.make_term(value) for value in (0, 1, -1)]
    if bounds.low and bounds.high:
        points += [bounds.low + (bounds.high - bounds.low) * x for x in (fmpq(1, 2), fmpq(1, 3))]
    else:
        points += [end + (k if bounds.low else -k) for end in bounds.endpoints for k in (1, 2)]
    normalizer = goal.prover.get_normalizer(base, LIMIT_DEPTH)
    for point in dict.fromkeys(points):
        distances = [(end - point) * side for side in (-1, 1) if (end := bounds.get_endpoint(side))]
        if all(normalizer.get_sign(distance, True) > 0 for distance in distances):
            value = substitute_atoms(goal.term, {bounds.variable.atoms[0]: point}, normalizer)
            yield point, goal.with_term(value, base)


def build_interval_view(goal: SignGoal, name: str) -> Line:
    """The checker's view of the last variable's interval, with the prover as its oracle."""
    oracle = goal.prover.get_oracle(goal.cell, LIMIT_DEPTH)
    return Line(Scope(goal.field, goal.cell.context, oracle=oracle), name)


def get_limit_goal(goal: SignGoal, name: str, side: int) -> tuple[SignGoal, int]:
    """The goal that the limit at an endpoint is >= 0, and the length of series that finds it."""
    cache, key = goal.prover.cache, ("limit", goal.term, goal.cell, name, side)
    if key not in cache:
        cache[key] = _find_limit(goal, name, side)
    if cache[key] is None or cache[key][0] == -math.inf:
        raise NotApplicableError("the limit is not found, or is -oo")
    limit, length = cache[key]
    term = goal.field.make_term(1) if limit == math.inf else limit
    return goal.with_term(term, goal.cell.get_base(name), strict=False), length


def _find_limit(goal: SignGoal, name: str, side: int) -> tuple[Term | float, int] | None:
    line = build_interval_view(goal, name)
    if side in line.endpoints:
        with suppress(NotApplicableError):
            return line.get_limit(goal.term, side, 0), 0
    for length in _SERIES_LENGTHS:
        try:
            return line.get_limit(goal.term, side, length), length
        except InsufficientOrderError:
            continue
        except NotApplicableError:
            break
    return None


def prove_by_unimodality(goal: SignGoal) -> Lemma | None:
    """The term increases and then decreases, so it is least at an endpoint."""
    for local, name, divisor in iterate_quotients(goal):
        with suppress(NotApplicableError):
            is_positive = local.get_sign(divisor, strict=True) > 0
            if is_positive and (lemma := _prove_between_endpoints(local, name)):
                return multiply_by_divisor(goal, local, divisor, lemma)
    return None


def _prove_between_endpoints(goal: SignGoal, name: str) -> Lemma | None:
    slope = differentiate_term(goal.term, name)
    if len(goal.get_sampled_signs(slope)) < 2:
        return None
    build_interval_view(goal, name).require_analytic(goal.term)
    scales = [divisor / slope.denominator for divisor in _list_divisors(slope.numerator, name)]
    for unsigned in dict.fromkeys([*scales[:1], goal.field.make_term(1), *scales[1:]]):
        if not (sign := goal.get_sign(unsigned, strict=True)):
            continue
        curvature = goal.with_term(-differentiate_term(slope / unsigned, name) * sign)
        if curvature.is_plausible:
            (low, first), (high, second) = (get_limit_goal(goal, name, side) for side in (-1, 1))
            if (a := low.prove()) and (b := high.prove()) and (lemma := curvature.prove()):
                return replace(goal, depth=LIMIT_DEPTH).derive(
                    "unimodal",
                    [a, b, lemma],
                    name=name,
                    scale=unsigned * sign,
                    lengths=(first, second),
                )
    return None

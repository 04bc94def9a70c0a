"""Methods that need no calculus: factors, coefficients, discriminants and side conditions."""

import math
from collections.abc import Sequence

from flint import fmpq

from ratecheck.certificates import Lemma
from ratecheck.certificates.lemmas import build_box_goal
from ratecheck.certificates.terms import Atom, Term, build_expression
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._prover import (
    SignGoal,
    derive_contradiction,
    prove_all,
    prove_sum,
)

_MAX_DEGREE = 24


def is_product(term: Term) -> bool:
    """Whether the term is anything but one irreducible polynomial."""
    return [power for _, power in term.factors[1]] != [1]


def prove_by_factors(goal: SignGoal) -> Lemma | None:
    """Each factor keeps a sign. One in the denominator is not 0, since the term is defined."""
    number, factors = goal.term.factors
    total, parts = (1 if number > 0 else -1), []
    for factor, power in factors:
        strict = goal.strict and power > 0
        if power % 2 or strict:
            seen = goal.get_sampled_signs(factor)
            sign = next(iter(seen)) if len(seen) == 1 else goal.get_sign(factor, strict=strict)
            if not sign:
                return None
            parts.append(goal.with_term(factor * sign, strict=strict))
            total *= sign ** abs(power)
    lemmas = prove_all(parts) if total > 0 else None
    return None if lemmas is None else goal.derive("lookup", lemmas)


def prove_by_condition_factor(goal: SignGoal) -> Lemma | None:
    """The term is a side condition times something of the right sign."""
    for term, relation in goal.cell.conditions:
        if (relation == ">" or not goal.strict) and term.numerator.variables:
            ratio = goal.term / term if set(term.atoms) <= set(goal.term.atoms) else None
            is_multiple = ratio and (goal.term.numerator / term.numerator).is_polynomial
            if ratio and is_multiple and (lemma := goal.with_term(ratio).prove()):
                return goal.combine([[(ratio, 1), (term, 1)]], [lemma])
    return None


def prove_by_contradiction(goal: SignGoal) -> Lemma | None:
    """One side condition fails wherever the others hold, so the cell is empty."""
    cell = goal.cell
    for fact in cell.conditions if cell.conditions and not goal.prover.get_samples(cell) else ():
        others = Cell(cell.bounds, tuple(other for other in cell.conditions if other is not fact))
        if lemma := goal.with_term(-fact.term, others, strict=fact.relation != ">").prove():
            return goal.derive("lookup", [derive_contradiction(cell.context, fact.term, lemma)])
    return None


def prove_by_conditions(goal: SignGoal) -> Lemma | None:
    """term = multiplier * condition + remainder, with the multiplier chosen to cancel an atom."""
    for term, relation in goal.cell.conditions:
        for atom in term.atoms:
            own, other = goal.term.get_coefficients(atom), term.get_coefficients(atom)
            if not (atom.variables and 2 <= len(other) <= len(own)):
                continue
            if not goal.get_sign(other[-1], strict=True):
                continue
            multiplier = (
                own[-1] / other[-1] * atom.term ** (len(own) - len(other)) * term.denominator
            )
            remainder = goal.with_term(goal.term - multiplier * term)
            if relation == ">":
                lemmas = prove_sum(goal, [goal.with_term(multiplier), remainder])
            else:
                lemmas = prove_all([goal.with_term(multiplier, strict=False), remainder])
            if lemmas is not None:
                return goal.combine([[(multiplier, 1), (term, 1)], [(remainder.term, 1)]], lemmas)
    return None


def prove_by_argument(goal: SignGoal) -> Lemma | None:
    """The sign of one function value follows from that of its argument."""
    if goal.term.size > 1 or not goal.term.atoms[0].arguments:
        return None
    atom, sign = goal.term.atoms[0], goal.term.monic[1]
    if atom.kind in ("log", "atan", "asin"):
        lemma = goal.with_term((atom.argument - int(atom.kind == "log")) * sign).prove()
    elif atom.kind in ("root", "abs", "power") or (atom.kind == "polygamma" and atom.order):
        strict = atom.kind == "polygamma" or goal.strict
        parts = (goal.with_term(atom.argument * side, strict=strict) for side in (1, -1))
        lemma = next(filter(None, map(SignGoal.prove, parts)), None)
    else:
        return None
    return lemma and goal.derive("lookup", [lemma])


def prove_by_coefficients(goal: SignGoal) -> Lemma | None:
    """A polynomial in one variable has no negative coefficient in Bernstein's basis.

    On a half-line, the basis is the powers of the distance from its endpoint.
    """
    term, cell = goal.term, goal.cell
    for bounds in reversed(cell.intervals):
        if any(bounds.name in cell.get_bounds(name).dependencies for name in term.variables):
            continue
        if not bounds.endpoints or term.get_atoms_in(bounds.name) != [bounds.variable.atom]:
            continue
        coefficients = term.get_coefficients(bounds.variable.atoms[0])
        if len(coefficients) <= _MAX_DEGREE:
            coefficients = _convert_to_bernstein(coefficients, bounds)
            parts = [goal.with_term(coefficient) for coefficient in coefficients]
            if (lemmas := prove_sum(goal, parts)) is not None:
                return _combine_bernstein(goal, bounds, coefficients, lemmas)
    return None


def _convert_to_bernstein(coefficients: list[Term], bounds: Bounds) -> list[Term]:
    start, degree = bounds.endpoints[0], len(coefficients) - 1
    for done in range(0 if start.is_zero else degree):
        for k in range(degree - 1, done - 1, -1):
            coefficients[k] += coefficients[k + 1] * start
    if not (bounds.low and bounds.high):
        return [x * (1 if bounds.low else (-1) ** k) for k, x in enumerate(coefficients)]
    scaled = [x * (bounds.high - bounds.low) ** k for k, x in enumerate(coefficients)]
    return [
        sum((scaled[j] * math.comb(degree - j, k - j) for j in range(k + 1)), start * 0)
        for k in range(degree + 1)
    ]


def _combine_bernstein(
    goal: SignGoal, bounds: Bounds, coefficients: list[Term], lemmas: list[Lemma]
) -> Lemma:
    distances, degree = [fact.term for fact in bounds.facts], len(coefficients) - 1
    summands = [
        [
            (coefficient, 1),
            *(pair for pair in zip(distances, (k, degree - k), strict=False) if pair[1]),
        ]
        for k, coefficient in enumerate(coefficients)
        if not coefficient.is_zero
    ]
    if len(distances) == 1:
        return goal.combine(summands, lemmas)
    width = goal.with_term(distances[0] + distances[1], strict=True)
    if width.term.variables:
        lemmas.append(width.combine([[(distance, 1)] for distance in distances], []))
    return goal.derive("combine", lemmas, summands=summands, divisor=(width.term, degree))


def prove_by_real_roots(goal: SignGoal) -> Lemma | None:
    """A polynomial in one variable has no root in its range, by certified root isolation."""
    [atom, *others] = goal.term.atoms
    if others or atom.kind != "variable":
        return None
    side = build_box_goal(build_expression(atom.term), True, goal.cell.context).box[atom.name]
    endpoints: list[Term | None] = []
    for direction, outer in zip((-1, 1), side, strict=True):
        exact = goal.cell.get_bounds(atom.name).get_endpoint(direction)
        if not (exact and exact.rational is not None):
            is_finite = abs(outer) < 2**60
            rounded = (
                fmpq((outer.fmpq() * direction * 2**20).floor() + 1, 2**20) if is_finite else 0
            )
            exact = goal.field.make_term(rounded * direction) if is_finite else None
        endpoints.append(exact)
    return goal.derive("roots", low=endpoints[0], high=endpoints[1])


def prove_by_summands(goal: SignGoal) -> Lemma | None:
    """As a polynomial in a function value of known sign, the term has no negative summand."""
    for atom in goal.term.atoms if goal.term.size > 1 else ():
        if atom.variables and atom.kind != "variable":
            parts = [x * atom.term**k for k, x in enumerate(goal.term.get_coefficients(atom))]
            if (lemmas := prove_sum(goal, list(map(goal.with_term, parts)))) is not None:
                return goal.combine([[(part, 1)] for part in parts if not part.is_zero], lemmas)
    return None


def prove_by_discriminant(goal: SignGoal) -> Lemma | None:
    """The term is a quadratic in one of its atoms, with no two distinct real roots."""
    return _prove_quadratic(goal, goal.term.atoms)


def _prove_quadratic(goal: SignGoal, atoms: Sequence[Atom]) -> Lemma | None:
    """If f = az² + bz + c and D = 4ac - b², then 4af = (2az + b)² + D, 4cf = (bz + 2c)² + Dz²."""
    for atom in atoms:
        if atom.variables and len(coefficients := goal.term.get_coefficients(atom)) == 3:
            (c, b, a), z = coefficients, atom.term
            discriminant = goal.with_term(a * c * 4 - b * b)
            first = [[(a * z * 2 + b, 2)], [(discriminant.term, 1)]]
            second = [[(b * z + c * 2, 2)], [(discriminant.term, 1), (z, 2)]]
            for scale, summands in ((a, first), (a + c, first + second)):
                if lemmas := prove_all([goal.with_term(scale, strict=True), discriminant]):
                    return goal.derive("combine", lemmas, summands=summands, divisor=(scale * 4, 1))
    return None


def prove_by_free_quadratic(goal: SignGoal) -> Lemma | None:
    """If a quadratic's variable ranges over all the reals, its discriminant loses nothing."""
    free = (bounds for bounds in goal.cell.intervals if not bounds.endpoints)
    atoms = [x.variable.atoms[0] for x in free if len(goal.term.get_atoms_in(x.name)) == 1]
    return None if goal.cell.conditions else _prove_quadratic(goal, atoms)


def prove_by_squaring(goal: SignGoal) -> Lemma | None:
    """a + b√r has the sign of whichever summand has the greater square."""
    for atom in goal.term.atoms:
        if atom.kind == "root" and atom.order == 2 and atom.variables:
            a, b = goal.term.get_coefficients(atom)
            for left, right in ((a, -b * atom.term), (b * atom.term, -a)):
                parts = [goal.with_term(left, strict=False), goal.with_term(left**2 - right**2)]
                if lemmas := prove_all(parts):
                    return goal.derive("compare", lemmas, function=2, left=left, right=right)
    return None

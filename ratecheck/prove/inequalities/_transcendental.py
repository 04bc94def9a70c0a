"""Methods that replace a function value by something simpler: its logarithm, or a known bound."""

import math
from collections.abc import Iterator
from contextlib import suppress

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Atom, Monomial, NotApplicableError, Term
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import get_conjuncts
from ratecheck.prove.inequalities._prover import SignGoal, prove_all

_ENVELOPES = {
    "sin": "sine bound",
    "cos": "cosine bound",
    "atan": "arctangent bound",
    "exp": "exponential bound",
    "log": "logarithm bound",
    "erfc": "erfc bound",
}


def _split_sides(goal: SignGoal) -> tuple[Term, Term] | None:
    """a and b with term = a - b, where a is a product of exponentials and b has one sign."""
    term = goal.term
    groups: dict[tuple[tuple[Atom, int], ...], list[Monomial]] = {}
    for number, powers in term.monomials:
        key = tuple((atom, k) for atom, k in powers if atom.kind == "exp" and atom.variables)
        groups.setdefault(key, []).append((number, powers))
    candidates = list(groups.values())[:1] if len(groups) == 2 else []
    for sign in (1, -1):
        same_sign = [group for group in groups.values() if all(n * sign > 0 for n, _ in group)]
        opposite_sign = [group for group in groups.values() if all(n * sign < 0 for n, _ in group)]
        candidates += (
            same_sign if len(same_sign) == 1 and len(opposite_sign) == len(groups) - 1 > 0 else []
        )
    if not candidates and len(groups) == 3 and any(x.kind == "log" for x in term.all_atoms):
        signs = [goal.get_sampled_signs(term.field.make_polynomial(x)) for x in groups.values()]
        if signs.count(frozenset([-1])) == 2:
            candidates = [x for x, seen in zip(groups.values(), signs, strict=True) if seen == {1}]
    if not candidates:
        return None
    first = term.field.make_polynomial(candidates[0])
    return first, first - term


def get_log_ratio(goal: SignGoal) -> tuple[Term, dict[str, object], list[Lemma]] | None:
    """A difference of logarithms with the term's sign, the rule's arguments, and its premises."""
    if not (sides := _split_sides(goal)):
        return None
    a, b = sides if 1 in goal.get_sampled_signs(sides[0]) else (-sides[1], -sides[0])
    if not (lemmas := prove_all([goal.with_term(side, strict=True) for side in (a, b)])):
        return None
    difference = goal.normalizer.log(a) - goal.normalizer.log(b)
    return difference, {"function": "log", "left": a, "right": b}, lemmas


def prove_by_logarithms(goal: SignGoal) -> Lemma | None:
    """Compare two positive products by their logarithms."""
    if not (any(atom.kind == "exp" for atom in goal.term.atoms) and (found := get_log_ratio(goal))):
        return None
    difference, arguments, lemmas = found
    lemma = goal.with_term(difference).prove()
    return lemma and goal.derive("compare", [*lemmas, lemma], None, **arguments)


def prove_by_inversion(goal: SignGoal) -> Lemma | None:
    """Undo an increasing function on both sides: a sum of logarithms, one exponential, or roots."""
    monomials, field = goal.term.monomials, goal.field
    kinds = {atom.kind for atom in goal.term.atoms if atom.variables}
    is_linear = all([k for _, k in powers] in ([], [1]) for _, powers in monomials)
    if kinds == {"log"} and is_linear and len(monomials) <= 8:
        scale = math.lcm(*(int(number.q) for number, _ in monomials))
        if all(abs(number * scale) <= 6 for number, powers in monomials if powers):
            left = goal.term * scale
            lemma = goal.with_term(goal.normalizer.exp(left) - 1).prove()
            return lemma and goal.derive(
                "compare", [lemma], function="exp", left=left, right=left * 0
            )
    if len(monomials) != 2 or monomials[0][0] * monomials[1][0] > 0:
        return None
    if "exp" in kinds:
        return prove_by_logarithms(goal)
    if "root" in kinds and kinds <= {"root", "variable"}:
        left = field.make_polynomial(monomial for monomial in monomials if monomial[0] > 0)
        right = left - goal.term
        power = math.lcm(*(atom.order for atom in goal.term.atoms if atom.kind == "root"))
        parts = [goal.with_term(left, strict=False), goal.with_term(left**power - right**power)]
        if lemmas := prove_all(parts):
            return goal.derive("compare", lemmas, function=power, left=left, right=right)
    return None


def prove_by_envelope(goal: SignGoal) -> Lemma | None:
    """Replace a function value, once in its highest power, by a bound on the safe side."""
    for atom in goal.term.atoms:
        if not atom.variables or atom.kind not in _ENVELOPES:
            continue
        *lower, leading = goal.term.get_coefficients(atom)
        coefficient = leading * atom.term ** (len(lower) - 1)
        seen = goal.get_sampled_signs(coefficient)
        if len(seen) == 2 and atom.kind in ("sin", "cos"):
            cases = []
            for sign in (-1, 1):
                cell = goal.cell.with_conditions(Fact(coefficient * sign, ">="))
                cases.append(
                    _replace_by_bound(
                        goal, atom, coefficient, sign, goal.with_term(goal.term, cell)
                    )
                )
                if not cases[-1]:
                    break
            else:
                return goal.derive("split", term=coefficient, cases=[*cases, cases[1]])
        elif len(seen) == 1 and (
            lemma := _replace_by_bound(goal, atom, coefficient, min(seen), goal)
        ):
            return lemma
    return None


def prove_by_softplus_bound(goal: SignGoal) -> Lemma | None:
    """Bound log(a + b·exp(t)) by the parabola that touches it at t = 0 and at one other point."""
    for atom in (x for x in goal.term.atoms if x.kind == "log"):
        powers = [x for x in atom.argument.atoms if x.kind == "exp" and x.variables]
        parts = atom.argument.get_coefficients(powers[0]) if len(powers) == 1 else []
        coefficients = goal.term.get_coefficients(atom)
        if not (len(parts) == len(coefficients) == 2 and parts[0].variables):
            continue
        if not all(goal.get_sign(part, strict=True) > 0 for part in parts):
            continue
        y = goal.normalizer.log(parts[1] / parts[0])
        if not goal.get_sign(y, strict=True):
            continue
        values = {"x": y + powers[0].argument / powers[0].order, "y": y}
        scope = Scope(goal.field, goal.cell.context, oracle=goal.prover.get_oracle(goal.cell, 2))
        scope.assume_defined(atom.term)
        distance = scope.translate(load_theorem("softplus bound").conclusion, values).term
        weight = goal.with_term(-coefficients[1] / y**2, strict=False)
        weaker = goal.with_term(goal.term - weight.term * distance)
        if lemmas := prove_all([weight, weaker]):
            bound = weight.with_term(distance).derive(
                "theorem", name="softplus bound", values=values
            )
            summands = [[(weaker.term, 1)], [(weight.term, 1), (distance, 1)]]
            return goal.combine(summands, [bound, *lemmas])
    return None


def _replace_by_bound(
    goal: SignGoal, atom: Atom, coefficient: Term, sign: int, case: SignGoal
) -> Lemma | None:
    """On the `case`, term = weaker term + |coefficient| * (the distance of atom from a bound)."""
    for distance, name, values in _iterate_distances(goal, atom, sign):
        weaker = goal.with_term(goal.term - coefficient * sign * distance)
        if lemmas := prove_all([case.with_term(coefficient * sign, strict=False), weaker]):
            bound = goal.with_term(distance, strict=False).derive(
                "theorem", name=name, values=values
            )
            summands = [[(weaker.term, 1)], [(coefficient * sign, 1), (distance, 1)]]
            return case.combine(summands, [bound, *lemmas])
    return None


def _iterate_distances(
    goal: SignGoal, atom: Atom, sign: int
) -> Iterator[tuple[Term, str, dict[str, Term]]]:
    """Nonnegative terms sign * (atom - bound), with the theorem that says so and its values."""
    name, values = _ENVELOPES[atom.kind], {"x": atom.argument / atom.order}
    theorem = load_theorem(name)
    scope = Scope(
        goal.field, goal.cell.context, oracle=goal.prover.get_oracle(goal.cell, goal.depth)
    )
    scope.assume_defined(atom.term)
    with suppress(NotApplicableError):
        scope.require_facts(scope.translate(part, values) for part in theorem.hypotheses)
        for conclusion in get_conjuncts(theorem.conclusion):
            distance = scope.translate(conclusion, values).term
            if atom not in (distance - atom.term * sign).atoms:
                yield distance, name, values

"""Changes to a context that use integers: rounding of bounds, residues, and names for floors."""

import math
from collections.abc import Callable, Iterator

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import Oracle, Scope
from ratecheck.certificates.terms import Term, split_summands, substitute_atoms
from ratecheck.prove.inequalities._prover import complete_lemma

type Prove = Callable[[tuple[Fact, ...], Fact], Lemma | None]

_MAX_MODULUS = 36


def round_bound(fact: Fact, context: tuple[Fact, ...]) -> Lemma | None:
    """For an integer t: t > c or t >= c as t >= m for an integer m, if that looks stronger."""
    term, field = fact.term, fact.term.field
    if fact.relation not in (">", ">=") or not term.is_polynomial or not term.variables:
        return None
    monomials = [(number, powers) for number, powers in term.monomials if powers]
    scale = fmpq(
        math.lcm(*(int(n.q) for n, _ in monomials)), math.gcd(*(int(n.p) for n, _ in monomials))
    )
    integer = field.make_polynomial(monomials) * scale
    integrality = tuple(other for other in context if other.relation == "integer")
    bound = (integer - term * scale).rational
    if bound is None or not Scope(field, integrality).is_integer(integer):
        return None
    least = int(bound.floor()) + 1
    if fact.relation == ">=" and bound.q == 1:
        return None
    below, rounded = Fact((least - 1) - integer, ">="), Fact(integer - least, ">=")
    cases = [
        add_to_contradiction(below, Fact(term * scale, fact.relation)),
        Lemma((rounded,), rounded, "lookup"),
    ]
    arguments = {"term": integer, "first": least, "cases": cases}
    return complete_lemma(Lemma((*integrality, fact), rounded, "split_integer", arguments))


def add_to_contradiction(first: Fact, second: Fact) -> Lemma:
    """Two facts whose sum is a false statement about a number."""
    total = Fact(
        first.term + second.term, ">" if ">" in (first.relation, second.relation) else ">="
    )
    arguments = {"summands": [[(first.term, 1)], [(second.term, 1)]], "divisor": (total.term**0, 1)}
    return Lemma((first, second), total, "combine", arguments)


def find_modulus(
    fact: Fact, scope: Scope, is_nonnegative: Callable[[Term], object]
) -> tuple[Term, int] | None:
    """An integer variable, and a modulus whose residues would remove a floor or an alternation."""
    moduli: dict[Term, int] = {}
    for argument in _iterate_periodic_arguments(fact, scope, is_nonnegative):
        for number, part in split_summands(argument):
            if part.variables and scope.is_integer(part):
                for atom in (atom for atom in part.atoms if atom.kind == "variable"):
                    moduli[atom.term] = math.lcm(moduli.get(atom.term, 1), int(number.q))
    is_small = math.prod(moduli.values()) <= _MAX_MODULUS
    return next(((x, modulus) for x, modulus in moduli.items() if modulus > 1 and is_small), None)


def _iterate_periodic_arguments(
    fact: Fact, scope: Scope, is_nonnegative: Callable[[Term], object]
) -> Iterator[Term]:
    """Arguments, scaled to have period 1, of whatever jumps or alternates."""
    if fact.relation == "integer":
        yield fact.term
    pi = scope.normalizer.pi
    for atom in fact.term.all_atoms:
        if atom.kind == "floor":
            yield atom.argument
        elif (
            atom.kind == "power"
            and atom.arguments[1].variables
            and not is_nonnegative(atom.argument)
        ):
            yield atom.arguments[1] / 2
        elif atom.kind in ("sin", "cos") and pi.atom in atom.argument.atoms:
            yield atom.argument / (pi * 2 * atom.order)


def prove_with_floor(
    context: tuple[Fact, ...],
    fact: Fact,
    z: Term,
    prove: Callable[[tuple[Fact, ...], Term], Lemma | None],
    oracle: Oracle,
) -> Lemma | None:
    """Prove the fact by `prove`, given a new integer variable k with k <= z < k + 1."""
    field = z.field
    # No user can type this name.
    used = fact.term.variables.union(*(other.term.variables for other in context))
    k = field.make_variable(next(n for i in range(len(used) + 1) if (n := f"k[{i}]") not in used))
    bounds = (Fact(k, "integer"), Fact(z - k, ">="), Fact(k + 1 - z, ">"))
    if not (lemma := prove((*context, *bounds), k)):
        return None
    floor = Scope(field, context).normalizer.floor(z)
    premises = _cite_floor_bounds(context, z, floor, oracle)
    instance = {"values": [(k, floor)], "lemma": lemma}
    return complete_lemma(Lemma(context, fact, "instantiate", instance, premises), oracle)


def prove_by_residues(
    context: tuple[Fact, ...], fact: Fact, n: Term, modulus: int, prove: Prove, oracle: Oracle
) -> Lemma | None:
    """The cases n = modulus*k + r."""

    def prove_cases(extended: tuple[Fact, ...], k: Term) -> Lemma | None:
        residue = n - k * modulus
        cases = [add_to_contradiction(Fact(-1 - residue, ">="), Fact(residue, ">="))]
        for value in range(modulus):
            given = (*context, Fact(k, "integer"), Fact(residue - value, "=="))
            if not (lemma := prove_by_rewriting(given, fact, [(n, k * modulus + value)], prove)):
                return None
            cases.append(lemma)
        cases.append(
            add_to_contradiction(Fact(residue - modulus, ">="), Fact(modulus - residue, ">"))
        )
        arguments = {"term": residue, "first": 0, "cases": cases}
        return complete_lemma(Lemma(extended, fact, "split_integer", arguments))

    return prove_with_floor(context, fact, n / modulus, prove_cases, oracle)


def prove_by_rewriting(
    context: tuple[Fact, ...], fact: Fact, values: list[tuple[Term, Term]], prove: Prove
) -> Lemma | None:
    """Replace atoms by the values that the context gives them, or with none normalize again."""
    scope, replacements = (
        Scope(fact.term.field, context),
        {x.atoms[0]: value for x, value in values},
    )
    scope.assume_defined(fact.term)
    changed, rewritten = [], []
    for other in context:
        new = Fact(substitute_atoms(other.term, replacements, scope.normalizer), other.relation)
        if new != other:
            changed.append(other)
            scope.assume(new)
        is_redundant = new.relation == "integer" and not new.term.atom
        rewritten += [new] * bool(new.term.atoms and not is_redundant)
    conclusion = Fact(substitute_atoms(fact.term, replacements, scope.normalizer), fact.relation)
    if not (changed or conclusion != fact):
        return prove(context, fact)
    lemma = prove(tuple(dict.fromkeys(rewritten)), conclusion)
    arguments = {"values": values, "facts": changed, "lemma": lemma}
    return lemma and complete_lemma(Lemma(context, fact, "rewrite", arguments))


def prove_by_period(
    context: tuple[Fact, ...], fact: Fact, prove: Prove, oracle: Oracle
) -> Lemma | None:
    """A fact about sines and cosines of an unbounded x holds if it does on one period."""
    scope = Scope(fact.term.field, context)
    for name in sorted(fact.term.variables):
        x = scope.field.make_variable(name)
        inner = [a for a in fact.term.all_atoms if any(x.atom in z.atoms for z in a.arguments)]
        bounds = [other for other in context if name in other.term.variables]
        is_periodic = all(a.kind in ("sin", "cos") and a.argument == x for a in inner)
        is_free = len(bounds) < 2 and all(other.term.variables == {name} for other in bounds)
        if not (inner and is_periodic and is_free) or x.atom in fact.term.atoms:
            continue
        period = scope.normalizer.pi * 2 * math.lcm(*(atom.order for atom in inner))
        others = tuple(other for other in context if other not in bounds)
        if lemma := prove((*others, Fact(x, ">="), Fact(period - x, ">")), fact):
            turns = x / period
            floor = scope.normalizer.floor(turns)
            instance = {"values": [(x, x - period * floor)], "lemma": lemma}
            premises = _cite_floor_bounds(context, turns, floor, oracle)
            return complete_lemma(Lemma(context, fact, "instantiate", instance, premises), oracle)
    return None


def _cite_floor_bounds(
    context: tuple[Fact, ...], z: Term, floor: Term, oracle: Oracle
) -> tuple[Lemma, ...]:
    arguments = {"name": "floor bound", "values": {"x": z}}
    bounds = Fact(z - floor, ">="), Fact(floor + 1 - z, ">")
    return tuple(complete_lemma(Lemma(context, x, "theorem", arguments), oracle) for x in bounds)

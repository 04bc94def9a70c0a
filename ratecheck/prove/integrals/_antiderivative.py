"""Antiderivatives of terms, by an ansatz with undetermined coefficients. Nothing here is trusted.

It is the parallel Risch method (Bronstein, Symbolic Integration I, chapter 10), except that the
monomials of the ansatz grow by differentiation instead of filling a box of degrees.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from ratecheck.certificates.terms import Atom, NotApplicableError, Term, differentiate_term
from ratecheck.prove.integrals._context import TermContext

_MAX_ROUNDS = 5
_MAX_CANDIDATES = 90
_PRIMITIVE_KINDS = ("log", "atan", "erfc")


def split_monomials(term: Term, name: str) -> dict[Term, Term]:
    """The numerator as monomials in the atoms that depend on `name`, with their coefficients."""
    groups: dict[tuple[tuple[Atom, int], ...], list[tuple[fmpq, list[tuple[Atom, int]]]]] = {}
    for number, powers in term.monomials:
        key = tuple(pair for pair in powers if name in pair[0].variables)
        groups.setdefault(key, []).append((number, [pair for pair in powers if pair not in key]))
    build = term.field.make_polynomial
    return {build([(fmpq(1), list(key))]): build(parts) for key, parts in groups.items()}


def get_polynomial_coefficients(term: Term, x: Term) -> list[Term] | None:
    """The coefficients from the constant one up, if the term is a polynomial in the variable x."""
    [atom] = x.atoms
    if set(term.get_atoms_in(atom.name)) - {atom} or atom.name in term.denominator.variables:
        return None
    return [part / term.denominator for part in term.get_coefficients(atom)]


def find_antiderivative(context: TermContext, integrand: Term, x: Term) -> Term | None:
    """A term whose derivative in the variable x is the integrand."""
    name = x.atoms[0].name
    if name not in integrand.variables:
        return integrand * x
    kernels, degree, denominator = _decompose_term(integrand, x)
    kernels |= dict.fromkeys([x**0])
    for atom in integrand.get_atoms_in(name):
        if atom.kind in _PRIMITIVE_KINDS:
            kernels |= dict.fromkeys(
                [kernel * atom.term for kernel in kernels if atom in kernel.atoms]
            )
    for _ in range(_MAX_ROUNDS):
        candidates = [k * x**power / denominator for k in kernels for power in range(degree + 2)]
        candidates += _list_primitives(context, integrand, x)
        if len(candidates) > _MAX_CANDIDATES:
            break
        slopes = {candidate: differentiate_term(candidate, name) for candidate in candidates}
        slopes |= _iterate_special_functions(context, integrand, kernels, x)
        if (weights := _solve_combination(list(slopes.values()), integrand, name)) is not None:
            return sum((z * weights[i] for i, z in enumerate(slopes) if i in weights), x * 0)
        derived = [k for z in kernels for k in _decompose_term(differentiate_term(z, name), x)[0]]
        if all(kernel in kernels for kernel in derived):
            break
        kernels |= dict.fromkeys(derived)
        # Integration by parts of a multiple of erfc raises the degree once more.
        degree += any(atom.kind == "erfc" for atom in integrand.atoms) and len(kernels) < 6
    return None


def _decompose_term(term: Term, x: Term) -> tuple[dict[Term, None], int, Term]:
    """Its monomials without powers of x, its degree in x, and an antiderivative's denominator."""
    [atom], one = x.atoms, x**0
    name, monomial, denominator = atom.name, one, one
    for factor, power in term.denominator.factors[1]:
        if factor.atom and factor != x and name in factor.variables:
            monomial *= factor**power
        elif name in factor.variables:
            denominator *= factor ** (power - 1)
    kernels: dict[Term, None] = {}
    degree = len(denominator.get_coefficients(atom)) - 1
    for part in (*split_monomials(term, name), *split_monomials(denominator * monomial, name)):
        power = len(part.get_coefficients(atom)) - 1
        kernels[part / x**power / monomial], degree = None, max(degree, power)
    return kernels, degree, denominator


def _list_primitives(context: TermContext, integrand: Term, x: Term) -> list[Term]:
    """The logarithms and arctangents that may occur."""
    name = x.atoms[0].name
    slopes = (differentiate_term(atom.term, name) for atom in integrand.get_atoms_in(name))
    denominators = (part.denominator.factors[1] for part in (integrand, *slopes))
    factors = dict.fromkeys(z for part in denominators for z, _ in part if name in z.variables)
    roots = [x for x in integrand.get_atoms_in(name) if x.kind == "root" and x.order == 2]
    candidates: list[Term] = []
    for factor in factors:
        with suppress(NotApplicableError):
            candidates += _iterate_primitives(context, factor, x)
    for pole in (None, *factors) if roots else ():
        with suppress(NotApplicableError):
            radical = math.prod((root.term for root in roots), start=x**0)
            candidates += _iterate_radical_primitives(context, radical, pole, x)
    return candidates


def _iterate_special_functions(
    context: TermContext, integrand: Term, kernels: Iterable[Term], x: Term
) -> Iterator[tuple[Term, Term]]:
    """Error functions and exponential integrals, each with its derivative.

    That is written in the kernel, as the normal form may split an exponential in another way.
    """
    name, normalizer = x.atoms[0].name, context.normalizer
    for kernel in kernels:
        match get_polynomial_coefficients(differentiate_term(kernel, name) / kernel, x):
            case [constant, slope] if context.get_sign(slope) < 0:
                scale = normalizer.sqrt(-slope / 2)
                argument = scale * (x + constant / slope)
                height = normalizer.exp(normalizer.log(kernel) + argument**2)
                slope = kernel * scale * -2 / normalizer.sqrt(normalizer.pi)
                yield normalizer.erfc(argument) * height, slope
            case [rate] if x.atoms[0] in integrand.denominator.atoms and not rate.is_zero:
                yield normalizer.apply("Ei", rate * x), normalizer.exp(rate * x) / x


def _iterate_primitives(context: TermContext, factor: Term, x: Term) -> Iterator[Term]:
    """Transcendental terms whose derivatives have this irreducible factor as denominator."""
    normalizer, name = context.normalizer, x.atoms[0].name
    atoms = factor.get_atoms_in(name)
    yield normalizer.log(factor)
    if len(atoms) != 1:
        return
    [atom] = atoms
    match factor.get_coefficients(atom):
        case [a, b] if atom.kind in ("sin", "cos"):
            cosine, sine = normalizer.cos_sin(atom.argument / atom.order)
            other = sine if atom.kind == "cos" else cosine
            if a.is_zero:
                yield normalizer.log(other + 1)
            else:
                # The continuous antiderivative of 1/(a + b*cos(z)) combines these two.
                radical = normalizer.sqrt(a * a - b * b) * context.get_sign(a)
                yield from (x, normalizer.atan(b * other / (factor + radical)))
        case [c, b, a] if sign := context.get_sign(discriminant := b * b - a * c * 4):
            slope, radical = a * atom.term * 2 + b, normalizer.sqrt(discriminant * sign)
            yield normalizer.log(slope + radical) if sign > 0 else normalizer.atan(slope / radical)


def _iterate_radical_primitives(
    context: TermContext, radical: Term, pole: Term | None, x: Term
) -> Iterator[Term]:
    """Multiples of the antiderivative of 1/(pole*radical), for the root of a quadratic in x."""
    normalizer = context.normalizer
    linear = [x**0, x * 0] if pole is None else get_polynomial_coefficients(pole, x)
    match get_polynomial_coefficients(radical**2, x), linear:
        case [c, b, a], [p, q]:
            # The homogeneous quadratic at the pole, and its polar form.
            value = a * p * p - b * p * q + c * q * q
            polar = (a * x * 2 + b) * p - (b * x + c * 2) * q
            if sign := context.get_sign(value):
                height = normalizer.sqrt(value * sign) * radical * 2
                yield (
                    normalizer.log(polar + height) if sign > 0 else normalizer.atan(polar / height)
                )


def _solve_combination(vectors: Sequence[Term], target: Term, name: str) -> dict[int, Term] | None:
    """Weights that do not depend on `name` and combine the vectors to the target, by index."""
    rows: dict[Term, dict[int, Term]] = {}
    for index, column in enumerate(_clear_denominators([*vectors, target], name)):
        for monomial, coefficient in split_monomials(column, name).items():
            rows.setdefault(monomial, {})[index] = coefficient / column.denominator
    remaining, pivots = list(rows.values()), []
    for index in range(len(vectors)):
        if pivot := min((row for row in remaining if index in row), key=len, default=None):
            remaining = [
                _eliminate_entry(row, pivot, index) for row in remaining if row is not pivot
            ]
            pivots.append((index, pivot))
    if any(remaining):
        return None
    weights: dict[int, Term] = {}
    for index, row in reversed(pivots):
        known = (row[other] * weight for other, weight in weights.items() if other in row)
        if not (rest := row.get(len(vectors), target * 0) - sum(known, target * 0)).is_zero:
            weights[index] = rest / row[index]
    return weights


def _eliminate_entry(row: dict[int, Term], pivot: dict[int, Term], index: int) -> dict[int, Term]:
    if index not in row:
        return row
    factor = row[index] / pivot[index]
    changed = {k: row[k] - z * factor if k in row else -z * factor for k, z in pivot.items()}
    return {k: z for k, z in (row | changed).items() if not z.is_zero}


def _clear_denominators(terms: Sequence[Term], name: str) -> list[Term]:
    """The terms times one factor, so that no denominator depends on `name`."""
    field = terms[0].field
    factorizations = [
        {z: k for z, k in term.denominator.factors[1] if name in z.variables} for term in terms
    ]
    common: dict[Term, int] = {}
    for factors in factorizations:
        common |= {z: max(k, common.get(z, 0)) for z, k in factors.items()}
    # A sum gives related atoms, such as exp(x) and exp(x/2), one order; `marker` keeps them.
    related = (atom.term for term in terms for atom in term.get_atoms_in(name))
    marker = field.make_variable("#marker")
    orders = marker * sum(dict.fromkeys(related), marker)
    cleared = []
    for term, own in zip(terms, factorizations, strict=True):
        constant = term.denominator / math.prod((z**k for z, k in own.items()), start=marker**0)
        cofactors = (z ** (k - own.get(z, 0)) for z, k in common.items())
        product = math.prod(cofactors, start=term.numerator)
        cleared.append((product + orders).get_coefficients(marker.atoms[0])[0] / constant)
    return cleared

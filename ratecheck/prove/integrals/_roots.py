"""Candidates for the zeros of a term, and the branches of a piecewise tree. Nothing is trusted."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from ratecheck.certificates.terms import Atom, NotApplicableError, Term
from ratecheck.expressions import Expression
from ratecheck.prove.integrals._antiderivative import split_monomials
from ratecheck.prove.integrals._context import TermContext


def find_nonsmooth_node(tree: Expression, name: str) -> Expression | None:
    """An innermost abs, min or max that depends on the variable."""
    nodes = (x for x in tree.walk(enter_binders=False) if name in x.variables)
    return next((node for node in nodes if node.head in ("abs", "min", "max")), None)


def get_branches(nonsmooth: Expression) -> tuple[Expression, Expression, Expression]:
    """A switch, the kink's value where the switch is nonnegative, and its value elsewhere."""
    if nonsmooth.head == "abs":
        [argument] = nonsmooth.arguments
        return argument, argument, -argument
    first, second, *others = nonsmooth.arguments
    switch = first - second if nonsmooth.head == "max" else second - first
    positive, negative = (
        nonsmooth.with_arguments(x, *others) if others else x for x in (first, second)
    )
    return switch, positive, negative


def find_roots(context: TermContext, term: Term, name: str) -> list[Term]:
    """Closed forms for zeros in the variable. Some may be undefined or spurious."""
    roots: list[Term] = []
    for factor, power in term.factors[1]:
        if power > 0 and name in factor.variables:
            with suppress(NotApplicableError):
                roots += _iterate_factor_roots(context, factor, name)
    return list(dict.fromkeys(roots))


def _iterate_factor_roots(context: TermContext, factor: Term, name: str) -> Iterator[Term]:
    normalizer, atoms = context.normalizer, factor.get_atoms_in(name)
    monomials = split_monomials(factor, name)
    if len(atoms) == 1:
        for value in _solve_polynomial(context, factor.get_coefficients(atoms[0])):
            with suppress(NotApplicableError):
                yield from _invert_atom(context, atoms[0], value, name)
    elif {x.kind for x in atoms} == {"sin", "cos"} and monomials.keys() == {x.term for x in atoms}:
        cosine, sine = sorted(atoms, key=lambda atom: atom.kind)
        angle = normalizer.atan(-monomials[cosine.term] / monomials[sine.term])
        for turn in (0, 1, -1):
            equation = sine.argument / sine.order - angle - normalizer.pi * turn
            yield from find_roots(context, equation, name)
    elif root := next((atom for atom in atoms if atom.kind == "root"), None):
        if len(coefficients := factor.get_coefficients(root)) == 2:
            value = -coefficients[0] / coefficients[1]
            yield from find_roots(context, value**root.order - root.argument, name)
    elif all(atom.kind == "log" for atom in atoms) and atoms[0].term in monomials:
        exponential = normalizer.exp(factor / monomials[atoms[0].term])
        if all(x.kind == "variable" for x in exponential.get_atoms_in(name)):
            yield from find_roots(context, exponential - 1, name)
    elif len(monomials) == 2 and any(atom.kind == "exp" for atom in atoms):
        (first, a), (second, b) = monomials.items()
        equation = normalizer.log(first / second) - normalizer.log(-b / a)
        yield from find_roots(context, equation, name)


def _solve_polynomial(context: TermContext, coefficients: list[Term]) -> list[Term]:
    """The real roots of a linear or quadratic polynomial, or of a binomial."""
    first, *middle, last = coefficients
    if all(coefficient.is_zero for coefficient in middle):
        exponent = first.field.make_term(fmpq(1, len(middle) + 1))
        if first.is_zero or not middle:
            return [-first / last]
        if len(middle) % 2 == 0 and context.get_sign(first / last) > 0:
            return [-context.normalizer.power(first / last, exponent)]
        root = context.normalizer.power(-first / last, exponent)
        return [root, -root] if len(middle) % 2 else [root]
    if len(middle) > 1:
        return []
    radical = context.normalizer.sqrt(middle[0] ** 2 - first * last * 4)
    return [(radical * sign - middle[0]) / (last * 2) for sign in (1, -1)]


def _invert_atom(context: TermContext, atom: Atom, value: Term, name: str) -> Iterator[Term]:
    normalizer, arguments = context.normalizer, []
    match atom.kind:
        case "variable":
            yield value
        case "exp" if context.get_sign(value) >= 0:
            arguments = [normalizer.log(value) * atom.order]
        case "log":
            arguments = [normalizer.exp(value)]
        case "root":
            arguments = [value**atom.order]
        case "sin" | "cos":
            angle, pi = normalizer.asin(value), normalizer.pi
            shift = pi / 2 * int(atom.kind == "cos")
            pairs = itertools.product((angle, pi - angle), (0, 2, -2))
            arguments = [(z + pi * turns - shift) * atom.order for z, turns in pairs]
    for argument in arguments:
        yield from find_roots(context, atom.argument - argument, name)

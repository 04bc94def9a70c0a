"""Derivatives of terms. They hold wherever each atom that depends on the variable is analytic."""

from ratecheck.certificates.terms._normalizer import Normalizer
from ratecheck.certificates.terms._term import Atom, NotApplicableError, Term


def differentiate_term(term: Term, name: str) -> Term:
    """The partial derivative in the named variable."""
    cache, key = term.field.cache, ("differentiate_term", term, name)
    if key not in cache:
        slope = _differentiate_polynomial(term.numerator, name)
        if not term.is_polynomial:
            correction = term * _differentiate_polynomial(term.denominator, name)
            slope = (slope - correction) / term.denominator
        cache[key] = slope
    derivative: Term = cache[key]
    return derivative


def _differentiate_polynomial(polynomial: Term, name: str) -> Term:
    total = polynomial.field.make_term(0)
    for atom in polynomial.get_atoms_in(name):
        partial = polynomial.with_polynomial(
            polynomial.num.derivative(polynomial.atoms.index(atom))
        )
        if atom.kind != "variable":
            partial *= _differentiate_atom(atom) * differentiate_term(atom.argument, name)
        total += partial
    return total


def _differentiate_atom(atom: Atom) -> Term:
    """The derivative of an atom in its own argument."""
    z, field, order = atom.argument, atom.field, atom.order
    normalizer = Normalizer(field, lambda term, _: int(term == normalizer.pi), lambda _: False)
    match atom.kind:
        case "log":
            return z**-1
        case "exp":
            return atom.term / order
        case "root":
            return atom.term / (z * order)
        case "sin":
            return field.make_atom("cos", z, order=order).term / order
        case "cos":
            return -field.make_atom("sin", z, order=order).term / order
        case "atan":
            return (z * z + 1) ** -1
        case "erfc":
            return normalizer.exp(-z * z) * -2 / normalizer.sqrt(normalizer.pi)
        case "Ei":
            return normalizer.exp(z) / z
        case "loggamma" | "polygamma":
            return field.make_atom(
                "polygamma", z, order=(order + 1) * (atom.kind == "polygamma")
            ).term
    raise NotApplicableError(f"no derivative of {atom.kind} is known")

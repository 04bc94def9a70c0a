"""From trees to terms and back, and from term to term by substitution."""

import functools
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from ratecheck.certificates.terms._normalizer import Normalizer
from ratecheck.certificates.terms._term import (
    Atom,
    Monomial,
    NotApplicableError,
    Term,
    memoize_in_field,
)
from ratecheck.expressions import (
    ARITHMETIC,
    Expression,
    call,
    canonicalize,
    expand_definition,
    get_function,
    number,
    variable,
)

type Guard = Callable[[Atom | None, Sequence[Term]], None]
"""Called with an atom and its new arguments, or with None and a new denominator."""

ARGUMENT_COUNTS = {
    **dict.fromkeys(["variable", "constant"], 0),
    **dict.fromkeys(["exp", "log", "root", "sin", "cos", "atan", "asin", "erfc", "abs"], 1),
    **dict.fromkeys(["floor", "gamma", "loggamma", "polygamma", "zeta", "Ei"], 1),
    **dict.fromkeys(["power", "binomial", "xlogy"], 2),
}
"""The kinds of atom."""

_ONE = number(1)


def is_elementary(node: Expression) -> bool:
    """Whether the node is a scalar leaf, or a scalar function of scalars. Others are opaque."""
    if node.head in ("number", "constant", "variable"):
        return not node.arguments
    is_scalar = all(argument.is_scalar for argument in node.arguments)
    return is_scalar and (node.head in ARITHMETIC or get_function(node) is not None)


def get_opaque_name(node: Expression) -> str:
    """The variable that stands for an opaque scalar, such as a sum or a trace, in a term."""
    return str(canonicalize(node))


def translate(
    expression: Expression, normalizer: Normalizer, values: Mapping[str, Term] | None = None
) -> Term:
    """A term that is defined and equal to the tree wherever the tree is defined."""
    return _Translation(normalizer, values or {}).visit(expression)


class _Translation:
    """A class, since recursive closures would leave each intermediate term to the collector."""

    def __init__(self, normalizer: Normalizer, values: Mapping[str, Term]) -> None:
        self._normalizer, self._values = normalizer, values
        self._visited: dict[Expression, Term] = {}
        self._opaque: dict[str, Expression] = {}

    def visit(self, node: Expression) -> Term:
        if node not in self._visited:
            self._visited[node] = self._build_term(expand_definition(node))
        return self._visited[node]

    def _build_term(self, node: Expression) -> Term:
        field = self._normalizer.field
        if not node.is_scalar or node.is_asymptotic or node.head == "infinity":
            raise NotApplicableError(f"{node!s:.60} is not a real number")
        if not is_elementary(node):
            name, meaning = get_opaque_name(node), canonicalize(node)
            if self._opaque.setdefault(name, meaning) is not meaning:
                raise NotApplicableError(f"{name:.60} has two meanings")
            return field.make_variable(name)
        if node.rational is not None:
            return field.make_term(node.rational)
        if node.head == "variable":
            return self._values.get(node.name) or field.make_variable(node.name)
        if node.head == "constant" and node.name == "e":
            return self.visit(call("exp", 1))
        if node.head == "constant":
            return field.make_atom("constant", name=node.name).term
        return _apply_head(self._normalizer, node.head, [self.visit(x) for x in node.arguments])


def _apply_head(normalizer: Normalizer, head: str, arguments: list[Term]) -> Term:
    first, last = arguments[0], arguments[-1]
    match head:
        case "+" | "-":
            return first + last if head == "+" else first - last
        case "*" | "/":
            return first * last if head == "*" else first / last
        case "negate":
            return -first
        case "min" | "max":
            sign = 1 if head == "max" else -1
            return functools.reduce(
                lambda a, b: (a + b + normalizer.abs(a - b) * sign) / 2, arguments
            )
        case "polygamma":
            if first.rational is None or first.rational.q != 1:
                raise NotApplicableError("the order of polygamma must be an integer")
            return normalizer.apply(head, last, order=int(first.rational))
    return normalizer.apply("power" if head == "^" else head, *arguments)


def substitute_atoms(
    term: Term, values: Mapping[Atom, Term], normalizer: Normalizer, guard: Guard | None = None
) -> Term:
    """The term with atoms replaced at any depth. With no `values`, each is normalized anew."""
    if values and values.keys().isdisjoint(term.all_atoms) and not guard:
        return term
    return _Substitution(values, normalizer, guard).visit_term(term)


class _Substitution:
    def __init__(
        self, values: Mapping[Atom, Term], normalizer: Normalizer, guard: Guard | None
    ) -> None:
        self._values, self._normalizer, self._guard = values, normalizer, guard
        self._images = dict(values)

    def visit_term(self, term: Term) -> Term:
        if term.is_polynomial:
            return self._visit_polynomial(term)
        denominator = self._visit_polynomial(term.denominator)
        if self._guard:
            self._guard(None, [denominator])
        return self._visit_polynomial(term.numerator) / denominator

    def _visit_polynomial(self, polynomial: Term) -> Term:
        return _compose_polynomial(polynomial, *map(self._visit_atom, polynomial.atoms))

    def _visit_atom(self, atom: Atom) -> Term:
        if atom not in self._images and any(map(self._is_affected, atom.arguments)):
            arguments = [self.visit_term(argument) for argument in atom.arguments]
            if self._guard:
                self._guard(atom, arguments)
            self._images[atom] = self._normalizer.apply(atom.kind, *arguments, order=atom.order)
        return self._images.setdefault(atom, atom.term)

    def _is_affected(self, term: Term) -> bool:
        return not (self._values and self._values.keys().isdisjoint(term.all_atoms))


@memoize_in_field
def _compose_polynomial(polynomial: Term, *parts: Term) -> Term:
    """The polynomial with each of its atoms replaced by the part of the same index."""
    images = dict(zip(polynomial.atoms, parts, strict=True))
    changed = [atom for atom, part in images.items() if part != atom.term]
    if not changed or polynomial.atom:
        return parts[0] if changed else polynomial
    if composed := polynomial.field.compose_linear(polynomial, parts):
        return composed
    total = polynomial.field.make_term(0)
    for coefficient in reversed(polynomial.get_coefficients(changed[0])):
        value = _compose_polynomial(coefficient, *(images[atom] for atom in coefficient.atoms))
        total = total * images[changed[0]] + value
    return total


def build_call(atom: Atom, arguments: Sequence[Expression]) -> Expression:
    """The atom's function, applied to trees."""
    match atom.kind:
        case "variable" | "constant":
            return Expression(atom.kind, (), atom.name)
        case "root":
            return (
                call("sqrt", *arguments)
                if atom.order == 2
                else arguments[0] ** Fraction(1, atom.order)
            )
        case "polygamma":
            return call("polygamma", atom.order, *arguments)
        case "exp" | "sin" | "cos" if atom.order > 1:
            return call(atom.kind, arguments[0] / atom.order)
    return call("^" if atom.kind == "power" else atom.kind, *arguments)


def build_expression(term: Term) -> Expression:
    """The term as a tree in Horner's form, which encloses well. Opaque scalars stay variables."""
    if (key := ("build_expression", term)) not in term.field.cache:
        trees = {a: build_call(a, [build_expression(z) for z in a.arguments]) for a in term.atoms}
        tree = _build_horner_form(term.monomials, trees)
        is_quotient = not term.is_polynomial
        term.field.cache[key] = tree / build_expression(term.denominator) if is_quotient else tree
    expression: Expression = term.field.cache[key]
    return expression


def _build_horner_form(monomials: list[Monomial], trees: Mapping[Atom, Expression]) -> Expression:
    """The monomials are in lexicographic order, so those with the leading atom come first."""
    if not (monomials and monomials[0][1]):
        value = monomials[0][0] if monomials else 0
        return number(Fraction(int(value.numerator), int(value.denominator)))
    atom = monomials[0][1][0][0]
    leading = [(n, powers) for n, powers in monomials if powers and powers[0][0] is atom]
    least = leading[-1][1][0][1]
    lowered = [(n, [(atom, k - least)] * (k > least) + rest) for n, [(_, k), *rest] in leading]
    power, factor = (
        trees[atom] ** least if least > 1 else trees[atom],
        _build_horner_form(lowered, trees),
    )
    product = power if factor is _ONE else power * factor
    remaining = monomials[len(leading) :]
    return product + _build_horner_form(remaining, trees) if remaining else product


@functools.cache
def get_placeholders(count: int) -> Sequence[Expression]:
    """Variables that stand for the arguments of an atom."""
    return [variable(f"z{index}") for index in range(count)]

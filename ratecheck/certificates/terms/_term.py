"""Terms: quotients of polynomials over the rationals, whose unknowns are atoms.

An atom is a variable, a constant, or a function of terms. A term is *defined* at a point if its
atoms are and its denominator is not 0. Arithmetic on defined terms gives a defined term with the
right value. Only true relations among atoms are applied, so a term that reduces to 0 is 0.
"""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, cast
from weakref import WeakValueDictionary

from flint import fmpq, fmpq_mpoly_ctx

from ratecheck.runtime.budget import Budget

type Polynomial = Any
type Atoms = tuple[Atom, ...]
type Monomial = tuple[fmpq, list[tuple[Atom, int]]]
type Operand = Term | int | fmpq | Fraction

MAX_MONOMIALS = 4000
MAX_DEGREE = 400
MAX_BITS = 100_000
MAX_DEPTH = 40
_MAX_INTERNED_MONOMIALS = 32
_MAX_INTERNED_LENGTH = 2000
_MAX_MEMOIZED_RESULTS = 100_000
_MEMOIZED_WORK = 0.5
# Atoms of one family may be tied by a relation, if they have the same argument.
_FAMILIES = {"exp": "exp", "root": "root", "sin": "angle", "cos": "angle"}


class NotApplicableError(Exception):
    """An operation, a rule or a tactic does not apply here."""


@functools.cache
def _get_ring(size: int) -> Any:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


@functools.cache
def _get_one(size: int) -> Polynomial:
    return _get_ring(size).constant(1)


@dataclass(frozen=True, eq=False)
class Atom:
    """The function `kind` of `arguments`; a variable or a constant has a `name` instead.

    With q = `order`: exp, sin and cos are taken at argument/q, a root is the q-th root of a
    polynomial, and polygamma is the q-th.
    """

    field: Field
    kind: str
    arguments: tuple[Term, ...]
    order: int
    name: str

    @cached_property
    def term(self) -> Term:
        ring = _get_ring(1)
        return self.field.intern((self,), ring.gen(0), ring.constant(1))

    @property
    def argument(self) -> Term:
        return self.arguments[0]

    @cached_property
    def variables(self) -> frozenset[str]:
        own = [self.name] if self.kind == "variable" else []
        return frozenset(own).union(*(argument.variables for argument in self.arguments))

    @cached_property
    def rank(self) -> tuple[int, bool, str, str, int, Any]:
        """A structural order, in which an atom follows those in its argument, and cos sin."""
        depth = max((atom.rank[0] for z in self.arguments for atom in z.atoms), default=0)
        keys = [([atom.rank for atom in z.atoms], z.key[1:]) for z in self.arguments]
        return depth + bool(keys), self.kind == "cos", self.kind, self.name, self.order, keys


def memoize_in_field[F: Callable[..., Any]](function: F) -> F:
    """Memoize a pure function whose first argument is a term. Most calls in a proof are repeats."""

    @functools.wraps(function)
    def call_memoized(term: Term, *arguments: Any) -> Any:
        if type(term) is _LargeTerm or _LargeTerm in map(type, arguments):
            return function(term, *arguments)
        results, key = term.field.memo_table, (function, term, *arguments)
        if (result := results.get(key)) is not None:
            term.field.budget.spend(_MEMOIZED_WORK)
            return result
        result = function(term, *arguments)
        if type(result) is not _LargeTerm:
            if len(results) >= _MAX_MEMOIZED_RESULTS:
                results.clear()
            results[key] = result
        return result

    return cast(F, call_memoized)


class Term:
    """`num / den` in lowest terms, in a ring whose unknowns are `atoms`, the outermost first.

    Only `Field.intern` makes one. Equal terms are then one object, unless they are large.
    """

    def __init__(self, field: Field, atoms: Atoms, num: Polynomial, den: Polynomial) -> None:
        self.field, self.atoms, self.num, self.den = field, atoms, num, den
        self.is_polynomial: bool = den.is_one()
        self.rational: fmpq | None = None if atoms else num.leading_coefficient()
        self.is_zero: bool = num.is_zero()
        self.size: int = len(num) + len(den) - 1
        self._projections: dict[Atoms, list[Polynomial]] = {}

    @memoize_in_field
    def __add__(self, other: Operand) -> Term:
        other = self.field.make_term(other)
        if other.is_zero or self.is_zero:
            return self if other.is_zero else other
        for shift, term in ((other.rational, self), (self.rational, other)):
            if shift:
                self.field.budget.spend(0.5)
                return self.field.intern(term.atoms, term.num + term.den * shift, term.den)
        atoms, (a, b), (c, d) = self.field.align(self, other)
        if b == d:
            return self.field.reduce(atoms, a + c, b, is_linear=self.is_polynomial)
        shared = b.gcd(d)
        return self.field.reduce(atoms, a * (d / shared) + c * (b / shared), b * (d / shared))

    def __neg__(self) -> Term:
        return self._negative

    def __sub__(self, other: Operand) -> Term:
        return self + -other

    def __rsub__(self, other: int) -> Term:
        return -self + other

    @memoize_in_field
    def __mul__(self, other: Operand) -> Term:
        other = self.field.make_term(other)
        for scale, term in ((other.rational, self), (self.rational, other)):
            if scale == 1:
                return term
            if scale == 0:
                return self.field.make_term(0)
            if scale is not None:
                return self.field.intern(term.atoms, term.num * scale, term.den)
        atoms, (a, b), (c, d) = self.field.align(self, other)
        return self.field.reduce(atoms, a * c, b * d, is_product=True)

    @memoize_in_field
    def __truediv__(self, other: Operand) -> Term:
        other = self.field.make_term(other)
        if other.rational:
            return self * (1 / other.rational)
        atoms, (a, b), (c, d) = self.field.align(self, other)
        return self.field.reduce(atoms, a * d, b * c)

    def __pow__(self, exponent: int) -> Term:
        if exponent <= 0:
            return (
                self.field.make_term(1) / self**-exponent if exponent else self.field.make_term(1)
            )
        if exponent == 1:
            return self
        numbers = [*self.num.coeffs(), *self.den.coeffs()]
        if exponent * max(number.height_bits() for number in numbers) > MAX_BITS:
            raise NotApplicableError("a power is too large to expand")
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    @cached_property
    def key(self) -> tuple[Atoms, str, str]:
        return self.atoms, str(self.num), str(self.den)

    @cached_property
    def _negative(self) -> Term:
        return self.field.intern(self.atoms, -self.num, self.den)

    @cached_property
    def monic(self) -> tuple[Term, int]:
        """The multiple with leading coefficient 1, and the sign of the factor that was removed."""
        leading = self.num.leading_coefficient()
        if leading in (1, -1):
            return self * int(leading), int(leading)
        return self / leading, 1 if leading > 0 else -1

    @property
    def atom(self) -> Atom | None:
        """The atom that the term consists of, if it is just one."""
        return self.atoms[0] if len(self.atoms) == 1 and self.atoms[0].term == self else None

    @cached_property
    def numerator(self) -> Term:
        return self if self.is_polynomial else self.with_polynomial(self.num)

    @cached_property
    def denominator(self) -> Term:
        return self.with_polynomial(self.den)

    @cached_property
    def all_atoms(self) -> Atoms:
        """The atoms at any depth, the innermost first."""
        nested = (x for atom in self.atoms for z in atom.arguments for x in z.all_atoms)
        return tuple(dict.fromkeys([*nested, *reversed(self.atoms)]))

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(atom.variables for atom in self.atoms))

    @cached_property
    def monomials(self) -> list[Monomial]:
        """The numerator as a list of coefficients, each with its powers of atoms."""
        return [
            (number, [(atom, int(k)) for atom, k in zip(self.atoms, powers, strict=True) if k])
            for powers, number in self.num.terms()
        ]

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Term, int]]]:
        """A number, and irreducible polynomials with their powers, negative in the denominator."""
        if self.rational is not None:
            return self.rational, []
        if self not in self.field.factorizations:
            self.field.budget.spend(10 + self.size)
            (a, upper), (b, lower) = self.num.factor(), self.den.factor()
            signed = [*upper, *((factor, -power) for factor, power in lower)]
            factors = [(self.with_polynomial(factor), int(power)) for factor, power in signed]
            self.field.factorizations[self] = a / b, factors
        return self.field.factorizations[self]

    def project_onto(self, atoms: Atoms) -> list[Polynomial]:
        """The numerator and the denominator in a ring with more atoms."""
        if atoms not in self._projections:
            self._projections[atoms] = _project_polynomials([self.num, self.den], self.atoms, atoms)
        return self._projections[atoms]

    def with_polynomial(self, polynomial: Polynomial) -> Term:
        """A reduced polynomial of this term's ring, as a term."""
        return self.field.compact(self.atoms, polynomial, polynomial.context().constant(1))

    def get_coefficients(self, atom: Atom) -> list[Term]:
        """The numerator as a polynomial in one atom, from the constant coefficient up."""
        if atom not in self.atoms:
            return [self.numerator]
        unknown, remaining, parts = self.num.context().gen(self.atoms.index(atom)), self.num, []
        while not remaining.is_zero():
            remaining, part = divmod(remaining, unknown)
            parts.append(self.with_polynomial(part))
        return parts

    def get_atoms_in(self, name: str) -> list[Atom]:
        """The atoms that occur directly and depend on the variable."""
        return [atom for atom in self.atoms if name in atom.variables]


class _LargeTerm(Term):
    """Its key costs more than its arithmetic, so it is computed only for a comparison."""

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, _LargeTerm) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)


class Field:
    """The atoms of related proofs, and the arithmetic that keeps their terms in normal form."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.factorizations: dict[Term, tuple[fmpq, list[tuple[Term, int]]]] = {}
        self.cache: dict[Any, Any] = {}
        """Results of pure functions of terms, by a key that starts with the function's name."""
        self.memo_table: dict[Any, Any] = {}
        """The results of `memoize_in_field`. Unlike `cache`, it is bounded."""
        self._terms: WeakValueDictionary[tuple[Atoms, str, str], Term] = WeakValueDictionary()
        self._atoms: dict[Any, Atom] = {}
        self._unions: dict[tuple[Atoms, Atoms], Atoms] = {}
        self._make_rational = functools.lru_cache(4096)(self._build_rational)

    def intern(self, atoms: Atoms, num: Polynomial, den: Polynomial) -> Term:
        """The term for a quotient that is already in normal form."""
        if len(num) + len(den) <= _MAX_INTERNED_MONOMIALS:
            key = atoms, str(num), "1" if den.is_one() else str(den)
            if len(key[1]) + len(key[2]) <= _MAX_INTERNED_LENGTH:
                if not (term := self._terms.get(key)):
                    term = self._terms[key] = Term(self, atoms, num, den)
                    term.key = key
                return term
        return _LargeTerm(self, atoms, num, den)

    def make_term(self, value: Operand) -> Term:
        if isinstance(value, Term):
            return value
        return self._make_rational(int(value.numerator), int(value.denominator))

    def _build_rational(self, numerator: int, denominator: int) -> Term:
        return self.intern((), _get_ring(0).constant(fmpq(numerator, denominator)), _get_one(0))

    def make_variable(self, name: str) -> Term:
        return self.make_atom("variable", name=name).term

    def make_atom(self, kind: str, *arguments: Term, order: int = 1, name: str = "") -> Atom:
        key = kind, arguments, order, name
        if key not in self._atoms:
            atom = Atom(self, *key)
            is_valid = order >= (kind != "polygamma") + (kind == "root") and order <= MAX_DEGREE
            if not is_valid or atom.rank[0] > MAX_DEPTH:
                raise NotApplicableError(f"{kind} is nested too deeply or has an invalid order")
            if kind == "root" and not atom.argument.is_polynomial:
                raise NotApplicableError("the argument of a root must be a polynomial")
            self._atoms[key] = atom
        return self._atoms[key]

    def make_polynomial(self, monomials: Iterable[Monomial]) -> Term:
        """The sum of the monomials."""
        listed = [(number, dict(powers)) for number, powers in monomials]
        atoms = _sort_atoms(atom for _, powers in listed for atom in powers)
        coefficients: dict[tuple[int, ...], Any] = {}
        for number, powers in listed:
            exponents = tuple(powers.get(atom, 0) for atom in atoms)
            coefficients[exponents] = coefficients.get(exponents, 0) + number
        ring = _get_ring(len(atoms))
        return self.reduce(atoms, ring.from_dict(coefficients), ring.constant(1))

    def align(self, first: Term, second: Term) -> tuple[Atoms, list[Polynomial], list[Polynomial]]:
        """The numerator and denominator of each term, in one ring."""
        self.budget.spend(first.size * second.size / 200)
        if (key := (first.atoms, second.atoms)) not in self._unions:
            self._unions[key] = _sort_atoms(first.atoms + second.atoms)
        atoms = self._unions[key]
        return atoms, first.project_onto(atoms), second.project_onto(atoms)

    def reduce(
        self,
        atoms: Atoms,
        num: Polynomial,
        den: Polynomial,
        *,
        is_linear: bool = False,
        is_product: bool = False,
    ) -> Term:
        """num/den in normal form. A sum of reduced polynomials `is_linear`.

        A product of nonzero polynomials, `is_product`, keeps every atom unless a relation applies.
        """
        size = len(num) + len(den)
        self.budget.spend(2 + size / 8)
        if size > MAX_MONOMIALS or num.total_degree() + den.total_degree() > MAX_DEGREE:
            raise NotApplicableError("the expansion is too large")
        if den.is_zero():
            raise NotApplicableError("division by zero")
        has_family = any(atom.kind in _FAMILIES for atom in atoms)
        if is_product and not has_family and den.is_one():
            return self.intern(atoms, num, den)
        if has_family and (relation := self._find_relation(atoms, num, den, is_linear)):
            related, divisor = relation
            union = _sort_atoms(atoms + related)
            [divisor] = _project_polynomials([divisor], related, union)
            num, den = (part % divisor for part in _project_polynomials([num, den], atoms, union))
            return self.reduce(union, num, den)
        if not den.is_one():
            shared = num.gcd(den) * den.leading_coefficient()
            num, den = num / shared, den / shared
        term = self.compact(atoms, num, den)
        return self._unify_orders(term) if has_family else term

    def compose_linear(self, polynomial: Term, images: Sequence[Term]) -> Term | None:
        """The polynomial at an image of each atom; None unless all are linear and it is small."""
        if not all(x.is_polynomial and x.num.total_degree() <= 1 for x in images):
            return None
        atoms = _sort_atoms(atom for image in images for atom in image.atoms)
        size_bound = math.comb(int(polynomial.num.total_degree()) + len(atoms), len(atoms))
        if not atoms or size_bound > 10 * MAX_MONOMIALS:
            return None
        self.budget.spend(polynomial.size)
        num = polynomial.num.compose(*(image.project_onto(atoms)[0] for image in images))
        return self.reduce(atoms, num, _get_one(len(atoms)))

    def compact(self, atoms: Atoms, num: Polynomial, den: Polynomial) -> Term:
        """The quotient as a term, without the atoms that do not occur."""
        degrees = (
            num.degrees() if den.is_one() else map(max, num.degrees(), den.degrees(), strict=True)
        )
        used = tuple([atom for atom, degree in zip(atoms, degrees, strict=True) if degree > 0])
        if len(used) < len(atoms):
            num, den = _project_polynomials([num, den], atoms, used)
        return self.intern(used, num, den)

    def _find_relation(
        self, atoms: Atoms, num: Polynomial, den: Polynomial, is_linear: bool
    ) -> tuple[Atoms, Polynomial] | None:
        """root^q - argument or cos² + sin² - 1 and its atoms, if it divides a monomial."""
        highest = max(num.total_degree(), den.total_degree())
        for index, atom in enumerate(() if is_linear else atoms):
            if atom.kind in ("root", "cos"):
                degree = atom.order if atom.kind == "root" else 2
                if highest >= degree and max(num.degrees()[index], den.degrees()[index]) >= degree:
                    lower = atom.argument
                    if atom.kind == "cos":
                        lower = 1 - self.make_atom("sin", lower, order=atom.order).term ** 2
                    union, (unknown, _), (value, _) = self.align(atom.term, lower)
                    return union, unknown**degree - value
        return None

    def _unify_orders(self, term: Term) -> Term:
        """Give one order q to all the atoms of a family that have the same argument."""
        orders: dict[tuple[str, Term], int] = {}
        related = [atom for atom in term.atoms if atom.kind in _FAMILIES]
        for atom in related if len(related) > 1 else ():
            key = _FAMILIES[atom.kind], atom.argument
            orders[key] = math.lcm(orders.get(key, 1), atom.order)
        for atom in related if orders else ():
            if (order := orders[_FAMILIES[atom.kind], atom.argument]) != atom.order:
                value = self._refine_atom(atom, order)
                union, parts, (polynomial, _) = self.align(term, value)
                images = list(_get_ring(len(union)).gens())
                images[union.index(atom)] = polynomial
                return self.reduce(union, *(part.compose(*images) for part in parts))
        return term

    def _refine_atom(self, atom: Atom, order: int) -> Term:
        """The atom as a polynomial in those of a higher order."""
        times = order // atom.order
        if times > MAX_DEGREE // 4:
            raise NotApplicableError("the exponents have too large a common denominator")
        if atom.kind in ("exp", "root"):
            return self.make_atom(atom.kind, atom.argument, order=order).term ** times
        unit = [self.make_atom(kind, atom.argument, order=order).term for kind in ("cos", "sin")]
        return rotate_angle(unit, unit, times - 1)[atom.kind == "sin"]


def rotate_angle(angle: list[Term], increment: list[Term], count: int) -> list[Term]:
    """The cosine and sine of angle + count * increment, from those of the two angles."""
    (cosine, sine), (c, s) = angle, increment
    for _ in range(count):
        cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    return [cosine, sine]


def _sort_atoms(atoms: Iterable[Atom]) -> Atoms:
    return tuple(sorted(set(atoms), key=lambda atom: atom.rank, reverse=True))


def _project_polynomials(
    polynomials: list[Polynomial], source: Atoms, target: Atoms
) -> list[Polynomial]:
    """The polynomials in the ring of `target`, which has each atom that occurs in them."""
    if source == target:
        return polynomials
    ring = _get_ring(len(target))
    mapping = {index: target.index(atom) for index, atom in enumerate(source) if atom in target}
    return [
        _get_one(len(target))
        if part.is_one()
        else part.project_to_context(ring, mapping)
        if source and target
        else ring.constant(part.leading_coefficient())
        for part in polynomials
    ]

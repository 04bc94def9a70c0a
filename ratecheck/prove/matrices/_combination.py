"""A polynomial inequality as a nonnegative combination of products of known relations.

This is Handelman's representation. A linear program in floats picks the products, exact linear
algebra gives their weights, and only the relations that are used are then proved.
"""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mat
lazy from scipy import optimize, sparse

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import Atom, Term
from ratecheck.expressions import Expression, call, number, substitute, variable
from ratecheck.prove.matrices._completion import prove_by_normal_form
from ratecheck.prove.tactics import Script, Search

type Powers = frozenset[tuple[Atom, int]]

_MAX_COLUMNS = 1200
_MAX_ROUNDS = 4
_MAX_ITERATIONS = 2000
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Factor:
    """`tree` compared with 0 by `sign`, which is ">", ">=", "==", or "" if nothing is known.

    It is a rearrangement of `relation`, which `establish` adds to a script's hypotheses.
    """

    tree: Expression
    sign: str
    term: Term
    relation: Expression | None = None
    establish: Callable[[Script], object] | None = None


@dataclass(frozen=True)
class Product:
    """A product of factors that is nonnegative or zero, and its value, a polynomial."""

    factors: tuple[Factor, ...]
    term: Term

    @property
    def sign(self) -> str:
        signs = {factor.sign for factor in self.factors}
        return "==" if "==" in signs else ">" if signs <= {">"} else ">="

    def multiply(self, factors: Sequence[Factor]) -> Product:
        term = functools.reduce(operator.mul, (x.term for x in factors), self.term)
        return Product((*self.factors, *factors), term)


type Combination = list[tuple[fmpq, Product]]


def get_slack(relation: Expression) -> tuple[Expression, str]:
    """A tree, and the comparison of it with 0 that is equivalent to the scalar relation."""
    left, right = relation.arguments[:: -1 if "<" in relation.head else 1]
    return left if right.rational == 0 else left - right, relation.head.replace("<", ">")


def find_combination(
    target: Term, sign: str, products: Sequence[Product], get_factor: Callable[[Atom], Factor]
) -> Combination | None:
    """Weights with which monomial multiples of the products sum to the polynomial `target`.

    Each round multiplies the products so that they cancel a monomial of the round before.
    """
    columns = _Columns(target, [x for x in products if sign != "==" or x.sign == "=="], get_factor)
    frontier = columns.list_monomials(target)
    visited = set(frontier)
    max_degree = max((sum(k for _, k in powers) for powers, _ in frontier), default=0) + 2
    for _ in range(_MAX_ROUNDS):
        if not (added := [x for request in frontier for x in columns.add_multiples(*request)]):
            break
        if weights := _solve_weights(target, sign, list(columns.products.values())):
            return weights
        requests = dict.fromkeys(
            (powers, needs_positive)
            for column in added
            for powers, is_positive in columns.list_monomials(column.term)
            for needs_positive in ((True, False) if column.sign == "==" else (not is_positive,))
            if sum(k for _, k in powers) <= max_degree
        )
        frontier = [request for request in requests if request not in visited]
        visited.update(frontier)
    return None


class _Columns:
    """The multiples of the products. An atom under a square root counts as that root squared."""

    def __init__(
        self, target: Term, products: Sequence[Product], get_factor: Callable[[Atom], Factor]
    ) -> None:
        self.products: dict[tuple[Term, str], Product] = {}
        self._budget, self._get_factor = target.field.budget, get_factor
        self._roots = {
            atom.argument.atom: atom
            for term in (target, *(x.term for x in products))
            for atom in term.atoms
            if atom.kind == "root" and atom.order == 2 and atom.argument.atom
        }
        self._pivots = [
            (Counter(dict(powers)), sign, product)
            for product in products
            for powers, is_positive in self.list_monomials(product.term)
            for sign in ((True, False) if product.sign == "==" else (is_positive,))
        ]
        self._multiples: set[tuple[int, Powers]] = set()

    def list_monomials(self, term: Term) -> list[tuple[Powers, bool]]:
        """Each monomial, and whether its coefficient is positive."""
        monomials = []
        for value, powers in term.monomials:
            counts: Counter[Atom] = Counter()
            for atom, k in powers:
                counts[self._roots.get(atom, atom)] += k * (1 + (atom in self._roots))
            monomials.append((frozenset(counts.items()), value > 0))
        return monomials

    def add_multiples(self, powers: Powers, is_positive: bool) -> Iterator[Product]:
        """The new multiples in which the monomial has a coefficient of this sign."""
        self._budget.spend(len(self._pivots) / 200)
        exponents = Counter(dict(sorted(powers, key=lambda power: power[0].rank)))
        for pivot, sign, product in self._pivots if len(self.products) < _MAX_COLUMNS else ():
            if sign != is_positive or not (pivot.keys() <= exponents.keys() and pivot <= exponents):
                continue
            quotient = exponents - pivot
            if (key := (id(product), frozenset(quotient.items()))) in self._multiples:
                continue
            self._multiples.add(key)
            odd = (self._get_factor(atom) for atom, k in quotient.items() if k % 2)
            if product.sign == "==" or all(factor.sign for factor in odd):
                column = product.multiply(list(map(self._get_factor, quotient.elements())))
                if self.products.setdefault((column.term, column.sign), column) is column:
                    yield column


def _get_coefficients(term: Term) -> dict[Powers, fmpq]:
    return {frozenset(powers): value for value, powers in term.monomials}


def _solve_weights(target: Term, sign: str, products: list[Product]) -> Combination | None:
    signed = [(k, x) for x in products for k in ((1, -1) if x.sign == "==" else (1,))]
    columns = [{m: k * value for m, value in _get_coefficients(x.term).items()} for k, x in signed]
    expected = _get_coefficients(target)
    reachable = {(m, value > 0) for column in columns for m, value in column.items()}
    if not reachable.issuperset((m, value > 0) for m, value in expected.items()):
        return None
    rows = {m: i for i, m in enumerate(dict.fromkeys(m for column in columns for m in column))}
    entries = [
        (float(x), rows[m], j) for j, column in enumerate(columns) for m, x in column.items()
    ]
    values, *indices = zip(*entries, strict=True)
    target.field.budget.spend(100 + len(entries) / 10)
    is_strict = [sign == ">" == x.sign for _, x in signed]
    matrix = sparse.csc_array((values, indices), shape=(len(rows), len(columns)))
    costs = [
        -100 if strict else 1 + len(x.factors) / 10
        for strict, (_, x) in zip(is_strict, signed, strict=True)
    ]
    right = [float(expected.get(m, 0)) for m in rows]
    solution = optimize.linprog(
        costs, A_eq=matrix, b_eq=right, method="highs-ds", options={"maxiter": _MAX_ITERATIONS}
    )
    if solution.status:
        return None
    support = [j for j, weight in enumerate(solution.x) if weight > _TOLERANCE]
    weights = _solve_exactly([columns[j] for j in support], expected)
    if weights is None or (sign == ">" and not any(is_strict[j] for j in support)):
        return None
    return [
        (weight * signed[j][0], signed[j][1]) for j, weight in zip(support, weights, strict=True)
    ]


def _solve_exactly(
    columns: list[dict[Powers, fmpq]], expected: dict[Powers, fmpq]
) -> list[fmpq] | None:
    """The positive weights of linearly independent columns."""
    augmented, count = [*columns, expected], len(columns)
    monomials = {m for column in augmented for m in column}
    reduced, rank = fmpq_mat([[x.get(m, 0) for x in augmented] for m in monomials]).rref()
    if rank != count or any(reduced[i, i] != 1 or reduced[i, count] <= 0 for i in range(count)):
        return None
    return [reduced[i, count] for i in range(count)]


def conclude_by_combination(
    script: Script, combination: Combination, divisors: Sequence[Factor]
) -> Step:
    """The goal's slack is the combination over the `divisors`. Each relation is established."""
    factors = dict.fromkeys(
        [*divisors, *(x for _, product in combination for x in product.factors)]
    )
    symbols = {factor: variable(f"s{i}") for i, factor in enumerate(factors)}
    sources = {call(x.sign, x.tree, 0): x.relation for x in factors if x.sign}

    def multiply_factors(first: Expression, others: Iterable[Factor]) -> Expression:
        return functools.reduce(operator.mul, (symbols[x] for x in others), first)

    def prove_side_condition(search: Search, goal: Goal) -> Step | None:
        if goal.conclusion in sources:
            return prove_by_normal_form(search, goal, sources[goal.conclusion])
        return search.prove_scalar(goal)

    terms = (
        multiply_factors(number(Fraction(int(w.p), int(w.q))), x.factors) for w, x in combination
    )
    total = functools.reduce(operator.add, terms) / multiply_factors(number(1), divisors)
    conclusion = call(get_slack(script.goal.conclusion)[1], total, 0)
    values = {symbol.name: factor.tree for factor, symbol in symbols.items()}
    hypotheses = [call(x.sign, symbols[x], 0) for x in factors if x.sign]
    script.apply(
        "generalize",
        prove_side_condition,
        hypotheses=hypotheses,
        conclusion=conclusion,
        values=values,
    )
    source = substitute(conclusion, values)
    return script.finish(lambda search, goal: prove_by_normal_form(search, goal, source))

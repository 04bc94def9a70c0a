"""Divide the parameters' domain into cases, until series decide a relation throughout each."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ratecheck.certificates import Lemma, Step, apply_rule
from ratecheck.certificates.goals import (
    Case,
    Method,
    RelationChecker,
    UndefinedOnPathError,
    analyze_motions,
    list_orders,
)
from ratecheck.certificates.series import (
    InsufficientOrderError,
    OscillationError,
    UndecidedSignError,
)
from ratecheck.certificates.terms import NotApplicableError, Term, is_elementary
from ratecheck.expressions import INFINITY, Expression, Problem
from ratecheck.prove.asymptotics._cells import ParameterSpace
from ratecheck.prove.asymptotics._linear import Cell, is_empty
from ratecheck.prove.asymptotics._signs import SignProver
from ratecheck.prove.tactics import Search

_LENGTHS = (1, 2, 4, 8, 16, 32)
_OSCILLATION_LENGTHS = (4, 8)
_PERIODIC_HEADS = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "floor", "ceil"})
_MAX_SPLITS = 1000
_MAX_DEPTH = 40
_MAX_MODULUS = 24
# In 24ths of the period.
_RESIDUE_PAIRS = ((6, 18), (0, 6), (0, 12), (3, 21), (1, 4))


@dataclass(frozen=True)
class Leaf:
    """The outcome in one case: `holds` is None if the relation is undecided or undefined."""

    signs: SignProver
    relation: Expression
    holds: bool | None
    checker: RelationChecker
    error: NotApplicableError | None = None

    @property
    def is_undefined(self) -> bool:
        return isinstance(self.error, UndefinedOnPathError)

    def make_step(self, premise: int | None = None) -> Step:
        """The step that closes the case, if the outcome is the expected one."""
        length, modulus, subsequences, member = self.checker.method
        optional: dict[str, Any] = {"subsequences": list(subsequences) or None, "member": member}
        optional |= {"modulus": modulus if modulus > 1 else None, "premise": premise}
        given = {name: value for name, value in optional.items() if value is not None}
        return Step("series", {"lemmas": list(self.signs.lemmas), "length": length, **given})


type LeafHandler = Callable[[Leaf], Step | None]


class CaseSearch:
    """Explores the cases of one problem. Any method may raise BudgetExceededError."""

    def __init__(self, search: Search, problem: Problem) -> None:
        self.search, self.problem = search, problem
        motions = analyze_motions(problem)
        integers = problem.domain.integers.intersection(motions.parameters)
        self.space = ParameterSpace(motions.parameters, integers, motions.hypotheses)
        self._has_integer_motion = any(x.is_integer for x in motions.by_approach.values())
        self._split_count = 0

    def enter_case(self, case: Case, cell: Cell = (), lemmas: Sequence[Lemma] = ()) -> SignProver:
        """The state in which exploration starts. `cell` gets the facts, unless it is given."""
        cell = cell or self.space.restrict_cell((), *case.facts)
        return SignProver(self.search, self.space, case, cell, lemmas)

    def explore(
        self, signs: SignProver, relation: Expression, close: LeafHandler, level: int = 0
    ) -> Step | None:
        """Call `close` on each leaf. The result is a proof of the case if each leaf gave one."""
        if step := self.exclude_case(signs, is_thorough=is_empty(signs.cell)):
            return step
        if solution := _solve_equation(signs):
            arguments = {**solution, "lemmas": list(signs.lemmas)}
            [case] = apply_rule("eliminate", signs.case, arguments, self.search.field)
            step = self.explore(self.enter_case(case, signs.cell), relation, close, level)
            return step and Step("eliminate", arguments, (step,))
        while True:
            leaf = self._expand_relation(signs, relation, _LENGTHS[level])
            if isinstance(error := leaf.error, UndecidedSignError):
                if signs.refine_sign(error.term):
                    continue
                return self._split_case(leaf, error.term, close, level)
            is_periodic = isinstance(error, OscillationError) and _is_periodic(relation)
            limit = _OSCILLATION_LENGTHS[-1] if is_periodic else _LENGTHS[-1]
            if not isinstance(error, InsufficientOrderError) or _LENGTHS[level] >= limit:
                return close(leaf)
            level += 1

    def exclude_case(self, signs: SignProver, *, is_thorough: bool = True) -> Step | None:
        """A proof that the case is empty."""
        fact = signs.find_contradiction(is_thorough=is_thorough)
        return fact and Step("empty", {"fact": fact, "lemmas": list(signs.lemmas)})

    def _split_case(self, leaf: Leaf, term: Term, close: LeafHandler, level: int) -> Step | None:
        signs = leaf.signs
        self._split_count += 1
        try:
            if not term.variables:
                raise leaf.error or NotApplicableError
            depth = len(signs.case.facts) - len(self.space.hypotheses)
            if self._split_count > _MAX_SPLITS or depth > _MAX_DEPTH:
                raise NotApplicableError("the parameters fall into too many cases")
            signs.require_defined(term := signs.choose_split(term))
            arguments = {"term": term, "lemmas": list(signs.lemmas)}
            cases = apply_rule("signs", signs.case, arguments, self.search.field)
        except NotApplicableError as error:
            return close(replace(leaf, error=error))
        steps = []
        for case in cases:
            cell = self.space.restrict_cell(signs.cell, case.facts[-1])
            subcase = self.enter_case(case, cell, signs.lemmas)
            steps.append(self.explore(subcase, leaf.relation, close, level))
        proved = tuple(filter(None, steps))
        return Step("signs", arguments, proved) if len(proved) == len(steps) else None

    def _expand_relation(self, signs: SignProver, relation: Expression, length: int) -> Leaf:
        """The plain method first, and those for oscillations if one is the obstacle."""
        plain = _run_method(signs, relation, Method(length))
        if plain.holds is not None:
            return plain
        methods = [
            Method(length, member=x) for x in (1, -1, 0) if list_orders(relation.arguments[0])
        ]
        is_oscillating = isinstance(plain.error, OscillationError) and _is_periodic(relation)
        if is_oscillating and length in _OSCILLATION_LENGTHS:
            methods += dict.fromkeys(self._list_methods(relation, length))
        for method in methods:
            leaf = _run_method(signs, relation, method)
            if method.subsequences and _is_limit(relation) and leaf.checker.has_limit:
                continue
            if leaf.holds is not None:
                return leaf
            is_plain = not method.subsequences and method.member is None
            if is_plain and (leaf.is_undefined or isinstance(leaf.error, UndecidedSignError)):
                return leaf
        return plain

    def _list_methods(self, relation: Expression, length: int) -> Iterator[Method]:
        if self._has_integer_motion:
            yield from (Method(length, modulus) for modulus in _list_moduli(relation))
        for index in range(2):
            for pair in _RESIDUE_PAIRS:
                subsequences = tuple((index, residue) for residue in pair)
                if _is_limit(relation):
                    yield Method(length, 1, subsequences)
                else:
                    yield from (Method(length, 1, (single,)) for single in subsequences)


def _run_method(signs: SignProver, relation: Expression, method: Method) -> Leaf:
    checker = signs.case.make_checker(signs.normalizer, method)
    try:
        return Leaf(signs, relation, checker.decide(relation), checker)
    except NotApplicableError as error:
        return Leaf(signs, relation, None, checker, error)


def _is_periodic(relation: Expression) -> bool:
    """Whether it may have an unknown coefficient that no longer series removes."""
    return any(
        node.head in _PERIODIC_HEADS
        or not (
            is_elementary(node) or node.is_asymptotic or node.sort != "value" or node is INFINITY
        )
        or (
            node.head == "^"
            and node.arguments[1].variables
            and (node.arguments[0].rational or 0) <= 0
        )
        for node in relation.walk()
    )


def _is_limit(relation: Expression) -> bool:
    return relation.head == "->" or any(side.head == "limit" for side in relation.arguments)


def _list_moduli(relation: Expression) -> list[int]:
    """Periods that the divisors in the relation suggest."""
    divisors = {1}
    for node in relation.walk():
        value = node.arguments[1].rational if node.head == "/" else node.rational
        if value:
            divisors.add(abs(value.numerator) if node.head == "/" else value.denominator)
    divisors.add(math.lcm(*(x for x in divisors if x <= _MAX_MODULUS)))
    return sorted({x * k for x in divisors for k in (1, 2) if 1 < x * k <= _MAX_MODULUS})


def _solve_equation(signs: SignProver) -> dict[str, Any] | None:
    """A parameter and its value, from an equation of the case that is linear in it."""
    for term, relation in signs.case.facts:
        for atom in term.atoms if relation == "==" and term.is_polynomial else ():
            constant, slope, *higher = term.get_coefficients(atom)
            is_linear = not higher and slope.rational is not None and atom.kind == "variable"
            is_known = term.variables <= set(signs.space.names)
            if is_linear and is_known and atom.name not in constant.variables:
                return {"name": atom.name, "value": -constant / slope}
    return None

"""Choose the methods for an algebraic inequality in several variables."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.prove.inequalities import LEVELS, FactProver, Level
from ratecheck.prove.polynomials._cones import (
    Groups,
    draw_points,
    is_plausible,
    prove_factors,
    prove_on_orthant,
)
from ratecheck.prove.polynomials._coordinates import (
    eliminate_variable,
    prove_in_linear_coordinates,
)
from ratecheck.prove.polynomials._goal import (
    AlgebraicGoal,
    Method,
    apply_first,
    get_roots,
    is_plain_polynomial,
    require_condition,
)
from ratecheck.prove.polynomials._homogenization import prove_by_homogenization, substitute_powers
from ratecheck.prove.polynomials._means import prove_by_means
from ratecheck.prove.polynomials._radicals import SquaringProver
lazy from ratecheck.prove.polynomials._squares import prove_by_squares

_QUICK_SIZE = 8
_QUICK_WORK = 1500
_MAX_EARLY_VARIABLES = 5
_MAX_VARIABLES = 9
_SUBDIVISION_WORK = 40_000
_SQUARES_WORK = 40_000


class PolynomialProver:
    """Adds the methods of this package to those of `fact_prover`, and remembers each outcome."""

    def __init__(self, fact_prover: FactProver) -> None:
        self._fact_prover, self._budget = fact_prover, fact_prover.field.budget
        self._lemmas: dict[tuple[tuple[Fact, ...], Fact], Lemma] = {}
        self._attempts: set[tuple[tuple[Fact, ...], Fact, Method]] = set()

    def prove(self, context: tuple[Fact, ...], fact: Fact, level: Level) -> Lemma | None:
        """With three to five real variables, algebra goes first; otherwise two rounds later."""
        if (context, fact) in self._lemmas:
            return self._lemmas[context, fact]
        count = len(fact.term.variables.union(*(x.term.variables for x in context)))
        is_early = 3 <= count <= _MAX_EARLY_VARIABLES and all(map(_is_usable, context))
        if is_early and fact.term.size <= _QUICK_SIZE and is_plain_polynomial(fact.term):
            with self._budget.limit_work(_QUICK_WORK):
                if lemma := self._fact_prover.prove(context, fact, LEVELS[0]):
                    return lemma
        stage = LEVELS.index(level) - (0 if is_early else 2) if count <= _MAX_VARIABLES else -1
        schedule = [(_prove_by_subdivision, _SUBDIVISION_WORK), (_sum_squares, _SQUARES_WORK)]
        for method, work in schedule[: max(stage + 1, 0)]:
            if lemma := self._attempt_method(context, fact, method, work):
                return self._lemmas.setdefault((context, fact), lemma)
        return self._fact_prover.prove(context, fact, level)

    def _attempt_method(
        self, context: tuple[Fact, ...], fact: Fact, method: Method, work: float
    ) -> Lemma | None:
        if (context, fact, method) not in self._attempts:
            self._attempts.add((context, fact, method))
            goal = AlgebraicGoal(tuple(filter(_is_usable, context)), fact, self._prove_condition)
            work = min(work, 0.7 * self._budget.work)
            with self._budget.limit_work(work), suppress(NotApplicableError):
                return _split_radicals(goal, method)
        return None

    def _prove_condition(self, context: tuple[Fact, ...], fact: Fact) -> Lemma | None:
        return self._fact_prover.prove(context, fact, LEVELS[0])


def _is_usable(hypothesis: Fact) -> bool:
    return hypothesis.relation != "integer" and _is_algebraic(hypothesis.term)


def _is_algebraic(term: Term) -> bool:
    return all(atom.kind in ("variable", "root") for atom in term.all_atoms)


def _split_radicals(goal: AlgebraicGoal, method: Method) -> Lemma:
    """Split each radical into the roots of its irreducible factors."""
    has_functions = any(atom.arguments for atom in goal.term.atoms)
    term = goal.substitute(goal.term, {}) if has_functions else goal.term
    require_condition(_is_algebraic(term) and term.variables, "the term is not algebraic")
    lemma = _clear_denominators(goal.with_term(term), method)
    return lemma if term == goal.term else goal.derive("rewrite", values=[], facts=[], lemma=lemma)


def _clear_denominators(goal: AlgebraicGoal, method: Method) -> Lemma:
    """Multiply the term and each hypothesis by its denominator, if that has a known sign."""

    def get_multiplier(fact: Fact) -> Term:
        sign, denominator = 1, fact.term.denominator
        for factor, power in denominator.factors[1] if fact.relation != "==" else ():
            sign *= goal.scope.get_sign(factor, False) if power % 2 else 1
        return denominator * sign if sign else denominator**0

    def clear_fact(fact: Fact) -> Fact:
        ratio = (get_multiplier(fact) / fact.term.denominator).rational
        return Fact(fact.term.numerator * ratio, fact.relation) if ratio else fact

    premises = [
        replace(goal, fact=clear_fact(x)).combine([[(x.term, 1), (get_multiplier(x), 1)]])
        for x in goal.context
        if not x.term.is_polynomial
    ]
    inner = replace(goal.with_context(map(clear_fact, goal.context)), fact=clear_fact(goal.fact))
    lemma = method(inner)
    if inner == goal:
        return lemma
    lemma = replace(goal, fact=inner.fact).derive("weaken", premises, lemmas=[lemma])
    return goal.combine([[(inner.term, 1), (get_multiplier(goal.fact), -1)]], lemma)


def _prove_by_subdivision(goal: AlgebraicGoal) -> Lemma:
    homogenize = partial(prove_by_homogenization, prove=_prove_homogeneous)
    eliminate = partial(
        eliminate_variable, prove=lambda x: _clear_denominators(x, _prove_by_subdivision)
    )
    return apply_first(goal, [partial(prove_in_linear_coordinates, prove=homogenize), eliminate])


def _prove_homogeneous(goal: AlgebraicGoal, groups: Groups) -> Lemma:
    """Hölder's inequality gives shorter proofs than squaring, where it is sharp enough."""
    require_condition(is_plausible(goal.term, groups), "the term is negative at a sample")
    methods = partial(substitute_powers, prove=_prove_homogeneous), prove_by_means, prove_on_orthant
    return apply_first(goal, (partial(method, groups=groups) for method in methods))


def _sum_squares(goal: AlgebraicGoal) -> Lemma:
    """The polynomial as it stands; or else homogenized, and without its square roots."""
    homogenize = partial(prove_by_homogenization, prove=_sum_squares_on_orthant)
    eliminate = partial(eliminate_variable, prove=lambda x: _clear_denominators(x, _sum_squares))
    methods: list[Method] = [
        prove_by_squares,
        partial(prove_in_linear_coordinates, prove=homogenize),
        eliminate,
    ]
    has_equation = any(fact.relation == "==" for fact in goal.context)
    return apply_first(goal, methods if has_equation or get_roots(goal.term) else methods[:1])


def _sum_squares_on_orthant(goal: AlgebraicGoal, groups: Groups) -> Lemma:
    variables = [variable for group in groups for variable in group]
    closed = goal.with_context(Fact(variable, ">=") for variable in variables)

    def prove_polynomial(term: Term) -> Lemma | None:
        with suppress(NotApplicableError):
            inner = closed.with_term(term, ">=")
            return prove_factors(inner, groups, lambda x: prove_by_squares(inner.with_term(x)))
        return None

    def prove_factor(term: Term) -> Lemma:
        squaring = SquaringProver(
            closed.context, draw_points(variables, [4, 300]), prove_polynomial
        )
        if not (lemma := squaring.prove(term)):
            raise NotApplicableError("no sum of squares was found")
        return lemma

    require_condition(is_plausible(goal.term, groups), "the term is negative at a sample")
    return prove_factors(goal, groups, prove_factor)

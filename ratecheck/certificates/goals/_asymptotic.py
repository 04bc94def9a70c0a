"""Rules for limits and orders: divide the parameters into cases, and expand in each case."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ratecheck.certificates._steps import Fact, Lemma
from ratecheck.certificates.goals._germs import Enclosure, UndefinedOnPathError
from ratecheck.certificates.goals._goal import Claim, Goal
from ratecheck.certificates.goals._motions import analyze_motions
from ratecheck.certificates.goals._orders import Member
from ratecheck.certificates.goals._relations import Method, RelationChecker
from ratecheck.certificates.goals._scalar import is_scalar_condition, translate_hypotheses
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import (
    Field,
    Normalizer,
    NotApplicableError,
    Term,
    substitute_atoms,
)
from ratecheck.expressions import Domain, Expression, call, get_conjuncts, get_requirements


@dataclass(frozen=True)
class Case:
    """The `relation` has the `expected` truth value, for each fixed point of the parameters.

    That is at the points of the domain where the `facts` are defined and true, where each name in
    `values` equals its term, and where the `premises` hold.
    """

    claim: Claim
    relation: Expression
    expected: bool
    facts: tuple[Fact, ...] = ()
    values: tuple[tuple[str, Term], ...] = ()
    premises: tuple[Expression, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()

    def make_scope(self, field: Field, lemmas: Sequence[Lemma]) -> Scope:
        """What the facts and the lemmas say about the parameters."""
        scope = Scope(field, self.facts)
        for lemma in lemmas:
            scope.apply(lemma)
        return scope

    def make_checker(self, parameters: Normalizer, method: Method) -> RelationChecker:
        problem = self.claim.problem
        return RelationChecker(problem, parameters, dict(self.values), self.enclosures, method)

    def require_parameters(self, term: Term) -> None:
        if not term.variables <= set(analyze_motions(self.claim.problem).parameters):
            raise NotApplicableError("a case may depend on the parameters only")


def _require_claim(claim: Claim, verdict: str) -> None:
    problem = claim.problem
    is_asymptotic = problem.approach or problem.statement.is_asymptotic
    if claim.verdict != verdict or not is_asymptotic or problem.constants != Domain():
        raise NotApplicableError(f"the claim is not that an asymptotic statement is {verdict}")


def introduce_parameters(claim: Claim, field: Field) -> list[Case]:
    """Each relation of the statement holds on the domain of the parameters."""
    _require_claim(claim, "proved")
    problem, hypotheses = claim.problem, analyze_motions(claim.problem).hypotheses
    goal = Goal((), call("==", 0, 0)).assume(*hypotheses, *_iterate_requirements(hypotheses))
    facts = translate_hypotheses(goal, field)
    premises = tuple(part for premise in problem.premises for part in get_conjuncts(premise))
    return [Case(claim, x, True, facts, (), premises) for x in get_conjuncts(problem.statement)]


def _iterate_requirements(hypotheses: Sequence[Expression]) -> Iterator[Expression]:
    """Conditions without which a comparison among the hypotheses would be undefined."""
    for part in filter(is_scalar_condition, (x for h in hypotheses for x in get_conjuncts(h))):
        for node in part.walk(enter_binders=False):
            alternatives = get_requirements(node) or ()
            yield from alternatives[0] if len(alternatives) == 1 else ()
            if node.head == "^" and node.is_scalar:
                base, exponent = node.arguments
                if Goal((), part).is_evident(call("floor", exponent) < exponent):
                    yield base >= 0


def choose_parameters(
    claim: Claim, field: Field, values: dict[str, Expression], index: int
) -> list[Case]:
    """At this point of the domain the premises hold, and the relation with this index fails."""
    _require_claim(claim, "refuted")
    problem, motions = claim.problem, analyze_motions(claim.problem)
    if values.keys() != set(motions.parameters) or any(x.variables for x in values.values()):
        raise NotApplicableError("each parameter needs a constant value")
    normalizer, relation = Scope(field).normalizer, get_conjuncts(problem.statement)[index]
    case = Case(claim, relation, False)
    germs = case.make_checker(normalizer, Method(1)).make_germs()
    case = replace(case, values=tuple((name, germs.evaluate(x)) for name, x in values.items()))
    germs = case.make_checker(normalizer, Method(1)).make_germs()
    if not all(germs.decide(x) for part in motions.hypotheses for x in get_conjuncts(part)):
        raise NotApplicableError("the values are outside the domain")
    premises = (part for premise in problem.premises for part in get_conjuncts(premise))
    return [*(replace(case, relation=part, expected=True) for part in premises), case]


def split_signs(case: Case, field: Field, term: Term, lemmas: list[Lemma]) -> list[Case]:
    """One case for each of term > 0, term < 0 and term == 0 that the lemmas leave possible."""
    case.require_parameters(term)
    scope = case.make_scope(field, lemmas)
    scope.require_defined(term)
    facts = {1: Fact(term, ">"), -1: Fact(-term, ">"), 0: Fact(term, "==")}
    signs = scope.get_signs(term)
    return [replace(case, facts=(*case.facts, x)) for sign, x in facts.items() if sign in signs]


def eliminate_parameter(
    case: Case, field: Field, name: str, value: Term, lemmas: list[Lemma]
) -> list[Case]:
    """Replace a parameter by a term that equals it."""
    x, scope = field.make_variable(name), case.make_scope(field, lemmas)
    case.require_parameters(x)
    case.require_parameters(value)
    scope.require_defined(value)
    scope.require(Fact(x - value, "=="))

    def substitute_value(term: Term) -> Term:
        return substitute_atoms(term, {x.atoms[0]: value}, scope.normalizer)

    facts = tuple(
        dict.fromkeys(Fact(substitute_value(term), relation) for term, relation in case.facts)
    )
    values = {name: value} | {key: substitute_value(term) for key, term in case.values}
    return [replace(case, facts=facts, values=tuple(values.items()))]


def exclude_case(case: Case, field: Field, fact: Fact, lemmas: list[Lemma]) -> list[Case]:
    """The case is empty: the lemmas are contradictory, or leave no sign for a fact of the case."""
    scope = case.make_scope(field, lemmas)
    if not (scope.is_contradictory or (fact in case.facts and not scope.get_signs(fact.term))):
        raise NotApplicableError("the case is not shown to be empty")
    return []


def enclose_subtree(
    case: Case, node: Expression, low: Expression, high: Expression, conditions: list[Expression]
) -> list[Goal | Case]:
    """Let the series use bounds on an opaque subtree, where the conditions eventually hold."""
    if any(part.random_variables for part in (node, low, high, *conditions)):
        raise NotApplicableError("an enclosure cannot depend on the outcome of a random variable")
    hypotheses = analyze_motions(case.claim.problem).hypotheses
    goal = Goal((), call("and", low <= node, node <= high)).assume(*hypotheses, *conditions)
    enclosure = Enclosure(node, low, high, tuple(conditions))
    return [goal, replace(case, enclosures=(*case.enclosures, enclosure))]


def expand_series(
    case: Case,
    field: Field,
    lemmas: list[Lemma],
    length: int,
    modulus: int = 1,
    subsequences: list[tuple[int, int]] | None = None,
    member: Member = None,
    premise: int | None = None,
) -> list[Case]:
    """Series give the relation its expected value, or show that the indexed premise fails."""
    method = Method(length, modulus, tuple(subsequences or ()), member)
    checker = case.make_checker(case.make_scope(field, lemmas).normalizer, method)
    if premise is None:
        if checker.decide(case.relation) != case.expected:
            raise NotApplicableError(f"the series give {case.relation!s:.60} the other truth value")
        return []
    with suppress(UndefinedOnPathError):
        if checker.decide(case.premises[premise]):
            raise NotApplicableError("the premise holds")
    return []

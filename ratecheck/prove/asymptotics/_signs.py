"""Signs of terms in one case of the parameters, with the lemmas that establish them."""

from collections.abc import Iterator, Sequence

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.goals import Case
from ratecheck.certificates.terms import Normalizer, NotApplicableError, Term
from ratecheck.prove.asymptotics._cells import (
    ParameterSpace,
    compute_sign_at,
    linearize_fact,
    linearize_term,
)
from ratecheck.prove.asymptotics._linear import Cell, find_multipliers
from ratecheck.prove.tactics import Search

_SAMPLE_COUNT = 4
_SPECULATIVE_WORK = 1500
_REQUIRED_WORK = 15_000


class SignProver:
    """Linear signs come from Farkas multipliers, and others from the prover of inequalities."""

    def __init__(
        self, search: Search, space: ParameterSpace, case: Case, cell: Cell, lemmas: Sequence[Lemma]
    ) -> None:
        self.search, self.space, self.case, self.cell = search, space, case, cell
        self.lemmas = list(lemmas)
        self.scope = case.make_scope(search.field, lemmas)
        self.normalizer = Normalizer(search.field, self.get_sign, self.scope.is_integer)
        self._attempts: dict[Term, int] = {}

    def get_sign(self, term: Term, strict: bool) -> int:
        """As `Scope.get_sign`, after a short attempt at a proof."""
        sign = self.scope.get_sign(term, strict)
        if not sign and term.variables and self.refine_sign(term, _SPECULATIVE_WORK):
            return self.scope.get_sign(term, strict)
        return sign

    def refine_sign(self, term: Term, work: int = _REQUIRED_WORK) -> bool:
        """Try to prove more about the sign of a defined term. True if a lemma was added."""
        if self._attempts.get(key := term.monic[0], 0) >= work:
            return False
        self._attempts[key], count = work, len(self.lemmas)
        factors = [factor for factor, _ in term.factors[1]]
        if len(factors) > 1 or (factors and factors[0].monic[0] != key):
            for factor in factors:
                if len(self.scope.get_signs(factor)) > 1:
                    self.refine_sign(factor, work)
        elif source := _simplify_sign(term, self.normalizer) if term.atom else None:
            self.refine_sign(source, work)
        if len(self.scope.get_signs(term)) > 1:
            self._prove_sign(term, work)
        return len(self.lemmas) > count

    def _prove_sign(self, term: Term, work: int) -> None:
        facts = self._get_related_facts(term)
        for signed in (term, -term):
            if self._add_lemma(_find_farkas_lemma(facts, Fact(signed, ">="))):
                self._add_lemma(_find_farkas_lemma(facts, Fact(signed, ">")))
        is_linear = all(
            x.relation != "integer" and linearize_term(x.term)[0].is_linear
            for x in (*facts, Fact(term, ">"))
        )
        if is_linear or len(self.scope.get_signs(term)) <= 1:
            return
        points = self.space.sample_points(self.cell, _SAMPLE_COUNT)
        observed = {compute_sign_at(term, point) or 0 for point in points}
        for fact in _list_candidates(term, observed):
            if self.scope.is_known(fact) or self._add_lemma(self._prove_fact(facts, fact, work)):
                return

    def _get_related_facts(self, term: Term) -> tuple[Fact, ...]:
        """The facts that are connected to the term by shared variables."""
        names, count = set(term.variables), -1
        while count < len(names):
            count = len(names)
            names.update(*(x.term.variables for x in self.case.facts if x.term.variables & names))
        return tuple(fact for fact in self.case.facts if fact.term.variables & names)

    def _prove_fact(self, context: tuple[Fact, ...], fact: Fact, work: int) -> Lemma | None:
        with self.search.budget.limit_work(work):
            return self.search.prove_fact(context, fact)
        return None

    def _add_lemma(self, lemma: Lemma | None) -> bool:
        if lemma:
            self.scope.apply(lemma)
            self.lemmas.append(lemma)
        return lemma is not None

    def require_defined(self, term: Term) -> None:
        """Add the lemmas that show the term to be defined. Raises NotApplicableError."""

        def prove_missing(fact: Fact, *_: object) -> Lemma | None:
            self.refine_sign(fact.term)
            return Lemma((), fact, "lookup") if self.scope.is_known(fact) else None

        self.scope.oracle = prove_missing
        try:
            self.scope.require_defined(term)
        finally:
            self.scope.oracle = None

    def find_contradiction(self, *, is_thorough: bool) -> Fact | None:
        """Add a lemma that shows the case to be empty, and return the fact that it contradicts."""
        false = Fact(self.search.field.make_term(0), ">")
        if self.scope.is_contradictory or self._add_lemma(
            _find_farkas_lemma(self.case.facts, false)
        ):
            return false
        for fact in reversed(self.case.facts[-4:] if is_thorough else ()):
            others = tuple(x for x in self._get_related_facts(fact.term) if x != fact)
            if relation := {">": ">=", ">=": ">", "==": "!=", "!=": "=="}.get(fact.relation):
                negation = Fact(-fact.term, relation)
                if self._add_lemma(self._prove_fact(others, negation, _REQUIRED_WORK)):
                    return fact
        return None

    def choose_split(self, term: Term) -> Term:
        """A simple term of undecided sign, on which the sign of this one depends."""
        moduli = (atom.argument for atom in term.all_atoms if atom.kind == "abs")
        factors = [factor for factor, _ in term.factors[1]]
        simpler = factors if factors != [term] else [_simplify_sign(term, self.normalizer)]
        for candidate in filter(None, (*moduli, *simpler)):
            if candidate.variables and len(self.scope.get_signs(candidate)) > 1:
                self.refine_sign(candidate)
                if len(self.scope.get_signs(candidate)) > 1:
                    return self.choose_split(candidate)
        return term


def _list_candidates(term: Term, observed: set[int]) -> Iterator[Fact]:
    """The facts that agree with the signs at some points, the strongest first."""
    if observed == {0}:
        yield Fact(term, "==")
    for relation, sign in ((">", 1), (">", -1), (">=", 1), (">=", -1)):
        if observed <= {sign, 0 if relation == ">=" else sign} and observed != {0}:
            yield Fact(term * sign, relation)


def _simplify_sign(term: Term, normalizer: Normalizer) -> Term | None:
    """A term with the same or the opposite sign, without the outermost logarithms or powers."""
    kinds = {atom.kind for atom in term.atoms}
    try:
        if term.atom and kinds <= {"root", "abs", "atan"}:
            return term.atom.argument
        if kinds == {"log"} and term.is_polynomial and term.num.total_degree() == 1:
            simple = (normalizer.exp(term * linearize_term(term)[1]) - 1).numerator
            return simple if all(atom.kind != "exp" for atom in simple.atoms) else None
        if kinds == {"exp"} and term.is_polynomial and term.size == 2:
            first, second = (term.field.make_polynomial([part]) for part in term.monomials)
            if term.monomials[0][0] == -term.monomials[1][0]:
                return normalizer.log(-first / second)
    except NotApplicableError:
        pass
    return None


def _find_farkas_lemma(facts: Sequence[Fact], fact: Fact) -> Lemma | None:
    """The fact's term as a nonnegative combination of the facts and a constant."""
    sources = {c: (x, scale) for x in facts for c, scale in linearize_fact(x)}
    [(constraint, scale)], field = linearize_fact(fact), fact.term.field
    negation = constraint.negate()
    if not (multipliers := find_multipliers([*sources, *[negation] * bool(negation.terms)])):
        return None
    if negation.terms and (negation not in multipliers or negation in sources):
        return None
    divisor = scale * multipliers.get(negation, 1)
    used = [(*sources[c], weight) for c, weight in multipliers.items() if c != negation]
    pairs = [(field.make_term(own * weight / divisor), x.term) for x, own, weight in used]
    rest = fact.term - sum((weight * term for weight, term in pairs), field.make_term(0))
    summands = [[(rest, 1)], *([(weight, 1), (term, 1)] for weight, term in pairs)]
    context = tuple(dict.fromkeys(x for x, _, _ in used))
    return Lemma(
        context, fact, "combine", {"summands": summands, "divisor": (field.make_term(1), 1)}
    )

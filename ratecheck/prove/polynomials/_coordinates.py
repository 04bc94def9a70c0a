"""Changes of variables that turn a domain into an orthant, or remove an equation."""

import itertools

from flint import fmpq, fmpq_mat

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.prove.polynomials._goal import (
    AlgebraicGoal,
    Method,
    is_plain_polynomial,
    require_condition,
)

_MAX_BASES = 60
_MAX_UNSIGNED = 3


def prove_in_linear_coordinates(goal: AlgebraicGoal, prove: Method) -> Lemma:
    """Take linear hypotheses as the variables, and split on a sign where there are too few."""
    variables = goal.variables
    forms = [x for x in goal.context if x.relation in (">", ">=") and is_affine(x.term)]
    rows = {form: _get_affine_coefficients(form.term, variables) for form in forms}
    rank = fmpq_mat([row[:-1] for row in rows.values()]).rank() if rows else 0
    if rank < len(variables):
        require_condition(
            len(variables) - rank <= _MAX_UNSIGNED, "too many variables have no bound"
        )
        x = next(
            x
            for x in variables
            if fmpq_mat(
                [r[:-1] for r in (*rows.values(), _get_affine_coefficients(x, variables))]
            ).rank()
            > rank
        )
        below, above = (
            prove_in_linear_coordinates(goal.with_context([*goal.context, Fact(y, ">=")]), prove)
            for y in (-x, x)
        )
        return goal.derive("split", term=x, cases=[below, above, above])
    basis, inverse = _choose_basis(rows, len(variables))
    if all(form.term.atom for form in basis):
        return prove(goal)
    new = goal.create_variables(len(variables))
    images = {
        x: sum((y * inverse[i, j] for j, y in enumerate(new)), x**0 * inverse[i, len(new)])
        for i, x in enumerate(variables)
    }
    signs = [Fact(y, form.relation) for y, form in zip(new, basis, strict=True)]
    inner = goal.with_context(signs).with_term(goal.term * 0)
    others = (x for x in goal.context if x not in basis and is_plain_polynomial(x.term))
    mapped = (Fact(inner.substitute(x.term, images), x.relation) for x in others)
    inner = inner.with_context([*signs, *(x for x in mapped if not inner.scope.is_known(x))])
    lemma = prove(inner.with_term(inner.substitute(goal.term, images)))
    return goal.instantiate(lemma, {y: form.term for y, form in zip(new, basis, strict=True)})


def is_affine(term: Term) -> bool:
    """Whether it is a polynomial of degree 1 in variables."""
    return is_plain_polynomial(term) and term.num.total_degree() == 1


def _get_affine_coefficients(term: Term, variables: list[Term]) -> list[fmpq]:
    """The coefficient of each variable, and then the constant."""
    numbers = {powers[0][0].term if powers else None: x for x, powers in term.monomials}
    return [numbers.get(variable, fmpq()) for variable in (*variables, None)]


def _choose_basis(rows: dict[Fact, list[fmpq]], size: int) -> tuple[tuple[Fact, ...], fmpq_mat]:
    """The forms that imply most of the others, and the variables as affine functions of them."""
    ordered = sorted(rows, key=lambda form: (not form.term.atom, -form.term.monic[1]))
    all_rows, candidates = fmpq_mat(list(rows.values())), []
    for basis in itertools.islice(itertools.combinations(ordered, size), 50 * _MAX_BASES):
        matrix = fmpq_mat([*(rows[form] for form in basis), [0] * size + [1]])
        if matrix.det():
            implied_count = sum(min(row) >= 0 for row in (all_rows * matrix.inv()).tolist())
            candidates.append((implied_count, basis, matrix.inv()))
            if len(candidates) == _MAX_BASES:
                break
    require_condition(candidates, "no basis of linear hypotheses was found")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def eliminate_variable(goal: AlgebraicGoal, prove: Method) -> Lemma:
    """Solve an equation for a variable in which it is linear, with a coefficient of one sign."""
    for equation, x in itertools.product(goal.context, reversed(goal.variables)):
        if equation.relation != "==" or equation.term.get_atoms_in(x.atoms[0].name) != [x.atom]:
            continue
        constant, slope, *higher = equation.term.get_coefficients(x.atoms[0])
        if not higher and goal.scope.get_sign(slope, True):
            values, others = {x: -constant / slope}, [y for y in goal.context if y != equation]
            facts = [fact for fact in others if x.variables <= fact.term.variables]
            mapped = (Fact(goal.substitute(y.term, values), y.relation) for y in others)
            inner = goal.with_context(fact for fact in mapped if fact.term.variables)
            lemma = prove(inner.with_term(goal.substitute(goal.term, values)))
            return goal.derive("rewrite", values=[*values.items()], facts=facts, lemma=lemma)
    raise NotApplicableError("no equation is linear in a variable")

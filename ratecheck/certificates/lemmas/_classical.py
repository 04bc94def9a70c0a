"""Rules that cite a classical theorem."""

import math

from flint import fmpq

from ratecheck.certificates._steps import Fact
from ratecheck.certificates.lemmas._scope import Scope
from ratecheck.certificates.terms import Normalizer, NotApplicableError, Term, is_elementary
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import get_conjuncts

_MAX_STIRLING_LENGTH = 40


def cite_theorem(scope: Scope, fact: Fact, name: str, values: dict[str, Term]) -> None:
    """An instance of a theorem of the table that is about elementary functions alone."""
    theorem = load_theorem(name)
    conclusions = get_conjuncts(theorem.conclusion)
    sides = (side for part in (*theorem.hypotheses, *conclusions) for side in part.arguments)
    is_scalar = all(is_elementary(node) for side in sides for node in side.walk())
    if theorem.premises or not is_scalar or values.keys() != theorem.variables.keys():
        raise NotApplicableError(f"{name} is not scalar, or the values do not match its variables")
    scope.require_defined(*values.values())
    scope.require_facts(scope.translate(hypothesis, values) for hypothesis in theorem.hypotheses)
    for conclusion in conclusions:
        scope.assume(scope.translate(conclusion, values))


def cite_stirling(scope: Scope, fact: Fact, argument: Term, order: int, length: int) -> None:
    """For z > 0, the remainder of Stirling's series has the sign of its next term."""
    if not 0 <= min(order, length) <= max(order, length) <= _MAX_STIRLING_LENGTH:
        raise NotApplicableError("the order or the length of Stirling's series is out of range")
    scope.require_facts([Fact(argument, ">")])
    total, sign = sum_stirling_series(scope.normalizer, argument, order, length)
    scope.assume(Fact((scope.normalizer.log_gamma(argument, order) - total) * sign, ">"))


def sum_stirling_series(
    normalizer: Normalizer, z: Term, order: int, length: int
) -> tuple[Term, int]:
    """The series of a derivative of log Γ with `length` Bernoulli terms, and its remainder's sign.

    By Binet's formula the remainder is the Laplace transform of a function of one sign (DLMF 5.9.10
    and 5.11(ii)), so the same holds for each derivative.
    """
    if order == 0:
        total = (z - fmpq(1, 2)) * normalizer.log(z) - z + normalizer.log(normalizer.pi * 2) / 2
    else:
        total = (
            normalizer.differentiate_log(z, order - 1) - normalizer.differentiate_log(z, order) / 2
        )
    for k in range(1, length + 1):
        rising = math.prod(range(2 * k - 1, 2 * k - 1 + order)) * (-1) ** order
        total += z ** (1 - 2 * k - order) * (fmpq.bernoulli(2 * k) * rising / (2 * k * (2 * k - 1)))
    return total, -1 if (length + order) % 2 else 1

"""One certificate for a chain of steps, from a certificate for each step."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ratecheck.certificates import (
    PRECISION,
    Certificate,
    InvalidCertificateError,
    Step,
    apply_rule,
    check_certificate,
    encode_proof,
)
from ratecheck.certificates.goals import Claim, Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.evaluation import use_precision
from ratecheck.expressions import Expression, Problem
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.pointwise import STANDARD_WORK
from ratecheck.prove.search import create_search, recheck_stored_proof
from ratecheck.prove.tactics import Search
from ratecheck.runtime.budget import Budget, BudgetExceededError

type ProvedStep = tuple[Certificate, Mapping[str, Expression]]
"""The certificate of a general statement, and the values of its free names in the chain."""


def certify_chain(problem: Problem, steps: Sequence[ProvedStep]) -> Certificate | None:
    """The accepted certificate that uses each step in turn, or None if they do not fit together."""
    if stored := recheck_stored_proof(problem):
        return stored.certificate
    search = create_search(Budget(STANDARD_WORK))
    search.level = LEVELS[1]
    with (
        use_precision(PRECISION),
        suppress(NotApplicableError, BudgetExceededError, InvalidCertificateError),
    ):
        [goal] = apply_rule("introduce", Claim(problem, "proved"), {}, search.field)
        certificate = encode_proof(
            problem, Step("introduce", {}, (_join_steps(search, goal, steps),))
        )
        if check_certificate(certificate).proves(problem):
            return certificate
    return None


def _join_steps(search: Search, goal: Goal, steps: Sequence[ProvedStep]) -> Step:
    if not steps:
        return search.require_all([goal])[0]
    (certificate, values), *later = steps
    arguments = {"certificate": certificate, "values": dict(values)}
    *conditions, rest = apply_rule("certificate", goal, arguments, search.field)
    premises = *search.require_all(conditions), _join_steps(search, rest, later)
    return Step("certificate", arguments, premises)

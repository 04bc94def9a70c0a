"""Rules that refute a claim."""

from ratecheck.certificates.goals._goal import Claim, Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.expressions import Domain
lazy from ratecheck.certificates._witness import check_witness


def cite_witness(claim: Claim, field: Field, witness: dict[str, str]) -> list[Goal]:
    """A point of the domain at which the statement is defined and false."""
    problem = claim.problem
    is_pointwise = not (problem.approach or problem.statement.is_asymptotic)
    if claim.verdict != "refuted" or not is_pointwise or problem.constants != Domain():
        raise NotApplicableError("a witness refutes only a plain statement about each point")
    check_witness(problem, witness, field.budget)
    return []

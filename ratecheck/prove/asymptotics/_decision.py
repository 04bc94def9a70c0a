"""The verdict on a statement about limits or orders."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flint import ctx

from ratecheck.certificates import (
    PRECISION,
    InvalidCertificateError,
    Step,
    check_certificate,
    encode_proof,
)
from ratecheck.certificates.goals import Enclosure, analyze_motions
from ratecheck.claims import Result, Verdict, all_of
from ratecheck.errors import InputError
from ratecheck.expressions import Problem, format_text, get_conjuncts
from ratecheck.prove.asymptotics._cases import Leaf
from ratecheck.prove.asymptotics._claims import ClaimSearch, Refutation, RelationProgress
from ratecheck.prove.asymptotics._formatting import Explanation
from ratecheck.prove.asymptotics._linear import format_cell
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.search import create_search
from ratecheck.prove.tactics import Search
from ratecheck.runtime.budget import Budget, BudgetExceededError

BUDGET_MESSAGE = "the expansion is stuck: the limit on work or time was reached"
_MAX_CASE_LINES = 8
# Series arithmetic takes less time for each unit of work than the other methods.
_WORK_FACTOR = 5


def create_asymptotic_search(work: float, deadline: float = math.inf) -> Search:
    """A search whose level suits the signs of coefficients."""
    search = create_search(Budget(work, deadline))
    search.level = LEVELS[1]
    return search


def decide_asymptotic(
    problem: Problem,
    work: float = 200_000,
    deadline: float = math.inf,
    enclosures: Sequence[Enclosure] = (),
) -> Result:
    """Prove or refute a limit, an order, or a relation that holds from some point on.

    The variables that do not move are parameters, and the statement is claimed for each fixed value
    of them. `enclosures` are conjectured bounds on sums or integrals. Raises InputError.
    """
    search = create_asymptotic_search(work * _WORK_FACTOR, deadline)
    claims = ClaimSearch(search, problem, enclosures)
    try:
        with ctx.workprec(PRECISION):
            try:
                step = claims.prove(is_refuting=True)
            except Refutation as refutation:
                return report_refutation(problem, refutation)
            return _report_proof(claims, step) if step else _report_undecided(claims)
    except BudgetExceededError:
        return Result(Verdict.INCONCLUSIVE, BUDGET_MESSAGE)


def certify_result(problem: Problem, step: Step, result: Result) -> Result:
    """The result with its certificate if the checker accepts that, and otherwise inconclusive."""
    certificate = encode_proof(problem, step, str(result.verdict))
    try:
        checked = check_certificate(certificate)
        if checked.verdict == result.verdict and checked.is_about(problem):
            return replace(result, certificate=certificate)
        reason = "it is about another statement"
    except InvalidCertificateError as error:
        reason = str(error)
    summary = f"the checker rejected the certificate: {reason}"
    return Result(Verdict.INCONCLUSIVE, summary, evidence={"rejected": [reason]})


def report_refutation(problem: Problem, refutation: Refutation) -> Result:
    """The verdict for a relation that fails at one exact point of the parameters."""
    explanation = Explanation(refutation.leaf)
    witness = {name: str(x) for name, x in refutation.values.items()}
    point = ", ".join(f"{name} = {x}" for name, x in witness.items())
    if explanation.limit is not None:
        witness["true_limit"] = explanation.limit
    elif problem.approach:
        witness["fails_as"] = str(problem.approach)
    summary = f"at {point}, " * bool(point) + explanation.reason
    if len(get_conjuncts(problem.statement)) > 1 and not problem.premises:
        summary = f"{format_text(refutation.leaf.relation, problem.aliases)}: {summary}"
    steps = [
        *_describe_limit_variables(problem),
        *explanation.list_notes(),
        *explanation.list_series(),
    ]
    result = Result(Verdict.REFUTED, summary, steps=steps, witness=witness or None)
    return certify_result(problem, refutation.step, result)


def _report_proof(claims: ClaimSearch, step: Step) -> Result:
    problem, space = claims.problem, claims.space
    cells = [leaf.signs.cell for leaf in claims.progress[0].proved]
    if not cells:
        raise InputError(f"the domain is empty: {problem.domain}")
    if not any(space.sample_points(cell, 1) or claims.search_points(cell) for cell in cells):
        return Result(Verdict.INCONCLUSIVE, "no point of the parameters' domain was found")
    names = (format_text(part, problem.aliases) for part in get_conjuncts(problem.statement))
    results = [_describe_proof(claims, progress.proved) for progress in claims.progress]
    result = all_of(dict(zip(names, results, strict=True))) if results[1:] else results[0]
    return certify_result(problem, step, result)


def _describe_proof(claims: ClaimSearch, leaves: Sequence[Leaf]) -> Result:
    names, steps = claims.space.names, _describe_limit_variables(claims.problem)
    suffix = f", for each fixed {', '.join(names)}" * bool(names)
    explanations = [Explanation(leaf) for leaf in leaves[:_MAX_CASE_LINES]]
    if len(leaves) == 1:
        [only] = explanations
        evidence = {"limit": only.limit} if only.limit else {}
        steps += [*only.list_notes(), *only.list_series()]
        return Result(Verdict.PROVED, only.reason + suffix, steps=steps, evidence=evidence)
    pairs = zip(leaves, explanations, strict=False)
    steps += [f"if {_format_conditions(claims, leaf)}: {x.reason}" for leaf, x in pairs]
    steps += ["and so on"] * (len(leaves) > _MAX_CASE_LINES)
    steps += dict.fromkeys(note for x in explanations for note in x.list_notes())
    return Result(Verdict.PROVED, f"it holds in all {len(leaves)} cases{suffix}", steps=steps)


def describe_failure(leaf: Leaf) -> str:
    """Why the relation is not proved in the leaf's case."""
    if leaf.is_undefined:
        return f"the statement is undefined: {leaf.error}"
    return str(leaf.error) if leaf.error else Explanation(leaf).reason


def _report_undecided(claims: ClaimSearch) -> Result:
    undecided_leaves = [leaf for progress in claims.progress for leaf in progress.undecided_leaves]
    steps = [
        f"open if {_format_conditions(claims, leaf)}: {describe_failure(leaf)}"
        for leaf in (undecided_leaves[:_MAX_CASE_LINES] if claims.space.names else ())
    ]
    if any(leaf.holds is False for leaf in undecided_leaves):
        summary = "it fails in a case that may be empty: no rational point of it was found"
        return Result(Verdict.INCONCLUSIVE, summary, steps=steps)
    if undefined := next((leaf for leaf in undecided_leaves if leaf.is_undefined), None):
        return Result(Verdict.INCONCLUSIVE, describe_failure(undefined), steps=steps)
    if all(map(_is_supported, claims.progress)):
        count = min(
            len(progress.probes) for progress in claims.progress if progress.undecided_leaves
        )
        summary = f"proved at {count} values of the parameters, but not for all"
        return Result(Verdict.SUPPORTED, summary, steps=steps)
    summary = f"the expansion is stuck: {describe_failure(undecided_leaves[0])}"
    return Result(Verdict.INCONCLUSIVE, summary, steps=steps)


def _is_supported(progress: RelationProgress) -> bool:
    probes = progress.probes
    return not progress.undecided_leaves or (bool(probes) and all(leaf.holds for leaf in probes))


def _format_conditions(claims: ClaimSearch, leaf: Leaf) -> str:
    return format_cell(leaf.signs.cell, given=claims.base) or "in the domain"


def _describe_limit_variables(problem: Problem) -> list[str]:
    """The sets through which the variables move, where a reader might assume otherwise."""
    motions = analyze_motions(problem).by_approach.values()
    lines = [f"{x.approach} through the integers" for x in motions if x.is_integer]
    is_default = problem.approach and str(problem.approach) == "n -> oo"
    return lines or [f"{problem.approach} through the reals"] * bool(is_default)

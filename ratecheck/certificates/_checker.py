"""The checker: the only source of the verdict "proved"."""

import hashlib
import marshal
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from flint import ctx

from ratecheck.certificates._decoding import decode_proof
from ratecheck.certificates._encoding import SCHEMA, Certificate
from ratecheck.certificates._rules import apply_rule
from ratecheck.certificates._steps import InvalidCertificateError, Step
from ratecheck.certificates.goals import Claim, Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.errors import RatecheckError
from ratecheck.expressions import ORDERS, Domain, Expression, Problem
from ratecheck.parsing import parse_problem
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.certificates._explanation import format_proof

PRECISION = 256
MAX_NODES = 200_000
MAX_WORK = 10_000_000
_KEYS = {"schema", "verdict", "statement", "domain", "as", "exists", "assuming", "nodes", "also"}
_MAX_PARTS = 1000
_MAX_REMEMBERED = 10_000
_PROVED: dict[bytes, Problem] = {}
"""What this process has accepted, so that a step which several chains embed is checked once."""
_MALFORMED = (TypeError, ValueError, LookupError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class CheckedProof:
    """A certificate that the checker accepted: the `problem` is "proved" or "refuted".

    `goals` has the goal of each step, the first time that it was used.
    """

    problem: Problem
    verdict: Literal["proved", "refuted"]
    root: Step
    goals: Mapping[Step, Any]

    def is_about(self, problem: Problem) -> bool:
        """Whether it has this problem, up to the serial numbers of order symbols."""
        return _strip_serial_numbers(self.problem) == _strip_serial_numbers(problem)

    def proves(self, problem: Problem) -> bool:
        """Whether its verdict is "proved", and is about this problem."""
        return self.verdict == "proved" and self.is_about(problem)

    def format_steps(self, *, max_lines: int = 14) -> list[str]:
        """The proof as readable lines."""
        return format_proof(self.root, self.goals, max_lines)


def _strip_serial_numbers(problem: Problem) -> Problem:
    def strip_node(node: Expression) -> Expression:
        if not node.is_asymptotic:
            return node
        arguments = tuple(map(strip_node, node.arguments))
        return Expression(node.head, arguments, "" if node.head in ORDERS else node.name)

    statement, *premises = map(strip_node, (problem.statement, *problem.premises))
    return replace(problem, statement=statement, premises=tuple(premises))


def check_certificate(
    certificate: Any, budget: Budget | None = None, *, field: Field | None = None
) -> CheckedProof:
    """Parse the certificate's claim, and check its proof. Raises InvalidCertificateError.

    Related certificates are checked faster in one `field`, which holds arithmetic and no lemma.
    """
    field = field or Field(Budget())
    field.budget = budget or Budget(MAX_WORK)
    try:
        with ctx.workprec(PRECISION):
            return _check_document(certificate, field)
    except BudgetExceededError:
        raise InvalidCertificateError("checking it would exceed the limit on work") from None
    except (NotApplicableError, RatecheckError) as error:
        raise InvalidCertificateError(f"{error!s:.300}") from error
    except _MALFORMED as error:
        raise InvalidCertificateError(f"it is malformed: {error!r:.200}") from error


def check_parts(certificate: Mapping[str, Any]) -> list[CheckedProof]:
    """Check a certificate and those under its "also", whatever was checked before."""
    _PROVED.clear()  # A remembered step costs no work, which could decide a check near the limit.
    field = Field(Budget())
    return [check_certificate(part, field=field) for part in _split_parts(certificate)]


def is_valid_certificate(certificate: Any) -> bool:
    """Whether the checker accepts each part, or has done so in this process."""
    try:
        for part in _split_parts(certificate):
            if _compute_digest(part) not in _PROVED:
                check_certificate(part)
    except (InvalidCertificateError, *_MALFORMED):
        return False
    return True


def _split_parts(certificate: Mapping[str, Any]) -> list[Certificate]:
    main = dict(certificate)
    others = main.pop("also", [])
    if type(others) is not list or len(others) > _MAX_PARTS:
        raise InvalidCertificateError(f'"also" must list at most {_MAX_PARTS} certificates')
    if any(not isinstance(part, dict) or "also" in part for part in others):
        raise InvalidCertificateError('"also" must list certificates without parts')
    return [main, *others]


def _check_document(document: Any, field: Field, digest: bytes = b"") -> CheckedProof:
    if type(document["schema"]) is not int or document["schema"] != SCHEMA:
        raise NotApplicableError(f"its schema is {document['schema']!r:.20}, expected {SCHEMA}")
    if unknown := document.keys() - _KEYS:
        raise NotApplicableError(f"it has the unknown key {min(unknown)!r:.40}")
    nodes, verdict = document["nodes"], document["verdict"]
    if type(nodes) is not list or len(nodes) > MAX_NODES or verdict not in ("proved", "refuted"):
        raise NotApplicableError(f"it needs a verdict and a list of at most {MAX_NODES} nodes")
    problem = _parse_claim(document)
    root, goals = decode_proof(document, field), dict[Step, Any]()
    stack: list[tuple[Step, Any]] = [(root, Claim(problem, verdict))]
    while stack:
        step, goal = stack.pop()
        goals.setdefault(step, goal)
        subgoals = apply_rule(step.rule, goal, step.arguments, field)
        if len(subgoals) != len(step.premises):
            raise NotApplicableError(f"the rule {step.rule} leaves {len(subgoals)} subgoals")
        stack += zip(step.premises, subgoals, strict=True)
    if verdict == "proved":
        _remember_proved(digest or _compute_digest(document), problem)
    return CheckedProof(problem, verdict, root, goals)


def cite_certificate(
    goal: Goal, field: Field, certificate: Any, values: dict[str, Expression]
) -> list[Goal]:
    """Use an instance of the statement that an embedded certificate proves."""
    if problem := _PROVED.get(digest := _compute_digest(certificate)):
        claim = Claim(problem, "proved")
    else:
        checked = _check_document(certificate, field, digest)
        claim = Claim(checked.problem, checked.verdict)
    [general] = apply_rule("introduce", claim, {}, field)
    arguments = {
        "hypotheses": general.hypotheses,
        "conclusion": general.conclusion,
        "values": values,
    }
    return list(apply_rule("generalize", goal, arguments, field)[1:])


def _remember_proved(digest: bytes, problem: Problem) -> None:
    if len(_PROVED) >= _MAX_REMEMBERED:
        _PROVED.clear()
    _PROVED[digest] = problem


def _compute_digest(certificate: Any) -> bytes:
    # Version 2 is the last whose bytes do not depend on which objects are shared.
    return hashlib.sha256(marshal.dumps(certificate, 2)).digest()


def _parse_claim(document: Mapping[str, Any]) -> Problem:
    texts = [
        document["statement"],
        document["domain"],
        document.get("exists", ""),
        document.get("as", ""),
    ]
    premises = document.get("assuming", [])
    if type(premises) is not list or any(type(text) is not str for text in (*texts, *premises)):
        raise NotApplicableError("its claim must be text")
    statement, domain, constants, approach = texts
    problem, *assumed = (
        parse_problem(
            text, domain or (), exists=constants or (), as_=approach or None, is_printed=True
        )
        for text in (statement, *premises)
    )
    if assumed and (not approach or any(x.constants != Domain() for x in (problem, *assumed))):
        raise NotApplicableError("premises need an approach, and no unspecified constants")
    return replace(problem, premises=tuple(part.statement for part in assumed))

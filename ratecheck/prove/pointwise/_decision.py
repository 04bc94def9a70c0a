"""Decide a statement about each point of a domain, by alternating proof and search."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from ratecheck.certificates import InvalidCertificateError, check_certificate, encode_witness
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.expressions import Expression, Problem, call, number
from ratecheck.prove.counterexamples import Counterexample, CounterexampleSearch, Target
from ratecheck.prove.pointwise._verdicts import (
    report_counterexample,
    report_proof,
    report_undecided,
)
from ratecheck.runtime.budget import Budget, BudgetExceededError
lazy from ratecheck.prove.pointwise._entropy import CONVENTION, apply_entropy_convention
lazy from ratecheck.prove.search import ProofSearch, recheck_stored_proof

STANDARD_WORK = 200_000
"""The work allowed for a proof, and again for a search. Each is a few seconds."""

_PROOF_FRACTION_OF_TIME = 0.65
_DOMAIN_POINT_WORK = 500


def decide_pointwise(
    problem: Problem, work: float = STANDARD_WORK, deadline: float = math.inf
) -> Result:
    """The verdict on a statement with no limit, order or unspecified constant in it.

    Raises InputError if the domain is shown to be empty.
    """
    result = _Decision(problem, work, deadline).decide()
    if "undefined" not in result.evidence:
        return result
    statement = apply_entropy_convention(problem.statement)
    if statement is problem.statement:
        return result
    aliases = {apply_entropy_convention(x): name for x, name in problem.aliases.items()}
    rewritten = replace(problem, statement=statement, aliases=aliases)
    result = _Decision(rewritten, work, deadline).decide()
    evidence = {**result.evidence, "convention": "0*log(0) = 0"}
    return replace(result, summary=f"{result.summary}, {CONVENTION}", evidence=evidence)


def decide_step(problem: Problem, work: float, deadline: float) -> Result:
    """As `decide_pointwise`, for a step of a proof whose domain is known to have a point."""
    return _Decision(problem, work, deadline).prove(0, 1, 2, 3) or decide_pointwise(
        problem, work, deadline
    )


def find_quick_counterexample(
    problem: Problem, work: float, deadline: float = math.inf
) -> Counterexample | None:
    """A point at which the statement is false or undefined, if a short search finds one."""
    decision = _Decision(problem, work, deadline)
    if found := decision.search.search_coarse_grid(Budget(work, deadline)):
        return found
    # A proof ends the search early, and a failed one shows where the sides touch.
    return None if decision.prove(0, 1) else decision.search_regions(work)


class _Decision:
    def __init__(self, problem: Problem, work: float, deadline: float) -> None:
        self._problem, self._work, self._deadline = problem, work, deadline
        self._prover: ProofSearch | None = None
        self._rejections: list[str] = []

    @cached_property
    def search(self) -> CounterexampleSearch:
        return CounterexampleSearch(self._problem)

    @cached_property
    def _stored_proof(self) -> Result | None:
        stored = recheck_stored_proof(self._problem)
        return report_proof(*stored) if stored else None

    def decide(self) -> Result:
        """Cheap steps come first: a coarse grid, easy proofs, then a short search."""
        search, work = self.search, self._work
        # A comparison of literals, such as 0 < 1, only asks whether the domain has a point.
        is_literal = all(x.head == "number" for x in self._problem.statement.arguments)
        proof = self._stored_proof or (self.prove(0) if is_literal else None)
        if proof and search.find_domain_point(Budget(_DOMAIN_POINT_WORK)):
            return proof
        found = search.search_coarse_grid(Budget(work, self._deadline))
        if not (found or search.has_domain_point) and search.is_evidently_empty():
            raise InputError(f"the domain is empty: {self._problem.domain}")
        proof = None if found else self.prove(0, 1)
        found = found or (None if proof else self.search_regions(work / 16))
        proof = proof or (None if found else self.prove(2))
        found = found or (None if proof else self.search_regions(work / 6))
        proof = proof or (None if found else self.prove(3))
        if not (found or proof):
            found = search.search_special_points(self._make_budget(work, 0.6))
        if proof and not search.find_domain_point(self._make_budget(work / 4, 0.5)):
            self._require_nonempty_domain()
        if not found and not (proof and search.has_domain_point):
            found = self.search_regions(work)
        result = self._select_result(found, proof)
        if not self._rejections:
            return result
        return replace(result, evidence={**result.evidence, "rejected": self._rejections})

    def _make_budget(self, work: float, fraction_of_time: float) -> Budget:
        now = time.monotonic()
        return Budget(work, now + (self._deadline - now) * fraction_of_time)

    def prove(self, *levels: int) -> Result | None:
        """A checked proof, by the tactics of the first of `levels` that finds one."""
        if self._stored_proof:
            return self._stored_proof
        if self._prover is None:
            budget = self._make_budget(self._work, _PROOF_FRACTION_OF_TIME)
            self._prover = ProofSearch(self._problem, budget)
        return self._run_prover(self._prover, self._problem, levels)

    def _run_prover(
        self, prover: ProofSearch, problem: Problem, levels: tuple[int, ...]
    ) -> Result | None:
        with suppress(BudgetExceededError):
            for level in levels:
                certificate = prover.run(level)
                if certificate and (
                    checked := self._check_certificate(certificate, problem, Verdict.PROVED)
                ):
                    return report_proof(checked.format_steps(), certificate)
        return None

    def _is_provable(self, statement: Expression) -> bool:
        problem = Problem(statement, self._problem.domain)
        prover = ProofSearch(problem, self._make_budget(self._work / 10, 0.5))
        return self._run_prover(prover, problem, (0, 1, 2)) is not None

    def _check_certificate(
        self, certificate: dict[str, Any], problem: Problem, verdict: Verdict
    ) -> Any:
        """The checker's record, or None if it does not give this verdict on this problem."""
        try:
            checked = check_certificate(certificate)
        except InvalidCertificateError as error:
            self._rejections.append(str(error))
            return None
        if checked.problem == problem and checked.verdict == verdict:
            return checked
        self._rejections.append("the certificate is about another statement or verdict")
        return None

    def search_regions(self, work: float) -> Counterexample | None:
        """Search the domain, and the regions in which the proof stopped."""
        hints = self._prover.open_regions if self._prover else []
        return self.search.search_all_strategies(self._make_budget(work, 0.95), hints)

    def _require_nonempty_domain(self) -> None:
        if self._is_provable(number(0) > 1):
            raise InputError(f"the domain is empty: {self._problem.domain}")

    def _select_result(self, found: Counterexample | None, proof: Result | None) -> Result:
        search, problem = self.search, self._problem
        if found and (found.is_undefined or found.simulation is not None):
            return report_counterexample(problem, found)
        if found:
            certificate = encode_witness(problem, found.witness)
            if self._check_certificate(certificate, problem, Verdict.REFUTED):
                return replace(report_counterexample(problem, found), certificate=certificate)
            search.relations[0].rejection_count += 1
        elif proof and search.has_domain_point:
            return proof
        elif not (proof or search.has_domain_point):
            self._require_nonempty_domain()
        unconfirmed = [
            x for x in (*search.relations, *search.guards) if self._has_unlocated_failure(x)
        ]
        return report_undecided(
            search, unconfirmed, self._prover.open_regions if self._prover else []
        )

    def _has_unlocated_failure(self, target: Target) -> bool:
        """Whether the search has seen a sign of a failure that it cannot locate."""
        node = target.guarded
        has_negative_base = target.has_negative_base and node is not None and node.head == "^"
        if not (len(target.signs) == 2 or has_negative_base):
            return False
        return node is None or not self._is_provable(call("==", node, node))

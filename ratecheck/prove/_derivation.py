"""Proofs that name the classical theorems which they use, where `follows` cannot split a statement.

A hint only guides the search. The verdict rests on the certificate that the checker accepts.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ratecheck.claims import Plot, Proposition, Result, Verdict
from ratecheck.errors import InputError
lazy from ratecheck import certificates, evaluation, expressions
lazy from ratecheck.certificates import goals, terms
lazy from ratecheck.prove import inequalities, pointwise, search, tactics
lazy from ratecheck.prove._setting import Setting
lazy from ratecheck.runtime import budget

type Action = Callable[[HintScope, tactics.Script], None]
type Hint = str | Action
"""Adds a fact to a proof. Text is a statement that the search proves from the hypotheses alone."""


class Derivation(Proposition):
    """A statement that follows by algebra from the facts that its hints establish.

    `example` is a point that meets the hypotheses, where the search would be slow to find one.
    `plot` draws a figure for the result.
    """

    def __init__(
        self,
        setting: Setting,
        statement: str,
        *hints: Hint,
        example: Mapping[str, str] | None = None,
        plot: Callable[[], Plot] | None = None,
    ) -> None:
        super().__init__(setting, statement)
        self._scope, self._statement, self._hints = HintScope(setting), statement, hints
        self._example, self._plot = example, plot

    def check(self) -> Result:
        """Proved, or inconclusive if a hint fails or the hypotheses may be contradictory."""
        setting = self._scope.setting
        if self._example:  # A witness against a false statement is a point of the domain.
            certificates.check_witness(setting.parse("1 < 0"), self._example)
        elif setting.check("0 < 1").verdict != Verdict.PROVED:
            return Result(Verdict.INCONCLUSIVE, "no point was found that meets the hypotheses")
        problem = setting.parse(self._statement)
        stored = search.recheck_stored_proof(problem)
        result = pointwise.report_proof(*stored) if stored else self._check_hints(problem)
        return result.showing(self._plot()) if result and self._plot else result

    def _check_hints(self, problem: expressions.Problem) -> Result:
        try:
            checked = certificates.check_certificate(self.certificate)
        except (terms.NotApplicableError, budget.BudgetExceededError) as error:
            return Result(Verdict.INCONCLUSIVE, f"the derivation fails: {error!r}")
        if not checked.proves(problem):
            return Result(Verdict.ERROR, "the certificate is about another statement")
        return pointwise.report_proof(checked.format_steps(), self.certificate)

    @functools.cached_property
    def certificate(self) -> certificates.Certificate:
        """The proof, not yet checked."""
        problem = self._scope.setting.parse(self._statement)
        prover = search.create_search(budget.Budget(pointwise.STANDARD_WORK))
        prover.level = inequalities.LEVELS[1]
        tactic = functools.partial(self._scope.prove_goal, self._hints)
        with evaluation.use_precision(certificates.PRECISION):
            step = prover.apply(goals.Claim(problem, "proved"), "introduce", tactic)
        return certificates.encode_proof(problem, step)


@dataclass(frozen=True)
class HintScope:
    """The notation, the hypotheses that a nested proof starts from, and a sum's current index."""

    setting: Setting
    hypotheses: Sequence[expressions.Expression] = ()
    indices: Mapping[str, expressions.Expression] = field(default_factory=dict)

    def parse_statement(self, text: str) -> expressions.Expression:
        return expressions.substitute(self.setting.parse(text).statement, self.indices)

    def parse_values(self, texts: Mapping[str, str]) -> dict[str, expressions.Expression]:
        return {name: self._parse_value(text) for name, text in texts.items()}

    def _parse_value(self, text: str) -> expressions.Expression:
        with suppress(InputError):
            return self.parse_statement(f"{text} == {text}").arguments[0]
        # A random value parses only inside an operator.
        return self.parse_statement(f"E[{text}] == 0").arguments[0].arguments[0]

    def prove_goal(
        self, hints: Sequence[Hint], prover: tactics.Search, goal: goals.Goal
    ) -> certificates.Step:
        scope, script = replace(self, hypotheses=goal.hypotheses), tactics.Script(prover, goal)
        for hint in hints:
            if isinstance(hint, str):
                scope.add_statement(script, hint)
            else:
                hint(scope, script)
        return script.finish(prove_by_search)

    def add_statement(self, script: tactics.Script, statement: str, *hints: Hint) -> None:
        """Prove it from the scope's hypotheses alone, and assume it in the script."""

        def prove_goal(prover: tactics.Search, goal: goals.Goal) -> certificates.Step:
            tactic = functools.partial(self.prove_goal, hints)
            return prover.apply(goal, "forget", tactic, hypotheses=[*self.hypotheses], defined=[])

        script.establish_fact(self.parse_statement(statement), prove_goal)


def prove_by_search(prover: tactics.Search, goal: goals.Goal) -> certificates.Step:
    if step := prover.attempt(_prove_array_identity, goal) or prover.prove(goal):
        return step
    raise terms.NotApplicableError(f"no proof was found of {goal.conclusion!s:.200}")


def _prove_array_identity(prover: tactics.Search, goal: goals.Goal) -> certificates.Step | None:
    """Multiply out both sides, which is quicker for vectors than the search's sums over entries."""

    def is_array_equation(part: expressions.Expression) -> bool:
        return part.head == "==" and any(node.shape for node in part.walk())

    if not is_array_equation(goal.conclusion) or goal.is_evident(goal.conclusion):
        return None
    script, premises = tactics.Script(prover, goal), [*filter(is_array_equation, goal.hypotheses)]
    script.define(goal.conclusion)
    return script.finish(
        lambda _, rest: prover.apply(
            rest, "normal form", premises=premises, overlaps=[], source=None
        )
    )

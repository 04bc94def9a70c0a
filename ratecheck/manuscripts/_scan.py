"""`scan`: every step of a manuscript, checked under the hypotheses that the text gives it."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ratecheck.errors import InputError
from ratecheck.manuscripts._ambiguity import list_readings
from ratecheck.manuscripts._audit import Audit
from ratecheck.manuscripts._checking import Checker
from ratecheck.manuscripts._claims import Candidate
from ratecheck.manuscripts._document import read_document
from ratecheck.manuscripts._facts import Fact
from ratecheck.manuscripts._forms import UncheckableError
from ratecheck.manuscripts._macros import Source, load_source
from ratecheck.manuscripts._passages import Manuscript, Passage
from ratecheck.manuscripts._queries import NO_RANGE, Query, build_query
from ratecheck.manuscripts._results import Scan, Step
from ratecheck.manuscripts._steps import collect_candidates
from ratecheck.runtime.arguments import require_integer, require_real

_VERDICT_PRIORITY = ("proved", "supported", "error", "inconclusive", "skipped", "refuted")
_MAX_CAVEATS_SHOWN = 3
_CHECKED_SIGN = re.compile(r"[=<>]|\\([lgn]e|(prec|succ)(eq)?|(less|gtr)?sim|to)")


@dataclass(frozen=True)
class Interpretation:
    """One way to read a step. `narrow` adds the tentative facts to `wide`."""

    latex: str
    scope: Sequence[Fact]
    wide: Query
    narrow: Query

    def select_query(self, checker: Checker) -> Query:
        """The query that decides the step, once `wide` has been checked."""
        has_failed = checker.get_outcome(self.wide).verdict in ("refuted", "skipped")
        return self.narrow if has_failed else self.wide


@dataclass(frozen=True)
class Plan:
    """A step, as if it were skipped, and the ways to read it. Most steps have one or none."""

    step: Step
    display: int | None
    manuscript: Manuscript
    passage: Passage
    interpretations: Sequence[Interpretation] = ()


def scan(
    path: str | os.PathLike[str],
    *,
    time_limit: float = 10,
    jobs: int | None = None,
    cache: bool = True,
    progress: bool = False,
) -> Scan:
    """Check each step of the LaTeX or Markdown manuscript at `path`.

    A step gets `time_limit` seconds on one of `jobs` processes, by default one for each core.
    With `cache`, a step that an earlier scan has checked is not checked again.
    """
    time_limit = require_real("time_limit", time_limit, 0)
    jobs = require_integer("jobs", (os.process_cpu_count() or 1) if jobs is None else jobs, least=1)
    plans, display_count, warnings = plan_steps(Path(path))
    checker = Checker(time_limit, jobs, use_cache=cache, progress=progress)
    interpretations = [entry for plan in plans for entry in plan.interpretations]
    checker.check_all([entry.wide for entry in interpretations])
    checker.check_all([entry.select_query(checker) for entry in interpretations])
    steps = [_decide_step(plan, checker) for plan in plans]
    audited = {
        index: _audit_plan(plan)
        for index, plan in enumerate(plans)
        if steps[index].verdict == "refuted"
    }
    checker.check_all(x.narrow for plan in audited.values() for x in plan.interpretations)
    for index, plan in audited.items():
        steps[index] = _confirm_refutation(steps[index], plan, checker)
    checked = {
        plan.display for plan, step in zip(plans, steps, strict=True) if step.verdict != "skipped"
    }
    return Scan(
        str(path), steps, display_count, len(checked - {None}), checker.cached_count, warnings
    )


def plan_steps(path: Path) -> tuple[list[Plan], int, list[str]]:
    """The steps of a manuscript before any check, the number of its displays, and warnings."""
    if not path.is_file():
        raise InputError(f"there is no manuscript file at {path}")
    source = load_source(path)
    events, display_count = read_document(source)
    candidates, passages, warnings = collect_candidates(events)
    if not candidates and not display_count:
        raise InputError(f"{path} has no formula to check; expected LaTeX or Markdown in UTF-8")
    manuscript = Manuscript(passages, is_complete=not source.warnings)
    plans = [_plan_step(candidate, source, manuscript) for candidate in candidates]
    return plans, display_count, [*source.warnings, *warnings]


def _plan_step(candidate: Candidate, source: Source, manuscript: Manuscript) -> Plan:
    chain, scope, reason = candidate.chain, candidate.scope, candidate.skip_reason
    relation, latex = chain.relations[candidate.index], chain.get_link(candidate.index)
    if not reason and not _CHECKED_SIGN.fullmatch(relation.sign):
        reason = f"its relation is not checked: {relation.sign}"
    interpretations = []
    try:
        interpretations = [] if reason else [_interpret_step(latex, scope)]
    except UncheckableError as error:
        reason = str(error)
        interpretations = _interpret_unread_step(latex, scope, reason)
    step = Step(*source.locate(relation.offset), latex, latex, "skipped", reason)
    return Plan(step, chain.display, manuscript, candidate.passage, interpretations)


def _interpret_step(latex: str, scope: Sequence[Fact]) -> Interpretation:
    wide = build_query(latex, scope, use_tentative=False)
    try:
        narrow = build_query(latex, scope, use_tentative=True)
    except UncheckableError:
        narrow = replace(
            wide, caveats=(*wide.caveats, "a nearby remark may restrict its variables")
        )
    missing = [caveat for caveat in wide.caveats if caveat.startswith(NO_RANGE)]
    others = [caveat for caveat in narrow.caveats if not (missing and caveat.startswith(NO_RANGE))]
    caveats = (*missing, *others)
    return Interpretation(
        latex, scope, replace(wide, caveats=caveats), replace(narrow, caveats=caveats)
    )


def _interpret_unread_step(latex: str, scope: Sequence[Fact], reason: str) -> list[Interpretation]:
    """Each reading of an ambiguous step, or else the step with its defined names left open."""
    with suppress(UncheckableError):
        if "ambiguous" in reason and (readings := list_readings(latex, scope)):
            return [_interpret_step(*reading) for reading in readings]
    with suppress(UncheckableError):
        facts = [fact for fact in scope if fact.kind != "definition" or "(" in fact.subject]
        general = replace(build_query(latex, facts, use_tentative=False), caveats=(reason,))
        return [Interpretation(latex, facts, general, general)]
    return []


def _audit_plan(plan: Plan) -> Plan:
    """`plan` with each hypothesis that may apply to it added to its narrow queries."""
    audit, interpretations = Audit(plan.manuscript, plan.passage), []
    for entry in plan.interpretations:
        query = entry.narrow
        facts = audit.find_facts(entry.scope, query.letters)
        try:
            query = build_query(entry.latex, [*facts, *entry.scope], use_tentative=True)
        except UncheckableError as error:
            query = replace(query, caveats=(f"a hypothesis elsewhere may apply: {error}",))
        interpretations.append(replace(entry, narrow=query))
    return replace(plan, interpretations=interpretations)


def _confirm_refutation(step: Step, audited: Plan, checker: Checker) -> Step:
    """The refuted `step` stays refuted only if each audited query is refuted without a caveat."""
    for entry in audited.interpretations:
        query = entry.narrow
        if query.caveats or checker.get_outcome(query).verdict != "refuted":
            added = [
                x for x in (*query.declarations, *query.conditions) if x not in step.hypotheses
            ]
            reason = _join_caveats(query.caveats) or (
                f"a hypothesis elsewhere may apply: {', '.join(added)}"
            )
            return replace(step, verdict="skipped", reason=reason, proof=(), certificate=None)
    return _decide_step(audited, checker)


def _join_caveats(caveats: Sequence[str]) -> str:
    return "; ".join(caveats[:_MAX_CAVEATS_SHOWN])


def _decide_step(plan: Plan, checker: Checker) -> Step:
    """The verdict on the reading that is most favourable to the step."""
    steps = [_describe_outcome(plan.step, entry, checker) for entry in plan.interpretations]
    return min(steps, key=lambda step: _VERDICT_PRIORITY.index(step.verdict), default=plan.step)


def _describe_outcome(step: Step, interpretation: Interpretation, checker: Checker) -> Step:
    query = interpretation.select_query(checker)
    outcome = checker.get_outcome(query)
    hypotheses = [*query.declarations, *query.conditions, *query.definitions]
    hypotheses += [f"some {constant}" for constant in query.constants]
    hypotheses += [f"as {query.approach}"] * bool(query.approach)
    step = replace(step, statement=query.statement, hypotheses=hypotheses)
    if query.caveats and outcome.verdict not in ("proved", "supported", "error"):
        # Without a range for each variable, a witness is an arbitrary point.
        has_ranges = not any(caveat.startswith(NO_RANGE) for caveat in query.caveats)
        witness = outcome.witness if has_ranges and outcome.verdict == "refuted" else None
        return replace(step, reason=_join_caveats(query.caveats), witness=witness)
    missing = [caveat for caveat in query.caveats if caveat.startswith(NO_RANGE)]
    return replace(
        step,
        verdict=outcome.verdict,
        reason="; ".join([outcome.summary, *missing]),
        witness=outcome.witness,
        proof=outcome.proof,
        certificate=outcome.certificate,
    )

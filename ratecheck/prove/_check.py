"""`check`: parse a statement, and pass it to the decision procedure for its kind."""

import functools
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ratecheck.claims import Result, Verdict, by_effort, current_run
from ratecheck.errors import InputError, TimeLimitError
from ratecheck.expressions import Problem, format_text
from ratecheck.prove.sources import Source, convert_source, convert_sources
from ratecheck.runtime.arguments import require_real
lazy from ratecheck.parsing import parse_problem
lazy from ratecheck.prove.asymptotics import decide_asymptotic
lazy from ratecheck.prove.constants import bracket_best_constant, decide_constants
lazy from ratecheck.prove.pointwise import STANDARD_WORK, decide_pointwise
lazy from ratecheck.runtime.isolation import call_isolated

type Procedure = Callable[[Problem, float, float], Result]
"""Decides a problem, given its work and its deadline."""

DEFAULT_TIME_LIMIT = 10.0
_PRELOAD = [__name__, "ratecheck.prove.pointwise._decision"]
# The methods stop themselves a little early, so as to say how far they got.
_FRACTION_OF_LIMIT = 0.85


def check(
    statement: Source,
    domain: Source | Sequence[Source] = (),
    *,
    where: Source | Sequence[Source] = (),
    define: Mapping[str, Source] | None = None,
    exists: str | Sequence[str] = (),
    best: str | None = None,
    as_: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Result:
    """Prove or refute an identity, an inequality, a limit or an order statement.

    `statement` is text, LaTeX or a SymPy relation, and may be a chain such as "0 < x <= exp(x)".
    `domain` declares the variables ("x in [0, 1)", "A in psd(n)", "X ~ Normal(0, 1)") and `where`
    gives side conditions, each as one string or a list. `define` maps names such as "L" or "h(x)"
    to formulas. `exists` declares unspecified constants, as in "C > 0". `best` names a constant
    whose best value is to be bracketed, and `as_` says where a variable tends, as in "x -> 0+".

    Alone, the check is stopped after `time_limit` seconds. Inside a claim the limit only scales a
    budget of work, so that the verdict is the same on any machine.

    >>> check("exp(x) <= 1 + 2*x", "x in [0, 1.26]").witness
    {'x': '63/50'}
    """
    time_limit = require_real("time_limit", time_limit, 0)
    if best is not None and as_ is not None:
        raise InputError(
            f"best={best!r} brackets a constant over the whole domain, so it cannot be combined "
            f"with as_={as_!r}: omit as_, or check the limit of the ratio of the sides"
        )
    if isinstance(define, Mapping):
        define = {name: convert_source(body) for name, body in define.items()}
    problem = parse_problem(
        convert_source(statement),
        convert_sources(domain),
        where=convert_sources(where),
        define=define,
        exists=exists,
        as_=as_,
        best=best,
    )
    decide = None if best is None else functools.partial(_bracket_constant, best)
    return check_problem(problem, decide, time_limit)


def check_problem(
    problem: Problem, decide: Procedure | None = None, time_limit: float = DEFAULT_TIME_LIMIT
) -> Result:
    """The verdict on a parsed problem. Outside a claim, a child process enforces the time limit."""
    if current_run():
        return _decide_problem(problem, decide, _get_work(time_limit), math.inf)
    arguments = problem, decide, time_limit
    try:
        return call_isolated(check_in_process, *arguments, time_limit=time_limit, preload=_PRELOAD)
    except TimeLimitError as error:
        return _add_heading(
            Result(Verdict.INCONCLUSIVE, f"{error}; a longer one may decide it"), problem
        )


def check_in_process(problem: Problem, decide: Procedure | None, time_limit: float) -> Result:
    """The verdict, for a caller that is a worker process and is stopped if it hangs."""
    return _decide_problem(problem, decide, _get_work(time_limit), _FRACTION_OF_LIMIT * time_limit)


def _get_work(time_limit: float) -> float:
    return STANDARD_WORK * by_effort(quick=1, standard=1, deep=5) * time_limit / DEFAULT_TIME_LIMIT


def _decide_problem(
    problem: Problem, decide: Procedure | None, work: float, duration: float
) -> Result:
    deadline = time.monotonic() + duration
    return _add_heading((decide or _select_procedure(problem))(problem, work, deadline), problem)


def _select_procedure(problem: Problem) -> Procedure:
    if problem.constants.declarations:
        return decide_constants
    if problem.statement.is_asymptotic or problem.approach:
        return decide_asymptotic
    return decide_pointwise


def _bracket_constant(name: str, problem: Problem, work: float, deadline: float) -> Result:
    return bracket_best_constant(problem, name, work, deadline)


def _add_heading(result: Result, problem: Problem) -> Result:
    """The result, with the statement as it was parsed for its first step."""
    statement, domain = format_text(problem.statement, problem.aliases), str(problem.domain)
    quantifiers = {"for some": str(problem.constants), "for": domain, "as": problem.approach}
    heading = "  ".join([statement, *(f"{k} {text}" for k, text in quantifiers.items() if text)])
    evidence = {"statement": statement, "domain": domain, **result.evidence}
    return replace(result, steps=[heading, *result.steps], evidence=evidence)

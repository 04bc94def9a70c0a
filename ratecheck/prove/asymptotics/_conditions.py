"""Lists of conditions as one problem, and the time limit on work with it."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ratecheck.certificates.goals import list_orders
from ratecheck.claims import Result, Verdict, current_run
from ratecheck.errors import InputError, TimeLimitError
from ratecheck.expressions import Expression, Problem, call, get_conjuncts
from ratecheck.parsing import Conditions, parse_problem, parse_statement
from ratecheck.prove.sources import convert_source, convert_sources
from ratecheck.runtime.arguments import require_real
lazy from ratecheck.runtime.isolation import call_isolated

type _Source = str | Expression
type _Definitions = tuple[tuple[str, _Source], ...]

DEFAULT_TIME_LIMIT = 30.0
_PRELOAD = ["ratecheck.prove.asymptotics._implication"]


def run_with_time_limit[T](time_limit: float, function: Callable[[], T]) -> T:
    """Call it in a child process that can be stopped. Inside a claim, the claim's limit applies."""
    time_limit = require_real("time_limit", time_limit, 0)
    if current_run():
        return function()
    return call_isolated(function, time_limit=time_limit, preload=_PRELOAD)


def decide_with_time_limit(time_limit: float, decide: Callable[[], Result]) -> Result:
    """As `run_with_time_limit`, for a verdict. At the limit it is inconclusive."""
    try:
        return run_with_time_limit(time_limit, decide)
    except TimeLimitError as error:
        return Result(Verdict.INCONCLUSIVE, f"{error}; a longer one may decide it")


def parse_conditions(
    premises: Conditions,
    conclusions: Conditions,
    domain: Conditions,
    where: Conditions,
    define: Mapping[str, Any] | None,
    as_: str,
) -> Problem:
    """The conjunction of the conclusions, with one premise for each relation of the premises."""
    if not isinstance(define, Mapping | None) or not isinstance(as_, str):
        raise InputError(
            'define must map names to formulas, and as_ must be text such as "n -> oo"'
        )
    definitions = tuple((name, convert_source(body)) for name, body in (define or {}).items())
    ranges, conditions = (tuple(convert_sources(group)) for group in (domain, where))
    setting = _parse_setting(ranges, conditions, definitions, as_)
    assumed, claimed = (
        tuple(
            x
            for part in convert_sources(group)
            for x in parse_relations(part, setting, definitions)
        )
        for group in (premises, conclusions)
    )
    if not claimed:
        raise InputError("give at least one condition")
    if not setting.approach:
        raise InputError('say which variable moves, as in as_="n -> oo"')
    name, moving = setting.approach.variable.name, [x for x in (*assumed, *claimed) if x.variables]
    is_moving = any(list_orders(x) or x.head in ("~", "->") for x in moving)
    if is_moving and not any(name in x.variables for x in moving):
        raise InputError(f"{name} moves, but is not a variable of the statement")
    statement = call("and", *claimed) if claimed[1:] else claimed[0]
    return replace(setting, statement=statement, premises=assumed)


@functools.lru_cache(maxsize=64)
def _parse_setting(
    ranges: tuple[_Source, ...],
    conditions: tuple[_Source, ...],
    definitions: _Definitions,
    as_: str,
) -> Problem:
    """A problem that has the domain and the approach."""
    return parse_problem("0 == 0", ranges, where=conditions, define=dict(definitions), as_=as_)


@functools.lru_cache(maxsize=1024)
def parse_relations(
    source: _Source, setting: Problem, definitions: _Definitions = ()
) -> tuple[Expression, ...]:
    """The relations of one condition, on the domain and with the approach of `setting`."""
    text = str(parse_statement(source, setting.domain, define=dict(definitions), is_open=True))
    # This checks the names, and gives the tree that the checker will read.
    domain, approach = str(setting.domain) or (), str(setting.approach)
    return get_conjuncts(parse_problem(text, domain, as_=approach, is_printed=True).statement)

"""Check a user's function across regimes, and report how to replay a failure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hypothesis.strategies import SearchStrategy

from ratecheck import montecarlo
from ratecheck.claims import Result, Verdict, all_of, by_effort, run_check
from ratecheck.errors import InputError
from ratecheck.runtime.generators import Seed
from ratecheck.testing._budget import enter_assertion_run

Families = Mapping[str, tuple[SearchStrategy[Any], int]]
"""Named strategies, each with the number of regimes to draw from it at standard effort."""


class ContractViolationError(Exception):
    """The function did something that a correct one never does, so one case is enough."""


class MalformedOutputError(InputError):
    """The function's return value cannot be interpreted, so there is nothing to test."""


def assert_contract(
    check: Callable[[Any], Result],
    families: Families,
    *,
    regime: Any,
    alpha: float | None,
    rng: Seed,
    call: str,
) -> Result:
    """Raise AssertionError unless `check` holds in `regime`, or across the families.

    `call` is the user's call, with {} where the arguments of a replay go.
    """
    __tracebackhide__ = True
    malformed: list[MalformedOutputError] = []

    def check_regime(regime: Any) -> Result:
        # The search turns each exception into a verdict, so this one is raised again after it.
        if malformed:
            raise malformed[0]
        try:
            return check(regime)
        except MalformedOutputError as error:
            malformed.append(error)
            raise

    with enter_assertion_run(alpha, rng) as run:
        if isinstance(regime, SearchStrategy):
            result = _search_families(check_regime, {"your regimes": (regime, 8)})
        elif regime is None:
            result = _search_families(check_regime, families)
        else:
            result = run_check(lambda: check_regime(regime), run)
    if malformed:
        raise InputError(str(malformed[0]))
    if not result:
        raise AssertionError(_format_failure(result, call))
    return result


def _format_failure(result: Result, call: str) -> str:
    """The steps of a search list each failing regime, so its summary is cut to the family."""
    failures = result.evidence.get("failures", [])
    summary = result.summary.partition(":")[0] if failures else result.summary
    replays = ["replay: " + call.format(_format_replay_arguments(failure)) for failure in failures]
    return "\n  ".join(dict.fromkeys([f"{result.verdict}: {summary}", *result.steps, *replays]))


def _format_replay_arguments(failure: Mapping[str, Any]) -> str:
    regime = "dict" + failure["regime"].removeprefix("Regime")
    return f"{regime}, rng={failure['seed']}, alpha={failure['alpha']!r}"


def parse_regime(regime: Any, kind: type) -> Any:
    """The `regime` argument. A dict stands for a regime, so that a replay line needs no import."""
    if isinstance(regime, Mapping):
        return kind(**regime)
    if not isinstance(regime, (kind, SearchStrategy, type(None))):
        raise InputError(f"regime must be a Regime, its fields, or a strategy, got {regime!r}")
    return regime


def run_until_failure(parts: Sequence[tuple[str, Callable[[], Result]]]) -> Result:
    """Run named checks until one fails. After an inconclusive one, a later one may still refute."""
    results, inconclusive = {}, []
    for name, part in parts:
        try:
            results[name] = part()
        except Exception as error:
            cause = error.__cause__ or error
            if isinstance(cause, MalformedOutputError):
                raise cause from None
            if not isinstance(cause, ContractViolationError):
                raise
            return Result(Verdict.REFUTED, str(cause))
        if not results[name]:
            result = replace(results[name], summary=f"{name}: {results[name].summary}")
            if result.verdict != Verdict.INCONCLUSIVE:
                return result
            inconclusive.append(result)
    return inconclusive[0] if inconclusive else all_of(results)


def get_function_name(argument: str, function: object) -> str:
    """The function's name, for a line that the user can paste."""
    if not callable(function):
        raise InputError(f"{argument} must be a function, got {function!r:.60}")
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else argument


def _search_families(check: Callable[[Any], Result], families: Families) -> Result:
    def build_search(strategy: SearchStrategy[Any], count: int) -> Callable[[], Result]:
        regimes = by_effort(quick=(count + 1) // 2, standard=count, deep=4 * count)
        return lambda: montecarlo.across(strategy, check, regimes=regimes)

    return run_until_failure([(name, build_search(*family)) for name, family in families.items()])

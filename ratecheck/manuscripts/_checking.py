"""Queries checked on worker processes, except those that an earlier scan has checked."""

from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field
from typing import Any

from ratecheck.errors import InputError, TimeLimitError
from ratecheck.manuscripts._cache import OutcomeCache
from ratecheck.manuscripts._queries import Query
from ratecheck.parsing import parse_problem
from ratecheck.runtime.progress import open_progress_bar
lazy from ratecheck.prove import check_in_process
lazy from ratecheck.runtime.isolation import map_isolated

# A step that cannot be refuted is only worth a short attempt.
_UNREFUTABLE_TIME_FRACTION = 0.2
_GRACE_SECONDS = 5


@dataclass(frozen=True)
class _Task:
    statement: str
    domain: tuple[str, ...]
    where: tuple[str, ...]
    exists: tuple[str, ...]
    approach: str | None
    time_limit: float


@dataclass(frozen=True)
class Outcome:
    """What `check` said of a query. The verdict is "skipped" if it refused the query."""

    verdict: str
    summary: str
    witness: dict[str, Any] | None = None
    proof: list[str] = field(default_factory=list)
    certificate: dict[str, Any] | None = None


def _run_task(task: _Task) -> Outcome:
    try:
        problem = parse_problem(
            task.statement,
            task.domain,
            where=task.where,
            exists=task.exists,
            as_=task.approach,
            is_printed=True,
        )
        result = check_in_process(problem, None, task.time_limit)
    except InputError as error:
        return Outcome("skipped", f"it cannot be checked: {error}")
    witness = None if result.witness is None else dict(result.witness)
    certificate = None if result.certificate is None else dict(result.certificate)
    return Outcome(str(result.verdict), result.summary, witness, [*result.steps[1:]], certificate)


class Checker:
    """Checks each distinct query once, for at most `time_limit` seconds."""

    def __init__(self, time_limit: float, jobs: int, *, use_cache: bool, progress: bool) -> None:
        self.cached_count = 0
        self._time_limit, self._jobs, self._progress = time_limit, jobs, progress
        self._cache = OutcomeCache() if use_cache else None
        self._outcomes: dict[_Task, Outcome] = {}

    def _create_task(self, query: Query) -> _Task:
        time_limit = self._time_limit * (_UNREFUTABLE_TIME_FRACTION if query.caveats else 1.0)
        hypotheses = query.declarations, query.conditions, query.constants
        return _Task(query.statement, *hypotheses, query.approach, time_limit)

    def get_outcome(self, query: Query) -> Outcome:
        """The outcome of a query that `check_all` has been given."""
        return self._outcomes[self._create_task(query)]

    def check_all(self, queries: Iterable[Query]) -> None:
        """Check the queries that neither this scan nor an earlier one has checked."""
        distinct = dict.fromkeys(map(self._create_task, queries))
        tasks = [x for x in distinct if x not in self._outcomes and not self._load_outcome(x)]
        if not tasks:
            return
        limits = [(task, task.time_limit + _GRACE_SECONDS) for task in tasks]
        with open_progress_bar("checking steps", len(tasks), show=self._progress) as advance:
            for task, outcome in map_isolated(_run_task, limits, jobs=self._jobs):
                if isinstance(outcome, TimeLimitError):
                    outcome = Outcome("inconclusive", str(outcome))
                elif isinstance(outcome, Exception):
                    outcome = Outcome("error", f"{type(outcome).__name__}: {outcome}")
                if self._cache and outcome.verdict != "error":
                    self._cache.store(astuple(task), asdict(outcome))
                self._outcomes[task] = outcome
                advance(1)

    def _load_outcome(self, task: _Task) -> bool:
        stored = self._cache.load(astuple(task)) if self._cache else None
        if not isinstance(stored, dict) or stored.keys() != Outcome.__dataclass_fields__.keys():
            return False
        self._outcomes[task] = Outcome(**stored)
        self.cached_count += 1
        return True

"""Check claims in parallel, each in a process that it cannot take the run down with."""

import functools
import gc
import os
import platform
import shlex
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

lazy import psutil

from ratecheck.claims._checking import convert_error_to_result, run_claim
from ratecheck.claims._json_values import from_json_value, to_json_value
from ratecheck.claims._loading import Entry, Target, load_entries
from ratecheck.claims._result import Result
from ratecheck.claims._results import CheckedClaim, Results
from ratecheck.claims._run import DEFAULT_ALPHA, Effort, Run
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.isolation import map_isolated
from ratecheck.runtime.progress import open_progress_bar
from ratecheck.runtime.worker import ONE_THREAD

TIME_LIMITS = {"quick": 60.0, "standard": 120.0, "deep": 1800.0}
_MAX_UNCOLLECTED_BYTES = 400 << 20
_HUGE_PAGES = "glibc.malloc.hugetlb=1"
"""Transparent huge pages for the heap save 3% of a run, in page faults."""
_worker_entries: dict[str, Entry] = {}
"""In a worker process, the claims by id."""
_LIBRARIES = ["ratecheck", "numpy", "scipy", "sympy", "mpmath", "python-flint", "hypothesis"]


def verify(
    *targets: Target,
    select: str = "",
    effort: Effort = "standard",
    seed: int = 0,
    alpha: float = DEFAULT_ALPHA,
    jobs: int | None = None,
    time_limit: float | None = None,
    search: bool = False,
    progress: bool = True,
) -> Results:
    """Check the claims of suites, files, directories or `Claim` objects; by default of every suite.

    `select` keeps the claims whose id contains it. `alpha` bounds the probability that any true
    claim is refuted by chance, and `time_limit` the seconds of each claim. With `search`, stored
    certificates are ignored. The results do not depend on `select`, on the order of the
    targets, or on `jobs`.
    """
    run = Run(seed, effort, alpha)
    jobs = (os.process_cpu_count() or 1) if jobs is None else require_integer("jobs", jobs, least=1)
    if time_limit is not None:
        require_real("time_limit", time_limit, 0)
    entries = load_entries(targets, select)
    check = functools.partial(_check_claim, run, search)
    initializer = functools.partial(_prepare_worker, targets, select)
    limits = [time_limit or e.claim.time_limit or TIME_LIMITS[effort] for e in entries]
    # Proofs share their steps and simulations their compiled code, so each kind is kept together.
    by_id = {entry.claim.id: entry for entry in entries}
    tasks = sorted(zip(by_id, limits, strict=True), key=lambda task: by_id[task[0]].claim.expected)
    environment = ONE_THREAD | {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", _HUGE_PAGES)}
    answers = map_isolated(
        check, tasks, jobs=jobs, initializer=initializer, environment=environment
    )
    checked = {}
    with open_progress_bar("claims", len(entries), show=progress) as advance:
        for claim_id, answer in answers:
            entry = by_id[claim_id]
            result, seconds = (
                (convert_error_to_result(answer), None) if isinstance(answer, Exception) else answer
            )
            share, replay = alpha * entry.fraction, _format_replay_command(entry, run)
            checked[claim_id] = CheckedClaim(entry.claim, result, share, replay, seconds)
            advance(1)
    versions = {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}
    return Results([checked[key] for key in by_id], run.seed, alpha, effort, versions)


def _prepare_worker(targets: Sequence[Target], select: str) -> None:
    """Load the claims again, since what their modules hold need not be picklable."""
    _worker_entries.update((entry.claim.id, entry) for entry in load_entries(targets, select))
    gc.set_threshold(500_000)  # Most garbage is handled once, after the claim that made it.


def _check_claim(run: Run, search: bool, claim_id: str) -> tuple[Result, float]:
    started = time.perf_counter()
    entry = _worker_entries[claim_id]
    result = run_claim(entry.claim, run.share(entry.fraction, claim_id), search=search)
    _collect_or_freeze_garbage()
    stored = from_json_value(Result, to_json_value(result))
    return replace(stored, certificate=result.certificate), time.perf_counter() - started


def _collect_or_freeze_garbage() -> None:
    """A small process keeps its garbage, since traversing it takes 5% of a proof's time."""
    # Hypothesis warns if it cannot find a frozen object that refers to its generator.
    if "hypothesis" in sys.modules or psutil.Process().memory_info().rss > _MAX_UNCOLLECTED_BYTES:
        gc.collect(0)
    else:
        gc.freeze()


def _format_replay_command(entry: Entry, run: Run) -> str | None:
    if entry.targets is None:
        return None
    settings = ["--effort", run.effort, "--seed", str(run.seed), "--alpha", repr(run.alpha)]
    return shlex.join(["ratecheck", "verify", *entry.targets, "-k", entry.claim.id, *settings])

"""Run the probes and the claims against one mutant, in a fork of a process that has loaded them."""

import functools
import gc
import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from mutation.mutants import MODULES, Mutant, iterate_functions, unwrap_function
from mutation.probes import are_outputs_equal, build_probes, flatten_output
from ratecheck.claims import Run, run_claim
from ratecheck.claims._loading import Entry, load_entries

_PROBE_CPU_SECONDS = 20
_CLAIM_CPU_SECONDS = 120
_MEMORY_BYTES = 8 * 2**30


class Profile(NamedTuple):
    """The CPU seconds of a call, and the functions that it executed, as "module:function"."""

    seconds: float
    functions: list[str]


class Session:
    """The claims and probes, with the unmutated library's outputs."""

    def __init__(self) -> None:
        self.entries = {entry.claim.id: entry for entry in load_entries([], "")}
        self.probes = build_probes()
        self.expected_outputs = [flatten_output(probe()) for probe in self.probes]
        _clear_caches()
        gc.freeze()  # A collection in a fork would copy every page.
        self.probe_profiles = run_forked(lambda: _profile_calls(self.probes))

    def profile_claims(self, claim_ids: list[str]) -> dict[str, Profile]:
        """Profile these claims, each of which must get its expected verdict."""

        def require_verdict(claim_id: str) -> None:
            if not _has_expected_verdict(self.entries[claim_id]):
                raise RuntimeError(f"{claim_id} fails without a mutant")

        calls = [functools.partial(require_verdict, claim_id) for claim_id in claim_ids]
        return dict(zip(claim_ids, run_forked(lambda: _profile_calls(calls)), strict=True))

    def classify_mutant(self, mutant: Mutant) -> str:
        """Whether the probes are "unchanged", give a "wrong value", or end in an "exception"."""

        def compare_outputs() -> str:
            mutant.apply()
            return next(
                (
                    "wrong value"
                    for index in _select_calls(dict(enumerate(self.probe_profiles)), mutant)
                    if not are_outputs_equal(
                        flatten_output(self.probes[index]()), self.expected_outputs[index]
                    )
                ),
                "unchanged",
            )

        try:
            return run_forked(compare_outputs, _PROBE_CPU_SECONDS)
        except ChildProcessError:
            return "exception"

    def find_detecting_claim(self, mutant: Mutant, profiles: dict[str, Profile]) -> str | None:
        """The cheapest claim that loses its verdict under `mutant`, or None if it survives."""

        def check_claims() -> str | None:
            mutant.apply()
            claim_ids = _select_calls(profiles, mutant)
            return next((i for i in claim_ids if not _has_expected_verdict(self.entries[i])), None)

        try:
            return run_forked(check_claims, _CLAIM_CPU_SECONDS)
        except ChildProcessError as error:  # `verify` reports a crash or a timeout too.
            return f"worker failure ({error})"


def run_forked[T](function: Callable[[], T], cpu_seconds: int = resource.RLIM_INFINITY) -> T:
    """Return `function()` from a fork. Any failure of the fork raises ChildProcessError."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def send_result() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
        warnings.simplefilter("ignore")
        try:
            sender.send(function())
        except Exception as error:
            sender.send(ChildProcessError(repr(error)))

    process = multiprocessing.get_context("fork").Process(target=send_result)
    process.start()
    sender.close()
    try:
        result = receiver.recv()
    except EOFError:
        result = ChildProcessError("crash or CPU limit")
    process.join()
    if isinstance(result, ChildProcessError):
        raise result
    return result


def _has_expected_verdict(entry: Entry) -> bool:
    """Check a claim with the level and random stream that `verify --effort quick` gives it."""
    run = Run(effort="quick").share(entry.fraction, entry.claim.id)
    return entry.claim.is_met_by(run_claim(entry.claim, run).verdict)


def _select_calls[Key](profiles: dict[Key, Profile], mutant: Mutant) -> list[Key]:
    """The calls that execute the mutated function, cheapest first."""
    name = f"{mutant.module}:{mutant.function}"
    return sorted((key for key in profiles if name in profiles[key].functions), key=profiles.get)


def _clear_caches() -> None:
    """Drop memoised results, which would hide a mutant from the fork."""
    for value in gc.get_objects():
        if type(value) is functools._lru_cache_wrapper and value.__module__.startswith("ratecheck"):
            value.cache_clear()


def _profile_calls(calls: list[Callable[[], Any]]) -> list[Profile]:
    profiles = []
    with _trace_functions() as executed:
        for call in calls:
            executed.clear()
            sys.monitoring.restart_events()
            started = time.process_time()
            call()
            profiles.append(Profile(time.process_time() - started, sorted(executed)))
    return profiles


@contextmanager
def _trace_functions() -> Iterator[set[str]]:
    """Collect the mutable functions that start, each once until events are restarted."""
    monitoring, executed = sys.monitoring, set()
    names = {
        unwrap_function(module, name).__code__: f"{module}:{name}"
        for module in MODULES
        for name, _ in iterate_functions(module)
    }

    def record_start(code: Any, offset: int) -> Any:
        executed.add(names[code])
        return monitoring.DISABLE

    tool, event = monitoring.PROFILER_ID, monitoring.events.PY_START
    monitoring.use_tool_id(tool, "mutation")
    monitoring.register_callback(tool, event, record_start)
    for code in names:
        monitoring.set_local_events(tool, code, event)
    try:
        yield executed
    finally:
        monitoring.free_tool_id(tool)

"""Give each assertion its level and streams: from its claim, its pytest test, or the defaults."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from ratecheck import montecarlo
from ratecheck.claims import Run, current_run
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.testing._session import sessions

_ATTEMPTS_PER_EXAMPLE = 10
"""Hypothesis gives up after this many attempts for each example asked of it."""

_example_runs: WeakKeyDictionary[Any, Run] = WeakKeyDictionary()


@contextmanager
def enter_assertion_run(alpha: float | None, rng: Seed) -> Iterator[Run]:
    """Activate the run of one assertion. An `alpha` or `rng` that is given takes precedence."""
    with enter_hypothesis_example() as (example, attempts):
        run = current_run() or _get_test_run()
        if example is not None:
            # Each example has a new run, so Hypothesis can replay it and get the same answer.
            run = _example_runs.setdefault(example, run.share(1))
        share = run.next_test()
        level = (share.alpha if alpha is None else require_real("alpha", alpha, 0, 1)) / attempts
        source = (
            montecarlo.keyed_generator(share.seed, *share.key)
            if rng is None
            else make_generator(rng)
        )
        seed = rng if isinstance(rng, int) else int(source.integers(2**48))
        assertion_run = Run(seed, share.effort, level)
        with assertion_run.active():
            yield assertion_run


def _get_test_run() -> Run:
    if sessions and (test := os.environ.get("PYTEST_CURRENT_TEST")):
        return sessions[-1].get_test_run(test)
    return Run()


@contextmanager
def enter_hypothesis_example() -> Iterator[tuple[Any, int]]:
    """The example of a user's @given test, if in one, and how many such there may be."""
    hypothesis = sys.modules.get("hypothesis")
    if not (hypothesis and hypothesis.currently_in_test_context()):
        yield None, 1
        return
    # Hypothesis has no public way to pause a deadline.
    from hypothesis.internal.conjecture.junkdrawer import exclude_from_timing, gc_cumulative_time

    example = hypothesis.control.current_build_context()
    started = time.perf_counter() - gc_cumulative_time()
    try:
        yield example, _ATTEMPTS_PER_EXAMPLE * hypothesis.settings().max_examples
    finally:
        # A sequential test's time is random, and a deadline on it is the usual cause of Flaky.
        exclude_from_timing(time.perf_counter() - gc_cumulative_time() - started)

"""Draw and shrink regimes with Hypothesis, so that the seed alone decides what is drawn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from unittest.mock import patch

import hypothesis
from hypothesis import control
from hypothesis.errors import NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.strategies import SearchStrategy

from ratecheck.errors import InputError

_CANDIDATES_PER_REGIME = 4
"""Hypothesis starts small and then varies what it has, so a choice among more spreads better."""


def draw_regimes[Regime](strategy: SearchStrategy[Regime], count: int, seed: int) -> list[Regime]:
    """Up to `count` distinct regimes, the strategy's simplest first."""
    pool: dict[str, Regime] = {}

    def collect_regime(regime: Regime) -> bool:
        pool.setdefault(repr(regime), regime)
        return False

    with suppress(NoSuchExample, Unsatisfiable):
        find_minimal_regime(strategy, collect_regime, count, seed)
    if not pool:
        raise InputError("the strategy gives no regime: a check of nothing is not a pass")
    simplest, *others = pool.values()
    return [simplest, *Random(seed).sample(others, min(count - 1, len(others)))]


def find_minimal_regime[Regime](
    strategy: SearchStrategy[Regime], condition: Callable[[Regime], bool], count: int, seed: int
) -> Regime:
    """Draw as `draw_regimes` does until `condition` holds, then shrink."""
    settings = hypothesis.settings(
        max_examples=_CANDIDATES_PER_REGIME * count,
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    with _isolate_hypothesis():
        return hypothesis.find(strategy, condition, settings=settings, random=Random(seed))


@contextmanager
def _isolate_hypothesis() -> Iterator[None]:
    # Hypothesis mixes in constants from whichever modules happen to be imported, which would tie
    # a result to the claims run before it. It also refuses to run inside a user's own @given.
    # Neither has a public switch in 6.187: `derandomize` pins the constants but drops the seed,
    # and only the outer test can suppress `HealthCheck.nested_given`.
    with (
        patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None),
        control._current_build_context.with_value(None),
    ):
        yield

"""Regimes with a prescribed exponent n₁I*, and the two-sided check of that exponent."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
lazy from hypothesis import strategies as st

from proofs_checks.sbm._simulation import compute_log_rate, draw_racen_errors
from ratecheck import Result, by_effort, montecarlo, sbm
lazy from ratecheck.sbm.strategies import Regime

WIDE_REGIMES = (
    "one community with 5% to 90% of the nodes, and n₁I* from about 15 to 25",
    "n from 1000 to 1500 at quick effort, 3000 at standard and 6000 at deep",
    "p/q from 3 to 30 times max(1, n₂/n₁), since Corollary S1 asks such a ratio of ESC",
)
_CANDIDATE_P = np.geomspace(1e-3, 0.9, 200)


def build_regime(n: int, percent: int, contrast: float, exponent: float) -> Regime:
    """The regime with p/q = contrast·max(1, n₂/n₁) whose n₁I* is nearest to `exponent`."""
    n1 = n * percent // 100
    ratio = contrast * max(1, (n - n1) / n1)
    exponents = n1 * sbm.chernoff_information(_CANDIDATE_P, _CANDIDATE_P / ratio)
    p = float(f"{_CANDIDATE_P[abs(exponents - exponent).argmin()]:.2g}")
    return Regime(n1, n - n1, p, float(f"{p / ratio:.2g}"))


def make_regime_strategy(**choices: Sequence[float]) -> st.SearchStrategy[Regime]:
    """Regimes from every combination of these values of `build_regime`'s parameters."""
    return st.builds(build_regime, **{name: st.sampled_from(x) for name, x in choices.items()})


def make_wide_strategy() -> st.SearchStrategy[Regime]:
    """The strategy that `WIDE_REGIMES` describes."""
    return make_regime_strategy(
        n=range(1000, by_effort(quick=1501, standard=3001, deep=6001), 500),
        percent=[50, 35, 20, 10, 5, 70, 90],
        contrast=[30, 10, 5, 3],
        exponent=range(15, 26),
    )


def check_exponent(**options: Any) -> Result:
    """Check that the exponent of `racen_risk(**options)` is from 3/4 to 3/2 of n₁I*."""

    def check_regime(regime: Regime) -> Result:
        low, high = (math.exp(factor * compute_log_rate(regime)) for factor in (1.5, 0.75))

        def draw_events(rng: Generator, size: int) -> Any:
            errors = draw_racen_errors(regime, rng, size, **options)
            return (low <= errors) & (errors <= high)

        tolerance = by_effort(quick=0.45, standard=0.3, deep=0.05)
        return montecarlo.probability(draw_events, at_least=0.9, tolerance=tolerance)

    regime_count = by_effort(quick=3, standard=6, deep=60)
    return montecarlo.across(make_wide_strategy(), check_regime, regimes=regime_count)

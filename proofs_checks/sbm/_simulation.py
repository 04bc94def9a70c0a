"""What the simulated theorems share: the regimes, and the errors to set against each other."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ratecheck import Result, by_effort, montecarlo, sbm
lazy from ratecheck.sbm.strategies import Regime

REGIMES = "one community, 400 ≤ n ≤ 600, 4 ≤ n₁I* ≤ 6, 1.6 ≤ p/q ≤ 100, 0.1 ≤ n₁/n ≤ 0.5"
UNTRIMMED = "the start trims no node"


def check_across_regimes(
    check: Callable[[Regime], Result], where: Callable[[Regime], bool] = lambda _: True
) -> Result:
    """Run `check` on regimes that Hypothesis draws from REGIMES.

    With n₁ > n₂ here, exp(-βnI*) is so large that a constant labelling can meet it.
    """
    regimes = sbm.strategies.regimes(exponent=(4, 6), max_nodes=600)
    return montecarlo.across(
        regimes.filter(lambda regime: regime.n >= 400 and regime.n1 <= regime.n2 and where(regime)),
        check,
        regimes=by_effort(quick=2, standard=8, deep=60),
    )


def compute_bound(r: Regime) -> float:
    """exp(-n₁I*)."""
    return math.exp(compute_log_rate(r))


def compute_log_rate(r: Regime) -> float:
    """-n₁I*, which is -βnI* unless the community is the larger group."""
    return float(sbm.log_error_bound(r.n, r.n1 / r.n, r.p, r.q))


def compute_oracle_error(r: Regime) -> float:
    """The exact error of rule (3.12) when it is told every other node's label."""
    return math.exp(sbm.log_known_error(r.n1, r.n2, r.p, r.q))


def draw_loss(method: Callable[..., sbm.Refinement], r: Regime, rng: Generator) -> float:
    """The fraction of nodes that RACE or RACEn mislabels in one graph."""
    graph, truth = r.sample(rng)
    return sbm.extraction_loss(truth, method(graph, 1, rng=rng).labels)


def draw_racen_errors(r: Regime, rng: Generator, size: int, **options: Any) -> NDArray[np.float64]:
    """RACEn's exact chance of mislabelling a random node, given the rest of each of some graphs."""
    risk = sbm.racen_risk(r.n1, r.n2, r.p, r.q, replicates=size, rng=rng, **options)
    return 10**risk.log10_errors


def check_relative_risk(
    r: Regime, reference: float, *, cap: float, options: dict[str, Any] | None = None, **claim: Any
) -> Result:
    """Check a claim about the mean of min(RACEn's error / reference, cap).

    The cap makes the test exact. It sets rare failures of the start aside, as the additive terms of
    Lemmas 4 and 7 do.
    """

    def draw_ratios(rng: Generator, size: int) -> NDArray[np.float64]:
        return np.minimum(draw_racen_errors(r, rng, size, **options or {}) / reference, cap)

    return montecarlo.mean(draw_ratios, bounds=(0, cap), **claim)

"""Check that a test's p-values are valid under its null hypothesis."""

import math
from dataclasses import replace

import numpy as np

from ratecheck.claims import Result, Verdict
from ratecheck.errors import ReplicateError
from ratecheck.montecarlo._decision import DEFAULT_POWER, Plan, decide_verdict
from ratecheck.montecarlo._goodness._equivalence import EquivalenceTest, transform_arcsine
from ratecheck.montecarlo._goodness._wealth import (
    LOG_ODDS_RATIOS,
    average_wealth,
    compute_tail_densities,
)
from ratecheck.montecarlo._replicates import Draw, Replicates
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed

_LEVELS = np.unique(np.r_[np.arange(1, 200) / 200, 2.0 ** (-np.arange(32, 241) / 8)])
_LOG_ODDS_RATIOS = np.r_[math.log(2) / np.array([64, 32, 16]), LOG_ODDS_RATIOS[LOG_ODDS_RATIOS > 0]]


def valid_pvalues(
    draw: Draw,
    *,
    tolerance: float,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check that the p-value `draw(rng)`, simulated under the null, has P(p ≤ a) ≤ a for every a.

    Conservative and discrete p-values pass. A bet that raises the odds of p ≤ a is then a
    supermartingale, so the test is exact at any stopping time. A pass rules out
    asin √P(p ≤ a) ≥ asin √a + `tolerance` at every a.
    """
    alpha, rng = allot(alpha, rng)
    plan = Plan(alpha, power, require_real("tolerance", tolerance, 0, 1))
    replicates, equivalence = Replicates(draw, rng), EquivalenceTest(plan)
    inside, outside = compute_tail_densities(_LEVELS, _LOG_ODDS_RATIOS)
    counts = np.zeros(_LEVELS.size)
    for pvalues in replicates.iterate_batches(max_samples, first=32):
        if (invalid := pvalues[(pvalues < 0) | (pvalues > 1 + 1e-9)]).size:
            raise ReplicateError(f"a p-value must be in [0, 1], but a replicate gave {invalid[0]}")
        count = replicates.count
        counts += np.searchsorted(np.sort(pvalues), _LEVELS, "right")
        equivalence.update(pvalues)
        log_wealth = counts[:, None] * inside + (count - counts[:, None]) * outside
        verdict = decide_verdict(
            violated=average_wealth(log_wealth) >= -math.log(alpha), cleared=equivalence.rejected
        )
        if verdict != Verdict.INCONCLUSIVE:
            break
    if verdict == Verdict.SUPPORTED:
        replicates.require_randomness()
    if verdict == Verdict.REFUTED:
        replicates.require_independence()
    excesses = transform_arcsine(counts / count) - transform_arcsine(_LEVELS)
    worst = excesses.argmax() if verdict == Verdict.REFUTED else np.searchsorted(_LEVELS, 0.05)
    level, frequency = float(_LEVELS[worst]), float(counts[worst] / count)
    result = plan.build_result(
        verdict,
        f"p ≤ {level:.3g} has frequency {frequency:.3g} against the claim ≤ {level:.3g}",
        replicates=count,
        violation=float(excesses.max()),
        evidence={"estimate": frequency, "level": level},
    )
    if verdict == Verdict.REFUTED:
        return result
    rate = math.sin(math.asin(math.sqrt(0.05)) + plan.tolerance) ** 2
    return replace(result, steps=[f"a violation includes P(p ≤ 0.05) ≥ {rate:.3g}"])

"""Check that a simulation has a given distribution, or the same one as another simulation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.montecarlo._decision import DEFAULT_POWER, Plan, decide_verdict
from ratecheck.montecarlo._goodness._comparisons import OneSampleComparison, TwoSampleComparison
from ratecheck.montecarlo._goodness._discrepancy import (
    compute_kolmogorov_distance,
    describe_discrepancy,
)
from ratecheck.montecarlo._goodness._outcomes import OutcomeReplicates
from ratecheck.montecarlo._goodness._references import (
    Cdf,
    Reference,
    build_cdf_reference,
    build_reference,
)
from ratecheck.montecarlo._goodness._wealth import average_wealth
from ratecheck.montecarlo._replicates import Draw, Values
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed

type Comparison = OneSampleComparison | TwoSampleComparison


def same_distribution(
    draw: Draw,
    reference: Any = None,
    *,
    cdf: Cdf | None = None,
    tolerance: float,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check that `draw(rng)` has the distribution of `reference`, or the vectorised `cdf`.

    An outcome is a number, an array or any hashable value. `reference` is a sampler, a SciPy
    distribution, or a mapping from outcomes to probabilities. The test is a mixture of bets, exact
    at any stopping time, and one outcome outside the support refutes.

    A pass rules out a Kolmogorov distance of `tolerance`: for arrays, in each coordinate and each
    projection tested. If the reference's cdf F is known it rules out more, that the true cdf G has
    |asin √G(t) - asin √F(t)| ≥ `tolerance` at any t, which is far tighter in the tails.
    """
    if (reference is None) == (cdf is None):
        raise InputError("give exactly one of reference and cdf")
    alpha, rng = allot(alpha, rng)
    plan = Plan(alpha, power, require_real("tolerance", tolerance, 0, 1))
    # The test has its own stream, so that a sampler that ignores `rng` can be detected.
    test_rng = np.random.default_rng(rng.integers(2**63))
    target = build_reference(reference, test_rng) if cdf is None else build_cdf_reference(cdf)
    samplers = [
        OutcomeReplicates(sampler, rng, target.encode)
        for sampler in ([draw, target.sampler] if target.sampler else [draw])
    ]
    comparisons: list[Comparison] = [
        OneSampleComparison(feature, feature.cdf_limits, plan, test_rng)
        if feature.cdf_limits
        else TwoSampleComparison(feature, plan, test_rng)
        for feature in target.features
    ]
    batches: list[Values] = []
    for rows in samplers[0].iterate_batches(max_samples):
        batches.append(rows)
        if np.any(is_outside := target.is_outside_support(rows)):
            samplers[0].replicates.require_independence()
            return _report_impossible_outcome(plan, target, rows[is_outside], batches)
        reference_rows = [sampler.take(len(rows)) for sampler in samplers[1:]]
        for comparison in comparisons:
            comparison.update(rows, *reference_rows)
        verdict = decide_verdict(
            violated=average_wealth([c.log_wealth for c in comparisons]) >= -math.log(alpha),
            cleared=all(comparison.is_cleared for comparison in comparisons),
        )
        if verdict != Verdict.INCONCLUSIVE:
            break
    if verdict == Verdict.SUPPORTED:
        samplers[0].replicates.require_randomness()
    if verdict == Verdict.REFUTED:
        for sampler in samplers:
            sampler.replicates.require_independence()
        values = np.concatenate(batches)[:, 0]
        target.validate_refutation(values, lambda count: samplers[0].take(count)[-count:, 0])
    return _report_verdict(plan, verdict, comparisons, np.concatenate(batches))


def _report_impossible_outcome(
    plan: Plan, target: Reference, outside: Values, batches: Sequence[Values]
) -> Result:
    decode, row = target.features[0].decode, outside[0]
    outcome = f"{decode(row[0]) if decode else row.squeeze().tolist()!r:.200}"
    count = sum(map(len, batches))
    result = plan.build_result(
        Verdict.REFUTED,
        f"the outcome {outcome} is outside the support of the reference",
        replicates=count,
        violation=math.asin(math.sqrt(len(outside) / count)),
        evidence={"estimate": len(outside) / count},
    )
    return replace(result, witness={"outcome": outcome})


def _report_verdict(
    plan: Plan, verdict: Verdict, comparisons: Sequence[Comparison], rows: Values
) -> Result:
    worst = max(comparisons, key=lambda comparison: comparison.log_wealth)
    ordered = np.sort(worst.feature.project(rows))
    distance = compute_kolmogorov_distance(ordered, worst.compute_cdf_limits)
    if verdict == Verdict.REFUTED:
        finding = describe_discrepancy(ordered, worst.feature, worst.compute_cdf_limits)
    else:
        finding = f"Kolmogorov distance {distance:.3g} against the claim = 0"
    result = plan.build_result(
        verdict, finding, replicates=len(rows), violation=distance, evidence={"estimate": distance}
    )
    if verdict == Verdict.REFUTED:
        return result
    return replace(result, steps=_describe_violations(plan.tolerance, comparisons, rows.shape[1]))


def _describe_violations(
    tolerance: float, comparisons: Sequence[Comparison], dimension: int
) -> list[str]:
    """What counts as a violation, and so what a pass rules out."""
    feature = comparisons[-1].feature
    if feature.decode:
        lines = [f"a violation includes an error of {2 * tolerance:.3g} in any one probability"]
        if not feature.cdf_limits:
            lines.append("outcomes that are not numeric must repeat in the sample to be compared")
    else:
        lines = [f"a violation includes a Kolmogorov distance of {tolerance:.3g}"]
    if feature.cdf_limits:
        lines.append(f"it includes a mass of {tolerance**2:.3g} beyond either end of the support")
    if dimension > 1:
        lines.append(
            f"this covers {len(comparisons)} scalar functions of the array, each coordinate "
            "among them, and not its whole joint distribution"
        )
    return lines

"""Convergence in probability, as far as a finite range of sizes can show it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
lazy from scipy import stats

from ratecheck.claims import Result, Verdict
from ratecheck.montecarlo._decision import DEFAULT_POWER
from ratecheck.montecarlo._means import probability
from ratecheck.montecarlo._replicates import Draw
from ratecheck.montecarlo._sequential import BettingTest
from ratecheck.montecarlo._sized_sample import SizedSample
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed

_MIN_SIZE_RATIO = 4
_STALL_RATIO = 0.8
_SLOWEST_LOG_EXPONENT = 1 / 8
"""A distance that decreases more slowly than (log n)^(-1/8) counts as constant."""
_TREND_SAMPLES = 2000
_TREND_LEVEL = 1e-4


def converges_in_probability(
    draw: Draw,
    limit: float,
    *,
    sizes: Sequence[int],
    tolerance: float,
    max_size: int | None = None,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int = 100_000,
    rng: Seed = None,
) -> Result:
    """Check that X = `draw(rng, n)` comes within `tolerance` of `limit` as n runs over `sizes`.

    Supported: at the largest of `sizes`, P(|X - limit| > tolerance) is under 1/4. If it is over
    1/20, the sizes are extended as in `order_in_probability`. Refuted: it is still over 1/20 at the
    largest size, and the distance has stopped decreasing there. Otherwise inconclusive.
    """
    limit, tolerance = require_real("limit", limit), require_real("tolerance", tolerance, 0)
    alpha, rng = allot(alpha, rng)
    sample = SizedSample(draw, lambda values, _: np.abs(values - limit), sizes, max_size, rng)

    def check_distance(n: int) -> Result:
        result = probability(
            lambda _: sample.take(n, 1)[0] > tolerance,
            at_most=0.05,
            tolerance=0.2,
            alpha=alpha,
            power=power,
            max_samples=max_samples,
            rng=rng,
        )
        event = f"at n = {n}, P(|X - {limit:.6g}| > {tolerance:g})"
        return replace(result, summary=f"{event}: {result.summary}")

    result = check_distance(sample.last)
    if result.verdict == Verdict.REFUTED:
        sample.extend()
        end = sample.sizes[-1]
        start = max((n for n in sample.sizes if _MIN_SIZE_RATIO * n <= end), default=None)
        at_end = result if end == sample.last else check_distance(end)
        if (
            start is not None
            and at_end.verdict == Verdict.REFUTED
            and _has_stalled(sample, start, end, alpha, 1 - power, sample.cap_samples(max_samples))
        ):
            sample.require_independence(start, end)
            trend = f"the distance has stalled from n = {start} to {end}"
            result = replace(at_end, summary=f"{at_end.summary}; {trend}")
        else:
            trend = f"over n = {sample.first} to {end} the distance may still be falling"
            summary = f"{result.summary}; {trend}: try larger sizes"
            result = replace(result, verdict=Verdict.INCONCLUSIVE, summary=summary)
    return result.showing(sample.build_plot("|X - limit|"))


def _has_stalled(
    sample: SizedSample, start: int, end: int, alpha: float, miss: float, max_samples: int
) -> bool:
    """Whether the distance decreases by less than a fifth, and shows no slower decrease either."""

    def compare_distances(ratio: float, max_count: int) -> bool | None:
        """A sign test of distance(end) > ratio · distance(start). None if it is undecided."""
        above, below = (BettingTest(0.5, x, low=0, high=1, resolution=0.05) for x in (alpha, miss))
        count = 0
        while count < max_count and not (above.rejected or below.rejected):
            stop = min(count + 4 + count // 8, max_count)
            before, after = (sample.get_values(n, count, stop) for n in (start, end))
            exceeds = (after > ratio * before).astype(float)
            above.update(exceeds)
            below.update(1 - exceeds)
            count = stop
        return above.rejected if above.rejected or below.rejected else None

    if not compare_distances(_STALL_RATIO, max_samples):
        return False
    count = min(_TREND_SAMPLES, max_samples)
    slowest_ratio = (math.log(start) / math.log(end)) ** _SLOWEST_LOG_EXPONENT
    if (is_constant := compare_distances(slowest_ratio, count)) is not None:
        return is_constant
    # Noise hides a logarithmic decrease between adjacent sizes, but not over a wider range.
    earlier = sample.sizes[max(len(sample.sizes) - 4, 0)]
    before, after = (sample.get_values(n, 0, count) for n in (min(earlier, start), end))
    return bool(stats.mannwhitneyu(before, after, alternative="greater").pvalue > _TREND_LEVEL)

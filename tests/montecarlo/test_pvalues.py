import math

import numpy as np
import pytest
from scipy import stats

from ratecheck import montecarlo as mc
from ratecheck.errors import ReplicateError


def count_verdicts(verdict, draw, **options):
    results = (mc.valid_pvalues(draw, tolerance=0.1, rng=seed, **options) for seed in range(60))
    return sum(result.verdict == verdict for result in results)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.random(size),
        lambda rng, size: rng.integers(1, 21, size) / 20,
        lambda rng: rng.random() ** 0.5,
    ],
    ids=["uniform", "discrete", "conservative"],
)
def test_false_alarm_rate_is_within_alpha(draw):
    assert mc.valid_pvalues(draw, tolerance=0.05)
    assert count_verdicts("refuted", draw, alpha=0.05) <= stats.binom.isf(1e-6, 60, 0.05)


def test_miss_rate_at_tolerance_is_within_power():
    rate = math.sin(math.asin(math.sqrt(0.05)) + 0.1) ** 2

    def draw_pvalues(rng, size):
        uniforms = rng.random(size)
        return np.where(uniforms < rate, 0.05, uniforms)

    assert mc.valid_pvalues(draw_pvalues, tolerance=0.1).verdict == "refuted"
    passes = count_verdicts("supported", draw_pvalues, power=0.95, alpha=1e-300, max_samples=1500)
    assert passes <= stats.binom.isf(1e-6, 60, 0.05)


@pytest.mark.parametrize("pvalue", [-0.1, 1.2, math.nan])
def test_pvalue_outside_unit_interval_is_error(pvalue):
    with pytest.raises(ReplicateError, match=f"gave {pvalue}"):
        mc.valid_pvalues(lambda rng: pvalue, tolerance=0.1)

"""Rounding in a correct sampler or in its reference is no evidence against the sampler."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from ratecheck import InputError, montecarlo

CASES = {
    "float32_beta": (
        lambda rng, size: rng.beta(0.5, 0.5, size).astype("f4"),
        {"reference": stats.beta(0.5, 0.5)},
    ),
    "float32_gamma": (
        lambda rng, size: rng.gamma(0.05, size=size).astype("f4"),
        {"reference": stats.gamma(0.05)},
    ),
    "float32_narrow_uniform": (
        lambda rng, size: rng.uniform(1000.1, 1000.2, size).astype("f4"),
        {"reference": stats.uniform(1000.1, 0.1)},
    ),
    "float64_pole_at_lower_endpoint": (
        lambda rng, size: 1 + rng.gamma(0.05, size=size),
        {"reference": stats.gamma(0.05, loc=1)},
    ),
    "float64_poles_at_both_endpoints": (
        lambda rng, size: 0.1 + 3 * rng.beta(0.02, 0.05, size),
        {"reference": stats.beta(0.02, 0.05, loc=0.1, scale=3)},
    ),
    "float_keys": (
        lambda rng, size: 0.1 * rng.integers(8, size=size) - 0.3,
        {"reference": {k / 10: 1 / 8 for k in range(-3, 5)}},
    ),
    "fraction_keys": (
        lambda rng, size: (rng.integers(3, size=size) / 3).astype("f4"),
        {"reference": {Fraction(k, 3): 1 / 3 for k in range(3)}},
    ),
    "shifted_cdf": (
        lambda rng, size: rng.poisson(4, size) - 3.5,
        {"cdf": lambda x: stats.poisson.cdf(x + 3.5, 4)},
    ),
    "shifted_poisson": (
        lambda rng, size: rng.poisson(4, size) + 0.1,
        {"reference": stats.poisson(4, loc=0.1)},
    ),
}


@pytest.mark.parametrize(("draw", "reference"), CASES.values(), ids=CASES)
def test_rounded_sampler_is_supported_and_biased_one_refuted(draw, reference):
    def draw_biased(rng, size):
        return draw(rng, 2 * size).reshape(2, size).max(axis=0)

    verdicts = [
        montecarlo.same_distribution(sampler, **reference, tolerance=0.02, rng=1).verdict
        for sampler in (draw, draw_biased)
    ]
    assert verdicts == ["supported", "refuted"]


def test_tuple_keys_match_up_to_rounding():
    reference = {("a", 0.3): 0.5, ("b", 0.3): 0.5}
    assert montecarlo.same_distribution(
        lambda rng: ("ab"[rng.integers(2)], 0.1 * 3), reference, tolerance=0.1, rng=1
    )


@pytest.mark.parametrize(("key", "outcome"), [(10**12, 10**12 + 1), (0.3, 0.300001), (0, 1e-20)])
def test_distinct_number_does_not_match_key(key, outcome):
    result = montecarlo.same_distribution(lambda rng: outcome, {key: 1}, tolerance=0.1)
    assert "outside the support" in result.summary


@pytest.mark.parametrize(
    ("sign", "reference"),
    [
        (1, {"cdf": lambda x: stats.gamma.cdf(x - 1, 0.05)}),
        (-1, {"cdf": lambda x: stats.gamma.sf(1 - x, 0.05)}),
        (0, {"reference": stats.dgamma(0.05, loc=1)}),
    ],
)
def test_unresolvable_pole_raises_input_error(sign, reference):
    def draw_sample(rng, size):
        return 1 + (sign or rng.choice([-1, 1], size)) * rng.gamma(0.05, size=size)

    with pytest.raises(InputError, match="few float64 values of 1,"):
        montecarlo.same_distribution(draw_sample, **reference, tolerance=0.01, rng=1)


@pytest.mark.parametrize(("n", "scale"), [(10, 1), (200, 1), (16, 16)])
def test_interpolating_cdf_raises_input_error_unless_sampler_is_biased(n, scale):
    def check_sampler(p):
        return montecarlo.same_distribution(
            lambda rng, size: rng.binomial(n, p, size) / scale,
            cdf=lambda x: stats.Binomial(n=n, p=0.3).cdf(x * scale),
            tolerance=0.01,
            rng=1,
        )

    with pytest.raises(InputError, match="cdf rises between"):
        check_sampler(0.3)
    assert check_sampler(0.35).verdict == "refuted"


def test_rounded_sampler_is_refuted_by_continuous_cdf():
    result = montecarlo.same_distribution(
        lambda rng, size: np.round(rng.normal(size=size), 1),
        cdf=lambda x: stats.norm.cdf(x),
        tolerance=0.01,
        rng=1,
    )
    assert result.verdict == "refuted"


def test_vectorised_kernel_preserves_state_types():
    target = {("a", 1): 0.5, ("b", 2): 0.5}
    result = montecarlo.stationary(lambda rng, x, size: x, target, tolerance=0.05, rng=1)
    assert result.verdict == "supported"

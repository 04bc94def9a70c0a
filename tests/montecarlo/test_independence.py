import numpy as np
import pytest
from scipy import signal, stats

from ratecheck import montecarlo as mc
from ratecheck.errors import ReplicateError
from ratecheck.montecarlo._replicates import Replicates


def make_ar1_sampler(correlation):
    """A stationary AR(1) sequence with standard normal marginals."""

    def draw_sample(rng, size):
        noise = np.sqrt(1 - correlation**2) * rng.normal(size=size - 1)
        return signal.lfilter([1], [1, -correlation], np.r_[rng.normal(), noise])

    return draw_sample


DEPENDENT_SAMPLERS = {
    "AR(1) 0.9": make_ar1_sampler(0.9),
    "AR(1) 0.99": make_ar1_sampler(0.99),
    "AR(1) -0.9": make_ar1_sampler(-0.9),
    "random effect": lambda rng, size: 0.8 * rng.normal() + 0.6 * rng.normal(size=size),
    "repeated value": lambda rng, size: np.full(size, rng.normal()),
}
CHECKS = {
    "mean": lambda draw, seed: mc.mean(draw, equals=0, tolerance=0.05, rng=seed),
    "quantile": lambda draw, seed: mc.quantile(draw, 0.5, equals=0, tolerance=0.02, rng=seed),
    "probability": lambda draw, seed: mc.probability(
        lambda rng, size: draw(rng, size) > 0, equals=0.5, tolerance=0.02, rng=seed
    ),
}


@pytest.mark.parametrize("draw", DEPENDENT_SAMPLERS.values(), ids=DEPENDENT_SAMPLERS)
@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_dependent_batch_raises_replicate_error(check, draw):
    for seed in range(30):
        with pytest.raises(ReplicateError, match="dependent"):
            check(draw, seed)


def test_same_distribution_rejects_dependent_batch():
    with pytest.raises(ReplicateError, match="dependent"):
        mc.same_distribution(make_ar1_sampler(0.9), cdf=stats.norm.cdf, tolerance=0.02)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.standard_cauchy(size),
        lambda rng, size: rng.poisson(1, size),
        lambda rng, size: rng.random(size) < 2e-3,
    ],
)
def test_independent_batches_are_accepted(draw):
    for seed in range(50):
        batches = Replicates(draw, np.random.default_rng(seed)).iterate_batches(20_000)
        assert sum(batch.size for batch in batches) == 20_000

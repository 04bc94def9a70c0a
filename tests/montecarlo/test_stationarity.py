import pytest
from scipy import stats

from ratecheck import InputError
from ratecheck import montecarlo as mc


@pytest.mark.parametrize(
    "target",
    [stats.Normal(), stats.norm(), lambda rng: rng.normal()],
    ids=["distribution", "frozen distribution", "sampler"],
)
@pytest.mark.parametrize(("scale", "verdict"), [(0.6, "supported"), (1.2, "refuted")])
def test_autoregression_is_stationary_only_at_unit_variance(target, scale, verdict):
    def step_chain(rng, state):
        return 0.8 * state + scale * rng.normal()

    assert mc.stationary(step_chain, target, tolerance=0.15).verdict == verdict


@pytest.mark.parametrize("kernel", [lambda rng, state: -state, lambda rng, state, size: -state])
@pytest.mark.parametrize(("mass", "verdict"), [(0.5, "supported"), (0.9, "refuted")])
def test_periodic_kernel_preserves_only_symmetric_target(kernel, mass, verdict):
    assert mc.stationary(kernel, {1: mass, -1: 1 - mass}, tolerance=0.1).verdict == verdict


def test_kernel_may_update_its_state_in_place():
    def step_chain(rng, state):
        state[rng.integers(2)] = rng.normal()
        return state

    assert mc.stationary(step_chain, stats.multivariate_normal([0, 0]), steps=3, tolerance=0.15)


@pytest.mark.parametrize(
    ("kernel", "steps", "message"), [(None, 1, "kernel must be"), (max, 0, "steps must be")]
)
def test_invalid_argument_is_input_error(kernel, steps, message):
    with pytest.raises(InputError, match=message):
        mc.stationary(kernel, stats.Normal(), steps=steps, tolerance=0.1)

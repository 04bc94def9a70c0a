import pytest

from ratecheck import montecarlo as mc
from ratecheck.errors import ReplicateError


def build_error_indicator(rate):
    return lambda rng, size: rng.random(size) < rate


@pytest.mark.parametrize("bounds", [None, (0, 1)])
@pytest.mark.parametrize(
    ("rate", "verdict"),
    [(0.2, "supported"), (0.3, "supported"), (0.31, "supported"), (0.34, "refuted")],
)
def test_verdict_follows_margin(rate, verdict, bounds):
    loss, baseline = build_error_indicator(rate), build_error_indicator(0.3)
    result = mc.not_worse(loss, baseline, margin=0.02, bounds=bounds)
    assert (result.verdict, result.evidence["approximate"]) == (verdict, bounds is None)


def test_common_random_numbers_cancel_shared_noise():
    def compute_loss(rng):
        return rng.normal(scale=1e6) + rng.normal(scale=0.1)

    result = mc.not_worse(compute_loss, lambda rng, size: rng.normal(0, 1e6, size), margin=0.1)
    assert result.holds
    assert result.evidence["replicates"] < 1000


def test_identical_scalar_losses_pass():
    assert mc.not_worse(lambda rng: rng.random(), lambda rng: rng.random(), margin=0.05)


def test_rare_regression_is_not_supported():
    loss, baseline = build_error_indicator(0.30002), build_error_indicator(0.3)
    for seed in range(5):
        assert not mc.not_worse(loss, baseline, margin=1e-5, max_samples=200_000, rng=seed)


@pytest.mark.parametrize(
    ("loss", "message"),
    [(lambda rng: 2, "outside the bounds"), (lambda rng: [0, 1], "must return one number")],
)
def test_invalid_loss_is_error(loss, message):
    with pytest.raises(ReplicateError, match=message):
        mc.not_worse(loss, lambda rng: 0, margin=0.1, bounds=(0, 1))

import math
import sys
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ratecheck import InputError, Result
from ratecheck import montecarlo as mc
from ratecheck.claims import Run
from ratecheck.errors import ReplicateError
from ratecheck.montecarlo._sequential import BettingTest

SIZES = [100, 1000, 10_000]


def make_bernoulli_sampler(p):
    return lambda rng, size: rng.random(size) < p


def make_normal_sampler(shift=0.0):
    return lambda rng, size: rng.normal(shift, size=size)


def draw_exponential(rng, size):
    return rng.exponential(size=size)


def make_scaled_error(rate):
    return lambda rng, n, size: rate(n) * rng.normal(size=size)


# Each check, as a function of how far its claim is from the truth, in tolerances.
CHECKS = {
    "probability": lambda off, **run: mc.probability(
        make_bernoulli_sampler(0.05 + 0.05 * off), at_most=0.05, tolerance=0.05, **run
    ),
    "bounded mean": lambda off, **run: mc.mean(
        lambda rng, size: rng.beta(1, 3, size),
        equals=0.25 - 0.04 * off,
        tolerance=0.04,
        bounds=(0, 1),
        **run,
    ),
    "unbounded mean": lambda off, **run: mc.mean(
        draw_exponential, at_least=1 + 0.2 * off, tolerance=0.2, **run
    ),
    "quantile": lambda off, **run: mc.quantile(
        draw_exponential, 0.7, equals=-math.log(0.3 - 0.1 * off), tolerance=0.1, **run
    ),
}


def assert_frequency_at_most(verdict, check, level, runs=200):
    """The verdict's frequency is at most `level`, by a binomial test at 1e-6."""
    count = sum(check(seed).verdict == verdict for seed in range(runs))
    assert count <= stats.binom.isf(1e-6, runs, level)


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_true_claim_is_supported_and_wrong_constant_refuted(check):
    assert (check(0).verdict, check(1).verdict) == ("supported", "refuted")


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_false_alarms_at_boundary_are_within_alpha(check):
    assert_frequency_at_most("refuted", lambda seed: check(0, alpha=0.05, rng=seed), 0.05)


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_miss_rate_at_tolerance_is_within_power(check):
    assert_frequency_at_most(
        "supported", lambda seed: check(1, power=0.95, rng=seed), 0.05, runs=100
    )


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_insufficient_replicates_are_inconclusive(check):
    result = check(0, max_samples=20)
    assert (result.verdict, result.evidence["replicates"]) == ("inconclusive", 20)


@pytest.mark.parametrize("is_vectorised", [False, True])
@pytest.mark.parametrize("tolerance", [0.01, 0.03, 0.1])
def test_certain_event_needs_little_more_than_minimum_count(tolerance, is_vectorised):
    """No test of power 0.9999 stops before (0.9 - tolerance)^n is 1e-4."""
    draw = make_bernoulli_sampler(1) if is_vectorised else lambda rng: rng.random() < 1
    result = mc.probability(draw, at_least=0.9, tolerance=tolerance, rng=0)
    min_count = math.log(1e-4) / math.log(0.9 - tolerance)
    assert min_count <= result.evidence["replicates"] <= 1.1 * min_count + 2


@given(st.floats(0.01, 0.99), st.floats(1e-4, 2))
def test_mean_wealth_at_boundary_is_one(limit, resolution):
    def compute_wealth(value):
        test = BettingTest(limit, 0.05, low=0, high=1, resolution=resolution)
        test.update(np.array([value]))
        return np.exp(test._log_wealth).sum()

    assert limit * compute_wealth(1) + (1 - limit) * compute_wealth(0) == pytest.approx(1)


def test_approximate_mean_handles_rare_outlier():
    def run_check(seed):
        return mc.mean(
            lambda rng, size: 300.0 * make_bernoulli_sampler(1 / 300)(rng, size),
            equals=1,
            tolerance=0.5,
            rng=seed,
        )

    assert {run_check(seed).verdict for seed in range(20)} == {"supported"}


def test_quantile_accepts_discrete_distribution():
    def draw_poisson(rng, size):
        return rng.poisson(3, size)

    assert mc.quantile(draw_poisson, 0.5, equals=3, tolerance=0.05)
    assert mc.quantile(draw_poisson, 0.5, equals=2, tolerance=0.05).verdict == "refuted"
    assert mc.mean(lambda rng, size: rng.choice([0.1, 0.1], size), equals=0.1, tolerance=1e-9)


def test_zero_probability_is_refuted_by_one_occurrence():
    assert mc.probability(make_bernoulli_sampler(0), equals=0, tolerance=0.01)
    assert (
        mc.probability(make_bernoulli_sampler(0.01), equals=0, tolerance=0.01).verdict == "refuted"
    )


@given(scale=st.sampled_from([1e-150, 1e-9, 1, 1e150]), offset=st.sampled_from([0, 1e6]))
def test_mean_is_scale_invariant(scale, offset):
    def run_check(scale, offset):
        def draw_sample(rng, size):
            return scale * (offset + rng.normal(size=size))

        return mc.mean(draw_sample, equals=scale * offset, tolerance=scale / 5).evidence[
            "replicates"
        ]

    assert run_check(scale, offset) == run_check(1, 0)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda rng: math.nan, "replicate 1 gave nan"),
        (lambda rng: None, "replicate 1 gave None"),
        (lambda rng: 1 / 0, "replicate 1 raised ZeroDivisionError"),
        (lambda rng: rng.random(3), "must return one number"),
        (lambda rng, size: np.r_[0, np.inf, np.zeros(size - 2)], "replicate 2 gave inf"),
        (lambda rng: 2, "outside the bounds"),
    ],
)
def test_invalid_replicate_raises_error(draw, cause):
    with pytest.raises(ReplicateError, match=cause):
        mc.mean(draw, equals=0.5, tolerance=0.1, bounds=(0, 1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give either"),
        ({"equals": 0.5, "at_most": 0.6}, "give either"),
        ({"at_least": 0.6, "at_most": 0.5}, "must not exceed"),
        ({"at_most": 0.95}, "could not fail"),
        ({"at_most": math.nan}, "at_most must be"),
        ({"at_most": 0.5, "alpha": 1}, "alpha must be"),
    ],
)
def test_invalid_claim_raises_input_error(options, cause):
    with pytest.raises(InputError, match=cause):
        mc.probability(make_bernoulli_sampler(0.5), tolerance=0.1, **options)


@given(tests=st.integers(1, 200))
def test_levels_sum_to_at_most_claim_alpha(tests):
    with Run(alpha=0.01).active():
        shares = [mc.allot() for _ in range(tests)]
    assert sum(alpha for alpha, _ in shares) < 0.01
    assert len({rng.random() for _, rng in shares}) == tests


def test_order_is_distinguished_from_log_factor():
    def get_verdict(true, claimed, **options):
        return mc.order_in_probability(
            make_scaled_error(true), claimed, sizes=SIZES, **options
        ).verdict

    def compute_base_order(n):
        return 1 / n

    def compute_log_rate(n):
        return math.log(n) / n

    assert get_verdict(compute_base_order, compute_base_order, sharp=True) == "supported"
    assert get_verdict(lambda n: 1 / n + 3 / n**1.5, compute_base_order) == "supported"
    assert get_verdict(compute_log_rate, compute_base_order) == "refuted"
    assert get_verdict(compute_base_order, compute_log_rate) == "supported"
    assert get_verdict(compute_base_order, compute_log_rate, sharp=True) == "refuted"


def test_order_is_distinguished_from_alternative_unless_range_is_narrow():
    def run_check(true, machines):
        return mc.order_in_probability(
            make_scaled_error(true), lambda k: 1 / k, rival=lambda k: k**-0.5, sizes=machines
        )

    assert run_check(lambda k: 1 / k, [4, 16, 64]).verdict == "supported"
    assert run_check(lambda k: k**-0.5, [4, 16, 64]).verdict == "refuted"
    narrow = run_check(lambda k: k**-0.5, [60, 64])
    assert (narrow.verdict, "cannot tell" in narrow.summary) == ("inconclusive", True)


def test_order_at_its_boundary_is_refuted_within_alpha():
    def run_check(seed):
        draw = make_scaled_error(lambda n: math.log(n) ** 0.5 / n)
        options = {"sizes": [10, 10_000], "alpha": 0.05, "rng": seed}
        return mc.order_in_probability(draw, lambda n: 1 / n, **options)

    assert_frequency_at_most("refuted", run_check, 0.05, runs=100)


@pytest.mark.parametrize(
    ("distance", "verdict"),
    [
        (lambda n: n**-0.5, "supported"),
        (lambda n: n**-0.2, "inconclusive"),
        (lambda n: 0.2, "refuted"),
    ],
)
def test_slow_convergence_is_not_refuted(distance, verdict):
    def draw_sample(rng, n):
        return 3 + distance(n) * rng.uniform(0.9, 1.1)

    assert (
        mc.converges_in_probability(draw_sample, 3, sizes=SIZES, tolerance=0.05).verdict == verdict
    )


def check_below_half(percent):
    return mc.probability(make_bernoulli_sampler(percent / 100), at_most=0.5, tolerance=0.1)


def test_search_reports_minimal_and_worst_failure():
    result = mc.across(st.sampled_from([10, 20, 70, 80, 99]), check_below_half)
    assert (result.verdict, result.witness) == ("refuted", {"regime": "70"})
    assert [failure["regime"] for failure in result.evidence["failures"]] == ["70", "99"]


def test_search_false_alarm_rate_is_within_alpha():
    def run_check(seed):
        def check_at_boundary(percent):
            return mc.probability(
                make_bernoulli_sampler(percent / 100), at_most=percent / 100, tolerance=0.15
            )

        return mc.across(st.integers(10, 80), check_at_boundary, regimes=4, alpha=0.05, rng=seed)

    assert_frequency_at_most("refuted", run_check, 0.05, runs=60)


def test_unconfirmed_failure_is_inconclusive():
    verdicts = iter(["refuted"])
    result = mc.across(st.just(1), lambda _: Result(next(verdicts, "supported"), ""))
    assert result.verdict == "inconclusive"


def test_search_never_proves_and_rejects_empty_strategy():
    assert mc.across(st.integers(), lambda _: Result("proved", "")).verdict == "supported"
    assert mc.across(st.integers(0, 9), lambda n: 1 / n).verdict == "error"
    with pytest.raises(InputError, match="no regime"):
        mc.across(st.integers().filter(lambda _: False), check_below_half)


def test_regimes_are_independent_of_imported_modules(tmp_path, monkeypatch):
    def get_regimes():
        return mc.across(st.integers(), lambda _: Result("supported", ""), regimes=100).tables

    before = get_regimes()
    module = ModuleType("constants")
    module.__file__ = str(tmp_path / "constants.py")
    (tmp_path / "constants.py").write_text(f"numbers = {list(range(7000, 7300))}")
    monkeypatch.setitem(sys.modules, "constants", module)
    assert get_regimes() == before


def draw_with_fixed_seed(rng, n=1):
    return np.random.default_rng(0).normal() / n


@pytest.mark.parametrize(
    "check",
    [
        lambda: mc.order_in_probability(draw_with_fixed_seed, lambda n: 1 / n, sizes=SIZES),
        lambda: mc.converges_in_probability(draw_with_fixed_seed, 0, sizes=SIZES, tolerance=0.1),
        lambda: mc.quantile(draw_with_fixed_seed, 0.5, at_most=1, tolerance=0.2),
    ],
)
def test_fixed_seed_sampler_is_not_supported(check):
    with pytest.raises(ReplicateError, match="never draws from `rng`"):
        check()

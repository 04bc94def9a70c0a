"""Claims whose truth is known analytically and that a finite sample easily misjudges."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import exp, log, sqrt
from scipy import stats

from ratecheck import InputError, all_of
from ratecheck import montecarlo as mc
from ratecheck.errors import ReplicateError

SIZES = [100, 1000, 10**4]


def draw_normal(rng, size):
    return rng.normal(size=size)


def make_bernoulli_sampler(p):
    return lambda rng, size: rng.random(size) < p


def make_jump_sampler(p):
    return lambda rng, size: rng.normal(size=size) + (rng.random(size) < p) / p


def check_root_n_order(draw, sizes=SIZES, **options):
    return mc.order_in_probability(draw, lambda n: n**-0.5, sizes=sizes, **options)


HEAVY_TAILED_MEANS = {
    "exp(4Z)": (lambda rng, size: exp(4 * rng.normal(size=size)), exp(8)),
    "exp(5Z)": (lambda rng, size: exp(5 * rng.normal(size=size)), exp(12.5)),
    "likelihood ratio": (lambda rng, size: exp(sqrt(50) * rng.normal(size=size) - 25), 1),
    "importance weight": (lambda rng, size: exp(0.48 * rng.normal(size=size) ** 2) / 5, 1),
    "Pareto 1.05": (lambda rng, size: rng.pareto(1.05, size), 20),
    "Pareto 1.2": (lambda rng, size: rng.pareto(1.2, size), 5),
    "Bernoulli 1e-4": (make_bernoulli_sampler(1e-4), 1e-4),
    "scaled Bernoulli": (lambda rng, size: 2**20 * (rng.random(size) < 2**-20), 1),
    "jump 1e-3": (make_jump_sampler(1e-3), 1),
    "jump 1e-5": (make_jump_sampler(1e-5), 1),
}
TRUE_ORDERS = {
    "rare event": (lambda rng, n, size: rng.binomial(n, 1e-3, size) / n - 1e-3, SIZES),
    "lognormal mean": (
        lambda rng, n, size: exp(2 * rng.normal(size=(size, n))).mean(1) - exp(2),
        [10, 100, 1000],
    ),
    "logarithmic correction": (
        lambda rng, n, size: n**-0.5 * (1 - 3 / log(n)) * rng.normal(size=size),
        SIZES,
    ),
    "bias crosses zero": (
        lambda rng, n, size: n**-0.5 * (rng.normal(size=size) + 3 - 30 / sqrt(n)),
        SIZES,
    ),
}
TRUE_LIMITS = {
    "logarithmic bias": (
        lambda rng, n: 1 / log(n) + rng.normal() / sqrt(n),
        [10**4, 10**5, 10**6],
        0.05,
    ),
    "Gaussian maximum": (lambda rng, n: rng.normal(size=n).max() - sqrt(2 * log(n)), SIZES, 0.1),
    "bias changes sign": (
        lambda rng, n: 3 * n**-0.25 - 17 * n**-0.5 + rng.normal() / sqrt(n),
        SIZES,
        0.05,
    ),
}


@pytest.mark.parametrize(("draw", "expected"), HEAVY_TAILED_MEANS.values(), ids=HEAVY_TAILED_MEANS)
def test_true_heavy_tailed_mean_is_not_refuted(draw, expected):
    for seed in range(2):
        options = {"tolerance": 0.1 * expected, "max_samples": 2_000_000, "rng": seed}
        assert mc.mean(draw, equals=expected, **options).verdict != "refuted"


def test_inconclusive_mean_names_unmet_requirement():
    draw, expected = HEAVY_TAILED_MEANS["exp(5Z)"]
    result = mc.mean(draw, equals=expected, tolerance=0.1 * expected, max_samples=10_000)
    assert result.verdict == "inconclusive"
    assert "effective count" in result.summary


@pytest.mark.parametrize(
    ("draw", "options", "max_replicates"),
    [
        (draw_normal, {}, 1_100_000),
        (lambda rng: rng.normal(), {}, 115_000),
        (draw_normal, {"max_samples": 20_000}, 20_000),
        (draw_normal, {"light_tails": True}, 200),
    ],
)
def test_false_unbounded_mean_is_refuted(draw, options, max_replicates):
    result = mc.mean(draw, equals=2, tolerance=0.1, **options)
    assert result.verdict == "refuted"
    assert result.evidence["replicates"] <= max_replicates


def test_constant_prefix_does_not_support_mean():
    verdicts = Counter(
        mc.mean(make_bernoulli_sampler(1e-4), at_most=1e-6, tolerance=1e-5, rng=seed).verdict
        for seed in range(5)
    )
    assert verdicts == {"refuted": 5}


@pytest.mark.parametrize(
    ("sign", "bounds"), [(1, (0, None)), (1, (0, math.inf)), (-1, (None, 0))], ids=str
)
def test_one_bound_gives_exact_test(sign, bounds):
    def run_check(side, limit):
        def draw_sample(rng, size):
            return sign * rng.exponential(size=size)

        return mc.mean(draw_sample, **{side: sign * limit}, tolerance=0.1, bounds=bounds)

    near_side, far_side = ["at_least", "at_most"][::sign]
    for result, expected in [
        (run_check(near_side, 1), "supported"),
        (run_check(far_side, 0.7), "refuted"),
    ]:
        assert (result.verdict, result.evidence["approximate"]) == (expected, False)
        assert result.evidence["replicates"] < 10_000
    assert run_check(far_side, 1).evidence["approximate"]


@pytest.mark.parametrize("bounds", [(1, 0), (0,), 3, (math.nan, 1), ("a", None)], ids=str)
def test_invalid_bounds_raise_input_error(bounds):
    with pytest.raises(InputError, match="bounds"):
        mc.mean(draw_normal, equals=0, tolerance=0.1, bounds=bounds)


def test_array_mean_names_violated_index():
    covariance = np.array([[1, 0.8], [0.8, 1]])

    def run_check(factor):
        def draw_sample(rng, size):
            x = rng.normal(size=(size, 2)) @ factor.T
            return x[:, :, None] * x[:, None, :]

        return mc.mean(draw_sample, equals=covariance, tolerance=0.1, max_samples=200_000)

    factor = np.linalg.cholesky(covariance)
    assert run_check(factor).verdict == "supported"
    result = run_check(factor * [[1], [1.3]])
    assert (result.verdict, result.summary.split(" 1.")[0]) == ("refuted", "mean[1, 1]")


def test_array_mean_validates_shapes():
    assert mc.mean(lambda rng: rng.random(2), at_least=0.4, at_most=[0.5, 0.6], tolerance=0.1)
    with pytest.raises(ReplicateError, match=r"shape \(3,\), got shape \(2,\)"):
        mc.mean(lambda rng: rng.random(2), equals=np.zeros(3), tolerance=0.1)
    with pytest.raises(InputError, match="one shape"):
        mc.mean(draw_normal, at_least=[0, 0], at_most=[1, 1, 1], tolerance=0.1)


@pytest.mark.parametrize(
    "check",
    [
        lambda: mc.probability(
            lambda g, size: g.normal(size=size) > 4, at_most=1e-9, tolerance=1e-3
        ),
        lambda: mc.probability(make_bernoulli_sampler(1 - 3e-5), at_least=1 - 1e-9, tolerance=1e-3),
        lambda: mc.quantile(draw_normal, 1 - 1e-9, at_most=4, tolerance=1e-3),
    ],
)
def test_tail_bound_below_tolerance_is_still_refuted(check):
    assert check().verdict == "refuted"


@settings(max_examples=15, deadline=None, derandomize=True)
@given(limit=st.floats(1e-4, 1e-2), factor=st.floats(12, 50))
def test_tail_bound_false_by_large_factor_is_not_supported(limit, factor):
    assert not mc.probability(
        make_bernoulli_sampler(factor * limit), at_most=limit, tolerance=0.9 - limit
    )


def test_quantile_accepts_both_scipy_discrete_interfaces():
    classic, modern = stats.binom(10, 0.3), stats.Binomial(n=10, p=0.3)
    for draw in [
        lambda rng, size: classic.rvs(size, random_state=rng),
        lambda rng, size: modern.sample(size, rng=rng),
    ]:
        assert mc.quantile(draw, 0.5, equals=modern.median(), tolerance=0.05)
        assert mc.quantile(draw, 0.5, equals=2, tolerance=0.05).verdict == "refuted"


def check_gaussian_tail(t, constant=1):
    bound = constant * exp(-t * t / 2)
    return mc.probability(lambda g, size: g.normal(size=size) > t, at_most=bound, tolerance=0.01)


@pytest.mark.parametrize("constant", [1, 2])
def test_vacuous_regime_is_skipped(constant):
    result = mc.across(st.integers(0, 5), lambda t: check_gaussian_tail(t, constant))
    assert result.verdict == "supported"
    assert result.tables[0].rows[0][1] == "skipped"


def test_all_regimes_vacuous_is_error():
    result = mc.across(st.just(0), lambda t: all_of([check_gaussian_tail(t)] * 2))
    assert (result.verdict, "vacuous" in result.summary) == ("error", True)


def test_vacuous_part_does_not_hide_refuted_part():
    def run_check(t):
        return all_of([check_gaussian_tail(t), check_gaussian_tail(t, 0.1)])

    assert mc.across(st.just(0), run_check).verdict == "refuted"


@pytest.mark.parametrize(("draw", "sizes"), TRUE_ORDERS.values(), ids=TRUE_ORDERS)
def test_transient_violation_of_order_is_inconclusive(draw, sizes):
    result = check_root_n_order(draw, sizes)
    assert result.verdict == "inconclusive"
    assert "not confirmed from n = " in result.summary


def test_decaying_term_does_not_mask_log_factor():
    def draw_sample(rng, n, size):
        return (log(n) / sqrt(n) + 100 / n) * rng.normal(size=size)

    assert {check_root_n_order(draw_sample, rng=seed).verdict for seed in range(10)} == {"refuted"}


def test_decaying_term_does_not_prevent_support():
    assert check_root_n_order(lambda g, n, size: (1 / sqrt(n) + 100 / n) * g.normal(size=size))


def test_sizes_are_not_extended_beyond_max_size():
    requested_sizes = set()

    def draw_sample(rng, n):
        requested_sizes.add(n)
        return rng.normal()

    assert check_root_n_order(draw_sample, max_size=50_000).verdict == "refuted"
    assert requested_sizes == {*SIZES, 50_000}


@pytest.mark.parametrize(("words_per_n", "largest"), [(0, 10**7), (0.5, 10**5), (1, 10**4)])
def test_random_word_count_limits_size_extension(words_per_n, largest):
    requested_sizes = set()

    def draw_sample(rng, n):
        requested_sizes.add(n)
        return rng.random(1 + int(words_per_n * n))[0]

    assert check_root_n_order(draw_sample).verdict == "refuted"
    assert max(requested_sizes) == largest


@pytest.mark.parametrize(("exponent", "expected"), [(-0.2, "refuted"), (-0.35, "inconclusive")])
def test_only_fast_growth_refutes_if_larger_sizes_fail(exponent, expected):
    scales = {n: n**exponent for n in SIZES}
    result = check_root_n_order(lambda rng, n, size: scales[n] * rng.normal(size=size))
    assert result.verdict == expected


@pytest.mark.parametrize(("draw", "sizes", "tolerance"), TRUE_LIMITS.values(), ids=TRUE_LIMITS)
def test_slow_limit_is_inconclusive(draw, sizes, tolerance):
    result = mc.converges_in_probability(draw, 0, sizes=sizes, tolerance=tolerance)
    assert result.verdict == "inconclusive"
    assert f"over n = {sizes[0]} to " in result.summary


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.standard_cauchy(),
        lambda rng, n: 0.2 + rng.normal() / sqrt(n),
        lambda rng, n: 0.2 + (5 + rng.normal()) / sqrt(n),
        lambda rng, n: 0.2 + rng.normal(size=n).mean(),
    ],
)
def test_false_limit_is_refuted(draw):
    assert mc.converges_in_probability(draw, 0, sizes=SIZES, tolerance=0.05).verdict == "refuted"


@pytest.mark.parametrize(
    ("order", "sharp", "expected"),
    [(2, True, "supported"), (3, False, "refuted"), (1, False, "supported"), (1, True, "refuted")],
)
def test_order_of_deterministic_solver_is_checked(order, sharp, expected):
    def compute_trapezoid_error(n):
        x = np.linspace(0, 1, n + 1)
        return np.trapezoid(exp(x), x) - (math.e - 1)

    result = mc.order_in_probability(
        compute_trapezoid_error, lambda n: n**-order, sizes=[8, 64, 512], sharp=sharp
    )
    assert result.verdict == expected

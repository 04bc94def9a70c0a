import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from ratecheck import montecarlo
from ratecheck.errors import InputError, ReplicateError

SIZES = [2**k for k in range(4, 15)]


def estimate_scaled_normal_rate(scale, **options):
    def draw_sample(rng, n, size):
        return scale(n) * rng.normal(size=size)

    return montecarlo.estimate_rate(draw_sample, **{"sizes": SIZES, "replicates": 50_000} | options)


def is_covered(found, value):
    return found.interval[0] <= value <= found.interval[1]


@settings(max_examples=25)
@given(st.floats(-4, 2), st.floats(0.2, 1.5), st.floats(0, 3), st.floats(-50, 50))
def test_rate_interval_covers_deterministic_two_term_error(exponent, decay, weight, log_scale):
    def draw_sample(rng, n):
        return -(10**log_scale) * n**exponent * (1 + weight * n**-decay)

    found = montecarlo.estimate_rate(draw_sample, sizes=SIZES, log_power=0)
    assert is_covered(found, exponent)
    assert found.interval[1] - found.interval[0] < 0.2


def test_rate_interval_covers_where_regression_slope_is_biased():
    found = estimate_scaled_normal_rate(lambda n: n**-0.5 * (1 + 3 * n**-0.25), log_power=0)
    assert is_covered(found, -0.5)
    assert np.polyfit(np.log(SIZES), np.log(found.errors), 1)[0] < -0.58


@pytest.mark.parametrize(
    "correction", [lambda n: 1 + 2 * n**-0.3 + 5 / n, lambda n: 1 - n**-0.25 + 2 * n**-0.5]
)
def test_rate_interval_covers_three_term_error(correction):
    found = montecarlo.estimate_rate(lambda rng, n: correction(n) / n, sizes=SIZES, log_power=0)
    assert is_covered(found, -1)


@pytest.mark.parametrize(
    "correction", [lambda n: 1 + n**-0.2, lambda n: 1 + 3 * n**-0.2, lambda n: 1 + 10 * n**-0.5]
)
def test_rate_interval_covers_slow_or_large_correction(correction):
    estimates = [
        estimate_scaled_normal_rate(lambda n: correction(n) / n, log_power=0, rng=seed)
        for seed in range(10)
    ]
    assert sum(is_covered(found, -1) for found in estimates) >= 9


def test_rate_interval_covers_when_correction_resembles_log_factor():
    def compute_kde_bias(rng, n):
        """At the mode of a normal density, with a normal kernel of bandwidth 2 n^-1/5."""
        return (1 + 4 * n**-0.4) ** -0.5 - 1

    assert is_covered(montecarlo.estimate_rate(compute_kde_bias, sizes=SIZES), -0.4)


def test_spread_of_maximum_narrows_interval_with_unknown_log_factor():
    def draw_maximum(rng, n, size):
        """The largest of n exponential variables of mean 1/n, which is (log n + Gumbel)/n."""
        return -np.log(rng.beta(1, n, size)) / n

    found = montecarlo.estimate_rate(draw_maximum, sizes=SIZES, replicates=50_000)
    assert is_covered(found, -1)
    assert np.ptp(found.interval) < 0.08 < np.ptp([*found.interval, *found.refit(0).interval])


def test_rate_interval_covers_when_bias_resembles_maximum():
    def draw_kde_error(rng, n, size):
        """Oversmoothed, so the spread is smaller than the bias by n^(-1/12) only."""
        h = 2 * n ** (-1 / 6)
        mean = (1 + h * h) ** -0.5
        variance = (1 / (h * math.sqrt(2 + h * h)) - mean**2) / n
        return rng.normal(mean - 1, math.sqrt(variance), size)

    assert is_covered(montecarlo.estimate_rate(draw_kde_error, sizes=SIZES), -1 / 3)


def test_small_irregular_term_drops_no_size():
    def compute_error(rng, n):
        return (1 + 0.003 * (-1) ** n.bit_length()) / n

    found = montecarlo.estimate_rate(compute_error, sizes=SIZES, log_power=0)
    assert is_covered(found, -1)
    assert found.fitted_sizes == found.sizes


def test_unknown_log_factor_widens_interval_and_is_not_reported():
    found = estimate_scaled_normal_rate(lambda n: math.log(n) / n)
    given_power = found.refit(1)
    assert is_covered(found, -1)
    assert found.log_power is None
    assert given_power.exponent == pytest.approx(-1, abs=0.005)
    assert np.ptp(given_power.interval) < np.ptp(found.interval) / 2


def test_local_slope_standard_errors_are_calibrated_without_moments():
    found = montecarlo.estimate_rate(
        lambda rng, n, size: rng.standard_cauchy(size) / n, sizes=range(10, 400), replicates=400
    )
    z = (np.array(found.local_slopes) + 1) / found.local_slope_standard_errors
    assert z.std() == pytest.approx(1, abs=0.15)


def test_exponential_decay_has_no_exponent_interval():
    found = estimate_scaled_normal_rate(lambda n: math.exp(-n / 100))
    assert found.interval == (-math.inf, math.inf)
    assert "no power law" in str(found)
    assert len(found.plot().axes) == 2


def test_default_replicates_depend_on_work_and_seed_only():
    def draw_sample(rng, n):
        return rng.random(n).mean() - 0.5

    sizes = [20_000, 40_000, 80_000, 160_000]
    first, second = (montecarlo.estimate_rate(draw_sample, sizes=sizes, rng=1) for _ in range(2))
    assert first == second
    assert first.replicates[0] > 2 * first.replicates[2]


@pytest.mark.parametrize(
    ("draw", "sizes", "error", "message"),
    [
        (lambda rng, n: 1, [10, 10, 20, 30], InputError, "at least 4 distinct"),
        (lambda rng, n: 1, [0.1, 2, 3, 4], InputError, "sizes must be"),
        (lambda rng, n: 1, 100, InputError, "sizes must be a sequence"),
        (lambda rng, n: 0, SIZES, InputError, "exactly 0 in 100%"),
        (lambda rng, n: math.nan, SIZES, ReplicateError, "at n = 16, replicate 1 gave nan"),
    ],
)
def test_rate_rejects_invalid_input(draw, sizes, error, message):
    with pytest.raises(error, match=message):
        montecarlo.estimate_rate(draw, sizes=sizes)


def test_rate_command_writes_json_and_figure(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("solver.py").write_text("def error(rng, n):\n    return 3 / n**2\n")
    done = cli(*"rate solver.py:error --sizes 16..1024:7:log --out rate.png --json".split())
    assert json.loads(done.out)["exponent"] == pytest.approx(-2, abs=0.001)
    assert Path("rate.png").read_bytes().startswith(b"\x89PNG")
    assert "exponent -2.000" in cli(*"rate solver.py:error --out rate.csv".split()).out
    assert len(Path("rate.csv").read_text().splitlines()) == 12
    assert cli(*"rate solver.py:error --sizes many".split()).code == 2


@pytest.mark.parametrize(
    ("score", "dimension", "threshold", "expected"),
    [
        (lambda z: (z * z).sum(axis=1), 5, 66, stats.chi2.sf(66, 5)),
        (lambda z: np.abs(z).max(axis=1), 3, 7, 6 * stats.norm.sf(7)),
        (lambda z: (z > 0).sum(axis=1), 25, 23, 26 / 2**25),
        (lambda z: z, 1, -1, stats.norm.sf(-1)),
    ],
    ids=["chi-square", "six modes", "discrete", "common"],
)
def test_rare_probability_matches_exact_tail(score, dimension, threshold, expected):
    found = montecarlo.estimate_rare_probability(score, dimension=dimension, threshold=threshold)
    assert abs(found.estimate - expected) < 4 * found.standard_error < 2 * expected
    assert found.calls <= 100_000


def test_rare_interval_covers_when_runs_are_skewed():
    options = {"dimension": 1, "threshold": stats.norm.isf(1e-20), "calls": 1}
    estimates = [
        montecarlo.estimate_rare_probability(lambda z: z, **options, rng=seed) for seed in range(40)
    ]
    assert sum(is_covered(found, 1e-20) for found in estimates) >= 37


@pytest.mark.parametrize("score", [lambda z: np.minimum(z[:, 0], 3), lambda z: np.zeros(len(z))])
def test_unreachable_threshold_gives_zero_with_upper_limit(score):
    found = montecarlo.estimate_rare_probability(score, dimension=2, threshold=5)
    assert found.estimate == found.interval[0] == 0 < found.interval[1] < 0.01


def test_score_with_wrong_shape_raises_input_error():
    with pytest.raises(InputError, match="one number for each row"):
        montecarlo.estimate_rare_probability(np.sum, dimension=2, threshold=5)


@pytest.mark.parametrize(
    ("bound", "verdict"), [(1e-13, "refuted"), (1e-12, "inconclusive"), (1e-9, "inconclusive")]
)
def test_only_false_tail_bound_is_refuted(bound, verdict):
    options = {"dimension": 2, "threshold": stats.norm.isf(1e-12), "at_most": bound}
    assert montecarlo.refute_tail_bound(lambda z: z[:, 0], **options).verdict == verdict


def test_threshold_brackets_sample_size_of_z_test():
    def draw_rejections(rng, n, size):
        assert isinstance(n, int)
        return rng.normal(0.2 * math.sqrt(n), size=size) > stats.norm.isf(0.05)

    found = montecarlo.find_threshold(
        draw_rejections, 0.8, bracket=(10, 5000), tolerance=0.05, max_samples=10**6
    )
    assert is_covered(found, ((stats.norm.isf(0.05) + stats.norm.ppf(0.8)) / 0.2) ** 2)
    assert found.converged
    assert found.interval[1] <= 1.05 * found.interval[0]


@settings(max_examples=30)
@given(st.floats(-2, 2), st.sampled_from([-1, 1]), st.booleans())
def test_threshold_interval_covers_crossing(crossing, direction, is_binary):
    def draw_sample(rng, x, size):
        probability = special.expit(4 * direction * (x - crossing))
        return rng.random(size) < probability if is_binary else rng.exponential(probability, size)

    found = montecarlo.find_threshold(draw_sample, 0.5, bracket=(-3, 3), confidence=0.9999)
    assert is_covered(found, crossing)
    assert is_covered(found, found.estimate)
    assert np.ptp(found.interval) < 0.2
    assert found.replicates <= 200_000


def test_threshold_handles_rare_events():
    found = montecarlo.find_threshold(
        lambda rng, p, size: rng.random(size) < p, 1e-3, bracket=(1e-6, 0.5)
    )
    assert is_covered(found, 1e-3)
    assert not found.converged


@pytest.mark.parametrize(
    ("bracket", "message"),
    [((3, 5), "does not enclose"), ((0, 5), "cannot be distinguished"), (5, "must be a pair")],
)
def test_threshold_rejects_invalid_bracket(bracket, message):
    with pytest.raises(InputError, match=message):
        montecarlo.find_threshold(lambda rng, x, size: rng.normal(x, size=size), 0, bracket=bracket)

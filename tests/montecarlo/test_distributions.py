import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ratecheck import montecarlo as mc
from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._goodness import _wealth

# Each check takes the distance from the claim, in units of its tolerance.
CHECKS = {
    "one sample": lambda offset, **options: mc.same_distribution(
        lambda rng, size: rng.random(size) + 0.15 * offset,
        cdf=lambda x: x.clip(0, 1),
        tolerance=0.15,
        **options,
    ),
    "two samples": lambda offset, **options: mc.same_distribution(
        lambda rng, size: rng.random(size) < 0.4,
        lambda rng, size: rng.random(size) < 0.4 + 0.2 * offset,
        tolerance=0.2,
        **options,
    ),
}
each_check = pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)


@each_check
def test_true_claim_is_supported_and_false_claim_refuted(check):
    assert (check(0).verdict, check(1).verdict) == ("supported", "refuted")


@each_check
def test_false_alarm_rate_is_within_alpha(check):
    count = sum(check(0, alpha=0.05, rng=seed).verdict == "refuted" for seed in range(30))
    assert count <= stats.binom.isf(1e-6, 30, 0.05)


@each_check
def test_miss_rate_at_tolerance_is_within_power(check):
    count = sum(check(1, power=0.95, rng=seed).verdict == "supported" for seed in range(30))
    assert count <= stats.binom.isf(1e-6, 30, 0.05)


@each_check
def test_small_sample_is_inconclusive(check):
    result = check(0, max_samples=20)
    assert (result.verdict, result.evidence["replicates"]) == ("inconclusive", 20)


def test_sampler_with_fixed_seed_is_error():
    def draw_sample(rng):
        return np.random.default_rng(0).normal()

    with pytest.raises(ReplicateError, match="never draws from `rng`"):
        mc.same_distribution(draw_sample, draw_sample, tolerance=0.2)


def draw_binomial(rng, size):
    return rng.binomial(10, 0.3, size)


def draw_normal(rng, size):
    return rng.normal(size=size)


def draw_collinear(rng, size):
    return rng.normal(size=(size, 1)) * [1e-9, 2e9]


def draw_ragged(rng):
    return tuple(range(rng.integers(3)))


def draw_shuffled_buffer(rng, buffer=np.arange(3)):  # noqa: B008
    rng.shuffle(buffer)
    return buffer


PERMUTATIONS = dict.fromkeys(itertools.permutations(range(3)), Fraction(1, 6))
COLLINEAR = stats.multivariate_normal(cov=[[1e-18, 2], [2, 4e18]], allow_singular=True)
TRUE_CLAIMS = {
    "interpolating cdf": (draw_binomial, {"cdf": stats.Binomial(n=10, p=0.3).cdf}),
    "frozen cdf": (draw_binomial, {"cdf": stats.binom(10, 0.3).cdf}),
    "shifted step cdf": (
        lambda rng, size: draw_binomial(rng, size) - 3,
        {"cdf": lambda x: stats.binom.cdf(x + 3, 10, 0.3)},
    ),
    "mixed cdf": (
        lambda rng, size: draw_normal(rng, size).clip(0),
        {"cdf": lambda x: (x >= 0) * stats.norm.cdf(x)},
    ),
    "unfrozen distribution": (draw_normal, {"reference": stats.norm}),
    "transformed distribution": (
        lambda rng, size: rng.normal(1, 2, size),
        {"reference": 2 * stats.Normal() + 1},
    ),
    "mixture": (
        lambda rng, size: rng.normal(3 * rng.integers(2, size=size)),
        {"reference": stats.Mixture([stats.Normal(), stats.Normal(mu=3)])},
    ),
    "fractional atoms": (
        lambda rng, size: rng.choice([0.5, 1.25], size),
        {"reference": stats.rv_discrete(values=([0.5, 1.25], [0.5, 0.5]))},
    ),
    "underflow to zero": (
        lambda rng, size: rng.gamma(0.002, size=size),
        {"reference": stats.gamma(0.002)},
    ),
    "float32": (lambda rng, size: rng.random(size, np.float32), {"reference": stats.uniform()}),
    "one-dimensional normal": (draw_normal, {"reference": stats.multivariate_normal(0, 1)}),
    "singular covariance": (draw_collinear, {"reference": COLLINEAR}),
    "12 dimensions": (
        lambda rng, size: rng.normal(size=(size, 12)),
        {"reference": stats.multivariate_normal(np.zeros(12))},
    ),
    "multinomial": (
        lambda rng, size: rng.multinomial(5, [0.4, 0.6], size),
        {"reference": stats.multinomial(5, [0.4, 0.6])},
    ),
    "reused buffer": (draw_shuffled_buffer, {"reference": PERMUTATIONS}),
    "reused buffer as reference": (
        lambda rng: rng.permutation(3),
        {"reference": draw_shuffled_buffer},
    ),
    "mixed types": (
        lambda rng: [None, "1", 1][rng.integers(3)],
        {"reference": {None: 1 / 3, "1": 1 / 3, 1: 1 / 3, 2: 0}},
    ),
    "ragged tuples": (draw_ragged, {"reference": draw_ragged}),
}


@pytest.mark.parametrize(("draw", "options"), TRUE_CLAIMS.values(), ids=TRUE_CLAIMS)
def test_correct_sampler_is_supported(draw, options):
    assert mc.same_distribution(draw, **options, tolerance=0.12)


@pytest.mark.parametrize(
    ("draw", "reference", "witness"),
    [
        (lambda rng: -1 if rng.random() < 0.01 else rng.exponential(), stats.expon(), "-1.0"),
        (lambda rng: 2.5 if rng.random() < 0.01 else rng.poisson(3), stats.poisson(3), "2.5"),
        (lambda rng: "b" if rng.random() < 0.01 else "a", {"a": 1, "b": 0}, "'b'"),
        (lambda rng: [1, 1], COLLINEAR, "[1.0, 1.0]"),
    ],
)
def test_outcome_outside_support_is_witness(draw, reference, witness):
    result = mc.same_distribution(draw, reference, tolerance=0.02)
    assert (result.verdict, result.witness) == ("refuted", {"outcome": witness})


def test_refutation_names_outcome_that_differs():
    def draw_sample(rng, size):
        return rng.choice(list("abcd"), size, p=[0.3, 0.3, 0.1, 0.3])

    summary = mc.same_distribution(draw_sample, dict.fromkeys("abcd", 0.25), tolerance=0.02).summary
    assert summary.startswith("X = 'c' has frequency")
    assert "against 0.25 in the reference" in summary


def test_refutation_names_unexpected_atom():
    def draw_sample(rng, size):
        return np.where(rng.random(size) < 0.05, 0.25, rng.normal(size=size))

    assert mc.same_distribution(draw_sample, stats.Normal(), tolerance=0.02).summary.startswith(
        "X = 0.25"
    )


@pytest.mark.parametrize("cut", [0.001, 0.5, 0.9])
def test_arcsine_violation_at_tolerance_is_missed_within_power(cut):
    mass = math.sin(math.asin(math.sqrt(cut)) + 0.1) ** 2

    def draw_sample(rng, size):
        return np.interp(rng.random(size), [0, mass, 1], [0, cut, 1])

    # At this alpha, only the equivalence test can stop a run early.
    options = {"tolerance": 0.1, "alpha": 1e-300, "power": 0.95, "max_samples": 1500}
    passes = sum(
        mc.same_distribution(draw_sample, stats.Uniform(a=0, b=1), **options, rng=seed).holds
        for seed in range(20)
    )
    assert passes <= stats.binom.isf(1e-6, 20, 0.05)


def test_outcomes_that_never_repeat_are_inconclusive():
    result = mc.same_distribution(
        lambda rng: f"a{rng.random()}",
        lambda rng: f"b{rng.random()}",
        tolerance=0.2,
        max_samples=2000,
    )
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ({"a": 0.5, "b": 0.4}, "must sum to 1"),
        ({"a": 1.5, "b": -0.5}, "probability of 'a'"),
        ([0.5, 0.5], "must be a function of rng, a SciPy distribution"),
        (stats.gamma, "lacks its parameters"),
        (stats.norm(0, -1), "valid scalar parameters"),
        (stats.Normal(mu=[0, 1]), "valid scalar parameters"),
    ],
)
def test_invalid_reference_is_input_error(reference, message):
    with pytest.raises(InputError, match=message):
        mc.same_distribution(draw_normal, reference, tolerance=0.1)


@pytest.mark.parametrize(
    ("draw", "reference", "message"),
    [
        (lambda rng: math.nan, stats.Normal(), "gave nan"),
        (lambda rng: math.nan, {0: 1}, "gave nan"),
        (lambda rng: [0, math.inf], COLLINEAR, "gave inf"),
        (lambda rng: "1", stats.Normal(), "must be one number"),
        (lambda rng: rng.random(3), COLLINEAR, r"shape \(2,\)"),
        (lambda rng, size: 0.0, stats.Normal(), "replicates at once"),
        (lambda rng: {}, {0: 1}, "unhashable"),
    ],
)
def test_invalid_replicate_is_error(draw, reference, message):
    with pytest.raises(ReplicateError, match=message):
        mc.same_distribution(draw, reference, tolerance=0.1)


@settings(max_examples=3, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), max_size=50))
def test_cell_wealth_is_martingale(history):
    counts = _wealth.count_cells(np.array(history))[None]
    before = _wealth.compute_cell_wealth(counts)
    after = [_wealth.compute_cell_wealth(counts + step) for step in np.eye(counts.size)]
    assert np.exp(np.array(after) - before) @ np.diff(_wealth.CUTS) == pytest.approx(1, abs=1e-6)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=30),
    st.tuples(*[st.floats(0.01, 1)] * 3),
)
def test_two_sample_wealth_is_supermartingale(history, weights):
    atoms, masses = np.array([1e-6, 0.4, 0.99]), np.array(weights) / sum(weights)

    def compute_wealth(pairs):
        counts = [_wealth.count_cells(atoms[list(sample)]) for sample in zip(*pairs, strict=True)]
        return math.exp(_wealth.compute_cell_wealth(np.array(counts)))

    expected = sum(
        masses[i] * masses[j] * compute_wealth([*history, (i, j)])
        for i, j in itertools.product(range(3), repeat=2)
    )
    assert expected <= compute_wealth(history) * (1 + 1e-6)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.tuples(*[st.integers(0, 30)] * 3), st.tuples(*[st.floats(0.01, 1)] * 3))
def test_atom_wealth_is_dirichlet_multinomial_likelihood_ratio(counts, weights):
    masses, total = np.array(weights) / sum(weights), sum(counts)
    mixture = np.mean(
        [stats.dirichlet_multinomial.pmf(counts, 2.0**k * masses, total) for k in range(1, 23)]
    )
    expected = math.log(mixture) - stats.multinomial.logpmf(counts, total, masses)
    actual = _wealth.compute_atom_wealth(np.array([counts], float), masses)
    assert actual == pytest.approx(expected, abs=1e-6)

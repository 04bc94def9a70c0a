import numpy as np
import pytest
from scipy import stats

from ratecheck import InputError, dlda

LEVEL = 1e-4
# Few rows a machine and an uneven class mix, where an error in a sampler shows most.
SIZES = [(3, 15), (12, 9), (4, 26)]


def fit_rules(method, regime, correct_bias, replicates):
    """(M, B, Q) of the real estimator, on data from a population that is not white."""
    rng = np.random.default_rng(0)
    population = dlda.Population.random(regime, rng=rng)
    options = {"correct_bias": correct_bias, "priors": (1 - regime.prior, regime.prior)}
    rules = [
        dlda.fit(population.sample(regime, rng=rng), method=method, **options)
        for _ in range(replicates)
    ]
    w, b = np.array([rule.coef for rule in rules]), np.array([rule.intercept for rule in rules])
    low, high = population.means
    drift = -(b + np.log(1 / regime.prior - 1) + w @ (low + high) / 2)
    return w @ (high - low), drift, np.sum(w @ population.covariance * w, axis=1)


def compute_features(M, B, Q):
    return M, B, Q, M / np.sqrt(Q), B / np.sqrt(Q)


@pytest.mark.parametrize(
    ("method", "p", "correct_bias"),
    [
        ("centralized", 1, True),
        ("centralized", 12, False),
        ("one-shot", 1, False),
        ("one-shot", 2, True),
        ("one-shot", 12, False),
        ("two-round", 1, True),
        ("two-round", 6, False),
        ("two-round", 7, True),
        ("two-round", 16, False),
    ],
)
def test_sampler_distribution_matches_estimator(method, p, correct_bias):
    regime = dlda.Regime(sizes=SIZES, p=p, prior=0.3, delta=1.5)
    real = fit_rules(method, regime, correct_bias, 600)
    drawn = dlda.simulate_rule(method, regime, correct_bias=correct_bias, replicates=20_000, rng=1)
    for ours, theirs in zip(compute_features(*drawn), compute_features(*real), strict=True):
        if np.ptp(theirs) > 1e-9:  # At p = 1, M/√Q is δ.
            assert stats.ks_2samp(ours.round(9), theirs.round(9), method="asymp").pvalue > LEVEL


def test_seven_coordinate_sampler_matches_full_matrices():
    """Rows, in bulk, by the definition of the rule: enough replicates to see a 2% error."""
    rng, replicates, p, counts = np.random.default_rng(2), 30_000, 8, [(2, 9), (8, 4), (3, 8)]
    y = np.concatenate([np.repeat([1, 0], pair) for pair in counts])
    X = rng.standard_normal((replicates, len(y), p)) + np.outer(y - 0.5, 2 * np.eye(p)[0])
    means = np.stack([X[:, y == label].mean(axis=1) for label in (0, 1)], axis=1)
    shards = np.split(X - means[:, y], np.cumsum(np.sum(counts, axis=1))[:-1], axis=1)
    inverse = sum(Z.shape[1] ** 2 / len(y) * np.linalg.inv(Z.mT @ Z) for Z in shards)
    w = np.einsum("rij,rj->ri", inverse, means[:, 1] - means[:, 0])
    real = 2 * w[:, 0], np.sum(w * means.mean(axis=1), axis=1), np.sum(w**2, axis=1)
    regime = dlda.Regime(sizes=counts, p=p, prior=0.5, delta=2)
    drawn = dlda.simulate_rule("two-round", regime, correct_bias=False, replicates=100_000, rng=3)
    for ours, theirs in zip(compute_features(*drawn), compute_features(*real), strict=True):
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > LEVEL


@pytest.mark.parametrize("method", dlda.METHODS)
def test_sampler_accepts_very_large_n(method):
    design = {"n": 10**14, "p": 10**11, "k": 500, "prior": 0.2, "delta": 2, "correct_bias": False}
    drawn = dlda.simulate_accuracy(method, **design, replicates=3, rng=0)
    np.testing.assert_allclose(drawn, [dlda.predicted_accuracy(method, **design)] * 3, atol=1e-5)


def test_seed_makes_draws_reproducible():
    design = {"n": 500, "p": 10, "k": 5, "prior": 0.4, "delta": 2, "replicates": 1500}
    first, again, other = (dlda.simulate_accuracy("two-round", **design, rng=s) for s in (1, 1, 2))
    assert len(set(first)) == 1500
    assert (first == again).all()
    assert (first != other).all()


def test_wishart_moments_match_closed_form():
    scatter = dlda.sample_wishart([5, 50], 3, replicates=20_000, rng=0)
    dof = np.array([5, 50])[:, None, None]
    np.testing.assert_allclose(scatter.mean(axis=0) / dof, [np.eye(3)] * 2, atol=0.03)
    np.testing.assert_allclose(scatter.var(axis=0) / dof, [1 + np.eye(3)] * 2, rtol=0.08)


def test_invalid_arguments_raise_input_error():
    design = {"n": 110, "p": 10, "k": 10, "prior": 0.5, "delta": 2}
    with pytest.raises(InputError, match=r"p \+ 2 rows"):
        dlda.simulate_accuracy("one-shot", **design, correct_bias=False)
    with pytest.raises(InputError, match="replicates"):
        dlda.simulate_accuracy("centralized", **design, replicates=0)
    with pytest.raises(InputError, match="dof must be at least p"):
        dlda.sample_wishart(2, 3)

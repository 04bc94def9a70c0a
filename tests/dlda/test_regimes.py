import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from ratecheck import InputError, dlda
from ratecheck.dlda import strategies


def test_shards_have_requested_counts_means_and_covariance():
    regime = dlda.Regime(sizes=[(9000, 11_000), (0, 20_000)], p=2, prior=0.3, delta=2)
    population = dlda.Population([[5, 0], [6, -1]], [[2, 1], [1, 3]], prior=0.3)
    (X, y), (other, labels) = population.sample(regime, rng=0)
    assert (y.sum(), len(y), labels.sum(), len(labels)) == (9000, 20_000, 0, 20_000)
    assert 0 < y[:50].sum() < 50
    np.testing.assert_allclose(X[y == 1].mean(axis=0), [6, -1], atol=0.1)
    np.testing.assert_allclose(other.mean(axis=0), [5, 0], atol=0.1)
    np.testing.assert_allclose(np.cov(other.T), [[2, 1], [1, 3]], atol=0.15)


def test_regime_is_hashable_and_repr_round_trips():
    regime = dlda.Regime(sizes=np.array([30, 50]), p=3, prior=0.25, delta=1.0)
    assert (regime.n, regime.k) == (80, 2)
    assert {eval(repr(regime), {"Regime": dlda.Regime})} == {regime}


@settings(max_examples=40)
@given(strategies.regimes() | strategies.regimes(equal_shards=False, prior=(0.01, 0.5)))
def test_every_method_is_defined_in_every_regime(regime):
    for method in dlda.METHODS:
        assert 0 < dlda.predicted_accuracy(method, **regime.keywords) < 1
        assert 0 < dlda.simulate_accuracy(method, **regime.keywords, replicates=1, rng=0)[0] < 1


@settings(max_examples=40)
@given(st.data(), strategies.regimes(p=(1, 6)))
def test_populations_lie_in_their_regime(data, regime):
    population = data.draw(strategies.populations(regime, condition=50))
    difference = population.means[1] - population.means[0]
    distance = difference @ np.linalg.solve(population.covariance, difference)
    assert distance == pytest.approx(regime.delta**2)
    assert np.linalg.cond(population.covariance) <= 50.000001


def test_strategies_shrink_to_minimal_example():
    smallest = find(strategies.regimes(equal_shards=False), lambda regime: regime.p >= 7)
    assert smallest == dlda.Regime(n=26, p=7, k=2, prior=0.5, delta=2)
    assert find(strategies.shardings(), lambda sizes: len(set(sizes)) > 1) == (20, 21)
    assert (find(strategies.covariances(), lambda matrix: len(matrix) > 2) == np.eye(3)).all()


def test_invalid_arguments_raise_input_error():
    regime = dlda.Regime(n=100, p=2, prior=0.5, delta=1)
    with pytest.raises(InputError, match=r"direction must have shape \(2,\)"):
        dlda.Population.of(regime, direction=[1, 2, 3])
    with pytest.raises(InputError, match="positive definite"):
        dlda.Population.of(regime, covariance=np.ones((2, 2)))
    with pytest.raises(InputError, match="generated data"):
        dlda.Population.of(regime).sample(dlda.Regime(n=10**12, p=2, prior=0.5, delta=1))
    with pytest.raises(InputError, match="upper end of p"):
        strategies.regimes(p=(5, 2))

"""The default method is exact and economical, and invalid input never changes a result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError

from ratecheck import InputError, dlda


def draw_shards(p, row_count, scale_spread=0.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(row_count) % 2
    scales = np.exp(scale_spread * rng.normal(size=(3, p)))
    return [(rng.normal(size=(row_count, p)) * scale + y[:, None] / 5, y) for scale in scales]


def solve_reference(shards):
    X, y = map(np.concatenate, zip(*shards, strict=True))
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    return np.linalg.solve(np.cov((X - means[y]).T, bias=True), means[1] - means[0])


def test_default_method_is_exact_on_heterogeneous_sites():
    X, y = load_breast_cancer(return_X_y=True)
    sites, X = np.argsort(np.argsort(X[:, 22])) * 4 // len(y), np.delete(X, 22, axis=1)
    model = dlda.DistributedLDA().fit(X, y, machine=sites)
    assert_array_equal(model.predict(X), LinearDiscriminantAnalysis().fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("p", "row_count", "expected"),
    [(10, 500, "centralized"), (100, 160, "centralized"), (150, 1500, "iterative")],
)
def test_auto_traffic_matches_cheaper_exact_method(p, row_count, expected):
    shards = draw_shards(p, row_count)
    rule = dlda.fit(shards)
    traffic = [dlda.fit(shards, method=name).traffic for name in ("centralized", "iterative")]
    assert rule.method == expected
    assert rule.traffic.numbers_sent == min(entry.numbers_sent for entry in traffic)


@settings(max_examples=15)
@given(st.integers(2, 130), st.integers(1, 12), st.floats(0, 2), st.integers(0, 99))
def test_auto_is_exact_within_twice_centralized_traffic(p, ratio, scale_spread, seed):
    shards = draw_shards(p, ratio * p + 4, scale_spread, seed)
    rule, expected = dlda.fit(shards), solve_reference(shards)
    assert_allclose(rule.coef, expected, atol=1e-7 * abs(expected).max())
    assert rule.traffic.numbers_sent <= 2 * 3 * (p * (p + 1) // 2 + 2 * p + 2)


def test_auto_abandons_slow_iteration():
    shards = draw_shards(120, 1200, scale_spread=2)
    rule = dlda.fit(shards)
    assert (rule.method, rule.traffic.rounds > 2) == ("centralized", True)
    assert_allclose(rule.coef, solve_reference(shards), rtol=1e-8)


def test_masked_entries_are_rejected():
    X, y = draw_shards(3, 40)[0]
    masked_rows, masked_labels = np.ma.masked_greater(X, 1), np.ma.array(y, mask=X[:, 0] > 1)
    model = dlda.DistributedLDA().fit(np.ma.array(X, mask=False), y)
    for function, *arguments in [
        (dlda.fit, [(masked_rows, y)]),
        (dlda.fit, [(list(masked_rows), y)]),
        (dlda.fit, [(X, masked_labels)]),
        (model.fit, masked_rows, y),
        (model.fit, X, y, masked_labels),
        (model.predict, masked_rows),
        (model.score, X, masked_labels),
        (model.rule_.log_odds, masked_rows),
    ]:
        with pytest.raises(InputError, match="masked entries"):
            function(*arguments)


def test_failed_fit_leaves_estimator_unchanged():
    X, y = draw_shards(3, 40)[0]
    invalid = pd.DataFrame({"a": X[:, 0], "b": np.nan}), np.where(y, "yes", "no")
    model = dlda.DistributedLDA()
    with pytest.raises(InputError):
        model.fit(*invalid)
    with pytest.raises(NotFittedError):
        model.predict(X)
    expected = model.fit(X, y).predict(X)
    with pytest.raises(InputError):
        model.fit(*invalid)
    assert_array_equal(model.predict(X), expected)
    assert (list(model.classes_), model.n_features_in_) == ([0, 1], 3)

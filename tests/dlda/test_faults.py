"""Faults that users of other LDA software have reported, on inputs small enough to do by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ratecheck import InputError, dlda

# The pooled covariance is the identity, so the rule is 4·x₁ − 12 > 0.
SQUARES = np.array([[0, 0], [2, 0], [0, 2], [2, 2], [4, 0], [6, 0], [4, 2], [6, 2]], dtype=float)
SIDES = np.repeat([0, 1], 4)

methods = pytest.mark.parametrize("method", dlda.METHODS)
exact_methods = pytest.mark.parametrize("method", ["centralized", "iterative"])


def fit_model(X, y, machine=None, **options):
    model = dlda.DistributedLDA(**options).fit(np.reshape(X, (len(y), -1)), y, machine=machine)
    return [*model.coef_[0], *model.intercept_]


@methods
def test_feature_without_within_class_variance_is_named(method):
    with pytest.raises(InputError, match="column 0 has no within-class variance"):
        fit_model([2, 2, 5, 5], [0, 0, 1, 1], method=method)


@methods
def test_rounding_noise_in_constant_column_gets_no_weight(method):
    noise = [0.3, 0.3, 0.3, 0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2, 0.1 + 0.2]
    assert_allclose(
        fit_model(np.c_[SQUARES, noise], SIDES, method=method), [4, 0, 0, -12], atol=1e-12
    )


@methods
def test_repeated_column_shares_its_weight(method):
    repeated = np.c_[SQUARES, SQUARES[:, 0]]
    assert_allclose(fit_model(repeated, SIDES, method=method), [2, 0, 2, -12], atol=1e-12)


@methods
def test_fit_accepts_class_with_one_row(method):
    with pytest.raises(InputError, match="too few rows: 2"):
        fit_model([0, 7], [0, 1], method=method)
    assert_allclose(fit_model([0, 2, 7], [0, 0, 1], method=method), [9, -36 - np.log(2)])


@exact_methods
def test_pooling_accepts_machines_with_one_class(method):
    assert_allclose(fit_model(SQUARES, SIDES, SIDES, method=method), [4, 0, -12], atol=1e-12)


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_averaging_names_machine_with_one_class(method):
    with pytest.raises(InputError, match="machine 'east' holds only one class"):
        fit_model(SQUARES, SIDES, np.repeat(["west", "east"], 4), method=method)


@methods
def test_priors_move_only_intercept(method):
    rule = fit_model([0, 2, 4, 10], [0, 0, 1, 1], method=method, priors=(0.9, 0.1))
    assert_allclose(rule, [1.2, -4.8 - np.log(9)])


offsets = pytest.mark.parametrize(("offset", "dtype"), [(1e9, np.float64), (1e5, np.float32)])


@offsets
@exact_methods
@pytest.mark.parametrize("machines", [1, 2, 3, 8])
def test_large_offset_preserves_precision_for_any_sharding(offset, dtype, method, machines):
    X = (SQUARES + offset).astype(dtype)
    model = dlda.DistributedLDA(method, machines).fit(X, SIDES, machine=np.arange(8) % machines)
    assert_allclose(model.coef_[0], [4, 0], atol=1e-5)
    assert model.score(X, SIDES) == 1


@offsets
@pytest.mark.filterwarnings("ignore:the smallest machine")
@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_large_offset_preserves_precision_when_averaging(offset, dtype, method):
    X, y = np.tile(SQUARES + offset, (3, 1)).astype(dtype), np.tile(SIDES, 3)
    model = dlda.DistributedLDA(method, 3, correct_bias=False).fit(X, y)
    assert_allclose(model.coef_[0], [4, 0], atol=1e-5)
    assert model.score(X, y) == 1

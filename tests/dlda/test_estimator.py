import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from ratecheck import InputError, dlda


@parametrize_with_checks([dlda.DistributedLDA(), dlda.DistributedLDA("iterative", n_machines=2)])
def test_estimator_passes_scikit_learn_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked_as_scikit_learn_does():
    check_dataframe_column_names_consistency("DistributedLDA", dlda.DistributedLDA())


@pytest.fixture(scope="module")
def tumours():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    return X, y.map({0: "malignant", 1: "benign"})


def test_string_label_probabilities_match_scikit_learn(tumours):
    X, y = tumours
    ours = dlda.DistributedLDA("centralized", n_machines=7).fit(X, y)
    theirs = LinearDiscriminantAnalysis().fit(X, y)
    assert list(ours.classes_) == ["benign", "malignant"]
    assert list(ours.predict(X)) == list(theirs.predict(X))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=2e-3)
    assert_allclose(ours.priors_, theirs.priors_)
    assert (ours.n_machines_, ours.traffic_.rounds) == (7, 1)


def test_log_probabilities_do_not_underflow(tumours):
    X, y = tumours
    model = dlda.DistributedLDA().fit(X, y)
    far = X.iloc[:1] * 1e4
    assert_allclose(model.predict_log_proba(far)[0], [-model.decision_function(far)[0], 0])


def test_machine_names_give_same_rule_as_shards(tumours):
    X, y = tumours
    site = pd.Series(np.where(np.arange(len(y)) % 3, "north", "south"))
    model = dlda.DistributedLDA().fit(X, y, machine=site)
    rule = dlda.fit([(X[site == name], y[site == name]) for name in ("north", "south")])
    assert_allclose(model.decision_function(X), rule.log_odds(X), atol=1e-7)


def test_errors_use_frames_column_names(tumours):
    X, y = tumours
    with pytest.raises(InputError, match="column 'leak' has no within-class variance"):
        dlda.DistributedLDA().fit(X.assign(leak=(y == "benign") * 1.0), y)


@pytest.mark.parametrize(
    ("n_machines", "machine", "message"),
    [
        (3, np.arange(569) % 2, "n_machines is 3, but machine splits the rows among 2"),
        (1, [0, 1], "one machine for each of 569 rows"),
        (1, ["a", None] * 284 + ["a"], "none missing"),
        (1, [1, np.nan] * 284 + [1], "holds NaN"),
        (0, None, "n_machines must be"),
    ],
)
def test_invalid_machine_assignment_is_rejected(tumours, n_machines, machine, message):
    with pytest.raises(InputError, match=message):
        dlda.DistributedLDA(n_machines=n_machines).fit(*tumours, machine=machine)


@pytest.mark.parametrize("labels", [(0.5, 1.5), (False, True), (-1, 1), ("10", "9")])
def test_fit_accepts_any_two_labels(tumours, labels):
    X, y = tumours
    model = dlda.DistributedLDA(n_machines=2).fit(X, np.where(y == "benign", *labels))
    expected = dlda.DistributedLDA(n_machines=2).fit(X, y).predict(X)
    assert list(model.predict(X)) == list(np.where(expected == "benign", *labels))


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_split_warning_reports_accuracy_loss(method):
    regime, rng = dlda.Regime(n=880, p=90, k=8, prior=0.3, delta=2.5), np.random.default_rng(0)
    population = dlda.Population.of(regime)
    predicted, measured = [], []
    for _ in range(20):
        shards = population.sample(regime, rng=rng)
        central, averaged = (dlda.fit(shards, method=name) for name in ("centralized", method))
        predicted.append(averaged.excess_error)
        measured.append(
            population.accuracy(central.coef, central.intercept)
            - population.accuracy(averaged.coef, averaged.intercept)
        )
    assert np.mean(predicted) == pytest.approx(np.mean(measured), rel=0.25)
    assert (central.excess_error, central.caution) == (0, None)
    X, y = map(np.concatenate, zip(*shards, strict=True))
    with pytest.warns(UserWarning, match=r"110 rows for 90 columns.* about \d+ points less"):
        dlda.DistributedLDA(method, 8).fit(X, y)

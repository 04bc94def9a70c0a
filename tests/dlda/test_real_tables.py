"""Real tables: sorted by class, ill conditioned, sparse, with a constant column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ratecheck import InputError, dlda

TABLES = {
    "banknote_authentication.csv": ({"header": None}, 4),
    "breast-cancer-wisconsin.data": ({"header": None, "index_col": 0, "na_values": "?"}, 10),
    "ionosphere.csv": ({"header": None}, 34),
    "spambase.data": ({"header": None}, 57),
    "wdbc.csv": ({"index_col": 0}, "Diagnosis"),
    "winequality-red.csv": ({"sep": ";"}, "quality"),
}


@pytest.fixture(params=TABLES)
def table(request, shared_data):
    options, label = TABLES[request.param]
    frame = pd.read_csv(shared_data / request.param, **options).dropna()
    y = frame.pop(label)
    return frame.to_numpy(float), (y > 5 if label == "quality" else y).to_numpy()


@pytest.mark.parametrize("method", ["centralized", "iterative"])
@pytest.mark.parametrize("machines", [1, 7, 60])
def test_exact_methods_give_scikit_learns_rule_on_consecutive_rows(table, method, machines):
    X, y = table
    machine = np.arange(len(y)) * machines // len(y)
    ours = dlda.DistributedLDA(method).fit(X, y, machine=machine)
    theirs = LinearDiscriminantAnalysis(solver="svd").fit(X, y)
    prior_odds = np.log(theirs.priors_[1] / theirs.priors_[0])
    found, expected = (model.decision_function(X) - prior_odds for model in (ours, theirs))
    # Releases of scikit-learn differ in the divisor of the covariance, n or n - 2.
    divisor = min([1, len(y) / (len(y) - 2)], key=lambda x: abs(found[0] / expected[0] - x))
    assert_allclose(found, divisor * expected, atol=1e-7)
    assert_allclose(ours.coef_ * X.std(axis=0), divisor * theirs.coef_ * X.std(axis=0), atol=1e-7)


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
@pytest.mark.filterwarnings("error")
def test_averaging_is_accurate_or_reports_cause(table, method):
    X, y = table
    best, scores = LinearDiscriminantAnalysis().fit(X, y).score(X, y), {}
    for machines in (2, 3, 5, 8, 12, 20, 40):
        try:
            scores[machines] = dlda.DistributedLDA(method, machines).fit(X, y).score(X, y)
        except (InputError, UserWarning) as error:
            assert "machine" in str(error)  # noqa: PT017
    assert 2 in scores
    assert min(scores.values()) > best - 0.05

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from ratecheck import InputError, dlda, io


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = np.repeat(["stays", "leaves"], 40)
    rows = rng.normal(size=(80, 3)) + np.outer(y == "stays", [3, 0, -1])
    return pd.DataFrame(rows, columns=["age", "spend", "visits"]), y


def test_stored_estimator_matches_columns_by_name(table, tmp_path):
    X, y = table
    estimator = dlda.DistributedLDA(n_machines=2).fit(X, y)
    io.write_model(tmp_path / "model.json", estimator)
    shuffled = X[["visits", "age", "spend"]].assign(remark="text")
    classes, chances = io.read_model(tmp_path / "model.json").predict(shuffled)
    assert list(classes) == list(estimator.predict(X))
    assert chances == pytest.approx(estimator.predict_proba(X)[:, 1])
    assert estimator.rule_.log_odds(shuffled) == pytest.approx(estimator.decision_function(X))


def test_rows_that_cannot_be_scored_are_rejected(table):
    X, y = table
    rule = dlda.fit([(X, y)])
    with pytest.raises(InputError, match="no column 'spend'"):
        rule.log_odds(X.drop(columns="spend"))
    with pytest.raises(InputError, match="row 5, column 'visits'"):
        rule.log_odds(X.assign(visits=X.visits.where(X.index != 5)))
    with pytest.raises(InputError, match="3 columns"):
        rule.log_odds(np.ones((2, 4)))


def test_date_column_is_reported(table):
    X, y = table
    with pytest.raises(InputError, match="'joined' holds dates"):
        dlda.DistributedLDA().fit(X.assign(joined=pd.Timestamp("2020-01-01")), y)


@pytest.mark.parametrize("machines", [1, 3])
def test_fit_is_identical_for_any_thread_count(machines, monkeypatch):
    monkeypatch.setattr("ratecheck.dlda._digest._L2_VALUES", 300)
    monkeypatch.setattr("ratecheck.dlda._digest._MIN_PARALLEL_VALUES", 0)
    rng = np.random.default_rng(1)
    y = rng.integers(2, size=5000)
    X = 100 + rng.normal(size=(5000, 3)) + y[:, None]
    fits = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            fits.append(dlda.DistributedLDA("centralized", machines).fit(X, y).coef_[0].tolist())
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    direct = np.linalg.solve(np.cov((X - means[y]).T, bias=True), means[1] - means[0])
    assert fits[0] == fits[1] == pytest.approx(direct)


def test_fit_is_identical_for_unaligned_rows():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    X = rng.normal(size=(300, 5)) + y[:, None] / 2
    unaligned = np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)
    assert not unaligned.flags.aligned
    assert dlda.fit([(unaligned, y)]).coef.tolist() == dlda.fit([(X, y)]).coef.tolist()


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_offset_rows_in_several_buffers_match_direct_solution(dtype):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=5000)
    X = (10_000 + 100 * rng.normal(size=(5000, 100)) + 20 * y[:, None]).astype(dtype)
    means = np.array([X[y == label].mean(axis=0, dtype=float) for label in (0, 1)])
    expected = np.linalg.solve(np.cov((X - means[y]).T, bias=True), means[1] - means[0])
    np.testing.assert_allclose(dlda.fit([(X, y)]).coef, expected, rtol=1e-8)

"""A real cluster of two worker processes on loopback."""

import contextlib
import os
import signal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ratecheck import InputError, dlda, io
from ratecheck.dlda._dask import Cluster

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=1200)
X = RNG.normal(size=(1200, 5)) + Y[:, None] / 2
SHARDS = list(zip(np.split(X, 4), np.split(Y, 4), strict=True))


def assert_same_rule(model, method="auto"):
    expected = dlda.fit(SHARDS, method=method)
    assert_allclose(model.coef_[0], expected.coef, rtol=1e-12)
    assert_allclose(model.intercept_[0], expected.intercept, rtol=1e-12)
    assert model.traffic_ == expected.traffic


def test_dask_array_fits_without_client():
    lazy = da.from_array(X, chunks=(300, 2))
    model = dlda.DistributedLDA().fit(lazy, Y)
    assert_same_rule(model)
    assert_allclose(model.predict_proba(lazy).compute(), model.predict_proba(X))


@pytest.mark.parametrize("method", dlda.METHODS)
def test_cluster_array_fit_matches_in_process_fit(dask_client, method):
    with dask_client.as_current():
        lazy = da.from_array(X, chunks=(300, 5)), da.from_array(Y, chunks=500)
        assert_same_rule(dlda.DistributedLDA(method).fit(*lazy), method)


def test_dask_frame_accepts_string_labels(dask_client):
    table = pd.DataFrame(X, columns=list("abcde")).assign(kind=np.where(Y, "yes", "no"))
    frame = dd.from_pandas(table, npartitions=4)
    with dask_client.as_current():
        model = dlda.DistributedLDA().fit(frame[list("abcde")], frame["kind"])
    assert_same_rule(model)
    assert list(model.feature_names_in_) == list("abcde")
    predicted = model.predict(frame[list("abcde")]).compute()
    assert list(predicted) == list(model.predict(table[list("abcde")]))
    assert model.score(frame[list("abcde")], frame["kind"]) == np.mean(predicted == table["kind"])


def test_class_order_matches_in_memory_fit():
    labels = np.where(Y, "10", "9")
    model = dlda.DistributedLDA().fit(da.from_array(X, chunks=(300, 5)), labels)
    assert list(model.classes_) == ["10", "9"]


def test_tasks_are_not_stolen_by_idle_worker(dask_client):
    busy, idle = dask_client.nthreads()
    rows = da.random.default_rng(0).normal(size=(40_000, 5), chunks=(1000, 5))
    rows = dask_client.persist(rows, workers=[busy])
    labels = dask_client.persist(da.arange(40_000, chunks=1000) % 2, workers=[idle])
    with dask_client.as_current():
        assert dlda.DistributedLDA().fit(rows, labels).n_machines_ == 40
    logs = dask_client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
    moved = {key[0] for log in logs.values() for transfer in log for key in transfer["keys"]}
    assert labels.name in moved
    assert rows.name not in moved


def test_worker_input_error_propagates(dask_client):
    shards = {"a": SHARDS[0], "b": (X[Y == 1], Y[Y == 1])}
    with pytest.raises(InputError, match="b holds only one class"):
        dlda.fit(shards, method="two-round", scheduler=dask_client)


def test_labels_must_be_partitioned_like_rows():
    frame = dd.from_pandas(pd.DataFrame(X), npartitions=4)
    with pytest.raises(InputError, match="y must be a Dask array or series with X's 4"):
        dlda.DistributedLDA().fit(frame, Y)


def build_shuffled_frame(operation):
    table = pd.DataFrame(X[:, :2], columns=["a", "b"]).assign(y=Y, key=np.arange(len(Y)) % 400)
    table["row"] = np.arange(len(Y))
    frame = dd.from_pandas(table, npartitions=4)
    if operation == "merge":
        labels = dd.from_pandas(table[["row", "y"]][::-1].reset_index(drop=True), npartitions=3)
        return frame.drop(columns="y").merge(labels, on="row", broadcast=False)
    return frame.shuffle("key") if operation == "shuffle" else frame.set_index("key")


@pytest.mark.parametrize("operation", ["merge", "shuffle", "set_index"])
@pytest.mark.parametrize("on_cluster", [False, True])
def test_shuffled_rows_keep_their_labels(request, operation, on_cluster):
    expected = dlda.DistributedLDA().fit(X[:, :2], Y)
    with contextlib.ExitStack() as stack:
        if on_cluster:
            stack.enter_context(request.getfixturevalue("dask_client").as_current())
        frame = build_shuffled_frame(operation)
        model = dlda.DistributedLDA().fit(frame[["a", "b"]], frame.y)
        assert_allclose(model.coef_, expected.coef_, rtol=1e-10)
        assert model.score(frame[["a", "b"]], frame.y) == expected.score(X[:, :2], Y)


def test_arrays_from_separate_shuffles_are_rejected():
    frame = build_shuffled_frame("shuffle")
    with pytest.raises(InputError, match="do not share a shuffle"):
        dlda.DistributedLDA().fit(frame[["a", "b"]].to_dask_array(), frame.y.to_dask_array())
    frame = frame.persist()
    model = dlda.DistributedLDA().fit(frame[["a", "b"]].to_dask_array(), frame.y.to_dask_array())
    assert_allclose(model.coef_[0], dlda.fit([(X[:, :2], Y)]).coef)


def test_labels_with_permuted_index_are_rejected():
    frame = dd.from_pandas(pd.DataFrame(X).assign(y=Y), npartitions=4)
    with pytest.raises(InputError, match="same index in different orders"):
        dlda.DistributedLDA().fit(frame[[0, 1]], frame.y.map_partitions(lambda y: y[::-1]))


def test_relative_path_resolves_on_client(dask_client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X, columns=list("abcde")).assign(y=Y).to_csv("rows.csv", index=False)
    rule = dlda.fit([io.open_table("rows.csv", label="y")], scheduler=dask_client)
    assert_allclose(rule.coef, dlda.fit(SHARDS).coef)


def test_worker_loss_between_rounds_preserves_result(dask_client, monkeypatch):
    address = dask_client.scheduler.address
    expected = dlda.fit(SHARDS, method="iterative", scheduler=address)
    gather, rounds = Cluster.gather, []

    def gather_and_kill(cluster, results):
        replies = gather(cluster, results)
        rounds.append(replies)
        if len(rounds) == 5:
            (holder,) = cluster.client.who_has(results[:1])[results[0].key]
            os.kill(cluster.client.run(os.getpid)[holder], signal.SIGKILL)
        return replies

    monkeypatch.setattr(Cluster, "gather", gather_and_kill)
    before = set(dask_client.run(os.getpid).values())
    rule = dlda.fit(SHARDS, method="iterative", scheduler=address)
    assert_array_equal(rule.coef, expected.coef)
    assert (rule.intercept, rule.traffic) == (expected.intercept, expected.traffic)
    dask_client.wait_for_workers(2)
    assert len(before - set(dask_client.run(os.getpid).values())) == 1

"""Fitting LDA beside scikit-learn, the exact samplers beside generated data, and large inputs."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, measure_best_time, measure_peak_megabytes
from ratecheck import dlda, io
from ratecheck.runtime.formatting import format_count


def draw_labelled_rows(n, p, rng):
    y = (rng.random(n) < 0.3).astype(int)
    X = rng.standard_normal((n, p))
    X[:, 0] += 2 * y
    return X, y


def compare_with_scikit_learn(n, p, *, repeat, offset=0, at_least=None) -> Row:
    X, y = draw_labelled_rows(n, p, np.random.default_rng(0))
    X += offset
    models = {x: LinearDiscriminantAnalysis(solver=x) for x in ("lsqr", "eigen", "svd")}
    models["ours"] = dlda.DistributedLDA("centralized")
    # The fits alternate, so that a drift in the machine's speed affects all of them alike.
    rounds = [
        {name: measure_best_time(partial(model.fit, X, y), 1) for name, model in models.items()}
        for _ in range(repeat)
    ]
    peers = {name: min(times[name] for times in rounds) for name in models}
    ours = peers.pop("ours")
    fastest = min(peers, key=peers.get)
    peer = f"scikit-learn's fastest solver ({fastest})"
    work = f"centralized LDA, {n:,} x {p}" + f", features near {offset}" * bool(offset)
    return Row(work, ours, peer, peers[fastest], at_least=at_least)


def measure_simulation() -> Iterator[Row]:
    regime = dlda.Regime(n=200_000, p=200, k=200, prior=0.3, delta=2)
    generating = measure_best_time(partial(dlda.Population.of(regime).sample, regime, rng=0))
    for method in ("centralized", "one-shot", "two-round"):
        simulate = partial(dlda.simulate_accuracy, method, **regime.keywords, replicates=1000)
        work = f"a simulated {method} replicate, n = 200,000, p = k = 200"
        yield Row(
            work,
            measure_best_time(simulate) / 1000,
            "generating the data",
            generating,
            at_least=1000,
        )


def write_shards(directory, *, shards, groups, rows=25_000, p=100):
    """Parquet files of `groups` row groups each, 20 MB a group."""
    rng = np.random.default_rng(0)
    names = [*(f"x{j}" for j in range(p)), "y"]
    paths = [Path(directory) / f"shard{i}.parquet" for i in range(shards)]
    for path in paths:
        X, y = draw_labelled_rows(groups * rows, p, rng)
        table = pa.table([*X.T, y], names=names)
        parquet.write_table(table, path, row_group_size=rows, use_dictionary=False)
    return paths


def measure_cluster_fit(paths) -> Row:
    import distributed

    tables = [io.open_table(path, label="y") for path in paths]
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        ours = measure_best_time(partial(dlda.fit, tables, scheduler=client))
    work = f"LDA of {get_gigabytes(paths):.1f} GB of Parquet on two Dask workers"
    return Row(
        work, ours, "the same fit in one process", measure_best_time(partial(dlda.fit, tables))
    )


def get_gigabytes(paths):
    return sum(path.stat().st_size for path in paths) / 1e9


def run_short() -> Iterator[Row]:
    for threads in 1, 2:
        with threadpool_limits(threads):
            row = compare_with_scikit_learn(170_000, 220, repeat=5, at_least=3)
        yield replace(row, work=f"{row.work}, {format_count(threads, 'thread')}")
    yield compare_with_scikit_learn(200_000, 200, repeat=3, offset=100)
    yield compare_with_scikit_learn(5000, 50, repeat=30)
    yield compare_with_scikit_learn(500, 10, repeat=200)
    yield from measure_simulation()
    with tempfile.TemporaryDirectory() as directory:
        yield measure_cluster_fit(write_shards(directory, shards=8, groups=4))


def run_long() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        paths = write_shards(directory, shards=4, groups=51)
        command = ["dlda", "fit", *map(str, paths), "--label", "y"]
        peak = measure_peak_megabytes(
            f"from ratecheck.cli import main; assert main({command}) == 0"
        )
        work = f"peak memory of `dlda fit` on {get_gigabytes(paths):.1f} GB of Parquet shards"
    yield Row(work, peak, unit="MB", at_most=1000)

"""Reading graphs and tables beside igraph and pandas, and the commands that do it, end to end."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from scipy import sparse

from benchmarks.harness import Row, measure_best_time, measure_command_time, measure_peak_megabytes
from ratecheck import io, sbm

LINES = 10_000_000
FIT_SCRIPT = """
import sys, pandas
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
table = pandas.read_csv(sys.argv[1])
LinearDiscriminantAnalysis(solver="lsqr").fit(table.drop(columns="y"), table.y)
"""


def write_rows(path, columns, *, header=False, delimiter=" "):
    options = pyarrow.csv.WriteOptions(
        include_header=header, delimiter=delimiter, quoting_style="none"
    )
    pyarrow.csv.write_csv(pyarrow.table(columns), path, options)
    return path


def write_edge_list(path, lines, *, named=False):
    """Edges in random order, ten a node."""
    endpoints = np.random.default_rng(0).integers(lines // 10, size=(2, lines))
    if named:
        names = pyarrow.array([f"user{node}" for node in range(lines // 10)])
        endpoints = [names.take(end) for end in endpoints]
    return write_rows(path, dict(zip("uv", endpoints, strict=True)))


def write_table(path, rows, features):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    columns = {f"x{j}": (rng.normal(size=rows) + y / 5).round(6) for j in range(features)}
    return write_rows(path, columns | {"y": y}, header=True, delimiter=",")


def read_with_pandas(path):
    """What `read_graph` returns, by the shortest way from pandas."""
    u, v = pd.read_csv(path, sep=" ", header=None).to_numpy().T
    size, keep = max(u.max(), v.max()) + 1, u != v
    arcs = sparse.csr_array((np.ones(keep.sum(), bool), (u[keep], v[keep])), shape=(size, size))
    return (arcs + arcs.T).astype(float)


def measure_edge_lists(directory) -> Iterator[Row]:
    small, large = (
        write_edge_list(directory / f"{lines}.txt", lines) for lines in (LINES // 10, LINES)
    )
    measured, work = (
        measure_best_time(partial(io.read_graph, large), 5),
        "A 10M-line edge list to a simple graph",
    )
    peers = {
        "igraph's Read_Edgelist, not simplified": partial(igraph.Graph.Read_Edgelist, str(large)),
        "pandas.read_csv and scipy.sparse": partial(read_with_pandas, large),
        "pandas.read_csv alone, which builds no graph": partial(
            pd.read_csv, large, sep=" ", header=None
        ),
    }
    for peer, read in peers.items():
        yield Row(work, measured, peer, measure_best_time(read, 5), at_least=2)

    growth = measured / measure_best_time(partial(io.read_graph, small))
    yield Row("Time at 10M lines over time at 1M", growth, unit="times", at_most=13)
    tiny = write_edge_list(directory / "tiny.txt", 10_000)
    base, *peaks = (
        measure_peak_megabytes(f"from ratecheck import io; io.read_graph({str(path)!r})")
        for path in (tiny, small, large)
    )
    growth = (peaks[1] - base) / (peaks[0] - base)
    yield Row("Memory at 10M lines over memory at 1M", growth, unit="times", at_most=13)
    peer_value = measure_peak_megabytes(
        f"import igraph; igraph.Graph.Read_Edgelist({str(large)!r})"
    )
    yield Row("Peak memory at 10M lines", peaks[1], "igraph", peer_value, unit="MB")

    named = write_edge_list(directory / "named.txt", 2_000_000, named=True)
    yield Row(
        "A 2M-line edge list of names",
        measure_best_time(partial(io.read_graph, named)),
        "igraph's Read_Ncol",
        measure_best_time(partial(igraph.Graph.Read_Ncol, str(named)), 1),
        at_least=2,
    )


def measure_tables(directory) -> Iterator[Row]:
    small, large = (
        write_table(directory / "small.csv", 1000, 10),
        write_table(directory / "large.csv", 400_000, 50),
    )
    yield Row(
        "A CSV of 400,000 x 50, every cell checked",
        measure_best_time(lambda: list(io.open_table(large, label="y"))),
        "pandas.read_csv",
        measure_best_time(partial(pd.read_csv, large), 2),
        at_least=2,
    )
    model, out = directory / "model.json", directory / "out.csv"
    for size, path in ("1,000 x 10", small), ("400,000 x 50", large):
        script = partial(subprocess.run, [sys.executable, "-c", FIT_SCRIPT, path], check=True)
        yield Row(
            f"`dlda fit`, {size}",
            measure_command_time("dlda", "fit", path, "--label", "y", "--model", model),
            "a script with pandas and scikit-learn",
            measure_best_time(script, 2),
            at_least=2,
        )
        predict = "dlda", "predict", path, "--model", model, "--out", out
        yield Row(f"`dlda predict`, {size}", measure_command_time(*predict))


def measure_extraction(directory) -> Iterator[Row]:
    for n in 300, 200_000:
        rates = np.where(np.diag([1, 1, 0]), 60 / n, 10 / n)
        edges = sparse.triu(sbm.sample([n // 3] * 3, rates, rng=0)[0]).tocoo()
        path = write_rows(directory / "graph.txt", {"u": edges.row, "v": edges.col})
        command = "sbm", "extract", path, "--out", directory / "out.csv"
        yield Row(
            f"`sbm extract`, {n:,} nodes, {edges.nnz:,} edges", measure_command_time(*command)
        )
    huge = directory / "huge.net"
    huge.write_text("*Vertices 1000000000")
    rejection_seconds = measure_command_time("sbm", "extract", huge, exit_code=2)
    yield Row("`sbm extract` refuses a billion declared nodes", rejection_seconds, at_most=1)


def run_short() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory:
        for part in measure_edge_lists, measure_tables, measure_extraction:
            yield from part(Path(directory))

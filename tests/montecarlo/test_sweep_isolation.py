"""Replicates are independent of each other, and a study has one version of its data files."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import ratecheck
from ratecheck import InputError, montecarlo

GENERATOR_MODULE = """
import functools, random
import numpy as np

generator = np.random.default_rng(42)
parent = np.random.default_rng(42)
sequence = np.random.SeedSequence(42)
fixed_sequence = np.random.SeedSequence(7)

class Sampler:
    legacy = np.random.RandomState(1)
    def __init__(self):
        self.sources = {"python": random.Random(1)}

sampler = Sampler()

@functools.cache
def get_generator():
    return np.random.default_rng(3)

def draw():
    return {
        "global": generator.random(),
        "spawned": parent.spawn(1)[0].random(),
        "sequence": np.random.default_rng(sequence.spawn(1)[0]).random(),
        "class": Sampler.legacy.rand(),
        "nested": sampler.sources["python"].random(),
        "cached": get_generator().random(),
        "fixed": np.random.default_rng(fixed_sequence).random(),
    }
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("helper", None)


def run_sweep(function="study.py:f", replicates=4, **options):
    return ratecheck.sweep(function, {}, replicates=replicates, **{"jobs": 1, **options})


def get_values(result):
    return result.points[0].values


@pytest.mark.parametrize(
    "source",
    [
        "import helper\ndef f(rng): return helper.draw()",
        "def f(rng):\n    import helper\n    return helper.draw()",
        GENERATOR_MODULE + "def f(rng): return draw()",
    ],
    ids=["imported", "imported in the call", "same file"],
)
def test_persistent_generators_never_duplicate_replicate(source):
    Path("helper.py").write_text(GENERATOR_MODULE)
    Path("study.py").write_text(source)
    run_sweep(replicates=10, store="s.db")
    result = run_sweep(replicates=30, store="s.db", jobs=2)
    values = dict(get_values(result))
    assert result.computed == 20
    replayed = montecarlo.replay("study.py:f", {}, replicate=17)
    assert replayed == {name: column[17] for name, column in values.items()}
    assert set(values.pop("fixed")) == {np.random.default_rng(7).random()}
    assert {name: len(set(column)) for name, column in values.items()} == dict.fromkeys(values, 30)


def test_threads_of_one_dask_worker_do_not_share_stream():
    distributed = pytest.importorskip("distributed")
    Path("study.py").write_text(
        "import time, numpy as np\ndef f(rng):\n    time.sleep(0.002)\n    return np.random.rand()"
    )
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(
        processes=False, n_workers=1, threads_per_worker=4, set_as_default=False, **options
    ) as client:
        values = get_values(run_sweep(replicates=30, scheduler=client))["value"]
    assert values == [montecarlo.replay("study.py:f", {}, replicate=i) for i in range(30)]


@pytest.mark.parametrize(
    "source",
    [
        "def f(rng): return float(open('DATA'[:-1] + 't').read())",
        "import helper\ndef f(rng): return helper.VALUE",
        "from pyarrow import csv\ndef f(rng): return float(csv.read_csv('DATA').column_names[0])",
    ],
    ids=["in the call", "on import", "native reader"],
)
def test_changed_data_file_starts_new_study(source):
    Path("helper.py").write_text("VALUE = float(open('data.txt').read())")
    Path("study.py").write_text(source.replace("DATA", "data.txt"))
    for value, replicates, computed in [(5, 4, 4), (105, 8, 8), (5, 4, 0)]:
        Path("data.txt").write_text(f"{value}\n")
        result = run_sweep(replicates=replicates, store="s.db")
        assert (set(get_values(result)["value"]), result.computed) == ({value}, computed)


def test_cluster_does_not_reuse_cached_data(tmp_path, dask_client):
    Path("helper.py").write_text(f"VALUE = float(open('{tmp_path}/data.txt').read())")
    Path("study.py").write_text("import helper\ndef f(rng): return helper.VALUE")
    for value in (5, 105):
        Path("data.txt").write_text(str(value))
        assert set(get_values(run_sweep(store="s.db", scheduler=dask_client))["value"]) == {value}


def test_new_file_in_listed_directory_starts_new_study():
    Path("study.py").write_text(
        "import glob\ndef f(rng): return sum(len(open(p).read()) for p in glob.glob('*.txt'))"
    )
    for count in (1, 2):
        Path(f"{count}.txt").write_text("x")
        assert set(get_values(run_sweep(store="s.db"))["value"]) == {count}
    assert run_sweep(store="s.db").computed == 0


def test_file_modified_during_sweep_is_error():
    Path("data.txt").write_text("1")
    # The write goes through libc, so that it is not attributed to the function.
    Path("study.py").write_text(
        "import ctypes\ndef f(rng):\n    size = len(open('data.txt').read())\n"
        "    ctypes.CDLL(None).truncate(b'data.txt', ctypes.c_long(size + 1))\n    return size"
    )
    with pytest.raises(InputError, match=r"data\.txt changed during the sweep"):
        run_sweep(store="s.db")
    assert list(montecarlo.read_sweep("s.db").rows()) == []


def test_out_option_never_overwrites_data_file(cli):
    Path("data.csv").write_text("5")
    Path("study.py").write_text(
        "import shutil, tempfile\ndef f(rng):\n"
        "    with tempfile.TemporaryDirectory() as directory:\n"
        "        return float(open(shutil.copy('data.csv', directory)).read())"
    )
    result = cli("sweep", "study.py:f", "--replicates", 1, "--out", "data.csv")
    assert (result.code, Path("data.csv").read_text()) == (2, "5")


def test_files_that_function_writes_are_not_inputs():
    Path("study.py").write_text(
        "import pathlib, tempfile\ndef f(rng):\n"
        "    with open('log.txt', 'a') as log: log.write('x')\n"
        "    with tempfile.TemporaryDirectory() as directory:\n"
        "        path = pathlib.Path(directory, 'x.txt')\n"
        "        path.write_text(str(rng.random()))\n"
        "        return float(path.read_text())"
    )
    computed = [run_sweep(replicates=count, store="s.db").computed for count in (4, 6, 6)]
    assert computed == [4, 2, 0]


def test_function_with_lazy_imports_runs_without_forking(monkeypatch):
    monkeypatch.delattr(os, "fork")
    namespace = {"__name__": "__main__"}
    exec(
        "lazy import xml.dom.minidom\nlazy import xml.sax\nlazy from math import sqrt\n"
        "def f(rng): return sqrt(9) + xml.dom.minidom.Node.TEXT_NODE + callable(xml.sax.parse)",
        namespace,
    )
    assert get_values(run_sweep(namespace["f"], replicates=1)) == {"value": [7]}


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE replicates SET outcome = '{'",
        "UPDATE replicates SET outcome = '[1]'",
        """UPDATE replicates SET outcome = '{"value": "text"}'""",
        "UPDATE replicates SET replicate = 'x' || replicate",
        "UPDATE replicates SET failure = x'ff'",
        "UPDATE points SET parameters = id",
        "UPDATE studies SET seed = 'x'",
        "DROP TABLE points",
    ],
)
def test_corrupt_store_is_input_error(cli, statement):
    with closing(sqlite3.connect("s.db")) as connection:
        connection.executescript(Path(__file__).with_name("store_v1.sql").read_text())
        connection.executescript(statement)
    result = cli("sweep", "--store", "s.db")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "cannot use s.db as a sweep store" in result.err


def test_new_study_leaves_version_1_store_intact():
    with closing(sqlite3.connect("s.db")) as connection:
        connection.executescript(Path(__file__).with_name("store_v1.sql").read_text())
    expected = montecarlo.read_sweep("s.db")
    assert run_sweep(lambda rng: 1, store="s.db").study == expected.study + 1
    assert montecarlo.read_sweep("s.db", expected.study) == expected

import csv
import json
import math
import pickle
import random
import shlex
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratecheck
from ratecheck import InputError, montecarlo
from ratecheck.cli._sweep_grid import parse_grid
from ratecheck.montecarlo._sweep._fingerprint import Fingerprint
from ratecheck.montecarlo._sweep._grid import expand_grid
from ratecheck.montecarlo._sweep._seeding import create_generators
from ratecheck.montecarlo._sweep._simulation import Simulation
from ratecheck.runtime.ranges import read_number, read_range

STUDY = """
import functools, os, time

SHIFT = 0

@functools.cache
def compute_scale(n):
    return n ** -0.5

def draw_mean(rng, n):
    print("chatter")
    return {"mean": SHIFT + rng.normal() * compute_scale(n), "n": n}

def simulate_slowly(rng, n):
    time.sleep(0.02)
    return rng.random()

def simulate_failure(rng, how):
    u = rng.random()
    if u < 0.3:
        if how == "dies":
            os._exit(3)
        return 1 / 0 if how == "raises, loudly" else float("nan")
    return u
"""


@pytest.fixture
def study_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("study.py").write_text(STUDY)
    return tmp_path


def run_sweep(function="study.py:draw_mean", n=(4, 9), replicates=20, **options):
    return ratecheck.sweep(function, {"n": n}, replicates=replicates, **{"jobs": 1, **options})


def test_rows_are_independent_of_workers(study_directory, dask_client):
    alone = list(run_sweep().rows())
    assert len({row[2] for row in alone}) == len(alone) == 40
    assert list(run_sweep(jobs=2).rows()) == alone
    assert list(run_sweep(scheduler=dask_client).rows()) == alone


def test_extended_sweep_computes_only_missing_replicates(study_directory):
    assert run_sweep(n=[9], replicates=5, store="s.db").computed == 5
    extended = run_sweep(store="s.db")
    assert (extended.computed, extended) == (35, run_sweep())
    fewer = run_sweep(n=[4], replicates=3, store="s.db")
    assert (fewer.computed, list(fewer.rows())) == (0, list(extended.rows())[:3])


def test_changed_code_or_seed_adds_study_and_preserves_previous(study_directory):
    first = run_sweep(store="s.db")
    Path("study.py").write_text("# A comment.\n" + STUDY + "\ndef unrelated(): ...")
    assert run_sweep(store="s.db").computed == 0
    Path("study.py").write_text(STUDY.replace("SHIFT = 0", "SHIFT = 100"))
    assert all(row[2] > 90 for row in run_sweep(store="s.db").rows())
    assert run_sweep(store="s.db", seed=1).computed == 40
    assert montecarlo.read_sweep("s.db", study=1) == first


@pytest.mark.parametrize("on_cluster", [False, True])
def test_editing_transitive_import_starts_new_study(study_directory, on_cluster, request):
    where = {"scheduler": request.getfixturevalue("dask_client")} if on_cluster else {}
    Path("outer.py").write_text("from inner import VALUE")
    Path("main.py").write_text("def f(rng, n):\n    import outer\n    return outer.VALUE")
    for value in (1, 222):
        Path("inner.py").write_text(f"VALUE = {value}")
        assert {row[2] for row in run_sweep("main.py:f", store="s.db", **where).rows()} == {value}


@pytest.mark.parametrize(
    "source",
    [
        "def f(rng, x=K): return x",
        "def g(): return K\ndef f(rng): return g()",
        "import functools\n@functools.cache\ndef g(): return K\ndef f(rng): return g()",
        "f = (lambda x: lambda rng: x)(K)",
        "import functools\nf = functools.partial(lambda rng, x: x, x=K)",
        "import numpy as np\nX = np.zeros(9999); X[5000] = K\ndef f(rng): return X.sum()",
        "class C:\n    @property\n    def x(self): return K\ndef f(rng): return C().x",
        "import dataclasses\n@dataclasses.dataclass\nclass C:\n    x: int\nc = C(K)\n"
        "def f(rng): return c.x",
        "S = {'a', 'b', K}\ndef f(rng): return [f(s) for s in S]",
    ],
)
def test_fingerprint_covers_reachable_values(source):
    def compute_digest(constant):
        names = {"__name__": "__main__"}
        exec(source.replace("K", constant), names)
        return Fingerprint(names["f"]).digest

    assert compute_digest("1") == compute_digest("1") != compute_digest("2")


def test_killed_sweep_resumes_to_same_rows(study_directory):
    command = [
        "sweep",
        "study.py:simulate_slowly",
        "--grid",
        "n=1,2",
        "--replicates",
        "50",
        "--store",
        "s.db",
        "--jobs",
        "1",
    ]
    process = subprocess.Popen([Path(sys.executable).with_name("ratecheck"), *command])
    stored = 0
    while not stored and process.poll() is None:
        time.sleep(0.02)
        with suppress(InputError):
            stored = len(list(montecarlo.read_sweep("s.db").rows()))
    process.kill()
    process.wait()
    resumed = run_sweep("study.py:simulate_slowly", n=[1, 2], replicates=50, store="s.db", jobs=2)
    assert resumed.computed <= 100 - stored < 100
    assert resumed == run_sweep("study.py:simulate_slowly", n=[1, 2], replicates=50, jobs=2)


@pytest.mark.parametrize(
    ("how", "message"),
    [("dies", "process died"), ('"raises, loudly"', "ZeroDivisionError"), ("nan", "is NaN")],
)
def test_failed_replicate_is_recorded_with_its_replay(study_directory, cli, how, message):
    options = ["--grid", f"how={how}", "--replicates", 8, "--out", "rows.csv"]
    assert cli("sweep", "study.py:simulate_failure", *options).code == 1
    rows = list(csv.DictReader(Path("rows.csv").read_text().splitlines()))
    point = {"how": how.strip('"')}
    draws = [montecarlo.replay(lambda rng, how: rng.random(), point, replicate=i) for i in range(8)]
    assert [message in row["failure"] for row in rows] == [u < 0.3 for u in draws]
    assert [float(row["value"]) for row in rows if not row["failure"]] == [
        u for u in draws if u >= 0.3
    ]
    replay = shlex.split(next(row["replay"] for row in rows if row["failure"]))
    if how != "dies":
        again = cli(*replay[1:])
        assert message in again.err or again.out == "nan\n"


def test_command_reports_means_and_standard_errors(study_directory, cli):
    options = [
        "--grid",
        "n=4,1e2",
        "--replicates",
        "30",
        "--store",
        "s.db",
        "--out",
        "rows.csv",
        "--json",
    ]
    summary = json.loads(cli("sweep", "study.py:draw_mean", *options).out)["summary"]
    rows = list(csv.DictReader(Path("rows.csv").read_text().splitlines()))
    assert list(rows[0]) == ["n", "replicate", "mean", "n_"]
    values = [float(row["mean"]) for row in rows if row["n"] == "100"]
    assert summary[2]["mean"] == pytest.approx(statistics.mean(values))
    assert summary[2]["standard_error"] == pytest.approx(statistics.stdev(values) / math.sqrt(30))
    assert cli("sweep", "--store", "s.db", "--out", "again.csv").code == 0
    assert Path("again.csv").read_text() == Path("rows.csv").read_text()


def test_version_1_store_loads_with_unchanged_streams(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(Path(__file__).with_name("store_v1.sql").read_text())
    old = montecarlo.read_sweep(tmp_path / "old.db")
    assert [row[:2] for row in old.rows()] == [(1, 0), (1, 1), (0, 0), (0, 1)]
    assert [failure.message for failure in old.failures] == ["value is NaN"] * 2
    again = montecarlo.replay(lambda rng, n: rng.random(), {"n": 1}, replicate=1, seed=old.seed)
    assert again == old.points[0].values["value"][1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("study.py --grid n=1", "FILE.py:FUNCTION"),
        ("study.py:absent --grid n=1", "no function absent"),
        ("nowhere.py:f --grid n=1", "nowhere.py"),
        ("study.py:draw_mean --grid m=1", "cannot be called with (rng, m=...)"),
        ("study.py:draw_mean --grid n=1,000,10,000", "thousands separators"),
        ("study.py:draw_mean --grid n=10..2,500,000:3", "thousands separators"),
        ("study.py:draw_mean --grid n=1 --store s.db --out rows.xlsx", "cannot write a .xlsx"),
        ("study.py:draw_mean --grid n=2*m --grid m=n/2", "cycle"),
        ("study.py:draw_mean --grid n=1/m --grid m=0", "undefined"),
        ("study.py:draw_mean --grid n=1/m --grid m=text", "must be numbers"),
        ("study.py:draw_mean --grid n=1 --common-random-numbers m", "common_random_numbers"),
        ("study.py:draw_mean --out figure.png", "needs a --grid"),
        ("study.py:draw_mean --grid n=1,,2", "NAME=VALUE"),
        ("study.py:draw_mean --grid n=0..1:5000 --grid m=0..1:5000", "points in the grid"),
        ("study.py:draw_mean --grid n=0..1:3:log", "positive"),
        ("study.py:draw_mean --grid n=1 --store study.py", "not a database"),
        ("study.py:draw_mean --grid n=1 --store other.db", "not a sweep store"),
        ("study.py:draw_mean --grid n=1 --store s.db --out s.db", "same file"),
        ("study.py:draw_mean --grid n=1 --out study.py", "also an input"),
    ],
)
def test_invalid_input_prints_one_line_and_modifies_no_file(study_directory, cli, arguments, cause):
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("CREATE TABLE precious (x)")
    before = {path: path.read_bytes() for path in study_directory.iterdir()}
    done = cli("sweep", *arguments.split(), "--replicates", 2)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert cause in done.err
    assert {path: path.read_bytes() for path in study_directory.iterdir()} == before


def test_sweep_accepts_closure_and_numpy_values():
    offset = 10
    found = run_sweep(
        lambda rng, n: {"sum": np.int64(n + offset), "big": n > 1}, np.arange(1, 3), 1
    )
    assert list(found.rows()) == [(1, 0, 11, 0), (2, 0, 12, 1)]


@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False, max_value=1e15))
def test_parsed_number_round_trips(number):
    assert read_number(repr(number)) == number or abs(number) > 1e300


@given(st.integers(-999, 999), st.integers(1, 99), st.integers(2, 50))
def test_range_is_inclusive_and_evenly_spaced(first, step, count):
    last = first + step * (count - 1)
    assert read_range("n", f"{first}..{last}:{count}") == list(range(first, last + 1, step))


@given(st.lists(st.integers(0, 2**128 - 1), min_size=1, max_size=4))
def test_batch_generators_equal_default_rng(seeds):
    def draw_values(rng):
        copy = pickle.loads(pickle.dumps(rng))
        children = rng.spawn(1)[0], rng.spawn(1)[0], copy.spawn(1)[0]
        return rng.bit_generator.seed_seq.entropy, [each.random() for each in (rng, *children)]

    actual = create_generators([seed.to_bytes(16) for seed in seeds])
    assert list(map(draw_values, actual)) == [
        draw_values(np.random.default_rng(seed)) for seed in seeds
    ]


def test_grid_evaluates_formulas_and_preserves_text():
    entries = ["k=sqrt(p+2)", "p=0.07*n", "n=100,200", 'label=n,"n/2",2020-01-01,non-linear']
    points = list(expand_grid(parse_grid(entries)).values())
    assert repr([point["p"] for point in points[::4]]) == "[7, 14]"
    assert [point["k"] for point in points[::4]] == [3, 4]
    assert [point["label"] for point in points[:4]] == ["n", "n/2", "2020-01-01", "non-linear"]


def test_common_random_numbers_are_stored_and_replayed(study_directory, cli):
    Path("paired.py").write_text(
        "def f(rng, n, method): return {'u': rng.random(), 'v': 0 if n == 1 else float('nan')}"
    )
    options = ["--grid", "n=1,2", "--grid", "method=a,b", "--replicates", 3, "--jobs", 1]
    options += ["--store", "s.db"]
    cli("sweep", "paired.py:f", *options, "--common-random-numbers", "method", "--out", "f.png")
    assert Path("f.png").read_bytes().startswith(b"\x89PNG")
    paired = montecarlo.read_sweep("s.db")
    draws = [point.values["u"] for point in paired.points]
    assert draws[0] == draws[1] != draws[2] == draws[3]
    assert repr(draws[3][2]) in cli(*shlex.split(paired.failures[-1].replay)[1:]).out
    cli("sweep", "paired.py:f", *options)
    assert len({u for p in montecarlo.read_sweep("s.db").points for u in p.values["u"]}) == 12


def test_global_generators_are_seeded_per_replicate():
    def draw_from_global_generators(rng, n):
        return {"numpy": np.random.rand(), "python": random.random()}  # noqa: NPY002

    rows = list(run_sweep(draw_from_global_generators).rows())
    assert rows == list(run_sweep(draw_from_global_generators, jobs=2).rows())
    assert len({value for row in rows for value in row[2:]}) == 80


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("100..1000:3:log", [100, 316, 1000]),
        ("0..1:3", [0.0, 0.5, 1.0]),
        ("1.0..4:3", [1.0, 2.5, 4.0]),
        ("1e-2..1:3:log", [0.01, 0.1, 1.0]),
        ("7,7.0,true,a..b", [7, 7.0, True, "a..b"]),
    ],
)
def test_grid_values_preserve_literal_type(text, values):
    assert repr(parse_grid([f"n={text}"])["n"]) == repr(values)


@pytest.mark.parametrize(
    "source",
    [
        "def g(): return K\ndef f(rng): return globals()['g']()",
        "def f(rng): return f.k\nf.k = K",
        "import json\nN = K\njson.decoder.SETTING = N\ndef f(rng): return json.decoder.SETTING",
        "import re\nR = re.compile('K')\ndef f(rng): return R",
        "class C(dict): __getattr__ = dict.__getitem__\nc = C(a=K)\ndef f(rng): return c.a",
        "L = None\nfor i in range(2000): L = [L, K]\ndef f(rng): return L",
        "import importlib\ndef f(rng): return importlib.import_module('beside').VALUE",
        "from scipy import stats\nD = stats.norm(K)\ndef f(rng): return D.rvs(random_state=rng)",
        "from random import gauss\ndef f(rng): return gauss(K, 1)",
    ],
)
def test_file_fingerprint_depends_only_on_code(study_directory, source):
    def compute_digest(constant):
        random.seed(), np.random.seed()  # noqa: NPY002
        Path("beside.py").write_text(f"VALUE = {constant}")
        Path("edited.py").write_text(source.replace("K", constant))
        return Simulation.load("edited.py:f").code.digest

    assert compute_digest("1") == compute_digest("1") != compute_digest("2")


def test_module_generator_numba_and_pickle_work_on_all_workers(study_directory):
    Path("compiled.py").write_text(
        "import numba, pickle, numpy as np\nR = np.random.default_rng(0)\nclass C: pass\n"
        "@numba.njit(cache=True)\ndef g(): return np.random.random()\n"
        "def f(rng, n): pickle.dumps(C()); return {'numba': g(), 'own': R.random()}"
    )
    rows = list(run_sweep("compiled.py:f").rows())
    assert rows == list(run_sweep("compiled.py:f", jobs=2).rows())
    assert len({value for row in rows for value in row[2:]}) == 80


def test_unseeded_module_data_raises_input_error(study_directory):
    Path("loose.py").write_text("import random\nX = random.random()\ndef f(rng, n): return X")
    with pytest.raises(InputError, match="differs each time"):
        run_sweep("loose.py:f")


def test_cluster_reloads_data_that_file_reads(study_directory, dask_client):
    Path("reads.py").write_text(
        f"X = len(open('{study_directory}/data').read())\ndef f(rng, n): return X"
    )
    for size in (1, 2):
        Path("data").write_text("x" * size)
        assert {row[2] for row in run_sweep("reads.py:f", scheduler=dask_client).rows()} == {size}


def test_each_file_imports_its_sibling_module(study_directory):
    for value in (1, 2):
        Path(str(value)).mkdir()
        Path(f"{value}/tools.py").write_text(f"VALUE = {value}")
        Path(f"{value}/uses.py").write_text("import tools\ndef f(rng, n): return tools.VALUE")
        assert {row[2] for row in run_sweep(f"{value}/uses.py:f").rows()} == {value}


def test_zero_standard_error_is_exact_and_prints_warning(study_directory, cli):
    Path("rare.py").write_text("def f(rng, p): return {'hit': rng.random() < p, 'oracle': 0.05171}")
    done = cli("sweep", "rare.py:f", "--grid", "p=0.5,1e-9", "--replicates", 300)
    errors = [line.split()[3] for line in done.out.splitlines() if "oracle" in line]
    assert errors == ["0", "0"]
    assert "too rare to be drawn" in done.err

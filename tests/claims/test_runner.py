import json
import shlex
import subprocess
import sys
import textwrap
import time

import pytest

import ratecheck
from ratecheck import InputError, Result, Suite, all_of
from ratecheck.claims import call_isolated, map_isolated
from ratecheck.errors import CrashError, TimeLimitError

HEADER = """
import os, sys, time
from hypothesis import strategies as st
from ratecheck import Result, Suite, montecarlo as mc
suite = Suite("mine", "A paper")
"""

RANDOM = """
for n in range(4):
    @suite.claim(f"coin{n}")
    def check_coin():
        "A fair coin is fair."
        return mc.across(
            st.floats(0.2, 0.8),
            lambda p: mc.probability(lambda g, size: g.random(size) < p, equals=p, tolerance=0.1),
            regimes=3,
        )
"""

FAULTY_CLAIMS = """
print("while loading")

@suite.claim("hangs", time_limit=0.3)
def sleep_past_limit():
    time.sleep(1000)

@suite.claim("dies")
def kill_process():
    os._exit(7)

@suite.claim("exits")
def call_exit():
    sys.exit(0)

@suite.claim("raises", expect="refuted")
def raise_error():
    return 1 / 0

@suite.claim("returns-true")
def return_true():
    return True

@suite.claim("prints")
def print_output():
    print("from Python")
    os.write(1, b"from C")
    return Result("supported", "fine", evidence={"far": float("inf"), "odd": lambda: 0})
"""


@pytest.fixture
def claims_file(tmp_path):
    def write_claims(body, name="my claims.py"):
        path = tmp_path / name
        path.write_text(HEADER + textwrap.dedent(body))
        return path

    return write_claims


def parse_strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_hanging_or_crashing_claim_is_isolated(cli, claims_file):
    done = cli("verify", claims_file(FAULTY_CLAIMS), "--json", "--jobs", 1)
    claims = {claim["id"]: claim for claim in parse_strict_json(done.out)["claims"]}
    assert done.code == 2
    assert {id: claim["verdict"] for id, claim in claims.items()} == {
        "mine.hangs": "inconclusive",
        "mine.dies": "error",
        "mine.exits": "error",
        "mine.raises": "error",
        "mine.returns-true": "error",
        "mine.prints": "supported",
    }
    assert "return 1 / 0" in claims["mine.raises"]["steps"][0]
    assert [id for id, claim in claims.items() if claim["as_expected"]] == ["mine.prints"]


def test_results_depend_on_seed_but_not_jobs_or_selection(cli, claims_file):
    path = claims_file(RANDOM)
    one, two = (cli("verify", path, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert (one.code, one.out) == (0, two.out)
    claims = parse_strict_json(one.out)["claims"]
    replayed = cli(*shlex.split(claims[2]["replay"])[1:], "--json")
    assert parse_strict_json(replayed.out)["claims"] == [claims[2]]
    reseeded = parse_strict_json(cli("verify", path, "--json", "--seed", 1).out)["claims"]
    assert reseeded[2]["evidence"] != claims[2]["evidence"] != claims[1]["evidence"]


def test_claim_runs_with_one_blas_thread(claims_file, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    body = """
    @suite.claim("threads")
    def count_threads():
        import numpy, threadpoolctl
        pools = threadpoolctl.threadpool_info()
        return Result("supported", str(max(pool["num_threads"] for pool in pools)))
    """
    [checked] = ratecheck.verify(claims_file(body), progress=False).claims
    assert checked.result.summary == "1"


def test_alpha_fractions_sum_to_at_most_one(claims_file):
    def get_alpha_fractions(*targets):
        entries = ratecheck.claims._loading.load_entries(targets, "")
        return {entry.claim.id: entry.fraction for entry in entries}

    everything = get_alpha_fractions("sbm", "dlda", claims_file(RANDOM))
    assert sum(everything.values()) == pytest.approx(1)
    assert (
        get_alpha_fractions("dlda").items() <= get_alpha_fractions().items() <= everything.items()
    )


def test_stored_results_round_trip(cli, claims_file, tmp_path):
    stored = tmp_path / "results.json"
    ran = cli("verify", claims_file(RANDOM), "--out", stored, "--json")
    assert ratecheck.Results.read(stored).to_json() + "\n" == ran.out
    assert "4 claims: 4 supported; all as expected" in cli("report", stored).out


def test_list_and_show_read_file_without_checking_it(cli, claims_file):
    path = claims_file(FAULTY_CLAIMS + RANDOM)
    assert len(cli("list", path).out.splitlines()) == 10
    assert "A fair coin is fair." in cli("show", "mine.coin1", path).out
    assert parse_strict_json(cli("show", "raises", path, "--json").out)[0]["expected"] == "refuted"


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("", [], "declares no claim"),
        ("x = (", [], "SyntaxError"),
        ("import nothing_of_this_name", [], "line 6: ModuleNotFoundError"),
        ("suite.claim('a', expect='error')", [], "expect must be one of"),
        ("suite.claim('a b')", [], "a claim's id"),
        ("suite.claim('a')(print); suite.claim('a')(print)", [], "2 claims have the id mine.a"),
        (RANDOM, ["-k", "absent"], "no claim's id contains 'absent'"),
        (RANDOM, ["--alpha", "nan"], "alpha must be"),
        (RANDOM, ["--jobs", "0"], "jobs must be"),
        (RANDOM, ["--seed", "-1"], "seed must be"),
        (RANDOM, ["--effort", "huge"], "--effort"),
        (RANDOM, ["absent.py"], "absent.py is neither a file nor a suite"),
    ],
)
def test_invalid_input_prints_one_error_line(cli, claims_file, body, options, cause):
    done = cli("verify", claims_file(body), *options)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


def test_output_never_overwrites_source(cli, claims_file):
    path = claims_file(RANDOM)
    assert cli("verify", path, "--html", path).code == 2
    assert path.read_text().startswith(HEADER)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "not a results"), ("[1]", "not a results"), ('{"schema": 2}', "has schema 2")],
)
def test_invalid_results_file_is_reported_by_path(tmp_path, text, cause):
    (path := tmp_path / "results.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        ratecheck.Results.read(path)


def test_claim_objects_use_requested_effort():
    @Suite("notebook").claim("effort")
    def report_effort():
        return Result("supported", ratecheck.by_effort(quick="q", standard="s", deep="d"))

    assert ratecheck.verify(report_effort, effort="deep")["notebook.effort"].result.summary == "d"


def test_all_of_returns_weakest_verdict():
    order = ["proved", "supported", "inconclusive", "error", "refuted"]
    for count in range(1, 6):
        together = all_of([Result(verdict, "") for verdict in reversed(order[:count])])
        assert (together.verdict, bool(together)) == (order[count - 1], count <= 2)
    with pytest.raises(InputError, match="at least one"):
        all_of([])


def test_isolated_call_propagates_result_or_exception():
    assert call_isolated(lambda x: x + 1, 2, time_limit=60) == 3
    with pytest.raises(ZeroDivisionError):
        call_isolated(divmod, 1, 0, time_limit=60)
    with pytest.raises(CrashError):
        call_isolated(sys.exit, 3, time_limit=60)
    with pytest.raises(TimeLimitError):
        call_isolated(pow, 9, 9**12, time_limit=0.1)


@pytest.mark.parametrize(
    "code",
    ["import ratecheck.testing._plugin", "from ratecheck.cli import main; main(['--help'])"],
)
def test_startup_imports_no_numerical_library(code):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "sympy", "hypothesis", "rich.console", "matplotlib"} & set(loaded)


def test_runner_handles_fork_non_json_evidence_and_subprocess(tmp_path):
    odd = r"""
import numpy, subprocess
os.system("echo while loading")

@suite.claim("forks")
def _():
    os.wait() if os.fork() else sys.exit()
    return Result("supported", "the parent")

@suite.claim("odd")
def _():
    return Result("supported", "\udcff", steps="one", evidence={"kind": numpy.ndarray})

@suite.claim("waits", time_limit=0.5)
def _():
    subprocess.run(["sleep", "100"])
"""
    (tmp_path / "odd.py").write_text(HEADER + odd)
    program = "from ratecheck.cli import main; main('verify odd.py --json --jobs 1'.split())"
    # An orphan would hold the pipe open past the timeout.
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, timeout=60
    )
    forks, odd, waits = json.loads(done.stdout)["claims"]
    assert (forks["summary"], odd["summary"], odd["steps"]) == ("the parent", r"\udcff", ["one"])
    assert waits["verdict"] == "inconclusive"


@pytest.mark.parametrize(("count", "jobs"), [(0, 2), (1, 4), (5, 2), (7, 3), (3, 3)])
def test_each_task_runs_once_with_slow_worker(count, jobs):
    def compute_square(task):
        time.sleep(0.05 * (task == 0))
        return task**2

    answers = map_isolated(compute_square, [(task, 60) for task in range(count)], jobs=jobs)
    assert sorted(answers) == [(task, task**2) for task in range(count)]

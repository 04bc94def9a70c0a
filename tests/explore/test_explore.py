import csv
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

from ratecheck import explore
from ratecheck.explore._grid import Grid
from ratecheck.explore._plan import find_feasible_boundary


def compute_oracle_error(n, beta, p, q):
    """The known-(p, q) rule's error, by summing over every count of edges."""
    n1, error = round(beta * n), 0
    for fraction, trials, truth in [(n1 / n, n1 - 1, p), (1 - n1 / n, n1, q)]:
        counts = np.arange(trials + 1)
        inside = stats.binom.logpmf(counts, trials, p) > stats.binom.logpmf(counts, trials, q)
        error += fraction * stats.binom.pmf(counts[inside != (truth == p)], trials, truth).sum()
    return error


def test_derived_parameters_and_errors_match_oracle():
    data = explore.sbm_errors(n="100..400:3:log", p="8*log(n)/n", q="p/4", replicates=0).data
    assert list(data["n"]) == [100, 200, 400]
    for n, q, error in zip(data["n"], data["q"], data["oracle"], strict=True):
        assert q == pytest.approx(2 * math.log(n) / n)
        assert 10**error == pytest.approx(compute_oracle_error(n, 0.5, 4 * q, q))


def test_point_simulation_is_independent_of_grid():
    wide, narrow = (
        explore.sbm_errors(n=n, p=0.5, q=0.1, replicates=10).data for n in ([80, 120], 120)
    )
    assert wide["racen"][1] == narrow["racen"][0]
    assert narrow["low"][0] < narrow["racen"][0] < narrow["high"][0] < narrow["bound"][0]


def test_phase_diagram_is_blank_outside_model_only():
    found = explore.sbm_errors(n=500, p="0.05..0.3:6", q="0.05..0.2:4")
    assert list(np.isnan(found.data["oracle"])) == list(found.data["q"] >= found.data["p"])
    assert "q must be below p" in str(found)
    [axes] = found.draw()
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("p", "q")


def test_efficiency_matches_theorem_1_and_simulation_matches_prediction():
    found = explore.dlda_efficiency(n=20000, p=100, k="50,100", delta=1.5, prior=0.2)
    row = next(r for r in found.table.records() if (r["k"], r["rule"]) == (100, "two-round"))

    def compute_accuracy(shift):
        return 0.2 * stats.norm.cdf(0.75 - shift / 1.5) + 0.8 * stats.norm.cdf(0.75 + shift / 1.5)

    assert row["limit"] == pytest.approx(
        compute_accuracy(math.log(4) / 2) / compute_accuracy(math.log(4))
    )
    assert row["simulated"] == pytest.approx(row["predicted"], abs=5e-4)
    given = list(Figure().subplots(1, 2))
    assert found.draw(given) == given
    assert given[0].get_xlabel().startswith("kγ")


def test_rate_condition_requires_growing_expected_degree():
    """With p - q of the order of p, βnp is of the order n^(1 - a - c)."""
    found = explore.sbm_conditions(a="0.05..0.95:7", b="a", c="0.02..0.42:5")
    holds = found.data["Theorem 3"] == 1
    assert holds.any()
    assert (found.data["a"] + found.data["c"] < 1)[holds].all()
    assert len(found.draw()) == len(found.data) - 3


@pytest.mark.parametrize(
    "command",
    [
        "sbm explore --n 60,90 --p 0.6 --q 0.1 --replicates 5",
        "dlda explore --n 900 --p 10 --k 2..120:4 --delta 2 --prior 0.1..0.5:3",
    ],
)
def test_commands_write_each_format(cli, tmp_path, command):
    starts = {"a.png": b"\x89PNG", "a.SVG": b"<?xml", "a.pdf": b"%PDF", "a.csv": b"n,"}
    done = cli(*command.split(), *(f"--out={tmp_path / name}" for name in starts), "--json")
    for name, start in starts.items():
        assert (tmp_path / name).read_bytes().startswith(start)
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [str(row["n"]) for row in json.loads(done.out)["rows"]] == [row["n"] for row in rows]


def test_planned_n_is_minimum_above_which_oracle_meets_target():
    rate, oracle, racen = explore.sbm_plan(error=1e-3, p=0.4, q=0.1, beta=0.4).answers
    assert compute_oracle_error(oracle.value - 1, 0.4, 0.4, 0.1) > 1e-3
    assert all(
        compute_oracle_error(n, 0.4, 0.4, 0.1) <= 1e-3 for n in range(oracle.value, rate.value)
    )
    assert [answer.kind for answer in (rate, oracle, racen)] == ["asymptotic", "exact", "simulated"]
    assert oracle.value <= racen.value
    assert racen.high <= 1e-3


@pytest.mark.parametrize("known", [{"q": 0.05}, {"p": 0.3}])
def test_planned_ratio_is_at_feasible_boundary(known):
    ratio = explore.sbm_plan(error=1e-3, n=300, **known, replicates=0).answers[1].value

    def compute_error(ratio):
        p = known.get("p") or known["q"] * ratio
        return compute_oracle_error(300, 0.5, p, p / ratio)

    assert compute_error(ratio) <= 1e-3 < compute_error(ratio * 0.999)


def test_plan_reports_infeasible_or_unconfirmed_target():
    assert "No n up to" in str(explore.sbm_plan(error=1e-9, p="3/n", q="1/n"))
    assert "too large to simulate" in str(explore.sbm_plan(error=1e-9, p=0.101, q=0.1))


def test_planned_machine_count_is_maximum_under_theorem_1(cli):
    options = [
        "--loss",
        "0.002",
        "--n",
        "2e4",
        "--p",
        "100",
        "--delta",
        "1.5",
        "--prior",
        "0.2",
        "--json",
    ]
    answers = json.loads(cli("dlda", "plan", *options).out)["answers"]
    k = {(answer["method"], answer["kind"]): answer["value"] for answer in answers}
    shift = (1 - np.arange(200) / 200) * math.log(4) / 1.5
    accuracy = 0.2 * stats.norm.cdf(0.75 - shift) + 0.8 * stats.norm.cdf(0.75 + shift)
    assert k["two-round", "asymptotic"] == np.flatnonzero(accuracy[0] - accuracy <= 0.002).max()
    assert k["two-round corrected", "simulated"] > 4 * k["two-round", "simulated"]
    assert all(answer["high"] <= 0.002 for answer in answers if answer["kind"] == "simulated")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sbm explore --n 100 --p 0.1 --q 0.2", "q must be below p"),
        ("sbm explore --n 100 --p q --q p/2", "cycle"),
        ("sbm explore --n 100 --p 8*lg(n)/m --q 0.1", "p: "),
        ("sbm explore --n 100 --p __import__('os') --q 0.1", "p: "),
        ("sbm explore --n 100,200 --p 0.3,0.4 --q 0.1,0.2", "at most two"),
        ("sbm explore --n 9..9999:9000 --p 0.2..0.4:9000 --q 0.1", "number of points"),
        ("sbm explore --n 100 --p 0.3 --q 0.1 --out a.jpeg", "must end in"),
        ("sbm explore --n 100,200 --p 0.3 --q 0.1 --replicates -1", "replicates"),
        ("sbm plan --error 2 --p 0.3 --q 0.1", "error must be"),
        ("sbm plan --error 0.01 --p 0.1 --q 0.3", "q must be below p"),
        ("sbm plan --error 0.01 --p 0.3", "two of n, p and q"),
        ("dlda explore --n 100 --p 50 --k 2,3 --delta 1", "must be below 1"),
        ("dlda explore --n 1000 --p 5 --k 2,3 --delta 1 --prior 1.5", "prior"),
        ("dlda plan --loss 0.01 --p 2 --delta 1", "one of n and k"),
        ("dlda plan --loss 0.01 --n 900 --k 3 --p 2 --delta 1", "one of n and k"),
        ("dlda plan --loss 0.01 --k 3 --p 2 --delta 1e200", "delta must be"),
        ("dlda plan --loss 0.01 --n 100 --p 200 --delta 1", "must be below 1"),
    ],
)
def test_input_error_names_parameter(cli, command, cause):
    done = cli(*command.split())
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


@given(st.lists(st.integers(1, 999), min_size=1, max_size=5), st.integers(1, 9))
def test_grid_contains_each_combination_once(sizes, count):
    grid = Grid.from_settings({"c": "a*b", "a": sizes, "b": range(count)})
    triples = sorted(zip(*grid.columns.values(), strict=True))
    assert triples == sorted((a * b, a, b) for a in set(sizes) for b in range(count))


@given(st.integers(2, 10**9), st.integers(2, 10**9))
def test_feasible_boundary_is_exact(first_miss, far):
    assert find_feasible_boundary(lambda k: k < first_miss, 1, far, is_integer=True) == min(
        first_miss - 1, far
    )


def test_planned_row_count_matches_two_round_limit():
    plan = explore.dlda_plan(loss=0.002, k=40, p=100, delta=1.5, prior=0.2)
    n = {(answer.method, answer.kind): answer.value for answer in plan.answers}
    rows = np.arange(5000, 50_000)
    shift = np.append(1 - 40 * 100 / rows, 1) * math.log(4) / 1.5
    accuracy = 0.2 * stats.norm.cdf(0.75 - shift) + 0.8 * stats.norm.cdf(0.75 + shift)
    assert n["two-round", "asymptotic"] == rows[accuracy[-1] - accuracy[:-1] <= 0.002].min()
    simulated = [answer for answer in plan.answers if answer.kind == "simulated"]
    assert [answer.high <= 0.002 for answer in simulated] == [True] * 4
    assert all(answer.value >= n[answer.method, "approximate"] for answer in simulated)


def test_plan_reports_infeasible_loss():
    plan = explore.dlda_plan(loss=1e-14, k=10**6, p=500, delta=2, prior=0.2)
    assert {answer.value for answer in plan.answers} == {None}
    assert "rows lose more" in plan.notes[-1]


def test_millions_of_machines_are_not_simulated_by_default():
    plan = explore.dlda_plan(loss=0.01, n=10**9, p=10, delta=2)
    assert [answer.value for answer in plan.answers if answer.kind == "simulated"] == [None] * 4
    found = explore.dlda_efficiency(n=1e9, p=10, k=[2, 1e7], delta=2)
    assert (np.isnan(found.data["simulated"]) == (found.data["k"] > 2)).all()
    assert "set replicates" in found.notes[-1]

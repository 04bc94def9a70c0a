"""Chains of steps, chosen witnesses and finite cases: each can fail, and none overstates."""

import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck import InputError, Result, Setting, all_of, by_consequence, follows
from ratecheck.claims import Run
from ratecheck.prove import at_most, in_each_case

SQUARE = Setting("x > 2", {"y": "x^2"})


@pytest.fixture(autouse=True, scope="module")
def active_run():
    with Run().active():
        yield


def test_step_is_proved_from_true_premises():
    result = SQUARE.check(follows("y^3 > 64", "y > 4", free="y"))
    assert result.verdict == "proved"
    assert any(line.startswith("y > 4: proved") for line in result.steps)


@pytest.mark.parametrize(
    "step",
    [
        follows("y > 5", "y > 6", free="y"),
        follows("y > 5", "y == x + 4"),
        follows("y > 4", "y > 3", free="y"),
        follows("y > 0", follows("y > 5", "y > 6", free="y"), free="y"),
        follows("y > 5", "y > 5"),
        follows("y < 0", "y > 4", "y < 1", free="y"),
        follows("z^2 >= 0", "z < x", free="z"),
    ],
    ids=["false", "substituted", "weak", "further down", "circular", "contradictory", "undefined"],
)
def test_faulty_chain_neither_proves_nor_refutes(step):
    result = SQUARE.where(z="log(x - 3)").check(step)
    assert (result.verdict, result.witness) == ("inconclusive", None)


@settings(max_examples=25)
@given(st.integers(0, 8), st.integers(0, 8))
def test_chain_is_proved_only_if_both_steps_are_true(premise, conclusion):
    result = SQUARE.check(follows(f"y > {conclusion}", f"y > {premise}", free="y"))
    assert bool(result) == (conclusion <= premise <= 4)


def test_failed_chain_is_reported_despite_direct_proof():
    weak, sound = follows("y > 4", "y > 3", free="y"), follows("y > 4")
    assert not any(SQUARE.check(*pair) for pair in [(weak, sound), (sound, weak), (weak, "y > 4")])


def test_contradictory_hypotheses_across_steps_give_no_proof():
    cycle = Setting("a > b, b > c, c > a", {"u": "a - b", "v": "b - c", "w": "c - a"})
    with pytest.raises(InputError, match="empty"):
        cycle.check(follows("u + v + w > 0", "u > 0", "v > 0", "w > 0", free="u v w"))


@pytest.mark.parametrize(
    "step",
    [
        follows("y == O(1)", "y > 0", free="y"),
        follows("limit(y/n, n, oo) == 0", "y > 0", free="y"),
        follows("y == bounded", "y > 0", free="y"),
        follows("u == v", "u == O(1)", "v == O(1)"),
    ],
)
def test_step_about_limits_is_rejected(step):
    setting = Setting("n > 1", {"y": "n", "u": "1/n", "v": "2/n", "bounded": "O(1)"})
    with pytest.raises(InputError, match="each point"):
        setting.check(step)


def test_free_variable_requires_definedness_premise():
    with pytest.raises(InputError, match="y is free"):
        Setting(define={"y": "log(x)"}).check(follows("y^2 >= 0", free="y"))


def test_step_is_checked_again_under_other_hypotheses():
    step = follows("y > 8", "y > 9", free="y")
    assert SQUARE.where("x > 3").check(step).verdict == "proved"
    assert SQUARE.check(step).verdict == "inconclusive"


def test_setting_parses_ranges_integers_constants_and_definitions():
    n = sympy.Symbol("n")
    whole = Setting(["n in integers [0, oo)", "γ in (0, 1)"], {"a": n**2, "b": lambda: n, "c": n})
    assert whole.check("a >= b", "a + γ > c", "γ < e").verdict == "proved"
    assert Setting("n >= 0", whole.define).check("a >= b").verdict == "refuted"


def test_setting_accepts_limit_statement():
    assert Setting("a > 0", {"y": "a/n"}).check("limit(y, n, oo) == 0").verdict == "proved"


def test_explicit_witness_refutes_only_if_hypotheses_hold():
    assert SQUARE.refute("y < 7", x="11/4").witness == {"x": "11/4"}
    assert SQUARE.refute("y < 7", x="5/2").verdict == "inconclusive"
    with pytest.raises(InputError, match="empty"):
        SQUARE.refute("y > 3", x=1)


@pytest.mark.parametrize(
    ("found", "concluded"),
    [
        ("refuted", "refuted"),
        ("proved", "inconclusive"),
        ("supported", "inconclusive"),
        ("inconclusive", "inconclusive"),
        ("error", "error"),
    ],
)
def test_consequence_decides_claim_only_if_refuted(found, concluded):
    result = by_consequence("the reason", Result(found, "the finding"))
    assert result.verdict == concluded
    assert "not checked: the reason" in result.steps[0]


def test_single_part_keeps_its_summary():
    assert all_of({"name": Result("supported", "why")}).summary == "name: why"


@pytest.mark.parametrize(
    "pair",
    [(2, 1), (math.nan, 1), (1, math.nan), (math.inf, 1), (1, -math.inf), (math.inf, -math.inf)],
)
def test_float_violation_is_inconclusive(pair):
    assert at_most(*pair, x=1).verdict == "inconclusive"


def test_passing_cases_give_supported_verdict():
    assert at_most([0.1 + 0.2, 1], [0.3, 2], x=[1, 2]).verdict == "supported"
    assert in_each_case(lambda n: n < 9, [{"n": 1}], of="n").verdict == "supported"


def test_exact_case_refutes_with_its_witness():
    result = in_each_case(lambda n: n * n < 50, ({"n": n} for n in range(10)), of="n")
    assert (result.verdict, result.witness) == ("refuted", {"n": "8"})


@pytest.mark.parametrize(
    "check",
    [
        lambda: at_most([], [], x=[]),
        lambda: in_each_case(bool, [], of="nothing"),
        lambda: in_each_case(lambda n: None, [{"n": 1}], of="n"),
        lambda: SQUARE.check(),
    ],
)
def test_empty_check_is_rejected(check):
    with pytest.raises(InputError):
        check()

import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecheck
from ratecheck import RatecheckError, testing

CLAIMS = """
from ratecheck import Result, Suite
suite = Suite("mine")
for verdict in ["proved", "refuted", "inconclusive"]:
    suite.claim(verdict)(lambda verdict=verdict: Result(verdict, "because"))
"""

RANDOM_TESTS = """
import pytest
from ratecheck import testing

@pytest.mark.parametrize("case", range(4))
def test_coin(case):
    for turn in range(2):
        result = testing.assert_probability(lambda g: g.random() < 0.5, equals=0.5, tolerance=0.2)
        print("spent", case, turn, result.evidence["alpha"], result.evidence["estimate"])
"""


def run_pytest(directory, *options):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True).stdout


def test_plugin_collects_claims_without_running_other_files(tmp_path):
    (tmp_path / "lemma.py").write_text(CLAIMS)
    (tmp_path / "test_lemma.py").write_text(CLAIMS + "def test_plain(): pass")
    (tmp_path / "insurance.py").write_text("raise SystemExit('imported')\npolicy.claim(1)")
    output = run_pytest(tmp_path)
    assert "4 failed, 3 passed" in output
    assert "expected supported, got inconclusive: because" in output
    assert "2 failed, 1 passed" in run_pytest(tmp_path, "lemma.py")


def test_pytest_collects_every_claim_of_two_papers():
    output = run_pytest(Path(__file__).parents[2], "proofs_checks", "--collect-only", "-q")
    assert sorted(re.findall(r"::(\S+)", output)) == sorted(c.id for c in ratecheck.claims.load())


def test_alpha_allocation_is_independent_of_selection_and_xdist(tmp_path):
    (tmp_path / "test_coins.py").write_text(RANDOM_TESTS)

    def collect_alphas(*options):
        output = run_pytest(tmp_path, "-rP", "--ratecheck-alpha=0.001", *options)
        return set(re.findall(r"spent (\d \d) (\S+) (\S+)", output))

    serial = collect_alphas()
    assert len(serial) == 8
    assert sum(float(alpha) for _, alpha, _ in serial) == pytest.approx(0.001 * (1 / 2 + 1 / 6))
    assert collect_alphas("-n", "2") == serial
    assert set() < collect_alphas("-k", "2") < serial
    assert collect_alphas("--ratecheck-seed=1") != serial


def make_bernoulli(p):
    return lambda rng, size: rng.random(size) < p


@settings(max_examples=100)
@given(p=st.floats(0.1, 0.8))
def test_true_claim_passes_every_example_at_large_alpha(p):
    testing.assert_probability(make_bernoulli(p), at_most=p, tolerance=0.1, alpha=0.05)


def test_false_claim_under_given_fails_without_flaky_error():
    @given(p=st.floats(0.1, 0.9))
    def check_claim(p):
        testing.assert_probability(make_bernoulli(p), at_most=0.5, tolerance=0.1)

    with pytest.raises(AssertionError, match="refuted"):
        check_claim()


def test_assertion_time_is_excluded_from_deadline():
    def draw_with_delay(rng, size):
        time.sleep(2.5)
        return rng.random(size) < 0

    @settings(deadline=2000)
    @given(st.none())
    def check_claim(_):
        assert testing.assert_probability(draw_with_delay, at_most=0.1, tolerance=0.8)

    check_claim()


def test_inconclusive_assertion_fails():
    with pytest.raises(AssertionError, match=r"inconclusive.*raise max_samples"):
        testing.assert_mean(lambda rng: rng.normal(), equals=0, tolerance=0.01, max_samples=500)


def test_fixed_seed_simulation_fails():
    def draw_coverage(rng):
        return random.Random(1).random() < 0.2

    with pytest.raises(RatecheckError, match="never draws from `rng`"):
        testing.assert_probability(draw_coverage, at_least=0.95, tolerance=0.02)
    assert testing.assert_probability(
        lambda rng: rng.spawn(1)[0].random() < 1, at_least=0.95, tolerance=0.2
    )


@pytest.mark.parametrize(
    "script",
    [
        "import ratecheck\nids = [checked.claim.id for checked in []]\n",
        "import ratecheck  # Unlike @suite.claim(...), this declares nothing.\n",
        CLAIMS,
    ],
    ids=["reads_results", "comment", "declares_claims"],
)
def test_discovery_does_not_run_script(tmp_path, script):
    (tmp_path / "script.py").write_text(script + "open('results.json', 'w').close()")
    (tmp_path / "results.json").write_text("stored")
    output = run_pytest(tmp_path, "-rs")
    assert (tmp_path / "results.json").read_text() == "stored"
    assert ("script.py runs code on import at line 6" in output) == (script == CLAIMS)

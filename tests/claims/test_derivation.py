"""Hints guide a proof, and cannot make a false statement pass."""

import pytest

from ratecheck import Setting
from ratecheck.claims import Run, run_check
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, compare_sums, rewrite_term, state_lemma, use_lemma

SQUARE = state_lemma("a >= 1", "a <= a^2")
COUNT = "n in integers [0, oo)"


@pytest.mark.parametrize(
    ("domain", "statement", "hint", "expected"),
    [
        ("x >= 1", "x <= x^2", use_lemma(SQUARE, a="x"), "proved"),
        ("x >= 0", "x <= x^2", use_lemma(SQUARE, a="x"), "inconclusive"),
        ("x >= 1", "x^2 <= x", use_lemma(SQUARE, a="x"), "inconclusive"),
        ("x >= 1", "x^2 <= x", rewrite_term("x^2", "x"), "inconclusive"),
        ("x >= 1", "2 <= x", cite_theorem("transitivity", a="2", b="1", c="x"), "inconclusive"),
        (COUNT, "sum(k, k, 0, n) <= sum(2*k, k, 0, n)", compare_sums("k", "2*k", "n"), "proved"),
        (COUNT, "sum(2, k, 0, n) <= sum(k, k, 0, n)", compare_sums("2", "k", "n"), "inconclusive"),
    ],
)
def test_verdict_depends_on_each_hint_and_on_the_conclusion(domain, statement, hint, expected):
    derivation = Derivation(Setting(domain), statement, hint)
    assert run_check(derivation.check, Run()).verdict == expected


@pytest.mark.parametrize("example", [None, {"x": "1"}])
def test_contradictory_hypotheses_prove_nothing(example):
    derivation = Derivation(Setting(["x > 0", "x^2 < -1"]), "x > 0", example=example)
    assert not run_check(derivation.check, Run())

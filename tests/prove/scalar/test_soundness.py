"""Soundness of "proved" and "refuted". The benchmark runs 2,000 of these perturbations."""

import itertools
import random
from collections import Counter

import pytest

from ratecheck import check
from ratecheck.certificates import check_certificate
from ratecheck.claims import Run
from ratecheck.parsing import parse_problem
from ratecheck.prove.inequalities._prover import SignProver
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget
from tests.prove.scalar.perturbations import generate_pairs


def get_verdict(statement, domain, time_limit=0.3):
    with Run().active():
        return check(statement, domain, time_limit=time_limit).verdict


def test_perturbed_statements_are_refuted_and_originals_are_proved():
    counts = Counter()
    for pair in itertools.islice(generate_pairs(), 60):
        perturbed, original = get_verdict(*pair.false), get_verdict(*pair.true)
        assert perturbed in ("refuted", "supported"), pair
        assert original in ("proved", "supported"), pair
        counts.update([str(perturbed), str(original)])
    assert counts["refuted"] >= 54
    assert counts["proved"] >= 54


@pytest.fixture
def prove_without_samples(monkeypatch):
    """No search for counterexamples, and samples that often mislead: only the rules are left."""
    rng, get_signs = random.Random(0), SignProver.get_sampled_signs

    def get_random_signs(self, term, cell):
        return get_signs(self, term, cell) if rng.random() < 0.3 else frozenset([1])

    def prove_statement(statement, domain):
        search = ProofSearch(parse_problem(statement, domain), Budget(12_000))
        certificate = next(filter(None, map(search.run, range(4))), None)
        return bool(certificate and check_certificate(certificate))

    monkeypatch.setattr(SignProver, "get_sampled_signs", get_random_signs)
    return prove_statement


@pytest.mark.parametrize(
    "pair", list(itertools.islice(generate_pairs(1), 45)), ids=lambda pair: pair.kind
)
def test_proofs_do_not_depend_on_samples(pair, prove_without_samples):
    assert not prove_without_samples(*pair.false)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("1/x >= -1", "x in (-1, 1), x != 0"),  # Falling on both sides of a pole.
        ("atan(1/x) + atan(x) == pi/2", "x in R, x != 0"),  # Derivative 0, with a jump.
        ("x/(x + y) <= y", "x in (0, 1), y in [0, 1]"),
        ("x^2*y^2 > 0", "x in (-1, 1), y in (1, 2)"),
        ("x^y <= 1 - (1 - y)*(1 - x)/2", "x in [0, 1], y in [0, 1/2]"),
        ("ceil(x) >= 1", "x in [0, 1]"),
        ("sqrt(x^2) == x", "x in [-1, 1]"),
        ("sqrt(x*y) == x*sqrt(y/x)", "x, y in (-2, -1)"),
        ("log(x^2) == 2*log(abs(x) + x + 1)", "x in (-2, -1)"),
        ("cos(x) > -1", "x in [0, 4]"),
        ("x > 0", "x in [0, 1], x <= 0"),
        ("(-1)^n >= 0", "n in integers [0, oo)"),
        ("n*(n - 1) > 0", "n in integers (0, 5)"),
        ("exp(x) > 1 + x", "x in R"),
    ],
)
def test_known_false_statements_are_not_proved_without_search(
    statement, domain, prove_without_samples
):
    assert not prove_without_samples(statement, domain)


def test_prover_without_search_proves_minimum_count(prove_without_samples):
    assert prove_without_samples("log(x) <= x - 1", "x in (1, oo)")
    assert (
        sum(prove_without_samples(*pair.true) for pair in itertools.islice(generate_pairs(1), 15))
        >= 10
    )

"""A stored certificate replaces the search, and never the checker."""

import json

import pytest

import ratecheck
from ratecheck import Result, Setting, Suite, follows, implies
from ratecheck.claims import Run, run_claim
from ratecheck.prove import Derivation, _setting
from ratecheck.prove.asymptotics._claims import ClaimSearch
from ratecheck.prove.hints import state_lemma, use_lemma
from ratecheck.prove.search import ProofSearch, _stored
from ratecheck.prove.tactics import Search

MODEL = Setting("0 < q < p < 1", {"L": "log(p/q)"})
CHECKS = {
    "statement": lambda: ratecheck.check("exp(x) >= 1 + x", "x in reals"),
    "parts": lambda: MODEL.check("L > 0", "L < p/q"),
    "chain": lambda: MODEL.check(follows("2*L > (p - q)/p", "L > (p - q)/p", free="L")),
    "derivation": lambda: Derivation(
        Setting("x >= 1"), "x <= x^2", use_lemma(state_lemma("a >= 1", "a <= a^2"), a="x")
    ).check(),
    "implication": lambda: implies("n^(1 - 2*a) -> oo", "n^(1 - a) -> oo", "a in [0, 1]"),
}


@pytest.fixture
def run_with_store(tmp_path):
    def run_claim_with_store(check, stored=None, **options):
        _setting._check_in_context.cache_clear()
        _stored._index_parts.cache_clear()
        if stored is not None:
            text = stored if isinstance(stored, str) else json.dumps(stored)
            (tmp_path / "mine.a.json").write_text(text)
        claim = Suite("mine", certificates=tmp_path).claim("a")(check)
        return run_claim(claim, Run(), **options)

    yield run_claim_with_store
    globals().pop(ratecheck.claims.DECLARED, None)


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_stored_certificate_gives_same_result_without_search(check, run_with_store, monkeypatch):
    found, prove = run_with_store(check), Search.prove
    assert found.verdict == "proved"

    def prove_trivial_goal(search, goal):
        assert not goal.conclusion.variables, f"searched for {goal.conclusion}"
        return prove(search, goal)

    monkeypatch.setattr(Search, "prove", prove_trivial_goal)
    monkeypatch.setattr(ClaimSearch, "prove", lambda *_, **__: None)
    rechecked = run_with_store(check, found.certificate)
    assert rechecked == found
    assert rechecked.certificate == found.certificate
    assert run_with_store(check, search=True).verdict != "proved"


@pytest.mark.parametrize(
    ("statement", "domain"), [("x^2 > x", "x in [1, oo)"), ("x^2 >= x", "x in [0, oo)")]
)
@pytest.mark.parametrize("is_relabelled", [False, True])
def test_stored_proof_of_another_claim_proves_nothing(
    statement, domain, is_relabelled, run_with_store
):
    stored = run_with_store(lambda: ratecheck.check("x^2 >= x", "x in [1, oo)")).certificate
    stored |= {"statement": statement, "domain": domain} if is_relabelled else {}
    assert not run_with_store(Derivation(Setting(domain), statement).check, stored)
    assert run_with_store(lambda: ratecheck.check(statement, domain), stored).verdict == "refuted"


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_verdict_is_independent_of_other_claims_certificates(
    names, run_with_store, tmp_path, monkeypatch
):
    def check_statement():
        return MODEL.check("L < p/q")

    run_with_store(check_statement, run_with_store(check_statement).certificate)
    monkeypatch.setattr(ProofSearch, "run", lambda *_: None)
    _setting._check_in_context.cache_clear()
    suite = Suite("mine", certificates=tmp_path)
    claims = {name: suite.claim(name)(check_statement) for name in names}
    verdicts = {name: run_claim(claim, Run()).verdict for name, claim in claims.items()}
    assert verdicts == {"a": "proved", "b": "supported"}
    assert run_claim(claims["a"], Run(), search=True).verdict == "supported"


def test_stored_refutation_is_not_a_proof(run_with_store):
    stored = run_with_store(lambda: ratecheck.check("x^2 >= x", "x > 0")).certificate
    assert not run_with_store(Derivation(Setting("x > 0"), "x^2 >= x").check, stored)


@pytest.mark.parametrize("text", ["", "[]", "3", '{"nodes": [7]}', '{"also": 1}', "[" * 10**5])
def test_damaged_file_falls_back_to_search(text, run_with_store):
    assert run_with_store(CHECKS["statement"], text).verdict == "proved"


@pytest.mark.parametrize(
    "forge",
    [
        lambda valid: None,
        lambda valid: {"schema": 1},
        lambda valid: {"statement": object()},
        lambda valid: valid | {"statement": "x^2 > 0"},
        lambda valid: valid | {"also": [valid | {"statement": "x^2 > 0"}]},
        lambda valid: valid | {"also": [valid | {"also": [{"statement": "x^2 > 0"}]}]},
        lambda valid: valid | {"also": {}},
    ],
    ids=["none", "incomplete", "not JSON", "false statement", "false part", "nested", "no list"],
)
def test_proved_without_valid_certificate_counts_as_supported(forge, run_with_store):
    def check_by_inspection():
        valid = ratecheck.check("x^2 >= 0", "x in reals").certificate
        return Result("proved", "by inspection", certificate=forge(valid))

    result = run_with_store(check_by_inspection)
    assert result.verdict == "supported"
    assert "without a valid certificate" in result.summary

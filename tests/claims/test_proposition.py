import json

import pytest

import ratecheck
from ratecheck import InputError, Proposition, Setting, Suite, follows
from ratecheck.claims import Run, run_check

MODEL = Setting("0 < q < p < 1", {"L": "log(p/q)", "ratio": "p/q", "t_star": "1/(2 + L)"})


def declare_claim(state, **options):
    return Suite("paper").claim("lemma", formal=True, **options)(state)


def test_formula_and_hypotheses_come_from_the_checked_statement():
    step = follows("t_star < 1/2", "L > 0", free="L")
    claim = declare_claim(lambda: Proposition(MODEL, step, "ratio > 1"), given="a note")
    assert claim.latex == r"{t^{*}} < \frac{1}{2}, \quad \frac{p}{q} > 1"
    assert claim.hypotheses[-3:] == ("t_star = 1/(2 + L)", "L = log(p/q)", "a note")
    assert ratecheck.Setting(claim.hypotheses[:-3]).parse("p > 0") == MODEL.parse("p > 0")
    assert run_check(claim.check, Run()).verdict == "proved"


def test_false_proposition_is_refuted():
    claim = declare_claim(lambda: Proposition(MODEL, "L < 1"))
    assert run_check(claim.check, Run()).verdict == "refuted"


def test_declaration_does_not_call_the_function():
    declare_claim(lambda: pytest.fail("the proposition was built during loading"))


def test_results_document_stores_derived_fields_and_survives_bad_propositions():
    suite = Suite("paper")
    states = {
        "constant": lambda: Proposition(Setting("0 < x < 1"), "x^2 <= C*x", exists="C > 0"),
        "syntax": lambda: Proposition(MODEL, "L >"),
        "type": lambda: "L > 0",
    }
    claims = [suite.claim(name, formal=True)(state) for name, state in states.items()]
    results = ratecheck.verify(*claims, jobs=1, progress=False)
    entries = json.loads(results.to_json())["claims"]
    assert [(entry["verdict"], entry["latex"], entry["hypotheses"]) for entry in entries] == [
        ("proved", r"x^{2} \le C\,x", ["x in (0, 1)", "for some C in (0, oo)"]),
        ("error", "", []),
        ("error", "", []),
    ]


def test_formal_claim_rejects_latex_and_empty_proposition():
    with pytest.raises(InputError, match="omit latex"):
        Suite("paper").claim("lemma", formal=True, latex="x")
    with pytest.raises(InputError, match="at least one statement"):
        Proposition(MODEL)


def test_chain_that_checker_rejects_is_inconclusive():
    step = follows("sum(L, k, 1, 2) == 2*L", "L > 0", free="L")  # The sum binds the k in L.
    assert Setting("k in 1..2", {"L": "k"}).check(step).verdict == "inconclusive"

"""The checker as a whole: stored, mutated, malformed and oversized certificates."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecheck import Setting, check, follows, recheck
from ratecheck.certificates import Lemma, _checker, check_certificate, lemmas
from ratecheck.claims import Run, all_of
from ratecheck.prove import recheck_in_process
from ratecheck.prove.inequalities import FactProver
from ratecheck.runtime.budget import Budget
from ratecheck.runtime.isolation import limit_memory
from tests.certificates.mutations import run_mutations

BENNETT = "(1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)", "u >= 0"
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 40)
    | st.sampled_from([10**30, 0.5, "", "x", "1/0", "lemma"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=5,
)


@pytest.fixture(autouse=True)
def run_without_deadline():
    with Run().active():
        yield


@pytest.fixture(scope="module")
def certificate():
    with Run().active():
        return json.loads(json.dumps(check(*BENNETT).certificate))


def test_recheck_reports_certified_claim(certificate):
    report = recheck(certificate)
    assert (report.valid, report.verdict, report.statement) == (True, "proved", BENNETT[0])
    assert recheck(json.dumps(certificate)) == report


@pytest.mark.parametrize(
    "change",
    [
        {"statement": BENNETT[0].replace(">=", ">")},
        {"statement": BENNETT[0].replace("/3", "/4")},
        {"domain": "u in (-1, oo)"},
        {"verdict": "refuted"},
        {"schema": 2},
        {"schema": True},
        {"nodes": []},
        {"exists": "u > 0"},
        {"also": [{"schema": 1}]},
        {"where": "u > 1"},
    ],
)
def test_changed_claim_is_invalid(certificate, change):
    assert not recheck(certificate | change)


def test_refutation_is_rechecked():
    certificate = check("exp(x) <= 1 + 2*x", "x in [0, 1.26]").certificate
    assert recheck(certificate).verdict == "refuted"
    assert not recheck(certificate | {"domain": "x in [0, 1.25]"})
    assert not recheck(certificate | {"verdict": "proved"})


def test_chain_certificate_states_conclusion_under_hypotheses():
    model = Setting("0 < q < p < 1", {"L": "log(p/q)"})
    certificate = model.check(follows("L^3 > 0", "L > 0", free="L")).certificate
    assert recheck(certificate).statement == "log(p/q)^3 > 0"
    assert not recheck(certificate | {"domain": "p in (0, 1), q in (0, 1)"})


def test_conjunction_has_certificate_only_if_each_part_has():
    proved = [check("x^2 >= 0", "x in R"), check("exp(x) > 0", "x in R")]
    assert len(recheck(all_of(proved).certificate).claims) == 2
    assert (
        all_of([*proved, check("zeta(x) > 1/(x - 1)", "x in (1, 2]", time_limit=0.1)]).certificate
        is None
    )


def test_mutated_certificates_prove_no_false_claim():
    counts = run_mutations(25, 12)
    assert counts["mutants"] >= 250
    assert (counts["false statements"], counts["false lemmas"]) == (0, 0)


def test_mutation_test_detects_unsound_rule(monkeypatch):
    def accept_fact(scope, fact):
        scope.record(fact)

    monkeypatch.setitem(lemmas.LEMMA_RULES, "lookup", accept_fact)
    assert run_mutations(6, 30)["false lemmas"] > 0


def test_unsound_tactic_gives_no_proof(monkeypatch):
    monkeypatch.setattr(
        FactProver, "prove", lambda _, context, fact, level: Lemma(context, fact, "lookup")
    )
    result = check("exp(x) >= 1 + x", "x in R", time_limit=0.2)
    assert (result.verdict, result.certificate) == ("supported", None)
    assert result.evidence["rejected"]


@given(st.data())
def test_malformed_certificate_is_reported_without_crash(certificate, data):
    parent = document = copy.deepcopy(certificate | {"statement": "u >= 1"})
    key = data.draw(st.sampled_from(["nodes"] * 20 + ["schema", "verdict", "domain"]))
    while isinstance(parent[key], list | dict) and parent[key] and data.draw(st.integers(0, 5)):
        parent = parent[key]
        key = data.draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
    parent[key] = data.draw(JSON_VALUES)
    assert not recheck_in_process(json.dumps(document))


def build_doubling_tree():
    doubled = (["expression", "+", [index, index], ""] for index in range(100))
    return [["expression", "variable", [], "u"], *doubled]


def build_deep_term():
    nodes = [["atom", "variable", [], 1, "u"]]
    for index in range(0, 2000, 2):
        nodes += [["term", [[["1", [[index, 1]]]]]], ["atom", "exp", [index + 1], 1, ""]]
    return nodes


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([["step", "conjunction", {}, []]] * 200_001, "at most"),
        (build_doubling_tree(), "nodes"),
        (build_deep_term(), "nested too deeply"),
        ([["atom", "variable", [], 1, "u"], ["term", [[["1", [[0, 10**9]]]]]]], "invalid monomial"),
        ([["expression", "number", [], "1e999999999"]], "invalid number"),
        ([["step", "conjunction", {}, [0]]], "malformed"),
    ],
    ids=["many nodes", "doubling tree", "deep term", "high degree", "long number", "cycle"],
)
def test_oversized_certificate_is_rejected_by_limit(certificate, nodes, reason):
    assert reason in recheck(certificate | {"nodes": nodes}).reason


@pytest.mark.parametrize("text", ['{"a": ' + "[" * 10**6, '{"schema": 1, "schema": 1}', "{"])
def test_invalid_json_is_invalid_certificate(text):
    assert "JSON" in recheck(text).reason


def test_report_shows_parsed_claim(certificate):
    report = recheck(certificate | {"statement": BENNETT[0].replace("log", "\nln")})
    assert str(report) == f"valid: proved {BENNETT[0]}  for u in [0, oo)"


def test_proof_that_is_too_deep_to_print_is_valid(certificate):
    steps = [["step", "conjunction", {}, [index]] for index in range(5000)]
    nodes = [["step", "assumption", {}, []], *steps, ["step", "introduce", {}, [5000]]]
    assert recheck(certificate | {"statement": "u >= 0", "nodes": nodes})


def test_recheck_stops_operation_that_budget_cannot_interrupt(certificate, monkeypatch):
    # The quotient of these polynomials has billions of monomials.
    condition = "exp(u^200/(u - a - b - c - d - f)) > 0"
    domain = f"u, a, b, c, d, f in reals, {condition}"
    lemma = [["term", [[]]], ["fact", 0, ">="], ["lemma", [], 1, "lookup", {}, []]]
    steps = [["step", "algebra", {"lemma": 2}, []], ["step", "introduce", {}, [3]]]
    monkeypatch.setattr("ratecheck.prove._recheck.TIME_LIMIT", 1.0)
    report = recheck(certificate | {"domain": domain, "nodes": [*lemma, *steps]})
    assert "too much time or memory" in report.reason


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no limit on memory")
def test_memory_limit_applies_only_inside_block():
    with limit_memory(10**8), pytest.raises(MemoryError):
        bytes(10**9)
    assert len(bytes(10**9)) == 10**9


def test_recheck_is_independent_of_earlier_checks(monkeypatch):
    """An embedded step that an earlier call accepted still counts towards the limit on work."""
    chain = follows("2*L > (p - q)/p", "L > (p - q)/p", free="L")
    certificate = Setting("0 < q < p < 1", {"L": "log(p/q)"}).check(chain).certificate
    check_certificate(certificate, budget := Budget(10**7))  # The search has checked its steps.
    monkeypatch.setattr(_checker, "MAX_WORK", 10**7 - budget.work + 1)
    assert "limit on work" in recheck_in_process(json.dumps(certificate)).reason


def test_recheck_imports_no_search_and_no_sympy(certificate, tmp_path):
    path = tmp_path / "proof.json"
    path.write_text(json.dumps(certificate))
    script = (
        "import sys; from ratecheck.prove import recheck_in_process;"
        "assert recheck_in_process(open(sys.argv[1]).read()); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert not {"sympy", "numpy", "mpmath"} & set(modules)
    assert [name for name in modules if name.startswith("ratecheck.prove.")] == [
        "ratecheck.prove._recheck"
    ]


def test_command_line_writes_and_rechecks_certificate(cli, tmp_path):
    path = tmp_path / "proof.json"
    assert cli("check", BENNETT[0], "--for", BENNETT[1], "--certificate", str(path)).code == 0
    document = json.loads(cli("recheck", str(path), "--json").out)
    assert (document["valid"], document["statement"]) == (True, BENNETT[0])
    path.write_text(path.read_text().replace("[0, oo)", "(-1, oo)"))
    assert cli("recheck", str(path)).code == 1
    assert cli("recheck", str(tmp_path / "missing.json")).code == 2


def test_verify_writes_one_certificate_for_each_proved_claim(cli, tmp_path):
    (tmp_path / "claims.py").write_text(
        "from ratecheck import Suite, check\n"
        "suite = Suite('demo', 'A demonstration')\n"
        "@suite.claim('square', expect='proved')\n"
        "def check_square():\n"
        "    'A square is not negative.'\n"
        "    return check('x^2 >= 0', 'x in reals')\n"
    )
    assert cli("verify", tmp_path / "claims.py", "--certificates", tmp_path / "proofs").code == 0
    assert cli("recheck", tmp_path / "proofs" / "demo.square.json").code == 0


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("schema1").glob("*.json")), ids=lambda x: x.stem
)
def test_stored_certificate_of_schema_1_is_valid(path):
    assert check_certificate(json.loads(path.read_text())).verdict in ("proved", "refuted")

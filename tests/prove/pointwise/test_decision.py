import pytest

from ratecheck.certificates import Step, check_certificate, encode_proof, encode_witness
from ratecheck.errors import InputError
from ratecheck.parsing import parse_problem
from ratecheck.prove.pointwise import _decision, decide_pointwise, find_quick_counterexample
from ratecheck.prove.pointwise._entropy import apply_entropy_convention

N = "n in integers [1, oo)"


def decide_statement(statement, domain=(), work=20_000, **options):
    return decide_pointwise(parse_problem(statement, domain, **options), work)


@pytest.fixture
def set_prover(monkeypatch):
    def set_certificate(build_certificate):
        class FixedProver:
            open_regions = ()

            def __init__(self, problem, budget):
                self.run = lambda level: build_certificate(problem)

        monkeypatch.setitem(vars(_decision), "ProofSearch", FixedProver)

    return set_certificate


@pytest.fixture
def disable_prover(set_prover):
    set_prover(lambda problem: None)


def test_refutation_has_certificate_and_values():
    result = decide_statement("f <= 1 + 2*x", "x in [0, 1.26]", define={"f": "exp(x)"})
    assert result.summary == "f <= 1 + 2*x is false at x = 63/50"
    assert result.steps[0] == "left = 3.52542149, right = 3.52, left - right = 0.00542"
    assert check_certificate(result.certificate).verdict == "refuted"


def test_prints_exact_value_at_jump(disable_prover):
    result = decide_statement("floor(exp(x^2)/exp(x)) == 2", "x in [1, 1]")
    assert result.evidence == {"left": "1", "right": "2", "difference": "-1"}


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("A <= A/2", "left - right has the eigenvalue 0.5"),
        ("A == 3*A", "in entry [1, 1]: left = 1, right = 3, left - right = -2"),
    ],
)
def test_describes_matrix_violation(statement, expected):
    result = decide_statement(statement, "A in pd(2)", where="A == eye(2)")
    assert result.steps[0] == expected


def test_simulated_refutation_is_labelled_as_simulated(disable_prover):
    domain = "n in integers [2, oo), G[1..n, 1..n] ~ Normal(0, 1)"
    result = decide_statement("E[norm(G)] <= sqrt(n)", domain, 100_000)
    assert (result.verdict, result.certificate) == ("refuted", None)
    assert "rejected by simulation at level 1e-06" in result.summary


@pytest.mark.parametrize(
    "build_certificate",
    [
        lambda problem: {"schema": 1},
        lambda problem: encode_proof(problem, Step("introduce")),
        lambda problem: encode_witness(parse_problem("x < 0", "x in R"), {"x": "1"}),
    ],
)
def test_rejected_certificate_does_not_give_proved_verdict(set_prover, build_certificate):
    set_prover(build_certificate)
    result = decide_statement("exp(x) >= 1 + x", "x in R", 5000)
    assert result.verdict == "supported"
    assert result.evidence["rejected"]


@pytest.mark.parametrize(
    ("statement", "domain", "verdict", "expected"),
    [
        ("x*log(x) >= -1/e", "x in [0, 1]", "inconclusive", "log(x) is undefined at x = 0"),
        ("cos(x) != x", "x in [0, 1]", "inconclusive", "changes sign in the domain"),
        ("tanh(x) == 1", "x >= 10^9", "inconclusive", "could not be told apart"),
        ("norm(x) <= norm(x, 1)", f"{N}, x in reals^n", "supported", "values of n from 1 to"),
        ("sum(1/k^2, k, 1, n) < 2", N, "supported", "values of n from 1 to"),
        ("-p*log(p) - (1-p)*log(1-p) <= 1", "p in [0, 1]", "supported", "0*log(0) = 0"),
        ("-p*log2(p) - (1-p)*log2(1-p) > 0", "p in [0, 1]", "refuted", "0*log(0) = 0"),
    ],
)
def test_summary_describes_evidence_without_proof(
    disable_prover, statement, domain, verdict, expected
):
    result = decide_statement(statement, domain, 8000)
    assert result.verdict == verdict
    assert expected in result.summary


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("x*log(x) + x > 0", "x*log(x) + x > 0"),
        ("x*log(x) + y*log(y/2) + 1 > 0", "xlogy(x, x) + xlogy(y, y/2) + 1 > 0"),
        ("sum(x*log(k/x), k, 1, 3) > 0", "sum(-xlogy(x, x/k), k, 1, 3) > 0"),
    ],
)
def test_entropy_convention_applies_to_sums_only(statement, expected):
    problem = parse_problem(statement, "x, y in [0, 1]")
    assert str(apply_entropy_convention(problem.statement)) == expected


@pytest.mark.parametrize(
    ("domain", "where"),
    [("x in [0, 1]", "x > 2"), ("x in R", "x^2 < 0"), ("x in integers [1/3, 2/3]", ())],
)
def test_empty_domain_is_input_error(domain, where):
    with pytest.raises(InputError, match="empty"):
        decide_statement("x > 0", domain, where=where)


def test_quick_counterexample_separates_constants(disable_prover):
    too_small, valid = (parse_problem(f"x - sin(x) <= x^3/{c}", "x >= 0") for c in ("6.001", "6"))
    assert find_quick_counterexample(too_small, 5000)
    assert find_quick_counterexample(valid, 5000) is None


def test_proof_has_checked_certificate():
    problem = parse_problem("exp(x) >= 1 + x", "x in R")
    result = decide_pointwise(problem)
    checked = check_certificate(result.certificate)
    assert (result.verdict, checked.verdict, checked.problem) == ("proved", "proved", problem)


def test_sign_change_outside_domain_produces_no_warning(monkeypatch):
    monkeypatch.setattr(_decision._Decision, "prove", lambda *_: None)
    assert (
        decide_statement("1/(x - 1) < 2", "x in R", 20_000, where="abs(x - 1) >= 1").verdict
        == "supported"
    )

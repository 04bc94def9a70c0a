import json
import time
from fractions import Fraction

import mpmath
import pytest
import sympy as sp

from ratecheck import InputError, check
from ratecheck.claims import Run
from ratecheck.prove import _check
from tests.prove.scalar.textbook import load_cases

UNPROVED = {"pinsker_4th"}


def check_statement(*arguments, **options):
    with Run().active():
        return check(*arguments, **options)


@pytest.mark.parametrize(
    "case",
    load_cases("textbook") + load_cases("more_textbook") + load_cases("features"),
    ids=lambda c: c.name,
)
def test_claim_gets_known_verdict(case):
    is_hard = case.name in UNPROVED
    result = check_statement(
        case.statement, case.domain, where=case.where, time_limit=1 if is_hard else 10
    )
    assert result.verdict == ("supported" if is_hard else "proved" if case.truth else "refuted")


@pytest.mark.parametrize(
    ("statement", "domain", "witness"),
    [
        ("exp(x) <= 1 + 2*x", "x in [0, 1.26]", "63/50"),
        ("exp(x) <= 1 + x", "x in [2^-45, 2^-45]", f"1/{2**45}"),
        ("log(log(x)) <= 4", "x in [3, oo)", str(10**24)),
        ("x^2 - 79*x + 1560 != 20", "x in integers [36, oo)", "44"),
        ("exp(x) > 1 + x", "x in R", "0"),
        ("x*log(x) > -1/e", "x in (0, oo)", "exp(-1)"),
        ("sin(x) < 1", "x in [0, 2]", "pi/2"),
    ],
)
def test_witnesses_are_short_and_exact(statement, domain, witness):
    assert check_statement(statement, domain).witness == {"x": witness}


def test_refutation_prints_sides_to_first_differing_digit():
    result = check_statement("x*log(x) >= -1/e + 1e-30", "x in (0, oo)")
    with mpmath.workdps(80):
        x = mpmath.mpmathify(Fraction(result.witness["x"]))
        left, right = (mpmath.mpf(result.evidence[side]) for side in ("left", "right"))
        assert left < right
        assert abs(left - x * mpmath.log(x)) < 1e-34


def test_inequality_is_decided_on_each_side_of_transcendental_root():
    assert check_statement("exp(x) <= 1 + 2*x", "x in [0, 1.2564312086]").verdict == "proved"
    assert check_statement("exp(x) <= 1 + 2*x", "x in [0, 1.2564312087]").verdict == "refuted"


@pytest.mark.parametrize(
    ("expression", "limit"),
    [
        ("(1 + 2/x)^(x^2)*exp(-2*x)", "exp(-2)"),
        ("erfc(log(x) - sqrt(x))/2", "1"),
        ("log(erfc(x/sqrt(2))/2) + x^2/2 + log(x)", "-log(2*pi)/2"),
        ("log(erfc(x)) + x^2 + log(x)", "-log(pi)/2"),
    ],
)
def test_limits_from_computer_algebra_bug_reports_are_correct(expression, limit):
    assert check_statement(f"limit({expression}, x, oo) == {limit}").verdict == "proved"
    assert check_statement(f"limit({expression}, x, oo) == oo").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "domain", "point"),
    [
        ("x*log(x) >= -1", "x in [0, 1]", "0"),
        ("(x - 1)/(x - 1) == 1", "x in [0, 3]", "1"),
        ("sqrt(x)^2 == x", "x in [-1, 1]", "-1"),
        ("1/(x^2 - 2)^2 > 0", "x in [0, 2]", "sqrt(2)"),
        ("tan(x)^2 >= 0", "x in [0, 2]", "pi/2"),
        ("gamma(x)^2 > 0", "x in [-2.5, -1.5]", "-2"),
        ("1/(exp(x) - 3*x)^2 > 0", "x in [0, 1]", None),
    ],
)
def test_undefined_point_is_reported(statement, domain, point):
    result = check_statement(statement, domain)
    assert result.verdict == "inconclusive"
    assert result.witness == (point and {"x": point})
    assert "defined" in result.summary


@pytest.mark.parametrize(
    "domain", ["x in [1, 0]", "x in (1, 1)", "x in integers (0, 1)", "0 < x < y, y < x", "x^2 < 0"]
)
def test_empty_domain_is_error(domain):
    with pytest.raises(InputError, match="empty"):
        check_statement("x == x", domain)


def test_domain_without_sample_point_is_not_proved():
    result = check_statement("x == x", "x in R", where="x^5 + sin(x) + exp(x) == 0", time_limit=0.5)
    assert result.verdict == "inconclusive"


def test_undecided_result_reports_open_region():
    result = check_statement("zeta(x) > 1/(x - 1)", "x in (1, 2]", time_limit=0.3)
    assert result.verdict == "supported"
    assert (
        result.steps[1] == "no proof that zeta(x) > 1/(x - 1); the attempt stopped at x in (1, 2)"
    )


def test_point_with_undecided_sign_is_not_counted():
    result = check_statement("cos(pi/7)*cos(2*pi/7)*cos(4*pi/7) == -1/8", ())
    assert (result.verdict, result.evidence["points"]) == ("inconclusive", 0)


@pytest.mark.parametrize(
    ("statement", "domain", "witness"),
    [
        ("(x^2)^y == x^(2*y)", "x in [-2, -1], y in [0, 1]", {"x": "-1", "y": "1/2"}),
        ("(-1)^(n*(n + 1)/2) == 1", "n in integers [1, oo)", {"n": "1"}),
    ],
)
def test_power_of_negative_base_is_defined_for_integer_exponent(statement, domain, witness):
    result = check_statement(statement, domain)
    assert (result.verdict, result.witness) == ("refuted", witness)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("(((x-3)^2 - 1/100)^(2^n))^(1/2^n) == (x-3)^2 - 1/100", "x in [0, 10], n in 1..3"),
        ("(-3)^(2^n + floor(n/5000)) > 0", "n in 1..9000"),
        ("(-1)^min(1, abs(n - 37) + 1/2) <= 1", "n in 1..100"),
    ],
)
def test_statement_false_at_negative_base_is_not_supported(statement, domain):
    assert not check_statement(statement, domain, time_limit=1)


def test_integer_exponent_does_not_make_root_of_same_base_defined():
    result = check_statement(
        "x^(n*(n + 1)/2) + sqrt(x) <= 5", "x in [-1, 1], n in integers [1, oo)"
    )
    assert result.evidence["undefined"] == "sqrt(x)"


def test_proof_reports_derivative_step():
    result = check_statement("(1 + u)*log(1 + u) - u >= u^2/(2 + 2*u/3)", "u >= 0")
    assert len(result.steps) == 2
    assert "2*u^3/((u + 1)^2*(u + 3)^2)" in result.steps[1]


@pytest.mark.parametrize(
    ("statement", "domain", "best", "holds"),
    [
        ("p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= C*(p-q)^2", "p, q in (0, 1)", 2, "2"),
        ("x - sin(x) <= x^3/C", "x >= 0, C > 0", 6, "6"),
        ("sin(x) >= C*x", "x in [0, pi/2]", 2 / mpmath.pi, None),
        ("n^2 <= 2^n + C", "n in integers [1, oo), C in integers", 1, "1"),
    ],
)
def test_best_constant_is_bracketed(statement, domain, best, holds):
    result = check_statement(statement, domain, best="C")
    found = result.evidence["best"]
    assert result.verdict == "proved"
    assert found["low"] <= float(best) <= found["high"]
    assert found["high"] - found["low"] <= (1 if "C in integers" in domain else 1e-4)
    assert holds in (None, found["holds"])


def test_missing_best_constant_is_reported():
    assert check_statement("exp(x) <= C*x", "x >= 1", best="C").verdict == "inconclusive"
    with pytest.raises(InputError, match="best must name"):
        check_statement("x >= 0", "x >= 0", best="C")


def test_check_accepts_sympy_relations_and_definitions():
    p, q = sp.symbols("p q", positive=True)
    assert check_statement("L > 0", "0 < q < p", define={"L": sp.log(p / q)}).verdict == "proved"
    # What a symbol assumes is not part of the domain.
    assert check_statement(sp.Gt(p, 0, evaluate=False), "p in [-1, 1]").verdict == "refuted"


def test_time_limit_stops_hanging_method(monkeypatch):
    monkeypatch.setattr(_check, "check_in_process", lambda *_: time.sleep(600))
    result = check("x >= 0", "x >= 0", time_limit=0.2)
    assert (result.verdict, "time limit" in result.summary) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["-L < 0", "--for", "p, q in (0, 1)", "--where", "q < p", "--let", "L = log(p/q)"], 0),
        (["sin(x) ~ 2*x", "--as", "x -> 0"], 1),
        (["log(x) < 1", "--for", "x in [0, 1]"], 3),
    ],
)
def test_exit_code_matches_verdict(cli, arguments, code):
    assert cli("check", *arguments).code == code


def test_json_output_contains_result(cli):
    done = cli("check", "exp(x)<=1+2*x", "--for", "x in [0,1.26]", "--json")
    document = json.loads(done.out)
    assert (document["verdict"], document["witness"]) == ("refuted", {"x": "63/50"})
    assert document["evidence"]["statement"] == "exp(x) <= 1 + 2*x"


@pytest.mark.parametrize(
    "arguments",
    [
        ["1/2n > 0", "--for", "n > 0"],
        ["9^9^9 > 0"],
        ["x > 0"],
        ["1 > 0", "--let", "L"],
        ["1 > 0", "--time-limit", "0"],
    ],
)
def test_invalid_input_prints_one_error_line(cli, arguments):
    done = cli("check", *arguments)
    assert (done.code, done.out, len(done.err.splitlines())) == (2, "", 1)

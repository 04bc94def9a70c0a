"""Each rule for limits and orders alone, on right steps and on wrong ones."""

from contextlib import nullcontext

import pytest

from ratecheck.certificates import (
    Fact,
    InvalidCertificateError,
    Lemma,
    Step,
    apply_rule,
    check_certificate,
    encode_proof,
)
from ratecheck.certificates.goals import Claim, Enclosure
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Field, NotApplicableError, translate
from ratecheck.errors import InputError
from ratecheck.expressions import call, variable
from ratecheck.parsing import parse_expression, parse_problem, parse_statement
from ratecheck.prove.asymptotics import decide_asymptotic
from ratecheck.runtime.budget import Budget

FIELD = Field(Budget())
HARMONIC = "sum(1/k, k, 1, n)"


def make_term(text):
    return translate(parse_expression(text, is_open=True), Scope(FIELD).normalizer)


def make_case(statement, domain=()):
    claim = Claim(parse_problem(statement, domain), "proved")
    return apply_rule("asymptotic", claim, {}, FIELD)[0]


def is_accepted(verdict, statement, domain=(), values=None, **arguments):
    """Whether the checker accepts one series step for the whole domain, or at the `values`."""
    series = Step("series", {"lemmas": [], "length": 4, **arguments})
    root = Step("asymptotic", {}, (series,))
    if verdict == "refuted":
        point = {name: parse_expression(x, is_open=True) for name, x in (values or {}).items()}
        root = Step("parameters", {"values": point, "index": 0}, (series,))
    try:
        check_certificate(encode_proof(parse_problem(statement, domain), root, verdict))
    except InvalidCertificateError:
        return False
    return True


@pytest.mark.parametrize(
    ("is_true", "statement", "arguments"),
    [
        (True, "limit(n*log(1 + 1/n), n, oo) == 1", {}),
        (True, "n + 1 ~ n", {}),
        (True, "(-1)^n*n == Theta(n)", {"modulus": 2}),
        (True, "O(n) + o(n) == O(n)", {}),
        (True, "n <= Omega(1)", {}),
        (True, "n^2 + n == O(n) + Theta(n^2)", {}),
        (False, "limit(n*log(1 + 1/n), n, oo) > 1", {}),
        (False, "limit(abs(x)/x, x, 0) == 1", {}),
        (False, "limit((-1)^n, n, oo) == 1", {"modulus": 2}),
        (False, "limit(sin(x), x, oo) == 1", {"subsequences": [(0, 6), (0, 18)]}),
        (False, "n*sin(n) == O(1)", {"subsequences": [(0, 6)]}),
        (False, "O(n) == o(n)", {"member": 1}),
        (False, "o(n^2) == O(n)", {"member": 1}),
        (False, "1/n == -Theta(1/n)", {}),
        (False, "-n >= Omega(1)", {}),
        (False, "n^2 == O(n) + o(n^2)", {}),
        (False, "2*n ~ n", {}),
    ],
)
def test_series_rule_accepts_only_correct_verdict(is_true, statement, arguments):
    assert is_accepted("proved", statement, **arguments) == is_true
    assert is_accepted("refuted", statement, **arguments) != is_true


@pytest.mark.parametrize(
    ("statement", "domain", "arguments"),
    [
        # True along the subsequence, or for the member, only.
        ("limit(sin(x), x, oo) == 1", (), {"subsequences": [(0, 6)]}),
        ("sin(n) -> 0", (), {"subsequences": [(0, 0)]}),
        ("O(n) == o(n)", (), {"member": 0}),
        ("O(n) >= o(n)", (), {"member": 1}),
        # No residue class at all, or no summand.
        ("(-1)^n -> 1", (), {"modulus": 0}),
        ("(-1)^n -> 1", (), {"modulus": -2}),
        ("n -> 0", (), {"length": 0}),
        ("exp(1/n) - 1 == o(1/n)", (), {"length": 1}),
        ("n -> 0", (), {"premise": 0}),
        # False at an endpoint, or undefined although it cancels.
        ("a*n -> oo", "a in [0, 1]", {}),
        ("n^a -> oo", "a >= 0", {}),
        ("a/a + 1/n -> 1", "a in [0, 1]", {}),
        ("exp(log(-n))/n -> -1", (), {}),
        ("limit(x*log(x), x, 0) == 0", "x in [-1, 1]", {}),
        ("sin(pi*n) -> 0", "n in reals", {}),
        ("floor(n*2^k) == n*2^k + o(1)", "k in integers", {}),
        ("floor(n*2^k/4) == n*2^k/4 + o(1)", "k in integers [1, oo)", {}),
        # Distinct unknown functions do not cancel.
        ("O(n) - O(n) == o(n)", (), {}),
        ("sin(n) - sin(n + sqrt(n)) -> 0", (), {}),
        ("Theta(n) == n*Theta(1)", (), {}),
        ("1/O(1) == O(1)", (), {}),
        ("-n == sqrt(O(n))^2", (), {}),
        (f"{HARMONIC} == O(1)", (), {}),
    ],
)
def test_false_statement_is_not_proved(statement, domain, arguments):
    assert not is_accepted("proved", statement, domain, **arguments)


@pytest.mark.parametrize(
    ("statement", "arguments"),
    [
        # The phase does not take the residue.
        ("sin(pi*n^2/100)^2 + 1/n - sin(pi*n^2/100)^2 -> 0", {"subsequences": [(0, 6)]}),
        ("sin(pi*n!) -> 0", {"subsequences": [(0, 6)]}),
        ("sin(pi*(2 + sqrt(3))^n) -> 0", {"subsequences": [(0, 6)]}),
        ("sin(pi*n) -> 0", {"subsequences": [(0, 6), (0, 18)]}),
        ("n/2 - floor(n/2) <= 1/2 + o(1)", {"subsequences": [(0, 18)]}),
        ("limit(sin(x), x, oo) != 1", {"subsequences": [(0, 6)]}),
        ("4 == (-2 + o(1))^2", {}),
        ("Theta(n) == Theta(n)", {"member": 0}),
        ("n == O(1) + O(n)", {}),
    ],
)
def test_true_statement_is_not_refuted(statement, arguments):
    assert not is_accepted("refuted", statement, **arguments)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"a": "0", "k": "1"}, True),
        ({"a": "log(1)", "k": "2"}, True),
        ({"a": "1/2", "k": "1"}, False),
        ({"a": "-1", "k": "1"}, False),
        ({"a": "0", "k": "3/2"}, False),
        ({"a": "0"}, False),
        ({"a": "1/n", "k": "1"}, False),
        ({"a": "0/0", "k": "1"}, False),
        ({"a": "0", "k": "1", "n": "1"}, False),
    ],
)
def test_witness_must_be_failing_point_in_domain(values, expected):
    domain = "a in [0, 1], k in integers [1, oo)"
    assert is_accepted("refuted", "k*n^a -> oo", domain, values) == expected


def test_split_covers_each_possible_sign():
    case = make_case("n^a -> oo", "a in [0, 1]")

    def list_facts(text):
        cases = apply_rule("signs", case, {"term": make_term(text), "lemmas": []}, FIELD)
        return [str(x.facts[-1]) for x in cases]

    assert list_facts("a") == ["a > 0", "a == 0"]
    assert len(list_facts("2*a - 1")) == 3
    for text in ("n", "a*n - 1", "1/a", "log(a)", "b"):
        with pytest.raises(NotApplicableError):
            list_facts(text)


def test_parameter_is_replaced_only_by_its_value():
    case = make_case("n^(a - b) -> 1", "a, b in reals, a == b")

    def make_elimination_step(name, text):
        arguments = {"name": name, "value": make_term(text), "lemmas": []}
        return apply_rule("eliminate", case, arguments, FIELD)

    assert make_elimination_step("a", "b")[0].values == (("a", make_term("b")),)
    for name, text in (("a", "0"), ("a", "2*b"), ("n", "n"), ("a", "a^2/b"), ("c", "c")):
        with pytest.raises(NotApplicableError):
            make_elimination_step(name, text)


def test_only_contradictory_case_is_empty():
    positive, false = Fact(make_term("a"), ">"), Fact(make_term("0"), ">")
    arguments = {"fact": positive, "lemmas": []}
    assert apply_rule("empty", make_case("a*n -> 0", "a > 0, 2*a <= 0"), arguments, FIELD) == []
    unfounded = Lemma((positive, Fact(make_term("-a"), ">")), false, "lookup")
    for fact, lemmas in ((positive, []), (false, []), (false, [unfounded])):
        arguments = {"fact": fact, "lemmas": lemmas}
        with pytest.raises(NotApplicableError):
            apply_rule("empty", make_case("a*n -> 0", "a > 0"), arguments, FIELD)


@pytest.mark.parametrize(
    ("statement", "verdict", "rule"),
    [("x > 0", "proved", "asymptotic"), ("n -> oo", "refuted", "asymptotic")],
)
def test_root_rule_requires_asymptotic_claim_with_matching_verdict(statement, verdict, rule):
    with pytest.raises(NotApplicableError):
        apply_rule(rule, Claim(parse_problem(statement, "x in reals"), verdict), {}, FIELD)


def make_enclosure(low, high, *conditions):
    trees = (parse_expression(text, is_open=True) for text in (HARMONIC, low, high))
    return Enclosure(*trees, tuple(parse_statement(x, is_open=True) for x in conditions))


@pytest.mark.parametrize(
    ("statement", "conditions", "expected"),
    [
        (f"{HARMONIC} ~ log(n)", ["n >= 5"], True),
        (f"limit({HARMONIC}/log(n), n, oo) == 1", ["n >= 5"], True),
        (f"{HARMONIC} ~ log(n)", ["n <= 5"], False),
        (f"{HARMONIC} ~ log(n)", ["sin(n) > 0"], False),
        (f"{HARMONIC} - log(n) -> 0", [], False),
        (f"{HARMONIC} - log(n) -> 1", [], False),
        (f"{HARMONIC} - sum(1/k, k, 1, 2*n) -> 0", [], False),
    ],
)
def test_squeeze_rule_concludes_only_what_bounds_imply(statement, conditions, expected):
    enclosure = make_enclosure("log(n)", "log(n) + 1", *conditions)
    arguments = enclosure._asdict() | {"conditions": list(enclosure.conditions)}
    goal, case = apply_rule("sandwich", make_case(statement), arguments, FIELD)
    assert str(goal.conclusion) == f"log(n) <= {HARMONIC} <= log(n) + 1"
    assert goal.hypotheses == enclosure.conditions
    try:
        is_closed = apply_rule("series", case, {"lemmas": [], "length": 4}, FIELD) == []
    except NotApplicableError, InputError:
        is_closed = False
    assert is_closed == expected


def test_unproved_bounds_are_not_used():
    problem = parse_problem(f"{HARMONIC} == O(1)")
    result = decide_asymptotic(problem, 5000, enclosures=[make_enclosure("0", "1")])
    assert result.verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize(("right", "expected"), [("n^2/2", "proved"), ("n^2", "refuted")])
def test_proved_bounds_decide_statement_about_sum(right, expected):
    problem, n = parse_problem(f"sum(k, k, 1, n) ~ {right}"), variable("n")
    conditions = n >= 1, call("integer", n)
    enclosure = Enclosure(problem.statement.arguments[0], n**2 / 2, n**2 / 2 + n, conditions)
    assert decide_asymptotic(problem, enclosures=[enclosure]).verdict == expected


@pytest.mark.parametrize(
    ("second", "is_valid"), [("sqrt(-x) >= 0", False), ("sqrt(2*x) >= 0", True)]
)
def test_conjuncts_require_common_side(second, is_valid):
    series = Step("series", {"lemmas": [], "length": 4})
    problem = parse_problem(f"sqrt(x) >= 0 and {second}", as_="x -> 0")
    certificate = encode_proof(problem, Step("asymptotic", {}, (series, series)))
    with nullcontext() if is_valid else pytest.raises(InvalidCertificateError, match="sides"):
        check_certificate(certificate)

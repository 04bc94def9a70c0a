"""Limits and orders, against textbook results."""

from pathlib import Path

import pytest

from ratecheck import InputError
from ratecheck.certificates.goals import Claim
from ratecheck.evaluation import evaluate
from ratecheck.parsing import parse_expression, parse_problem
from ratecheck.prove.asymptotics import decide_asymptotic, prove_claim
from ratecheck.prove.search import create_search
from ratecheck.runtime.budget import Budget

LINES = (Path(__file__).parent / "asymptotic_statements.txt").read_text().splitlines()
STATEMENTS = [[*map(str.strip, line.split("|")), "", ""][:4] for line in LINES if line[0] != "#"]
GUMBEL = "n*erfc((sqrt(2*log(n)) - (log(log(n)) + log({}*pi))/(2*sqrt(2*log(n))))/sqrt(2))/2"
LIMITS = [
    ("(1 + 1/n)^(n^2)/exp(n)", "exp(-1/2)"),
    ("n^3*(1/n - sqrt(pi/2)*exp(n^2/2)*erfc(n/sqrt(2)))", "1"),
    (GUMBEL.format(4), "1"),
    (GUMBEL.format(2), "1/sqrt(2)"),
    ("log(n)^5/n^(1/100)", "0"),
    # Limits that computer algebra has got wrong. SymPy 1.14 gives oo for the last two.
    ("(1 + 2/n)^(n^2)*exp(-2*n)", "exp(-2)"),
    ("erfc(log(n) - sqrt(n))/2", "1"),
    ("log(erfc(n/sqrt(2))/2) + n^2/2 + log(n)", "-log(2*pi)/2"),
    ("log(erfc(n)) + n^2 + log(n)", "-log(pi)/2"),
]


def check_statement(statement, domain=(), as_=None, where=()):
    result = decide_asymptotic(parse_problem(statement, domain or (), where=where, as_=as_ or None))
    assert "rejected" not in result.evidence
    assert (result.certificate is not None) == (result.verdict in ("proved", "refuted"))
    return result


@pytest.mark.parametrize(("verdict", "statement", "as_", "domain"), STATEMENTS)
def test_textbook_statement_gets_expected_verdict(verdict, statement, as_, domain):
    allowed = ["proved", "supported", "inconclusive"] if verdict == "true" else [verdict]
    assert check_statement(statement, domain, as_).verdict in allowed


@pytest.mark.parametrize(("formula", "value"), LIMITS)
def test_correct_limit_is_proved_and_wrong_limit_is_refuted(formula, value):
    assert (
        check_statement(f"limit({formula}, n, oo) == {value}", "n in [3, oo)").verdict == "proved"
    )
    for wrong in (f"{value} + 1e-40", "oo"):
        result = check_statement(f"limit({formula}, n, oo) == {wrong}", "n in [3, oo)")
        assert result.verdict == "refuted"
        difference = parse_expression(f"{result.witness['true_limit']} - ({value})")
        assert abs(float(evaluate(difference, {}))) < 1e-12


def test_witness_is_unique_failing_parameter_value():
    result = check_statement("limit(n^(3*a - 1)*log(n), n, oo) == 0", "a in [0, 1/3]")
    assert result.witness == {"a": "1/3", "true_limit": "oo"}


def test_unequal_one_sided_limits_require_one_sided_range():
    statement = "limit(abs(x)/x, x, 0) == 1"
    assert check_statement(statement).witness == {"true_limit": "does not exist"}
    assert check_statement(statement, "x in (0, 1]").verdict == "proved"


def test_undeclared_n_is_reported_as_integer():
    result = check_statement("limit(sin(pi*n), n, oo) == 0")
    assert result.verdict == "proved"
    assert "through the integers" in str(result)
    assert check_statement("limit(sin(pi*n), n, oo) == 0", "n in reals").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("limit(exp(log(-x))/x, x, oo) == -1", ()),
        ("limit((x - x)/(x - x + abs(x) - x) + 1, x, oo) == 1", ()),
        ("limit(x*log(x), x, 0) == 0", "x in [-1, 1]"),
        ("limit(a*x/(a*x), x, oo) == 1", "a in [0, 1]"),
    ],
)
def test_cancelling_undefined_term_is_not_proved(statement, domain):
    result = check_statement(statement, domain)
    assert result.verdict == "inconclusive"
    assert "undefined" in result.summary


def test_inferred_limit_direction_is_reported():
    assert "n -> oo" in str(check_statement("1/n == o(1)", "n > 0"))


@pytest.mark.parametrize("domain", ["a in (-1, 1)", "a in [-3, 0]"])
def test_statement_false_only_at_irrational_points_is_not_proved(domain):
    assert check_statement("limit((2*a^2 - 1)^2*n, n, oo) == oo", domain).verdict == "inconclusive"


def test_vanishing_side_is_not_skipped():
    assert check_statement("x ~ max(x, 0)", as_="x -> 0").verdict == "refuted"


@pytest.mark.parametrize(
    "statement",
    [
        "limit(1/(n^2*sin(n)), n, oo) == 0",
        "limit(sin(pi*n!/7), n, oo) == 0",
        "limit(sin(pi*(2 + sqrt(3))^n), n, oo) == 0",
    ],
)
def test_unsupported_statement_is_undecided(statement):
    result = check_statement(statement)
    assert result.verdict == "inconclusive"
    assert "stuck" in result.summary


@pytest.mark.parametrize(
    ("statement", "domain", "as_", "message"),
    [
        ("sin(x) ~ x", (), None, "which variable moves"),
        ("(1 + x)^n == 1 + O(x)", "x in (0, 1), n > 0", None, "which variable moves"),
        ("sin(x) ~ x", (), "x to 0", "one variable moves"),
        ("n*p ~ n", (), "n -> oo, p -> 1", "one variable moves"),
        ("limit(a/n, n, oo) == 0", (), None, "undeclared variable 'a'"),
        ("limit(k/n, n, oo) == 0", "n > 1, k in [1, n]", None, "stay fixed"),
        ("limit(a/n, n, oo) == 0", "a in [2, 1]", None, "empty"),
        ("limit(1/x, x, oo) == 0", "x in [0, 1]", None, "does not allow"),
        ("limit(k, k, 0) == 0", "k in integers", None, "is an integer"),
        ("O(n) == n", (), None, "on the right"),
        ("n + 1 -> n", (), None, "write ~"),
        ("limit(n, n, oo) == oo - oo + n", (), None, "undeclared|alone"),
        ("limit(limit(x/y, x, 0), y, 0) == 0", (), None, "not a number"),
    ],
)
def test_invalid_input_is_named_in_error(statement, domain, as_, message):
    with pytest.raises(InputError, match=message):
        check_statement(statement, domain, as_)


@pytest.mark.parametrize(
    "statement",
    [
        "-n == exp(log(O(n)))",
        "-n == sqrt(O(n))^2",
        "-n == 2^log2(O(n))",
        "-n == 1/(1/Theta(n))",
        "5 == sin(asin(O(1)))",
        "2 == cos(acos(2 + o(1)))",
    ],
)
def test_cancellation_preserves_order_symbol_dependency(statement):
    assert check_statement(statement).verdict in ("inconclusive", "refuted")
    assert check_statement("-n == O(n)").verdict == "proved"


@pytest.mark.parametrize("statement", ["exp(log(O(n))) >= o(1)", "sqrt(O(n))^2 >= o(1)"])
def test_cancellation_on_left_side_does_not_refute_true_statement(statement):
    assert check_statement(statement).verdict in ("inconclusive", "proved")
    assert check_statement("O(n) >= o(1)").verdict == "refuted"


def test_nested_theta_keeps_sign_after_cancellation():
    assert check_statement("-n == Theta(n)").verdict == "proved"
    assert check_statement("n == n - n + Theta(n)").verdict == "proved"
    assert check_statement("-n == n - n + Theta(n)").verdict == "refuted"
    assert check_statement("-n == 1*Theta(n)").verdict == "refuted"


@pytest.mark.parametrize(
    ("expected", "statement", "domain", "where"),
    [
        ("proved", "floor(n*2^k/2) - n*2^k/2 -> 0", "k in integers [1, oo)", ()),
        ("refuted", "floor(n*2^k/2) - n*2^k/2 -> 0", "k in integers [0, oo)", ()),
        ("refuted", "floor(n*2^k/6) - n*2^k/6 -> 0", "k in integers [1, oo)", ()),
        ("refuted", "floor(n*2^k) - n*2^k -> 0", "k in integers [-1, 3]", ()),
        ("proved", "a*n -> oo", "a in [-2, 2]", "a^sqrt(2) > 1"),
        ("refuted", "a*n -> oo", "a in [-2, 2]", "a^log2(4) > 1"),
        ("refuted", "a*n -> oo", "a in [-1, 1], k in integers [1, oo)", "a^(2^k) > 0"),
        ("refuted", "limit(floor(7*a - 1/n), n, oo) == floor(7*a)", "a in (0, 1)", ()),
    ],
)
def test_integer_parameters_and_power_conditions_are_decided(expected, statement, domain, where):
    assert check_statement(statement, domain, where=where).verdict == expected


def test_claim_gets_no_incorrect_verdict():
    problem = parse_problem("n^a == o(n)", "a in [0, 1]")
    assert prove_claim(create_search(Budget()), Claim(problem, "refuted")).rule == "parameters"
    assert prove_claim(create_search(Budget()), Claim(problem, "proved")) is None

"""Texts whose tree would differ from what a reader sees, each beside a form that is accepted."""

import pytest

from ratecheck import InputError, implies
from ratecheck.parsing import AmbiguityError, parse_domain, parse_problem, parse_statement

REJECTED = {
    "may be empty": [
        (r"\sup_{a<t<b} t = b", "a <= b"),
        (r"\inf_{t \in [0, b)} t = 0", "b >= 0"),
        (r"\sup_{0<t<0} t = 0", ""),
        (r"\sum_{b=0}^1 \sup_{0<t<b} t = 1", "b > 0"),
        ("c = b", r"b \ge 0, c = \sup_{0<t<b} t"),
        (r"\int_{[a,b]} 1\,dx < 0", "a > b"),
    ],
    "over integers": [(r"\max_{0\le r\le 3} r(3-r) = 9/4", "r in 0..3")],
    r'write "1\.\.n" or "n\.\.1"': [
        ("k = 1", "k in {n, ..., 1}, n in 1..oo"),
        ("k = 1", "n in 0..oo, k = n, ..., 1"),
        (r"\sum_{k \in \{n, \dots, 1\}} k = 0", "n in 2..oo"),
    ],
    r'write ".+\.\..+" or ".+\.\..+"': [
        ("k = -1", "n in 1..oo, k in {-1, ..., -n}"),
        ("k = n", "n in 1..oo, k in {n, ..., j}, j in 1..n"),
        (r"\sum_{k \in \{5, \dots, 1\}} k = 0", ""),
    ],
    "may not be an integer": [
        ("t = 1", "n in 2..oo, t in {1/n, ..., 1}"),
        ("sin(pi*t) = 0", "x > 0, t in {x, x + 1, ...}"),
    ],
    "are both named": [
        (r"x_* \ge 0", r"x^* \ge 0"),
        ("x_{n,k} > 0", "x_{n_k} > 0"),
        (r"\epsilon = \varepsilon", r"\epsilon > 0"),
        (r"\mathbf{x} = x", "x > 0"),
        (r"\hat{\boldsymbol{\theta}} = \hat\theta", "theta_hat > 0"),
    ],
    "a second '_'": [(r"\hat{x_1}_2 = \hat{x}_2", "x_hat_2 > 0")],
    "undeclared variable": [
        (r"\sum_{k=1}^2 x_{a_k} = 2 x_{a_k}", "x_{a_k} > 0"),
        (r"\sum_{k_1=1}^2 x_{k_1} = 2 x_{k_1}", "x_{k_1} > 0"),
        (r"\sum_i \sum_{i<j} u_i u_j = 0", "u in reals^3"),
    ],
    "does not vary with": [
        ("sum(x_k, k, 1, 2)^2 = 2*sum(x_k^2, k, 1, 2)", "x_k > 0"),
        ("a_n/n -> 0", "a_n > 0"),
        ("limit(a_n/n, n, oo) = 0", "a_n > 0"),
    ],
    r'or "\.\.\. and \.\.\."': [
        ("$a > b$ $c > 0$", "a, b, c > 0"),
        (r"\[a > b\] \[-c < 0\]", "a, b, c > 0"),
        (r"a &\ge b & c &> 0", "a, b, c > 0"),
        (r"a > b \hspace{1cm} c > 0", "a, b, c > 0"),
    ],
    r'or "\(integral': [
        (r"\int_0^1 dx\, x = x", "x > 0"),
        (r"\int_1^2 x\,dx/x = 3/(2x)", "x > 0"),
    ],
    "check it on its own": [
        ("x^2 > 1 for x > 1 and x^2 > 100 for x > 2", ""),
        ("x > 0 if x > 1, x > 5 if x > 2", ""),
    ],
    "has another meaning": [("sin(pi) = 0 for all pi", "")],
    "one entry or all": [("min(u) > 0", "u in reals^3, u[i] > 0, i in 1..3")],
    "expected a relation": [("x > 0 if y", "x, y > 0")],
    "omit the word": [
        ("x > 0 if any x > 0", "x in reals^2"),
        ("x^3 > 0 for all real x > 0", ""),
        (r"x^3 > 0", r"\text{real } x > 0"),
        ("x > 0", "x > 1 (large)"),
        ("n > 1", "n > 1 odd"),
    ],
}


@pytest.mark.parametrize(
    ("statement", "domain", "message"),
    [(*case, message) for message, cases in REJECTED.items() for case in cases],
)
def test_text_is_rejected(statement, domain, message):
    with pytest.raises(InputError, match=message):
        parse_problem(statement, domain or ())


@pytest.mark.parametrize(
    ("statement", "domain", "expected"),
    [
        (r"\sup_{a<t<b} t = b", "a < b", "sup(t, t, a, b) == b"),
        (r"\sup_{0<t<1/b} t > 0", "b >= 1", "sup(t, t, 0, 1/b) > 0"),
        (r"\sup_{-b<t<b} t > 0", "b > 0", "sup(t, t, -b, b) > 0"),
        (r"\int_{[0,b]} x\,dx \ge 0", "b >= 0", "integral(x, x, 0, b) >= 0"),
        ("k > 0", "k in {j, ..., 10}, j in 1..10", "k > 0"),
        ("k > 0", "n in 0..oo, k in {1, ..., n}, j in {k + 1, ..., n}, i in n..1", "k > 0"),
        (r"\mathbf{x}^\top \mathbf{x} \ge x_1", "x in reals^2", "dot(x, x) >= x[1]"),
        (r"\varepsilon > 0", r"\epsilon > 0", "epsilon > 0"),
        (r"x^\star \ge 0", r"x^* \ge 0", "x_star >= 0"),
        (r"a &> b \\ &\quad + c &> 0", "a, b, c > 0", "a > b + c > 0"),
        ("$a > 0$ for $a > 1$", "", "a > 0"),
        ("x > 0 for x > 1, y > 0 and if x < y", "", "x > 0"),
        ("x > 0 for all x", "x > 0", "x > 0"),
    ],
)
def test_text_with_one_reading_is_accepted(statement, domain, expected):
    assert str(parse_problem(statement, domain or ()).statement) == expected


def test_symbols_are_compared_with_definitions_and_parsed_domain():
    with pytest.raises(AmbiguityError, match="are both named"):
        parse_problem(r"x_* \ge 1", define={"x^{*}": "1"})
    with pytest.raises(AmbiguityError, match="are both named"):
        parse_problem(r"x_* \ge L", "x_star > 0", define={"L": "x^{*}"})
    with pytest.raises(AmbiguityError, match="are both named"):
        parse_statement(r"x_* \ge 0", parse_domain(r"x^* \ge 0"))


def test_unspecified_constant_cannot_be_universal():
    with pytest.raises(InputError, match="has another meaning"):
        parse_problem("x <= C for all C", "x in [0, 1]", exists="C > 0")


def test_call_cannot_change_distribution_parameter():
    domain, define = "m in reals, X ~ Normal(m, 1)", {"h(m)": "E[X]"}
    assert str(parse_problem("h(m) == m", domain, define=define).statement) == "E[X] == m"
    with pytest.raises(InputError, match="uses the declared m"):
        parse_problem("h(1) == h(2)", domain, define=define)


def test_expectation_in_definition_does_not_capture_argument():
    with pytest.raises(InputError, match="random argument X"):
        parse_problem("E[h(X)] == 1", "X ~ Normal(0, 1)", define={"h(t)": "E[t*X]"})


def test_implication_rejects_scalar_named_like_sequence():
    with pytest.raises(InputError, match="does not vary with n"):
        implies("a_n -> 0", "n*a_n -> 0", "a_n in reals")

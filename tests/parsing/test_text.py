import re

import pytest

from ratecheck import InputError
from ratecheck.expressions import INFINITY, Approach, call, variable
from ratecheck.parsing import (
    AmbiguityError,
    UndeclaredVariableError,
    UnknownFunctionError,
    parse_domain,
    parse_expression,
    parse_problem,
    parse_statement,
)

DOMAIN = parse_domain("n in 1..oo, x, y in reals, u, v in reals^n, A in pd(n), X ~ Normal(0, 1)")
n, x, y, u, v, A, X = DOMAIN.variables.values()
k = variable("k")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -(x**2)),
        ("x^3^y", x ** (3**y)),
        ("2**-x*3", 2**-x * 3),
        ("x - 2 - 3", (x - 2) - 3),
        ("x/4/2", (x / 4) / 2),
        ("n!", call("factorial", n)),
        ("log(x, 2)", call("log", x) / call("log", 2)),
        ("x² − ⌊y⌋", x**2 - call("floor", y)),
        ("2x(1 - x)", 2 * x * (1 - x)),
        ("2xy", 2 * x * y),
        ("||x| - |y||", call("abs", call("abs", x) - call("abs", y))),
        ("||u||", call("norm", u)),
        ("sum(1/k, k, 1, oo)", call("sum", 1 / k, k, 1, INFINITY)),
        ("diff(x^3, x, 2)", call("diff", x**3, x, 2, x)),
        ("transpose(u)*A*v", call("dot", u, A * v)),
        ("u*transpose(v)", call("outer", u, v)),
        ("P[0 < X < y]", call("P", call("and", call("<", 0, X), call("<", X, y)))),
    ],
)
def test_expression_has_conventional_meaning(text, expected):
    assert parse_expression(text, DOMAIN) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("A >= 0", "A >= 0*eye(n)"), ("u <= 1", "max(u) <= 1"), ("u > v", "min(u - v) > 0")],
)
def test_array_comparison(text, expected):
    assert str(parse_statement(text, DOMAIN)) == expected


@pytest.mark.parametrize(
    ("text", "error_type", "message"),
    [
        ("lgo(n) <= 1", UnknownFunctionError, "unknown function 'lgo' (try log)"),
        ("phi(x) < 1", UnknownFunctionError, "normpdf"),
        ("x == O_p(1)", UnknownFunctionError, "order_in_probability"),
        ("n + m <= 1", UndeclaredVariableError, "at column 5: n + >>>m"),
        ("norm(w) <= 1", UndeclaredVariableError, "'w'"),
        ("1/2x < 1", AmbiguityError, '"1/2*x" or "1/(2*x)"'),
        ("e^2x < 1", AmbiguityError, '"e^2*x" or "e^(2*x)"'),
        ("n!=n^n", AmbiguityError, '"n != n^n" or "n! == n^n"'),
        ("x(y) < 1", AmbiguityError, "x*(y)"),
        ("(n <= 1", InputError, "expected ')'"),
        ("n + 1", InputError, "expected a relation"),
        ("exp(n, n) > 0", InputError, "exp does not take 2"),
        ("x[1] > 0", InputError, "x is a scalar"),
        ("norm(u + A) > 0", InputError, "at column 8: norm(u >>>+ A)"),
        ("X > 0", InputError, "X is random"),
        ("E[x] > 0", InputError, "needs a random variable"),
        ("x > 0 or x < 1", InputError, "'or' is not supported"),
        ("(1 + x)^n == 1 + O(x)", InputError, "say which variable moves"),
        ("x < oo", InputError, "oo can only stand alone"),
    ],
)
def test_error_names_the_fault(text, error_type, message):
    with pytest.raises(error_type, match=re.escape(message)):
        parse_problem(text, str(DOMAIN))


@pytest.mark.parametrize(
    ("text", "domain"),
    [("gamma(1 - x) > 0", "x, gamma > 0"), ("2e-1 > 0", "e > 0"), ("x > 0", "x in 0..0.5")],
)
def test_declaration_makes_text_ambiguous(text, domain):
    with pytest.raises(AmbiguityError):
        parse_problem(text, domain)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9", "exp(exp(exp(exp(9))))", "1e999999999", "(10^6)!", "(" * 500 + "1" + ")" * 500,
        "-" * 500 + "1", "+".join("x" * 1000), "1" * 5000, "(1 + sqrt(2))^(10^14)", "eye(10^6)",
        "binomial(10^9, 10^8)", "sum(" * 7 + "1" + ", k, 1, 2)" * 7,
        r"\sqrt{" * 500, "{" * 900 + "$",
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_input_past_a_limit_is_rejected(text):
    with pytest.raises(InputError, match=r"too large|may (have|be)"):
        parse_expression(text, DOMAIN)


def test_text_is_never_executed(tmp_path):
    for text in (f"__import__('os').mkdir('{tmp_path}/a')", f"open('{tmp_path}/b', 'w')"):
        with pytest.raises(InputError):
            parse_expression(text)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x, y in [0, 1)", "x in [0, 1), y in [0, 1)"),
        ("n in {0, 1, ...}", "n in integers [0, oo)"),
        ("k = 1, ..., 9, x > 0", "k in integers [1, 9], x in (0, oo)"),
        ("x in [0, oo]", "x in [0, oo)"),
        ("x > 0 and y in (x, 2*x]", "y in (x, 2*x], x in (0, oo)"),
        ("0 < p and q < 1", "p in (0, oo), q in (-oo, 1)"),
        ("0 < pi < 1", "pi in (0, 1)"),
        ("0 < x < oo, -oo < x^2/2 < oo", "x in (0, oo)"),
        ("x in reals, log(x) > -oo", "x in (-oo, oo), log(x) == log(x)"),
        ("s > 0, sum(k^s, k, 1, oo) < oo",
         "s in (0, oo), sum(k^s, k, 1, oo) == sum(k^s, k, 1, oo)"),
        ("v in (0, 9), X ~ StudentT(v), E[X] < oo", "v in (0, 9), X ~ StudentT(v), E[X] == E[X]"),
        ("0 < x < pi", "x in (0, pi)"),
        ("a, b > 0, ab = 1", "a in (0, oo), b in (0, oo), a*b == 1"),
        ("W ~ Wishart(3, S), S in pd(2)", "W ~ Wishart(3, S), S in pd(2)"),
        (r"x \in \mathbb{R}^2, x_1 > 0", "x in reals^2, x[1] > 0"),
        (r"A \in \mathbb{R}^{2 \times 3}", "A in matrices(2, 3)"),
        (r"x_1, \dots, x_5 \in [0, 1]", "x in [0, 1]^5"),
        (r"g \sim \mathcal{N}(0, I_d), d \in \mathbb{Z}_{\ge 2}, x \in \mathbb{R}^d",
         "g[1..d] ~ Normal(0, 1), d in integers [2, oo), x in reals^d"),
        (r"np \ge 1, p > 0", "p in (0, oo), n in (-oo, oo), n*p >= 1"),
    ],
)  # fmt: skip
def test_domain_is_parsed_and_round_trips(text, expected):
    domain = parse_domain(text)
    assert str(domain) == expected
    assert parse_domain(expected) == parse_domain(expected, is_printed=True) == domain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 <= p, q <= 1", 'write "0 <= p <= 1, 0 <= q <= 1"'),
        ("0 < |x|, |y| < pi", "ambiguous"),
        ("n, p > 0, np > 1", 'write "n*p"'),
        ("x in R+", "whether 0 is included"),
        (r"n \in \mathbb{N}", "say where they start"),
        ("x in [0, 1], x in [1, 2]", "two ranges"),
        ("x in reals^x", "in terms of itself"),
        ("x in (0, y)", "undeclared variable 'y'"),
        (r"x \in \mathbb{R}^3, x_i > 0", "undeclared index"),
        (r"x \in \mathbb{R}^3, x_i \in [0, 1]", "is an entry"),
    ],
)
def test_unclear_domain_is_rejected(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_domain(text)


def test_definitions_are_expanded_and_keep_aliases():
    problem = parse_problem("2*a >= h(b)", "x > 0", define={"a": "b^2", "b": x + 1, "h(x)": "1/x"})
    assert problem.statement is (2 * (x + 1) ** 2 >= 1 / (x + 1))
    assert problem.aliases == {(x + 1) ** 2: "a", x + 1: "b"}


def test_parameter_is_not_captured():
    define = {"h(x)": "sum(k*x, k, 1, 3)"}
    assert str(parse_expression("h(k)", is_open=True, define=define)) == "sum(k1*k, k1, 1, 3)"
    with pytest.raises(InputError, match="rename the bound one"):
        parse_expression("sum(h(n), n, 1, 5)", DOMAIN, define={"h(s)": "s*n"})


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ({"a": "b", "b": "a + 1"}, "in terms of itself"),
        ({"a": "y"}, "undeclared variable 'y'"),
        ({"a": "a0", **{f"a{i}": f"a{i + 1} + a{i + 1}" for i in range(30)}}, "too long"),
        ({f"a{i}": f"a{i + 1}" for i in range(5000)}, "may be"),
        ({"a b": "1"}, "not a name"),
    ],
)
def test_invalid_definition_is_rejected(define, message):
    with pytest.raises(InputError, match=message):
        parse_problem("a >= 0", "x > 0", define=define)


def test_second_approach_is_rejected():
    with pytest.raises(InputError, match="only one 'as'"):
        parse_problem("x*y -> 0 as x -> oo as y -> 0", "x in reals")


def test_quantifiers_are_collected():
    problem = parse_problem("C*x <~ x^2 for all x > 1", exists="C > 0")
    assert str(problem.statement) == "C*x <= C1*x^2"
    assert (str(problem.domain), str(problem.constants)) == (
        "x in (1, oo)",
        "C in (0, oo), C1 in (0, oo)",
    )
    assert parse_problem("log(n) == o(n)").approach == Approach(n, INFINITY)
    assert str(parse_problem("sin(x) ~ x", as_="x -> 0+").approach) == "x -> 0+"


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("Gamma(gamma) > gamma", "gamma > 0"),
        ("π > pi and E > e", "0 < pi < 1, 0 < e < 1"),
        ("E[E*X] > P*P[X > 0]", "E, P > 0, X ~ Normal(0, 1)"),
        ("n == O(n) - O(n) ≍ n", ""),
        ("a < b", "a, b, p, q in reals, a < p and q < b"),
    ],
)
def test_printed_problem_round_trips(statement, domain):
    problem = parse_problem(statement, domain)
    assert parse_problem(str(problem.statement), str(problem.domain), is_printed=True) == problem

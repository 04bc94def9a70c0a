"""Sums, integrals, extrema, derivatives and probabilities, against closed forms and SciPy."""

import math
import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import arb, fmpq
from scipy import integrate, stats

from ratecheck.evaluation import UndefinedError, UnsupportedError, evaluate, use_precision
from ratecheck.parsing import parse_domain, parse_expression
from ratecheck.runtime.budget import Budget, BudgetExceededError


def evaluate_text(text, *declarations, budget=None):
    expression = parse_expression(text, parse_domain(declarations))
    with use_precision(128):
        return evaluate(expression, {}, budget)


def assert_encloses(value, expected, accuracy=1e-9):
    with use_precision(128):
        value, expected = arb(value), arb(evaluate_text(expected))
        assert value.overlaps(expected)
        assert value.rad() <= accuracy * (1 if expected == 0 else abs(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(k, k, 5, 2)", "0"),
        ("sum(sum(j*k, j, 1, k), k, 1, 4)", "65"),
        ("product(1 - 1/k, k, 2, 100)", "1/100"),
        ("sum(1/k^2, k, 1, oo)", "pi^2/6"),
        ("sum(1/k^1.01, k, 1, oo)", "zeta(1.01)"),
        ("sum(1/(k*(k + 1)), k, 1000, oo)", "1/1000"),
        ("sum(k/2^k, k, 1, oo)", "2"),
        ("sum((-30)^k/factorial(k), k, 0, oo) + exp(30)", "exp(-30) + exp(30)"),
        ("sum(binomial(2*k, k)/8^k, k, 0, oo)", "sqrt(2)"),
        ("sum(1/(1 + k^2), k, -oo, oo)", "pi*coth(pi)"),
        ("sum(sum(1/2^j, j, k, oo), k, 1, 3)", "7/4"),
        ("sum(2^k, k, -oo, 3)", "16"),
        ("product(1 + 1/k^2, k, 1, oo)", "sinh(pi)/pi"),
        ("integral(sqrt(log(1/u)), u, 0, 1)", "sqrt(pi)/2"),
        ("integral(exp(-(x - 100)^2/2), x, -oo, oo)", "sqrt(2*pi)"),
        ("integral(exp(-x^2/2), x, 15, oo)", "sqrt(2*pi)*Phi(-15)"),
        ("integral(x^(-0.99), x, 0, 1)", "100"),
        ("integral(1/sqrt(1 - x^2), x, -1, 1)", "pi"),
        ("integral(1/sqrt(x - 1/3), x, 1/3, 4/3)", "2"),
        ("integral(1/(1 + x^2), x, oo, 0)", "-pi/2"),
        ("integral(exp(x), x, -oo, 2)", "exp(2)"),
        ("integral(1/(x*log(x)^2), x, 2, oo)", "1/log(2)"),
        ("integral(min(1, 5*exp(-t)), t, 0, oo)", "1 + log(5)"),
        ("integral(abs(sin(x)), x, 0, 2*pi)", "4"),
        ("integral(floor(x), x, 0, 3.3)", "3.9"),
        ("integral(x/(exp(x) - 1), x, 0, oo)", "pi^2/6"),
        ("integral(log(x)*log(1 - x), x, 0, 1)", "2 - pi^2/6"),
        ("integral(exp(-x^3), x, 0, oo)", "gamma(4/3)"),
        ("integral(Phi(2*x + 1)*normpdf(x), x, -oo, oo)", "Phi(1/sqrt(5))"),
        ("integral(sum(x^k, k, 0, 2), x, 0, 1)", "11/6"),
        ("integral(log(x), x, -1, -1)", "0"),
        ("sup(x*exp(-x), x, 0, oo)", "exp(-1)"),
        ("sup(x/(1 + x), x, 0, oo)", "1"),
        ("sup(sqrt(x)*(1 - x), x, 0, 1)", "2/sqrt(27)"),
        ("inf(exp(-3*s + s^2/2), s, 0, oo)", "exp(-9/2)"),
        ("inf((1/3 - y)^2/2 + abs(y), y, -oo, oo)", "1/18"),
        ("inf(exp(-x), x, 0, oo)", "0"),
    ],
)
def test_binder_encloses_closed_form(text, expected):
    assert_encloses(evaluate_text(text), expected)


def test_slow_series_has_sound_enclosure():
    value = evaluate_text("sum(1/(k*log(k)^2), k, 2, oo)")
    assert value.overlaps(arb(2.109742801236892, 1e-14))
    assert value.rad() < 1e-4
    assert_encloses(evaluate_text("sum((-1)^k/k^2, k, 1, oo)"), "-pi^2/12", 1e-3)


def test_rewriting_term_does_not_make_it_undefined():
    value = evaluate_text("sum(binomial(-3/2, k)/4^k, k, 0, oo)")
    assert value.is_nan() or value.overlaps(evaluate_text("(4/5)^(3/2)"))


def test_derivative_is_evaluated_by_taylor_coefficients():
    domain = parse_domain(["x in reals"])
    third = parse_expression("diff(x^2*sin(x), x, 3)", domain)
    assert evaluate(third, {"x": fmpq(0)}) == 6
    assert evaluate(parse_expression("diff(abs(x), x)", domain), {"x": fmpq(0)}).is_nan()


@pytest.mark.parametrize(
    "arguments",
    [
        ["sum(1/(k*log(k)), k, 2, oo)"],
        ["sum(1/(k - 50)^2, k, 1, oo)"],
        ["sum(k, k, 1, 5/2)"],
        ["integral(1/x, x, 0, 1)"],
        ["integral(1/(1 - x), x, 0, 1)"],
        ["integral(x/(1 + x^2), x, -oo, oo)"],
        ["integral(sin(x)/x, x, -1, 1)"],
        ["integral(sqrt(x), x, -1, 2)"],
        ["sup(log(x), x, 1, oo)"],
        ["sup(log(x), x, 0, 1)"],
        ["inf(x, x, 1, 0)"],
        ["E[T]", "T ~ StudentT(1)"],
        ["Var[T]", "T ~ StudentT(2)"],
        ["E[exp(X)]", "X ~ Exponential(1)"],
        ["E[1/X]", "X ~ Poisson(1)"],
        ["E[1/Z]", "Z ~ Normal(0, 1)"],
        ["E[log(Z)]", "Z ~ Normal(0, 1)"],
        ["E[inv(W)]", "W ~ Wishart(3, eye(2))"],
        ["KL(Bernoulli(1/2), Bernoulli(0))"],
        ["KL(Uniform(0, 2), Uniform(0, 1))"],
        ["TV(Normal(0, -1), Normal(0, -1))"],
    ],
    ids=str,
)
def test_divergent_or_undefined_value_raises_error(arguments):
    with pytest.raises(UndefinedError):
        evaluate_text(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["integral(sin(x)/x, x, 0, oo)"],
        ["integral(1/(x - 1/3)^2, x, 0, 1)"],
        ["integral(0*log(abs(x - 1/3)), x, 0, 1)"],
        ["sup(-1/(x - 1/3)^2, x, 0, 1)"],
        ["P[log(Z) < 0]", "Z ~ Normal(0, 1)"],
        ["E[0*log(Z) + Y]", "Z ~ Normal(0, 1)", "Y ~ Normal(0, 1)"],
        ["E[T*Z]", "T ~ StudentT(1)", "Z ~ Normal(0, 1)"],
    ],
    ids=str,
)
def test_undefined_value_is_never_finite(arguments):
    with suppress(UndefinedError):
        assert evaluate_text(*arguments).is_nan()


NORMAL = "Z ~ Normal(0, 1)"


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("P[Z >= 45]", [NORMAL], "Phi(-45)"),
        ("P[Z^2 - Z > 2]", [NORMAL], "Phi(-1) + Phi(-2)"),
        ("P[abs(Z) < 1/3 or Z > 5]", [NORMAL], "erf(1/sqrt(18)) + Phi(-5)"),
        ("P[Z > Y]", [NORMAL, "Y ~ Normal(2, 3)"], "Phi(-1)"),
        ("P[log(X) < -700]", ["X ~ Exponential(2)"], "-expm1(-2*exp(-700))"),
        ("P[X >= 10000]", ["X ~ Binomial(10000, 1/2)"], "exp(-10000*log(2))"),
        ("P[X == 500]", ["X ~ Binomial(1000, 1/2)"], "binomial(1000, 500)/2^1000"),
        ("P[X == 3 or X == 5]", ["X ~ Poisson(2)"], "exp(-2)*(8/6 + 32/120)"),
        ("P[X == 3 or X == 4]", ["X ~ Geometric(1/2)"], "3/16"),
        ("P[X > 0]", ["X ~ Poisson(0)"], "0"),
        ("P[min(U) > 1/10]", ["U[1..30] ~ Uniform(0, 1)"], "0.9^30"),
        ("P[max(X) > 50]", ["X[1..7] ~ Exponential(1)"], "1 - (1 - exp(-50))^7"),
        ("P[mean(X) > 1]", ["X[1..100] ~ Normal(0, 4)"], "Phi(-5)"),
        ("P[norm(X) > 3]", ["X[1..2] ~ Normal(0, 1)"], "exp(-9/2)"),
        ("P[sum(X[i], i, 1, 99) > 96]", ["X[1..99] ~ Rademacher()"], "100/2^99"),
        ("P[X[1] + 2*X[2] > X[3]]", ["X[1..10] ~ Bernoulli(1/2)"], "5/8"),
        ("E[exp(3*Z)]", [NORMAL], "exp(9/2)"),
        ("E[abs(Z)^(1/2)]", [NORMAL], "2^(1/4)*gamma(3/4)/sqrt(pi)"),
        ("E[log(abs(Z))]", [NORMAL], "-(EulerGamma + log(2))/2"),
        ("E[(Z - E[Z] + 1)^4]", [NORMAL], "10"),
        ("E[1/(X + 1)]", ["X ~ Binomial(300, 1/50)"], "(1 - 0.98^301)*50/301"),
        ("E[1/(1 - X)]", ["X ~ Bernoulli(0)"], "1"),
        ("E[2^X]", ["X ~ Poisson(50)"], "exp(50)"),
        ("E[1/X]", ["X ~ Geometric(1/2)"], "log(2)"),
        ("E[log(X)]", ["X ~ Beta(1/2, 1/3)"], "digamma(1/2) - digamma(5/6)"),
        ("E[abs(T)]", ["T ~ StudentT(2)"], "sqrt(2)"),
        ("E[max(X)]", ["X[1..3] ~ Normal(0, 1)"], "3/(2*sqrt(pi))"),
        ("E[max(X)]", ["X[1..20] ~ Exponential(1)"], "sum(1/k, k, 1, 20)"),
        ("E[abs(Z)/X]", [NORMAL, "X ~ Gamma(3, 1)"], "sqrt(2/pi)/2"),
        ("E[sum(abs(X[i]), i, 1, 9)]", ["X[1..9] ~ Laplace(0, 2)"], "18"),
        ("Cov[Z + X, Z*X]", [NORMAL, "X ~ Exponential(1/3)"], "3"),
        ("E[trace((transpose(G)*G)^2)]", ["G[1..3, 1..2] ~ Normal(0, 1)"], "36"),
        ("E[trace(inv(W))]", ["W ~ Wishart(7, 2*eye(3))"], "1/2"),
        ("Var[trace(W)]", ["W ~ Wishart(4, eye(3))"], "24"),
        ("E[X*E[sum(1, k, 1, X)]]", ["X ~ Binomial(100, 1/2)"], "2500"),
        ("KL(Normal(0, 1), Laplace(0, 1))", [], "log(2) + sqrt(2/pi) - log(2*pi*e)/2"),
        ("E[max(Z, Y)]", [NORMAL, "Y ~ Normal(0, 1)"], "1/sqrt(pi)"),
        ("P[Z > X]", [NORMAL, "X ~ Binomial(2, 1/2)"], "1/8 + Phi(-1)/2 + Phi(-2)/4"),
        ("E[exp(S*Z)]", [NORMAL, "S ~ Rademacher()"], "exp(1/2)"),
        ("KL(Normal(1, 2), Normal(0, 1))", [], "1 - log(2)/2"),
        ("KL(Bernoulli(0), Bernoulli(1/2))", [], "log(2)"),
        ("KL(Uniform(0, 1), Exponential(1))", [], "1/2"),
        ("KL(Binomial(5, 1/2), Binomial(5, 1/4))", [], "5*log(4/3)/2"),
        ("TV(Normal(1, 1), Normal(0, 1))", [], "2*Phi(1/2) - 1"),
        ("TV(Exponential(1), Exponential(2))", [], "1/4"),
        ("TV(Bernoulli(1/3), Poisson(1/3))", [], "(1 - exp(-1/3))/3"),
    ],
)
def test_probability_encloses_closed_form(text, declarations, expected):
    assert_encloses(evaluate_text(text, *declarations), expected)


@pytest.mark.parametrize("text", ["E[max(X)]", "E[min(X)]", "E[max(X)*min(X)] - 1"])
def test_extremum_of_one_entry_has_exact_mean(text):
    assert evaluate_text(text, "X[1..1] ~ Normal(0, 1)") == fmpq(0)


@pytest.mark.parametrize(
    ("distribution", "reference"),
    [
        ("Bernoulli(1/4)", stats.bernoulli(0.25)),
        ("Binomial(3000, 1/50)", stats.binom(3000, 0.02)),
        ("Poisson(7/2)", stats.poisson(3.5)),
        ("Geometric(1/5)", stats.geom(0.2)),
        ("Normal(1, 9)", stats.norm(1, 3)),
        ("Uniform(1/3, 2)", stats.uniform(1 / 3, 5 / 3)),
        ("Exponential(3)", stats.expon(scale=1 / 3)),
        ("Gamma(5/2, 2)", stats.gamma(2.5, scale=0.5)),
        ("ChiSquared(1000)", stats.chi2(1000)),
        ("Beta(1/2, 7)", stats.beta(0.5, 7)),
        ("StudentT(11/2)", stats.t(5.5)),
        ("Laplace(1, 2)", stats.laplace(1, 2)),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_tails_and_moments_agree_with_scipy(distribution, reference):
    declaration = f"X ~ {distribution}"
    for level in (1e-4, 0.3, 0.6, 1 - 1e-6):
        t = Fraction(float(reference.ppf(level))).limit_denominator(10**12)
        for relation, tail in (("<=", reference.cdf), (">", reference.sf)):
            value = evaluate_text(f"P[X {relation} {t}]", declaration)
            assert float(value) == pytest.approx(tail(float(t)), rel=1e-8)
    for degree in range(1, 5):
        value = evaluate_text(f"E[X^{degree}]", declaration)
        assert isinstance(value, fmpq)
        assert float(value) == pytest.approx(reference.moment(degree))


def test_random_integrals_agree_with_scipy():
    rng = random.Random(2)
    for _ in range(10):
        a, b, c = (rng.randint(1, 12) / 4 for _ in range(3))
        value = evaluate_text(f"integral(x^({a} - 1)*exp(-{b}*x)*abs(x - {c}), x, 0, oo)")

        def integrand(x, a=a, b=b, c=c):
            return x ** (a - 1) * math.exp(-b * x) * abs(x - c)

        expected = sum(integrate.quad(integrand, *ends)[0] for ends in ((0, c), (c, math.inf)))
        assert float(value) == pytest.approx(expected, rel=1e-7)
        assert value.rel_accuracy_bits() > 30


@pytest.mark.parametrize(
    "arguments",
    [
        ["sum(1/k, k, 1, 10^9)"],
        ["E[norm(G)]", "G[1..3, 1..3] ~ Normal(0, 1)"],
        ["E[trace(W*inv(W))]", "W ~ Wishart(9, eye(2))"],
        ["P[X > 1]", "X ~ Binomial(10^12, 1/2)"],
        ["trace(eye(1000))"],
    ],
    ids=str,
)
def test_unsupported_input_is_rejected(arguments):
    with pytest.raises(UnsupportedError):
        evaluate_text(*arguments, budget=Budget(20_000))


@pytest.mark.parametrize(
    "text",
    ["sum(1/k, k, 1, 10^5)", "integral(sin(1/x), x, 0, 1)", "sup(sin(x^2)*x/(1 + x), x, 0, oo)"],
)
def test_budget_stops_long_evaluation(text):
    with pytest.raises(BudgetExceededError):
        evaluate_text(text, budget=Budget(500))


def test_conditioning_fixes_endpoint_of_binder_that_shadows_parameter():
    domain = parse_domain("p in [0, 1], X ~ Bernoulli(p), Z ~ Normal(0, 1)")
    expression = parse_expression("E[max(X*Z, 0)*sum(1, p, 1, X)]", domain)
    with use_precision(128):
        assert_encloses(evaluate(expression, {"p": fmpq(1, 2)}), "1/sqrt(8*pi)")

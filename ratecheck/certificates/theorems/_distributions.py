"""Theorems about the named scalar distributions.

JKB is Johnson, Kotz and Balakrishnan, Continuous Univariate Distributions, and JKK is Johnson, Kemp
and Kotz, Univariate Discrete Distributions. The checker requires valid parameters of each random
variable. The search applies an equation from left to right.
"""

from collections.abc import Iterator

from ratecheck.certificates.theorems._theorem import Theorem
from ratecheck.expressions import (
    DISTRIBUTIONS,
    INFINITY,
    MINUS_INFINITY,
    PARAMETER_COUNTS,
    Range,
    number,
    variable,
)


def _make_theorem(family: str, others: str, statement: str, *conditions: str) -> Theorem:
    """A theorem about X from `family` with parameters a and b, and further declarations."""
    names = ", ".join("ab"[: PARAMETER_COUNTS[family]])
    parts = [names and f"{names} in reals", f"X ~ {family}({names})", others]
    source = f"{'JKK' if DISTRIBUTIONS[family].is_discrete else 'JKB'}, {family} distribution"
    functions = ("f",) if "f(X" in statement else ()
    return Theorem(", ".join(filter(None, parts)), statement, source, conditions, functions)


def _make_equality_theorem(family: str, others: str, old: str, new: str) -> Theorem:
    return _make_theorem(family, f"t in reals, {others}", f"P[{old} <= t] == P[{new} <= t]")


def _make_tail_theorem(family: str, tail: str) -> Theorem:
    return _make_theorem(family, "t in reals", f"P[X >= t] == {tail}")


def _iterate_definitions(family: str) -> Iterator[tuple[str, Theorem]]:
    """The support of a distribution, and its means and masses by its density."""
    entry, x = DISTRIBUTIONS[family], variable("x")
    parameters = [variable(name) for name in "ab"[: PARAMETER_COUNTS[family]]]
    low, high = map(number, entry.support(*parameters))
    density, relation = entry.density(x, *parameters), "<=" if entry.is_discrete else "<"
    bounds = [f"{low} {relation} X"] * (low is not MINUS_INFINITY)
    bounds += [f"X {relation} {high}"] * (high is not INFINITY)
    if bounds:
        yield f"{family} support", _make_theorem(family, "", " and ".join(bounds))
    binder = "sum" if entry.is_discrete else "integral"
    total, tail = (
        f"{binder}(f(x)*({density}), x, {low}, {high})",
        f"{binder}({density}, x, t, {high})",
    )
    closed = low is not MINUS_INFINITY, high is not INFINITY
    points = f"t in {Range(low, high, *closed, entry.is_discrete)}"
    yield f"{family} tail by density", _make_theorem(family, points, f"P[X >= t] == {tail}")
    yield (
        f"{family} density",
        _make_theorem(family, "", f"E[f(X)] == {total}", f"{total} == {total}"),
    )
    if entry.is_discrete:
        mass = entry.density(variable("t"), *parameters)
        yield f"{family} mass", _make_theorem(family, points, f"P[X == t] == {mass}")
        step = "P[X > k] == P[X >= k + 1] and P[X >= k] == P[X >= k - 1] - P[X == k - 1]"
        yield f"{family} step", _make_theorem(family, "k in integers", step)
        tails = f"P[X >= u] >= {mass} and P[abs(X) >= u] >= {mass}"
        yield f"{family} tail minorant", _make_theorem(family, f"{points}, u in (-oo, t]", tails)
    else:
        statement = "P[X == t] == 0 and P[X > t] == P[X >= t]"
        yield f"{family} mass", _make_theorem(family, "t in reals", statement)
    if high is INFINITY and not entry.is_discrete:
        inside = [f"t > {low}"] * (low is not MINUS_INFINITY)
        tails, minorant = "P[X >= t] >= r and P[abs(X) >= t] >= r", f"r <= {density}"
        conditions = (*inside, f"{minorant} for x in [t, t + 1]")
        yield f"{family} tail minorant", _make_theorem(family, "t, r in reals", tails, *conditions)


_ORDER = "k in integers [0, oo)"
_EVEN = "(1 + (-1)^k)/2"
_NORMAL_MOMENT = "(2*b)^(k/2)*gamma((k + 1)/2)/sqrt(pi)"
_STUDENT_MOMENT = "a^(k/2)*gamma((k + 1)/2)*gamma((a - k)/2)/(sqrt(pi)*gamma(a/2))"

_MEANS = {
    "Bernoulli mean": _make_theorem(
        "Bernoulli", "", "E[f(X)] == a*f(1) + (1 - a)*f(0)", "f(0) + f(1) == f(0) + f(1)"
    ),
    "Rademacher mean": _make_theorem(
        "Rademacher", "", "E[f(X)] == (f(1) + f(-1))/2", "f(1) + f(-1) == f(1) + f(-1)"
    ),
    "Binomial generating function": _make_theorem(
        "Binomial", "s in reals", "E[exp(s*X)] == exp(a*log(1 - b + b*exp(s)))"
    ),
    "Poisson generating function": _make_theorem(
        "Poisson", "s in reals", "E[exp(s*X)] == exp(a*(exp(s) - 1))"
    ),
    "Geometric generating function": _make_theorem(
        "Geometric",
        "s in reals",
        "E[exp(s*X)] == exp(s + log(a) - log(1 - (1 - a)*exp(s)))",
        "(1 - a)*exp(s) < 1",
    ),
    "Normal generating function": _make_theorem(
        "Normal", "s in reals", "E[exp(s*X)] == exp(s*a + s^2*b/2)"
    ),
    "Gamma generating function": _make_theorem(
        "Gamma", "s < b", "E[exp(s*X)] == exp(-a*log(1 - s/b))"
    ),
    "Laplace generating function": _make_theorem(
        "Laplace", "s in reals", "E[exp(s*X)] == exp(s*a - log(1 - b^2*s^2))", "b^2*s^2 < 1"
    ),
    "Uniform generating function": _make_theorem(
        "Uniform", "s != 0", "E[exp(s*X)] == (exp(s*b) - exp(s*a))/(s*(b - a))"
    ),
    "Normal tilt": _make_theorem(
        "Normal",
        "s, q, r in reals, Y ~ Normal((a + s*b)/(1 - 2*q*b), b/(1 - 2*q*b))",
        "E[exp(q*X^2 + s*X)*f(X)] == r*exp((s*a + s^2*b/2 + q*a^2)/(1 - 2*q*b))/sqrt(1 - 2*q*b)",
        "E[f(Y)] == r",
    ),
    "Gamma tilt": _make_theorem(
        "Gamma",
        "s, r in reals, Y ~ Gamma(a, b - s)",
        "E[exp(s*X)*f(X)] == r*(b/(b - s))^a",
        "E[f(Y)] == r",
    ),
    "Poisson tilt": _make_theorem(
        "Poisson",
        "s, r in reals, Y ~ Poisson(a*exp(s))",
        "E[exp(s*X)*f(X)] == r*exp(a*(exp(s) - 1))",
        "E[f(Y)] == r",
    ),
    "Normal characteristic function": _make_theorem(
        "Normal",
        "s in reals",
        "E[cos(s*X)] == cos(s*a)*exp(-s^2*b/2) and E[sin(s*X)] == sin(s*a)*exp(-s^2*b/2)",
    ),
    "Binomial moments": _make_theorem(
        "Binomial", _ORDER, "E[binomial(X, k)] == binomial(a, k)*b^k"
    ),
    "Poisson moments": _make_theorem("Poisson", _ORDER, "E[binomial(X, k)] == a^k/factorial(k)"),
    "Geometric moments": _make_theorem(
        "Geometric", _ORDER, "E[binomial(X - 1, k)] == ((1 - a)/a)^k"
    ),
    "Uniform moments": _make_theorem(
        "Uniform", _ORDER, "E[X^k] == (b^(k + 1) - a^(k + 1))/((k + 1)*(b - a))"
    ),
    "Gamma moments": _make_theorem("Gamma", "k > -a", "E[X^k] == gamma(a + k)/(gamma(a)*b^k)"),
    "Beta moments": _make_theorem(
        "Beta", "k > -a", "E[X^k] == gamma(a + k)*gamma(a + b)/(gamma(a)*gamma(a + b + k))"
    ),
    "Normal moments": _make_theorem("Normal", _ORDER, f"E[(X - a)^k] == {_EVEN}*{_NORMAL_MOMENT}"),
    "Normal absolute moments": _make_theorem(
        "Normal", "k > -1", f"E[abs(X - a)^k] == {_NORMAL_MOMENT}"
    ),
    "Laplace moments": _make_theorem(
        "Laplace", _ORDER, f"E[(X - a)^k] == {_EVEN}*b^k*gamma(k + 1)"
    ),
    "Laplace absolute moments": _make_theorem(
        "Laplace", "k > -1", "E[abs(X - a)^k] == b^k*gamma(k + 1)"
    ),
    "StudentT moments": _make_theorem(
        "StudentT", _ORDER, f"E[X^k] == {_EVEN}*{_STUDENT_MOMENT}", "k < a"
    ),
    "StudentT absolute moments": _make_theorem(
        "StudentT", "k in (-1, a)", f"E[abs(X - 0)^k] == {_STUDENT_MOMENT}"
    ),
    "Uniform absolute moments": _make_theorem(
        "Uniform",
        "k > -1, c in [a, b]",
        "E[abs(X - c)^k] == ((b - c)^(k + 1) + (c - a)^(k + 1))/((k + 1)*(b - a))",
    ),
    "Normal deviation": _make_theorem(
        "Normal",
        "c in reals",
        "E[abs(X - c)^1] == "
        "2*sqrt(b)*normpdf((c - a)/sqrt(b)) + (c - a)*(2*Phi((c - a)/sqrt(b)) - 1)",
    ),
    "Exponential deviation": _make_theorem(
        "Exponential", "c >= 0", "E[abs(X - c)^1] == c + (2*exp(-a*c) - 1)/a"
    ),
    "Gamma logarithm": _make_theorem(
        "Gamma",
        "",
        "E[log(X)] == digamma(a) - log(b) and E[log(X)^2] == trigamma(a) + (digamma(a) - log(b))^2",
    ),
    "Beta logarithm": _make_theorem("Beta", "", "E[log(X)] == digamma(a) - digamma(a + b)"),
}

_TAILS = {
    "Normal tail": _make_tail_theorem("Normal", "Phi((a - t)/sqrt(b))"),
    "Exponential tail": _make_tail_theorem("Exponential", "exp(-a*max(t, 0))"),
    "ChiSquared tail": Theorem(
        "t in reals, X ~ ChiSquared(2)",
        "P[X >= t] == exp(-max(t, 0)/2)",
        "JKB, ChiSquared distribution",
    ),
    "Uniform tail": _make_tail_theorem("Uniform", "(b - min(max(t, a), b))/(b - a)"),
    "Laplace tail": _make_tail_theorem(
        "Laplace", "(1 + exp(-max(t - a, 0)/b) - exp(min(t - a, 0)/b))/2"
    ),
    "Exponential comparison": _make_theorem(
        "Exponential",
        "t, c in reals, Y ~ Exponential(c)",
        "P[X - Y >= t] == (c*exp(-a*max(t, 0)) + a - a*exp(c*min(t, 0)))/(a + c) and "
        "P[X - Y > t] == P[X - Y >= t]",
    ),
    "Binomial maximum": _make_theorem("Binomial", "t in reals, t == a", "P[X >= t] == b^a"),
    "Geometric tail": _make_theorem(
        "Geometric",
        "t in reals",
        "P[X > t] == (1 - a)^floor(max(t, 0)) and P[X >= t] == (1 - a)^(ceil(max(t, 1)) - 1)",
    ),
}

EQUAL_DISTRIBUTIONS = {
    name: _make_equality_theorem(family, others, old, new)
    for name, family, others, old, new in [
        ("Exponential as Gamma", "Exponential", "Z ~ Gamma(1, a)", "X", "Z"),
        ("ChiSquared as Gamma", "ChiSquared", "Z ~ Gamma(a/2, 1/2)", "X", "Z"),
        ("Bernoulli as Binomial", "Bernoulli", "Z ~ Binomial(1, a)", "X", "Z"),
        ("Rademacher as Binomial", "Rademacher", "Z ~ Binomial(1, 1/2)", "X", "2*Z - 1"),
        ("Uniform as Beta", "Uniform", "Z ~ Beta(1, 1)", "X", "a + (b - a)*Z"),
        ("Normal square", "Normal", "Z ~ ChiSquared(1), a == 0", "X^2", "b*Z"),
        (
            "Uniform distance",
            "Uniform",
            "Y ~ Uniform(a, b), Z ~ Beta(1, 2)",
            "abs(X - Y)",
            "(b - a)*Z",
        ),
        (
            "Normal combination",
            "Normal",
            "c, d, u, v in reals, Y ~ Normal(c, d), Z ~ Normal(u*a + v*c, u^2*b + v^2*d)",
            "u*X + v*Y",
            "Z",
        ),
        ("Poisson sum", "Poisson", "c in reals, Y ~ Poisson(c), Z ~ Poisson(a + c)", "X + Y", "Z"),
        (
            "Binomial sum",
            "Binomial",
            "c in reals, Y ~ Binomial(c, b), Z ~ Binomial(a + c, b)",
            "X + Y",
            "Z",
        ),
        ("Gamma sum", "Gamma", "c in reals, Y ~ Gamma(c, b), Z ~ Gamma(a + c, b)", "X + Y", "Z"),
        (
            "Gamma fraction",
            "Gamma",
            "c in reals, Y ~ Gamma(c, b), Z ~ Beta(a, c)",
            "X/(X + Y)",
            "Z",
        ),
        (
            "Exponential minimum",
            "Exponential",
            "c in reals, Y ~ Exponential(c), Z ~ Exponential(a + c)",
            "min(X, Y)",
            "Z",
        ),
        (
            "Exponential difference",
            "Exponential",
            "Y ~ Exponential(a), Z ~ Laplace(0, 1/a)",
            "X - Y",
            "Z",
        ),
    ]
}

FORMULAS = {**_MEANS, **_TAILS}

THEOREMS = {
    **FORMULAS,
    **EQUAL_DISTRIBUTIONS,
    **{name: entry for family in DISTRIBUTIONS for name, entry in _iterate_definitions(family)},
    "Binomial union bound": _make_theorem(
        "Binomial", "k in integers [0, oo)", "P[X >= k] <= binomial(a, k)*b^k"
    ),
    "Binomial cumulant bound": _make_theorem(
        "Binomial",
        "s, c in reals, Y ~ Bernoulli(b)",
        "E[exp(s*X)] <= exp(a*c)",
        "E[exp(s*Y)] <= exp(c)",
    ),
}

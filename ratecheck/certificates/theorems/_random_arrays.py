"""Theorems about arrays with i.i.d. entries.

In a generic theorem, Y has the distribution of one entry of X.
The search applies an equation from left to right.
"""

from ratecheck.certificates.theorems._theorem import Theorem

_LENGTH = "n in integers [1, oo)"
_SHAPE = "m, n in integers [1, oo)"
_VECTOR = f"{_LENGTH}, X[1..n] ~ Rademacher(), Y ~ Rademacher()"
_MATRIX = f"{_SHAPE}, X[1..m, 1..n] ~ Rademacher(), Y ~ Rademacher()"
_SUM = "sum(X[i], i, 1, n)"
_TOTAL = "sum(f(X[i]), i, 1, n)"
_CENTERED = ("E[Y] == 0", "E[Y^2] == v")


def _make_generic_theorem(domain: str, statement: str, source: str, *conditions: str) -> Theorem:
    functions = ("f",) if "f(X" in statement else ()
    return Theorem(domain, statement, source, conditions, functions, is_generic=True)


def _make_statistic_theorem(entries: str, old: str, result: str, new: str = "Z") -> Theorem:
    """`old` has the distribution of `new`, in which Z is from `result`."""
    domain = f"{_LENGTH}, t in reals, {entries}, Z ~ {result}"
    return Theorem(domain, f"P[{old} <= t] == P[{new} <= t]", "closure of the family")


def _declare_vector(family: str, parameters: str) -> str:
    return f"{parameters} in reals, X[1..n] ~ {family}({parameters})"


_CENTERED_VECTOR = "v > 0, X[1..n] ~ Normal(0, v)"
_CENTERED_MATRIX = "v > 0, m in integers [1, oo), X[1..m, 1..n] ~ Normal(0, v)"
_UNIFORM_VECTOR = _declare_vector("Uniform", "a, b")

EQUAL_DISTRIBUTIONS = {
    "Bernoulli entries": _make_statistic_theorem(
        _declare_vector("Bernoulli", "a"), _SUM, "Binomial(n, a)"
    ),
    "Rademacher entries": _make_statistic_theorem(
        "X[1..n] ~ Rademacher()", _SUM, "Binomial(n, 1/2)", "2*Z - n"
    ),
    "Binomial entries": _make_statistic_theorem(
        _declare_vector("Binomial", "a, b"), _SUM, "Binomial(n*a, b)"
    ),
    "Poisson entries": _make_statistic_theorem(
        _declare_vector("Poisson", "a"), _SUM, "Poisson(n*a)"
    ),
    "Normal entries": _make_statistic_theorem(
        _declare_vector("Normal", "a, b"), _SUM, "Normal(n*a, n*b)"
    ),
    "Exponential entries": _make_statistic_theorem(
        _declare_vector("Exponential", "a"), _SUM, "Gamma(n, a)"
    ),
    "Gamma entries": _make_statistic_theorem(
        _declare_vector("Gamma", "a, b"), _SUM, "Gamma(n*a, b)"
    ),
    "ChiSquared entries": _make_statistic_theorem(
        _declare_vector("ChiSquared", "a"), _SUM, "ChiSquared(n*a)"
    ),
    "least Exponential entry": _make_statistic_theorem(
        _declare_vector("Exponential", "a"), "min(X)", "Exponential(n*a)"
    ),
    "least Uniform entry": _make_statistic_theorem(
        _UNIFORM_VECTOR, "min(X)", "Beta(1, n)", "a + (b - a)*Z"
    ),
    "greatest Uniform entry": _make_statistic_theorem(
        _UNIFORM_VECTOR, "max(X)", "Beta(n, 1)", "a + (b - a)*Z"
    ),
    "Normal squared norm": _make_statistic_theorem(
        _CENTERED_VECTOR, "norm(X)^2", "ChiSquared(n)", "v*Z"
    ),
    "Normal norm": _make_statistic_theorem(
        _CENTERED_VECTOR, "norm(X)", "ChiSquared(n)", "sqrt(v)*sqrt(Z)"
    ),
    "Normal squared deviations": _make_statistic_theorem(
        _declare_vector("Normal", "a, b"), "sum((X[i] - a)^2, i, 1, n)", "ChiSquared(n)", "b*Z"
    ),
    "Normal sample variance": _make_statistic_theorem(
        _declare_vector("Normal", "a, b"),
        "sum((X[i] - mean(X))^2, i, 1, n)",
        "ChiSquared(n - 1)",
        "b*Z",
    ),
    "Normal projection": _make_statistic_theorem(
        f"{_CENTERED_VECTOR}, x in reals^n", "dot(x, X)", "Normal(0, v)", "norm(x)*Z"
    ),
    "Normal Frobenius norm": _make_statistic_theorem(
        _CENTERED_MATRIX, "norm(X, fro)", "ChiSquared(m*n)", "sqrt(v)*sqrt(Z)"
    ),
    "Normal squared image": _make_statistic_theorem(
        f"{_CENTERED_MATRIX}, x in reals^n", "norm(X*x)^2", "ChiSquared(m)", "v*norm(x)^2*Z"
    ),
    "Normal image": _make_statistic_theorem(
        f"{_CENTERED_MATRIX}, x in reals^n", "norm(X*x)", "ChiSquared(m)", "sqrt(v)*norm(x)*sqrt(Z)"
    ),
    "Wishart form": _make_statistic_theorem(
        "m in integers [1, oo), S in pd(n), W ~ Wishart(m, S), x in reals^n",
        "dot(x, W*x)",
        "ChiSquared(m)",
        "dot(x, S*x)*Z",
    ),
    "one entry": _make_generic_theorem(
        f"{_VECTOR}, i in integers [1, n], t in reals", "P[X[i] <= t] == P[Y <= t]", "definition"
    ),
}

FORMULAS = {
    "mean of a total": _make_generic_theorem(
        f"{_VECTOR}, r in reals", f"E[{_TOTAL}] == n*r", "linearity", "E[f(Y)] == r"
    ),
    "variance of a total": _make_generic_theorem(
        f"{_VECTOR}, r in reals", f"Var[{_TOTAL}] == n*r", "Bienaymé", "Var[f(Y)] == r"
    ),
    "mean of a product": _make_generic_theorem(
        f"{_VECTOR}, r in reals",
        "E[product(f(X[i]), i, 1, n)] == r^n",
        "independence",
        "E[f(Y)] == r",
    ),
    "generating function of a total": _make_generic_theorem(
        f"{_VECTOR}, r, s in reals",
        f"E[exp(s*{_TOTAL})] == r^n",
        "independence",
        "E[exp(s*f(Y))] == r",
    ),
    "cumulant bound of a total": _make_generic_theorem(
        f"{_VECTOR}, c, s in reals",
        f"E[exp(s*{_TOTAL})] <= exp(n*c)",
        "independence",
        "E[exp(s*f(Y))] <= exp(c)",
    ),
    "mean of a weighted total": _make_generic_theorem(
        f"{_VECTOR}, x in reals^n, r in reals",
        "E[dot(x, X)] == r*sum(x[i], i, 1, n)",
        "linearity",
        "E[Y] == r",
    ),
    "variance of a weighted total": _make_generic_theorem(
        f"{_VECTOR}, x in reals^n, r in reals",
        "Var[dot(x, X)] == r*norm(x)^2",
        "Bienaymé",
        "Var[Y] == r",
    ),
    "fourth moment of a weighted total": _make_generic_theorem(
        f"{_VECTOR}, x in reals^n, v, q in reals",
        "E[dot(x, X)^4] == 3*v^2*norm(x)^4 + (q - 3*v^2)*sum(x[i]^4, i, 1, n)",
        "independence",
        *_CENTERED,
        "E[Y^4] == q",
    ),
    "maximum by the generating function": _make_generic_theorem(
        f"{_VECTOR}, m, c in reals, s > 0",
        "m <= E[max(X)] <= (log(n) + c)/s",
        "Jensen's inequality",
        "E[Y] == m",
        "E[exp(s*Y)] <= exp(c)",
    ),
    "cumulant bound of a weighted total": _make_generic_theorem(
        f"{_VECTOR}, x in reals^n, s, v in reals",
        "E[exp(s*dot(x, X))] <= exp(s^2*v*norm(x)^2/2)",
        "independence",
        "E[exp(u*Y)] <= exp(u^2*v/2) for u in reals",
    ),
    **{
        f"{name} entry {relation}": _make_generic_theorem(
            f"{_VECTOR}, t in reals",
            f"P[{name}(X) {relation} t] == P[Y {relation} t]^n",
            "independence",
        )
        for name, relation in [("max", "<"), ("max", "<="), ("min", ">"), ("min", ">=")]
    },
    "union bound for the maximum": _make_generic_theorem(
        f"{_VECTOR}, t, r in reals", "P[max(X) >= t] <= r", "union bound", "P[Y >= t] <= r/n"
    ),
    "union bound for the maximum norm": _make_generic_theorem(
        f"{_VECTOR}, t, r in reals",
        "P[norm(X, oo) >= t] <= r",
        "union bound",
        "P[abs(Y) >= t] <= r/n",
    ),
    "maximal inequality": _make_generic_theorem(
        f"{_VECTOR}, m in reals, v > 0",
        "m <= E[max(X)] <= m + sqrt(2*v*log(n)) and "
        "0 <= E[norm(X, oo)] <= abs(m) + sqrt(2*v*log(2*n))",
        "Boucheron, Lugosi and Massart, Concentration Inequalities, 2.5",
        "E[exp(u*Y)] <= exp(u*m + u^2*v/2) for u in reals",
    ),
    "greatest Exponential entry": Theorem(
        f"{_LENGTH}, a > 0, X[1..n] ~ Exponential(a)",
        "E[max(X)] == sum(1/i, i, 1, n)/a and Var[max(X)] == sum(1/i^2, i, 1, n)/a^2",
        "Rényi's representation",
    ),
    "second moments of a vector": _make_generic_theorem(
        f"{_VECTOR}, v in reals", "E[outer(X, X)] == v*eye(n)", "independence", *_CENTERED
    ),
    "mean of a quadratic form": _make_generic_theorem(
        f"{_VECTOR}, A in matrices(n, n), v in reals",
        "E[dot(X, A*X)] == v*trace(A)",
        "independence",
        *_CENTERED,
    ),
    "variance of a quadratic form": _make_generic_theorem(
        f"{_VECTOR}, A in matrices(n, n), v, q in reals",
        "Var[dot(X, A*X)] == "
        "(q - 3*v^2)*sum(A[i, i]^2, i, 1, n) + v^2*(trace(A*A) + norm(A, fro)^2)",
        "Bai and Silverstein 2004, (1.15)",
        *_CENTERED,
        "E[Y^4] == q",
    ),
    "mean of a squared image": _make_generic_theorem(
        f"{_VECTOR}, m in integers [1, oo), A in matrices(m, n), v in reals",
        "E[norm(A*X)^2] == v*norm(A, fro)^2",
        "independence",
        *_CENTERED,
    ),
    "second moments of a matrix": _make_generic_theorem(
        f"{_MATRIX}, v in reals",
        "E[transpose(X)*X] == m*v*eye(n) and E[X*transpose(X)] == n*v*eye(m)",
        "independence",
        *_CENTERED,
    ),
    "squared Gram matrix": _make_generic_theorem(
        f"{_MATRIX}, v, q in reals",
        "E[norm(transpose(X)*X, fro)^2] == m*n*(q + (m + n - 2)*v^2)",
        "independence",
        *_CENTERED,
        "E[Y^4] == q",
    ),
    "congruence by a matrix": _make_generic_theorem(
        f"{_MATRIX}, A in matrices(m, m), v in reals",
        "E[transpose(X)*A*X] == v*trace(A)*eye(n)",
        "independence",
        *_CENTERED,
    ),
    "congruence by a transpose": _make_generic_theorem(
        f"{_MATRIX}, A in matrices(n, n), v in reals",
        "E[X*A*transpose(X)] == v*trace(A)*eye(m)",
        "independence",
        *_CENTERED,
    ),
    "mean of a bilinear trace": _make_generic_theorem(
        f"{_MATRIX}, A in matrices(m, m), B in matrices(n, n), v in reals",
        "E[trace(A*X*B*transpose(X))] == v*trace(A)*trace(B)",
        "independence",
        *_CENTERED,
    ),
    "mean of a squared random image": _make_generic_theorem(
        f"{_MATRIX}, x in reals^n, v in reals",
        "E[norm(X*x)^2] == m*v*norm(x)^2",
        "independence",
        *_CENTERED,
    ),
}

THEOREMS = {**FORMULAS, **EQUAL_DISTRIBUTIONS}

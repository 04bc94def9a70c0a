"""The Kullback-Leibler divergence and the total variation between named distributions."""

from ratecheck.certificates.theorems._theorem import Theorem
from ratecheck.expressions import PARAMETER_COUNTS

_COUPLING = "Lindvall, Lectures on the Coupling Method, I.2"


def _make_theorem(domain: str, statement: str) -> Theorem:
    return Theorem(domain, statement, "Gil, Alajaji and Linder 2013; direct integration")


FORMULAS = {
    "Bernoulli divergence": _make_theorem(
        "p in [0, 1], q in (0, 1)",
        "KL(Bernoulli(p), Bernoulli(q)) == xlogy(p, p/q) + xlogy(1 - p, (1 - p)/(1 - q))",
    ),
    "Binomial divergence": _make_theorem(
        "n in integers [0, oo), p in [0, 1], q in (0, 1)",
        "KL(Binomial(n, p), Binomial(n, q)) == n*KL(Bernoulli(p), Bernoulli(q))",
    ),
    "Geometric divergence": _make_theorem(
        "p in (0, 1], q in (0, 1)",
        "KL(Geometric(p), Geometric(q)) == KL(Bernoulli(p), Bernoulli(q))/p",
    ),
    "Poisson divergence": _make_theorem(
        "p >= 0, q > 0", "KL(Poisson(p), Poisson(q)) == xlogy(p, p/q) - p + q"
    ),
    "Exponential divergence": _make_theorem(
        "p, q > 0", "KL(Exponential(p), Exponential(q)) == log(p/q) + q/p - 1"
    ),
    "Gamma divergence": _make_theorem(
        "a, b, c, d > 0",
        "KL(Gamma(a, b), Gamma(c, d)) == "
        "(a - c)*digamma(a) - loggamma(a) + loggamma(c) + c*log(b/d) + a*(d - b)/b",
    ),
    "Normal divergence": _make_theorem(
        "a, b in reals, u, v > 0",
        "KL(Normal(a, u), Normal(b, v)) == (u/v - 1 - log(u/v) + (a - b)^2/v)/2",
    ),
    "Laplace divergence": _make_theorem(
        "a, b in reals, u, v > 0",
        "KL(Laplace(a, u), Laplace(b, v)) == log(v/u) + (abs(a - b) + u*exp(-abs(a - b)/u))/v - 1",
    ),
    "Uniform divergence": _make_theorem(
        "c in reals, a >= c, b > a, d >= b",
        "KL(Uniform(a, b), Uniform(c, d)) == log((d - c)/(b - a))",
    ),
    "Bernoulli variation": _make_theorem(
        "p, q in [0, 1]", "TV(Bernoulli(p), Bernoulli(q)) == abs(p - q)"
    ),
    "Bernoulli and Poisson variation": _make_theorem(
        "p in [0, 1]", "TV(Bernoulli(p), Poisson(p)) == p*(1 - exp(-p))"
    ),
    "Normal variation": _make_theorem(
        "a, b in reals, v > 0", "TV(Normal(a, v), Normal(b, v)) == erf(abs(a - b)/sqrt(8*v))"
    ),
    "Laplace variation": _make_theorem(
        "a, b in reals, v > 0", "TV(Laplace(a, v), Laplace(b, v)) == 1 - exp(-abs(a - b)/(2*v))"
    ),
    "Uniform variation": _make_theorem(
        "a, c in reals, b > a, d > c",
        "TV(Uniform(a, b), Uniform(c, d)) == 1 - max(min(b, d) - max(a, c), 0)/max(b - a, d - c)",
    ),
}


def _make_pinsker_theorem(family: str) -> Theorem:
    count = PARAMETER_COUNTS[family]
    first, second = (", ".join(names[:count]) for names in ("ab", "cd"))
    pair = f"({family}({first}), {family}({second}))"
    domain, statement = f"{first}, {second}, r in reals", f"TV{pair} <= sqrt(r/2)"
    return Theorem(domain, statement, "Pinsker's inequality", (f"KL{pair} == r",))


VARIATION_BOUNDS = {
    "Poisson coupling": Theorem(
        "a, b >= 0", "TV(Poisson(a), Poisson(b)) <= 1 - exp(-abs(a - b))", _COUPLING
    ),
    "Binomial coupling": Theorem(
        "n in integers [0, oo), p, q in [0, 1]",
        "TV(Binomial(n, p), Binomial(n, q)) <= n*abs(p - q)",
        _COUPLING,
    ),
    "Poisson approximation": Theorem(
        "n in integers [0, oo), p in [0, 1], a in reals, a == n*p",
        "TV(Binomial(n, p), Poisson(a)) <= n*p*(1 - exp(-p))",
        _COUPLING,
    ),
    **{
        f"{family} Pinsker": _make_pinsker_theorem(family)
        for family in ("Binomial", "Poisson", "Geometric", "Normal", "Exponential", "Gamma")
    },
}

THEOREMS = {**FORMULAS, **VARIATION_BOUNDS}

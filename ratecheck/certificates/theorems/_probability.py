"""Theorems about arbitrary random variables.

BLM is Boucheron, Lugosi and Massart, Concentration Inequalities. An outcome ranges over a set of
probability 1, and an operand need only be defined on such a set.
"""

from ratecheck.certificates.theorems._theorem import Theorem
from ratecheck.expressions import NEGATED_COMPARISONS

_SWAPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def _make_theorem(domain: str, statement: str, source: str, *conditions: str) -> Theorem:
    """A theorem in which S, T, U and V may be random."""
    return Theorem(domain, statement, source, conditions, random=("S", "T", "U", "V"))


THEOREMS = {
    "transitivity": Theorem("a, b, c in reals", "a <= c", "order", ("a <= b", "b <= c")),
    "variance": _make_theorem(
        "U, m, q in reals", "Var[U] == q - m^2", "definition", "E[U] == m", "E[U^2] == q"
    ),
    "second moment": _make_theorem(
        "U, m, v in reals", "E[U^2] == v + m^2", "definition", "E[U] == m", "Var[U] == v"
    ),
    "covariance": _make_theorem(
        "U, V, a, b, c in reals",
        "Cov[U, V] == c - a*b",
        "definition",
        "E[U] == a",
        "E[V] == b",
        "E[U*V] == c",
    ),
    "monotone mean": _make_theorem(
        "S, U, V, a, b in reals",
        "a <= E[U] <= b",
        "monotonicity and domination",
        "E[S] == a",
        "E[V] == b",
        "S <= U",
        "U <= V",
    ),
    "fourth moment method": _make_theorem(
        "U >= 0, m in reals, q > 0",
        "m*sqrt(m/q) <= E[U]",
        "Hölder's inequality",
        "E[U^2] == m",
        "E[U^4] == q",
    ),
    "Cauchy-Schwarz for means": _make_theorem(
        "U, q in reals",
        "0 <= E[U] <= sqrt(q)",
        "Cauchy-Schwarz inequality",
        "E[U^2] == q",
        "U >= 0",
    ),
    **{
        f"positive multiple of {relation}": _make_theorem(
            "S, T, U, V in reals, c > 0",
            f"P[U {relation} V] == P[S {relation} T]",
            "equal events",
            "U - V == c*(S - T)",
        )
        for relation in _SWAPPED
    },
    **{
        f"negative multiple of {relation}": _make_theorem(
            "S, T, U, V in reals, c < 0",
            f"P[U {relation} V] == P[S {swapped} T]",
            "equal events",
            "U - V == c*(S - T)",
        )
        for relation, swapped in _SWAPPED.items()
    },
    "complement": _make_theorem(
        "U, t in reals",
        " and ".join(f"P[U {a} t] == 1 - P[U {b} t]" for a, b in NEGATED_COMPARISONS.items()),
        "definition",
    ),
    "absolute value above": _make_theorem(
        "U in reals, t > 0", "P[abs(U) >= t] == P[U >= t] + P[U <= -t]", "disjoint events"
    ),
    "absolute value above zero": _make_theorem("U in reals", "P[abs(U) >= 0] == 1", "definition"),
    "absolute value strictly above": _make_theorem(
        "U in reals, t >= 0", "P[abs(U) > t] == P[U > t] + P[U < -t]", "disjoint events"
    ),
    "square above": _make_theorem(
        "U in reals, t >= 0",
        "P[U^2 >= t] == P[abs(U) >= sqrt(t)] and P[U^2 > t] == P[abs(U) > sqrt(t)]",
        "equal events",
    ),
    "root above": _make_theorem(
        "U >= 0, t >= 0",
        "P[sqrt(U) >= t] == P[U >= t^2] and P[sqrt(U) > t] == P[U > t^2]",
        "equal events",
    ),
    "exponential above": _make_theorem(
        "U in reals, t > 0",
        "P[exp(U) >= t] == P[U >= log(t)] and P[exp(U) > t] == P[U > log(t)]",
        "equal events",
    ),
    "logarithm above": _make_theorem(
        "U > 0, t in reals",
        "P[log(U) >= t] == P[U >= exp(t)] and P[log(U) > t] == P[U > exp(t)]",
        "equal events",
    ),
    "probability bounds": _make_theorem(
        "U, t in reals",
        "0 <= P[U > t] <= P[U >= t] <= 1 and 0 <= P[U < t] <= P[U <= t] <= 1",
        "monotonicity",
    ),
    "two-sided union bound": _make_theorem(
        "U, t, r in reals",
        "P[abs(U) >= t] <= r",
        "union bound",
        "P[U >= t] <= r/2",
        "P[U <= -t] <= r/2",
    ),
    "Markov": _make_theorem(
        "U >= 0, t > 0, r in reals", "P[U >= t] <= r", "BLM 2.1", "E[U] <= r*t"
    ),
    "moment bound": _make_theorem(
        "U, c, t, r in reals, k > 0",
        "P[U >= t] <= r",
        "BLM 2.1",
        "t - c > 0",
        "E[abs(U - c)^k] <= r*(t - c)^k",
    ),
    "Cantelli": _make_theorem(
        "U, m, v, t, r in reals",
        "P[U >= t] <= r",
        "BLM exercise 2.3",
        "t - m > 0",
        "E[U] == m",
        "Var[U] == v",
        "v/(v + (t - m)^2) <= r",
    ),
    "Paley-Zygmund": _make_theorem(
        "U >= 0, m, t, r in reals, q > 0",
        "r <= P[U > t] and r <= P[U >= t]",
        "BLM exercise 2.4",
        "0 <= t <= m",
        "E[U] == m",
        "E[U^2] == q",
        "r <= (m - t)^2/q",
    ),
    "Chernoff upper tail": _make_theorem(
        "U, t, c, s in reals, r > 0",
        "P[U >= t] <= r",
        "BLM 2.2",
        "s >= 0",
        "c - s*t <= log(r)",
        "E[exp(s*U)] <= exp(c)",
    ),
    "Chernoff lower tail": _make_theorem(
        "U, t, c, s in reals, r > 0",
        "P[U <= t] <= r",
        "BLM 2.2",
        "s <= 0",
        "c - s*t <= log(r)",
        "E[exp(s*U)] <= exp(c)",
    ),
    "Hoeffding lemma": _make_theorem(
        "U, a, b, m, s in reals",
        "E[exp(s*U)] <= exp(s*m + s^2*(b - a)^2/8)",
        "BLM lemma 2.2",
        "a <= U",
        "U <= b",
        "E[U] == m",
    ),
    "Bennett lemma": _make_theorem(
        "U, m, v, s in reals, b != 0",
        "E[exp(s*U)] <= exp(s*m + v*(exp(s*b) - 1 - s*b)/b^2)",
        "BLM theorem 2.9, for U or for -U",
        "E[U] == m",
        "Var[U] == v",
        "(U - m)/b <= 1",
        "s/b >= 0",
    ),
}

"""Proposition 1 and (S3.1) in mean square, from the moments of an inverse Wishart matrix.

By Definition 1, Aₙ ≍ Bₙ when tr Cₙ(Aₙ − Bₙ) → 0 almost surely for all Cₙ of bounded nuclear norm.
Each claim bounds the squared bias plus the variance of that trace, for every C and Σ.
"""

from typing import Any

lazy import sympy

from proofs_checks.dlda import suite
from ratecheck import Proposition, Setting, dlda, follows


def _build_scale() -> Any:
    m, p, k = sympy.symbols("m p k")
    return dlda.equivalent_scale(n=k * m, p=p, k=k)


GIVEN = "W/m is the covariance of m rows about the true means"
MACHINE = Setting(
    "m, p, k in integers [1, oo), Sigma in pd(p), C in matrices(p, p), W ~ Wishart(m, Sigma), "
    "m >= p + 5",
    {
        "Theta": "inv(Sigma)",
        "B": "norm(C, nuclear)*norm(Theta)",
        "t": "trace(C*Theta)",
        "u": "trace(C*Theta*C*Theta)",
        "v": "trace(C*Theta*transpose(C)*Theta)",
        "M": "E[trace(C*inv(W))]",
        "V": "Var[trace(C*inv(W))]",
        "s": _build_scale,
    },
)
MEAN = "M == t/(m - p - 1)"
VARIANCE = follows(
    "V <= 2*B^2/((m - p - 1)^2*(m - p - 3))",
    "V == (2*t^2 + (m - p - 1)*(u + v))/((m - p)*(m - p - 1)^2*(m - p - 3))",
    "t^2 <= B^2",
    "u <= B^2",
    "v <= B^2",
    free="B t u v",
)


def state_error_bound(statement: str) -> Proposition:
    return Proposition(MACHINE, follows(statement, MEAN, VARIANCE, "t^2 <= B^2", free="B t V"))


@suite.claim(
    "proposition1.local",
    place="Proposition 1, (S2.1)",
    given=GIVEN,
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_local_equivalent() -> Proposition:
    """A machine's inverse covariance is equivalent to Θ/(1 − p/m) in mean square: the error is
    O(1/m) when p/m → c < 1."""
    return state_error_bound("(m*M - t/(1 - p/m))^2 + m^2*V <= 9*B^2*m^2/(m - p)^3")


@suite.claim(
    "proposition1.pooled",
    place="Proposition 1, step 2",
    given=[GIVEN, "here m is the number n of all rows"],
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_pooled_equivalent() -> Proposition:
    """The inverse covariance of all the rows is equivalent to Θ in mean square when p/n → 0."""
    return state_error_bound(
        "(m*M - t)^2 + m^2*V <= B^2*((p + 1)^2/(m - p - 1)^2 + 8*m^2/(m - p)^3)"
    )


@suite.claim(
    "proposition1.average",
    place="S3, (S3.1)",
    given=[GIVEN, "the mean of k independent machines has mean M and variance V/k"],
    expect="proved",
    formal=True,
)
def state_average_equivalent() -> Proposition:
    """The mean of the machines' inverse covariances is equivalent to sΘ in mean square, where s is
    `equivalent_scale`, 1/(1 − kγ). The bound is uniform in k, whereas the proof uses a rule for
    sums of a fixed number of terms."""
    return state_error_bound("(m*M - s*t)^2 + m^2*V/k <= 9*B^2*m^2/(m - p)^3")

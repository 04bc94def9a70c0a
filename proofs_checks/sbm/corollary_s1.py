"""The proof of Corollary S1: lower bounds on the eigengap and on Δ²."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MEAN_MATRIX
from ratecheck import Proposition, Result, follows

GIVEN = ["β ≤ 1/2", "βn ≤ n₁ ≤ (1-β)n", "r = (1-β)/β", "ε > 0", "(2+ε)rq < p < 1"]
D_DEFINED = "D = p√(n₁/n₂) - q√(n₂/n₁)"
WITNESS = {"beta": "1/10", "eps": "1/10", "p": "1/5", "q": "1/100"}

SEPARATED = MEAN_MATRIX.where(
    "0 < beta <= 1/2",
    "eps > 0",
    "beta*(n1 + n2) <= n1 <= (1 - beta)*(n1 + n2)",
    "beta*p > (2 + eps)*(1 - beta)*q",
    n="n1 + n2",
    r="(1 - beta)/beta",
    s="sqrt(r)",
    a="sqrt(n1/n2)",
    D="p*sqrt(n1/n2) - q*sqrt(n2/n1)",
    R="(x_tilde + z)/sqrt(n1*n2)",
    eigengap2="(lambda1 - lambda2)^2",
    above="(R - a*q)^2",
    below="R^2 + q^2",
    product="n1*n2",
    least_D="(1 + eps)*s*q",
    least_lead="eps*s*q",
    least_product="beta*(1 - beta)*n^2",
    most_n1="(1 - beta)*n",
    most_below="2*p^2*(4 + r)",
    least_eigengap="least_product*least_D^2",
    least_gap="least_lead^2/(most_n1*most_below)",
    most_loss="20*p^3/(eps^2*n*q^4)",
)

# In the square roots s and a, each step is an inequality between polynomials.
D_IN_ROOTS = "D == a*p - q/a", "0 < 1/s <= a <= s"
D_AT_LEAST = follows("D >= least_D", *D_IN_ROOTS, "p >= (2 + eps)*s^2*q", free="a s")
D_AT_MOST = follows("D <= s*p - q/s <= s*p", *D_IN_ROOTS, free="a s")
R_AT_LEAST = follows("R >= least_D", "R >= D", D_AT_LEAST, free="R D least_D")

EIGENGAP = follows(
    "eigengap2 >= least_eigengap",
    "eigengap2 == product*(D^2 + 4*q^2)",
    "product >= least_product > 0",
    D_AT_LEAST,
    "least_D > 0",
    free="D least_D product least_product",
)
DENOMINATOR = follows(
    "below <= 2*R^2 <= most_below",
    follows("R >= q", R_AT_LEAST, "s >= 1", free="R s"),
    follows("R <= s*p", "R <= a*p", "a <= s", free="R a s"),
    "r == s^2",
    free="R s",
)
GAP = follows(
    "gap2 >= least_gap",
    "gap2 == above/(n1*below)",
    follows(
        "above >= least_lead^2",
        follows("R - a*q >= least_lead", R_AT_LEAST, "a <= s", free="R a s"),
        "least_lead > 0",
        free="R a least_lead",
    ),
    follows("0 < below <= most_below", DENOMINATOR, free="R most_below"),
    "n1 <= most_n1",
    free="above below least_lead most_n1 most_below",
)


@suite.claim("corollary-s1.eigengap", place="(S6.25)", expect="proved", formal=True)
def state_eigengap() -> Proposition:
    """The eigengap λ₁ - λ₂ is at least (1 + ε)(1 - β)nq."""
    return Proposition(
        SEPARATED, EIGENGAP, follows("least_eigengap == ((1 + eps)*(1 - beta)*n*q)^2")
    )


@suite.claim(
    "corollary-s1.lower-remark",
    place="after (S6.25)",
    latex=r"D \ge (1 + \epsilon)\,\frac{1 - \beta}{\beta}\,q",
    given=[*GIVEN, D_DEFINED],
    expect="refuted",
    correction="corollary-s1.lower-remark-corrected",
    effect="Corollary S1 stands: the remark lacks a square root, which (S6.25) itself allows for.",
)
def check_lower_remark() -> Result:
    """D is at least (1 + ε)rq."""
    return SEPARATED.refute("D >= (1 + eps)*r*q", n1=10, n2=90, **WITNESS)


@suite.claim(
    "corollary-s1.lower-remark-corrected",
    place="after (S6.25)",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_lower_remark_corrected() -> Proposition:
    """D is at least (1 + ε)√r q."""
    return Proposition(SEPARATED, D_AT_LEAST)


@suite.claim("corollary-s1.denominator", place="(S6.26)", expect="proved", formal=True)
def state_denominator() -> Proposition:
    """The denominator of Δ² is at most 2n₁n₂p²(4 + r)."""
    return Proposition(SEPARATED, follows("(x_tilde + z)^2 + y^2 == n1*n2*below"), DENOMINATOR)


@suite.claim(
    "corollary-s1.upper-remark",
    place="after (S6.26)",
    latex=r"D \le \tfrac12\left(\sqrt r\,p - q/\sqrt r\right) \le \tfrac12 \sqrt r\,p",
    given=[*GIVEN, D_DEFINED],
    expect="refuted",
    correction="corollary-s1.upper-remark-corrected",
    effect="Corollary S1 stands: the left side lacks the factor 1/2 that it has in (S6.26).",
)
def check_upper_remark() -> Result:
    """D is at most (p√r - q/√r)/2."""
    return SEPARATED.refute("D <= (sqrt(r)*p - q/sqrt(r))/2", n1=90, n2=10, **WITNESS)


@suite.claim(
    "corollary-s1.upper-remark-corrected",
    place="after (S6.26)",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_upper_remark_corrected() -> Proposition:
    """D is at most p√r - q/√r."""
    return Proposition(SEPARATED, D_AT_MOST)


@suite.claim("corollary-s1.numerator", place="(S6.27)", expect="proved", formal=True)
def state_numerator() -> Proposition:
    """The numerator of Δ² is at least ((1 + ε)√(rn₂) - √n₁)²q²."""
    return Proposition(
        SEPARATED,
        follows("((x_tilde + z)/sqrt(n1) - y/sqrt(n2))^2 == n2*above"),
        follows(
            "above >= (least_D - a*q)^2",
            R_AT_LEAST,
            follows("least_D >= a*q", "0 < a <= s", free="a s"),
            free="R a least_D",
        ),
        follows("n2*(least_D - a*q)^2 == ((1 + eps)*sqrt(r*n2) - sqrt(n1))^2*q^2"),
    )


@suite.claim("corollary-s1.gap", place="(S6.28)", expect="proved", formal=True)
def state_gap() -> Proposition:
    """Δ² is at least ε²q²/(2(1 + 3β)np²)."""
    return Proposition(SEPARATED, GAP, follows("least_gap == eps^2*q^2/(2*(1 + 3*beta)*n*p^2)"))


@suite.claim(
    "corollary-s1.rate", place="Corollary S1", origin="reconstructed", expect="proved", formal=True
)
def state_rate() -> Proposition:
    """Theorem 5's bound on the loss is at most a constant times p³/(nq⁴), which is better by a
    factor p than the corollary's p²/(nq⁴)."""
    return Proposition(
        SEPARATED,
        follows(
            "p/(gap2*eigengap2) <= most_loss",
            GAP,
            EIGENGAP,
            "least_gap > 0",
            "least_eigengap > 0",
            "p/(least_gap*least_eigengap) <= most_loss",
            free="gap2 eigengap2 least_gap least_eigengap most_loss",
        ),
    )

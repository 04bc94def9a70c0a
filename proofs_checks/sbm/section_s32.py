"""Section S.3.2: which exponents give each of the theorems' additional conditions."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    BOUNDED,
    COMPARABLE,
    INIT,
    INSIDE_MODEL,
    SEPARATED,
    check_comparable_implication,
    check_separated_implication,
)
from ratecheck import Result, all_of

ESTIMABLE = "beta*n*(p - q)^4/p -> oo"
CONSISTENT = "beta/lam*beta*n*(p - q)^2/p -> oo"


@suite.claim(
    "section-s3-2.theorem1",
    place="Section S.3.2 (1)",
    latex=r"3b - 2a + 2c < 1 \implies"
    r" \frac{p-q}{p}\,\frac{\beta^2 nI_{t^*}}{\log(1/\beta)} \to \infty",
    given=COMPARABLE,
    expect="proved",
)
def check_theorem1() -> Result:
    """If 3b - 2a + 2c < 1, then ((p-q)/p) β² n I_t*/log(1/β) → ∞."""
    return check_comparable_implication(
        "3*b - 2*a + 2*c < 1", "(p - q)/p*beta^2*n*I_star/lam -> oo"
    )


@suite.claim(
    "section-s3-2.theorem2-bounded",
    place="Section S.3.2 (2)",
    latex=r"3b > a \implies p\log^3(p/q) = O(1)",
    given=[*SEPARATED, BOUNDED, INSIDE_MODEL],
    expect="proved",
)
def check_theorem2_bounded() -> Result:
    """If 3b > a, then p log³(p/q) is bounded."""
    return check_separated_implication(["3*b > a", "a > 0"], "p*L^3 == O(1)")


@suite.claim(
    "section-s3-2.theorem2-density",
    place="Section S.3.2 (2)",
    latex=r"a < 1 \implies \lim \frac{\log(\log(p/q)/p)}{\log n} < 1",
    given=SEPARATED,
    expect="proved",
)
def check_theorem2_density() -> Result:
    """If a < 1, then lim log(log(p/q)/p)/log n < 1."""
    return check_separated_implication("a < 1", "limit(log(L/p)/log(n), n, oo) < 1")


@suite.claim(
    "section-s3-2.theorem2-degree",
    place="Section S.3.2 (2)",
    latex=r"a + c < 1 \implies \lim \frac{\log \beta np}{\log\log(p/q)} > 3",
    given=SEPARATED,
    expect="proved",
)
def check_theorem2_degree() -> Result:
    """If a + c < 1, then lim log(βnp)/log log(p/q) > 3."""
    return check_separated_implication("a + c < 1", "limit(log(beta*n*p)/log(L), n, oo) > 3")


@suite.claim(
    "section-s3-2.theorem3-comparable",
    place="Section S.3.2 (3), (S3.1)",
    latex=r"\beta n(p-q)^4/p \to \infty, \quad"
    r" \gamma_n = o\left(\frac{\beta(p-q)}{\log(1/\beta)}\right)",
    given=[*COMPARABLE, INIT],
    expect="proved",
)
def check_theorem3_comparable() -> Result:
    """4b + c - a < 1 gives βn(p-q)⁴/p → ∞, and 3b + 2c - a < 1 gives (S3.1)."""
    return all_of(
        {
            "βn(p-q)⁴/p → ∞": check_comparable_implication("4*b + c - a < 1", ESTIMABLE),
            "(S3.1)": check_comparable_implication(
                "3*b + 2*c - a < 1", "gamma_n == o(beta/lam*(p - q))"
            ),
        }
    )


@suite.claim(
    "section-s3-2.theorem3-separated",
    place="Section S.3.2 (3), (S3.2)",
    latex=r"\beta n(p-q)^4/p \to \infty, \quad"
    r" \gamma_n = o\left(\frac{\beta q}{\log(1/\beta)}\,\frac{\log\log(p/q)}{\log(p/q)}\right)",
    given=[*SEPARATED, INIT],
    expect="proved",
)
def check_theorem3_separated() -> Result:
    """3a + c < 1 gives βn(p-q)⁴/p → ∞, and b + 2a + 2c < 1 gives (S3.2)."""
    return all_of(
        {
            "βn(p-q)⁴/p → ∞": check_separated_implication("3*a + c < 1", ESTIMABLE),
            "(S3.2)": check_separated_implication(
                "b + 2*a + 2*c < 1", "gamma_n == o(beta/lam*q*log(L)/L)"
            ),
        }
    )


@suite.claim(
    "section-s3-2.theorem4",
    place="Section S.3.2 (4)",
    latex=r"\frac{\beta^2 n(p-q)^2}{p\log(1/\beta)} \to \infty",
    given=COMPARABLE[0],
    expect="proved",
)
def check_theorem4() -> Result:
    """β²n(p-q)²/(p log(1/β)) → ∞ if 2b + 2c - a < 1 when p ≍ q, and if a + 2c < 1 when p ≫ q."""
    return all_of(
        {
            "p ≍ q": check_comparable_implication("2*b + 2*c - a < 1", CONSISTENT),
            "p ≫ q": check_separated_implication("a + 2*c < 1", CONSISTENT),
        }
    )

"""Lemma 8: the spectrum of the mean matrix M, which is p in the community and q elsewhere."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MEAN_MATRIX
from ratecheck import Proposition
from ratecheck.prove import Derivation
from ratecheck.prove.hints import rewrite_term, state_lemma, use_lemma

GROUPS = "c and d are the indicator vectors of the community and the background"
ENTRIES = MEAN_MATRIX.where(
    length="sqrt((x_tilde + z)^2 + y^2)",
    a="(x_tilde + z)/(sqrt(n1)*length)",
    b="y/(sqrt(n2)*length)",
)
VECTORS = "n in integers [2, oo), c, d in reals^n"
ORTHOGONAL = "dot(c, c) == n1 and dot(d, d) == n2 and dot(c, d) == 0"
BLOCK_MATRIX = "{}*outer(c, c) + {}*(outer(c, d) + outer(d, c)) + {}*outer(d, d)".format
MATRIX = ENTRIES.where(
    VECTORS,
    ORTHOGONAL,
    M=BLOCK_MATRIX("p", "q", "q"),
    f="b*sqrt(n2)/sqrt(n1)",
    g="-a*sqrt(n1)/sqrt(n2)",
    U="a*c + b*d",
    V="f*c + g*d",
)
EXAMPLE = {"n": "2", "n1": "1", "n2": "1", "p": "1/2", "q": "1/4", "c": "[1, 0]", "d": "[0, 1]"}
BY_SIZES = (
    rewrite_term("dot(c, c)", "n1"),
    rewrite_term("dot(d, d)", "n2"),
    rewrite_term("dot(c, d)", "0"),
)
INNER_PRODUCT = state_lemma(
    f"{VECTORS}, n1, n2, a, b, f, g, r in reals, {ORTHOGONAL} and r == n1*a*f + n2*b*g",
    "dot(a*c + b*d, f*c + g*d) == r",
    rewrite_term(
        "dot(a*c + b*d, f*c + g*d)", "a*f*dot(c, c) + b*g*dot(d, d) + (a*g + b*f)*dot(c, d)"
    ),
    *BY_SIZES,
    rewrite_term("r", "n1*a*f + n2*b*g"),
)
UNIT_LENGTH = use_lemma(INNER_PRODUCT, a="a", b="b", f="a", g="b", r="1")
DECOMPOSITION = (
    "M == lambda1*outer(U, U) + lambda2*outer(V, V)"
    " and dot(U, U) == dot(V, V) == 1 and dot(U, V) == 0"
    " and x + z == lambda1 > lambda2 == x - z > 0"
)
GAP = "(a - b)^2 == gap2"
BLOCKS = {"p": "s*a^2 + t*f^2", "q": "s*a*b + t*f*g", "r": "s*b^2 + t*g^2"}
RANK_TWO = state_lemma(
    f"{VECTORS}, p, q, r, s, t, a, b, f, g in reals, "
    + " and ".join(f"{name} == {value}" for name, value in BLOCKS.items()),
    f"{BLOCK_MATRIX(*BLOCKS)} == s*outer(U, U) + t*outer(V, V)",
    *(rewrite_term(name, value) for name, value in BLOCKS.items()),
    U="a*c + b*d",
    V="f*c + g*d",
)
SPECTRAL_DECOMPOSITION = Derivation(
    MATRIX,
    DECOMPOSITION,
    use_lemma(RANK_TWO, r="q", s="lambda1", t="lambda2", a="a", b="b", f="f", g="g"),
    UNIT_LENGTH,
    use_lemma(INNER_PRODUCT, a="f", b="g", f="f", g="g", r="1"),
    use_lemma(INNER_PRODUCT, a="a", b="b", f="f", g="g", r="0"),
    example=EXAMPLE,
)


@suite.claim("lemma8.eigenvalues", place="Lemma 8", given=GROUPS, expect="proved", formal=True)
def state_eigenvalues() -> Proposition:
    """The nonzero eigenvalues of the mean matrix are x + z and x - z."""
    return SPECTRAL_DECOMPOSITION


@suite.claim(
    "lemma8.eigenvector",
    place="proof of Lemma 8",
    given=[GROUPS, "the background's entry, which our copy calls U_i2, is read as U_i1"],
    expect="proved",
    formal=True,
)
def state_eigenvector() -> Proposition:
    """The two displayed entries, one for each group, make a unit eigenvector for λ₁."""
    product = f"({BLOCK_MATRIX('p', 'q', 'q')})*(a*c + b*d)"
    on_c, on_d = "(a*dot(c, c) + b*dot(c, d))", "(a*dot(c, d) + b*dot(d, d))"
    image = state_lemma(
        f"{VECTORS}, n1, n2, p, q, a, b, s in reals, {ORTHOGONAL}"
        " and s*a == n1*p*a + n2*q*b and s*b == n1*q*a + n2*q*b",
        f"{product} == s*(a*c + b*d)",
        rewrite_term(product, f"(p*{on_c} + q*{on_d})*c + q*({on_c} + {on_d})*d"),
        *BY_SIZES,
        rewrite_term("s*(a*c + b*d)", "s*a*c + s*b*d"),
        rewrite_term("s*a", "n1*p*a + n2*q*b"),
        rewrite_term("s*b", "n1*q*a + n2*q*b"),
    )
    statement = "M*U == lambda1*U and dot(U, U) == 1"
    return Derivation(
        MATRIX, statement, use_lemma(image, a="a", b="b", s="lambda1"), UNIT_LENGTH, example=EXAMPLE
    )


@suite.claim(
    "lemma8.gap",
    place="Lemma 8, (S6.21)",
    given="i and j are in different groups",
    expect="proved",
    formal=True,
)
def state_gap() -> Proposition:
    """The leading eigenvector's two values differ, and the square of their difference is Δ²."""
    return Proposition(ENTRIES, GAP, "gap2 > 0")

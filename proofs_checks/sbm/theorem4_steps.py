"""The proof of Theorem 4: from the noise's operator norm to the nodes that INIT mislabels."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from ratecheck import Proposition, Setting
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, state_lemma, use_lemma


@suite.claim(
    "theorem4.step-separation",
    place="S.6.1, proof of Theorem 4",
    given=[
        "the two rows differ by p - q in n₁ entries",
        "n₁ ≥ βn, which the parameter space misses by up to 2 nodes",
    ],
    expect="proved",
    formal=True,
)
def state_separation() -> Proposition:
    """Rows of the mean matrix for different groups are at least √(βn)(p - q) apart."""
    sizes = MODEL.where("beta > 0", "n > 0", "n1 >= beta*n")
    return Proposition(sizes, "sqrt(n1*(p - q)^2) >= sqrt(beta*n)*(p - q)")


@suite.claim(
    "theorem4.step-k-means",
    place="(S6.5), (S6.22)",
    given=["the triangle inequality", "‖Ṽ - M̃‖² ≤ (1 + ξ)‖M̃ - M'‖², as M' has two distinct rows"],
    expect="proved",
    formal=True,
)
def state_k_means() -> Proposition:
    """A (1 + ξ)-approximate 2-means fit has at most 2(2 + ξ) times its input's squared error."""
    return Proposition(
        Setting(["fit >= 0", "error >= 0", "xi >= 0"]).where("fit^2 <= (1 + xi)*error^2"),
        "(fit + error)^2 <= 2*fit^2 + 2*error^2 <= 2*(2 + xi)*error^2",
    )


@suite.claim(
    "theorem4.step-low-rank",
    place="(S6.6) to (S6.8)",
    given="the best fit F of rank 2 to A meets both conditions, as F - M has rank at most 4",
    expect="proved",
    formal=True,
)
def state_low_rank() -> Proposition:
    """The fit's squared error is at most 16 times the noise's squared operator norm. The paper's
    constant is 64."""
    matrices = Setting(
        [
            "n in integers [1, oo), A, M, F in matrices(n, n)",
            "norm(A - F, fro) <= norm(A - M, fro)",
            "norm(F - M, nuclear) <= 2*norm(F - M, fro)",
        ],
        {"inner": "trace(transpose(A - M)*(F - M))"},
    )
    d, a, b = (f"norm({x}, fro)" for x in ("F - M", "A - F", "A - M"))
    s, r = "norm(A - M)", "norm(F - M, nuclear)"
    square = state_lemma("a >= 0, b >= a", "a^2 <= b^2")
    product = state_lemma("s >= 0, d in reals, r <= 2*d", "s*r <= 2*s*d")
    total = state_lemma(
        "b, w, u in reals, a <= b and y <= w and z <= y and u == 2*z + a - b", "u <= 2*w"
    )
    quotient = state_lemma("d, s in reals, d^2 <= 2*(2*s*d)", "d^2 <= 16*s^2")
    return Derivation(
        matrices,
        f"{d}^2 <= 16*{s}^2",
        f"{d}^2 == 2*inner + {a}^2 - {b}^2",
        cite_theorem("fro norm sign", n="n", k="n", A="A - F"),
        cite_theorem("operator norm sign", n="n", k="n", A="A - M"),
        cite_theorem("norm duality", m="n", n="n", U="A - M", W="F - M"),
        use_lemma(square, a=a, b=b),
        use_lemma(product, s=s, d=d, r=r),
        use_lemma(
            total, a=f"{a}^2", b=f"{b}^2", u=f"{d}^2", z="inner", y=f"{s}*{r}", w=f"2*{s}*{d}"
        ),
        use_lemma(quotient, d=d, s=s),
    )

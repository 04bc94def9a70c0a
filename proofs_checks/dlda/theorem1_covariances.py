"""How a machine's covariance depends on where it is centred."""

from typing import Any

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import TWO_ROUND
from ratecheck import Proposition, Result, Setting, by_consequence, prove
from ratecheck.prove.hints import cite_theorem, state_lemma, use_lemma
lazy from proofs_checks.dlda_notation.covariances import (
    Sigma_tilde,
    Sigma_two,
    X,
    Y,
    compute_covariance,
    e_1,
    e_1l,
    e_2,
    e_2l,
    r_1,
    r_2,
)
lazy from proofs_checks.dlda_notation.symbols import (
    compute_outer_product,
    make_vectors,
)
lazy from ratecheck.prove import Derivation, average

EFFECT = (
    "Theorem 1 survives. The cross terms that are left out have order √k·γ = √(cγ), which still "
    "vanishes, and they cancel in the mean over machines."
)
EIGHT_ROWS = Setting(
    define={
        "error": "(a + b)/2",
        "tilde": "((a - 1)^2 + (a + 1)^2 + 2)/4",
        "two": "((a - 1 - error)^2 + (a + 1 - error)^2 + 2)/4",
    }
)


def refute_on_eight_rows(statement: str) -> Result:
    """On the first machine Σ̃ = 11/2 and Σ̂_two = 3, while Σ r_j e_j² = 1/2."""
    return by_consequence(
        "take p = 1, k = 2 and true means 0, with class 1 at a ± 1 on the first machine and b ± 1 "
        "on the second, and class 2 at ±1 on both, so that e₁ = (a + b)/2 and e₂ = 0",
        EIGHT_ROWS.refute(statement, a=3, b=-1),
    )


@suite.claim(
    "theorem1.recentring",
    place="S3, before (S3.4)",
    latex=r"\hat\Sigma_{two}^{(l)} = \tilde\Sigma^{(l)} - \sum_j r_j e_j e_j^\top",
    given=[TWO_ROUND, "k > 1"],
    origin="reconstructed",
    expect="refuted",
    correction="theorem1.recentring-corrected",
    effect=EFFECT,
)
def check_recentring() -> Result:
    """Centring a machine's rows at the global means, not the true ones, subtracts Σ r_j e_j e_j'
    from their covariance."""
    return refute_on_eight_rows("two == tilde - error^2/2")


def compute_change(e: Any, e_l: Any) -> Any:
    return e * e.T - e * e_l.T - e_l * e.T


@suite.claim(
    "theorem1.recentring-corrected",
    place="S3, before (S3.4)",
    latex=r"\hat\Sigma_{two}^{(l)} = \tilde\Sigma^{(l)}"
    r" + \sum_j r_j (e_j e_j^\top - e_j e_{jl}^\top - e_{jl} e_j^\top)",
    origin="corrected",
    expect="proved",
)
def check_recentring_corrected() -> Result:
    """The change also holds the products of the global with the local errors."""
    corrected = Sigma_tilde + r_1 * compute_change(e_1, e_1l) + r_2 * compute_change(e_2, e_2l)
    return prove.matrix_identity(Sigma_two, corrected, indexed=[X, Y])


@suite.claim(
    "theorem1.recentring-on-average",
    place="S3, before (S3.4)",
    latex=r"k^{-1}\sum_l (e_j e_j^\top - e_j e_{jl}^\top - e_{jl} e_j^\top) = -e_j e_j^\top",
    given="equal machines, so that e_j is the mean of the e_jl",
    origin="extension",
    expect="proved",
)
def check_recentring_on_average() -> Result:
    """The printed change is right for the mean over machines, and so for k = 1."""
    [local] = make_vectors("e_jl")
    e = average(local)
    return prove.matrix_identity(
        average(compute_change(e, local)), -compute_outer_product(e), indexed=[local]
    )


@suite.claim(
    "theorem1.recentring-bound",
    place="S3, (S3.4)",
    latex=r"\|\tilde\Sigma^{(l)} - \hat\Sigma_{two}^{(l)}\| \le \sum_j r_j \|e_j\|^2",
    given=[TWO_ROUND, "k > 1"],
    origin="reconstructed",
    expect="refuted",
    correction="theorem1.recentring-corrected",
    effect=f"{EFFECT} The repaired bound is dlda.theorem1.recentring-bound-corrected.",
)
def check_recentring_bound() -> Result:
    """Centring at the global means moves a machine's covariance by at most Σ r_j‖e_j‖²."""
    return refute_on_eight_rows("abs(tilde - two) <= error^2/2")


@suite.claim(
    "theorem1.recentring-bound-corrected",
    place="S3, (S3.4)",
    given="the matrix is the change that dlda.theorem1.recentring-corrected gives",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_recentring_bound_corrected() -> Proposition:
    """The bound holds once 2‖e_j‖‖e_jl‖ is added for each class."""
    define = {
        "change(x, y)": "outer(x, x) - outer(x, y) - outer(y, x)",
        "bound(x, y)": "norm(x)*(norm(x) + 2*norm(y))",
    }
    one_class = state_lemma(
        "p in integers [1, oo), x, y in reals^p",
        "norm(change(x, y)) <= bound(x, y)",
        use_lemma(
            state_lemma(
                "p in integers [1, oo), A, B, C in matrices(p, p)",
                "norm(A - B - C) <= norm(A) + norm(B) + norm(C)",
            ),
            A="outer(x, x)",
            B="outer(x, y)",
            C="outer(y, x)",
        ),
        *(
            cite_theorem("operator norm of rank one", m="p", n="p", A=u, B=v)
            for u, v in ("xx", "xy", "yx")
        ),
        **define,
    )
    mixture = state_lemma(
        "p in integers [1, oo), A, B in matrices(p, p), 0 <= r <= 1, a >= norm(A), b >= norm(B)",
        "norm(r*A + (1 - r)*B) <= r*a + (1 - r)*b",
        cite_theorem("operator norm triangle inequality", n="p", k="p", A="r*A", B="(1 - r)*B"),
        cite_theorem("operator norm homogeneity", n="p", k="p", A="A", c="r"),
        cite_theorem("operator norm homogeneity", n="p", k="p", A="B", c="1 - r"),
    )
    first, second = "(e1, e1_l)", "(e2, e2_l)"
    return Derivation(
        Setting("p in integers [1, oo), e1, e2, e1_l, e2_l in reals^p, 0 <= r <= 1", define),
        f"norm(r*change{first} + (1 - r)*change{second}) <= r*bound{first} + (1 - r)*bound{second}",
        use_lemma(one_class, x="e1", y="e1_l"),
        use_lemma(one_class, x="e2", y="e2_l"),
        use_lemma(
            mixture, A=f"change{first}", B=f"change{second}", a=f"bound{first}", b=f"bound{second}"
        ),
    )


@suite.claim(
    "theorem2.local-centring",
    place="S4, before (S4.4)",
    latex=r"\hat\Sigma^{(l)} = \tilde\Sigma^{(l)} - \sum_j r_j e_{jl} e_{jl}^\top",
    given="the machine's own fraction of class j is r_j, as the next line of the proof assumes",
    expect="proved",
)
def check_local_centring() -> Result:
    """Centring a machine's rows at their own means subtracts Σ r_j e_jl e_jl'."""
    Sigma_hat = compute_covariance(average(X), average(Y))
    printed = Sigma_tilde - r_1 * compute_outer_product(e_1l) - r_2 * compute_outer_product(e_2l)
    return prove.matrix_identity(Sigma_hat, printed, indexed=[X, Y])

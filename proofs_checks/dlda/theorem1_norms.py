"""Three general facts about norms that the proof of Theorem 1 states. Each error is harmless."""

from proofs_checks.dlda import suite
from ratecheck import Result, by_consequence, check, prove
lazy from proofs_checks.dlda_notation.symbols import (
    Sigma,
    Theta_tilde,
    check_identity,
    make_matrices,
    make_vectors,
)


@suite.claim(
    "theorem1.nuclear-norm",
    place="S3, part (1)",
    latex=r"\|\Sigma\tilde\Theta uu^\top\|_* = u^\top\tilde\Theta\Sigma u",
    given="u is a unit vector",
    expect="refuted",
    correction="theorem1.nuclear-norm-corrected",
    effect="Harmless. The right side is the trace. The norm is at most ‖Σ‖‖Θ̃‖, so still bounded.",
)
def check_nuclear_norm() -> Result:
    """The nuclear norm of Bₙ = ΣΘ̃uu' is u'Θ̃Σu."""
    return by_consequence(
        "at Σ = I, Θ̃ = [[1, x], [x, 1]] and u = (1, 0), Bₙ has the one singular value √(1 + x²), "
        "which must then equal 1",
        check("sqrt(1 + x^2) == 1", "x in (0, 1)"),
    )


@suite.claim(
    "theorem1.nuclear-norm-corrected",
    place="S3, part (1)",
    latex=r"B_n^\top B_n = \|\Sigma\tilde\Theta u\|^2 uu^\top",
    given="u is a unit vector",
    origin="corrected",
    expect="proved",
)
def check_nuclear_norm_corrected() -> Result:
    """Bₙ = ΣΘ̃uu' has the one singular value ‖ΣΘ̃u‖, which is therefore its nuclear norm. To bound
    it takes only the operator norm of Σ."""
    [u] = make_vectors("u")
    image = Sigma * Theta_tilde * u
    B = image * u.T
    return check_identity(B.T * B, u * (image.T * image) * u.T)


@suite.claim(
    "theorem1.covariance-norm",
    place="S3, part (1)",
    latex=r"\|\Sigma\|_* < c_5",
    given="the eigenvalues of Σ exceed c₁ > 0, and p → ∞",
    origin="uncertain",
    expect="refuted",
    correction="theorem1.nuclear-norm-corrected",
    effect="Harmless, and probably one wrong subscript, in the paper or in our copy of it: the "
    "operator norm is bounded, and it is all that the proof needs.",
)
def check_covariance_norm() -> Result:
    """The nuclear norm of Σ is bounded by a constant."""
    return by_consequence(
        "the nuclear norm is tr Σ ≥ c₁p, so c₁p must be bounded",
        check("c_1*p == O(1)", "c_1 > 0", as_="p -> oo"),
    )


@suite.claim(
    "theorem1.cauchy-schwarz",
    place="S3, after (S3.10)",
    latex=r"(x^\top Ay)^2 \le (x^\top Ax)(y^\top Ay)",
    given="A is any symmetric matrix",
    expect="refuted",
    correction="theorem1.cauchy-schwarz-corrected",
    effect="Harmless. The proof uses only the outer bound ‖x‖‖A‖‖y‖, which holds for every A, and "
    "only for Θ̄, which is positive definite.",
)
def check_cauchy_schwarz() -> Result:
    """The Cauchy-Schwarz inequality holds in the form of any symmetric matrix."""
    return by_consequence(
        "for A = [[a, b], [b, a]] and the two unit vectors it reads b² ≤ a²",
        check("b^2 <= a^2", ["a in [1, 2]", "b in [1, 2]"]),
    )


@suite.claim(
    "theorem1.cauchy-schwarz-corrected",
    place="S3, after (S3.10)",
    latex=r"(y^\top Ay)[(x^\top Ax)(y^\top Ay) - (x^\top Ay)^2] = \|Rz\|^2,"
    r"\quad z = (y^\top Ay)x - (x^\top Ay)y",
    given="A = R'R is positive semidefinite",
    origin="corrected",
    expect="proved",
)
def check_cauchy_schwarz_corrected() -> Result:
    """For a semidefinite A the inequality holds: its slack, times y'Ay, is a squared length."""
    [R], (x, y) = make_matrices("R"), make_vectors("x y")
    xx, xy, yy = (u.T * R.T * R * v for u, v in [(x, x), (x, y), (y, y)])
    z = x * yy - y * xy
    return prove.matrix_identity(yy * (xx * yy - xy * xy), z.T * R.T * R * z)

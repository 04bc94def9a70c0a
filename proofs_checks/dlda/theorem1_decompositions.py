"""The decompositions of the two-round rule's margin and variance."""

from proofs_checks.dlda import suite
from ratecheck import Result, prove
lazy from proofs_checks.dlda_notation.symbols import (
    Delta_01,
    Delta_02,
    Sigma,
    Theta_bar,
    check_identity,
    hat_a,
    hat_d,
    make_matrices,
    mu_a,
    mu_d,
)
lazy from proofs_checks.dlda_notation.two_round import (
    Delta_1,
    Delta_2,
    Delta_3,
    Delta_4,
    Delta_5,
    Delta_6,
    margin,
)

MARGIN = r"(\hat\mu_a - \mu_2)^\top\bar\Theta\hat\mu_d"
SPLIT = MARGIN + r" = \Delta_{0,1} + \Delta_1/2 + \Delta_2/2 + \Delta_3"


@suite.claim(
    "theorem1.margin",
    place="S3, (S3.2)",
    latex=MARGIN + r" = \mu_d^\top\bar\Theta\mu_d/2 + \mu_d^\top\bar\Theta(\hat\mu_d - \mu_d)/2"
    r" + (\hat\mu_a - \mu_a)^\top\bar\Theta\hat\mu_d",
    expect="proved",
)
def check_margin() -> Result:
    """The margin is a main term plus one term for the error of each estimated mean."""
    main = mu_d.T * Theta_bar * mu_d / 2
    return check_identity(margin, main + Delta_2 / 2 + (hat_a - mu_a).T * Theta_bar * hat_d)


@suite.claim(
    "theorem1.margin-split",
    place="S3, after (S3.2)",
    latex=SPLIT,
    expect="refuted",
    correction="theorem1.margin-split-corrected",
    effect="Harmless. The term that is left out is O_p(γ), smaller than Δ₂ and Δ₃.",
)
def check_margin_split() -> Result:
    """The margin is Δ₀₁ + Δ₁/2 + Δ₂/2 + Δ₃, where Δ₃ = (μ̂ₐ − μₐ)'Θ̄μ_d."""
    return check_identity(margin, Delta_01 + Delta_1 / 2 + Delta_2 / 2 + Delta_3)


@suite.claim(
    "theorem1.margin-split-corrected",
    place="S3, after (S3.2)",
    latex=SPLIT + r" + (\hat\mu_a - \mu_a)^\top\bar\Theta(\hat\mu_d - \mu_d)",
    origin="corrected",
    expect="proved",
)
def check_margin_split_corrected() -> Result:
    """The split holds once the product of the two errors is added."""
    product = (hat_a - mu_a).T * Theta_bar * (hat_d - mu_d)
    return check_identity(margin, Delta_01 + Delta_1 / 2 + Delta_2 / 2 + Delta_3 + product)


@suite.claim(
    "theorem1.variance",
    place="S3, (S3.3)",
    latex=r"\hat\mu_d^\top\bar\Theta\Sigma\bar\Theta\hat\mu_d"
    r" = \Delta_{0,2} + 2\Delta_4 + \Delta_5 + \Delta_6",
    expect="proved",
)
def check_variance() -> Result:
    """The variance of the two-round score is Δ₀₂ + 2Δ₄ + Δ₅ + Δ₆."""
    return check_identity(
        hat_d.T * Theta_bar * Sigma * Theta_bar * hat_d, Delta_02 + 2 * Delta_4 + Delta_5 + Delta_6
    )


@suite.claim(
    "theorem1.resolvent",
    place="S3, before (S3.7); S4, before (S4.5)",
    latex=r"B^{-1} - A^{-1} = A^{-1}(A - B)B^{-1}",
    given="A and B are invertible",
    expect="proved",
)
def check_resolvent() -> Result:
    """The difference of two inverses factors through the difference of the matrices."""
    A, B = make_matrices("A B")
    return prove.matrix_identity(B.inv() - A.inv(), A.inv() * (A - B) * B.inv())

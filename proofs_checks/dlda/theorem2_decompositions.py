"""The decompositions of the one-shot rule's margin and variance."""

from proofs_checks.dlda import suite
from ratecheck import Proposition, Result, Setting
lazy from proofs_checks.dlda_notation.one_shot import (
    Delta_1,
    Delta_4,
    Delta_5,
    Delta_7,
    Delta_8,
    margin,
)
lazy from proofs_checks.dlda_notation.symbols import (
    Delta_01,
    Delta_02,
    Sigma,
    Theta_l,
    check_identity,
    hat_al,
    hat_dl,
    mu_a,
    mu_d,
)
lazy from ratecheck.prove import Derivation, average

SPLIT = (
    r"k^{-1}\sum_l (\hat\mu_a^{(l)} - \mu_2)^\top\hat\Theta^{(l)}\hat\mu_d^{(l)}"
    r" = \Delta_{0,1} + \Delta_1^{(2)}/2 + \Delta_7"
)
PRODUCT = r"(\hat\mu_a^{(l)} - \mu_a)^\top\hat\Theta^{(l)}(\hat\mu_d^{(l)} - \mu_d)"


@suite.claim(
    "theorem2.margin-split",
    place="S4, (S4.2)",
    latex=SPLIT,
    expect="refuted",
    correction="theorem2.margin-split-corrected",
    effect="Theorem 2 survives, since the term that is left out is O_p(kγ). When kγ → c > 0 and "
    "the priors differ, that term is of leading order.",
)
def check_margin_split() -> Result:
    """The one-shot margin is Δ₀₁ + Δ₁/2 + Δ₇."""
    return check_identity(margin, Delta_01 + Delta_1 / 2 + Delta_7)


@suite.claim(
    "theorem2.margin-split-corrected",
    place="S4, (S4.2)",
    latex=SPLIT + r" + k^{-1}\sum_l " + PRODUCT,
    origin="corrected",
    expect="proved",
)
def check_margin_split_corrected() -> Result:
    """The split holds once the mean product of each machine's two errors is added."""
    product = average((hat_al - mu_a).T * Theta_l * (hat_dl - mu_d))
    return check_identity(margin, Delta_01 + Delta_1 / 2 + Delta_7 + product)


@suite.claim(
    "theorem2.omitted-term",
    place="S4, (S4.2)",
    given="a machine's class means are X and Y, shifted to one μ, and Θ̂ = mW⁻¹ is independent; "
    "the term is (X + Y − 2μ)'Θ̂(X − Y)/2, whose cross products cancel",
    origin="extension",
    expect="proved",
    formal=True,
)
def state_omitted_term() -> Proposition:
    """The omitted term has this exact mean, which tends to c·sinh(L)/(1 − c)."""
    machine = Setting(
        [
            "p in integers [1, oo), m in integers [p + 4, oo), 0 < n1 < m, Sigma in pd(p)",
            "mu in reals^p, W ~ Wishart(m - 2, Sigma)",
            "X ~ Normal(mu, Sigma/n1), Y ~ Normal(mu, Sigma/(m - n1))",
        ],
        {"form(x)": "dot(x - mu, E[inv(W)]*(x - mu))"},
    )
    return Derivation(
        machine,
        "m*(E[form(X)] - E[form(Y)])/2 == p/2*(1/n1 - 1/(m - n1))*m/(m - p - 3)",
    )


@suite.claim(
    "theorem2.variance",
    place="S4, (S4.3)",
    latex=r"w^\top\Sigma w = \Delta_{0,2} + 2\Delta_4^{(2)} + \Delta_5^{(2)} + \Delta_8,"
    r"\quad w = k^{-1}\sum_l\hat\Theta^{(l)}\hat\mu_d^{(l)}",
    expect="proved",
)
def check_variance() -> Result:
    """The variance of the one-shot score is Δ₀₂ + 2Δ₄ + Δ₅ + Δ₈."""
    w = average(Theta_l * hat_dl)
    return check_identity(w.T * Sigma * w, Delta_02 + 2 * Delta_4 + Delta_5 + Delta_8)

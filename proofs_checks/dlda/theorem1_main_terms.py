"""The main terms Δ₀₁ and Δ₀₂. Their limits are right, and the second needs k → ∞."""

from typing import Any

import numpy as np
lazy import sympy

from proofs_checks.dlda import suite
from proofs_checks.dlda._formulas import compute_inflation
from proofs_checks.dlda._simulation import THEOREM_1, Rng, get_regime_count, make_percent_strategy
from ratecheck import (
    Plot,
    Proposition,
    Result,
    Series,
    Setting,
    dlda,
    montecarlo,
)


def draw_whitened_direction(rng: Rng, *, p: int, m: int, k: int) -> Any:
    """Θ̃u at Σ = I, for the first unit vector u. Then 2Δ₀₁/δ² is its first entry and Δ₀₂/δ² its
    squared length, whatever Σ is."""
    # The first column of an inverse Wishart matrix, by the formula for a partitioned inverse.
    columns = rng.standard_normal((k, p)) / np.sqrt(rng.chisquare(m - p + 2, (k, 1)))
    columns[:, 0] = 1
    return (m / rng.chisquare(m - p + 1, k)) @ columns / k


def check_unit_limit(ratio: Any) -> Result:
    """Check ratio(Θ̃u, c) → 1 with k = p = cm, over values of c."""

    def check_case(c: float) -> Result:
        def draw_statistic(rng: Rng, p: int) -> Any:
            return ratio((1 - c) * draw_whitened_direction(rng, p=p, m=round(p / c), k=p))

        return montecarlo.converges_in_probability(
            draw_statistic, 1, sizes=[10, 40, 200], max_size=200, tolerance=0.06
        )

    return montecarlo.across(make_percent_strategy(20, 60), check_case, regimes=get_regime_count())


@suite.claim(
    "theorem1.delta01",
    place="S3, part (1)",
    given="d = m − p, and machine l has μ_d'Σ̃_l⁻¹μ_d = δ²m/X_l, so 2(1 − kγ)Δ₀₁/δ² is dS/k",
    expect="proved",
    formal=True,
)
def state_delta01() -> Proposition:
    """The main term of the margin is δ²/2, inflated by 1/(1 − kγ): the ratio tends to 1 in
    mean square as m − p → ∞, whatever k is."""
    machines = Setting(
        "k in integers [1, oo), d >= 5, X[1..k] ~ ChiSquared(d + 1)", {"S": "sum(1/X[l], l, 1, k)"}
    )
    return Proposition(machines, "(d/k*E[S] - 1)^2 + (d/k)^2*Var[S] <= 12/d")


@suite.claim(
    "theorem1.delta02",
    place="S3, part (1)",
    latex=r"\Delta_{0,2} = \mu_d^\top\tilde\Theta\Sigma\tilde\Theta\mu_d"
    r" \sim \delta^2/(1 - k\gamma)^2",
    given=THEOREM_1,
)
def check_delta02() -> Result:
    """The main term of the variance is δ², inflated by 1/(1 − kγ)²."""
    return check_unit_limit(lambda scaled: scaled @ scaled)


@suite.claim(
    "theorem1.delta02-argument",
    place="S3, part (1)",
    latex=r"\operatorname{tr}[(\tilde\Theta - \Theta/(1 - c))\Sigma\tilde\Theta uu^\top]"
    r" \to \frac{c}{k(1 - c)^3}",
    given="Σ = I, u is a unit vector, k = 2 and c = 1/2, which is outside the paper's γ → 0",
    origin="extension",
    effect="The paper's display is true: γ → 0 forces k → ∞ when c > 0, so this limit is 0. Its "
    "argument applies Definition 1 to a test matrix that contains Θ̃, and should mention k → ∞.",
)
def check_delta02_argument() -> Result:
    """For a fixed number of machines, the trace that the argument for Δ₀₂ discards tends to
    c/(k(1 − c)³), which is 2 here."""

    def draw_trace(rng: Rng, p: int) -> Any:
        direction = draw_whitened_direction(rng, p=p, m=2 * p, k=2)
        return direction @ direction - 2 * direction[0]

    return montecarlo.converges_in_probability(
        draw_trace, 2, sizes=[100, 1000, 10_000], max_size=10_000, tolerance=0.5
    )


def compute_exact_mean(p: Any, m: Any, k: Any) -> Any:
    """E Δ₀₂/δ², for m > p + 3."""
    return (m / (m - p - 1)) ** 2 * (1 + (compute_inflation(m, p) - 1) / k)


@suite.claim(
    "theorem1.delta02-mean",
    place="S3, part (1)",
    given="Θ̃ is the mean of k independent copies of mW⁻¹, so EΔ₀₂ has k(k − 1) cross terms and "
    "k squares; δ² is μ'Σ⁻¹μ",
    origin="extension",
    expect="proved",
    formal=True,
)
def state_delta02_mean() -> Proposition:
    """Δ₀₂ has this exact mean."""
    machine = Setting(
        "m, p, k in integers [1, oo), Sigma in pd(p), mu in reals^p, W ~ Wishart(m, Sigma), "
        "m >= p + 4",
        {
            "cross": "dot(mu, E[inv(W)]*Sigma*E[inv(W)]*mu)",
            "square": "E[dot(mu, inv(W)*Sigma*inv(W)*mu)]",
            "exact": compute_exact_mean(*sympy.symbols("p m k")),
        },
    )
    return Proposition(machine, "m^2*((k - 1)*cross + square)/k == exact*dot(mu, inv(Sigma)*mu)")


@suite.claim(
    "theorem1.delta02-limit", place="S3, part (1)", origin="extension", expect="proved", formal=True
)
def state_delta02_limit() -> Proposition:
    """At p = cm, EΔ₀₂/δ² has this limit, which is the printed one only as k → ∞ or c → 0."""
    names = {"exact": compute_exact_mean(*sympy.symbols("p m k")), "p": "c*m"}
    return Proposition(
        Setting("c in (0, 1), k >= 1", names),
        "limit(exact, m, oo) == (1 + c/(k*(1 - c)))/(1 - c)^2",
    )


@suite.claim(
    "theorem1.delta02-simulated",
    place="S3, part (1)",
    latex=r"E\Delta_{0,2} = \delta^2 a^2\left(1 + \frac{g - 1}{k}\right),"
    r"\quad a = \frac{m}{m - p - 1},"
    r"\quad g = \frac{(m - 1)(m - p - 1)}{(m - p)(m - p - 3)}",
    given="p = 4, m = 24 and k = 2",
    origin="extension",
)
def check_delta02_sample_mean() -> Result:
    """The matrices that `sample_wishart` draws give Δ₀₂ its exact mean."""
    p, m, k = 4, 24, 2

    def draw_statistic(rng: Rng, size: int) -> Any:
        inverses = m * np.linalg.inv(dlda.sample_wishart([m] * k, p, replicates=size, rng=rng))
        return (inverses.mean(axis=1)[:, 0] ** 2).sum(axis=1)

    result = montecarlo.mean(draw_statistic, equals=compute_exact_mean(p, m, k), tolerance=0.1)
    machines, rng = [1, 2, 5, 10, 20, 50], montecarlo.stream("plot")
    drawn = [np.sum(draw_whitened_direction(rng, p=5000, m=10_000, k=k) ** 2) for k in machines]
    curves = [
        Series(
            "exact mean", machines, compute_exact_mean(5000, 10_000, np.array(machines)).tolist()
        ),
        Series("one sample", machines, drawn, style="points"),
        Series("printed limit", machines, [4] * len(machines), style="dashed"),
    ]
    return result.showing(Plot("p = 5,000 and m = 10,000", "k", "Δ₀₂/δ²", curves, log_x=True))

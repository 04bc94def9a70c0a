"""Lemma 2: the error of an inverse sample covariance. It fails in two independent ways."""

import math
from typing import Any

import numpy as np
lazy from hypothesis import strategies as st
lazy from scipy import special

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import Rng, get_regime_count, make_percent_strategy
from proofs_checks.dlda._terms import compute_operator_norm
from ratecheck import Plot, Result, Series, by_consequence, by_effort, check, dlda, montecarlo

GIVEN = "Sₙ is the covariance of n > p independent N_p(μ, Σ) vectors about μ, and γ = p/n"
PRINTED = (
    r"P\left(\|S_n^{-1} - \Theta\| > \|\Theta\|(2\sqrt\gamma + \tau)\right) \le c_3 e^{-n\tau^2}"
)
EFFECT = (
    "Proposition 1 and both theorems survive. They use the lemma only for summable tails as "
    "p/m → 0 and for the order in (S3.6), and the corrected bound gives both."
)


def draw_errors(rng: Rng, n: int, Sigma: Any, size: int) -> Any:
    """‖Sₙ⁻¹ − Θ‖/‖Θ‖ in each of `size` samples."""
    root, Theta = np.linalg.cholesky(Sigma), np.linalg.inv(Sigma)
    S = root @ dlda.sample_wishart(n, len(Sigma), replicates=size, rng=rng) @ root.T / n
    return compute_operator_norm(np.linalg.inv(S) - Theta) / compute_operator_norm(Theta)


@suite.claim(
    "lemma2.size",
    place="S1, Lemma 2",
    latex=PRINTED,
    given=[GIVEN, "0 < τ ≤ 1"],
    expect="refuted",
    correction="lemma2.corrected",
    effect=EFFECT,
)
def check_size() -> Result:
    """‖Sₙ⁻¹ − Θ‖ ≤ ‖Θ‖(2√γ + τ), but for a probability that vanishes as n grows."""
    loads = np.linspace(0.01, 0.5, 50)
    simulated = loads[4::9]
    rng = montecarlo.stream("plot")
    drawn = [draw_errors(rng, round(100 / x), np.eye(100), 1).item() for x in simulated]
    curves = [
        Series(
            "the printed bound at τ = 1",
            loads.tolist(),
            (2 * loads**0.5 + 1).tolist(),
            style="dashed",
        ),
        Series("(1 − √γ)⁻² − 1", loads.tolist(), ((1 - loads**0.5) ** -2 - 1).tolist()),
        Series("one sample, p = 100", simulated.tolist(), drawn, style="points"),
    ]
    return by_consequence(
        "at Σ = I the first entry of Sₙ⁻¹ is n/χ²(n − p + 1), which tends to 1/(1 − γ) at a fixed "
        "γ, so the lemma needs 1/(1 − γ) − 1 ≤ 2√γ + 1",
        check("1/(1 - gamma) - 1 <= 2*sqrt(gamma) + 1", "gamma in (0, 1)"),
    ).showing(Plot("The error outgrows its bound", "γ", "‖Sₙ⁻¹ − I‖", curves))


@suite.claim(
    "lemma2.exponent",
    place="S1, Lemma 2",
    latex=PRINTED,
    given=[GIVEN, "0 < τ ≤ 1"],
    expect="refuted",
    correction="lemma2.corrected",
    effect=EFFECT,
)
def check_exponent() -> Result:
    """For some constant c₃, the bound fails with probability at most c₃·exp(−nτ²)."""
    n = np.arange(4, 201, 4)
    exact = special.chdtr(n, n / (2 + 2 / n**0.5))
    curves = [
        Series("exact", n.tolist(), exact.tolist()),
        Series("exp(−n)", n.tolist(), np.exp(-n).tolist(), style="dashed"),
    ]
    # For n = 2a, P(χ²ₙ < ns) = P(Poisson(as) ≥ a) ≥ exp(−as)(as)ᵃ/a!, and a! ≤ aᵃ.
    return by_consequence(
        "at p = τ = 1 the bound fails when χ²ₙ/n < s = 1/(2 + 2/√n), which for even n has "
        "probability at least (s·exp(−s))^(n/2), so the lemma needs that to be O(exp(−n))",
        check("(s*exp(-s))^(n/2) == O(exp(-n))", define={"s": "1/(2 + 2/sqrt(n))"}),
    ).showing(Plot("Failure at p = τ = 1", "n", "probability", curves, log_y=True))


@suite.claim(
    "lemma2.corrected",
    place="S1, Lemma 2",
    latex=r"P\left(\|S_n^{-1} - \Theta\| > \|\Theta\|[(1 - \sqrt\gamma - t)^{-2} - 1]\right)"
    r"\le 2e^{-nt^2/2}",
    given=[GIVEN, "0 < t < 1 − √γ"],
    origin="corrected",
)
def check_corrected_bound() -> Result:
    """‖Sₙ⁻¹ − Θ‖ ≤ ‖Θ‖[(1 − √γ − t)⁻² − 1] but for probability 2·exp(−nt²/2). This is the
    Davidson-Szarek bound on the singular values of a Gaussian matrix."""

    def check_case(sample: dict[str, Any]) -> Result:
        n, p, chance = sample["n"], sample["p"], sample["chance"]
        Sigma = dlda.random_covariance(p, condition=sample["condition"], rng=montecarlo.stream("Σ"))
        t = math.sqrt(2 * math.log(2 / chance) / n)
        bound = (1 - math.sqrt(p / n) - t) ** -2 - 1
        return montecarlo.probability(
            lambda rng, size: draw_errors(rng, n, Sigma, size) > bound,
            at_most=chance,
            tolerance=0.01,
        )

    samples = {
        "n": st.integers(50, 5000),
        "p": st.integers(1, 12),
        "condition": st.integers(1, 4),
        "chance": make_percent_strategy(5, 90),
    }
    return montecarlo.across(
        st.fixed_dictionaries(samples), check_case, regimes=2 * get_regime_count()
    )


@suite.claim(
    "lemma2.true-size",
    place="S1, Lemma 2",
    latex=r"\|S_n^{-1} - I\| \to_p (1 - \sqrt\gamma)^{-2} - 1",
    given=[GIVEN, "Σ = I and γ = 1/4"],
    origin="extension",
)
def check_true_size() -> Result:
    """The corrected bound is sharp: at γ = 1/4 the error tends to 3, where the printed bound is at
    most 2."""
    largest, tolerance = by_effort(quick=(240, 0.9), standard=(640, 0.6), deep=(3200, 0.2))

    def draw_error(rng: Rng, n: int) -> Any:
        S = dlda.sample_wishart(n, n // 4, rng=rng)[0] / n
        return np.abs(1 / np.linalg.eigvalsh(S) - 1).max()

    return montecarlo.converges_in_probability(
        draw_error,
        (1 - math.sqrt(1 / 4)) ** -2 - 1,
        sizes=[20, 60, largest],
        max_size=largest,
        tolerance=tolerance,
    )

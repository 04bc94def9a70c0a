"""Theorem 1: the relative efficiency of the two-round rule, against simulated accuracy.

With F(T) = π₁Φ(δ/2 − T/δ) + π₂Φ(δ/2 + T/δ) and L = log(π₂/π₁), A_cen = F(L) and
A_two = F((1 − c)L).
"""

from typing import Any

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import (
    CONDITIONS,
    THEOREM_1,
    Limit,
    Rng,
    check_convergence,
    check_efficiency_limit,
    compute_class_accuracies,
    compute_log_odds,
    draw_accuracies,
    draw_class_accuracies,
    get_regime_count,
    make_limit_strategy,
    plot_convergence,
)
from ratecheck import Result, by_effort, dlda, montecarlo


@suite.claim(
    "theorem1.efficiency",
    place="Theorem 1",
    latex=r"\hat A_{two}/\hat A_{cen} \to_p A_{two}/A_{cen}",
    given=[*THEOREM_1, "A_two/A_cen ≤ 0.992, so that the centralized rule fails the check"],
    origin="reconstructed",
)
def check_efficiency() -> Result:
    """The two-round rule's accuracy, over the centralized rule's, tends to A_two/A_cen."""

    def check_limit(limit: Limit) -> Result:
        return check_efficiency_limit(
            dlda.relative_efficiency("two-round", **limit), "two-round", limit
        )

    plot = plot_convergence("two-round", {"c": 0.5, "prior": 0.2, "delta": 2})
    limits = make_limit_strategy(c=(10, 70)).filter(
        lambda limit: dlda.relative_efficiency("two-round", **limit) <= 0.992
    )
    return montecarlo.across(limits, check_limit, regimes=2 * get_regime_count()).showing(plot)


@suite.claim(
    "theorem1.class-accuracies",
    place="S3, (S3.13) and (S3.14)",
    latex=r"\text{accuracy on each class} \to_p \Phi(\delta/2 \pm (1 - c)L/\delta)",
    given=THEOREM_1,
)
def check_class_accuracies() -> Result:
    """The two-round rule's accuracy on each class tends to that of a threshold shrunk by 1 − c."""

    def check_limit(limit: Limit) -> Result:
        c, L, delta = limit["c"], compute_log_odds(limit["prior"]), limit["delta"]
        values = compute_class_accuracies(delta, (1 - c) * L / delta)
        return check_convergence(
            lambda rng, r: draw_class_accuracies("two-round", r, rng), limit, values, within=2
        )

    return montecarlo.across(make_limit_strategy(), check_limit, regimes=get_regime_count())


@suite.claim(
    "theorem1.centralized",
    place="S3, part (3)",
    latex=r"\hat A_{cen} \to_p A_{cen}",
    given=[CONDITIONS[0], "γ = p/n → 0"],
)
def check_centralized_accuracy() -> Result:
    """The centralized rule's accuracy tends to A_cen, the accuracy of the Bayes rule."""

    def check_limit(limit: Limit) -> Result:
        return check_convergence(
            lambda rng, regime: {"accuracy": draw_accuracies("centralized", regime, rng)},
            limit,
            {"accuracy": dlda.limit_accuracy("centralized", **limit)},
            within=0.6,
        )

    return montecarlo.across(make_limit_strategy(), check_limit, regimes=2 * get_regime_count())


@suite.claim(
    "theorem1.small-machines",
    place="Theorem 1",
    latex=r"\hat A_{two} \to_p F((1 - (p + 1)/m)L)",
    given=[*CONDITIONS[:2], "p and m are fixed, and k → ∞"],
    origin="extension",
)
def check_small_machines() -> Result:
    """Theorem 1 needs m → ∞. On machines of a fixed size, (p + 1)/m replaces c = p/m."""
    p, m = 1, 10
    model: Limit = {"prior": 0.2, "delta": 1.5}

    def draw_accuracy(rng: Rng, n: int, size: int) -> Any:
        return dlda.simulate_accuracy(
            "two-round", n=n, p=p, k=n // m, **model, correct_bias=False, replicates=size, rng=rng
        )

    limit = dlda.limit_accuracy("two-round", c=(p + 1) / m, **model)
    distance_to_printed = dlda.limit_accuracy("two-round", c=p / m, **model) - limit
    largest = by_effort(quick=30_000, standard=30_000, deep=300_000)
    return montecarlo.converges_in_probability(
        draw_accuracy,
        limit,
        sizes=[300, 3000, largest],
        max_size=largest,
        tolerance=distance_to_printed / 2,
    )

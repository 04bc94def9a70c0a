"""Theorem 2: the one-shot rule is efficient when kγ → 0, against simulated accuracy."""

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import (
    THEOREM_2,
    Limit,
    check_convergence,
    check_efficiency_limit,
    compute_class_accuracies,
    compute_log_odds,
    draw_class_accuracies,
    get_regime_count,
    make_limit_strategy,
    plot_convergence,
)
from ratecheck import Result, montecarlo


@suite.claim(
    "theorem2.efficiency",
    place="Theorem 2",
    latex=r"\hat A_{one}/\hat A_{cen} \to_p 1",
    given=THEOREM_2,
    origin="reconstructed",
)
def check_efficiency() -> Result:
    """The one-shot rule's accuracy, over the centralized rule's, tends to 1."""
    return montecarlo.across(
        make_limit_strategy(c=(0, 0)),
        lambda limit: check_efficiency_limit(1, "one-shot", limit),
        regimes=2 * get_regime_count(),
    ).showing(plot_convergence("one-shot", {"c": 0, "prior": 0.2, "delta": 2}))


@suite.claim(
    "theorem2.class-accuracies",
    place="S4, (S4.1)",
    latex=r"\text{accuracy on each class} \to_p \Phi(\delta/2 \pm L/\delta)",
    given=THEOREM_2,
)
def check_class_accuracies() -> Result:
    """The one-shot rule's accuracy on each class tends to that of the Bayes rule."""

    def check_limit(limit: Limit) -> Result:
        values = compute_class_accuracies(
            limit["delta"], compute_log_odds(limit["prior"]) / limit["delta"]
        )
        return check_convergence(
            lambda rng, r: draw_class_accuracies("one-shot", r, rng), limit, values, within=1
        )

    return montecarlo.across(make_limit_strategy(c=(0, 0)), check_limit, regimes=get_regime_count())

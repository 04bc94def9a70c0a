"""Theorems 1 and 2 for the rules that `dlda.fit` gives on generated rows, at a finite size."""

import numpy as np
lazy from hypothesis import strategies as st

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import CONDITIONS, Limit, Rng, make_percent_strategy
from ratecheck import Result, by_effort, dlda, montecarlo


def check_efficiency_loss(method: str, regime: dlda.Regime, low: float, high: float) -> Result:
    """Check that 1 − (the rule's accuracy)/(the centralized rule's) is in [low, high]."""
    population = dlda.Population.random(regime, rng=montecarlo.stream("population"))

    def draw_event(rng: Rng) -> bool:
        shards = population.sample(regime, rng=rng)
        X, y = map(np.concatenate, zip(*shards, strict=True))
        rules = (
            dlda.fit(shards, method=method, correct_bias=False),
            dlda.fit([(X, y)], method="centralized", correct_bias=False),
        )
        distributed, centralized = (population.accuracy(r.coef, r.intercept) for r in rules)
        return bool(low <= 1 - distributed / centralized <= high)

    tolerance = by_effort(quick=0.6, standard=0.3, deep=0.05)
    return montecarlo.probability(draw_event, at_least=0.9, tolerance=tolerance)


def build_regime(limit: Limit, *, k: int, m: int) -> dlda.Regime:
    p = round(limit["c"] * m)
    return dlda.Regime(n=k * m, p=p, k=k, prior=limit["prior"], delta=limit["delta"])


def get_fitted_regime_count() -> int:
    return by_effort(quick=2, standard=4, deep=40)


@suite.claim(
    "theorem1.fitted",
    place="Theorem 1",
    latex=r"\tfrac12 \le \frac{1 - \hat A_{two}/\hat A_{cen}}{1 - A_{two}/A_{cen}} \le 2",
    given=[*CONDITIONS[:2], "k = m = 60, c from 0.5 to 0.6, π₁ is 0.2 or 0.8, δ from 1.6 to 1.8"],
    origin="extension",
)
def check_fitted_two_round() -> Result:
    """In at least 90% of data sets, the fitted two-round rule loses between half and twice the
    efficiency that Theorem 1 says. The centralized rule and a constant rule both fail this."""

    def check_limit(limit: Limit) -> Result:
        regime = build_regime(limit, k=60, m=60)
        loss = 1 - dlda.relative_efficiency("two-round", **regime.keywords)
        return check_efficiency_loss("two-round", regime, loss / 2, 2 * loss)

    limits = st.fixed_dictionaries(
        {
            "c": make_percent_strategy(50, 60),
            "prior": st.sampled_from([0.2, 0.8]),
            "delta": make_percent_strategy(160, 180),
        }
    )
    return montecarlo.across(limits, check_limit, regimes=get_fitted_regime_count())


@suite.claim(
    "theorem2.fitted",
    place="Theorem 2",
    latex=r"|1 - \hat A_{one}/\hat A_{cen}| \le 0.002",
    given=[*CONDITIONS[:2], "k = 10, m = 400, kγ ≤ 0.05, π₁ from 0.2 to 0.8, δ from 1.5 to 3"],
    origin="extension",
)
def check_fitted_one_shot() -> Result:
    """In at least 90% of data sets, the fitted one-shot rule's accuracy is within 0.2% of the
    centralized rule's. A constant rule loses over 5%."""
    limits = st.fixed_dictionaries(
        {
            "c": make_percent_strategy(2, 5),
            "prior": make_percent_strategy(20, 80),
            "delta": make_percent_strategy(150, 300),
        }
    )
    return montecarlo.across(
        limits,
        lambda limit: check_efficiency_loss(
            "one-shot", build_regime(limit, k=10, m=400), -0.002, 0.002
        ),
        regimes=get_fitted_regime_count(),
    )

"""Theorem 3: RACEn attains the rate in probability, if its estimate of q cannot vanish."""

from typing import Any

from proofs_checks.sbm import suite
from proofs_checks.sbm._regimes import make_regime_strategy
from proofs_checks.sbm._simulation import UNTRIMMED, compute_bound, draw_loss, draw_racen_errors
from ratecheck import Result, all_of, by_effort, montecarlo, sbm


@suite.claim(
    "theorem3.simulated",
    place="Theorem 3",
    latex=r"\mathbb{P}\{\ell(c,\check c) > \exp(-\beta n I_{t^*})\} \le 0.1",
    given=[
        "n is 80 or 100, β from 0.3 to 0.5, and βnI* from 3 to 3.5",
        "p/q is 3 or 10 times n₂/n₁",
        UNTRIMMED,
    ],
    origin="reconstructed",
)
def check_loss_in_probability() -> Result:
    """Run in full, one start for each node, RACEn has a loss above exp(-βnI*) in at most a tenth of
    graphs, with p ≍ q and with p ≫ q. The theorem has 1 - η in the exponent, and a limit of 0."""

    def check_regime(r: sbm.strategies.Regime) -> Result:
        return montecarlo.probability(
            lambda rng: draw_loss(sbm.racen, r, rng) > compute_bound(r),
            at_most=0.1,
            tolerance=by_effort(quick=0.4, standard=0.1, deep=0.02),
        )

    regimes = make_regime_strategy(
        n=[80, 100], percent=[50, 40, 30], contrast=[3, 10], exponent=[3.5, 3]
    )
    return montecarlo.across(regimes, check_regime, regimes=by_effort(quick=2, standard=3, deep=24))


@suite.claim(
    "theorem3.vanishing-q",
    place="Lemma 7 and Theorem 3",
    latex=r"q = n^{-2}:\quad \mathbb{P}(\check c(i) \ne c(i)) \ge 0.09/n",
    given=["p = 1/2, q = 1/n², β = 1/4, and n is 100, 200 or 400", UNTRIMMED],
    origin="extension",
    effect="The raw estimate is often 0, and then a single edge decides a label. "
    "Lemma 7 allows only O(n^(-1-C₀)) here. "
    "Should Algorithm 1 leave that estimate raw, as "
    "Algorithm S1 does, Theorem 3 needs a floor under it or a lower bound on q. The "
    "main text may have either, and the point lies outside Table S.2.",
)
def check_vanishing_q() -> Result:
    """At q = 1/n², with the raw estimate of q, RACEn errs with probability at least 0.18/n in at
    least half of graphs. With the default floor of half an edge, it errs with probability below
    1/n² in at least 95% of graphs."""

    def check_exceedance(level: float, n: int, floor: float, **claim: Any) -> Result:
        r = sbm.strategies.Regime(n // 4, 3 * n // 4, 0.5, n**-2)
        return montecarlo.probability(
            lambda rng, size: draw_racen_errors(r, rng, size, floor=floor) >= level, **claim
        )

    parts = {}
    for n in 100, 200, 400:
        parts[f"raw, n = {n}"] = check_exceedance(0.18 / n, n, 0, at_least=0.5, tolerance=0.3)
        parts[f"floored, n = {n}"] = check_exceedance(n**-2, n, 0.5, at_most=0.05, tolerance=0.3)
    return all_of(parts)

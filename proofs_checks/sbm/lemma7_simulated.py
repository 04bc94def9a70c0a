"""RACEn's error against the minimax rate and the exact oracle, measured by conditioning."""

from typing import Any

from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._simulation import (
    REGIMES,
    UNTRIMMED,
    check_across_regimes,
    check_relative_risk,
    compute_bound,
    compute_oracle_error,
    draw_loss,
    draw_racen_errors,
)
from ratecheck import Result, by_effort, montecarlo, sbm


@suite.claim(
    "lemma7.simulated",
    place="Lemma 7, (S6.18)",
    latex=r"\mathbb{P}(\check c(i) \ne c(i)) \le \exp(-\beta n I_{t^*})",
    given=[REGIMES, UNTRIMMED, "no graph counts for more than ten times the bound"],
    origin="extension",
)
def check_racen_bound() -> Result:
    """RACEn from ESC mislabels a random node with probability at most exp(-βnI*): (S6.18) with
    η = 0."""
    return check_across_regimes(
        lambda r: check_relative_risk(r, compute_bound(r), cap=10, at_most=1, tolerance=0.5)
    )


@suite.claim(
    "lemma7.oracle",
    place="Lemma 7",
    latex=r"\mathbb{P}(\check c(i) \ne c(i)) \le 3\,"
    r"\mathbb{P}(\hat c_{\mathrm{oracle}}(i) \ne c(i))",
    given=[
        REGIMES,
        "p/q ≤ 10 and β ≥ 0.4",
        UNTRIMMED,
        "no graph counts for more than twenty times the oracle's error",
    ],
    origin="extension",
)
def check_racen_oracle_ratio() -> Result:
    """RACEn from ESC errs at most three times as often as rule (3.12) does when it is told p, q
    and every other node's label."""
    return check_across_regimes(
        lambda r: check_relative_risk(r, compute_oracle_error(r), cap=20, at_most=3, tolerance=1),
        where=lambda r: r.p <= 10.5 * r.q and r.beta >= 0.4,
    )


@suite.claim(
    "lemma7.conditioning",
    place="proof of Lemma 7",
    latex=r"\mathbb{E}\,\ell(c,\check c) = \frac1n\sum_i \mathbb{E}\,"
    r"\mathbb{P}(\check c(i) \ne c(i) \mid A^{-i})",
    given="n₁ = 16, n₂ = 24, p = 0.6, q = 0.2, where errors are common enough to count",
    origin="extension",
)
def check_conditioning() -> Result:
    """The exact conditional error that `racen_risk` averages has the same mean as the fraction of
    nodes that RACEn itself mislabels."""
    r = sbm.strategies.Regime(16, 24, 0.6, 0.2)

    def draw_difference(rng: Generator, size: int) -> Any:
        losses = [draw_loss(sbm.racen, r, rng) for _ in range(size)]
        return losses - draw_racen_errors(r, rng, size)

    tolerance = by_effort(quick=0.08, standard=0.03, deep=0.005)
    return montecarlo.mean(draw_difference, equals=0, tolerance=tolerance, light_tails=True)

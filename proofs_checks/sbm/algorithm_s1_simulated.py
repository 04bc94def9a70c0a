"""RACE's mislabelled nodes, counted, against the minimax rate and the exact oracle."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._simulation import (
    REGIMES,
    UNTRIMMED,
    check_across_regimes,
    compute_bound,
    compute_oracle_error,
    draw_loss,
)
from ratecheck import Result, montecarlo, sbm


@suite.claim(
    "algorithm-s1.bound",
    place="Algorithm S1",
    latex=r"\mathbb{E}\,\ell(c,\check c) \le \exp(-\beta n I_{t^*})",
    given=[REGIMES, UNTRIMMED],
    origin="extension",
)
def check_race_bound() -> Result:
    """RACE from ESC has a mean loss of at most exp(-βnI*), with no o(1) in the exponent."""
    return check_across_regimes(
        lambda r: montecarlo.mean(
            lambda rng: draw_loss(sbm.race, r, rng) / compute_bound(r),
            at_most=1,
            tolerance=0.5,
            light_tails=True,
        )
    )


@suite.claim(
    "algorithm-s1.oracle",
    place="Algorithm S1",
    latex=r"\mathbb{E}\,\ell(c,\check c) \le 3\,\mathbb{E}\,\ell(c,\hat c_{\mathrm{oracle}})",
    given=[REGIMES, "p/q ≤ 10 and β ≥ 0.4", UNTRIMMED],
    origin="extension",
)
def check_race_oracle_ratio() -> Result:
    """RACE from ESC errs at most three times as often as rule (3.12) does when it is told p, q
    and every other node's label."""
    return check_across_regimes(
        lambda r: montecarlo.mean(
            lambda rng: draw_loss(sbm.race, r, rng) / compute_oracle_error(r),
            at_most=3,
            tolerance=1,
            light_tails=True,
        ),
        where=lambda r: r.p <= 10.5 * r.q and r.beta >= 0.4,
    )

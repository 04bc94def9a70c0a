"""Theorem 2 at finite n: the minimax risk from below."""

import math

from proofs_checks.sbm import suite
from proofs_checks.sbm._regimes import WIDE_REGIMES, make_wide_strategy
from proofs_checks.sbm._simulation import (
    REGIMES,
    UNTRIMMED,
    check_across_regimes,
    check_relative_risk,
    compute_log_rate,
)
from ratecheck import Result, by_effort, montecarlo, prove, sbm


@suite.claim(
    "theorem2.simulated",
    place="Theorem 2",
    latex=r"\mathbb{E}\,\ell(c,\check c) \ge \tfrac34\,\mathbb{E}\,\ell(c,\hat c_{\mathrm{Bayes}})",
    given=[REGIMES, UNTRIMMED],
    origin="extension",
)
def check_lower_bound() -> Result:
    """RACEn errs at least three quarters as often as the Bayes test of one node's label given all
    the others, to which the proof reduces every method. The theorem speaks of all methods; a
    simulation can try only one."""

    def check_regime(r: sbm.strategies.Regime) -> Result:
        bayes = math.exp(sbm.log_bayes_error(r.n1, r.n2, r.p, r.q))
        return check_relative_risk(r, bayes, cap=3, at_least=0.75, tolerance=0.2)

    return check_across_regimes(check_regime)


@suite.claim(
    "theorem2.regimes",
    place="Theorem 2",
    latex=r"1 \le \frac{-\log\mathbb{E}\,\ell(c,\hat c_{\mathrm{Bayes}})}{n_1 I_{t^*}}"
    r" \le \tfrac32",
    given=WIDE_REGIMES,
    origin="extension",
)
def check_bayes_exponent() -> Result:
    """The exact error of the Bayes test, to which the proof reduces every method, has an exponent
    between 1 and 3/2 times n₁I*."""

    def check_regime(r: sbm.strategies.Regime) -> Result:
        ratio = sbm.log_bayes_error(r.n1, r.n2, r.p, r.q) / compute_log_rate(r)
        return prove.at_most([1, ratio], [ratio, 1.5], n=r.n)

    regime_count = by_effort(quick=5, standard=20, deep=200)
    return montecarlo.across(make_wide_strategy(), check_regime, regimes=regime_count)

"""Theorem 1 at finite n: the risk of the rule that knows p and q."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._regimes import WIDE_REGIMES, check_exponent
from proofs_checks.sbm._simulation import (
    REGIMES,
    UNTRIMMED,
    check_across_regimes,
    check_relative_risk,
    compute_bound,
)
from ratecheck import Result


@suite.claim(
    "theorem1.simulated",
    place="Theorem 1",
    latex=r"\mathbb{E}\,\ell(c,\hat c_{p,q}) \le \exp(-\beta n I_{t^*})",
    given=[REGIMES, UNTRIMMED, "no graph counts for more than five times the bound"],
    origin="reconstructed",
)
def check_upper_bound() -> Result:
    """Started from INIT, the rule (3.12) that knows p and q has a mean loss of at most exp(-βnI*).
    The theorem has 1 - o(1) in the exponent, which no finite n can contradict."""
    options = {"init": "init", "known": True}
    return check_across_regimes(
        lambda r: check_relative_risk(
            r, compute_bound(r), cap=5, options=options, at_most=1, tolerance=0.5
        )
    )


@suite.claim(
    "theorem1.regimes",
    place="Theorem 1",
    latex=r"\tfrac34 \le \frac{-\log\mathbb{P}(\hat c_{p,q}(i) \ne c(i) \mid A^{-i})}{n_1 I_{t^*}}"
    r" \le \tfrac32",
    given=[*WIDE_REGIMES, "the start is ESC", UNTRIMMED],
    origin="extension",
)
def check_known_rule_exponent() -> Result:
    """In at least 90% of graphs, the exponent of the exact error of rule (3.12) given the rest of
    the graph is between 3/4 and 3/2 of n₁I*."""
    return check_exponent(known=True)

"""The one-shot limit when kγ → c > 0, and how the limits compare.

F(T) = π₁Φ(δ/2 − T/δ) + π₂Φ(δ/2 + T/δ) is the accuracy at threshold T, and L = log(π₂/π₁).
"""

from typing import Any

import numpy as np
lazy import sympy

from proofs_checks.dlda import suite
from proofs_checks.dlda._formulas import build_limit_accuracy
from proofs_checks.dlda._simulation import (
    THEOREM_1,
    Limit,
    check_efficiency_limit,
    get_regime_count,
    make_limit_strategy,
    plot_convergence,
)
from ratecheck import Plot, Proposition, Result, Series, Setting, all_of, check, dlda, montecarlo

MODEL = ["prior in (0, 1)", "delta > 0"]
ODDS = {"L": "log((1 - prior)/prior)"}


def compute_slope(sign: int) -> Any:
    """The derivative of A_two = F((1 − c)L) in c, at sign·c."""
    c = sympy.Symbol("c", real=True)
    return build_limit_accuracy("two-round", c).diff(c).subs(c, sign * c)


@suite.claim(
    "beyond.limit-one-shot",
    place="beyond Theorem 2",
    latex=r"\hat A_{one} \to_p F((1 - c)L + c\sinh L)",
    given=THEOREM_1,
    origin="extension",
)
def check_one_shot_limit() -> Result:
    """For c > 0 the one-shot rule tends to a threshold moved by c(sinh L − L). So it is efficient
    for every c < 1 when the priors are equal, and otherwise only for c = 0."""

    def check_limit(limit: Limit) -> Result:
        return check_efficiency_limit(
            dlda.relative_efficiency("one-shot", **limit), "one-shot", limit
        )

    plot = plot_convergence("one-shot", {"c": 0.5, "prior": 0.15, "delta": 2})
    return montecarlo.across(
        make_limit_strategy(), check_limit, regimes=2 * get_regime_count()
    ).showing(plot)


@suite.claim(
    "beyond.limit-two-round-loss",
    place="beyond Theorem 1",
    origin="extension",
    expect="proved",
    formal=True,
)
def state_two_round_loss() -> Proposition:
    """A_two has this derivative, which is negative unless cL = 0. So the two-round rule is
    efficient only when c = 0 or the priors are equal."""
    return Proposition(
        Setting(
            [*MODEL, "c in [0, 1)"],
            {"slope": compute_slope(1), "z": "delta/2 - (1 - c)*L/delta", **ODDS},
        ),
        "slope == -prior/delta * exp(-z^2/2)/sqrt(2*pi) * L*(exp(c*L) - 1)",
    )


@suite.claim(
    "beyond.limit-one-shot-beats-two-round",
    place="beyond Theorems 1 and 2",
    latex=r"0 \le \sinh L - L \le L, \quad F'(L + cL) = -e^{-2cL^2/\delta^2} F'(L - cL)",
    given=["the paper's uncorrected rules", "0.102 ≤ π₁ ≤ 1/2, which by symmetry serves to 0.898"],
    origin="extension",
    expect="proved",
)
def compare_limits() -> Result:
    """For these priors one-shot's threshold is no further above L than two-round's is below it,
    and F falls more slowly above L than below. So in the limit one round beats two."""
    parts = {
        "0 ≤ sinh L − L ≤ L": check("0 <= sinh(L) - L <= L", "L in [0, 2.176]"),
        "these priors give such L": check("0 <= L <= 2.176", "prior in [0.102, 0.5]", define=ODDS),
        "F′(L + cL) = −exp(−2cL²/δ²)·F′(L − cL)": check(
            "above == -exp(-2*c*L^2/delta^2) * below",
            [*MODEL, "c in [0, 1)"],
            define={"above": compute_slope(-1), "below": compute_slope(1), **ODDS},
        ),
    }
    priors = np.linspace(0.02, 0.5, 49)
    curves = [
        Series(
            x, priors.tolist(), dlda.relative_efficiency(x, prior=priors, delta=2, c=0.5).tolist()
        )
        for x in ("one-shot", "two-round")
    ]
    return all_of(parts).showing(Plot("c = 1/2 and δ = 2", "π₁", "relative efficiency", curves))

"""Theorem 5 at finite n: the count of nodes that ESC mislabels."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._initialiser_errors import (
    SMALL_COMMUNITIES,
    TRIMMED,
    check_error_count,
    make_small_community_strategy,
)
from ratecheck import Result, sbm


@suite.claim(
    "theorem5.simulated",
    place="Theorem 5, (S6.24)",
    latex=r"n\,\ell(c,c^0_{\mathrm{esc}}) \le \frac{np+1}{16\Delta^2(\lambda_1-\lambda_2)^2}",
    given=[*SMALL_COMMUNITIES, TRIMMED, "the unknown C(1 + ξ) is 1/16, chosen by simulation"],
    origin="reconstructed",
)
def check_esc_bound() -> Result:
    """In at least 95% of graphs ESC mislabels at most (np + 1)/(16Δ²(λ₁ - λ₂)²) nodes."""

    def compute_bound(r: sbm.strategies.Regime) -> float:
        spectrum = sbm.spectrum(r.n1, r.n2, r.p, r.q)
        signal = spectrum.gap_squared * (spectrum.lambda1 - spectrum.lambda2) ** 2
        return float((r.n * r.p + 1) / (16 * signal))

    return check_error_count("esc", make_small_community_strategy(), compute_bound)

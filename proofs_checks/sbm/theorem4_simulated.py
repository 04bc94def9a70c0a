"""Theorem 4 at finite n: the count of nodes that INIT mislabels."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._initialiser_errors import (
    SMALL_COMMUNITIES,
    TRIMMED,
    check_error_count,
    make_small_community_strategy,
)
from ratecheck import Result


@suite.claim(
    "theorem4.simulated",
    place="Theorem 4, (S6.9)",
    latex=r"n\,\ell(c,c^0_{\mathrm{init}}) \le \frac{np+1}{8\beta n(p-q)^2}",
    given=[*SMALL_COMMUNITIES, TRIMMED, "the unknown C(1 + ξ) is 1/8, chosen by simulation"],
    origin="reconstructed",
)
def check_init_bound() -> Result:
    """In at least 95% of graphs INIT mislabels at most (np + 1)/(8βn(p - q)²) nodes."""
    return check_error_count(
        "init",
        make_small_community_strategy(),
        lambda r: (r.n * r.p + 1) / (8 * r.n1 * (r.p - r.q) ** 2),
    )

"""Corollary S1 at finite n: ESC in dense graphs."""

lazy from hypothesis import strategies as st

from proofs_checks.sbm import suite
from proofs_checks.sbm._initialiser_errors import TRIMMED, check_error_count
from ratecheck import Result, sbm


@suite.claim(
    "corollary-s1.simulated",
    place="Corollary S1",
    latex=r"\ell(c,c^0_{\mathrm{esc}}) \le \frac{p^2}{10nq^4}",
    given=[
        "β = 1/2, n is 200 or 300, q from 0.3 to 0.4, and p/q is 2.1 or 2.3",
        TRIMMED,
        "the unknown constant is 1/10, chosen by simulation",
    ],
    origin="reconstructed",
)
def check_esc_in_dense_graphs() -> Result:
    """In at least 95% of graphs ESC has a loss of at most p²/(10nq⁴). The bound is loose: it says
    something only in graphs so dense that ESC hardly errs."""
    regimes = st.builds(
        lambda size, q, ratio: sbm.strategies.Regime(size, size, round(ratio * q, 3), q),
        st.sampled_from([100, 150]),
        st.sampled_from([0.3, 0.35, 0.4]),
        st.sampled_from([2.1, 2.3]),
    )
    return check_error_count("esc", regimes, lambda r: r.p**2 / (10 * r.q**4))

"""The orders in probability in the proof of Theorem 2, as k and m grow and kγ falls.

Each order is told from one that is 1/√(kγ) times as large.
"""

from typing import Any

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import THEOREM_2
from proofs_checks.dlda._terms import (
    AT_FALLING_LOAD,
    Terms,
    compute_k_gamma,
    compute_length,
    compute_operator_norm,
    make_power_rate,
)
from ratecheck import Result

check_orders = AT_FALLING_LOAD.check_orders
root_k_gamma = make_power_rate(compute_k_gamma, 0.5)


@suite.claim(
    "theorem2.local-orders",
    place="S4, (S4.4) and (S4.5)",
    latex=r"\|\tilde\Sigma^{(l)} - \hat\Sigma^{(l)}\|,\ "
    r"\|\hat\Theta^{(l)} - (\tilde\Sigma^{(l)})^{-1}\| = O_p(k\gamma)",
    given=THEOREM_2,
)
def check_local_orders() -> Result:
    """Centring at the local means moves a machine's covariance, and its inverse, by O_p(kγ)."""
    return check_orders(
        {
            "‖Σ̃_l − Σ̂_l‖": (
                lambda t: compute_operator_norm(t.Sigma_tilde - t.Sigma_hat),
                compute_k_gamma,
            ),
            "‖Θ̂_l − Σ̃_l⁻¹‖": (
                lambda t: compute_operator_norm(t.inverse_hat - t.inverse_tilde),
                compute_k_gamma,
            ),
        },
        one_machine=True,
    )


@suite.claim(
    "theorem2.average-orders",
    place="S4, (S4.6) and (S4.7)",
    latex=r"\|\bar\Theta_{one} - \tilde\Theta\| = O_p(k\gamma),\quad"
    r"\left\|k^{-1}\sum_l\hat\Theta^{(l)}(\hat\mu_1^{(l)} - \mu_1)\right\| = O_p(\sqrt{k\gamma})",
    given=THEOREM_2,
)
def check_average_orders() -> Result:
    """The machines' bounds carry over to the means over machines."""
    return check_orders(
        {
            "‖Θ̄_one − Θ̃‖": (
                lambda t: compute_operator_norm(t.Theta_one - t.Theta_tilde),
                compute_k_gamma,
            ),
            "‖mean of Θ̂_l e_1l‖": (
                lambda t: compute_length(t.average_solutions(t.e_local[:, 0])),
                root_k_gamma,
            ),
        }
    )


@suite.claim(
    "theorem2.remainder-orders",
    place="S4, parts (i) to (iii)",
    latex=r"\Delta_1^{(2)}, \Delta_4^{(2)} = O_p(k\gamma);\quad \Delta_5^{(2)} = O_p((k\gamma)^2);"
    r"\quad \Delta_7, \Delta_8 = O_p(\sqrt{k\gamma})",
    given=[*THEOREM_2, "δ is bounded"],
)
def check_remainder_orders() -> Result:
    """The remainders of the one-shot margin and variance have the printed orders."""

    def compute_gap(t: Terms) -> Any:
        return (t.Theta_one - t.Theta_tilde) @ t.mu_d

    def compute_delta_8(t: Terms) -> Any:
        e_d = t.e_local[:, 0] - t.e_local[:, 1]
        return t.average_solutions(2 * t.mu_d + e_d) @ t.Sigma @ t.average_solutions(e_d)

    return check_orders(
        {
            "Δ₁": (lambda t: t.mu_d @ compute_gap(t), compute_k_gamma),
            "Δ₄": (lambda t: compute_gap(t) @ t.Sigma @ t.Theta_tilde @ t.mu_d, compute_k_gamma),
            "Δ₅": (
                lambda t: compute_gap(t) @ t.Sigma @ compute_gap(t),
                make_power_rate(compute_k_gamma, 2),
            ),
            "Δ₇": (lambda t: t.mu_d @ t.average_solutions(t.e_local[:, 0]), root_k_gamma),
            "Δ₈": (compute_delta_8, root_k_gamma),
        }
    )

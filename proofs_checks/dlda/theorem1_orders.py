"""The orders in probability in the proof of Theorem 1, as k and m grow at kγ = 1/4.

Each order is told from one that is √k times as large.
"""

from typing import Any

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import THEOREM_1, TWO_ROUND
from proofs_checks.dlda._terms import (
    AT_FALLING_LOAD,
    AT_FIXED_LOAD,
    Terms,
    compute_gamma,
    compute_k_gamma,
    compute_operator_norm,
    get_constant_rate,
    make_power_rate,
)
from ratecheck import Proposition, Result, Setting, dlda
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, rewrite_term, show_statement, state_lemma, use_lemma

check_orders = AT_FIXED_LOAD.check_orders
root_gamma = make_power_rate(compute_gamma, 0.5)

FINITE = "No finite range refutes an order with an unknown constant, but the growth matches √k."
EFFECT = f"{FINITE} Theorem 1 survives, as √k·γ = √(cγ) also vanishes."


def compute_root_k_gamma(regime: dlda.Regime) -> float:
    return float(regime.k**0.5 * compute_gamma(regime))


def compute_covariance_gap(t: Terms) -> Any:
    return compute_operator_norm(t.Sigma_tilde - t.Sigma_two).mean()


def compute_inverse_gap(t: Terms) -> Any:
    return compute_operator_norm(t.inverse_two - t.inverse_tilde).mean()


@suite.claim(
    "theorem1.covariance-order",
    place="S3, (S3.5)",
    latex=r"\|\tilde\Sigma^{(l)} - \hat\Sigma_{two}^{(l)}\| = O_p(\gamma)",
    given=[*THEOREM_1, TWO_ROUND],
    origin="reconstructed",
    expect="refuted",
    correction="theorem1.recentring-corrected",
    effect=f"{EFFECT} The repaired order is dlda.theorem1.local-orders-corrected.",
)
def check_covariance_order() -> Result:
    """Centring at the global means moves a machine's covariance by O_p(γ), in this finite sense: at
    kγ = 1/4, as k goes from 2 to 96 or more, the distance over γ grows no faster than k^(1/4)."""
    return check_orders(
        {"‖Σ̃_l − Σ̂_two,l‖": (compute_covariance_gap, compute_gamma)}, one_machine=True
    )


@suite.claim(
    "theorem1.inverse-order",
    place="S3, (S3.7)",
    latex=r"\|\hat\Theta_{two}^{(l)} - (\tilde\Sigma^{(l)})^{-1}\| = O_p(\gamma)",
    given=[*THEOREM_1, TWO_ROUND],
    origin="reconstructed",
    expect="refuted",
    correction="theorem1.recentring-corrected",
    effect=f"{EFFECT} The repaired order is dlda.theorem1.local-orders-corrected.",
)
def check_inverse_order() -> Result:
    """Centring at the global means moves a machine's inverse covariance by O_p(γ), in this finite
    sense: at kγ = 1/4, as k goes from 2 to 96 or more, the distance over γ grows no faster than
    k^(1/4)."""
    return check_orders(
        {"‖Θ̂_two,l − Σ̃_l⁻¹‖": (compute_inverse_gap, compute_gamma)}, one_machine=True
    )


@suite.claim(
    "theorem1.local-orders-corrected",
    place="S3, (S3.5) and (S3.7)",
    latex=r"\|\tilde\Sigma^{(l)} - \hat\Sigma_{two}^{(l)}\|,\ "
    r"\|\hat\Theta_{two}^{(l)} - (\tilde\Sigma^{(l)})^{-1}\| = \Theta_p(\sqrt{k}\gamma)",
    given=THEOREM_1,
    origin="corrected",
)
def check_local_orders_corrected() -> Result:
    """A machine's covariance and its inverse both move by exactly the order √k·γ. It is the
    product of a global error, √γ, and a local one, √(kγ)."""
    terms = {
        "‖Σ̃_l − Σ̂_two,l‖": (compute_covariance_gap, compute_root_k_gamma),
        "‖Θ̂_two,l − Σ̃_l⁻¹‖": (compute_inverse_gap, compute_root_k_gamma),
    }
    return check_orders(terms, one_machine=True, sharp=True)


@suite.claim(
    "theorem1.local-inverse",
    place="S3, (S3.6)",
    latex=r"\|(\tilde\Sigma^{(l)})^{-1} - \Theta\| = O_p(\sqrt{k\gamma})",
    given=THEOREM_1,
)
def check_local_inverse() -> Result:
    """A machine's inverse covariance is within O_p(√(kγ)) of Θ. The proof rests on Lemma 2, but
    the claim stands. It is checked as kγ → 0, where it says more than O_p(1)."""
    return AT_FALLING_LOAD.check_orders(
        {
            "‖Σ̃_l⁻¹ − Θ‖": (
                lambda t: compute_operator_norm(t.inverse_tilde - t.Theta),
                make_power_rate(compute_k_gamma, 0.5),
            )
        },
        one_machine=True,
    )


@suite.claim(
    "theorem1.average-order-argument",
    place="S3, (S3.8), middle term",
    latex=r"k^{-1}\sum_l \|\hat\Theta_{two}^{(l)} - (\tilde\Sigma^{(l)})^{-1}\| = O_p(\gamma)",
    given=[*THEOREM_1, TWO_ROUND],
    origin="reconstructed",
    expect="refuted",
    correction="theorem1.recentring-corrected",
    effect=f"{FINITE} "
    "The left side of (S3.8) passes the same test, so only the argument is at fault: the triangle "
    "inequality ignores that the machines' errors largely cancel.",
)
def check_average_order_argument() -> Result:
    """The mean of the machines' distances, which bounds ‖Θ̄ − Θ̃‖, is O_p(γ), in this finite
    sense: at kγ = 1/4, as k goes from 2 to 96 or more, that mean over γ grows no faster than
    k^(1/4)."""
    return check_orders({"mean of ‖Θ̂_two,l − Σ̃_l⁻¹‖": (compute_inverse_gap, compute_gamma)})


@suite.claim(
    "theorem1.average-order",
    place="S3, (S3.8), left side",
    latex=r"\|\bar\Theta - \tilde\Theta\| = O_p(\gamma)",
    given=THEOREM_1,
)
def check_average_order() -> Result:
    """Centring at the global means moves the mean inverse covariance by only O_p(γ)."""
    return check_orders(
        {"‖Θ̄ − Θ̃‖": (lambda t: compute_operator_norm(t.Theta_bar - t.Theta_tilde), compute_gamma)}
    )


@suite.claim(
    "theorem1.bounded-inverses",
    place="S3, before (S3.7), and (S3.10)",
    latex=r"\|\hat\Theta_{two}^{(l)}\|,\ k^{-1}\sum_l\|\hat\Theta_{two}^{(l)}\|,\ "
    r"\|\bar\Theta\| = O_p(1)",
    given=THEOREM_1,
)
def check_bounded_inverses() -> Result:
    """A machine's inverse covariance is bounded in probability, and so is the mean over k → ∞
    machines. The proof takes that step for granted; it needs uniform moments."""
    return check_orders(
        {
            "‖Θ̂_two,l‖": (lambda t: compute_operator_norm(t.inverse_two[0]), get_constant_rate),
            "mean of ‖Θ̂_two,l‖": (
                lambda t: compute_operator_norm(t.inverse_two).mean(),
                get_constant_rate,
            ),
            "‖Θ̄‖": (lambda t: compute_operator_norm(t.Theta_bar), get_constant_rate),
        }
    )


@suite.claim(
    "theorem1.mean-orders",
    place="S3, (S3.9), (S3.11) and (S3.12)",
    given="X is μ̂_d, with w = 1/π₁ + 1/π₂, or μ̂ₐ, with a quarter of that w; x is any value of μ̂_d",
    expect="proved",
    formal=True,
)
def state_mean_orders() -> Proposition:
    """The errors of the global means are O_p(√γ), and so is ‖μ̂_d + μ_d‖ − 2‖μ_d‖."""
    means = Setting(
        [
            "n, p in integers [1, oo), w, epsilon > 0, mu, x in reals^p, Sigma in pd(p)",
            "X ~ Normal(mu, w*Sigma/n)",
        ],
        {"gamma": "p/n"},
    )
    threshold = "w*lambda_max(Sigma)*gamma/epsilon"
    tail, triangle = (
        f"P[norm(X - mu)^2 >= {threshold}] <= epsilon",
        "abs(norm(x + mu) - 2*norm(mu)) <= norm(x - mu)",
    )
    scales = "n, p >= 1, w, epsilon > 0"
    is_positive = state_lemma(f"{scales}, a > 0, b >= a", "w*b*(p/n)/epsilon > 0")
    is_below = state_lemma(
        f"{scales}, b in reals, a <= p*b", "w*a/n <= epsilon*(w*b*(p/n)/epsilon)"
    )
    reverse_triangle = state_lemma(
        "p in integers [1, oo), a, b in reals^p",
        "norm(a) - norm(b) <= norm(a - b)",
        cite_theorem("vector norm triangle inequality", n="p", A="a - b", B="b"),
        "norm(a - b + b) == norm(a)",
    )
    return Derivation(
        means,
        f"{tail} and {triangle}",
        show_statement(
            tail,
            cite_theorem("eigenvalue bounds", n="p", A="Sigma"),
            use_lemma(is_positive, a="lambda_min(Sigma)", b="lambda_max(Sigma)"),
            show_statement(
                f"E[norm(X - mu)^2] <= epsilon*({threshold})",
                rewrite_term("E[norm(X - mu)^2]", "w*trace(Sigma)/n"),
                cite_theorem("eigenvalue bounds", n="p", A="Sigma"),
                use_lemma(is_below, a="trace(Sigma)", b="lambda_max(Sigma)"),
            ),
            cite_theorem("Markov", U="norm(X - mu)^2", t=threshold, r="epsilon"),
        ),
        show_statement(
            triangle,
            cite_theorem("vector norm homogeneity", n="p", A="mu", c="2"),
            use_lemma(reverse_triangle, a="x + mu", b="2*mu"),
            use_lemma(reverse_triangle, a="2*mu", b="x + mu"),
            "norm(x + mu - 2*mu) == norm(x - mu)",
            "norm(2*mu - (x + mu)) == norm(x - mu)",
        ),
    )


@suite.claim(
    "theorem1.remainder-orders",
    place="S3, part (2)",
    latex=r"\Delta_1, \Delta_4 = O_p(\gamma);\quad \Delta_5 = O_p(\gamma^2);"
    r"\quad \Delta_2, \Delta_3, \Delta_6 = O_p(\sqrt\gamma)",
    given=[*THEOREM_1, "δ is bounded"],
)
def check_remainder_orders() -> Result:
    """Δ₁ to Δ₆ have the printed orders, and the term that the margin's split omits is O_p(γ)."""

    def compute_gap(t: Terms) -> Any:
        return (t.Theta_bar - t.Theta_tilde) @ t.mu_d

    def compute_delta_6(t: Terms) -> Any:
        return (2 * t.mu_d + t.e_d) @ t.Theta_bar @ t.Sigma @ t.Theta_bar @ t.e_d

    return check_orders(
        {
            "Δ₁": (lambda t: t.mu_d @ compute_gap(t), compute_gamma),
            "Δ₂": (lambda t: t.mu_d @ t.Theta_bar @ t.e_d, root_gamma),
            "Δ₃": (lambda t: t.e_a @ t.Theta_bar @ t.mu_d, root_gamma),
            "Δ₄": (lambda t: compute_gap(t) @ t.Sigma @ t.Theta_tilde @ t.mu_d, compute_gamma),
            "Δ₅": (
                lambda t: compute_gap(t) @ t.Sigma @ compute_gap(t),
                make_power_rate(compute_gamma, 2),
            ),
            "Δ₆": (compute_delta_6, root_gamma),
            "the omitted term": (lambda t: t.e_a @ t.Theta_bar @ t.e_d, compute_gamma),
        }
    )

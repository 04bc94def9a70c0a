"""Lemma 7: what estimating p and q adds to the Chernoff bound on one node's error."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import INFORMATION_AT_LEAST
from ratecheck import Proposition, Setting, follows
from ratecheck.prove import Step

PROOF = "proof of Lemma 7"
RATIOS = "r₁ = pq̂/(p̂q), r₂ = (1-p)(1-q̂)/((1-p̂)(1-q))"

ESTIMATED = MODEL.where(
    "0 < p_hat < 1",
    "0 < q_hat < 1",
    r1="p*q_hat/(p_hat*q)",
    r2="(1 - p)*(1 - q_hat)/((1 - p_hat)*(1 - q))",
)


def format_factor(chance: str, tilt: str) -> str:
    """E exp(tilt × the estimated log likelihood ratio) for a pair joined with this chance."""
    return f"{chance}*(q_hat/p_hat)^({tilt}) + (1 - {chance})*((1 - q_hat)/(1 - p_hat))^({tilt})"


@suite.claim("lemma7.factors", place="after (S6.37) and (S6.39)", expect="proved", formal=True)
def state_factors() -> Proposition:
    """Each of the three Chernoff factors is that of known p and q plus terms in r₁ and r₂."""
    return Proposition(
        ESTIMATED.where(u_bad="u*q/p", v_bad="v*(1 - q)/(1 - p)"),
        f"{format_factor('p', 't')} == u*(r1^t - 1) + v*(r2^t - 1) + u + v",
        f"{format_factor('q', 't')} == u_bad*(r1^t - 1) + v_bad*(r2^t - 1) + u_bad + v_bad",
        f"{format_factor('q', 't - 1')} == u*(r1^(t - 1) - 1) + v*(r2^(t - 1) - 1) + u + v",
    )


@suite.claim(
    "lemma7.ratios",
    place=PROOF,
    given="p̂ and q̂ are within η₀(p - q) of p and q",
    expect="proved",
    formal=True,
)
def state_ratios() -> Proposition:
    """Both ratios and their inverses are at most 1 + Cη₀δ, with C = 4/(1 - p)."""
    close = MODEL.where(
        "0 < eps <= 1/2",
        "-1 <= of_p <= 1",
        "-1 <= of_q <= 1",
        eta0="eps*(1 - p)/delta",
        a="(q + of_q*eta0*(p - q))/q",
        b="(p + of_p*eta0*(p - q))/p",
        c="(1 - q - of_q*eta0*(p - q))/(1 - q)",
        d="(1 - p - of_p*eta0*(p - q))/(1 - p)",
    )

    def bound_quotient(top: str, bottom: str) -> Step:
        near = (f"1 - eps <= {name} <= 1 + eps" for name in (top, bottom))
        between = f"1/(1 + 4*eps) <= {top}/{bottom} <= 1 + 4*eps"
        return follows(between, *near, free=f"{top} {bottom}")

    return Proposition(close, bound_quotient("a", "b"), bound_quotient("c", "d"))


@suite.claim(
    "lemma7.perturbed-factor",
    place="before (S6.38), and (S6.40)",
    given="the tilt s is t* or 1 - t*",
    expect="proved",
    formal=True,
)
def state_perturbed_factor() -> Proposition:
    """A Chernoff factor grows by at most 1 + sCη₀δ when p and q are estimated."""
    return Proposition(
        Setting(["u, v, x in (0, oo)", "s in (0, 1)", "r1, r2 in (0, 1 + x]"]),
        "u*r1^s + v*r2^s <= (u + v)*(1 + s*x)",
    )


@suite.claim("lemma7.wrong-neighbour", place="before (S6.38)", expect="proved", formal=True)
def state_wrong_neighbour() -> Proposition:
    """The factor of a background node taken for a member is 1 + O(δq)."""
    return Proposition(
        MODEL.where("0 < t < 1"),
        follows(
            "u*q/p + v*(1 - q)/(1 - p) <= q + (1 - q)^2/(1 - p)", "u <= p", "v <= 1 - q", free="u v"
        ),
        "q + (1 - q)^2/(1 - p) == 1 + (1 - q)*delta*q/(1 - p)",
    )


@suite.claim("lemma7.perturbations", place="(S6.38), (S6.41)", expect="proved", formal=True)
def state_perturbations() -> Proposition:
    """The cost η₀δ of each neighbour is o(I_t*) if η₀ = o(p - q) with δ bounded, or if η₀ = o(q)
    as δ → ∞."""
    cost = "delta <= 8*(1 + delta)*I_star/(p - q) == 8*(1 + delta)/delta*I_star/q"
    return Proposition(MODEL, follows(cost, INFORMATION_AT_LEAST, free="I_star"))

"""Lemma 4: the Chernoff bound on one node's error under the rule that knows p and q."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import INFORMATION_AT_LEAST, POSITIVE, T_STAR_INSIDE
from ratecheck import Proposition, follows

PROOF = "proof of Lemma 4"


@suite.claim("lemma4.right-neighbour", place=PROOF, expect="proved", formal=True)
def state_correct_neighbour() -> Proposition:
    """A rightly labelled neighbour multiplies the Chernoff bound by exp(-I_t*), both for a
    community node at the tilt t* and for a background node at the tilt 1 - t*."""
    return Proposition(
        MODEL,
        "p*exp(-t*L) + (1 - p)*exp(t*B) == exp(-I_t)",
        "q*exp((1 - t)*L) + (1 - q)*exp(-(1 - t)*B) == exp(-I_t)",
    )


@suite.claim(
    "lemma4.wrong-neighbour", place=PROOF, given="t > 0, such as t*", expect="proved", formal=True
)
def state_wrong_neighbour() -> Proposition:
    """A background node taken for a member multiplies it by between 1 and exp(t(p - q)/(1 - p))."""
    tilted = MODEL.where("t > 0", g="p^(-t)*q^(1 + t) + (1 - p)^(-t)*(1 - q)^(1 + t)")
    in_logs = "g == q*exp(-t*L) + (1 - q)*exp(t*B)"
    return Proposition(
        tilted,
        follows("1 <= g", in_logs, "q*L <= (1 - q)*B", *POSITIVE, free="L B"),
        follows("g <= exp(t*B)", in_logs, *POSITIVE, free="L B"),
        follows("exp(t*B) <= exp(t*(p - q)/(1 - p))", "B <= (p - q)/(1 - p)", free="B"),
    )


@suite.claim("lemma4.wrong-neighbours-cost", place=PROOF, expect="proved", formal=True)
def state_wrong_neighbours_cost() -> Proposition:
    """The wrong neighbours cost at most a fraction 8η/(1 - p) of the exponent βnI_t*. That fraction
    vanishes when γ = o(β(p - q)/p), which is γ = o(β) if p/q stays above 1."""
    start = MODEL.where("eta > 0", "beta > 0", fraction="eta*beta*(p - q)/p")
    cost = "fraction*t_star*(p - q)/(1 - p) <= 8*eta/(1 - p)*beta*I_star"
    return Proposition(
        start, follows(cost, T_STAR_INSIDE, INFORMATION_AT_LEAST, free="t_star I_star")
    )

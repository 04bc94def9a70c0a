"""The proof of Theorem 1: its hypotheses give Theorem 4's, and Theorem 4 gives a good start."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import INFORMATION_AT_MOST
from ratecheck import Proposition, follows

PROOF = "S.6.3, proof of Theorem 1"


@suite.claim("theorem1.step-condition", place=PROOF, expect="proved", formal=True)
def state_condition() -> Proposition:
    """(p - q)²/p is at least (1 - p)I_t*. So when p < 1 - ε₀ and β²nI_t*/log(1/β) → ∞, Theorem 4's
    condition holds."""
    return Proposition(
        MODEL, follows("(p - q)^2/p >= (1 - p)*I_star", INFORMATION_AT_MOST, free="I_star")
    )


@suite.claim(
    "theorem1.step-start",
    place=PROOF,
    given="γ = p/(βn(p-q)²), Theorem 4's fraction of errors",
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_start() -> Proposition:
    """INIT's fraction of errors is at most β/((1 - p)β²nI_t*). So it is o(β), and under the
    theorem's further condition o(β(p - q)/p), as Lemma 4 asks."""
    sizes = MODEL.where("beta > 0", "n > 0", fraction="p/(beta*n*(p - q)^2)")
    small = "fraction/beta*(1 - p)*beta^2*n*I_star <= 1"
    return Proposition(sizes, follows(small, INFORMATION_AT_MOST, free="I_star"))

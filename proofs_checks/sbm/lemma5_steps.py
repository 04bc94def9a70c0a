"""The proof of Lemma 5: the tilted distribution of the log likelihood ratio Z, which is -L or B."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import POSITIVE, T_STAR_IS_BEST
from ratecheck import Proposition, follows

PROOF = "proof of Lemma 5"
TILTED = MODEL.where(chance="u_star/(u_star + v_star)")
CHANCE = "chance == B/(L + B)"
L_AT_MOST, B_AT_MOST = "0 < L < (p - q)/q", "0 < B < (p - q)/(1 - p)"


@suite.claim(
    "lemma5.extremum",
    place=PROOF,
    expect="refuted",
    correction="lemma5.extremum-corrected",
    effect="Lemma 5 stands: the proof uses only that f'(t*) = 0.",
    formal=True,
)
def state_extremum() -> Proposition:
    """t* is the maximum point of the moment generating function."""
    return Proposition(MODEL.where("t > 0"), "f <= u_star + v_star")


@suite.claim(
    "lemma5.extremum-corrected", place=PROOF, origin="corrected", expect="proved", formal=True
)
def state_extremum_corrected() -> Proposition:
    """t* is the minimum point of the moment generating function."""
    values = "f == exp(-I_t)", "least == exp(-I_star)"
    return Proposition(
        MODEL.where(least="u_star + v_star"),
        follows("f >= least", *values, T_STAR_IS_BEST, free="I_t I_star"),
    )


@suite.claim("lemma5.change-of-measure", place=PROOF, expect="proved", formal=True)
def state_change_of_measure() -> Proposition:
    """Each draw's distribution under the null is its tilted distribution times exp(-I_t* - t*y)."""
    return Proposition(
        TILTED,
        "p == exp(-I_star)*exp(t_star*L)*chance",
        "1 - p == exp(-I_star)*exp(-t_star*B)*(1 - chance)",
    )


@suite.claim("lemma5.moments", place=PROOF, expect="proved", formal=True)
def state_moments() -> Proposition:
    """Z has mean 0. Its second and third absolute moments reduce to these closed forms."""
    return Proposition(
        TILTED,
        follows("-chance*L + (1 - chance)*B == 0", CHANCE),
        follows("chance*L^2 + (1 - chance)*B^2 == L*B", CHANCE),
        follows("chance*L^3 + (1 - chance)*B^3 == L*B*(L^2 + B^2)/(L + B)", CHANCE),
    )


@suite.claim("lemma5.lindeberg", place=PROOF, expect="proved", formal=True)
def state_lindeberg_condition() -> Proposition:
    """The two inputs to Lindeberg's condition: when δ is bounded and p < 1 - ε₀, the variance LB
    is of the order of (p - q)²/p, and Z is bounded."""
    return Proposition(
        MODEL,
        follows("(p - q)^2/p <= L*B", "L > (p - q)/p", "B > p - q", free="L B"),
        follows("L*B <= (1 + delta)/(1 - p)*(p - q)^2/p", L_AT_MOST, B_AT_MOST, free="L B"),
        follows("L <= delta/(1 - p)", L_AT_MOST, free="L"),
        follows("B <= delta/(1 - p)", B_AT_MOST, free="B"),
    )


@suite.claim("lemma5.lyapunov-moments", place=PROOF, expect="proved", formal=True)
def state_lyapunov_moments() -> Proposition:
    """When p ≫ q and p < 1 - ε₀, so that B = o(L), the second moment is of the order of pL and the
    third of pL². Lyapunov's ratio is then of the order of √(L/p)."""
    return Proposition(
        MODEL,
        follows("(p - q)*L <= L*B <= p*L/(1 - p)", "B > p - q", B_AT_MOST, "L > 0", free="L B"),
        follows("(L + B)/2 <= (L^2 + B^2)/(L + B) <= L + B", *POSITIVE, free="L B"),
    )

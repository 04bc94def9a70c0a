"""Lemma 1(1): t* is the only maximiser of I_t."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL, ORDERED, make_symbols
from proofs_checks.sbm._shared_steps import POSITIVE, T_STAR_INSIDE, T_STAR_IS_BEST
from ratecheck import Proposition, Result, follows, sbm

PROOF = "proof of Lemma 1"

CURVE = MODEL.where(slope="diff(I_t, t)", curvature="diff(I_t, t, 2)")
CURVATURE = follows("curvature == -u*v*(L + B)^2/f^2")
CONCAVE = follows("curvature < 0", CURVATURE, "u > 0", "v > 0", *POSITIVE, free="u v L B")


@suite.claim("lemma1.maximiser", place="Lemma 1(1)", expect="proved", formal=True)
def state_maximiser() -> Proposition:
    """I_t is strictly concave, and is largest at t*, which lies between 0 and 1."""
    return Proposition(CURVE, T_STAR_INSIDE, T_STAR_IS_BEST, CONCAVE)


@suite.claim(
    "lemma1.mirror",
    place="Lemma 1(1)",
    latex=r"I_t(q,p) = I_{1-t}(p,q), \quad I_0 = I_1 = 0",
    given=ORDERED,
    expect="proved",
)
def check_symmetry() -> Result:
    """Exchanging p and q mirrors I_t, which vanishes at 0 and 1. So 1 - t* maximises I_t(q, p)."""
    t, p, q = make_symbols("t p q")
    return MODEL.where(
        exchanged=str(sbm.chernoff_divergence(1 - t, q, p)),
        I_0=str(sbm.chernoff_divergence(0, p, q)),
        I_1=str(sbm.chernoff_divergence(1, p, q)),
    ).check("exchanged == I_t", "I_0 == I_1 == 0")


@suite.claim("lemma1.first-derivative", place=PROOF, expect="proved", formal=True)
def state_first_derivative() -> Proposition:
    """The slope of I_t is (uL - vB)/f, which vanishes at t*."""
    return Proposition(CURVE, "slope == (u*L - v*B)/f", "u_star*L == v_star*B")


@suite.claim(
    "lemma1.second-derivative",
    place=PROOF,
    expect="refuted",
    correction="lemma1.second-derivative-corrected",
    effect="Lemma 1 stands: the proof uses only the sign, and the true value is negative too.",
    formal=True,
)
def state_second_derivative() -> Proposition:
    """The second derivative of I_t is -(uL² + vB²)/f²."""
    return Proposition(CURVE.where("t > 0"), "curvature == -(u*L^2 + v*B^2)/f^2")


@suite.claim(
    "lemma1.second-derivative-corrected",
    place=PROOF,
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_second_derivative_corrected() -> Proposition:
    """The second derivative of I_t is -uv(L + B)²/f², which is negative."""
    return Proposition(CURVE, CURVATURE, CONCAVE)

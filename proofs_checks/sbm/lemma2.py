"""Lemma 2: the size of I_t*."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL, make_symbols
from proofs_checks.sbm._shared_steps import INFORMATION_AT_LEAST, INFORMATION_AT_MOST, T_STAR_INSIDE
from ratecheck import Proposition, Setting, follows, sbm

PROOF = "proof of Lemma 2"
J_DEFINED = "J_t(x, y) = 2(tx + (1-t)y - x^t y^(1-t))"


def format_j_term(x: str, y: str) -> str:
    return f"2*(t*({x}) + (1 - t)*({y}) - ({x})^t*({y})^(1 - t))"


GAPS = MODEL.where(
    "0 < t < 1", J_edge=format_j_term("q", "p"), J_no_edge=format_j_term("1 - q", "1 - p")
)


@suite.claim("lemma2.bounded-ratio", place="Lemma 2(1)", expect="proved", formal=True)
def state_bounded_ratio() -> Proposition:
    """I_t*/(δ²q) lies between 1/(8(1 + δ)) and 1/(1 - p). So I_t* is of the order of δ²q when δ
    is bounded and p < 1 - ε₀."""
    between = "delta^2*q/(8*(1 + delta)) <= I_star <= delta^2*q/(1 - p)"
    return Proposition(
        MODEL, follows(between, INFORMATION_AT_LEAST, INFORMATION_AT_MOST, free="I_star")
    )


@suite.claim("lemma2.large-ratio", place="Lemma 2(2)", expect="proved", formal=True)
def state_large_ratio() -> Proposition:
    """I_t* lies between t*p (δ/(1 + δ))²/8 and p/(1 - p), which are of the orders of t*p and p as
    δ → ∞ with p < 1 - ε₀. The lower bound holds even without its factor t*."""
    floor = "p/8*(delta/(1 + delta))^2"
    return Proposition(
        MODEL,
        follows(f"t_star*{floor} <= {floor}", T_STAR_INSIDE, free="t_star"),
        follows(f"{floor} <= I_star", INFORMATION_AT_LEAST, free="I_star"),
        follows("I_star <= p/(1 - p)", INFORMATION_AT_MOST, free="I_star"),
    )


@suite.claim(
    "lemma2.closed-form", place="Lemma 2", origin="extension", expect="proved", formal=True
)
def state_closed_form() -> Proposition:
    """I_t* falls short of -log(1 - p) by exactly t*B + log(1 + B/L)."""
    return Proposition(MODEL, "I_star == -log(1 - p) - t_star*B - log(1 + B/L)")


@suite.claim("lemma2.split", place=PROOF, expect="proved", formal=True)
def state_split() -> Proposition:
    """1 - exp(-I_t) is the mean of a term for edges and one for missing edges, and I_t is at least
    that mean."""
    return Proposition(
        GAPS.where(mean="J_edge/2 + J_no_edge/2"),
        follows("I_t >= mean", "mean == 1 - exp(-I_t)", free="I_t"),
    )


@suite.claim("lemma2.hellinger", place=PROOF, expect="proved", formal=True)
def state_hellinger_bound() -> Proposition:
    """J_t(x, y) is between 2 min(t, 1 - t) and 2 times (√x - √y)²."""
    pair = Setting(
        ["x > 0", "y > 0", "0 < t < 1"], {"h": "(sqrt(x) - sqrt(y))^2", "s": "sqrt(x/y)"}
    )
    between = f"2*min(t, 1 - t)*h <= {format_j_term('x', 'y')} <= 2*h"
    return Proposition(pair, follows(between, "x == y*s^2", "s > 0", free="s"))


@suite.claim("lemma2.missing-edges", place=PROOF, expect="proved", formal=True)
def state_missing_edges() -> Proposition:
    """The term for missing edges is at most (p - q)²/(2(1 - p))."""
    return Proposition(GAPS, "J_no_edge <= (p - q)^2/(2*(1 - p))")


@suite.claim("lemma2.dense-limit", place=PROOF, given="p is fixed", expect="proved", formal=True)
def state_dense_limit() -> Proposition:
    """When p is fixed and δ → ∞, exp(-I_t*) tends to 1 - p."""
    information = sbm.chernoff_information(*make_symbols("p q"))
    return Proposition(Setting("p in (0, 1)", {"I": information}), "limit(I, q, 0+) == -log(1 - p)")

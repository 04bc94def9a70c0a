"""Lemma 1(2): the size of t*, and the forms of it that the proof passes through."""

import ratecheck
from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import LOGS, MODEL, ORDERED, make_symbols
from proofs_checks.sbm._shared_steps import POSITIVE, T_STAR_SPLIT
from ratecheck import Proposition, Result, Setting, all_of, follows, sbm

PROOF = "proof of Lemma 1"
ODDS = MODEL.where(y="q/(1 - q)")


def check_limit_in_delta(statement: str) -> Result:
    """Check a limit of t* at a fixed q, through its form (S6.30) in δ and y."""
    form = {
        "t_star": "1 - (log(B/(delta*y)) - log(L/delta))/(L + B)",
        "L": "log(1 + delta)",
        "B": "-log(1 - delta*y)",
        "q": "y/(1 + y)",
    }
    return all_of(
        {
            "the form": ODDS.check("y > 0", *(f"{name} == {text}" for name, text in form.items())),
            "its limit": ratecheck.check(statement, "y > 0", define=form),
        }
    )


@suite.claim("lemma1.bounded-ratio", place="Lemma 1(2)", expect="proved", formal=True)
def state_bounded_ratio() -> Proposition:
    """t* is at least 1/(2 + L) from 0 and 1/(2 + B) from 1. These margins are the lemma's constant
    C, since L = log(1 + δ) and B < log(1/ε₀) are bounded when δ is and p < 1 - ε₀."""
    return Proposition(
        MODEL,
        follows(
            "1/(2 + L) <= t_star <= 1 - 1/(2 + B)",
            T_STAR_SPLIT,
            follows("L/(2 + L) <= of_L <= L/2", "L > 0", free="L"),
            follows("B/2 <= of_B <= B - B/(2 + B)", "B > 0", free="B"),
            *POSITIVE,
            free="L B of_L of_B",
        ),
    )


@suite.claim(
    "lemma1.large-ratio",
    place="Lemma 1(2)",
    latex=r"\frac{\log L}{L + B} < t^* < \frac{\log(1 + L) + B}{L + B}",
    given=[ORDERED, LOGS],
    expect="proved",
)
def check_large_ratio() -> Result:
    """t* lies between (log L)/(L + B) and (log(1 + L) + B)/(L + B). As δ → ∞ with B bounded, both
    are (1 + o(1)) (log L)/L, however p moves."""
    sandwich = "log(L)/(L + B) < t_star < (log(1 + L) + B)/(L + B)"
    return all_of(
        {
            "bounds": MODEL.check(follows(sandwich, T_STAR_SPLIT, *POSITIVE, free="L B")),
            "lower": ratecheck.check("log(L)/(L + B) ~ log(L)/L", "B > 0", as_="L -> oo"),
            "upper": ratecheck.check("(log(1 + L) + B)/L ~ log(L)/L", "B > 0", as_="L -> oo"),
        }
    )


@suite.claim(
    "lemma1.forms",
    place=PROOF,
    given="the factor (1+δ)^(q-1) of our copy is read as (1+δ)q - 1",
    expect="proved",
    formal=True,
)
def state_forms() -> Proposition:
    """The three displayed forms of t*, in p and q, in δ and q, and for large δ, are equal."""
    return Proposition(
        MODEL,
        "t_star == log((p - 1)*(log(1 - p) - log(1 - q))/(p*(log(p) - log(q))))"
        " / log(q*(1 - p)/(p*(1 - q)))",
        "t_star == log(((1 + delta)*q - 1)*log((1 - (1 + delta)*q)/(1 - q))"
        " / ((1 + delta)*q*log(1 + delta))) / log((1 - (1 + delta)*q)/((1 - q)*(1 + delta)))",
        "t_star == (-log(log(1 + delta)) + log(-(1 - p)/p*log((1 - p)/(1 - q))))"
        " / (-log(1 + delta) + log((1 - p)/(1 - q)))",
    )


@suite.claim("lemma1.complement", place="(S6.29), (S6.30)", expect="proved", formal=True)
def state_complement() -> Proposition:
    """B is -log(1 - δy), and 1 - t* has the two displayed forms."""
    return Proposition(
        ODDS,
        "B == -log(1 - delta*y)",
        "1 - t_star == (log(1/y) + log(B) - log(L))/(L + B)",
        "1 - t_star == (log(1/(delta*y)) + log(B) - log(L/delta))/(L + B)",
    )


@suite.claim("lemma1.bracket", place=PROOF, expect="proved", formal=True)
def state_bracket() -> Proposition:
    """B/(yL) never reaches the two values at which t* would be 1 or 0."""
    return Proposition(ODDS, "1 < B/(y*L) < (1 + delta)/(1 - delta*y)")


@suite.claim(
    "lemma1.taylor",
    place=PROOF,
    latex=r"t^* = \frac12 - \delta\,\frac{1 - 2q}{24(1 - q)} + o(\delta)",
    given=["δ → 0", "q is fixed"],
    expect="proved",
)
def check_taylor_bound() -> Result:
    """As p nears q, t* is 1/2 - δ(1 - 2q)/(24(1 - q)) to first order."""
    return check_limit_in_delta("limit((t_star - 1/2)/delta, delta, 0+) == -(1 - 2*q)/(24*(1 - q))")


@suite.claim(
    "lemma1.taylor-quotient",
    place=PROOF,
    latex=r"1 - t^* = \frac12\,\frac{y(1 + 5\delta y/12) + 1 - 5\delta/12}"
    r"{y(1 + \delta y/2) + 1 - \delta/2} + o(\delta)",
    given=["δ → 0", "q is fixed", "y = q/(1-q)"],
    expect="proved",
)
def check_taylor_quotient() -> Result:
    """The quotient from which that expansion is read agrees with 1 - t* to first order."""
    quotient = "(y*(1 + 5*delta*y/12) + 1 - 5*delta/12)/(y*(1 + delta*y/2) + 1 - delta/2)"
    return check_limit_in_delta(f"limit((1 - t_star - {quotient}/2)/delta, delta, 0+) == 0")


@suite.claim("lemma1.sparse-limit", place=PROOF, given="δ is fixed", expect="proved", formal=True)
def state_sparse_limit() -> Proposition:
    """In sparse graphs t* tends to 1 - log(δ/L)/L."""
    delta, q = make_symbols("delta q")
    return Proposition(
        Setting(
            "delta in (0, oo)", {"t_star": sbm.t_star((1 + delta) * q, q), "L": "log(1 + delta)"}
        ),
        "limit(t_star, q, 0+) == (L - log(delta) + log(L))/L",
    )


@suite.claim("lemma1.logarithmic-mean", place=PROOF, expect="proved", formal=True)
def state_logarithmic_mean() -> Proposition:
    """log(δ/L) lies between L/2 and L = log(1 + δ), so that limit is between 0 and 1/2."""
    return Proposition(
        Setting("delta > 0"), "log(1 + delta) > log(delta) - log(log(1 + delta)) > log(1 + delta)/2"
    )

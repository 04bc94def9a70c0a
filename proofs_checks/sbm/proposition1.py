"""Proposition 1: the mean loss of rule (3.12), which knows p and q, computed without simulation."""

import ratecheck
from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import POSITIVE, T_STAR_INSIDE
from ratecheck import Proposition, Result, all_of, follows
from ratecheck.prove import Derivation
from ratecheck.prove.hints import (
    Hint,
    cite_theorem,
    rewrite_term,
    show_statement,
    state_lemma,
    use_lemma,
)

SIGNS = [use_lemma(Proposition(MODEL, follows(sign))) for sign in POSITIVE]


def bound_tail(count: str, size: str, side: str, tilt: str, cumulant: str, bound: str) -> Hint:
    """Chernoff's bound on the count of edges to `size` nodes, at the threshold of rule (3.12)."""
    return cite_theorem(
        f"Chernoff {side} tail", U=count, t=f"{size}*theta", s=tilt, c=cumulant, r=bound
    )


TILTED = MODEL.where(
    "0 < t < 1",
    "m, j in integers [0, oo)",
    "X ~ Binomial(m, p)",
    "Y ~ Binomial(j, q)",
    down="-t*(L + B)",
    up="(1 - t)*(L + B)",
    **{"cumulant(x, s)": "log(1 - x + x*exp(s))"},
)
MISSED = Derivation(
    TILTED,
    "P[X <= m*theta] <= exp(m*log(f))",
    *SIGNS,
    bound_tail("X", "m", "lower", "down", "m*cumulant(p, down)", "exp(m*log(f))"),
)
ADMITTED = Derivation(
    TILTED,
    "P[Y >= j*theta] <= exp(j*log(f))",
    *SIGNS,
    bound_tail("Y", "j", "upper", "up", "j*cumulant(q, up)", "exp(j*log(f))"),
)


@suite.claim(
    "proposition1.right-start",
    place="Proposition 1",
    given="the initial labels are right; X and Y count a member's and another node's edges to them",
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_correct_start() -> Proposition:
    """The exact mean loss of rule (3.12) is at most exp(-(n₁ - 1)I_t*), with ties as errors."""
    groups = MODEL.where(
        "n1, n2 in integers [1, oo)", "X ~ Binomial(n1 - 1, p)", "Y ~ Binomial(n1, q)"
    )
    missed, admitted = "P[X <= (n1 - 1)*theta]", "P[Y >= n1*theta]"
    average = state_lemma(
        "n1, n2 >= 1, 0 < z <= 1, a <= exp((n1 - 1)*log(z)), b <= exp(n1*log(z))",
        "(n1*a + n2*b)/(n1 + n2) <= exp(-(n1 - 1)*-log(z))",
        "exp(n1*log(z)) <= exp((n1 - 1)*log(z))",
    )
    return Derivation(
        groups,
        f"(n1*{missed} + n2*{admitted})/(n1 + n2) <= exp(-(n1 - 1)*I_star)",
        rewrite_term("I_star", "-log(u_star + v_star)"),
        use_lemma(Proposition(MODEL, follows(T_STAR_INSIDE))),
        use_lemma(MISSED, t="t_star", m="n1 - 1", j="n1"),
        use_lemma(ADMITTED, t="t_star", m="n1 - 1", j="n1"),
        use_lemma(
            Derivation(
                MODEL.where("0 < t < 1"),
                "0 < f <= 1",
                "u <= t*q + (1 - t)*p",
                "v <= t*(1 - q) + (1 - t)*(1 - p)",
            ),
            t="t_star",
        ),
        use_lemma(average, z="u_star + v_star", a=missed, b=admitted),
    )


@suite.claim(
    "proposition1.wrong-start",
    place="Proposition 1 and Lemma 4, (S6.10)",
    given="the initial community holds m of a member's fellow members and j other nodes",
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_wrong_start() -> Proposition:
    """The exact chance of missing a member is at most exp(-mI_t* + jt*(p - q)/(1 - p))."""
    missed, bound = "P[X + Y <= (m + j)*theta]", "exp(m*log(f) + j*t*(p - q)/(1 - p))"
    cumulant = "m*cumulant(p, down) + j*cumulant(q, down)"
    exponent = state_lemma(
        "m, j >= 0, t > 0, a, B in reals, b <= 0, c >= B",
        "m*(a - t*B) + j*b + (m + j)*t*B <= m*a + j*t*c",
    )
    at_any_tilt = Derivation(
        TILTED,
        f"{missed} <= {bound}",
        *SIGNS,
        show_statement(
            f"{cumulant} - down*((m + j)*theta) <= log({bound})",
            *SIGNS,
            rewrite_term("cumulant(p, down)", "log(f) - t*B"),
            "cumulant(q, down) <= 0",
            "B <= (p - q)/(1 - p)",
            use_lemma(exponent, a="log(f)", b="cumulant(q, down)", c="(p - q)/(1 - p)", B="B"),
        ),
        bound_tail("X + Y", "(m + j)", "lower", "down", cumulant, bound),
    )
    return Derivation(
        MODEL.where("m, j in integers [0, oo)", "X ~ Binomial(m, p)", "Y ~ Binomial(j, q)"),
        f"{missed} <= exp(-m*I_star + j*t_star*(p - q)/(1 - p))",
        rewrite_term("-m*I_star", "m*log(u_star + v_star)"),
        use_lemma(Proposition(MODEL, follows(T_STAR_INSIDE))),
        use_lemma(at_any_tilt, t="t_star"),
    )


@suite.claim(
    "proposition1.two-cases",
    place="S.6.2, proof of Proposition 1",
    latex=r"e^{-E} + 2n^{-(1+C_0)} \le 3e^{-E} \text{ if } E \le (1 + C_0)\log n,"
    r" \text{ and } \le 3n^{-(1+C)} \text{ if } E \ge (1 + C)\log n",
    given=["E = (1 - η)βnI_t*", "0 < C ≤ C₀", "n > 1"],
    expect="proved",
)
def check_two_cases() -> Result:
    """Lemma 4's bound is of the order of its exponential term up to the threshold of exact
    recovery, and of the order of n^-(1+C) beyond it."""
    bound, domain = "exp(-X) + 2*exp(-(1 + C0)*log_n)", ["X > 0", "log_n > 0", "0 < C <= C0"]
    return all_of(
        {
            "below": ratecheck.check(f"{bound} <= 3*exp(-X)", domain, where="X <= (1 + C0)*log_n"),
            "beyond": ratecheck.check(
                f"{bound} <= 3*exp(-(1 + C)*log_n)", domain, where="X >= (1 + C)*log_n"
            ),
        }
    )

"""Section S.3.3: which exponents meet the conditions of Corollary S1."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    COMPARABLE,
    SEPARATED,
    check_comparable_implication,
    check_separated_implication,
)
from ratecheck import Result

PLACE = "Section S.3.3"
RATIO = "limit(p*beta/(q*(1 - beta)), n, oo) > 2"


@suite.claim(
    "section-s3-3.ratio",
    place=PLACE,
    latex=r"\lim \frac{p\beta}{q(1-\beta)} > 2 \implies b = a,\ c = 0",
    given=[*COMPARABLE, "β ≤ 1/2"],
    expect="proved",
)
def check_ratio() -> Result:
    """If lim pβ/(q(1-β)) > 2, then b = a and c = 0."""
    return check_comparable_implication([RATIO, "beta <= 1/2"], ["b == a", "c == 0"])


@suite.claim(
    "section-s3-3.comparable",
    place=PLACE,
    latex=r"\lim \frac{p\beta}{q(1-\beta)} > 2,\ a < 1/2 \implies"
    r" \frac{\beta nq^4}{p^2\log(1/\beta)} \to \infty",
    given=COMPARABLE,
    expect="proved",
)
def check_comparable_regime() -> Result:
    """If lim pβ/(q(1-β)) > 2 and a < 1/2, the conditions of Corollary S1 hold."""
    return check_comparable_implication([RATIO, "a < 1/2"], "Corollary S1")


@suite.claim(
    "section-s3-3.separated",
    place=PLACE,
    latex=r"4b + c - 2a < 1 \implies \lim \frac{p\beta}{q(1-\beta)} > 2,\quad"
    r" \frac{\beta nq^4}{p^2\log(1/\beta)} \to \infty",
    given=SEPARATED,
    origin="uncertain",
    expect="refuted",
    correction="section-s3-3.separated-corrected",
    effect="Corollary S1 is unaffected. The sign of 2a is wrong, in the paper or in our copy of "
    "it, and the corollary's bound on p/q also needs b > c.",
)
def check_separated_regime() -> Result:
    """If 4b + c - 2a < 1, the conditions of Corollary S1 hold."""
    witness = ["a == 1/4", "b == 1/4", "c == 0"]  # Then βnq⁴/p² falls like n^(-1/2).
    return check_separated_implication(["4*b + c - 2*a < 1", RATIO, *witness], "Corollary S1")


@suite.claim(
    "section-s3-3.separated-corrected",
    place=PLACE,
    latex=r"2a + 4b + c < 1,\ b > c \implies \lim \frac{p\beta}{q(1-\beta)} > 2,\quad"
    r" \frac{\beta nq^4}{p^2\log(1/\beta)} \to \infty",
    given=SEPARATED,
    origin="corrected",
    expect="proved",
)
def check_corrected_separated_regime() -> Result:
    """If 2a + 4b + c < 1 and b > c, the conditions of Corollary S1 hold."""
    return check_separated_implication(["2*a + 4*b + c < 1", "b > c"], "Corollary S1")

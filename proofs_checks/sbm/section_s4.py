"""Section S4: the definition of NMI."""

from proofs_checks.sbm import suite
from ratecheck import Proposition, Result, Setting

TWO_GROUPS = "both labellings put the same n₁ nodes in one group and the other n₂ in another"
FRACTIONS = Setting(
    ["n1 >= 1", "n2 >= 1"],
    {"n": "n1 + n2", "P1": "n1/n", "P2": "n2/n", "H": "-P1*log(P1) - P2*log(P2)"},
)


def format_nmi(joint: dict[tuple[int, int], str]) -> str:
    """The NMI of two labellings with the marginals P1 and P2, from the nonzero joint masses."""
    terms = (f"{mass}*log({mass}/(P{k}*P{j}))" for (k, j), mass in joint.items())
    return f"2*({' + '.join(terms)})/(H + H)"


@suite.claim(
    "section-s4.nmi",
    place="Section S4",
    latex=r"P(X = k, Y = l) = \frac{|\{(i, j) : c_1(i) = k, c_2(j) = l\}|}{n^2}"
    r" \implies NMI(c, c) = 1",
    given=TWO_GROUPS,
    expect="refuted",
    correction="section-s4.nmi-corrected",
    effect="No theorem uses NMI. This distribution makes X and Y independent, so every score would "
    "be 0; the scores that the paper compares must have come from the usual one.",
)
def check_printed_nmi() -> Result:
    """With the joint distribution that counts pairs of nodes, a perfect clustering gets the top NMI
    of 1."""
    pairs = {(k, j): f"n{k}*n{j}/n^2" for k in (1, 2) for j in (1, 2)}
    return FRACTIONS.where(NMI=format_nmi(pairs)).refute("NMI == 1", n1=2, n2=2)


@suite.claim(
    "section-s4.nmi-corrected", place="Section S4", origin="corrected", expect="proved", formal=True
)
def state_corrected_nmi() -> Proposition:
    """With the joint distribution that counts single nodes, a perfect clustering gets the top NMI
    of 1."""
    return Proposition(
        FRACTIONS.where(NMI=format_nmi({(k, k): f"n{k}/n" for k in (1, 2)})), "NMI == 1"
    )

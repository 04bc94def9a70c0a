"""The proof of Lemma 7: the accuracy that it needs of the estimates when p ≫ q."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    INIT,
    SEPARATED,
    check_separated_implication,
)
from ratecheck import Result

ACCURATE = "sqrt(p/(beta*n*(p - q)^2)) == o(q*log(L)/L)"


@suite.claim(
    "lemma7.accuracy",
    place="proof of Lemma 7 and Theorem 3, p ≫ q",
    latex=r"\sqrt{\frac{p}{\beta n(p-q)^2}} = o\left(q\,\frac{\log L}{L}\right)",
    given=[*SEPARATED, INIT, "the accuracy η₀ that the proof takes from Lemma 6 is at least η₁"],
    origin="assumed",
    expect="refuted",
    correction="lemma7.accuracy-corrected",
    effect="For p ≫ q the proof of Theorem 3 needs a further hypothesis, or a sharper bound than "
    "Lemma 6's. This refutes the appeal to that lemma, and neither the accuracy of the estimates "
    "nor the theorem.",
)
def check_accuracy() -> Result:
    """Under the conditions of Theorem 3, the relative error η₁ = √(p/(βn(p-q)²)) of Lemma 6 is
    o(q (log L)/L), where L = log(p/q)."""
    witness = ["a == 1/10", "b == 1/2", "c == 0"]  # It is inside Theorem 3's cell of Table S.2.
    return check_separated_implication(["Theorem 3", "b + 3*a + 2*c < 1", *witness], ACCURATE)


@suite.claim(
    "lemma7.accuracy-corrected",
    place="proof of Lemma 7 and Theorem 3, p ≫ q",
    latex=r"3a + 2b + c < 1 \implies"
    r" \sqrt{\frac{p}{\beta n(p-q)^2}} = o\left(q\,\frac{\log L}{L}\right)",
    given=SEPARATED,
    origin="corrected",
    expect="proved",
)
def check_accuracy_corrected() -> Result:
    """If 3a + 2b + c < 1, then η₁ = o(q (log L)/L)."""
    return check_separated_implication("3*a + 2*b + c < 1", ACCURATE)

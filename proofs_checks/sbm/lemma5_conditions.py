"""The proof of Lemma 5: the steps that compare orders when p ≫ q."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    SEPARATED,
    check_separated_implication,
)
from ratecheck import Result

# The ratio of one tilted variable is √(L/p), and the sum has βn of them.
LYAPUNOV = "sqrt(L/p) == o(sqrt(beta*n))"
DEGREE = "limit(log(beta*n*p)/log(L), n, oo) > 3"


@suite.claim(
    "lemma5.lyapunov",
    place="proof of Lemma 5, p ≫ q",
    latex=r"\lim \frac{\log \beta np}{\log L} > 3 \implies \sqrt{L/p} = o(\sqrt{\beta n})",
    given=SEPARATED,
    origin="corrected",
    expect="proved",
)
def check_lyapunov_condition() -> Result:
    """If lim log(βnp)/log L > 3, the Lyapunov ratio √(L/p) is o(√(βn)). The proof shows o(√n),
    which is too little when β → 0."""
    return check_separated_implication(DEGREE, LYAPUNOV)


@suite.claim(
    "lemma5.window",
    place="proof of Lemma 5, p ≫ q",
    latex=r"\lim \frac{\log \beta np}{\log L} > 3 \implies"
    r" \sqrt{\beta npL} = o\left(\beta np\,\frac{\log L}{L}\right)",
    given=[*SEPARATED, "t* ~ (log L)/L, and one tilted variable has variance ≍ pL"],
    expect="proved",
)
def check_window() -> Result:
    """If lim log(βnp)/log L > 3, the standard deviation of the tilted sum is o(βn p t*)."""
    return check_separated_implication(DEGREE, "sqrt(beta*n*p*L) == o(beta*n*p*log(L)/L)")

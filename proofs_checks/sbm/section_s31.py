"""Section S.3.1: the two examples of what the conditions allow."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import COMPARABLE, check_comparable_implication, check_conditions
from ratecheck import Result

SPARSE = {"p": "log(n)/n", "q": "1/(n*log(n))", "beta": "log(n)^(-1/4)"}
IN_WORDS = "p = (log n)/n, q = 1/(n log n), β = (log n)^(-1/4)"


@suite.claim(
    "section-s3-1.small-community",
    place="Section S.3.1",
    latex=r"a = b = 1/4,\ c < 1/8 \implies \text{the conditions of Theorems 1 to 4}",
    given=COMPARABLE,
    expect="proved",
)
def check_small_community() -> Result:
    """With a = b = 1/4, every c < 1/8 meets the conditions of Theorems 1 to 4."""
    theorems = ["Theorem 1", "Theorem 2", "Theorem 3", "Theorem 4"]
    return check_comparable_implication(["a == 1/4", "b == 1/4", "c < 1/8"], theorems)


@suite.claim(
    "section-s3-1.sparse-graph",
    place="Section S.3.1",
    latex=r"\frac{\beta^2 nI_{t^*}}{\log(1/\beta)} \to \infty, \quad"
    r" \frac{\beta^2 n(p-q)^2}{p\log(1/\beta)} \to \infty",
    given=IN_WORDS,
    expect="proved",
)
def check_sparse_graph() -> Result:
    """These sequences meet the conditions of Theorems 1 and 4."""
    return check_conditions(["Theorem 1", "Theorem 4"], "separated", SPARSE)


@suite.claim(
    "section-s3-1.sparse-degree",
    place="Section S.3.1",
    latex=r"\bar d < 2(\log n)^{3/4}, \quad \bar d \sim \sqrt{\log n}",
    given=[IN_WORDS, "the community has βn nodes"],
    expect="proved",
)
def check_sparse_degree() -> Result:
    """The mean degree is eventually below 2 (log n)^(3/4). Indeed it is ~ √(log n)."""
    degree = "(n - 1)*q + beta*(beta*n - 1)*(p - q)"
    bounds = ["degree < 2*log(n)^(3/4)", "degree ~ sqrt(log(n))"]
    return check_conditions(bounds, "separated", SPARSE | {"degree": degree})

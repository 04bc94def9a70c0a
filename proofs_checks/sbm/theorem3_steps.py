"""The proof of Theorem 3: from Lemma 7's bound for one node to a bound on the loss."""

from proofs_checks.sbm import suite
from ratecheck import Proposition, Setting, follows

SLACK = ["E = βnI_t*", "η = η' + 1/√E"]
BOUNDS = Setting(
    ["X > 0", "n >= 1", "C > 0", "C0 > 0"],
    {
        "eta": "eta_node + 1/sqrt(X)",
        "threshold": "exp(-(1 - eta)*X)",
        "chernoff": "exp(-(1 - eta_node)*X)",
        "failure": "C*n^(-1 - C0)",
    },
)


@suite.claim("theorem3.step-markov", place="(S6.19)", expect="proved", formal=True)
def state_markov_bound() -> Proposition:
    """Markov's inequality at the theorem's threshold leaves exp(-√E), which tends to 0."""
    return Proposition(BOUNDS, "chernoff/threshold == exp(-sqrt(X))")


@suite.claim("theorem3.step-union", place="(S6.20)", expect="proved", formal=True)
def state_union_bound() -> Proposition:
    """When the threshold is that small, the union bound over the nodes tends to 0."""
    return Proposition(
        BOUNDS.where("threshold <= C*n^(-1 - C0/2)"),
        follows(
            "n*(chernoff + failure) <= C*n^(-C0/2) + C*n^(-C0)",
            "chernoff <= threshold",
            free="chernoff threshold",
        ),
    )

"""The proof of Theorem 2: from the minimax risk to a test between two labellings."""

from proofs_checks.sbm import suite
from ratecheck import Proposition, Setting


@suite.claim("theorem2.step-free-nodes", place="(S6.13)", expect="proved", formal=True)
def state_free_nodes() -> Proposition:
    """Freeing only a fraction η₀β of the labels costs at most a fraction 2/√E + 1/A of the exponent
    E, which vanishes as A → ∞."""
    return Proposition(
        Setting(["X > 0", "0 < beta < 1"], {"eta0": "1/sqrt(X)", "A": "beta*X/log(1/beta)"}),
        "log(2/(eta0*beta))/X <= 2/sqrt(X) + 1/A",
    )


@suite.claim(
    "theorem2.step-flips",
    place="before (S6.14)",
    given=[
        "Θ² holds the labellings whose group sizes are within 1 of n/2, for n = 2m or 2m + 1",
        "a given node is in a group of s nodes in 2 binomial(n - 1, s - 1) labellings",
    ],
    expect="proved",
    formal=True,
)
def state_flips() -> Proposition:
    """In at least half of the nearly balanced labellings a given node is in a group of s ≥ n/2
    nodes, and moving it gives a labelling that is still nearly balanced."""
    return Proposition(
        Setting("m in integers [1, oo), n >= 2, n/2 <= s <= n/2 + 1"),
        "2*(binomial(2*m - 1, m - 1) + binomial(2*m - 1, m))"
        " >= (binomial(2*m, m - 1) + binomial(2*m, m) + binomial(2*m, m + 1))/2",
        "2*binomial(2*m, m) >= (binomial(2*m + 1, m) + binomial(2*m + 1, m + 1))/2",
        "abs(s - 1 - n/2) <= 1",
    )

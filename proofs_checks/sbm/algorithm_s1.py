"""Algorithm S1: the pooled estimate of q."""

from proofs_checks.sbm import suite
from ratecheck import Proposition, Setting


@suite.claim(
    "algorithm-s1.background-density",
    place="Algorithm S1",
    given="e₂₁ edges leave the background, and e₂₂ lie within it",
    expect="proved",
    formal=True,
)
def state_background_density() -> Proposition:
    """Algorithm S1 estimates q by the fraction of joined pairs, among those not inside a
    community."""
    return Proposition(
        Setting(
            ["n1 >= 1", "n2 >= 2", "e21 >= 0", "e22 >= 0"],
            {"P21": "e21/(n1*n2)", "P22": "e22/binomial(n2, 2)"},
        ),
        "(n1*P21 + (n2 - 1)*P22/2)/(n1 + (n2 - 1)/2)"
        " == (e21 + e22)/(binomial(n1 + n2, 2) - binomial(n1, 2))",
    )

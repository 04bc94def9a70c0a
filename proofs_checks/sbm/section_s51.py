"""Section S.5.1: an example in which degrees do not identify the background."""

from proofs_checks.sbm import suite
from ratecheck import Proposition, Setting


@suite.claim(
    "section-s5.equal-degrees",
    place="Section S.5.1",
    given=["three groups of n/3 nodes", "no edge joins the two communities"],
    expect="proved",
    formal=True,
)
def state_equal_degrees() -> Proposition:
    """In the example, expected degrees differ by only q between the communities and background."""
    return Proposition(
        Setting(["n >= 3", "0 < q < 1/2"], {"p": "2*q", "size": "n/3"}),
        "(size - 1)*p + size*q == (n - 2)*q",
        "2*size*q + (size - 1)*q == (n - 1)*q",
    )

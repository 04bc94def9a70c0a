"""Table S.2: the implications between the theorems' conditions."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    COMPARABLE,
    SEPARATED,
    check_comparable_implication,
    check_separated_implication,
)
from ratecheck import Result, all_of


@suite.claim(
    "table-s2.nested-comparable",
    place="Theorems 1 to 4",
    latex=r"\text{Theorem 3} \implies \text{Theorem 1} \implies \text{Theorems 2 and 4}",
    given=COMPARABLE,
    origin="extension",
    expect="proved",
)
def check_comparable_nesting() -> Result:
    """The conditions are nested: Theorem 3's imply Theorem 1's, which imply those of Theorems 2
    and 4."""
    return all_of(
        {
            "3 ⇒ 1": check_comparable_implication("Theorem 3", "Theorem 1"),
            "1 ⇒ 2, 4": check_comparable_implication("Theorem 1", ["Theorem 2", "Theorem 4"]),
        }
    )


@suite.claim(
    "table-s2.nested-separated",
    place="Theorems 1 to 4",
    latex=r"\text{Theorem 2 or 3} \implies \text{Theorem 1} \implies \text{Theorem 4}",
    given=SEPARATED,
    origin="extension",
    expect="proved",
)
def check_separated_nesting() -> Result:
    """The conditions of Theorem 2, and those of Theorem 3, imply those of Theorem 1, which imply
    that of Theorem 4."""
    return all_of(
        {
            "2 ⇒ 1": check_separated_implication("Theorem 2", "Theorem 1"),
            "3 ⇒ 1": check_separated_implication("Theorem 3", "Theorem 1"),
            "1 ⇒ 4": check_separated_implication("Theorem 1", "Theorem 4"),
        }
    )

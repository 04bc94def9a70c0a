"""Table S.2: each cell is printed as sufficient for the conditions of one result.

The conditions are those of `sbm.exponent_setting`. Each check derives their exact region afresh.
Only Theorem 4's are printed in full: the others rest on our reading of Assumption 1.
"""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import (
    BOUNDED,
    EQUAL_EXPONENTS,
    INIT,
    INSIDE_MODEL,
    SETTINGS,
    Regime,
)
from ratecheck import Result, Table, sbm

PRINTED: dict[str, dict[Regime, list[str]]] = {
    "Assumption 1": {"comparable": ["a + 2*c < 1"], "separated": ["a + 2*c < 1"]},
    "Corollary 1": {
        "comparable": ["3*b + 2*c - 2*a < 1"],
        "separated": ["a + 2*c < 1", "3*b >= a"],
    },
    "Theorem 1": {"comparable": ["3*b + 2*c - 2*a < 1"], "separated": ["a + 2*c < 1"]},
    "Theorem 2": {"comparable": ["a + 2*c < 1"], "separated": ["a + 2*c < 1", "3*b >= a"]},
    "Theorem 3": {"comparable": ["4*b + 2*c - a < 1"], "separated": ["b + 3*a + 2*c < 1"]},
    "Theorem 4": {"comparable": ["2*b + 2*c - a < 1"], "separated": ["a + 2*c < 1"]},
}
READINGS = {
    "Corollary 1": ["its conditions are those of Theorems 1 and 2 together", BOUNDED],
    "Theorem 2": ["its conditions include Assumption 1, as Section S.5.3 indicates", BOUNDED],
    "Theorem 3": [INIT],
}

# What a cell takes for granted, as a premise and in words.
IMPLICIT_PREMISES: dict[tuple[str, Regime], dict[str, str]] = {
    ("Assumption 1", "comparable"): {"b == a": EQUAL_EXPONENTS},
    ("Theorem 2", "comparable"): {"b == a": EQUAL_EXPONENTS},
    ("Corollary 1", "separated"): {"a > 0": INSIDE_MODEL},
    ("Theorem 2", "separated"): {"a > 0": INSIDE_MODEL},
}


def declare_cell(result: str, regime: Regime, cell: list[str]) -> None:
    implicit = IMPLICIT_PREMISES.get((result, regime), {})

    def check_sufficiency() -> Result:
        setting = sbm.exponent_setting(regime)
        row = [" and ".join(cell), str(setting.region(result))]
        table = Table(result, ["cell", "exact region"], [row])
        return setting.implies([*cell, *implicit], result).showing(table)

    check_sufficiency.__doc__ = f"If {' and '.join(cell)}, the conditions of {result} hold."
    premises = r",\ ".join(cell).replace("*", "").replace(">=", r"\ge")
    suite.claim(
        f"table-s2.{result.lower().replace(' ', '')}-{regime}",
        place="Table S.2",
        latex=rf"{premises} \implies \text{{the conditions of {result}}}",
        given=[*SETTINGS[regime], *READINGS.get(result, []), *implicit.values()],
        origin="printed" if result == "Theorem 4" else "reconstructed",
        expect="proved",
    )(check_sufficiency)


for result, cells in PRINTED.items():
    for regime, cell in cells.items():
        declare_cell(result, regime, cell)

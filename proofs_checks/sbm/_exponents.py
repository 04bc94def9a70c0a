"""The setting of Section S.3.1 in words, and the paper's conditions on any sequences p, q and β."""

from collections.abc import Mapping, Sequence
from typing import Literal

import ratecheck
from ratecheck import Result, sbm

Regime = Literal["comparable", "separated"]

_POWERS = "p = n^-a and β = C₁ n^-c, with a, c in [0, 1) and C₁, C₂ in (0, 1)"
_ORDER = "I_t* ≍ (p-q)²/p, and Assumption 1 is β² n I_t*/log(1/β) → ∞"
COMPARABLE = (_POWERS, "p - q = C₂ n^-b with b ≥ a", _ORDER)
SEPARATED = (_POWERS, "p/q = C₂ n^b with b > 0", _ORDER)
SETTINGS = {"comparable": COMPARABLE, "separated": SEPARATED}

INIT = "γ_n ≍ p/(βn(p-q)²), the error of INIT in Theorem 4"
BOUNDED = "the condition p log³(p/q) < ∞ for p ≫ q means that this sequence is bounded"
INSIDE_MODEL = "a > 0, since a = 0 gives p = 1, which is outside the model"
EQUAL_EXPONENTS = "b = a, which is how Section S.3.1 glosses p ≍ q"


def check_comparable_implication(
    premises: str | Sequence[str], conclusions: str | Sequence[str]
) -> Result:
    """An implication when p ≍ q."""
    return sbm.exponent_setting("comparable").implies(premises, conclusions)


def check_separated_implication(
    premises: str | Sequence[str], conclusions: str | Sequence[str]
) -> Result:
    """An implication when p ≫ q."""
    return sbm.exponent_setting("separated").implies(premises, conclusions)


def check_conditions(
    results: Sequence[str],
    regime: Regime,
    sequences: Mapping[str, str],
    domain: Sequence[str] = (),
    assuming: Sequence[str] = (),
) -> Result:
    """Whether other formulas for p, q and beta meet the conditions of these results."""
    setting = sbm.exponent_setting(regime)
    conditions = [text for name in results for text in setting.conditions.get(name, [name])]
    define = {**setting.define, **sequences}
    return ratecheck.implies(assuming, list(dict.fromkeys(conditions)), domain, define=define)

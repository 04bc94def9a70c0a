"""The theorems' conditions when p, q and β are powers of n, as in Section S.3.1 of the supplement.

I_t* enters through its order, (p - q)²/p. That is Lemma 2 when p ≍ q. When p ≫ q the lemma gives
t* p ≲ I_t* ≲ p, and the upper bound is attained, since I_t* ~ -log(1 - p). With a = 0 the paper
has p = 1, which stands here for a constant p. Assumption 1, Corollary 1 and the initialiser's error
γ are reconstructed from the proofs, since the main text was not available.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from ratecheck import prove
from ratecheck.claims import Result
from ratecheck.formulas import Quantity
from ratecheck.runtime.arguments import require_choice

Regime = Literal["comparable", "separated"]

_RANGES = ("a in [0, 1)", "c in [0, 1)", "C1 in (0, 1)", "C2 in (0, 1)")
_SYMBOLS = {
    "p": "n^-a",
    "beta": "C1*n^-c",
    "lam": "log(1/beta)",
    "L": "log(p/q)",
    "I_star": "(p - q)^2/p",
    "gamma_n": "p/(beta*n*(p - q)^2)",
}
_ASSUMPTION_1 = "beta^2*n*I_star/lam -> oo"
_ESTIMABLE = "beta*n*(p - q)^4/p -> oo"


@dataclass(frozen=True)
class ExponentSetting:
    """The ranges of the exponents, the symbols' formulas, and each result's conditions."""

    domain: tuple[str, ...]
    define: Mapping[str, str]
    conditions: Mapping[str, tuple[str, ...]]

    def region(self, *conditions: str) -> prove.Region:
        """Where all these hold. Each is a result's name, such as "Theorem 3", or a condition."""
        return prove.region(self._expand_definitions(conditions), self.domain, define=self.define)

    def implies(self, premises: str | Sequence[str], conclusions: str | Sequence[str]) -> Result:
        """Whether the premises imply the conclusions. Both are as in `region`."""
        sides = self._expand_definitions(premises), self._expand_definitions(conclusions)
        return prove.implies(*sides, self.domain, define=self.define)

    def _expand_definitions(self, names: str | Sequence[str]) -> list[str]:
        listed = [names] if isinstance(names, str) else names
        return [text for name in listed for text in self.conditions.get(name, [name])]


def exponent_setting(regime: Regime) -> ExponentSetting:
    """p = n^-a, β = C1 n^-c, and p - q = C2 n^-b ("comparable") or p/q = C2 n^b ("separated")."""
    if require_choice("regime", regime, get_args(Regime)) == "comparable":
        b, q = "b in [a, oo)", "p - C2*n^-b"
        # Theorem 1 asks for this only when p/q -> 1; otherwise it is Assumption 1 again.
        upper: tuple[str, ...] = ("(p - q)/p*beta^2*n*I_star/lam -> oo",)
        lower: tuple[str, ...] = ()
        start = "gamma_n == o(beta/lam*(p - q))"
    else:
        b, q = "b in (0, oo)", "p/(C2*n^b)"
        upper = ()
        lower = (
            "p*L^3 == O(1)",
            "limit(log(L/p)/log(n), n, oo) < 1",
            "limit(log(beta*n*p)/log(L), n, oo) > 3",
        )
        start = "gamma_n == o(beta/lam*q*log(L)/L)"
    conditions = {
        "Assumption 1": (_ASSUMPTION_1,),
        "Corollary 1": (_ASSUMPTION_1, *upper, *lower),
        "Theorem 1": (_ASSUMPTION_1, *upper),
        "Theorem 2": (_ASSUMPTION_1, *lower),
        "Theorem 3": (_ASSUMPTION_1, _ESTIMABLE, start),
        "Theorem 4": ("beta^2*n*(p - q)^2/(p*lam) -> oo",),
        "Corollary S1": ("limit(p*beta/(q*(1 - beta)), n, oo) > 2", "beta/lam*n*q^4/p^2 -> oo"),
    }
    return ExponentSetting((_RANGES[0], b, *_RANGES[1:]), _SYMBOLS | {"q": q}, conditions)


def conditions_met(
    a: Quantity,
    b: Quantity,
    c: Quantity,
    regime: Regime,
    *,
    c1: Quantity = 0.25,
    c2: Quantity = 0.5,
) -> dict[str, bool]:
    """For each result of the paper, whether its conditions hold at these exponents.

    See `exponent_setting` for their meaning. A float is read as its decimal, so 0.1 is 1/10.
    The constants matter only to Corollary S1 on the boundary of its region.
    """
    point = {"a": a, "b": b, "c": c, "C1": c1, "C2": c2}
    return {
        name: bool(region.contains(**point)) for name, region in _compute_regions(regime).items()
    }


@cache
def _compute_regions(regime: Regime) -> dict[str, prove.Region]:
    setting = exponent_setting(regime)
    return {name: setting.region(name) for name in setting.conditions}

"""Sections S.3.2 and S.5.3: other authors' conditions, as the paper restates them, imply its own.

The claims cover p = n^-a (log n)^k and its like, and not every sequence.
"""

from proofs_checks.sbm import suite
from proofs_checks.sbm._exponents import COMPARABLE, check_comparable_implication, check_conditions
from ratecheck import Result, Verdict
from ratecheck.claims import join_certificates

PLACE = "Section S.3.2, comparison"
FAMILY = "p = n^-a (log n)^k → 0 and β is a constant"
RANGES = ["a in [0, 1]", "k in reals", "r > 1", "B in (0, 1/2]"]
SEQUENCES = {"p": "n^-a*log(n)^k", "q": "p/r", "beta": "B"}


@suite.claim(
    "section-s3-2.wilson",
    place=f"{PLACE} 1",
    latex=r"\beta, p, q \text{ constant} \implies \text{the conditions of Theorems 1 to 4}",
    expect="proved",
)
def check_wilson_condition() -> Result:
    """Theorems 1 to 4 all apply when β, p and q are fixed, with p > q."""
    theorems = ["Theorem 1", "Theorem 2", "Theorem 3", "Theorem 4"]
    domain = ["0 < Q < P < 1", "B in (0, 1/2]"]
    return check_conditions(theorems, "comparable", {"p": "P", "q": "Q", "beta": "B"}, domain)


@suite.claim(
    "section-s3-2.yun-proutiere",
    place=f"{PLACE} 2; Section S.5.3",
    latex=r"np \to \infty,\ p/q = r > 1 \implies \text{the conditions of Theorems 1, 2 and 4}",
    given=FAMILY,
    expect="proved",
)
def check_yun_proutiere_condition() -> Result:
    """If np → ∞ and p/q is a constant above 1, the conditions of Theorems 1, 2 and 4 hold."""
    theorems, assuming = ["Theorem 1", "Theorem 2", "Theorem 4"], ["p -> 0", "n*p -> oo"]
    return check_conditions(theorems, "comparable", SEQUENCES, RANGES, assuming)


@suite.claim(
    "section-s3-2.yun-proutiere-theorem3",
    place=f"{PLACE} 2",
    latex=r"\beta \gtrsim 1,\ np \to \infty,\ \lim p/q > 1",
    given=COMPARABLE,
    expect="proved",
)
def check_incomparability() -> Result:
    """Those requirements neither imply the conditions of Theorem 3 nor follow from them."""
    theirs = ["beta == Omega(1)", "n*p -> oo", "limit(p/q, n, oo) > 1"]
    ways = [
        check_comparable_implication(theirs, "Theorem 3"),
        check_comparable_implication("Theorem 3", theirs),
    ]
    if any(way.verdict == Verdict.PROVED for way in ways):
        return Result(Verdict.REFUTED, "one implies the other", steps=[w.summary for w in ways])
    if any(way.verdict != Verdict.REFUTED for way in ways):
        return Result(Verdict.INCONCLUSIVE, "a direction is open", steps=[w.summary for w in ways])
    summary, steps = "each direction has a witness", [way.summary for way in ways]
    return Result(Verdict.PROVED, summary, steps=steps, certificate=join_certificates(ways))


@suite.claim(
    "section-s3-2.zhao",
    place=f"{PLACE} 3",
    latex=r"\lim p/q < \infty,\ np/\log n \to \infty \implies"
    r" \frac{\beta^2 n(p-q)^2}{p\log(1/\beta)} \to \infty",
    given=COMPARABLE,
    expect="refuted",
    correction="section-s3-2.zhao-corrected",
    effect="Theorem 4 is unaffected. That lim p/q > 1 was probably intended.",
)
def check_zhao_condition() -> Result:
    """If β ≳ 1, lim p/q < ∞ and np/log n → ∞, the condition of Theorem 4 holds."""
    theirs = ["beta == Omega(1)", "limit(p/q, n, oo) < oo", "n*p/log(n) -> oo", "p -> 0"]
    return check_comparable_implication(theirs, "Theorem 4")


@suite.claim(
    "section-s3-2.zhao-corrected",
    place=f"{PLACE} 3",
    latex=r"p/q = r > 1,\ np/\log n \to \infty \implies"
    r" \frac{\beta^2 n(p-q)^2}{p\log(1/\beta)} \to \infty",
    given=FAMILY,
    origin="corrected",
    expect="proved",
)
def check_corrected_zhao_condition() -> Result:
    """If np/log n → ∞ and p/q is a constant above 1, the condition of Theorem 4 holds."""
    assuming = ["p -> 0", "n*p/log(n) -> oo"]
    return check_conditions(["Theorem 4"], "comparable", SEQUENCES, RANGES, assuming)
